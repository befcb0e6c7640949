#include "binding/runtime/handle.h"

#include <stdio.h>
#include <string.h>

#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"

static const struct {
    const char *name, *noun;
    int value_count;
} TYPES[HANDLE_TYPE_COUNT] = {
    [ENTITY_OBJECT] = {"collision_object", "collision object", OBJECT_VALUE_COUNT},
    [ENTITY_SLOT] = {"shape", "shape", SLOT_VALUE_COUNT},
    [ENTITY_CONSTRAINT] = {"constraint", "constraint", HANDLE_CACHE},
    [ENTITY_SOFT_BODY] = {"soft_body", "soft body", HANDLE_CACHE},
    [ENTITY_MOVER] = {"mover", "mover", HANDLE_CACHE},
    [ENTITY_CHAIN] = {"chain", "chain", HANDLE_CACHE},
    [ENTITY_VEHICLE] = {"vehicle", "vehicle", HANDLE_CACHE},
    [HANDLE_WORLD] = {"world", "world", WORLD_VALUE_COUNT},
    [HANDLE_STATE] = {"state", "state", STATE_VALUE_COUNT},
    [HANDLE_GEOMETRY] = {"geometry", "geometry", 0},
    [HANDLE_GUARD] = {"guard", "guard", 0},
};

const char *get_handle_name(int type) {
    return TYPES[type].name;
}

const char *get_handle_noun(int type) {
    return TYPES[type].noun;
}

int get_handle_value_count(int type) {
    return TYPES[type].value_count;
}

void *push_zeroed_handle(lua_State *L, int type, size_t size, int value_count) {
    void *handle = lua_newuserdatauv(L, size, value_count);
    memset(handle, 0, size);
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_METATABLES + type);
    lua_setmetatable(L, -2);
    return handle;
}

void reject_namespace_as_self(lua_State *L) {
    if (!lua_istable(L, 1))
        return;
    luaL_checkstack(L, 3, nullptr);
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_MODULE);
    bool found = lua_rawequal(L, 1, -1);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        found = found || lua_rawequal(L, 1, -1);
    lua_pop(L, 1);
    if (found)
        raise_error(L, "argument #1 is a namespace: call its functions with a dot, and only a handle's with a colon");
}

void raise_bad_handle(lua_State *L, int index, int type) {
    const Binding *binding = get_binding(L);
    const char *noun = get_handle_noun(type);
    const void *handle = test_handle(L, binding, index, type);
    if (handle) {
        const char *reason = type == HANDLE_GEOMETRY                                  ? "it has been released"
                             : type == HANDLE_WORLD || resolve_world(binding, handle) ? "it has been destroyed"
                                                                                      : "its world has been destroyed";
        raise_error(L, "Invalid bullet3d %s handle (argument #%d): %s", noun, index, reason);
    }
    reject_namespace_as_self(L);
    char found[96];
    describe_value(L, index, found, sizeof found);
    bool is_receiver = index == 1 && type == lua_tointeger(L, UPVALUE_RECEIVER);
    raise_error(L, "argument #%d must be a %s, got %s%s", index, noun, found,
                is_receiver ? "; to call it as a method, use a colon" : "");
}

void check_same_world(lua_State *L, const World *world, const Entity *entity, const char *name) {
    if (entity->world != world)
        raise_error(L, "%s does not belong to this world", name);
}

bool call_is_planar(lua_State *L) {
    const Handle *handle = lua_touserdata(L, 1);
    if (!handle)
        return false;
    const Binding *binding = get_binding(L);
    const void *metatable = get_metatable_address(L, 1);
    for (int type = 0; type <= HANDLE_WORLD; type++)
        if (metatable == binding->metatables[type])
            return handle->owner && handle->owner->planar;
    return false;
}

void push_world(lua_State *L, int handle_index) {
    lua_getiuservalue(L, handle_index, HANDLE_CACHE);
    lua_rawgeti(L, -1, 0);
    lua_replace(L, -2);
}

/* A callback that closes the Lua state leaves its world in mid-step, where world_destroy is unsafe. */
static void release_world(void *contents) {
    World *world = *(World **)contents;
    if (world && !world->stepping)
        world_destroy(world);
}

static void update_world_bytes(Binding *binding, WorldHandle *owner) {
    size_t bytes = owner->world ? world_bytes(owner->world) : 0;
    binding->world_bytes += bytes - owner->bytes;
    owner->bytes = bytes;
}

