/* The memory of a BVH. */
#include "geometry/bvh/bvh_node.h"

constexpr size_t CACHE_LINE_SIZE = 64;
constexpr size_t MAX_LEAF_COUNT = SUBTREE_BIT;

bool bvh_resize_nodes(Bvh *tree, uint32_t capacity) {
    size_t old_offset = (uintptr_t)tree->nodes - (uintptr_t)tree->node_block;
    char *block = realloc(tree->node_block, capacity * sizeof(BvhNode) + CACHE_LINE_SIZE);
    if (!block)
        return false;
    size_t offset = -(uintptr_t)block % CACHE_LINE_SIZE;
    if (offset != old_offset)
        memmove(block + offset, block + old_offset, tree->node_count * sizeof(BvhNode));
    tree->node_block = block;
    tree->nodes = (BvhNode *)(block + offset);
    tree->node_capacity = capacity;
    return true;
}

static void clear_tree(Bvh *tree) {
    tree->leaf_count = tree->leaf_records.count = tree->deferred.count = tree->deferred_insertion_count = 0;
    tree->node_count = 1;
    tree->first_free_node = BVH_ROOT;
    bvh_build_subtree(tree, BVH_ROOT, tree->deferred.items, 0, 1);
}

/* A tree never has more nodes than leaves, so with these capacities no edit has to allocate. */
static bool reserve_leaves(Bvh *tree, size_t leaf_count) {
    if (leaf_count <= tree->capacity)
        return true;
    if (leaf_count > MAX_LEAF_COUNT || !array_reserve(&tree->leaf_records, leaf_count))
        return false;
    uint32_t capacity = tree->leaf_records.capacity;
    if (!array_reserve(&tree->deferred, capacity) || !array_reserve(&tree->node_records, capacity) ||
        !bvh_resize_nodes(tree, capacity))
        return false;
    tree->capacity = capacity < MAX_LEAF_COUNT ? capacity : MAX_LEAF_COUNT;
    if (tree->node_count == 0)
        clear_tree(tree);
    return true;
}

bool bvh_reserve(Bvh *tree, uint32_t extra) {
    return reserve_leaves(tree, (size_t)tree->leaf_count + extra);
}

bool bvh_reserve_copy(Bvh *to, const Bvh *from) {
    return reserve_leaves(to, from->leaf_records.count);
}

bool bvh_copy(Bvh *to, const Bvh *from) {
    if (!bvh_reserve_copy(to, from))
        return false;
    if (from->leaf_count == 0) {
        if (to->capacity > 0)
            clear_tree(to);
        return true;
    }
    memcpy(to->nodes, from->nodes, from->node_count * sizeof(BvhNode));
    memcpy(to->node_records.items, from->node_records.items, from->node_count * sizeof(BvhNodeRecord));
    memcpy(to->leaf_records.items, from->leaf_records.items, from->leaf_records.count * sizeof(BvhLeafRecord));
    memcpy(to->deferred.items, from->deferred.items, from->deferred.count * sizeof(FloatBox));
    to->leaf_count = from->leaf_count;
    to->node_count = from->node_count;
    to->leaf_records.count = from->leaf_records.count;
    to->deferred.count = from->deferred.count;
    to->deferred_insertion_count = from->deferred_insertion_count;
    to->first_free_node = from->first_free_node;
    to->first_free_leaf = from->first_free_leaf;
    to->refit_growth = from->refit_growth;
    return true;
}

/* Counts the nodes in use only: the rest of their capacity is never touched, and so is not resident. */
size_t bvh_count_bytes(const Bvh *tree) {
    return tree->node_count * sizeof(BvhNode) +
           tree->capacity * (sizeof(BvhLeafRecord) + sizeof(BvhNodeRecord) + sizeof(FloatBox));
}

void bvh_free(Bvh *tree) {
    free(tree->node_block);
    array_free(&tree->deferred);
    array_free(&tree->leaf_records);
    array_free(&tree->node_records);
    *tree = (Bvh){};
}
