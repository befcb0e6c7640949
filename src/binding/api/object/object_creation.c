/*
 * The calls that create objects and shapes. Each first reads all arguments and allocates every Lua value. Only then
 * does it retain geometry and change the world, and from there on nothing runs a script or allocates in Lua.
 */
#include "binding/definitions/object_definition.h"
#include "binding/runtime/flat_array.h"
#include "binding/runtime/registry.h"

/* An entry that has been read. */
typedef struct PendingEntry {
    GeometrySource source;
    lua_Integer handle; /* the index of its blank handle in `references`, or 0 where it needs none */
} PendingEntry;

typedef struct Entries {
    uint32_t count;
    SlotDef *defs;
    PendingEntry *pending;
    int references; /* the stack index of an array of the values that they depend on */
    lua_Integer reference_count;
    SlotDef single_def; /* inline storage for a count of 1 */
    PendingEntry single_pending;
} Entries;

static void open_entries(lua_State *L, Entries *entries, uint32_t count) {
    entries->count = count;
    entries->defs = count <= 1 ? &entries->single_def : push_scratch(L, count, sizeof *entries->defs);
    entries->pending = count <= 1 ? &entries->single_pending : push_scratch(L, count, sizeof *entries->pending);
    lua_createtable(L, 2, 0);
    entries->references = lua_gettop(L);
    entries->reference_count = 0;
}

/* Reads an entry, and moves the userdata that it leaves on the stack to `references`: the stack is too small for
 * those of a large compound. */
static void read_one_entry(Input input, const ObjectFields *object, Entries *entries, uint32_t index) {
    lua_State *L = input.L;
    PendingEntry *pending = &entries->pending[index];
    Entry entry;
    entry.values = object->values;
    entries->defs[index] = object->slot;
    read_entry(input, &entries->defs[index], &entry);
    pending->source = entry.source;
    pending->handle = 0;
    if (has_script_values(&entry.values)) {
        store_script_values(L, push_blank_handle(L, ENTITY_SLOT), 1, &entry.values);
        pending->handle = entries->reference_count + 1;
    }
    while (lua_gettop(L) > entries->references) {
        if (lua_type(L, -1) == LUA_TUSERDATA)
            lua_rawseti(L, entries->references, ++entries->reference_count);
        else
            lua_pop(L, 1);
    }
}

static void read_shapes(Input shape, Input shapes, ObjectFields *object, Entries *entries) {
    object->def.compound = is_given(shapes);
    open_entries(shape.L, entries, is_given(shapes) ? read_length(shapes, MAX_SLOTS, "shapes") : 1);
    if (is_given(shape)) {
        read_one_entry(shape, object, entries, 0);
        return;
    }
    if (entries->count == 0) {
        lua_pushnil(shape.L);
        if (lua_next(shape.L, shapes.index))
            raise_input(shapes, "must be an array of shapes, got a table with named fields; did you mean 'shape'?");
    }
    for (uint32_t i = 0; i < entries->count; i++)
        read_one_entry(element(&shapes, i + 1), object, entries, i);
}

static void release_geometries(const Entries *entries, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        geometry_release(entries->defs[i].geometry);
}

/* Retains the geometry of every entry, or of none. */
static bool retain_geometries(const Binding *binding, const Entries *entries, Error *error) {
    for (uint32_t i = 0; i < entries->count; i++) {
        entries->defs[i].geometry = source_geometry(binding, &entries->pending[i].source, error);
        if (!entries->defs[i].geometry) {
            error_prefix(error, "shape %u: ", i + 1);
            release_geometries(entries, i);
            return false;
        }
    }
    return true;
}

/* Sets the id to the value on top, which it pops, in the world of the handle at 1. */
static void set_id(lua_State *L, int id) {
    push_world(L, 1);
    lua_getiuservalue(L, -1, WORLD_IDS);
    lua_pushvalue(L, id);
    lua_pushvalue(L, -4);
    lua_rawset(L, -3);
    lua_pop(L, 3);
}

