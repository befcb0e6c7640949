/* The triangles of a convex hull. Points are snapped to a grid of 2^40 steps, on which every decision is exact, so no
 * input can make the result inconsistent. */
#ifndef GEOMETRY_HULL_QUICKHULL_H
#define GEOMETRY_HULL_QUICKHULL_H

#include "base/array.h"
#include "base/vec3.h"

/* Up to four points that span a cloud, each the furthest from what those before it span. */
typedef struct InitialSimplex {
    uint32_t points[4];
    double length, width, height; /* of the second, third and fourth above what came before */
    Vec3 normal;                  /* of the first three, with the fourth behind it */
} InitialSimplex;

InitialSimplex find_initial_simplex(const Vec3 *points, uint32_t count);

typedef struct HullTriangle {
    uint32_t vertices[3];  /* counter-clockwise from outside */
    uint32_t neighbors[3]; /* the triangle across the edge from each vertex to the next */
    Vec3 normal;           /* of unit length */
    double area;           /* in grid units; 0 for a removed triangle */
    uint32_t outside;      /* while building: the furthest point above it, which heads a list of them all */
    uint32_t mark;         /* scratch value of the current algorithm */
} HullTriangle;

typedef ARRAY(HullTriangle) HullTriangles;

/* `simplex` must be higher than a billionth of its length. False when memory runs out. The caller frees `triangles`. */
bool quickhull(const Vec3 *points, uint32_t count, const InitialSimplex *simplex, HullTriangles *triangles);

/* The same, but a point is left out once it is at most `max_error` above the planes of the triangles near it. */
bool quickhull_approximate(const Vec3 *points, uint32_t count, const InitialSimplex *simplex, double max_error,
                           HullTriangles *triangles);

#endif
