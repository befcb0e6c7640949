/* world.deserialize. No script can reach the new world until it is returned, so `decode` cannot disturb it. */
#include <string.h>

#include "binding/api/workers.h"
#include "binding/runtime/registry.h"
#include "binding/snapshot/lua_records.h"
#include "physics/world/snapshot/serialization.h"

/* WORLD first holds the argument `bytes`. VALUES is an array of the Lua values that have been read. */
enum { WORLD = 1, OPTIONS, BYTES, DECODE, GUARD = MAX_ARGUMENTS + 1, VALUES };

/* The contents of the guard: all the native memory that a Lua error must not leak. */
typedef struct Deserializer {
    RecordReader reader;
    LuaValueRecord value;
    CastRecord cast;
    uint32_t value_count;
} Deserializer;

typedef bool SectionReader(lua_State *L, Deserializer *deserializer, ByteSpan payload, Error *error);

static void release_deserializer(void *contents) {
    Deserializer *deserializer = contents;
    schema_free_record(&LUA_VALUE_SCHEMA, &deserializer->value);
    schema_free_record(&CAST_SCHEMA, &deserializer->cast);
    record_reader_free(&deserializer->reader);
}

/* Reuses `record`, a member of `deserializer`. */
static bool read_owned_record(Deserializer *deserializer, ByteSpan payload, const Schema *schema, void *record,
                              Error *error) {
    schema_free_record(schema, record);
    memset(record, 0, schema->size);
    return record_reader_read(&deserializer->reader, payload, schema, record, error);
}

static bool read_value(lua_State *L, Deserializer *deserializer, ByteSpan payload, Error *error) {
    LuaValueRecord *record = &deserializer->value;
    if (!read_owned_record(deserializer, payload, &LUA_VALUE_SCHEMA, record, error))
        return false;
    double number;
    store_item_bits(&number, sizeof number, record->bits);
    if (record->type == VALUE_BOOLEAN)
        lua_pushboolean(L, record->bits != 0);
    else if (record->type == VALUE_INTEGER)
        push_int64(L, (int64_t)record->bits);
    else if (record->type == VALUE_FLOAT)
        lua_pushnumber(L, number);
    else
        lua_pushlstring(L, record->bytes.count ? (const char *)record->bytes.items : "", record->bytes.count);
    if (record->type == VALUE_ENCODED) {
        if (lua_isnil(L, DECODE))
            return fail(error, "it was written by 'encode', and needs the option 'decode'");
        lua_pushvalue(L, DECODE);
        lua_insert(L, -2);
        lua_call(L, 1, 1);
    }
    lua_rawseti(L, VALUES, ++deserializer->value_count);
    return true;
}

static bool push_value(lua_State *L, const Deserializer *deserializer, uint32_t number, Error *error) {
    lua_rawgeti(L, VALUES, number);
    return number <= deserializer->value_count || fail(error, "the Lua value %u does not exist", number);
}

/* The id is on top of the stack. */
static bool register_object_id(lua_State *L, int handle, Error *error) {
    int id = lua_gettop(L);
    if (lua_type(L, id) != LUA_TSTRING)
        return fail(error, "an object's id is not a string");
    push_object_by_id(L, WORLD, id);
    if (!lua_isnil(L, -1))
        return fail(error, "two objects have the same id");
    lua_getiuservalue(L, WORLD, WORLD_IDS);
    lua_pushvalue(L, id);
    lua_pushvalue(L, handle);
    lua_rawset(L, -3);
    lua_settop(L, id);
    return true;
}

static bool check_callback_target(lua_State *L, Error *error) {
    get_handle_owner(L, WORLD)->has_targets = true;
    return lua_istable(L, -1) || lua_type(L, -1) == LUA_TUSERDATA ||
           fail(error, "a callback_target must be a table, got a %s", luaL_typename(L, -1));
}

static bool read_handle(lua_State *L, Deserializer *deserializer, ByteSpan payload, Error *error) {
    HandleRecord record = {};
    if (!record_reader_read(&deserializer->reader, payload, &HANDLE_SCHEMA, &record, error))
        return false;
    const EntityTable *table = &check_world(L, WORLD)->entities;
    EntityId id = {record.index, 1};
    if (id.index >= table->records.count || !(entity_find(table, id) || entity_id_is_retained(table, id)) ||
        push_known_entity(L, WORLD, id))
        return fail(error, "the entity index %u is invalid", id.index);
    EntityKind kind = table->records.items[id.index].kind;
    push_entity(L, WORLD, kind, id);
    int handle = lua_gettop(L);
    ((Handle *)lua_touserdata(L, handle))->owner_key = record.owner_key;
    for (int value = HANDLE_CACHE + 1; value <= get_handle_value_count((int)kind); value++) {
        if (!push_value(L, deserializer, record.values[value - HANDLE_CACHE - 1], error))
            return false;
        if (!lua_isnil(L, -1) &&
            ((kind == ENTITY_OBJECT && value == OBJECT_ID && !register_object_id(L, handle, error)) ||
             (kind == ENTITY_SLOT && value == SLOT_CALLBACK_TARGET && !check_callback_target(L, error))))
            return false;
        lua_setiuservalue(L, handle, value);
    }
    return true;
}

