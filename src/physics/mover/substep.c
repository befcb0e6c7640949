#include "physics/mover/substep.h"

#include "physics/body/motion.h"
#include "physics/mover/body_interaction.h"
#include "physics/mover/kinematic_push.h"
#include "physics/mover/platform.h"

/* The solver treats the capsule as kinematic. It gets the ground velocity for the substep, or it would block the bodies
 * that move with that ground. Downward velocity of a dynamic ground is dropped, since it would press on that body. */
static void set_ground_velocity(Mover *mover, const Object *ground, double dt) {
    Vec3 velocity = mover_get_ground_velocity(mover);
    if (ground->type == OBJECT_DYNAMIC)
        velocity.y = max_double(velocity.y, 0);
    if (!vec3_is_zero(velocity) && !mover_ignores_ground_motion(mover, ground, vec3_scale(velocity, dt)))
        object_set_linear_velocity(mover_get_object(mover), velocity);
}

static bool is_simulated(const Mover *mover) {
    const Object *object = mover_get_object(mover);
    return object->enabled && object->type == OBJECT_KINEMATIC;
}

void movers_before_substep(World *world, double dt) {
    for (Mover *mover = world_get_mover(world, world->first_mover); mover;
         mover = world_get_mover(world, mover->next)) {
        entity_mark_modified(&mover->entity);
        const Slot *ground = mover_validate_ground(mover);
        mover->scratch.start_position = mover->position;
        mover->scratch.follows_ground = ground && is_simulated(mover);
        if (is_simulated(mover))
            mover_push_bodies(mover, dt);
        if (ground && mover->scratch.follows_ground)
            set_ground_velocity(mover, slot_get_object(ground), dt);
    }
    /* A push can wake the ground of any mover, and only an awake body is loaded. */
    for (Mover *mover = world_get_mover(world, world->first_mover); mover; mover = world_get_mover(world, mover->next))
        if (mover->scratch.follows_ground)
            mover_load_ground(mover, dt);
}

static void follow_ground(Mover *mover, double dt) {
    Object *object = mover_get_object(mover);
    if (!vec3_is_zero(object->linear_velocity))
        object_set_linear_velocity(object, vec3_zero());
    mover_follow_ground(mover, world_find_slot(mover->entity.world, mover->ground.slot), dt);
}

void movers_after_substep(World *world, double dt) {
    Mover *last = nullptr;
    for (Mover *mover = world_get_mover(world, world->first_mover); mover;
         mover = world_get_mover(world, mover->next)) {
        if (mover->scratch.follows_ground)
            follow_ground(mover, dt);
        last = mover;
    }
    if (!last)
        return;
    push_movers_by_kinematic_objects(world, dt);

    /* In reverse order, since several movers can have loaded one body. */
    for (Mover *mover = last; mover; mover = world_get_mover(world, mover->previous)) {
        mover_unload_ground(mover, dt);
        mover->scratch = (MoverScratch){};
    }
}
