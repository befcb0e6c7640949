/* Errors that name a location, and the readers of single values. */
#include "binding/runtime/input.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LOCATION_SIZE = 160, VALUE_SIZE = 96, MESSAGE_SIZE = 640, QUOTED_LENGTH = 48 };

void describe_value(lua_State *L, int index, char *text, size_t size) {
    int type = lua_type(L, index);
    luaL_checkstack(L, 2, nullptr);
    if (type <= LUA_TNIL) {
        (void)snprintf(text, size, "nil");
    } else if (type == LUA_TBOOLEAN) {
        (void)snprintf(text, size, "%s", lua_toboolean(L, index) ? "true" : "false");
    } else if (lua_isinteger(L, index)) {
        (void)snprintf(text, size, LUA_INTEGER_FMT, lua_tointeger(L, index));
    } else if (type == LUA_TNUMBER) {
        (void)snprintf(text, size, "%.14g", lua_tonumber(L, index));
    } else if (type == LUA_TSTRING) {
        (void)snprintf(text, size, "the string \"%.*s%s\"", QUOTED_LENGTH, lua_tostring(L, index),
                       lua_rawlen(L, index) > QUOTED_LENGTH ? "..." : "");
    } else {
        int top = lua_gettop(L);
        bool named = type == LUA_TUSERDATA && luaL_getmetafield(L, index, "__name") == LUA_TSTRING;
        (void)snprintf(text, size, "a %s", named ? lua_tostring(L, -1) : lua_typename(L, type));
        lua_settop(L, top);
    }
}

/* Writes "definition.shapes[2].radius", and returns the number of the argument. */
static int write_path(const Input *input, char *text, size_t size) {
    if (!input->parent) {
        (void)snprintf(text, size, "%s", input->name);
        return input->index;
    }
    int number = write_path(input->parent, text, size);
    size_t used = strlen(text);
    if (input->name)
        (void)snprintf(text + used, size - used, ".%s", input->name);
    else
        (void)snprintf(text + used, size - used, "[%u]", input->position);
    return number;
}

static void write_location(const Input *input, char text[LOCATION_SIZE]) {
    int number = write_path(input, text, LOCATION_SIZE);
    size_t used = strlen(text);
    (void)snprintf(text + used, LOCATION_SIZE - used, " (argument #%d)", number);
}

/* A method resolves its handle last. If that is missing, as in `body.set_mass(2)`, its error takes priority. */
static void check_receiver(lua_State *L) {
    int type = (int)lua_tointeger(L, UPVALUE_RECEIVER);
    luaL_checkstack(L, 2, nullptr);
    if (type != HANDLE_NONE && !test_handle(L, get_binding(L), 1, type))
        raise_bad_handle(L, 1, type);
    reject_namespace_as_self(L);
}

void raise_input(Input input, const char *format, ...) {
    char location[LOCATION_SIZE], message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    check_receiver(input.L);
    write_location(&input, location);
    raise_error(input.L, "%s %s", location, message);
}

void raise_expected(Input input, const char *format, ...) {
    char expectation[MESSAGE_SIZE], found[VALUE_SIZE] = "nil";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(expectation, sizeof expectation, format, arguments);
    va_end(arguments);
    if (is_given(input)) {
        describe_value(input.L, input.index, found, sizeof found);
    } else if (input.parent && input.name) {
        char location[LOCATION_SIZE];
        check_receiver(input.L);
        write_location(input.parent, location);
        raise_error(input.L, "Missing required field '%s' in %s: it must be %s, got nil", input.name, location,
                    expectation);
    }
    raise_input(input, "must be %s, got %s", expectation, found);
}

void raise_input_failure(Input input, const Error *error) {
    char location[LOCATION_SIZE];
    write_location(&input, location);
    raise_error(input.L, "%s: %s", location, error->message);
}

void raise_range(Input input, double value, Range range) {
    if (!in_range(value, RANGE_FINITE))
        raise_input(input, "must be finite%s, got %.14g", isfinite(value) ? " in single precision" : "", value);
    if (range.low > 0 && value <= 0)
        raise_input(input, "must be greater than zero, got %.14g", value);
    if (range.high >= FLT_MAX)
        raise_input(input, "must be at least %g, got %.14g", range.low, value);
    raise_input(input, "must be between %g and %g, got %.14g", range.low, range.high, value);
}

double read_number(Input input, Range range) {
    if (input.type != LUA_TNUMBER)
        raise_expected(input, "a number");
    double value = lua_tonumber(input.L, input.index);
    if (!in_range(value, range))
        raise_range(input, value, range);
    return value;
}

lua_Integer read_integer(Input input, lua_Integer low, lua_Integer high) {
    int is_integer = 0;
    lua_Integer value = input.type == LUA_TNUMBER ? lua_tointegerx(input.L, input.index, &is_integer) : 0;
    if (!is_integer || value < low || value > high)
        raise_expected(input, "an integer between " LUA_INTEGER_FMT " and " LUA_INTEGER_FMT, low, high);
    return value;
}

/* `2 ^ 63` is a float that no integer equals, but it is how scripts write the top bit. */
uint64_t read_bits(Input input) {
    uint64_t bits;
    if (is_given(input) && test_int64_cdata(input.L, input.index, &bits))
        return bits;
    if (input.type == LUA_TNUMBER && !lua_isinteger(input.L, input.index)) {
        double value = lua_tonumber(input.L, input.index);
        if (value >= 0x1p63 && value < 0x1p64)
            return (uint64_t)value;
    }
    return (uint64_t)read_integer(input, LUA_MININTEGER, LUA_MAXINTEGER);
}

bool read_boolean(Input input) {
    if (input.type != LUA_TBOOLEAN)
        raise_expected(input, "a boolean");
    return lua_toboolean(input.L, input.index);
}

const char *read_string(Input input, size_t *length) {
    if (input.type != LUA_TSTRING)
        raise_expected(input, "a string");
    size_t found;
    const char *text = lua_tolstring(input.L, input.index, &found);
    if (length)
        *length = found;
    else if (strlen(text) != found)
        raise_input(input, "must not hold a zero byte");
    return text;
}

int read_option(Input input, const char *const *names) {
    if (input.type == LUA_TSTRING) {
        const char *text = read_string(input, nullptr);
        for (int i = 0; names[i]; i++)
            if (strcmp(text, names[i]) == 0)
                return i;
    }
    char list[MESSAGE_SIZE] = "";
    for (int i = 0; names[i]; i++) {
        size_t used = strlen(list);
        const char *separator = names[i + 1] ? ", " : " or ";
        (void)snprintf(list + used, sizeof list - used, "%s\"%s\"", i > 0 ? separator : "", names[i]);
    }
    raise_expected(input, "%s", list);
}

Entity *read_entity(Input input, EntityKind kind) {
    lua_State *L = input.L;
    const char *noun = get_handle_noun((int)kind);
    if (!is_given(input) || !test_handle(L, get_binding(L), input.index, (int)kind))
        raise_expected(input, "a %s", noun);
    Entity *entity = test_entity(L, input.index, kind);
    if (!entity)
        raise_input(input, "has been destroyed: Invalid bullet3d %s handle", noun);
    return entity;
}
