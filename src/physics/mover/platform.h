/* A mover's position and ground contact, and how it follows a moving platform. */
#ifndef PHYSICS_MOVER_PLATFORM_H
#define PHYSICS_MOVER_PLATFORM_H

#include "physics/mover/capsule.h"

/* Applies what scripts have changed on the mover's object and on its ground since the last call. */
void mover_synchronize(Mover *mover);

/* Moves the mover's object to `position` and stores `ground`. */
void mover_commit_position(Mover *mover, Vec3 position, const GroundContact *ground);

/* Returns the ground slot. Clears mover->ground and returns nullptr if a script has invalidated it. */
const Slot *mover_validate_ground(Mover *mover);

/* Moves the mover with the object of `slot` to its current transform, and by its surface velocity for `dt`, with
 * collide and slide. */
void mover_follow_ground(Mover *mover, const Slot *slot, double dt);

/* Whether `motion` of the object `ground` is solver noise. Following it would keep the body from sleeping. */
static inline bool mover_ignores_ground_motion(const Mover *mover, const Object *ground, Vec3 motion) {
    return ground->type == OBJECT_DYNAMIC && vec3_within(motion, mover_get_allowed_penetration(mover) / 2);
}

#endif
