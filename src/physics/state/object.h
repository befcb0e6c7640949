/* The state of a collision object. physics/body/object.h creates, edits and destroys objects. */
#ifndef PHYSICS_STATE_OBJECT_H
#define PHYSICS_STATE_OBJECT_H

#include "physics/state/proxy/proxy.h"
#include "physics/state/slot.h"

typedef enum ObjectType : uint8_t { OBJECT_DYNAMIC, OBJECT_STATIC, OBJECT_KINEMATIC, OBJECT_TRIGGER } ObjectType;

/* Bullet's activation states. A script can store any other value, which acts as ACTIVE_TAG. */
enum { ACTIVE_TAG = 1, ISLAND_SLEEPING, WANTS_DEACTIVATION, DISABLE_DEACTIVATION, DISABLE_SIMULATION };

/* Bullet's bits of Tuning.flags. Any of the last three enables the gyroscopic term. */
enum {
    DISABLE_WORLD_GRAVITY = 1,
    GYROSCOPIC_EXPLICIT = 2,
    GYROSCOPIC_IMPLICIT_WORLD = 4,
    GYROSCOPIC_IMPLICIT_BODY = 8
};

/* A linear search of this many slots is faster than a BVH. */
constexpr uint32_t MAX_UNINDEXED_SLOTS = 8;

typedef enum ObjectList {
    LIST_AWAKE,  /* dynamic and kinematic objects that the step moves */
    LIST_DIRTY,  /* created, teleported or edited since the last substep */
    LIST_FORCED, /* with a force, torque or deferred impulse */
    LIST_COUNT
} ObjectList;

/* Set by physics/body/mass.h. An object that is not dynamic has no mass, and rotates about its origin. */
typedef struct Mass {
    double inverse;        /* 0 unless the object is dynamic */
    Vec3 inverse_inertia;  /* along the principal axes */
    Transform frame;       /* the centre of mass and the principal axes, in the object's frame */
    double total;          /* the mass that the object has when it is dynamic */
    double stable_inertia; /* the least moment of inertia that the solver uses: see physics/solver/bodies.c */
    bool total_is_fixed, center_is_fixed;
} Mass;

/* Values whose change has no side effects: the binding writes these fields directly. */
typedef struct Tuning {
    double linear_damping, angular_damping;
    double linear_sleeping_threshold, angular_sleeping_threshold;
    double deactivation_time;
    int32_t flags;
    double ccd_motion_threshold; /* if positive, a longer motion is swept even where the default would not sweep it */
    double ccd_swept_sphere_radius;
    double contact_processing_threshold; /* contact points with a larger separation are not solved */
} Tuning;

/* An element of Object.slots: see physics/state/compound/slot_array.h. */
typedef struct SlotEntry {
    uint32_t slot; /* entity index, or 0 for a tombstone */
    uint32_t tombstone_count;
} SlotEntry;

struct Object {
    /* Read by queries and, with the next group, by the step for each awake body. */
    Entity entity;
    ObjectType type;
    bool compound, enabled;
    bool has_explicit_inertia;
    int32_t activation;
    uint32_t mover; /* entity index of the mover whose capsule it is, or 0 */
    uint32_t slot_count;
    uint32_t first_slot; /* entity index of slot 0 */
    struct CompoundBvh
        *compound_bvh;   /* owned cache; nullptr unless the object has had over MAX_UNINDEXED_SLOTS slots */
    Transform transform; /* of the object's origin */

    Vec3 center; /* of mass, in the world frame */
    Vec3 linear_velocity, angular_velocity;
    Mass mass;
    double bounding_radius;   /* about the centre of mass */
    double rotational_radius; /* the same, but 0 for a sphere or circle, which rotation does not move */
    double inner_radius;      /* of its thinnest slot */
    Vec3 gravity;
    Vec3 force, torque;
    Vec3 linear_factor, angular_factor;
    uint32_t first_joint_edge; /* see physics/state/joint.h */
    uint32_t trigger_count, reporting_count,
        unbounded_count;  /* slots that are triggers, have contact events, are planes */
    uint32_t fluid_count; /* slots with that property */
    Tuning tuning;
    Transform rest;     /* the transform when tuning.deactivation_time started */
    Vec3 rest_velocity; /* and the linear velocity */
    Proxy proxy;
    Transform previous_transform; /* before the substep that made substep_count equal previous_substep */
    uint64_t previous_substep;    /* 0 after a teleport */

