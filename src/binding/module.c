/* The entry point: builds the module once for each Lua state. */
#include <string.h>

#include "binding/runtime/handle.h"
#include "binding/runtime/registry.h"
#include "binding/vmath/vmath.h"

/* The order does not matter. */
static void (*const OPENERS[])(lua_State *) = {
    open_async_queries,
    open_batch_queries,
    open_chain,
    open_collision_object,
    open_constraint,
    open_constraint_creation,
    open_constraint_settings,
    open_debug_lines,
    open_draw_support,
    open_deserialize,
    open_geometry,
    open_guards,
    open_handles,
    open_model,
    open_mover,
    open_vehicle,
    open_native,
    open_object_batch,
    open_object_creation,
    open_object_definition_writer,
    open_properties,
    open_queries,
    open_explosion,
    open_rigid_body,
    open_root,
    open_scene,
    open_serialize,
    open_shape,
    open_shape_queries,
    open_soft_body,
    open_state,
    open_statistics,
    open_step,
    open_tuning,
    open_workers,
    open_world,
};

/* Its address is the key of the finished Binding in the registry. */
static const char BINDING_KEY = 0;

static Binding *push_binding(lua_State *L) {
    Binding *binding = lua_newuserdatauv(L, sizeof *binding, BINDING_VALUE_COUNT);
    memset(binding, 0, sizeof *binding);
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, close_binding, 1);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    binding->statistics = geometry_statistics_create();
    if (!binding->statistics)
        luaL_error(L, "not enough memory");
    return binding;
}

/* Hiding a metatable keeps its finalizer, and its address, out of the reach of scripts. */
static void create_metatable(lua_State *L, int type) {
    lua_newtable(L);
    get_binding(L)->metatables[type] = lua_topointer(L, -1);
    lua_pushfstring(L, "bullet3d.%s", get_handle_name(type));
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__name");
    lua_setfield(L, -2, "__metatable");
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_METATABLES + type);
}

static void find_vmath_types(lua_State *L, int vmath) {
    Binding *binding = get_binding(L);
    binding->vector3_metatable = lua_topointer(L, UPVALUE_VECTOR3);
    binding->quat_metatable = lua_topointer(L, UPVALUE_QUAT);
    lua_getfield(L, vmath, "vector4");
    lua_call(L, 0, 1);
    lua_getmetatable(L, -1);
    binding->vector4_metatable = lua_topointer(L, -1);
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_VECTOR4_METATABLE);
    lua_pop(L, 1);
}

/* Runs with the shared upvalues, and takes the vmath table. */
static int build_module(lua_State *L) {
    find_vmath_types(L, 1);
    for (int type = 0; type < HANDLE_TYPE_COUNT; type++)
        create_metatable(L, type);
    lua_newtable(L);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "vmath");
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_MODULE);
    for (size_t i = 0; i < COUNT_OF(OPENERS); i++)
        OPENERS[i](L);
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_MODULE);
    lua_pushvalue(L, UPVALUE_BINDING);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &BINDING_KEY);
    return 1;
}

[[gnu::visibility("default")]] int luaopen_bullet3d_core(lua_State *L) {
    luaL_checkversion(L);
    lua_settop(L, 0);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &BINDING_KEY) == LUA_TUSERDATA) {
        lua_getiuservalue(L, -1, BINDING_MODULE);
        return 1;
    }
    intern_keys(L, push_binding(L));
    vmath_open(L);
    lua_rotate(L, 2, 3); /* nil, vmath, the two metatables, the binding, the keys */
    lua_rotate(L, 3, 2); /* nil, vmath, and the shared upvalues in order */
    lua_pushcclosure(L, build_module, SHARED_UPVALUE_COUNT);
    lua_pushvalue(L, 2);
    lua_call(L, 1, 1);
    return 1;
}
