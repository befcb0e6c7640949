# make bench-soft-bodies times a cloth, a rope and a volume beside Bullet's soft bodies and, with JOLT_PREFIX, Jolt's.
# BENCH selects one of the three.

SOFT_JOLT_PROGRAM := $(if $(JOLT_PREFIX),$(PEERS)/soft_jolt)
TIDY_SKIPPED += $(if $(JOLT_PREFIX),,bench/soft_bodies/jolt.cpp)
tidy/bench/soft_bodies/jolt.cpp: TIDY_FLAGS += $(JOLT_CFLAGS)

.PHONY: bench-soft-bodies time-soft-bodies

bench-soft-bodies:
	@$(MAKE) time-soft-bodies LTO=$(or $(LTO),1)

time-soft-bodies: all $(PEERS)/soft_bullet $(SOFT_JOLT_PROGRAM)
	@$(LUA_ENV) $(LUA) bench/soft_bodies/run.lua $(PEERS)/soft_bullet "$(SOFT_JOLT_PROGRAM)" $(BENCH)

$(PEERS)/soft_bullet: bench/soft_bodies/bullet.cpp bench/soft_bodies/scene.hpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) $(call package_cflags,bullet) -o $@ $< $(call package_libs,bullet)

$(PEERS)/soft_jolt: bench/soft_bodies/jolt.cpp bench/soft_bodies/scene.hpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) $(JOLT_CFLAGS) -pthread -o $@ $< -L$(JOLT_PREFIX)/lib -Wl,-rpath,$(JOLT_PREFIX)/lib -lJolt
