/* The state of a chain. physics/body/chain.h creates and destroys chains. */
#ifndef PHYSICS_STATE_COMPOUND_CHAIN_H
#define PHYSICS_STATE_COMPOUND_CHAIN_H

#include "physics/state/object.h"

/* The segments are consecutive slots of one object. A chain is freed with its first segment. */
typedef struct Chain {
    Entity entity;
    uint32_t first_segment; /* entity index */
    uint32_t segment_count;
    bool loop;
} Chain;

static inline Slot *chain_get_segment(const Chain *chain, uint32_t index) {
    const Slot *first = world_get_slot(chain->entity.world, chain->first_segment);
    return object_get_slot(slot_get_object(first), slot_get_index(first) + index);
}

#endif
