/* The state of vehicles. physics/vehicle creates and simulates them. */
#ifndef PHYSICS_STATE_VEHICLE_H
#define PHYSICS_STATE_VEHICLE_H

#include "base/list.h"
#include "physics/state/world.h"

constexpr uint32_t MAX_WHEELS = 64;
constexpr uint32_t MAX_GEARS = 24;

/* The value of a torque that follows the chassis's mass. */
constexpr double AUTOMATIC_TORQUE = -1;

typedef enum WheelAxis { WHEEL_NORMAL, WHEEL_FORWARD, WHEEL_LATERAL, WHEEL_AXIS_COUNT } WheelAxis;

typedef struct WheelDef {
    Vec3 position; /* of the centre at full compression, in the chassis's frame */
    double radius, width, suspension_length;
    double frequency, damping_ratio;
    double max_steer_angle;
    double friction;
    double max_brake_torque, max_handbrake_torque;
    bool driven;
} WheelDef;

typedef struct Wheel {
    WheelDef def;
    uint32_t opposite;                   /* the index of the wheel at the other end of its anti-roll bar, or its own */
    double steer_angle;                  /* positive to the right */
    double spin_angle, angular_velocity; /* positive when rolling forward */

    /* The result of the sweep. `length` is the distance from full compression to contact. It is negative in
     * penetration, and exceeds def.suspension_length while the wheel approaches the ground. */
    EntityId ground; /* a slot, or null */
    double length;
    Vec3 normal;
    double friction; /* mixed with the ground's */

    /* The results of the last substep, by WheelAxis. The speeds are the chassis's, relative to the ground. */
    double impulses[WHEEL_AXIS_COUNT], speeds[WHEEL_AXIS_COUNT];
    double used_drive_fraction; /* of the engine torque offered to it: below 1 where it was limited by speed */
    bool grounded;
} Wheel;

typedef struct Engine {
    double max_torque, max_rpm, final_drive;
    uint32_t gear_count;
    double gear_ratios[MAX_GEARS];
} Engine;

typedef struct VehicleInput {
    double throttle, brake, steer, handbrake;
} VehicleInput;

typedef struct Vehicle {
    Entity entity;
    uint32_t chassis; /* entity index */
    ListLink link;    /* in the list from World.first_vehicle, newest first */
    Vec3 forward;     /* a unit vector in the chassis's XZ plane */
    double anti_roll; /* the stiffness of the anti-roll bars, relative to that of the springs */
    Filter filter;
    Engine engine;
    VehicleInput input;
    uint32_t gear_index;
    bool is_reversing;
    ARRAY(Wheel) wheels;
} Vehicle;

/* What turns a wheel about its axle during a substep, referred to the tread: the engine and the brakes apply the
 * impulse within [min_impulse, max_impulse] that brings the tread's speed nearest to `target_speed`. */
typedef struct WheelMotor {
    double mass; /* the moment of inertia over the squared radius */
    double initial_speed, target_speed;
    double min_impulse, max_impulse;
} WheelMotor;

/* The motor's impulse, where the ground pushes the chassis forward by `traction_impulse`. */
static inline double wheel_motor_get_impulse(const WheelMotor *motor, double traction_impulse) {
    return clamp(motor->mass * (motor->target_speed - motor->initial_speed) + traction_impulse, motor->min_impulse,
                 motor->max_impulse);
}

/* One wheel's input to the solver, which sets the wheel's `impulses` and `speeds`. It lasts for one substep. */
typedef struct WheelConstraint {
    Vehicle *vehicle;
    Wheel *wheel;
    WheelMotor motor;
    double drive_impulse; /* the engine's part of the motor's bounds, signed */

    bool has_contact; /* else the other fields are not set */
    bool is_handbraked;
    uint32_t bodies[2]; /* the body indices of the chassis and the ground */
    Vec3 point, directions[WHEEL_AXIS_COUNT];
    double lateral_height; /* above `point`, at which the lateral force acts */
    Vec3 surface_velocity;

    /* Along the normal, as impulses of one substep: at the present length, and for a unit of approach speed. */
    double spring_impulse, stiffness, damping;
    double max_approach_speed; /* at which the substep ends on the bump stop */

    double cornering_stiffness; /* the lateral force over the load, for a slip angle of one radian */
    double traction_reserve;    /* the fraction of the friction limit that cornering leaves to traction */
} WheelConstraint;

static inline Vehicle *world_get_vehicle(const World *world, uint32_t index) {
    return (Vehicle *)world_get_entity(world, index);
}

static inline Vehicle *vehicle_get_next(const Vehicle *vehicle) {
    return world_get_vehicle(vehicle->entity.world, vehicle->link.next);
}

static inline Object *vehicle_get_chassis(const Vehicle *vehicle) {
    return world_get_object(vehicle->entity.world, vehicle->chassis);
}

/* nullptr without a ground, or once it has been destroyed. */
static inline Slot *wheel_find_ground(const World *world, const Wheel *wheel) {
    return (Slot *)entity_find(&world->entities, wheel->ground);
}

/* Adds a registered vehicle to its chassis and to the world's list. */
void vehicle_link(Vehicle *vehicle);

/* Destroys the vehicle of which `object` is the chassis, if there is one. */
void object_free_vehicle(Object *object);

#endif
