#include "physics/query/query_results.h"

#include <string.h>

bool query_results_grow(QueryResults *results) {
    bool was_on_heap = query_results_are_on_heap(results);
    void *items = was_on_heap ? results->items : nullptr;
    if (results->count > INT32_MAX / 2 ||
        !array_grow((void *)&items, &results->capacity, 2 * (size_t)results->count, results->item_size)) {
        results->out_of_memory = true;
        return false;
    }
    if (!was_on_heap)
        memcpy(items, results->inline_storage, results->count * results->item_size);
    results->items = items;
    return true;
}

void query_results_free(QueryResults *results) {
    if (query_results_are_on_heap(results))
        free(results->items);
    query_results_init(results, results->item_size);
}
