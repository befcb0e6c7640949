/* Rays against one shape, in closed form. */
#ifndef COLLISION_CAST_RAY_H
#define COLLISION_CAST_RAY_H

#include "geometry/shapes/shape.h"

typedef struct Ray {
    Vec3 origin, translation;
} Ray;

typedef struct RayHit {
    double fraction;
    Vec3 normal; /* of unit length, facing the ray */
    uint32_t triangle;
} RayHit;

/* The nearest entry with a fraction above 0 and at most `max_fraction`. A ray that starts in or on a solid does not hit
 * it. Meshes, heightfields, segments and polylines are hollow and two-sided; a chain segment has one side. */
bool shape_cast_ray(const Shape *shape, const Ray *ray, double max_fraction, RayHit *hit);

/* Returns false to stop. */
typedef bool RayVisitor(void *context, const RayHit *hit);

/* Reports every entry, unordered: for a mesh, each triangle that the ray hits. A ray through a shared edge or vertex
 * may hit several at one fraction. */
void shape_cast_ray_all(const Shape *shape, const Ray *ray, RayVisitor *visit, void *context);

#endif
