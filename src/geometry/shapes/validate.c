#include "geometry/shapes/validate.h"

#include "base/limits.h"
#include "geometry/hull/hull.h"
#include "geometry/hull/quickhull.h"

/* The largest cosine between a frame axis and its edge. It allows for files with few significant digits. */
#define FRAME_AXIS_TOLERANCE 1e-2

/* `display_factor` converts `size` to the Lua field `name`: 2 for a height that is stored halved. */
static bool check_size(double size, const char *name, double display_factor, Error *error) {
    if (size >= MIN_SIZE && size <= MAX_SIZE)
        return true;
    if (!isfinite(size))
        return fail(error, "%s must be finite, got %g", name, size);
    if (size <= 0)
        return fail(error, "%s must be greater than zero, got %g", name, size * display_factor);
    return fail(error, "%s must be between %g and %g, got %g", name, MIN_SIZE * display_factor,
                MAX_SIZE * display_factor, size * display_factor);
}

static bool check_center(const GeometryDef *def, Error *error) {
    if (!vec3_within(def->baked.p, MAX_COORDINATE))
        return fail(error, "center must be finite and within %g of the origin", MAX_COORDINATE);
    if (!get_kind_traits(def->kind)->spatial && def->baked.p.z != 0)
        return fail(error, "center must lie in the XY plane, got z = %g", def->baked.p.z);
    return true;
}

static bool check_orientation(GeometryDef *def, Error *error) {
    Quat *q = &def->baked.q;
    double squared = quat_dot(*q, *q);
    if (!isfinite(squared))
        return fail(error, "orientation must be finite");
    if (squared < 1e-300)
        return fail(error, "orientation must be a non-zero quaternion");
    if (fabs(squared - 1) > 1e-15)
        *q = quat_normalize(*q);
    if (def->kind == GEOMETRY_RECTANGLE && !flatten_rotation(q))
        return fail(error, "orientation of a rectangle must be about Z only");
    return true;
}

static bool check_box(GeometryDef *def, Error *error) {
    if (def->kind == GEOMETRY_RECTANGLE)
        def->half_extents.z = 0;
    return check_size(def->half_extents.x, "half_extents.x", 1, error) &&
           check_size(def->half_extents.y, "half_extents.y", 1, error) &&
           (def->kind == GEOMETRY_RECTANGLE || check_size(def->half_extents.z, "half_extents.z", 1, error)) &&
           check_center(def, error) && check_orientation(def, error);
}

static bool check_radius_and_height(const GeometryDef *def, Error *error) {
    bool is_degenerate_capsule = def->kind == GEOMETRY_CAPSULE && def->half_height >= 0 && def->half_height < MIN_SIZE;
    return check_size(def->radius, "radius", 1, error) &&
           (is_degenerate_capsule || check_size(def->half_height, "height", 2, error));
}

/* Returns false if `v` is zero or not finite. A unit vector is left bit-identical. */
static bool try_normalize(Vec3 *v) {
    double largest = vec3_max_component(vec3_abs(*v));
    if (!vec3_within(*v, 1e300) || largest == 0)
        return false;
    if (fabs(vec3_length_squared(*v) - 1) > 1e-15) {
        Vec3 rescaled = vec3_div(*v, vec3_splat(largest));
        *v = vec3_div(rescaled, vec3_splat(vec3_length(rescaled)));
    }
    return true;
}

static bool check_plane(GeometryDef *def, Error *error) {
    if (!try_normalize(&def->normal))
        return fail(error, "normal must be finite and must not be zero");
    if (!(fabs(def->distance) <= MAX_COORDINATE))
        return fail(error, "distance must be finite and within %g of 0, got %g", MAX_COORDINATE, def->distance);
    return true;
}

static bool check_count(uint64_t count, const char *noun, Error *error) {
    return count <= MAX_ELEMENTS ||
           fail(error, "a geometry takes at most %d %s, got %llu", MAX_ELEMENTS, noun, (unsigned long long)count);
}

