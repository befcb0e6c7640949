#include "physics/world/snapshot/serialization.h"

#include "physics/state/schema/common_schemas.h"
#include "physics/world/snapshot/world_schema.h"

/* The entity table's records follow from this, the entities and the events. */
typedef struct EntityTableRecord {
    uint32_t record_count;
    ARRAY(uint32_t) free_indices; /* in the order of reuse */
} EntityTableRecord;

// clang-format off
#define SCHEMA_TYPE EntityTableRecord
DEFINE_SCHEMA(ENTITY_TABLE_SCHEMA,
    {1, MEMBER(record_count), AS_UNSIGNED_IN(1, INT32_MAX)},
    {2, ARRAY_MEMBER(free_indices), AS_UNSIGNED_IN(1, INT32_MAX)});
#undef SCHEMA_TYPE
// clang-format on

static bool write_entity_table(const EntityTable *table, RecordWriter *writer, Error *error) {
    EntityTableRecord record = {.record_count = table->records.count};
    if (!array_reserve(&record.free_indices, (size_t)table->free_count + 1))
        return fail_memory(error);
    for (uint32_t index = table->first_free; record.free_indices.count < table->free_count;
         index = table->records.items[index].next)
        array_append(&record.free_indices, index);
    record_writer_add_section(writer, SECTION_ENTITY_TABLE, &ENTITY_TABLE_SCHEMA, &record);
    array_free(&record.free_indices);
    return true;
}

bool world_serialize(World *world, RecordWriter *writer, Error *error) {
    const EntityTable *table = writer->entities = &world->entities;
    if (!world_collect_changes(world, error) || !schema_check(&GEOMETRY_DEF_SCHEMA, error) ||
        !write_entity_table(table, writer, error))
        return false;
    record_writer_add_section(writer, SECTION_WORLD, &WORLD_SCHEMA, world);
    for (uint32_t index = 1; index < table->records.count; index++) {
        EntityKind kind = table->records.items[index].kind;
        if (table->pointers[index])
            record_writer_add_section(writer, (Section)(SECTION_FIRST_ENTITY + kind), ENTITY_TYPES[kind]->schema,
                                      table->pointers[index]);
    }
    return true;
}

static bool read_only_section(RecordReader *reader, Section section, const Schema *schema, void *record, Error *error) {
    ByteSpan cursor = reader->sections, payload, duplicate;
    if (!find_next_section(&cursor, section, &payload) || find_next_section(&cursor, section, &duplicate))
        return fail(error, "the section %u must occur exactly once", section);
    return record_reader_read(reader, payload, schema, record, error);
}

/* Every record but the free ones gets the generation 1. */
static bool build_entity_table(EntityTable *table, const EntityTableRecord *record, RecordReader *reader,
                               Error *error) {
    constexpr size_t BYTES_PER_RECORD = sizeof(EntityRecord) + sizeof(Entity *) + sizeof(uint32_t);
    if (!record_reader_charge(reader, record->record_count * BYTES_PER_RECORD, error))
        return false;
    if (!entity_table_reserve(table, record->record_count))
        return fail_memory(error);
    table->records.count = record->record_count;
    for (uint32_t index = 1; index < record->record_count; index++)
        table->records.items[index].generation = table->last_generations[index] = 1;
    for (uint32_t i = record->free_indices.count; i > 0; i--) {
        uint32_t index = record->free_indices.items[i - 1];
        if (index >= record->record_count || table->records.items[index].generation == 0)
            return fail(error, "the free entity index %u is invalid", index);
        table->records.items[index] = (EntityRecord){.next = table->first_free};
        table->first_free = index;
        table->free_count++;
    }
    entity_set_fill(table->modified, record->record_count);
    return true;
}

static bool read_entity_table(EntityTable *table, RecordReader *reader, Error *error) {
    EntityTableRecord record = {};
    bool succeeded = read_only_section(reader, SECTION_ENTITY_TABLE, &ENTITY_TABLE_SCHEMA, &record, error) &&
                     build_entity_table(table, &record, reader, error);
    array_free(&record.free_indices);
    return succeeded;
}

static bool read_entity_section(World *world, RecordReader *reader, EntityKind kind, ByteSpan payload, Error *error) {
    EntityTable *table = &world->entities;
    if (!ENTITY_TYPES[kind])
        return fail(error, "it is from a newer version of bullet3d");
    Entity *entity = entity_create_blank(world, kind);
    if (!entity)
        return fail_memory(error);
    bool succeeded = record_reader_read(reader, payload, ENTITY_TYPES[kind]->schema, entity, error);
    uint32_t index = entity->id.index;
    if (succeeded && (index >= table->records.count || table->pointers[index] ||
                      !table->records.items[index].generation || entity->serial > table->last_serial))
        succeeded = fail(error, "the index %u or its serial is invalid", index);
    if (!succeeded) {
        entity_discard(entity, kind);
        return false;
    }
    entity->id.generation = 1;
    table->pointers[index] = entity;
    table->records.items[index].kind = kind;
    return true;
}

