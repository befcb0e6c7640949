/* The state that the stages of one decomposition share, and hulls of point sets. */
#ifndef GEOMETRY_DECOMPOSITION_WORKSPACE_H
#define GEOMETRY_DECOMPOSITION_WORKSPACE_H

#include "geometry/hull/quickhull.h"
#include "geometry/mesh/surface.h"

typedef ARRAY(Vec3) PointList;

typedef struct Decomposer {
    const Geometry *mesh;
    bool is_solid;
    double diagonal;  /* of the mesh's bounds */
    double tolerance; /* a distance */

    /* Sticky. After an allocation failure every function returns early or gives a harmless value. */
    bool out_of_memory;

    /* The result of the last compute_hull_volume. `hull_triangles` index `hull_points`, and is empty for collinear
     * points. */
    HullTriangles hull_triangles;
    const Vec3 *hull_points;
    double hull_area;
    PointList extruded_points;

    Triangle nearest_triangle; /* to the last point of a distance query; it is tested first for the next */
} Decomposer;

/* array_push and array_reserve that record a failure. After one, decomposer_reserve allocates nothing. */
#define decomposer_push(decomposer, array, item) ((void)((decomposer)->out_of_memory |= !array_push(array, item)))
#define decomposer_reserve(decomposer, array, count)                                                                   \
    (!(decomposer)->out_of_memory && !((decomposer)->out_of_memory = !array_reserve(array, count)))

/* Flat point sets are extruded by this fraction of the diagonal, so that their volume measures their area. */
constexpr double MIN_HULL_THICKNESS = 1e-4;

/* The volume of the convex hull, leaving out points that are up to about `max_error` outside it. */
double compute_hull_volume(Decomposer *decomposer, const PointList *points, double max_error);

/* The same, and keeps only the vertices of that hull in `points`. */
double reduce_to_hull(Decomposer *decomposer, PointList *points, double max_error);

void append_points(Decomposer *decomposer, PointList *list, const PointList *points);

Aabb compute_point_bounds(const PointList *points);

#endif
