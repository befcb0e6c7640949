/* Object definitions and their entries. */
#ifndef BINDING_DEFINITIONS_OBJECT_DEFINITION_H
#define BINDING_DEFINITIONS_OBJECT_DEFINITION_H

#include "binding/api/object/properties.h"
#include "binding/definitions/definition.h"
#include "physics/body/object.h"

/* By ObjectType, and by Collider - 1. Both end with nullptr. */
extern const char *const OBJECT_TYPE_NAMES[];
extern const char *const COLLIDER_NAMES[];

/* The fields of an entry outside its SlotDef. They refer to values that read_entry left on the stack. */
typedef struct Entry {
    GeometrySource source;
    ScriptValues values;
} Entry;

/* `def` and `entry->values` hold the defaults, and the geometry of `def` is left alone. */
void read_entry(Input input, SlotDef *def, Entry *entry);

/* An object definition without its shapes. */
typedef struct ObjectFields {
    ObjectDef def;
    SlotDef slot;        /* the defaults for its shapes */
    ScriptValues values; /* likewise */
    int id, user_data;   /* stack indices, or 0 */
} ObjectFields;

/* A number of Tuning that is a field of object definitions. */
typedef struct TuningField {
    Key key;
    size_t offset;
    Range range;
} TuningField;

/* Ends with KEY_COUNT. */
extern const TuningField TUNING_FIELDS[];

/* Principal moments: each is 0 or within the limits of a mass. */
Vec3 read_inertia(Input input);

/* Pushes the ids of the slots of the object at 1, as scratch memory. Runs scripts. */
const EntityId *push_slot_ids(lua_State *L, uint32_t *count);

/* Pushes working values and then the entry of the shape whose handle is at `index`. Runs scripts. */
void push_shape_definition(lua_State *L, int index);

/* Overwrites only the fields that the table has. */
void read_object_fields(Fields *fields, ObjectFields *object);

#endif
