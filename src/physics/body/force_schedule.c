#include "physics/body/force_schedule.h"

#include "physics/body/motion.h"

bool forces_reserve(World *world) {
    size_t count = world->lists[LIST_FORCED].count;
    return array_reserve(&world->step_forces, count) &&
           array_reserve(&world->deferred_impulses, count + world->deferred_impulses.count);
}

/* Moves the accumulators of the objects in LIST_FORCED to `records`, and returns their number. */
static uint32_t take_accumulators(World *world, ForceRecord *records) {
    uint32_t count = world->lists[LIST_FORCED].count;
    for (uint32_t i = 0; i < count; i++) {
        const Object *object = world_get_listed_object(world, LIST_FORCED, i);
        records[i] = (ForceRecord){object->entity.id, object->force, object->torque};
    }
    forces_end_substep(world);
    return count;
}

static void add_to_accumulators(World *world, const ForceRecord *records, uint32_t count, double scale) {
    for (uint32_t i = 0; i < count; i++) {
        Object *object = (Object *)entity_find(&world->entities, records[i].object);
        if (!object || !object->enabled || object->type != OBJECT_DYNAMIC)
            continue;
        object->force = vec3_add_scaled(object->force, records[i].linear, scale);
        object->torque = vec3_add_scaled(object->torque, records[i].angular, scale);
        object_add_to_list(object, LIST_FORCED);
    }
}

void forces_begin_step(World *world) {
    world->step_forces.count = take_accumulators(world, world->step_forces.items);
}

static void add_deferred_impulses(World *world, double scale) {
    add_to_accumulators(world, world->deferred_impulses.items, world->deferred_impulses.count, scale);
    world->deferred_impulses.count = 0;
}

void forces_begin_substep(World *world, double fraction) {
    add_to_accumulators(world, world->step_forces.items, world->step_forces.count, fraction);
    add_deferred_impulses(world, 1 / world->settings.time_step);
}

void forces_end_substep(World *world) {
    while (world->lists[LIST_FORCED].count)
        object_clear_forces(world_get_listed_object(world, LIST_FORCED, world->lists[LIST_FORCED].count - 1));
}

/* The accumulators merge the new impulses with those of earlier steps that ran no substep. */
void forces_end_step(World *world, double unsimulated_time) {
    if (unsimulated_time == 0 || world->step_forces.count == 0)
        return;
    add_deferred_impulses(world, 1);
    add_to_accumulators(world, world->step_forces.items, world->step_forces.count, unsimulated_time);
    world->deferred_impulses.count = take_accumulators(world, world->deferred_impulses.items);
}
