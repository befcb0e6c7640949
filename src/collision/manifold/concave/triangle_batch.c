#include "collision/manifold/concave/triangle_batch.h"

typedef double Double2 [[gnu::vector_size(16)]];
typedef float Float2 [[gnu::vector_size(8)]];

/* The rounding error of a float dot product with a unit vector, as a fraction of the L1 norm of the point. */
constexpr float DOT_PRODUCT_ERROR = 7e-7F;

static inline void set_vertex(TriangleBatch *batch, int index, int k, Double2 xy, Double2 z) {
    batch->triangles[index].vertices[k] = vec3(xy[0], xy[1], z[0]);
    batch->rows[k][index] =
        __builtin_shufflevector(__builtin_convertvector(xy, Float2), __builtin_convertvector(z, Float2), 0, 1, 2, 3);
}

void triangle_batch_add(TriangleBatch *batch, const Triangle *triangle) {
    for (int k = 0; k < 3; k++) {
        Vec3 vertex = triangle->vertices[k];
        set_vertex(batch, batch->count, k, (Double2){vertex.x, vertex.y}, (Double2){vertex.z, 0});
    }
    batch->triangles[batch->count++].index = triangle->index;
}

/* False if the batch overflows. */
static inline bool collect_triangles(TriangleBatch *batch, const ConcaveView *concave) {
    Vec3 scale = concave->shape->scale, offset = concave->offset;
    TriangleIterator iterator;
    surface_query_begin(&iterator, concave->surface, concave_to_core_frame(concave, batch->bounds));
    Double2 scale_xy = {scale.x, scale.y}, scale_z = {scale.z, 0};
    Double2 offset_xy = {offset.x, offset.y}, offset_z = {offset.z, 0};
    int count = 0;
    for (TrianglePair pair; surface_query_next_pair(&iterator, &pair); count += (int)pair.count) {
        if (count + 2 > MAX_BATCH_TRIANGLES)
            return false;
#pragma GCC unroll 6
        for (int i = 0; i < 6; i++) {
            const Vec3 *vertex = &pair.vertices[pair.indices[i]];
            set_vertex(batch, count + i / 3, i % 3, (Double2){vertex->x, vertex->y} * scale_xy + offset_xy,
                       (Double2){vertex->z, 0} * scale_z + offset_z);
        }
        batch->triangles[count].index = pair.first_index;
        batch->triangles[count + 1].index = pair.first_index + 1;
    }
    batch->count = count;
    return true;
}

/* Returns the rounding error of each triangle: that of a dot product, plus how far its vertices are from the plane that
 * was computed for it. */
static inline Float4 init_block(TriangleBlock *block, const TriangleBatch *batch, int first, Vec3x4 center) {
    int last = batch->count - 1, second = first + 1 < last ? first + 1 : last,
        third = first + 2 < last ? first + 2 : last;
    int fourth = first + 3 < last ? first + 3 : last;
    Vec3x4 *vertices = block->vertices;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const Float4 *rows = batch->rows[k];
        vertices[k] = vec3x4_from_rows((Float4[]){rows[first], rows[second], rows[third], rows[fourth]});
    }
    Vec3x4 edges[3] = {vec3x4_sub(vertices[1], vertices[0]), vec3x4_sub(vertices[2], vertices[1]),
                       vec3x4_sub(vertices[0], vertices[2])};
    Vec3x4 front = vec3x4_normalize(vec3x4_cross(edges[0], edges[1]));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        block->sides[k] = vec3x4_cross(vec3x4_normalize(edges[k]), front);
        block->side_offsets[k] = vec3x4_dot(block->sides[k], vertices[k]);
    }
    Float4 offsets = vec3x4_dot(front, vertices[0]);
    block->is_reversed = vec3x4_dot(front, center) < offsets;
    block->is_used = (Int4){0, 1, 2, 3} <= last - first;
    Float4 signs = (Float4)((block->is_reversed & INT32_MIN) | (Int4)float4_splat(1));
    block->normals = vec3x4_scale(front, signs);
    block->offsets = offsets * signs;
    Float4 errors = float4_abs(vec3x4_dot(front, edges[0])) + float4_abs(vec3x4_dot(front, edges[2]));
    Float4 extents =
        float4_max(float4_max(vec3x4_sum_abs(vertices[0]), vec3x4_sum_abs(vertices[1])), vec3x4_sum_abs(vertices[2]));
    errors += DOT_PRODUCT_ERROR * extents;
    return float4_select(vec3x4_sum_abs(front) > 0.99F, errors, float4_splat(HUGE_VALF));
}

bool triangle_batch_finish(TriangleBatch *batch, Vec3 center, double max_tolerance) {
    Vec3x4 centers = vec3x4_splat(center);
    Vec3 extents = vec3_max(vec3_abs(batch->bounds.lower), vec3_abs(batch->bounds.upper));
    Float4 errors = float4_splat(DOT_PRODUCT_ERROR * (float)(extents.x + extents.y + extents.z));
    batch->block_count = (batch->count + 3) / 4;
    for (int i = 0; i < batch->block_count; i++)
        errors = float4_max(errors, init_block(&batch->blocks[i], batch, 4 * i, centers));
    batch->tolerance = float4_reduce_max(errors)[0];
    return batch->tolerance <= max_tolerance;
}

bool triangle_batch_init(TriangleBatch *batch, const ConcaveView *concave, Aabb bounds, Vec3 center,
                         double max_tolerance) {
    batch->bounds = bounds;
    return collect_triangles(batch, concave) && triangle_batch_finish(batch, center, max_tolerance);
}

bool triangle_batch_is_extreme_point(const TriangleBatch *batch, Vec3 point, Vec3 normal, float max_slope) {
    Vec3x4 points = vec3x4_splat(point), normals = vec3x4_splat(normal);
    for (const TriangleBlock *block = batch->blocks; block < batch->blocks + batch->block_count; block++) {
        Float4 outside = float4_abs(vec3x4_dot(block->normals, points) - block->offsets);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            outside = float4_max(outside, vec3x4_dot(block->sides[k], points) - block->side_offsets[k]);
        Int4 contains = outside <= batch->tolerance, rises = {};
        if (!int4_get_mask(contains))
            continue;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            Vec3x4 offsets = vec3x4_sub(block->vertices[k], points);
            rises |= vec3x4_dot(offsets, normals) > batch->tolerance + max_slope * vec3x4_sum_abs(offsets);
        }
        if (int4_get_mask(contains & rises))
            return false;
    }
    return true;
}
