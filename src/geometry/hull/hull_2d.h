/* The 2D convex hull of coplanar points. */
#ifndef GEOMETRY_HULL_HULL_2D_H
#define GEOMETRY_HULL_HULL_2D_H

#include <stdint.h>

#include "base/vec3.h"

/* Replaces `indices`, which select one or more of `points`, by the vertices of their 2D hull, counter-clockwise about
 * the unit vector `normal`. Vertices within `tolerance` of an edge are removed. False when memory runs out. */
bool find_hull_2d(const Vec3 *points, Vec3 normal, double tolerance, uint32_t *indices, uint32_t *count);

#endif
