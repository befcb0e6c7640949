/* The triangles near a body, in floats and four to a block. */
#ifndef COLLISION_MANIFOLD_CONCAVE_TRIANGLE_BATCH_H
#define COLLISION_MANIFOLD_CONCAVE_TRIANGLE_BATCH_H

#include "base/vec3x4.h"
#include "collision/convex/primitives.h"

constexpr int MAX_BATCH_TRIANGLES = 128;

/* One bit for each triangle of a batch. */
__extension__ typedef unsigned __int128 TriangleSet;

/* Adds the triangles `first + i` for the set bits i of `mask`. */
static inline void triangle_set_add(TriangleSet *set, int first, unsigned mask) {
    *set |= (TriangleSet)mask << first;
}

static inline void triangle_set_remove(TriangleSet *set, int index) {
    *set &= ~((TriangleSet)1 << index);
}

/* Removes the lowest index. False if `set` is empty. */
static inline bool triangle_set_pop(TriangleSet *set, int *index) {
    if (!*set)
        return false;
    *index = (uint64_t)*set ? __builtin_ctzll((uint64_t)*set) : 64 + __builtin_ctzll((uint64_t)(*set >> 64));
    *set &= *set - 1;
    return true;
}

typedef struct TriangleBlock {
    Vec3x4 vertices[3];
    Vec3x4 normals;  /* of unit length, towards the centre of the body */
    Vec3x4 sides[3]; /* unit vectors in the triangle's plane that point out of edge k */
    Float4 offsets, side_offsets[3];
    Int4 is_reversed; /* `normals` is that of the back face */
    Int4 is_used;     /* an unused lane repeats the last triangle */
} TriangleBlock;

typedef struct TriangleBatch {
    Aabb bounds; /* of the query */
    int count, block_count;
    float tolerance; /* bounds the rounding error of a distance from any plane in `blocks` */
    Triangle triangles[MAX_BATCH_TRIANGLES];
    Float4 rows[3][MAX_BATCH_TRIANGLES]; /* vertex k of each */
    TriangleBlock blocks[MAX_BATCH_TRIANGLES / 4];
} TriangleBatch;

/* Collects the triangles that overlap `bounds`, in the working frame of `concave`, and orients them towards `center`.
 * False if they are too many, or if the rounding error would exceed `max_tolerance`. */
bool triangle_batch_init(TriangleBatch *batch, const ConcaveView *concave, Aabb bounds, Vec3 center,
                         double max_tolerance);

/* Appends `triangle` to a batch that is not full. */
void triangle_batch_add(TriangleBatch *batch, const Triangle *triangle);

/* Completes a batch whose `bounds` are set and whose triangles were added, as triangle_batch_init does. */
bool triangle_batch_finish(TriangleBatch *batch, Vec3 center, double max_tolerance);

static inline Vec3 triangle_batch_get_vertex(const TriangleBatch *batch, int index, int k) {
    return batch->triangles[index].vertices[k];
}

/* The counterpart in doubles of the triangle's entry in `normals`. */
static inline Vec3 triangle_batch_compute_normal(const TriangleBatch *batch, int index) {
    const Vec3 *vertices = batch->triangles[index].vertices;
    Vec3 front = vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0]));
    const TriangleBlock *block = &batch->blocks[(unsigned)index / 4];
    double sign = 1 + 2 * block->is_reversed[(unsigned)index % 4];
    return vec3_scale(front, sign / vec3_length(front));
}

/* Lane k holds vertex k of one triangle, and lane 3 repeats lane 0. `shift` is added to k, cyclically. */
static inline Vec3x4 triangle_batch_get_vertex_lanes(const TriangleBatch *batch, int index, int shift) {
    Float4 first = batch->rows[shift][index];
    return vec3x4_from_rows(
        (Float4[]){first, batch->rows[(shift + 1) % 3][index], batch->rows[(shift + 2) % 3][index], first});
}

/* A box with up to three nonzero half axes, inflated by `radius`, that contains the body. */
typedef struct BoundingVolume {
    Vec3x4 center;
    Vec3x4 half_axes[3];
    float radius;
} BoundingVolume;

/* How far the first `axis_count` axes of `volume` are beyond the planes, without its radius; at least 0. */
[[gnu::always_inline]] static inline Float4 get_plane_separations(const BoundingVolume *volume, int axis_count,
                                                                  Vec3x4 normals, Float4 offsets) {
    Float4 separations = vec3x4_dot(normals, volume->center) - offsets;
#pragma GCC unroll 3
    for (int i = 0; i < axis_count; i++)
        separations -= float4_abs(vec3x4_dot(normals, volume->half_axes[i]));
    return float4_max(separations, float4_splat(0));
}

/* A lower bound of the distance from `volume` to each triangle, to within the batch's tolerance. */
[[gnu::always_inline]] static inline Float4 bound_distances(const TriangleBlock *block, const BoundingVolume *volume,
                                                            int axis_count) {
    Float4 above = get_plane_separations(volume, axis_count, block->normals, block->offsets), beside = float4_splat(0);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        beside = float4_max(beside, get_plane_separations(volume, axis_count, block->sides[k], block->side_offsets[k]));
    return float4_sqrt(above * above + beside * beside) - volume->radius;
}

/* Whether no triangle through `point` rises from there along the unit vector `normal` by more than `max_slope`. Only
 * then can `normal` be a contact normal: otherwise the point is on an internal edge. */
bool triangle_batch_is_extreme_point(const TriangleBatch *batch, Vec3 point, Vec3 normal, float max_slope);

#endif
