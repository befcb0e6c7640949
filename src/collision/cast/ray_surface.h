/* Rays against the hollow kinds, in the core frame. Normals face the ray, and have any length. */
#ifndef COLLISION_CAST_RAY_SURFACE_H
#define COLLISION_CAST_RAY_SURFACE_H

#include "collision/cast/ray.h"

/* Against the edge from `start` to `end` in the XY plane: its right side only, unless `two_sided`. Does not set
 * hit->triangle. */
bool cast_ray_at_edge(const Ray *ray, Vec3 start, Vec3 end, bool two_sided, double max_fraction, RayHit *hit);

/* The nearest hit on a shape with a surface. Of triangles that tie, the one with the lowest index. */
bool cast_ray_at_surface(const Shape *shape, const Ray *ray, double max_fraction, RayHit *hit);

/* Calls `visit` for every triangle that the ray hits. */
void visit_surface_hits(const Shape *shape, const Ray *ray, RayVisitor *visit, void *context);

#endif
