#include "base/arena.h"

#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

constexpr size_t ALIGNMENT = 64;

typedef struct ArenaBlock {
    struct ArenaBlock *next;
} ArenaBlock;

static char *align_pointer(char *pointer) {
    return pointer + -(uintptr_t)pointer % ALIGNMENT;
}

/* A new block is at least as large as all others together, so that arena_reset soon keeps only one. */
static bool add_block(Arena *arena, size_t size) {
    size = size > arena->byte_count ? size : arena->byte_count;
    ArenaBlock *block = malloc(sizeof *block + ALIGNMENT + size);
    if (!block)
        return false;
    block->next = arena->blocks;
    arena->blocks = block;
    arena->cursor = align_pointer((char *)(block + 1));
    arena->end = arena->cursor + size;
    arena->byte_count += size;
    return true;
}

void *arena_allocate_items(Arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (ckd_mul(&size, count, item_size) || size > SIZE_MAX / 4)
        return nullptr;
    size += ALIGNMENT - size % ALIGNMENT;
    if ((!arena->blocks || size > (size_t)(arena->end - arena->cursor)) && !add_block(arena, size))
        return nullptr;
    arena->cursor += size;
    return arena->cursor - size;
}

void arena_reset(Arena *arena) {
    if (arena->blocks && arena->blocks->next) {
        size_t size = arena->byte_count;
        arena_free(arena);
        add_block(arena, size); /* on failure the arena is empty */
    } else if (arena->blocks) {
        arena->cursor = align_pointer((char *)(arena->blocks + 1));
    }
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){};
}
