/* Disjoint sets. `parents` starts with each element as its own parent, and the root of a set is its least element. */
#ifndef BASE_UNION_FIND_H
#define BASE_UNION_FIND_H

#include <stdint.h>

static inline void init_sets(uint32_t *parents, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
}

static inline uint32_t find_root(uint32_t *parents, uint32_t element) {
    while (parents[element] != element)
        element = parents[element] = parents[parents[element]];
    return element;
}

static inline void unite_sets(uint32_t *parents, uint32_t a, uint32_t b) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Afterwards the parent of each element is its root. */
static inline void flatten_sets(uint32_t *parents, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[parents[i]];
}

#endif
