/* Axis-aligned boxes. */
#ifndef BASE_AABB_H
#define BASE_AABB_H

#include "base/transform.h"

typedef struct Aabb {
    Vec3 lower, upper;
} Aabb;

static inline Aabb aabb(Vec3 lower, Vec3 upper) {
    Aabb box = {lower, upper};
    return box;
}

/* Overlaps nothing, and adds nothing to a union. */
static inline Aabb aabb_empty() {
    return aabb(vec3_splat(HUGE_VAL), vec3_splat(-HUGE_VAL));
}
static inline Aabb aabb_infinite() {
    return aabb(vec3_splat(-HUGE_VAL), vec3_splat(HUGE_VAL));
}
static inline bool aabb_is_empty(Aabb box) {
    return box.lower.x > box.upper.x;
}
static inline Aabb aabb_around(Vec3 center, Vec3 half) {
    return aabb(vec3_sub(center, half), vec3_add(center, half));
}
static inline Vec3 aabb_center(Aabb box) {
    return vec3_scale(vec3_add(box.lower, box.upper), 0.5);
}
static inline Vec3 aabb_half_extents(Aabb box) {
    return vec3_scale(vec3_sub(box.upper, box.lower), 0.5);
}
static inline Aabb aabb_union(Aabb a, Aabb b) {
    return aabb(vec3_min(a.lower, b.lower), vec3_max(a.upper, b.upper));
}
static inline Aabb aabb_intersection(Aabb a, Aabb b) {
    return aabb(vec3_max(a.lower, b.lower), vec3_min(a.upper, b.upper));
}
static inline Aabb aabb_include(Aabb box, Vec3 point) {
    return aabb(vec3_min(box.lower, point), vec3_max(box.upper, point));
}
static inline Aabb aabb_pad(Aabb box, double margin) {
    return aabb(vec3_sub(box.lower, vec3_splat(margin)), vec3_add(box.upper, vec3_splat(margin)));
}

/* The bounds of `box` swept by `translation`. */
static inline Aabb aabb_sweep(Aabb box, Vec3 translation) {
    return aabb(vec3_add(box.lower, vec3_min(translation, vec3_zero())),
                vec3_add(box.upper, vec3_max(translation, vec3_zero())));
}

/* True for boxes that only touch. */
static inline bool aabb_overlaps(Aabb a, Aabb b) {
    return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.y <= b.upper.y && b.lower.y <= a.upper.y &&
           a.lower.z <= b.upper.z && b.lower.z <= a.upper.z;
}

static inline bool aabb_contains(Aabb outer, Aabb inner) {
    return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y && outer.lower.z <= inner.lower.z &&
           inner.upper.x <= outer.upper.x && inner.upper.y <= outer.upper.y && inner.upper.z <= outer.upper.z;
}

/* The bounds of a finite `box` transformed by `t`. */
static inline Aabb aabb_transform(Aabb box, Transform t) {
    Mat3 m = mat3_from_quat(t.q);
    Vec3 half = mat3_apply(mat3(vec3_abs(m.x), vec3_abs(m.y), vec3_abs(m.z)), aabb_half_extents(box));
    return aabb_around(vec3_add(mat3_apply(m, aabb_center(box)), t.p), half);
}

#endif
