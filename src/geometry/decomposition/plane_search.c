/* Candidates are the planes of large concave faces, planes through the concavity and planes along the axes. A pattern
 * search then refines the best one. */
#include "geometry/decomposition/plane_search.h"

#include "base/math.h"
#include "geometry/mesh/weld.h"

/* A candidate is evaluated on about this many vertices at most, and on all points where it cuts an edge. */
constexpr uint32_t MAX_SAMPLED_VERTICES = 200;

constexpr uint32_t MAX_FACE_PLANES = 12;
constexpr int AXIS_OFFSET_COUNT = 5;
constexpr int ROTATION_COUNT = 6;
constexpr int REFINEMENT_LEVELS = 6;

/* The error of an evaluated hull, over the concavity's distance. */
constexpr double HULL_ERROR = 0.04;

/* Each hull counts as padded by this much, over the concavity's distance. That offsets HULL_ERROR, and among cuts that
 * save equal volume it selects the one with the smallest cross-section. */
constexpr double HULL_PADDING = 0.06;

/* A plane that does not pass through the concavity must save this fraction of the excess volume. Otherwise noise would
 * select cuts that remove a corner and leave the concavity as it is. */
constexpr double MIN_GAIN = 0.03;

/* No single cut of a ring or a cup reduces the volume. This weight on the imbalance of the two volumes then selects a
 * cut through the middle, after which the next cut does reduce it. */
constexpr double BALANCE_WEIGHT = 0.1;

typedef struct PlaneSearch {
    Decomposer *decomposer;
    const Piece *piece;
    double size;          /* the diagonal of the piece's bounds */
    double excess_volume; /* an estimate, from the concavity */

    PointList vertices;
    ARRAY(uint64_t) edges;   /* two vertex indices */
    ARRAY(uint32_t) samples; /* the indices of the vertices that are evaluated */
    ARRAY(double) distances;
    PointList sides[2];

    CutPlane best;
    double best_cost;
    double max_volume; /* a candidate whose padded hulls are larger in total is rejected */
} PlaneSearch;

