/* Single-precision AABBs, and SIMD overlap and slab tests on four of them at once. All tests are conservative: rounding
 * can add a hit, but never lose one. */
#ifndef GEOMETRY_BVH_AABB4_H
#define GEOMETRY_BVH_AABB4_H

#include "base/aabb.h"
#include "base/float4.h"

/* The minimum over the lanes of `v`, in every lane. */
static inline Float4 float4_reduce_min(Float4 v) {
    v = float4_min(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
    return float4_min(v, __builtin_shufflevector(v, v, 1, 0, 3, 2));
}

/* One bit for each set lane of two comparisons, those of `low` first. */
static inline unsigned int4_get_pair_mask(Int4 low, Int4 high) {
    return int4_get_mask(low) | int4_get_mask(high) << 4;
}

/* An AABB with x, y and z in the first three lanes of `lower` and `upper`. */
typedef struct FloatBox {
    Float4 lower, upper;
} FloatBox;

/* Rounds `box` outward, and clamps it so that areas stay finite. */
static inline FloatBox float_box(Aabb box) {
    Float4 limit = float4_splat(1e15F);
    Float4 lower = float4_min(float4_max(float4_from_vec3(box.lower), -limit), limit);
    Float4 upper = float4_min(float4_max(float4_from_vec3(box.upper), -limit), limit);
    return (FloatBox){lower - float4_get_rounding_bound(lower), upper + float4_get_rounding_bound(upper)};
}

static inline FloatBox float_box_empty() {
    return (FloatBox){float4_splat(HUGE_VALF), float4_splat(-HUGE_VALF)};
}

static inline FloatBox float_box_union(FloatBox a, FloatBox b) {
    return (FloatBox){float4_min(a.lower, b.lower), float4_max(a.upper, b.upper)};
}

static inline bool float_box_contains(FloatBox outer, FloatBox inner) {
    return (int4_get_mask((outer.lower <= inner.lower) & (inner.upper <= outer.upper)) & 7) == 7;
}

/* Half the surface area. */
static inline float float_box_get_area(FloatBox box) {
    Float4 size = box.upper - box.lower;
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

/* Four AABBs, one in each lane. `sides` holds lower x, y and z, then upper x, y and z. */
typedef struct Aabb4 {
    Float4 sides[6];
} Aabb4;

static inline FloatBox aabb4_get(const Aabb4 *boxes, unsigned lane) {
    const Float4 *sides = boxes->sides;
    return (FloatBox){{sides[0][lane], sides[1][lane], sides[2][lane], 0},
                      {sides[3][lane], sides[4][lane], sides[5][lane], 0}};
}

static inline void aabb4_set(Aabb4 *boxes, unsigned lane, FloatBox box) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        boxes->sides[axis][lane] = box.lower[axis];
        boxes->sides[axis + 3][lane] = box.upper[axis];
    }
}

static inline Aabb4 aabb4_splat(FloatBox box) {
    return (Aabb4){{float4_splat(box.lower[0]), float4_splat(box.lower[1]), float4_splat(box.lower[2]),
                    float4_splat(box.upper[0]), float4_splat(box.upper[1]), float4_splat(box.upper[2])}};
}

/* Set in each lane in which `a` and `b` overlap. */
static inline Int4 aabb4_test_overlap(const Aabb4 *a, const Aabb4 *b) {
    const Float4 *p = a->sides, *q = b->sides;
    return (p[0] <= q[3]) & (q[0] <= p[3]) & (p[1] <= q[4]) & (q[1] <= p[4]) & (p[2] <= q[5]) & (q[2] <= p[5]);
}

/* For each box, an upper bound on the dot product of its points with the unit vector `direction`. NaN if it is empty.
 */
static inline Float4 aabb4_get_support_distance(const Aabb4 *boxes, Vec3 direction) {
    Float4 components = float4_from_vec3(direction), distance = float4_splat(0);
    for (int axis = 0; axis < 3; axis++) {
        Float4 term = boxes->sides[components[axis] < 0 ? axis : axis + 3] * components[axis];
        distance += term + 4 * float4_get_rounding_bound(term);
    }
    return distance;
}

/* The lane with the greatest value above `threshold`, among `vector_count` vectors, or -1. That lane is set to minus
 * infinity, so repeated calls enumerate lanes in descending order. */
static inline int float4_pop_max_lane(Float4 *values, int vector_count, double threshold) {
    int best = -1;
    for (int lane = 0; lane < 4 * vector_count; lane++) {
        float value = values[lane / 4][lane % 4];
        best = value > threshold ? lane : best;
        threshold = value > threshold ? value : threshold;
    }
    if (best >= 0)
        values[best / 4][best % 4] = -HUGE_VALF;
    return best;
}

/* A translating AABB, precomputed for slab tests. */
typedef struct SlabRay {
    Float4 front[3], back[3];             /* its leading and trailing coordinate on each axis */
    Float4 inverse_translation[3];        /* finite and not 0 */
    uint32_t entry_side[3], exit_side[3]; /* byte offsets into Aabb4.sides */
} SlabRay;

