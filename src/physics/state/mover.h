/* The state of a mover. physics/mover/mover.h creates and moves movers. */
#ifndef PHYSICS_STATE_MOVER_H
#define PHYSICS_STATE_MOVER_H

#include "physics/state/world.h"

constexpr uint32_t MAX_MOVER_HITS = 16;

/* A walkable surface. If the capsule rests on the edge of a step, this is the top surface of the step. */
typedef struct GroundContact {
    EntityId slot; /* zeroed for none */
    Vec3 point, normal;
} GroundContact;

/* A wall or ceiling that the last move hit. */
typedef struct MoverContact {
    EntityId slot;
    Vec3 normal;
} MoverContact;

/* Valid only from movers_before_substep to movers_after_substep, so serialized worlds omit it. */
typedef struct MoverScratch {
    Vec3 start_position;
    bool follows_ground;
    uint32_t next_candidate; /* entity index, in the list of movers near one kinematic object */

    /* The dynamic body that has the mover's mass added to it, or 0, and that body's own values. */
    uint32_t loaded_object;
    double inverse_mass;
    Vec3 inverse_inertia, linear_velocity;
} MoverScratch;

/* It is freed with its object. */
typedef struct Mover {
    Entity entity;
    uint32_t object;         /* entity index; the object's origin is the lowest point of the capsule */
    uint32_t next, previous; /* entity indices, in the list from World.first_mover */
    EntityId slot;           /* of the capsule, which scripts can destroy */
    Filter filter;           /* the last known filter of `slot` */
    double radius, total_height;
    double step_height, snap_distance;
    double min_ground_normal_y; /* the cosine of max_slope */
    double mass, max_push_force;

    Vec3 position; /* the last committed position; if the object is elsewhere, a script has teleported it */
    GroundContact ground;
    Transform ground_transform; /* of the ground object, when the mover last followed it */
    double weight_fraction;     /* of its weight that a dynamic ground supports: 1 at rest, 0 in free fall */
    bool dropping;              /* a drop-through has not yet left the one-way shape */
    bool was_teleported;        /* a script has set `position`, and nothing has moved the capsule since */

    double last_move_time;
    double push_duration; /* the remaining time for which the mover pushes the dynamic bodies in `contacts` */
    Vec3 push_velocity;
    uint32_t contact_count;
    MoverContact contacts[MAX_MOVER_HITS];

    MoverScratch scratch;
} Mover;

static inline Mover *world_get_mover(const World *world, uint32_t index) {
    return (Mover *)world_get_entity(world, index);
}

static inline Object *mover_get_object(const Mover *mover) {
    return world_get_object(mover->entity.world, mover->object);
}

/* nullptr for a null or dead id. */
static inline Slot *world_find_slot(const World *world, EntityId id) {
    return (Slot *)entity_find(&world->entities, id);
}

/* Whether `slot`, of `object`, is the capsule of a mover. */
static inline bool is_mover_capsule(const Object *object, const Slot *slot) {
    return object->mover &&
           world_find_slot(slot->entity.world, world_get_mover(slot->entity.world, object->mover)->slot) == slot;
}

/* Whether `object` is a mover whose mass `body` carries in this substep. The solver must then skip their contacts,
 * since the kinematic capsule would block a body that rises. */
static inline bool is_mover_carried_by(const Object *object, const Object *body) {
    return object->mover &&
           world_get_mover(object->entity.world, object->mover)->scratch.loaded_object == body->entity.id.index;
}

/* Links the registered `mover` to `object`, and inserts it at the head of the world's list. */
void mover_attach(Mover *mover, Object *object);

/* Frees the mover of `object`, if it has one. For object_destroy. */
void object_free_mover(Object *object);

#endif
