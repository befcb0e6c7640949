/* A mesh that collides by the hulls of its convex decomposition. Each kernel passes such a shape to the function here,
 * which calls that kernel again for each hull. The hulls are solid, and act as their union. */
#ifndef COLLISION_CONVEX_HULL_SET_H
#define COLLISION_CONVEX_HULL_SET_H

#include "collision/cast/ray.h"
#include "collision/manifold/manifold.h"

static inline bool shape_is_hull_set(const Shape *shape) {
    return shape->geometry->part_count > 0;
}

bool hull_set_cast_ray(const Shape *set, const Ray *ray, double max_fraction, RayHit *hit);
void hull_set_cast_ray_all(const Shape *set, const Ray *ray, RayVisitor *visit, void *context);

/* In these four, one shape or both are hull sets. */
bool hull_set_sweep(const Shape *moving, const Sweep *sweep, const Shape *target, double max_fraction, SweepHit *hit);
bool hull_set_compute_distance(const Shape *a, const Shape *b, double max_distance, Separation *separation);
bool hull_set_overlaps(const Shape *a, const Shape *b);
int hull_set_collide(const Shape *a, const Shape *b, double margin, Separation points[MAX_MANIFOLD_POINTS]);

#endif
