/* The Bullet shape of each geometry kind. A planar kind is extruded along Z, or is a sphere if it is a circle.
 * Functions that return a shape return nullptr on allocation failure. */
#ifndef SHIM_GEOMETRY_SHAPE_H
#define SHIM_GEOMETRY_SHAPE_H

#include "geometry/shapes/shape.h"
#include "shim/shape.h"

/* The unscaled Bullet shape that `geometry` owns, built on first use. `geometry` must not come from geometry_init.
 * Thread-safe. */
NativeShape *geometry_get_native_shape(const Geometry *geometry);

/* A new Bullet shape for `geometry` at `scale`. `geometry` must outlive it. */
NativeShape *geometry_create_native_shape(const Geometry *geometry, Vec3 scale);

/* A new btBvhTriangleMeshShape that owns a copy of the surface of a mesh, tet mesh or heightfield at `scale`. Its frame
 * is the geometry's. */
NativeShape *geometry_create_native_mesh(const Geometry *geometry, Vec3 scale);

/* For a sphere, circle, box, rectangle, capsule, cylinder or cone. */
NativePrimitive geometry_get_native_primitive(const Geometry *geometry, Vec3 scale);

/* The transform of the Bullet shape of `shape`: shape->transform, except that Bullet centres a heightfield. */
Transform shape_get_native_transform(const Shape *shape);

#endif
