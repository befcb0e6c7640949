/* Tessellation of curved geometry. Each `sector_count` is the number of sectors in a full circle: a multiple of four,
 * so that a tessellated shape has the AABB of the exact one, and at most MAX_SECTOR_COUNT. */
#ifndef GEOMETRY_SHAPES_TESSELLATE_H
#define GEOMETRY_SHAPES_TESSELLATE_H

#include "geometry/shapes/geometry.h"

constexpr int MAX_SECTOR_COUNT = 48;

/* A polyline in the XY plane that generates a surface of revolution about Y. It ascends, and only its end points lie on
 * the axis. */
typedef struct Profile {
    Vec3 points[MAX_SECTOR_COUNT / 2 + 2];
    uint32_t count;
} Profile;

/* The point of the unit circle in the XY plane at the start of `sector`, exact on the axes. */
Vec3 get_circle_point(int sector, int sector_count);

/* `def` is a sphere, a circle, a capsule, a cylinder or a cone. */
Profile build_profile(const GeometryDef *def, int sector_count);

/* As geometry_build_surface_mesh, at any resolution. With `planar`, a capsule is flat. */
bool geometry_tessellate(const Geometry *geometry, int sector_count, bool planar, Mesh *mesh, Error *error);

#endif