void push_new_world(lua_State *L, const WorldDef *def) {
    collect_if_due(L);
    WorldHandle *owner = push_zeroed_handle(L, HANDLE_WORLD, sizeof *owner, WORLD_VALUE_COUNT);
    owner->handle.owner = owner;
    owner->planar = def->planar;
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, 0);
    lua_setiuservalue(L, -2, HANDLE_CACHE);
    lua_newtable(L);
    lua_setiuservalue(L, -2, WORLD_IDS);

    World **guarded = (World **)guard_attach(L, &owner->guard, sizeof(World *), release_world);
    Error error;
    owner->world = *guarded = world_create(def, &error);
    if (!owner->world)
        raise_failure(L, &error);
    update_world_bytes(get_binding(L), owner);
}

/* Clears the user values after HANDLE_CACHE, of the handle at the absolute `index`. */
static void clear_user_values(lua_State *L, int index) {
    int value = HANDLE_CACHE;
    do
        lua_pushnil(L);
    while (lua_setiuservalue(L, index, ++value));
}

static void remove_object_id(lua_State *L, int cache, int object) {
    lua_rawgeti(L, cache, 0);
    lua_getiuservalue(L, -1, WORLD_IDS);
    if (lua_getiuservalue(L, object, OBJECT_ID) == LUA_TSTRING) {
        lua_pushnil(L);
        lua_rawset(L, -3);
    }
}

/* Overwrites only keys that exist, which allocates nothing. */
void evict_from_cache(lua_State *L, int cache, uint32_t index) {
    if (lua_rawgeti(L, cache, index) == LUA_TUSERDATA) {
        int handle = cache + 1;
        if (test_handle(L, get_binding(L), handle, ENTITY_OBJECT))
            remove_object_id(L, cache, handle);
        clear_user_values(L, handle);
        lua_pushboolean(L, false);
        lua_rawseti(L, cache, index);
    }
    lua_settop(L, cache);
}

void destroy_world(lua_State *L, int index) {
    Binding *binding = get_binding(L);
    WorldHandle *owner = lua_touserdata(L, index);
    owner->world = nullptr;
    guard_detach(binding, &owner->guard);
    update_world_bytes(binding, owner);
    lua_getiuservalue(L, index, HANDLE_CACHE);
    for (int cache = lua_gettop(L); owner->handle_cache_count > 0; owner->handle_cache_count--)
        evict_from_cache(L, cache, owner->handle_cache_count);
    lua_pop(L, 1);
    clear_user_values(L, index);
}

void release_dead_handles(lua_State *L, int handle_index) {
    World *world = get_handle_world(L, handle_index);
    if (!world)
        return;
    lua_getiuservalue(L, handle_index, HANDLE_CACHE);
    int cache = lua_gettop(L);
    for (uint32_t index; (index = entity_take_released(world)) != 0;)
        evict_from_cache(L, cache, index);
    lua_pop(L, 1);
    update_world_bytes(get_binding(L), get_handle_owner(L, handle_index));
}

void push_object_by_id(lua_State *L, int world, int id) {
    lua_getiuservalue(L, world, WORLD_IDS);
    lua_pushvalue(L, id);
    /* A failed restore can leave false under an id. */
    if (lua_rawget(L, -2) == LUA_TBOOLEAN) {
        lua_pop(L, 1);
        lua_pushnil(L);
    }
    lua_replace(L, -2);
}

bool push_known_entity(lua_State *L, int handle_index, EntityId id) {
    lua_getiuservalue(L, handle_index, HANDLE_CACHE);
    lua_rawgeti(L, -1, id.index);
    const Handle *handle = lua_touserdata(L, -1);
    if (handle && handle->id.generation == id.generation) {
        lua_replace(L, -2);
        return true;
    }
    lua_pop(L, 2);
    return false;
}

int push_blank_handle(lua_State *L, EntityKind kind) {
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    collect_if_due(L);
    push_zeroed_handle(L, (int)kind, sizeof(Handle), TYPES[kind].value_count);
    return lua_gettop(L);
}

void reserve_handles(lua_State *L, int handle_index, size_t new_entity_count) {
    WorldHandle *owner = get_handle_owner(L, handle_index);
    size_t max_index = owner->world->entities.records.count + new_entity_count;
    lua_getiuservalue(L, handle_index, HANDLE_CACHE);
    for (; owner->handle_cache_count < max_index; owner->handle_cache_count++) {
        lua_pushboolean(L, false);
        lua_rawseti(L, -2, (lua_Integer)owner->handle_cache_count + 1);
    }
    lua_pop(L, 1);
}

