#include "physics/body/motion.h"

#include "base/limits.h"
#include "physics/body/mass.h"
#include "physics/state/planar.h"
#include "physics/state/sleep.h"

/* Scales `v` down until each component is within `limit`. A vector that is not finite becomes zero. */
static Vec3 clamp_vector(Vec3 v, double limit) {
    if (vec3_within(v, limit))
        return v;
    if (!vec3_within(v, 1e300))
        return vec3_zero();
    return vec3_scale(v, limit / vec3_max_component(vec3_abs(v)));
}

Vec3 clamp_linear_velocity(const World *world, Vec3 velocity) {
    return clamp_vector(project_linear(world, velocity), MAX_SPEED);
}

Vec3 clamp_angular_velocity(const World *world, Vec3 velocity) {
    return clamp_vector(project_angular(world, velocity), MAX_SPEED);
}

static void finish_edit(Object *object) {
    entity_mark_modified_unlogged(&object->entity);
    if (object->type == OBJECT_DYNAMIC)
        object_wake(object);
}

static void finish_velocity_edit(Object *object, Vec3 velocity) {
    entity_mark_modified_unlogged(&object->entity);
    if (object->type == OBJECT_DYNAMIC || (object->type == OBJECT_KINEMATIC && !vec3_is_zero(velocity)))
        object_wake(object);
}

void object_set_linear_velocity(Object *object, Vec3 velocity) {
    object->linear_velocity = clamp_linear_velocity(object->entity.world, velocity);
    finish_velocity_edit(object, velocity);
}

void object_set_angular_velocity(Object *object, Vec3 velocity) {
    object->angular_velocity = clamp_angular_velocity(object->entity.world, velocity);
    finish_velocity_edit(object, velocity);
}

void object_set_linear_factor(Object *object, Vec3 factor) {
    object->linear_factor = project_linear(object->entity.world, factor);
    finish_edit(object);
}

void object_set_angular_factor(Object *object, Vec3 factor) {
    object->angular_factor = project_angular(object->entity.world, factor);
    finish_edit(object);
}

void object_set_gravity(Object *object, Vec3 gravity) {
    object->gravity = project_linear(object->entity.world, gravity);
    finish_edit(object);
}

void object_follow_center(Object *object, Vec3 old_center) {
    Vec3 velocity = object_get_velocity_at(object, vec3_sub(object->center, old_center));
    object->linear_velocity = clamp_linear_velocity(object->entity.world, velocity);
}

void object_apply_force(Object *object, Vec3 force, Vec3 offset) {
    force = vec3_mul(force, object->linear_factor);
    object->force = clamp_vector(vec3_add(object->force, force), MAX_FORCE);
    object_apply_torque(object, vec3_cross(offset, force));
}

void object_apply_torque(Object *object, Vec3 torque) {
    object->torque = clamp_vector(vec3_add(object->torque, vec3_mul(torque, object->angular_factor)), MAX_FORCE);
    object_add_to_list(object, LIST_FORCED);
    finish_edit(object);
}

void object_clear_forces(Object *object) {
    object->force = object->torque = vec3_zero();
    object_remove_from_list(object, LIST_FORCED);
}

void object_apply_impulse(Object *object, Vec3 impulse, Vec3 offset) {
    if (object->type != OBJECT_DYNAMIC)
        return;
    impulse = vec3_mul(impulse, object->linear_factor);
    object_set_linear_velocity(object, vec3_add_scaled(object->linear_velocity, impulse, object->mass.inverse));
    if (!vec3_is_zero(offset))
        object_apply_torque_impulse(object, vec3_cross(offset, impulse));
}

static Vec3 compute_angular_response(const Object *object, Vec3 torque_impulse) {
    return vec3_mul(mat3_apply(object_get_inverse_inertia(object), torque_impulse), object->angular_factor);
}

void object_apply_torque_impulse(Object *object, Vec3 impulse) {
    if (object->type == OBJECT_DYNAMIC)
        object_set_angular_velocity(object,
                                    vec3_add(object->angular_velocity, compute_angular_response(object, impulse)));
}

Vec3 object_get_up_direction(const Object *object) {
    const World *world = object->entity.world;
    Vec3 gravity = vec3_is_zero(object->gravity) ? project_linear(world, world->settings.gravity) : object->gravity;
    return vec3_normalize_or(vec3_neg(gravity), vec3(0, 1, 0));
}

Transform object_get_interpolated_transform(const Object *object) {
    const World *world = object->entity.world;
    if (object->previous_substep == 0 || object->previous_substep != world->substep_count)
        return object->transform;
    Transform from = object->previous_transform;
    double fraction = world->remainder / world->settings.time_step;
    if (fraction == 0)
        return from;
    /* The centre of mass moves in a line, and the object rotates about it at a constant rate. */
    Vec3 rotation = quat_to_rotation_vector(quat_mul(object->transform.q, quat_inverse(from.q)));
    Quat q = quat_mul(quat_from_rotation_vector(vec3_scale(rotation, fraction)), from.q);
    Vec3 center = vec3_lerp(transform_point(from, object->mass.frame.p), object->center, fraction);
    return transform(vec3_sub(center, quat_rotate(q, object->mass.frame.p)), q);
}

double object_compute_inverse_effective_mass(const Object *object, Vec3 direction, Vec3 offset) {
    if (object->type != OBJECT_DYNAMIC)
        return 0;
    Vec3 impulse = vec3_mul(direction, object->linear_factor);
    Vec3 angular = compute_angular_response(object, vec3_cross(offset, impulse));
    return vec3_dot(direction, vec3_add_scaled(vec3_cross(angular, offset), impulse, object->mass.inverse));
}
