/* Turns the ground of each wheel into the solver's input. */
#ifndef PHYSICS_VEHICLE_SUSPENSION_H
#define PHYSICS_VEHICLE_SUSPENSION_H

#include "physics/state/vehicle.h"

/* Sets `has_contact` and the fields that depend on it, in the constraint of each wheel. */
void suspension_prepare(const Vehicle *vehicle, WheelConstraint *constraints);

/* Advances the wheel's `length` to the end of the substep, and sets `grounded`. `up` is the chassis's Y axis. */
void suspension_finish(const WheelConstraint *constraint, Vec3 up, double dt);

#endif
