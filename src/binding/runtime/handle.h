/*
 * Handles: the userdata that scripts hold for worlds, entities and geometry.
 *
 * A world has a handle cache: a table with the world's handle at 0 and each entity's handle at the index of its id. The
 * cache is the first user value of all those handles, so each keeps the others alive. A `handle_index` parameter is the
 * absolute stack index of any of them, live or dead, whose type has been checked: usually 1.
 *
 * test_* return nullptr for anything but a live handle of the type. check_* raise instead. edit_* also raise while the
 * world is stepping, and are for every function that changes it. None of them runs scripts, and the returned pointer is
 * valid until a script runs.
 */
#ifndef BINDING_RUNTIME_HANDLE_H
#define BINDING_RUNTIME_HANDLE_H

#include "binding/runtime/memory.h"
#include "physics/state/world.h"

typedef struct WorldHandle WorldHandle;

typedef struct Handle {
    WorldHandle *owner;
    EntityId id;           /* zeroed in a world's own handle */
    const char *label;     /* from EntityText */
    lua_Integer owner_key; /* of a shape; 0 while it has no owner */
} Handle;

struct WorldHandle {
    Handle handle;
    World *world; /* nullptr once it is destroyed */
    Guard *guard;
    size_t bytes;                /* its contribution to Binding.world_bytes */
    uint32_t handle_cache_count; /* the cache has a handle or false at each index up to this */
    bool planar;
    bool has_targets;        /* a shape has been given a callback target */
    bool is_busy;            /* a step is running its substep callback or queueing its events, and so is not finished */
    bool abandoned;          /* it was finalized in mid-step, and the step is to destroy it */
    lua_Integer image_epoch; /* see binding/snapshot/handle_image.c */
    uint32_t restore_count;
    lua_Integer delivered_count, queued_count; /* indices into WORLD_DELIVERIES */
};

/* The user values of handles. All but HANDLE_CACHE are cleared when the entity's id is released or the world is
 * destroyed. Setting one allocates nothing. */
enum { HANDLE_CACHE = 1 };
enum {
    WORLD_IDS = 2,
    WORLD_DELIVERIES,
    WORLD_CASTS,
    WORLD_BATCH_BUFFER,
    WORLD_SUBSTEP_CALLBACK,
    WORLD_HANDLE_IMAGE,
    WORLD_VALUE_COUNT = WORLD_HANDLE_IMAGE
};
enum { STATE_HANDLE_IMAGE = 2, STATE_CASTS, STATE_SUBSTEP_CALLBACK, STATE_VALUE_COUNT = STATE_SUBSTEP_CALLBACK };
enum { OBJECT_USER_DATA = 2, OBJECT_ID, OBJECT_VALUE_COUNT = OBJECT_ID };
enum { SLOT_USER_DATA = 2, SLOT_OWNER_USER_DATA, SLOT_CALLBACK_TARGET, SLOT_VALUE_COUNT = SLOT_CALLBACK_TARGET };

/* Snapshots and serialized worlds hold all user values of entities, under these numbers, which must never change. */
enum { MAX_ENTITY_VALUE_COUNT = SLOT_VALUE_COUNT };

/* The userdata at `index` if it is of this type, live or dead, else nullptr. */
static inline void *test_handle(lua_State *L, const Binding *binding, int index, int type) {
    void *handle = lua_touserdata(L, index);
    return handle && get_metatable_address(L, index) == binding->metatables[type] ? handle : nullptr;
}

/* Raises the error for argument `index`, which is not a live handle of `type`. */
[[noreturn]] void raise_bad_handle(lua_State *L, int index, int type);

/* Unlike the other check_*, this accepts a dead handle. */
static inline void *check_handle(lua_State *L, int index, int type) {
    void *handle = test_handle(L, get_binding(L), index, type);
    if (!handle)
        raise_bad_handle(L, index, type);
    return handle;
}

/* Call before raising another error. Raises if argument 1 is a namespace table, as in `bullet3d.world:create()`. */
void reject_namespace_as_self(lua_State *L);

/* "collision_object" and "collision object". */
const char *get_handle_name(int type);
const char *get_handle_noun(int type);
int get_handle_value_count(int type);

