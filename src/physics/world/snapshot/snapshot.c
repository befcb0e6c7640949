#include "physics/world/snapshot/snapshot.h"

#include <string.h>

#include "physics/world/snapshot/image_tree.h"
#include "physics/world/snapshot/world_schema.h"

struct Snapshot {
    uint32_t index; /* in SnapshotStore.snapshots */
    ImageNode *root;
    World *image; /* of the world's own members */
    size_t image_capacity;
};

/* What a restore does to one entity index. */
typedef struct Replacement {
    uint32_t index;
    const EntityImage *image; /* nullptr for an index that the snapshot does not use */
    Entity *entity;           /* receives the image: the present entity, a new one, or nullptr for none */
} Replacement;

typedef struct SnapshotStore {
    ImageHeap heap;
    CopyPlan world_plan;
    ImageNode *baseline; /* equals the world, but for the indices in EntityTable.unsaved */
    ARRAY(Snapshot *) snapshots;
    ARRAY(Replacement) replacements;
    size_t world_image_bytes;
} SnapshotStore;

static void free_snapshot(SnapshotStore *store, Snapshot *snapshot) {
    image_tree_release(&store->heap, snapshot->root);
    store->world_image_bytes -= snapshot->image_capacity;
    free(snapshot->image);
    free(snapshot);
}

void world_free_snapshots(World *world) {
    SnapshotStore *store = world->snapshots;
    if (!store)
        return;
    for (uint32_t i = 0; i < store->snapshots.count; i++)
        free_snapshot(store, store->snapshots.items[i]);
    image_tree_release(&store->heap, store->baseline);
    image_heap_free(&store->heap);
    copy_plan_free(&store->world_plan);
    array_free(&store->snapshots);
    array_free(&store->replacements);
    free(store);
    world->snapshots = nullptr;
}

static bool create_store(World *world, Error *error) {
    SnapshotStore *store = world->snapshots = calloc(1, sizeof *store);
    if (!store)
        return fail_memory(error);
    entity_set_fill(world->entities.unsaved, world->entities.records.count);
    bool succeeded = copy_plan_init(&store->world_plan, &WORLD_SCHEMA, error);
    for (int kind = 0; succeeded && kind < ENTITY_KIND_COUNT; kind++)
        succeeded = !ENTITY_TYPES[kind] || copy_plan_init(&store->heap.plans[kind], ENTITY_TYPES[kind]->schema, error);
    return succeeded;
}

Snapshot *snapshot_create(World *world, Error *error) {
    Snapshot *snapshot = nullptr;
    if (world->snapshots || create_store(world, error)) {
        snapshot = calloc(1, sizeof *snapshot);
        if (snapshot && array_push(&world->snapshots->snapshots, snapshot)) {
            snapshot->index = world->snapshots->snapshots.count - 1;
            return snapshot;
        }
        fail_memory(error);
    }
    free(snapshot);
    if (world->snapshots && world->snapshots->snapshots.count == 0)
        world_free_snapshots(world);
    return nullptr;
}

bool snapshot_destroy(World *world, Snapshot *snapshot) {
    SnapshotStore *store = world->snapshots;
    Snapshot *last = store->snapshots.items[--store->snapshots.count];
    store->snapshots.items[snapshot->index] = last;
    last->index = snapshot->index;
    free_snapshot(store, snapshot);
    if (store->snapshots.count == 0)
        world_free_snapshots(world);
    return world->snapshots != nullptr;
}

size_t world_count_snapshot_bytes(const World *world) {
    return world->snapshots ? world->snapshots->heap.used_bytes + world->snapshots->world_image_bytes : 0;
}

/* The old image stays readable until the call succeeds. */
static bool reserve_world_image(SnapshotStore *store, Snapshot *snapshot, const World *world, World **image) {
    size_t size = image_count_bytes(&store->world_plan, world);
    *image = snapshot->image;
    if (size <= snapshot->image_capacity)
        return true;
    size += snapshot->image ? size / 4 : 0;
    *image = malloc(size);
    if (!*image)
        return false;
    free(snapshot->image);
    store->world_image_bytes += size - snapshot->image_capacity;
    snapshot->image_capacity = size;
    return true;
}

bool snapshot_save(World *world, Snapshot *snapshot, Error *error) {
    SnapshotStore *store = world->snapshots;
    EntityTable *table = &world->entities;
    if (!world_collect_changes(world, error))
        return false;
    World *image;
    if (!image_tree_update(&store->heap, &store->baseline, table, table->unsaved) ||
        !reserve_world_image(store, snapshot, world, &image))
        return fail_memory(error);
    entity_set_clear(table->unsaved, table->records.capacity);
    image_write(&store->world_plan, snapshot->image = image, world);
    image_tree_release(&store->heap, snapshot->root);
    snapshot->root = image_tree_retain(store->baseline);
    return true;
}

