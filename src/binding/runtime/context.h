/*
 * What every function of the binding shares: the state of one Lua state, field names and errors.
 *
 * Reentrancy rule: script code may run during any table read (__index) and any allocation
 * of a Lua value (__gc), and may destroy anything. Functions that can do that are marked "Runs scripts". So a function
 *
 *   1. reads all of its arguments (binding/runtime/input.h), and creates the handles that it will return;
 *   2. resolves its handles to native pointers (binding/runtime/handle.h);
 *   3. does its work, copying what it will return;
 *   4. pushes results (binding/runtime/results.h), using no native pointer after the first push that runs scripts.
 *
 * Pushing numbers, booleans and keys, and raw reads and writes of tables, run no script. Any Lua allocation can raise,
 * so nothing from malloc may be held across one without a guard (binding/runtime/memory.h).
 */
#ifndef BINDING_RUNTIME_CONTEXT_H
#define BINDING_RUNTIME_CONTEXT_H

#include "binding/runtime/lua_compat.h"
#include "geometry/shapes/geometry.h"
#include "physics/state/entity/entity.h"

/* A field name that is interned once: KEY_position denotes "position". A new name is one line in keys.def. */
typedef enum Key {
#define KEY(name) KEY_##name,
#include "binding/runtime/keys.def"
#undef KEY
    KEY_COUNT
} Key;

/* The userdata types of the binding. Each EntityKind is one too. */
enum {
    HANDLE_WORLD = ENTITY_KIND_COUNT,
    HANDLE_STATE,
    HANDLE_GEOMETRY,
    HANDLE_GUARD,
    HANDLE_TYPE_COUNT,
    HANDLE_NONE = -1
};

enum { KEY_BUCKETS = 1024 };

/* One for each Lua state, alive until that closes. */
typedef struct Binding {
    bool closed; /* the state is closing: all native memory is freed, and every handle is invalid */
    const void *metatables[HANDLE_TYPE_COUNT];
    const void *vector3_metatable, *vector4_metatable, *quat_metatable;
    const struct EntityText *texts[ENTITY_KIND_COUNT];
    GeometryStatistics *statistics;
    struct Guard *guards;
    size_t world_bytes;    /* of all live worlds, as last counted */
    size_t baseline_bytes; /* the minimum native memory in use since collect_if_due last collected */

    /* Delivers asynchronous casts. It is called after each step that leaves a world's WORLD_CASTS other than nil:
     * protected, with the usual upvalues, with the live world as its one argument, and before any callback target. An
     * error from it is raised by `step`, once the targets have run. */
    lua_CFunction after_step;

    Geometry query_geometry; /* the last primitive that a query built from a definition; zeroed until then */

    struct {
        const void *string;
        Key key;
    } key_buckets[KEY_BUCKETS]; /* by the address of the interned name */
} Binding;

/* The user values of the Binding: lua_getiuservalue(L, UPVALUE_BINDING, ...). */
enum {
    BINDING_MODULE = 1,
    BINDING_CURRENT_WORLD,
    BINDING_FILE_CACHE,
    BINDING_VECTOR4_METATABLE,
    BINDING_NEW_BLOCK,  /* a C function that queries push where an allocation must not raise */
    BINDING_CREATE_HIT, /* the Lua functions of binding/api/query_hits.c */
    BINDING_FILL_HIT,
    BINDING_METATABLES, /* one for each type of handle */
    BINDING_VALUE_COUNT = BINDING_METATABLES + HANDLE_TYPE_COUNT - 1
};

/* Every C function of the binding has these upvalues. Create one with binding/runtime/registry.h or with push_function.
 */
#define UPVALUE_BINDING lua_upvalueindex(1)
#define UPVALUE_KEYS lua_upvalueindex(2)    /* the name of each Key, at key + 1 */
#define UPVALUE_VECTOR3 lua_upvalueindex(3) /* metatables */
#define UPVALUE_QUAT lua_upvalueindex(4)
#define UPVALUE_NAME lua_upvalueindex(5)     /* "bullet3d.world.step" */
#define UPVALUE_RECEIVER lua_upvalueindex(6) /* the type of handle that it is a method of, or HANDLE_NONE */
#define UPVALUE_DESCRIPTOR lua_upvalueindex(7)
enum { SHARED_UPVALUE_COUNT = 4, UPVALUE_COUNT = 7 };

static inline Binding *get_binding(lua_State *L) {
    return lua_touserdata(L, UPVALUE_BINDING);
}

/* The `descriptor` that add_described_method bound to the running function. */
static inline const void *get_descriptor(lua_State *L) {
    return lua_touserdata(L, UPVALUE_DESCRIPTOR);
}

/* Pushes `function` with the upvalues of the running one, as for lua_pcall. Runs scripts. */
void push_function(lua_State *L, lua_CFunction function);

/* The address of the metatable of the userdata at `index`, or nullptr. */
static inline const void *get_metatable_address(lua_State *L, int index) {
    if (!lua_getmetatable(L, index))
        return nullptr;
    const void *address = lua_topointer(L, -1);
    lua_pop(L, 1);
    return address;
}

const char *get_key_name(Key key);

static inline void push_key(lua_State *L, Key key) {
    lua_rawgeti(L, UPVALUE_KEYS, (lua_Integer)key + 1);
}

/* The Key whose name is the value at `index`, or KEY_COUNT. */
Key find_key(lua_State *L, const Binding *binding, int index);

/* Pushes the table for UPVALUE_KEYS. */
void intern_keys(lua_State *L, Binding *binding);

/* Raises "bullet3d.<namespace>.<function>: <message>". The format is that of printf. */
[[noreturn, gnu::format(printf, 2, 3)]] void raise_error(lua_State *L, const char *format, ...);

/* Raises error->message. */
[[noreturn]] static inline void raise_failure(lua_State *L, const Error *error) {
    raise_error(L, "%s", error->message);
}

#endif
