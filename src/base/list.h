/* Doubly linked lists whose nodes are integers, so that they can be copied as plain data. Node 0 is null. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdint.h>

typedef struct ListLink {
    uint32_t previous, next;
} ListLink;

/* Gives the link of a node. */
typedef ListLink *ListAccessor(const void *owner, uint32_t node);

/* Inserts `node` after `previous`, or at the front where that is 0. */
static inline void list_insert(const void *owner, ListAccessor *get_link, uint32_t *head, uint32_t previous,
                               uint32_t node) {
    uint32_t *incoming = previous ? &get_link(owner, previous)->next : head;
    *get_link(owner, node) = (ListLink){previous, *incoming};
    if (*incoming)
        get_link(owner, *incoming)->previous = node;
    *incoming = node;
}

static inline void list_remove(const void *owner, ListAccessor *get_link, uint32_t *head, uint32_t node) {
    ListLink link = *get_link(owner, node);
    *(link.previous ? &get_link(owner, link.previous)->next : head) = link.next;
    if (link.next)
        get_link(owner, link.next)->previous = link.previous;
}

#endif
