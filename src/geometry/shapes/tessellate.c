/* The boundary of any geometry as a mesh of triangles. */
#include "geometry/shapes/tessellate.h"

#include <stdlib.h>

#include "base/math.h"
#include "geometry/hull/hull.h"
#include "geometry/hull/quickhull.h"
#include "geometry/mesh/surface.h"

constexpr int DEFAULT_SECTOR_COUNT = 32;

static bool allocate_mesh(Mesh *mesh, size_t vertices, size_t triangles) {
    mesh->vertices = malloc((vertices + 1) * sizeof(Vec3));
    mesh->indices = malloc((triangles + 1) * sizeof(uint32_t[3]));
    return mesh->vertices && mesh->indices;
}

static void add_vertex(Mesh *mesh, Vec3 vertex) {
    mesh->vertices[mesh->vertex_count++] = vertex;
}

static void add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = mesh->indices + (size_t)3 * mesh->element_count++;
    corners[0] = a; // NOLINT(clang-analyzer-security.ArrayBound): a hull has fewer than two triangles a vertex
    corners[1] = b;
    corners[2] = c;
}

Vec3 get_circle_point(int sector, int sector_count) {
    int quadrant_size = sector_count / 4;
    double angle = 2 * PI * (sector % quadrant_size) / sector_count;
    SinCos rotation = compute_sin_cos(angle);
    Vec3 point = vec3(rotation.cosine, rotation.sine, 0);
    for (int quadrant = 0; quadrant < sector / quadrant_size; quadrant++)
        point = vec3(0 - point.y, point.x, 0);
    return point;
}

Profile build_profile(const GeometryDef *def, int sector_count) {
    double r = def->radius, h = def->half_height;
    if (def->kind == GEOMETRY_CYLINDER)
        return (Profile){{{0, -h, 0}, {r, -h, 0}, {r, h, 0}, {0, h, 0}}, 4};
    if (def->kind == GEOMETRY_CONE)
        return (Profile){{{0, -h, 0}, {r, -h, 0}, {0, h, 0}}, 3};
    Profile profile = {};
    for (int i = 3 * sector_count / 4; i <= sector_count; i++)
        profile.points[profile.count++] = vec3_add_scaled(vec3(0, -h, 0), get_circle_point(i, sector_count), r);
    for (int i = h > 0 ? 0 : 1; i <= sector_count / 4; i++)
        profile.points[profile.count++] = vec3_add_scaled(vec3(0, h, 0), get_circle_point(i, sector_count), r);
    return profile;
}

static bool revolve_profile(Mesh *mesh, const GeometryDef *def, int sector_count) {
    Profile profile = build_profile(def, sector_count);
    uint32_t ring_size = (uint32_t)sector_count, bottom = (profile.count - 2) * ring_size, top = bottom + 1;
    if (!allocate_mesh(mesh, bottom + 2, (size_t)2 * bottom))
        return false;
    for (uint32_t i = 0; i < bottom; i++) {
        Vec3 radial = get_circle_point((int)(i % ring_size), sector_count), point = profile.points[i / ring_size + 1];
        add_vertex(mesh, vec3(point.x * radial.x, point.y, point.x * radial.y));
        uint32_t next = i - i % ring_size + (i + 1) % ring_size;
        bool last_ring = i + ring_size >= bottom;
        add_triangle(mesh, next, i, last_ring ? top : i + ring_size);
        if (!last_ring)
            add_triangle(mesh, next, i + ring_size, next + ring_size);
        if (i < ring_size)
            add_triangle(mesh, i, next, bottom);
    }
    add_vertex(mesh, profile.points[0]);
    add_vertex(mesh, profile.points[profile.count - 1]);
    return true;
}

