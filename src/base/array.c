#include "base/array.h"

#include <string.h>

bool array_grow(void *items, uint32_t *capacity, size_t requested, size_t item_size) {
    size_t grown = (size_t)*capacity + *capacity / 2 + 1;
    if (grown < requested || grown > UINT32_MAX)
        grown = requested;
    if (grown > UINT32_MAX || grown > SIZE_MAX / item_size)
        return false;
    void *block;
    memcpy(&block, items, sizeof block);
    void *grown_block = realloc(block, grown * item_size);
    if (!grown_block)
        return false;
    memcpy(items, &grown_block, sizeof grown_block);
    *capacity = (uint32_t)grown;
    return true;
}
