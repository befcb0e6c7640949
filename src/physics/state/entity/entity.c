#include "physics/state/entity/entity.h"

#include <string.h>

/* An index that has used this many generations is not reused. A restore can put it back in the free list, so the limit
 * is far below UINT32_MAX. */
constexpr uint32_t MAX_GENERATION = UINT32_MAX / 2;

/* `items` is the address of the array's pointer. Zeroes the new part. */
static bool resize_zeroed(void *items, size_t old_size, size_t new_size) {
    void *old_block;
    memcpy((void *)&old_block, items, sizeof old_block);
    char *block = realloc(old_block, new_size);
    if (!block)
        return false;
    memset(block + old_size, 0, new_size - old_size);
    memcpy(items, (void *)&block, sizeof block);
    return true;
}

bool entity_table_reserve(EntityTable *table, size_t record_count) {
    size_t old = table->records.capacity;
    if (record_count <= old)
        return true;
    size_t capacity = ((record_count > old + old / 2 ? record_count : old + old / 2) + 63) / 64 * 64;
    if (capacity > UINT32_MAX ||
        !resize_zeroed((void *)&table->pointers, old * sizeof(Entity *), capacity * sizeof(Entity *)) ||
        !resize_zeroed((void *)&table->records.items, old * sizeof(EntityRecord), capacity * sizeof(EntityRecord)) ||
        !resize_zeroed((void *)&table->last_generations, old * sizeof(uint32_t), capacity * sizeof(uint32_t)) ||
        !resize_zeroed((void *)&table->modified, old / 8, capacity / 8) ||
        !resize_zeroed((void *)&table->modified_handles, old / 8, capacity / 8) ||
        !resize_zeroed((void *)&table->unsaved, old / 8, capacity / 8) ||
        !resize_zeroed((void *)&table->unhashed, old / 8, capacity / 8))
        return false;
    table->records.capacity = (uint32_t)capacity;
    return true;
}

bool entity_table_init(EntityTable *table) {
    if (!entity_table_reserve(table, 1))
        return false;
    table->records.count = 1;
    return true;
}

void entity_table_free(EntityTable *table) {
    free((void *)table->pointers);
    array_free(&table->records);
    free(table->last_generations);
    free(table->modified);
    free(table->modified_handles);
    free(table->unsaved);
    free(table->unhashed);
    array_free(&table->hashes);
    change_log_free(&table->change_log);
    for (int kind = 0; kind < ENTITY_KIND_COUNT; kind++)
        pool_destroy(&table->pools[kind]);
}

bool entity_reserve(World *world, uint32_t extra) {
    EntityTable *table = world_get_entity_table(world);
    return extra <= table->free_count ||
           entity_table_reserve(table, (size_t)table->records.count + extra - table->free_count);
}

static EntityRecord *edit_record(EntityTable *table, uint32_t index) {
    entity_set_add(table->modified, index);
    return &table->records.items[index];
}

void entity_register(World *world, Entity *entity, EntityKind kind) {
    EntityTable *table = world_get_entity_table(world);
    uint32_t index = table->first_free;
    if (index) {
        table->first_free = table->records.items[index].next;
        table->free_count--;
    } else {
        index = table->records.count++;
    }
    uint32_t generation = ++table->last_generations[index];
    *edit_record(table, index) = (EntityRecord){.generation = generation, .kind = kind};
    entity_set_add(table->modified_handles, index);
    table->pointers[index] = entity;
    *entity = (Entity){world, {index, generation}, ++table->last_serial};
    change_log_add(&table->change_log, index);
}

static void release_if_unused(EntityTable *table, uint32_t index) {
    EntityRecord *record = edit_record(table, index);
    if (table->pointers[index] || record->retain_count)
        return;
    record->next = table->first_released;
    table->first_released = index;
}

void entity_release_id(Entity *entity) {
    EntityTable *table = world_get_entity_table(entity->world);
    table->pointers[entity->id.index] = nullptr;
    change_log_add(&table->change_log, entity->id.index);
    release_if_unused(table, entity->id.index);
}

void entity_retain_id(World *world, EntityId id) {
    if (id.index)
        edit_record(world_get_entity_table(world), id.index)->retain_count++;
}

void entity_unretain_id(World *world, EntityId id) {
    if (!id.index)
        return;
    EntityTable *table = world_get_entity_table(world);
    table->records.items[id.index].retain_count--;
    release_if_unused(table, id.index);
}

uint32_t entity_take_released(World *world) {
    EntityTable *table = world_get_entity_table(world);
    uint32_t index = table->first_released;
    if (!index)
        return 0;
    EntityRecord *record = edit_record(table, index);
    entity_set_add(table->modified_handles, index);
    table->first_released = record->next;
    *record = (EntityRecord){};
    if (table->last_generations[index] < MAX_GENERATION) {
        record->next = table->first_free;
        table->first_free = index;
        table->free_count++;
    }
    return index;
}
