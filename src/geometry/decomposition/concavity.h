/* How far the surface of a hull is from the solid that is being decomposed. */
#ifndef GEOMETRY_DECOMPOSITION_CONCAVITY_H
#define GEOMETRY_DECOMPOSITION_CONCAVITY_H

#include "geometry/decomposition/workspace.h"

typedef struct Concavity {
    double distance;    /* 0 where no sample of the hull is beyond the tolerance; the rest is then unset */
    Vec3 point, normal; /* the furthest sample, and the hull's normal there */
    Vec3 mesh_point;    /* the closest point to it */
} Concavity;

/* Samples the surface of the hull of `points`. With `stops_early`, it returns the first sample beyond the tolerance. */
Concavity measure_concavity(Decomposer *decomposer, const PointList *points, bool stops_early);

/* Always false for a shell. */
bool is_inside_solid(const Decomposer *decomposer, Vec3 point);

#endif