/* The last step that can raise: fills the blank handle of an object with `slot_count` shapes, and claims its id. */
static void prepare_object(lua_State *L, const ObjectFields *object, int blank, uint32_t slot_count) {
    reserve_handles(L, 1, 1 + (size_t)slot_count);
    if (object->user_data) {
        lua_pushvalue(L, object->user_data);
        lua_setiuservalue(L, blank, OBJECT_USER_DATA);
    }
    if (!object->id)
        return;
    push_world(L, 1);
    push_object_by_id(L, lua_gettop(L), object->id);
    if (!lua_isnil(L, -1))
        raise_error(L, "the world already has an object with the id \"%.200s\"", lua_tostring(L, object->id));
    lua_pop(L, 2);
    lua_pushvalue(L, object->id);
    lua_setiuservalue(L, blank, OBJECT_ID);
    lua_pushvalue(L, blank);
    set_id(L, object->id);
}

[[noreturn]] static void raise_creation_failure(lua_State *L, const ObjectFields *object, const Error *error) {
    if (object->id) {
        lua_pushnil(L);
        set_id(L, object->id);
    }
    raise_failure(L, error);
}

/* Pushes the Lua values of the shape whose handle is at `index`. */
static ScriptValues push_script_values(lua_State *L, int index) {
    ScriptValues values = {};
    for (int value = SLOT_USER_DATA; value <= SLOT_VALUE_COUNT; value++)
        if (lua_getiuservalue(L, index, value) != LUA_TNIL)
            values.indices[value] = lua_gettop(L);
    return values;
}

/* Reads argument 2. `object->def.slots` points into `entries`. */
static void read_object_definition(lua_State *L, ObjectFields *object, Entries *entries) {
    check_world(L, 1);
    *object = (ObjectFields){.def = make_object_def(), .slot = make_slot_def(nullptr)};
    Fields fields;
    open_fields(&fields, argument(L, 2, "definition"));
    Input shape = field(&fields, KEY_shape), shapes = field(&fields, KEY_shapes);
    read_object_fields(&fields, object);
    reject_unknown_fields(&fields);
    if (is_given(shape) == is_given(shapes))
        raise_input(fields.input, "must have either 'shape' or 'shapes', got %s", is_given(shape) ? "both" : "neither");
    read_shapes(shape, shapes, object, entries);
    object->def.slots = entries->defs;
    object->def.slot_count = entries->count;
}

static int create_object(lua_State *L) {
    ObjectFields object;
    Entries entries;
    read_object_definition(L, &object, &entries);
    int blank = push_blank_handle(L, ENTITY_OBJECT);

    World *world = edit_world(L, 1);
    prepare_object(L, &object, blank, entries.count);
    Error error;
    const Object *created = nullptr;
    if (retain_geometries(get_binding(L), &entries, &error)) {
        created = object_create(world, &object.def, &error);
        release_geometries(&entries, entries.count);
    }
    if (!created)
        raise_creation_failure(L, &object, &error);
    bind_handle(L, blank, 1, &created->entity);
    for (uint32_t i = 0; i < entries.count; i++) {
        if (entries.pending[i].handle) {
            lua_rawgeti(L, entries.references, entries.pending[i].handle);
            bind_handle(L, blank + 1, 1, &object_get_slot(created, i)->entity);
            lua_pop(L, 1);
        }
    }
    return 1;
}

/* Pushes an array with a copy of each blank shape handle of `entries` for each of `object_count` objects. */
static int push_slot_handles(lua_State *L, const Entries *entries, uint32_t object_count) {
    lua_newtable(L);
    int handles = lua_gettop(L);
    lua_Integer handle_count = 0;
    for (uint32_t i = 0; i < entries->count; i++) {
        if (!entries->pending[i].handle)
            continue;
        lua_rawgeti(L, entries->references, entries->pending[i].handle);
        ScriptValues values = push_script_values(L, handles + 1);
        for (uint32_t k = 0; k < object_count; k++) {
            store_script_values(L, push_blank_handle(L, ENTITY_SLOT), 1, &values);
            lua_rawseti(L, handles, ++handle_count);
        }
        lua_settop(L, handles);
    }
    return handles;
}

/* Pushes an array of `count` blank object handles. */
static int push_object_handles(lua_State *L, const ObjectFields *object, uint32_t count) {
    lua_createtable(L, (int)count, 0);
    int handles = lua_gettop(L);
    for (uint32_t i = 0; i < count; i++) {
        int blank = push_blank_handle(L, ENTITY_OBJECT);
        if (object->user_data) {
            lua_pushvalue(L, object->user_data);
            lua_setiuservalue(L, blank, OBJECT_USER_DATA);
        }
        lua_rawseti(L, handles, i + 1);
    }
    return handles;
}

