/*
 * Reading arguments and the fields of tables. An Input is a value on the stack together with where it came from, so
 * that one reader serves both and its errors name the location:
 *
 *     double mass = read_number(argument(L, 2, "mass"), RANGE_MASS);
 *
 *     Fields fields;
 *     open_fields(&fields, argument(L, 3, "options"));
 *     Vec3 pivot = read_vector(field(&fields, KEY_pivot_a), MAX_COORDINATE);      // required
 *     bool loop = read_boolean_or(field(&fields, KEY_loop), false);               // optional
 *     reject_unknown_fields(&fields);
 *
 * Readers raise on bad input. Those of fields, vectors and lists run scripts.
 */
#ifndef BINDING_RUNTIME_INPUT_H
#define BINDING_RUNTIME_INPUT_H

#include <float.h>

#include "base/limits.h"
#include "binding/runtime/handle.h"

typedef struct Input {
    lua_State *L;
    const struct Input *parent; /* the table that holds it; nullptr for an argument */
    const char *name;           /* nullptr for an element of a list */
    uint32_t position;          /* of an element, from 1 */
    int index;                  /* on the stack, absolute; meaningless for an absent field */
    int type;                   /* LUA_TNONE or LUA_TNIL where it is absent */
    bool flat;                  /* vectors in it may leave out z, whatever the world */
} Input;

static inline Input argument(lua_State *L, int index, const char *name) {
    return (Input){.L = L, .name = name, .index = index, .type = lua_type(L, index)};
}

static inline bool is_given(Input input) {
    return input.type > LUA_TNIL;
}

/* Raises "<function>: <location> <message>", where the location is like "definition.shapes[2].radius (argument #2)". */
[[noreturn, gnu::format(printf, 2, 3)]] void raise_input(Input input, const char *format, ...);

/* Raises "<function>: <location> must be <expectation>, got <the value>", or that a required field is missing. */
[[noreturn, gnu::format(printf, 2, 3)]] void raise_expected(Input input, const char *format, ...);

/* Raises "<function>: <location>: <error->message>". */
[[noreturn]] void raise_input_failure(Input input, const Error *error);

/* Writes a description of the value at `index`: 'nil', '1.5', '"box"', 'a table'. */
void describe_value(lua_State *L, int index, char *text, size_t size);

/* Tables */

enum { KEY_SET_WORDS = (KEY_COUNT + 63) / 64 };

/* A table that is being read. Inputs from it point to it, so it must not move. */
typedef struct Fields {
    Input input;
    bool look_up_all;     /* `present` may be incomplete, as when the table has a metatable */
    bool has_unknown_key; /* it has a key that is not in keys.def */
    uint64_t present[KEY_SET_WORDS], requested[KEY_SET_WORDS];
} Fields;

/* For tables whose unknown fields are errors. One traversal finds the keys, after which an absent field needs no
 * lookup. */
void open_fields(Fields *fields, Input input);

/* The same, but an absent table reads as an empty one. */
void open_optional_fields(Fields *fields, Input input);

/* For Defold's tables, whose unknown fields are ignored. */
void open_loose_fields(Fields *fields, Input input);

/* Reads a field once, respecting __index. A value that is there stays on the stack, which keeps it alive: in a loop
 * over many tables, restore the top after each. */
Input field(Fields *fields, Key key);

/* Raises if the table has a field that was not requested, and suggests the nearest requested key. */
void reject_unknown_fields(const Fields *fields);

/* False once every field that the table has was requested, so that a reader can skip its remaining optional fields. */
static inline bool has_unread_fields(const Fields *fields) {
    uint64_t unread = fields->look_up_all;
    for (int word = 0; word < KEY_SET_WORDS; word++)
        unread |= fields->present[word] & ~fields->requested[word];
    return unread != 0;
}

/* Lists */

/* The raw length of a table, which must be at most `limit`. `items` names what it holds, for errors: "points". */
uint32_t read_length(Input list, uint32_t limit, const char *items);

/* LUA_TNONE if `list` is not a table. */
int first_element_type(const Input *list);

/* Pushes list[position], read raw. The caller pops it. */
static inline Input element(const Input *list, uint32_t position) {
    int type = lua_rawgeti(list->L, list->index, position);
    return (Input){list->L, list, nullptr, position, lua_gettop(list->L), type, list->flat};
}

/* Scalars */

/* A closed interval. */
typedef struct Range {
    double low, high;
} Range;

#define RANGE(low, high) ((Range){(low), (high)})
#define RANGE_WITHIN(limit) RANGE(-(limit), (limit))
#define RANGE_FINITE RANGE_WITHIN(FLT_MAX) /* Defold's "any finite value" */
#define RANGE_NOT_NEGATIVE RANGE(0, FLT_MAX)
#define RANGE_POSITIVE RANGE(FLT_MIN, FLT_MAX)
#define RANGE_UNIT RANGE(0, 1)
#define RANGE_SIZE RANGE(MIN_SIZE, MAX_SIZE)
#define RANGE_MASS RANGE(MIN_MASS, MAX_MASS)

