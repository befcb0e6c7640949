/* The array that a query fills. It starts in inline storage, and moves to the heap only when it outgrows that. */
#ifndef PHYSICS_QUERY_QUERY_RESULTS_H
#define PHYSICS_QUERY_QUERY_RESULTS_H

#include "base/array.h"

/* It must not be moved while it is in use. */
typedef struct QueryResults {
    void *items;
    uint32_t count, capacity;
    size_t item_size;
    bool out_of_memory; /* so items are missing */
    uint64_t inline_storage[512];
} QueryResults;

static inline void query_results_init(QueryResults *results, size_t item_size) {
    results->items = results->inline_storage;
    results->count = 0;
    results->capacity = (uint32_t)(sizeof results->inline_storage / item_size);
    results->item_size = item_size;
    results->out_of_memory = false;
}

static inline bool query_results_are_on_heap(const QueryResults *results) {
    return results->items != results->inline_storage;
}

[[nodiscard]] bool query_results_grow(QueryResults *results);

/* A new last item for the caller to fill, or nullptr when memory runs out. */
static inline void *query_results_add(QueryResults *results) {
    if (results->count == results->capacity && !query_results_grow(results))
        return nullptr;
    return (char *)results->items + results->item_size * results->count++;
}

/* Sorts the items from index `first` on. */
static inline void query_results_sort(QueryResults *results, uint32_t first,
                                      int (*compare)(const void *, const void *)) {
    if (results->count - first > 1)
        qsort((char *)results->items + results->item_size * first, results->count - first, results->item_size, compare);
}

/* Keeps the first `max_count` items; 0 keeps all. */
static inline void query_results_truncate(QueryResults *results, uint32_t max_count) {
    if (max_count != 0 && results->count > max_count)
        results->count = max_count;
}

/* Leaves `results` empty and usable. */
void query_results_free(QueryResults *results);

#endif
