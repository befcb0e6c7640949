#include "physics/mover/platform.h"

#include "base/limits.h"
#include "physics/body/motion.h"
#include "physics/body/object.h"
#include "physics/contact/contact.h"
#include "physics/state/sleep.h"

static void wake_loaded_body(const Mover *mover, const Slot *ground) {
    if (ground && mover->mass > 0 && slot_get_object(ground)->type == OBJECT_DYNAMIC)
        object_wake(slot_get_object(ground));
}

/* A move in the substep callback is that substep's motion, so it is interpolated, which a teleport is not. */
static void translate_object(Object *object, Vec3 position) {
    const World *world = object->entity.world;
    if (world->is_substep_pending)
        object_save_previous_transform(object, world->substep_count);
    uint64_t previous_substep = object->previous_substep;
    Error unused; /* `position` is in the plane, so this cannot fail */
    object_set_transform(object, transform(position, object->transform.q), &unused);
    if (world->is_substep_pending)
        object->previous_substep = previous_substep;
}

void mover_commit_position(Mover *mover, Vec3 position, const GroundContact *ground) {
    Object *object = mover_get_object(mover);
    position = vec3_max(vec3_min(position, vec3_splat(MAX_COORDINATE)), vec3_splat(-MAX_COORDINATE));
    if (mover->entity.world->settings.planar)
        position.z = 0;
    if (!vec3_equal(position, object->transform.p))
        translate_object(object, position);
    mover->position = object->transform.p;
    const Slot *old_slot = world_find_slot(mover->entity.world, mover->ground.slot);
    const Slot *slot = world_find_slot(mover->entity.world, ground->slot);
    if (slot != old_slot) {
        wake_loaded_body(mover, old_slot);
        wake_loaded_body(mover, slot);
    }
    mover->ground = *ground;
    if (slot)
        mover->ground_transform = slot_get_object(slot)->transform;
    entity_mark_modified(&mover->entity);
}

bool mover_set_position(Mover *mover, Vec3 position, Error *error) {
    Object *object = mover_get_object(mover);
    if (!object_set_transform(object, transform(position, object->transform.q), error))
        return false;
    mover_commit_position(mover, object->transform.p, &(GroundContact){});
    mover->contact_count = 0;
    mover->was_teleported = true;
    mover->dropping = false;
    return true;
}

Vec3 mover_get_ground_velocity(const Mover *mover) {
    const Slot *slot = world_find_slot(mover->entity.world, mover->ground.slot);
    if (!slot)
        return vec3_zero();
    Vec3 velocity =
        object_get_velocity_at(slot_get_object(slot), vec3_sub(mover->position, slot_get_object(slot)->center));
    return vec3_add(velocity, slot_get_surface_velocity(slot, mover->ground.normal));
}

void mover_follow_ground(Mover *mover, const Slot *slot, double dt) {
    const Object *object = slot_get_object(slot);
    Transform from = mover->ground_transform, to = object->transform;
    bool has_moved = !transform_equal(from, to);
    Vec3 motion = has_moved ? vec3_sub(transform_point(to, untransform_point(from, mover->position)), mover->position)
                            : vec3_zero();
    if (slot->properties.material.tangent_speed == 0 &&
        (!has_moved || mover_ignores_ground_motion(mover, object, motion)) &&
        vec3_equal(mover->position, mover_get_object(mover)->transform.p))
        return;

    Geometry storage;
    Capsule capsule = make_capsule(mover, &storage);
    GroundContact ground = mover->ground;
    if (has_moved) {
        capsule.ignored_object = object;
        capsule_slide(&capsule, motion);
        capsule.ignored_object = nullptr;
        ground.point = transform_point(to, untransform_point(from, ground.point));
        ground.normal = quat_rotate(to.q, quat_unrotate(from.q, ground.normal));
        if (!is_walkable(mover, ground.normal))
            ground = (GroundContact){};
    }
    capsule_slide(&capsule, vec3_scale(slot_get_surface_velocity(slot, ground.normal), dt));
    mover_commit_position(mover, capsule.position, &ground);
}

const Slot *mover_validate_ground(Mover *mover) {
    const World *world = mover->entity.world;
    const Slot *own = world_find_slot(world, mover->slot), *ground = world_find_slot(world, mover->ground.slot);
    if (own)
        mover->filter = own->properties.filter;
    Vec3 position = mover_get_object(mover)->transform.p;
    bool is_teleported = !vec3_equal(position, mover->position);
    if (ground && !is_teleported && slot_get_object(ground)->enabled && mover_can_collide(mover, ground))
        return ground;
    mover->was_teleported |= is_teleported;
    mover->position = position;
    mover->ground = (GroundContact){};
    return nullptr;
}

void mover_synchronize(Mover *mover) {
    entity_mark_modified(&mover->entity);
    const Slot *ground = mover_validate_ground(mover);
    if (ground && !transform_equal(mover->ground_transform, slot_get_object(ground)->transform))
        mover_follow_ground(mover, ground, 0);
}
