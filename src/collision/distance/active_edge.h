/* Rejection tests that avoid GJK for most triangles. A body touches a triangle either on its face, with its support
 * point against the normal, or on an active edge: a boundary edge or a convex one. */
#ifndef COLLISION_DISTANCE_ACTIVE_EDGE_H
#define COLLISION_DISTANCE_ACTIVE_EDGE_H

#include "collision/convex/primitives.h"

/* The signed distance of `point` outside the edges of an oriented triangle, projected along its normal: negative
 * inside, and accurate to a factor of two. */
double compute_edge_distance(const Primitive *primitive, Vec3 point);

/* The support point against `normal`. The small bias makes all triangles of a flat floor select the same vertex of a
 * resting box, whatever the rounding of their normals. */
[[gnu::always_inline]] static inline Vec3 get_lowest_point(Convex *body, Vec3 normal) {
    return convex_get_support(body, vec3_sub(vec3(5.377e-11, 3.121e-11, 7.832e-11), normal));
}

/* True if a plane through an edge separates `body` from the triangle by more than `margin`; false is inconclusive.
 * `lowest` is from get_lowest_point. */
bool is_separated_by_edge_plane(const Primitive *primitive, Convex *body, Vec3 lowest, double margin);

/* A body that is translated by `offset` and then by any fraction of `travel`. */
typedef struct EdgeSweep {
    Convex *body;
    Vec3 lowest;        /* from get_lowest_point, before the translation */
    bool crosses_plane; /* `lowest` may get behind the triangle's plane */
    Vec3 offset, travel;
    double contact_distance; /* the distance from the core at which contact begins */
} EdgeSweep;

/* False if every contact with the triangle's edges is also a face contact of some triangle. */
bool may_touch_active_edge(const ConcaveView *concave, const Primitive *primitive, const EdgeSweep *sweep);

#endif
