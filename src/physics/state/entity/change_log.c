#include "physics/state/entity/change_log.h"

constexpr uint32_t MIN_CAPACITY = 1024;
constexpr uint32_t MAX_CAPACITY = 1U << 31;

/* One edit logs an entity several times. */
constexpr uint64_t ENTRIES_PER_ENTITY = 2;

static int compare_indices(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Growing discards the entries. */
static bool grow_ring(ChangeLog *log) {
    uint32_t capacity = MIN_CAPACITY;
    while (capacity < ENTRIES_PER_ENTITY * log->index_limit && capacity < MAX_CAPACITY)
        capacity *= 2;
    if (capacity <= log->capacity)
        return true;
    uint32_t *indices = calloc(capacity, sizeof *indices);
    if (!indices)
        return false;
    free(log->indices);
    log->indices = indices;
    log->capacity = capacity;
    change_log_reset(log);
    return true;
}

static bool collect_all_indices(const ChangeLog *log, EntityIndices *indices) {
    if (!array_reserve(indices, log->index_limit))
        return false;
    for (uint32_t index = 1; index < log->index_limit; index++)
        array_append(indices, index);
    return true;
}

static bool collect_logged_indices(const ChangeLog *log, uint64_t cursor, EntityIndices *indices) {
    uint32_t entry_count = (uint32_t)(log->count - cursor);
    if (entry_count == 0)
        return true;
    if (!array_reserve(indices, entry_count))
        return false;
    for (uint32_t i = 0; i < entry_count; i++)
        indices->items[i] = log->indices[(cursor + i) & (log->capacity - 1)];
    qsort(indices->items, entry_count, sizeof *indices->items, compare_indices);
    for (uint32_t i = 0; i < entry_count; i++) {
        if (i == 0 || indices->items[i] != indices->items[indices->count - 1])
            array_append(indices, indices->items[i]);
    }
    return true;
}

bool change_log_read(ChangeLog *log, uint32_t index_limit, uint64_t *cursor, EntityIndices *indices) {
    if (index_limit > log->index_limit)
        log->index_limit = index_limit;
    if (!grow_ring(log))
        return false;
    bool is_valid = *cursor >= log->min_valid_cursor && log->count - *cursor <= log->capacity;
    if (!(is_valid ? collect_logged_indices(log, *cursor, indices) : collect_all_indices(log, indices)))
        return false;
    *cursor = log->count;
    return true;
}

void change_log_free(ChangeLog *log) {
    free(log->indices);
}
