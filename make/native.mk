# bullet_host.so, the C++ host through which spec/native uses stock Bullet. It is built for the specs only.

TEST_PACKAGES += libbullet-extras-dev
tidy/spec/native/bullet_host.cpp: TIDY_FLAGS += $(filter -D%,$(BULLET_CFLAGS))

test sanitize: export WITH_BULLET_HOST := 1

ifeq ($(WITH_BULLET_HOST),1)
all: $(LUA_BUILD)/bullet_host.so
endif

$(LUA_BUILD)/bullet_host.so: spec/native/bullet_host.cpp $(BUILD)/flags $(LUA_BUILD)/lua_flags
	@echo "compile $<"
	@$(CXX) $(COMPILE_CXX) $(LUA_CFLAGS) -O1 -g0 -c -o $(@:.so=.o) $<
	@$(CXX) $(LINK_MODULE) -o $@ $(@:.so=.o) -lBulletWorldImporter-float64 -lBulletFileLoader-float64 \
		$(call package_libs,$(BULLET_PACKAGE))

# make bench-decomposition compares geometry.decompose with CoACD, where COACD_PREFIX names an installation of
# conda-forge's libcoacd. MESHES adds model files.

COACD_PROGRAM := $(if $(COACD_PREFIX),$(PEERS)/coacd)
TIDY_SKIPPED += $(if $(COACD_PREFIX),,bench/peers/coacd.cpp)
tidy/bench/peers/coacd.cpp: TIDY_FLAGS += -isystem $(COACD_PREFIX)/include

.PHONY: bench-decomposition
bench-decomposition: all $(COACD_PROGRAM)
	@$(LUA_ENV) $(LUA) bench/decomposition.lua "$(COACD_PROGRAM)" $(MESHES)

$(PEERS)/coacd: bench/peers/coacd.cpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) -isystem $(COACD_PREFIX)/include -o $@ $< -L$(COACD_PREFIX)/lib -Wl,-rpath,$(COACD_PREFIX)/lib -l_coacd
