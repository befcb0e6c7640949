#include "physics/vehicle/vehicle.h"

#include "base/math.h"
#include "physics/state/sleep.h"

/* In metres a second: slip is measured against at least this speed. */
constexpr double MIN_SLIP_REFERENCE_SPEED = 0.5;

VehicleDef make_vehicle_def(const World *world) {
    return (VehicleDef){.forward = world->settings.planar ? vec3(1, 0, 0) : vec3(0, 0, -1),
                        .anti_roll = 0.5,
                        .filter = make_default_properties().filter,
                        .engine = {.max_torque = AUTOMATIC_TORQUE,
                                   .max_rpm = 6000,
                                   .final_drive = 4,
                                   .gear_count = 5,
                                   .gear_ratios = {3.5, 2.2, 1.5, 1.1, 0.85}}};
}

WheelDef make_wheel_def(const World *world) {
    return (WheelDef){.radius = 0.35 * world->metre,
                      .width = 0.25 * world->metre,
                      .suspension_length = 0.3 * world->metre,
                      .frequency = 1.5,
                      .damping_ratio = 0.5,
                      .friction = 1,
                      .max_brake_torque = AUTOMATIC_TORQUE,
                      .max_handbrake_torque = AUTOMATIC_TORQUE};
}

/* The most distant wheel of the same axle, which is within half a radius along `forward`. */
static uint32_t find_farthest_on_axle(const Vehicle *vehicle, uint32_t index) {
    const Wheel *wheels = vehicle->wheels.items;
    uint32_t farthest = index;
    double max_distance = 0;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        Vec3 offset = vec3_sub(wheels[i].def.position, wheels[index].def.position);
        double distance = fabs(vec3_dot(offset, vehicle_get_right(vehicle)));
        if (fabs(vec3_dot(offset, vehicle->forward)) < wheels[index].def.radius / 2 && distance > max_distance) {
            farthest = i;
            max_distance = distance;
        }
    }
    return farthest;
}

static void pair_wheels(Vehicle *vehicle) {
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        uint32_t other = find_farthest_on_axle(vehicle, i);
        vehicle->wheels.items[i].opposite = find_farthest_on_axle(vehicle, other) == i ? other : i;
    }
}

static bool validate_def(const VehicleDef *def, Error *error) {
    if (def->chassis->type != OBJECT_DYNAMIC)
        return fail(error, "the chassis must be a dynamic object");
    if (def->chassis->vehicle)
        return fail(error, "the chassis already belongs to a vehicle");
    if (fabs(def->forward.y) > 1e-4)
        return fail(error, "forward must be perpendicular to the chassis's Y axis, which is up");
    if (def->chassis->entity.world->settings.planar && def->forward.z != 0)
        return fail(error, "forward must be along the X axis in a planar world");
    return true;
}

Vehicle *vehicle_create(const VehicleDef *def, Error *error) {
    if (!validate_def(def, error))
        return nullptr;
    World *world = def->chassis->entity.world;
    Vehicle initial = {.chassis = def->chassis->entity.id.index,
                       .forward = vec3_normalize_or(vec3(def->forward.x, 0, def->forward.z), def->forward),
                       .anti_roll = def->anti_roll,
                       .filter = def->filter,
                       .engine = def->engine};
    Vehicle *vehicle = array_reserve(&initial.wheels, def->wheel_count) && entity_reserve(world, 1)
                           ? entity_allocate(world, ENTITY_VEHICLE, sizeof *vehicle)
                           : nullptr;
    if (!vehicle) {
        array_free(&initial.wheels);
        fail_memory(error);
        return nullptr;
    }
    *vehicle = initial;
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        Wheel wheel = {.def = def->wheels[i],
                       .length = def->wheels[i].suspension_length,
                       .normal = vec3(0, 1, 0),
                       .used_drive_fraction = 1};
        if (world->settings.planar)
            wheel.def.position.z = wheel.def.max_steer_angle = 0;
        array_append(&vehicle->wheels, wheel);
    }
    pair_wheels(vehicle);
    entity_register(world, &vehicle->entity, ENTITY_VEHICLE);
    vehicle_link(vehicle);
    object_wake(def->chassis);
    return vehicle;
}

