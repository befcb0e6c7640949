/* vmath's constructors of vectors and quats, and the functions that work on their components. */
#include "binding/vmath/vmath_value.h"

#define MAX_VECTOR_SIZE (1 << 28)

/* Above this cosine, slerp interpolates linearly. */
#define SLERP_LERP_THRESHOLD 0.999

/* Each of these returns operation(L, kind, floats) for the kind of the argument at `index`, if it is one of theirs. */
#define DISPATCH_KIND(operation, index, kind)                                                                          \
    do {                                                                                                               \
        const float *floats = vmath_to_operand(L, index, kind);                                                        \
        if (floats)                                                                                                    \
            return operation(L, kind, floats);                                                                         \
    } while (0)
#define DISPATCH_VECTORS(operation, index)                                                                             \
    DISPATCH_KIND(operation, index, VMATH_VECTOR3);                                                                    \
    DISPATCH_KIND(operation, index, VMATH_VECTOR4)
#define DISPATCH_VECTORS_AND_QUAT(operation, index)                                                                    \
    DISPATCH_VECTORS(operation, index);                                                                                \
    DISPATCH_KIND(operation, index, VMATH_QUAT)

#define VECTORS "vmath.vector3 or vmath.vector4"
#define VECTORS_AND_QUAT "vmath.vector3, vmath.vector4 or vmath.quat"

VMATH_INLINE int construct(lua_State *L, VmathKind kind) {
    float result[4] = {0, 0, 0, kind == VMATH_QUAT ? 1 : 0};
    int arguments = lua_gettop(L);
    if (arguments > 1) {
        for (int i = 0; i < vmath_get_float_count(kind); i++)
            result[i] = (float)vmath_check_number(L, i + 1);
    } else if (arguments == 1) {
        if (kind == VMATH_QUAT || !lua_isnumber(L, 1))
            return vmath_push(L, kind, vmath_check(L, 1, kind));
        result[0] = result[1] = result[2] = result[3] = (float)lua_tonumber(L, 1);
    }
    return vmath_push(L, kind, result);
}

static int new_vector3(lua_State *L) {
    return construct(L, VMATH_VECTOR3);
}

static int new_vector4(lua_State *L) {
    return construct(L, VMATH_VECTOR4);
}

static int new_quat(lua_State *L) {
    return construct(L, VMATH_QUAT);
}

static int new_vector(lua_State *L) {
    if (!lua_isnoneornil(L, 1) && !lua_istable(L, 1))
        vmath_raise_type_error(L, 1, "table");
    lua_Unsigned size = lua_istable(L, 1) ? lua_rawlen(L, 1) : 0;
    if (size > MAX_VECTOR_SIZE)
        vmath_raise_argument_error(L, 1, lua_pushfstring(L, "a vector holds at most %d numbers", MAX_VECTOR_SIZE));
    float *floats = vmath_new(L, size, vmath_get_metatable_index(VMATH_VECTOR));
    for (int i = 0; i < (int)size; i++) {
        floats[i] = lua_rawgeti(L, 1, i + 1) == LUA_TNUMBER ? (float)lua_tonumber(L, -1) : 0;
        lua_pop(L, 1);
    }
    return 1;
}

VMATH_INLINE float compute_dot(VmathKind kind, const float *a, const float *b) {
    float sum = a[0] * b[0];
    for (int i = 1; i < vmath_get_float_count(kind); i++)
        sum += a[i] * b[i];
    return sum;
}

VMATH_INLINE int push_dot(lua_State *L, VmathKind kind, const float *a) {
    return vmath_push_float(L, compute_dot(kind, a, vmath_check(L, 2, kind)));
}

static int dot(lua_State *L) {
    DISPATCH_VECTORS(push_dot, 1);
    vmath_raise_type_error(L, 1, VECTORS);
}

static int cross(lua_State *L) {
    Vec3 a = vmath_check_vec3(L, 1), b = vmath_check_vec3(L, 2);
    return vmath_push_vec3(L, vec3_cross(a, b));
}

VMATH_INLINE int push_length(lua_State *L, VmathKind kind, const float *a) {
    return vmath_push_float(L, sqrtf(compute_dot(kind, a, a)));
}

static int length(lua_State *L) {
    DISPATCH_VECTORS_AND_QUAT(push_length, 1);
    vmath_raise_type_error(L, 1, VECTORS_AND_QUAT);
}

VMATH_INLINE int push_length_squared(lua_State *L, VmathKind kind, const float *a) {
    return vmath_push_float(L, compute_dot(kind, a, a));
}

static int length_squared(lua_State *L) {
    DISPATCH_VECTORS_AND_QUAT(push_length_squared, 1);
    vmath_raise_type_error(L, 1, VECTORS_AND_QUAT);
}

VMATH_INLINE int push_normalized(lua_State *L, VmathKind kind, const float *a) {
    float result[4], size = sqrtf(compute_dot(kind, a, a));
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = a[i] / size;
    return vmath_push(L, kind, result);
}

static int normalize(lua_State *L) {
    DISPATCH_VECTORS_AND_QUAT(push_normalized, 1);
    vmath_raise_type_error(L, 1, VECTORS_AND_QUAT);
}

