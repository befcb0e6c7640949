/* Creating, editing and destroying collision objects. Callers check that values are finite and within base/limits.h,
 * and that the world is not stepping. In a planar world, setters project their values onto the plane. */
#ifndef PHYSICS_BODY_OBJECT_H
#define PHYSICS_BODY_OBJECT_H

#include "physics/body/slot.h"

typedef struct ObjectDef {
    ObjectType type;
    bool compound, enabled;
    bool has_center_of_mass, has_inertia, has_gravity;
    int32_t activation; /* 0 for the default of the type */
    Transform transform;
    Vec3 scale;
    Vec3 linear_velocity, angular_velocity;
    Vec3 linear_factor, angular_factor;
    Vec3 gravity;
    Tuning
        tuning; /* NAN in linear_sleeping_threshold or contact_processing_threshold: the default at the world's scale */
    double mass;         /* 0: computed from the shapes */
    Vec3 center_of_mass; /* unscaled */
    Vec3 inertia;        /* principal moments; requires `mass` */
    Quat inertia_rotation;
    const SlotDef *slots; /* exactly one, at the origin, unless `compound` */
    uint32_t slot_count;
} ObjectDef;

/* A dynamic compound at the origin, with no slots. */
ObjectDef make_object_def();

/* Messages about one slot begin "shape <index>: ". */
Object *object_create(World *world, const ObjectDef *def, Error *error);

/* Creates `def` at each of `transforms` and fills `objects`, or creates nothing. */
bool object_create_batch(World *world, const ObjectDef *def, const Transform *transforms, uint32_t count,
                         Object **objects, Error *error);

void object_destroy(Object *object);

/* The definition of a copy of the object, without `slots`. */
ObjectDef object_get_def(const Object *object);

/* The definition of the object that detaching `slot` creates: a dynamic compound with the slot's world transform and
 * velocity, its object's scale and damping, and its fraction of a fixed mass. `entry` receives the one slot. */
ObjectDef slot_make_detached_def(const Slot *slot, SlotDef *entry);

/* Creates `def` and destroys `slot`, or does neither. An object with a fixed mass loses the slot's fraction of it. */
Object *slot_detach(Slot *slot, const ObjectDef *def, Error *error);

/* Disabling zeroes velocities and forces. */
void object_set_enabled(Object *object, bool enabled);
bool object_set_type(Object *object, ObjectType type, Error *error);
bool object_set_scale(Object *object, Vec3 scale, Error *error);

/* Fixes the centre of mass at `center`, in the unscaled frame. nullptr computes it from the shapes again. */
void object_set_center_of_mass(Object *object, const Vec3 *center);

/* Wakes the object and the bodies that rested on it. `pose` is within MAX_COORDINATE. */
void object_teleport(Object *object, Transform pose);

/* The same, but checks the position. */
bool object_set_transform(Object *object, Transform pose, Error *error);

#endif
