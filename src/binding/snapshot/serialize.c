/* world.serialize. It writes the world and collects its Lua values with no script running, and calls `encode` last. */
#include <string.h>

#include "binding/runtime/registry.h"
#include "binding/snapshot/lua_records.h"
#include "physics/world/snapshot/serialization.h"

/* VALUES is an array of the Lua values to write, and NUMBERS maps each of them to its index there. */
enum { WORLD = 1, OPTIONS, ENCODE = MAX_ARGUMENTS + 1, WRITER, VALUES, NUMBERS };

typedef struct Serializer {
    lua_State *L;
    RecordWriter *writer;
    uint32_t value_count;
} Serializer;

static bool needs_encoding(lua_State *L, int index) {
    int type = lua_type(L, index);
    return type != LUA_TNIL && type != LUA_TBOOLEAN && type != LUA_TNUMBER && type != LUA_TSTRING;
}

/* Pops a value and returns its number. Numbers are never shared, since NaN is no key and 1.0 is the same key as 1. */
static uint32_t intern_value(Serializer *serializer) {
    lua_State *L = serializer->L;
    int value = lua_gettop(L);
    uint32_t number = 0;
    lua_pushvalue(L, value);
    if (lua_rawget(L, NUMBERS) != LUA_TNIL) {
        number = (uint32_t)lua_tointeger(L, -1);
    } else if (!lua_isnil(L, value)) {
        number = ++serializer->value_count;
        lua_pushvalue(L, value);
        lua_rawseti(L, VALUES, number);
        if (lua_type(L, value) != LUA_TNUMBER) {
            lua_pushvalue(L, value);
            lua_pushinteger(L, number);
            lua_rawset(L, NUMBERS);
        }
    }
    lua_settop(L, value - 1);
    return number;
}

/* The value is on top of the stack, and belongs to the handle at `handle`. */
[[noreturn]] static void raise_missing_encode(lua_State *L, int handle, EntityId id, EntityKind kind, int user_value) {
    static const char *const SLOT_VALUE_NAMES[] = {
        [SLOT_USER_DATA] = "user_data",
        [SLOT_OWNER_USER_DATA] = "owner_user_data",
        [SLOT_CALLBACK_TARGET] = "callback_target",
    };
    const char *type = luaL_typename(L, -1), *name = kind == ENTITY_SLOT ? SLOT_VALUE_NAMES[user_value] : "user_data";
    const Slot *slot = kind == ENTITY_SLOT ? (const Slot *)entity_find(&check_world(L, WORLD)->entities, id) : nullptr;
    char prefix[32] = "";
    if (slot) {
        (void)snprintf(prefix, sizeof prefix, "shape %u of ", slot_get_index(slot) + 1);
        push_entity(L, WORLD, ENTITY_OBJECT, slot_get_object(slot)->entity.id);
        handle = lua_gettop(L);
    }
    raise_error(L, "the %s of %s%s is a %s, which needs the option 'encode'", name, prefix,
                luaL_tolstring(L, handle, nullptr), type);
}

/* The handle is on top of the stack. */
static void write_handle(Serializer *serializer, EntityKind kind) {
    lua_State *L = serializer->L;
    int handle = lua_gettop(L);
    const Handle *contents = lua_touserdata(L, handle);
    HandleRecord record = {.index = contents->id.index, .owner_key = contents->owner_key};
    bool is_empty = record.owner_key == 0;
    for (int value = HANDLE_CACHE + 1; value <= get_handle_value_count((int)kind); value++) {
        is_empty &= lua_getiuservalue(L, handle, value) == LUA_TNIL;
        if (needs_encoding(L, -1) && lua_isnil(L, ENCODE))
            raise_missing_encode(L, handle, contents->id, kind, value);
        record.values[value - HANDLE_CACHE - 1] = intern_value(serializer);
    }
    if (!is_empty)
        record_writer_add_section(serializer->writer, SECTION_HANDLE, &HANDLE_SCHEMA, &record);
}

static void write_handles(Serializer *serializer, const EntityTable *table) {
    for (uint32_t index = 1; index < table->records.count; index++) {
        EntityRecord record = table->records.items[index];
        if (push_known_entity(serializer->L, WORLD, (EntityId){index, record.generation})) {
            write_handle(serializer, record.kind);
            lua_pop(serializer->L, 1);
        }
    }
}

