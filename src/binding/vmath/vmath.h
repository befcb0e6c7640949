/* Defold's vmath: what the rest of the binding needs to read and create its values. */
#ifndef BINDING_VMATH_VMATH_H
#define BINDING_VMATH_VMATH_H

#include "binding/runtime/lua_compat.h"

/*
 * A value is a full userdata with no user values that holds this many floats: x, y, z and, in a quat, w.
 * Scripts can store NaN and infinity in it. Its metatable's __name is "vmath.vector3", "vmath.quat" and so on.
 */
enum { VMATH_VECTOR3_FLOATS = 3, VMATH_QUAT_FLOATS = 4 };

/*
 * Pushes three values: the vmath table, the metatable of vector3, and (on top) the metatable of quat. A Lua state has
 * one set of metatables, kept alive by the registry, so their addresses (lua_topointer) identify the types permanently.
 */
void vmath_open(lua_State *L);

/* The floats of the value at `index` if the address of its metatable is `metatable`, else nullptr. */
static inline float *vmath_test(lua_State *L, int index, const void *metatable) {
    float *floats = lua_touserdata(L, index);
    if (!floats || !lua_getmetatable(L, index))
        return nullptr;
    const void *found = lua_topointer(L, -1);
    lua_pop(L, 1);
    return found == metatable ? floats : nullptr;
}

/* Pushes a value for the caller to fill. `metatable_index` is absolute or an upvalue's. Finalizers may run. */
static inline float *vmath_new(lua_State *L, size_t float_count, int metatable_index) {
    float *floats = lua_newuserdatauv(L, float_count * sizeof(float), 0);
    lua_pushvalue(L, metatable_index);
    lua_setmetatable(L, -2);
    return floats;
}

#endif
