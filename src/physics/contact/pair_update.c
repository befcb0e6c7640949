#include "physics/contact/pair_update.h"

#include "physics/contact/contact.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/proxy/broadphase_query.h"
#include "physics/state/workspace.h"

/* A lower bound of the distance between two boxes. */
static double get_aabb_separation(const Aabb *a, const Aabb *b) {
    return vec3_max_component(vec3_max(vec3_sub(a->lower, b->upper), vec3_sub(b->lower, a->upper)));
}

typedef struct SlotMatcher {
    World *world;
    const Object *large; /* the object with more slots */
    bool is_large_newer;
    Transform small_to_large; /* from the other object's frame */
    Slot *small_slot;
} SlotMatcher;

static bool add_match(void *context, Slot *slot) {
    const SlotMatcher *matcher = context;
    const Slot *older = matcher->is_large_newer ? matcher->small_slot : slot,
               *newer = matcher->is_large_newer ? slot : matcher->small_slot;
    return !slots_interact(older, newer) ||
           workspace_push(matcher->world, items, make_entity_pair_item(&older->entity, &newer->entity));
}

static bool match_slot(void *context, Slot *slot) {
    SlotMatcher *matcher = context;
    Shape shape = shape_transform(&slot->shape, matcher->small_to_large);
    Aabb bounds = aabb_pad(shape_compute_loose_aabb(&shape), MATCH_MARGINS * matcher->world->contact_margin);
    matcher->small_slot = slot;
    return object_query_local_slots(matcher->large, bounds, add_match, matcher);
}

/* Fills the workspace's `items` with the slots whose bounds are near each other, sorted. */
static bool find_matches(World *world, const Object *older, const Object *newer) {
    bool is_large_newer = newer->slot_count > older->slot_count;
    const Object *large = is_large_newer ? newer : older, *small = is_large_newer ? older : newer;
    SlotMatcher matcher = {world, large, is_large_newer, transform_relative(large->transform, small->transform),
                           nullptr};
    Aabb bounds = object_compute_loose_aabb(large, transform_inverse(matcher.small_to_large));
    world->workspace->items.count = 0;
    if (!object_query_local_slots(small, aabb_pad(bounds, MATCH_MARGINS * world->contact_margin), match_slot, &matcher))
        return false;
    sort_items(world->workspace->items.items, world->workspace->items.count);
    return true;
}

static uint32_t get_next_contact(const World *world, const Pair *pair, uint32_t previous) {
    return previous ? world_get_contact(world, previous)->pair_link.next : pair->first_contact;
}

/* The sort key in the pair's list. The null contact comes last. */
static SortItem get_contact_key(const World *world, uint32_t index) {
    if (!index)
        return (SortItem){UINT64_MAX, 0, {}};
    const Contact *contact = world_get_contact(world, index);
    return make_entity_pair_item(&contact_get_slot(world, contact, contact->is_swapped)->entity,
                                 &contact_get_slot(world, contact, !contact->is_swapped)->entity);
}

/* Merges the sorted matches into the pair's sorted list of contacts. */
static void merge_matches(World *world, uint32_t pair_index) {
    const Pair *pair = world_get_pair(world, pair_index);
    const Workspace *workspace = world->workspace;
    uint32_t previous = 0;
    for (uint32_t i = 0; i < workspace->items.count;) {
        const SortItem *match = &workspace->items.items[i];
        uint32_t index = get_next_contact(world, pair, previous);
        SortItem present = get_contact_key(world, index);
        if (sort_item_precedes(&present, match)) {
            contact_destroy(world, index);
            continue;
        }
        if (sort_item_precedes(match, &present))
            index = contact_create(pair_index, previous, world_get_slot(world, match->values[0]),
                                   world_get_slot(world, match->values[1]));
        previous = index ? index : previous;
        i++;
    }
    for (uint32_t index; (index = get_next_contact(world, pair, previous));)
        contact_destroy(world, index);
}

static void run_filter_callback(World *world, Contact *contact) {
    contact->needs_filter = false;
    contact->is_filtered = !slots_pass_filter_callback(contact_get_slot(world, contact, contact->is_swapped),
                                                       contact_get_slot(world, contact, !contact->is_swapped));
    if (!contact->is_filtered)
        return;
    contact_set_manifolds(world, contact, nullptr, 0);
    contact_report(world, contact, false, (Event){});
    contact->is_passing = contact->is_disabled = false;
}

