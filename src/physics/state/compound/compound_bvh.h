/* The bounds of an object's slots. A large compound keeps a BVH of them, with its running mass sums, so that the cost
 * of an edit is logarithmic in slot_count. */
#ifndef PHYSICS_STATE_COMPOUND_COMPOUND_BVH_H
#define PHYSICS_STATE_COMPOUND_COMPOUND_BVH_H

#include "physics/state/object.h"

typedef struct CompoundBvh {
    Bvh tree; /* in the object's frame; the items are the slots' entity indices */
} CompoundBvh;

/* Ensures capacity for `count` slots in total. Above MAX_UNINDEXED_SLOTS it creates compound_bvh and compound_mass. */
[[nodiscard]] bool compound_bvh_reserve(Object *object, uint32_t count);
void compound_bvh_free(Object *object);

/* Call the second before a change of the slot's shape or density, and the first after it. Both update the mass sums
 * too, and do nothing to a small object. */
void compound_bvh_add(Object *object, Slot *slot);
void compound_bvh_remove(Object *object, const Slot *slot);

/* Inserts the slot's leaf alone. */
void compound_bvh_insert_leaf(CompoundBvh *bvh, Slot *slot);

/* Conservative bounds of all slots with the object at `pose`. */
Aabb object_compute_loose_aabb(const Object *object, Transform pose);

/* Exact. For an object without slots, its origin. */
Aabb object_compute_aabb(const Object *object);

/* Ends every edit of the slots: flushes the BVH, and sets bounding_radius, rotational_radius and inner_radius. */
void object_update_radii(Object *object);

#endif
