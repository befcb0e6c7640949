/* The dedicated routines for spheres, capsules, boxes and hulls against a batch of triangles. They select features in
 * floats and compute distances in doubles. */
#ifndef COLLISION_MANIFOLD_CONCAVE_TRIANGLE_CONTACT_H
#define COLLISION_MANIFOLD_CONCAVE_TRIANGLE_CONTACT_H

#include "collision/convex/polytope.h"
#include "collision/manifold/concave/triangle_batch.h"
#include "collision/manifold/point_reduction.h"

/* A body whose lowest point is within this distance of a triangle's plane is level with the triangle. It slides onto it
 * over a boundary edge, as between two chunks of a terrain, so that edge gives the face normal or no contact. */
static inline double get_seam_tolerance(const Convex *body) {
    return min_double(2e-3 * body->size, 4e-3 * body->thickness);
}

typedef struct TriangleQuery {
    TriangleBatch batch;
    const Convex *body;
    double margin, shallow_depth;
    PatchSet *patches; /* receives the points */

    /* The triangles that are left to the general routine. The dedicated routines skip those
     * that it holds on entry, and add others. */
    TriangleSet deferred;

    Float4 min_distances; /* their minimum bounds the distance to the triangles of the batch from below */
} TriangleQuery;

/* `query->body` is a point or a segment with a radius. */
void collide_round_with_triangles(TriangleQuery *query);

/* `polytope` is `query->body`. */
void collide_polytope_with_triangles(TriangleQuery *query, Polytope polytope);

/* Adds to `near` the triangles of block `index` that need a test, given lower bounds of their `distances`. */
static inline void add_near_triangles(TriangleQuery *query, TriangleSet *near, int index, Float4 distances) {
    query->min_distances = float4_min(query->min_distances, distances);
    Int4 is_near = distances <= (float)query->margin + 2 * query->batch.tolerance;
    triangle_set_add(near, 4 * index, int4_get_mask(is_near & query->batch.blocks[index].is_used));
    *near &= ~query->deferred;
}

#endif
