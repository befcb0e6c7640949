#include "physics/soft_body/soft_body.h"

#include "base/limits.h"
#include "physics/body/motion.h"
#include "physics/soft_body/solver/soft_sleep.h"
#include "physics/state/planar.h"
#include "physics/state/sleep.h"

/* In metres. */
constexpr double DEFAULT_RADIUS = 0.01;
constexpr double DEFAULT_ROD_BENDING = 0.25;
constexpr double DEFAULT_SHELL_BENDING = 0.05;

SoftBodyDef make_soft_body_def() {
    ShapeProperties properties = make_default_properties();
    return (SoftBodyDef){
        .transform = transform_identity(),
        .material = {
            .stiffness = 1, .bending = -1, .friction = properties.material.friction, .filter = properties.filter}};
}

bool soft_body_check_geometry(const World *world, const Geometry *geometry, Error *error) {
    GeometryKind kind = geometry->def.kind;
    const Mesh *mesh = &geometry->def.mesh;
    const char *name = get_kind_traits(kind)->name;
    if (world->settings.planar && kind != GEOMETRY_POLYLINE && kind != GEOMETRY_MESH)
        return fail(error, "a soft body in a planar world takes a polyline (a rod) or a mesh (a shell), got a %s",
                    name);
    if (kind != GEOMETRY_POLYLINE && kind != GEOMETRY_MESH && kind != GEOMETRY_TET_MESH)
        return fail(error, "a soft body takes a polyline (a rod), a mesh (a shell) or a tet_mesh (a volume), got a %s",
                    name);
    if (mesh->vertex_count > MAX_SOFT_VERTICES)
        return fail(error, "a soft body takes at most %d vertices, got %u", MAX_SOFT_VERTICES, mesh->vertex_count);
    if (mesh->element_count > MAX_SOFT_ELEMENTS)
        return fail(error, "a soft body takes at most %d elements, got %u", MAX_SOFT_ELEMENTS, mesh->element_count);
    return true;
}

static bool init_nodes(SoftBody *body, const World *world, Transform pose, Error *error) {
    const SoftMesh *mesh = &body->model->mesh;
    if (!array_reserve(&body->nodes, mesh->node_count))
        return fail_memory(error);
    for (uint32_t i = 0; i < mesh->node_count; i++) {
        Vec3 position = transform_point(pose, mesh->rest_positions[i]);
        uint32_t number = mesh->node_vertices[i] + 1;
        if (!vec3_within(position, MAX_COORDINATE))
            return fail(error, "vertex %u must lie within %g of the origin", number, MAX_COORDINATE);
        if (world->settings.planar && fabs(position.z) > 1e-6 * (1 + vec3_length(mesh->rest_positions[i])))
            return fail(error, "vertex %u must lie in the plane of a planar world, got z = %g", number, position.z);
        array_append(&body->nodes,
                     ((SoftNode){.position = project_linear(world, position), .allowed_overlap = NOT_TOUCHING}));
    }
    return true;
}

static SoftMaterial resolve_defaults(SoftMaterial material, const SoftMesh *mesh, double metre) {
    if (material.mass == 0)
        material.mass = mesh->measure > 0 ? clamp(mesh->measure, MIN_MASS, MAX_MASS) : 1;
    if (material.radius == 0)
        material.radius = max_double(min_double(mesh->mean_link_length / 4, DEFAULT_RADIUS * metre), MIN_SIZE);
    if (material.bending < 0)
        material.bending = (mesh->kind == SOFT_ROD ? DEFAULT_ROD_BENDING : DEFAULT_SHELL_BENDING) * metre;
    return material;
}

static ListLink *get_link(const void *world, uint32_t index) {
    SoftBody *body = world_get_soft_body(world, index);
    entity_mark_modified_unlogged(&body->entity);
    return &body->link;
}

void soft_body_free_contents(SoftBody *body) {
    array_free(&body->nodes);
    array_free(&body->forces);
    geometry_release(body->geometry);
    soft_model_release(body->model);
}

