/* Four-lane SIMD vectors of float and int32_t, on the compiler's vector extensions. */
#ifndef BASE_FLOAT4_H
#define BASE_FLOAT4_H

#include <stdint.h>

#include "base/vec3.h"

typedef float Float4 [[gnu::vector_size(16)]];
typedef int32_t Int4 [[gnu::vector_size(16)]];

static inline Float4 float4_splat(float n) {
    return (Float4){n, n, n, n};
}

/* Per lane, `if_set` where `mask` (the result of a comparison) is set, and `if_clear` elsewhere. */
static inline Float4 float4_select(Int4 mask, Float4 if_set, Float4 if_clear) {
    return (Float4)((mask & (Int4)if_set) | (~mask & (Int4)if_clear));
}

/* float4_min and float4_max return `b` if either operand is NaN. int4_get_mask packs a comparison into one bit per
 * lane. */
#ifdef __SSE__
static inline Float4 float4_min(Float4 a, Float4 b) {
    return __builtin_ia32_minps(a, b);
}
static inline Float4 float4_max(Float4 a, Float4 b) {
    return __builtin_ia32_maxps(a, b);
}
static inline unsigned int4_get_mask(Int4 mask) {
    return (unsigned)__builtin_ia32_movmskps((Float4)mask);
}
#else
static inline Float4 float4_min(Float4 a, Float4 b) {
    return float4_select(a < b, a, b);
}
static inline Float4 float4_max(Float4 a, Float4 b) {
    return float4_select(a > b, a, b);
}
static inline unsigned int4_get_mask(Int4 mask) {
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}
#endif

static inline Float4 float4_from_vec3(Vec3 v) {
    return (Float4){(float)v.x, (float)v.y, (float)v.z, 0};
}

/* A positive upper bound on the error of having rounded each lane of `v` from double to float. */
static inline Float4 float4_get_rounding_bound(Float4 v) {
    return float4_max(v, -v) * 0x1p-23F + 1e-20F;
}

#endif
