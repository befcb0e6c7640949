/* bullet3d.shape: a slot's transform, geometry and lifetime. Its properties are in properties.c. */
#include <stdio.h>
#include <string.h>

#include "binding/definitions/object_definition.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/body/terrain_edit.h"

static int get_collision_object(lua_State *L) {
    push_entity(L, 1, ENTITY_OBJECT, slot_get_object(check_slot(L, 1))->entity.id);
    return 1;
}

static int get_index(lua_State *L) {
    return return_integer(L, (lua_Integer)slot_get_index(check_slot(L, 1)) + 1);
}

static int get_id(lua_State *L) {
    return return_integer(L, (lua_Integer)check_slot(L, 1)->entity.serial);
}

static int get_type(lua_State *L) {
    return return_integer(L, kind_constant(check_slot(L, 1)->geometry->def.kind));
}

static int destroy(lua_State *L) {
    Slot *slot = edit_slot(L, 1);
    check_owner_key(L, 2);
    Error error;
    if (!slot_destroy(slot, &error))
        raise_failure(L, &error);
    release_dead_handles(L, 1);
    return 0;
}

static bool is_unscaled(Vec3 scale) {
    return vec3_equal(scale, vec3_splat(1));
}

/* A planar world ignores the scale's z, which a capsule's definition would not. */
static Vec3 get_definition_scale(const Slot *slot) {
    Vec3 scale = slot_get_scale(slot);
    return slot->entity.world->settings.planar ? vec3(scale.x, scale.y, scale.x) : scale;
}

static void *push_copy(lua_State *L, const void *items, size_t count, size_t item_size) {
    return items ? memcpy(push_scratch(L, count, item_size), items, count * item_size) : nullptr;
}

/* `def` has no arrays, or they are safe from scripts. Its heights are scaled in place. */
static void push_scaled_definition(lua_State *L, GeometryDef def, Vec3 scale) {
    if (def.kind == GEOMETRY_MESH) {
        lua_createtable(L, 0, 1);
        put_integer(L, KEY_type, kind_constant(def.kind));
        return;
    }
    if (!is_unscaled(scale)) {
        def.visual = (Mesh){};
        def.mesh.vertices = push_copy(L, def.mesh.vertices, def.mesh.vertex_count, sizeof(Vec3));
        def.frame_axes = push_copy(L, def.frame_axes, polyline_count_edges(&def), sizeof(Vec3));
        Error error;
        if (!geometry_def_scale(&def, scale, &error))
            raise_failure(L, &error);
    }
    push_definition(L, &def);
}

static int get_shape(lua_State *L) {
    const Slot *slot = check_slot(L, 1);
    if (!slot->geometry->def.mesh.vertices && slot->geometry->def.kind != GEOMETRY_HEIGHTFIELD) {
        push_scaled_definition(L, slot->geometry->def, get_definition_scale(slot));
        return 1;
    }
    Geometry **retained = push_geometry_handle(L);
    int holder = lua_gettop(L);
    slot = check_slot(L, 1);
    *retained = geometry_retain(slot->geometry);
    Vec3 scale = get_definition_scale(slot);
    push_scaled_definition(L, expand_definition(L, *retained), scale);
    release_geometry_handle(L, holder);
    return 1;
}

static void replace_geometry(lua_State *L, Slot *slot, const GeometrySource *source) {
    Error error;
    Geometry *geometry = source_geometry(get_binding(L), source, &error);
    bool replaced = geometry && slot_set_geometry(slot, geometry, &error);
    geometry_release(geometry);
    if (!replaced)
        raise_failure(L, &error);
}

static void check_same_kind(Input definition, GeometryKind kind, const Slot *slot) {
    if (kind != slot->geometry->def.kind)
        raise_input(definition,
                    "has the type %s, which must match the existing shape type, %s; "
                    "shape.set_geometry changes the type",
                    get_kind_traits(kind)->name, get_kind_traits(slot->geometry->def.kind)->name);
}

