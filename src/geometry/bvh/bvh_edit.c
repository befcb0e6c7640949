/* Insertion, removal and movement of leaves.
 *
 * A leaf is inserted greedily, by least added area. Each insertion adds to the `degradation` of the nodes on its path,
 * and when that exceeds a node's `leaf_count`, the top of its subtree (a treelet of bounded size) is rebuilt by the
 * surface area heuristic. This keeps the tree balanced without ever rebuilding all of it for a small change. */
#include "geometry/bvh/bvh_node.h"

/* What a new leaf and a moved leaf add to `degradation`, and by how much that may exceed `leaf_count`. */
constexpr uint32_t INSERTION_DEGRADATION = 3;
constexpr uint32_t REINSERTION_DEGRADATION = 1;
constexpr uint32_t DEGRADATION_ALLOWANCE = 16;

/* A treelet has at most this many entries. A subtree is expanded if it has over 1 / TREELET_DIVISOR of the leaves. */
constexpr uint32_t TREELET_SIZE = 512;
constexpr uint32_t TREELET_DIVISOR = 128;
constexpr uint32_t TREELET_MAX_HEIGHT = 5;

/* Leaves a margin below BVH_MAX_HEIGHT for later insertions. */
constexpr uint32_t REBUILD_MAX_HEIGHT = 20;

/* A flush rebuilds if 1 / REBUILD_DIVISOR of the leaves are new, and refits if 1 / REFIT_DIVISOR have moved. */
constexpr uint32_t MIN_BULK_COUNT = 16;
constexpr uint32_t REBUILD_DIVISOR = 4;
constexpr uint32_t REFIT_DIVISOR = 8;

/* The cap on one node's contribution to `refit_growth`, and the mean growth of a node that triggers a rebuild. */
constexpr float MAX_NODE_GROWTH = 32;
constexpr float MAX_MEAN_GROWTH = 0.5F;

static void free_node(Bvh *tree, uint32_t node) {
    tree->node_records.items[node].link = tree->first_free_node;
    tree->first_free_node = node;
}

static uint32_t get_parent(const Bvh *tree, uint32_t node) {
    return tree->node_records.items[node].link / BVH_WIDTH;
}

static FloatBox make_child_entry(const Bvh *tree, uint32_t link) {
    const BvhNode *node = &tree->nodes[link / BVH_WIDTH];
    uint32_t child = node->children[link % BVH_WIDTH];
    return bvh_make_entry(bvh_get_box(tree, link),
                          child & LEAF_BIT ? node->leaves[link % BVH_WIDTH] : child | SUBTREE_BIT);
}

void bvh_update_node_record(Bvh *tree, uint32_t node) {
    unsigned inner_lanes = bvh_node_get_inner_lanes(&tree->nodes[node]);
    uint32_t leaf_count = (uint32_t)__builtin_popcount(bvh_node_get_used_lanes(&tree->nodes[node]) & ~inner_lanes),
             height = 0;
    for (; inner_lanes; inner_lanes &= inner_lanes - 1) {
        const BvhNodeRecord *child = &tree->node_records.items[tree->nodes[node].children[__builtin_ctz(inner_lanes)]];
        leaf_count += child->leaf_count;
        height = child->height > height ? child->height : height;
    }
    tree->node_records.items[node].leaf_count = leaf_count;
    tree->node_records.items[node].height = height + 1;
}

/* Restructuring */

/* Appends the children of `node` after `count` entries, and returns the new count. */
static uint32_t append_children(const Bvh *tree, uint32_t node, FloatBox *entries, uint32_t count) {
    for (unsigned lanes = bvh_node_get_used_lanes(&tree->nodes[node]); lanes; lanes &= lanes - 1)
        entries[count++] = make_child_entry(tree, BVH_WIDTH * node + (unsigned)__builtin_ctz(lanes));
    return count;
}

/* Replaces each subtree of more than `max_leaf_count` leaves among the entries by its children, and frees its node,
 * until there are `max_count` entries or up to BVH_WIDTH - 2 more. Returns the new count. */
