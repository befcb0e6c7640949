/* Rays against the convex kinds and planes, in the core frame. */
#ifndef COLLISION_CAST_RAY_SOLID_H
#define COLLISION_CAST_RAY_SOLID_H

#include "collision/cast/ray.h"

/* As shape_cast_ray, but the normal is outward and of any length, and the triangle is not set. */
bool cast_ray_at_solid(const Geometry *geometry, const Ray *ray, double max_fraction, RayHit *hit);

#endif
