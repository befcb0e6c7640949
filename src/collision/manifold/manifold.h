/* Contact manifolds. */
#ifndef COLLISION_MANIFOLD_MANIFOLD_H
#define COLLISION_MANIFOLD_MANIFOLD_H

#include "collision/distance/distance.h"
#include "collision/distance/simplex.h"

#define MAX_MANIFOLD_POINTS 16

typedef enum ReferenceFace : uint8_t { FACE_OF_NEITHER, FACE_OF_A, FACE_OF_B } ReferenceFace;

typedef struct ConvexCache {
    Vec3 axis; /* the last normal or separating axis; zero at first */

    /* For the dedicated routines, in their order of the shapes. */
    SimplexCache simplex;
    uint16_t face_index;
    ReferenceFace polytope_face; /* the owner of `face_index` */
    bool has_large_face;         /* the pair rests on a face that only convex_collide can clip */

    /* For convex_collide. */
    uint32_t hints[2];
    ReferenceFace face;   /* whose normal `axis` is */
    bool was_overlapping; /* the cores overlapped, or nearly */
} ConvexCache;

typedef struct ConcaveCache {
    Vec3 axis;
    double level;     /* the coordinate along `axis` of a body that rests on a concave shape */
    bool was_distant; /* no triangle was near */
} ConcaveCache;

/* State carried between calls on one ordered pair: it saves time, and keeps a thin body on its side of a mesh. It is
 * valid when zeroed, and must be zeroed when the geometry or the scale of either shape changes. Its indices are checked
 * on use, so any cache with finite numbers and valid enums and booleans is safe. */
typedef struct ManifoldCache {
    ConvexCache convex;
    ConcaveCache concave;
} ManifoldCache;

static_assert(sizeof(ManifoldCache) <= 96);

/* The greatest `clearance` from a heightfield, in margins. It limits the region that an edit of heights affects. */
constexpr double MAX_HEIGHTFIELD_CLEARANCE = 10;

/* Computes the whole manifold: the points at most `margin` apart, up to four for each distinct normal, including the
 * deepest. Points with one normal are adjacent. Returns the point count. Internal edges of meshes, heightfields,
 * polylines and chains give no normals, and a chain segment collides only on its solid side. With no points,
 * `clearance` is a lower bound of the distance, or 0 if none is known. */
int shape_collide(const Shape *a, const Shape *b, double margin, ManifoldCache *cache,
                  Separation points[MAX_MANIFOLD_POINTS], double *clearance);

#endif
