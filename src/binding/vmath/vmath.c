/* Opens vmath, and formats its errors. */
#include "binding/vmath/vmath_value.h"

static const char *const KIND_NAMES[VMATH_KINDS] = {"vmath.vector3", "vmath.quat", "vmath.vector4", "vmath.matrix4",
                                                    "vmath.vector"};

const char *vmath_get_kind_name(VmathKind kind) {
    return KIND_NAMES[kind];
}

const char *vmath_get_type_name(lua_State *L, int index) {
    if (lua_type(L, index) == LUA_TUSERDATA && luaL_getmetafield(L, index, "__name") == LUA_TSTRING)
        return lua_tostring(L, -1);
    return luaL_typename(L, index);
}

void vmath_raise_argument_error(lua_State *L, int index, const char *message) {
    luaL_error(L, "bad argument #%d to '%s' (%s)", index, lua_tostring(L, lua_upvalueindex(VMATH_KINDS + 1)), message);
    unreachable();
}

void vmath_raise_type_error(lua_State *L, int index, const char *expected) {
    vmath_raise_argument_error(L, index,
                               lua_pushfstring(L, "%s expected, got %s", expected, vmath_get_type_name(L, index)));
}

void vmath_raise_nan_error(lua_State *L, int index) {
    const char *value = luaL_tolstring(L, index, nullptr);
    vmath_raise_argument_error(L, index, lua_pushfstring(L, "%s holds values that are not numbers", value));
}

/* `metatables` is the stack index of the first metatable, and `owner` goes before each name in errors. */
static void set_functions(lua_State *L, int table, const luaL_Reg *functions, int metatables, const char *owner) {
    for (; functions->name; functions++) {
        for (int kind = 0; kind < VMATH_KINDS; kind++)
            lua_pushvalue(L, metatables + kind);
        lua_pushfstring(L, "%s.%s", owner, functions->name);
        lua_pushcclosure(L, functions->func, VMATH_KINDS + 1);
        lua_setfield(L, table, functions->name);
    }
}

/* Loading the module again finds the same metatable, so values created before and after are compatible. */
static void push_metatable(lua_State *L, VmathKind kind) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, lua_pushfstring(L, "bullet3d.%s", KIND_NAMES[kind]));
    lua_remove(L, -2);
    lua_pushstring(L, KIND_NAMES[kind]);
    lua_setfield(L, -2, "__name");
    lua_pushstring(L, KIND_NAMES[kind]);
    lua_setfield(L, -2, "__metatable");
}

void vmath_open(lua_State *L) {
    luaL_checkstack(L, 2 * VMATH_KINDS + 4, "vmath");
    lua_newtable(L);
    int module = lua_gettop(L), metatables = module + 1;
    for (VmathKind kind = 0; kind < VMATH_KINDS; kind++)
        push_metatable(L, kind);
    for (int kind = 0; kind < VMATH_KINDS; kind++)
        set_functions(L, metatables + kind, vmath_metamethods[kind], metatables, KIND_NAMES[kind]);
    set_functions(L, module, vmath_vector_functions, metatables, "vmath");
    set_functions(L, module, vmath_quat_functions, metatables, "vmath");
    set_functions(L, module, vmath_matrix_functions, metatables, "vmath");
    lua_settop(L, metatables + VMATH_QUAT);
}
