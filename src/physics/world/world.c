#include "physics/state/world.h"

#include "physics/body/motion.h"
#include "physics/body/object.h"
#include "physics/joint/constraint.h"
#include "physics/soft_body/soft_body.h"
#include "physics/state/contact_store.h"
#include "physics/state/native_shapes.h"
#include "physics/state/planar.h"
#include "physics/state/sleep.h"
#include "physics/state/workspace.h"
#include "physics/world/snapshot/snapshot.h"

/* In metres. */
#define CONTACT_MARGIN 0.02
#define SLOP 0.002

#define EARTH_GRAVITY 10.0 /* in metres a second squared */

WorldDef make_world_def() {
    return (WorldDef){
        .gravity = {0, -10, 0}, .scale = 1, .time_step = 1.0 / 60, .solver_iterations = 10, .hit_threshold = 1};
}

/* Many games keep a small scale with bodies and gravity in metres. Tolerances that are too fine do little harm and
 * coarse ones much, so they grow only as far as gravity bears the scale out. */
void world_update_tolerances(World *world) {
    world->metre =
        min_double(1 / world->settings.scale, max_double(vec3_length(world->settings.gravity) / EARTH_GRAVITY, 1));
    world->contact_margin = CONTACT_MARGIN * world->metre;
    world->slop = SLOP * world->metre;
}

World *world_create(const WorldDef *def, Error *error) {
    World *world = calloc(1, sizeof *world);
    if (!world) {
        fail_memory(error);
        return nullptr;
    }
    world->settings = *def;
    world->settings.gravity = project_linear(world, def->gravity);
    world_update_tolerances(world);
    world->workspace = workspace_create();
    if (world->workspace && entity_table_init(&world->entities))
        return world;
    world_destroy(world);
    fail_memory(error);
    return nullptr;
}

void world_destroy(World *world) {
    world_free_snapshots(world);
    for (uint32_t i = 1; i < world->entities.records.count; i++) {
        Entity *entity = world_get_entity(world, i);
        if (entity && entity_get_kind(entity) == ENTITY_CONSTRAINT)
            constraint_destroy((Constraint *)entity);
        else if (entity && entity_get_kind(entity) == ENTITY_SOFT_BODY)
            soft_body_free_contents((SoftBody *)entity);
    }
    /* With the trees gone, objects need not leave them one by one. */
    for (int i = 0; i < LAYER_COUNT; i++)
        bvh_free(&world->trees[i]);
    uint32_t cursor = 0;
    for (Object *object; (object = world_next_object(world, &cursor));) {
        object->proxy.layer = LAYER_NONE;
        object_destroy(object);
    }
    for (int i = 0; i < LIST_COUNT; i++)
        array_free(&world->lists[i]);
    array_free(&world->events.list);
    array_free(&world->step_forces);
    array_free(&world->deferred_impulses);
    world_free_native_objects(world);
    entity_table_free(&world->entities);
    contact_store_free(&world->contacts);
    workspace_destroy(world->workspace);
    free(world);
}

void world_set_gravity(World *world, Vec3 gravity) {
    gravity = world->settings.gravity = project_linear(world, gravity);
    world_update_tolerances(world);
    uint32_t cursor = 0;
    for (Object *object; (object = world_next_object(world, &cursor));)
        if (!(object->tuning.flags & DISABLE_WORLD_GRAVITY) && !vec3_equal(object->gravity, gravity))
            object_set_gravity(object, gravity);
}

size_t world_bytes(const World *world) {
    enum { EMPTY_WORLD = 6000, PER_OBJECT = 200, PER_PAIR = 600 }; /* trees, lists, contacts and solver rows */
    return EMPTY_WORLD + world->object_count * (sizeof(Object) + PER_OBJECT) + world->slot_count * sizeof(Slot) +
           (size_t)world->contacts.pairs.count * PER_PAIR + world->soft_bytes + world_count_snapshot_bytes(world);
}
