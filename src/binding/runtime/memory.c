#include "binding/runtime/memory.h"

#include <stdckdint.h>

#include "binding/runtime/handle.h"
#include "binding/runtime/registry.h"

/* The minimum growth of native memory, in bytes, that triggers a collection. */
static constexpr size_t MIN_COLLECTION_GROWTH = (size_t)16 << 20;

/* Lua skips a finalizer that it has no memory to call, and those of values made while the state closes. So guards live
 * outside its heap, in a list that close_binding frees. */
struct Guard {
    Guard *next, *previous;
    GuardRelease *release;
    max_align_t contents[];
};

static void reserve_stack(lua_State *L) {
    pad_arguments(L);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
}

void *push_scratch(lua_State *L, size_t count, size_t item_size) {
    size_t size;
    if (ckd_mul(&size, count, item_size))
        raise_error(L, "not enough memory");
    reserve_stack(L);
    return lua_newuserdatauv(L, size, 0);
}

void *push_scratch_for(lua_State *L, size_t (*count)(lua_State *L), size_t item_size) {
    for (size_t capacity = count(L);;) {
        void *items = push_scratch(L, capacity, item_size);
        size_t required_count = count(L);
        if (required_count <= capacity)
            return items;
        lua_pop(L, 1);
        capacity = 2 * required_count;
    }
}

void *guard_attach(lua_State *L, Guard **member, size_t size, GuardRelease *release) {
    Binding *binding = get_binding(L);
    if (binding->closed)
        raise_error(L, "the Lua state is closing");
    Guard *guard = calloc(1, sizeof *guard + size);
    if (!guard)
        raise_error(L, "not enough memory");
    guard->release = release;
    guard->next = binding->guards;
    if (guard->next)
        guard->next->previous = guard;
    binding->guards = *member = guard;
    return guard->contents;
}

static void free_guard(Binding *binding, Guard *guard) {
    if (guard == binding->guards)
        binding->guards = guard->next;
    else
        guard->previous->next = guard->next;
    if (guard->next)
        guard->next->previous = guard->previous;
    guard->release(guard->contents);
    free(guard);
}

void guard_detach(Binding *binding, Guard **member) {
    if (*member && !binding->closed)
        free_guard(binding, *member);
    *member = nullptr;
}

void *push_guard(lua_State *L, size_t size, GuardRelease *release) {
    reserve_stack(L);
    Guard **member = (Guard **)push_zeroed_handle(L, HANDLE_GUARD, sizeof(Guard *), 0);
    return guard_attach(L, member, size, release);
}

static void release_mesh(void *mesh) {
    mesh_free(mesh);
}

Mesh *push_mesh_guard(lua_State *L) {
    return push_guard(L, sizeof(Mesh), release_mesh);
}

void release_guard(lua_State *L, int index) {
    guard_detach(get_binding(L), (Guard **)lua_touserdata(L, index));
}

static int finalize_guard(lua_State *L) {
    if (test_handle(L, get_binding(L), 1, HANDLE_GUARD))
        release_guard(L, 1);
    return 0;
}

int close_binding(lua_State *L) {
    Binding *binding = get_binding(L);
    binding->closed = true;
    while (binding->guards)
        free_guard(binding, binding->guards);
    if (binding->statistics)
        geometry_statistics_release(binding->statistics);
    binding->statistics = nullptr;
    return 0;
}

static size_t get_native_bytes(const Binding *binding) {
    return binding->closed ? 0 : binding->world_bytes + binding->statistics->bytes;
}

/* The cost of a collection is proportional to Lua's heap, so it is amortized once `growth` reaches the heap size. It
 * must be a full collection: in generational mode, minor collections never free a world in the old generation. */
void collect_if_due(lua_State *L) {
    Binding *binding = get_binding(L);
    size_t in_use = get_native_bytes(binding);
    if (in_use < binding->baseline_bytes)
        binding->baseline_bytes = in_use;
    size_t growth = in_use - binding->baseline_bytes;
    if (growth < MIN_COLLECTION_GROWTH || growth < binding->baseline_bytes)
        return;
    if (lua_gc(L, LUA_GCISRUNNING) != 1 || growth < (size_t)lua_gc(L, LUA_GCCOUNT) * 1024)
        return;
    binding->baseline_bytes = in_use;
    lua_gc(L, LUA_GCCOLLECT);
    binding->baseline_bytes = get_native_bytes(binding);
}

void open_guards(lua_State *L) {
    static const luaL_Reg METAMETHODS[] = {{"__gc", finalize_guard}, {nullptr, nullptr}};
    add_metamethods(L, HANDLE_GUARD, METAMETHODS);
}
