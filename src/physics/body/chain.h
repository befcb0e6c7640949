/* Chains: sequences of one-sided segments in a planar world. Each segment has ghost vertices from its neighbours, which
 * prevent collisions with the internal vertices. */
#ifndef PHYSICS_BODY_CHAIN_H
#define PHYSICS_BODY_CHAIN_H

#include "physics/body/slot.h"
#include "physics/state/compound/chain.h"

typedef struct ChainDef {
    const Vec3 *vertices; /* in the object's frame, unscaled; each segment is solid on its right side */
    uint32_t vertex_count;
    bool loop;       /* the last vertex of a loop may repeat the first */
    SlotDef segment; /* for each segment, except for `geometry` */
} ChainDef;

Chain *chain_create(Object *object, GeometryStatistics *statistics, const ChainDef *def, Error *error);

/* Destroys its segments too. */
void chain_destroy(Chain *chain);

#endif
