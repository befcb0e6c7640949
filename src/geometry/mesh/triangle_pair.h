/* What the acceleration structures of meshes and heightfields return. */
#ifndef GEOMETRY_MESH_TRIANGLE_PAIR_H
#define GEOMETRY_MESH_TRIANGLE_PAIR_H

#include <stdint.h>

#include "base/vec3.h"

/* One triangle, or two consecutive ones with about the same AABB, such as the halves of a quad. It borrows its arrays
 * until the next call on the iterator that returned it. */
typedef struct TrianglePair {
    const Vec3 *vertices;
    const uint8_t *indices; /* six, into `vertices`; a single triangle is repeated */
    uint32_t first_index;   /* of the first triangle in its surface */
    uint32_t count;
} TrianglePair;

#endif
