#include "geometry/decomposition/concavity.h"

/* The sample spacing of the first pass, over the hull's diagonal, and the minimum of the second, over the mesh's. */
constexpr double COARSE_SPACING = 1.0 / 12;
constexpr double MIN_FINE_SPACING = 1.0 / 128;

/* 1 or -1, by the side on which the ray enters `triangle`, or 0 if it misses. */
static int get_crossing_sign(const Triangle *triangle, Vec3 origin, Vec3 direction) {
    Vec3 a = vec3_sub(triangle->vertices[0], origin), b = vec3_sub(triangle->vertices[1], origin),
         c = vec3_sub(triangle->vertices[2], origin), bc = vec3_cross(b, c);
    double u = vec3_dot(direction, bc), v = vec3_dot(direction, vec3_cross(c, a)),
           w = vec3_dot(direction, vec3_cross(a, b)), volume = vec3_dot(a, bc);
    return (u > 0 && v > 0 && w > 0 && volume > 0) - (u < 0 && v < 0 && w < 0 && volume < 0);
}

/* The winding number also handles overlapping shells. Only its parity has a meaning where the winding is mixed. */
static bool is_inside_along(const Decomposer *decomposer, Vec3 point, Vec3 direction) {
    TriangleIterator iterator;
    Triangle triangle;
    int winding = 0;
    surface_cast_begin(&iterator, decomposer->mesh->surface, point, vec3_scale(direction, 2 * decomposer->diagonal),
                       vec3_zero());
    while (surface_cast_next(&iterator, 1, &triangle))
        winding += get_crossing_sign(&triangle, point, direction);
    return decomposer->mesh->outward_indices ? winding % 2 != 0 : winding != 0;
}

/* A majority of three rays, since one can pass through an edge or a crack. */
bool is_inside_solid(const Decomposer *decomposer, Vec3 point) {
    if (!decomposer->is_solid)
        return false;
    bool first = is_inside_along(decomposer, point, vec3(0.1327, 0.9871, 0.0893));
    if (first == is_inside_along(decomposer, point, vec3(-0.9843, -0.1171, 0.1319)))
        return first;
    return is_inside_along(decomposer, point, vec3(0.0977, -0.1453, -0.9846));
}

/* `triangle` has an area. */
static Vec3 find_closest_on_triangle(const Triangle *triangle, Vec3 point) {
    const Vec3 *vertices = triangle->vertices;
    Vec3 normal = vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0])), closest = point;
    double min_squared = HUGE_VAL;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = vec3_sub(vertices[(i + 1) % 3], vertices[i]), offset = vec3_sub(point, vertices[i]);
        if (vec3_dot(vec3_cross(edge, offset), normal) > 0)
            continue;
        Vec3 on_edge = vec3_add_scaled(vertices[i], edge, clamp(vec3_dot(offset, edge) / vec3_dot(edge, edge), 0, 1));
        double squared = vec3_length_squared(vec3_sub(on_edge, point));
        closest = squared < min_squared ? on_edge : closest;
        min_squared = min_double(squared, min_squared);
    }
    if (min_squared < HUGE_VAL)
        return closest;
    return vec3_add_scaled(point, normal, -vec3_dot(vec3_sub(point, vertices[0]), normal) / vec3_dot(normal, normal));
}

static double compute_triangle_distance(const Triangle *triangle, Vec3 point) {
    return vec3_length(vec3_sub(find_closest_on_triangle(triangle, point), point));
}

/* Returns the distance from `point` to the mesh, or any value up to `threshold` if it is at most that. `upper_bound` is
 * the distance to decomposer->nearest_triangle, which this updates. */
static double compute_mesh_distance(Decomposer *decomposer, Vec3 point, double threshold, double upper_bound) {
    double radius = threshold, distance = upper_bound;
    for (;;) {
        TriangleIterator iterator;
        Triangle triangle;
        surface_query_begin(&iterator, decomposer->mesh->surface, aabb_around(point, vec3_splat(radius)));
        while (distance > threshold && surface_query_next(&iterator, &triangle)) {
            double candidate = compute_triangle_distance(&triangle, point);
            if (candidate < distance) {
                distance = candidate;
                decomposer->nearest_triangle = triangle;
            }
        }
        if (!(distance > radius))
            return distance;
        radius = min_double(2 * radius, distance);
    }
}

static void test_sample(Decomposer *decomposer, Vec3 point, Vec3 normal, Concavity *concavity) {
    double threshold = max_double(concavity->distance, decomposer->tolerance);
    double distance = compute_triangle_distance(&decomposer->nearest_triangle, point);
    if (distance <= threshold || is_inside_solid(decomposer, point))
        return;
    distance = compute_mesh_distance(decomposer, point, threshold, distance);
    if (distance > threshold)
        *concavity =
            (Concavity){distance, point, normal, find_closest_on_triangle(&decomposer->nearest_triangle, point)};
}

/* Samples rows that are parallel to the longest edge. */
static void sample_triangle(Decomposer *decomposer, const HullTriangle *triangle, double spacing,
                            Concavity *concavity) {
    Vec3 a = {}, b = {}, apex = {};
    double length = -1;
    for (int i = 0; i < 3; i++) {
        Vec3 start = decomposer->hull_points[triangle->vertices[i]],
             end = decomposer->hull_points[triangle->vertices[(i + 1) % 3]];
        if (vec3_length(vec3_sub(end, start)) > length) {
            length = vec3_length(vec3_sub(end, start));
            a = start;
            b = end;
            apex = decomposer->hull_points[triangle->vertices[(i + 2) % 3]];
        }
    }
    double height = vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(apex, a))) / length;
    int row_count = 1 + (int)(height / spacing);
    for (int row = 0; row < row_count; row++) {
        double fraction = (row + 1.0 / 3) / row_count;
        Vec3 start = vec3_lerp(a, apex, fraction), end = vec3_lerp(b, apex, fraction);
        int sample_count = 1 + (int)(length * (1 - fraction) / spacing);
        for (int i = 0; i < sample_count; i++)
            test_sample(decomposer, vec3_lerp(start, end, (i + 0.5) / sample_count), triangle->normal, concavity);
    }
}

static Concavity sample_hull(Decomposer *decomposer, double spacing, bool stops_early) {
    Concavity concavity = {};
    for (uint32_t i = 0; i < decomposer->hull_triangles.count && !(stops_early && concavity.distance > 0); i++)
        if (decomposer->hull_triangles.items[i].area > 0)
            sample_triangle(decomposer, &decomposer->hull_triangles.items[i], spacing, &concavity);
    return concavity;
}

Concavity measure_concavity(Decomposer *decomposer, const PointList *points, bool stops_early) {
    compute_hull_volume(decomposer, points, decomposer->tolerance / 16);
    double coarse = COARSE_SPACING * 2 * vec3_length(aabb_half_extents(compute_point_bounds(points)));
    double fine = max_double(decomposer->tolerance, MIN_FINE_SPACING * decomposer->diagonal);
    Concavity concavity = sample_hull(decomposer, coarse, stops_early);
    return concavity.distance > 0 || coarse <= fine ? concavity : sample_hull(decomposer, fine, stops_early);
}
