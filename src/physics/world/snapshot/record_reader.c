#include "physics/world/snapshot/record_reader.h"

#include <string.h>

#include "physics/state/schema/common_schemas.h"

/* What a record allocates is seldom larger than its serialized form. This leaves room for fields that older data lacks.
 */
constexpr size_t MAX_MEMORY_PER_INPUT_BYTE = 16;

constexpr double ROTATION_TOLERANCE = 1e-6;

/* A fuzzer's inputs would never get past the checksum. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr bool VERIFIES_CHECKSUM = false;
#else
constexpr bool VERIFIES_CHECKSUM = true;
#endif

typedef struct WireField {
    uint16_t tag;
    uint8_t wire_type;
    ByteSpan payload;
} WireField;

static ByteSpan take_bytes(ByteSpan *span, size_t size) {
    ByteSpan taken = {span->data, size};
    *span = (ByteSpan){span->data + size, span->size - size};
    return taken;
}

static uint64_t take_number(ByteSpan *span, size_t size) {
    return load_little_endian(take_bytes(span, size).data, size);
}

static bool take_block(ByteSpan *span, ByteSpan *block) {
    if (span->size < sizeof(uint32_t))
        return false;
    size_t size = take_number(span, sizeof(uint32_t));
    if (size > span->size)
        return false;
    *block = take_bytes(span, size);
    return true;
}

static bool take_field(ByteSpan *span, WireField *field) {
    if (span->size < FIELD_HEADER_SIZE)
        return false;
    field->tag = (uint16_t)take_number(span, sizeof field->tag);
    field->wire_type = (uint8_t)take_number(span, 1);
    return take_block(span, &field->payload);
}

static bool fail_structure(Error *error) {
    return fail(error, "a size does not match the data");
}

bool record_reader_charge(RecordReader *reader, size_t size, Error *error) {
    if (size > reader->memory_budget)
        return fail(error, "it needs more memory than the size of the data justifies");
    reader->memory_budget -= size;
    return true;
}

static bool has_wire_type(const Field *field, uint8_t wire_type) {
    unsigned size = wire_type % 16, wire_class = wire_type - size;
    switch (field->type) {
    case FIELD_RECORD:
    case FIELD_STRING:
        return wire_type == WIRE_BLOCKS;
    case FIELD_REAL:
    case FIELD_ROTATION:
        return wire_class == WIRE_REAL && (size == sizeof(float) || size == sizeof(double));
    default:
        return wire_class == (field->type == FIELD_SIGNED ? WIRE_SIGNED : WIRE_UNSIGNED) &&
               (size == 1 || size == 2 || size == 4 || size == 8);
    }
}

static bool count_wire_items(const Field *field, WireField wire, size_t *count, Error *error) {
    *count = 0;
    if (!has_wire_type(field, wire.wire_type))
        return fail(error, "it has the wrong type");
    if (wire.wire_type != WIRE_BLOCKS) {
        size_t item_size = (size_t)(wire.wire_type % 16) * (field->type == FIELD_ID ? 2 : 1);
        *count = wire.payload.size / item_size;
        return wire.payload.size % item_size == 0 || fail_structure(error);
    }
    for (ByteSpan block; wire.payload.size > 0; ++*count)
        if (!take_block(&wire.payload, &block))
            return fail_structure(error);
    return true;
}

/* Gives the member zeroed storage for `item_count` items, if the field can have that many. */
static bool allocate_items(RecordReader *reader, const Field *field, void *record, size_t item_count, Error *error) {
    size_t items_per_element = field->element_size / field_get_item_size(field), count = item_count / items_per_element;
    bool is_valid = item_count % items_per_element == 0;
    if (field->storage == STORAGE_BUFFER)
        is_valid &= count == field->count_elements(record) || (count == 0 && field->is_nullable);
    else if (field->storage != STORAGE_ARRAY)
        is_valid &= count == 1 || (count == 0 && field->storage == STORAGE_OPTIONAL);
    if (!is_valid)
        return fail(error, "it has the wrong length, %zu", item_count);
    if (field->storage == STORAGE_INLINE || count == 0)
        return true;
    if (!record_reader_charge(reader, count * field->element_size, error))
        return false;
    AnyArray array = {calloc(count, field->element_size), (uint32_t)count, (uint32_t)count};
    if (!array.items)
        return fail_memory(error);
    memcpy((char *)record + field->offset, &array, field->size);
    return true;
}

static bool check_range(const Field *field, double value, Error *error) {
    return (value >= field->min && value <= field->max) ||
           fail(error, "%g is not between %g and %g", value, field->min, field->max);
}

static bool read_real(const Field *field, uint64_t bits, size_t wire_size, void *item, Error *error) {
    float single;
    double value;
    store_item_bits(&single, sizeof single, bits);
    store_item_bits(&value, sizeof value, bits);
    value = wire_size == sizeof single ? single : value;
    if (!check_range(field, value, error))
        return false;
    if (field->item_size == sizeof(float))
        *(float *)item = (float)value;
    else
        *(double *)item = value;
    return true;
}

