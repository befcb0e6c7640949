/* The broad phase between a soft body and the rigid shapes. */
#include "physics/soft_body/contact/contact_math.h"
#include "physics/state/proxy/broadphase_query.h"
#include "physics/state/sleep.h"

/* In metres: how far the search of the broad phase allows an object to move in a substep. */
constexpr double MAX_SLOW_MOTION = 0.1;

/* An object may move this many times as far as its speed predicts, before its pairs are found again. */
constexpr double TRAVEL_FACTOR = 1.5;

typedef struct SlotSearch {
    const SoftSolver *solver;
    const SoftBody *body;
    Aabb bounds;
} SlotSearch;

static double predict_travel(const SoftSolver *solver, const Object *object, double time) {
    return TRAVEL_FACTOR * get_max_point_speed(solver, object) * time;
}

static double predict_substep_travel(const SoftSolver *solver, const Object *object) {
    return predict_travel(solver, object, solver->world->settings.time_step);
}

void list_fast_objects(const SoftSolver *solver) {
    World *world = solver->world;
    world->workspace->indices.count = 0;
    for (uint32_t i = 0; i < world->lists[LIST_AWAKE].count; i++) {
        const Object *object = world_get_listed_object(world, LIST_AWAKE, i);
        if (predict_substep_travel(solver, object) > MAX_SLOW_MOTION * world->metre && proxy_is_in_tree(object))
            (void)workspace_push(world, indices, object->entity.id.index);
    }
}

static bool add_candidate(void *context, Slot *slot) {
    const SlotSearch *search = context;
    const Object *object = slot_get_object(slot);
    if (slot_is_trigger(slot) || !filters_match(&search->body->material.filter, &slot->properties.filter))
        return true;
    Shape shape = slot_get_world_shape(slot);
    if (!aabb_overlaps(shape_compute_loose_aabb(&shape),
                       aabb_pad(search->bounds, predict_substep_travel(search->solver, object))))
        return true;
    SortItem item = {
        !(object_responds(object) && object_is_awake(object)), slot->entity.serial, {slot->entity.id.index, 0}};
    bool has_memory = array_push(&search->body->model->solver->candidates, item);
    search->solver->world->out_of_memory |= !has_memory;
    return has_memory;
}

void find_candidate_slots(const SoftSolver *solver, const SoftBody *body, Aabb bounds) {
    World *world = solver->world;
    BodySolver *output = body->model->solver;
    SlotSearch search = {solver, body, bounds};
    output->candidates.count = 0;
    world_query_slots(world, aabb_pad(bounds, MAX_SLOW_MOTION * world->metre), add_candidate, &search);
    for (uint32_t i = 0; i < world->workspace->indices.count; i++) {
        const Object *object = world_get_object(world, world->workspace->indices.items[i]);
        Aabb padded = aabb_pad(bounds, predict_substep_travel(solver, object));
        if (aabb_overlaps(object->proxy.bounds, padded))
            object_query_slots(object, padded, add_candidate, &search);
    }
    SortItem *items = output->candidates.items;
    sort_items(items, output->candidates.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < output->candidates.count; i++)
        if (count == 0 || items[i].minor != items[count - 1].minor)
            items[count++] = items[i];
    output->candidates.count = count;
}

static void begin_search(const SoftSolver *solver, BodySolver *body) {
    body->colliders.count = body->dynamic_collider_count = body->pieces.count = body->rigid_pairs.count = 0;
    body->points.count = 0;
    body->search_step = solver->step;
    body->needs_search = body->has_tree = false;
    find_candidate_slots(solver, body->body, body->bounds);
}

/* Returns the number of pairs that `slot` has. */
static uint32_t add_collider(SoftSolver *solver, BodySolver *body, const Slot *slot) {
    const Object *object = slot_get_object(slot);
    SurfaceMaterial material = get_surface_material(body);
    SoftCollider collider = {.slot = slot,
                             .proxy = find_proxy(solver, object),
                             .first_pair = body->rigid_pairs.count,
                             .center = vec3_sub(object->center, body->origin),
                             .friction = mix_friction(&material, &slot->properties.material)};
    for (uint32_t i = 0; i < body->anchors.count; i++)
        collider.is_attached |= body->anchors.items[i].object == object;
    double margin = predict_travel(solver, object, (body->last_valid_step + 1 - solver->step) * solver->step_time);
    margin += object->type == OBJECT_DYNAMIC ? body->skin : 0;
    const RigidProxy *proxy = &solver->proxies[collider.proxy];
    collider.max_travel = proxy->travel + margin;
    add_rigid_pairs(solver, body, &collider, margin);
    collider.pair_count = body->rigid_pairs.count - collider.first_pair;
    if (body_push(body, colliders, collider) && proxy->is_dynamic)
        body->dynamic_collider_count = body->colliders.count;
    return collider.pair_count;
}

void find_rigid_pairs(SoftSolver *solver, BodySolver *body) {
    begin_search(solver, body);
    for (uint32_t i = 0; i < body->candidates.count; i++)
        add_collider(solver, body, world_get_slot(solver->world, body->candidates.items[i].values[0]));
}

static bool is_sleeping(const Object *object) {
    return object->type == OBJECT_DYNAMIC && object->activation == ISLAND_SLEEPING;
}

void wake_touched_objects(SoftSolver *solver, BodySolver *body) {
    for (uint32_t i = 0; i < body->body->nodes.count && body->body->has_anchors; i++) {
        Object *object = soft_node_get_object(solver->world, &body->body->nodes.items[i]);
        if (object && is_sleeping(object))
            object_wake(object);
    }
    body->anchors.count = 0;
    begin_search(solver, body);
    for (uint32_t i = 0; i < body->candidates.count; i++) {
        const Slot *slot = world_get_slot(solver->world, body->candidates.items[i].values[0]);
        if (is_sleeping(slot_get_object(slot)) && add_collider(solver, body, slot) > 0)
            object_wake(slot_get_object(slot));
    }
}

bool has_collider_escaped(const SoftSolver *solver, const BodySolver *body) {
    for (uint32_t i = 0; i < body->colliders.count; i++)
        if (solver->proxies[body->colliders.items[i].proxy].travel > body->colliders.items[i].max_travel)
            return true;
    return false;
}