static bool check_vertices(const Mesh *mesh, Error *error) {
    if (!check_count(mesh->vertex_count, "vertices", error))
        return false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        Vec3 vertex = mesh->vertices[i];
        if (!vec3_within(vertex, MAX_COORDINATE))
            return fail(error, "vertex %u must be finite and within %g of the origin, got (%g, %g, %g)", i + 1,
                        MAX_COORDINATE, vertex.x, vertex.y, vertex.z);
    }
    return true;
}

static bool check_indices(const uint32_t *indices, size_t count, uint32_t limit, const char *name, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= limit)
            return fail(error, "%s[%zu] must be an integer between 1 and %u, got %u", name, i + 1, limit,
                        indices[i] + 1);
    }
    return true;
}

static bool check_elements(const Mesh *mesh, uint32_t nodes, Error *error) {
    if (mesh->element_count == 0)
        return fail(error, "indices must hold at least one %s", nodes == 3 ? "triangle" : "tetrahedron");
    if (mesh->nodes_per_element != nodes)
        return fail(error, "nodes_per_element must be %u, got %u", nodes, mesh->nodes_per_element);
    return check_count(mesh->element_count, "elements", error) && check_vertices(mesh, error) &&
           check_indices(mesh->indices, (size_t)nodes * mesh->element_count, mesh->vertex_count, "indices", error);
}

static bool check_materials(const Materials *materials, uint32_t index_count, const char *name, Error *error) {
    for (uint32_t i = 0; materials->indices && i < index_count; i++) {
        uint32_t material = materials->indices[i];
        if (material != NO_MATERIAL && material >= materials->count)
            return fail(error, "%s[%u] must be an integer between 1 and %u, got %u", name, i + 1, materials->count,
                        material + 1);
    }
    return true;
}

static bool check_heights(const double *heights, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(heights[i]) <= MAX_COORDINATE))
            return fail(error, "heights[%zu] must be finite and within %g of 0, got %g", i + 1, MAX_COORDINATE,
                        heights[i]);
    }
    return true;
}

static bool check_heightfield(const Heightfield *field, Error *error) {
    if (field->columns < 2 || field->rows < 2)
        return fail(error, "columns and rows must each be at least 2, got %u and %u", field->columns, field->rows);
    if (!check_count((uint64_t)field->columns * field->rows, "samples", error) ||
        !check_size(field->spacing_x, "spacing", 1, error) || !check_size(field->spacing_z, "spacing", 1, error))
        return false;
    double side = max_double((field->columns - 1) * field->spacing_x, (field->rows - 1) * field->spacing_z);
    if (side > MAX_COORDINATE)
        return fail(error, "spacing must keep a heightfield within %g of the origin, but it extends to %g",
                    MAX_COORDINATE, side);
    return check_heights(field->heights, (size_t)field->columns * field->rows, error) &&
           check_indices(field->holes, field->hole_count, heightfield_count_cells(field), "holes", error);
}

static bool check_patch_range(uint32_t first, uint32_t count, uint32_t limit, const char *name, Error *error) {
    return (uint64_t)first + count <= limit ||
           fail(error, "the heights cover %s %u to %llu, but the heightfield has %u %s", name, first + 1,
                (unsigned long long)first + count, limit, name);
}

bool validate_height_patch(const Heightfield *field, const HeightPatch *patch, Error *error) {
    return check_patch_range(patch->first_column, patch->column_count, field->columns, "columns", error) &&
           check_patch_range(patch->first_row, patch->row_count, field->rows, "rows", error) &&
           check_heights(patch->heights, (size_t)patch->column_count * patch->row_count, error);
}

static bool check_planar_vertices(const Mesh *mesh, Error *error) {
    if (!check_vertices(mesh, error))
        return false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (mesh->vertices[i].z != 0)
            return fail(error, "vertex %u must lie in the XY plane, got z = %g", i + 1, mesh->vertices[i].z);
    }
    return true;
}

static double compute_cross_z(Vec3 a, Vec3 b) {
    return a.x * b.y - a.y * b.x;
}

