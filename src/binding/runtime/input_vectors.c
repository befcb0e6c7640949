/* Vectors, rotations, and lists of points, numbers and indices. */
#include "base/math.h"
#include "binding/runtime/input.h"
#include "binding/vmath/vmath.h"

static const Key AXES[] = {KEY_x, KEY_y, KEY_z, KEY_w};

static bool may_be_flat(const Input *input) {
    return input->flat || call_is_planar(input->L);
}

/* Sets `is_array` if the components are at indices 1, 2, 3 instead of x, y, z. */
static int push_first_component(const Input *input, bool *is_array) {
    lua_State *L = input->L;
    int type = lua_rawgeti(L, input->index, 1);
    *is_array = true;
    if (type != LUA_TNIL)
        return type;
    lua_pop(L, 1);
    push_key(L, KEY_x);
    type = lua_gettable(L, input->index);
    if (type != LUA_TNIL) {
        *is_array = false;
        return type;
    }
    lua_pop(L, 1);
    return lua_geti(L, input->index, 1);
}

static int push_component(const Input *input, int axis, bool is_array) {
    if (is_array)
        return lua_geti(input->L, input->index, axis + 1);
    push_key(input->L, AXES[axis]);
    return lua_gettable(input->L, input->index);
}

/* Reads `count` components of a table. A vector's z keeps its value where it may be left out. */
static void read_table_components(const Input *input, int count, double *components) {
    lua_State *L = input->L;
    bool is_array = false;
    for (int axis = 0; axis < count; axis++) {
        int type = axis == 0 ? push_first_component(input, &is_array) : push_component(input, axis, is_array);
        if (type == LUA_TNUMBER) {
            components[axis] = lua_tonumber(L, -1);
        } else if (type != LUA_TNIL || axis != 2 || count != 3 || !may_be_flat(input)) {
            char found[96];
            describe_value(L, -1, found, sizeof found);
            raise_input(*input, "must be a %s of %d numbers, got a table whose %s is %s%s",
                        count == 3 ? "vector" : "rotation", count, get_key_name(AXES[axis]), found,
                        axis == 3 ? "; vmath.euler_to_quat makes one from three angles" : "");
        }
        lua_pop(L, 1);
    }
    if (is_array && lua_rawlen(L, input->index) > (lua_Unsigned)count)
        raise_input(*input, "must have %d numbers, got %llu", count, (unsigned long long)lua_rawlen(L, input->index));
}

[[noreturn]] static void raise_component(const Input *input, double value, double limit) {
    if (isnan(value))
        raise_input(*input, "must be finite, got components that are not numbers (NaN)");
    raise_range(*input, value, RANGE_WITHIN(limit));
}

/* Three components for a vector, four for a rotation. */
static inline void read_components(const Input *input, int count, double limit, double *components) {
    if (input->type == LUA_TTABLE) {
        read_table_components(input, count, components);
    } else {
        const Binding *binding = get_binding(input->L);
        const void *metatable = count == 3 ? binding->vector3_metatable : binding->quat_metatable;
        const float *floats = input->type == LUA_TUSERDATA ? vmath_test(input->L, input->index, metatable) : nullptr;
        if (!floats)
            raise_expected(*input, count == 3 ? "a vector (a vmath.vector3 or { x, y, z })"
                                              : "a rotation (a vmath.quat or { x, y, z, w })");
        for (int axis = 0; axis < count; axis++)
            components[axis] = floats[axis];
    }
    for (int axis = 0; axis < count; axis++)
        if (!(fabs(components[axis]) <= limit))
            raise_component(input, components[axis], limit);
}

Vec3 read_vector(Input input, double limit) {
    double v[3] = {0, 0, 0};
    read_components(&input, 3, limit, v);
    return vec3(v[0], v[1], v[2]);
}

Vec3 read_axial_vector(Input input, double limit) {
    if (input.type == LUA_TNUMBER && may_be_flat(&input))
        return vec3(0, 0, read_number(input, RANGE_WITHIN(limit)));
    return read_vector(input, limit);
}

/* Dividing by the largest component first prevents underflow in the squared length. */
Vec3 read_direction(Input input) {
    Vec3 v = read_vector(input, FLT_MAX);
    double largest = vec3_max_component(vec3_abs(v));
    if (largest == 0)
        raise_input(input, "must not be zero");
    return vec3_normalize_or(vec3_div(v, vec3_splat(largest)), v);
}

Vec3 read_scale(Input input) {
    Range range = RANGE(MIN_SCALE, MAX_SCALE);
    if (input.type == LUA_TNUMBER)
        return vec3_splat(read_number(input, range));
    double v[3] = {1, 1, 1};
    read_components(&input, 3, FLT_MAX, v);
    for (int axis = 0; axis < 3; axis++)
        if (!in_range(v[axis], range))
            raise_range(input, v[axis], range);
    return vec3(v[0], v[1], v[2]);
}

Quat read_rotation(Input input) {
    if (input.type == LUA_TNUMBER && may_be_flat(&input)) {
        SinCos half = compute_sin_cos(read_number(input, RANGE_FINITE) / 2);
        return quat(0, 0, half.sine, half.cosine);
    }
    double q[4] = {0, 0, 0, 0};
    read_components(&input, 4, FLT_MAX, q);
    Quat rotation = quat(q[0], q[1], q[2], q[3]);
    if (!normalize_rotation(&rotation))
        raise_input(input, "must be a non-zero quaternion");
    return rotation;
}

