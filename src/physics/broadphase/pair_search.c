#include "physics/broadphase/pair_search.h"

#include <string.h>

#include "physics/broadphase/proxy_update.h"
#include "physics/state/contact_store.h"
#include "physics/state/joint.h"
#include "physics/state/workspace.h"

/* No pile has a body deep inside this many others: only a script can create bodies so. */
constexpr uint32_t MAX_DEEP_OVERLAPS = 32;

static bool needs_pair(const Object *a, const Object *b) {
    if (!aabb_overlaps(a->proxy.fat_bounds, b->proxy.fat_bounds))
        return false;
    if (a->first_joint_edge && joints_block_contact(a, b))
        return false;
    if (a->type == OBJECT_DYNAMIC || b->type == OBJECT_DYNAMIC)
        return true;
    if (object_has_triggers(a) || object_has_triggers(b))
        return a->type != OBJECT_TRIGGER || b->type != OBJECT_TRIGGER;
    return (a->reporting_count || b->reporting_count) && (a->type == OBJECT_KINEMATIC || b->type == OBJECT_KINEMATIC);
}

/* Whether a pair with `other` would only push `object` away from a convex body of about its size. */
static bool can_cull_pair(const Object *object, const Object *other) {
    return other->type == OBJECT_DYNAMIC && !other->trigger_count && !other->reporting_count &&
           other->bounding_radius <= 2 * object->bounding_radius &&
           get_kind_traits(shape_get_kind(&object_get_slot(other, 0)->shape))->convex;
}

static bool has_many_deep_overlaps(const Object *object, const WorkerScratch *scratch) {
    const Filter *filter = &object_get_slot(object, 0)->properties.filter;
    uint32_t overlap_count = 0;
    for (uint32_t i = 0; i < scratch->neighbours.count && overlap_count < MAX_DEEP_OVERLAPS; i++) {
        const Object *other = world_get_object(object->entity.world, scratch->neighbours.items[i]);
        double distance = 0.75 * (object->inner_radius + other->inner_radius);
        overlap_count += can_cull_pair(object, other) &&
                         filters_match(filter, &object_get_slot(other, 0)->properties.filter) &&
                         vec3_length_squared(vec3_sub(object->center, other->center)) < distance * distance;
    }
    return overlap_count == MAX_DEEP_OVERLAPS;
}

/* Coincident bodies would need a quadratic number of pairs. Each keeps a hashed sample of its neighbours instead, which
 * is enough to separate them, and searches again in the next substep. A smaller sample is a subset of a larger one. */
static void sample_neighbours(Object *object, uint32_t pair_count, WorkerScratch *scratch) {
    uint32_t count = scratch->neighbours.count, stride = 1;
    if (count < MAX_DEEP_OVERLAPS || !can_cull_pair(object, object) || !has_many_deep_overlaps(object, scratch))
        return;
    while (stride * MAX_DEEP_OVERLAPS / 2 < count + pair_count)
        stride *= 2;
    scratch->neighbours.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Object *other = world_get_object(object->entity.world, scratch->neighbours.items[i]);
        uint64_t hash = (2 * object->entity.serial + 1) * (2 * other->entity.serial + 1) * 0x9e3779b97f4a7c15U;
        if ((hash >> 32 & (stride - 1)) == 0 || !can_cull_pair(object, other))
            array_append(&scratch->neighbours, other->entity.id.index);
    }
    object->proxy.needs_pairs = true;
}

/* Requests the removal of the pairs that are no longer needed, as items whose major key is 0. Stamps the objects of the
 * others, and returns their count. */
static uint32_t review_pairs(const World *world, const Object *object, WorkerScratch *scratch) {
    uint32_t pair_count = 0;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge)) {
        const Object *other = follow_pair_edge(world, edge);
        scratch->stamps.items[other->entity.id.index] = scratch->stamp;
        if (needs_pair(object, other))
            pair_count++;
        else
            (void)scratch_push(scratch, items, ((SortItem){0, edge / 2, {edge / 2, 0}}));
    }
    return pair_count;
}

