/* The Bullet shapes of slots and objects, for C++ hosts. They are a cache outside snapshots: an edit does not touch
 * them, and each getter first brings them up to date. A getter returns nullptr on allocation failure. */
#ifndef PHYSICS_STATE_NATIVE_SHAPES_H
#define PHYSICS_STATE_NATIVE_SHAPES_H

#include "physics/state/world.h"
#include "shim/shape.h"

/* In scaled dimensions, without shape_get_native_transform. An unscaled slot returns the shape of its geometry. */
NativeShape *slot_get_native_shape(const Slot *slot);

/* In the object's frame: a btCompoundShape with one child for each slot. A non-compound object whose slot has the
 * identity as its native transform returns that slot's shape. */
NativeShape *object_get_native_shape(const Object *object);

/* Frees what the getters have cached for the object with the entity index `index`. */
void world_free_native_object(World *world, uint32_t index);

/* The same for all objects. */
void world_free_native_objects(World *world);

#endif