static uint64_t extend_sign(uint64_t bits, size_t size) {
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (bits ^ sign) - sign;
}

static bool read_integer_item(const Field *field, uint64_t bits, size_t wire_size, void *item, Error *error) {
    size_t size = field_get_item_size(field);
    bool is_signed = field->type == FIELD_SIGNED;
    bits = is_signed ? extend_sign(bits, wire_size) : bits;
    if (!check_range(field, is_signed ? (double)(int64_t)bits : (double)bits, error))
        return false;
    store_item_bits(item, size, bits);
    uint64_t stored = load_item_bits(item, size);
    return (is_signed ? extend_sign(stored, size) : stored) == bits || fail(error, "the integer is too large");
}

static bool read_string_item(ByteSpan block, char **text, Error *error) {
    if (memchr(block.data, 0, block.size))
        return fail(error, "a string has a zero byte");
    *text = calloc(block.size + 1, 1);
    if (!*text)
        return fail_memory(error);
    memcpy(*text, block.data, block.size);
    return true;
}

static bool read_record(RecordReader *reader, ByteSpan fields, const Schema *schema, void *record, Error *error);

/* count_wire_items has checked that the payload holds the item. */
static bool read_item(RecordReader *reader, const Field *field, WireField *wire, void *item, Error *error) {
    ByteSpan block;
    if (wire->wire_type == WIRE_BLOCKS)
        return take_block(&wire->payload, &block) &&
               (field->type == FIELD_STRING ? read_string_item(block, (char **)item, error)
                                            : read_record(reader, block, field->schema, item, error));
    size_t wire_size = wire->wire_type % 16;
    uint64_t bits = take_number(&wire->payload, wire_size);
    switch (field->type) {
    case FIELD_REAL:
    case FIELD_ROTATION:
        return read_real(field, bits, wire_size, item, error);
    case FIELD_ID:
        *(EntityId *)item = (EntityId){(uint32_t)bits, take_number(&wire->payload, wire_size) != 0};
        return true;
    case FIELD_GEOMETRY:
        if (bits > reader->geometries.count)
            return fail(error, "the geometry %llu does not exist", (unsigned long long)bits);
        *(Geometry **)item = bits ? geometry_retain(reader->geometries.items[bits - 1]) : nullptr;
        return true;
    default:
        return read_integer_item(field, bits, wire_size, item, error);
    }
}

static bool read_field(RecordReader *reader, const Field *field, WireField wire, void *record, Error *error) {
    size_t count;
    if (!count_wire_items(field, wire, &count, error) || !allocate_items(reader, field, record, count, error))
        return false;
    FieldItems items = field_get_items(field, record);
    for (size_t i = 0; i < count; i++)
        if (!read_item(reader, field, &wire, items.data + i * items.item_size, error))
            return false;
    return true;
}

/* Checks the value that the field has, whether or not the data had it, so that a missing field cannot leave an invalid
 * zero. `was_read` says that the ranges are checked already. */
static bool check_field(const Field *field, const void *record, bool was_read, Error *error) {
    FieldItems items = field_get_items(field, record);
    if (field->storage == STORAGE_BUFFER && !items.data && !field->is_nullable && field->count_elements(record) > 0)
        return fail(error, "it is missing");
    if (!items.data)
        return true;
    for (size_t i = 0; field->type == FIELD_ROTATION && i < items.count / 4; i++) {
        Quat q = ((const Quat *)(const void *)items.data)[i];
        if (!(fabs(quat_dot(q, q) - 1) <= ROTATION_TOLERANCE))
            return fail(error, "a rotation does not have unit length");
    }
    for (size_t i = 0; !was_read && i < items.count; i++) {
        const char *item = items.data + i * items.item_size;
        if (field->min > 0 && load_item_bits(item, items.item_size) == 0)
            return fail(error, "it is missing");
        for (size_t k = 0; field->schema && k < field->schema->field_count; k++)
            if (!check_field(&field->schema->fields[k], item, false, error))
                return false;
    }
    return true;
}

/* Consumes `fields` up to and including the tag of `field`. Lower tags belong to removed fields, and are skipped. */
static bool read_next_field(RecordReader *reader, const Field *field, ByteSpan *fields, void *record, Error *error) {
    WireField wire;
    for (ByteSpan rest = *fields; rest.size > 0; *fields = rest) {
        if (!take_field(&rest, &wire))
            return fail_structure(error);
        if (wire.tag > field->tag)
            break;
        if (wire.tag == field->tag) {
            *fields = rest;
            return read_field(reader, field, wire, record, error) && check_field(field, record, true, error);
        }
    }
    return check_field(field, record, false, error);
}

