/* Snapshots: saved states of one world, which can be restored any number of times and in any order. */
#ifndef PHYSICS_WORLD_SNAPSHOT_SNAPSHOT_H
#define PHYSICS_WORLD_SNAPSHOT_SNAPSHOT_H

#include "physics/state/world.h"

typedef struct Snapshot Snapshot;

/* An empty snapshot. The world owns it, and frees it at the latest when it is destroyed. */
Snapshot *snapshot_create(World *world, Error *error);

/* Returns whether the world has another snapshot. */
bool snapshot_destroy(World *world, Snapshot *snapshot);

/* Neither may be called during a step. On failure neither changes the world or the snapshot. */
bool snapshot_save(World *world, Snapshot *snapshot, Error *error);
bool snapshot_restore(World *world, const Snapshot *snapshot, Error *error);

/* The memory that the world's snapshots use. */
size_t world_count_snapshot_bytes(const World *world);

void world_free_snapshots(World *world);

#endif
