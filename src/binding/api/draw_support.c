/* The native algorithms behind bullet3d.draw and bullet3d.love. These functions are private to the rock. */
#include "binding/runtime/flat_array.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "geometry/hull/hull_2d.h"
#include "geometry/mesh/surface.h"
#include "geometry/mesh/topology.h"
#include "geometry/shapes/tessellate.h"
#include "physics/debug/debug_lines.h"

/* __get_debug_colors() -> { [name] = 0xRRGGBB } */
static int get_debug_colors(lua_State *L) {
    lua_newtable(L);
#define SET_COLOR(name, value) lua_pushinteger(L, value), lua_setfield(L, -2, #name);
    DEBUG_COLORS(SET_COLOR)
#undef SET_COLOR
    return 1;
}

/* __get_geometry_key(geometry) -> a number that is unique among the live geometries */
static int get_geometry_key(lua_State *L) {
    return return_number(L, (double)(uintptr_t)check_geometry(L, 1));
}

/* __tessellate(geometry, sector_count, planar) -> mesh */
static int tessellate(lua_State *L) {
    Input sectors = argument(L, 2, "sector_count");
    int sector_count = (int)read_integer(sectors, 4, MAX_SECTOR_COUNT);
    if (sector_count % 4 != 0)
        raise_expected(sectors, "a multiple of 4");
    bool planar = read_boolean(argument(L, 3, "planar"));
    Mesh *guarded = push_mesh_guard(L);
    int guard = lua_gettop(L);
    Mesh mesh;
    Error error;
    if (!geometry_tessellate(check_geometry(L, 1), sector_count, planar, &mesh, &error))
        raise_failure(L, &error);
    *guarded = mesh;
    push_mesh(L, guarded);
    release_guard(L, guard);
    return 1;
}

static void release_allocation(void *pointer) {
    free(*(void **)pointer);
}

/* Zero for a degenerate triangle. */
static Vec3 compute_triangle_normal(const Mesh *mesh, uint32_t triangle) {
    const uint32_t *indices = mesh->indices + (size_t)3 * triangle;
    Vec3 a = mesh->vertices[indices[0]], b = mesh->vertices[indices[1]], c = mesh->vertices[indices[2]];
    return vec3_normalize_or(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3_zero());
}

/* __find_feature_edges(vertices, indices, min_cosine) -> line_indices, is_feature_edge
 *
 * A feature edge is on the boundary, or between triangles whose normals have a dot product below `min_cosine`.
 * `line_indices` has the two vertex indices of each. is_feature_edge[i] is true if one starts at indices[i]. */
static int find_feature_edges(lua_State *L) {
    double min_cosine = read_number(argument(L, 3, "min_cosine"), RANGE_FINITE);
    Mesh mesh = {.nodes_per_element = 3};
    mesh.vertices = read_points(argument(L, 1, "vertices"), &mesh.vertex_count);
    mesh.indices = read_indices(argument(L, 2, "indices"), 3, mesh.vertex_count, &mesh.element_count);
    uint32_t **next_edges = push_guard(L, sizeof *next_edges, release_allocation);
    int guard = lua_gettop(L), line_indices = guard + 1, is_feature_edge = guard + 2;
    lua_newtable(L);
    lua_newtable(L);
    if (mesh.element_count > 0 && !(*next_edges = compute_edge_adjacency(&mesh)))
        raise_error(L, "not enough memory");
    lua_Integer index_count = 0;
    for (uint32_t edge = 0; edge < 3 * mesh.element_count; edge++) {
        uint32_t next = (*next_edges)[edge];
        Vec3 normal = compute_triangle_normal(&mesh, edge / 3);
        if (vec3_is_zero(normal) ||
            (next != NO_EDGE && vec3_dot(normal, compute_triangle_normal(&mesh, next / 3)) >= min_cosine))
            continue;
        lua_pushboolean(L, true);
        lua_rawseti(L, is_feature_edge, (lua_Integer)edge + 1);
        for (uint32_t end = 0; end < 2 && next > edge; end++) {
            lua_pushinteger(L, (lua_Integer)mesh.indices[edge - edge % 3 + (edge + end) % 3] + 1);
            lua_rawseti(L, line_indices, ++index_count);
        }
    }
    release_guard(L, guard);
    return 2;
}

