/* The signed distance between two convex shapes, of which at most one is a plane. */
#ifndef COLLISION_DISTANCE_SEPARATION_H
#define COLLISION_DISTANCE_SEPARATION_H

#include "collision/convex/convex.h"
#include "collision/distance/distance.h"

/* Tolerances, as fractions of get_pair_size. */
#define QUERY_PRECISION 1e-10
#define CONTACT_PRECISION 1e-7
#define CURVED_CONTACT_PRECISION 1e-5 /* each further digit costs a cylinder or cone several iterations */

typedef struct SeparationInput {
    Vec3 axis;            /* the initial search direction, of unit length */
    double limit;         /* a greater distance is not computed exactly */
    double shallow_depth; /* up to this depth, the local minimum nearest to `axis` is accepted */
    double precision;
    bool warm; /* `axis` is the previous normal of cores that overlapped */
} SeparationInput;

/* False beyond `limit`: `found` then has an axis and the separation along it, but no point. */
bool convex_compute_separation(Convex *a, Convex *b, const SeparationInput *search, Separation *found);

/* Touching counts. */
bool convex_overlaps(Convex *a, Convex *b);

#endif
