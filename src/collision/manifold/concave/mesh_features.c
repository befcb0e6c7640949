#include "collision/manifold/concave/mesh_features.h"

/* Open addressing, at most three eighths full. */
constexpr uint32_t VERTEX_TABLE_SIZE = 1024;

static Vec3 to_working_frame(const MeshRegion *region, Vec3 core_point) {
    return mat3_apply(region->rotation, concave_transform_point(region->view, core_point));
}

/* False if the convex hull of `a`, `b` and `c` is certainly outside `region`. */
static inline bool may_overlap(const MeshRegion *region, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 normal = region->half_space.normal;
    return min_double(min_double(vec3_dot(normal, a), vec3_dot(normal, b)), vec3_dot(normal, c)) <=
               region->half_space.distance &&
           aabb_overlaps(aabb_include(aabb_include(aabb(a, a), b), c), region->bounds);
}

void mesh_chunks_begin(MeshChunkIterator *iterator, const MeshRegion *region) {
    const ConcaveView *view = region->view;
    Mat3 axes = region->rotation;
    Vec3 half_extents = mat3_apply_transposed(mat3(vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)),
                                              aabb_half_extents(region->bounds));
    Aabb bounds = aabb_around(mat3_apply_transposed(axes, aabb_center(region->bounds)), half_extents);
    iterator->region = *region;
    iterator->is_done = false;
    surface_query_begin(&iterator->triangles, view->surface, concave_to_core_frame(view, bounds));
}

bool mesh_chunks_next(MeshChunkIterator *iterator, MeshFeatures *features) {
    TriangleBatch *batch = &features->batch;
    Aabb bounds = aabb_empty();
    batch->count = 0;
    while (batch->count < MAX_BATCH_TRIANGLES && !iterator->is_done) {
        Triangle triangle;
        iterator->is_done = !surface_query_next(&iterator->triangles, &triangle);
        if (iterator->is_done)
            break;
        Vec3 *vertices = triangle.vertices;
        for (int k = 0; k < 3; k++)
            vertices[k] = to_working_frame(&iterator->region, vertices[k]);
        if (may_overlap(&iterator->region, vertices[0], vertices[1], vertices[2])) {
            triangle_batch_add(batch, &triangle);
            bounds = aabb_include(aabb_include(aabb_include(bounds, vertices[0]), vertices[1]), vertices[2]);
        }
    }
    batch->bounds = aabb_intersection(bounds, iterator->region.bounds);
    return batch->count > 0;
}

/* Lists vertex `k` of triangle `index` unless `table` has its position. An entry is a vertex number, from 1. */
static void add_vertex(MeshFeatures *features, const MeshRegion *region, uint16_t table[VERTEX_TABLE_SIZE], int index,
                       int k) {
    Vec3 vertex = triangle_batch_get_vertex(&features->batch, index, k);
    if (!may_overlap(region, vertex, vertex, vertex))
        return;
    Int4 bits = (Int4)features->batch.rows[k][index];
    uint32_t hash = (uint32_t)bits[0] * 0x9E3779B1U + (uint32_t)bits[1] * 0x85EBCA77U + (uint32_t)bits[2] * 0xC2B2AE3DU;
    uint32_t slot = (hash >> 22) % VERTEX_TABLE_SIZE;
    for (; table[slot]; slot = (slot + 1) % VERTEX_TABLE_SIZE) {
        int id = features->vertex_ids[table[slot] - 1];
        if (vec3_equal(vertex, triangle_batch_get_vertex(&features->batch, id / 3, id % 3)))
            return;
    }
    int number = features->vertex_count++;
    if (number % 4 == 0)
        features->vertices[number / 4] = (Vec3x4){};
    vec3x4_set(&features->vertices[number / 4], (unsigned)number % 4, vertex);
    features->vertex_ids[number] = (uint16_t)(3 * index + k);
    table[slot] = (uint16_t)(number + 1);
}

/* Lists edge `k` of triangle `index`, unless it is flat, outside `region`, or listed by its other triangle. */
static bool add_edge(MeshFeatures *features, const MeshRegion *region, int index, int k) {
    const TriangleBatch *batch = &features->batch;
    const Surface *surface = region->view->surface;
    uint32_t edge = 3 * batch->triangles[index].index + (uint32_t)k, twin = surface_get_next_edge(surface, edge);
    Vec3 start = triangle_batch_get_vertex(batch, index, k), end = triangle_batch_get_vertex(batch, index, (k + 1) % 3);
    if (twin < edge || !may_overlap(region, start, end, end))
        return false;
    const TriangleBlock *block = &batch->blocks[index / 4];
    Vec3 own = vec3_neg(vec3x4_get(&block->sides[k], (unsigned)index % 4)), other = own;
    if (twin != NO_EDGE) {
        Vec3 offset = vec3_sub(to_working_frame(region, surface_get_opposite_vertex(surface, twin)), start);
        Vec3 normal = vec3x4_get(&block->normals, (unsigned)index % 4);
        double run = vec3_dot(offset, own), rise = vec3_dot(offset, normal);
        if (run < 0 && fabs(rise) <= 2 * batch->tolerance)
            return false;
        other = vec3_normalize_or(vec3_add_scaled(vec3_scale(own, run), normal, rise), own);
    }
    int number = features->edge_count++;
    unsigned lane = (unsigned)number % 4;
    EdgeBlock *edges = &features->edges[number / 4];
    if (lane == 0)
        *edges = (EdgeBlock){};
    vec3x4_set(&edges->starts, lane, start);
    vec3x4_set(&edges->vectors, lane, vec3_sub(end, start));
    vec3x4_set(&edges->tangents[0], lane, own);
    vec3x4_set(&edges->tangents[1], lane, other);
    features->edge_ids[number] = (uint16_t)(3 * index + k);
    return true;
}

bool mesh_features_build(MeshFeatures *features, const MeshRegion *region, Vec3 center, double max_tolerance) {
    if (!triangle_batch_finish(&features->batch, center, max_tolerance))
        return false;
    uint16_t table[VERTEX_TABLE_SIZE] = {};
    features->edge_count = features->vertex_count = 0;
    for (int index = 0; index < features->batch.count; index++) {
        for (int k = 0; k < 3; k++) {
            if (add_edge(features, region, index, k)) {
                add_vertex(features, region, table, index, k);
                add_vertex(features, region, table, index, (k + 1) % 3);
            }
        }
    }
    return true;
}
