/* Filters and query shapes. */
#include "binding/api/query.h"
#include "physics/state/mover.h"
#include "physics/state/vehicle.h"

/* An object, or the object of a mover or vehicle. */
static const Entity *read_ignored_object(Input input) {
    if (is_given(input) && test_handle(input.L, get_binding(input.L), input.index, ENTITY_MOVER))
        return &mover_get_object((const Mover *)read_entity(input, ENTITY_MOVER))->entity;
    if (is_given(input) && test_handle(input.L, get_binding(input.L), input.index, ENTITY_VEHICLE))
        return &vehicle_get_chassis((const Vehicle *)read_entity(input, ENTITY_VEHICLE))->entity;
    return read_entity(input, ENTITY_OBJECT);
}

/* An object of another world is never hit, and its serial means nothing in this one. */
static void add_ignored(Input input, uint64_t *serials, uint32_t *count) {
    const Entity *object = read_ignored_object(input);
    if (object->world == test_world(input.L, 1))
        serials[(*count)++] = object->serial;
}

static void read_ignored(Input list, FilterInput *input) {
    lua_State *L = list.L;
    uint64_t *serials = input->ignored;
    uint32_t count = 0;
    if (list.type == LUA_TTABLE) {
        uint32_t length = read_length(list, MAX_ELEMENTS, "objects");
        if (length > COUNT_OF(input->ignored))
            serials = push_scratch(L, length, sizeof *serials);
        for (uint32_t i = 1; i <= length; i++) {
            add_ignored(element(&list, i), serials, &count);
            lua_pop(L, 1);
        }
        qsort(serials, count, sizeof *serials, compare_serials);
    } else {
        add_ignored(list, serials, &count);
    }
    input->filter.ignored = serials;
    input->filter.ignored_count = count;
}

/* Ignoring one of these abbreviations would make the filter match everything. */
static void reject_abbreviated_fields(Fields *fields) {
    static const Key ABBREVIATIONS[][2] = {
        {KEY_category, KEY_category_bits}, {KEY_mask, KEY_mask_bits}, {KEY_group, KEY_group_index}};
    for (size_t i = 0; i < COUNT_OF(ABBREVIATIONS); i++)
        if (is_given(field(fields, ABBREVIATIONS[i][0])))
            raise_input(fields->input, "has an unknown field '%s'; did you mean '%s'?",
                        get_key_name(ABBREVIATIONS[i][0]), get_key_name(ABBREVIATIONS[i][1]));
}

void read_query_filter_table(Input table, Strictness strictness, FilterInput *input) {
    QueryFilter *filter = &input->filter;
    Fields fields;
    open_fields(&fields, table);
    filter->bits = read_filter_fields(&fields, filter->bits);
    filter->include_triggers = read_boolean_or(field(&fields, KEY_include_triggers), true);
    filter->report_initial_overlaps = read_boolean_or(field(&fields, KEY_report_initial_overlaps), false);
    Input ignore = field(&fields, KEY_ignore);
    if (is_given(ignore))
        read_ignored(ignore, input);
    if (strictness == REJECT_UNKNOWN)
        reject_unknown_fields(&fields);
    else
        reject_abbreviated_fields(&fields);
}

/* The fields of a query shape that read_simple_shape knows. */
typedef struct SimpleShape {
    GeometryKind kind;
    uint32_t radius_count, height_count, extents_count; /* of the fields that give each size */
    double radius, half_height;
    Vec3 half_extents;
    const GeometryHandle *handle;
} SimpleShape;

