/* Creates, controls and measures vehicles. Callers check that values are finite and in range. */
#ifndef PHYSICS_VEHICLE_VEHICLE_H
#define PHYSICS_VEHICLE_VEHICLE_H

#include "physics/state/vehicle.h"

/* The bounds of a positive frequency, gear ratio or engine speed. The upper one is also that of other coefficients. */
constexpr double MIN_VEHICLE_COEFFICIENT = 1e-3;
constexpr double MAX_VEHICLE_COEFFICIENT = 1e6;
constexpr double MAX_STEER_ANGLE = PI / 2;

typedef struct VehicleDef {
    Object *chassis;
    Vec3 forward; /* of unit length */
    double anti_roll;
    Filter filter;
    Engine engine;
    uint32_t wheel_count; /* at least 1 */
    WheelDef wheels[MAX_WHEELS];
} VehicleDef;

VehicleDef make_vehicle_def(const World *world);
WheelDef make_wheel_def(const World *world);

Vehicle *vehicle_create(const VehicleDef *def, Error *error);

/* The chassis stays. */
void vehicle_destroy(Vehicle *vehicle);

/* Wakes the chassis if the input changes. */
void vehicle_set_input(Vehicle *vehicle, VehicleInput input);

double vehicle_get_speed(const Vehicle *vehicle);

/* In the chassis's frame. */
static inline Vec3 vehicle_get_right(const Vehicle *vehicle) {
    return vec3_cross(vehicle->forward, vec3(0, 1, 0));
}

static inline double wheel_get_suspension_length(const Wheel *wheel) {
    return clamp(wheel->length, 0, wheel->def.suspension_length);
}

/* The wheel's steering rotation, in the chassis's frame. */
Quat wheel_get_steering(const Wheel *wheel);

/* In the world frame. The rotation is the chassis's until the wheel steers or spins. */
Transform wheel_get_transform(const Vehicle *vehicle, const Wheel *wheel);

/* The slip ratio: -1 for a locked wheel that slides forward, and 1 for one that spins forward at rest. */
double wheel_get_longitudinal_slip(const Vehicle *vehicle, const Wheel *wheel);

/* The slip angle, positive where the wheel slides to its right. */
double wheel_get_lateral_slip(const Vehicle *vehicle, const Wheel *wheel);

#endif
