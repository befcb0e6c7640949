#include "geometry/decomposition/piece.h"

#include "geometry/mesh/topology.h"
#include "geometry/mesh/weld.h"

/* How far inside the cell an edge of the cell is tested against the solid, over the diagonal. */
constexpr double EDGE_TEST_OFFSET = 2e-5;

static void add_triangle(Decomposer *decomposer, Piece *piece, Vec3 a, Vec3 b, Vec3 c) {
    if (!decomposer_reserve(decomposer, &piece->triangles, (size_t)piece->triangles.count + 3))
        return;
    array_append(&piece->triangles, a);
    array_append(&piece->triangles, b);
    array_append(&piece->triangles, c);
}

static void compute_piece_hull(Decomposer *decomposer, Piece *piece) {
    if (piece->triangles.count == 0)
        return;
    PointList points = {};
    uint32_t *welded = weld_vertices(piece->triangles.items, piece->triangles.count);
    decomposer->out_of_memory |= !welded;
    for (uint32_t i = 0; welded && i < piece->triangles.count; i++)
        if (welded[i] == i)
            decomposer_push(decomposer, &points, piece->triangles.items[i]);
    free(welded);
    piece->volume = reduce_to_hull(decomposer, &points, 0);
    append_points(decomposer, &piece->hull, &points);
    array_free(&points);
}

void piece_measure_concavity(Decomposer *decomposer, Piece *piece) {
    piece->radius = vec3_length(aabb_half_extents(compute_point_bounds(&piece->hull)));
    piece->concavity = measure_concavity(decomposer, &piece->hull, false);
}

Piece create_root_piece(Decomposer *decomposer) {
    Piece piece = {};
    const Surface *surface = decomposer->mesh->surface;
    for (uint32_t i = 0; i < surface_count_triangles(surface); i++) {
        Triangle triangle;
        surface_get_triangle(surface, i, &triangle);
        if (has_area(triangle.vertices[0], triangle.vertices[1], triangle.vertices[2])) {
            add_triangle(decomposer, &piece, triangle.vertices[0], triangle.vertices[1], triangle.vertices[2]);
            decomposer->nearest_triangle = triangle;
        }
    }
    compute_piece_hull(decomposer, &piece);
    return piece;
}

/* A triangle that only touches the plane is dropped, since it would extend the hull along the plane. */
static void clip_triangle(Decomposer *decomposer, const Vec3 vertices[3], CutPlane plane, bool keeps_coplanar,
                          Piece *part) {
    double distances[3];
    for (int i = 0; i < 3; i++)
        distances[i] = get_plane_distance(decomposer, plane, vertices[i]);
    bool is_coplanar = distances[0] == 0 && distances[1] == 0 && distances[2] == 0;
    if (distances[0] >= 0 && distances[1] >= 0 && distances[2] >= 0 && !(is_coplanar && keeps_coplanar))
        return;
    Vec3 polygon[6]; /* at most four are used */
    int count = 0, vertex_count = vec3_equal(vertices[1], vertices[2]) ? 2 : 3;
    for (int i = 0; i < vertex_count; i++) {
        int next = (i + 1) % 3;
        if (distances[i] <= 0)
            polygon[count++] = vertices[i];
        if (distances[i] * distances[next] < 0)
            polygon[count++] = intersect_edge(vertices[i], distances[i], vertices[next], distances[next]);
    }
    if (count >= 2)
        add_triangle(decomposer, part, polygon[0], polygon[1], polygon[count == 2 ? 1 : 2]);
    if (count == 4)
        add_triangle(decomposer, part, polygon[0], polygon[2], polygon[3]);
}

typedef struct LinePoint {
    double coordinate;
    Vec3 point;
} LinePoint;

static int compare_line_points(const void *left, const void *right) {
    const LinePoint *a = left, *b = right;
    int order = ORDER(a->coordinate, b->coordinate);
    for (int axis = 0; axis < 3 && order == 0; axis++)
        order = ORDER(vec3_component(a->point, axis), vec3_component(b->point, axis));
    return order;
}

/* Adds the parts of the cell's edge between two of its planes that are inside the solid. They start and end at points
 * that the piece already has. */
static void add_cell_edge(Decomposer *decomposer, Piece *piece, CutPlane first, CutPlane second) {
    Vec3 direction = vec3_normalize_or(vec3_cross(first.normal, second.normal), vec3_zero());
    Vec3 outward = vec3_normalize_or(vec3_add(first.normal, second.normal), vec3_zero());
    ARRAY(LinePoint) points = {};
    for (uint32_t i = 0; i < piece->triangles.count; i++) {
        Vec3 point = piece->triangles.items[i];
        if (get_plane_distance(decomposer, first, point) == 0 && get_plane_distance(decomposer, second, point) == 0)
            decomposer_push(decomposer, &points, ((LinePoint){vec3_dot(direction, point), point}));
    }
    if (points.count > 1)
        qsort(points.items, points.count, sizeof *points.items, compare_line_points);
    double offset = EDGE_TEST_OFFSET * decomposer->diagonal;
    for (uint32_t i = 1; i < points.count; i++) {
        Vec3 start = points.items[i - 1].point, end = points.items[i].point;
        if (points.items[i].coordinate - points.items[i - 1].coordinate > offset &&
            is_inside_solid(decomposer, vec3_add_scaled(vec3_lerp(start, end, 0.5), outward, -offset)))
            add_triangle(decomposer, piece, start, end, end);
    }
    array_free(&points);
}

/* A triangle in the plane belongs to the side of a solid whose other triangles end at it, so only a shell keeps it. */
void split_piece(Decomposer *decomposer, const Piece *piece, CutPlane plane, Piece parts[2]) {
    for (int side = 0; side < 2; side++) {
        Piece *part = &parts[side];
        *part = (Piece){};
        for (uint32_t i = 0; i < piece->triangles.count; i += 3)
            clip_triangle(decomposer, &piece->triangles.items[i], plane, side == 0 && !decomposer->is_solid, part);
        for (uint32_t i = 0; i < piece->planes.count && decomposer->is_solid; i++) {
            add_cell_edge(decomposer, part, plane, piece->planes.items[i]);
            decomposer_push(decomposer, &part->planes, piece->planes.items[i]);
        }
        decomposer_push(decomposer, &part->planes, plane);
        compute_piece_hull(decomposer, part);
        plane = (CutPlane){vec3_neg(plane.normal), -plane.distance};
    }
}

void piece_free(Piece *piece) {
    array_free(&piece->triangles);
    array_free(&piece->planes);
    array_free(&piece->hull);
}