/* Pushes a zeroed userdata with the metatable of `type`. Runs scripts. */
void *push_zeroed_handle(lua_State *L, int type, size_t size, int value_count);

static inline void check_not_stepping(lua_State *L, const World *world) {
    if (world->stepping)
        raise_error(L, "cannot change a world while it is stepping");
}

/* Raises unless `entity`, which came from the argument called `name`, is in `world`. */
void check_same_world(lua_State *L, const World *world, const Entity *entity, const char *name);

/* Whether the first argument is the handle of a planar world, or of something in one. */
bool call_is_planar(lua_State *L);

/* Worlds */

static inline World *resolve_world(const Binding *binding, const Handle *handle) {
    return handle && handle->owner && !binding->closed ? handle->owner->world : nullptr;
}

static inline World *test_world(lua_State *L, int index) {
    const Binding *binding = get_binding(L);
    return resolve_world(binding, test_handle(L, binding, index, HANDLE_WORLD));
}

static inline World *check_world(lua_State *L, int index) {
    World *world = test_world(L, index);
    if (!world)
        raise_bad_handle(L, index, HANDLE_WORLD);
    return world;
}

static inline World *edit_world(lua_State *L, int index) {
    World *world = check_world(L, index);
    check_not_stepping(L, world);
    return world;
}

static inline WorldHandle *get_handle_owner(lua_State *L, int handle_index) {
    return ((Handle *)lua_touserdata(L, handle_index))->owner;
}

/* For the calls that need a world between steps, and so also raise in its substep callback. */
static inline World *check_idle_world(lua_State *L, int index) {
    World *world = check_world(L, index);
    if (world->stepping || get_handle_owner(L, index)->is_busy)
        raise_error(L, "cannot be called on a world while it is stepping");
    return world;
}

/* nullptr once it is destroyed. With entity_find, this resolves native pointers again after scripts have run. */
static inline World *get_handle_world(lua_State *L, int handle_index) {
    return resolve_world(get_binding(L), lua_touserdata(L, handle_index));
}

/* Pushes the handle of the world of the handle at `handle_index`. Runs no script. */
void push_world(lua_State *L, int handle_index);

/* Pushes the handle of a new world. Runs scripts. */
void push_new_world(lua_State *L, const WorldDef *def);

/* Destroys the world whose own handle is at `index`, if it is alive. It must not be stepping. */
void destroy_world(lua_State *L, int index);

/* Call after destroying entities: evicts the handles of released ids, clears their user values, and updates
 * Binding.world_bytes. Never raises, and runs no script. */
void release_dead_handles(lua_State *L, int handle_index);

/* Removes the handle of the entity `index`, if there is one, from the handle cache at `cache`, which is on top of the
 * stack, and clears its user values. Allocates nothing. */
void evict_from_cache(lua_State *L, int cache, uint32_t index);

/* Call with each change of a user value or the owner key of a live entity's handle, so that snapshots record it. */
static inline void mark_handle_modified(const Entity *entity) {
    entity_set_add(entity->world->entities.modified_handles, entity->id.index);
}

/* Pushes the object whose id is the string at `id`, or nil, from the live world whose own handle is at `world`. */
void push_object_by_id(lua_State *L, int world, int id);

/* Entities */

static inline Entity *test_entity(lua_State *L, int index, EntityKind kind) {
    const Binding *binding = get_binding(L);
    const Handle *handle = test_handle(L, binding, index, (int)kind);
    const World *world = resolve_world(binding, handle);
    return world ? entity_find(&world->entities, handle->id) : nullptr;
}

static inline Entity *check_entity(lua_State *L, int index, EntityKind kind) {
    Entity *entity = test_entity(L, index, kind);
    if (!entity)
        raise_bad_handle(L, index, (int)kind);
    return entity;
}

static inline Entity *edit_entity(lua_State *L, int index, EntityKind kind) {
    Entity *entity = check_entity(L, index, kind);
    check_not_stepping(L, entity->world);
    entity_mark_modified_unlogged(entity);
    return entity;
}