    /* Read by edits only. */
    uint32_t list_index[LIST_COUNT];    /* one-based; 0 where the object is not in the list */
    ARRAY(SlotEntry) slots;             /* empty while slot_count is below 2 */
    struct CompoundMass *compound_mass; /* owned; not nullptr exactly when compound_bvh is not */
    uint32_t vehicle;                   /* entity index of the vehicle whose chassis it is, or 0 */
    Vec3 scale;
    Vec3 explicit_inertia; /* principal moments from object_set_mass_properties, while has_explicit_inertia */
    Quat explicit_axes;
};

static inline Object *world_get_object(const World *world, uint32_t index) {
    return (Object *)world_get_entity(world, index);
}

static inline Object *slot_get_object(const Slot *slot) {
    return world_get_object(slot->entity.world, slot->object);
}

/* The entity index of slot `index`, in O(log n). The slow path of object_get_slot. */
uint32_t object_find_slot(const Object *object, uint32_t index);

static inline Slot *object_get_slot(const Object *object, uint32_t index) {
    uint32_t slot = index == 0                                  ? object->first_slot
                    : object->slots.count == object->slot_count ? object->slots.items[index].slot
                                                                : object_find_slot(object, index);
    return world_get_slot(object->entity.world, slot);
}

static inline Shape slot_get_world_shape(const Slot *slot) {
    const Object *object = slot_get_object(slot);
    Shape shape = slot->shape;
    shape.transform = slot->at_origin ? object->transform : transform_mul(object->transform, shape.transform);
    return shape;
}

/* Call in a substep, before it changes the object's transform. */
static inline void object_save_previous_transform(Object *object, uint64_t substep_count) {
    if (object->previous_substep != substep_count + 1)
        object->previous_transform = object->transform;
    object->previous_substep = substep_count + 1;
}

/* Whether the object is in the broad phase. Its leaf may still be deferred. */
static inline bool proxy_is_in_tree(const Object *object) {
    return object->enabled && object->slot_count > 0;
}

/* Whether the object's velocity moves it. */
static inline bool object_is_simulated(const Object *object) {
    return (object->type == OBJECT_DYNAMIC || object->type == OBJECT_KINEMATIC) &&
           object->activation != DISABLE_SIMULATION;
}

/* Whether contacts and constraints move it. */
static inline bool object_responds(const Object *object) {
    return object->type == OBJECT_DYNAMIC && object->activation != DISABLE_SIMULATION;
}

static inline Vec3 object_get_velocity_at(const Object *object, Vec3 offset) {
    return vec3_add(object->linear_velocity, vec3_cross(object->angular_velocity, offset));
}

/* The velocity of the object at the world position `point`. Zero unless the object is simulated. */
static inline Vec3 object_get_point_velocity(const Object *object, Vec3 point) {
    return object_is_simulated(object) ? object_get_velocity_at(object, vec3_sub(point, object->center)) : vec3_zero();
}

/* From gravity and the applied force. Zero unless the object responds. */
static inline Vec3 object_get_acceleration(const Object *object) {
    return object_responds(object)
               ? vec3_add_scaled(vec3_mul(object->gravity, object->linear_factor), object->force, object->mass.inverse)
               : vec3_zero();
}

static inline bool object_has_triggers(const Object *object) {
    return object->trigger_count > 0 || object->type == OBJECT_TRIGGER;
}

static inline bool slot_is_trigger(const Slot *slot) {
    return slot->properties.trigger || slot_get_object(slot)->type == OBJECT_TRIGGER;
}

#endif
