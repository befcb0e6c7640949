/* Activation states. physics/solver/integrate.h decides when bodies sleep. */
#ifndef PHYSICS_STATE_SLEEP_H
#define PHYSICS_STATE_SLEEP_H

#include "physics/state/object.h"

static inline bool object_is_awake(const Object *object) {
    return object->activation != ISLAND_SLEEPING && object->activation != DISABLE_SIMULATION;
}

static inline void object_restart_sleep_timer(Object *object) {
    object->tuning.deactivation_time = 0;
    object->rest = object->transform;
    object->rest_velocity = object->linear_velocity;
    if (object->activation == WANTS_DEACTIVATION)
        object->activation = ACTIVE_TAG;
}

/* For any type of object. Keeps DISABLE_DEACTIVATION and DISABLE_SIMULATION. Its island follows in the next substep. */
void object_wake(Object *object);

/* If `object` has a fluid, wakes the sleeping dynamic bodies that are paired with it and overlap `region`. */
void object_wake_bodies_in_fluids(const Object *object, Aabb region);

/* Unless `force` is set, DISABLE_DEACTIVATION and DISABLE_SIMULATION stay. */
void object_set_activation(Object *object, int32_t state, bool force);

/* Adds the object to LIST_AWAKE or removes it, after a change of its type, activation state or `enabled`. */
void object_update_awake_list(Object *object);

#endif
