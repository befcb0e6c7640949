/* Vectors in double precision. */
#ifndef BASE_VEC3_H
#define BASE_VEC3_H

#include <math.h>

constexpr double PI = 3.14159265358979323846;

typedef struct Vec3 {
    double x, y, z;
} Vec3;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double min_double(double a, double b) {
    return a < b ? a : b;
}
static inline double max_double(double a, double b) {
    return a > b ? a : b;
}
static inline double clamp(double value, double low, double high) {
    return min_double(max_double(value, low), high);
}

static inline Vec3 vec3(double x, double y, double z) {
    Vec3 v = {x, y, z};
    return v;
}
static inline Vec3 vec3_splat(double n) {
    return vec3(n, n, n);
}
static inline Vec3 vec3_zero() {
    return vec3(0, 0, 0);
}
static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline Vec3 vec3_neg(Vec3 v) {
    return vec3(-v.x, -v.y, -v.z);
}
static inline Vec3 vec3_scale(Vec3 v, double n) {
    return vec3(v.x * n, v.y * n, v.z * n);
}

/* a + b * n */
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double n) {
    return vec3(a.x + b.x * n, a.y + b.y * n, a.z + b.z * n);
}

/* These five work on each component. */
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) {
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline Vec3 vec3_div(Vec3 a, Vec3 b) {
    return vec3(a.x / b.x, a.y / b.y, a.z / b.z);
}
static inline Vec3 vec3_abs(Vec3 v) {
    return vec3(fabs(v.x), fabs(v.y), fabs(v.z));
}
static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return vec3(min_double(a.x, b.x), min_double(a.y, b.y), min_double(a.z, b.z));
}
static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return vec3(max_double(a.x, b.x), max_double(a.y, b.y), max_double(a.z, b.z));
}

static inline double vec3_min_component(Vec3 v) {
    return min_double(v.x, min_double(v.y, v.z));
}
static inline double vec3_max_component(Vec3 v) {
    return max_double(v.x, max_double(v.y, v.z));
}
static inline double vec3_component(Vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}
static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double vec3_length_squared(Vec3 v) {
    return vec3_dot(v, v);
}
static inline double vec3_length(Vec3 v) {
    return sqrt(vec3_dot(v, v));
}
static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}
static inline bool vec3_equal(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline bool vec3_is_zero(Vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* False for NaN too. */
static inline bool vec3_within(Vec3 v, double limit) {
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

/* The unit vector along `v`, or `fallback` where `v` has no length. */
static inline Vec3 vec3_normalize_or(Vec3 v, Vec3 fallback) {
    double squared = vec3_dot(v, v);
    return squared > 1e-300 ? vec3_scale(v, 1 / sqrt(squared)) : fallback;
}

/* The component of `v` perpendicular to the unit vector `normal`. */
static inline Vec3 vec3_reject(Vec3 v, Vec3 normal) {
    return vec3_add_scaled(v, normal, -vec3_dot(v, normal));
}

/* A unit vector perpendicular to the unit vector `v`. It lies in the XY plane where `v` does. */
static inline Vec3 vec3_perpendicular(Vec3 v) {
    Vec3 normal = fabs(v.z) < 0.7 ? vec3(-v.y, v.x, 0) : vec3(0, -v.z, v.y);
    return vec3_scale(normal, 1 / vec3_length(normal));
}

#endif
