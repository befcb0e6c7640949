/* A paged allocator for items of one size. Addresses are stable and aligned to cache lines, and freed items are reused
 * before a new page is allocated. A zeroed Pool is empty. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stddef.h>

typedef struct Pool {
    struct PoolLink *free_items;
    struct PoolLink *pages;
    char *unused_begin, *unused_end; /* the part of the newest page that was never allocated */
    size_t item_size;
    size_t byte_count; /* of all pages */
} Pool;

/* Returns uninitialized memory, or nullptr. `item_size` must be the same in every call on one pool. */
[[nodiscard]] void *pool_allocate(Pool *pool, size_t item_size);
void pool_free(Pool *pool, void *item);

/* Frees every page, including the items that are still allocated. */
void pool_destroy(Pool *pool);

#endif
