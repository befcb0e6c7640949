#include "physics/world/snapshot/copy_plan.h"

#include <string.h>

static bool is_plain(const Field *field) {
    return field->storage == STORAGE_INLINE && field->type != FIELD_CACHE;
}

/* The field that is not plain with the lowest offset from `offset` on, or nullptr. */
static const Field *find_next_special_field(const Schema *schema, uint32_t offset) {
    const Field *next = nullptr;
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++)
        if (!is_plain(field) && field->offset >= offset && (!next || field->offset < next->offset))
            next = field;
    return next;
}

bool copy_plan_init(CopyPlan *plan, const Schema *schema, Error *error) {
    if (!schema_check(schema, error))
        return false;
    plan->size = schema->size;
    for (uint32_t offset = 0; offset < schema->size;) {
        const Field *special = find_next_special_field(schema, offset);
        uint32_t end = special ? special->offset : (uint32_t)schema->size;
        if (end > offset && !array_push(&plan->plain_ranges, ((ByteRange){offset, end - offset})))
            return fail_memory(error);
        offset = special ? end + special->size : end;
    }
    for (const Field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (field->storage == STORAGE_BUFFER || field->type == FIELD_STRING || (field->retain && !is_plain(field)))
            return fail(error, "snapshots cannot copy %s.%s", schema->name, field->name);
        if ((field->retain && !array_push(&plan->shared_fields, field)) ||
            (!is_plain(field) && field->type != FIELD_CACHE && !array_push(&plan->owned_fields, field)))
            return fail_memory(error);
    }
    return true;
}

void copy_plan_free(CopyPlan *plan) {
    array_free(&plan->plain_ranges);
    array_free(&plan->owned_fields);
    array_free(&plan->shared_fields);
}

/* An optional element reads as an array of one or none. */
static AnyArray load_array(const Field *field, const void *record) {
    AnyArray array;
    const char *member = (const char *)record + field->offset;
    if (field->storage == STORAGE_ARRAY) {
        memcpy(&array, member, sizeof array);
    } else {
        memcpy((void *)&array.items, member, sizeof array.items);
        array.count = array.capacity = array.items != nullptr;
    }
    return array;
}

static void store_array(const Field *field, void *record, AnyArray array) {
    if (field->storage == STORAGE_ARRAY)
        memcpy((char *)record + field->offset, &array, sizeof array);
    else
        memcpy((char *)record + field->offset, (void *)&array.items, sizeof array.items);
}

static size_t align_size(size_t size) {
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

size_t image_count_bytes(const CopyPlan *plan, const void *record) {
    size_t size = align_size(plan->size);
    for (uint32_t i = 0; i < plan->owned_fields.count; i++) {
        const Field *field = plan->owned_fields.items[i];
        size += align_size((size_t)load_array(field, record).count * field->element_size);
    }
    return size;
}

static void count_references(const CopyPlan *plan, const void *record, bool retains) {
    for (uint32_t i = 0; i < plan->shared_fields.count; i++) {
        const Field *field = plan->shared_fields.items[i];
        void *shared = field_get_pointer(field, record);
        if (shared)
            (retains ? field->retain : field->release)(shared);
    }
}

void image_release_references(const CopyPlan *plan, const void *image) {
    count_references(plan, image, false);
}

void image_write(const CopyPlan *plan, void *image, const void *record) {
    memcpy(image, record, plan->size);
    count_references(plan, record, true);
    char *next = (char *)image + align_size(plan->size);
    for (uint32_t i = 0; i < plan->owned_fields.count; i++) {
        const Field *field = plan->owned_fields.items[i];
        AnyArray array = load_array(field, record);
        size_t size = (size_t)array.count * field->element_size;
        store_array(field, image,
                    (AnyArray){size ? memcpy(next, array.items, size) : nullptr, array.count, array.count});
        next += align_size(size);
    }
}

bool image_has_same_optionals(const CopyPlan *plan, const void *image, const void *record) {
    for (uint32_t i = 0; i < plan->owned_fields.count; i++) {
        const Field *field = plan->owned_fields.items[i];
        if (field->storage == STORAGE_OPTIONAL && load_array(field, image).count != load_array(field, record).count)
            return false;
    }
    return true;
}

bool image_reserve_record(const CopyPlan *plan, const void *image, void *record) {
    for (uint32_t i = 0; i < plan->owned_fields.count; i++) {
        const Field *field = plan->owned_fields.items[i];
        AnyArray array = load_array(field, record);
        uint32_t count = load_array(field, image).count;
        if (count <= array.capacity)
            continue;
        if (!array_grow((void *)&array.items, &array.capacity, count, field->element_size))
            return false;
        store_array(field, record, array);
    }
    return true;
}

void image_read(const CopyPlan *plan, const void *image, void *record) {
    count_references(plan, image, true);
    count_references(plan, record, false);
    for (uint32_t i = 0; i < plan->plain_ranges.count; i++) {
        ByteRange range = plan->plain_ranges.items[i];
        memcpy((char *)record + range.offset, (const char *)image + range.offset, range.size);
    }
    for (uint32_t i = 0; i < plan->owned_fields.count; i++) {
        const Field *field = plan->owned_fields.items[i];
        AnyArray source = load_array(field, image), target = load_array(field, record);
        if (source.count)
            memcpy(target.items, source.items, (size_t)source.count * field->element_size);
        target.count = source.count;
        store_array(field, record, target);
    }
}
