/* Field access, operators and string conversion of vmath's values. */
#include <stdio.h>

#include "binding/vmath/vmath_value.h"

VMATH_INLINE float *check_self(lua_State *L, VmathKind kind) {
    float *floats = vmath_to(L, 1, kind);
    if (!floats)
        vmath_raise_type_error(L, 1, vmath_get_kind_name(kind));
    return floats;
}

/* Unlike arguments of functions, operands and assigned values may not be strings of digits. */
VMATH_INLINE float check_strict_number(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TNUMBER)
        vmath_raise_type_error(L, index, "number");
    return (float)lua_tonumber(L, index);
}

[[noreturn]] static void raise_field_error(lua_State *L, VmathKind kind) {
    const char *fields = kind == VMATH_VECTOR3   ? "x, y and z"
                         : kind == VMATH_MATRIX4 ? "m00 to m33 and c0 to c3"
                                                 : "x, y, z and w";
    const char *key = lua_isstring(L, 2) ? lua_tostring(L, 2) : vmath_get_type_name(L, 2);
    luaL_error(L, "%s only has fields %s, not '%s'", vmath_get_kind_name(kind), fields, key);
    unreachable();
}

VMATH_INLINE int check_axis(lua_State *L, VmathKind kind) {
    size_t length;
    const char *key = lua_tolstring(L, 2, &length);
    if (!key || length != 1 || key[0] < (kind == VMATH_VECTOR3 ? 'x' : 'w') || key[0] > 'z')
        raise_field_error(L, kind);
    return key[0] == 'w' ? 3 : key[0] - 'x';
}

/* The most frequent call. Only the debug library can pass another type, and its size alone makes reading it safe. */
VMATH_INLINE int get_axis(lua_State *L, VmathKind kind) {
    const float *floats = lua_touserdata(L, 1);
    if (!floats || lua_rawlen(L, 1) != (size_t)vmath_get_float_count(kind) * sizeof(float))
        vmath_raise_type_error(L, 1, vmath_get_kind_name(kind));
    return vmath_push_float(L, floats[check_axis(L, kind)]);
}

VMATH_INLINE int set_axis(lua_State *L, VmathKind kind) {
    float *field = check_self(L, kind) + check_axis(L, kind);
    *field = check_strict_number(L, 3);
    return 0;
}

VMATH_INLINE int equal(lua_State *L, VmathKind kind) {
    const float *a = vmath_to(L, 1, kind), *b = vmath_to(L, 2, kind);
    bool same = a && b;
    for (int i = 0; same && i < vmath_get_float_count(kind); i++)
        same = a[i] == b[i];
    lua_pushboolean(L, same);
    return 1;
}

static void push_string(lua_State *L, const float *floats, VmathKind kind) {
    enum { MAX_NUMBER_LENGTH = 32 };
    char text[16 * MAX_NUMBER_LENGTH];
    size_t length = 0;
    for (int i = 0; i < vmath_get_float_count(kind); i++) {
        double number = floats[kind == VMATH_MATRIX4 ? i % 4 * 4 + i / 4 : i];
        length += (size_t)snprintf(text + length, MAX_NUMBER_LENGTH, i ? ", %.14g" : "%.14g", number);
    }
    lua_pushfstring(L, "%s(%s)", vmath_get_kind_name(kind), text);
}

static int to_string(lua_State *L, VmathKind kind) {
    push_string(L, check_self(L, kind), kind);
    return 1;
}

static int concatenate(lua_State *L, VmathKind kind) {
    if (!lua_isstring(L, 1))
        vmath_raise_type_error(L, 1, "string");
    const float *floats = vmath_to(L, 2, kind);
    if (!floats)
        vmath_raise_type_error(L, 2, vmath_get_kind_name(kind));
    lua_pushvalue(L, 1);
    push_string(L, floats, kind);
    lua_concat(L, 2);
    return 1;
}

VMATH_INLINE int add_signed(lua_State *L, VmathKind kind, float sign) {
    const float *a = vmath_check(L, 1, kind), *b = vmath_check(L, 2, kind);
    float result[4];
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = a[i] + sign * b[i];
    return vmath_push(L, kind, result);
}

VMATH_INLINE int add(lua_State *L, VmathKind kind) {
    return add_signed(L, kind, 1);
}

VMATH_INLINE int subtract(lua_State *L, VmathKind kind) {
    return add_signed(L, kind, -1);
}

