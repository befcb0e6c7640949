#include "geometry/decomposition/decomposition.h"

#include "geometry/decomposition/merge.h"
#include "geometry/decomposition/plane_search.h"

/* A cut is chosen without knowledge of the later ones, so merging needs more pieces than hulls to choose from. */
static uint32_t get_max_piece_count(uint32_t max_hulls) {
    return max_hulls == 1 ? 1 : max_hulls + (uint32_t)clamp(max_hulls, 16, 64);
}

static Piece *find_most_concave_piece(const PieceList *pieces) {
    Piece *best = nullptr;
    for (Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
        if (piece->concavity.distance > 0 &&
            (!best || piece_estimate_excess_volume(piece) > piece_estimate_excess_volume(best)))
            best = piece;
    return best;
}

static void add_piece(Decomposer *decomposer, PieceList *pieces, Piece *piece) {
    piece_measure_concavity(decomposer, piece);
    if (!array_push(pieces, *piece)) {
        decomposer->out_of_memory = true;
        piece_free(piece);
    }
}

static void split_pieces(Decomposer *decomposer, PieceList *pieces, uint32_t max_count) {
    for (Piece *piece;
         pieces->count < max_count && !decomposer->out_of_memory && (piece = find_most_concave_piece(pieces));) {
        CutPlane plane;
        Piece parts[2] = {};
        if (find_cut_plane(decomposer, piece, &plane))
            split_piece(decomposer, piece, plane, parts);
        if (parts[0].hull.count > 0 && parts[1].hull.count > 0) {
            piece_measure_concavity(decomposer, &parts[0]);
            piece_free(piece);
            *piece = parts[0];
            add_piece(decomposer, pieces, &parts[1]);
        } else {
            piece_free(&parts[0]);
            piece_free(&parts[1]);
            piece->concavity.distance = 0;
        }
    }
}

/* An insertion sort, which unlike qsort gives one order for equal volumes in every C library. */
static void sort_by_volume(ClusterList *clusters) {
    for (uint32_t i = 1; i < clusters->count; i++) {
        Cluster cluster = clusters->items[i];
        uint32_t index = i;
        for (; index > 0 && clusters->items[index - 1].volume < cluster.volume; index--)
            clusters->items[index] = clusters->items[index - 1];
        clusters->items[index] = cluster;
    }
}

static bool compute_clusters(const Geometry *mesh, DecompositionOptions options, ClusterList *clusters) {
    double diagonal = 2 * vec3_length(aabb_half_extents(mesh->bounds));
    Decomposer decomposer = {.mesh = mesh,
                             .is_solid = mesh->volume > 0,
                             .diagonal = diagonal,
                             .tolerance = max_double(options.tolerance, 2 * MIN_HULL_THICKNESS) * diagonal};
    PieceList pieces = {};
    Piece root = create_root_piece(&decomposer);
    add_piece(&decomposer, &pieces, &root);
    split_pieces(&decomposer, &pieces, get_max_piece_count(options.max_hulls));
    for (uint32_t i = 0; i < pieces.count; i++) {
        Cluster cluster = {};
        cluster_add_piece(&decomposer, &cluster, &pieces.items[i]);
        cluster_update(&decomposer, &cluster);
        if (!array_push(clusters, cluster)) {
            decomposer.out_of_memory = true;
            cluster_free(&cluster);
        }
    }
    merge_clusters(&decomposer, clusters, options.max_hulls);
    sort_by_volume(clusters);
    array_free(&pieces);
    array_free(&decomposer.hull_triangles);
    array_free(&decomposer.extruded_points);
    return !decomposer.out_of_memory;
}

static bool add_hull(const Geometry *mesh, const Vec3 *points, uint32_t count, GeometryList *hulls, Error *error) {
    Geometry *hull = geometry_create_hull(mesh->statistics, points, count, error);
    if (!hull || array_push(hulls, hull))
        return hull != nullptr;
    geometry_release(hull);
    return fail_memory(error);
}

static bool decompose_mesh(const Geometry *mesh, DecompositionOptions options, GeometryList *hulls, Error *error) {
    ClusterList clusters = {};
    bool succeeded = compute_clusters(mesh, options, &clusters) || fail_memory(error);
    for (uint32_t i = 0; i < clusters.count; i++) {
        const PointList *points = &clusters.items[i].hull;
        succeeded = succeeded && (points->count == 0 || add_hull(mesh, points->items, points->count, hulls, error));
        cluster_free(&clusters.items[i]);
    }
    array_free(&clusters);
    if (succeeded && hulls->count == 0) /* no triangle has an area */
        succeeded = add_hull(mesh, mesh->def.mesh.vertices, mesh->def.mesh.vertex_count, hulls, error);
    if (!succeeded)
        geometry_list_free(hulls);
    return succeeded;
}

bool geometry_decompose(Geometry *geometry, DecompositionOptions options, GeometryList *hulls, Error *error) {
    GeometryKind kind = geometry->def.kind;
    if (kind == GEOMETRY_MESH || kind == GEOMETRY_TET_MESH)
        return decompose_mesh(geometry, options, hulls, error);
    if (!get_kind_traits(kind)->convex)
        return fail(error, "a decomposition requires a mesh, a tet_mesh or a convex kind, got a %s",
                    get_kind_traits(kind)->name);
    if (!array_reserve(hulls, 1))
        return fail_memory(error);
    array_append(hulls, geometry_retain(geometry));
    return true;
}

bool geometry_cache_hull_set(Geometry *mesh, Error *error) {
    if (mesh->hull_set)
        return true;
    Geometry *set = malloc(sizeof *set);
    if (!set)
        return fail_memory(error);
    *set = *mesh;
    set->statistics = nullptr; /* so the hulls do not count as live geometries */
    set->native = nullptr;
    set->destroy_native = nullptr;
    GeometryList hulls = {};
    if (!decompose_mesh(set, DEFAULT_DECOMPOSITION, &hulls, error)) {
        free(set);
        return false;
    }
    set->parts = hulls.items;
    set->part_count = hulls.count;
    set->inner_radius = HUGE_VAL;
    size_t bytes = sizeof *set;
    for (uint32_t i = 0; i < hulls.count; i++) {
        set->inner_radius = min_double(set->inner_radius, hulls.items[i]->inner_radius);
        bytes += hulls.items[i]->bytes;
    }
    mesh->hull_set = set;
    mesh->bytes += bytes;
    if (mesh->statistics)
        mesh->statistics->bytes += bytes;
    return true;
}

void geometry_list_free(GeometryList *list) {
    for (uint32_t i = 0; i < list->count; i++)
        geometry_release(list->items[i]);
    array_free(list);
}
