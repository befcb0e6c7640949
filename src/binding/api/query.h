/* What the files of world queries share. The world is always argument 1. In a planar world, vectors lose their z. */
#ifndef BINDING_API_QUERY_H
#define BINDING_API_QUERY_H

#include "binding/definitions/definition.h"
#include "binding/runtime/results.h"
#include "physics/query/query.h"
#include "physics/state/planar.h"
#include "physics/state/proxy/proxy_tree.h"

/* Defold's functions ignore fields that they do not know. Ours reject them. */
typedef enum Strictness { IGNORE_UNKNOWN, REJECT_UNKNOWN } Strictness;

/* A filter with inline storage for a few ignored objects; more use scratch memory. It must not move. */
typedef struct FilterInput {
    QueryFilter filter;
    uint64_t ignored[8];
} FilterInput;

void read_query_filter_table(Input table, Strictness strictness, FilterInput *input);

static inline void read_query_filter(lua_State *L, int index, Strictness strictness, FilterInput *input) {
    input->filter = make_query_filter();
    if (lua_type(L, index) > LUA_TNIL)
        read_query_filter_table(argument(L, index, "filter"), strictness, input);
}

/* Reads the value at `index` if it is a vmath.vector3 whose components are within `limit`. Never raises. */
static inline bool test_vmath_vector(lua_State *L, const Binding *binding, int index, double limit, Vec3 *vector) {
    const float *floats = vmath_test(L, index, binding->vector3_metatable);
    if (floats)
        *vector = vec3(floats[0], floats[1], floats[2]);
    return floats && vec3_within(*vector, limit);
}

/* As read_vector, with a fast path for a vmath value. */
[[gnu::always_inline]] static inline Vec3 read_vector_argument(lua_State *L, const Binding *binding, int index,
                                                               const char *name, double limit) {
    Vec3 vector;
    return test_vmath_vector(L, binding, index, limit, &vector) ? vector : read_vector(argument(L, index, name), limit);
}

static inline uint32_t read_max_results(lua_State *L, int index) {
    return (uint32_t)read_integer_or(argument(L, index, "max_results"), 0, INT32_MAX, 0);
}

/* The world at argument 1, ready for the queries of physics/query. It stays so until a script runs. */
static inline const World *check_query_world(lua_State *L) {
    World *world = check_world(L, 1);
    broadphase_flush(world);
    return world;
}

/* Too short to have a direction in single precision. */
static inline bool translation_is_zero(Vec3 translation) {
    return vec3_within(translation, FLT_MIN);
}

/* Reads `origin` and `translation` from arguments 2 and 3. */
static inline Ray read_ray(lua_State *L) {
    const Binding *binding = get_binding(L);
    Vec3 origin = read_vector_argument(L, binding, 2, "origin", MAX_COORDINATE);
    return (Ray){origin, read_vector_argument(L, binding, 3, "translation", MAX_QUERY_DISTANCE)};
}

/* Projects `ray` for a planar `world`. Raises if its translation is zero. */
static inline Ray check_ray(lua_State *L, const World *world, Ray ray) {
    ray = (Ray){project_linear(world, ray.origin), project_linear(world, ray.translation)};
    if (translation_is_zero(ray.translation))
        raise_input(argument(L, 3, "translation"), "must not be zero");
    return ray;
}

/* The query shape, which is argument 2. It must not move. */
typedef struct QueryShape {
    GeometrySource source;
    Transform pose;
    Quat target_rotation;

    /* Set by open_query_shape. */
    Shape shape;
    Vec3 rotation_vector;
    Geometry *retained; /* a reference, or nullptr where the geometry is the Binding's `query_geometry` */
} QueryShape;

void read_query_shape(lua_State *L, Strictness strictness, QueryShape *query);

/* Builds the shape, or raises with nothing retained. Nothing may raise or run a script until close_query_shape. With
 * `persistent`, the geometry is always in `retained`. Runs no script. */
void open_query_shape(lua_State *L, const World *world, bool persistent, QueryShape *query);

static inline void close_query_shape(QueryShape *query) {
    if (query->retained)
        geometry_release(query->retained);
}

/* The shape, the translation and the filter of a shape cast. */
typedef struct ShapeCastInput {
    QueryShape query;
    Vec3 translation;
    FilterInput filter;
} ShapeCastInput;

void read_shape_cast(lua_State *L, int filter_index, ShapeCastInput *input);

/* As open_query_shape. The cast points into `input`. */
Cast open_shape_cast(lua_State *L, const World *world, bool persistent, ShapeCastInput *input);

/* Returns the items of `results`, where an error cannot leak them: a heap array is moved to scratch memory, which is
 * pushed. Raises if the query ran out of memory. Runs scripts. */
const void *take_query_results(lua_State *L, QueryResults *results, uint32_t *count);

/* Pushes the handles of a query's results without dereferencing them, which would be a cache miss each. */
typedef struct HandleCache {
    const Binding *binding;
    const Handle *handle;
    int index; /* on the stack */
    uint64_t last_serial;
} HandleCache;

/* Pushes the handle cache of argument 1. Every id that will be looked up in it must be alive now. */
static inline HandleCache open_handle_cache(lua_State *L, const World *world) {
    lua_getiuservalue(L, 1, HANDLE_CACHE);
    return (HandleCache){get_binding(L), lua_touserdata(L, 1), lua_gettop(L), world->entities.last_serial};
}

/* As push_entity. Until a script creates an entity, no index is reused, so a cached handle is the right one. */
static inline void push_cached_handle(lua_State *L, const HandleCache *cache, EntityKind kind, EntityId id) {
    const World *world = resolve_world(cache->binding, cache->handle);
    if (world && world->entities.last_serial == cache->last_serial) {
        if (lua_rawgeti(L, cache->index, id.index) == LUA_TUSERDATA)
            return;
        lua_pop(L, 1);
    }
    push_entity(L, 1, kind, id);
}

static inline void put_cached_handle(lua_State *L, Key key, const HandleCache *cache, EntityKind kind, EntityId id) {
    push_key(L, key);
    push_cached_handle(L, cache, kind, id);
    lua_rawset(L, -3);
}

/* Pushes an array of hit tables. */
void push_hits(lua_State *L, const HandleCache *cache, const Hit *hits, uint32_t count);

/* Returns the table of a hit that has just been found, or nil for nullptr. `out` is the index of a table to fill, or 0.
 */
int return_hit(lua_State *L, const World *world, const Hit *hit, int out);

/* Compiles the Lua functions that build hit tables. */
void open_query_hits(lua_State *L);

#endif
