/* Bounds, volume and moments of a geometry. */
#ifndef GEOMETRY_SHAPES_MASS_PROPERTIES_H
#define GEOMETRY_SHAPES_MASS_PROPERTIES_H

#include "geometry/shapes/geometry.h"

/* Fills the zeroed bounds, volumes, inner_radius and moments from def, hull and surface. False on allocation failure.
 */
bool geometry_compute_mass_properties(Geometry *geometry);

/* The AABB of the half-space behind the unit vector `normal` at `point`, limited to MAX_QUERY_DISTANCE. */
Aabb compute_half_space_aabb(Vec3 normal, Vec3 point);

#endif
