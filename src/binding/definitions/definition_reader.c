/* Reads shape definitions. */
#include <stdio.h>
#include <string.h>

#include "binding/definitions/definition.h"

/* The default total height of a capsule, cylinder or cone, and the default radius or half extent. */
#define DEFAULT_HEIGHT 2.0
#define DEFAULT_HALF_SIZE 0.5

#define RANGE_FULL_SIZE RANGE(2 * MIN_SIZE, 2 * MAX_SIZE)

GeometryKind find_kind(Input input) {
    lua_State *L = input.L;
    if (input.type == LUA_TNUMBER) {
        double value = lua_tonumber(L, input.index);
        for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
            if (value == (double)kind_constant((GeometryKind)kind))
                return (GeometryKind)kind;
    } else if (input.type == LUA_TSTRING) {
        const char *name = read_string(input, nullptr);
        for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
            if (strcmp(name, get_kind_traits((GeometryKind)kind)->name) == 0)
                return (GeometryKind)kind;
    }
    return GEOMETRY_KIND_COUNT;
}

GeometryKind read_kind(Input input, DefinitionMode mode) {
    static const char EXPECTED[] = "a SHAPE_TYPE_* constant or its lower-case name, such as \"box\"";
    if (!is_given(input))
        raise_expected(input, EXPECTED);
    GeometryKind kind = find_kind(input);
    if (kind == GEOMETRY_KIND_COUNT) {
        char actual[96], names[256] = "";
        describe_value(input.L, input.index, actual, sizeof actual);
        for (int index = 0; index < GEOMETRY_KIND_COUNT; index++) {
            size_t length = strlen(names);
            (void)snprintf(names + length, sizeof names - length, "%s%s", index > 0 ? ", " : "",
                           get_kind_traits((GeometryKind)index)->name);
        }
        raise_input(input, "must be %s, got %s: Unsupported shape type; the names are %s", EXPECTED, actual, names);
    }
    if (mode == DEFINITION_EDIT && kind == GEOMETRY_MESH)
        raise_input(input, "is mesh: Unsupported shape type; shape.set_geometry replaces a mesh");
    if (mode == DEFINITION_QUERY && !get_kind_traits(kind)->convex)
        raise_input(input, "must be a convex kind, got %s: Unsupported shape type", get_kind_traits(kind)->name);
    return kind;
}

/* Raises if both `first` and `second` are given, or if neither is and `mode` has no default. */
static void check_alternative_fields(const Fields *fields, DefinitionMode mode, Input first, Input second,
                                     const char *type) {
    if (is_given(first) && is_given(second))
        raise_input(fields->input, "has both '%s' and '%s': set '%s' to nil to use '%s', or the reverse", first.name,
                    second.name, first.name, second.name);
    if (!is_given(first) && !is_given(second) && mode != DEFINITION_CREATE)
        raise_expected(first, "%s (or give '%s')", type, second.name);
}

static double read_radius(Fields *fields, DefinitionMode mode) {
    Input diameter = field(fields, KEY_diameter), radius = field(fields, KEY_radius);
    check_alternative_fields(fields, mode, diameter, radius, "a number");
    if (is_given(diameter))
        return read_number(diameter, RANGE_FULL_SIZE) / 2;
    return read_number_or(radius, RANGE_SIZE, DEFAULT_HALF_SIZE);
}

static void read_center(Fields *fields, GeometryDef *def) {
    def->baked.p = read_vector_or(field(fields, KEY_center), MAX_COORDINATE, vec3_zero());
}

static void read_sphere(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    def->radius = read_radius(fields, mode);
    read_center(fields, def);
}

static Vec3 read_extents(Input input, Range range, int axis_count) {
    Vec3 extents = read_vector(input, FLT_MAX);
    for (int axis = 0; axis < axis_count; axis++)
        if (!in_range(vec3_component(extents, axis), range))
            raise_range(input, vec3_component(extents, axis), range);
    return extents;
}

