/* bullet3d.soft_body, and world.create_soft_body. */
#include "physics/soft_body/soft_body.h"

#include <stdio.h>

#include "binding/api/query.h"
#include "binding/definitions/definition.h"
#include "binding/runtime/flat_array.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/soft_body/soft_forces.h"

static SoftBody *check_soft_body(lua_State *L) {
    return (SoftBody *)check_entity(L, 1, ENTITY_SOFT_BODY);
}

static SoftBody *edit_soft_body(lua_State *L) {
    return (SoftBody *)edit_entity(L, 1, ENTITY_SOFT_BODY);
}

/* Leaves a new handle of the geometry on the stack, which no script can release. */
static Geometry *read_geometry(Input input) {
    lua_State *L = input.L;
    GeometrySource source;
    if (!read_source_handle(input, &source)) {
        if (input.type != LUA_TTABLE)
            raise_expected(input, "a geometry or the definition of one");
        Fields fields;
        open_fields(&fields, input);
        read_source_fields(&fields, DEFINITION_CREATE, &source);
        reject_unknown_fields(&fields);
    }
    Geometry **geometry = push_geometry_handle(L);
    Error error;
    *geometry = source_geometry(get_binding(L), &source, &error);
    if (!*geometry || !soft_body_check_geometry(check_world(L, 1), *geometry, &error))
        raise_input_failure(input, &error);
    return *geometry;
}

static void read_pinned(Input input, SoftBodyDef *def) {
    const GeometryDef *geometry = &def->geometry->def;
    if (input.type == LUA_TTABLE) {
        def->pinned_vertices = read_indices(input, 1, geometry->mesh.vertex_count, &def->pinned_count);
    } else if (is_given(input) && input.type != LUA_TBOOLEAN) {
        raise_expected(input, "a list of nodes, or true for the geometry's constrained nodes");
    } else if (read_boolean_or(input, false)) {
        def->pinned_vertices = geometry->constrained_nodes;
        def->pinned_count = geometry->constrained_count;
    }
}

static void read_material(Fields *fields, SoftMaterial *material) {
    material->mass = read_number_or(field(fields, KEY_mass), RANGE_MASS, material->mass);
    material->stiffness = read_number_or(field(fields, KEY_stiffness), RANGE_UNIT, material->stiffness);
    material->damping = read_number_or(field(fields, KEY_damping), RANGE_UNIT, material->damping);
    material->bending = read_number_or(field(fields, KEY_bending), RANGE(0, MAX_SIZE), material->bending);
    material->radius = read_number_or(field(fields, KEY_radius), RANGE_SIZE, material->radius);
    material->friction = read_number_or(field(fields, KEY_friction), RANGE(0, MAX_COEFFICIENT), material->friction);
    material->filter = read_filter_or(field(fields, KEY_filter), material->filter);
    material->self_collision = read_boolean_or(field(fields, KEY_self_collision), material->self_collision);
}

static int create_soft_body(lua_State *L) {
    check_world(L, 1);
    SoftBodyDef def = make_soft_body_def();
    Fields fields;
    open_fields(&fields, argument(L, 2, "definition"));
    def.geometry = read_geometry(field(&fields, KEY_geometry));
    int geometry_handle = lua_gettop(L);
    def.transform = read_pose_fields(&fields, def.transform);
    read_material(&fields, &def.material);
    read_pinned(field(&fields, KEY_pinned), &def);
    reject_unknown_fields(&fields);
    int blank = push_blank_handle(L, ENTITY_SOFT_BODY);

    World *world = edit_world(L, 1);
    reserve_handles(L, 1, 1);
    Error error;
    SoftBody *body = soft_body_create(world, &def, &error);
    release_geometry_handle(L, geometry_handle);
    if (!body)
        raise_failure(L, &error);
    bind_handle(L, blank, 1, &body->entity);
    return 1;
}

static int destroy(lua_State *L) {
    soft_body_destroy(edit_soft_body(L));
    release_dead_handles(L, 1);
    return 0;
}

