#include "physics/state/vehicle.h"

static ListLink *get_link(const void *world, uint32_t index) {
    return &world_get_vehicle(world, index)->link;
}

void vehicle_link(Vehicle *vehicle) {
    World *world = vehicle->entity.world;
    Object *chassis = vehicle_get_chassis(vehicle);
    chassis->vehicle = vehicle->entity.id.index;
    entity_mark_modified(&chassis->entity);
    list_insert(world, get_link, &world->first_vehicle, 0, chassis->vehicle);
}

void object_free_vehicle(Object *object) {
    World *world = object->entity.world;
    Vehicle *vehicle = world_get_vehicle(world, object->vehicle);
    if (!vehicle)
        return;
    list_remove(world, get_link, &world->first_vehicle, object->vehicle);
    object->vehicle = 0;
    entity_mark_modified(&object->entity);
    array_free(&vehicle->wheels);
    entity_release_id(&vehicle->entity);
    entity_free(world, ENTITY_VEHICLE, vehicle);
}
