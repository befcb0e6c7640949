#include "physics/world/snapshot/record_writer.h"

#include <string.h>

#include "geometry/mesh/height_tree.h"
#include "geometry/mesh/surface.h"
#include "physics/state/schema/common_schemas.h"

static const char OUT_OF_MEMORY[] = "not enough memory";

/* Returns `size` new bytes at the end, or nullptr after a failure. */
static uint8_t *append_bytes(RecordWriter *writer, size_t size) {
    if (!writer->failure && writer->capacity - writer->size < size) {
        size_t capacity = writer->size + size + writer->size / 2 + 4096;
        uint8_t *bytes = realloc(writer->bytes, capacity);
        if (bytes) {
            writer->bytes = bytes;
            writer->capacity = capacity;
        } else {
            writer->failure = OUT_OF_MEMORY;
        }
    }
    if (writer->failure)
        return nullptr;
    writer->size += size;
    return writer->bytes + writer->size - size;
}

static void write_number(RecordWriter *writer, size_t size, uint64_t value) {
    uint8_t *bytes = append_bytes(writer, size);
    if (bytes)
        store_little_endian(bytes, size, value);
}

/* Writes a placeholder for the size of what follows, which end_block fills. Returns the start of the contents. */
static size_t begin_block(RecordWriter *writer) {
    write_number(writer, sizeof(uint32_t), 0);
    return writer->size;
}

static void end_block(RecordWriter *writer, size_t start) {
    if (writer->size - start > UINT32_MAX)
        writer->failure = "a geometry or an array of the world exceeds the format's limit of 4 GB";
    if (!writer->failure)
        store_little_endian(writer->bytes + start - sizeof(uint32_t), sizeof(uint32_t), writer->size - start);
}

static size_t begin_field(RecordWriter *writer, uint16_t tag, size_t wire_type) {
    write_number(writer, sizeof tag, tag);
    write_number(writer, 1, wire_type);
    return begin_block(writer);
}

/* The entry of `geometry`, or the empty entry where it belongs. */
static GeometryNumber *find_geometry(const RecordWriter *writer, const Geometry *geometry) {
    uint64_t hash = (uintptr_t)geometry * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; hash++) {
        GeometryNumber *entry = &writer->geometries[hash & (writer->geometry_capacity - 1)];
        if (!entry->geometry || entry->geometry == geometry)
            return entry;
    }
}

static bool reserve_geometry_entry(RecordWriter *writer) {
    GeometryNumber *old_entries = writer->geometries;
    uint32_t old_capacity = writer->geometry_capacity, capacity = old_capacity ? 2 * old_capacity : 64;
    if (writer->geometry_count < old_capacity / 2)
        return true;
    GeometryNumber *entries = calloc(capacity, sizeof *entries);
    if (!entries)
        return false;
    writer->geometries = entries;
    writer->geometry_capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old_entries[i].geometry)
            *find_geometry(writer, old_entries[i].geometry) = old_entries[i];
    free(old_entries);
    return true;
}

static void add_geometry_section(RecordWriter *writer, const Geometry *geometry) {
    if (!reserve_geometry_entry(writer)) {
        writer->failure = OUT_OF_MEMORY;
        return;
    }
    GeometryNumber *entry = find_geometry(writer, geometry);
    if (entry->geometry)
        return;
    *entry = (GeometryNumber){geometry, ++writer->geometry_count};
    GeometryDef def = geometry->def;
    if (def.kind == GEOMETRY_HEIGHTFIELD) {
        def.field.heights = malloc(sizeof(double) * def.field.columns * def.field.rows);
        if (def.field.heights)
            height_tree_copy_heights(surface_get_height_tree(geometry->surface), def.field.heights);
        else
            writer->failure = OUT_OF_MEMORY;
    }
    record_writer_add_section(writer, SECTION_GEOMETRY, &GEOMETRY_DEF_SCHEMA, &def);
    free(def.field.heights);
}

static void write_record(RecordWriter *writer, const Schema *schema, const void *record);

static void write_item(RecordWriter *writer, const Field *field, const void *item, size_t item_size) {
    if (field->type == FIELD_RECORD) {
        write_record(writer, field->schema, item);
    } else if (field->type == FIELD_STRING) {
        const char *text = *(const char *const *)item;
        size_t start = begin_block(writer), length = strlen(text);
        uint8_t *bytes = append_bytes(writer, length);
        if (bytes)
            memcpy(bytes, text, length); // NOLINT(bugprone-not-null-terminated-result): the block has the length
        end_block(writer, start);
    } else if (field->type == FIELD_GEOMETRY) {
        const Geometry *geometry = *(const Geometry *const *)item;
        write_number(writer, sizeof(uint32_t), geometry ? find_geometry(writer, geometry)->number : 0);
    } else if (field->type == FIELD_ID) {
        EntityId id = *(const EntityId *)item;
        bool is_current = id.generation && writer->entities->records.items[id.index].generation == id.generation;
        write_number(writer, sizeof(uint32_t), id.index);
        write_number(writer, sizeof(uint32_t), is_current);
    } else {
        write_number(writer, item_size, load_item_bits(item, item_size));
    }
}

static size_t get_wire_type(const Field *field) {
    switch (field->type) {
    case FIELD_RECORD:
    case FIELD_STRING:
        return WIRE_BLOCKS;
    case FIELD_GEOMETRY:
    case FIELD_ID:
        return WIRE_UNSIGNED | sizeof(uint32_t);
    case FIELD_REAL:
    case FIELD_ROTATION:
        return WIRE_REAL | field_get_item_size(field);
    case FIELD_SIGNED:
        return WIRE_SIGNED | field_get_item_size(field);
    default:
        return WIRE_UNSIGNED | field_get_item_size(field);
    }
}

static void write_record(RecordWriter *writer, const Schema *schema, const void *record) {
    size_t record_start = begin_block(writer);
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        FieldItems items = field_get_items(field, record);
        if (!field->tag || items.count == 0)
            continue;
        size_t start = begin_field(writer, field->tag, get_wire_type(field));
        for (size_t i = 0; i < items.count && !writer->failure; i++)
            write_item(writer, field, items.data + i * items.item_size, items.item_size);
        end_block(writer, start);
    }
    end_block(writer, record_start);
}

void record_writer_add_section(RecordWriter *writer, Section section, const Schema *schema, const void *record) {
    if (writer->size == 0)
        append_bytes(writer, HEADER_SIZE);
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const Geometry *geometry = field->type == FIELD_GEOMETRY ? field_get_pointer(field, record) : nullptr;
        if (geometry)
            add_geometry_section(writer, geometry);
    }
    size_t start = begin_field(writer, section, WIRE_BLOCKS);
    write_record(writer, schema, record);
    end_block(writer, start);
}

bool record_writer_finish(RecordWriter *writer, Error *error) {
    uint8_t *checksum = append_bytes(writer, CHECKSUM_SIZE);
    if (!checksum)
        return fail(error, "%s", writer->failure);
    memcpy(writer->bytes, FORMAT_SIGNATURE, sizeof FORMAT_SIGNATURE);
    store_little_endian(writer->bytes + VERSION_OFFSET, sizeof(uint32_t), FORMAT_VERSION);
    store_little_endian(writer->bytes + TOTAL_SIZE_OFFSET, sizeof(uint64_t), writer->size);
    store_little_endian(checksum, CHECKSUM_SIZE, compute_checksum(writer->bytes, writer->size - CHECKSUM_SIZE));
    return true;
}

void record_writer_free(RecordWriter *writer) {
    free(writer->bytes);
    free(writer->geometries);
}