/* 1 for counter-clockwise, else -1. */
static double compute_winding(const Mesh *mesh) {
    const Vec3 *vertices = mesh->vertices;
    double area = 0;
    for (uint32_t i = 2; i < mesh->vertex_count; i++)
        area += compute_cross_z(vec3_sub(vertices[i - 1], vertices[0]), vec3_sub(vertices[i], vertices[0]));
    return area < 0 ? -1 : 1;
}

/* The first vertex after `from`, in increments of `step` around the loop, that is more than `tolerance` from it. */
static uint32_t find_distinct_vertex(const Mesh *mesh, uint32_t from, uint32_t step, double tolerance) {
    uint32_t other = (from + step) % mesh->vertex_count;
    while (other != from && vec3_length(vec3_sub(mesh->vertices[other], mesh->vertices[from])) <= tolerance)
        other = (other + step) % mesh->vertex_count;
    return other;
}

/* In a convex polygon every exterior angle has the sign of the winding, and they sum to 2 pi. */
static bool check_convex(const Mesh *mesh, double tolerance, Error *error) {
    const Vec3 *vertices = mesh->vertices;
    double winding = compute_winding(mesh), total_angle = 0;
    uint32_t last = find_distinct_vertex(mesh, 0, mesh->vertex_count - 1, tolerance);
    Vec3 incoming = vec3_sub(vertices[0], vertices[last]);
    for (uint32_t i = 0;;) {
        uint32_t next = find_distinct_vertex(mesh, i, 1, tolerance);
        Vec3 outgoing = vec3_sub(vertices[next], vertices[i]);
        double cross = winding * compute_cross_z(incoming, outgoing), dot = vec3_dot(incoming, outgoing);
        if (cross < -tolerance * vec3_length(vec3_add(incoming, outgoing)) || (cross <= 0 && dot < 0))
            return fail(error, "a polygon must be convex, but it is concave or crosses itself at vertex %u", i + 1);
        total_angle += atan2(cross, dot);
        if (total_angle > 2 * PI + 1)
            return fail(error, "a polygon must be convex, but it crosses itself before vertex %u", i + 1);
        if (next <= i || next > last)
            return true;
        i = next;
        incoming = outgoing;
    }
}

static bool check_polygon(const Mesh *mesh, Error *error) {
    if (mesh->vertex_count < 3)
        return fail(error, "vertices of a polygon must hold at least three points, got %u", mesh->vertex_count);
    if (!check_planar_vertices(mesh, error))
        return false;
    InitialSimplex simplex = find_initial_simplex(mesh->vertices, mesh->vertex_count);
    double tolerance = HULL_TOLERANCE * simplex.length;
    if (simplex.width <= tolerance || simplex.width < MIN_SIZE)
        return fail(error, "a polygon must have an area greater than zero, but its vertices lie on one line");
    return check_convex(mesh, tolerance, error);
}

static bool check_segment(const GeometryDef *def, Error *error) {
    uint32_t count = def->kind == GEOMETRY_SEGMENT ? 2 : 4;
    if (def->mesh.vertex_count != count)
        return fail(error, "a %s must have %u points, got %u", get_kind_traits(def->kind)->name, count,
                    def->mesh.vertex_count);
    const Vec3 *ends = get_segment_ends(def);
    return check_planar_vertices(&def->mesh, error) &&
           check_size(vec3_length(vec3_sub(ends[1], ends[0])), "the distance from point1 to point2", 1, error);
}

static Vec3 get_edge_direction(const Mesh *mesh, uint32_t edge) {
    Vec3 direction = vec3_sub(mesh->vertices[(edge + 1) % mesh->vertex_count], mesh->vertices[edge]);
    return vec3_normalize_or(direction, vec3_zero());
}

