/* Finds the slots of enabled objects by their fat bounds, in an order that depends on the shape of the trees. A visitor
 * must not change the world.
 *
 * The broadphase_ functions write nothing, so they can run on several threads, and need broadphase_flush to have been
 * called since the last edit. The world_ functions call it first. */
#ifndef PHYSICS_STATE_PROXY_BROADPHASE_QUERY_H
#define PHYSICS_STATE_PROXY_BROADPHASE_QUERY_H

#include "physics/state/proxy/proxy_tree.h"

/* These return false to stop the query, which then returns false too. */
typedef bool SlotVisitor(void *context, Slot *slot);
typedef bool ObjectVisitor(void *context, Object *object);

/* Returns the fraction beyond which no more slots are needed: at most `max_fraction`, and negative to stop. */
typedef double SlotCastVisitor(void *context, Slot *slot, double max_fraction);

/* `box` is in the world frame. */
bool broadphase_query_objects(const World *world, Aabb box, ObjectVisitor *visit, void *context);
bool broadphase_query_slots(const World *world, Aabb box, SlotVisitor *visit, void *context);
bool object_query_slots(const Object *object, Aabb box, SlotVisitor *visit, void *context);

/* `box` is in the object's frame, where it need not be enlarged for the object's rotation. */
bool object_query_local_slots(const Object *object, Aabb box, SlotVisitor *visit, void *context);

/* Visits, roughly nearest first, the slots that a box of `half_extents` may hit as its centre moves from `origin`. */
void broadphase_cast(const World *world, Vec3 origin, Vec3 translation, Vec3 half_extents, SlotCastVisitor *visit,
                     void *context);

static inline bool world_query_objects(World *world, Aabb box, ObjectVisitor *visit, void *context) {
    broadphase_flush(world);
    return broadphase_query_objects(world, box, visit, context);
}

static inline bool world_query_slots(World *world, Aabb box, SlotVisitor *visit, void *context) {
    broadphase_flush(world);
    return broadphase_query_slots(world, box, visit, context);
}

static inline void world_cast(World *world, Vec3 origin, Vec3 translation, Vec3 half_extents, SlotCastVisitor *visit,
                              void *context) {
    broadphase_flush(world);
    broadphase_cast(world, origin, translation, half_extents, visit, context);
}

#endif
