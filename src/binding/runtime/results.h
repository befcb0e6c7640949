/* Pushing results. Creating a vector, a table or a handle runs scripts, so these functions take their arguments by
 * value. */
#ifndef BINDING_RUNTIME_RESULTS_H
#define BINDING_RUNTIME_RESULTS_H

#include "binding/runtime/handle.h"
#include "binding/vmath/vmath.h"

static inline void store_vector(float *floats, Vec3 v) {
    floats[0] = (float)v.x;
    floats[1] = (float)v.y;
    floats[2] = (float)v.z;
}

static inline void store_rotation(float *floats, Quat q) {
    store_vector(floats, quat_vector(q));
    floats[3] = (float)q.w;
}

static inline void push_vector(lua_State *L, Vec3 v) {
    store_vector(vmath_new(L, VMATH_VECTOR3_FLOATS, UPVALUE_VECTOR3), v);
}

static inline void push_rotation(lua_State *L, Quat q) {
    store_rotation(vmath_new(L, VMATH_QUAT_FLOATS, UPVALUE_QUAT), q);
}

/* For getters: `return return_vector(L, v, 2)`. Each result fills the vmath value that the caller passed as argument
 * `out`, and the next, or is new where that is absent. They return the number of results. */
int return_vector(lua_State *L, Vec3 v, int out);
int return_vectors(lua_State *L, Vec3 first, Vec3 second, int out);
int return_rotation(lua_State *L, Quat q, int out);
int return_pose(lua_State *L, Transform pose, int out);

static inline int return_number(lua_State *L, double value) {
    lua_pushnumber(L, value);
    return 1;
}
static inline int return_integer(lua_State *L, lua_Integer value) {
    lua_pushinteger(L, value);
    return 1;
}
/* For a 64-bit mask, which a LuaJIT number may not hold exactly. Runs scripts, as does put_bits. */
static inline int return_bits(lua_State *L, uint64_t bits) {
    push_int64(L, (int64_t)bits);
    return 1;
}
static inline int return_boolean(lua_State *L, bool value) {
    lua_pushboolean(L, value);
    return 1;
}

/* These set a field of the table on top, raw. Create it with lua_createtable(L, 0, <the number of fields>). For any
 * other value: push_key, push the value, lua_rawset(L, -3). */
static inline void put_number(lua_State *L, Key key, double value) {
    push_key(L, key);
    lua_pushnumber(L, value);
    lua_rawset(L, -3);
}
static inline void put_integer(lua_State *L, Key key, lua_Integer value) {
    push_key(L, key);
    lua_pushinteger(L, value);
    lua_rawset(L, -3);
}
static inline void put_bits(lua_State *L, Key key, uint64_t bits) {
    push_key(L, key);
    push_int64(L, (int64_t)bits);
    lua_rawset(L, -3);
}
static inline void put_boolean(lua_State *L, Key key, bool value) {
    push_key(L, key);
    lua_pushboolean(L, value);
    lua_rawset(L, -3);
}
static inline void put_string(lua_State *L, Key key, const char *value) {
    push_key(L, key);
    lua_pushstring(L, value);
    lua_rawset(L, -3);
}
static inline void put_vector(lua_State *L, Key key, Vec3 value) {
    push_key(L, key);
    push_vector(L, value);
    lua_rawset(L, -3);
}
static inline void put_rotation(lua_State *L, Key key, Quat value) {
    push_key(L, key);
    push_rotation(L, value);
    lua_rawset(L, -3);
}
static inline void put_entity(lua_State *L, Key key, int handle_index, EntityKind kind, EntityId id) {
    push_key(L, key);
    push_entity(L, handle_index, kind, id);
    lua_rawset(L, -3);
}

/* Pushes { lower, upper }. */
void push_aabb(lua_State *L, Aabb box);

/* The arrays passed to the functions below must stay valid while scripts run: scratch, guarded, or in a retained
 * geometry. */

/* Pushes an array of handles. */
void push_entities(lua_State *L, int handle_index, EntityKind kind, const EntityId *ids, uint32_t count);

/* These set a field to a flat array: of numbers, of three numbers for each point, and of one-based indices. */
void put_numbers(lua_State *L, Key key, const double *numbers, size_t count);
void put_flat_points(lua_State *L, Key key, const Vec3 *points, size_t count);
void put_indices(lua_State *L, Key key, const uint32_t *indices, size_t count);

/* Pushes { nodes_per_element, vertices, indices } and, if it has any, skinning = { weights_per_node, indices,
 * weights }. */
void push_mesh(lua_State *L, const Mesh *mesh);

/* Sets `materials`, and their indices under `index_key`, if there are any. NO_MATERIAL is written as 0. */
void put_materials(lua_State *L, const Materials *materials, Key index_key, uint32_t index_count);

#endif
