/*
 * The Lua 5.4 C API on Lua 5.4, Lua 5.5 and LuaJIT 2.1. This is the only C file that tests the Lua version.
 *
 * On LuaJIT:
 *   - every number is a double, so an integer that may exceed 2^53 needs push_int64 and test_int64_cdata;
 *   - lua_pushfstring has no %I or %U, and there is no lua_toclose;
 *   - lua_pushcfunction allocates a closure, so it can raise and run finalizers;
 *   - an error unwinds the C stack like a C++ exception, so it must never cross a frame of src/shim.
 */
#ifndef BINDING_RUNTIME_LUA_COMPAT_H
#define BINDING_RUNTIME_LUA_COMPAT_H

#include <lauxlib.h>
#include <lua.h>
#include <stdint.h>
#include <stdio.h>

#if LUA_VERSION_NUM >= 504

static inline void push_int64(lua_State *L, int64_t value) {
    lua_pushinteger(L, value);
}

static inline bool test_int64_cdata(lua_State *, int, uint64_t *) {
    return false;
}

static inline bool copy_numbers_compiled(lua_State *, int, const double *, size_t) {
    return false;
}

#else /* LuaJIT. The headers of Lua 5.1 describe the same ABI, so either set works. */

#include <inttypes.h>
#include <stdlib.h>

#define COMPAT53_HAVE_STRERROR_R 0
#include <compat-5.3.h>

static_assert(sizeof(lua_Integer) == sizeof(int64_t), "bullet3d needs a 64-bit target");

#define LUA_INTEGER_FMT "%td"
#define LUA_MININTEGER PTRDIFF_MIN
#define LUA_MAXINTEGER PTRDIFF_MAX

#ifndef LUA_GCISRUNNING
#define LUA_GCISRUNNING 9
#endif
#define lua_gc(L, option) lua_gc(L, option, 0)

/* LuaJIT has no warning system. Lua 5.4 also discards warnings by default. */
#define lua_warning(L, message, is_continued) ((void)0)

/* The reference Lua 5.1 can load the same binary, but cannot run the library's Lua code. */
#undef luaL_checkversion
static inline void luaL_checkversion(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    if (lua_getfield(L, -1, "jit") == LUA_TNIL)
        luaL_error(L, "bullet3d needs Lua 5.4, Lua 5.5 or LuaJIT 2.1, but this is Lua 5.1");
    lua_pop(L, 2);
}

/* The type of FFI values, which LuaJIT's headers do not name. */
enum { LUA_TCDATA = 10 };

/* compat-5.3 converts a number to an integer without a range check, which is undefined for NaN and beyond 2^63. */
#undef lua_tointegerx
static inline lua_Integer convert_to_integer(lua_State *L, int index, int *is_integer) {
    int is_number;
    double number = lua_tonumberx(L, index, &is_number);
    bool is_exact = is_number && number >= -0x1p63 && number < 0x1p63 && (double)(lua_Integer)number == number;
    if (is_integer)
        *is_integer = is_exact;
    return is_exact ? (lua_Integer)number : 0;
}
#define lua_tointegerx convert_to_integer

#undef lua_isinteger
static inline int lua_isinteger(lua_State *L, int index) {
    int is_integer;
    lua_tointegerx(L, index, &is_integer);
    return is_integer && lua_type(L, index) == LUA_TNUMBER;
}

/* User values are the array part of the userdata's environment table, with their count at index 0. As in Lua 5.4, the
 * collector traces them from the userdata, so a cycle through them is collected, and setting one allocates nothing. */
static inline void *lua_newuserdatauv(lua_State *L, size_t size, int value_count) {
    void *block = lua_newuserdata(L, size);
    if (value_count > 0) {
        lua_createtable(L, value_count, 0);
        lua_pushinteger(L, value_count);
        lua_rawseti(L, -2, 0);
        lua_setfenv(L, -2);
    }
    return block;
}

/* Unlike in Lua 5.4, the userdata must have at least one user value, here and in lua_setiuservalue. */
static inline int lua_getiuservalue(lua_State *L, int index, int value_index) {
    lua_getfenv(L, index);
    int type = lua_rawgeti(L, -1, value_index);
    lua_replace(L, -2);
    return type;
}

