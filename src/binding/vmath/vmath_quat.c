/* vmath's functions that create and apply rotations. */
#include "binding/vmath/vmath_value.h"

#define DEGREE (PI / 180)

/* Gimbal lock threshold: above this sine of the Z angle, the X angle is 0. */
#define EULER_POLE 0.9998

static int conjugate(lua_State *L) {
    return vmath_push_quat(L, quat_inverse(vmath_check_quat(L, 1)));
}

static int rotate(lua_State *L) {
    Quat q = vmath_check_quat(L, 1);
    return vmath_push_vec3(L, quat_rotate(q, vmath_check_vec3(L, 2)));
}

static int from_axis_angle(lua_State *L) {
    Vec3 axis = vmath_check_vec3(L, 1);
    return vmath_push_quat(L, vmath_quat_from_axis_angle(axis, vmath_check_number(L, 2)));
}

/* Unlike a product with the axis, this produces no -0 components, which tostring would print. */
static int push_axis_rotation(lua_State *L, int axis) {
    double half = vmath_check_number(L, 1) / 2;
    float result[4] = {0, 0, 0, (float)cos(half)};
    result[axis] = (float)sin(half);
    return vmath_push(L, VMATH_QUAT, result);
}

static int from_rotation_x(lua_State *L) {
    return push_axis_rotation(L, 0);
}

static int from_rotation_y(lua_State *L) {
    return push_axis_rotation(L, 1);
}

static int from_rotation_z(lua_State *L) {
    return push_axis_rotation(L, 2);
}

/* Rotates by twice the angle from `from` to `halfway`. Opposite vectors give 180 degrees about a perpendicular axis. */
static int from_to(lua_State *L) {
    Vec3 from = vec3_normalize_or(vmath_check_vec3(L, 1), vec3(1, 0, 0)),
         to = vec3_normalize_or(vmath_check_vec3(L, 2), from);
    Vec3 sum = vec3_add(from, to);
    Vec3 halfway = vec3_length_squared(sum) > 1e-16 ? vec3_normalize_or(sum, from) : vec3_perpendicular(from);
    Vec3 axis = vec3_cross(from, halfway);
    return vmath_push_quat(L, quat(axis.x, axis.y, axis.z, vec3_dot(from, halfway)));
}

/* quat_from_mat3 normalises. Defold does not, so a scale in the matrix shows in the length of its result. */
static int push_from_matrix(lua_State *L, Mat3 m) {
    Quat q = quat_from_mat3(m);
    Vec3 diagonal = mat3_get_diagonal(m);
    double trace = diagonal.x + diagonal.y + diagonal.z;
    double pivot = trace > 0 ? q.w : vec3_max_component(quat_vector(q));
    double size = sqrt(trace > 0 ? 1 + trace : 1 + 2 * vec3_max_component(diagonal) - trace) / (2 * pivot);
    return vmath_push_quat(L, quat(q.x * size, q.y * size, q.z * size, q.w * size));
}

static int from_basis(lua_State *L) {
    Vec3 x = vmath_check_vec3(L, 1), y = vmath_check_vec3(L, 2), z = vmath_check_vec3(L, 3);
    return push_from_matrix(L, mat3(x, y, z));
}

static int from_matrix(lua_State *L) {
    return push_from_matrix(L, vmath_get_upper_left(vmath_check(L, 1, VMATH_MATRIX4)));
}

static Vec3 check_euler_angles(lua_State *L) {
    if (lua_type(L, 1) == LUA_TUSERDATA)
        return vmath_check_vec3(L, 1);
    double x = vmath_check_number(L, 1), y = vmath_check_number(L, 2), z = vmath_check_number(L, 3);
    return vec3(x, y, z);
}

static int from_euler(lua_State *L) {
    Vec3 angles = vec3_scale(check_euler_angles(L), DEGREE);
    Quat x = vmath_quat_from_axis_angle(vec3(1, 0, 0), angles.x),
         y = vmath_quat_from_axis_angle(vec3(0, 1, 0), angles.y);
    return vmath_push_quat(L, quat_mul(quat_mul(y, vmath_quat_from_axis_angle(vec3(0, 0, 1), angles.z)), x));
}

static Vec3 get_euler_angles(Quat q) {
    Mat3 m = mat3_from_quat(q);
    if (fabs(m.x.y) > EULER_POLE)
        return vec3(0, atan2(m.z.x, m.z.z), copysign(PI / 2, m.x.y));
    return vec3(atan2(0 - m.z.y, m.y.y), atan2(0 - m.x.z, m.x.x), asin(m.x.y));
}

static int to_euler(lua_State *L) {
    Vec3 angles = get_euler_angles(vmath_check_quat(L, 1));
    for (int axis = 0; axis < 3; axis++)
        vmath_push_float(L, (float)(vec3_component(angles, axis) / DEGREE));
    return 3;
}

const luaL_Reg vmath_quat_functions[] = {
    {"conj", conjugate},
    {"rotate", rotate},
    {"quat_axis_angle", from_axis_angle},
    {"quat_rotation_x", from_rotation_x},
    {"quat_rotation_y", from_rotation_y},
    {"quat_rotation_z", from_rotation_z},
    {"quat_from_to", from_to},
    {"quat_basis", from_basis},
    {"quat_matrix4", from_matrix},
    {"euler_to_quat", from_euler},
    {"quat_to_euler", to_euler},
    {nullptr, nullptr},
};