/* Scripts give the one-based index of a vertex. */
static uint32_t read_node(lua_State *L, int index) {
    uint32_t count = soft_body_get_vertex_count(check_soft_body(L));
    uint32_t vertex = (uint32_t)read_integer(argument(L, index, "node"), 1, count) - 1;
    return soft_body_get_vertex_node(check_soft_body(L), vertex);
}

static int pin(lua_State *L) {
    uint32_t node = read_node(L, 2);
    soft_body_pin(edit_soft_body(L), node);
    return 0;
}

static int unpin(lua_State *L) {
    uint32_t node = read_node(L, 2);
    soft_body_unpin(edit_soft_body(L), node);
    return 0;
}

static int attach(lua_State *L) {
    uint32_t node = read_node(L, 2);
    SoftBody *body = edit_soft_body(L);
    Object *object = check_object(L, 3);
    check_same_world(L, body->entity.world, &object->entity, "object");
    soft_body_attach(body, node, object);
    return 0;
}

/* The optional `node` may precede or follow `force`. */
static int apply_force(lua_State *L) {
    int node_argument = lua_type(L, 2) == LUA_TNUMBER ? 2 : 3;
    uint32_t node = lua_isnoneornil(L, node_argument) ? ALL_NODES : read_node(L, node_argument);
    Vec3 force = read_vector(argument(L, node_argument == 2 ? 3 : 2, "force"), MAX_FORCE);
    if (!soft_body_apply_force(edit_soft_body(L), node, force))
        raise_error(L, "not enough memory");
    return 0;
}

static int set_wind(lua_State *L) {
    check_soft_body(L);
    Input input = argument(L, 2, "velocity");
    Vec3 velocity = is_given(input) ? read_vector(input, MAX_SPEED) : vec3_zero();
    soft_body_set_wind(edit_soft_body(L), is_given(input) ? &velocity : nullptr);
    return 0;
}

static int is_awake(lua_State *L) {
    return return_boolean(L, check_soft_body(L)->is_awake);
}

static int return_node_vectors(lua_State *L, Vec3 (*get_vector)(const SoftBody *body, uint32_t node)) {
    uint32_t count = soft_body_get_vertex_count(check_soft_body(L));
    lua_settop(L, 2);
    prepare_out(L, 2, 3 * count, 0);
    const SoftBody *body = check_soft_body(L);
    for (uint32_t i = 0; i < count; i++)
        set_vector(L, 2, 3 * (lua_Integer)i, get_vector(body, soft_body_get_vertex_node(body, i)));
    trim(L, 2, 3 * (lua_Integer)count);
    return 1;
}

static int get_positions(lua_State *L) {
    return return_node_vectors(L, soft_body_get_position);
}

static Vec3 get_node_velocity(const SoftBody *body, uint32_t node) {
    return body->nodes.items[node].velocity;
}

static int get_velocities(lua_State *L) {
    return return_node_vectors(L, get_node_velocity);
}

/* Reads argument 2 into scratch memory, which stays on the stack. */
static const Vec3 *read_node_vectors(lua_State *L, const char *name, double limit) {
    uint32_t count = soft_body_get_vertex_count(check_soft_body(L));
    Input values = argument(L, 2, name);
    if (values.type != LUA_TTABLE)
        raise_expected(values, "a flat array of numbers");
    if (lua_rawlen(L, 2) != 3 * (size_t)count)
        raise_input(values, "must have 3 numbers for each of the %u nodes, got %zu numbers", count,
                    (size_t)lua_rawlen(L, 2));
    Vec3 *vectors = push_scratch(L, count, sizeof *vectors);
    for (uint32_t i = 0; i < count; i++) {
        vectors[i] = push_flat_vector(&values, 3 * i, limit);
        lua_pop(L, 3);
    }
    return vectors;
}

static int set_positions(lua_State *L) {
    const Vec3 *positions = read_node_vectors(L, "positions", MAX_COORDINATE);
    soft_body_set_positions(edit_soft_body(L), positions);
    return 0;
}

static int set_velocities(lua_State *L) {
    const Vec3 *velocities = read_node_vectors(L, "velocities", MAX_SPEED);
    soft_body_set_velocities(edit_soft_body(L), velocities);
    return 0;
}