static void update_sensor(World *world, Contact *contact, double travel) {
    if (!contact->is_dirty && !contact->is_reshaped && travel <= contact->motion_threshold)
        return;
    Shape a = slot_get_world_shape(contact_get_slot(world, contact, 0)),
          b = slot_get_world_shape(contact_get_slot(world, contact, 1));
    contact_report(world, contact, shape_overlaps(&a, &b), (Event){});
    contact->is_dirty = contact->is_reshaped = false;
    contact->motion_threshold = travel;
}

/* Returns the sum of travels up to which the pair needs no new contact. */
static double update_contact_list(World *world, uint32_t index, const Object *older, const Object *newer,
                                  double travel) {
    Pair *pair = world_get_pair(world, index);
    if (older->slot_count > 1 || newer->slot_count > 1) {
        if ((pair->is_dirty || travel > pair->match_threshold) && find_matches(world, older, newer)) {
            merge_matches(world, index);
            pair->match_threshold = world->out_of_memory ? -1 : travel + (MATCH_MARGINS - 1) * world->contact_margin;
        }
        return pair->match_threshold;
    }
    const Slot *older_slot = object_get_slot(older, 0), *newer_slot = object_get_slot(newer, 0);
    bool needs_contact = !pair->first_contact && slots_interact(older_slot, newer_slot);
    return needs_contact && !contact_create(index, 0, older_slot, newer_slot) ? -1 : HUGE_VAL;
}

void update_pair(World *world, uint32_t index, bool sensors_only) {
    Pair *pair = world_get_pair(world, index);
    const Object *older = world_get_object(world, pair->objects[0]), *newer = world_get_object(world, pair->objects[1]);
    double travel = older->proxy.travel + newer->proxy.travel;
    if (!pair->is_dirty && travel <= pair->motion_threshold)
        return;
    double clearance = get_aabb_separation(&older->proxy.bounds, &newer->proxy.bounds) - world->contact_margin;
    if (clearance > 0) {
        while (pair->first_contact)
            contact_destroy(world, pair->first_contact);
        pair->is_dirty = false;
        pair->match_threshold = -1;
        pair->motion_threshold = travel + clearance;
        return;
    }
    pair->is_touching = false;
    pair->motion_threshold = update_contact_list(world, index, older, newer, travel);
    for (uint32_t contact_index = pair->first_contact; contact_index;
         contact_index = get_next_contact(world, pair, contact_index)) {
        Contact *contact = world_get_contact(world, contact_index);
        contact->is_dirty |= pair->is_dirty;
        if (contact->needs_filter)
            run_filter_callback(world, contact);
        if (contact->is_filtered)
            continue;
        if (contact->is_sensor) {
            update_sensor(world, contact, travel);
            pair->motion_threshold = min_double(pair->motion_threshold, travel);
            continue;
        }
        pair->motion_threshold = -1;
        if (!sensors_only && (contact->is_dirty || contact->is_reshaped || travel > contact->motion_threshold))
            (void)workspace_push(world, updates, (ContactUpdate){.contact = contact_index});
    }
    pair->is_dirty = false;
}

/* A new pair is dropped by the next search for the pairs of `moving` if their fat bounds do not overlap. */
static uint32_t ensure_pair(Object *moving, Object *other) {
    const World *world = moving->entity.world;
    for (uint32_t edge = entity_get_first_edge(&moving->entity); edge; edge = get_next_pair_edge(world, edge))
        if (follow_pair_edge(world, edge) == other)
            return edge / 2;
    moving->proxy.needs_pairs = true;
    return moving->entity.serial < other->entity.serial ? pair_create(moving, other) : pair_create(other, moving);
}

Contact *ensure_contact(const Slot *a, const Slot *b) {
    World *world = a->entity.world;
    uint32_t pair_index = ensure_pair(slot_get_object(a), slot_get_object(b));
    if (!pair_index)
        return nullptr;
    Pair *pair = world_get_pair(world, pair_index);
    const Slot *older = a->object == pair->objects[0] ? a : b, *newer = older == a ? b : a;
    SortItem key = make_entity_pair_item(&older->entity, &newer->entity), present;
    uint32_t previous = 0, index = pair->first_contact;
    for (; present = get_contact_key(world, index), sort_item_precedes(&present, &key);
         index = get_next_contact(world, pair, previous))
        previous = index;
    if (sort_item_precedes(&key, &present))
        index = contact_create(pair_index, previous, older, newer);
    if (!index)
        return nullptr;
    Contact *contact = world_get_contact(world, index);
    pair->motion_threshold = pair->match_threshold = contact->motion_threshold = -1;
    contact->is_dirty = true;
    return contact;
}
