/* Ray marching on a heightfield. For a ray that crosses few cells, testing each is faster than descending the min-max
 * tree: the tests do not depend on each other, so the processor overlaps them. */
#ifndef GEOMETRY_MESH_HEIGHT_MARCH_H
#define GEOMETRY_MESH_HEIGHT_MARCH_H

#include "geometry/mesh/height_tree.h"

/* The major axis is the one of x and z along which the ray crosses more cells. A strip is the cells that have one
 * coordinate on that axis. Major and minor values are in cells. */
typedef struct HeightMarch {
    const HeightTree *tree;
    bool z_is_major;
    double major_origin, inverse_major_step, minor_origin, minor_step, last_minor;
    double height_origin, height_step, height_margin;
    double start_fraction, end_fraction; /* of the part of the ray within the bounds */
    int32_t strip, end_strip, strip_step;
    int32_t current_strip, minor, end_minor; /* the cells of the last strip that are still to be returned */
    Vec3 cell_vertices[4];
} HeightMarch;

/* False if the ray crosses too many cells, or starts too far away, for marching to be fast and conservative. */
bool height_march_begin(HeightMarch *march, const HeightTree *tree, Vec3 origin, Vec3 translation);

/* As height_tree_cast_next. */
bool height_march_next(HeightMarch *march, double max_fraction, TrianglePair *pair);

#endif
