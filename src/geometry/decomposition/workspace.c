#include "geometry/decomposition/workspace.h"

#include <string.h>

/* Limits max_error for a thin set, whose distant points are only slightly above the planes of a partial hull. */
constexpr double MAX_ERROR_OVER_THICKNESS = 0.02;

/* Point i of `points` and its copy are at i and at i + count. */
static bool extrude_points(Decomposer *decomposer, const PointList *points, Vec3 offset) {
    PointList *extruded = &decomposer->extruded_points;
    extruded->count = 0;
    append_points(decomposer, extruded, points);
    append_points(decomposer, extruded, points);
    for (uint32_t i = points->count; i < extruded->count; i++)
        extruded->items[i] = vec3_add(extruded->items[i], offset);
    return !decomposer->out_of_memory;
}

double compute_hull_volume(Decomposer *decomposer, const PointList *points, double max_error) {
    decomposer->hull_triangles.count = 0;
    decomposer->hull_area = 0;
    if (points->count < 3 || decomposer->out_of_memory)
        return 0;
    InitialSimplex simplex = find_initial_simplex(points->items, points->count);
    double thickness = MIN_HULL_THICKNESS * decomposer->diagonal;
    if (simplex.width < 1e-3 * thickness)
        return 0;
    if (simplex.height < thickness) {
        if (!extrude_points(decomposer, points, vec3_scale(simplex.normal, simplex.height - thickness)))
            return 0;
        points = &decomposer->extruded_points;
        simplex = find_initial_simplex(points->items, points->count);
    }
    if (simplex.height < 1e-8 * simplex.length)
        return 0;
    max_error = min_double(max_error, MAX_ERROR_OVER_THICKNESS * simplex.height);
    if (!quickhull_approximate(points->items, points->count, &simplex, max_error, &decomposer->hull_triangles)) {
        decomposer->out_of_memory = true;
        decomposer->hull_triangles.count = 0;
    }
    const Vec3 *vertices = decomposer->hull_points = points->items, origin = vertices[simplex.points[0]];
    double volume = 0;
    for (uint32_t i = 0; i < decomposer->hull_triangles.count; i++) {
        const HullTriangle *triangle = &decomposer->hull_triangles.items[i];
        if (triangle->area == 0)
            continue;
        Vec3 a = vertices[triangle->vertices[0]];
        Vec3 normal =
            vec3_cross(vec3_sub(vertices[triangle->vertices[1]], a), vec3_sub(vertices[triangle->vertices[2]], a));
        volume += vec3_dot(vec3_sub(a, origin), normal);
        decomposer->hull_area += vec3_dot(triangle->normal, normal) / 2;
    }
    return volume / 6;
}

double reduce_to_hull(Decomposer *decomposer, PointList *points, double max_error) {
    double volume = compute_hull_volume(decomposer, points, max_error);
    if (decomposer->hull_triangles.count == 0)
        return volume;
    bool *is_vertex = calloc(points->count, sizeof *is_vertex);
    decomposer->out_of_memory |= !is_vertex;
    if (!is_vertex)
        return volume;
    for (uint32_t i = 0; i < decomposer->hull_triangles.count; i++)
        for (int corner = 0; corner < 3 && decomposer->hull_triangles.items[i].area > 0; corner++)
            is_vertex[decomposer->hull_triangles.items[i].vertices[corner] % points->count] = true;
    uint32_t count = 0;
    for (uint32_t i = 0; i < points->count; i++)
        if (is_vertex[i])
            points->items[count++] = points->items[i];
    points->count = count;
    free(is_vertex);
    return volume;
}

void append_points(Decomposer *decomposer, PointList *list, const PointList *points) {
    if (points->count == 0 || !decomposer_reserve(decomposer, list, (size_t)list->count + points->count))
        return;
    memcpy(list->items + list->count, points->items, points->count * sizeof(Vec3));
    list->count += points->count;
}

Aabb compute_point_bounds(const PointList *points) {
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < points->count; i++)
        bounds = aabb_include(bounds, points->items[i]);
    return bounds;
}
