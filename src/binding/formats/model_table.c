#include "binding/formats/model_table.h"

#include <string.h>

#include "formats/model/schema.h"

#define STACK_FOR_GROUP 8

static void release_model(void *model) {
    model_free(model);
}

Model *push_model_guard(lua_State *L) {
    return push_guard(L, sizeof(Model), release_model);
}

[[noreturn]] static void raise_no_memory(lua_State *L) {
    raise_error(L, "not enough memory");
}

static void store_numbers(lua_State *L, ModelNumbers *numbers, const void *values, size_t count) {
    Error error;
    if (count > 0 && !model_set_numbers(numbers, values, (uint32_t)count, &error))
        raise_failure(L, &error);
}

/* A rotation given as an array is not normalized here, so that its values round-trip exactly. */
static void read_model_numbers(Input input, const ModelField *member, ModelNumbers *numbers) {
    lua_State *L = input.L;
    bool array = input.type == LUA_TTABLE && lua_rawlen(L, input.index) > 0;
    uint32_t count;
    if (member->length == 1 || (member->length == 0 && input.type == LUA_TNUMBER)) {
        store_numbers(L, numbers, &(double){read_number(input, RANGE_WITHIN(DBL_MAX))}, 1);
    } else if (member->width == 3) {
        const Vec3 *points = read_points(input, &count);
        store_numbers(L, numbers, points, (size_t)3 * count);
    } else if (member->length == 4 && !array) {
        store_numbers(L, numbers, (Quat[]){read_rotation(input)}, 4);
    } else if (member->length == 3 || input.type == LUA_TUSERDATA) {
        store_numbers(L, numbers, (Vec3[]){read_vector(input, DBL_MAX)}, 3);
    } else {
        const double *values = read_numbers(input, RANGE_WITHIN(DBL_MAX), &count);
        store_numbers(L, numbers, values, count);
    }
}

static void read_model_indices(Input input, uint32_t group_size, ModelIntegers *integers) {
    if (input.type == LUA_TTABLE && lua_rawlen(input.L, input.index) == 0)
        return;
    uint32_t groups;
    const uint32_t *indices = read_indices(input, group_size, INT32_MAX, &groups);
    size_t count = (size_t)groups * group_size;
    if (!array_reserve(integers, count))
        raise_no_memory(input.L);
    memcpy(integers->items, indices, count * sizeof *indices);
    integers->count = (uint32_t)count;
}

static void read_members(Input input, const ModelField *parent, void *group);

/* Appends one count, optional index, string or blending entry. */
static void read_item(Input input, const ModelField *member, void *value) {
    bool stored;
    if (member->kind == MODEL_BLENDINGS) {
        ModelBlendings *list = value;
        if ((stored = array_push(list, (ModelBlending){})))
            read_members(input, member, &list->items[list->count - 1]);
    } else if (member->kind == MODEL_STRINGS) {
        const char *text = read_string(input, nullptr);
        stored = model_strings_push(value, text, strlen(text));
    } else {
        /* Index 0 wraps around to MODEL_NO_INDEX. */
        bool optional = member->kind == MODEL_OPTIONAL_INDICES;
        uint32_t integer =
            (uint32_t)read_integer(input, optional ? 0 : 1, optional ? INT32_MAX : MAX_ELEMENTS) - optional;
        stored = array_push((ModelIntegers *)value, integer);
    }
    if (!stored)
        raise_no_memory(input.L);
}

static void read_items(Input input, const ModelField *member, void *value) {
    uint32_t count = read_length(input, MAX_ELEMENTS, "values");
    int top = lua_gettop(input.L);
    for (uint32_t i = 1; i <= count; i++) {
        read_item(element(&input, i), member, value);
        lua_settop(input.L, top);
    }
}

/* The length of a nested index table: nodes_per_element (default 3) or weights_per_node (default 1). */
static uint32_t get_row_length(const ModelField *parent, const ModelField *member, const void *group) {
    if (!member->shaped)
        return 1;
    const ModelIntegers *declared = model_get_member(group, parent->members);
    return declared->count ? declared->items[0] : member->required ? 1 : 3;
}

static void read_member(Input input, const ModelField *parent, const ModelField *member, void *group) {
    void *value = model_get_member(group, member);
    if (member->kind == MODEL_GROUP)
        read_members(input, member, value);
    else if (member->kind == MODEL_NUMBERS)
        read_model_numbers(input, member, value);
    else if (member->kind == MODEL_INDICES)
        read_model_indices(input, get_row_length(parent, member, group), value);
    else if (member->length == 1)
        read_item(input, member, value);
    else
        read_items(input, member, value);
}

/* Every Lua name of the schema is in keys.def. */
static void read_members(Input input, const ModelField *parent, void *group) {
    lua_State *L = input.L;
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    Fields fields;
    open_fields(&fields, input);
    *(bool *)group = true;
    int top = lua_gettop(L);
    FOR_EACH_MEMBER (member, parent) {
        lua_pushstring(L, member->names[NAMING_LUA]);
        Input value = field(&fields, find_key(L, get_binding(L), lua_gettop(L)));
        if (is_given(value))
            read_member(value, parent, member, group);
        lua_settop(L, top);
    }
    reject_unknown_fields(&fields);
}

void read_model(Input input, Model *model) {
    read_members(input, model_get_schema(), model);
    Error error;
    if (!model_check(model, NAMING_LUA, &error))
        raise_input_failure(input, &error);
}

static void push_members(lua_State *L, const ModelField *parent, const void *group);

static void push_item(lua_State *L, const ModelField *member, const void *value, uint32_t index) {
    if (member->kind == MODEL_GROUP)
        push_members(L, member, value);
    else if (member->kind == MODEL_BLENDINGS)
        push_members(L, member, &((const ModelBlendings *)value)->items[index]);
    else if (member->kind == MODEL_STRINGS)
        lua_pushstring(L, ((const ModelStrings *)value)->items[index]);
    else if (member->kind == MODEL_NUMBERS)
        lua_pushnumber(L, model_get_value(member, value, index));
    else
        lua_pushinteger(L, (lua_Integer)model_get_value(member, value, index) + (member->kind != MODEL_COUNTS));
}

static void push_value(lua_State *L, const ModelField *member, const void *value) {
    if (member->kind == MODEL_GROUP || member->length == 1) {
        push_item(L, member, value, 0);
        return;
    }
    uint32_t count = model_count_values(member, value);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_item(L, member, value, i);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_members(lua_State *L, const ModelField *parent, const void *group) {
    luaL_checkstack(L, STACK_FOR_GROUP, nullptr);
    lua_newtable(L);
    FOR_EACH_MEMBER (member, parent) {
        const void *value = model_get_member(group, member);
        if (model_count_values(member, value) > 0 || member->shaped) {
            push_value(L, member, value);
            lua_setfield(L, -2, member->names[NAMING_LUA]);
        }
    }
}

void push_model(lua_State *L, const Model *model) {
    push_members(L, model_get_schema(), model);
}

int return_file_failure(lua_State *L, const char *path, const char *message) {
    lua_pushnil(L);
    lua_pushfstring(L, "%s: %s", path ? path : "(bytes)", message);
    return 2;
}
