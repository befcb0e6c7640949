/* The edges and vertices of a batch of triangles that can touch another surface: those that are not flat. */
#ifndef COLLISION_MANIFOLD_CONCAVE_MESH_FEATURES_H
#define COLLISION_MANIFOLD_CONCAVE_MESH_FEATURES_H

#include "collision/convex/polytope.h"
#include "collision/manifold/concave/triangle_batch.h"

constexpr int MAX_MESH_FEATURES = 3 * MAX_BATCH_TRIANGLES;

typedef struct EdgeBlock {
    Vec3x4 starts, vectors;
    Vec3x4 tangents[2]; /* unit vectors from the edge into each of its triangles; equal on a boundary */
} EdgeBlock;

/* An id is 3 * index + k, for edge or vertex k of the batch's triangle `index`. */
typedef struct MeshFeatures {
    TriangleBatch batch;
    int edge_count, vertex_count;
    EdgeBlock edges[MAX_MESH_FEATURES / 4];
    Vec3x4 vertices[MAX_MESH_FEATURES / 4];
    uint16_t edge_ids[MAX_MESH_FEATURES], vertex_ids[MAX_MESH_FEATURES];
} MeshFeatures;

/* The part of a mesh that can touch the other one, in the working frame. */
typedef struct MeshRegion {
    const ConcaveView *view;
    Mat3 rotation; /* from the frame of `view` to the working frame */
    Aabb bounds;
    Plane half_space; /* the region is behind it; a zero normal excludes nothing */
} MeshRegion;

typedef struct MeshChunkIterator {
    MeshRegion region;
    TriangleIterator triangles;
    bool is_done;
} MeshChunkIterator;

void mesh_chunks_begin(MeshChunkIterator *iterator, const MeshRegion *region);

/* Fills the batch of `features` with the next triangles of the region, and sets its `bounds` to theirs within the
 * region. False at the end. */
bool mesh_chunks_next(MeshChunkIterator *iterator, MeshFeatures *features);

/* Finishes the batch as triangle_batch_finish does, and lists its features in `region`. */
bool mesh_features_build(MeshFeatures *features, const MeshRegion *region, Vec3 center, double max_tolerance);

#endif
