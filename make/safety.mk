# The tests that need a C program around Lua, and the long run of the misuse test.
#
#   make check-allocations  makes each allocation, Lua's and ours, fail in turn, under ASan and UBSan
#   make check-threads      runs Lua states on four threads under TSan, in build/threads
#   make check-determinism  compares the results of other builds and worker counts, one of them under TSan
#   make misuse             MISUSE_CALLS random calls with invalid arguments from MISUSE_SEED, under ASan and UBSan
#   make soak               100,000 frames of creation, editing and destruction, in constant memory

MISUSE_SEED ?= 1
MISUSE_CALLS ?= 1000000
THREAD_SANITIZER_BUILD := BUILD=build/threads CFLAGS='-O0 -g1 -fsanitize=thread -DBULLET3D_NO_AVX2'

.PHONY: check-allocations check-threads check-determinism misuse soak
.PHONY: host-allocations host-threads sanitized-misuse parallel-digest

check-allocations:
	@$(MAKE) host-allocations $(SANITIZER_BUILD)

check-threads:
	@$(MAKE) host-threads $(THREAD_SANITIZER_BUILD)

# The build under TSan is also the one without optimisation and AVX2. LTO=0 omits link-time optimisation.
check-determinism:
	@$(MAKE) parallel-digest DIGEST=build/expected.digest WORKERS=1
	@$(MAKE) parallel-digest DIGEST=build/threads.digest WORKERS=2 $(THREAD_SANITIZER_BUILD) \
		DIGEST_ENV="LD_PRELOAD=$$($(CC) -print-file-name=libtsan.so)"
	@$(MAKE) parallel-digest DIGEST=build/lto.digest WORKERS=7 LTO=$(or $(LTO),1) \
		DIGEST_ENV=GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2
	@cmp build/expected.digest build/threads.digest && cmp build/expected.digest build/lto.digest
	@echo "the builds agree"

parallel-digest: all
	@$(LUA_ENV) $(DIGEST_ENV) $(LUA) spec/world/parallel_scene.lua $(WORKERS) 20 > $(DIGEST)

misuse:
	@$(MAKE) sanitized-misuse $(SANITIZER_BUILD)

soak: all
	@$(LUA_ENV) $(LUA) spec/safety/soak.lua frames 100000

# The sanitizers must find the C++ runtime when they start.
$(LUA_BUILD)/host: spec/safety/host.c $(BUILD)/flags
	@echo "compile $<"
	@$(CC) $(COMPILE_C) $(LUA_CFLAGS) -pthread -fvisibility=default -rdynamic -o $@ $< \
		$(call package_libs,$(LUA_NAME)) -Wl,--no-as-needed -lstdc++

# The module again, with its allocations redirected to the host.
$(LUA_BUILD)/wrapped/bullet3d/core.so: $(LUA_BUILD)/bullet3d/core.so
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CXX) $(LINK_MODULE) $(CXXFLAGS) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc -o $@ $(OBJECTS) $(LIBS)

host-allocations: $(LUA_BUILD)/wrapped/bullet3d/core.so $(LUA_BUILD)/host
	@$(LUA_ENV) LUA_CPATH="$(LUA_BUILD)/wrapped/?.so;;" $(LUA_BUILD)/host allocations

host-threads: all $(LUA_BUILD)/host
	@$(LUA_ENV) $(LUA_BUILD)/host threads

sanitized-misuse: all $(SANITIZED_LUA)
	@$(LUA_ENV) $(SANITIZER_ENV) $(SANITIZED_LUA) spec/safety/api_fuzzer.lua $(MISUSE_SEED) $(MISUSE_CALLS)
