/* vmath's functions that create and invert matrices. */
#include "binding/vmath/vmath_value.h"

/* Adding 0 converts -0 to +0, so that tostring does not print "-0". */
static int push_rows(lua_State *L, const double rows[16]) {
    float result[16];
    for (int i = 0; i < 16; i++)
        result[i] = (float)(rows[i % 4 * 4 + i / 4] + 0);
    return vmath_push(L, VMATH_MATRIX4, result);
}

static int push_affine(lua_State *L, Mat3 m, Vec3 p) {
    return push_rows(
        L, (double[]){m.x.x, m.y.x, m.z.x, p.x, m.x.y, m.y.y, m.z.y, p.y, m.x.z, m.y.z, m.z.z, p.z, 0, 0, 0, 1});
}

static int push_rigid_inverse(lua_State *L, Mat3 rotation, Vec3 translation) {
    return push_affine(L, mat3_transpose(rotation), vec3_neg(mat3_apply_transposed(rotation, translation)));
}

static int push_rotation(lua_State *L, Quat q) {
    return push_affine(L, mat3_from_quat(q), vec3_zero());
}

static Vec3 check_translation(lua_State *L, int index) {
    const float *v = vmath_to_operand(L, index, VMATH_VECTOR4);
    return v ? vec3(v[0], v[1], v[2]) : vmath_check_vec3(L, index);
}

static int new_matrix(lua_State *L) {
    if (lua_gettop(L) == 0)
        return push_rotation(L, quat_identity());
    return vmath_push(L, VMATH_MATRIX4, vmath_check(L, 1, VMATH_MATRIX4));
}

static int from_quat(lua_State *L) {
    return push_rotation(L, vmath_check_quat(L, 1));
}

static int from_axis_angle(lua_State *L) {
    Vec3 axis = vmath_check_vec3(L, 1);
    return push_rotation(L, vmath_quat_from_axis_angle(axis, vmath_check_number(L, 2)));
}

static int from_rotation_x(lua_State *L) {
    return push_rotation(L, vmath_quat_from_axis_angle(vec3(1, 0, 0), vmath_check_number(L, 1)));
}

static int from_rotation_y(lua_State *L) {
    return push_rotation(L, vmath_quat_from_axis_angle(vec3(0, 1, 0), vmath_check_number(L, 1)));
}

static int from_rotation_z(lua_State *L) {
    return push_rotation(L, vmath_quat_from_axis_angle(vec3(0, 0, 1), vmath_check_number(L, 1)));
}

static int from_translation(lua_State *L) {
    return push_affine(L, mat3_diagonal(vec3_splat(1)), check_translation(L, 1));
}

static Vec3 check_scale(lua_State *L) {
    if (!lua_isnumber(L, 1))
        return vmath_check_vec3(L, 1);
    if (lua_gettop(L) == 1)
        return vec3_splat(lua_tonumber(L, 1));
    double y = vmath_check_number(L, 2), z = vmath_check_number(L, 3);
    return vec3(lua_tonumber(L, 1), y, z);
}

static int from_scale(lua_State *L) {
    return push_affine(L, mat3_diagonal(check_scale(L)), vec3_zero());
}

static int compose(lua_State *L) {
    Vec3 translation = check_translation(L, 1);
    Mat3 rotation = mat3_from_quat(vmath_check_quat(L, 2));
    return push_affine(L, mat3_mul(rotation, mat3_diagonal(vmath_check_vec3(L, 3))), translation);
}

/* If `target` equals `eye`, or the view direction is parallel to `up`, a fallback axis is used. */
static int look_at(lua_State *L) {
    Vec3 eye = vmath_check_vec3(L, 1), target = vmath_check_vec3(L, 2), up = vmath_check_vec3(L, 3);
    Vec3 back = vec3_normalize_or(vec3_sub(eye, target), vec3(0, 0, 1));
    Vec3 right = vec3_normalize_or(vec3_cross(up, back), vec3_perpendicular(back));
    return push_rigid_inverse(L, mat3(right, vec3_cross(back, right), back), eye);
}

