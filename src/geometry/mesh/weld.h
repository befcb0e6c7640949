/* Vertex welding: merges vertices whose positions are exactly equal. -0 equals 0. */
#ifndef GEOMETRY_MESH_WELD_H
#define GEOMETRY_MESH_WELD_H

#include <stddef.h>
#include <stdint.h>

#include "base/vec3.h"

/* An open-addressing hash table of vertex indices, for vertices that arrive one at a time. A zeroed one is empty. */
typedef struct Welder {
    struct WeldSlot *slots;
    uint32_t capacity; /* a power of two */
} Welder;

/* Ensures capacity for `count` distinct vertices. False when memory runs out. */
[[nodiscard]] bool welder_reserve(Welder *welder, size_t count);

/* The index of the first inserted vertex that equals `point`. If there is none, inserts and returns `new_index`, and
 * the caller must store `point` at vertices[new_index] before the next call. Needs capacity for one more vertex. */
uint32_t welder_find(Welder *welder, const Vec3 *vertices, Vec3 point, uint32_t new_index);

/* Prefetches the table slot that welder_find will probe first for `point`. */
void welder_prefetch(const Welder *welder, Vec3 point);

void welder_free(Welder *welder);

/* For each of `count` vertices, the lowest index of an equal vertex. From malloc; nullptr when memory runs out. */
uint32_t *weld_vertices(const Vec3 *vertices, uint32_t count);

#endif
