#include "physics/state/sleep.h"

#include "physics/state/contact_store.h"

void object_update_awake_list(Object *object) {
    bool can_move = object->type == OBJECT_DYNAMIC || object->type == OBJECT_KINEMATIC;
    bool is_listed = can_move && object->enabled && object_is_awake(object);
    if (is_listed == (object->list_index[LIST_AWAKE] != 0))
        return;
    if (is_listed)
        object_add_to_list(object, LIST_AWAKE);
    else
        object_remove_from_list(object, LIST_AWAKE);
    object_update_awake_pairs(object);
}

void object_wake(Object *object) {
    entity_mark_modified(&object->entity);
    object_set_activation(object, ACTIVE_TAG, false);
    object_restart_sleep_timer(object);
}

void object_wake_bodies_in_fluids(const Object *object, Aabb region) {
    if (!object->fluid_count)
        return;
    const World *world = object->entity.world;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge)) {
        Object *other = follow_pair_edge(world, edge);
        if (other->type == OBJECT_DYNAMIC && other->activation == ISLAND_SLEEPING &&
            aabb_overlaps(other->proxy.bounds, region))
            object_wake(other);
    }
}

void object_set_activation(Object *object, int32_t state, bool force) {
    bool is_pinned = object->activation == DISABLE_DEACTIVATION || object->activation == DISABLE_SIMULATION;
    if (state == object->activation || (is_pinned && !force))
        return;
    entity_mark_modified(&object->entity);
    object->activation = state;
    object_update_awake_list(object);
}