/* Reads a vmath.vector3, or an array of three numbers, from the top of the stack. */
static inline bool test_simple_vector(lua_State *L, const Binding *binding, double limit, Vec3 *vector) {
    if (test_vmath_vector(L, binding, -1, limit, vector))
        return true;
    if (lua_type(L, -1) != LUA_TTABLE || lua_rawlen(L, -1) != 3)
        return false;
    double components[3];
    for (int i = 0; i < 3; i++)
        components[i] = lua_rawgeti(L, -1 - i, i + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    lua_pop(L, 3);
    *vector = vec3(components[0], components[1], components[2]);
    return vec3_within(*vector, limit);
}

static inline bool test_size(lua_State *L, double factor, double *size) {
    *size = factor * lua_tonumber(L, -1);
    return lua_type(L, -1) == LUA_TNUMBER && in_range(*size, RANGE_SIZE);
}

/* Reads the field whose key and value are on top of the stack. */
static inline bool read_simple_field(lua_State *L, const Binding *binding, SimpleShape *shape, QueryShape *query) {
    Key key = find_key(L, binding, -2);
    switch (key) {
    case KEY_type: {
        Input table = {.L = L, .name = "shape", .index = 2, .type = LUA_TTABLE};
        shape->kind = find_kind(
            (Input){.L = L, .parent = &table, .name = "type", .index = lua_gettop(L), .type = lua_type(L, -1)});
        return true;
    }
    case KEY_position:
        return test_simple_vector(L, binding, MAX_COORDINATE, &query->pose.p);
    case KEY_rotation: {
        const float *q = vmath_test(L, -1, binding->quat_metatable);
        if (!q || !vec3_within(vec3(q[0], q[1], q[2]), FLT_MAX) || !isfinite(q[3]))
            return false;
        query->pose.q = quat(q[0], q[1], q[2], q[3]);
        return normalize_rotation(&query->pose.q);
    }
    case KEY_radius:
    case KEY_diameter:
        shape->radius_count++;
        return test_size(L, key == KEY_radius ? 1 : 0.5, &shape->radius);
    case KEY_height:
        shape->height_count++;
        return test_size(L, 0.5, &shape->half_height);
    case KEY_half_extents:
    case KEY_dimensions:
        shape->extents_count++;
        if (!test_simple_vector(L, binding, FLT_MAX, &shape->half_extents))
            return false;
        shape->half_extents = vec3_scale(shape->half_extents, key == KEY_dimensions ? 0.5 : 1);
        return vec3_min_component(shape->half_extents) >= MIN_SIZE && vec3_within(shape->half_extents, MAX_SIZE);
    case KEY_geometry:
        shape->handle = test_handle(L, binding, -1, HANDLE_GEOMETRY);
        return resolve_geometry(binding, shape->handle) != nullptr;
    default:
        return false;
    }
}

static bool has_exactly_its_sizes(const SimpleShape *shape) {
    GeometryKind kind = shape->kind;
    bool is_box = kind == GEOMETRY_BOX, is_sphere = kind == GEOMETRY_SPHERE || kind == GEOMETRY_CIRCLE;
    bool has_height = kind == GEOMETRY_CAPSULE || kind == GEOMETRY_CYLINDER || kind == GEOMETRY_CONE;
    return (shape->handle ? kind == GEOMETRY_KIND_COUNT : is_box || is_sphere || has_height) &&
           shape->extents_count == is_box && shape->height_count == has_height &&
           shape->radius_count == (is_sphere || has_height);
}

/* A fast path of read_query_shape, for a valid primitive or geometry in a table without a metatable: one traversal, and
 * no lookups. False for anything else, which is left to the general reader with its error messages. */
static bool read_simple_shape(lua_State *L, QueryShape *query) {
    const Binding *binding = get_binding(L);
    SimpleShape shape = {.kind = GEOMETRY_KIND_COUNT};
    int top = lua_gettop(L);
    bool is_simple = !lua_getmetatable(L, 2);
    for (lua_pushnil(L); is_simple && lua_next(L, 2); lua_pop(L, 1))
        is_simple = read_simple_field(L, binding, &shape, query);
    if (!is_simple || !has_exactly_its_sizes(&shape)) {
        lua_settop(L, top);
        return false;
    }
    query->target_rotation = query->pose.q;
    query->source.handle = shape.handle;
    if (shape.handle) {
        /* The stack keeps the handle alive, even if a script removes it from the table. */
        pad_arguments(L);
        push_key(L, KEY_geometry);
        lua_rawget(L, 2);
        return true;
    }
    GeometryDef *def = &query->source.def;
    *def = make_geometry_def(shape.kind);
    def->radius = shape.radius;
    def->half_height = shape.half_height;
    def->half_extents = shape.half_extents;
    return true;
}

void read_query_shape(lua_State *L, Strictness strictness, QueryShape *query) {
    query->pose = transform_identity();
    if (lua_type(L, 2) == LUA_TTABLE && read_simple_shape(L, query))
        return;
    Input input = argument(L, 2, "shape");
    query->pose = transform_identity();
    query->target_rotation = quat_identity();
    if (input.type != LUA_TTABLE && read_source_handle(input, &query->source))
        return;
    Fields fields;
    open_fields(&fields, input);
    query->pose = read_pose_fields(&fields, query->pose);
    query->target_rotation = read_rotation_or(field(&fields, KEY_target_rotation), query->pose.q);
    read_source_fields(&fields, DEFINITION_QUERY, &query->source);
    if (strictness == REJECT_UNKNOWN)
        reject_unknown_fields(&fields);
}

static bool check_kind(GeometryKind kind, bool planar, Error *error) {
    const KindTraits *traits = get_kind_traits(kind);
    bool has_interior = traits->convex && kind != GEOMETRY_SEGMENT && kind != GEOMETRY_CHAIN_SEGMENT;
    if (planar && !(has_interior && traits->planar))
        return fail(error,
                    "Unsupported shape type %s: a planar world's query shape must be convex and flat (a circle, "
                    "rectangle, capsule or polygon)",
                    traits->name);
    if (!traits->convex)
        return fail(error,
                    "Unsupported shape type %s: a query shape must be convex and finite (a sphere, box, capsule, "
                    "cylinder, cone or hull)",
                    traits->name);
    return true;
}

static bool compute_rotation_vector(QueryShape *query, bool planar, Error *error) {
    Quat from = query->pose.q, to = query->target_rotation;
    query->rotation_vector = vec3_zero();
    if (from.w == to.w && vec3_equal(quat_vector(from), quat_vector(to)))
        return true;
    query->rotation_vector = quat_to_rotation_vector(quat_mul(to, quat_inverse(from)));
    if (!planar)
        return true;
    if (fabs(to.x) + fabs(to.y) > 1e-6)
        return fail(error, "target_rotation must be about Z in a planar world");
    query->rotation_vector = vec3(0, 0, query->rotation_vector.z);
    return true;
}

/* The geometry of a definition without arrays, valid until the next call. Consecutive queries usually have the same. */
static const Geometry *get_primitive_geometry(Binding *binding, const GeometryDef *def, Error *error) {
    Geometry *geometry = &binding->query_geometry;
    const GeometryDef *last = &geometry->def;
    if (geometry->references > 0 && last->kind == def->kind && last->radius == def->radius &&
        last->half_height == def->half_height && vec3_equal(last->half_extents, def->half_extents) &&
        transform_is_identity(last->baked) && transform_is_identity(def->baked))
        return geometry;
    if (geometry_init(geometry, def, error))
        return geometry;
    geometry->references = 0;
    return nullptr;
}

void open_query_shape(lua_State *L, const World *world, bool persistent, QueryShape *query) {
    const GeometrySource *source = &query->source;
    bool planar = world->settings.planar;
    const Geometry *geometry;
    Error error;
    query->retained = nullptr;
    if (persistent || source->handle || source->def.mesh.vertices)
        geometry = query->retained = source_geometry(get_binding(L), source, &error);
    else
        geometry = get_primitive_geometry(get_binding(L), &source->def, &error);
    query->pose.p = project_linear(world, query->pose.p);
    if (geometry && check_kind(geometry->def.kind, planar, &error) && compute_rotation_vector(query, planar, &error) &&
        shape_init(&query->shape, geometry, query->pose, vec3_splat(1), planar, &error))
        return;
    close_query_shape(query);
    raise_input_failure(argument(L, 2, "shape"), &error);
}

void read_shape_cast(lua_State *L, int filter_index, ShapeCastInput *input) {
    read_query_shape(L, IGNORE_UNKNOWN, &input->query);
    input->translation = read_vector_argument(L, get_binding(L), 3, "translation", MAX_QUERY_DISTANCE);
    read_query_filter(L, filter_index, IGNORE_UNKNOWN, &input->filter);
}

Cast open_shape_cast(lua_State *L, const World *world, bool persistent, ShapeCastInput *input) {
    QueryShape *query = &input->query;
    Ray path = check_ray(L, world, (Ray){query->pose.p, input->translation});
    open_query_shape(L, world, persistent, query);
    return (Cast){path, &query->shape, query->rotation_vector};
}
