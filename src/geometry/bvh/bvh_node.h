/* The node layout, shared by the files that build, edit and traverse a BVH. */
#ifndef GEOMETRY_BVH_BVH_NODE_H
#define GEOMETRY_BVH_BVH_NODE_H

#include <string.h>

#include "geometry/bvh/bvh.h"

/* A child is a node index, or an item with LEAF_BIT set, or NO_CHILD, whose AABB is empty. */
constexpr uint32_t LEAF_BIT = 0x80000000U;
constexpr uint32_t NO_CHILD = UINT32_MAX;

constexpr uint32_t BVH_ROOT = 0;

/* In an editable tree, the id of an entry is a BvhLeaf, or the index of a subtree's node with this bit set. */
constexpr uint32_t SUBTREE_BIT = 1U << 28;

/* Four cache lines. Every node but the root has at least two children. */
struct BvhNode {
    Aabb4 boxes[2];
    uint32_t children[BVH_WIDTH];
    BvhLeaf leaves[BVH_WIDTH]; /* of the children that are items, in an editable tree */
};

/* A link is the location of a child: BVH_WIDTH * node + lane. */
constexpr uint32_t NO_LINK = UINT32_MAX;

/* What edits need and traversals do not. */
struct BvhNodeRecord {
    uint32_t link; /* in a free node, the next free node, or BVH_ROOT for none */
    uint32_t leaf_count;
    uint32_t degradation; /* from the insertions below it since it was built */
    uint32_t height;      /* an upper bound on the nodes in a path that starts with it */
};

struct BvhLeafRecord {
    uint32_t item;
    uint32_t link;              /* NO_LINK until its insertion is applied; in a free record, the next free one */
    uint32_t deferred_position; /* one-based, in Bvh.deferred; 0 without a deferred change */
};

/* Sets the node capacity, which must hold `node_count`. False, changing nothing, when memory runs out. */
[[nodiscard]] bool bvh_resize_nodes(Bvh *tree, uint32_t capacity);

/* Makes `node` the root of a new subtree of an editable tree, at most `max_height` nodes above its entries. */
void bvh_build_subtree(Bvh *tree, uint32_t node, FloatBox *entries, uint32_t count, uint32_t max_height);

static inline FloatBox bvh_get_box(const Bvh *tree, uint32_t link) {
    return aabb4_get(&tree->nodes[link / BVH_WIDTH].boxes[link / 4 % 2], link % 4);
}

static inline void bvh_set_box(Bvh *tree, uint32_t link, FloatBox box) {
    aabb4_set(&tree->nodes[link / BVH_WIDTH].boxes[link / 4 % 2], link % 4, box);
}

static inline Int4 bvh_node_get_children(const BvhNode *node, size_t half) {
    Int4 children;
    memcpy(&children, node->children + 4 * half, sizeof children);
    return children;
}

/* One bit for each lane that has a child. */
static inline unsigned bvh_node_get_used_lanes(const BvhNode *node) {
    return int4_get_pair_mask(bvh_node_get_children(node, 0) != -1, bvh_node_get_children(node, 1) != -1);
}

/* One bit for each lane whose child is a node. */
static inline unsigned bvh_node_get_inner_lanes(const BvhNode *node) {
    return int4_get_pair_mask(bvh_node_get_children(node, 0) >= 0, bvh_node_get_children(node, 1) >= 0);
}

/* The minimum over the lanes of each of `x`, `y` and `z`, in lanes 0, 1 and 2. */
static inline Float4 reduce_min_by_axis(Float4 x, Float4 y, Float4 z) {
    Float4 xy = float4_min(__builtin_shufflevector(x, y, 0, 4, 1, 5), __builtin_shufflevector(x, y, 2, 6, 3, 7));
    Float4 zz = float4_min(__builtin_shufflevector(z, z, 0, 0, 1, 1), __builtin_shufflevector(z, z, 2, 2, 3, 3));
    return float4_min(__builtin_shufflevector(xy, zz, 0, 1, 4, 5), __builtin_shufflevector(xy, zz, 2, 3, 6, 7));
}

static inline FloatBox bvh_node_compute_bounds(const BvhNode *node) {
    const Float4 *a = node->boxes[0].sides, *b = node->boxes[1].sides;
    return (FloatBox){reduce_min_by_axis(float4_min(a[0], b[0]), float4_min(a[1], b[1]), float4_min(a[2], b[2])),
                      -reduce_min_by_axis(-float4_max(a[3], b[3]), -float4_max(a[4], b[4]), -float4_max(a[5], b[5]))};
}

static inline void bvh_node_clear(BvhNode *node) {
    node->boxes[0] = node->boxes[1] = aabb4_splat(float_box_empty());
    memset(node->children, 0xFF, sizeof node->children);
}

static inline uint32_t bvh_allocate_node(Bvh *tree) {
    uint32_t node = tree->first_free_node;
    if (node == BVH_ROOT)
        return tree->node_count++;
    tree->first_free_node = tree->node_records.items[node].link;
    return node;
}

/* Stores the leaf or subtree of `entry` at `link` of an editable tree, and points its record back at `link`. */
static inline void bvh_link_entry(Bvh *tree, uint32_t link, FloatBox entry) {
    BvhNode *node = &tree->nodes[link / BVH_WIDTH];
    uint32_t id = bvh_get_entry_id(entry), lane = link % BVH_WIDTH;
    bvh_set_box(tree, link, entry);
    if (id & SUBTREE_BIT) {
        node->children[lane] = id & ~SUBTREE_BIT;
        tree->node_records.items[id & ~SUBTREE_BIT].link = link;
    } else {
        BvhLeafRecord *record = &tree->leaf_records.items[id];
        node->children[lane] = record->item | LEAF_BIT;
        node->leaves[lane] = id;
        record->link = link;
    }
}

/* Recomputes the `leaf_count` and `height` of `node` from its children. */
void bvh_update_node_record(Bvh *tree, uint32_t node);

#endif
