/* The vehicles' stages of a substep. */
#ifndef PHYSICS_VEHICLE_SUBSTEP_H
#define PHYSICS_VEHICLE_SUBSTEP_H

#include "physics/state/world.h"

/* Before the narrow phase: sweeps the wheels, and wakes the bodies that they connect to awake ones. */
void vehicles_find_ground(World *world);

/* After it: fills the workspace's `wheels` for the awake vehicles. */
void vehicles_prepare_wheels(World *world);

/* After the solver: advances the wheels' spin and suspension. */
void vehicles_finish_wheels(World *world);

#endif