/* Exceeds the relative rounding error of two slab fractions together. */
constexpr float SLAB_TOLERANCE = 1 + 0x1p-20F;

/* Bounds the entry fractions of a test without a limit, which makes an empty box a miss. */
constexpr float MAX_SLAB_FRACTION = 1e30F;

static inline void slab_ray_init(SlabRay *ray, Aabb start, Vec3 translation) {
    FloatBox box = float_box(start);
    Float4 step = float4_from_vec3(translation), min_step = float4_splat(1e-30F);
    Int4 negative = step < float4_splat(0);
    Float4 inverse = 1 / float4_select(negative, float4_min(step, -min_step), float4_max(step, min_step));
    Float4 front = float4_select(negative, box.lower, box.upper), back = float4_select(negative, box.upper, box.lower);
    Int4 lower_sides = (Int4){0, 1, 2, 0} * (int32_t)sizeof(Float4),
         to_upper = negative & (int32_t)(3 * sizeof(Float4));
    Int4 entry_sides = lower_sides + to_upper, exit_sides = lower_sides + (int32_t)(3 * sizeof(Float4)) - to_upper;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ray->front[axis] = float4_splat(front[axis]);
        ray->back[axis] = float4_splat(back[axis]);
        ray->inverse_translation[axis] = float4_splat(inverse[axis]);
        ray->entry_side[axis] = (uint32_t)entry_sides[axis];
        ray->exit_side[axis] = (uint32_t)exit_sides[axis];
    }
}

static inline bool slab_ray_is_negative(const SlabRay *ray, int axis) {
    return ray->entry_side[axis] > ray->exit_side[axis];
}

/* The fractions at which `ray` enters and leaves slabs on `axis`, given the coordinates of the sides that it crosses.
 */
static inline Float4 slab_ray_get_entry(const SlabRay *ray, int axis, Float4 near_side) {
    return (near_side - ray->front[axis]) * ray->inverse_translation[axis];
}
static inline Float4 slab_ray_get_exit(const SlabRay *ray, int axis, Float4 far_side) {
    return (far_side - ray->back[axis]) * ray->inverse_translation[axis];
}

/* No box that the ray enters by `max_fraction` has a computed entry fraction above this. */
static inline float slab_get_limit(double max_fraction) {
    return (float)max_fraction * SLAB_TOLERANCE;
}

static inline Float4 aabb4_get_side(const Aabb4 *boxes, uint32_t byte_offset) {
    return *(const Float4 *)((const char *)boxes + byte_offset);
}

/* Set in the lane of each box that `ray` enters by `limit`, which comes from slab_get_limit. `entry` receives the entry
 * fractions, which are not negative. */
[[gnu::always_inline]] static inline Int4 slab_ray_test(const SlabRay *ray, const Aabb4 *boxes, Float4 limit,
                                                        Float4 *entry) {
    Float4 entries[3], exits[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        entries[axis] = slab_ray_get_entry(ray, axis, aabb4_get_side(boxes, ray->entry_side[axis]));
        exits[axis] = slab_ray_get_exit(ray, axis, aabb4_get_side(boxes, ray->exit_side[axis]));
    }
    *entry = float4_max(float4_max(entries[0], entries[1]), float4_max(entries[2], float4_splat(0)));
    Float4 exit = float4_min(float4_min(exits[0], exits[1]), exits[2]) * SLAB_TOLERANCE;
    return *entry <= float4_min(exit, limit);
}

/* An order key is the bits of an entry fraction with a lane number, below 16, in place of the lowest four. Adding this
 * keeps the key of fraction 0 a normal float, so that keys compare correctly as floats even with denormals flushed. */
constexpr int32_t ORDER_KEY_BIAS = 1 << 23;

/* The keys of lanes `first_lane` to `first_lane + 3`. A lane without a hit has an infinite key. */
static inline Float4 make_order_keys(Float4 entry, Int4 hit, int32_t first_lane) {
    Int4 keys = ((((Int4)entry & hit) + ORDER_KEY_BIAS) & ~15) | ((Int4){0, 1, 2, 3} + first_lane);
    return float4_select(hit, (Float4)keys, float4_splat(HUGE_VALF));
}

/* Removes the least of 4 * `vector_count` order keys and returns its lane, or -1 if none is entered by `limit`. */
[[gnu::always_inline]] static inline int pop_nearest_lane(Float4 *keys, int vector_count, Float4 limit) {
    Float4 nearest = keys[0];
#pragma GCC unroll 4
    for (int i = 1; i < vector_count; i++)
        nearest = float4_min(nearest, keys[i]);
    int32_t key = ((Int4)float4_reduce_min(nearest))[0];
    if ((key & ~15) > (((Int4)limit)[0] & INT32_MAX) + ORDER_KEY_BIAS)
        return -1;
    ((float *)keys)[key & 15] = HUGE_VALF;
    return key & 15;
}

#endif
