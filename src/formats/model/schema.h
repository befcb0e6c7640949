/* The fields of a Model, with their names in Lua, JSON and HDF5. Readers and writers walk this table. */
#ifndef FORMATS_MODEL_SCHEMA_H
#define FORMATS_MODEL_SCHEMA_H

#include "formats/model/model.h"

typedef enum ModelFieldKind {
    MODEL_NUMBERS,          /* ModelNumbers */
    MODEL_COUNTS,           /* ModelIntegers */
    MODEL_INDICES,          /* ModelIntegers, one-based in Lua */
    MODEL_OPTIONAL_INDICES, /* the same; MODEL_NO_INDEX is 0 in Lua and negative in a file */
    MODEL_STRINGS,          /* ModelStrings */
    MODEL_GROUP,            /* a struct of `members` */
    MODEL_BLENDINGS         /* ModelBlendings, each a struct of `members` */
} ModelFieldKind;

typedef struct ModelField {
    /* Indexed by Naming. An HDF5 name is appended to the name of its group, and "@" introduces an attribute. It is
     * nullptr for a value that HDF5 stores as the dimensions or the name of another object. */
    const char *names[3];
    const char *aliases[3]; /* by Naming: a former name that readers also accept, or nullptr */
    ModelFieldKind kind;
    size_t offset;   /* in the group's struct */
    uint32_t length; /* required value count, or 0 for any; a length of 1 is written as a scalar */
    uint32_t width;  /* required row length, or 0 for any */
    bool required;
    bool shaped;                      /* the group's first member holds this field's row length or dimensions */
    const struct ModelField *members; /* terminated by an entry without a Lua name */
} ModelField;

/* The values of material.type, in the order of SuperDex's enumerators. The first is the default. */
extern const char *const MODEL_MATERIAL_TYPES[6];

/* The root group, which describes Model. */
const ModelField *model_get_schema();

/* The member with that Lua name, or nullptr. */
const ModelField *model_find_field(const ModelField *group, const char *name);

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is being declared. */
#define FOR_EACH_MEMBER(member, field)                                                                                 \
    for (const ModelField *member = (field)->members; (member)->names[NAMING_LUA]; (member)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Casts away const, as strchr does. */
static inline void *model_get_member(const void *group, const ModelField *member) {
    return (char *)group + member->offset;
}

/* The length of an array, or 1 for a group that is present. */
uint32_t model_count_values(const ModelField *field, const void *value);

/* Frees and zeroes. */
void model_value_free(const ModelField *field, void *value);

/* Appends `number`, as stored in a file, to a numeric array with reserved capacity. */
bool model_value_append(const ModelField *field, void *value, double number, Error *error);

/* Reserves capacity for `count` items in a numeric array. */
bool model_value_reserve(const ModelField *field, void *value, size_t count, Error *error);

/* Item `index` of a numeric array, as stored in a file. */
double model_get_value(const ModelField *field, const void *value, uint32_t index);

/* Appends a NUL-terminated copy of `text`. */
bool model_strings_push(ModelStrings *strings, const char *text, size_t length);

#endif
