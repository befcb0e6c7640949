/* Rotations, 3x3 matrices and rigid transforms. */
#ifndef BASE_TRANSFORM_H
#define BASE_TRANSFORM_H

#include "base/vec3.h"

/* Of unit length, unless a function says otherwise. */
typedef struct Quat {
    double x, y, z, w;
} Quat;

/* Three columns. */
typedef struct Mat3 {
    Vec3 x, y, z;
} Mat3;

/* Rotates by `q`, then translates by `p`. */
typedef struct Transform {
    Vec3 p;
    Quat q;
} Transform;

static inline Quat quat(double x, double y, double z, double w) {
    Quat q = {x, y, z, w};
    return q;
}
static inline Quat quat_identity() {
    return quat(0, 0, 0, 1);
}
static inline bool quat_is_identity(Quat q) {
    return q.x == 0 && q.y == 0 && q.z == 0;
}
static inline Vec3 quat_vector(Quat q) {
    return vec3(q.x, q.y, q.z);
}
static inline Quat quat_inverse(Quat q) {
    return quat(-q.x, -q.y, -q.z, q.w);
}
static inline double quat_dot(Quat a, Quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* `q` must not be zero. */
static inline Quat quat_normalize(Quat q) {
    double n = 1 / sqrt(quat_dot(q, q));
    return quat(q.x * n, q.y * n, q.z * n, q.w * n);
}

/* Rotates by `b`, then by `a`. */
static inline Quat quat_mul(Quat a, Quat b) {
    return quat(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}
static inline Vec3 quat_unrotate(Quat q, Vec3 v) {
    return quat_rotate(quat_inverse(q), v);
}

/* A rotation vector is an axis scaled by an angle in radians. */
Quat quat_from_rotation_vector(Vec3 rotation);

/* The shortest rotation vector equivalent to `q`. */
Vec3 quat_to_rotation_vector(Quat q);

/* `m` must be a rotation. */
Quat quat_from_mat3(Mat3 m);

static inline Mat3 mat3(Vec3 x, Vec3 y, Vec3 z) {
    Mat3 m = {x, y, z};
    return m;
}
static inline Mat3 mat3_diagonal(Vec3 v) {
    return mat3(vec3(v.x, 0, 0), vec3(0, v.y, 0), vec3(0, 0, v.z));
}
static inline Vec3 mat3_get_diagonal(Mat3 m) {
    return vec3(m.x.x, m.y.y, m.z.z);
}

static inline Mat3 mat3_from_quat(Quat q) {
    double x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    return mat3(vec3(1 - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w),
                vec3(x * q.y - z * q.w, 1 - x * q.x - z * q.z, y * q.z + x * q.w),
                vec3(x * q.z + y * q.w, y * q.z - x * q.w, 1 - x * q.x - y * q.y));
}

static inline Vec3 mat3_apply(Mat3 m, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}
static inline Vec3 mat3_apply_transposed(Mat3 m, Vec3 v) {
    return vec3(vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v));
}
static inline Mat3 mat3_mul(Mat3 a, Mat3 b) {
    return mat3(mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z));
}
static inline Mat3 mat3_add(Mat3 a, Mat3 b) {
    return mat3(vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z));
}
static inline Mat3 mat3_scale(Mat3 m, double n) {
    return mat3(vec3_scale(m.x, n), vec3_scale(m.y, n), vec3_scale(m.z, n));
}
static inline Mat3 mat3_transpose(Mat3 m) {
    return mat3(vec3(m.x.x, m.y.x, m.z.x), vec3(m.x.y, m.y.y, m.z.y), vec3(m.x.z, m.y.z, m.z.z));
}

/* a times the transpose of b */
static inline Mat3 mat3_outer(Vec3 a, Vec3 b) {
    return mat3(vec3_scale(a, b.x), vec3_scale(a, b.y), vec3_scale(a, b.z));
}

/* The tensor of a body that has been rotated by `rotation`. */
static inline Mat3 mat3_rotate_tensor(Mat3 tensor, Mat3 rotation) {
    return mat3_mul(mat3_mul(rotation, tensor), mat3_transpose(rotation));
}

/* Finds the axes in which a symmetric tensor is diagonal, and returns that diagonal. */
Vec3 mat3_principal_axes(Mat3 tensor, Quat *axes);

static inline Transform transform(Vec3 p, Quat q) {
    Transform t = {p, q};
    return t;
}
static inline Transform transform_identity() {
    return transform(vec3_zero(), quat_identity());
}
static inline bool transform_is_identity(Transform t) {
    return vec3_is_zero(t.p) && quat_is_identity(t.q);
}
static inline bool transform_equal(Transform a, Transform b) {
    return vec3_equal(a.p, b.p) && vec3_equal(quat_vector(a.q), quat_vector(b.q)) && a.q.w == b.q.w;
}
static inline Vec3 transform_point(Transform t, Vec3 point) {
    return vec3_add(quat_rotate(t.q, point), t.p);
}
static inline Vec3 untransform_point(Transform t, Vec3 point) {
    return quat_unrotate(t.q, vec3_sub(point, t.p));
}

/* Applies `b`, then `a`. */
static inline Transform transform_mul(Transform a, Transform b) {
    return transform(transform_point(a, b.p), quat_mul(a.q, b.q));
}

/* `b` expressed in the frame `a`. */
static inline Transform transform_relative(Transform a, Transform b) {
    return transform(untransform_point(a, b.p), quat_mul(quat_inverse(a.q), b.q));
}
static inline Transform transform_inverse(Transform t) {
    return transform(quat_unrotate(t.q, vec3_neg(t.p)), quat_inverse(t.q));
}

#endif