static bool check_polyline_edge(GeometryDef *def, uint32_t edge, Error *error) {
    uint32_t next = (edge + 1) % def->mesh.vertex_count;
    Vec3 direction = get_edge_direction(&def->mesh, edge);
    if (vec3_is_zero(direction))
        return fail(error, "vertices %u and %u of a polyline coincide: each edge must have a length greater than zero",
                    edge + 1, next + 1);
    if (next < polyline_count_edges(def) && vec3_dot(direction, get_edge_direction(&def->mesh, next)) < 1e-12 - 1)
        return fail(error, "a polyline must not reverse on itself, as it does at vertex %u", next + 1);
    if (def->frame_axes && !try_normalize(&def->frame_axes[edge]))
        return fail(error, "frame_axes[%u] must be finite and must not be zero", edge + 1);
    if (def->frame_axes && fabs(vec3_dot(def->frame_axes[edge], direction)) > FRAME_AXIS_TOLERANCE)
        return fail(error, "frame_axes[%u] must be perpendicular to its edge", edge + 1);
    return true;
}

static bool check_polyline(GeometryDef *def, Error *error) {
    if (def->mesh.vertex_count < (def->closed ? 3U : 2U))
        return fail(error, "vertices of %s points, got %u",
                    def->closed ? "a closed polyline must hold at least three" : "a polyline must hold at least two",
                    def->mesh.vertex_count);
    if (!check_vertices(&def->mesh, error))
        return false;
    for (uint32_t edge = 0; edge < polyline_count_edges(def); edge++) {
        if (!check_polyline_edge(def, edge, error))
            return false;
    }
    return true;
}

static bool check_hull(const Mesh *mesh, Error *error) {
    if (mesh->vertex_count < 4)
        return fail(error, "vertices of a hull must hold at least four points, got %u", mesh->vertex_count);
    return check_vertices(mesh, error);
}

static bool check_kind(GeometryDef *def, Error *error) {
    switch (def->kind) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE:
        return check_size(def->radius, "radius", 1, error) && check_center(def, error);
    case GEOMETRY_BOX:
    case GEOMETRY_RECTANGLE:
        return check_box(def, error);
    case GEOMETRY_CAPSULE:
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        return check_radius_and_height(def, error);
    case GEOMETRY_HULL:
        return check_hull(&def->mesh, error);
    case GEOMETRY_MESH:
        return check_elements(&def->mesh, 3, error) &&
               check_materials(&def->materials, def->mesh.element_count, "triangle_materials", error);
    case GEOMETRY_TET_MESH:
        return check_elements(&def->mesh, 4, error);
    case GEOMETRY_PLANE:
        return check_plane(def, error);
    case GEOMETRY_HEIGHTFIELD:
        return check_heightfield(&def->field, error) &&
               check_materials(&def->materials, heightfield_count_cells(&def->field), "cell_materials", error);
    case GEOMETRY_POLYLINE:
        return check_polyline(def, error);
    case GEOMETRY_POLYGON:
        return check_polygon(&def->mesh, error);
    case GEOMETRY_SEGMENT:
    case GEOMETRY_CHAIN_SEGMENT:
        return check_segment(def, error);
    default:
        return fail(error, "Unsupported shape type %d", (int)def->kind);
    }
}

/* A visual mesh is skinned to the nodes of the main mesh, or to the edges of a rod. */
static bool check_visual(const GeometryDef *def, Error *error) {
    const Mesh *visual = &def->visual;
    uint32_t anchor_count = def->kind == GEOMETRY_POLYLINE ? polyline_count_edges(def) : def->mesh.vertex_count;
    size_t weight_count = (size_t)visual->vertex_count * visual->skinning.weights_per_node;
    if (check_elements(visual, 3, error) &&
        check_indices(visual->skinning.indices, weight_count, anchor_count, "skinning.indices", error))
        return true;
    error_prefix(error, "visual_mesh: ");
    return false;
}

bool validate_geometry_def(GeometryDef *def, Error *error) {
    return check_kind(def, error) && (def->visual.vertex_count == 0 || check_visual(def, error)) &&
           check_indices(def->constrained_nodes, def->constrained_count, def->mesh.vertex_count, "constrained_nodes",
                         error);
}
