/* The scales that each geometry kind can represent exactly. */
#ifndef GEOMETRY_SHAPES_SCALE_H
#define GEOMETRY_SHAPES_SCALE_H

#include "geometry/shapes/geometry.h"

/* Fails if the positive `scale` is non-uniform on axes where `kind` is circular. Components that differ only by
 * rounding error are made equal. If `planar`, z is set to x. */
bool constrain_scale(GeometryKind kind, bool planar, Vec3 *scale, Error *error);

#endif