static const Entity *get_saved_entity(const Replacement *replacement) {
    return replacement->entity ? (const Entity *)(const void *)replacement->image->entity : nullptr;
}

/* Finds or allocates the entity that will receive the image, with all the memory that this needs. */
static bool prepare_replacement(World *world, Replacement *replacement) {
    const EntityImage *image = replacement->image;
    if (!image || !image->is_live)
        return true;
    EntityKind kind = image->record.kind;
    const CopyPlan *plan = &world->snapshots->heap.plans[kind];
    Entity *entity = entity_find(&world->entities, (EntityId){replacement->index, image->record.generation});
    if (!entity || !image_has_same_optionals(plan, image->entity, entity))
        entity = entity_create_blank(world, kind);
    replacement->entity = entity;
    const EntityType *type = ENTITY_TYPES[kind];
    return entity && image_reserve_record(plan, image->entity, entity) &&
           (!type->reserve_caches || type->reserve_caches(entity, get_saved_entity(replacement)));
}

static void discard_replacements(World *world) {
    const SnapshotStore *store = world->snapshots;
    for (uint32_t i = 0; i < store->replacements.count; i++) {
        const Replacement *replacement = &store->replacements.items[i];
        if (!replacement->entity || replacement->entity == world_get_entity(world, replacement->index))
            continue;
        entity_invalidate_caches(replacement->entity, replacement->image->record.kind, nullptr);
        entity_discard(replacement->entity, replacement->image->record.kind);
    }
}

/* All of a restore that can fail. */
static bool prepare_restore(World *world, const Snapshot *snapshot) {
    SnapshotStore *store = world->snapshots;
    EntityTable *table = &world->entities;
    image_tree_add_differences(store->baseline, snapshot->root, table->unsaved);
    store->replacements.count = 0;
    ImageCursor cursor = {.root = snapshot->root};
    uint32_t end = table->records.capacity;
    for (uint32_t index = 0; (index = entity_set_find_next(table->unsaved, index + 1, end)) < end;)
        if (!array_push(&store->replacements, ((Replacement){index, image_tree_find(&cursor, index), nullptr})) ||
            !prepare_replacement(world, &store->replacements.items[store->replacements.count - 1]))
            return false;
    return image_reserve_record(&store->world_plan, snapshot->image, world) &&
           world_reserve_caches(world, snapshot->image);
}

static void replace_entity(World *world, const Replacement *replacement) {
    EntityTable *table = &world->entities;
    uint32_t index = replacement->index;
    if (table->pointers[index] && table->pointers[index] != replacement->entity)
        entity_discard(table->pointers[index], table->records.items[index].kind);
    table->pointers[index] = replacement->entity;
    table->records.items[index] = replacement->image ? replacement->image->record : (EntityRecord){};
    entity_set_add(table->unhashed, index);
    change_log_add(&table->change_log, index);
    if (replacement->entity && replacement->image)
        image_read(&world->snapshots->heap.plans[replacement->image->record.kind], replacement->image->entity,
                   replacement->entity);
}

bool snapshot_restore(World *world, const Snapshot *snapshot, Error *error) {
    SnapshotStore *store = world->snapshots;
    EntityTable *table = &world->entities;
    if (!world_collect_changes(world, error))
        return false;
    if (!prepare_restore(world, snapshot)) {
        discard_replacements(world);
        return fail_memory(error);
    }
    const Replacement *first = store->replacements.items, *end = first ? first + store->replacements.count : first;
    world_invalidate_caches(world);
    for (const Replacement *replacement = first; replacement != end; replacement++) {
        Entity *entity = table->pointers[replacement->index];
        if (entity)
            entity_invalidate_caches(entity, table->records.items[replacement->index].kind,
                                     entity == replacement->entity ? get_saved_entity(replacement) : nullptr);
    }
    for (const Replacement *replacement = first; replacement != end; replacement++)
        replace_entity(world, replacement);
    image_read(&store->world_plan, snapshot->image, world);
    for (const Replacement *replacement = first; replacement != end; replacement++)
        if (replacement->entity)
            entity_update_caches(replacement->entity);
    world_update_caches(world);

    entity_set_clear(table->unsaved, table->records.capacity);
    ImageNode *old_baseline = store->baseline;
    store->baseline = image_tree_retain(snapshot->root);
    image_tree_release(&store->heap, old_baseline);
    return true;
}
