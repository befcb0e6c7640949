/* Growable arrays. A zeroed one is empty. Growth can fail, and then leaves the array as it was. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

/* -1, 0 or 1, for qsort and bsearch. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* `items` is the address of the array's pointer. */
bool array_grow(void *items, uint32_t *capacity, size_t requested, size_t item_size);

/* Ensures capacity for `requested` items in total. */
#define array_reserve(array, requested)                                                                                \
    ((size_t)(requested) <= (array)->capacity ||                                                                       \
     array_grow(&(array)->items, &(array)->capacity, (requested), sizeof *(array)->items))

/* Appends into capacity that is already reserved. */
#define array_append(array, item) ((void)((array)->items[(array)->count++] = (item)))

#define array_push(array, item) (array_reserve(array, (size_t)(array)->count + 1) && (array_append(array, item), true))

#define array_free(array)                                                                                              \
    (free((array)->items), (array)->items = nullptr, (void)((array)->count = (array)->capacity = 0))

#endif
