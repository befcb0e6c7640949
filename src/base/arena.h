/* A bump allocator for scratch memory. It keeps its memory across resets, so a steady workload allocates nothing. A
 * zeroed Arena is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *blocks; /* newest first */
    char *cursor, *end;
    size_t byte_count; /* of all blocks */
} Arena;

/* Uninitialized memory that is aligned to a cache line, or nullptr. */
[[nodiscard]] void *arena_allocate_items(Arena *arena, size_t count, size_t item_size);

#define arena_allocate(arena, type, count) ((type *)arena_allocate_items(arena, count, sizeof(type)))

/* Invalidates all allocations. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#endif