void soft_body_add_to_world(SoftBody *body) {
    World *world = body->entity.world;
    list_insert(world, get_link, &world->first_soft_body, world->last_soft_body, body->entity.id.index);
    world->last_soft_body = body->entity.id.index;
    world->soft_bytes += body->model->byte_count;
}

SoftBody *soft_body_create(World *world, const SoftBodyDef *def, Error *error) {
    if (!soft_body_check_geometry(world, def->geometry, error))
        return nullptr;
    SoftBody draft = {.rotation = def->transform.q,
                      .is_awake = true,
                      .geometry = geometry_retain(def->geometry),
                      .model = soft_model_create(def->geometry, error)};
    if (!draft.model || !init_nodes(&draft, world, def->transform, error)) {
        soft_body_free_contents(&draft);
        return nullptr;
    }
    SoftBody *body = entity_reserve(world, 1) ? entity_allocate(world, ENTITY_SOFT_BODY, sizeof *body) : nullptr;
    if (!body) {
        soft_body_free_contents(&draft);
        fail_memory(error);
        return nullptr;
    }
    *body = draft;
    body->material = resolve_defaults(def->material, &body->model->mesh, world->metre);
    for (uint32_t i = 0; i < def->pinned_count; i++)
        body->nodes.items[soft_body_get_vertex_node(body, def->pinned_vertices[i])].is_pinned = true;
    entity_register(world, &body->entity, ENTITY_SOFT_BODY);
    soft_body_add_to_world(body);
    return body;
}

void soft_body_destroy(SoftBody *body) {
    World *world = body->entity.world;
    soft_body_wake_neighbours(body);
    if (!body->link.next)
        world->last_soft_body = body->link.previous;
    list_remove(world, get_link, &world->first_soft_body, body->entity.id.index);
    world->soft_bytes -= body->model->byte_count;
    entity_release_id(&body->entity);
    soft_body_free_contents(body);
    entity_free(world, ENTITY_SOFT_BODY, body);
}

void soft_body_unpin(SoftBody *body, uint32_t node_index) {
    SoftNode *node = &body->nodes.items[node_index];
    Object *object = soft_node_get_object(body->entity.world, node);
    if (object && object->type == OBJECT_DYNAMIC)
        object_wake(object);
    node->position = soft_body_get_position(body, node_index);
    node->object = (EntityId){};
    node->anchor_stretch = vec3_zero();
    node->anchor_load = 0;
    node->is_pinned = false;
    soft_body_wake(body);
}

void soft_body_pin(SoftBody *body, uint32_t node_index) {
    soft_body_unpin(body, node_index);
    body->nodes.items[node_index].is_pinned = true;
    body->nodes.items[node_index].velocity = vec3_zero();
}

void soft_body_attach(SoftBody *body, uint32_t node_index, Object *object) {
    soft_body_unpin(body, node_index);
    SoftNode *node = &body->nodes.items[node_index];
    node->object = object->entity.id;
    body->has_anchors = true;
    node->local_anchor = untransform_point(object->transform, node->position);
}

void soft_body_set_positions(SoftBody *body, const Vec3 *positions) {
    const World *world = body->entity.world;
    soft_body_wake_neighbours(body);
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        SoftNode *node = &body->nodes.items[i];
        if (!soft_node_get_object(world, node))
            node->position = project_linear(world, positions[body->model->mesh.node_vertices[i]]);
        node->allowed_overlap = NOT_TOUCHING;
    }
    soft_body_wake(body);
}

void soft_body_set_velocities(SoftBody *body, const Vec3 *velocities) {
    for (uint32_t i = 0; i < body->nodes.count; i++)
        if (!body->nodes.items[i].is_pinned)
            body->nodes.items[i].velocity =
                clamp_linear_velocity(body->entity.world, velocities[body->model->mesh.node_vertices[i]]);
    soft_body_wake(body);
}

void soft_body_set_wind(SoftBody *body, const Vec3 *velocity) {
    Vec3 wind = velocity ? project_linear(body->entity.world, *velocity) : vec3_zero();
    if (body->has_wind == (velocity != nullptr) && vec3_equal(wind, body->wind))
        return;
    body->has_wind = velocity != nullptr;
    body->wind = wind;
    soft_body_wake(body);
}