static void read_box(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    int axis_count = def->kind == GEOMETRY_BOX ? 3 : 2;
    Input dimensions = field(fields, KEY_dimensions), half_extents = field(fields, KEY_half_extents);
    check_alternative_fields(fields, mode, dimensions, half_extents, "a vector");
    if (is_given(dimensions))
        def->half_extents = vec3_scale(read_extents(dimensions, RANGE_FULL_SIZE, axis_count), 0.5);
    else if (is_given(half_extents))
        def->half_extents = read_extents(half_extents, RANGE_SIZE, axis_count);
    else
        def->half_extents = vec3_splat(DEFAULT_HALF_SIZE);
    if (axis_count == 2)
        def->half_extents.z = 0;
    read_center(fields, def);
    def->baked.q = read_rotation_or(field(fields, KEY_orientation), quat_identity());
}

/* Defold rejects a height of 0, so a capsule with no cylindrical part is written with both height = 0 and total_height.
 */
static void read_capsule(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    def->radius = read_radius(fields, mode);
    Input height = field(fields, KEY_height), total = field(fields, KEY_total_height);
    if (is_given(total) && height.type == LUA_TNUMBER && lua_tonumber(height.L, height.index) == 0)
        height.type = LUA_TNIL;
    check_alternative_fields(fields, mode, height, total, "a number");
    if (is_given(height)) {
        def->half_height = read_number(height, RANGE_FULL_SIZE) / 2;
        return;
    }
    def->half_height = read_number_or(total, RANGE_FULL_SIZE, DEFAULT_HEIGHT) / 2 - def->radius;
    if (def->half_height >= MIN_SIZE)
        return;
    def->half_height = 0;
    if (mode == DEFINITION_CREATE)
        def->kind = call_is_planar(height.L) ? GEOMETRY_CIRCLE : GEOMETRY_SPHERE;
}

static void read_cylinder(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    def->radius = read_radius(fields, mode);
    Input height = field(fields, KEY_height);
    bool has_default = mode == DEFINITION_CREATE && !is_given(height);
    def->half_height = (has_default ? DEFAULT_HEIGHT : read_number(height, RANGE_FULL_SIZE)) / 2;
}

/* A polyline is valid in 2D and 3D, so points given as tables may omit z. */
static void read_vertices(Fields *fields, uint32_t min_count, GeometryDef *def) {
    static const char *const COUNTS[] = {[2] = "two", [3] = "three", [4] = "four"};
    Input vertices = field(fields, KEY_vertices);
    if (def->kind == GEOMETRY_POLYLINE && first_element_type(&vertices) == LUA_TTABLE)
        vertices.flat = true;
    Mesh *mesh = &def->mesh;
    mesh->vertices = (def->kind == GEOMETRY_POLYGON ? read_polygon_points : read_points)(vertices, &mesh->vertex_count);
    if (mesh->vertex_count < min_count)
        raise_input(vertices, "must have at least %s points, got %u", COUNTS[min_count], mesh->vertex_count);
}

static void read_convex_vertices(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    (void)mode;
    read_vertices(fields, def->kind == GEOMETRY_HULL ? 4 : 3, def);
}

/* The names are copied, since a script could remove them from its table and let them be collected. */
static void read_material_names(Input names, Materials *materials) {
    lua_State *L = names.L;
    materials->count = read_length(names, MAX_ELEMENTS, "names");
    materials->names = (char **)push_scratch(L, materials->count, sizeof *materials->names);
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    for (uint32_t i = 0; i < materials->count; i++) {
        read_string(element(&names, i + 1), nullptr);
        luaL_addvalue(&buffer);
        luaL_addchar(&buffer, '\0');
    }
    luaL_pushresult(&buffer);
    size_t size = lua_rawlen(L, -1);
    char *text = push_scratch(L, size, 1);
    memcpy(text, lua_tostring(L, -2), size);
    for (uint32_t i = 0; i < materials->count; i++, text += strlen(text) + 1)
        materials->names[i] = text;
}

