#include "physics/solver/continuous/continuous.h"

#include <string.h>

#include "physics/broadphase/pair_search.h"
#include "physics/broadphase/proxy_update.h"
#include "physics/solver/continuous/body_sweep.h"
#include "physics/solver/continuous/joint_projection.h"
#include "physics/solver/continuous/sweep_events.h"
#include "physics/state/contact_store.h"
#include "physics/state/safe_distance.h"
#include "physics/state/sleep.h"

/* Each round sweeps the bodies again that the last one has affected. The first ones also close joints. */
constexpr int MAX_ROUND_COUNT = 16;
constexpr int PROJECTION_ROUND_COUNT = 6;

/* Above this rotation in a substep, the solver's linearization can open a joint. */
constexpr double MAX_JOINT_ANGLE = 0.5;

void predict_kinematic_motions(World *world) {
    world->workspace->moved_objects.count = 0;
    for (uint32_t i = 0; i < world->lists[LIST_AWAKE].count; i++) {
        Object *object = world_get_listed_object(world, LIST_AWAKE, i);
        if (object->type != OBJECT_KINEMATIC ||
            (vec3_is_zero(object->linear_velocity) && vec3_is_zero(object->angular_velocity)))
            continue;
        (void)workspace_push(world, moved_objects, object->entity.id.index);
        if (broadphase_expect(object, vec3_scale(object->linear_velocity, world->settings.time_step)))
            object_add_to_list(object, LIST_DIRTY);
    }
}

void wake_bodies_in_kinematic_paths(const World *world) {
    for (uint32_t i = 0; i < world->workspace->moved_objects.count; i++) {
        const Object *kinematic = world_get_object(world, world->workspace->moved_objects.items[i]);
        for (uint32_t edge = entity_get_first_edge(&kinematic->entity); edge; edge = get_next_pair_edge(world, edge)) {
            Object *body = follow_pair_edge(world, edge);
            Vec3 drift = vec3_scale(object_get_point_velocity(kinematic, body->center), world->settings.time_step);
            if (object_responds(body) && is_fast_motion(body, drift, vec3_zero()) &&
                aabb_overlaps(aabb_sweep(kinematic->proxy.bounds, drift), body->proxy.bounds) &&
                kinematic->trigger_count < kinematic->slot_count) {
                body->proxy.needs_sweep = true;
                object_wake(body);
            }
        }
    }
}

typedef enum SweepNeed : uint8_t { NEEDS_NOTHING, NEEDS_SWEEP, NEEDS_PAIRS_AND_SWEEP } SweepNeed;

typedef struct SweepStage {
    World *world;
    SweepNeed *needs;    /* by body index */
    SweptBody *bodies;   /* with capacity for all */
    uint32_t *positions; /* by body index: one-based in `bodies`, or 0 */
    uint32_t *batch;     /* the body indices to sweep next */
    uint32_t *followers; /* likewise: see find_followers */
    bool *is_blocked;    /* by body index: see project_joints */
    uint32_t body_count, batch_count, follower_count;
} SweepStage;

/* A fast body must be within its fat bounds along its whole path, to find the others and to be found by them. */
static SweepNeed classify_body(const World *world, uint32_t index) {
    Object *object = world_get_body(world, index);
    const Motion *motion = &world->workspace->motions[index];
    Vec3 translation = motion_get_translation(motion);
    if (!object->proxy.needs_sweep && !is_fast_motion(object, translation, motion_get_rotation(motion)))
        return NEEDS_NOTHING;
    object->proxy.needs_sweep = false;
    if (!proxy_is_in_tree(object) || (object->type != OBJECT_DYNAMIC && (!world->trigger_count || object->mover)))
        return NEEDS_NOTHING;
    if (aabb_contains(object->proxy.fat_bounds, aabb_sweep(object->proxy.bounds, translation)))
        return NEEDS_SWEEP;
    object->proxy.fat_bounds = aabb_empty();
    proxy_fit_bounds(object, translation);
    return NEEDS_PAIRS_AND_SWEEP;
}

static void classify_bodies(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const SweepStage *stage = context;
    for (uint32_t index = begin + 1; index <= end; index++)
        stage->needs[index] = classify_body(stage->world, index);
}

/* Fills the first batch, and updates the pairs of its bodies. */
static void find_fast_bodies(SweepStage *stage) {
    World *world = stage->world;
    Workspace *workspace = world->workspace;
    parallel_for(workspace->thread_pool, workspace->body_count - 1, 256, classify_bodies, stage);
    workspace->moved_objects.count = 0;
    for (uint32_t index = 1; index < workspace->body_count; index++) {
        if (stage->needs[index] != NEEDS_NOTHING)
            stage->batch[stage->batch_count++] = index;
        if (stage->needs[index] == NEEDS_PAIRS_AND_SWEEP) {
            proxy_move_leaf(world_get_body(world, index));
            (void)workspace_push(world, moved_objects, world_get_body(world, index)->entity.id.index);
        }
    }
    broadphase_update_pairs(world, workspace->moved_objects.items, workspace->moved_objects.count);
}

static SweptBody *get_batch_body(const SweepStage *stage, uint32_t i) {
    return &stage->bodies[stage->positions[stage->batch[i]] - 1];
}

static void sweep_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const SweepStage *stage = context;
    for (uint32_t i = begin; i < end; i++)
        sweep_body(get_batch_body(stage, i), &stage->world->workspace->workers.items[worker], false);
}

