/* Sets of entity indices, as arrays of 64 bits to a word. An `end` is at most the set's capacity, a multiple of 64. */
#ifndef PHYSICS_STATE_ENTITY_ENTITY_SET_H
#define PHYSICS_STATE_ENTITY_ENTITY_SET_H

#include <stdint.h>

typedef uint64_t *EntitySet;

static inline void entity_set_add(EntitySet set, uint32_t index) {
    set[index / 64] |= UINT64_C(1) << index % 64;
}

static inline void entity_set_remove(EntitySet set, uint32_t index) {
    set[index / 64] &= ~(UINT64_C(1) << index % 64);
}

/* Adds every index from 1 up to `end`. */
static inline void entity_set_fill(EntitySet set, uint32_t end) {
    for (uint32_t index = 1; index < end; index++)
        entity_set_add(set, index);
}

static inline void entity_set_clear(EntitySet set, uint32_t capacity) {
    for (uint32_t word = 0; word < capacity / 64; word++)
        set[word] = 0;
}

/* The lowest member from `first` on, or `end` if there is none below that. */
static inline uint32_t entity_set_find_next(const uint64_t *set, uint32_t first, uint32_t end) {
    for (; first < end; first = (first / 64 + 1) * 64) {
        uint64_t bits = set[first / 64] >> first % 64;
        if (bits) {
            uint32_t index = first + (uint32_t)__builtin_ctzll(bits);
            return index < end ? index : end;
        }
    }
    return end;
}

#endif
