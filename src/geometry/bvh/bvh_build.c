/* Top-down construction of a BVH by the surface area heuristic (SAH). */
#include "geometry/bvh/bvh_node.h"

constexpr int BIN_COUNT = 16;

/* Up to this many entries, a sweep over their sorted order costs less than binning. A power of two. */
constexpr uint32_t MAX_SORTED_COUNT = 32;

/* Binning reads about this many entries of a large group. */
constexpr uint32_t BIN_SAMPLE_COUNT = 256;

/* The entries that will share one lane of a node. */
typedef struct Group {
    FloatBox box;
    FloatBox centers; /* bounds their doubled centres */
    FloatBox *entries;
    uint32_t count;
} Group;

static Float4 get_doubled_center(FloatBox box) {
    return box.lower + box.upper;
}

static Group make_group(FloatBox *entries, uint32_t count) {
    FloatBox box = float_box_empty(), centers = float_box_empty();
    for (uint32_t i = 0; i < count; i++) {
        Float4 center = get_doubled_center(entries[i]);
        box = float_box_union(box, entries[i]);
        centers = float_box_union(centers, (FloatBox){center, center});
    }
    return (Group){box, centers, entries, count};
}

static int find_longest_axis(FloatBox box) {
    Float4 size = box.upper - box.lower;
    int axis = size[1] > size[0];
    return size[2] > size[axis] ? 2 : axis;
}

static float get_sort_key(const FloatBox *entry, int axis) {
    return entry->lower[axis] + entry->upper[axis];
}

static void swap_entries(FloatBox *a, FloatBox *b) {
    FloatBox original = *a;
    *a = *b;
    *b = original;
}

/* Entries are tested BVH_WIDTH at a time, so rounding `count` up favours full nodes. */
static float compute_cost(FloatBox box, uint32_t count) {
    uint32_t node_count = (count + BVH_WIDTH - 1) / BVH_WIDTH;
    return float_box_get_area(box) * (float)node_count;
}

/* Each split_ function reorders the group and returns the size of its first part, or 0 where it finds no split. */

