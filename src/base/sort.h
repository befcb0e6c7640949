/* Sorting by a pair of integers. Unlike qsort, it never allocates. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include <stdint.h>

typedef struct SortItem {
    uint64_t major, minor;
    uint32_t values[2];
} SortItem;

static inline bool sort_item_precedes(const SortItem *a, const SortItem *b) {
    return a->major != b->major ? a->major < b->major : a->minor < b->minor;
}

/* Not stable. */
void sort_items(SortItem *items, uint32_t count);

#endif
