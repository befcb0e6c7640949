#include "physics/state/mover.h"

/* Sets the link to `index`'s predecessor. Does nothing for index 0. */
static void set_previous(World *world, uint32_t index, uint32_t previous) {
    Mover *mover = world_get_mover(world, index);
    if (mover) {
        mover->previous = previous;
        entity_mark_modified(&mover->entity);
    }
}

void mover_attach(Mover *mover, Object *object) {
    World *world = mover->entity.world;
    mover->object = object->entity.id.index;
    mover->next = world->first_mover;
    world->first_mover = object->mover = mover->entity.id.index;
    set_previous(world, mover->next, world->first_mover);
    entity_mark_modified(&object->entity);
}

void object_free_mover(Object *object) {
    World *world = object->entity.world;
    Mover *mover = world_get_mover(world, object->mover);
    if (!mover)
        return;
    Mover *previous = world_get_mover(world, mover->previous);
    if (previous) {
        previous->next = mover->next;
        entity_mark_modified(&previous->entity);
    } else {
        world->first_mover = mover->next;
    }
    set_previous(world, mover->next, mover->previous);
    object->mover = 0;
    entity_release_id(&mover->entity);
    entity_free(world, ENTITY_MOVER, mover);
}
