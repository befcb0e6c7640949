/* Distances, overlaps and shape casts between any two shapes. Results are exact: they include no collision margin. */
#ifndef COLLISION_DISTANCE_DISTANCE_H
#define COLLISION_DISTANCE_DISTANCE_H

#include "geometry/shapes/shape.h"

/* A pair of witness points on two shapes, a and b. */
typedef struct Separation {
    Vec3 point;      /* on a; the point on b is point + normal * distance */
    Vec3 normal;     /* of unit length, from a towards b */
    double distance; /* negative for penetration */
    uint32_t triangle_a, triangle_b;
} Separation;

/* The closest points, or the deepest. False where the shapes are more than `max_distance` apart. */
bool shape_compute_distance(const Shape *a, const Shape *b, double max_distance, Separation *separation);

/* Touching counts. Meshes are hollow. */
bool shape_overlaps(const Shape *a, const Shape *b);

/* The surface counts. Meshes are hollow. */
bool shape_contains_point(const Shape *shape, Vec3 point);

/* `point` itself where a solid contains it. */
Vec3 shape_find_closest_point(const Shape *shape, Vec3 point);

/* At fraction t the shape is rotated by the rotation vector `rotation` * t about `pivot`, and then translated by
 * translation * t. */
typedef struct Sweep {
    Vec3 translation;
    Vec3 rotation;
    Vec3 pivot;
    double target_separation; /* the target separation: 0 to touch, negative to penetrate */

    /* If above 0, a convex target or a triangle with a greater initial penetration is ignored. */
    double max_initial_depth;

    /* Optional hit filter: a hit is ignored if this returns false for its outward normal. */
    bool (*accepts_hit)(const void *context, Vec3 normal);
    const void *context;
} Sweep;

typedef struct SweepHit {
    double fraction;
    Vec3 point, normal; /* on the target, and out of it */
    uint32_t triangle;  /* of the target */
} SweepHit;

/* The time of impact, up to `max_fraction`, at which the convex shape `moving` reaches the target separation from
 * `target`. A convex target or triangle that starts within it gives fraction 0 if the motion approaches it, and no hit
 * if the motion is tangential or separating. Internal edges of a flat mesh give no hit. */
bool shape_sweep(const Shape *moving, const Sweep *sweep, const Shape *target, double max_fraction, SweepHit *hit);

/* Bounds `moving` over the whole sweep. */
Aabb shape_compute_swept_aabb(const Shape *moving, const Sweep *sweep);

#endif
