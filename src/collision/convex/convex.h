/* A convex shape as a sharp core inflated by a radius. It is given in a working frame whose origin is near the shapes,
 * so that no precision is lost far from the world origin. */
#ifndef COLLISION_CONVEX_CONVEX_H
#define COLLISION_CONVEX_CONVEX_H

#include "geometry/hull/hull.h"
#include "geometry/shapes/shape.h"

/* The values of the first three kinds are their vertex counts. */
typedef enum CoreKind {
    CORE_POINT = 1,
    CORE_SEGMENT,
    CORE_TRIANGLE,
    CORE_BOX,
    CORE_HULL,
    CORE_CYLINDER,
    CORE_CONE,
    CORE_PLANE /* solid behind `axes.y`; it has a support point only in that direction */
} CoreKind;

typedef struct Convex {
    CoreKind kind;
    bool planar;
    double radius;
    Vec3 center;      /* inside the core */
    double size;      /* an upper bound of the distance from `center` to the surface; 0 for a plane */
    double thickness; /* approximately half the minimum width */
    union {
        Vec3 vertices[3];
        Mat3 axes;
    };
    Vec3 origin; /* of `axes` */
    Vec3 half;   /* extents along `axes`, or a hull's scale */
    const Hull *hull;
    const Geometry *geometry; /* of a box, hull, cylinder or cone: EPA runs on its Bullet shape */
    uint32_t hint;            /* the hull's last support vertex */
} Convex;

static inline bool shape_is_surface(const Shape *shape) {
    return shape->geometry->surface != nullptr;
}

/* Initializes `convex` from a convex shape or a plane, using `pose` instead of the shape's transform. */
void convex_init(Convex *convex, const Shape *shape, Transform pose);

/* Initializes both views in a working frame with the axes of the common frame. Returns the origin of that frame. */
Vec3 convex_init_pair(Convex *view_a, const Shape *a, Convex *view_b, const Shape *b);

/* Sets the remaining fields of a point, segment or triangle whose `vertices` are set. */
void convex_init_from_vertices(Convex *convex, CoreKind kind, bool planar);

/* Rotates by `rotation` about the working origin, then translates by `offset`. */
Convex convex_transform(const Convex *convex, Mat3 rotation, Vec3 offset);

/* Scales by `factor` about `center`. */
Convex convex_scale(const Convex *convex, double factor);

/* `convex` must not be a plane. */
Aabb convex_compute_aabb(const Convex *convex);

/* The same in constant time, but not tight for a hull. */
Aabb convex_compute_loose_aabb(const Convex *convex);

static inline bool convex_is_curved(const Convex *convex) {
    return convex->kind == CORE_CYLINDER || convex->kind == CORE_CONE;
}

/* From the frame of `axes` to the working frame. */
static inline Vec3 convex_transform_point(const Convex *convex, Vec3 local) {
    return vec3_add(convex->origin, mat3_apply(convex->axes, local));
}

/* The support point of a cylinder or cone, in the frame of `axes`. */
static inline Vec3 convex_get_curved_support(const Convex *convex, Vec3 direction) {
    Vec3 circle_point = vec3_scale(vec3_normalize_or(vec3(direction.x, 0, direction.z), vec3(1, 0, 0)), convex->half.x);
    if (convex->kind == CORE_CYLINDER)
        return vec3(circle_point.x, copysign(convex->half.y, direction.y), circle_point.z);
    circle_point.y = -convex->half.y;
    return convex->half.y * direction.y > vec3_dot(circle_point, direction) ? vec3(0, convex->half.y, 0) : circle_point;
}

/* The support point of the core along `direction`. Inlined, since a call would pass both vectors through memory. */
[[gnu::always_inline]] static inline Vec3 convex_get_support(Convex *convex, Vec3 direction) {
    if (convex->kind <= CORE_TRIANGLE) {
        int best = 0;
        double max_projection = vec3_dot(convex->vertices[0], direction);
        for (int i = 1; i < (int)convex->kind; i++) {
            double along = vec3_dot(convex->vertices[i], direction);
            best = along > max_projection ? i : best;
            max_projection = max_double(along, max_projection);
        }
        return convex->vertices[best];
    }
    Vec3 local = mat3_apply_transposed(convex->axes, direction), half = convex->half;
    if (convex->kind == CORE_HULL) {
        convex->hint = hull_support(convex->hull, vec3_mul(local, half), convex->hint);
        local = vec3_mul(convex->hull->vertices[convex->hint], half);
    } else if (convex_is_curved(convex)) {
        local = convex_get_curved_support(convex, local);
    } else {
        local = vec3(copysign(half.x, local.x), copysign(half.y, local.y), copysign(half.z, local.z));
    }
    return convex_transform_point(convex, local);
}

/* The separation of the cores along the unit vector `axis`: a lower bound of their signed distance. */
static inline double compute_core_separation(Convex *a, Convex *b, Vec3 axis) {
    return vec3_dot(axis, vec3_sub(convex_get_support(b, vec3_neg(axis)), convex_get_support(a, axis)));
}

/* The reference length of a pair's tolerances: the smaller nonzero `size`. */
static inline double get_pair_size(const Convex *a, const Convex *b) {
    double smaller = min_double(a->size, b->size);
    return smaller > 0 ? smaller : a->size + b->size;
}

/* `fraction` of the pair's size, plus a bound of the rounding error. */
static inline double get_pair_tolerance(const Convex *a, const Convex *b, double fraction) {
    return fraction * get_pair_size(a, b) + 1e-14 * (a->size + b->size) + 1e-20;
}

/* The unit vector from the centre of a to that of b: the initial search direction. */
static inline Vec3 get_center_axis(const Convex *a, const Convex *b) {
    return vec3_normalize_or(vec3_sub(b->center, a->center), vec3(0, 1, 0));
}

#endif