static uint32_t expand_subtrees(Bvh *tree, FloatBox *entries, uint32_t count, uint32_t max_count,
                                uint32_t max_leaf_count) {
    for (uint32_t i = 0; i < count && count < max_count;) {
        uint32_t id = bvh_get_entry_id(entries[i]), node = id & ~SUBTREE_BIT;
        if (id == node || tree->node_records.items[node].leaf_count <= max_leaf_count) {
            i++;
            continue;
        }
        entries[i] = entries[count - 1];
        count = append_children(tree, node, entries, count - 1);
        free_node(tree, node);
    }
    return count;
}

static void rebuild_treelet(Bvh *tree, uint32_t node) {
    FloatBox entries[TREELET_SIZE + BVH_WIDTH];
    uint32_t leaf_count = tree->node_records.items[node].leaf_count, count = append_children(tree, node, entries, 0);
    count = expand_subtrees(tree, entries, count, TREELET_SIZE + 1,
                            leaf_count <= TREELET_SIZE ? 0 : leaf_count / TREELET_DIVISOR);
    bvh_build_subtree(tree, node, entries, count, TREELET_MAX_HEIGHT);
    while (node != BVH_ROOT) {
        node = get_parent(tree, node);
        bvh_update_node_record(tree, node);
    }
}

/* Writes the AABBs of the deferred moves into their nodes, without refitting. Only insertions stay in `deferred`. */
static void store_deferred_moves(Bvh *tree) {
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < tree->deferred.count; i++) {
        FloatBox entry = tree->deferred.items[i];
        BvhLeafRecord *record = &tree->leaf_records.items[bvh_get_entry_id(entry)];
        if (record->link == NO_LINK) {
            tree->deferred.items[kept_count++] = entry;
        } else {
            bvh_set_box(tree, record->link, entry);
            record->deferred_position = 0;
        }
    }
    tree->deferred.count = kept_count;
}

/* Rebuilds the whole tree, deferred changes included. */
static void rebuild_tree(Bvh *tree) {
    store_deferred_moves(tree);
    FloatBox *entries = tree->deferred.items;
    for (uint32_t i = 0; i < tree->deferred.count; i++)
        tree->leaf_records.items[bvh_get_entry_id(entries[i])].deferred_position = 0;
    uint32_t count = append_children(tree, BVH_ROOT, entries, tree->deferred.count);
    count = expand_subtrees(tree, entries, count, UINT32_MAX, 0);
    tree->deferred.count = 0;
    tree->node_count = 1;
    tree->first_free_node = BVH_ROOT;
    tree->refit_growth = 0;
    bvh_build_subtree(tree, BVH_ROOT, entries, count, REBUILD_MAX_HEIGHT);
}

/* Refitting */

static void refit_ancestors(Bvh *tree, uint32_t node) {
    while (node != BVH_ROOT) {
        uint32_t link = tree->node_records.items[node].link;
        FloatBox box = bvh_node_compute_bounds(&tree->nodes[node]), old_box = bvh_get_box(tree, link);
        if ((int4_get_mask((box.lower == old_box.lower) & (box.upper == old_box.upper)) & 7) == 7)
            return;
        bvh_set_box(tree, link, box);
        node = link / BVH_WIDTH;
    }
}

/* Refits the AABBs of all subtrees below `node`, and adds their growth to `refit_growth`. */
static void refit_descendants(Bvh *tree, uint32_t node) {
    for (unsigned lanes = bvh_node_get_inner_lanes(&tree->nodes[node]); lanes; lanes &= lanes - 1) {
        uint32_t lane = (unsigned)__builtin_ctz(lanes), child = tree->nodes[node].children[lane],
                 link = BVH_WIDTH * node + lane;
        refit_descendants(tree, child);
        FloatBox box = bvh_node_compute_bounds(&tree->nodes[child]);
        double growth = float_box_get_area(box) / (float_box_get_area(bvh_get_box(tree, link)) + 1e-60) - 1;
        tree->refit_growth += (float)clamp(growth, 0, MAX_NODE_GROWTH);
        bvh_set_box(tree, link, box);
    }
}

/* Single leaves */

static Float4 compute_areas(Float4 x, Float4 y, Float4 z) {
    return x * (y + z) + y * z;
}

