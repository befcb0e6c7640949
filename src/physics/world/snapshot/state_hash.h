/* A hash of all that affects a world's future, for detecting that two simulations have diverged. */
#ifndef PHYSICS_WORLD_SNAPSHOT_STATE_HASH_H
#define PHYSICS_WORLD_SNAPSHOT_STATE_HASH_H

#include "physics/state/world.h"

/* Reads only the entities that have changed since the last call. Not during a step. */
bool world_compute_state_hash(World *world, uint64_t *hash, Error *error);

#endif
