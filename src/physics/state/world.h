/* The state of a world, and the functions of physics/world. */
#ifndef PHYSICS_STATE_WORLD_H
#define PHYSICS_STATE_WORLD_H

#include "physics/state/contact.h"
#include "physics/state/events.h"
#include "physics/state/object.h"

typedef struct WorldDef {
    Vec3 gravity;
    double scale; /* metres in a script unit; it sets tolerances and defaults */
    double time_step;
    uint32_t max_substeps; /* 0 for no cap */
    uint32_t solver_iterations;
    double hit_threshold;
    bool planar;
} WorldDef;

/* Script callbacks inside a step. Each returns false to disable the contact. They may read and query the world. */
typedef struct StepHooks {
    bool (*filter)(void *context, Slot *a, Slot *b);
    bool (*pre_solve)(void *context, Slot *a, Slot *b, Vec3 point, Vec3 normal); /* the normal runs from a to b */
    void *context;
} StepHooks;

/* A force and a torque, or a linear and an angular impulse. */
typedef struct ForceRecord {
    EntityId object;
    Vec3 linear, angular;
} ForceRecord;

/* physics/world/snapshot/world_schema.c lists every member. */
struct World {
    EntityTable entities;
    bool stepping;
    bool is_substep_pending; /* while the substep callback runs */
    bool out_of_memory;      /* during this step */
    WorldDef settings;
    double metre;          /* one metre in script units, for tolerances */
    double contact_margin; /* contact points up to this separation are kept and solved */
    double slop;           /* shapes up to this separation count as touching */
    double remainder;      /* time not yet simulated */
    uint64_t substep_count;
    Bvh trees[LAYER_COUNT];            /* call broadphase_flush before searching them */
    ARRAY(uint32_t) lists[LIST_COUNT]; /* entity indices; each has capacity for all objects */
    uint32_t object_count, enabled_count, static_count;
    uint32_t plane_count; /* slots */
    size_t slot_count;
    uint32_t joint_count;
    size_t trigger_count; /* trigger objects, and slots with that property */
    size_t fluid_count;   /* slots with that property */
    ContactStore contacts;
    Events events;
    ARRAY(ForceRecord) step_forces, deferred_impulses; /* see physics/body/force_schedule.h */
    struct SnapshotStore *snapshots;                   /* nullptr while there are none */
    uint32_t first_mover;                              /* entity index of the newest mover, or 0 */
    uint32_t first_vehicle;                            /* likewise */
    const StepHooks *hooks;                            /* during a step */
    struct Workspace *workspace;
    uint32_t first_soft_body, last_soft_body; /* entity indices, or 0 */
    size_t soft_bytes;
    ARRAY(struct NativeObject *) native_objects; /* the cache of physics/state/native_shapes.h, by entity index */
};

static_assert(offsetof(World, entities) == 0, "world_get_entity_table casts a World to its EntityTable");

WorldDef make_world_def();
World *world_create(const WorldDef *def, Error *error);
void world_destroy(World *world);

/* Applies to every object without DISABLE_WORLD_GRAVITY, and wakes the dynamic ones whose gravity changes. */
void world_set_gravity(World *world, Vec3 gravity);

/* Sets `metre`, `contact_margin` and `slop` from the settings. */
void world_update_tolerances(World *world);

/* A step in progress. */
typedef struct StepPlan {
    uint32_t substep_count, finished_count;
    double dt;
    double first_fraction; /* the part of the first substep that lies within `dt` and not in the earlier remainder */
} StepPlan;

/*
 * A step simulates `dt`, which is at least 0, in fixed substeps, and leaves the rest in world->remainder. It is
 * world_begin_step, then world_begin_substep and world_run_substep plan->substep_count times, and world_end_step. The
 * world may be edited between those two calls, and forces applied there act for that substep.
 *
 * world_begin_step fails with no change above MAX_SUBSTEPS. world_end_step fails, with the world valid, if memory ran
 * out. `hooks` may be nullptr.
 */
bool world_begin_step(World *world, double dt, StepPlan *plan, Error *error);
void world_begin_substep(World *world, const StepPlan *plan);
void world_run_substep(World *world, StepPlan *plan, const StepHooks *hooks);
bool world_end_step(World *world, const StepPlan *plan, Error *error);

/* Iterates over all objects, enabled or not, in index order: start with `*cursor` at 0. nullptr at the end. */
Object *world_next_object(const World *world, uint32_t *cursor);

/* An estimate of the world's memory without geometry, in constant time. */
size_t world_bytes(const World *world);

/* Ensures that each list has capacity for `object_count` objects. */
[[nodiscard]] bool world_reserve_lists(World *world, size_t object_count);

static inline Object *world_get_listed_object(const World *world, ObjectList list, uint32_t index) {
    return world_get_object(world, world->lists[list].items[index]);
}

/* Both are idempotent, and mark the object as modified. Removal moves the last object of the list into the gap. */
void object_add_to_list(Object *object, ObjectList list);
void object_remove_from_list(Object *object, ObjectList list);

#endif
