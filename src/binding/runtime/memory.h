/* Memory that a Lua error cannot leak, and garbage collection driven by native memory use. */
#ifndef BINDING_RUNTIME_MEMORY_H
#define BINDING_RUNTIME_MEMORY_H

#include "binding/runtime/context.h"

/* The maximum parameter count of any function. */
enum { MAX_ARGUMENTS = 8 };

/* Extends the stack to MAX_ARGUMENTS with nil, so that a value pushed later is not read as an argument. All helpers
 * that leave working values on the stack call this first. */
static inline void pad_arguments(lua_State *L) {
    if (lua_gettop(L) < MAX_ARGUMENTS)
        lua_settop(L, MAX_ARGUMENTS);
}

/* Pushes an uninitialised buffer for `count` items, which is valid while it stays on the stack. Runs scripts. */
void *push_scratch(lua_State *L, size_t count, size_t item_size);

/* The same, for a copy of something that scripts can change: on return the capacity is at least count(L). */
void *push_scratch_for(lua_State *L, size_t (*count)(lua_State *L), size_t item_size);

/* Frees what a guard's contents point to. It gets them zeroed if they were never filled, and must not call Lua. */
typedef void GuardRelease(void *contents);

/*
 * Pushes a guard and returns its contents: `size` zeroed bytes in which to keep native memory, such as an ARRAY of hits
 * or a Mesh, while Lua may raise. `release` is called exactly once: by release_guard, or else when the guard is
 * collected or the state closes. Runs scripts.
 */
void *push_guard(lua_State *L, size_t size, GuardRelease *release);

/* A guard for an empty Mesh. */
Mesh *push_mesh_guard(lua_State *L);

/* Releases the guard at `index` now. It stays on the stack. */
void release_guard(lua_State *L, int index);

/* The same, for a userdata that keeps a guard in a member of its own and detaches it in its __gc. Attaching can raise
 * but runs no script. Detaching leaves the member nullptr, and does nothing where it already is. */
typedef struct Guard Guard;
void *guard_attach(lua_State *L, Guard **member, size_t size, GuardRelease *release);
void guard_detach(Binding *binding, Guard **member);

/* The __gc of the Binding. */
int close_binding(lua_State *L);

/* Collects garbage if worlds and geometry have grown enough to amortize its cost. Runs scripts. */
void collect_if_due(lua_State *L);

#endif
