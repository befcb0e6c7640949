/* Membership of the world's object lists, and iteration over all objects. */
#include "physics/state/world.h"

bool world_reserve_lists(World *world, size_t object_count) {
    for (int list = 0; list < LIST_COUNT; list++)
        if (!array_reserve(&world->lists[list], object_count))
            return false;
    return true;
}

void object_add_to_list(Object *object, ObjectList list) {
    entity_mark_modified(&object->entity);
    if (object->list_index[list])
        return;
    World *world = object->entity.world;
    array_append(&world->lists[list], object->entity.id.index);
    object->list_index[list] = world->lists[list].count;
}

void object_remove_from_list(Object *object, ObjectList list) {
    if (list == LIST_AWAKE)
        entity_mark_modified(&object->entity);
    else
        entity_mark_modified_unlogged(&object->entity);
    uint32_t index = object->list_index[list];
    if (!index)
        return;
    World *world = object->entity.world;
    Object *last = world_get_object(world, world->lists[list].items[--world->lists[list].count]);
    world->lists[list].items[index - 1] = last->entity.id.index;
    last->list_index[list] = index;
    entity_mark_modified_unlogged(&last->entity);
    object->list_index[list] = 0;
}

Object *world_next_object(const World *world, uint32_t *cursor) {
    const EntityTable *table = &world->entities;
    while (*cursor < table->records.count) {
        uint32_t index = (*cursor)++;
        if (table->pointers[index] && table->records.items[index].kind == ENTITY_OBJECT)
            return world_get_object(world, index);
    }
    return nullptr;
}
