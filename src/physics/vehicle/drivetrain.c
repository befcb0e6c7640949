#include "physics/vehicle/drivetrain.h"

#include "base/limits.h"
#include "physics/joint/joint_pose.h"
#include "physics/vehicle/vehicle.h"

constexpr double RPM_PER_RADIAN_PER_SECOND = 30 / PI;

/* Fractions of max_rpm. The gearbox shifts down once the lower gear would stay below DOWNSHIFT_FRACTION. */
constexpr double IDLE_FRACTION = 0.15;
constexpr double UPSHIFT_FRACTION = 0.9;
constexpr double DOWNSHIFT_FRACTION = 0.7;

/* In metres a second squared: what the automatic torques give the chassis. That of the engine is for first gear. */
constexpr double ENGINE_ACCELERATION = 5;
constexpr double BRAKE_DECELERATION = 20;
constexpr double HANDBRAKE_DECELERATION = 40;

/* In metres a second: below it, the automatic handbrake also holds the steered wheels. */
constexpr double PARKING_SPEED = 1.5;

/* A wheel's moment of inertia over its squared radius, relative to its share of the chassis's mass. */
constexpr double WHEEL_MASS_FRACTION = 0.02;

/* The coefficient of rolling resistance, and the deceleration of a free wheel's tread in metres a second squared. */
constexpr double ROLLING_RESISTANCE = 0.015;
constexpr double BEARING_DECELERATION = 0.5;

/* With a closed throttle at max_rpm, relative to max_torque. */
constexpr double ENGINE_BRAKING = 0.2;

/* In metres a second: the differential keeps the slip of each driven wheel within this of the least. */
constexpr double MAX_SLIP_DIFFERENCE = 1;

/* Means and extremes over the driven wheels. Speeds are in the direction of the gear. */
typedef struct DrivenWheels {
    uint32_t count, gripping_count;
    double radius, angular_velocity;
    double rolling_velocity; /* the angular velocity without slip */
    double min_slip;
    double unused_shares; /* of the engine torque, which the differential passes on to the gripping wheels */
} DrivenWheels;

static DrivenWheels summarize_driven_wheels(const Vehicle *vehicle) {
    DrivenWheels driven = {.min_slip = HUGE_VAL};
    double sign = vehicle->is_reversing ? -1 : 1;
    for (const Wheel *wheel = vehicle->wheels.items; wheel < vehicle->wheels.items + vehicle->wheels.count; wheel++) {
        if (!wheel->def.driven)
            continue;
        double speed = sign * wheel->speeds[WHEEL_FORWARD];
        driven.count++;
        driven.gripping_count += wheel->used_drive_fraction == 1;
        driven.unused_shares += 1 - wheel->used_drive_fraction;
        driven.radius += wheel->def.radius;
        driven.angular_velocity += sign * wheel->angular_velocity;
        driven.rolling_velocity += speed / wheel->def.radius;
        driven.min_slip = min_double(driven.min_slip, sign * wheel->angular_velocity * wheel->def.radius - speed);
    }
    double weight = driven.count ? 1.0 / driven.count : 0;
    driven.radius *= weight;
    driven.angular_velocity *= weight;
    driven.rolling_velocity *= weight;
    return driven;
}

static double get_total_ratio(const Engine *engine, uint32_t gear_index) {
    return engine->gear_ratios[gear_index] * engine->final_drive;
}

/* The angular velocity of the wheels at max_rpm. */
static double get_max_wheel_velocity(const Engine *engine, uint32_t gear_index) {
    return engine->max_rpm / (RPM_PER_RADIAN_PER_SECOND * get_total_ratio(engine, gear_index));
}

double vehicle_get_rpm(const Vehicle *vehicle) {
    const Engine *engine = &vehicle->engine;
    double velocity = fabs(summarize_driven_wheels(vehicle).angular_velocity);
    return engine->max_rpm * clamp(velocity / get_max_wheel_velocity(engine, vehicle->gear_index), IDLE_FRACTION, 1);
}

/* By the speed over the ground, so that wheelspin does not shift. Reverse has the ratio of first gear. */
static void shift_gear(Vehicle *vehicle, double rolling_velocity) {
    const Engine *engine = &vehicle->engine;
    uint32_t index = vehicle->gear_index;
    if (vehicle->is_reversing)
        vehicle->gear_index = 0;
    else if (index + 1 < engine->gear_count &&
             rolling_velocity > UPSHIFT_FRACTION * get_max_wheel_velocity(engine, index))
        vehicle->gear_index++;
    else if (index > 0 && rolling_velocity < DOWNSHIFT_FRACTION * get_max_wheel_velocity(engine, index - 1))
        vehicle->gear_index--;
}