static bool read_record(RecordReader *reader, ByteSpan fields, const Schema *schema, void *record, Error *error) {
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (field->tag && !read_next_field(reader, field, &fields, record, error)) {
            error_prefix(error, "%s: ", field->name);
            return false;
        }
    }
    WireField wire;
    if (fields.size == 0)
        return true;
    return take_field(&fields, &wire) ? fail(error, "the field %u is from a newer version of bullet3d", wire.tag)
                                      : fail_structure(error);
}

bool record_reader_read(RecordReader *reader, ByteSpan payload, const Schema *schema, void *record, Error *error) {
    ByteSpan fields;
    if (!take_block(&payload, &fields) || payload.size > 0)
        return fail_structure(error);
    return record_reader_charge(reader, schema->size, error) && read_record(reader, fields, schema, record, error);
}

bool find_next_section(ByteSpan *cursor, Section section, ByteSpan *payload) {
    for (WireField wire; take_field(cursor, &wire);) {
        *payload = wire.payload;
        if (wire.tag == section)
            return true;
    }
    return false;
}

static bool check_envelope(ByteSpan bytes, Error *error) {
    size_t compared = bytes.size < sizeof FORMAT_SIGNATURE ? bytes.size : sizeof FORMAT_SIGNATURE;
    if (bytes.size == 0 || memcmp(bytes.data, FORMAT_SIGNATURE, compared) != 0)
        return fail(error, "the data is not a serialized bullet3d world");
    if (bytes.size < HEADER_SIZE + CHECKSUM_SIZE)
        return fail(error, "the data is truncated: it has only %zu bytes", bytes.size);
    unsigned long long version = load_little_endian(bytes.data + VERSION_OFFSET, sizeof(uint32_t));
    unsigned long long size = load_little_endian(bytes.data + TOTAL_SIZE_OFFSET, sizeof(uint64_t));
    if (version > FORMAT_VERSION)
        return fail(error, "the data has format version %llu, from a newer bullet3d: this one reads up to version %u",
                    version, FORMAT_VERSION);
    if (size != bytes.size)
        return fail(error, "the data is %s: it has %zu bytes, but its header says %llu",
                    bytes.size < size ? "truncated" : "damaged", bytes.size, size);
    size -= CHECKSUM_SIZE;
    if (version == 0 || (VERIFIES_CHECKSUM &&
                         load_little_endian(bytes.data + size, CHECKSUM_SIZE) != compute_checksum(bytes.data, size)))
        return fail(error, "the data is damaged: its checksum does not match");
    return true;
}

static bool check_sections(ByteSpan sections, Error *error) {
    for (WireField wire; sections.size > 0;) {
        if (!take_field(&sections, &wire) || wire.wire_type != WIRE_BLOCKS)
            return fail(error, "the data is damaged: a section has an invalid header");
        if (wire.tag >= SECTION_END &&
            (wire.tag < SECTION_FIRST_ENTITY || wire.tag >= SECTION_FIRST_ENTITY + ENTITY_KIND_COUNT))
            return fail(error, "the section %u is from a newer version of bullet3d", wire.tag);
    }
    return true;
}

static bool read_geometry(RecordReader *reader, ByteSpan payload, GeometryStatistics *statistics, Error *error) {
    if (!array_reserve(&reader->geometries, (size_t)reader->geometries.count + 1))
        return fail_memory(error);
    GeometryDef def = make_geometry_def(GEOMETRY_SPHERE);
    if (!record_reader_read(reader, payload, &GEOMETRY_DEF_SCHEMA, &def, error) ||
        !geometry_def_check_unused_arrays(&def, error)) {
        schema_free_record(&GEOMETRY_DEF_SCHEMA, &def);
        return false;
    }
    Geometry *geometry = geometry_adopt(statistics, &def, error);
    if (geometry)
        array_append(&reader->geometries, geometry);
    return geometry != nullptr;
}

bool record_reader_open(RecordReader *reader, ByteSpan bytes, GeometryStatistics *statistics, Error *error) {
    if (!check_envelope(bytes, error))
        return false;
    reader->sections = (ByteSpan){bytes.data + HEADER_SIZE, bytes.size - HEADER_SIZE - CHECKSUM_SIZE};
    reader->memory_budget = MAX_MEMORY_PER_INPUT_BYTE * bytes.size;
    if (!check_sections(reader->sections, error))
        return false;
    for (ByteSpan cursor = reader->sections, payload; find_next_section(&cursor, SECTION_GEOMETRY, &payload);) {
        if (!read_geometry(reader, payload, statistics, error)) {
            error_prefix(error, "geometry %u: ", reader->geometries.count + 1);
            return false;
        }
    }
    return true;
}

void record_reader_free(RecordReader *reader) {
    for (uint32_t i = 0; i < reader->geometries.count; i++)
        geometry_release(reader->geometries.items[i]);
    array_free(&reader->geometries);
}