static void find_neighbours(const World *world, const Object *object, WorkerScratch *scratch) {
    scratch->neighbours.count = 0;
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        if (!world->trees[layer].leaf_count ||
            (layer == LAYER_STATIC && object->type == OBJECT_STATIC && !world->trigger_count))
            continue;
        BvhQuery query;
        bvh_query_begin(&query, &world->trees[layer], object->proxy.fat_bounds);
        for (uint32_t other; (other = bvh_query_next(&query));)
            if (scratch->stamps.items[other] != scratch->stamp && needs_pair(object, world_get_object(world, other)))
                (void)scratch_push(scratch, neighbours, other);
    }
}

static bool reserve_stamps(WorkerScratch *scratch, uint32_t count) {
    if (count <= scratch->stamps.count)
        return true;
    if (!array_reserve(&scratch->stamps, count))
        return false;
    memset(scratch->stamps.items + scratch->stamps.count, 0, (count - scratch->stamps.count) * sizeof(uint64_t));
    scratch->stamps.count = count;
    return true;
}

static void search_objects(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const World *world = context;
    WorkerScratch *scratch = &world->workspace->workers.items[worker];
    if (!reserve_stamps(scratch, world->entities.records.count)) {
        scratch->out_of_memory = true;
        return;
    }
    for (uint32_t i = begin; i < end; i++) {
        Object *object = world_get_object(world, world->workspace->indices.items[i]);
        scratch->stamps.items[object->entity.id.index] = ++scratch->stamp;
        uint32_t pair_count = review_pairs(world, object, scratch);
        find_neighbours(world, object, scratch);
        object->proxy.needs_pairs = false;
        sample_neighbours(object, pair_count, scratch);
        for (uint32_t k = 0; k < scratch->neighbours.count; k++) {
            const Entity *own = &object->entity, *other = world_get_entity(world, scratch->neighbours.items[k]);
            (void)scratch_push(scratch, items,
                               own->serial < other->serial ? make_entity_pair_item(own, other)
                                                           : make_entity_pair_item(other, own));
        }
        object->proxy.needs_pairs |= scratch->out_of_memory;
    }
}

/* Sorting makes the result independent of the trees and of the workers, and brings duplicates together. */
static void apply_changes(World *world) {
    Workspace *workspace = world->workspace;
    workspace->items.count = 0;
    for (uint32_t worker = 0; worker < workspace->workers.count; worker++) {
        WorkerScratch *scratch = &workspace->workers.items[worker];
        for (uint32_t i = 0; i < scratch->items.count; i++)
            (void)workspace_push(world, items, scratch->items.items[i]);
        scratch->items.count = 0;
    }
    sort_items(workspace->items.items, workspace->items.count);
    for (uint32_t i = 0; i < workspace->items.count; i++) {
        const SortItem *change = &workspace->items.items[i];
        if (i > 0 && !sort_item_precedes(change - 1, change))
            continue;
        if (change->major == 0)
            pair_destroy(world, change->values[0]);
        else
            pair_create(world_get_object(world, change->values[0]), world_get_object(world, change->values[1]));
    }
}

void broadphase_update_pairs(World *world, const uint32_t *objects, uint32_t count) {
    Workspace *workspace = world->workspace;
    workspace->indices.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Object *object = world_get_object(world, objects[i]);
        if (object->proxy.needs_pairs && proxy_is_in_tree(object))
            (void)workspace_push(world, indices, objects[i]);
    }
    if (!workspace->indices.count)
        return;
    broadphase_flush(world);
    world_run_parallel(world, workspace->indices.count, 8, search_objects, world);
    apply_changes(world);
    for (uint32_t i = 0; i < workspace->indices.count && world->out_of_memory; i++)
        world_get_object(world, workspace->indices.items[i])->proxy.needs_pairs = true;
}