VMATH_INLINE int push_element_product(lua_State *L, VmathKind kind, const float *a) {
    const float *b = vmath_check(L, 2, kind);
    float result[4];
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = a[i] * b[i];
    return vmath_push(L, kind, result);
}

static int multiply_elements(lua_State *L) {
    DISPATCH_VECTORS(push_element_product, 1);
    vmath_raise_type_error(L, 1, VECTORS);
}

static int project(lua_State *L) {
    const float *a = vmath_check(L, 1, VMATH_VECTOR3), *b = vmath_check(L, 2, VMATH_VECTOR3);
    float squared = compute_dot(VMATH_VECTOR3, b, b);
    if (squared == 0)
        vmath_raise_argument_error(L, 2, "its length must be greater than zero");
    return vmath_push_float(L, compute_dot(VMATH_VECTOR3, a, b) / squared);
}

/* A bound is a vector, or a number that stands for all its components. */
VMATH_INLINE void check_bound(lua_State *L, int index, VmathKind kind, float bound[4]) {
    const float *vector = lua_isnumber(L, index) ? nullptr : vmath_check(L, index, kind);
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        bound[i] = vector ? vector[i] : (float)lua_tonumber(L, index);
}

VMATH_INLINE int push_clamped(lua_State *L, VmathKind kind, const float *value) {
    float low[4], high[4], result[4];
    check_bound(L, 2, kind, low);
    check_bound(L, 3, kind, high);
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = (float)clamp(value[i], low[i], high[i]);
    return vmath_push(L, kind, result);
}

static int clamp_value(lua_State *L) {
    if (lua_type(L, 1) != LUA_TNUMBER) {
        DISPATCH_VECTORS(push_clamped, 1);
        vmath_raise_type_error(L, 1, "number, " VECTORS);
    }
    double value = lua_tonumber(L, 1), low = vmath_check_number(L, 2), high = vmath_check_number(L, 3);
    /* Returning the argument itself keeps an integer an integer. */
    lua_pushvalue(L, value < low ? 2 : value > high ? 3 : 1);
    return 1;
}

VMATH_INLINE int push_blend(lua_State *L, VmathKind kind, const float *a, double a_weight, const float *b,
                            double b_weight) {
    float result[4];
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        result[i] = (float)(a[i] * a_weight + b[i] * b_weight);
    return vmath_push(L, kind, result);
}

VMATH_INLINE int push_lerp(lua_State *L, VmathKind kind, const float *a) {
    double t = vmath_check_number(L, 1);
    return push_blend(L, kind, a, 1 - t, vmath_check(L, 3, kind), t);
}

static int lerp(lua_State *L) {
    double t = vmath_check_number(L, 1);
    if (lua_type(L, 2) != LUA_TNUMBER) {
        DISPATCH_VECTORS_AND_QUAT(push_lerp, 2);
        vmath_raise_type_error(L, 2, "number, " VECTORS_AND_QUAT);
    }
    double a = lua_tonumber(L, 2), b = vmath_check_number(L, 3);
    lua_pushnumber(L, a + t * (b - a));
    return 1;
}

/* Between opposite vectors the shortest arc is not unique, so this uses an arbitrary perpendicular. */
static int push_half_circle(lua_State *L, VmathKind kind, const float *a, double t) {
    Vec3 side = vec3_perpendicular(vec3_normalize_or(vec3(a[0], a[1], a[2]), vec3(1, 0, 0)));
    float perpendicular[4] = {(float)side.x, (float)side.y, (float)side.z, 0};
    return push_blend(L, kind, a, cos(PI * t), perpendicular, sin(PI * t));
}

static int push_slerp(lua_State *L, VmathKind kind, const float *a) {
    const float *b = vmath_check(L, 3, kind);
    double t = vmath_check_number(L, 1), cosine = compute_dot(kind, a, b);
    double sign = kind == VMATH_QUAT && cosine < 0 ? -1 : 1;
    cosine *= sign;
    if (cosine > SLERP_LERP_THRESHOLD)
        return push_blend(L, kind, a, sign * (1 - t), b, t);
    if (cosine < -1 + 1e-6)
        return push_half_circle(L, kind, a, t);
    double angle = acos(cosine), sine = sin(angle);
    return push_blend(L, kind, a, sign * sin((1 - t) * angle) / sine, b, sin(t * angle) / sine);
}

static int slerp(lua_State *L) {
    DISPATCH_VECTORS_AND_QUAT(push_slerp, 2);
    vmath_raise_type_error(L, 2, VECTORS_AND_QUAT);
}

const luaL_Reg vmath_vector_functions[] = {
    {"vector3", new_vector3},
    {"vector4", new_vector4},
    {"quat", new_quat},
    {"vector", new_vector},
    {"dot", dot},
    {"cross", cross},
    {"length", length},
    {"length_sqr", length_squared},
    {"normalize", normalize},
    {"mul_per_elem", multiply_elements},
    {"project", project},
    {"clamp", clamp_value},
    {"lerp", lerp},
    {"slerp", slerp},
    {nullptr, nullptr},
};