static int compare_edges(const void *left, const void *right) {
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Lists the distinct vertices, and each distinct edge once. `indices` is the result of weld_vertices, and is changed to
 * index search->vertices. */
static void collect_edges(PlaneSearch *search, uint32_t *indices) {
    const PointList *points = &search->piece->triangles;
    for (uint32_t i = 0; i < points->count; i++) {
        if (indices[i] == i)
            array_append(&search->vertices, points->items[i]);
        indices[i] = indices[i] == i ? search->vertices.count - 1 : indices[indices[i]];
    }
    for (uint32_t i = 0; i < points->count; i++) {
        uint64_t a = indices[i], b = indices[i % 3 == 2 ? i - 2 : i + 1];
        if (a != b)
            array_append(&search->edges, a < b ? a << 32 | b : b << 32 | a);
    }
    qsort(search->edges.items, search->edges.count, sizeof(uint64_t), compare_edges);
    uint32_t count = 0;
    for (uint32_t i = 0; i < search->edges.count; i++)
        if (count == 0 || search->edges.items[i] != search->edges.items[count - 1])
            search->edges.items[count++] = search->edges.items[i];
    search->edges.count = count;
}

/* Samples vertices in proportion to the length of their edges, so the corners of large faces are all kept. */
static void sample_vertices(PlaneSearch *search) {
    const PointList *vertices = &search->vertices;
    double *weights = search->distances.items, total = 0;
    for (uint32_t i = 0; i < vertices->count; i++)
        weights[i] = 0;
    for (uint32_t i = 0; i < search->edges.count; i++) {
        uint32_t a = (uint32_t)(search->edges.items[i] >> 32), b = (uint32_t)search->edges.items[i];
        double length = vec3_length(vec3_sub(vertices->items[a], vertices->items[b]));
        weights[a] += length;
        weights[b] += length;
        total += 2 * length;
    }
    /* The thresholds are a golden-ratio sequence, which does not alias with the rows of a regular mesh. */
    double interval = vertices->count > MAX_SAMPLED_VERTICES ? total / MAX_SAMPLED_VERTICES : 0;
    for (uint32_t i = 0; i < vertices->count; i++)
        if (weights[i] >= interval * fmod(i * 0.6180339887498949, 1))
            array_append(&search->samples, i);
}

static bool prepare_search(PlaneSearch *search) {
    Decomposer *decomposer = search->decomposer;
    const PointList *points = &search->piece->triangles;
    uint32_t *welded = weld_vertices(points->items, points->count);
    decomposer->out_of_memory |= !welded;
    if (decomposer_reserve(decomposer, &search->edges, points->count) &&
        decomposer_reserve(decomposer, &search->vertices, points->count))
        collect_edges(search, welded);
    free(welded);
    size_t capacity = (size_t)search->vertices.count + search->edges.count;
    if (!decomposer_reserve(decomposer, &search->distances, search->vertices.count) ||
        !decomposer_reserve(decomposer, &search->samples, search->vertices.count) ||
        !decomposer_reserve(decomposer, &search->sides[0], capacity) ||
        !decomposer_reserve(decomposer, &search->sides[1], capacity))
        return false;
    sample_vertices(search);
    return true;
}

/* Fills search->sides with the points that clip_triangle would give each part. */
static void partition_points(PlaneSearch *search, CutPlane plane) {
    const Vec3 *vertices = search->vertices.items;
    double *distances = search->distances.items;
    PointList *sides = search->sides;
    sides[0].count = sides[1].count = 0;
    for (uint32_t i = 0; i < search->vertices.count; i++)
        distances[i] = get_plane_distance(search->decomposer, plane, vertices[i]);
    for (uint32_t i = 0; i < search->samples.count; i++) {
        uint32_t index = search->samples.items[i];
        if (distances[index] != 0)
            array_append(&sides[distances[index] > 0], vertices[index]);
    }
    for (uint32_t i = 0; i < search->edges.count; i++) {
        uint32_t a = (uint32_t)(search->edges.items[i] >> 32), b = (uint32_t)search->edges.items[i];
        double product = distances[a] * distances[b], sum = distances[a] + distances[b];
        if (product < 0) {
            Vec3 point = intersect_edge(vertices[a], distances[a], vertices[b], distances[b]);
            array_append(&sides[0], point);
            array_append(&sides[1], point);
        } else if (product == 0 && sum != 0) {
            array_append(&sides[sum > 0], vertices[distances[a] == 0 ? a : b]);
        }
    }
}

static double estimate_padded_volume(const PlaneSearch *search, const PointList *points) {
    double concavity = search->piece->concavity.distance;
    double volume = compute_hull_volume(search->decomposer, points, HULL_ERROR * concavity);
    return volume + HULL_PADDING * concavity * search->decomposer->hull_area;
}

/* On the same sample of vertices as a candidate. */
static double estimate_uncut_volume(PlaneSearch *search) {
    partition_points(search, (CutPlane){.distance = 2 * search->decomposer->diagonal});
    return estimate_padded_volume(search, &search->sides[0]);
}

/* Adopts the plane through `point` if its cost is below best_cost by `margin`, and returns whether it is. */
static bool test_plane(PlaneSearch *search, Vec3 normal, Vec3 point, double margin) {
    if (vec3_length_squared(normal) < 1e-200)
        return false;
    normal = vec3_normalize_or(normal, normal);
    CutPlane plane = {normal, vec3_dot(normal, point)};
    partition_points(search, plane);
    if (search->sides[0].count < 3 || search->sides[1].count < 3)
        return false;
    double a = estimate_padded_volume(search, &search->sides[0]), b = estimate_padded_volume(search, &search->sides[1]);
    double imbalance = (a - b) / (a + b);
    double cost = a + b + BALANCE_WEIGHT * search->excess_volume * imbalance * imbalance;
    if (!(cost < search->best_cost - margin) || a + b > search->max_volume)
        return false;
    search->best = plane;
    search->best_cost = cost;
    return true;
}

static void test_axis_planes(PlaneSearch *search, Vec3 axis) {
    const Piece *piece = search->piece;
    double lower = HUGE_VAL, upper = -HUGE_VAL;
    for (uint32_t i = 0; i < piece->hull.count; i++) {
        lower = min_double(lower, vec3_dot(axis, piece->hull.items[i]));
        upper = max_double(upper, vec3_dot(axis, piece->hull.items[i]));
    }
    for (int i = 1; i <= AXIS_OFFSET_COUNT; i++)
        test_plane(search, axis, vec3_scale(axis, lower + (upper - lower) * i / (AXIS_OFFSET_COUNT + 1)), 0);
    test_plane(search, axis, piece->concavity.mesh_point, 0);
}

/* The planes that contain the hull's normal at the concavity. */
static void test_concavity_planes(PlaneSearch *search) {
    const Concavity *concavity = &search->piece->concavity;
    Vec3 u = vec3_perpendicular(concavity->normal), v = vec3_cross(concavity->normal, u);
    for (int i = 0; i < ROTATION_COUNT; i++) {
        SinCos angle = compute_sin_cos(PI * i / ROTATION_COUNT);
        test_plane(search, vec3_add_scaled(vec3_scale(u, angle.cosine), v, angle.sine), concavity->point, 0);
    }
}

typedef struct FacePlane {
    uint64_t key; /* the quantized plane */
    uint32_t first_point;
    double area;
} FacePlane;

static int compare_face_keys(const void *left, const void *right) {
    const FacePlane *a = left, *b = right;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->first_point, b->first_point);
}

