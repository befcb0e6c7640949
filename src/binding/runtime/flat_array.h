/* Reading and writing the flat arrays of numbers of batch calls. Only prepare_out, push_out_array and
 * borrow_batch_buffer run scripts. */
#ifndef BINDING_RUNTIME_FLAT_ARRAY_H
#define BINDING_RUNTIME_FLAT_ARRAY_H

#include "binding/runtime/input.h"

/* Removes what an earlier, longer batch left after `length`. It stops at the first hole, since the length of
 * a sparse table can be far more than it holds. */
static inline void trim(lua_State *L, int array, lua_Integer length) {
    for (lua_Integer i = length + 1; lua_rawgeti(L, array, i) != LUA_TNIL; i++) {
        lua_pushnil(L);
        lua_rawseti(L, array, i);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static inline void set_number(lua_State *L, int array, lua_Integer position, double value) {
    lua_pushnumber(L, value);
    lua_rawseti(L, array, position);
}

static inline void set_vector(lua_State *L, int array, lua_Integer after, Vec3 v) {
    set_number(L, array, after + 1, v.x);
    set_number(L, array, after + 2, v.y);
    set_number(L, array, after + 3, v.z);
}

enum { TRANSFORM_NUMBERS = 7 };

/* Leaves list[position] on the stack, so that the caller pops several at once. */
static inline double push_flat_number(const Input *list, uint32_t position, double limit) {
    lua_State *L = list->L;
    double value = lua_rawgeti(L, list->index, position) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    return fabs(value) <= limit ? value : read_number(element(list, position), RANGE_WITHIN(limit));
}

static inline Vec3 push_flat_vector(const Input *list, uint32_t after, double limit) {
    double x = push_flat_number(list, after + 1, limit), y = push_flat_number(list, after + 2, limit);
    return vec3(x, y, push_flat_number(list, after + 3, limit));
}

/* A position, then a rotation, which it normalizes. */
static inline Transform read_flat_transform(const Input *list, uint32_t after) {
    Vec3 position = push_flat_vector(list, after, MAX_COORDINATE), axis = push_flat_vector(list, after + 3, FLT_MAX);
    Quat rotation = quat(axis.x, axis.y, axis.z, push_flat_number(list, after + TRANSFORM_NUMBERS, FLT_MAX));
    lua_pop(list->L, TRANSFORM_NUMBERS);
    if (!normalize_rotation(&rotation))
        raise_input(*list, "has a zero quaternion in transform %u", after / TRANSFORM_NUMBERS + 1);
    return transform(position, rotation);
}

/* Pushes scratch memory in which a call on the world at 1 can validate all input before it writes a result. The world
 * keeps the buffer between calls, but not during one, since a finalizer may start another. */
static inline void *borrow_batch_buffer(lua_State *L, size_t count, size_t item_size) {
    check_world(L, 1);
    if (lua_getiuservalue(L, 1, WORLD_BATCH_BUFFER) != LUA_TUSERDATA || lua_rawlen(L, -1) / item_size < count) {
        lua_pop(L, 1);
        return push_scratch(L, count, item_size);
    }
    lua_pushnil(L);
    lua_setiuservalue(L, 1, WORLD_BATCH_BUFFER);
    return lua_touserdata(L, -1);
}

static inline void return_batch_buffer(lua_State *L, int buffer) {
    lua_pushvalue(L, buffer);
    lua_setiuservalue(L, 1, WORLD_BATCH_BUFFER);
}

/* Leaves a table as argument `index`: the caller's, or a new one. */
static inline void prepare_out(lua_State *L, int index, uint32_t length, int field_count) {
    Input out = argument(L, index, "out");
    if (!is_given(out)) {
        lua_createtable(L, (int)length, field_count);
        lua_replace(L, index);
    } else if (out.type != LUA_TTABLE) {
        raise_expected(out, "a table");
    }
}

/* Pushes the array out[key], or a new one, and returns its index. */
static inline int push_out_array(lua_State *L, int out, Key key, uint32_t length) {
    push_key(L, key);
    int type = lua_rawget(L, out);
    if (type == LUA_TNIL) {
        lua_pop(L, 1);
        lua_createtable(L, (int)length, 0);
    } else if (type != LUA_TTABLE) {
        Input table = argument(L, out, "out");
        raise_expected((Input){L, &table, get_key_name(key), 0, lua_gettop(L), type, false}, "a table");
    }
    return lua_gettop(L);
}

static inline void finish_out_array(lua_State *L, int out, Key key, int array, lua_Integer length) {
    trim(L, array, length);
    push_key(L, key);
    lua_pushvalue(L, array);
    lua_rawset(L, out);
}

#endif