/* The request is on top of the stack. */
static void write_cast(Serializer *serializer) {
    lua_State *L = serializer->L;
    CastRequest *request = lua_touserdata(L, -1);
    if (lua_isnil(L, ENCODE))
        raise_error(L, "the callback of a pending asynchronous cast is a function, which needs the option 'encode'");
    lua_getiuservalue(L, -1, REQUEST_CALLBACK);
    CastRecord record = {
        .callback = intern_value(serializer),
        .path = request->cast.path,
        .rotation_vector = request->cast.rotation_vector,
        .geometry = request->cast.shape ? (Geometry *)request->shape.geometry : nullptr,
        .shape_transform = request->cast.shape ? request->shape.transform : transform_identity(),
        .filter = request->filter.bits,
        .include_triggers = request->filter.include_triggers,
        .report_initial_overlaps = request->filter.report_initial_overlaps,
        .max_results = request->max_results,
        .ignored_serials = {request->ignored, request->filter.ignored_count, 0},
    };
    record_writer_add_section(serializer->writer, SECTION_CAST, &CAST_SCHEMA, &record);
}

static void write_casts(Serializer *serializer) {
    lua_State *L = serializer->L;
    int queue = lua_gettop(L) + 1;
    if (lua_getiuservalue(L, WORLD, WORLD_CASTS) != LUA_TNIL)
        for (lua_Integer i = 1; lua_rawgeti(L, queue, i) != LUA_TNIL; i++, lua_settop(L, queue))
            write_cast(serializer);
    lua_settop(L, queue - 1);
}

static LuaValueRecord make_number_record(lua_State *L) {
    double number = lua_tonumber(L, -1);
    if (lua_isinteger(L, -1) && (number != 0 || !signbit(number)))
        return (LuaValueRecord){.type = VALUE_INTEGER, .bits = (uint64_t)lua_tointeger(L, -1)};
    return (LuaValueRecord){.type = VALUE_FLOAT, .bits = load_item_bits(&number, sizeof number)};
}

/* For the value on top of the stack. It borrows from that value, or from one that it pushes. Runs scripts. */
static LuaValueRecord make_value_record(lua_State *L) {
    if (lua_type(L, -1) == LUA_TBOOLEAN)
        return (LuaValueRecord){.type = VALUE_BOOLEAN, .bits = (uint64_t)lua_toboolean(L, -1)};
    if (lua_type(L, -1) == LUA_TNUMBER)
        return make_number_record(L);
    LuaValueType type = needs_encoding(L, -1) ? VALUE_ENCODED : VALUE_STRING;
    if (type == VALUE_ENCODED) {
        lua_pushvalue(L, ENCODE);
        lua_pushvalue(L, -2);
        lua_call(L, 1, 1);
        if (lua_type(L, -1) != LUA_TSTRING)
            raise_error(L, "options.encode must return a string, got %s for a %s", luaL_typename(L, -1),
                        luaL_typename(L, -2));
    }
    size_t length;
    const char *bytes = lua_tolstring(L, -1, &length);
    if (length > INT32_MAX)
        raise_error(L, "a string must have at most %d bytes, got %zu", INT32_MAX, length);
    return (LuaValueRecord){.type = type, .bytes = {(uint8_t *)bytes, (uint32_t)length, 0}};
}

static void release_writer(void *writer) {
    record_writer_free(writer);
}

static int serialize(lua_State *L) {
    check_idle_world(L, WORLD);
    Fields fields;
    open_optional_fields(&fields, argument(L, OPTIONS, "options"));
    lua_settop(L, MAX_ARGUMENTS);
    Input encode = field(&fields, KEY_encode);
    if (is_given(encode) && encode.type != LUA_TFUNCTION)
        raise_expected(encode, "a function");
    reject_unknown_fields(&fields);
    lua_settop(L, ENCODE);
    Serializer serializer = {L, push_guard(L, sizeof(RecordWriter), release_writer), 0};
    lua_newtable(L);
    lua_newtable(L);

    World *world = check_idle_world(L, WORLD);
    release_dead_handles(L, WORLD);
    Error error;
    if (!world_serialize(world, serializer.writer, &error))
        raise_failure(L, &error);
    write_handles(&serializer, &world->entities);
    write_casts(&serializer);
    for (uint32_t number = 1; number <= serializer.value_count; number++) {
        lua_rawgeti(L, VALUES, number);
        LuaValueRecord record = make_value_record(L);
        record_writer_add_section(serializer.writer, SECTION_LUA_VALUE, &LUA_VALUE_SCHEMA, &record);
        lua_settop(L, NUMBERS);
    }
    if (!record_writer_finish(serializer.writer, &error))
        raise_failure(L, &error);
    lua_pushlstring(L, (const char *)serializer.writer->bytes, serializer.writer->size);
    release_guard(L, WRITER);
    return 1;
}

void open_serialize(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "serialize", serialize);
}
