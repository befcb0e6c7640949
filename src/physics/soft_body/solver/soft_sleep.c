/* A sleeping soft body has no contacts to notify it. Instead it stores a hash of the slots in its bounds and of the
 * objects that it is attached to, and wakes when that hash changes or one of them moves or is edited. */
#include "physics/soft_body/solver/soft_sleep.h"

#include <string.h>

#include "base/union_find.h"
#include "physics/soft_body/solver/soft_solver.h"
#include "physics/solver/integrate.h"
#include "physics/state/sleep.h"

/* How far a node may drift in TIME_TO_SLEEP: the smaller of so many metres and this fraction of the mean link. */
constexpr double MAX_DRIFT = 0.005;
constexpr double MAX_RELATIVE_DRIFT = 0.25;

/* In metres a second. A node that has just started to move has not drifted yet. */
constexpr double MAX_REST_SPEED = 0.05;

/* By root of SoftSolver.groups. */
typedef struct SleepGroup {
    bool is_moving;
    uint32_t body_index; /* of one of its dynamic bodies, or 0 */
    const Object *object;
} SleepGroup;

void soft_body_wake(SoftBody *body) {
    body->is_awake = true;
    body->sleep_time = 0;
    entity_mark_modified(&body->entity);
}

static bool can_touch(const SoftBody *a, Aabb bounds, const SoftBody *b) {
    return aabb_overlaps(bounds, b->sleep_bounds) && filters_match(&a->material.filter, &b->material.filter);
}

static Aabb compute_padded_bounds(const SoftBody *body, double padding) {
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < body->nodes.count; i++)
        bounds = aabb_include(bounds, body->nodes.items[i].position);
    return aabb_pad(bounds, body->material.radius + padding);
}

void soft_body_wake_neighbours(SoftBody *body) {
    World *world = body->entity.world;
    Aabb bounds = compute_padded_bounds(body, world->contact_margin);
    const BodySolver *scratch = body->model->solver;
    world->workspace->indices.count = 0;
    find_candidate_slots(&(SoftSolver){.world = world}, body, bounds);
    for (uint32_t i = 0; i < scratch->candidates.count; i++) {
        Object *object = slot_get_object(world_get_slot(world, scratch->candidates.items[i].values[0]));
        if (object->type == OBJECT_DYNAMIC)
            object_wake(object);
    }
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        Object *object = soft_node_get_object(world, &body->nodes.items[i]);
        if (object && object->type == OBJECT_DYNAMIC)
            object_wake(object);
    }
    for (SoftBody *other = world_get_first_soft_body(world); other; other = soft_body_get_next(other))
        if (!other->is_awake && can_touch(body, bounds, other))
            soft_body_wake(other);
}

