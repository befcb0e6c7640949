/* The sections of a serialized world that hold Lua values: user data, ids, callback targets and pending casts. */
#ifndef BINDING_SNAPSHOT_LUA_RECORDS_H
#define BINDING_SNAPSHOT_LUA_RECORDS_H

#include "binding/api/query_async.h"
#include "physics/state/schema/schema.h"

typedef enum LuaValueType : uint8_t {
    VALUE_BOOLEAN = 1,
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_ENCODED /* `bytes` is the result of the script's `encode` */
} LuaValueType;

/* Other records refer to a value by its number: from 1, in the order of the sections, with 0 for nil. */
typedef struct LuaValueRecord {
    LuaValueType type;
    uint64_t bits; /* of a boolean, an integer or a double */
    ARRAY(uint8_t) bytes;
} LuaValueRecord;

typedef struct HandleRecord {
    uint32_t index;
    int64_t owner_key;
    uint32_t values[MAX_ENTITY_VALUE_COUNT - HANDLE_CACHE]; /* the user values after HANDLE_CACHE */
} HandleRecord;

typedef struct CastRecord {
    uint32_t callback; /* a value number */
    Ray path;
    Vec3 rotation_vector;
    Geometry *geometry; /* nullptr for a ray */
    Transform shape_transform;
    Filter filter;
    bool include_triggers, report_initial_overlaps;
    uint32_t max_results;
    ARRAY(uint64_t) ignored_serials;
} CastRecord;

extern const Schema LUA_VALUE_SCHEMA, HANDLE_SCHEMA, CAST_SCHEMA;

#endif
