/* Classification of a hit as walkable ground, a step or a wall. */
#ifndef PHYSICS_MOVER_GROUND_DETECTION_H
#define PHYSICS_MOVER_GROUND_DETECTION_H

#include "physics/mover/capsule.h"

/* The height of `point` above the plane of `reference`. */
static inline double compute_height_above(const GroundContact *reference, Vec3 point) {
    return vec3_dot(vec3_sub(point, reference->point), reference->normal) / reference->normal.y;
}

/* Whether `hit` is on a walkable slope, or on the edge of a step at most step_height above `reference`. When airborne,
 * `reference` is nullptr and heights are measured from capsule->position. */
bool find_ground_contact(const Capsule *capsule, const CapsuleHit *hit, const GroundContact *reference,
                         GroundContact *ground_contact);

#endif
