/* The change log lets a renderer update only what changed. It is a ring buffer with the index of each entity that was
 * created, destroyed or passed to entity_mark_modified. The motion of awake objects is not logged.
 *
 * The log is not simulation state. It stores nothing until it is first read, and each reader keeps its own cursor. */
#ifndef PHYSICS_STATE_ENTITY_CHANGE_LOG_H
#define PHYSICS_STATE_ENTITY_CHANGE_LOG_H

#include "base/array.h"

/* A zeroed one is valid. A cursor is a value that `count` once had. */
typedef struct ChangeLog {
    uint32_t *indices;
    uint32_t capacity;         /* 0 or a power of two */
    uint32_t index_limit;      /* above every entity index that a reader has been given */
    uint64_t count;            /* of all entries ever added */
    uint64_t min_valid_cursor; /* earlier cursors have missed changes */
} ChangeLog;

typedef ARRAY(uint32_t) EntityIndices;

static inline void change_log_add(ChangeLog *log, uint32_t entity_index) {
    if (log->capacity)
        log->indices[log->count++ & (log->capacity - 1)] = entity_index;
}

/* Makes every reader treat all entities as changed, as after a restore. */
static inline void change_log_reset(ChangeLog *log) {
    log->min_valid_cursor = ++log->count;
}

/* Fills the empty `indices` with the entities logged since `*cursor`, ascending and distinct, and advances `*cursor`.
 * A cursor of 0, or one that the ring has overwritten, selects every index below `index_limit`, the size of the entity
 * table. The ring is larger than that table, so the cost stays proportional to the number of changes. False when
 * memory runs out. */
[[nodiscard]] bool change_log_read(ChangeLog *log, uint32_t index_limit, uint64_t *cursor, EntityIndices *indices);

void change_log_free(ChangeLog *log);

#endif
