#include "geometry/hull/hull.h"

#include <string.h>

#include "geometry/hull/hull_2d.h"
#include "geometry/hull/hull_faces.h"
#include "geometry/hull/hull_tables.h"

/* Below this length, the squared dimensions of a cloud would underflow. */
#define POINT_SIZE 1e-60

/* Takes `count` of `points` in the order of `indices`: a point, a segment, or a loop about `normal`. */
static bool build_loop(HullBuilder *builder, const Vec3 *points, const uint32_t *indices, uint32_t count, Vec3 normal) {
    if (!array_reserve(&builder->vertices, count) || !array_reserve(&builder->faces, 2) ||
        !array_reserve(&builder->face_vertices, (size_t)2 * count) ||
        !array_reserve(&builder->adjacent_faces, (size_t)2 * count) ||
        !array_reserve(&builder->edges, (size_t)4 * count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): find_hull_2d never increases count. */
        array_append(&builder->vertices, points[indices[i]]);
    for (uint32_t side = 0; side < 2 && count > 2; side++) {
        HullFace face = {side ? vec3_sub(vec3_zero(), normal) : normal, 0, side * count, count};
        array_append(&builder->faces, face);
        for (uint32_t i = 0; i < count; i++) {
            array_append(&builder->face_vertices, side ? count - 1 - i : i);
            array_append(&builder->adjacent_faces, 1 - side);
            array_append(&builder->edges, i);
            array_append(&builder->edges, (side ? i + count - 1 : i + 1) % count);
        }
    }
    return true;
}

static bool build_flat(HullBuilder *builder, const Vec3 *points, uint32_t count, const InitialSimplex *simplex,
                       double tolerance) {
    uint32_t *indices = malloc(count * sizeof *indices);
    if (!indices)
        return false;
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    Vec3 normal = simplex->normal.z < 0 ? vec3_neg(simplex->normal) : simplex->normal;
    normal = normal.x == 0 && normal.y == 0 ? vec3(0, 0, 1) : normal;
    bool built =
        find_hull_2d(points, normal, tolerance, indices, &count) && build_loop(builder, points, indices, count, normal);
    free(indices);
    return built;
}

static bool build_hull(HullBuilder *builder, const Vec3 *points, uint32_t count) {
    InitialSimplex simplex = find_initial_simplex(points, count);
    double tolerance = HULL_TOLERANCE * simplex.length;
    if (simplex.length < POINT_SIZE)
        return build_loop(builder, points, simplex.points, 1, simplex.normal);
    if (simplex.width <= tolerance)
        return build_loop(builder, points, simplex.points, 2, simplex.normal);
    if (simplex.height <= tolerance)
        return build_flat(builder, points, count, &simplex, min_double(tolerance, 1e-3 * simplex.width));
    return build_solid(builder, points, count, &simplex, min_double(tolerance, 1e-3 * simplex.height));
}

/* Converts counts into the ends of their ranges. Filling each range backwards then leaves its start. */
static void compute_prefix_sums(uint32_t *counts, uint32_t vertex_count) {
    for (uint32_t i = 1; i <= vertex_count; i++)
        counts[i] += counts[i - 1];
}

static void link_faces(Hull *hull) {
    for (uint32_t i = 0; i < hull->half_edge_count; i++)
        hull->first_link[hull->face_vertices[i]]++;
    compute_prefix_sums(hull->first_link, hull->vertex_count);
    for (uint32_t index = 0; index < hull->face_count; index++) {
        HullFace *face = &hull->faces[index];
        const uint32_t *loop = hull->face_vertices + face->first;
        face->distance = -HUGE_VAL;
        for (uint32_t i = 0; i < face->count; i++) {
            face->distance = max_double(face->distance, vec3_dot(face->normal, hull->vertices[loop[i]]));
            hull->links[--hull->first_link[loop[i]]] = (HullLink){loop[(i + 1) % face->count], index};
        }
    }
}

static void link_segment(Hull *hull) {
    hull->first_link[1] = 1;
    hull->first_link[2] = 2;
    hull->links[0].vertex = 1;
}

static void link_neighbors(Hull *hull, const HullBuilder *builder) {
    for (uint32_t i = 0; i < builder->edges.count; i += 2)
        hull->first_neighbor[builder->edges.items[i]]++;
    compute_prefix_sums(hull->first_neighbor, hull->vertex_count);
    for (uint32_t i = 0; i < builder->edges.count; i += 2)
        hull->neighbors[--hull->first_neighbor[builder->edges.items[i]]] = builder->edges.items[i + 1];
}

/* The hull and all its arrays share one block. */
static Hull *allocate_hull(const HullBuilder *builder) {
    size_t vertices = builder->vertices.count, faces = builder->faces.count, half_edges = builder->face_vertices.count;
    size_t links = half_edges + 2, indices = 2 * half_edges + 2 * (vertices + 1) + builder->edges.count / 2;
    size_t bytes = sizeof(Hull) + vertices * sizeof(Vec3) + faces * sizeof(HullFace) + links * sizeof(HullLink) +
                   indices * sizeof(uint32_t);
    Hull *hull = calloc(1, bytes);
    if (!hull)
        return nullptr;
    hull->vertices = (Vec3 *)(hull + 1);
    hull->faces = (HullFace *)(hull->vertices + vertices);
    hull->links = (HullLink *)(hull->faces + faces);
    hull->face_vertices = (uint32_t *)(hull->links + links);
    hull->adjacent_faces = hull->face_vertices + half_edges;
    hull->first_link = hull->adjacent_faces + half_edges;
    hull->first_neighbor = hull->first_link + vertices + 1;
    hull->neighbors = hull->first_neighbor + vertices + 1;
    hull->bytes = bytes;
    return hull;
}

static void fill_hull(Hull *hull, const HullBuilder *builder) {
    hull->vertex_count = builder->vertices.count;
    hull->face_count = builder->faces.count;
    hull->half_edge_count = builder->face_vertices.count;
    hull->dimension = hull->face_count > 2 ? 3 : hull->face_count == 2 ? 2 : (int)hull->vertex_count - 1;
    memcpy(hull->vertices, builder->vertices.items, hull->vertex_count * sizeof(Vec3));
    memcpy(hull->faces, builder->faces.items, hull->face_count * sizeof(HullFace));
    memcpy(hull->face_vertices, builder->face_vertices.items, hull->half_edge_count * sizeof(uint32_t));
    memcpy(hull->adjacent_faces, builder->adjacent_faces.items, hull->half_edge_count * sizeof(uint32_t));
    if (hull->dimension == 1)
        link_segment(hull);
    else
        link_faces(hull);
    link_neighbors(hull, builder);
}

Hull *hull_create(const Vec3 *points, uint32_t count) {
    HullBuilder builder = {};
    Hull *hull = build_hull(&builder, points, count) ? allocate_hull(&builder) : nullptr;
    if (hull)
        fill_hull(hull, &builder);
    array_free(&builder.vertices);
    array_free(&builder.faces);
    array_free(&builder.face_vertices);
    array_free(&builder.adjacent_faces);
    array_free(&builder.edges);
    if (hull && !hull_build_tables(hull)) {
        hull_free(hull);
        return nullptr;
    }
    return hull;
}

void hull_free(Hull *hull) {
    if (hull)
        free(hull->fans);
    free(hull);
}

uint32_t hull_climb(const Hull *hull, Vec3 direction, uint32_t start) {
    uint32_t best = start, current;
    double max_projection = vec3_dot(hull->vertices[start], direction);
    do {
        current = best;
        for (uint32_t i = hull->first_neighbor[current]; i < hull->first_neighbor[current + 1]; i++) {
            uint32_t neighbor = hull->neighbors[i];
            double projection = vec3_dot(hull->vertices[neighbor], direction);
            best = projection > max_projection ? neighbor : best;
            max_projection = max_double(projection, max_projection);
        }
    } while (best != current);
    return best;
}
