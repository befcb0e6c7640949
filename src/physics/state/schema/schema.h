/*
 * Schemas: the one list of a struct's state, from which snapshots, the state hash and serialization all follow.
 *
 *     #define SCHEMA_TYPE Wheel
 *     DEFINE_SCHEMA(WHEEL_SCHEMA,
 *                   {1, MEMBER(position), AS_DOUBLES_WITHIN(MAX_COORDINATE)},
 *                   {2, MEMBER(ground), AS_ID(ENTITY_SLOT)},
 *                   {3, ARRAY_MEMBER(history), AS_FLOATS},
 *                   {0, MEMBER(inverse_inertia), AS_DERIVED});
 *     #undef SCHEMA_TYPE
 *
 * A schema must list every member: schema_check fails otherwise, and with it every call of save_state.
 *
 * The first number is the field's tag in serialized worlds. Tags increase down the list and are never reused: a new
 * field takes the next one, and is zero, or what `initialize` sets, when it is loaded from older data. A reader skips
 * the tag of a removed field, provided that a higher tag remains.
 */
#ifndef PHYSICS_STATE_SCHEMA_SCHEMA_H
#define PHYSICS_STATE_SCHEMA_SCHEMA_H

#include <float.h>
#include <string.h>

#include "base/error.h"
#include "physics/state/entity/entity.h"

typedef struct Schema Schema;

/* The type of a field's items. A member may hold several, as a Vec3 holds three doubles. */
typedef enum FieldType : uint8_t {
    FIELD_BOOL,
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_REAL,
    FIELD_ROTATION, /* a Quat of unit length */
    FIELD_LINK,     /* a uint32_t: the index of a live entity */
    FIELD_ID,       /* an EntityId, which may be null or dead */
    FIELD_GEOMETRY, /* a retained Geometry pointer */
    FIELD_STRING,   /* an owned, terminated string */
    FIELD_RECORD,   /* a struct that owns no memory and has no FIELD_CACHE */
    FIELD_DERIVED,  /* copied by snapshots, but not hashed or serialized: EntityType.load rebuilds it */
    FIELD_CACHE     /* not state: a restore leaves it as it is */
} FieldType;

typedef enum FieldStorage : uint8_t {
    STORAGE_INLINE,
    STORAGE_ARRAY,    /* an owned ARRAY */
    STORAGE_OPTIONAL, /* an owned pointer to one element, or nullptr */
    STORAGE_BUFFER    /* an owned pointer to count_elements elements; not supported by snapshots */
} FieldStorage;

typedef struct Field {
    uint16_t tag; /* 0 for FIELD_DERIVED and FIELD_CACHE */
    FieldType type;
    FieldStorage storage;
    const char *name;
    uint32_t offset, size;
    uint32_t element_size; /* of what the member holds or points to */
    uint32_t item_size;    /* divides element_size; 0 where it equals it */
    double min, max;       /* the range that deserialization accepts, of a number */
    EntityKind kind;       /* of a link's or an id's entity */
    bool is_nullable;      /* a link may be 0, or a buffer nullptr */
    bool is_unhashed;      /* it does not affect the simulation's future */
    const Schema *schema;
    void (*retain)(void *shared), (*release)(void *shared); /* of a reference-counted pointer, which may be nullptr */
    size_t (*count_elements)(const void *record);           /* reads only fields with lower tags */
} Field;

struct Schema {
    const char *name;
    size_t size;
    const Field *fields;
    size_t field_count;
    void (*clear_padding)(void *record);
};

#define MEMBER_OF_TYPE(path) (((SCHEMA_TYPE *)nullptr)->path)
#define LOCATE_MEMBER(path) .name = #path, .offset = offsetof(SCHEMA_TYPE, path), .size = sizeof MEMBER_OF_TYPE(path)

/* `path` may name a member of a member. */
#define MEMBER(path) LOCATE_MEMBER(path), .element_size = sizeof MEMBER_OF_TYPE(path)
#define ARRAY_MEMBER(path)                                                                                             \
    LOCATE_MEMBER(path), .storage = STORAGE_ARRAY, .element_size = sizeof *MEMBER_OF_TYPE(path).items
#define OPTIONAL_MEMBER(path)                                                                                          \
    LOCATE_MEMBER(path), .storage = STORAGE_OPTIONAL, .element_size = sizeof *MEMBER_OF_TYPE(path)
#define BUFFER_MEMBER(path, counter)                                                                                   \
    LOCATE_MEMBER(path), .storage = STORAGE_BUFFER, .element_size = sizeof *MEMBER_OF_TYPE(path),                      \
        .count_elements = (counter)

#define AS_BOOL .type = FIELD_BOOL, .item_size = 1, .max = 1
#define AS_UNSIGNED(highest) .type = FIELD_UNSIGNED, .max = (double)(highest)
#define AS_UNSIGNED_IN(lowest, highest) AS_UNSIGNED(highest), .min = (lowest)
#define AS_UINT32S(highest) AS_UNSIGNED(highest), .item_size = 4
#define AS_SIGNED .type = FIELD_SIGNED, .min = -DBL_MAX, .max = DBL_MAX
#define AS_DOUBLES(lowest, highest) .type = FIELD_REAL, .item_size = 8, .min = (lowest), .max = (highest)
#define AS_DOUBLES_WITHIN(limit) AS_DOUBLES(-(limit), limit)
#define AS_FLOATS_IN(lowest, highest) .type = FIELD_REAL, .item_size = 4, .min = (lowest), .max = (highest)
#define AS_FLOATS AS_FLOATS_IN(-FLT_MAX, FLT_MAX)
#define AS_ROTATION .type = FIELD_ROTATION, .item_size = 8, .min = -2, .max = 2
#define AS_LINK(entity_kind) .type = FIELD_LINK, .item_size = 4, .max = UINT32_MAX, .kind = (entity_kind)
#define AS_NULLABLE_LINK(entity_kind) AS_LINK(entity_kind), .is_nullable = true
#define AS_ID(entity_kind) .type = FIELD_ID, .item_size = sizeof(EntityId), .kind = (entity_kind)
#define AS_GEOMETRY .type = FIELD_GEOMETRY, .retain = retain_shared_geometry, .release = release_shared_geometry
#define AS_STRING .type = FIELD_STRING
#define AS_RECORD(record_type, record_schema)                                                                          \
    .type = FIELD_RECORD, .item_size = sizeof(record_type), .schema = &(record_schema)