/* At the tread. `mass` is the wheel's share of the chassis's mass. */
static double get_brake_force(const Vehicle *vehicle, const Wheel *wheel, double mass, bool *is_handbraked) {
    const WheelDef *def = &wheel->def;
    double metre = vehicle->entity.world->metre;
    double brake = def->max_brake_torque < 0 ? BRAKE_DECELERATION * metre * mass : def->max_brake_torque / def->radius;
    double handbrake = def->max_handbrake_torque / def->radius;
    if (def->max_handbrake_torque < 0) {
        bool is_applied = def->max_steer_angle == 0 || fabs(wheel->speeds[WHEEL_FORWARD]) < PARKING_SPEED * metre;
        handbrake = is_applied ? HANDBRAKE_DECELERATION * metre * mass : 0;
    }
    *is_handbraked = vehicle->input.handbrake * handbrake > 0;
    return vehicle->input.brake * brake + vehicle->input.handbrake * handbrake;
}

/* `drive` is signed, and acts up to the tread speed `max_speed`. `resistance` acts against the wheel's rotation. */
static void set_motor_bounds(WheelMotor *motor, double drive, double max_speed, double resistance) {
    if (fabs(drive) <= resistance) {
        motor->target_speed = 0;
        motor->min_impulse = drive - resistance;
        motor->max_impulse = drive + resistance;
        return;
    }
    motor->target_speed = max_speed;
    motor->min_impulse = drive > 0 ? -resistance : drive + resistance;
    motor->max_impulse = drive > 0 ? drive - resistance : resistance;
}

void drivetrain_prepare(Vehicle *vehicle, WheelConstraint *constraints) {
    const World *world = vehicle->entity.world;
    const Engine *engine = &vehicle->engine;
    double dt = world->settings.time_step, throttle = vehicle->input.throttle;
    double mass = vehicle_get_chassis(vehicle)->mass.total, wheel_share = mass / vehicle->wheels.count;
    if (throttle != 0)
        vehicle->is_reversing = throttle < 0;
    DrivenWheels driven = summarize_driven_wheels(vehicle);
    shift_gear(vehicle, driven.rolling_velocity);
    double max_torque = engine->max_torque >= 0
                            ? engine->max_torque
                            : ENGINE_ACCELERATION * world->metre * mass * driven.radius / get_total_ratio(engine, 0);
    double max_velocity = get_max_wheel_velocity(engine, vehicle->gear_index), sign = vehicle->is_reversing ? -1 : 1;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        const Wheel *wheel = &vehicle->wheels.items[i];
        WheelConstraint *constraint = &constraints[i];
        double radius = wheel->def.radius, max_speed = 0;
        constraint->motor.mass = WHEEL_MASS_FRACTION * wheel_share;
        constraint->motor.initial_speed = wheel->angular_velocity * radius;
        constraint->drive_impulse = 0;
        double resistance = ROLLING_RESISTANCE * wheel->impulses[WHEEL_NORMAL] +
                            dt * (get_brake_force(vehicle, wheel, wheel_share, &constraint->is_handbraked) +
                                  BEARING_DECELERATION * world->metre * constraint->motor.mass);
        if (wheel->def.driven) {
            double impulse = max_torque * get_total_ratio(engine, vehicle->gear_index) * dt / (radius * driven.count);
            double shares = wheel->used_drive_fraction == 1 ? 1 + driven.unused_shares / driven.gripping_count : 1;
            double max_slip = max_double(driven.min_slip, 0) + MAX_SLIP_DIFFERENCE * world->metre;
            constraint->drive_impulse = throttle * shares * impulse;
            max_speed = sign * min_double(max_velocity * radius, sign * wheel->speeds[WHEEL_FORWARD] + max_slip);
            if (throttle == 0)
                resistance += ENGINE_BRAKING * impulse * min_double(fabs(driven.angular_velocity) / max_velocity, 1);
        }
        set_motor_bounds(&constraint->motor, constraint->drive_impulse, max_speed, resistance);
    }
}

void drivetrain_spin_wheel(const WheelConstraint *constraint, double dt) {
    Wheel *wheel = constraint->wheel;
    const WheelMotor *motor = &constraint->motor;
    double traction = wheel->impulses[WHEEL_FORWARD], impulse = wheel_motor_get_impulse(motor, traction);
    bool has_reached_target = impulse > motor->min_impulse && impulse < motor->max_impulse;
    double speed = has_reached_target ? motor->target_speed : motor->initial_speed + (impulse - traction) / motor->mass;
    wheel->angular_velocity = clamp(speed / wheel->def.radius, -MAX_SPEED, MAX_SPEED);
    wheel->spin_angle = wrap_angle(wheel->spin_angle + wheel->angular_velocity * dt);
    double drive = constraint->drive_impulse, bound = drive > 0 ? motor->max_impulse : motor->min_impulse;
    wheel->used_drive_fraction =
        drive != 0 && motor->target_speed != 0 ? clamp(1 - (bound - impulse) / drive, 0, 1) : 1;
}
