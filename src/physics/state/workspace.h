/* The scratch memory of a substep. None of it is simulation state. Its arrays keep their capacity. */
#ifndef PHYSICS_STATE_WORKSPACE_H
#define PHYSICS_STATE_WORKSPACE_H

#include "base/arena.h"
#include "base/sort.h"
#include "base/thread_pool.h"
#include "physics/state/worker_policy.h"
#include "physics/state/world.h"

/* A body index is an object's one-based position in LIST_AWAKE, which is fixed from the end of the narrow phase until
 * bodies sleep. Index 0 stands for every object that does not move. */
static inline uint32_t object_get_body_index(const Object *object) {
    return object ? object->list_index[LIST_AWAKE] : 0;
}
static inline Object *world_get_body(const World *world, uint32_t body_index) {
    return world_get_listed_object(world, LIST_AWAKE, body_index - 1);
}

/* How far the solver moves a body in this substep. Rotations are rotation vectors about the centre of mass. */
typedef struct Motion {
    Vec3 translation, rotation;           /* by the velocities */
    Vec3 push_translation, push_rotation; /* by position correction */
    Vec3 velocity_change;
} Motion;

/* What the constraints of an island are. Contacts leave more sway in an island at rest than joints do. */
typedef enum IslandType : uint8_t { ISLAND_FREE, ISLAND_JOINTS, ISLAND_CONTACTS } IslandType;

/* What a body, and then its island, contributes to the decision to sleep. */
typedef struct SleepVote {
    int64_t excess_drift; /* positive if it has moved too far since its timer started */
    bool is_slow, is_ready;
    bool needs_serial_update; /* of the body's proxy */
} SleepVote;

/* A contact that the narrow phase updates, and a summary of the result for the solver. */
typedef struct ContactUpdate {
    uint32_t contact;
    uint32_t manifold;  /* the first one to solve, or 0 */
    uint32_t bodies[2]; /* body indices */
    float offset[3];    /* from A's centre of mass to B's; zero where A does not move */
    float max_separation;
    float impulse;              /* of that manifold in the last substep, as stored */
    uint8_t color, point_count; /* likewise */
    bool is_touching;           /* and not just near */
    bool has_more_manifolds, has_material;
    bool needs_serial_update : 1;
    bool needs_ghost_test : 1; /* see physics/contact/ghost_collision.h */
    bool is_deep : 1;          /* B is so far inside an immovable A that it must be swept at any speed */

    /* Where the number of manifolds has changed, the new ones wait in a worker's `manifolds`. */
    bool is_replaced;
    uint8_t worker, replacement_count;
    uint32_t first_replacement;
} ContactUpdate;

/* A contact with listeners, and its state before the solver. */
typedef struct EventCandidate {
    uint32_t contact;
    bool reports_hits;
    uint64_t loaded_points; /* a bit for each point that had an impulse, POINTS_PER_MANIFOLD to a manifold */
    Vec3 linear_velocity, angular_velocity; /* of B relative to A, at B's centre of mass */
} EventCandidate;

/* What one worker thread writes during a parallel stage. */
typedef struct WorkerScratch {
    Arena arena;
    ARRAY(Manifold) manifolds;
    ARRAY(SortItem) items;
    ARRAY(uint32_t) neighbours;
    ARRAY(uint64_t) stamps; /* by entity index */
    uint64_t stamp;
    bool out_of_memory;
    char padding[64]; /* against false sharing */
} WorkerScratch;

typedef enum Stage : uint8_t {
    STAGE_BROAD_PHASE,
    STAGE_NARROW_PHASE,
    STAGE_SOLVER,
    STAGE_EVENTS,
    STAGE_CONTINUOUS,
    STAGE_INTEGRATION,
    STAGE_COUNT
} Stage;

/* The motion factors of a body while physics/world/buoyancy.h overrides them. */
typedef struct SavedFactors {
    uint32_t object; /* entity index */
    Vec3 linear, angular;
} SavedFactors;

typedef struct Workspace {
    ThreadPool *thread_pool; /* nullptr for one worker, and during a substep that uses one */
    WorkerPolicy worker_policy;
    ARRAY(WorkerScratch) workers;
    Arena arena; /* reset at the start of each substep */

    ARRAY(uint32_t) indices; /* local to a stage, as is `items` */
    ARRAY(SortItem) items;
    ARRAY(ContactUpdate) updates;
    ARRAY(SortItem) uncolored_contacts;
    ARRAY(EventCandidate) event_candidates;
    ARRAY(SavedFactors) saved_factors;
    ARRAY(struct WheelConstraint) wheels;         /* of the awake vehicles */
    ARRAY(uint32_t) broken_joints, moved_objects; /* entity indices */

    /* The solver's results, by body index. `body_count` includes index 0, and is 0 if nothing was solved. */
    uint32_t body_count;
    Motion *motions;
    SleepVote *sleep_votes;
    uint32_t *islands; /* the lowest body index in the body's island */
    IslandType *island_types;
    uint32_t island_count;

    int64_t stage_nanoseconds[STAGE_COUNT]; /* in the last step */
} Workspace;

/* Appends to an array of the workspace, or records that memory has run out. */
#define workspace_push(world, array, item)                                                                             \
    (array_push(&(world)->workspace->array, item) || !((world)->out_of_memory = true))

/* The same for an array of a WorkerScratch. */
#define scratch_push(scratch, array, item) (array_push(&(scratch)->array, item) || !((scratch)->out_of_memory = true))

/* With one worker. */
Workspace *workspace_create();
void workspace_destroy(Workspace *workspace);

/* `worker_count` is from 1 to MAX_WORKER_COUNT. Changes nothing on failure. */
[[nodiscard]] bool workspace_set_worker_count(Workspace *workspace, uint32_t worker_count);

/* parallel_for on the world's threads. Afterwards, passes the workers' `out_of_memory` on to the world. */
static inline void world_run_parallel(World *world, uint32_t count, uint32_t block_size, RangeTask *task,
                                      void *context) {
    Workspace *workspace = world->workspace;
    parallel_for(workspace->thread_pool, count, block_size, task, context);
    for (uint32_t i = 0; i < workspace->workers.count; i++) {
        if (workspace->workers.items[i].out_of_memory) {
            workspace->workers.items[i].out_of_memory = false;
            world->out_of_memory = true;
        }
    }
}

/* A SortItem whose values are the entity indices, and whose keys are the serials. */
static inline SortItem make_entity_pair_item(const Entity *a, const Entity *b) {
    return (SortItem){a->serial, b->serial, {a->id.index, b->id.index}};
}

#endif
