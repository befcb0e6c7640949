#include "physics/solver/integrate.h"

#include "base/limits.h"
#include "physics/broadphase/pair_search.h"
#include "physics/broadphase/proxy_update.h"
#include "physics/state/sleep.h"
#include "physics/state/workspace.h"

/* Larger sums would absorb small motions, so they restart at 0. */
constexpr double MAX_MOTION_SUM = 1e6;

/* How far a body may drift in that time and still sleep, in seconds of motion at its sleeping threshold. Bullet's
 * thresholds are high, so that a swaying stack sleeps; these catch a body that is slow but makes progress. */
static const double DRIFT_TIMES[] = {[ISLAND_FREE] = 0.001, [ISLAND_JOINTS] = 0.02, [ISLAND_CONTACTS] = 0.125};

/* A change is steady if its present rate accounts for all but this fraction of it. That is no sway, so a steady drift
 * may reach only MAX_STEADY_DRIFT, in metres, and a steady acceleration only MAX_STEADY_SPEED, in metres a second. */
constexpr double STEADY_TOLERANCE = 0.2;
constexpr double MAX_STEADY_DRIFT = 0.04;
constexpr double MAX_STEADY_SPEED = 0.002;

/* Drifts are summed as integers in this unit, so that the sum does not depend on the order of the bodies. */
constexpr uint32_t DRIFT_UNIT = 1 << 10;

static bool is_slow(const Object *object) {
    if (object->type == OBJECT_KINEMATIC)
        return vec3_is_zero(object->linear_velocity) && vec3_is_zero(object->angular_velocity);
    double linear = object->tuning.linear_sleeping_threshold, angular = object->tuning.angular_sleeping_threshold;
    return vec3_length_squared(object->linear_velocity) < linear * linear &&
           vec3_length_squared(object->angular_velocity) < angular * angular;
}

static bool is_steady(Vec3 change, Vec3 rate, double time) {
    return vec3_length_squared(vec3_add_scaled(change, rate, -time)) <
           STEADY_TOLERANCE * STEADY_TOLERANCE * vec3_length_squared(change);
}

/* How far the object has moved since its timer started, where 1 is the limit. */
static double get_drift(const Object *object, IslandType type) {
    Vec3 displacement = vec3_sub(object->transform.p, object->rest.p);
    double time = DRIFT_TIMES[type],
           max_distance = min_double(object->tuning.linear_sleeping_threshold * time, object->bounding_radius);
    if (is_steady(displacement, object->linear_velocity, object->tuning.deactivation_time))
        max_distance = min_double(max_distance, MAX_STEADY_DRIFT * object->entity.world->metre);
    double angle = 2 * vec3_length(quat_vector(quat_mul(object->transform.q, quat_inverse(object->rest.q))));
    return max_double(vec3_length(displacement) / max_double(max_distance, 1e-12),
                      angle / max_double(object->tuning.angular_sleeping_threshold * time, 1e-12));
}

/* A body at the turning point of its path is slow and has not gone far, but it is not in equilibrium. */
static bool is_accelerating(const World *world, const Object *object, const Motion *motion) {
    Vec3 change = vec3_sub(object->linear_velocity, object->rest_velocity);
    return vec3_length(change) > MAX_STEADY_SPEED * world->metre &&
           is_steady(change, motion->velocity_change, object->tuning.deactivation_time / world->settings.time_step);
}

/* The drift is measured in every substep, or a swing that ends where it began would pass for rest. */
static void advance_sleep_timer(const World *world, uint32_t body_index, Object *object, const Motion *motion) {
    SleepVote *vote = &world->workspace->sleep_votes[body_index];
    *vote = (SleepVote){};
    if (object->activation == DISABLE_DEACTIVATION)
        return;
    if (!is_slow(object)) {
        object_restart_sleep_timer(object);
        return;
    }
    object->tuning.deactivation_time += world->settings.time_step;
    if (object->tuning.deactivation_time > TIME_TO_SLEEP)
        object->activation = WANTS_DEACTIVATION;
    double drift = get_drift(object, world->workspace->island_types[world->workspace->islands[body_index]]);
    *vote =
        (SleepVote){.excess_drift = (int64_t)(min_double(drift, 1e9) * DRIFT_UNIT) - DRIFT_UNIT,
                    .is_slow = true,
                    .is_ready = object->activation == WANTS_DEACTIVATION && !is_accelerating(world, object, motion)};
}