/* False for NaN. */
static inline bool in_range(double value, Range range) {
    return value >= range.low && value <= range.high;
}

/* Raises an error that says why `value`, which is `input` or one of its components, is not in `range`. */
[[noreturn]] void raise_range(Input input, double value, Range range);

/* A string is not a number, and nothing but a boolean is a boolean. 2.0 is an integer. */
double read_number(Input input, Range range);
lua_Integer read_integer(Input input, lua_Integer low, lua_Integer high);
bool read_boolean(Input input);

/* An activation state or a mask of flags, whose meaning Defold does not check: any 32 bits, signed or not. */
static inline int32_t read_unchecked_integer(Input input) {
    return (int32_t)read_integer(input, INT32_MIN, UINT32_MAX);
}

/* Any integer, as 64 bits in two's complement, or LuaJIT's int64_t or uint64_t. Runs scripts. */
uint64_t read_bits(Input input);

/* Valid while the value is on the stack. `length` may be nullptr, and the string must then hold no zero byte. */
const char *read_string(Input input, size_t *length);

/* The index of the string in `names`, which ends with nullptr. */
int read_option(Input input, const char *const *names);

static inline double read_number_or(Input input, Range range, double fallback) {
    return is_given(input) ? read_number(input, range) : fallback;
}
static inline lua_Integer read_integer_or(Input input, lua_Integer low, lua_Integer high, lua_Integer fallback) {
    return is_given(input) ? read_integer(input, low, high) : fallback;
}
static inline bool read_boolean_or(Input input, bool fallback) {
    return is_given(input) ? read_boolean(input) : fallback;
}
static inline int read_option_or(Input input, const char *const *names, int fallback) {
    return is_given(input) ? read_option(input, names) : fallback;
}

/* Handles */

/* For a handle in a field or list. It must be alive now, but may be destroyed before it is used: keep its id, and after
 * the last script has run, look that up with entity_find. */
Entity *read_entity(Input input, EntityKind kind);

/* Vectors and rotations. These leave the stack as it was. */

/* A vmath.vector3, { 1, 2, 3 } or { x = 1, y = 2, z = 3 }, with each component within `limit` of zero. z may be left
 * out where call_is_planar or the input is flat. */
Vec3 read_vector(Input input, double limit);

/* An angular velocity or a torque: a vector, or in a planar world also a number, which is its z. */
Vec3 read_axial_vector(Input input, double limit);

/* Not zero, and returned with unit length. */
Vec3 read_direction(Input input);

/* A number for all three axes, or a vector. A z that is left out is 1. */
Vec3 read_scale(Input input);

/* A vmath.quat or a table in xyzw order, not zero, and returned with unit length. Where call_is_planar or the input is
 * flat, also an angle about Z. */
Quat read_rotation(Input input);

/* Scales `q` to unit length without overflow or underflow. False if it is zero. */
static inline bool normalize_rotation(Quat *q) {
    double largest = max_double(max_double(fabs(q->x), fabs(q->y)), max_double(fabs(q->z), fabs(q->w)));
    if (largest > 0)
        *q = quat_normalize(quat(q->x / largest, q->y / largest, q->z / largest, q->w / largest));
    return largest > 0;
}

static inline Vec3 read_vector_or(Input input, double limit, Vec3 fallback) {
    return is_given(input) ? read_vector(input, limit) : fallback;
}
static inline Quat read_rotation_or(Input input, Quat fallback) {
    return is_given(input) ? read_rotation(input) : fallback;
}

/* The optional fields `position` and `rotation`, or in a planar world `angle`. */
Transform read_pose_fields(Fields *fields, Transform fallback);

/* The optional fields `category_bits`, `mask_bits` and `group_index`. */
Filter read_filter_fields(Fields *fields, Filter fallback);

/* A shape's `filter`: a table of those fields alone. What it leaves out, or all if it is absent, is as in `fallback`.
 */
Filter read_filter_or(Input input, Filter fallback);

/* Lists of numbers, with at most MAX_ELEMENTS items. Each leaves its result on the stack, as scratch memory. */

/* An array of vectors, or a flat array of numbers, three to a point. Where z may be left out, numbers in which some
 * third one is not 0 are read two to a point. Six that could be either are rejected, except for a polygon. */
Vec3 *read_points(Input input, uint32_t *count);
Vec3 *read_polygon_points(Input input, uint32_t *count);

double *read_numbers(Input input, Range range, uint32_t *count);

/* One-based indices up to `max_index`, returned from 0. `count` is of groups of `group_size`, such as triangles. The
 * array is flat, or has a table for each group. */
uint32_t *read_indices(Input input, uint32_t group_size, uint32_t max_index, uint32_t *count);

#endif
