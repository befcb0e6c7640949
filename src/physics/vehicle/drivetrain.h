/* The engine, the automatic gearbox, the differential and the brakes. */
#ifndef PHYSICS_VEHICLE_DRIVETRAIN_H
#define PHYSICS_VEHICLE_DRIVETRAIN_H

#include "physics/state/vehicle.h"

/* Shifts gear, and sets `motor`, `drive_impulse` and `is_handbraked` in the constraint of each wheel. */
void drivetrain_prepare(Vehicle *vehicle, WheelConstraint *constraints);

/* Advances the wheel's spin by the solver's result. */
void drivetrain_spin_wheel(const WheelConstraint *constraint, double dt);

double vehicle_get_rpm(const Vehicle *vehicle);

/* From 1, or -1 for reverse. */
static inline int vehicle_get_gear(const Vehicle *vehicle) {
    return vehicle->is_reversing ? -1 : (int)vehicle->gear_index + 1;
}

#endif
