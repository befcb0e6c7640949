/* Four vectors of floats, one in each SIMD lane. */
#ifndef BASE_VEC3X4_H
#define BASE_VEC3X4_H

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "base/float4.h"
#include "base/transform.h"

typedef struct Vec3x4 {
    Float4 x, y, z;
} Vec3x4;

static inline Float4 float4_abs(Float4 v) {
    return (Float4)((Int4)v & INT32_MAX);
}

static inline Float4 float4_sqrt(Float4 v) {
#ifdef __SSE__
    return _mm_sqrt_ps(v);
#else
    return (Float4){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
#endif
}

/* `v` where `mask` is set, and 0 elsewhere. */
static inline Float4 float4_mask(Int4 mask, Float4 v) {
    return (Float4)(mask & (Int4)v);
}

/* `lane` is a constant. */
#define FLOAT4_BROADCAST(v, lane) ((Float4)__builtin_shufflevector((Int4)(v), (Int4)(v), lane, lane, lane, lane))

/* Lane i gets lane i + 1, cyclically. */
static inline Float4 float4_rotate(Float4 v) {
    return (Float4)__builtin_shufflevector((Int4)v, (Int4)v, 1, 2, 3, 0);
}

/* The maximum of the lanes, in every lane. */
static inline Float4 float4_reduce_max(Float4 v) {
    v = float4_max(v, (Float4)__builtin_shufflevector((Int4)v, (Int4)v, 2, 3, 0, 1));
    return float4_max(v, (Float4)__builtin_shufflevector((Int4)v, (Int4)v, 1, 0, 3, 2));
}

static inline Vec3x4 vec3x4_splat(Vec3 v) {
    return (Vec3x4){float4_splat((float)v.x), float4_splat((float)v.y), float4_splat((float)v.z)};
}
static inline Vec3 vec3x4_get(const Vec3x4 *v, unsigned lane) {
    return vec3(v->x[lane], v->y[lane], v->z[lane]);
}
static inline void vec3x4_set(Vec3x4 *v, unsigned lane, Vec3 value) {
    v->x[lane] = (float)value.x;
    v->y[lane] = (float)value.y;
    v->z[lane] = (float)value.z;
}

/* Transposes four vectors that hold x, y and z in their first three lanes. */
static inline Vec3x4 vec3x4_from_rows(const Float4 rows[4]) {
    Float4 xy01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
           xy23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    Float4 z01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7),
           z23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return (Vec3x4){__builtin_shufflevector(xy01, xy23, 0, 1, 4, 5), __builtin_shufflevector(xy01, xy23, 2, 3, 6, 7),
                    __builtin_shufflevector(z01, z23, 0, 1, 4, 5)};
}

/* The vector of one lane, in every lane. */
static inline Vec3x4 vec3x4_broadcast(const Vec3x4 *v, unsigned lane) {
    return (Vec3x4){float4_splat(v->x[lane]), float4_splat(v->y[lane]), float4_splat(v->z[lane])};
}

static inline Vec3x4 vec3x4_rotate_lanes(Vec3x4 v) {
    return (Vec3x4){float4_rotate(v.x), float4_rotate(v.y), float4_rotate(v.z)};
}
static inline Vec3x4 vec3x4_select(Int4 mask, Vec3x4 if_set, Vec3x4 if_clear) {
    return (Vec3x4){float4_select(mask, if_set.x, if_clear.x), float4_select(mask, if_set.y, if_clear.y),
                    float4_select(mask, if_set.z, if_clear.z)};
}
static inline Vec3x4 vec3x4_add(Vec3x4 a, Vec3x4 b) {
    return (Vec3x4){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline Vec3x4 vec3x4_sub(Vec3x4 a, Vec3x4 b) {
    return (Vec3x4){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline Vec3x4 vec3x4_mul(Vec3x4 a, Vec3x4 b) {
    return (Vec3x4){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline Vec3x4 vec3x4_scale(Vec3x4 v, Float4 factor) {
    return (Vec3x4){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b * factor */
static inline Vec3x4 vec3x4_add_scaled(Vec3x4 a, Vec3x4 b, Float4 factor) {
    return vec3x4_add(a, vec3x4_scale(b, factor));
}

static inline Vec3x4 vec3x4_abs(Vec3x4 v) {
    return (Vec3x4){float4_abs(v.x), float4_abs(v.y), float4_abs(v.z)};
}
static inline Float4 vec3x4_dot(Vec3x4 a, Vec3x4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline Vec3x4 vec3x4_cross(Vec3x4 a, Vec3x4 b) {
    return (Vec3x4){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The L1 norm: between 1 and sqrt(3) times the length. */
static inline Float4 vec3x4_sum_abs(Vec3x4 v) {
    return float4_abs(v.x) + float4_abs(v.y) + float4_abs(v.z);
}

/* Zero stays zero. Components must be below 1e18. */
static inline Vec3x4 vec3x4_normalize(Vec3x4 v) {
    return vec3x4_scale(v, 1 / float4_sqrt(vec3x4_dot(v, v) + 1e-37F));
}

/* A matrix with each element in all four lanes. */
typedef struct Mat3x4 {
    Vec3x4 x, y, z;
} Mat3x4;

static inline Mat3x4 mat3x4_splat(Mat3 m) {
    return (Mat3x4){vec3x4_splat(m.x), vec3x4_splat(m.y), vec3x4_splat(m.z)};
}
static inline Vec3x4 mat3x4_apply(const Mat3x4 *m, Vec3x4 v) {
    return vec3x4_add_scaled(vec3x4_add_scaled(vec3x4_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}
static inline Vec3x4 mat3x4_apply_transposed(const Mat3x4 *m, Vec3x4 v) {
    return (Vec3x4){vec3x4_dot(m->x, v), vec3x4_dot(m->y, v), vec3x4_dot(m->z, v)};
}

#endif
