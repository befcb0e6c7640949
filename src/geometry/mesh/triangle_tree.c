#include "geometry/mesh/triangle_tree.h"

#include <string.h>

#include "geometry/mesh/topology.h"

constexpr uint32_t MAX_CLUSTER_VERTEX_COUNT = 6 * BVH_WIDTH;

/* A side of an AABB is origin + scale * q on its axis, where q is one byte of `quantized_sides[axis]`. From the lowest,
 * the bytes of element i are the lower sides of pairs i and i + 4, and then their upper sides. */
struct TriangleCluster {
    float origin[3];
    uint32_t used_lanes;
    float scale[3];
    uint32_t vertex_count;
    Int4 quantized_sides[3];
    uint32_t pairs[BVH_WIDTH]; /* 2 * TrianglePair.first_index + TrianglePair.count - 1 */
    uint8_t indices[BVH_WIDTH][6];
    Vec3 vertices[];
};

/* In elements of TriangleTree.clusters. */
static size_t get_cluster_size(uint32_t vertex_count) {
    return (sizeof(TriangleCluster) + vertex_count * sizeof(Vec3) + sizeof(Float4) - 1) / sizeof(Float4);
}

/* Construction */

typedef struct ClusterPacker {
    TriangleTree *tree;
    const Mesh *mesh;
    bool out_of_memory;
} ClusterPacker;

/* Rounds outward by a further 0.001 of a step, which covers the rounding errors of encoding and decoding. */
static void quantize_boxes(TriangleCluster *cluster, const FloatBox *entries, uint32_t count, FloatBox bounds) {
    Float4 scale = float4_max(bounds.upper - bounds.lower, float4_splat(1e-20F)) / 254.9F;
    scale[3] = HUGE_VALF;
    for (int axis = 0; axis < 3; axis++) {
        cluster->origin[axis] = bounds.lower[axis];
        cluster->scale[axis] = scale[axis];
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        Int4 lower = __builtin_convertvector((entries[lane].lower - bounds.lower) / scale - 0.001F, Int4);
        Int4 upper = __builtin_convertvector((entries[lane].upper - bounds.lower) / scale + 1.001F, Int4);
        for (int axis = 0; axis < 3; axis++) {
            uint32_t sides = (uint32_t)lower[axis] | (uint32_t)upper[axis] << 16;
            cluster->quantized_sides[axis][lane % 4] |= (int32_t)(sides << lane / 4 * 8);
        }
    }
}

/* Appends each distinct vertex once. `recent` is a direct-mapped cache, so a collision only costs a duplicate. */
static void copy_vertices(TriangleCluster *cluster, const Mesh *mesh, uint32_t pair_count) {
    uint32_t source_indices[MAX_CLUSTER_VERTEX_COUNT + 1] = {[MAX_CLUSTER_VERTEX_COUNT] = UINT32_MAX}, vertex_count = 0;
    uint8_t recent[256];
    memset(recent, MAX_CLUSTER_VERTEX_COUNT, sizeof recent);
    for (uint32_t lane = 0; lane < pair_count; lane++) {
        const uint32_t *indices = mesh->indices + (size_t)3 * (cluster->pairs[lane] / 2);
        for (uint32_t i = 0; i < 6; i++) {
            uint32_t source = indices[cluster->pairs[lane] % 2 ? i : i % 3];
            uint8_t *local = &recent[source * 0x9E3779B1U >> 24];
            if (source_indices[*local] != source) {
                *local = (uint8_t)vertex_count;
                source_indices[vertex_count++] = source;
            }
            cluster->indices[lane][i] = *local;
        }
    }
    for (uint32_t i = 0; i < vertex_count; i++)
        cluster->vertices[i] = mesh->vertices[source_indices[i]];
    cluster->vertex_count = vertex_count;
}

