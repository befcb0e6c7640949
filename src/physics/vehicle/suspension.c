#include "physics/vehicle/suspension.h"

#include "base/limits.h"
#include "physics/contact/contact.h"
#include "physics/joint/joint_rows.h"
#include "physics/state/workspace.h"
#include "physics/vehicle/vehicle.h"
#include "physics/vehicle/wheel_sweep.h"

/* The bump stop removes this fraction of a penetration in a substep, at up to this speed in metres a second. */
constexpr double STOP_CORRECTION = 0.2;
constexpr double MAX_STOP_SPEED = 1;

/* Steered tyres are softer and leave some friction to traction, so that a vehicle understeers at the limit. */
constexpr double STEERED_CORNERING_STIFFNESS = 16;
constexpr double FIXED_CORNERING_STIFFNESS = 24;
constexpr double STEERED_TRACTION_RESERVE = 0.3;

/* The lateral forces act high enough that their roll moment is at most this fraction of the one that tips the vehicle.
 */
constexpr double MAX_ROLL_FRACTION = 0.6;

/* Relative to an equal share of the chassis's mass. */
constexpr double MIN_SPRUNG_MASS = 0.1;

/* The wheels' layout in the chassis's XZ plane. */
typedef struct Layout {
    Vec3 mean;
    Vec3 load_gradient; /* a wheel's fraction of the mass is 1 / count + dot(load_gradient, position - mean) */
    double half_track;  /* from the centre of mass to the outermost wheel of the narrower side */
} Layout;

/* The static loads are the least-squares solution that balances the chassis about its centre of mass. */
static Layout measure_layout(const Vehicle *vehicle, Vec3 center) {
    const Wheel *wheels = vehicle->wheels.items;
    uint32_t count = vehicle->wheels.count;
    Layout layout = {};
    for (uint32_t i = 0; i < count; i++)
        layout.mean = vec3_add_scaled(layout.mean, wheels[i].def.position, 1.0 / count);
    double xx = 0, xz = 0, zz = 0, left = 0, right = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(wheels[i].def.position, layout.mean);
        xx += offset.x * offset.x;
        xz += offset.x * offset.z;
        zz += offset.z * offset.z;
        double lateral = vec3_dot(vec3_sub(wheels[i].def.position, center), vehicle_get_right(vehicle));
        left = max_double(left, -lateral);
        right = max_double(right, lateral);
    }
    double regularization = 1e-6 * (xx + zz) + 1e-6 * wheels[0].def.radius * wheels[0].def.radius;
    xx += regularization;
    zz += regularization;
    Vec3 offset = vec3_sub(center, layout.mean);
    layout.load_gradient =
        vec3_scale(vec3(zz * offset.x - xz * offset.z, 0, xx * offset.z - xz * offset.x), 1 / (xx * zz - xz * xz));
    layout.half_track = min_double(left, right);
    return layout;
}

static SpringDamper get_spring(const Vehicle *vehicle, const Layout *layout, const Wheel *wheel) {
    double share = 1.0 / vehicle->wheels.count;
    double fraction = share + vec3_dot(layout->load_gradient, vec3_sub(wheel->def.position, layout->mean));
    return make_spring_damper(wheel->def.frequency, wheel->def.damping_ratio,
                              vehicle_get_chassis(vehicle)->mass.total * clamp(fraction, MIN_SPRUNG_MASS * share, 1),
                              vehicle->entity.world->settings.time_step);
}

static double get_compression(const Wheel *wheel) {
    return wheel->def.suspension_length - wheel_get_suspension_length(wheel);
}

static double get_ground_cosine(const Wheel *wheel, Vec3 up) {
    return max_double(vec3_dot(wheel->normal, up), MIN_GROUND_COSINE);
}