static int set_shape(lua_State *L) {
    Fields fields;
    GeometrySource source;
    source.handle = nullptr;
    open_loose_fields(&fields, argument(L, 2, "definition"));
    GeometryKind kind = read_kind(field(&fields, KEY_type), DEFINITION_EDIT);
    check_same_kind(fields.input, kind, check_slot(L, 1));
    read_definition_as(kind, &fields, DEFINITION_EDIT, &source.def);

    Slot *slot = edit_slot(L, 1);
    check_same_kind(fields.input, kind, slot); /* a script may have changed it meanwhile */
    Vec3 scale = get_definition_scale(slot);
    Error error;
    if (!is_unscaled(scale) && !geometry_def_scale(&source.def, vec3_div(vec3_splat(1), scale), &error))
        raise_input_failure(fields.input, &error);
    replace_geometry(L, slot, &source);
    return 0;
}

static int set_heights(lua_State *L) {
    HeightPatch patch;
    patch.first_column = (uint32_t)read_integer(argument(L, 2, "first_column"), 1, MAX_ELEMENTS) - 1;
    patch.first_row = (uint32_t)read_integer(argument(L, 3, "first_row"), 1, MAX_ELEMENTS) - 1;
    patch.column_count = (uint32_t)read_integer(argument(L, 4, "column_count"), 1, MAX_ELEMENTS);
    Input list = argument(L, 5, "heights");
    uint32_t count;
    double *heights = read_numbers(list, RANGE_WITHIN(MAX_COORDINATE), &count);
    if (count == 0 || count % patch.column_count != 0)
        raise_input(list, "must have a positive multiple of column_count = %u numbers, got %u", patch.column_count,
                    count);
    patch.row_count = count / patch.column_count;
    patch.heights = heights;

    Slot *slot = edit_slot(L, 1);
    if (slot->geometry->def.kind != GEOMETRY_HEIGHTFIELD)
        raise_error(L, "the shape must be a heightfield, got a %s", get_kind_traits(slot->geometry->def.kind)->name);
    for (uint32_t i = 0; i < count; i++)
        heights[i] /= slot->shape.scale.y;
    Error error;
    if (!slot_set_heights(slot, &patch, &error))
        raise_failure(L, &error);
    return 0;
}

static int get_geometry(lua_State *L) {
    Geometry **handle = push_geometry_handle(L);
    *handle = geometry_retain(check_slot(L, 1)->geometry);
    return 1;
}

static int set_geometry(lua_State *L) {
    Input input = argument(L, 2, "geometry");
    GeometrySource source;
    if (!read_source_handle(input, &source)) {
        if (input.type != LUA_TTABLE)
            raise_expected(input, "a geometry or a definition");
        Fields fields;
        open_fields(&fields, input);
        read_source_fields(&fields, DEFINITION_CREATE, &source);
        reject_unknown_fields(&fields);
    }
    replace_geometry(L, edit_slot(L, 1), &source);
    return 0;
}

static int get_definition(lua_State *L) {
    push_shape_definition(L, 1);
    return 1;
}

/* An owned shape keeps its owner's data unless the entry has other data, which requires the owner key. */
static void protect_owner_data(lua_State *L, ScriptValues *values) {
    if (!((const Handle *)lua_touserdata(L, 1))->owner_key)
        return;
    int *given = &values->indices[SLOT_OWNER_USER_DATA];
    lua_getiuservalue(L, 1, SLOT_OWNER_USER_DATA);
    if (!*given)
        *given = lua_gettop(L);
    else if (!lua_rawequal(L, *given, -1))
        check_owner_key(L, 3);
}

static int set_definition(lua_State *L) {
    SlotDef def = make_slot_def(nullptr);
    Entry entry = {};
    read_entry(argument(L, 2, "entry"), &def, &entry);

    Slot *slot = edit_slot(L, 1);
    protect_owner_data(L, &entry.values);
    Error error;
    def.geometry = source_geometry(get_binding(L), &entry.source, &error);
    bool replaced = def.geometry && slot_set_def(slot, &def, &error);
    geometry_release(def.geometry);
    if (!replaced)
        raise_failure(L, &error);
    mark_handle_modified(&slot->entity);
    store_script_values(L, 1, 1, &entry.values);
    return 0;
}