/* Reads `materials` and the `count` indices under `key` into scratch memory. `noun` is what those indices belong to. */
static void read_materials(Fields *fields, Key key, uint32_t count, const char *noun, Materials *materials) {
    *materials = (Materials){};
    Input names = field(fields, KEY_materials), material_indices = field(fields, key);
    if (is_given(names) || is_given(material_indices))
        read_material_names(names, materials);
    if (!is_given(material_indices))
        return;
    uint32_t length = read_length(material_indices, MAX_ELEMENTS, "indices");
    if (length != count)
        raise_input(material_indices, "must have an index for each of the %u %s, got %u", count, noun, length);
    materials->indices = push_scratch(material_indices.L, length, sizeof *materials->indices);
    for (uint32_t i = 0; i < length; i++) {
        lua_Integer material_index = read_integer(element(&material_indices, i + 1), 0, materials->count);
        materials->indices[i] = material_index == 0 ? NO_MATERIAL : (uint32_t)(material_index - 1);
        lua_pop(material_indices.L, 1);
    }
}

/* `nodes_per_element` is accepted so that a table from geometry.get_mesh needs only a type. */
static void read_mesh(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    (void)mode;
    Mesh *mesh = &def->mesh;
    uint32_t nodes_per_element = mesh->nodes_per_element = def->kind == GEOMETRY_MESH ? 3 : 4;
    read_integer_or(field(fields, KEY_nodes_per_element), nodes_per_element, nodes_per_element, nodes_per_element);
    read_vertices(fields, nodes_per_element, def);
    Input indices = field(fields, KEY_indices);
    mesh->indices = read_indices(indices, nodes_per_element, mesh->vertex_count, &mesh->element_count);
    if (mesh->element_count == 0)
        raise_input(indices, "must have at least one %s, got none",
                    nodes_per_element == 3 ? "triangle" : "tetrahedron");
    if (def->kind == GEOMETRY_MESH)
        read_materials(fields, KEY_triangle_materials, mesh->element_count, "triangles", &def->materials);
}

static void read_plane(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    (void)mode;
    Input normal = field(fields, KEY_normal);
    if (is_given(normal))
        def->normal = read_direction(normal);
    def->distance = read_number_or(field(fields, KEY_distance), RANGE_WITHIN(MAX_COORDINATE), 0);
}

/* A number, { x, z }, { x = x, z = z }, or a vector whose y is ignored. */
static void read_spacing(Input input, Heightfield *grid) {
    if (input.type <= LUA_TNIL || input.type == LUA_TNUMBER) {
        grid->spacing_x = grid->spacing_z = read_number_or(input, RANGE_SIZE, 1);
    } else if (input.type == LUA_TTABLE && lua_rawlen(input.L, input.index) == 2) {
        grid->spacing_x = read_number(element(&input, 1), RANGE_SIZE);
        grid->spacing_z = read_number(element(&input, 2), RANGE_SIZE);
    } else if (input.type == LUA_TTABLE && lua_rawlen(input.L, input.index) == 0) {
        Fields pair;
        open_loose_fields(&pair, input);
        grid->spacing_x = read_number(field(&pair, KEY_x), RANGE_SIZE);
        grid->spacing_z = read_number(field(&pair, KEY_z), RANGE_SIZE);
    } else {
        Vec3 spacing = read_vector(input, FLT_MAX);
        grid->spacing_x = spacing.x;
        grid->spacing_z = spacing.z;
    }
}

static void read_heightfield(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    (void)mode;
    Heightfield *grid = &def->field;
    grid->columns = (uint32_t)read_integer(field(fields, KEY_columns), 2, MAX_ELEMENTS);
    grid->rows = (uint32_t)read_integer(field(fields, KEY_rows), 2, MAX_ELEMENTS);
    read_spacing(field(fields, KEY_spacing), grid);
    Input heights = field(fields, KEY_heights);
    uint32_t count;
    grid->heights = read_numbers(heights, RANGE_WITHIN(MAX_COORDINATE), &count);
    unsigned long long expected_count = (unsigned long long)grid->columns * grid->rows;
    if (count != expected_count)
        raise_input(heights, "must have columns * rows = %llu numbers, got %u", expected_count, count);
    Input holes = field(fields, KEY_holes);
    if (is_given(holes))
        grid->holes = read_indices(holes, 1, heightfield_count_cells(grid), &grid->hole_count);
    read_materials(fields, KEY_cell_materials, heightfield_count_cells(grid), "cells", &def->materials);
}