uint32_t read_length(Input list, uint32_t limit, const char *items) {
    if (list.type != LUA_TTABLE)
        raise_expected(list, "an array of %s", items);
    lua_Unsigned length = lua_rawlen(list.L, list.index);
    if (length > limit)
        raise_input(list, "must have at most %u %s, got %llu", limit, items, (unsigned long long)length);
    return (uint32_t)length;
}

int first_element_type(const Input *list) {
    if (list->type != LUA_TTABLE)
        return LUA_TNONE;
    int type = lua_rawgeti(list->L, list->index, 1);
    lua_pop(list->L, 1);
    return type;
}

/* The hot path of large meshes: it constructs an Input only for an error. */
static inline double read_number_at(const Input *list, uint32_t position, Range range) {
    lua_State *L = list->L;
    bool is_number = lua_rawgeti(L, list->index, position) == LUA_TNUMBER;
    double value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return is_number && in_range(value, range) ? value : read_number(element(list, position), range);
}

static inline uint32_t read_index_at(const Input *list, uint32_t position, uint32_t max_index) {
    lua_State *L = list->L;
    bool is_number = lua_rawgeti(L, list->index, position) == LUA_TNUMBER;
    lua_Integer value = lua_tointeger(L, -1);
    lua_pop(L, 1);
    if (!is_number || value < 1 || value > max_index)
        value = read_integer(element(list, position), 1, max_index);
    return (uint32_t)(value - 1);
}

static uint32_t get_point_stride(const Input *list, uint32_t length, bool is_polygon) {
    if (length % 2 != 0 || !may_be_flat(list))
        return 3;
    bool triples = length % 3 == 0;
    for (uint32_t z = 3; triples && z <= length; z += 3)
        triples = read_number_at(list, z, RANGE_FINITE) == 0;
    if (!triples || length > 6)
        return triples ? 3 : 2;
    if (!is_polygon)
        raise_input(*list, "could be two points with z or three without: write { { x, y }, ... }");
    return 2;
}

static Vec3 *read_flat_points(const Input *list, bool is_polygon, uint32_t *count) {
    uint32_t length = read_length(*list, 3 * MAX_ELEMENTS, "numbers");
    uint32_t stride = get_point_stride(list, length, is_polygon);
    if (length % stride != 0)
        raise_input(*list, "must have three numbers for each point, got %u", length);
    *count = length / stride;
    Vec3 *points = push_scratch(list->L, *count, sizeof *points);
    Range range = RANGE_WITHIN(MAX_COORDINATE);
    for (uint32_t i = 0; i < *count; i++) {
        points[i].x = read_number_at(list, i * stride + 1, range);
        points[i].y = read_number_at(list, i * stride + 2, range);
        points[i].z = stride == 3 ? read_number_at(list, i * stride + 3, range) : 0;
    }
    return points;
}

static Vec3 *read_point_list(Input input, bool is_polygon, uint32_t *count) {
    if (first_element_type(&input) == LUA_TNUMBER)
        return read_flat_points(&input, is_polygon, count);
    *count = read_length(input, MAX_ELEMENTS, "points");
    Vec3 *points = push_scratch(input.L, *count, sizeof *points);
    for (uint32_t i = 0; i < *count; i++) {
        points[i] = read_vector(element(&input, i + 1), MAX_COORDINATE);
        lua_pop(input.L, 1);
    }
    return points;
}

Vec3 *read_points(Input input, uint32_t *count) {
    return read_point_list(input, false, count);
}

Vec3 *read_polygon_points(Input input, uint32_t *count) {
    return read_point_list(input, true, count);
}

double *read_numbers(Input input, Range range, uint32_t *count) {
    *count = read_length(input, MAX_ELEMENTS, "numbers");
    double *numbers = push_scratch(input.L, *count, sizeof *numbers);
    for (uint32_t i = 0; i < *count; i++)
        numbers[i] = read_number_at(&input, i + 1, range);
    return numbers;
}

static uint32_t *read_grouped_indices(const Input *list, uint32_t group_size, uint32_t max_index, uint32_t *count) {
    *count = read_length(*list, MAX_ELEMENTS, "elements");
    uint32_t *indices = push_scratch(list->L, *count, group_size * sizeof *indices);
    for (uint32_t i = 0; i < *count; i++) {
        Input group = element(list, i + 1);
        uint32_t length = read_length(group, UINT32_MAX, "indices");
        if (length != group_size)
            raise_input(group, "must have %u indices, got %u", group_size, length);
        for (uint32_t j = 0; j < group_size; j++)
            indices[(size_t)i * group_size + j] = read_index_at(&group, j + 1, max_index);
        lua_pop(list->L, 1);
    }
    return indices;
}

uint32_t *read_indices(Input input, uint32_t group_size, uint32_t max_index, uint32_t *count) {
    if (first_element_type(&input) == LUA_TTABLE)
        return read_grouped_indices(&input, group_size, max_index, count);
    uint64_t limit = (uint64_t)group_size * MAX_ELEMENTS;
    uint32_t length = read_length(input, limit < UINT32_MAX ? (uint32_t)limit : UINT32_MAX, "indices");
    if (length % group_size != 0)
        raise_input(input, "must have a multiple of %u indices, got %u", group_size, length);
    *count = length / group_size;
    uint32_t *indices = push_scratch(input.L, length, sizeof *indices);
    for (uint32_t i = 0; i < length; i++)
        indices[i] = read_index_at(&input, i + 1, max_index);
    return indices;
}
