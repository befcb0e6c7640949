#include "physics/soft_body/soft_body_schema.h"

#include "physics/soft_body/soft_body.h"
#include "physics/state/schema/common_schemas.h"

static void retain_model(void *model) {
    if (model)
        soft_model_retain(model);
}

static void release_model(void *model) {
    soft_model_release(model);
}

// clang-format off
#define SCHEMA_TYPE SoftNode
DEFINE_SCHEMA(SOFT_NODE_SCHEMA,
    {1, MEMBER(position), AS_POSITION},
    {2, MEMBER(velocity), AS_VELOCITY},
    {3, MEMBER(sleep_position), AS_POSITION},
    {4, MEMBER(local_anchor), AS_POSITION},
    {5, MEMBER(anchor_stretch), AS_POSITION},
    {6, MEMBER(object), AS_ID(ENTITY_OBJECT)},
    {7, MEMBER(tension), AS_FLOATS},
    {8, MEMBER(anchor_load), AS_FLOATS_IN(0, FLT_MAX)},
    {9, MEMBER(allowed_overlap), AS_FLOATS_IN(NOT_TOUCHING, FLT_MAX)},
    {10, MEMBER(is_pinned), AS_BOOL});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE NodeForce
DEFINE_SCHEMA(NODE_FORCE_SCHEMA,
    {1, MEMBER(force), AS_FINITE},
    {2, MEMBER(impulse), AS_FINITE},
    {0, MEMBER(step_force), AS_DERIVED});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE SoftBody
DEFINE_SCHEMA(SOFT_BODY_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(geometry), AS_GEOMETRY},
    {4, MEMBER(material.mass), AS_DOUBLES(MIN_MASS, MAX_MASS)},
    {5, MEMBER(material.stiffness), AS_DOUBLES(0, 1)},
    {6, MEMBER(material.damping), AS_DOUBLES(0, 1)},
    {7, MEMBER(material.bending), AS_DOUBLES(0, MAX_SIZE)},
    {8, MEMBER(material.radius), AS_DOUBLES(MIN_SIZE, MAX_SIZE)},
    {9, MEMBER(material.friction), AS_DOUBLES(0, MAX_COEFFICIENT)},
    {10, MEMBER(material.filter), AS_RECORD(Filter, FILTER_SCHEMA)},
    {11, MEMBER(material.self_collision), AS_BOOL},
    {12, MEMBER(rotation), AS_ROTATION},
    {13, MEMBER(wind), AS_VELOCITY},
    {14, MEMBER(has_wind), AS_BOOL},
    {15, MEMBER(has_anchors), AS_BOOL},
    {16, MEMBER(is_awake), AS_BOOL},
    {17, MEMBER(sleep_time), AS_NOT_NEGATIVE},
    {18, MEMBER(sleep_bounds), AS_POSITION},
    {19, MEMBER(surroundings_hash), AS_UNSIGNED(UINT64_MAX)},
    {20, ARRAY_MEMBER(nodes), AS_RECORD(SoftNode, SOFT_NODE_SCHEMA)},
    {21, ARRAY_MEMBER(forces), AS_RECORD(NodeForce, NODE_FORCE_SCHEMA)},
    {0, MEMBER(link), AS_DERIVED},
    {0, MEMBER(model), AS_SHARED(retain_model, release_model)});
#undef SCHEMA_TYPE
// clang-format on

static bool load_soft_body(Entity *entity, Error *error) {
    SoftBody *body = (SoftBody *)entity;
    if (!body->geometry)
        return fail(error, "the soft body has no geometry");
    if (!soft_body_check_geometry(entity->world, body->geometry, error))
        return false;
    body->model = soft_model_create(body->geometry, error);
    if (!body->model)
        return false;
    uint32_t count = body->model->mesh.node_count;
    if (body->nodes.count != count || (body->forces.count && body->forces.count != count))
        return fail(error, "the soft body has %u nodes and %u forces, but its geometry has %u nodes", body->nodes.count,
                    body->forces.count, count);
    soft_body_add_to_world(body);
    return true;
}

const EntityType SOFT_BODY_TYPE = {.schema = &SOFT_BODY_SCHEMA, .marks_changes = true, .load = load_soft_body};