#define AS_DERIVED .type = FIELD_DERIVED
#define AS_SHARED(retain_function, release_function)                                                                   \
    AS_DERIVED, .retain = (retain_function), .release = (release_function)
#define AS_CACHE .type = FIELD_CACHE

void retain_shared_geometry(void *geometry);
void release_shared_geometry(void *geometry);

/* The first fields of every entity's schema. Its own tags start at 3. */
#define ENTITY_FIELDS                                                                                                  \
    {1, MEMBER(entity.id.index), AS_UNSIGNED_IN(1, UINT32_MAX), .is_unhashed = true},                                  \
        {2, MEMBER(entity.serial), AS_UNSIGNED_IN(1, MAX_SERIAL)}, {0, MEMBER(entity.id.generation), AS_DERIVED}, {    \
        0, MEMBER(entity.world), AS_DERIVED                                                                            \
    }

/* Of any counter that only grows. It is exact as a Lua number. */
constexpr uint64_t MAX_SERIAL = UINT64_C(1) << 52;

#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(record) __builtin_clear_padding((SCHEMA_TYPE *)(record))
#else
/* Without the builtin every byte counts as padding, so schema_check cannot find a missing member. */
#define CLEAR_PADDING(record) __builtin_memset(record, 0, sizeof(SCHEMA_TYPE))
#endif

/* Defines `const Schema identifier`, from the fields of SCHEMA_TYPE. */
#define DEFINE_SCHEMA(identifier, ...)                                                                                 \
    static void clear_padding_of_##identifier(void *record) {                                                          \
        CLEAR_PADDING(record);                                                                                         \
    }                                                                                                                  \
    static const Field identifier##_FIELDS[] = {__VA_ARGS__};                                                          \
    const Schema identifier = {#identifier, sizeof(SCHEMA_TYPE), identifier##_FIELDS, COUNT_OF(identifier##_FIELDS),   \
                               clear_padding_of_##identifier}

/* How one EntityKind takes part in snapshots and serialization. Any function may be nullptr. */
typedef struct EntityType {
    const Schema *schema;

    /* True if every write calls entity_mark_modified. Otherwise each snapshot copies all entities of the kind. */
    bool marks_changes;

    /* Sets the fields of a zeroed entity whose default is not zero, before it is restored or deserialized. */
    void (*initialize)(Entity *entity);

    /* After deserialization, with all ranges and links checked: `load` rebuilds derived fields, for the entities in
     * order of their serials, and then `validate` checks the invariants that other code relies on. */
    bool (*load)(Entity *entity, Error *error);
    bool (*validate)(Entity *entity, Error *error);

    /* For FIELD_CACHE members. `saved` is the state that `entity` is about to receive.
     *   reserve_caches     allocates, with no other effect. False if memory runs out.
     *   invalidate_caches  runs before any entity changes. Where `saved` is nullptr the entity is about to be freed,
     *                      and so must its caches be.
     *   update_caches      runs once all entities have their new state. */
    bool (*reserve_caches)(Entity *entity, const Entity *saved);
    void (*invalidate_caches)(Entity *entity, const Entity *saved);
    void (*update_caches)(Entity *entity);
} EntityType;

/* The layout of every ARRAY. Access it with memcpy. */
typedef struct AnyArray {
    char *items;
    uint32_t count, capacity;
} AnyArray;

/* The items of one field of one record. */
typedef struct FieldItems {
    char *data;
    size_t count, item_size;
} FieldItems;

static inline size_t field_get_item_size(const Field *field) {
    return field->item_size ? field->item_size : field->element_size;
}

/* The value of a member that is a pointer. */
static inline void *field_get_pointer(const Field *field, const void *record) {
    void *pointer;
    memcpy((void *)&pointer, (const char *)record + field->offset, sizeof pointer);
    return pointer;
}

static inline FieldItems field_get_items(const Field *field, const void *record) {
    char *data = (char *)record + field->offset;
    size_t item_size = field_get_item_size(field), element_count = 1;
    if (field->storage == STORAGE_ARRAY) {
        AnyArray array;
        memcpy(&array, data, sizeof array);
        data = array.items;
        element_count = array.count;
    } else if (field->storage != STORAGE_INLINE) {
        data = field_get_pointer(field, record);
        element_count = !data ? 0 : field->storage == STORAGE_BUFFER ? field->count_elements(record) : 1;
    }
    size_t items_per_element = item_size == field->element_size ? 1 : field->element_size / item_size;
    return (FieldItems){data, element_count * items_per_element, item_size};
}

/* The bits of an integer, float or double of `size` bytes. */
uint64_t load_item_bits(const void *item, size_t size);
void store_item_bits(void *item, size_t size, uint64_t bits);

/* Frees the memory that the record owns, and releases its references. Leaves FIELD_CACHE members alone. */
void schema_free_record(const Schema *schema, void *record);

/* Fails if a member of the struct is in no field or in two, or if the tags are out of order. */
bool schema_check(const Schema *schema, Error *error);

#endif
