/* The ordered slots of an object. Removal leaves a tombstone, and a Fenwick tree over the tombstones converts between
 * slot indices and array positions in O(log n), so a removal does not renumber the later slots. */
#ifndef PHYSICS_STATE_COMPOUND_SLOT_ARRAY_H
#define PHYSICS_STATE_COMPOUND_SLOT_ARRAY_H

#include "physics/state/object.h"

/* Ensures that `extra` calls of slot_array_append need no allocation. */
[[nodiscard]] bool slot_array_reserve(Object *object, uint32_t extra);

/* `slot` is registered. Both update object->slot_count. */
void slot_array_append(Object *object, Slot *slot);
void slot_array_remove(Object *object, const Slot *slot);

#endif
