/* The schemas of the structs that several subsystems embed. */
#ifndef PHYSICS_STATE_SCHEMA_COMMON_SCHEMAS_H
#define PHYSICS_STATE_SCHEMA_COMMON_SCHEMAS_H

#include "base/limits.h"
#include "geometry/shapes/geometry.h"
#include "physics/state/schema/schema.h"

/* Of a computed position or length: an offset within the limits, scaled, from a position within the limits. */
constexpr double MAX_STORED_LENGTH = 8 * MAX_COORDINATE * MAX_SCALE;

/* Of any other computed quantity, such as a moment of inertia. */
constexpr double MAX_STORED_VALUE = 1e150;

extern const Schema TRANSFORM_SCHEMA, FILTER_SCHEMA, GEOMETRY_DEF_SCHEMA;

#define AS_TRANSFORM AS_RECORD(Transform, TRANSFORM_SCHEMA)
#define AS_POSITION AS_DOUBLES_WITHIN(MAX_STORED_LENGTH)
#define AS_VELOCITY AS_DOUBLES_WITHIN(2 * MAX_SPEED)
#define AS_DIRECTION AS_DOUBLES_WITHIN(2.0)
#define AS_FINITE AS_DOUBLES_WITHIN(MAX_STORED_VALUE)
#define AS_NOT_NEGATIVE AS_DOUBLES(0, MAX_STORED_VALUE)
#define AS_ANY_DOUBLES AS_DOUBLES_WITHIN(HUGE_VAL) /* but NaN */

/* Rejects arrays that the definition's kind does not use, which geometry_create does not check. */
bool geometry_def_check_unused_arrays(const GeometryDef *def, Error *error);

#endif
