/* Removes ghost collisions, which are manifolds that the solver must not act on. There are two kinds.
 *
 * An occluded manifold lies on an edge or face that an adjacent shape hides, as between the tiles of a floor. Another
 * manifold of the same slot then gives a support plane that the slot cannot cross, and the hidden feature is behind it.
 *
 * A near miss is a speculative manifold whose plane the slot crosses in this substep without touching the shape.
 *
 * A ghost never gets an impulse, so a manifold that has one needs no test. */
#ifndef PHYSICS_CONTACT_GHOST_COLLISION_H
#define PHYSICS_CONTACT_GHOST_COLLISION_H

#include "physics/contact/contact_points.h"

/* A tangential motion of up to this many times World.slop in a substep cannot make a near miss. */
constexpr double NEAR_MISS_SLOPS = 2;

/* Shapes that are within this many times World.slop already touch. */
constexpr double MIN_GAP_SLOPS = 0.05;

/* Whether the manifold's gap closes in this substep, while B also moves along its plane. */
static inline bool may_be_near_miss(const World *world, const Manifold *manifold, const Object *a, const Object *b) {
    Vec3 motion = vec3_scale(vec3_sub(b->linear_velocity, a->linear_velocity), world->settings.time_step);
    double approach = -vec3_dot(motion, manifold_get_point(manifold, 0).normal),
           gap = manifold_get_min_separation(manifold), min_motion = NEAR_MISS_SLOPS * world->slop;
    return gap > MIN_GAP_SLOPS * world->slop && approach > gap &&
           vec3_length_squared(motion) - approach * approach > min_motion * min_motion;
}

/* Whether A can be part of a larger surface, and B's slot has another contact. */
static inline bool may_be_occluded(const Contact *contact, const Object *a) {
    return (a->type != OBJECT_DYNAMIC || a->slot_count > 1) &&
           (contact->slot_links[1].next || contact->slot_links[1].previous);
}

/* Whether the shapes of two objects can form one surface: they cannot be pushed apart. */
static inline bool is_same_surface(const Object *a, const Object *b) {
    return a == b || (a->type != OBJECT_DYNAMIC && b->type != OBJECT_DYNAMIC);
}

/* The deepest point of a manifold, on A, with the present separation. */
Separation manifold_get_support_plane(const World *world, const Contact *contact, const Manifold *manifold);

/* Whether `point` is flush with `plane`, which supports `body`, and has its normal. */
bool plane_contains_contact(const Separation *plane, const Separation *point, const Object *body);

/* Whether `plane`, which supports `body`, hides the edge or face of `obstacle` on which `point` lies. */
bool plane_occludes_point(const Separation *plane, const Separation *point, const Shape *obstacle, const Object *body);

/* Tests the workspace's `updates` that have `needs_ghost_test`, once all manifolds are up to date. A contact whose
 * manifolds are all ghosts gets Contact.is_ghost. In any other, ghosts get the separation NO_POINT for this substep.
 * Also sets Proxy.needs_sweep for the updates that have `is_deep`. */
void remove_ghost_collisions(World *world);

#endif
