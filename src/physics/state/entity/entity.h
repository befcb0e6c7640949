/* Entities: the parts of a world that scripts hold handles to. Each lives in the pool of its kind, at a stable address,
 * and refers to other entities by EntityId.index, never by pointer. */
#ifndef PHYSICS_STATE_ENTITY_ENTITY_H
#define PHYSICS_STATE_ENTITY_ENTITY_H

#include "base/array.h"
#include "base/pool.h"
#include "physics/state/entity/change_log.h"
#include "physics/state/entity/entity_set.h"

typedef struct World World;
typedef struct Object Object;
typedef struct Slot Slot;

/* The struct of `type` that has `pointer` as its `member`. */
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer) - offsetof(type, member)))

/* Serialized worlds store these values: add new kinds at the end. */
typedef enum EntityKind {
    ENTITY_OBJECT,
    ENTITY_SLOT,
    ENTITY_CONSTRAINT,
    ENTITY_SOFT_BODY,
    ENTITY_MOVER,
    ENTITY_CHAIN,
    ENTITY_VEHICLE,
    ENTITY_KIND_COUNT
} EntityKind;

/* Indices are dense and start at 1, so a zeroed id is null. No id ever identifies a second entity. Results must not
 * depend on `generation`, which differs between a run that was rolled back and one that was not. */
typedef struct EntityId {
    uint32_t index, generation;
} EntityId;

/* The first member of each entity's struct. */
typedef struct Entity {
    World *world;
    EntityId id;
    uint64_t serial; /* increases with each entity of the world: the sort key for any deterministic order */
} Entity;

typedef struct EntityRecord {
    uint32_t generation;   /* 0 while the record is in the free list */
    uint32_t retain_count; /* events that refer to the id */
    uint32_t next;         /* in the released list or the free list */
    EntityKind kind;
} EntityRecord;

/* The first member of World. */
typedef struct EntityTable {
    Entity **pointers; /* by index, up to records.capacity; nullptr where there is no live entity */
    ARRAY(EntityRecord) records;
    uint32_t first_released, first_free;
    uint32_t free_count;
    uint64_t last_serial;

    /* Not part of snapshots. */
    uint32_t *last_generations; /* by index: the highest generation ever issued */
    EntitySet modified;         /* records and entities that were written since world_collect_changes */
    EntitySet modified_handles; /* handles or their Lua values that may differ from the binding's last image */
    EntitySet unsaved;          /* collected, and may differ from the last snapshot saved or restored */
    EntitySet unhashed;         /* collected, and may differ from their item of `hashes` */
    ARRAY(uint64_t) hashes;     /* by index */
    uint64_t hash_sum;
    Pool pools[ENTITY_KIND_COUNT];
    ChangeLog change_log;
} EntityTable;

/* Reserves index 0. */
[[nodiscard]] bool entity_table_init(EntityTable *table);
void entity_table_free(EntityTable *table);

/* Ensures capacity for `record_count` records in total. */
[[nodiscard]] bool entity_table_reserve(EntityTable *table, size_t record_count);

static inline EntityTable *world_get_entity_table(World *world) {
    return (EntityTable *)(void *)world;
}

/* Uninitialized storage for an entity, or nullptr. `size` must be the same for all entities of one kind. */
[[nodiscard]] static inline void *entity_allocate(World *world, EntityKind kind, size_t size) {
    return pool_allocate(&world_get_entity_table(world)->pools[kind], size);
}
static inline void entity_free(World *world, EntityKind kind, void *entity) {
    pool_free(&world_get_entity_table(world)->pools[kind], entity);
}

/* Ensures that the next `extra` calls of entity_register need no allocation. */
[[nodiscard]] bool entity_reserve(World *world, uint32_t extra);
void entity_register(World *world, Entity *entity, EntityKind kind);

/* Invalidates the id. Its record joins the released list once no event retains it. */
void entity_release_id(Entity *entity);

/* While an id is retained, its index is not reused. */
void entity_retain_id(World *world, EntityId id);
void entity_unretain_id(World *world, EntityId id);

/* Moves one record from the released list to the free list and returns its index, or 0 when none is left. An index is
 * reused only after this call, so the caller can first clear what it stores under that index. */
uint32_t entity_take_released(World *world);

/* `index` is the EntityId.index of a live entity, or 0, which gives nullptr. */
static inline Entity *world_get_entity(const World *world, uint32_t index) {
    return ((const EntityTable *)(const void *)world)->pointers[index];
}

/* nullptr for a null or dead id. */
static inline Entity *entity_find(const EntityTable *table, EntityId id) {
    return table->records.items[id.index].generation == id.generation ? table->pointers[id.index] : nullptr;
}

static inline bool entity_id_is_retained(const EntityTable *table, EntityId id) {
    const EntityRecord *record = &table->records.items[id.index];
    return record->generation == id.generation && record->retain_count > 0;
}

static inline EntityKind entity_get_kind(const Entity *entity) {
    return world_get_entity_table(entity->world)->records.items[entity->id.index].kind;
}

/* As entity_mark_modified, for internal state that no renderer shows: it adds nothing to the change log. */
static inline void entity_mark_modified_unlogged(const Entity *entity) {
    entity_set_add(world_get_entity_table(entity->world)->modified, entity->id.index);
}

/* Snapshots copy only the entities that were marked since the last one, so whatever writes to an entity must mark it.
 * Objects in LIST_AWAKE are exempt, as are kinds without EntityType.marks_changes. Not thread-safe. */
static inline void entity_mark_modified(const Entity *entity) {
    entity_mark_modified_unlogged(entity);
    change_log_add(&world_get_entity_table(entity->world)->change_log, entity->id.index);
}

#endif