/* The suspension is compressed by the approach along the normal over `cosine`, and carries `cosine` of the load. */
static void set_normal_row(const Vehicle *vehicle, const Layout *layout, double cosine, WheelConstraint *constraint) {
    const World *world = vehicle->entity.world;
    const Wheel *wheel = constraint->wheel, *opposite = &vehicle->wheels.items[wheel->opposite];
    double dt = world->settings.time_step, gap = wheel->length * cosine;
    constraint->max_approach_speed =
        gap >= 0 ? gap / dt : max_double(STOP_CORRECTION * gap / dt, -MAX_STOP_SPEED * world->metre);
    constraint->spring_impulse = constraint->stiffness = constraint->damping = 0;
    if (wheel->length >= wheel->def.suspension_length)
        return;
    SpringDamper spring = get_spring(vehicle, layout, wheel);
    double bar_stiffness =
        opposite == wheel
            ? 0
            : vehicle->anti_roll * min_double(spring.stiffness, get_spring(vehicle, layout, opposite).stiffness);
    double force = spring.stiffness * get_compression(wheel) +
                   bar_stiffness * (get_compression(wheel) - get_compression(opposite));
    double factor = dt / cosine;
    constraint->spring_impulse = clamp(force * factor, -MAX_FORCE, MAX_FORCE);
    constraint->stiffness = (spring.stiffness + 2 * bar_stiffness) * factor * factor;
    constraint->damping = spring.damping * factor / cosine;
}

/* The forces act in the wheel's middle plane, since the hit point jumps between the rims as the camber changes sign. */
static void set_contact_frame(const Vehicle *vehicle, const Layout *layout, WheelConstraint *constraint) {
    const Object *chassis = vehicle_get_chassis(vehicle);
    const Wheel *wheel = constraint->wheel;
    Vec3 normal = wheel->normal;
    Vec3 axle = quat_rotate(chassis->transform.q, quat_rotate(wheel_get_steering(wheel), vehicle_get_right(vehicle)));
    Vec3 forward = vec3_normalize_or(vec3_cross(normal, axle), vec3_perpendicular(normal));
    Vec3 center = transform_point(chassis->transform, vec3_sub(wheel->def.position, vec3(0, wheel->length, 0)));
    constraint->directions[WHEEL_NORMAL] = normal;
    constraint->directions[WHEEL_FORWARD] = forward;
    constraint->directions[WHEEL_LATERAL] = vec3_cross(forward, normal);
    constraint->point = vec3_add_scaled(center, vec3_cross(forward, axle), wheel->def.radius);
    double height = vec3_dot(vec3_sub(chassis->center, constraint->point), normal);
    double max_moment_arm = MAX_ROLL_FRACTION * layout->half_track;
    constraint->lateral_height =
        height * wheel->friction > max_moment_arm ? height - max_moment_arm / wheel->friction : 0;
}

void suspension_prepare(const Vehicle *vehicle, WheelConstraint *constraints) {
    const Object *chassis = vehicle_get_chassis(vehicle);
    Layout layout = measure_layout(vehicle, chassis->mass.frame.p);
    Vec3 up = quat_rotate(chassis->transform.q, vec3(0, 1, 0));
    for (WheelConstraint *constraint = constraints; constraint < constraints + vehicle->wheels.count; constraint++) {
        const Wheel *wheel = constraint->wheel;
        const Slot *ground = wheel_find_ground(vehicle->entity.world, wheel);
        constraint->has_contact = ground && slot_get_object(ground) != chassis;
        if (!constraint->has_contact)
            continue;
        bool is_steered = wheel->def.max_steer_angle != 0;
        constraint->bodies[0] = object_get_body_index(chassis);
        constraint->bodies[1] = object_get_body_index(slot_get_object(ground));
        constraint->surface_velocity = slot_get_surface_velocity(ground, wheel->normal);
        constraint->cornering_stiffness = is_steered ? STEERED_CORNERING_STIFFNESS : FIXED_CORNERING_STIFFNESS;
        constraint->traction_reserve = is_steered ? STEERED_TRACTION_RESERVE : 0;
        set_contact_frame(vehicle, &layout, constraint);
        set_normal_row(vehicle, &layout, get_ground_cosine(wheel, up), constraint);
    }
}

void suspension_finish(const WheelConstraint *constraint, Vec3 up, double dt) {
    Wheel *wheel = constraint->wheel;
    if (constraint->has_contact) {
        wheel->length += wheel->speeds[WHEEL_NORMAL] * dt / get_ground_cosine(wheel, up);
        wheel->grounded = wheel->length < wheel->def.suspension_length;
        return;
    }
    wheel->grounded = false;
    for (int axis = 0; axis < WHEEL_AXIS_COUNT; axis++)
        wheel->impulses[axis] = wheel->speeds[axis] = 0;
    wheel->speeds[WHEEL_FORWARD] = vehicle_get_speed(constraint->vehicle);
}
