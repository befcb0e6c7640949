#include "physics/query/query.h"
#include "physics/state/proxy/broadphase_query.h"

/* A box, a point or a shape, which lies within `box`. */
typedef struct Region {
    bool (*overlaps)(const struct Region *region, const Shape *target);
    Aabb box;
    const Shape *shape;
} Region;

typedef struct OverlapContext {
    const Region *region;
    const QueryFilter *filter;
    QueryResults *results;
} OverlapContext;

int compare_serials(const void *a, const void *b) {
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_overlaps(const void *a, const void *b) {
    return compare_slot_references(a, b);
}

static bool visit_slot(void *context, Slot *slot) {
    OverlapContext *state = context;
    if (!query_accepts(state->filter, slot))
        return true;
    Shape target = slot_get_world_shape(slot);
    if (!state->region->overlaps(state->region, &target))
        return true;
    SlotReference *reference = query_results_add(state->results);
    if (reference)
        *reference = make_slot_reference(slot);
    return reference != nullptr;
}

static void keep_first_of_each_object(QueryResults *results) {
    SlotReference *references = results->items;
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < results->count; i++) {
        if (kept_count == 0 || references[i].object_serial != references[kept_count - 1].object_serial)
            references[kept_count++] = references[i];
    }
    results->count = kept_count;
}

static void find_overlaps(const World *world, const Region *region, const OverlapQuery *query, QueryResults *results) {
    query_results_init(results, sizeof(SlotReference));
    OverlapContext state = {region, query->filter, results};
    broadphase_query_slots(world, region->box, visit_slot, &state);
    query_results_sort(results, 0, compare_overlaps);
    if (!query->every_slot)
        keep_first_of_each_object(results);
    query_results_truncate(results, query->max_results);
}

static bool box_overlaps(const Region *region, const Shape *target) {
    return aabb_overlaps(region->box, shape_compute_aabb(target));
}

static bool point_overlaps(const Region *region, const Shape *target) {
    return shape_contains_point(target, region->box.lower);
}

static bool query_shape_overlaps(const Region *region, const Shape *target) {
    return shape_overlaps(region->shape, target);
}

void query_overlap_aabb(const World *world, Aabb box, const OverlapQuery *query, QueryResults *results) {
    find_overlaps(world, &(Region){box_overlaps, box, nullptr}, query, results);
}

void query_overlap_point(const World *world, Vec3 point, const OverlapQuery *query, QueryResults *results) {
    find_overlaps(world, &(Region){point_overlaps, aabb(point, point), nullptr}, query, results);
}

void query_overlap_shape(const World *world, const Shape *shape, const OverlapQuery *query, QueryResults *results) {
    find_overlaps(world, &(Region){query_shape_overlaps, shape_compute_loose_aabb(shape), shape}, query, results);
}