/* Quickselect, with pivots from a fixed pseudo-random sequence. */
static uint32_t split_at_median(const Group *group) {
    FloatBox *entries = group->entries;
    int axis = find_longest_axis(group->centers);
    int64_t low = 0, high = group->count - 1, middle = group->count / 2;
    for (uint32_t random = 1; low < high;) {
        random = random * 1664525 + 1013904223;
        float pivot = get_sort_key(&entries[low + ((random * (high - low + 1)) >> 32)], axis);
        int64_t i = low, j = high;
        while (i <= j) {
            while (get_sort_key(&entries[i], axis) < pivot)
                i++;
            while (get_sort_key(&entries[j], axis) > pivot)
                j--;
            if (i <= j)
                swap_entries(&entries[i++], &entries[j--]);
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return (uint32_t)middle;
}

/* A branch-free rank sort along the longest axis. The index in the low bits of each key makes the keys distinct. */
static void sort_entries(const Group *group, FloatBox *sorted) {
    int axis = find_longest_axis(group->centers);
    float origin = group->centers.lower[axis], scale = 0x1p20F / (group->centers.upper[axis] - origin + 1e-30F);
    uint32_t count = group->count;
    Int4 keys[MAX_SORTED_COUNT / 4];
    keys[(count - 1) / 4] = (Int4){INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
    for (uint32_t i = 0; i < count; i++)
        keys[i / 4][i % 4] =
            (int32_t)((uint32_t)((get_sort_key(&group->entries[i], axis) - origin) * scale) * MAX_SORTED_COUNT + i);
    for (uint32_t first = 0; first < count; first += 4) {
        Int4 ranks = {};
        for (uint32_t other = 0; other < count; other++)
            ranks -= keys[first / 4] > keys[other / 4][other % 4];
        for (uint32_t i = first; i < first + 4 && i < count; i++)
            sorted[ranks[i % 4]] = group->entries[i];
    }
}

static uint32_t split_by_sweep(const Group *group) {
    FloatBox sorted[MAX_SORTED_COUNT], box = float_box_empty();
    float suffix_costs[MAX_SORTED_COUNT], min_cost = HUGE_VALF;
    uint32_t count = group->count, best = 0;
    sort_entries(group, sorted);
    for (uint32_t i = count; i-- > 0;) {
        group->entries[i] = sorted[i];
        box = float_box_union(box, sorted[i]);
        suffix_costs[i] = compute_cost(box, count - i);
    }
    box = float_box_empty();
    for (uint32_t i = 1; i < count; i++) {
        box = float_box_union(box, sorted[i - 1]);
        float cost = compute_cost(box, i) + suffix_costs[i];
        best = cost < min_cost ? i : best;
        min_cost = cost < min_cost ? cost : min_cost;
    }
    return best;
}

typedef struct Bins {
    int count;
    Float4 origin, density;
    FloatBox boxes[3][BIN_COUNT];
    uint32_t sizes[3][BIN_COUNT];
} Bins;

/* The bin of `entry` on each axis. */
static Int4 find_bins(const Bins *bins, FloatBox entry) {
    return __builtin_convertvector((get_doubled_center(entry) - bins->origin) * bins->density, Int4);
}

static void fill_bins(Bins *bins, const Group *group) {
    bins->count = group->count < BIN_SAMPLE_COUNT ? BIN_COUNT / 2 : BIN_COUNT;
    bins->origin = group->centers.lower;
    bins->density = ((float)bins->count - 0.01F) / (group->centers.upper - group->centers.lower + 1e-30F);
    for (int axis = 0; axis < 3; axis++) {
        for (int bin = 0; bin < bins->count; bin++) {
            bins->boxes[axis][bin] = float_box_empty();
            bins->sizes[axis][bin] = 0;
        }
    }
    uint32_t stride = group->count / BIN_SAMPLE_COUNT | 1;
    for (uint32_t i = 0; i < group->count; i += stride) {
        FloatBox entry = group->entries[i];
        Int4 bin = find_bins(bins, entry);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            bins->boxes[axis][bin[axis]] = float_box_union(bins->boxes[axis][bin[axis]], entry);
            bins->sizes[axis][bin[axis]]++;
        }
    }
}

/* The first bin of the second part, if a split on `axis` costs less than `min_cost`, which is updated. Else 0. */
static int find_cheapest_bin(const Bins *bins, int axis, float *min_cost) {
    float suffix_costs[BIN_COUNT];
    FloatBox box = float_box_empty();
    uint32_t count = 0;
    for (int bin = bins->count - 1; bin > 0; bin--) {
        box = float_box_union(box, bins->boxes[axis][bin]);
        count += bins->sizes[axis][bin];
        suffix_costs[bin] = count ? compute_cost(box, count) : HUGE_VALF;
    }
    int best = 0;
    box = float_box_empty();
    count = 0;
    for (int bin = 1; bin < bins->count; bin++) {
        box = float_box_union(box, bins->boxes[axis][bin - 1]);
        count += bins->sizes[axis][bin - 1];
        float cost = count ? compute_cost(box, count) + suffix_costs[bin] : HUGE_VALF;
        best = cost < *min_cost ? bin : best;
        *min_cost = cost < *min_cost ? cost : *min_cost;
    }
    return best;
}

static uint32_t split_by_bins(const Group *group) {
    Bins bins;
    fill_bins(&bins, group);
    float min_cost = HUGE_VALF;
    int best_axis = 0, best_bin = 0;
    for (int axis = 0; axis < 3; axis++) {
        int bin = find_cheapest_bin(&bins, axis, &min_cost);
        best_axis = bin ? axis : best_axis;
        best_bin = bin ? bin : best_bin;
    }
    FloatBox *entries = group->entries;
    uint32_t first_count = 0;
    for (uint32_t i = 0, count = group->count; i < count; i++) {
        unsigned is_first = int4_get_mask(find_bins(&bins, entries[i]) < best_bin) >> best_axis & 1;
        swap_entries(&entries[i], &entries[first_count]);
        first_count += is_first;
    }
    return first_count;
}

/* A few entries that span their group, such as a floor among props, would inflate every node above them. */
static uint32_t split_off_large_entries(const Group *group) {
    int axis = find_longest_axis(group->centers);
    Float4 max_size = float4_splat((group->centers.upper[axis] - group->centers.lower[axis]) / 3);
    FloatBox *entries = group->entries;
    uint32_t large_count = 0;
    for (uint32_t i = 0, count = group->count; i < count; i++) {
        if (!(int4_get_mask(entries[i].upper - entries[i].lower > max_size) & 7))
            continue;
        swap_entries(&entries[i], &entries[large_count++]);
        if (large_count > count / 16)
            return 0;
    }
    return large_count;
}

static uint32_t split_by_area(const Group *group) {
    if (group->count <= MAX_SORTED_COUNT)
        return split_by_sweep(group);
    uint32_t first_count = group->count >= 256 ? split_off_large_entries(group) : 0;
    return first_count ? first_count : split_by_bins(group);
}

/* The index of the largest group that does not fit in one node, or -1. */
static int find_group_to_split(const Group *groups, uint32_t group_count, bool by_count) {
    int best = -1;
    float max_size = -1;
    for (uint32_t i = 0; i < group_count; i++) {
        float size = by_count ? (float)groups[i].count : float_box_get_area(groups[i].box);
        if (groups[i].count > BVH_WIDTH && size > max_size) {
            best = (int)i;
            max_size = size;
        }
    }
    return best;
}

/* Divides `groups[0]` among up to BVH_WIDTH groups, and returns their number. Splits at medians where SAH splits could
 * make the subtree taller than `max_height`. */
static uint32_t divide_group(Group *groups, uint32_t max_height) {
    bool at_median = max_height <= 1 || (max_height <= 10 && groups[0].count > 1U << 3 * (max_height - 1));
    uint32_t group_count = 1;
    for (int next; group_count < BVH_WIDTH && (next = find_group_to_split(groups, group_count, at_median)) >= 0;) {
        Group group = groups[next];
        uint32_t first_count = at_median ? 0 : split_by_area(&group);
        first_count = first_count ? first_count : split_at_median(&group);
        groups[next] = make_group(group.entries, first_count);
        groups[group_count++] = make_group(group.entries + first_count, group.count - first_count);
    }
    return group_count;
}

/* A group whose entries all fit in the spare lanes of `node` is stored there directly. */
static void build_editable_node(Bvh *tree, uint32_t node, const Group *whole, uint32_t max_height) {
    Group groups[BVH_WIDTH];
    groups[0] = *whole;
    uint32_t group_count = divide_group(groups, max_height), free_lane_count = BVH_WIDTH - group_count + 1;
    uint32_t link = BVH_WIDTH * node;
    bvh_node_clear(&tree->nodes[node]);
    for (const Group *group = groups; group < groups + group_count; group++) {
        if (group->count <= free_lane_count) {
            for (uint32_t i = 0; i < group->count; i++)
                bvh_link_entry(tree, link++, group->entries[i]);
            free_lane_count -= group->count - 1;
        } else {
            uint32_t child = bvh_allocate_node(tree);
            bvh_link_entry(tree, link++, bvh_make_entry(group->box, child | SUBTREE_BIT));
            build_editable_node(tree, child, group, max_height - 1);
        }
    }
    tree->node_records.items[node].degradation = 0;
    bvh_update_node_record(tree, node);
}

void bvh_build_subtree(Bvh *tree, uint32_t node, FloatBox *entries, uint32_t count, uint32_t max_height) {
    Group whole = make_group(entries, count);
    build_editable_node(tree, node, &whole, max_height);
}

typedef struct PackedBuild {
    Bvh *tree;
    BvhLeafPacker *pack_leaf;
    void *context;
} PackedBuild;

/* Returns the index of the new node. */
static uint32_t build_packed_node(const PackedBuild *build, const Group *whole, uint32_t max_height) {
    Bvh *tree = build->tree;
    Group groups[BVH_WIDTH];
    groups[0] = *whole;
    uint32_t group_count = divide_group(groups, max_height), node = tree->node_count++;
    bvh_node_clear(&tree->nodes[node]);
    for (uint32_t lane = 0; lane < group_count; lane++) {
        const Group *group = &groups[lane];
        bool is_leaf = group->count <= BVH_WIDTH;
        tree->leaf_count += is_leaf;
        bvh_set_box(tree, BVH_WIDTH * node + lane, group->box);
        tree->nodes[node].children[lane] =
            is_leaf ? build->pack_leaf(build->context, group->entries, group->count, group->box) | LEAF_BIT
                    : build_packed_node(build, group, max_height - 1);
    }
    return node;
}

bool bvh_build(Bvh *tree, FloatBox *entries, uint32_t count, BvhLeafPacker *pack_leaf, void *context) {
    if (count == 0)
        return true;
    /* A node without child nodes holds more than BVH_WIDTH entries, and any other node has BVH_WIDTH children. */
    if (!bvh_resize_nodes(tree, count / (BVH_WIDTH - 1) + 2))
        return false;
    Group whole = make_group(entries, count);
    build_packed_node(&(PackedBuild){tree, pack_leaf, context}, &whole, BVH_MAX_HEIGHT);
    return bvh_resize_nodes(tree, tree->node_count);
}
