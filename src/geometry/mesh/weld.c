#include "geometry/mesh/weld.h"

#include <stdlib.h>
#include <string.h>

/* Storing `hash` lets a probe reject a slot without reading the vertex, and lets the table rehash without `vertices`.
 */
typedef struct WeldSlot {
    uint32_t hash;
    uint32_t index_plus_one; /* 0 in an empty slot */
} WeldSlot;

/* Adding 0.0 converts -0 to 0. */
static uint64_t mix_hash(uint64_t hash, double coordinate) {
    coordinate += 0.0;
    uint64_t bits;
    memcpy(&bits, &coordinate, sizeof bits);
    hash ^= bits;
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* The seed, an address, is randomized per run, so a crafted file cannot force collisions. Results do not depend on it.
 */
static uint32_t hash_point(const Welder *welder, Vec3 point) {
    uint64_t hash = mix_hash(mix_hash(mix_hash((uintptr_t)welder, point.x), point.y), point.z);
    return (uint32_t)(hash * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

bool welder_reserve(Welder *welder, size_t count) {
    if (welder->capacity > 0 && 2 * count <= welder->capacity)
        return true;
    uint32_t capacity = 64;
    while (capacity < 2 * count)
        capacity *= 2;
    WeldSlot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t i = 0; i < welder->capacity; i++) {
        if (!welder->slots[i].index_plus_one)
            continue;
        uint32_t position = welder->slots[i].hash & (capacity - 1);
        while (slots[position].index_plus_one)
            position = (position + 1) & (capacity - 1);
        slots[position] = welder->slots[i];
    }
    free(welder->slots);
    welder->slots = slots;
    welder->capacity = capacity;
    return true;
}

uint32_t welder_find(Welder *welder, const Vec3 *vertices, Vec3 point, uint32_t new_index) {
    uint32_t hash = hash_point(welder, point), mask = welder->capacity - 1;
    for (uint32_t position = hash & mask;; position = (position + 1) & mask) {
        WeldSlot *slot = &welder->slots[position];
        if (!slot->index_plus_one) {
            *slot = (WeldSlot){hash, new_index + 1};
            return new_index;
        }
        if (slot->hash == hash && vec3_equal(vertices[slot->index_plus_one - 1], point))
            return slot->index_plus_one - 1;
    }
}

void welder_prefetch(const Welder *welder, Vec3 point) {
    __builtin_prefetch(&welder->slots[hash_point(welder, point) & (welder->capacity - 1)]);
}

void welder_free(Welder *welder) {
    free(welder->slots);
    *welder = (Welder){};
}

uint32_t *weld_vertices(const Vec3 *vertices, uint32_t count) {
    Welder welder = {};
    uint32_t *first_indices = welder_reserve(&welder, count) ? malloc(((size_t)count + 1) * sizeof(uint32_t)) : nullptr;
    for (uint32_t i = 0; first_indices && i < count; i++)
        first_indices[i] = welder_find(&welder, vertices, vertices[i], i);
    welder_free(&welder);
    return first_indices;
}
