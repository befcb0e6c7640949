/* Reading and pushing values, for the files that make up vmath. */
#ifndef BINDING_VMATH_VMATH_VALUE_H
#define BINDING_VMATH_VMATH_VALUE_H

#include "base/transform.h"
#include "binding/vmath/vmath.h"

/* Every function and metamethod of vmath has the metatables as upvalues, in this order, and then its own name. */
typedef enum VmathKind { VMATH_VECTOR3, VMATH_QUAT, VMATH_VECTOR4, VMATH_MATRIX4, VMATH_VECTOR, VMATH_KINDS } VmathKind;

/* For code that is generic in a kind, so that each use compiles to straight-line code for that kind. */
#define VMATH_INLINE [[gnu::always_inline]] static inline

extern const luaL_Reg vmath_vector_functions[], vmath_quat_functions[], vmath_matrix_functions[];
extern const luaL_Reg *const vmath_metamethods[VMATH_KINDS];

const char *vmath_get_kind_name(VmathKind kind);

/* Raises "bad argument #index to 'function' (message)". */
[[noreturn]] void vmath_raise_argument_error(lua_State *L, int index, const char *message);
[[noreturn]] void vmath_raise_type_error(lua_State *L, int index, const char *expected);
[[noreturn]] void vmath_raise_nan_error(lua_State *L, int index);

/* The name of the type of any value, valid until the running function returns. May push. */
const char *vmath_get_type_name(lua_State *L, int index);

/* A matrix4 is stored column by column. A vector has any length, so it has no count. */
VMATH_INLINE int vmath_get_float_count(VmathKind kind) {
    return kind == VMATH_VECTOR3 ? VMATH_VECTOR3_FLOATS : kind == VMATH_MATRIX4 ? 16 : VMATH_QUAT_FLOATS;
}

VMATH_INLINE int vmath_get_metatable_index(VmathKind kind) {
    return lua_upvalueindex((int)kind + 1);
}

VMATH_INLINE float *vmath_to(lua_State *L, int index, VmathKind kind) {
    return vmath_test(L, index, lua_topointer(L, vmath_get_metatable_index(kind)));
}

/* As vmath_to, but raises if the value holds NaN. */
VMATH_INLINE const float *vmath_to_operand(lua_State *L, int index, VmathKind kind) {
    const float *floats = vmath_to(L, index, kind);
    for (int i = 0; floats && i < vmath_get_float_count(kind); i++)
        if (isnan(floats[i]))
            vmath_raise_nan_error(L, index);
    return floats;
}

VMATH_INLINE const float *vmath_check(lua_State *L, int index, VmathKind kind) {
    const float *floats = vmath_to_operand(L, index, kind);
    if (!floats)
        vmath_raise_type_error(L, index, vmath_get_kind_name(kind));
    return floats;
}

VMATH_INLINE double vmath_check_number(lua_State *L, int index) {
    int is_number;
    double number = lua_tonumberx(L, index, &is_number);
    if (!is_number)
        vmath_raise_type_error(L, index, "number");
    return number;
}

VMATH_INLINE Vec3 vmath_check_vec3(lua_State *L, int index) {
    const float *v = vmath_check(L, index, VMATH_VECTOR3);
    return vec3(v[0], v[1], v[2]);
}

/* The quaternion need not be normalized. */
VMATH_INLINE Quat vmath_check_quat(lua_State *L, int index) {
    const float *q = vmath_check(L, index, VMATH_QUAT);
    return quat(q[0], q[1], q[2], q[3]);
}

/* The push functions return 1, the number of results. */
VMATH_INLINE int vmath_push(lua_State *L, VmathKind kind, const float *floats) {
    float *value = vmath_new(L, (size_t)vmath_get_float_count(kind), vmath_get_metatable_index(kind));
    for (int i = 0; i < vmath_get_float_count(kind); i++)
        value[i] = floats[i];
    return 1;
}

VMATH_INLINE int vmath_push_vec3(lua_State *L, Vec3 v) {
    return vmath_push(L, VMATH_VECTOR3, (float[]){(float)v.x, (float)v.y, (float)v.z});
}

VMATH_INLINE int vmath_push_quat(lua_State *L, Quat q) {
    return vmath_push(L, VMATH_QUAT, (float[]){(float)q.x, (float)q.y, (float)q.z, (float)q.w});
}

VMATH_INLINE int vmath_push_float(lua_State *L, float number) {
    lua_pushnumber(L, number);
    return 1;
}

static inline Mat3 vmath_get_upper_left(const float m[16]) {
    return mat3(vec3(m[0], m[1], m[2]), vec3(m[4], m[5], m[6]), vec3(m[8], m[9], m[10]));
}

/* A rotation by `angle` radians about a unit axis. */
static inline Quat vmath_quat_from_axis_angle(Vec3 axis, double angle) {
    Vec3 vector_part = vec3_scale(axis, sin(angle / 2));
    return quat(vector_part.x, vector_part.y, vector_part.z, cos(angle / 2));
}

#endif
