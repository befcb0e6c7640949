/* Validation of geometry definitions. */
#ifndef GEOMETRY_SHAPES_VALIDATE_H
#define GEOMETRY_SHAPES_VALIDATE_H

#include "geometry/shapes/geometry.h"

/* Validates `def`, and normalizes its normal, orientation and frame axes. */
bool validate_geometry_def(GeometryDef *def, Error *error);

/* Checks that `patch` lies within `field`, and that its heights are within the limits. */
bool validate_height_patch(const Heightfield *field, const HeightPatch *patch, Error *error);

#endif
