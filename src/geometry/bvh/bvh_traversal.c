/* AABB queries, casts and support distances on a BVH. */
#include "geometry/bvh/bvh_node.h"

Aabb bvh_get_bounds(const Bvh *tree) {
    FloatBox box = tree->leaf_count ? bvh_node_compute_bounds(&tree->nodes[BVH_ROOT]) : float_box_empty();
    return aabb(vec3(box.lower[0], box.lower[1], box.lower[2]), vec3(box.upper[0], box.upper[1], box.upper[2]));
}

uint32_t bvh_query_next(BvhQuery *query) {
    const BvhNode *nodes = query->nodes;
    uint32_t count = query->count;
    while (count > 0) {
        uint32_t child = query->stack[--count];
        if (child & LEAF_BIT) {
            query->count = count;
            return child & ~LEAF_BIT;
        }
        const BvhNode *node = &nodes[child];
        unsigned hits = int4_get_pair_mask(aabb4_test_overlap(&node->boxes[0], &query->box),
                                           aabb4_test_overlap(&node->boxes[1], &query->box));
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
            query->stack[count] = node->children[lane];
            count += hits >> lane & 1;
        }
    }
    query->count = 0;
    return 0;
}

/* Removes the lowest lane from `hits`, and returns its stack entry. */
static inline uint64_t pop_hit(unsigned *hits, const BvhNode *node, const uint32_t fractions[BVH_WIDTH]) {
    unsigned lane = (unsigned)__builtin_ctz(*hits);
    *hits &= *hits - 1;
    return (uint64_t)fractions[lane] << 32 | node->children[lane];
}

static inline void sort_pair(uint64_t *near, uint64_t *far) {
    uint64_t a = *near, b = *far;
    *near = a < b ? a : b;
    *far = a < b ? b : a;
}

/* Returns the nearest of two or more `hits`, and pushes the others, the farthest first. */
static inline uint32_t push_hits(uint64_t **top, unsigned hits, const BvhNode *node, const Float4 entries[2]) {
    uint32_t fractions[BVH_WIDTH];
    memcpy(fractions, entries, sizeof fractions);
    uint64_t a = pop_hit(&hits, node, fractions), b = pop_hit(&hits, node, fractions);
    sort_pair(&a, &b);
    if (hits) {
        uint64_t c = pop_hit(&hits, node, fractions);
        sort_pair(&b, &c);
        sort_pair(&a, &b);
        /* Only the nearest three are sorted exactly. */
        while (hits) {
            uint64_t d = pop_hit(&hits, node, fractions);
            sort_pair(&c, &d);
            sort_pair(&b, &c);
            sort_pair(&a, &b);
            *(*top)++ = d;
        }
        *(*top)++ = c;
    }
    *(*top)++ = b;
    return (uint32_t)a;
}

uint32_t bvh_cast_next(BvhCast *cast, double max_fraction) {
    const BvhNode *nodes = cast->nodes;
    Float4 limit = float4_splat(slab_get_limit(max_fraction));
    int32_t limit_bits = ((Int4)limit)[0] & INT32_MAX;
    uint64_t *top = cast->stack + cast->count;
    while (top > cast->stack) {
        uint64_t next = *--top;
        if ((int32_t)(next >> 32) > limit_bits)
            continue;
        for (uint32_t child = (uint32_t)next;;) {
            if (child & LEAF_BIT) {
                cast->count = (uint32_t)(top - cast->stack);
                return child & ~LEAF_BIT;
            }
            const BvhNode *node = &nodes[child];
            __builtin_prefetch(node->children);
            Float4 entries[2];
            unsigned hits = int4_get_pair_mask(slab_ray_test(&cast->ray, &node->boxes[0], limit, &entries[0]),
                                               slab_ray_test(&cast->ray, &node->boxes[1], limit, &entries[1]));
            if (!hits)
                break;
            child = hits & (hits - 1) ? push_hits(&top, hits, node, entries) : node->children[__builtin_ctz(hits)];
        }
    }
    cast->count = 0;
    return 0;
}

typedef struct SupportSearch {
    const BvhNode *nodes;
    Vec3 direction;
    ItemSupportDistance *get_item_distance;
    const void *context;
} SupportSearch;

/* The maximum of `best` and the support distance of `child`. */
static double search_support(const SupportSearch *search, uint32_t child, double best) {
    if (child & LEAF_BIT)
        return max_double(best, search->get_item_distance(search->context, child & ~LEAF_BIT, search->direction));
    const BvhNode *node = &search->nodes[child];
    Float4 upper_bounds[2] = {aabb4_get_support_distance(&node->boxes[0], search->direction),
                              aabb4_get_support_distance(&node->boxes[1], search->direction)};
    for (int lane; (lane = float4_pop_max_lane(upper_bounds, 2, best)) >= 0;)
        best = search_support(search, node->children[lane], best);
    return best;
}

double bvh_get_support_distance(const Bvh *tree, Vec3 direction, ItemSupportDistance *get_item_distance,
                                const void *context) {
    SupportSearch search = {tree->nodes, direction, get_item_distance, context};
    return tree->leaf_count ? search_support(&search, BVH_ROOT, -HUGE_VAL) : -HUGE_VAL;
}
