/* The state of a whole world: the schema of its own members, and the type of each kind of entity. */
#ifndef PHYSICS_WORLD_SNAPSHOT_WORLD_SCHEMA_H
#define PHYSICS_WORLD_SNAPSHOT_WORLD_SCHEMA_H

#include "physics/state/schema/schema.h"
#include "physics/state/world.h"

extern const Schema WORLD_SCHEMA;

/* By EntityKind. A world that holds an entity of a kind without a type cannot be saved, hashed or serialized. */
extern const EntityType *const ENTITY_TYPES[ENTITY_KIND_COUNT];

/* Adds every entity that may have changed since the last call to EntityTable.unsaved and EntityTable.unhashed. */
bool world_collect_changes(World *world, Error *error);

/* An initialized entity that is not in the entity table, or nullptr. */
Entity *entity_create_blank(World *world, EntityKind kind);

/* Frees an entity and what it owns, with no effect on any other. Its caches must have been freed. */
void entity_discard(Entity *entity, EntityKind kind);

/* These call the functions of the entity's EntityType. */
void entity_invalidate_caches(Entity *entity, EntityKind kind, const Entity *saved);
void entity_update_caches(Entity *entity);

/* The counterparts of those functions for the world's own members. world_load runs between the entities' `load` and
 * their `validate`. */
bool world_load(World *world, Error *error);
[[nodiscard]] bool world_reserve_caches(World *world, const World *saved);
void world_invalidate_caches(World *world);
void world_update_caches(World *world);

/* Frees every entity, in whatever state a failed deserialization left it. */
void world_discard_entities(World *world);

#endif