/* Sweeps the bodies of the batch, and then applies the results. */
static void sweep_batch(SweepStage *stage) {
    World *world = stage->world;
    for (uint32_t i = 0; i < stage->batch_count; i++) {
        uint32_t *position = &stage->positions[stage->batch[i]];
        if (*position)
            continue;
        SweptBody *body = &stage->bodies[stage->body_count++];
        *position = stage->body_count;
        body->object = world_get_body(world, stage->batch[i]);
        body->round = 0;
    }
    world_run_parallel(world, stage->batch_count, 8, sweep_range, stage);
    WorkerScratch *scratch = &world->workspace->workers.items[0];
    for (uint32_t i = 0; i < stage->batch_count; i++)
        if (get_batch_body(stage, i)->needs_callbacks)
            sweep_body(get_batch_body(stage, i), scratch, true);
    world->out_of_memory |= scratch->out_of_memory;
    scratch->out_of_memory = false;
    for (uint32_t i = 0; i < stage->batch_count; i++) {
        const SweptBody *body = get_batch_body(stage, i);
        if (!body->is_redirected)
            continue;
        motion_replace(object_get_motion(body->object), body->object, body->pose);
        body->object->linear_velocity = body->linear_velocity;
        body->object->angular_velocity = body->angular_velocity;
    }
}

/* Lists the fast bodies without joints that touch a body which the batch has stopped, as in a falling stack. They had
 * no motion relative to it when they were swept. */
static void find_followers(SweepStage *stage, uint8_t round) {
    const World *world = stage->world;
    stage->follower_count = 0;
    for (uint32_t i = 0; i < stage->batch_count; i++) {
        const SweptBody *body = get_batch_body(stage, i);
        for (uint32_t edge = body->is_redirected ? entity_get_first_edge(&body->object->entity) : 0; edge;
             edge = get_next_pair_edge(world, edge)) {
            const Object *other = follow_pair_edge(world, edge);
            uint32_t position = stage->positions[object_get_body_index(other)];
            if (!position || other->first_joint_edge || stage->bodies[position - 1].round == round ||
                !is_touching_dynamic_body(world, edge) || body->object->type != OBJECT_DYNAMIC)
                continue;
            stage->bodies[position - 1].round = round;
            stage->followers[stage->follower_count++] = object_get_body_index(other);
        }
    }
}

/* Keeps the bodies of the batch whose joints may have opened. */
static void select_jointed_bodies(SweepStage *stage, bool is_first_round) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < stage->batch_count; i++) {
        const SweptBody *body = get_batch_body(stage, i);
        if (!body->object->first_joint_edge || body->object->type != OBJECT_DYNAMIC)
            continue;
        stage->is_blocked[stage->batch[i]] |= body->is_redirected;
        if (body->is_redirected || (is_first_round && vec3_length_squared(object_get_motion(body->object)->rotation) >
                                                          MAX_JOINT_ANGLE * MAX_JOINT_ANGLE))
            stage->batch[count++] = stage->batch[i];
    }
    stage->batch_count = count;
}

/* Replaces the batch by the bodies that its results affect. */
static void find_next_batch(SweepStage *stage, uint8_t round) {
    World *world = stage->world;
    const Workspace *workspace = world->workspace;
    find_followers(stage, round);
    select_jointed_bodies(stage, round == 1);
    project_joints(world, stage->batch, round <= PROJECTION_ROUND_COUNT ? stage->batch_count : 0, stage->is_blocked);
    memcpy(stage->batch, stage->followers, stage->follower_count * sizeof *stage->batch);
    stage->batch_count = stage->follower_count;
    for (uint32_t i = 0; i < workspace->indices.count; i++)
        if (proxy_is_in_tree(world_get_body(world, workspace->indices.items[i])))
            stage->batch[stage->batch_count++] = workspace->indices.items[i];
}

void sweep_fast_bodies(World *world) {
    Workspace *workspace = world->workspace;
    uint32_t count = workspace->body_count;
    SweepStage stage = {.world = world,
                        .needs = arena_allocate(&workspace->arena, SweepNeed, count),
                        .bodies = arena_allocate(&workspace->arena, SweptBody, count),
                        .positions = arena_allocate(&workspace->arena, uint32_t, count),
                        .batch = arena_allocate(&workspace->arena, uint32_t, count),
                        .followers = arena_allocate(&workspace->arena, uint32_t, count),
                        .is_blocked = arena_allocate(&workspace->arena, bool, count)};
    if (!stage.needs || !stage.bodies || !stage.positions || !stage.batch || !stage.followers || !stage.is_blocked) {
        world->out_of_memory = true;
        return;
    }
    find_fast_bodies(&stage);
    if (!stage.batch_count)
        return;
    broadphase_flush(world);
    memset(stage.positions, 0, count * sizeof *stage.positions);
    for (uint32_t worker = 0; worker < workspace->workers.count; worker++)
        arena_reset(&workspace->workers.items[worker].arena);
    memset(stage.is_blocked, 0, count * sizeof *stage.is_blocked);
    for (uint8_t round = 1; round <= MAX_ROUND_COUNT && stage.batch_count; round++) {
        sweep_batch(&stage);
        find_next_batch(&stage, round);
    }
    report_sweep_events(world, stage.bodies, stage.body_count);
}
