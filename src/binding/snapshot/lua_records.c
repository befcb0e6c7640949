#include "binding/snapshot/lua_records.h"

#include "physics/state/schema/common_schemas.h"

// clang-format off
#define SCHEMA_TYPE LuaValueRecord
DEFINE_SCHEMA(LUA_VALUE_SCHEMA,
    {1, MEMBER(type), AS_UNSIGNED_IN(VALUE_BOOLEAN, VALUE_ENCODED)},
    {2, MEMBER(bits), AS_UNSIGNED(UINT64_MAX)},
    {3, ARRAY_MEMBER(bytes), AS_UNSIGNED(UINT8_MAX)});
#undef SCHEMA_TYPE

static_assert(COUNT_OF((HandleRecord){}.values) == 3, "HANDLE_SCHEMA needs a field for each user value");

#define SCHEMA_TYPE HandleRecord
DEFINE_SCHEMA(HANDLE_SCHEMA,
    {1, MEMBER(index), AS_UNSIGNED_IN(1, UINT32_MAX)},
    {2, MEMBER(owner_key), AS_SIGNED},
    {3, MEMBER(values[0]), AS_UNSIGNED(UINT32_MAX)},
    {4, MEMBER(values[1]), AS_UNSIGNED(UINT32_MAX)},
    {5, MEMBER(values[2]), AS_UNSIGNED(UINT32_MAX)});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE CastRecord
DEFINE_SCHEMA(CAST_SCHEMA,
    {1, MEMBER(callback), AS_UNSIGNED_IN(1, UINT32_MAX)},
    {2, MEMBER(path.origin), AS_DOUBLES_WITHIN(MAX_COORDINATE)},
    {3, MEMBER(path.translation), AS_DOUBLES_WITHIN(MAX_QUERY_DISTANCE)},
    {4, MEMBER(rotation_vector), AS_DOUBLES_WITHIN(2 * PI)},
    {5, MEMBER(geometry), AS_GEOMETRY},
    {6, MEMBER(shape_transform), AS_TRANSFORM},
    {7, MEMBER(filter), AS_RECORD(Filter, FILTER_SCHEMA)},
    {8, MEMBER(include_triggers), AS_BOOL},
    {9, MEMBER(report_initial_overlaps), AS_BOOL},
    {10, MEMBER(max_results), AS_UNSIGNED(INT32_MAX)},
    {11, ARRAY_MEMBER(ignored_serials), AS_UNSIGNED(MAX_SERIAL)});
#undef SCHEMA_TYPE
// clang-format on
