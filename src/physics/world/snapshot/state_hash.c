/* Links are hashed as the serial of their entity, and entities are summed, so no entity index affects the hash. */
#include "physics/world/snapshot/state_hash.h"

#include <string.h>

#include "base/hash.h"
#include "geometry/mesh/height_tree.h"
#include "geometry/mesh/surface.h"
#include "physics/state/schema/common_schemas.h"
#include "physics/world/snapshot/world_schema.h"

static uint64_t hash_record(const World *world, const Schema *schema, const void *record, uint64_t hash);

static uint64_t hash_geometry(Geometry *geometry) {
    if (!geometry || geometry->content_hash)
        return geometry ? geometry->content_hash : 0;
    const GeometryDef *def = &geometry->def;
    geometry->content_hash = hash_record(nullptr, &GEOMETRY_DEF_SCHEMA, def, 1);
    if (def->kind == GEOMETRY_HEIGHTFIELD)
        geometry->content_hash +=
            height_tree_hash_samples(surface_get_height_tree(geometry->surface),
                                     &(HeightPatch){.column_count = def->field.columns, .row_count = def->field.rows});
    return geometry->content_hash;
}

static uint64_t hash_string(const char *text) {
    uint64_t hash = 1;
    for (; *text; text++)
        hash = hash_mix(hash, (unsigned char)*text);
    return hash;
}

static uint64_t get_item_value(const World *world, const Field *field, const void *item, size_t item_size) {
    const Entity *entity;
    switch (field->type) {
    case FIELD_LINK:
        entity = world_get_entity(world, *(const uint32_t *)item);
        return entity ? entity->serial : 0;
    case FIELD_ID:
        entity = entity_find(&world->entities, *(const EntityId *)item);
        return entity ? entity->serial : -(uint64_t)(((const EntityId *)item)->index != 0);
    case FIELD_GEOMETRY:
        return hash_geometry(*(Geometry *const *)item);
    case FIELD_STRING:
        return hash_string(*(const char *const *)item);
    case FIELD_RECORD:
        return hash_record(world, field->schema, item, 1);
    default:
        return load_item_bits(item, item_size);
    }
}

static uint64_t hash_record(const World *world, const Schema *schema, const void *record, uint64_t hash) {
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (!field->tag || field->is_unhashed)
            continue;
        FieldItems items = field_get_items(field, record);
        if (field->storage != STORAGE_INLINE)
            hash = hash_mix(hash, items.count);
        for (size_t i = 0; i < items.count; i++)
            hash = hash_mix(hash, get_item_value(world, field, items.data + i * items.item_size, items.item_size));
    }
    return hash;
}

bool world_compute_state_hash(World *world, uint64_t *hash, Error *error) {
    EntityTable *table = &world->entities;
    uint32_t end = table->records.capacity;
    if (!world_collect_changes(world, error))
        return false;
    if (!array_reserve(&table->hashes, end))
        return fail_memory(error);
    memset(table->hashes.items + table->hashes.count, 0, (end - table->hashes.count) * sizeof(uint64_t));
    table->hashes.count = end;
    for (uint32_t index = 0; (index = entity_set_find_next(table->unhashed, index + 1, end)) < end;) {
        const Entity *entity = table->pointers[index];
        EntityKind kind = table->records.items[index].kind;
        uint64_t entity_hash = entity ? hash_record(world, ENTITY_TYPES[kind]->schema, entity, kind + 1) : 0;
        table->hash_sum += entity_hash - table->hashes.items[index];
        table->hashes.items[index] = entity_hash;
    }
    entity_set_clear(table->unhashed, end);
    *hash = hash_record(world, &WORLD_SCHEMA, world, table->hash_sum);
    return true;
}