typedef struct ViewVolume {
    double left, right, bottom, top, near, far;
} ViewVolume;

static ViewVolume check_view_volume(lua_State *L) {
    double n[6];
    for (int i = 0; i < 6; i++)
        n[i] = vmath_check_number(L, i + 1);
    return (ViewVolume){n[0], n[1], n[2], n[3], n[4], n[5]};
}

/* The sides of `view` are measured at `distance` from the eye. */
static int push_projection(lua_State *L, ViewVolume view, double distance) {
    if (view.near == 0)
        lua_warning(L, "vmath: a projection whose near plane is at 0 has no depth", 0);
    double width = view.right - view.left, height = view.top - view.bottom, depth = view.near - view.far;
    return push_rows(L, (double[]){2 * distance / width, 0, (view.right + view.left) / width, 0,           //
                                   0, 2 * distance / height, (view.top + view.bottom) / height, 0,         //
                                   0, 0, (view.far + view.near) / depth, 2 * view.far * view.near / depth, //
                                   0, 0, -1, 0});
}

static int frustum(lua_State *L) {
    ViewVolume view = check_view_volume(L);
    return push_projection(L, view, view.near);
}

static int perspective(lua_State *L) {
    double top = tan(vmath_check_number(L, 1) / 2), right = top * vmath_check_number(L, 2);
    double near = vmath_check_number(L, 3), far = vmath_check_number(L, 4);
    return push_projection(L, (ViewVolume){-right, right, -top, top, near, far}, 1);
}

static int orthographic(lua_State *L) {
    ViewVolume view = check_view_volume(L);
    Vec3 low = vec3(view.left, view.bottom, -view.near), high = vec3(view.right, view.top, -view.far);
    Vec3 size = vec3_sub(high, low);
    return push_affine(L, mat3_diagonal(vec3_div(vec3_splat(2), size)), vec3_neg(vec3_div(vec3_add(low, high), size)));
}

static double compute_cofactor(const float *m, int row, int column) {
    Vec3 columns[3];
    for (int i = 0; i < 3; i++) {
        int start = 4 * (i + (i >= column));
        columns[i] = vec3(m[start + (row <= 0)], m[start + 1 + (row <= 1)], m[start + 2 + (row <= 2)]);
    }
    double minor = vec3_dot(columns[0], vec3_cross(columns[1], columns[2]));
    return (row + column) % 2 ? -minor : minor;
}

static int inverse(lua_State *L) {
    const float *m = vmath_check(L, 1, VMATH_MATRIX4);
    double rows[16];
    for (int i = 0; i < 16; i++)
        rows[i] = compute_cofactor(m, i % 4, i / 4);
    double determinant = m[0] * rows[0] + m[1] * rows[1] + m[2] * rows[2] + m[3] * rows[3];
    for (int i = 0; i < 16; i++)
        rows[i] /= determinant;
    return push_rows(L, rows);
}

static int rigid_inverse(lua_State *L) {
    const float *m = vmath_check(L, 1, VMATH_MATRIX4);
    return push_rigid_inverse(L, vmath_get_upper_left(m), vec3(m[12], m[13], m[14]));
}

const luaL_Reg vmath_matrix_functions[] = {
    {"matrix4", new_matrix},
    {"matrix4_quat", from_quat},
    {"matrix4_from_quat", from_quat},
    {"matrix4_axis_angle", from_axis_angle},
    {"matrix4_rotation_x", from_rotation_x},
    {"matrix4_rotation_y", from_rotation_y},
    {"matrix4_rotation_z", from_rotation_z},
    {"matrix4_translation", from_translation},
    {"matrix4_scale", from_scale},
    {"matrix4_compose", compose},
    {"matrix4_look_at", look_at},
    {"matrix4_perspective", perspective},
    {"matrix4_frustum", frustum},
    {"matrix4_orthographic", orthographic},
    {"inv", inverse},
    {"ortho_inv", rigid_inverse},
    {nullptr, nullptr},
};
