/* Finds the ground of each wheel by sweeping its shape along the suspension. These functions need broadphase_flush, and
 * write only to the vehicle. */
#ifndef PHYSICS_VEHICLE_WHEEL_SWEEP_H
#define PHYSICS_VEHICLE_WHEEL_SWEEP_H

#include "physics/state/vehicle.h"

/* A hit is ground only if the cosine between its normal and the chassis's up axis is at least this. */
constexpr double MIN_GROUND_COSINE = 0.2;

/* The geometry that every wheel scales: a cylinder, or in a planar world a circle. */
void init_wheel_geometry(const World *world, Geometry *geometry);

/* Sets `ground`, `length`, `normal` and `friction`. Returns whether a wheel's support has changed noticeably. */
bool vehicle_sweep_wheels(Vehicle *vehicle, const Geometry *geometry);

/* Whether anything has happened that might change the result of the last sweep of a vehicle that has not moved. */
bool vehicle_ground_may_have_changed(const Vehicle *vehicle);

#endif
