#include "binding/runtime/context.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

static const char *const KEY_NAMES[KEY_COUNT] = {
#define KEY(name) #name,
#include "binding/runtime/keys.def"
#undef KEY
};

static_assert(2 * KEY_COUNT <= KEY_BUCKETS, "probing needs empty buckets");

const char *get_key_name(Key key) {
    return KEY_NAMES[key];
}

/* The bucket that holds `string`, or the empty one where it would go. */
static size_t find_bucket(const Binding *binding, const void *string) {
    size_t bucket = (size_t)((uint64_t)(uintptr_t)string * 0x9e3779b97f4a7c15U >> 40) % KEY_BUCKETS;
    while (binding->key_buckets[bucket].string && binding->key_buckets[bucket].string != string)
        bucket = (bucket + 1) % KEY_BUCKETS;
    return bucket;
}

/* Lua interns strings of up to 40 bytes, so the address of the characters identifies a Key. */
Key find_key(lua_State *L, const Binding *binding, int index) {
    if (lua_type(L, index) != LUA_TSTRING)
        return KEY_COUNT;
    size_t bucket = find_bucket(binding, lua_tostring(L, index));
    return binding->key_buckets[bucket].string ? binding->key_buckets[bucket].key : KEY_COUNT;
}

void intern_keys(lua_State *L, Binding *binding) {
    lua_createtable(L, KEY_COUNT, 0);
    for (int key = 0; key < KEY_COUNT; key++) {
        lua_pushstring(L, KEY_NAMES[key]);
        const void *string = lua_tostring(L, -1);
        size_t bucket = find_bucket(binding, string);
        binding->key_buckets[bucket].string = string;
        binding->key_buckets[bucket].key = (Key)key;
        lua_rawseti(L, -2, key + 1);
    }
}

void push_function(lua_State *L, lua_CFunction function) {
    luaL_checkstack(L, UPVALUE_COUNT + LUA_MINSTACK, nullptr);
    for (int i = 1; i <= UPVALUE_COUNT; i++)
        lua_pushvalue(L, lua_upvalueindex(i));
    lua_pushcclosure(L, function, UPVALUE_COUNT);
}

void raise_error(lua_State *L, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_checkstack(L, 4, nullptr);
    luaL_error(L, "%s: %s", lua_tostring(L, UPVALUE_NAME), message);
    unreachable();
}