static void read_polyline(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    (void)mode;
    def->closed = read_boolean_or(field(fields, KEY_closed), false);
    read_vertices(fields, def->closed ? 3 : 2, def);
    Input axes = field(fields, KEY_frame_axes);
    if (!is_given(axes))
        return;
    uint32_t count;
    def->frame_axes = read_points(axes, &count);
    if (count != polyline_count_edges(def))
        raise_input(axes, "must have an axis for each of the %u edges, got %u", polyline_count_edges(def), count);
}

static void read_segment(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    (void)mode;
    const Key *keys = segment_keys(def->kind, &def->mesh.vertex_count);
    def->mesh.vertices = push_scratch(fields->input.L, def->mesh.vertex_count, sizeof(Vec3));
    for (uint32_t i = 0; i < def->mesh.vertex_count; i++)
        def->mesh.vertices[i] = read_vector(field(fields, keys[i]), MAX_COORDINATE);
}

static void (*const READERS[GEOMETRY_KIND_COUNT])(Fields *fields, DefinitionMode mode, GeometryDef *def) = {
    [GEOMETRY_SPHERE] = read_sphere,
    [GEOMETRY_BOX] = read_box,
    [GEOMETRY_CAPSULE] = read_capsule,
    [GEOMETRY_HULL] = read_convex_vertices,
    [GEOMETRY_MESH] = read_mesh,
    [GEOMETRY_CYLINDER] = read_cylinder,
    [GEOMETRY_CONE] = read_cylinder,
    [GEOMETRY_PLANE] = read_plane,
    [GEOMETRY_HEIGHTFIELD] = read_heightfield,
    [GEOMETRY_TET_MESH] = read_mesh,
    [GEOMETRY_POLYLINE] = read_polyline,
    [GEOMETRY_CIRCLE] = read_sphere,
    [GEOMETRY_RECTANGLE] = read_box,
    [GEOMETRY_POLYGON] = read_convex_vertices,
    [GEOMETRY_SEGMENT] = read_segment,
    [GEOMETRY_CHAIN_SEGMENT] = read_segment,
};

void read_definition(Fields *fields, DefinitionMode mode, GeometryDef *def) {
    read_definition_as(read_kind(field(fields, KEY_type), mode), fields, mode, def);
}

void read_definition_as(GeometryKind kind, Fields *fields, DefinitionMode mode, GeometryDef *def) {
    *def = make_geometry_def(kind);
    bool was_flat = fields->input.flat;
    fields->input.flat = was_flat || kind >= GEOMETRY_CIRCLE;
    READERS[kind](fields, mode, def);
    fields->input.flat = was_flat;
}

bool read_source_handle(Input input, GeometrySource *source) {
    const Binding *binding = get_binding(input.L);
    source->handle =
        input.type == LUA_TUSERDATA ? test_handle(input.L, binding, input.index, HANDLE_GEOMETRY) : nullptr;
    if (source->handle && !resolve_geometry(binding, source->handle))
        raise_input(input, "has been released: Invalid bullet3d geometry handle");
    return source->handle != nullptr;
}

void read_source_fields(Fields *fields, DefinitionMode mode, GeometrySource *source) {
    Input geometry = field(fields, KEY_geometry);
    source->handle = nullptr;
    if (!is_given(geometry))
        read_definition(fields, mode, &source->def);
    else if (!read_source_handle(geometry, source))
        raise_expected(geometry, "a geometry, such as geometry.create gives");
    else if (mode != DEFINITION_QUERY && is_given(field(fields, KEY_type)))
        raise_input(fields->input, "has both 'geometry' and 'type': set one of them to nil");
}

Geometry *source_geometry(const Binding *binding, const GeometrySource *source, Error *error) {
    if (!source->handle)
        return geometry_create(binding->statistics, &source->def, error);
    Geometry *geometry = resolve_geometry(binding, source->handle);
    if (geometry)
        return geometry_retain(geometry);
    error_format(error, "Invalid bullet3d geometry handle: it has been released");
    return nullptr;
}