static int compare_face_areas(const void *left, const void *right) {
    const FacePlane *a = left, *b = right;
    return a->area != b->area ? ORDER(b->area, a->area) : ORDER(a->first_point, b->first_point);
}

static Vec3 compute_area_vector(const Vec3 vertices[3]) {
    return vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0]));
}

/* `value` is from -1 to 1. */
static uint64_t quantize(double value) {
    return (uint64_t)(2048.5 + 2048 * value);
}

/* Whether the piece extends to both sides of the plane by a part of its concavity. */
static bool is_concave_face(const PlaneSearch *search, const Vec3 vertices[3]) {
    const Piece *piece = search->piece;
    Vec3 normal = vec3_normalize_or(compute_area_vector(vertices), vec3_zero());
    double lower = 0, upper = 0, min_extent = piece->concavity.distance / 16;
    for (uint32_t i = 0; i < piece->hull.count && min_double(-lower, upper) <= min_extent; i++) {
        double distance = vec3_dot(normal, vec3_sub(piece->hull.items[i], vertices[0]));
        lower = min_double(lower, distance);
        upper = max_double(upper, distance);
    }
    return min_double(-lower, upper) > min_extent;
}

/* Only a cut exactly along a flat face separates a wall from a floor without a sliver. */
static void test_face_planes(PlaneSearch *search) {
    const PointList *points = &search->piece->triangles;
    ARRAY(FacePlane) faces = {};
    for (uint32_t i = 0; i < points->count; i += 3) {
        Vec3 area = compute_area_vector(&points->items[i]), normal = vec3_normalize_or(area, vec3_zero());
        double offset = vec3_dot(normal, vec3_sub(points->items[i], points->items[0])) / search->size;
        uint64_t key = quantize(normal.x) << 48 | quantize(normal.y) << 32 | quantize(normal.z) << 16 |
                       quantize(clamp(offset, -1, 1));
        decomposer_push(search->decomposer, &faces, ((FacePlane){key, i, vec3_length(area) / 2}));
    }
    if (faces.count == 0)
        return;
    qsort(faces.items, faces.count, sizeof *faces.items, compare_face_keys);
    uint32_t count = 0;
    for (uint32_t i = 0; i < faces.count;) {
        FacePlane largest = faces.items[i];
        double area = 0;
        for (; i < faces.count && faces.items[i].key == largest.key; i++) {
            area += faces.items[i].area;
            largest = faces.items[i].area > largest.area ? faces.items[i] : largest;
        }
        if (area > 1e-3 * search->size * search->size)
            faces.items[count++] = (FacePlane){.first_point = largest.first_point, .area = area};
    }
    qsort(faces.items, count, sizeof *faces.items, compare_face_areas);
    for (uint32_t i = 0, tested = 0; i < count && tested < MAX_FACE_PLANES; i++) {
        const Vec3 *vertices = &points->items[faces.items[i].first_point];
        if (is_concave_face(search, vertices)) {
            test_plane(search, compute_area_vector(vertices), vertices[0], 0);
            tested++;
        }
    }
    array_free(&faces);
}

