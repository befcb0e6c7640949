/* The BVH of a triangle mesh. Each leaf is a cluster of up to eight triangle pairs, which holds their quantized AABBs
 * and a copy of their vertices in consecutive cache lines. */
#ifndef GEOMETRY_MESH_TRIANGLE_TREE_H
#define GEOMETRY_MESH_TRIANGLE_TREE_H

#include "geometry/bvh/bvh.h"
#include "geometry/mesh/mesh.h"
#include "geometry/mesh/triangle_pair.h"

typedef struct TriangleCluster TriangleCluster;

/* A zeroed one is empty. */
typedef struct TriangleTree {
    Bvh bvh; /* the items are one-based offsets into `clusters` */
    ARRAY(Float4) clusters;
} TriangleTree;

/* Leaves out triangles of zero area, unless `keep_degenerate`. False when memory runs out; the caller frees `tree`. */
[[nodiscard]] bool triangle_tree_build(TriangleTree *tree, const Mesh *triangles, bool keep_degenerate);
void triangle_tree_free(TriangleTree *tree);
size_t triangle_tree_count_bytes(const TriangleTree *tree);

/* The greatest dot product of a vertex with the unit vector `direction`. -HUGE_VAL for an empty tree. */
double triangle_tree_get_support_distance(const TriangleTree *tree, Vec3 direction);

typedef struct TriangleTreeIterator {
    const Float4 *clusters;
    const TriangleCluster *cluster;
    unsigned pending_lanes; /* of `cluster`, in a query */
    Float4 order_keys[2];   /* of `cluster`, in a cast */
    union {
        BvhQuery query;
        BvhCast cast;
    };
} TriangleTreeIterator;

/* As bvh_query_begin and bvh_cast_begin. The _next functions return false at the end. */
void triangle_tree_query_begin(TriangleTreeIterator *iterator, const TriangleTree *tree, Aabb box);
bool triangle_tree_query_next(TriangleTreeIterator *iterator, TrianglePair *pair);
void triangle_tree_cast_begin(TriangleTreeIterator *iterator, const TriangleTree *tree, Vec3 origin, Vec3 translation,
                              Vec3 half_extents);
bool triangle_tree_cast_next(TriangleTreeIterator *iterator, double max_fraction, TrianglePair *pair);

#endif
