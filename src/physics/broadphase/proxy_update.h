/* Keeps the bounds of an object's proxy up to date. Bounds change at once; physics/state/proxy/proxy_tree.h defers the
 * BVH.
 */
#ifndef PHYSICS_BROADPHASE_PROXY_UPDATE_H
#define PHYSICS_BROADPHASE_PROXY_UPDATE_H

#include "physics/state/proxy/proxy_tree.h"

/* Recomputes proxy.bounds after a move by `translation`. Returns whether fat_bounds changed, because the object has
 * left them or is much smaller than they are; the caller then moves the leaf. Writes only to object->proxy. */
bool proxy_fit_bounds(Object *object, Vec3 translation);

/* Call after an object is created, teleported, enabled or disabled. */
void broadphase_refresh(Object *object);

/* For an edit of slots, which affects only the pairs near them: call the first with each slot before and after it
 * changes, and then the second. */
void broadphase_mark_slot(Object *object, const Slot *slot);
void broadphase_refresh_slots(Object *object);

/* Marks the object dirty, so the next substep reruns the narrow phase on all of its pairs. */
void broadphase_mark_dirty(Object *object);

/* Grows fat_bounds, if necessary, to contain a coming move by `translation`. Returns whether they
 * changed. */
bool broadphase_expect(Object *object, Vec3 translation);

/* Removes the object from the broad phase, which ends its contacts and wakes the bodies that it touched. */
void broadphase_remove(Object *object);

#endif
