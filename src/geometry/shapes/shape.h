/* A shape is a geometry with a transform and a scale. Every kernel takes shapes in one common frame. */
#ifndef GEOMETRY_SHAPES_SHAPE_H
#define GEOMETRY_SHAPES_SHAPE_H

#include "geometry/shapes/geometry.h"

/* The triangle index of a shape that has no triangles. A polyline counts its edges as triangles. */
#define NO_TRIANGLE UINT32_MAX

/* A point x of the geometry's core frame lies at transform_point(transform, scale * x). The geometry is borrowed. */
typedef struct Shape {
    const Geometry *geometry;
    Transform transform; /* includes the geometry's baked transform */
    Vec3 scale;          /* positive, and uniform on the axes where the kind requires it */
    bool planar;         /* in the XY plane: a capsule is a stadium, and mass is density times area */
} Shape;

/* Initializes `shape`, in the object's frame, from `geometry` at the unscaled transform `local` in an object scaled by
 * `scale`. Fails on shear or non-uniform scale that the kind cannot represent, on a scaled size outside base/limits.h,
 * and if the kind, the vertices or `local` do not match `planar`. */
bool shape_init(Shape *shape, const Geometry *geometry, Transform local, Vec3 scale, bool planar, Error *error);

/* The object's `scale` along the axes of a child with `rotation`. Fails on shear. */
bool compute_child_scale(Vec3 scale, Quat rotation, Vec3 *child_scale, Error *error);

static inline Shape shape_transform(const Shape *shape, Transform by) {
    Shape transformed = *shape;
    transformed.transform = transform_mul(by, shape->transform);
    return transformed;
}

static inline GeometryKind shape_get_kind(const Shape *shape) {
    return shape->geometry->def.kind;
}

/* The geometry's bounds at the shape's scale, before its transform. */
static inline Aabb shape_get_scaled_bounds(const Shape *shape) {
    const Aabb *bounds = &shape->geometry->bounds;
    return aabb(vec3_mul(bounds->lower, shape->scale), vec3_mul(bounds->upper, shape->scale));
}

/* Exact. A plane's AABB extends to MAX_QUERY_DISTANCE, except on the open side of an axis parallel to its normal. */
Aabb shape_compute_aabb(const Shape *shape);

/* A conservative AABB in constant time: exact except for rotated kinds with vertices. */
Aabb shape_compute_loose_aabb(const Shape *shape);

/* The radius of a bounding sphere about `point`, in constant time. Tight for spheres and boxes. */
double shape_get_bounding_radius(const Shape *shape, Vec3 point);

/* A lower bound on half the shape's minimum width. 0 for a flat or hollow shape. */
double shape_get_inner_radius(const Shape *shape);

/* The radius for rolling resistance. 0 for polyhedral kinds. */
double shape_get_rolling_radius(const Shape *shape);

typedef struct MassProperties {
    double mass;
    Vec3 center;
    Mat3 inertia; /* about `center`, in the axes of the frame that the shape is given in */
} MassProperties;

/* Exact for solids. A flat or collinear hull and an open mesh count as thin solids, so mass and inertia are usable.
 * Planes, heightfields, segments, polylines and chain segments have no mass, but still a centre. */
MassProperties shape_compute_mass(const Shape *shape, double density);

#endif
