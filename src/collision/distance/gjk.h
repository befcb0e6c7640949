/* GJK on two cores, neither of them a plane. The caller applies the radii. */
#ifndef COLLISION_DISTANCE_GJK_H
#define COLLISION_DISTANCE_GJK_H

#include "collision/convex/convex.h"
#include "collision/distance/distance.h"

typedef struct GjkInput {
    Vec3 axis;               /* the initial search direction, of unit length */
    Vec3 shift;              /* translates b */
    double limit;            /* a greater distance gives GJK_BEYOND_LIMIT */
    double overlap_distance; /* a smaller distance gives GJK_OVERLAP */
    double tolerance;
} GjkInput;

typedef enum GjkResult { GJK_BEYOND_LIMIT, GJK_SEPARATED, GJK_OVERLAP } GjkResult;

/* GJK_SEPARATED writes the closest points. The other results write the best axis tested and the separation along it. */
GjkResult gjk_compute_distance(Convex *a, Convex *b, const GjkInput *search, Separation *found);

typedef struct GjkCast {
    Vec3 axis;        /* the initial search direction, of unit length */
    Vec3 translation; /* of a */
    double distance;  /* at which to stop; not negative */
    double max_fraction;
    double tolerance;
} GjkCast;

/* The time of impact at which a comes within `distance` of b. A hit at fraction 0 has no valid point or normal. */
bool gjk_cast(Convex *a, Convex *b, const GjkCast *cast, SweepHit *hit);

#endif