/* The area that `box` adds in each of four lanes. A child node grows, and the smaller one wins a tie. A leaf needs a
 * new node around both, which counts twice because it is nearly empty. An empty lane costs `area`, that of the box
 * itself, so that a box inside a child node descends into it. */
static inline Float4 compute_insertion_costs(const BvhNode *node, size_t half, const Aabb4 *box, float area) {
    const Float4 *own = node->boxes[half].sides, *added = box->sides;
    Float4 merged = compute_areas(float4_max(own[3], added[3]) - float4_min(own[0], added[0]),
                                  float4_max(own[4], added[4]) - float4_min(own[1], added[1]),
                                  float4_max(own[5], added[5]) - float4_min(own[2], added[2]));
    Float4 growth = merged - 0.9999F * compute_areas(own[3] - own[0], own[4] - own[1], own[5] - own[2]);
    Int4 children = bvh_node_get_children(node, half);
    return float4_select(children == -1, float4_splat(area), float4_select(children < 0, 2 * merged, growth));
}

/* Ties go to the first lane from `first_lane` on, which the caller rotates to spread equal boxes evenly. */
static unsigned find_cheapest_lane(const BvhNode *node, const Aabb4 *box, float area, unsigned first_lane) {
    Float4 low = compute_insertion_costs(node, 0, box, area), high = compute_insertion_costs(node, 1, box, area);
    Float4 min_cost = float4_reduce_min(float4_min(low, high));
    unsigned ties = int4_get_pair_mask(low <= min_cost, high <= min_cost);
    return (first_lane + (unsigned)__builtin_ctz((ties | ties << BVH_WIDTH) >> first_lane)) % BVH_WIDTH;
}

/* Replaces the leaf at `link` by a new node that holds it and `entry`. */
static void pair_with_leaf(Bvh *tree, uint32_t link, FloatBox entry) {
    FloatBox sibling = make_child_entry(tree, link);
    uint32_t node = bvh_allocate_node(tree);
    BvhNodeRecord *records = tree->node_records.items;
    bvh_node_clear(&tree->nodes[node]);
    records[node] = (BvhNodeRecord){.leaf_count = 2, .height = 1};
    bvh_link_entry(tree, BVH_WIDTH * node, sibling);
    bvh_link_entry(tree, BVH_WIDTH * node + 1, entry);
    bvh_link_entry(tree, link, bvh_make_entry(float_box_union(sibling, entry), node | SUBTREE_BIT));
    for (; node != BVH_ROOT && records[get_parent(tree, node)].height <= records[node].height;
         node = get_parent(tree, node))
        records[get_parent(tree, node)].height = records[node].height + 1;
}

static void insert_leaf(Bvh *tree, FloatBox entry, uint32_t degradation) {
    Aabb4 box = aabb4_splat(entry);
    float area = float_box_get_area(entry);
    uint32_t degraded_node = NO_CHILD;
    for (uint32_t node = BVH_ROOT;;) {
        BvhNodeRecord *record = &tree->node_records.items[node];
        record->leaf_count++;
        record->degradation += degradation;
        if (record->degradation > record->leaf_count + DEGRADATION_ALLOWANCE && degraded_node == NO_CHILD)
            degraded_node = node;
        unsigned lane = find_cheapest_lane(&tree->nodes[node], &box, area, record->leaf_count % BVH_WIDTH);
        uint32_t child = tree->nodes[node].children[lane], link = BVH_WIDTH * node + lane;
        if (child & LEAF_BIT) {
            (child == NO_CHILD ? bvh_link_entry : pair_with_leaf)(tree, link, entry);
            break;
        }
        bvh_set_box(tree, link, float_box_union(bvh_get_box(tree, link), entry));
        node = child;
    }
    if (degraded_node != NO_CHILD)
        rebuild_treelet(tree, degraded_node);
}