static void bind_listed_handle(lua_State *L, int handles, lua_Integer position, const Entity *entity) {
    lua_rawgeti(L, handles, position);
    bind_handle(L, lua_gettop(L), 1, entity);
    lua_pop(L, 1);
}

static int create_objects(lua_State *L) {
    ObjectFields object;
    Entries entries;
    read_object_definition(L, &object, &entries);
    if (object.id)
        raise_input(argument(L, 2, "definition"), "must have no 'id', which is unique to one object");
    Input numbers = argument(L, 3, "transforms");
    uint32_t length = read_length(numbers, MAX_ELEMENTS, "numbers"), count = length / TRANSFORM_NUMBERS;
    if (length % TRANSFORM_NUMBERS != 0)
        raise_input(numbers, "must have 7 numbers for each object (position, rotation), got %u numbers", length);
    Transform *transforms = push_scratch(L, count, sizeof(Transform) + sizeof(Object *));
    Object **created = (Object **)(void *)(transforms + count);
    for (uint32_t i = 0; i < count; i++)
        transforms[i] = read_flat_transform(&numbers, TRANSFORM_NUMBERS * i);
    int slot_handles = push_slot_handles(L, &entries, count), handles = push_object_handles(L, &object, count);

    World *world = edit_world(L, 1);
    reserve_handles(L, 1, count * (1 + (size_t)entries.count));
    Error error;
    if (!retain_geometries(get_binding(L), &entries, &error))
        raise_failure(L, &error);
    bool succeeded = object_create_batch(world, &object.def, transforms, count, created, &error);
    release_geometries(&entries, entries.count);
    if (!succeeded) {
        release_dead_handles(L, 1);
        raise_failure(L, &error);
    }
    for (uint32_t k = 0; k < count; k++)
        bind_listed_handle(L, handles, k + 1, &created[k]->entity);
    lua_Integer position = 0;
    for (uint32_t i = 0; i < entries.count; i++)
        for (uint32_t k = 0; entries.pending[i].handle && k < count; k++)
            bind_listed_handle(L, slot_handles, ++position, &object_get_slot(created[k], i)->entity);
    return 1;
}

static int add_shape(lua_State *L) {
    check_object(L, 1);
    SlotDef def = make_slot_def(nullptr);
    Entry entry = {};
    read_entry(argument(L, 2, "entry"), &def, &entry);
    int blank = push_blank_handle(L, ENTITY_SLOT);

    Object *object = edit_object(L, 1);
    reserve_handles(L, 1, 1);
    Error error;
    def.geometry = source_geometry(get_binding(L), &entry.source, &error);
    const Slot *slot = def.geometry ? slot_create(object, &def, &error) : nullptr;
    geometry_release(def.geometry);
    if (!slot)
        raise_failure(L, &error);
    store_script_values(L, blank, 1, &entry.values);
    bind_handle(L, blank, 1, &slot->entity);
    return 1;
}

static int detach(lua_State *L) {
    pad_arguments(L);
    ObjectFields object = {};
    object.def = slot_make_detached_def(check_slot(L, 1), &object.slot);
    object.values = push_script_values(L, 1);
    Fields fields;
    open_optional_fields(&fields, argument(L, 2, "definition"));
    read_object_fields(&fields, &object);
    reject_unknown_fields(&fields);
    int blank_slot = push_blank_handle(L, ENTITY_SLOT);
    int blank = push_blank_handle(L, ENTITY_OBJECT);

    Slot *slot = edit_slot(L, 1);
    check_owner_key(L, 3);
    object.slot.geometry = slot->geometry; /* a script may have replaced the one that was there */
    prepare_object(L, &object, blank, 1);
    Error error;
    const Object *created = slot_detach(slot, &object.def, &error);
    if (!created)
        raise_creation_failure(L, &object, &error);
    store_script_values(L, blank_slot, 1, &object.values);
    ((Handle *)lua_touserdata(L, blank_slot))->owner_key = ((Handle *)lua_touserdata(L, 1))->owner_key;
    bind_handle(L, blank_slot, 1, &object_get_slot(created, 0)->entity);
    bind_handle(L, blank, 1, &created->entity);
    release_dead_handles(L, 1);
    return 1;
}

void open_object_creation(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "create_object", create_object);
    add_method(L, NAMESPACE_WORLD, "create_objects", create_objects);
    add_method(L, NAMESPACE_COLLISION_OBJECT, "add_shape", add_shape);
    add_method(L, NAMESPACE_SHAPE, "detach", detach);
}