VMATH_INLINE int push_scaled(lua_State *L, VmathKind kind, const float *floats, float factor) {
    float result[16];
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = floats[i] * factor;
    return vmath_push(L, kind, result);
}

VMATH_INLINE int negate(lua_State *L, VmathKind kind) {
    return push_scaled(L, kind, check_self(L, kind), -1);
}

VMATH_INLINE int scale(lua_State *L, VmathKind kind) {
    if (lua_type(L, 1) == LUA_TNUMBER)
        return push_scaled(L, kind, vmath_check(L, 2, kind), (float)lua_tonumber(L, 1));
    const float *floats = vmath_check(L, 1, kind);
    return push_scaled(L, kind, floats, check_strict_number(L, 2));
}

VMATH_INLINE int divide(lua_State *L, VmathKind kind) {
    const float *floats = vmath_check(L, 1, kind);
    float divisor = check_strict_number(L, 2), result[4];
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = floats[i] / divisor;
    return vmath_push(L, kind, result);
}

/* Defines <operation>_<kind>, the operation as a lua_CFunction for that one kind. */
#define SPECIALIZE(operation, kind)                                                                                    \
    static int operation##_##kind(lua_State *L) {                                                                      \
        return operation(L, VMATH_##kind);                                                                             \
    }
#define SPECIALIZE_VALUE(kind) SPECIALIZE(equal, kind) SPECIALIZE(to_string, kind) SPECIALIZE(concatenate, kind)
#define SPECIALIZE_AXES(kind) SPECIALIZE(get_axis, kind) SPECIALIZE(set_axis, kind)
#define SPECIALIZE_ARITHMETIC(kind)                                                                                    \
    SPECIALIZE(add, kind)                                                                                              \
    SPECIALIZE(subtract, kind) SPECIALIZE(negate, kind) SPECIALIZE(scale, kind) SPECIALIZE(divide, kind)

SPECIALIZE_VALUE(VECTOR3)
SPECIALIZE_VALUE(VECTOR4)
SPECIALIZE_VALUE(QUAT)
SPECIALIZE_VALUE(MATRIX4)
SPECIALIZE_AXES(VECTOR3)
SPECIALIZE_AXES(VECTOR4)
SPECIALIZE_AXES(QUAT)
SPECIALIZE_ARITHMETIC(VECTOR3)
SPECIALIZE_ARITHMETIC(VECTOR4)

static int multiply_quats(lua_State *L) {
    Quat a = vmath_check_quat(L, 1), b = vmath_check_quat(L, 2);
    return vmath_push_quat(L, quat_mul(a, b));
}

static bool is_matrix_digit(char digit) {
    return digit >= '0' && digit <= '3';
}

/* Returns the float index in a matrix of the field that argument 2 names. */
static int check_matrix_field(lua_State *L, bool *is_column) {
    size_t length;
    const char *key = lua_tolstring(L, 2, &length);
    *is_column = key && length == 2 && key[0] == 'c' && is_matrix_digit(key[1]);
    if (*is_column)
        return 4 * (key[1] - '0');
    if (!key || length != 3 || key[0] != 'm' || !is_matrix_digit(key[1]) || !is_matrix_digit(key[2]))
        raise_field_error(L, VMATH_MATRIX4);
    return 4 * (key[2] - '0') + key[1] - '0';
}

static int get_matrix_field(lua_State *L) {
    bool is_column;
    const float *field = check_self(L, VMATH_MATRIX4) + check_matrix_field(L, &is_column);
    return is_column ? vmath_push(L, VMATH_VECTOR4, field) : vmath_push_float(L, *field);
}

static int set_matrix_field(lua_State *L) {
    bool is_column;
    float *field = check_self(L, VMATH_MATRIX4) + check_matrix_field(L, &is_column);
    if (!is_column) {
        *field = check_strict_number(L, 3);
        return 0;
    }
    const float *column = vmath_check(L, 3, VMATH_VECTOR4);
    for (int row = 0; row < 4; row++)
        field[row] = column[row];
    return 0;
}

/* `columns` is a vector4 or a matrix4. */
VMATH_INLINE int push_product(lua_State *L, const float *matrix, const float *columns, VmathKind kind) {
    float result[16];
    for (int start = 0; start < vmath_get_float_count(kind); start += 4) {
        const float *v = columns + start;
        for (int row = 0; row < 4; row++)
            result[start + row] =
                matrix[row] * v[0] + matrix[4 + row] * v[1] + matrix[8 + row] * v[2] + matrix[12 + row] * v[3];
    }
    return vmath_push(L, kind, result);
}