static void unlink_leaf(Bvh *tree, uint32_t link) {
    uint32_t node = link / BVH_WIDTH;
    bvh_set_box(tree, link, float_box_empty());
    tree->nodes[node].children[link % BVH_WIDTH] = NO_CHILD;
    for (uint32_t ancestor = node; ancestor != BVH_ROOT; ancestor = get_parent(tree, ancestor))
        tree->node_records.items[ancestor].leaf_count--;
    tree->node_records.items[BVH_ROOT].leaf_count--;

    unsigned lanes = bvh_node_get_used_lanes(&tree->nodes[node]);
    if (node != BVH_ROOT && (lanes & (lanes - 1)) == 0) {
        uint32_t node_link = tree->node_records.items[node].link;
        FloatBox only_child = make_child_entry(tree, BVH_WIDTH * node + (unsigned)__builtin_ctz(lanes));
        bvh_link_entry(tree, node_link, only_child);
        free_node(tree, node);
        node = node_link / BVH_WIDTH;
    }
    refit_ancestors(tree, node);
}

static void apply_entry(Bvh *tree, FloatBox entry) {
    uint32_t link = tree->leaf_records.items[bvh_get_entry_id(entry)].link, node = link / BVH_WIDTH;
    if (link == NO_LINK) {
        insert_leaf(tree, entry, INSERTION_DEGRADATION);
    } else if (node == BVH_ROOT || float_box_contains(bvh_get_box(tree, tree->node_records.items[node].link), entry)) {
        bvh_set_box(tree, link, entry);
        refit_ancestors(tree, node);
    } else {
        unlink_leaf(tree, link);
        insert_leaf(tree, entry, REINSERTION_DEGRADATION);
    }
}

BvhLeaf bvh_insert_deferred(Bvh *tree, Aabb box, uint32_t item) {
    BvhLeaf leaf = tree->first_free_leaf;
    if (tree->leaf_count++ == tree->leaf_records.count)
        leaf = tree->leaf_records.count++;
    else
        tree->first_free_leaf = tree->leaf_records.items[leaf].link;
    tree->leaf_records.items[leaf] = (BvhLeafRecord){.item = item, .link = NO_LINK};
    tree->deferred_insertion_count++;
    bvh_move_deferred(tree, leaf, box);
    return leaf;
}

void bvh_move_deferred(Bvh *tree, BvhLeaf leaf, Aabb box) {
    BvhLeafRecord *record = &tree->leaf_records.items[leaf];
    if (record->deferred_position == 0)
        record->deferred_position = ++tree->deferred.count;
    tree->deferred.items[record->deferred_position - 1] = bvh_make_entry(float_box(box), leaf);
}

void bvh_remove(Bvh *tree, BvhLeaf leaf) {
    BvhLeafRecord *record = &tree->leaf_records.items[leaf];
    if (record->deferred_position != 0) {
        FloatBox last = tree->deferred.items[--tree->deferred.count];
        tree->deferred.items[record->deferred_position - 1] = last;
        tree->leaf_records.items[bvh_get_entry_id(last)].deferred_position = record->deferred_position;
    }
    if (record->link == NO_LINK)
        tree->deferred_insertion_count--;
    else
        unlink_leaf(tree, record->link);
    *record = (BvhLeafRecord){.link = tree->first_free_leaf};
    tree->first_free_leaf = leaf;
    tree->leaf_count--;
}

/* Applies the deferred changes in bulk, if there are enough of them. A refit leaves the insertions in `deferred`. */
static void apply_in_bulk(Bvh *tree) {
    uint32_t insertion_count = tree->deferred_insertion_count, move_count = tree->deferred.count - insertion_count;
    if (insertion_count >= tree->leaf_count / REBUILD_DIVISOR) {
        rebuild_tree(tree);
    } else if (move_count >= tree->leaf_count / REFIT_DIVISOR) {
        store_deferred_moves(tree);
        refit_descendants(tree, BVH_ROOT);
        if (tree->refit_growth > MAX_MEAN_GROWTH * (float)tree->node_count)
            rebuild_tree(tree);
    }
}

void bvh_apply_deferred(Bvh *tree) {
    if (tree->deferred.count >= MIN_BULK_COUNT)
        apply_in_bulk(tree);
    while (tree->deferred.count > 0) {
        FloatBox entry = tree->deferred.items[--tree->deferred.count];
        tree->leaf_records.items[bvh_get_entry_id(entry)].deferred_position = 0;
        apply_entry(tree, entry);
        if (tree->node_records.items[BVH_ROOT].height > BVH_MAX_HEIGHT)
            rebuild_tree(tree);
    }
    tree->deferred_insertion_count = 0;
}