void vehicle_destroy(Vehicle *vehicle) {
    Object *chassis = vehicle_get_chassis(vehicle);
    object_free_vehicle(chassis);
    if (chassis->type == OBJECT_DYNAMIC)
        object_wake(chassis);
}

/* Ackermann steering: the wheels turn about one point on the line of the fixed axle, or of the mean of all axles if
 * every wheel steers. max_steer_angle is the angle of a wheel on the centre line. */
static void steer_wheels(Vehicle *vehicle) {
    Wheel *wheels = vehicle->wheels.items;
    Vec3 sum = vec3_zero(), fixed_sum = vec3_zero();
    uint32_t count = vehicle->wheels.count, fixed_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum = vec3_add(sum, wheels[i].def.position);
        if (wheels[i].def.max_steer_angle == 0) {
            fixed_sum = vec3_add(fixed_sum, wheels[i].def.position);
            fixed_count++;
        }
    }
    Vec3 pivot = fixed_count ? vec3_scale(fixed_sum, 1.0 / fixed_count) : vec3_scale(sum, 1.0 / count);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(wheels[i].def.position, pivot);
        double angle = vehicle->input.steer * wheels[i].def.max_steer_angle;
        double wheelbase = vec3_dot(offset, vehicle->forward);
        if (angle != 0 && fabs(wheelbase) > wheels[i].def.radius) {
            SinCos ratios = compute_sin_cos(angle);
            angle = compute_atan2(
                ratios.sine, ratios.cosine - ratios.sine * vec3_dot(offset, vehicle_get_right(vehicle)) / wheelbase);
        }
        wheels[i].steer_angle = angle;
    }
}

void vehicle_set_input(Vehicle *vehicle, VehicleInput input) {
    VehicleInput last = vehicle->input;
    vehicle->input = input;
    if (input.steer != last.steer)
        steer_wheels(vehicle);
    bool has_changed = input.throttle != last.throttle || input.brake != last.brake || input.steer != last.steer ||
                       input.handbrake != last.handbrake;
    if (has_changed && vehicle_get_chassis(vehicle)->type == OBJECT_DYNAMIC)
        object_wake(vehicle_get_chassis(vehicle));
}

double vehicle_get_speed(const Vehicle *vehicle) {
    const Object *chassis = vehicle_get_chassis(vehicle);
    return vec3_dot(chassis->linear_velocity, quat_rotate(chassis->transform.q, vehicle->forward));
}

Quat wheel_get_steering(const Wheel *wheel) {
    return wheel->steer_angle == 0 ? quat_identity() : quat_from_rotation_vector(vec3(0, -wheel->steer_angle, 0));
}

Transform wheel_get_transform(const Vehicle *vehicle, const Wheel *wheel) {
    Vec3 center = vec3_sub(wheel->def.position, vec3(0, wheel_get_suspension_length(wheel), 0));
    Quat spin = quat_from_rotation_vector(vec3_scale(vehicle_get_right(vehicle), -wheel->spin_angle));
    return transform_mul(vehicle_get_chassis(vehicle)->transform,
                         transform(center, quat_mul(wheel_get_steering(wheel), spin)));
}

static double get_slip_reference_speed(const Vehicle *vehicle, const Wheel *wheel) {
    return max_double(fabs(wheel->speeds[WHEEL_FORWARD]), MIN_SLIP_REFERENCE_SPEED * vehicle->entity.world->metre);
}

double wheel_get_longitudinal_slip(const Vehicle *vehicle, const Wheel *wheel) {
    double tread_speed = wheel->angular_velocity * wheel->def.radius;
    double reference = max_double(get_slip_reference_speed(vehicle, wheel), fabs(tread_speed));
    return wheel->grounded ? (tread_speed - wheel->speeds[WHEEL_FORWARD]) / reference : 0;
}

double wheel_get_lateral_slip(const Vehicle *vehicle, const Wheel *wheel) {
    return wheel->grounded ? compute_atan2(wheel->speeds[WHEEL_LATERAL], get_slip_reference_speed(vehicle, wheel)) : 0;
}