static bool read_entities(World *world, RecordReader *reader, Error *error) {
    for (int kind = 0; kind < ENTITY_KIND_COUNT; kind++) {
        ByteSpan cursor = reader->sections, payload;
        while (find_next_section(&cursor, (Section)(SECTION_FIRST_ENTITY + kind), &payload)) {
            if (!read_entity_section(world, reader, (EntityKind)kind, payload, error)) {
                error_prefix(error, "an entity of kind %d: ", kind);
                return false;
            }
        }
    }
    return true;
}

static bool is_valid_link(const EntityTable *table, const Field *field, uint32_t index) {
    if (index == 0)
        return field->is_nullable;
    return index < table->records.count && table->pointers[index] && table->records.items[index].kind == field->kind;
}

/* The kind ENTITY_KIND_COUNT stands for any. */
static bool is_valid_id(const EntityTable *table, const Field *field, EntityId id) {
    if (id.index >= table->records.count)
        return false;
    const EntityRecord *record = &table->records.items[id.index];
    return !id.generation || (record->generation && (!table->pointers[id.index] || record->kind == field->kind ||
                                                     field->kind == ENTITY_KIND_COUNT));
}

static bool check_references(const EntityTable *table, const Schema *schema, const void *record, Error *error) {
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (field->type != FIELD_LINK && field->type != FIELD_ID && field->type != FIELD_RECORD)
            continue;
        FieldItems items = field_get_items(field, record);
        for (size_t i = 0; i < items.count; i++) {
            const void *item = items.data + i * items.item_size;
            if (field->type == FIELD_RECORD && !check_references(table, field->schema, item, error))
                return false;
            if ((field->type == FIELD_LINK && !is_valid_link(table, field, *(const uint32_t *)item)) ||
                (field->type == FIELD_ID && !is_valid_id(table, field, *(const EntityId *)item)))
                return fail(error, "%s refers to an invalid entity", field->name);
        }
    }
    return true;
}

static int compare_entity_serials(const void *a, const void *b) {
    return ORDER((*(Entity *const *)a)->serial, (*(Entity *const *)b)->serial);
}

typedef enum LoadPhase { PHASE_REFERENCES, PHASE_LOAD, PHASE_VALIDATE } LoadPhase;

static bool run_phase(Entity *const *entities, uint32_t count, LoadPhase phase, Error *error) {
    for (uint32_t i = 0; i < count; i++) {
        Entity *entity = entities[i];
        const EntityType *type = ENTITY_TYPES[entity_get_kind(entity)];
        bool (*hook)(Entity *, Error *) = phase == PHASE_LOAD ? type->load : type->validate;
        if (i > 0 && entity->serial == entities[i - 1]->serial)
            return fail(error, "two entities have the same serial");
        if (phase == PHASE_REFERENCES ? !check_references(&entity->world->entities, type->schema, entity, error)
                                      : hook && !hook(entity, error)) {
            error_prefix(error, "entity %u: ", entity->id.index);
            return false;
        }
    }
    return true;
}

static bool load_entities(World *world, Error *error) {
    const EntityTable *table = &world->entities;
    Entity **entities = (Entity **)malloc(table->records.count * sizeof(Entity *));
    if (!entities)
        return fail_memory(error);
    uint32_t count = 0;
    for (uint32_t index = 1; index < table->records.count; index++)
        if (table->pointers[index])
            entities[count++] = table->pointers[index];
    qsort((void *)entities, count, sizeof(Entity *), compare_entity_serials);
    bool succeeded = check_references(table, &WORLD_SCHEMA, world, error) &&
                     run_phase(entities, count, PHASE_REFERENCES, error) &&
                     run_phase(entities, count, PHASE_LOAD, error) && world_load(world, error) &&
                     run_phase(entities, count, PHASE_VALIDATE, error);
    for (uint32_t i = 0; succeeded && i < count; i++)
        entity_update_caches(entities[i]);
    free((void *)entities);
    return succeeded;
}

bool world_deserialize(World *world, RecordReader *reader, Error *error) {
    if (read_entity_table(&world->entities, reader, error) &&
        read_only_section(reader, SECTION_WORLD, &WORLD_SCHEMA, world, error) && read_entities(world, reader, error) &&
        load_entities(world, error))
        return true;
    world_discard_entities(world);
    return false;
}
