#include "geometry/decomposition/merge.h"

/* The number of pairs that are rebalanced, for each cluster. */
constexpr uint32_t REBALANCE_COUNT = 2;

/* Two clusters whose bounds are near each other. */
typedef struct ClusterPair {
    uint32_t first, second;
    double added_volume; /* by their common hull */
    bool is_rejected;    /* the current stage has tried it */
} ClusterPair;

typedef struct Merger {
    Decomposer *decomposer;
    ClusterList *clusters;
    ARRAY(ClusterPair) pairs;
    PointList union_points;
    double max_gap; /* between the bounds of a pair */
} Merger;

static const PointList *join_points(Merger *merger, const PointList *a, const PointList *b) {
    merger->union_points.count = 0;
    append_points(merger->decomposer, &merger->union_points, a);
    append_points(merger->decomposer, &merger->union_points, b);
    return &merger->union_points;
}

static void add_pair(Merger *merger, uint32_t first, uint32_t second) {
    const Cluster *a = &merger->clusters->items[first], *b = &merger->clusters->items[second];
    if (a->pieces.count == 0 || b->pieces.count == 0 || !aabb_overlaps(aabb_pad(a->bounds, merger->max_gap), b->bounds))
        return;
    double volume = compute_hull_volume(merger->decomposer, join_points(merger, &a->outline, &b->outline), 0);
    decomposer_push(merger->decomposer, &merger->pairs,
                    ((ClusterPair){first, second, volume - a->outline_volume - b->outline_volume, false}));
}

static void collect_pairs(Merger *merger) {
    merger->pairs.count = 0;
    for (uint32_t i = 0; i < merger->clusters->count; i++)
        for (uint32_t j = 0; j < i; j++)
            add_pair(merger, j, i);
}

/* Recomputes the pairs of the two clusters of `changed` with all other clusters, and drops `changed` itself. */
static void update_pairs(Merger *merger, ClusterPair changed) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < merger->pairs.count; i++) {
        ClusterPair pair = merger->pairs.items[i];
        if (pair.first != changed.first && pair.first != changed.second && pair.second != changed.first &&
            pair.second != changed.second)
            merger->pairs.items[count++] = pair;
    }
    merger->pairs.count = count;
    for (uint32_t i = 0; i < merger->clusters->count; i++) {
        if (i != changed.first && i != changed.second) {
            add_pair(merger, changed.first, i);
            add_pair(merger, changed.second, i);
        }
    }
}

typedef double PairScore(const Merger *merger, const ClusterPair *pair);

static ClusterPair *find_best_pair(const Merger *merger, PairScore *get_score) {
    ClusterPair *best = nullptr;
    for (uint32_t i = 0; i < merger->pairs.count; i++) {
        ClusterPair *pair = &merger->pairs.items[i];
        if (!pair->is_rejected && (!best || get_score(merger, pair) > get_score(merger, best)))
            best = pair;
    }
    return best;
}

static double get_merge_score(const Merger *, const ClusterPair *pair) {
    return -pair->added_volume;
}

static bool exceeds_tolerance(Merger *merger, const ClusterPair *pair) {
    const Cluster *clusters = merger->clusters->items;
    const PointList *points = join_points(merger, &clusters[pair->first].hull, &clusters[pair->second].hull);
    return measure_concavity(merger->decomposer, points, true).distance > 0;
}

/* Returns the number of clusters that remain. */
static uint32_t merge_pairs(Merger *merger, uint32_t max_count) {
    Cluster *clusters = merger->clusters->items;
    uint32_t count = merger->clusters->count;
    while (!merger->decomposer->out_of_memory) {
        ClusterPair *best = find_best_pair(merger, get_merge_score);
        if (!best && count <= max_count)
            break;
        if (!best) {
            merger->max_gap *= 4;
            collect_pairs(merger);
        } else if (count <= max_count && exceeds_tolerance(merger, best)) {
            best->is_rejected = true;
        } else {
            cluster_merge(merger->decomposer, &clusters[best->first], &clusters[best->second]);
            update_pairs(merger, *best);
            count--;
        }
    }
    return count;
}

/* High where one cluster has much more excess volume than the other, and their union is nearly convex. */
static double get_rebalance_score(const Merger *merger, const ClusterPair *pair) {
    const Cluster *a = &merger->clusters->items[pair->first], *b = &merger->clusters->items[pair->second];
    double excess = fabs(a->excess_volume - b->excess_volume) + (a->excess_volume + b->excess_volume) / 4;
    double volume = a->volume + b->volume, convexity = volume / (volume + max_double(pair->added_volume, 0) + 1e-300);
    return excess * convexity * convexity * convexity;
}

/* Greedy merging leaves hulls of unequal size, where equal ones would have less volume. */
static void rebalance_pairs(Merger *merger, uint32_t attempt_count) {
    Cluster *clusters = merger->clusters->items;
    for (uint32_t i = 0; i < merger->pairs.count; i++)
        merger->pairs.items[i].is_rejected = false;
    for (uint32_t i = 0; i < attempt_count && !merger->decomposer->out_of_memory; i++) {
        ClusterPair *best = find_best_pair(merger, get_rebalance_score);
        if (!best || get_rebalance_score(merger, best) <= 1e-4 * clusters[best->first].volume)
            return;
        best->is_rejected = true;
        if (cluster_rebalance(merger->decomposer, &clusters[best->first], &clusters[best->second]))
            update_pairs(merger, *best);
    }
}

void merge_clusters(Decomposer *decomposer, ClusterList *clusters, uint32_t max_count) {
    Merger merger = {.decomposer = decomposer, .clusters = clusters, .max_gap = 0.02 * decomposer->diagonal};
    collect_pairs(&merger);
    rebalance_pairs(&merger, REBALANCE_COUNT * merge_pairs(&merger, max_count));
    array_free(&merger.pairs);
    array_free(&merger.union_points);
}
