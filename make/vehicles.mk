# make bench-vehicles times 100 cars on terrain and, with JOLT_PREFIX, Jolt's VehicleConstraint beside them.

VEHICLE_JOLT_PROGRAM := $(if $(JOLT_PREFIX),$(PEERS)/vehicle_jolt)
TIDY_SKIPPED += $(if $(JOLT_PREFIX),,bench/vehicles/jolt.cpp)
tidy/bench/vehicles/jolt.cpp: TIDY_FLAGS += $(JOLT_CFLAGS)

.PHONY: bench-vehicles time-vehicles

bench-vehicles:
	@$(MAKE) time-vehicles LTO=$(or $(LTO),1)

time-vehicles: all $(VEHICLE_JOLT_PROGRAM)
	@$(LUA_ENV) $(LUA) bench/vehicles/run.lua $(VEHICLE_JOLT_PROGRAM)

$(PEERS)/vehicle_jolt: bench/vehicles/jolt.cpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE_PEER) $(JOLT_CFLAGS) -pthread -o $@ $< -L$(JOLT_PREFIX)/lib -Wl,-rpath,$(JOLT_PREFIX)/lib -lJolt
