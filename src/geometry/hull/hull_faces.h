/* Finds the faces of a solid hull, merging triangles that are coplanar but for rounding. */
#ifndef GEOMETRY_HULL_HULL_FACES_H
#define GEOMETRY_HULL_HULL_FACES_H

#include "geometry/hull/hull.h"
#include "geometry/hull/quickhull.h"

typedef ARRAY(Vec3) Points;

/* Zeroed at first. The caller frees the arrays, even after a failure. */
typedef struct HullBuilder {
    Points vertices;
    ARRAY(HullFace) faces; /* without their distances */
    ARRAY(uint32_t) face_vertices, adjacent_faces;
    ARRAY(uint32_t) edges; /* index pairs: both directions of each edge for hill climbing */
} HullBuilder;

/* No point ends up more than a few times `tolerance` outside. False when memory runs out. */
bool build_solid(HullBuilder *builder, const Vec3 *points, uint32_t count, const InitialSimplex *simplex,
                 double tolerance);

#endif
