/* The mass, centre of mass and inertia of objects. */
#ifndef PHYSICS_BODY_MASS_H
#define PHYSICS_BODY_MASS_H

#include "physics/state/object.h"

/* Computes them from the shapes, keeping a fixed total or centre and an explicit inertia, and wakes the object. */
void object_refresh_mass(Object *object);

/* The same after a shape edit, which discards an explicit inertia. */
void object_update_mass(Object *object);

/* These two are for dynamic objects, and fix the total. `inertia` has the principal moments, about the object's axes
 * rotated by `axes`; a moment of 0 locks its axis. */
void object_set_mass(Object *object, double mass);
void object_set_mass_properties(Object *object, double mass, Vec3 inertia, Quat axes);

/* 0 unless the object is dynamic. */
static inline double object_get_mass(const Object *object) {
    return object->type == OBJECT_DYNAMIC ? object->mass.total : 0;
}

/* The diagonal in the object's axes. */
Vec3 object_get_local_inertia(const Object *object);

/* In world axes, without the angular factor. */
Mat3 object_get_inverse_inertia(const Object *object);

#endif
