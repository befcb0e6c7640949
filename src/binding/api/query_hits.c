/* Hit tables. Lua bytecode sets a field in about half the time of the three C API calls that it takes from C, so the
 * tables are built by the two Lua functions of HIT_FUNCTIONS. Only an initial overlap has no `shape_index`. */
#include "binding/api/query.h"

/* A constructor allocates a slot for each field that it names, so a hit without a triangle has its own. */
static const char HIT_FUNCTIONS[] =
    "local function create_hit(point, normal, object, shape, fraction, shape_index, triangle_index, inside)\n"
    "    if triangle_index then\n"
    "        return { object = object, shape = shape, fraction = fraction, point = point, normal = normal,\n"
    "            shape_index = shape_index, triangle_index = triangle_index, initial_overlap = false, inside = false "
    "}\n"
    "    end\n"
    "    return { object = object, shape = shape, fraction = fraction, point = point, normal = normal,\n"
    "        shape_index = shape_index, initial_overlap = not shape_index, inside = inside == true }\n"
    "end\n"
    "local function fill_hit(hit, object, shape, fraction, shape_index, triangle_index, inside)\n"
    "    hit.object = object\n"
    "    hit.shape = shape\n"
    "    hit.fraction = fraction\n"
    "    hit.shape_index = shape_index\n"
    "    hit.triangle_index = triangle_index\n"
    "    hit.initial_overlap = not shape_index\n"
    "    hit.inside = inside == true\n"
    "    return hit.point, hit.normal\n"
    "end\n"
    "return create_hit, fill_hit\n";

void open_query_hits(lua_State *L) {
    if (luaL_loadbuffer(L, HIT_FUNCTIONS, sizeof HIT_FUNCTIONS - 1, "=bullet3d hit table") != LUA_OK)
        lua_error(L);
    lua_call(L, 0, 2);
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_FILL_HIT);
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_CREATE_HIT);
}

/* Pushes the arguments from `object` on, less any trailing nil, and returns their number. */
static inline int push_hit_arguments(lua_State *L, const HandleCache *cache, const Hit *hit) {
    push_cached_handle(L, cache, ENTITY_OBJECT, hit->reference.object);
    push_cached_handle(L, cache, ENTITY_SLOT, hit->reference.slot);
    lua_pushnumber(L, hit->fraction);
    if (hit->kind != HIT_ENTRY) {
        lua_pushnil(L);
        lua_pushnil(L);
        lua_pushboolean(L, hit->kind == HIT_STARTED_INSIDE);
        return 6;
    }
    lua_pushinteger(L, (lua_Integer)hit->reference.index + 1);
    if (hit->triangle == NO_TRIANGLE)
        return 4;
    lua_pushinteger(L, (lua_Integer)hit->triangle + 1);
    return 5;
}

static inline void push_new_hit(lua_State *L, const HandleCache *cache, const Hit *hit) {
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_CREATE_HIT);
    push_vector(L, hit->point);
    push_vector(L, hit->normal);
    lua_call(L, 2 + push_hit_arguments(L, cache, hit), 1);
}

/* Stores `value` in the vector at `index`, which is out[key], or replaces that by a new vector. */
static inline void store_hit_vector(lua_State *L, const HandleCache *cache, int out, Key key, int index, Vec3 value) {
    float *floats = vmath_test(L, index, cache->binding->vector3_metatable);
    if (floats) {
        store_vector(floats, value);
        return;
    }
    push_key(L, key);
    push_vector(L, value);
    lua_rawset(L, out);
}

/* fill_hit would invoke the metamethods of `out`, so this copies the fields of a new hit by raw access instead. */
static void fill_hit_raw(lua_State *L, const HandleCache *cache, const Hit *hit, int out) {
    static const Key KEYS[] = {KEY_object,         KEY_shape,           KEY_fraction, KEY_shape_index,
                               KEY_triangle_index, KEY_initial_overlap, KEY_inside};
    push_new_hit(L, cache, hit);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        push_key(L, KEYS[i]);
        push_key(L, KEYS[i]);
        lua_rawget(L, -3);
        lua_rawset(L, out);
    }
    push_key(L, KEY_point);
    lua_rawget(L, out);
    push_key(L, KEY_normal);
    lua_rawget(L, out);
}

static inline void push_reused_hit(lua_State *L, const HandleCache *cache, const Hit *hit, int out) {
    if (lua_getmetatable(L, out)) {
        fill_hit_raw(L, cache, hit, out);
    } else {
        lua_getiuservalue(L, UPVALUE_BINDING, BINDING_FILL_HIT);
        lua_pushvalue(L, out);
        lua_call(L, 1 + push_hit_arguments(L, cache, hit), 2);
    }
    store_hit_vector(L, cache, out, KEY_point, -2, hit->point);
    store_hit_vector(L, cache, out, KEY_normal, -1, hit->normal);
    lua_pushvalue(L, out);
}

void push_hits(lua_State *L, const HandleCache *cache, const Hit *hits, uint32_t count) {
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_new_hit(L, cache, &hits[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

int return_hit(lua_State *L, const World *world, const Hit *hit, int out) {
    if (!hit) {
        lua_pushnil(L);
        return 1;
    }
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    HandleCache cache = open_handle_cache(L, world);
    if (out)
        push_reused_hit(L, &cache, hit, out);
    else
        push_new_hit(L, &cache, hit);
    return 1;
}