/* Shifts and tilts the best plane in decreasing steps. `margin` keeps noise from moving it. */
static void refine_plane(PlaneSearch *search) {
    double step = 0.3, margin = 0.001 * search->excess_volume;
    Vec3 pivot = search->piece->concavity.mesh_point;
    for (int level = 0; level < REFINEMENT_LEVELS; level++) {
        for (int parameter = 0; parameter < 3; parameter++) {
            CutPlane plane = search->best;
            pivot = vec3_add_scaled(pivot, plane.normal, plane.distance - vec3_dot(plane.normal, pivot));
            Vec3 tangent = vec3_perpendicular(plane.normal);
            Vec3 tilt = parameter == 0 ? vec3_zero() : parameter == 1 ? tangent : vec3_cross(plane.normal, tangent);
            Vec3 shift = vec3_scale(plane.normal, parameter == 0 ? search->size / 5 : 0);
            for (int sign = 1; sign >= -1; sign -= 2)
                if (test_plane(search, vec3_add_scaled(plane.normal, tilt, sign * step),
                               vec3_add_scaled(pivot, shift, sign * step), margin))
                    break;
        }
        step /= 2;
    }
}

bool find_cut_plane(Decomposer *decomposer, const Piece *piece, CutPlane *plane) {
    PlaneSearch search = {.decomposer = decomposer,
                          .piece = piece,
                          .size = 2 * piece->radius,
                          .excess_volume = piece_estimate_excess_volume(piece),
                          .best_cost = HUGE_VAL,
                          .max_volume = HUGE_VAL};
    if (prepare_search(&search)) {
        test_concavity_planes(&search);
        if (search.best_cost < HUGE_VAL)
            search.max_volume = estimate_uncut_volume(&search) - MIN_GAIN * search.excess_volume;
        double concavity_cost = search.best_cost;
        test_face_planes(&search);
        double face_cost = search.best_cost < concavity_cost ? search.best_cost : HUGE_VAL;
        for (int axis = 0; axis < 3; axis++)
            test_axis_planes(&search, vec3(axis == 0, axis == 1, axis == 2));
        InitialSimplex simplex = find_initial_simplex(piece->hull.items, piece->hull.count);
        Vec3 longest = vec3_sub(piece->hull.items[simplex.points[1]], piece->hull.items[simplex.points[0]]);
        test_axis_planes(&search, vec3_normalize_or(longest, vec3(1, 0, 0)));
        if (search.best_cost < face_cost) /* a plane along a face is exact as it is */
            refine_plane(&search);
    }
    array_free(&search.vertices);
    array_free(&search.edges);
    array_free(&search.samples);
    array_free(&search.distances);
    array_free(&search.sides[0]);
    array_free(&search.sides[1]);
    *plane = search.best;
    return search.best_cost < HUGE_VAL && !decomposer->out_of_memory;
}