static int multiply_matrix(lua_State *L) {
    if (lua_type(L, 1) == LUA_TNUMBER || lua_type(L, 2) == LUA_TNUMBER)
        return scale(L, VMATH_MATRIX4);
    const float *matrix = vmath_check(L, 1, VMATH_MATRIX4), *other = vmath_to_operand(L, 2, VMATH_MATRIX4);
    if (other)
        return push_product(L, matrix, other, VMATH_MATRIX4);
    other = vmath_to_operand(L, 2, VMATH_VECTOR4);
    if (!other)
        vmath_raise_type_error(L, 2, "vmath.matrix4, vmath.vector4 or number");
    return push_product(L, matrix, other, VMATH_VECTOR4);
}

static lua_Integer check_vector_size(lua_State *L) {
    check_self(L, VMATH_VECTOR);
    return (lua_Integer)(lua_rawlen(L, 1) / sizeof(float));
}

static float *check_vector_element(lua_State *L) {
    lua_Integer size = check_vector_size(L), index = lua_tointeger(L, 2);
    if (index < 1 || index > size)
        vmath_raise_argument_error(L, 2,
                                   lua_pushfstring(L, "the index must be an integer between 1 and %d", (int)size));
    return (float *)lua_touserdata(L, 1) + index - 1;
}

static int get_vector_element(lua_State *L) {
    return vmath_push_float(L, *check_vector_element(L));
}

static int set_vector_element(lua_State *L) {
    float *element = check_vector_element(L);
    *element = check_strict_number(L, 3);
    return 0;
}

static int get_vector_size(lua_State *L) {
    lua_pushinteger(L, check_vector_size(L));
    return 1;
}

static int vector_to_string(lua_State *L) {
    lua_pushfstring(L, "vmath.vector (size: %d)", (int)check_vector_size(L));
    return 1;
}

/* clang-format off */
#define VALUE_METAMETHODS(kind) {"__eq", equal_##kind}, {"__tostring", to_string_##kind}, {"__concat", concatenate_##kind}
#define AXIS_METAMETHODS(kind) {"__index", get_axis_##kind}, {"__newindex", set_axis_##kind}
#define ARITHMETIC_METAMETHODS(kind) {"__add", add_##kind}, {"__sub", subtract_##kind}, {"__unm", negate_##kind}, \
                                     {"__mul", scale_##kind}, {"__div", divide_##kind}
/* clang-format on */

static const luaL_Reg VECTOR3_METAMETHODS[] = {
    AXIS_METAMETHODS(VECTOR3), ARITHMETIC_METAMETHODS(VECTOR3), VALUE_METAMETHODS(VECTOR3), {nullptr, nullptr}};

static const luaL_Reg VECTOR4_METAMETHODS[] = {
    AXIS_METAMETHODS(VECTOR4), ARITHMETIC_METAMETHODS(VECTOR4), VALUE_METAMETHODS(VECTOR4), {nullptr, nullptr}};

static const luaL_Reg QUAT_METAMETHODS[] = {
    AXIS_METAMETHODS(QUAT), {"__mul", multiply_quats}, VALUE_METAMETHODS(QUAT), {nullptr, nullptr}};

static const luaL_Reg MATRIX4_METAMETHODS[] = {{"__index", get_matrix_field},
                                               {"__newindex", set_matrix_field},
                                               {"__mul", multiply_matrix},
                                               VALUE_METAMETHODS(MATRIX4),
                                               {nullptr, nullptr}};

static const luaL_Reg VECTOR_METAMETHODS[] = {{"__index", get_vector_element},
                                              {"__newindex", set_vector_element},
                                              {"__len", get_vector_size},
                                              {"__tostring", vector_to_string},
                                              {nullptr, nullptr}};

const luaL_Reg *const vmath_metamethods[VMATH_KINDS] = {
    [VMATH_VECTOR3] = VECTOR3_METAMETHODS, [VMATH_QUAT] = QUAT_METAMETHODS,     [VMATH_VECTOR4] = VECTOR4_METAMETHODS,
    [VMATH_MATRIX4] = MATRIX4_METAMETHODS, [VMATH_VECTOR] = VECTOR_METAMETHODS,
};
