#include "base/pool.h"

#include <stdint.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

constexpr size_t ITEM_ALIGNMENT = 64;
constexpr size_t MAX_PAGE_SIZE = 96 << 10;

/* The header of a page, and the contents of a free item. */
typedef struct PoolLink {
    struct PoolLink *next;
} PoolLink;

/* Each page is half as large as all earlier pages together, up to MAX_PAGE_SIZE, so a small pool stays small. */
static bool add_page(Pool *pool) {
    size_t target_size = pool->byte_count / 2 < MAX_PAGE_SIZE ? pool->byte_count / 2 : MAX_PAGE_SIZE;
    size_t items_size = (target_size / pool->item_size + 1) * pool->item_size;
    size_t page_size = sizeof(PoolLink) + ITEM_ALIGNMENT + items_size;
    PoolLink *page = malloc(page_size);
    if (!page)
        return false;
    page->next = pool->pages;
    pool->pages = page;
    pool->byte_count += page_size;
    pool->unused_begin = (char *)(page + 1) + -(uintptr_t)(page + 1) % ITEM_ALIGNMENT;
    pool->unused_end = pool->unused_begin + items_size;
    ASAN_POISON_MEMORY_REGION(pool->unused_begin, items_size);
    return true;
}

void *pool_allocate(Pool *pool, size_t item_size) {
    PoolLink *item = pool->free_items;
    if (item) {
        ASAN_UNPOISON_MEMORY_REGION(item, item_size);
        pool->free_items = item->next;
        return item;
    }
    pool->item_size = (item_size + ITEM_ALIGNMENT - 1) / ITEM_ALIGNMENT * ITEM_ALIGNMENT;
    if (pool->unused_begin == pool->unused_end && !add_page(pool))
        return nullptr;
    void *unused = pool->unused_begin;
    pool->unused_begin += pool->item_size;
    ASAN_UNPOISON_MEMORY_REGION(unused, item_size);
    return unused;
}

void pool_free(Pool *pool, void *item) {
    PoolLink *link = item;
    link->next = pool->free_items;
    pool->free_items = link;
    ASAN_POISON_MEMORY_REGION(item, pool->item_size);
}

void pool_destroy(Pool *pool) {
    for (PoolLink *page = pool->pages, *next; page; page = next) {
        next = page->next;
        free(page);
    }
    *pool = (Pool){};
}