static uint32_t pack_cluster(void *context, const FloatBox *entries, uint32_t count, FloatBox bounds) {
    ClusterPacker *packer = context;
    TriangleTree *tree = packer->tree;
    uint32_t offset = tree->clusters.count;
    packer->out_of_memory =
        packer->out_of_memory || !array_reserve(&tree->clusters, offset + get_cluster_size(MAX_CLUSTER_VERTEX_COUNT));
    if (packer->out_of_memory)
        return 1;
    TriangleCluster *cluster = (TriangleCluster *)(tree->clusters.items + offset);
    *cluster = (TriangleCluster){.used_lanes = (1U << count) - 1};
    for (uint32_t lane = 0; lane < count; lane++)
        cluster->pairs[lane] = bvh_get_entry_id(entries[lane]);
    quantize_boxes(cluster, entries, count, bounds);
    copy_vertices(cluster, packer->mesh, count);
    tree->clusters.count += (uint32_t)get_cluster_size(cluster->vertex_count);
    return offset + 1;
}

/* The two halves of a quad have about the same AABB, and are usually consecutive. */
static bool should_pair(FloatBox a, FloatBox b) {
    return float_box_get_area(float_box_union(a, b)) <= 0.7F * (float_box_get_area(a) + float_box_get_area(b));
}

/* Fills `entries` with triangle pairs, whose ids are as in TriangleCluster.pairs, and returns their number. */
static uint32_t collect_pairs(const Mesh *mesh, bool keep_degenerate, FloatBox *entries) {
    uint32_t count = 0;
    bool last_is_single = false;
    for (uint32_t i = 0; i < mesh->element_count; i++) {
        const uint32_t *indices = mesh->indices + (size_t)3 * i;
        Vec3 a = mesh->vertices[indices[0]], b = mesh->vertices[indices[1]], c = mesh->vertices[indices[2]];
        FloatBox box = float_box(aabb_include(aabb_include(aabb(a, a), b), c));
        if (!keep_degenerate && !has_area(a, b, c)) {
            last_is_single = false;
        } else if (last_is_single && should_pair(entries[count - 1], box)) {
            entries[count - 1] = bvh_make_entry(float_box_union(entries[count - 1], box), 2 * i - 1);
            last_is_single = false;
        } else {
            entries[count++] = bvh_make_entry(box, 2 * i);
            last_is_single = true;
        }
    }
    return count;
}

static bool release_spare_capacity(TriangleTree *tree) {
    if (tree->clusters.count == 0)
        return true;
    Float4 *items = realloc(tree->clusters.items, tree->clusters.count * sizeof *items);
    if (!items)
        return false;
    tree->clusters.items = items;
    tree->clusters.capacity = tree->clusters.count;
    return true;
}

bool triangle_tree_build(TriangleTree *tree, const Mesh *triangles, bool keep_degenerate) {
    FloatBox *entries = malloc(((size_t)triangles->element_count + 1) * sizeof *entries);
    if (!entries)
        return false;
    ClusterPacker packer = {.tree = tree, .mesh = triangles};
    bool built =
        bvh_build(&tree->bvh, entries, collect_pairs(triangles, keep_degenerate, entries), pack_cluster, &packer);
    free(entries);
    return built && !packer.out_of_memory && release_spare_capacity(tree);
}

void triangle_tree_free(TriangleTree *tree) {
    bvh_free(&tree->bvh);
    array_free(&tree->clusters);
}

size_t triangle_tree_count_bytes(const TriangleTree *tree) {
    return bvh_count_bytes(&tree->bvh) + tree->clusters.capacity * sizeof(Float4);
}

/* Traversal */

static const TriangleCluster *get_cluster(const Float4 *clusters, uint32_t item) {
    return (const TriangleCluster *)(clusters + item - 1);
}

static double get_cluster_support_distance(const void *context, uint32_t item, Vec3 direction) {
    const TriangleCluster *cluster = get_cluster(context, item);
    double distance = -HUGE_VAL;
    for (uint32_t i = 0; i < cluster->vertex_count; i++)
        distance = max_double(distance, vec3_dot(direction, cluster->vertices[i]));
    return distance;
}