static Handle *fill_handle(lua_State *L, int blank, int handle_index, EntityId id, bool add_to_cache) {
    Handle *handle = lua_touserdata(L, blank);
    handle->owner = get_handle_owner(L, handle_index);
    handle->id = id;
    lua_getiuservalue(L, handle_index, HANDLE_CACHE);
    if (add_to_cache) {
        lua_pushvalue(L, blank);
        lua_rawseti(L, -2, id.index);
    }
    lua_setiuservalue(L, blank, HANDLE_CACHE);
    return handle;
}

void bind_handle(lua_State *L, int blank, int handle_index, const Entity *entity) {
    Binding *binding = get_binding(L);
    Handle *handle = fill_handle(L, blank, handle_index, entity->id, true);
    const EntityText *text = binding->texts[entity_get_kind(entity)];
    handle->label = text && text->label ? text->label(entity) : nullptr;
    update_world_bytes(binding, handle->owner);
}

void push_entity(lua_State *L, int handle_index, EntityKind kind, EntityId id) {
    if (push_known_entity(L, handle_index, id))
        return;
    int blank = push_blank_handle(L, kind);
    if (push_known_entity(L, handle_index, id)) { /* a finalizer has created it during push_blank_handle */
        lua_replace(L, blank);
        return;
    }
    const World *world = get_handle_world(L, handle_index);
    if (world)
        reserve_handles(L, handle_index, 0);
    const Entity *entity = world ? entity_find(&world->entities, id) : nullptr;
    if (entity)
        bind_handle(L, blank, handle_index, entity);
    else
        fill_handle(L, blank, handle_index, id, world && entity_id_is_retained(&world->entities, id));
}

static EntityKind get_receiver_kind(lua_State *L) {
    return (EntityKind)lua_tointeger(L, UPVALUE_RECEIVER);
}

int entity_is_valid(lua_State *L) {
    lua_pushboolean(L, test_entity(L, 1, get_receiver_kind(L)) != nullptr);
    return 1;
}

int entity_get_world(lua_State *L) {
    check_entity(L, 1, get_receiver_kind(L));
    push_world(L, 1);
    return 1;
}

static int entity_to_string(lua_State *L) {
    const Binding *binding = get_binding(L);
    EntityKind kind = get_receiver_kind(L);
    const Handle *handle = check_handle(L, 1, (int)kind);
    char label[64] = "", description[256] = "";
    if (handle->label)
        (void)snprintf(label, sizeof label, "(%s)", handle->label);
    const Entity *entity = test_entity(L, 1, kind);
    const EntityText *text = binding->texts[kind];
    if (entity && text && text->describe)
        text->describe(entity, description, sizeof description);
    lua_pushfstring(L, "Bullet3D.bullet3d_%s%s = %p", get_handle_name((int)kind), label, (const void *)handle);
    if (!entity || description[0])
        lua_pushfstring(L, "%s %s", lua_tostring(L, -1), entity ? description : "(destroyed)");
    if (entity && kind == ENTITY_OBJECT && lua_getiuservalue(L, 1, OBJECT_ID) == LUA_TSTRING)
        lua_pushfstring(L, "%s, id \"%s\"", lua_tostring(L, -2), lua_tostring(L, -1));
    else if (entity && kind == ENTITY_OBJECT)
        lua_pop(L, 1);
    return 1;
}

static void release_reference(void *contents) {
    geometry_release(*(Geometry **)contents);
}

Geometry **push_geometry_handle(lua_State *L) {
    pad_arguments(L);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    collect_if_due(L);
    GeometryHandle *handle = push_zeroed_handle(L, HANDLE_GEOMETRY, sizeof *handle, 0);
    handle->geometry = (Geometry **)guard_attach(L, &handle->guard, sizeof(Geometry *), release_reference);
    return handle->geometry;
}

void release_geometry_handle(lua_State *L, int index) {
    GeometryHandle *handle = lua_touserdata(L, index);
    guard_detach(get_binding(L), &handle->guard);
}

static int reject_assignment(lua_State *L) {
    return luaL_error(L, "a %s has no fields to assign: call a setter, which bullet3d.help(handle) lists",
                      get_handle_noun((int)lua_tointeger(L, UPVALUE_RECEIVER)));
}

void open_handles(lua_State *L) {
    static const luaL_Reg READ_ONLY[] = {{"__newindex", reject_assignment}, {nullptr, nullptr}};
    for (int type = 0; type <= HANDLE_GEOMETRY; type++)
        add_metamethods(L, type, READ_ONLY);
    static const luaL_Reg METAMETHODS[] = {{"__tostring", entity_to_string}, {nullptr, nullptr}};
    for (int kind = 0; kind < ENTITY_KIND_COUNT; kind++)
        add_metamethods(L, kind, METAMETHODS);
}