static uint64_t hash_integer(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_vector(uint64_t hash, Vec3 v) {
    uint64_t bits[3];
    memcpy(bits, &v, sizeof bits);
    return hash_integer(hash_integer(hash_integer(hash, bits[0]), bits[1]), bits[2]);
}

static bool is_active(const SoftSolver *solver, const Object *object) {
    return object->list_index[LIST_AWAKE] &&
           (object->type == OBJECT_DYNAMIC || get_max_point_speed(solver, object) > 0);
}

static uint64_t hash_object(uint64_t hash, const Object *object) {
    hash = hash_vector(hash_integer(hash, object->entity.serial), object->transform.p);
    return hash_integer(hash_vector(hash, quat_vector(object->transform.q)), object->type);
}

/* Sets `is_disturbed` if an object near `body` moves or has been edited. */
static uint64_t hash_surroundings(const SoftSolver *solver, const SoftBody *body, bool *is_disturbed) {
    const World *world = solver->world;
    const BodySolver *scratch = body->model->solver;
    uint64_t hash = hash_vector(0, world->settings.gravity);
    find_candidate_slots(solver, body, body->sleep_bounds);
    for (uint32_t i = 0; i < scratch->candidates.count; i++) {
        const Slot *slot = world_get_slot(world, scratch->candidates.items[i].values[0]);
        const Object *object = slot_get_object(slot);
        const SurfaceMaterial *material = &slot->properties.material;
        *is_disturbed |= is_active(solver, object) || (object->list_index[LIST_DIRTY] &&
                                                       aabb_overlaps(object->proxy.edited_bounds, body->sleep_bounds));
        hash = hash_object(hash_integer(hash, slot->entity.serial), object);
        hash = hash_vector(hash, vec3(material->friction, material->tangent_speed, material->friction_mixing));
        hash = hash_vector(hash_vector(hash, material->tangent_direction), slot->properties.one_way);
    }
    for (uint32_t i = 0; i < body->nodes.count && body->has_anchors; i++) {
        const Object *object = soft_node_get_object(world, &body->nodes.items[i]);
        if (object) {
            *is_disturbed |= is_active(solver, object);
            hash = hash_object(hash, object);
        }
    }
    return hash;
}

void wake_disturbed_bodies(const SoftSolver *solver) {
    SoftBody *first = world_get_first_soft_body(solver->world);
    bool has_sleeping_body = false;
    for (SoftBody *body = first; body; body = soft_body_get_next(body)) {
        bool is_disturbed = false;
        if (!body->is_awake &&
            (hash_surroundings(solver, body, &is_disturbed) != body->surroundings_hash || is_disturbed))
            soft_body_wake(body);
        has_sleeping_body |= !body->is_awake;
    }
    for (bool has_woken = true; has_woken;) {
        has_woken = false;
        for (SoftBody *body = first; body; body = soft_body_get_next(body)) {
            if (!body->is_awake || body->model->solver->is_loaded)
                continue;
            body_solver_load(solver, body);
            for (SoftBody *other = has_sleeping_body ? first : nullptr; other; other = soft_body_get_next(other)) {
                if (!other->is_awake && can_touch(body, body->model->solver->bounds, other)) {
                    soft_body_wake(other);
                    has_woken = true;
                }
            }
        }
    }
}

static void advance_timer(const SoftSolver *solver, SoftBody *body) {
    double limit =
        min_double(MAX_DRIFT * solver->world->metre, MAX_RELATIVE_DRIFT * body->model->mesh.mean_link_length);
    bool has_drifted = body->sleep_time == 0;
    for (uint32_t i = 0; i < body->nodes.count && !has_drifted; i++)
        has_drifted = vec3_length_squared(
                          vec3_sub(body->nodes.items[i].position, body->nodes.items[i].sleep_position)) > limit * limit;
    for (uint32_t i = 0; i < body->nodes.count && has_drifted; i++)
        body->nodes.items[i].sleep_position = body->nodes.items[i].position;
    body->sleep_time = (has_drifted ? 0 : body->sleep_time) + solver->world->settings.time_step;
}

static bool is_at_rest(const SoftBody *body) {
    if (body->sleep_time <= TIME_TO_SLEEP)
        return false;
    double max_speed = MAX_REST_SPEED * body->entity.world->metre;
    for (uint32_t i = 0; i < body->nodes.count; i++)
        if (vec3_length_squared(body->nodes.items[i].velocity) > max_speed * max_speed)
            return false;
    return true;
}

/* Returns whether the object of `proxy_index` is kinematic and moves. */
static bool join_proxy(const SoftSolver *solver, const BodySolver *body, uint32_t proxy_index) {
    const RigidProxy *proxy = &solver->proxies[proxy_index];
    if (proxy->is_dynamic)
        unite_sets(solver->groups, body->index, solver->body_count + proxy_index);
    return !proxy->is_dynamic && proxy->travel > 0;
}

/* Unites `body` with all that would wake it. */
static void join_group(const SoftSolver *solver, const BodySolver *body) {
    bool is_driven = false;
    for (uint32_t i = 0; i < body->anchors.count; i++)
        is_driven |= join_proxy(solver, body, body->anchors.items[i].proxy);
    for (uint32_t i = 0; i < body->colliders.count; i++)
        if (body->colliders.items[i].pair_count)
            is_driven |= join_proxy(solver, body, body->colliders.items[i].proxy);
    for (uint32_t i = 0; i < body->neighbours.count; i++)
        unite_sets(solver->groups, body->index, body->neighbours.items[i]->index);
    if (is_driven)
        body->body->sleep_time = 0;
}

void soft_solver_vote_on_sleep(SoftSolver *solver) {
    if (!solver->body_count)
        return;
    Workspace *workspace = solver->world->workspace;
    uint32_t count = solver->body_count + solver->proxy_count;
    solver->groups = arena_allocate(&workspace->arena, uint32_t, count);
    solver->sleep_groups = solver->groups ? arena_allocate(&workspace->arena, SleepGroup, solver->body_count) : nullptr;
    if (!solver->sleep_groups) {
        solver->world->out_of_memory = true;
        return;
    }
    init_sets(solver->groups, count);
    for (uint32_t i = 0; i < solver->body_count; i++) {
        advance_timer(solver, solver->bodies[i]->body);
        join_group(solver, solver->bodies[i]);
        solver->sleep_groups[i] = (SleepGroup){};
    }
    flatten_sets(solver->groups, count);
    for (uint32_t i = 0; i < solver->body_count; i++)
        solver->sleep_groups[solver->groups[i]].is_moving |= !is_at_rest(solver->bodies[i]->body);
    for (uint32_t i = 1; i < solver->proxy_count; i++) {
        uint32_t root = solver->groups[solver->body_count + i], index = solver->proxies[i].body_index;
        if (root >= solver->body_count)
            continue;
        SleepGroup *group = &solver->sleep_groups[root];
        workspace->sleep_votes[index].is_ready &= !group->is_moving;
        if (group->body_index)
            unite_sets(workspace->islands, group->body_index, index);
        group->body_index = index;
        group->object = world_get_body(solver->world, index);
    }
    if (solver->proxy_count > 1)
        flatten_sets(workspace->islands, workspace->body_count);
}

void soft_solver_update_sleep(const SoftSolver *solver) {
    solver->world->workspace->indices.count = 0;
    for (uint32_t i = 0; i < solver->body_count && solver->sleep_groups; i++) {
        const SleepGroup *group = &solver->sleep_groups[solver->groups[i]];
        if (group->is_moving || (group->object && object_is_awake(group->object)))
            continue;
        SoftBody *body = solver->bodies[i]->body;
        for (uint32_t k = 0; k < body->nodes.count; k++)
            body->nodes.items[k].velocity = vec3_zero();
        bool is_disturbed = false;
        body->is_awake = false;
        body->sleep_bounds = compute_padded_bounds(body, solver->bodies[i]->skin / 2);
        body->surroundings_hash = hash_surroundings(&(SoftSolver){.world = solver->world}, body, &is_disturbed);
    }
}