/* Returns whether the object's leaf or sums need a serial update. */
static bool move_object(Object *object, const Motion *motion) {
    Vec3 translation = vec3_add(motion->translation, motion->push_translation),
         rotation = vec3_add(motion->rotation, motion->push_rotation);
    if (vec3_is_zero(translation) && vec3_is_zero(rotation))
        return object->proxy.needs_pairs;
    Proxy *proxy = &object->proxy;
    object_save_previous_transform(object, object->entity.world->substep_count);
    object->center = vec3_add(object->center, translation);
    if (!vec3_within(object->center, MAX_COORDINATE))
        object->center = vec3_min(vec3_max(object->center, vec3_splat(-MAX_COORDINATE)), vec3_splat(MAX_COORDINATE));
    if (!vec3_is_zero(rotation))
        object->transform.q = quat_normalize(quat_mul(quat_from_rotation_vector(rotation), object->transform.q));
    object->transform.p = vec3_is_zero(object->mass.frame.p)
                              ? object->center
                              : vec3_sub(object->center, quat_rotate(object->transform.q, object->mass.frame.p));
    proxy->travel += vec3_length(translation) + vec3_length(rotation) * object->rotational_radius;
    if (object->rotational_radius > 0)
        proxy->rotation_sum = vec3_add(proxy->rotation_sum, rotation);
    return (proxy_is_in_tree(object) && proxy_fit_bounds(object, translation)) || proxy->needs_pairs ||
           proxy->travel > MAX_MOTION_SUM;
}

static void move_bodies(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const World *world = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        Object *object = world_get_body(world, index);
        const Motion *motion = &world->workspace->motions[index];
        bool needs_serial_update = move_object(object, motion);
        advance_sleep_timer(world, index, object, motion);
        world->workspace->sleep_votes[index].needs_serial_update = needs_serial_update;
    }
}

void integrate_positions(World *world) {
    Workspace *workspace = world->workspace;
    parallel_for(workspace->thread_pool, workspace->body_count - 1, 64, move_bodies, world);
    workspace->moved_objects.count = 0;
    for (uint32_t index = 1; index < workspace->body_count; index++) {
        if (!workspace->sleep_votes[index].needs_serial_update)
            continue;
        Object *object = world_get_body(world, index);
        if (object->proxy.travel > MAX_MOTION_SUM) {
            object->proxy.travel = 0;
            object->proxy.rotation_sum = vec3_zero();
            broadphase_mark_dirty(object);
        }
        if (proxy_is_in_tree(object) && object->proxy.needs_pairs) {
            proxy_move_leaf(object);
            (void)workspace_push(world, moved_objects, object->entity.id.index);
        }
    }
    broadphase_update_pairs(world, workspace->moved_objects.items, workspace->moved_objects.count);
}

void update_sleep(World *world) {
    const Workspace *workspace = world->workspace;
    SleepVote *votes = workspace->sleep_votes;
    for (uint32_t index = 1; index < workspace->body_count; index++) {
        SleepVote *island = &votes[workspace->islands[index]];
        if (island == &votes[index] || !island->is_slow)
            continue;
        island->excess_drift += votes[index].excess_drift;
        island->is_slow = votes[index].is_slow;
        island->is_ready &= votes[index].is_ready;
    }
    /* Removal moves the last body of the list, which this order has already passed. */
    for (uint32_t index = workspace->body_count - 1; index > 0; index--) {
        const SleepVote *island = &votes[workspace->islands[index]];
        if (!island->is_slow || (island->excess_drift <= 0 && !island->is_ready))
            continue;
        Object *object = world_get_body(world, index);
        if (island->excess_drift > 0) {
            object_restart_sleep_timer(object);
        } else if (object->activation == WANTS_DEACTIVATION) {
            object->linear_velocity = object->angular_velocity = vec3_zero();
            object_set_activation(object, ISLAND_SLEEPING, false);
        }
    }
}
