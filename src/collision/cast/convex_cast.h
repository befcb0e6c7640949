/* Shape casts of one convex shape against another, or against a plane. */
#ifndef COLLISION_CAST_CONVEX_CAST_H
#define COLLISION_CAST_CONVEX_CAST_H

#include "collision/convex/convex.h"
#include "collision/distance/distance.h"

/* A cast whose penetration stays below this fraction of the shape's size is tangential and gives no hit, so that a
 * shape slides between adjacent floors whose heights differ by rounding. */
#define TANGENT_TOLERANCE 1e-5

typedef enum SweepResult { SWEEP_MISSES, SWEEP_SLIDES /* starts in contact, and misses */, SWEEP_HITS } SweepResult;

/* shape_sweep in the working frame. `axis` is a unit estimate of the normal from `moving` to `target`. */
SweepResult convex_sweep(Convex *moving, const Sweep *sweep, Convex *target, Vec3 axis, double max_fraction,
                         SweepHit *hit);

/* Where `hit` is on a line or an area of contact, moves its point to the middle of that. */
void center_hit_point(const Convex *moving, const Sweep *sweep, Convex *target, SweepHit *hit);

/* The shape at a fraction of the sweep. */
Convex convex_at_fraction(const Convex *moving, const Sweep *sweep, double fraction);

/* Whether `translation` approaches a surface with the outward unit `normal` by more than rounding. */
static inline bool translation_closes(Vec3 translation, Vec3 normal) {
    double closing = -vec3_dot(translation, normal);
    return closing > 0 && closing * closing > TANGENT_TOLERANCE * TANGENT_TOLERANCE * vec3_length_squared(translation);
}

#endif
