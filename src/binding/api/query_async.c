/* Asynchronous casts, which run after the next step. */
#include "binding/api/query_async.h"

#include <string.h>

#include "binding/runtime/registry.h"

enum { CALLBACK_ARGUMENT = 4, FILTER_ARGUMENT, LIMIT_ARGUMENT };

static void compute_hits(lua_State *L, int request_index, World *world) {
    const CastRequest *request = lua_touserdata(L, request_index);
    QueryResults results;
    broadphase_flush(world);
    query_cast(world, &request->cast, &request->filter, request->max_results, &results);
    /* A snapshot may run the request again. */
    if (lua_getiuservalue(L, request_index, REQUEST_GEOMETRY) != LUA_TNIL && !world->snapshots)
        release_geometry_handle(L, lua_gettop(L));
    uint32_t count;
    const Hit *hits = take_query_results(L, &results, &count);
    memcpy(lua_newuserdatauv(L, count * sizeof *hits, 0), hits, count * sizeof *hits);
    lua_setiuservalue(L, request_index, REQUEST_HITS);
}

static void invoke_callback(lua_State *L, int request_index, World *world) {
    lua_getiuservalue(L, request_index, REQUEST_HITS);
    Hit *hits = lua_touserdata(L, -1);
    size_t count = lua_rawlen(L, -1) / sizeof *hits;
    uint32_t live_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (entity_find(&world->entities, hits[i].reference.slot))
            hits[live_count++] = hits[i];
    }
    HandleCache cache = open_handle_cache(L, world);
    lua_getiuservalue(L, request_index, REQUEST_CALLBACK);
    lua_pushvalue(L, 1);
    push_hits(L, &cache, hits, live_count);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK)
        lua_writestringerror("bullet3d: error in the callback of a cast: %s\n", luaL_tolstring(L, -1, nullptr));
}

/* Stops when a script destroys the world or restores a state. */
static bool for_each_request(lua_State *L, int queue, void (*action)(lua_State *, int, World *)) {
    const WorldHandle *owner = get_handle_owner(L, 1);
    uint32_t restore_count = owner->restore_count;
    for (lua_Integer i = 1; lua_rawgeti(L, queue, i) != LUA_TNIL; i++) {
        World *world = get_handle_world(L, 1);
        if (!world || owner->restore_count != restore_count)
            return false;
        action(L, queue + 1, world);
        lua_settop(L, queue);
    }
    lua_settop(L, queue);
    return true;
}

static int deliver_casts(lua_State *L) {
    if (lua_getiuservalue(L, 1, WORLD_CASTS) == LUA_TNIL)
        return 0; /* a finalizer has stepped the world, which delivered them */
    int queue = lua_gettop(L);
    lua_pushnil(L);
    lua_setiuservalue(L, 1, WORLD_CASTS);
    if (for_each_request(L, queue, compute_hits))
        for_each_request(L, queue, invoke_callback);
    return 0;
}

CastRequest *push_cast_request(lua_State *L, int callback, const QueryFilter *filter, uint32_t max_results) {
    size_t ignored_size = filter->ignored_count * sizeof *filter->ignored;
    lua_newtable(L);
    CastRequest *request = lua_newuserdatauv(L, sizeof *request + ignored_size, REQUEST_VALUE_COUNT);
    request->max_results = max_results;
    request->filter = *filter;
    request->filter.ignored = request->ignored;
    if (ignored_size > 0)
        memcpy(request->ignored, filter->ignored, ignored_size);
    lua_pushvalue(L, callback);
    lua_setiuservalue(L, -2, REQUEST_CALLBACK);
    return request;
}

static CastRequest *push_request(lua_State *L, const QueryFilter *filter) {
    pad_arguments(L);
    Input callback = argument(L, CALLBACK_ARGUMENT, "callback");
    if (callback.type != LUA_TFUNCTION)
        raise_expected(callback, "a function");
    return push_cast_request(L, CALLBACK_ARGUMENT, filter, read_max_results(L, LIMIT_ARGUMENT));
}

void submit_cast_request(lua_State *L) {
    int request = lua_gettop(L), queue = request - 1;
    if (lua_getiuservalue(L, 1, WORLD_CASTS) == LUA_TTABLE)
        queue = lua_gettop(L);
    lua_pushvalue(L, request);
    lua_rawseti(L, queue, (lua_Integer)lua_rawlen(L, queue) + 1);
    lua_pushvalue(L, queue);
    lua_setiuservalue(L, 1, WORLD_CASTS);
}

static int cast_ray_async(lua_State *L) {
    Ray ray = read_ray(L);
    FilterInput input;
    read_query_filter(L, FILTER_ARGUMENT, IGNORE_UNKNOWN, &input);
    CastRequest *request = push_request(L, &input.filter);
    request->cast = (Cast){.path = check_ray(L, check_world(L, 1), ray)};
    submit_cast_request(L);
    return 0;
}

static int cast_shape_async(lua_State *L) {
    ShapeCastInput input;
    read_shape_cast(L, FILTER_ARGUMENT, &input);
    CastRequest *request = push_request(L, &input.filter.filter);
    Geometry **geometry = push_geometry_handle(L);
    lua_setiuservalue(L, -2, REQUEST_GEOMETRY);
    request->cast = open_shape_cast(L, check_world(L, 1), true, &input);
    *geometry = input.query.retained;
    request->shape = input.query.shape;
    request->cast.shape = &request->shape;
    submit_cast_request(L);
    return 0;
}

void open_async_queries(lua_State *L) {
    get_binding(L)->after_step = deliver_casts;
    add_method(L, NAMESPACE_WORLD, "cast_ray_async", cast_ray_async);
    add_method(L, NAMESPACE_WORLD, "cast_shape_async", cast_shape_async);
}