static int get_local_transform(lua_State *L) {
    return return_pose(L, slot_get_local_transform(check_slot(L, 1)), 2);
}

static int set_local_transform(lua_State *L) {
    Transform local;
    local.p = read_vector(argument(L, 2, "position"), MAX_COORDINATE);
    local.q = read_rotation(argument(L, 3, "rotation"));
    Slot *slot = edit_slot(L, 1);
    Error error;
    if (!slot_set_local_transform(slot, local, &error))
        raise_failure(L, &error);
    return 0;
}

static int get_world_transform(lua_State *L) {
    return return_pose(L, slot_get_world_transform(check_slot(L, 1)), 2);
}

static int get_aabb(lua_State *L) {
    Shape shape = slot_get_world_shape(check_slot(L, 1));
    push_aabb(L, shape_compute_aabb(&shape));
    return 1;
}

static int get_padded_aabb(lua_State *L) {
    const Slot *slot = check_slot(L, 1);
    Shape shape = slot_get_world_shape(slot);
    push_aabb(L, aabb_pad(shape_compute_aabb(&shape), slot->entity.world->contact_margin));
    return 1;
}

static int get_local_center(lua_State *L) {
    return return_vector(L, shape_compute_mass(&check_slot(L, 1)->shape, 1).center, 2);
}

static int get_mass_properties(lua_State *L) {
    const Slot *slot = check_slot(L, 1);
    MassProperties properties = shape_compute_mass(&slot->shape, slot->properties.density);
    lua_createtable(L, 0, 3);
    put_number(L, KEY_mass, properties.mass);
    put_vector(L, KEY_center, properties.center);
    put_vector(L, KEY_inertia, mat3_get_diagonal(properties.inertia));
    return 1;
}

static void describe_slot(const Entity *entity, char *text, size_t size) {
    const Slot *slot = (const Slot *)entity;
    char geometry[128];
    describe_definition(&slot->geometry->def, slot_get_scale(slot), geometry, sizeof geometry);
    Vec3 position = slot_get_world_transform(slot).p;
    (void)snprintf(text, size, "(shape %u) %s at (%g, %g, %g)", slot_get_index(slot) + 1, geometry, position.x,
                   position.y, position.z);
}

/* SHAPE_TYPE_TET_MESH for "tet_mesh", whatever the locale. */
static void add_type_constant(lua_State *L, GeometryKind kind) {
    char name[64];
    (void)snprintf(name, sizeof name, "SHAPE_TYPE_%s", get_kind_traits(kind)->name);
    for (char *letter = name; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    Constant constants[] = {{name, kind_constant(kind)}, {nullptr, 0}};
    add_constants(L, NAMESPACE_SHAPE, constants);
}

void open_shape(lua_State *L) {
    static const EntityText TEXT = {.describe = describe_slot};
    static const luaL_Reg METHODS[] = {
        {"destroy", destroy},
        {"get_aabb", get_aabb},
        {"get_collision_object", get_collision_object},
        {"get_definition", get_definition},
        {"get_geometry", get_geometry},
        {"get_id", get_id},
        {"get_index", get_index},
        {"get_local_center", get_local_center},
        {"get_local_transform", get_local_transform},
        {"get_mass_properties", get_mass_properties},
        {"get_padded_aabb", get_padded_aabb},
        {"get_shape", get_shape},
        {"get_type", get_type},
        {"get_world", entity_get_world},
        {"get_world_transform", get_world_transform},
        {"is_valid", entity_is_valid},
        {"set_definition", set_definition},
        {"set_geometry", set_geometry},
        {"set_heights", set_heights},
        {"set_local_transform", set_local_transform},
        {"set_shape", set_shape},
        {nullptr, nullptr},
    };
    set_entity_text(L, ENTITY_SLOT, &TEXT);
    add_methods(L, NAMESPACE_SHAPE, METHODS);
    for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
        add_type_constant(L, (GeometryKind)kind);
}
