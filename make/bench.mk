# The benchmarks: see docs/performance.md. JOLT_PREFIX, where Jolt 5.5 is installed, adds it as a second peer.

SIZE ?= 1
ROUNDS ?= 3
WORKERS ?= 1

PEERS := build/peers
PEER_HEADERS := $(wildcard bench/peers/*.hpp)
COMPILE_PEER = $(CXX) -std=c++23 -O2 -DNDEBUG $(WARNINGS)
JOLT_PROGRAM := $(if $(JOLT_PREFIX),$(PEERS)/jolt)

# These must match how the library was built: they are those of conda-forge's jolt-physics.
JOLT_FLAGS ?= -DNDEBUG -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM \
	-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -fno-rtti
JOLT_CFLAGS = -isystem $(JOLT_PREFIX)/include $(JOLT_FLAGS)

TIDY_SKIPPED += $(if $(JOLT_PREFIX),,bench/peers/jolt.cpp)
tidy/bench/peers/jolt.cpp: TIDY_FLAGS += $(JOLT_CFLAGS)

.PHONY: bench bench-scenes bench-profile profile-scene

# Both time what luarocks installs, unless LTO=0 asks for the quicker build.
bench:
	@$(MAKE) bench-scenes LTO=$(or $(LTO),1)

bench-profile:
	@$(MAKE) profile-scene LTO=$(or $(LTO),1)

bench-scenes: all $(PEERS)/bullet $(JOLT_PROGRAM) $(PEERS)/models
	@$(LUA_ENV) BENCH_WORKERS=$(WORKERS) $(LUA) bench/run.lua $(LUA) $(SIZE) $(ROUNDS) $(PEERS)/bullet "$(JOLT_PROGRAM)" \
		$(PEERS)/models $(BENCH)

profile-scene: all
	@$(LUA_ENV) perf record -o build/perf.data $(LUA) bench/ours.lua $(BENCH) $(SIZE) 10 >/dev/null
	@perf report -i build/perf.data --stdio --percent-limit 0.5 --sort dso,symbol 2>/dev/null | grep '%'

$(PEERS)/bullet: bench/peers/bullet.cpp $(PEER_HEADERS)
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) $(call package_cflags,bullet) -o $@ $< $(call package_libs,bullet)

$(PEERS)/models: bench/peers/models.cpp
	@$(call require,$(PKG_CONFIG) --exists assimp,Assimp for its benchmarks,libassimp-dev)
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) $(call package_cflags,bullet) -o $@ $< $(call package_libs,bullet assimp)

$(PEERS)/jolt: bench/peers/jolt.cpp $(PEER_HEADERS)
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) $(JOLT_CFLAGS) -pthread -o $@ $< -L$(JOLT_PREFIX)/lib -Wl,-rpath,$(JOLT_PREFIX)/lib -lJolt
