/* The state of a soft body. physics/soft_body/soft_body.h creates and edits soft bodies. */
#ifndef PHYSICS_STATE_SOFT_BODY_H
#define PHYSICS_STATE_SOFT_BODY_H

#include "base/list.h"
#include "physics/state/world.h"

/* SoftNode.allowed_overlap of a node without a contact. */
constexpr float NOT_TOUCHING = -1;

typedef struct SoftNode {
    Vec3 position, velocity;
    Vec3 sleep_position;   /* `position` when SoftBody.sleep_time started */
    Vec3 local_anchor;     /* in the frame of `object` */
    Vec3 anchor_stretch;   /* from the anchor to the node, as the last substep's load has left it */
    EntityId object;       /* that it is attached to; a null or dead id for none */
    float tension;         /* of the rod segment that starts at this node, over the body's mass */
    float anchor_load;     /* the force of the attachment, over the body's mass */
    float allowed_overlap; /* the penetration that its contacts had not yet begun to correct in the last substep */
    bool is_pinned;
} SoftNode;

/* See physics/soft_body/soft_forces.h. */
typedef struct NodeForce {
    Vec3 force;      /* applied by scripts since the last step or substep */
    Vec3 step_force; /* applied before the current step */
    Vec3 impulse;    /* that earlier steps have left for the next substep */
} NodeForce;

/* Fixed at creation. */
typedef struct SoftMaterial {
    double mass;
    double stiffness; /* from 0 to 1 */
    double damping;   /* the fraction of its velocity that a node loses in a second */
    double bending;   /* the bending length */
    double radius;
    double friction;
    Filter filter;
    bool self_collision;
} SoftMaterial;

typedef struct SoftBody {
    Entity entity;
    ListLink link; /* in the list from World.first_soft_body, which is in order of creation */
    SoftMaterial material;
    Quat rotation; /* of the geometry, at creation */
    Vec3 wind;
    bool has_wind;
    bool has_anchors; /* a node has ever been attached */
    bool is_awake;
    double sleep_time;

    /* Valid while it sleeps: see physics/soft_body/solver/soft_sleep.c. */
    Aabb sleep_bounds;
    uint64_t surroundings_hash;

    ARRAY(SoftNode) nodes;
    ARRAY(NodeForce) forces; /* one for each node, or empty while all are zero */
    Geometry *geometry;      /* retained */
    struct SoftModel *model; /* retained; derived from the geometry and `material` */
} SoftBody;

static inline SoftBody *world_get_soft_body(const World *world, uint32_t index) {
    return (SoftBody *)world_get_entity(world, index);
}

/* Both give nullptr at the end of the list. */
static inline SoftBody *world_get_first_soft_body(const World *world) {
    return world_get_soft_body(world, world->first_soft_body);
}
static inline SoftBody *soft_body_get_next(const SoftBody *body) {
    return world_get_soft_body(body->entity.world, body->link.next);
}

/* The object that `node` is attached to, or nullptr if there is none or it is disabled. */
static inline Object *soft_node_get_object(const World *world, const SoftNode *node) {
    Object *object = node->object.index ? (Object *)entity_find(&world->entities, node->object) : nullptr;
    return object && object->enabled ? object : nullptr;
}

/* In the world frame. An attached node is exactly at its anchor. */
static inline Vec3 soft_body_get_position(const SoftBody *body, uint32_t node_index) {
    const SoftNode *node = &body->nodes.items[node_index];
    const Object *object = soft_node_get_object(body->entity.world, node);
    return object ? transform_point(object->transform, node->local_anchor) : node->position;
}

#endif
