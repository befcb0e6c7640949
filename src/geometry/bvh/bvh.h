/* An eight-wide bounding volume hierarchy (BVH). AABBs are rounded outward to floats, so a traversal may return a few
 * extra items, and nothing may depend on their order. Traversals write nothing to the tree. A zeroed Bvh is empty. */
#ifndef GEOMETRY_BVH_BVH_H
#define GEOMETRY_BVH_BVH_H

#include "base/array.h"
#include "geometry/bvh/aabb4.h"

/* Identifies a leaf until it is removed. */
typedef uint32_t BvhLeaf;

constexpr BvhLeaf NO_LEAF = UINT32_MAX;

constexpr uint32_t BVH_WIDTH = 8;

/* The most nodes on a path from the root, and the traversal stack that this implies. */
constexpr uint32_t BVH_MAX_HEIGHT = 32;
constexpr uint32_t BVH_STACK_SIZE = (BVH_WIDTH - 1) * BVH_MAX_HEIGHT + BVH_WIDTH;

/* Defined in geometry/bvh/bvh_node.h. */
typedef struct BvhNode BvhNode;
typedef struct BvhNodeRecord BvhNodeRecord;
typedef struct BvhLeafRecord BvhLeafRecord;

typedef struct Bvh {
    BvhNode *nodes;                     /* the root is first */
    uint32_t leaf_count;                /* deferred insertions included */
    uint32_t capacity;                  /* in leaves */
    uint32_t node_count, node_capacity; /* free nodes included */
    uint32_t first_free_node, first_free_leaf;
    uint32_t deferred_insertion_count;
    float refit_growth; /* the summed relative growth in area of the nodes, over all refits since the last rebuild */
    ARRAY(FloatBox) deferred; /* entries for bvh_flush; also the scratch space of a rebuild */
    ARRAY(BvhLeafRecord) leaf_records;
    ARRAY(BvhNodeRecord) node_records; /* parallel to `nodes`; its `count` is unused */
    void *node_block;                  /* the allocation that holds `nodes`, which are aligned to cache lines */
} Bvh;

/* Editing. Only bvh_reserve and bvh_copy allocate. */

/* Ensures capacity for `extra` more leaves. */
[[nodiscard]] bool bvh_reserve(Bvh *tree, uint32_t extra);

/* These two take constant time, and traversals see their effect after the next bvh_flush. Insertion needs reserved
 * capacity, and `item` must be from 1 to INT32_MAX - 1. */
BvhLeaf bvh_insert_deferred(Bvh *tree, Aabb box, uint32_t item);
void bvh_move_deferred(Bvh *tree, BvhLeaf leaf, Aabb box);

void bvh_apply_deferred(Bvh *tree);

/* Applies the deferred changes, in time proportional to their number. A few are placed one by one, each followed by at
 * most one restructuring of bounded size. A large fraction of the leaves is handled by one refit or rebuild. */
static inline void bvh_flush(Bvh *tree) {
    if (tree->deferred.count > 0)
        bvh_apply_deferred(tree);
}

static inline BvhLeaf bvh_insert(Bvh *tree, Aabb box, uint32_t item) {
    BvhLeaf leaf = bvh_insert_deferred(tree, box, item);
    bvh_flush(tree);
    return leaf;
}

static inline void bvh_move(Bvh *tree, BvhLeaf leaf, Aabb box) {
    bvh_move_deferred(tree, leaf, box);
    bvh_flush(tree);
}

/* Takes effect at once, and cancels any deferred change of `leaf`. */
void bvh_remove(Bvh *tree, BvhLeaf leaf);

/* Makes `to` equal to the editable tree `from`, with the same leaf identifiers and deferred changes. Capacity never
 * shrinks, so copying back into the tree that was copied cannot fail. False, with `to` unchanged, if memory runs out.
 */
[[nodiscard]] bool bvh_copy(Bvh *to, const Bvh *from);

/* Ensures that bvh_copy(to, from) will not fail. */
[[nodiscard]] bool bvh_reserve_copy(Bvh *to, const Bvh *from);

size_t bvh_count_bytes(const Bvh *tree);
void bvh_free(Bvh *tree);

/* Immutable trees. */

/* An input of bvh_build: `box` with an `id` below 2^29 in the fourth lane. Setting bit 29 makes that lane a normal
 * float, which avoids slow denormal arithmetic. */
static inline FloatBox bvh_make_entry(FloatBox box, uint32_t id) {
    Int4 lower = (Int4)box.lower;
    lower[3] = (int32_t)(id | 1U << 29);
    return (FloatBox){(Float4)lower, box.upper};
}

static inline uint32_t bvh_get_entry_id(FloatBox entry) {
    return (uint32_t)((Int4)entry.lower)[3] & ~(1U << 29);
}

/* Returns the item of one leaf that holds `count` entries, from 1 to BVH_WIDTH, whose union is `bounds`. */
typedef uint32_t BvhLeafPacker(void *context, const FloatBox *entries, uint32_t count, FloatBox bounds);

/* Fills an empty tree, which cannot be edited afterwards. Reorders `entries`. False when memory runs out. */
[[nodiscard]] bool bvh_build(Bvh *tree, FloatBox *entries, uint32_t count, BvhLeafPacker *pack_leaf, void *context);

/* Traversal. The tree must not change during one. */

/* The union of the leaves' AABBs, which does not depend on the shape of the tree. */
Aabb bvh_get_bounds(const Bvh *tree);

/* The greatest dot product of `direction` with a point of `item`. */
typedef double ItemSupportDistance(const void *context, uint32_t item, Vec3 direction);

/* The greatest support distance of any item along the unit vector `direction`, by branch and bound. */
double bvh_get_support_distance(const Bvh *tree, Vec3 direction, ItemSupportDistance *get_item_distance,
                                const void *context);

/* Iterates over the items whose AABBs overlap a box. */
typedef struct BvhQuery {
    Aabb4 box;
    const BvhNode *nodes;
    uint32_t count, stack[BVH_STACK_SIZE];
} BvhQuery;

/* Starts again on `tree`, with the same box. */
static inline void bvh_query_restart(BvhQuery *query, const Bvh *tree) {
    query->nodes = tree->nodes;
    query->stack[0] = 0;
    query->count = tree->leaf_count > 0;
}

static inline void bvh_query_begin(BvhQuery *query, const Bvh *tree, Aabb box) {
    query->box = aabb4_splat(float_box(box));
    bvh_query_restart(query, tree);
}

/* The next item, or 0 at the end. */
uint32_t bvh_query_next(BvhQuery *query);

/* Iterates, roughly nearest first, over the items hit by a box of `half_extents` whose centre moves from `origin`. */
typedef struct BvhCast {
    SlabRay ray;
    const BvhNode *nodes;
    uint32_t count;
    uint64_t stack[BVH_STACK_SIZE]; /* the bits of an entry fraction above a child, so that entries sort as integers */
} BvhCast;

/* Starts again on `tree`, with the same ray. */
static inline void bvh_cast_restart(BvhCast *cast, const Bvh *tree) {
    cast->nodes = tree->nodes;
    cast->stack[0] = 0;
    cast->count = tree->leaf_count > 0;
}

static inline void bvh_cast_begin(BvhCast *cast, const Bvh *tree, Vec3 origin, Vec3 translation, Vec3 half_extents) {
    slab_ray_init(&cast->ray, aabb_around(origin, half_extents), translation);
    bvh_cast_restart(cast, tree);
}

/* The next item, or 0 at the end. Skips items entered after `max_fraction`, which may shrink from call to call. */
uint32_t bvh_cast_next(BvhCast *cast, double max_fraction);

#endif
