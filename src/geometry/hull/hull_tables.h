/* Builds the SIMD tables of a hull. */
#ifndef GEOMETRY_HULL_HULL_TABLES_H
#define GEOMETRY_HULL_HULL_TABLES_H

#include "geometry/hull/hull.h"

/* Sets `center` and `half_extents` and, if the hull qualifies, `fans` and `quads`, which share one block from malloc.
 * False when memory runs out. */
bool hull_build_tables(Hull *hull);

#endif