double triangle_tree_get_support_distance(const TriangleTree *tree, Vec3 direction) {
    return bvh_get_support_distance(&tree->bvh, direction, get_cluster_support_distance, tree->clusters.items);
}

/* The AABBs of pairs 4 * `half` to 4 * `half` + 3. */
[[gnu::always_inline]] static inline Aabb4 decode_boxes(const TriangleCluster *cluster, int half) {
    Aabb4 boxes;
#pragma GCC unroll 6
    for (int side = 0; side < 6; side++) {
        Int4 steps = cluster->quantized_sides[side % 3] >> (side / 3 * 16 + half * 8) & 255;
        boxes.sides[side] =
            cluster->origin[side % 3] + cluster->scale[side % 3] * __builtin_convertvector(steps, Float4);
    }
    return boxes;
}

/* Makes `item` the current cluster, and prefetches a typical cluster's length so that its cache misses overlap. */
[[gnu::always_inline]] static inline const TriangleCluster *enter_cluster(TriangleTreeIterator *iterator,
                                                                          uint32_t item) {
    const TriangleCluster *cluster = iterator->cluster = get_cluster(iterator->clusters, item);
#pragma GCC unroll 8
    for (uintptr_t offset = 64; offset <= 512; offset += 64)
        __builtin_prefetch((const char *)cluster + offset);
    return cluster;
}

static TrianglePair get_pair(const TriangleCluster *cluster, int lane) {
    return (TrianglePair){cluster->vertices, cluster->indices[lane], cluster->pairs[lane] / 2,
                          cluster->pairs[lane] % 2 + 1};
}

void triangle_tree_query_begin(TriangleTreeIterator *iterator, const TriangleTree *tree, Aabb box) {
    iterator->clusters = tree->clusters.items;
    iterator->pending_lanes = 0;
    bvh_query_begin(&iterator->query, &tree->bvh, box);
}

bool triangle_tree_query_next(TriangleTreeIterator *iterator, TrianglePair *pair) {
    unsigned lanes = iterator->pending_lanes;
    while (!lanes) {
        uint32_t item = bvh_query_next(&iterator->query);
        if (!item)
            return false;
        const TriangleCluster *cluster = enter_cluster(iterator, item);
        Aabb4 low = decode_boxes(cluster, 0), high = decode_boxes(cluster, 1);
        lanes = cluster->used_lanes & int4_get_pair_mask(aabb4_test_overlap(&low, &iterator->query.box),
                                                         aabb4_test_overlap(&high, &iterator->query.box));
    }
    iterator->pending_lanes = lanes & (lanes - 1);
    *pair = get_pair(iterator->cluster, __builtin_ctz(lanes));
    return true;
}

void triangle_tree_cast_begin(TriangleTreeIterator *iterator, const TriangleTree *tree, Vec3 origin, Vec3 translation,
                              Vec3 half_extents) {
    iterator->clusters = tree->clusters.items;
    iterator->order_keys[0] = iterator->order_keys[1] = float4_splat(HUGE_VALF);
    bvh_cast_begin(&iterator->cast, &tree->bvh, origin, translation, half_extents);
}

bool triangle_tree_cast_next(TriangleTreeIterator *iterator, double max_fraction, TrianglePair *pair) {
    Float4 limit = float4_splat(slab_get_limit(max_fraction));
    int lane;
    while ((lane = pop_nearest_lane(iterator->order_keys, 2, limit)) < 0) {
        uint32_t item = bvh_cast_next(&iterator->cast, max_fraction);
        if (!item)
            return false;
        const TriangleCluster *cluster = enter_cluster(iterator, item);
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            Aabb4 boxes = decode_boxes(cluster, half);
            Float4 entry;
            Int4 is_used = (((Int4){1, 2, 4, 8} << 4 * half) & (int32_t)cluster->used_lanes) > 0;
            Int4 hit = slab_ray_test(&iterator->cast.ray, &boxes, limit, &entry) & is_used;
            iterator->order_keys[half] = make_order_keys(entry, hit, 4 * half);
        }
    }
    *pair = get_pair(iterator->cluster, lane);
    return true;
}