static bool tessellate_box(Mesh *mesh, Vec3 half) {
    static const uint32_t FACES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    if (!allocate_mesh(mesh, 8, 12))
        return false;
    for (int i = 0; i < 8; i++)
        add_vertex(mesh, vec3_mul(half, vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1)));
    for (int i = 0; i < 6; i++) {
        add_triangle(mesh, FACES[i][0], FACES[i][1], FACES[i][2]);
        add_triangle(mesh, FACES[i][0], FACES[i][2], FACES[i][3]);
    }
    return true;
}

static bool triangulate_polygon(Mesh *mesh, const Vec3 *polygon, uint32_t count) {
    if (!allocate_mesh(mesh, count, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        add_vertex(mesh, polygon[i]);
        if (i >= 2)
            add_triangle(mesh, 0, i - 1, i);
    }
    return true;
}

static bool tessellate_circle(Mesh *mesh, double radius, int sector_count) {
    Vec3 polygon[MAX_SECTOR_COUNT];
    for (int i = 0; i < sector_count; i++)
        polygon[i] = vec3_scale(get_circle_point(i, sector_count), radius);
    return triangulate_polygon(mesh, polygon, (uint32_t)sector_count);
}

/* The polygon is the profile followed by its mirror image. */
static bool tessellate_planar_capsule(Mesh *mesh, const GeometryDef *def, int sector_count) {
    Profile profile = build_profile(def, sector_count);
    Vec3 polygon[MAX_SECTOR_COUNT + 2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile.count; i++)
        polygon[count++] = profile.points[i];
    for (uint32_t i = profile.count; i > 2; i--)
        polygon[count++] = vec3_mul(profile.points[i - 2], vec3(-1, 1, 1));
    return triangulate_polygon(mesh, polygon, count);
}

/* A hull face is planar only up to rounding, so its fan could be concave. The triangles of quickhull are exactly
 * convex. */
static bool add_hull_triangles(Mesh *mesh) {
    HullTriangles triangles = {};
    InitialSimplex simplex = find_initial_simplex(mesh->vertices, mesh->vertex_count);
    bool found = quickhull(mesh->vertices, mesh->vertex_count, &simplex, &triangles);
    for (uint32_t i = 0; found && i < triangles.count; i++) {
        const HullTriangle *triangle = &triangles.items[i];
        if (triangle->area > 0)
            add_triangle(mesh, triangle->vertices[0], triangle->vertices[1], triangle->vertices[2]);
    }
    array_free(&triangles);
    return found;
}

static bool tessellate_hull(Mesh *mesh, const Hull *hull) {
    if (hull->dimension < 2)
        return true;
    if (!allocate_mesh(mesh, hull->vertex_count, (size_t)2 * hull->vertex_count))
        return false;
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        add_vertex(mesh, hull->vertices[i]);
    if (hull->dimension == 3)
        return add_hull_triangles(mesh);
    for (uint32_t i = 2; i < hull->vertex_count; i++) {
        add_triangle(mesh, 0, i - 1, i);
        add_triangle(mesh, 0, i, i - 1);
    }
    return true;
}

static bool has_solid_cell(const HeightTree *tree, uint32_t column, uint32_t row) {
    return column < tree->columns - 1 && row < tree->rows - 1 && !height_tree_is_hole(tree, column, row);
}

/* Leaves out the holes, and the samples that only holes use. */
static bool tessellate_heightfield(Mesh *mesh, const HeightTree *tree) {
    uint32_t columns = tree->columns, samples = columns * tree->rows;
    uint32_t *index_map = malloc(samples * sizeof *index_map);
    bool allocated = index_map && allocate_mesh(mesh, samples, (size_t)2 * samples);
    for (uint32_t i = 0; allocated && i < samples; i++) {
        uint32_t column = i % columns, row = i / columns;
        bool ends_cell = has_solid_cell(tree, column - 1, row - 1);
        index_map[i] = mesh->vertex_count;
        if (ends_cell || has_solid_cell(tree, column, row) || has_solid_cell(tree, column - 1, row) ||
            has_solid_cell(tree, column, row - 1))
            add_vertex(mesh, height_tree_get_sample(tree, column, row));
        if (ends_cell) {
            add_triangle(mesh, index_map[i - columns - 1], index_map[i - 1], index_map[i - columns]);
            add_triangle(mesh, index_map[i], index_map[i - columns], index_map[i - 1]);
        }
    }
    free(index_map);
    return allocated;
}

/* Copies the surface triangles and the vertices that they reference, in their original order. */
static bool copy_used_vertices(Mesh *mesh, const Geometry *geometry) {
    const Mesh *source = &geometry->def.mesh;
    const uint32_t *indices =
        geometry->outward_indices ? geometry->outward_indices : surface_get_indices(geometry->surface);
    size_t triangles = surface_count_triangles(geometry->surface), second = geometry->has_inward_winding ? 2 : 1;
    uint32_t *index_map = calloc(source->vertex_count, sizeof *index_map);
    bool allocated = index_map && allocate_mesh(mesh, source->vertex_count, triangles);
    if (allocated) {
        for (size_t i = 0; i < 3 * triangles; i++)
            index_map[indices[i]] = 1;
        for (uint32_t i = 0; i < source->vertex_count; i++) {
            if (index_map[i]) {
                index_map[i] = mesh->vertex_count;
                add_vertex(mesh, source->vertices[i]);
            }
        }
        for (const uint32_t *corners = indices; corners < indices + 3 * triangles; corners += 3)
            add_triangle(mesh, index_map[corners[0]], index_map[corners[second]], index_map[corners[3 - second]]);
    }
    free(index_map);
    return allocated;
}

static bool tessellate_geometry(Mesh *mesh, const Geometry *geometry, int sector_count, bool planar) {
    const GeometryDef *def = &geometry->def;
    double x = def->half_extents.x, y = def->half_extents.y;
    switch (def->kind) {
    case GEOMETRY_CAPSULE:
        return (planar ? tessellate_planar_capsule : revolve_profile)(mesh, def, sector_count);
    case GEOMETRY_SPHERE:
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        return revolve_profile(mesh, def, sector_count);
    case GEOMETRY_BOX:
        return tessellate_box(mesh, def->half_extents);
    case GEOMETRY_HULL:
        return tessellate_hull(mesh, geometry->hull);
    case GEOMETRY_MESH:
    case GEOMETRY_TET_MESH:
        return copy_used_vertices(mesh, geometry);
    case GEOMETRY_HEIGHTFIELD:
        return tessellate_heightfield(mesh, surface_get_height_tree(geometry->surface));
    case GEOMETRY_CIRCLE:
        return tessellate_circle(mesh, def->radius, sector_count);
    case GEOMETRY_RECTANGLE:
        return triangulate_polygon(mesh, (Vec3[]){{-x, -y, 0}, {x, -y, 0}, {x, y, 0}, {-x, y, 0}}, 4);
    case GEOMETRY_POLYGON:
        return triangulate_polygon(mesh, geometry->hull->vertices, geometry->hull->vertex_count);
    default:
        return true;
    }
}

bool geometry_tessellate(const Geometry *geometry, int sector_count, bool planar, Mesh *mesh, Error *error) {
    *mesh = (Mesh){.nodes_per_element = 3};
    if (!tessellate_geometry(mesh, geometry, sector_count, planar)) {
        mesh_free(mesh);
        return fail_memory(error);
    }
    for (uint32_t i = 0; i < mesh->vertex_count && !transform_is_identity(geometry->def.baked); i++)
        mesh->vertices[i] = transform_point(geometry->def.baked, mesh->vertices[i]);
    return true;
}

bool geometry_build_surface_mesh(const Geometry *geometry, Mesh *mesh, Error *error) {
    return geometry_tessellate(geometry, DEFAULT_SECTOR_COUNT, false, mesh, error);
}
