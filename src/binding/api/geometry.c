/* bullet3d.geometry */
#include "binding/definitions/definition.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "geometry/decomposition/decomposition.h"

/* Stores `geometry` in `handle`, which is on top of the stack, and returns that. Raises `error` if `geometry` is
 * nullptr. */
static int return_geometry(lua_State *L, Geometry **handle, Geometry *geometry, const Error *error) {
    if (!geometry)
        raise_failure(L, error);
    *handle = geometry;
    return 1;
}

static int create_geometry(lua_State *L) {
    Fields fields;
    GeometryDef def;
    open_fields(&fields, argument(L, 1, "definition"));
    read_definition(&fields, DEFINITION_CREATE, &def);
    reject_unknown_fields(&fields);
    Geometry **handle = push_geometry_handle(L);
    Error error;
    return return_geometry(L, handle, geometry_create(get_binding(L)->statistics, &def, &error), &error);
}

static int get_hull(lua_State *L) {
    Geometry **handle = push_geometry_handle(L);
    Error error;
    return return_geometry(L, handle, geometry_retain_hull(check_geometry(L, 1), &error), &error);
}

static void release_list(void *list) {
    geometry_list_free(list);
}

static int decompose(lua_State *L) {
    check_geometry(L, 1);
    DecompositionOptions options = DEFAULT_DECOMPOSITION;
    Fields fields;
    open_optional_fields(&fields, argument(L, 2, "options"));
    options.max_hulls =
        (uint32_t)read_integer_or(field(&fields, KEY_max_hulls), 1, MAX_DECOMPOSITION_HULLS, options.max_hulls);
    options.tolerance = read_number_or(field(&fields, KEY_tolerance), RANGE(0, 1), options.tolerance);
    reject_unknown_fields(&fields);

    GeometryList *hulls = push_guard(L, sizeof *hulls, release_list);
    int guard = lua_gettop(L);
    Error error;
    if (!geometry_decompose(check_geometry(L, 1), options, hulls, &error))
        raise_failure(L, &error);
    lua_createtable(L, (int)hulls->count, 0);
    for (uint32_t i = 0; i < hulls->count; i++) {
        Geometry **handle = push_geometry_handle(L);
        *handle = geometry_retain(hulls->items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    release_guard(L, guard);
    return 1;
}

static int count_geometries(lua_State *L) {
    const Binding *binding = get_binding(L);
    return return_integer(L, binding->closed ? 0 : (lua_Integer)binding->statistics->live);
}

static int release_geometry(lua_State *L) {
    check_geometry(L, 1);
    release_geometry_handle(L, 1);
    return 0;
}

static int is_valid(lua_State *L) {
    return return_boolean(L, test_geometry(L, 1) != nullptr);
}

static int get_type(lua_State *L) {
    return return_integer(L, kind_constant(check_geometry(L, 1)->def.kind));
}

static int get_aabb(lua_State *L) {
    push_aabb(L, geometry_get_aabb(check_geometry(L, 1)));
    return 1;
}

static int get_bounding_radius(lua_State *L) {
    return return_number(L, geometry_get_bounding_radius(check_geometry(L, 1)));
}

static int get_volume(lua_State *L) {
    return return_number(L, check_geometry(L, 1)->volume);
}

/* Returns the result of `push` on the definition. The geometry is retained meanwhile, since a finalizer may release
 * argument 1. */
static int return_from_definition(lua_State *L, void (*push)(lua_State *L, const GeometryDef *def)) {
    Geometry **retained = push_geometry_handle(L);
    int handle_index = lua_gettop(L);
    *retained = geometry_retain(check_geometry(L, 1));
    GeometryDef def = expand_definition(L, *retained);
    push(L, &def);
    release_geometry_handle(L, handle_index);
    return 1;
}

static void push_authored_mesh(lua_State *L, const GeometryDef *def) {
    Mesh mesh = def->mesh;
    if (def->kind == GEOMETRY_POLYLINE) {
        mesh.nodes_per_element = 2;
        mesh.element_count = polyline_count_edges(def);
        mesh.indices = push_scratch(L, mesh.element_count, 2 * sizeof *mesh.indices);
        for (uint32_t end = 0; end < 2 * mesh.element_count; end++)
            mesh.indices[end] = (end + 1) / 2 % mesh.vertex_count;
    }
    push_mesh(L, &mesh);
}

static void push_visual_mesh(lua_State *L, const GeometryDef *def) {
    push_mesh(L, &def->visual);
}

static int get_definition(lua_State *L) {
    return return_from_definition(L, push_definition);
}

static int get_mesh(lua_State *L) {
    return return_from_definition(L, push_authored_mesh);
}

static int get_visual_mesh(lua_State *L) {
    return return_from_definition(L, push_visual_mesh);
}

static int get_surface_mesh(lua_State *L) {
    Mesh *guarded = push_mesh_guard(L);
    int guard = lua_gettop(L);
    Mesh mesh;
    Error error;
    if (!geometry_build_surface_mesh(check_geometry(L, 1), &mesh, &error))
        raise_failure(L, &error);
    *guarded = mesh;
    push_mesh(L, guarded);
    release_guard(L, guard);
    return 1;
}

static int finalize_geometry(lua_State *L) {
    check_handle(L, 1, HANDLE_GEOMETRY);
    release_geometry_handle(L, 1);
    return 0;
}

/* A released handle equals only itself. */
static int is_equal(lua_State *L) {
    const Geometry *geometry = test_geometry(L, 1);
    return return_boolean(L, geometry && geometry == test_geometry(L, 2));
}

static int format_geometry(lua_State *L) {
    check_handle(L, 1, HANDLE_GEOMETRY);
    const Geometry *geometry = test_geometry(L, 1);
    char description[128] = "released";
    if (geometry)
        describe_definition(&geometry->def, vec3_splat(1), description, sizeof description);
    lua_pushfstring(L, "Bullet3D.bullet3d_geometry = %p (%s)", lua_topointer(L, 1), description);
    return 1;
}

void open_geometry(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"create", create_geometry}, {"count", count_geometries}, {nullptr, nullptr}};
    static const luaL_Reg METHODS[] = {
        {"decompose", decompose},
        {"get_aabb", get_aabb},
        {"get_bounding_radius", get_bounding_radius},
        {"get_definition", get_definition},
        {"get_mesh", get_mesh},
        {"get_surface_mesh", get_surface_mesh},
        {"get_type", get_type},
        {"get_visual_mesh", get_visual_mesh},
        {"get_volume", get_volume},
        {"hull_of", get_hull},
        {"is_valid", is_valid},
        {"release", release_geometry},
        {nullptr, nullptr},
    };
    static const luaL_Reg METAMETHODS[] = {
        {"__close", finalize_geometry},  {"__eq", is_equal}, {"__gc", finalize_geometry},
        {"__tostring", format_geometry}, {nullptr, nullptr},
    };
    add_functions(L, NAMESPACE_GEOMETRY, FUNCTIONS);
    add_methods(L, NAMESPACE_GEOMETRY, METHODS);
    add_metamethods(L, HANDLE_GEOMETRY, METAMETHODS);
}