static inline int lua_setiuservalue(lua_State *L, int index, int value_index) {
    lua_getfenv(L, index);
    lua_rawgeti(L, -1, 0);
    bool exists = value_index <= lua_tonumber(L, -1);
    if (exists) {
        lua_pushvalue(L, -3);
        lua_rawseti(L, -3, value_index);
    }
    lua_pop(L, 3);
    return exists;
}

/* Pushes the first result of the Lua code `source`. */
static inline void call_chunk(lua_State *L, const char *source) {
    if (luaL_loadstring(L, source) != LUA_OK)
        lua_error(L);
    lua_call(L, 0, 1);
}

/* Pushes a number if a double holds `value` exactly, and otherwise an int64_t cdata. The C API cannot create cdata, so
 * this evaluates a literal. Runs scripts. */
static inline void push_int64(lua_State *L, int64_t value) {
    double number = (double)value;
    if (number < 0x1p63 && (int64_t)number == value) {
        lua_pushnumber(L, number);
        return;
    }
    char chunk[32];
    (void)snprintf(chunk, sizeof chunk, "return 0x%" PRIx64 "LL", (uint64_t)value);
    call_chunk(L, chunk);
}

/* Whether the value at `index` is an int64_t or uint64_t cdata, whose bits it then stores in `bits`. The C API exposes
 * the type of a cdata only through __tostring, which gives "-1LL" or "1ULL" for these two. Runs scripts. */
static inline bool test_int64_cdata(lua_State *L, int index, uint64_t *bits) {
    if (lua_type(L, index) != LUA_TCDATA)
        return false;
    const char *text = luaL_tolstring(L, index, nullptr);
    char *suffix;
    *bits = strtoull(text, &suffix, 10);
    bool is_int64 = suffix != text && (strcmp(suffix, "LL") == 0 || strcmp(suffix, "ULL") == 0);
    lua_pop(L, 1);
    return is_int64;
}

/* Does the work of set_array_numbers in a compiled loop, at a tenth of the cost of two API calls per number. Returns
 * false where that loop would be slower: for a short array, or while the compiler is off. */
static inline bool copy_numbers_compiled(lua_State *L, int array, const double *numbers, size_t count) {
    static const char SOURCE[] = "local ffi, rawset, is_jit_on = require 'ffi', rawset, require('jit').status\n"
                                 "local memory = ffi.cast('const double *', 0)\n"
                                 "return function(array, first, count)\n"
                                 "    if not is_jit_on() then return false end\n"
                                 "    for i = 1, count do rawset(array, i, memory[first + i - 1]) end\n"
                                 "    return true\n"
                                 "end";
    enum { MIN_COUNT = 128 };
    if (count < MIN_COUNT)
        return false;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, SOURCE) == LUA_TNIL) {
        lua_pop(L, 1);
        call_chunk(L, SOURCE);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, SOURCE);
    }
    lua_pushvalue(L, array);
    /* An index from address 0, because a pointer would allocate a cdata in each call. */
    lua_pushinteger(L, (lua_Integer)((uintptr_t)numbers / sizeof *numbers));
    lua_pushinteger(L, (lua_Integer)count);
    lua_call(L, 3, 1);
    bool is_copied = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_copied;
}

#endif

/* Sets the elements 1 to `count` of the table at the absolute index `array`, raw. Runs scripts, so `numbers` must be
 * scratch or guarded memory. */
static inline void set_array_numbers(lua_State *L, int array, const double *numbers, size_t count) {
    if (copy_numbers_compiled(L, array, numbers, count))
        return;
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, array, (lua_Integer)i + 1);
    }
}

/* Lua 5.5 made this macro private, and LuaJIT never had it. */
#ifndef lua_writestringerror
#define lua_writestringerror(format, text) ((void)fprintf(stderr, format, text))
#endif

/* luaL_newstate with an allocator. Lua 5.5 also takes the seed of its string hash. */
static inline lua_State *create_lua_state(lua_Alloc allocate, void *context) {
#if LUA_VERSION_NUM >= 505
    return lua_newstate(allocate, context, luaL_makeseed(nullptr));
#else
    return lua_newstate(allocate, context);
#endif
}

#endif
