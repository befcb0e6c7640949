/* Eight floats at a time. A kernel that uses these types is compiled twice, for the baseline and in a file *_avx2.c for
 * AVX2. Every operation is lane-wise IEEE 754 arithmetic or a fixed permutation, so both give the same bits. */
#ifndef BASE_SIMD_H
#define BASE_SIMD_H

#include <math.h>
#include <stdint.h>

#include "base/float4.h"

constexpr int LANE_COUNT = 8;

typedef float Float8 [[gnu::vector_size(32), gnu::aligned(32), gnu::may_alias]];
typedef int32_t Int8 [[gnu::vector_size(32), gnu::aligned(32), gnu::may_alias]];
typedef float UnalignedFloat8 [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]];

#define SIMD_INLINE [[gnu::always_inline]] static inline

/* Whether the *_avx2.c files were compiled for AVX2 and this CPU can run them. */
static inline bool can_use_avx2() {
#if defined(__x86_64__) && !defined(BULLET3D_NO_AVX2)
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

SIMD_INLINE Float8 float8_splat(float n) {
    return (Float8){n, n, n, n, n, n, n, n};
}

SIMD_INLINE Float4 float8_get_low(Float8 v) {
    return __builtin_shufflevector(v, v, 0, 1, 2, 3);
}
SIMD_INLINE Float4 float8_get_high(Float8 v) {
    return __builtin_shufflevector(v, v, 4, 5, 6, 7);
}
SIMD_INLINE Float8 float8_join(Float4 low, Float4 high) {
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

/* float8_min and float8_max return `b` where either argument is NaN. float8_less gives -1 in the lanes where a < b, and
 * int8_get_mask one bit for each negative lane. */
#ifdef __AVX2__
SIMD_INLINE Float8 float8_min(Float8 a, Float8 b) {
    return __builtin_ia32_minps256(a, b);
}
SIMD_INLINE Float8 float8_max(Float8 a, Float8 b) {
    return __builtin_ia32_maxps256(a, b);
}
SIMD_INLINE Int8 float8_less(Float8 a, Float8 b) {
    return a < b;
}
SIMD_INLINE unsigned int8_get_mask(Int8 mask) {
    return (unsigned)__builtin_ia32_movmskps256((Float8)mask);
}
#else
SIMD_INLINE Float8 float8_min(Float8 a, Float8 b) {
    return float8_join(float4_min(float8_get_low(a), float8_get_low(b)),
                       float4_min(float8_get_high(a), float8_get_high(b)));
}
SIMD_INLINE Float8 float8_max(Float8 a, Float8 b) {
    return float8_join(float4_max(float8_get_low(a), float8_get_low(b)),
                       float4_max(float8_get_high(a), float8_get_high(b)));
}
SIMD_INLINE Int8 float8_less(Float8 a, Float8 b) {
    return (Int8)float8_join((Float4)(float8_get_low(a) < float8_get_low(b)),
                             (Float4)(float8_get_high(a) < float8_get_high(b)));
}
SIMD_INLINE unsigned int8_get_mask(Int8 mask) {
    return int4_get_mask((Int4)float8_get_low((Float8)mask)) | int4_get_mask((Int4)float8_get_high((Float8)mask)) << 4;
}
#endif

/* The compiler turns this loop into vector square roots. */
SIMD_INLINE Float8 float8_sqrt(Float8 v) {
#pragma GCC unroll 8
    for (int lane = 0; lane < LANE_COUNT; lane++)
        v[lane] = sqrtf(v[lane]);
    return v;
}

SIMD_INLINE Float8 float8_abs(Float8 v) {
    return (Float8)((Int8)v & INT32_MAX);
}

/* `v` in the lanes where `mask` is -1, and 0 where it is 0. */
SIMD_INLINE Float8 float8_mask(Int8 mask, Float8 v) {
    return (Float8)(mask & (Int8)v);
}
SIMD_INLINE Float8 float8_select(Int8 mask, Float8 if_true, Float8 if_false) {
    return (Float8)((mask & (Int8)if_true) | (~mask & (Int8)if_false));
}

SIMD_INLINE float float8_sum(Float8 v) {
    Float4 half = float8_get_low(v) + float8_get_high(v);
    half += __builtin_shufflevector(half, half, 2, 3, 2, 3);
    return half[0] + half[1];
}

/* Transposes the two 4x4 matrices that are the low and the high halves of `rows`. */
SIMD_INLINE void float8_transpose_halves(Float8 rows[4]) {
    Float8 a = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    Float8 b = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    Float8 c = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    Float8 d = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    rows[0] = __builtin_shufflevector(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[1] = __builtin_shufflevector(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[2] = __builtin_shufflevector(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[3] = __builtin_shufflevector(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

/* Loads the Float4 at `index` of eight records: lane k of columns[i] is records[k][index][i]. */
SIMD_INLINE void float8_gather(Float4 *const records[LANE_COUNT], int index, Float8 columns[4]) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        columns[i] = float8_join(records[i][index], records[i + 4][index]);
    float8_transpose_halves(columns);
}

/* The inverse of float8_gather. */
SIMD_INLINE void float8_scatter(Float4 *const records[LANE_COUNT], int index, Float8 x, Float8 y, Float8 z, Float8 w) {
    Float8 rows[4] = {x, y, z, w};
    float8_transpose_halves(rows);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        records[i][index] = float8_get_low(rows[i]);
        records[i + 4][index] = float8_get_high(rows[i]);
    }
}

typedef struct Vec3x8 {
    Float8 x, y, z;
} Vec3x8;

SIMD_INLINE Vec3x8 vec3x8_add(Vec3x8 a, Vec3x8 b) {
    return (Vec3x8){a.x + b.x, a.y + b.y, a.z + b.z};
}
SIMD_INLINE Vec3x8 vec3x8_sub(Vec3x8 a, Vec3x8 b) {
    return (Vec3x8){a.x - b.x, a.y - b.y, a.z - b.z};
}
SIMD_INLINE Vec3x8 vec3x8_mul(Vec3x8 a, Vec3x8 b) {
    return (Vec3x8){a.x * b.x, a.y * b.y, a.z * b.z};
}
SIMD_INLINE Vec3x8 vec3x8_scale(Vec3x8 v, Float8 n) {
    return (Vec3x8){v.x * n, v.y * n, v.z * n};
}
SIMD_INLINE Vec3x8 vec3x8_add_scaled(Vec3x8 a, Vec3x8 b, Float8 n) {
    return vec3x8_add(a, vec3x8_scale(b, n));
}
SIMD_INLINE Float8 vec3x8_dot(Vec3x8 a, Vec3x8 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
SIMD_INLINE Vec3x8 vec3x8_cross(Vec3x8 a, Vec3x8 b) {
    return (Vec3x8){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The component of `v` that is perpendicular to the unit vector `normal`. */
SIMD_INLINE Vec3x8 vec3x8_reject(Vec3x8 v, Vec3x8 normal) {
    return vec3x8_sub(v, vec3x8_scale(normal, vec3x8_dot(v, normal)));
}

/* A symmetric 3x3 matrix. */
typedef struct Symmetric3x8 {
    Float8 xx, yy, zz, xy, xz, yz;
} Symmetric3x8;

SIMD_INLINE Vec3x8 symmetric3x8_apply(const Symmetric3x8 *m, Vec3x8 v) {
    return (Vec3x8){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                    m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

#endif