/* __compute_hull_2d(xs, ys) -> { x1, y1, x2, y2, ... }, counterclockwise */
static int compute_hull_2d(lua_State *L) {
    uint32_t count, y_count;
    const double *xs = read_numbers(argument(L, 1, "xs"), RANGE_FINITE, &count);
    const double *ys = read_numbers(argument(L, 2, "ys"), RANGE_FINITE, &y_count);
    if (count == 0 || count != y_count)
        raise_error(L, "xs and ys must have the same non-zero length, got %u and %u", count, y_count);
    Vec3 *points = push_scratch(L, count, sizeof *points);
    uint32_t *indices = push_scratch(L, count, sizeof *indices);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = vec3(xs[i], ys[i], 0);
        indices[i] = i;
    }
    if (!find_hull_2d(points, vec3(0, 0, 1), 0, indices, &count))
        raise_error(L, "not enough memory");
    lua_createtable(L, 2 * (int)count, 0);
    int polygon = lua_gettop(L);
    for (uint32_t i = 0; i < count; i++) {
        set_number(L, polygon, 2 * (lua_Integer)i + 1, xs[indices[i]]);
        set_number(L, polygon, 2 * (lua_Integer)i + 2, ys[indices[i]]);
    }
    return 1;
}

static void release_indices(void *indices) {
    array_free((EntityIndices *)indices);
}

/* Pushes the handle of the object or shape at `index`, or false. Runs scripts. */
static void push_drawable_entity(lua_State *L, uint32_t index) {
    const Entity *entity = world_get_entity(check_world(L, 1), index);
    EntityKind kind = entity ? entity_get_kind(entity) : ENTITY_KIND_COUNT;
    if (kind == ENTITY_OBJECT || kind == ENTITY_SLOT)
        push_entity(L, 1, kind, entity->id);
    else
        lua_pushboolean(L, false);
}

/* __read_change_log(world, cursor) -> cursor, indices, handles
 *
 * See physics/state/entity/change_log.h. handles[i] is the object or shape that has the entity index indices[i], or
 * false. */
static int read_change_log(lua_State *L) {
    check_world(L, 1);
    uint64_t cursor = (uint64_t)read_integer(argument(L, 2, "cursor"), 0, (lua_Integer)1 << 53);
    EntityIndices *indices = push_guard(L, sizeof *indices, release_indices);
    int guard = lua_gettop(L), index_array = guard + 2, handle_array = guard + 3;
    EntityTable *table = &check_world(L, 1)->entities;
    if (!change_log_read(&table->change_log, table->records.count, &cursor, indices))
        raise_error(L, "not enough memory");
    lua_pushinteger(L, (lua_Integer)cursor);
    lua_createtable(L, (int)indices->count, 0);
    lua_createtable(L, (int)indices->count, 0);
    for (uint32_t i = 0; i < indices->count; i++) {
        lua_pushinteger(L, indices->items[i]);
        lua_rawseti(L, index_array, (lua_Integer)i + 1);
        push_drawable_entity(L, indices->items[i]);
        lua_rawseti(L, handle_array, (lua_Integer)i + 1);
    }
    release_guard(L, guard);
    return 3;
}

void open_draw_support(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"__compute_hull_2d", compute_hull_2d},
        {"__find_feature_edges", find_feature_edges},
        {"__get_debug_colors", get_debug_colors},
        {"__get_geometry_key", get_geometry_key},
        {"__read_change_log", read_change_log},
        {"__tessellate", tessellate},
        {nullptr, nullptr},
    };
    add_functions(L, NAMESPACE_ROOT, FUNCTIONS);
}
