/* Writes shape definitions, as tables and as text. */
#include <stdio.h>

#include "binding/definitions/definition.h"
#include "binding/runtime/results.h"
#include "geometry/mesh/surface.h"

static void put_points(lua_State *L, Key key, const Vec3 *points, uint32_t count) {
    push_key(L, key);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_vector(L, points[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_rawset(L, -3);
}

static void put_heightfield(lua_State *L, const Heightfield *grid) {
    put_integer(L, KEY_columns, grid->columns);
    put_integer(L, KEY_rows, grid->rows);
    put_numbers(L, KEY_heights, grid->heights, (size_t)grid->columns * grid->rows);
    if (grid->hole_count > 0)
        put_indices(L, KEY_holes, grid->holes, grid->hole_count);
    if (grid->spacing_x == grid->spacing_z) {
        put_number(L, KEY_spacing, grid->spacing_x);
        return;
    }
    push_key(L, KEY_spacing);
    lua_createtable(L, 0, 2);
    put_number(L, KEY_x, grid->spacing_x);
    put_number(L, KEY_z, grid->spacing_z);
    lua_rawset(L, -3);
}

static void put_segment(lua_State *L, const GeometryDef *def) {
    uint32_t count;
    const Key *keys = segment_keys(def->kind, &count);
    for (uint32_t i = 0; i < count; i++)
        put_vector(L, keys[i], def->mesh.vertices[i]);
}

static void put_sizes(lua_State *L, const GeometryDef *def) {
    const Mesh *mesh = &def->mesh;
    switch (def->kind) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE:
        put_number(L, KEY_diameter, 2 * def->radius);
        break;
    case GEOMETRY_BOX:
    case GEOMETRY_RECTANGLE:
        put_vector(L, KEY_dimensions, vec3_scale(def->half_extents, 2));
        break;
    case GEOMETRY_CAPSULE:
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        put_number(L, KEY_diameter, 2 * def->radius);
        put_number(L, KEY_height, 2 * def->half_height);
        if (def->half_height == 0)
            put_number(L, KEY_total_height, 2 * def->radius);
        break;
    case GEOMETRY_HULL:
    case GEOMETRY_POLYGON:
        put_points(L, KEY_vertices, mesh->vertices, mesh->vertex_count);
        break;
    case GEOMETRY_MESH:
    case GEOMETRY_TET_MESH:
        put_flat_points(L, KEY_vertices, mesh->vertices, mesh->vertex_count);
        put_indices(L, KEY_indices, mesh->indices, (size_t)mesh->element_count * mesh->nodes_per_element);
        put_materials(L, &def->materials, KEY_triangle_materials, mesh->element_count);
        break;
    case GEOMETRY_PLANE:
        put_vector(L, KEY_normal, def->normal);
        put_number(L, KEY_distance, def->distance);
        break;
    case GEOMETRY_HEIGHTFIELD:
        put_heightfield(L, &def->field);
        put_materials(L, &def->materials, KEY_cell_materials, heightfield_count_cells(&def->field));
        break;
    case GEOMETRY_POLYLINE:
        put_points(L, KEY_vertices, mesh->vertices, mesh->vertex_count);
        put_boolean(L, KEY_closed, def->closed);
        if (def->frame_axes)
            put_points(L, KEY_frame_axes, def->frame_axes, polyline_count_edges(def));
        break;
    default:
        put_segment(L, def);
    }
}

GeometryDef expand_definition(lua_State *L, const Geometry *geometry) {
    GeometryDef def = geometry->def;
    if (def.kind == GEOMETRY_HEIGHTFIELD) {
        def.field.heights = push_scratch(L, (size_t)def.field.columns * def.field.rows, sizeof(double));
        height_tree_copy_heights(surface_get_height_tree(geometry->surface), def.field.heights);
    }
    return def;
}

void push_definition(lua_State *L, const GeometryDef *def) {
    lua_createtable(L, 0, 4);
    put_integer(L, KEY_type, kind_constant(def->kind));
    put_sizes(L, def);
    if (!vec3_is_zero(def->baked.p))
        put_vector(L, KEY_center, def->baked.p);
    if (!quat_is_identity(def->baked.q))
        put_rotation(L, KEY_orientation, def->baked.q);
}

void describe_definition(const GeometryDef *def, Vec3 scale, char *text, size_t size) {
    const char *name = get_kind_traits(def->kind)->name;
    Vec3 sides = vec3_mul(vec3_scale(def->half_extents, 2), scale);
    Vec3 normal = vec3_normalize_or(vec3_div(def->normal, scale), def->normal);
    double diameter = 2 * def->radius * scale.x, height = 2 * def->half_height * scale.y;
    switch (def->kind) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE:
        (void)snprintf(text, size, "%s of diameter %g", name, diameter);
        break;
    case GEOMETRY_BOX:
        (void)snprintf(text, size, "%s %g x %g x %g", name, sides.x, sides.y, sides.z);
        break;
    case GEOMETRY_RECTANGLE:
        (void)snprintf(text, size, "%s %g x %g", name, sides.x, sides.y);
        break;
    case GEOMETRY_CAPSULE:
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        (void)snprintf(text, size, "%s of diameter %g and height %g", name, diameter, height);
        break;
    case GEOMETRY_MESH:
    case GEOMETRY_TET_MESH:
        (void)snprintf(text, size, "%s of %u %s", name, def->mesh.element_count,
                       def->kind == GEOMETRY_MESH ? "triangles" : "tetrahedra");
        break;
    case GEOMETRY_PLANE:
        (void)snprintf(text, size, "%s facing (%g, %g, %g)", name, normal.x, normal.y, normal.z);
        break;
    case GEOMETRY_HEIGHTFIELD:
        (void)snprintf(text, size, "%s of %u x %u samples", name, def->field.columns, def->field.rows);
        break;
    default:
        (void)snprintf(text, size, "%s of %u vertices", name, def->mesh.vertex_count);
    }
}
