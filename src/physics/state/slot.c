#include "physics/state/object.h"

/* The cosine of the largest angle from `one_way` at which a one-way shape is solid: about 78 degrees. */
constexpr double ONE_WAY_COSINE = 0.2;

Transform slot_get_local_transform(const Slot *slot) {
    return transform(vec3_mul(slot->local.p, slot_get_object(slot)->scale), slot->local.q);
}

Vec3 slot_get_scale(const Slot *slot) {
    Vec3 scale;
    Error error;
    /* Only a sphere or circle can have a rotation for which this fails, and its shape.scale is uniform. */
    return compute_child_scale(slot_get_object(slot)->scale, slot->local.q, &scale, &error) ? scale : slot->shape.scale;
}

Transform slot_get_world_transform(const Slot *slot) {
    return transform_mul(slot_get_object(slot)->transform, slot_get_local_transform(slot));
}

Vec3 slot_get_world_direction(const Slot *slot, Vec3 direction) {
    return quat_rotate(quat_mul(slot_get_object(slot)->transform.q, slot->local.q), direction);
}

bool slot_is_solid_towards(const Slot *slot, Vec3 outward) {
    Vec3 solid = slot->properties.one_way;
    return vec3_is_zero(solid) || vec3_dot(slot_get_world_direction(slot, solid), outward) > ONE_WAY_COSINE;
}
