/* The steps by which slots are added to and removed from an object, for slot.c and object.c. The steps that can fail
 * come first. */
#ifndef PHYSICS_BODY_COMPOUND_EDIT_H
#define PHYSICS_BODY_COMPOUND_EDIT_H

#include "physics/body/slot.h"

static inline bool fail_child_transform(Error *error) {
    return fail(error, "a non-compound object has no child transform: create it with shapes = { ... }");
}

/* Checks that `def` is valid on `object` with this `type` and `scale`, and sets `shape` to its collision shape, which
 * borrows from def->geometry. */
bool slot_def_init_shape(const Object *object, ObjectType type, Vec3 scale, const SlotDef *def, Shape *shape,
                         Error *error);

/* Allocates a slot for `object` that is not yet part of it. */
Slot *slot_build(const Object *object, const SlotDef *def, Error *error);
void slot_free(Slot *slot);

/* Ensures capacity for `extra` more slots, in the object and in its world. */
[[nodiscard]] bool object_reserve_slots(Object *object, uint32_t extra);

/* These add an object or a slot to the counts that depend on its type or properties. A `sign` of -1 subtracts it. */
void object_update_world_counts(const Object *object, int sign);
void object_update_slot_counts(Object *object, const Slot *slot, int sign);

/* Registers a slot from slot_build and appends it to `object`. */
void object_append_slot(Object *object, Slot *slot);

/* Ends the slot's contacts, releases its id and frees it. The caller has removed it from the object's slot array and
 * BVH, or is destroying the object. */
void object_release_slot(Object *object, Slot *slot);

/* Gives a slot a new `shape`, unless that is nullptr, and new `properties`, and updates its contacts. After a change of
 * shape or density, call object_finish_shape_edit. */
void slot_assign(Slot *slot, const Shape *shape, const ShapeProperties *properties);

/* Updates the mass and bounds after slots have changed, and wakes the object. */
void object_finish_shape_edit(Object *object, bool update_mass);

#endif