static inline Object *check_object(lua_State *L, int index) {
    return (Object *)check_entity(L, index, ENTITY_OBJECT);
}
static inline Object *edit_object(lua_State *L, int index) {
    return (Object *)edit_entity(L, index, ENTITY_OBJECT);
}
static inline Slot *check_slot(lua_State *L, int index) {
    return (Slot *)check_entity(L, index, ENTITY_SLOT);
}
static inline Slot *edit_slot(lua_State *L, int index) {
    return (Slot *)edit_entity(L, index, ENTITY_SLOT);
}

/* A body is an object that is not a trigger. */
static inline Object *check_body(lua_State *L, int index) {
    Object *object = check_object(L, index);
    if (object->type == OBJECT_TRIGGER)
        raise_error(L, "Expected a Bullet rigid body as argument #%d, got a trigger", index);
    return object;
}
static inline Object *edit_body(lua_State *L, int index) {
    Object *object = check_body(L, index);
    check_not_stepping(L, object->entity.world);
    entity_mark_modified_unlogged(&object->entity);
    return object;
}

/* Pushes the one handle of an entity of the world of the handle at `handle_index`, creating it on first use. The
 * entity, and the world, may have been destroyed since the id was copied: the handle is then dead. Runs scripts. */
void push_entity(lua_State *L, int handle_index, EntityKind kind, EntityId id);

/* Pushes the handle only if it is in the cache, and otherwise nothing. Runs no script. */
bool push_known_entity(lua_State *L, int handle_index, EntityId id);

/*
 * To create an entity and return its handle, so that running out of memory leaves nothing behind:
 *
 *     int blank = push_blank_handle(L, ENTITY_MOVER);   // runs scripts
 *     World *world = edit_world(L, 1);
 *     reserve_handles(L, 1, 3);                         // the mover, its object and its slot; can raise
 *     Mover *mover = mover_create(world, &def, &error);
 *     if (!mover)
 *         raise_failure(L, &error);
 *     bind_handle(L, blank, 1, &mover->entity);         // cannot fail
 *     return 1;
 */
int push_blank_handle(lua_State *L, EntityKind kind);
void reserve_handles(lua_State *L, int handle_index, size_t new_entity_count);
void bind_handle(lua_State *L, int blank, int handle_index, const Entity *entity);

/* Generic methods for the namespace of any kind of entity. */
int entity_is_valid(lua_State *L);
int entity_get_world(lua_State *L);

/* What `tostring` gives for a kind: "Bullet3D.bullet3d_<kind>(<label>) = <address> <description>". Either function may
 * be nullptr. A dead handle keeps its label, which must be static, and is described as "(destroyed)". */
typedef struct EntityText {
    const char *(*label)(const Entity *entity);
    void (*describe)(const Entity *entity, char *text, size_t size);
} EntityText;

/* For openers. `text` must be static. */
static inline void set_entity_text(lua_State *L, EntityKind kind, const EntityText *text) {
    get_binding(L)->texts[kind] = text;
}

/* Geometry */

typedef struct GeometryHandle {
    Guard *guard;
    Geometry **geometry; /* the guard's contents */
} GeometryHandle;

static inline Geometry *resolve_geometry(const Binding *binding, const GeometryHandle *handle) {
    return handle && handle->guard && !binding->closed ? *handle->geometry : nullptr;
}

static inline Geometry *test_geometry(lua_State *L, int index) {
    const Binding *binding = get_binding(L);
    return resolve_geometry(binding, test_handle(L, binding, index, HANDLE_GEOMETRY));
}

static inline Geometry *check_geometry(lua_State *L, int index) {
    Geometry *geometry = test_geometry(L, index);
    if (!geometry)
        raise_bad_handle(L, index, HANDLE_GEOMETRY);
    return geometry;
}

/* Pushes an empty geometry handle, and returns the address at which to store the reference that it will own. Runs
 * scripts, so call it before retaining the geometry. While it is on the stack and no script has it, it keeps the
 * geometry alive. */
Geometry **push_geometry_handle(lua_State *L);

/* Drops the reference of the geometry handle at `index`, if it has one. */
void release_geometry_handle(lua_State *L, int index);

#endif
