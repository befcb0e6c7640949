/* Keeps a Pair for each two objects whose fat bounds overlap and that can affect each other. */
#ifndef PHYSICS_BROADPHASE_PAIR_SEARCH_H
#define PHYSICS_BROADPHASE_PAIR_SEARCH_H

#include "physics/state/world.h"

/* Creates and destroys the pairs of those of the objects, given by entity index, that have Proxy.needs_pairs. */
void broadphase_update_pairs(World *world, const uint32_t *objects, uint32_t count);

#endif