static int cast_ray(lua_State *L) {
    check_soft_body(L);
    Ray ray = read_ray(L);
    const SoftBody *body = check_soft_body(L);
    ray = check_ray(L, body->entity.world, ray);
    SoftRayHit hit;
    if (!soft_body_cast_ray(body, &ray, &hit)) {
        lua_pushnil(L);
        return 1;
    }
    uint32_t vertex = body->model->mesh.node_vertices[hit.node];
    lua_createtable(L, 0, 4);
    put_number(L, KEY_fraction, hit.fraction);
    put_vector(L, KEY_point, vec3_add_scaled(ray.origin, ray.translation, hit.fraction));
    put_vector(L, KEY_normal, hit.normal);
    put_integer(L, KEY_node, vertex + 1);
    return 1;
}

static int return_mesh(lua_State *L, bool (*copy)(const SoftBody *body, Mesh *mesh, Error *error)) {
    Mesh *mesh = push_mesh_guard(L);
    int guard = lua_gettop(L);
    Error error;
    if (!copy(check_soft_body(L), mesh, &error))
        raise_failure(L, &error);
    push_mesh(L, mesh);
    release_guard(L, guard);
    return 1;
}

static int get_surface_mesh(lua_State *L) {
    return return_mesh(L, soft_body_build_surface_mesh);
}

static int get_visual_mesh(lua_State *L) {
    return return_mesh(L, soft_body_build_visual_mesh);
}

static int get_geometry(lua_State *L) {
    check_soft_body(L);
    Geometry **geometry = push_geometry_handle(L);
    *geometry = geometry_retain(check_soft_body(L)->geometry);
    return 1;
}

typedef ARRAY(EntityId) EntityIds;

static void release_ids(void *ids) {
    array_free((EntityIds *)ids);
}

static int get_soft_bodies(lua_State *L) {
    check_world(L, 1);
    EntityIds *ids = push_guard(L, sizeof *ids, release_ids);
    int guard = lua_gettop(L);
    for (const SoftBody *body = world_get_first_soft_body(check_world(L, 1)); body; body = soft_body_get_next(body)) {
        if (!array_push(ids, body->entity.id))
            raise_error(L, "not enough memory");
    }
    push_entities(L, 1, ENTITY_SOFT_BODY, ids->items, ids->count);
    release_guard(L, guard);
    return 1;
}

static const char *get_label(const Entity *entity) {
    GeometryKind kind = ((const SoftBody *)entity)->geometry->def.kind;
    return kind == GEOMETRY_POLYLINE ? "rod" : kind == GEOMETRY_MESH ? "shell" : "volume";
}

static void format_details(const Entity *entity, char *text, size_t size) {
    snprintf(text, size, "(%u nodes)", soft_body_get_vertex_count((const SoftBody *)entity));
}

void open_soft_body(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"is_valid", entity_is_valid},
                                       {"get_world", entity_get_world},
                                       {"destroy", destroy},
                                       {"pin", pin},
                                       {"unpin", unpin},
                                       {"attach", attach},
                                       {"apply_force", apply_force},
                                       {"get_geometry", get_geometry},
                                       {"get_positions", get_positions},
                                       {"set_positions", set_positions},
                                       {"get_velocities", get_velocities},
                                       {"set_velocities", set_velocities},
                                       {"set_wind", set_wind},
                                       {"is_awake", is_awake},
                                       {"cast_ray", cast_ray},
                                       {"get_surface_mesh", get_surface_mesh},
                                       {"get_visual_mesh", get_visual_mesh},
                                       {nullptr, nullptr}};
    static const EntityText TEXT = {get_label, format_details};
    set_entity_text(L, ENTITY_SOFT_BODY, &TEXT);
    add_methods(L, NAMESPACE_SOFT_BODY, METHODS);
    add_method(L, NAMESPACE_WORLD, "create_soft_body", create_soft_body);
    add_method(L, NAMESPACE_WORLD, "get_soft_bodies", get_soft_bodies);
}
