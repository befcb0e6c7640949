#include "physics/state/schema/schema.h"

#include <string.h>

#include "geometry/shapes/geometry.h"

void retain_shared_geometry(void *geometry) {
    geometry_retain(geometry);
}

void release_shared_geometry(void *geometry) {
    geometry_release(geometry);
}

#define FOR_EACH_ITEM_TYPE(X) X(uint8_t) X(uint16_t) X(uint32_t) X(uint64_t)

uint64_t load_item_bits(const void *item, size_t size) {
#define LOAD(type)                                                                                                     \
    if (size == sizeof(type)) {                                                                                        \
        type bits;                                                                                                     \
        memcpy(&bits, item, sizeof bits);                                                                              \
        return bits;                                                                                                   \
    }
    FOR_EACH_ITEM_TYPE(LOAD)
    return 0;
}

void store_item_bits(void *item, size_t size, uint64_t bits) {
#define STORE(type)                                                                                                    \
    if (size == sizeof(type))                                                                                          \
        memcpy(item, &(type){(type)bits}, sizeof(type));
    FOR_EACH_ITEM_TYPE(STORE)
}

void schema_free_record(const Schema *schema, void *record) {
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        FieldItems items = field_get_items(field, record);
        if (field->release && field_get_pointer(field, record))
            field->release(field_get_pointer(field, record));
        for (size_t i = 0; field->type == FIELD_STRING && i < items.count; i++)
            free(((char **)(void *)items.data)[i]);
        if (field->storage != STORAGE_INLINE && field->type != FIELD_CACHE)
            free(items.data);
    }
}

static bool check_nested_schema(const Schema *schema, Error *error) {
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++)
        if (field->storage != STORAGE_INLINE || field->retain || field->type == FIELD_STRING ||
            field->type == FIELD_CACHE)
            return fail(error, "%s.%s is in a nested record, and so must be plain data", schema->name, field->name);
    return schema_check(schema, error);
}

/* `bytes` has 0xff for each byte of a member, and 0 for padding. */
static bool check_coverage(const Schema *schema, uint8_t *bytes, Error *error) {
    constexpr uint8_t LISTED = 1;
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (memchr(bytes + field->offset, LISTED, field->size))
            return fail(error, "%s.%s overlaps another field", schema->name, field->name);
        memset(bytes + field->offset, LISTED, field->size);
    }
    const uint8_t *unlisted = memchr(bytes, 0xff, schema->size);
    return !unlisted || fail(error, "%s has no field for the member at byte %td", schema->name, unlisted - bytes);
}

bool schema_check(const Schema *schema, Error *error) {
    uint16_t last_tag = 0;
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        bool is_stored = field->type != FIELD_DERIVED && field->type != FIELD_CACHE;
        if (is_stored ? field->tag <= last_tag : field->tag != 0)
            return fail(error, "%s.%s has the invalid tag %u", schema->name, field->name, field->tag);
        if (field->element_size % field_get_item_size(field) != 0 ||
            (field->type <= FIELD_SIGNED && field_get_item_size(field) > sizeof(uint64_t)))
            return fail(error, "%s.%s does not have the declared type", schema->name, field->name);
        if (field->schema && !check_nested_schema(field->schema, error))
            return false;
        last_tag = is_stored ? field->tag : last_tag;
    }
    uint8_t *bytes = malloc(schema->size);
    if (!bytes)
        return fail_memory(error);
    memset(bytes, 0xff, schema->size);
    schema->clear_padding(bytes);
    bool is_covered = check_coverage(schema, bytes, error);
    free(bytes);
    return is_covered;
}
