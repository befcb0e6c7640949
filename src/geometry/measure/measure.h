/* Measures of a shape that depend on a direction. In a planar shape, volume is area and area is length. */
#ifndef GEOMETRY_MEASURE_MEASURE_H
#define GEOMETRY_MEASURE_MEASURE_H

#include "geometry/shapes/shape.h"

typedef struct VolumeMoments {
    double volume;
    Vec3 moment; /* volume times centroid */
} VolumeMoments;

/* The part of `shape` where dot(normal, x) <= distance, with its moment about the origin of the shape's frame. A flat
 * or open geometry has the volume that its mass is computed from, and a massless kind has none. */
VolumeMoments shape_compute_submerged_volume(const Shape *shape, Vec3 normal, double distance);

/* The area of the shape's projection along the unit vector `direction`. Parts of a concave mesh that hide each other
 * all count. 0 for a plane or a heightfield. */
double shape_compute_projected_area(const Shape *shape, Vec3 direction);

#endif
