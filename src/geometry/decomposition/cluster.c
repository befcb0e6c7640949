#include "geometry/decomposition/cluster.h"

#include "geometry/decomposition/plane_search.h"

/* The error of an outline, over the cluster's diagonal. */
constexpr double OUTLINE_ERROR = 0.002;

void cluster_add_piece(Decomposer *decomposer, Cluster *cluster, Piece *piece) {
    if (piece->hull.count > 0 && decomposer_reserve(decomposer, &cluster->pieces, (size_t)cluster->pieces.count + 1))
        array_append(&cluster->pieces, *piece);
    else
        piece_free(piece);
    *piece = (Piece){};
}

void cluster_update(Decomposer *decomposer, Cluster *cluster) {
    double piece_volume = 0;
    cluster->hull.count = cluster->outline.count = 0;
    for (uint32_t i = 0; i < cluster->pieces.count; i++) {
        append_points(decomposer, &cluster->hull, &cluster->pieces.items[i].hull);
        piece_volume += cluster->pieces.items[i].volume;
    }
    cluster->volume = cluster->pieces.count == 1 ? piece_volume : reduce_to_hull(decomposer, &cluster->hull, 0);
    cluster->excess_volume = max_double(cluster->volume - piece_volume, 0);
    cluster->bounds = compute_point_bounds(&cluster->hull);
    append_points(decomposer, &cluster->outline, &cluster->hull);
    double diagonal = 2 * vec3_length(aabb_half_extents(cluster->bounds));
    cluster->outline_volume = reduce_to_hull(decomposer, &cluster->outline, OUTLINE_ERROR * diagonal);
}

void cluster_merge(Decomposer *decomposer, Cluster *target, Cluster *source) {
    for (uint32_t i = 0; i < source->pieces.count; i++)
        cluster_add_piece(decomposer, target, &source->pieces.items[i]);
    cluster_free(source);
    cluster_update(decomposer, target);
}

static bool find_common_cut(Decomposer *decomposer, Cluster *const pair[2], CutPlane *plane) {
    Piece joined = {};
    for (int side = 0; side < 2; side++) {
        append_points(decomposer, &joined.hull, &pair[side]->outline);
        for (uint32_t i = 0; i < pair[side]->pieces.count; i++)
            append_points(decomposer, &joined.triangles, &pair[side]->pieces.items[i].triangles);
    }
    joined.volume = reduce_to_hull(decomposer, &joined.hull, 0);
    piece_measure_concavity(decomposer, &joined);
    bool found = joined.concavity.distance > 0 && find_cut_plane(decomposer, &joined, plane);
    piece_free(&joined);
    return found;
}

static bool are_within_tolerance(Decomposer *decomposer, const Cluster *a, const Cluster *b) {
    return measure_concavity(decomposer, &a->hull, true).distance == 0 &&
           measure_concavity(decomposer, &b->hull, true).distance == 0;
}

bool cluster_rebalance(Decomposer *decomposer, Cluster *a, Cluster *b) {
    Cluster *const pair[2] = {a, b};
    CutPlane plane;
    if (!find_common_cut(decomposer, pair, &plane))
        return false;
    Cluster results[2] = {};
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < pair[side]->pieces.count; i++) {
            Piece parts[2];
            split_piece(decomposer, &pair[side]->pieces.items[i], plane, parts);
            cluster_add_piece(decomposer, &results[0], &parts[0]);
            cluster_add_piece(decomposer, &results[1], &parts[1]);
        }
    }
    cluster_update(decomposer, &results[0]);
    cluster_update(decomposer, &results[1]);
    bool is_better =
        results[0].pieces.count > 0 && results[1].pieces.count > 0 &&
        results[0].volume + results[1].volume < (1 - 1e-4) * (a->volume + b->volume) &&
        (!are_within_tolerance(decomposer, a, b) || are_within_tolerance(decomposer, results, results + 1));
    for (int side = 0; side < 2; side++) {
        cluster_free(is_better ? pair[side] : &results[side]);
        if (is_better)
            *pair[side] = results[side];
    }
    return is_better;
}

void cluster_free(Cluster *cluster) {
    for (uint32_t i = 0; i < cluster->pieces.count; i++)
        piece_free(&cluster->pieces.items[i]);
    array_free(&cluster->pieces);
    array_free(&cluster->hull);
    array_free(&cluster->outline);
    *cluster = (Cluster){};
}
