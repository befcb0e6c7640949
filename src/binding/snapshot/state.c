/* world.save_state, world.restore_state and world.get_state_hash. */
#include <inttypes.h>

#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"
#include "binding/snapshot/handle_image.h"
#include "physics/world/snapshot/snapshot.h"
#include "physics/world/snapshot/state_hash.h"

enum { WORLD = 1, STATE };

typedef struct StateHandle {
    Handle handle;
    Snapshot *snapshot; /* owned by the world; nullptr once it is released */
    bool is_saved;
} StateHandle;

static StateHandle *check_state(lua_State *L) {
    StateHandle *state = check_handle(L, STATE, HANDLE_STATE);
    if (state->handle.owner != get_handle_owner(L, WORLD))
        raise_error(L, "state (argument #%d) does not belong to this world", STATE);
    if (!state->snapshot)
        raise_bad_handle(L, STATE, HANDLE_STATE);
    return state;
}

static void push_new_state(lua_State *L) {
    collect_if_due(L);
    StateHandle *state = push_zeroed_handle(L, HANDLE_STATE, sizeof *state, STATE_VALUE_COUNT);
    World *world = check_idle_world(L, WORLD);
    lua_getiuservalue(L, WORLD, HANDLE_CACHE);
    lua_setiuservalue(L, -2, HANDLE_CACHE);
    state->handle.owner = get_handle_owner(L, WORLD);
    Error error;
    state->snapshot = snapshot_create(world, &error);
    if (!state->snapshot)
        raise_failure(L, &error);
}

static bool has_user_value(lua_State *L, int index, int value) {
    bool is_present = lua_getiuservalue(L, index, value) != LUA_TNIL;
    lua_pop(L, 1);
    return is_present;
}

/* Replaces the empty table at `copy` with nil if the user value is nil, and otherwise fills it with that array. Can
 * raise, but runs no script. */
static void copy_array_value(lua_State *L, int index, int value, int copy) {
    if (lua_getiuservalue(L, index, value) == LUA_TNIL) {
        lua_replace(L, copy);
        return;
    }
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++)
        lua_rawseti(L, copy, i);
    lua_pop(L, 2);
}

static int save_state(lua_State *L) {
    enum { CASTS = STATE + 1, IMAGE };
    check_idle_world(L, WORLD);
    lua_settop(L, STATE);
    if (lua_isnil(L, STATE)) {
        push_new_state(L);
        lua_replace(L, STATE);
    }
    check_state(L);
    /* A finalizer may submit the first cast while the image is made. */
    do {
        lua_settop(L, STATE);
        if (has_user_value(L, WORLD, WORLD_CASTS))
            lua_newtable(L);
        else
            lua_pushnil(L);
        push_handle_image(L);
    } while (lua_isnil(L, CASTS) && has_user_value(L, WORLD, WORLD_CASTS));

    World *world = check_idle_world(L, WORLD);
    StateHandle *state = check_state(L);
    copy_array_value(L, WORLD, WORLD_CASTS, CASTS);
    Error error;
    if (!snapshot_save(world, state->snapshot, &error))
        raise_failure(L, &error);
    state->is_saved = true;
    lua_setiuservalue(L, STATE, STATE_HANDLE_IMAGE);
    lua_setiuservalue(L, STATE, STATE_CASTS);
    lua_getiuservalue(L, WORLD, WORLD_SUBSTEP_CALLBACK);
    lua_setiuservalue(L, STATE, STATE_SUBSTEP_CALLBACK);
    release_dead_handles(L, WORLD);
    return 1;
}

static int restore_state(lua_State *L) {
    enum { CASTS = STATE + 1, IMAGE };
    check_idle_world(L, WORLD);
    check_state(L);
    lua_settop(L, STATE);
    do {
        lua_settop(L, STATE);
        if (has_user_value(L, STATE, STATE_CASTS))
            lua_newtable(L);
        else
            lua_pushnil(L);
    } while (lua_isnil(L, CASTS) && has_user_value(L, STATE, STATE_CASTS));

    World *world = check_idle_world(L, WORLD);
    const StateHandle *state = check_state(L);
    if (!state->is_saved)
        raise_error(L, "state (argument #%d) is empty, since save_state failed", STATE);
    copy_array_value(L, STATE, STATE_CASTS, CASTS);
    lua_getiuservalue(L, STATE, STATE_HANDLE_IMAGE);
    prepare_handle_image(L, IMAGE);
    Error error;
    if (!snapshot_restore(world, state->snapshot, &error))
        raise_failure(L, &error);
    apply_handle_image(L, IMAGE);
    lua_pushvalue(L, CASTS);
    lua_setiuservalue(L, WORLD, WORLD_CASTS);
    lua_getiuservalue(L, STATE, STATE_SUBSTEP_CALLBACK);
    lua_setiuservalue(L, WORLD, WORLD_SUBSTEP_CALLBACK);
    WorldHandle *owner = get_handle_owner(L, WORLD);
    owner->restore_count++;
    owner->delivered_count = owner->queued_count = 0; /* drops the callbacks of a step that is being undone */
    release_dead_handles(L, WORLD);
    return 0;
}

static int release_state(lua_State *L) {
    StateHandle *state = check_handle(L, 1, HANDLE_STATE);
    World *world = get_handle_world(L, 1);
    Snapshot *snapshot = state->snapshot;
    state->snapshot = nullptr;
    if (!world || !snapshot)
        return 0;
    for (int value = HANDLE_CACHE + 1; value <= STATE_VALUE_COUNT; value++) {
        lua_pushnil(L);
        lua_setiuservalue(L, 1, value);
    }
    if (!snapshot_destroy(world, snapshot)) {
        push_world(L, 1);
        discard_handle_image(L, lua_gettop(L));
    }
    return 0;
}

static int get_state_hash(lua_State *L) {
    uint64_t hash;
    Error error;
    if (!world_compute_state_hash(check_idle_world(L, WORLD), &hash, &error))
        raise_failure(L, &error);
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    lua_pushstring(L, digits);
    return 1;
}

void open_state(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"get_state_hash", get_state_hash},
        {"restore_state", restore_state},
        {"save_state", save_state},
        {nullptr, nullptr},
    };
    static const luaL_Reg METAMETHODS[] = {{"__close", release_state}, {"__gc", release_state}, {nullptr, nullptr}};
    add_methods(L, NAMESPACE_WORLD, METHODS);
    add_metamethods(L, HANDLE_STATE, METAMETHODS);
}
