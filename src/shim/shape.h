/* Bullet's collision shapes. None has a collision margin beyond its own radius, so each has exactly the given size.
 * Every creator returns nullptr on allocation failure. */
#ifndef SHIM_SHAPE_H
#define SHIM_SHAPE_H

#include <stddef.h>
#include <stdint.h>

#include "base/transform.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A NativeShape pointer is a btCollisionShape pointer. */
typedef struct NativeShape NativeShape;

typedef enum NativePrimitiveKind : uint8_t {
    NATIVE_SPHERE,
    NATIVE_BOX,
    NATIVE_CAPSULE,
    NATIVE_CYLINDER,
    NATIVE_CONE
} NativePrimitiveKind;

typedef struct NativePrimitive {
    NativePrimitiveKind kind;
    Vec3 size; /* the half extents of a box; else x is the radius and y the half height, without a capsule's caps */
} NativePrimitive;

NativeShape *native_create_primitive(NativePrimitive primitive);

/* Memory for a temporary primitive, which owns nothing and is not destroyed. */
typedef struct NativePrimitiveStorage {
    alignas(16) unsigned char bytes[192];
} NativePrimitiveStorage;

NativeShape *native_construct_primitive(NativePrimitiveStorage *storage, NativePrimitive primitive);

NativeShape *native_create_plane(Vec3 normal, double distance);

/* Returns the index of a vertex with the greatest dot product with `direction`. */
typedef uint32_t SupportSearch(const void *context, Vec3 direction);

/* Copies `vertices`. `search`, unless nullptr, replaces Bullet's linear scan, and `context` must outlive the shape. */
NativeShape *native_create_hull(const Vec3 *vertices, uint32_t vertex_count, SupportSearch *search,
                                const void *context);

typedef struct NativeTriangles {
    Vec3 *vertices;
    uint32_t *indices;
    uint32_t vertex_count, triangle_count;
    bool is_owned; /* the shape frees both arrays, also if its creation fails; else they must outlive it */
} NativeTriangles;

NativeShape *native_create_mesh(NativeTriangles triangles);

/* Borrows `mesh`, a result of native_create_mesh. */
NativeShape *native_create_scaled_mesh(NativeShape *mesh, Vec3 scale);

/* Takes ownership of `heights`, from malloc and x fastest, even on failure. Samples are `scale.x` and `scale.z` apart,
 * and the origin is the centre of the AABB. */
NativeShape *native_create_heightfield(double *heights, uint32_t column_count, uint32_t row_count, double min_height,
                                       double max_height, Vec3 scale);

/* A compound borrows its children. */
NativeShape *native_create_compound();

/* This one destroys its children with itself. They must not be replaced or removed. */
NativeShape *native_create_owning_compound();

/* Replaces the child at `index`, or appends one if that is the child count. False on allocation failure. */
[[nodiscard]] bool native_compound_set_child(NativeShape *compound, uint32_t index, NativeShape *child,
                                             Transform transform);

/* Removes the children from `child_count` on, and recomputes the AABB. Call it after native_compound_set_child. */
void native_compound_finish_edit(NativeShape *compound, uint32_t child_count);

/* btCollisionShape::getName: a static string. */
const char *native_shape_get_name(const NativeShape *shape);

/* nullptr is ignored. */
void native_shape_destroy(NativeShape *shape);

#ifdef __cplusplus
}
#endif

#endif