/* The request is on top of the stack. */
static bool set_cast_shape(lua_State *L, CastRequest *request, const CastRecord *record, Error *error) {
    *push_geometry_handle(L) = geometry_retain(record->geometry);
    lua_setiuservalue(L, -2, REQUEST_GEOMETRY);
    if (!get_kind_traits(record->geometry->def.kind)->convex)
        return fail(error, "its shape is not convex");
    if (!shape_init(&request->shape, record->geometry, transform_identity(), vec3_splat(1),
                    get_handle_owner(L, WORLD)->planar, error))
        return false;
    request->shape.transform = record->shape_transform;
    request->cast.shape = &request->shape;
    return true;
}

static bool read_cast(lua_State *L, Deserializer *deserializer, ByteSpan payload, Error *error) {
    CastRecord *record = &deserializer->cast;
    if (!read_owned_record(deserializer, payload, &CAST_SCHEMA, record, error) ||
        !push_value(L, deserializer, record->callback, error))
        return false;
    if (!lua_isfunction(L, -1))
        return fail(error, "its callback must be a function, got a %s", luaL_typename(L, -1));
    if (vec3_is_zero(record->path.translation) && vec3_is_zero(record->rotation_vector))
        return fail(error, "its translation is zero");
    QueryFilter filter = {.bits = record->filter,
                          .include_triggers = record->include_triggers,
                          .report_initial_overlaps = record->report_initial_overlaps,
                          .ignored_count = record->ignored_serials.count,
                          .ignored = record->ignored_serials.items};
    CastRequest *request = push_cast_request(L, lua_gettop(L), &filter, record->max_results);
    request->cast = (Cast){.path = record->path, .rotation_vector = record->rotation_vector};
    if (record->geometry && !set_cast_shape(L, request, record, error))
        return false;
    submit_cast_request(L);
    return true;
}

static bool read_sections(lua_State *L, Deserializer *deserializer, Section section, SectionReader *read_section,
                          const char *name, Error *error) {
    ByteSpan cursor = deserializer->reader.sections, payload;
    for (uint32_t number = 1; find_next_section(&cursor, section, &payload); number++) {
        if (!read_section(L, deserializer, payload, error)) {
            error_prefix(error, "%s %u: ", name, number);
            return false;
        }
        lua_settop(L, VALUES);
    }
    return true;
}

static bool read_world(lua_State *L, Deserializer *deserializer, Error *error) {
    World *world = check_world(L, WORLD);
    ByteSpan bytes;
    bytes.data = (const uint8_t *)lua_tolstring(L, BYTES, &bytes.size);
    if (!record_reader_open(&deserializer->reader, bytes, get_binding(L)->statistics, error) ||
        !world_deserialize(world, &deserializer->reader, error))
        return false;
    get_handle_owner(L, WORLD)->planar = world->settings.planar;
    release_dead_handles(L, WORLD);
    return read_sections(L, deserializer, SECTION_LUA_VALUE, read_value, "Lua value", error) &&
           read_sections(L, deserializer, SECTION_HANDLE, read_handle, "handle", error) &&
           read_sections(L, deserializer, SECTION_CAST, read_cast, "pending cast", error);
}

/* Sets DECODE, and returns the worker count. */
static uint32_t read_options(lua_State *L) {
    Fields fields;
    open_optional_fields(&fields, argument(L, OPTIONS, "options"));
    Input decode = field(&fields, KEY_decode);
    if (is_given(decode) && decode.type != LUA_TFUNCTION)
        raise_expected(decode, "a function");
    if (is_given(decode))
        lua_copy(L, decode.index, DECODE);
    uint32_t worker_count = read_worker_count_option(&fields);
    reject_unknown_fields(&fields);
    lua_settop(L, MAX_ARGUMENTS);
    return worker_count;
}

static int deserialize(lua_State *L) {
    size_t size;
    read_string(argument(L, WORLD, "bytes"), &size);
    lua_settop(L, OPTIONS);
    lua_pushvalue(L, WORLD);
    pad_arguments(L);
    uint32_t worker_count = read_options(L);
    WorldDef def = make_world_def();
    Deserializer *deserializer = push_guard(L, sizeof *deserializer, release_deserializer);
    lua_newtable(L);
    push_new_world(L, &def);
    lua_replace(L, WORLD);
    apply_worker_count(L, check_world(L, WORLD), worker_count);

    Error error;
    bool succeeded = read_world(L, deserializer, &error);
    release_guard(L, GUARD);
    lua_settop(L, WORLD);
    if (succeeded)
        return 1;
    destroy_world(L, WORLD);
    lua_pushnil(L);
    lua_pushfstring(L, "cannot deserialize the world: %s", error.message);
    return 2;
}

void open_deserialize(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"deserialize", deserialize}, {nullptr, nullptr}};
    add_functions(L, NAMESPACE_WORLD, FUNCTIONS);
}
