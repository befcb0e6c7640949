#include "physics/contact/contact_schema.h"

#include "physics/state/contact_store.h"
#include "physics/state/schema/common_schemas.h"

/* An index or an edge within the store, which contact_store_load checks. */
#define AS_STORE_INDEX AS_UINT32S(UINT32_MAX)

// clang-format off
#define SCHEMA_TYPE Manifold
DEFINE_SCHEMA(MANIFOLD_SCHEMA,
    {1, MEMBER(next), AS_STORE_INDEX},
    {2, MEMBER(point_count), AS_UNSIGNED(POINTS_PER_MANIFOLD)},
    {3, MEMBER(color), AS_UNSIGNED(NO_COLOR)},
    {4, MEMBER(follows_impact), AS_BOOL},
    {5, MEMBER(serial), AS_UNSIGNED(MAX_SERIAL)},
    {6, MEMBER(points.normal), AS_FLOATS},
    {7, MEMBER(points.anchor_x), AS_FLOATS},
    {8, MEMBER(points.anchor_y), AS_FLOATS},
    {9, MEMBER(points.anchor_z), AS_FLOATS},
    {10, MEMBER(points.separations), AS_FLOATS},
    {11, MEMBER(points.impulses), AS_FLOATS},
    {12, MEMBER(points.friction_impulse), AS_FLOATS},
    {13, MEMBER(points.initial_separations), AS_FLOATS},
    {14, MEMBER(points.rolling_impulse), AS_FLOATS});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Contact
DEFINE_SCHEMA(CONTACT_SCHEMA,
    {1, MEMBER(objects), AS_NULLABLE_LINK(ENTITY_OBJECT)},
    {2, MEMBER(slots), AS_NULLABLE_LINK(ENTITY_SLOT)},
    {3, MEMBER(pair), AS_STORE_INDEX},
    {4, MEMBER(first_manifold), AS_STORE_INDEX},
    {5, MEMBER(pair_link), AS_STORE_INDEX},
    {6, MEMBER(slot_links), AS_STORE_INDEX},
    {7, MEMBER(is_sensor), AS_BOOL},
    {8, MEMBER(is_solid), AS_BOOL},
    {9, MEMBER(has_listeners), AS_BOOL},
    {10, MEMBER(has_material), AS_BOOL},
    {12, MEMBER(is_swapped), AS_BOOL},
    {13, MEMBER(trigger_side), AS_UNSIGNED(1)},
    {14, MEMBER(is_dirty), AS_BOOL},
    {15, MEMBER(is_reshaped), AS_BOOL},
    {16, MEMBER(needs_filter), AS_BOOL},
    {17, MEMBER(is_filtered), AS_BOOL},
    {18, MEMBER(is_reported), AS_BOOL},
    {19, MEMBER(is_passing), AS_BOOL},
    {20, MEMBER(is_disabled), AS_BOOL},
    {21, MEMBER(is_ghost), AS_BOOL},
    {22, MEMBER(recycle_distance), AS_FLOATS},
    {23, MEMBER(radius), AS_FLOATS},
    {24, MEMBER(offset), AS_POSITION},
    {25, MEMBER(rotations), AS_FINITE},
    {26, MEMBER(motion_threshold), AS_ANY_DOUBLES},
    {27, MEMBER(friction), AS_FLOATS_IN(0, FLT_MAX)},
    {28, MEMBER(restitution), AS_FLOATS_IN(0, FLT_MAX)},
    {29, MEMBER(rolling_radius), AS_FLOATS_IN(0, FLT_MAX)},
    {30, MEMBER(cache.convex.axis), AS_FINITE},
    {31, MEMBER(cache.convex.simplex.count), AS_UNSIGNED(3)},
    {32, MEMBER(cache.convex.simplex.ids), AS_UINT32S(UINT32_MAX)},
    {33, MEMBER(cache.convex.face_index), AS_UNSIGNED(UINT16_MAX)},
    {34, MEMBER(cache.convex.polytope_face), AS_UNSIGNED(FACE_OF_B)},
    {35, MEMBER(cache.convex.has_large_face), AS_BOOL},
    {36, MEMBER(cache.convex.hints), AS_UINT32S(UINT32_MAX)},
    {37, MEMBER(cache.convex.face), AS_UNSIGNED(FACE_OF_B)},
    {38, MEMBER(cache.convex.was_overlapping), AS_BOOL},
    {39, MEMBER(cache.concave.axis), AS_FINITE},
    {40, MEMBER(cache.concave.level), AS_FINITE},
    {41, MEMBER(cache.concave.was_distant), AS_BOOL});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Pair
DEFINE_SCHEMA(PAIR_SCHEMA,
    {1, MEMBER(objects), AS_NULLABLE_LINK(ENTITY_OBJECT)},
    {2, MEMBER(first_contact), AS_STORE_INDEX},
    {3, MEMBER(links), AS_STORE_INDEX},
    {4, MEMBER(awake_index), AS_STORE_INDEX},
    {5, MEMBER(is_touching), AS_BOOL},
    {6, MEMBER(is_dirty), AS_BOOL},
    {7, MEMBER(motion_threshold), AS_ANY_DOUBLES},
    {8, MEMBER(match_threshold), AS_ANY_DOUBLES});
#undef SCHEMA_TYPE
// clang-format on

/* Every traversal claims the items that it visits. One that is claimed twice or never is in a cycle, in two lists or in
 * none. */
typedef struct Traversal {
    World *world;
    bool *is_claimed;
    uint32_t count;
} Traversal;

static bool claim_item(Traversal *traversal, uint32_t index) {
    if (index >= traversal->count || traversal->is_claimed[index])
        return false;
    return traversal->is_claimed[index] = true;
}

/* The items below `first` are null. */
static bool has_claimed_all(const Traversal *traversal, uint32_t first) {
    for (uint32_t index = first; index < traversal->count; index++)
        if (!traversal->is_claimed[index])
            return false;
    return true;
}

static bool check_pair(const World *world, uint32_t index) {
    const Pair *pair = world_get_pair(world, index);
    const Object *older = world_get_object(world, pair->objects[0]), *newer = world_get_object(world, pair->objects[1]);
    if (!older || !newer || index == 0)
        return !older && !newer && !pair->awake_index;
    if (older->entity.serial >= newer->entity.serial || !proxy_is_in_tree(older) || !proxy_is_in_tree(newer))
        return false;
    const ContactStore *store = &world->contacts;
    if (!older->list_index[LIST_AWAKE] && !newer->list_index[LIST_AWAKE])
        return !pair->awake_index;
    return pair->awake_index - 1 < store->awake_pairs.count && store->awake_pairs.items[pair->awake_index - 1] == index;
}

static bool check_contact(const World *world, uint32_t index) {
    const Contact *contact = world_get_contact(world, index);
    if (index == 0 || !contact->objects[0])
        return !contact->objects[0] && !contact->objects[1] && !contact->slots[0] && !contact->slots[1] &&
               !contact->first_manifold && !contact->is_reported;
    if (contact->pair >= world->contacts.pairs.count)
        return false;
    bool has_dynamic = false;
    for (int side = 0; side < 2; side++) {
        const Slot *slot = contact_get_slot(world, contact, side);
        if (!slot || slot->object != contact->objects[side] ||
            slot->object != world_get_pair(world, contact->pair)->objects[side ^ contact->is_swapped])
            return false;
        has_dynamic |= slot_get_object(slot)->type == OBJECT_DYNAMIC;
    }
    const Slot *a = contact_get_slot(world, contact, 0), *b = contact_get_slot(world, contact, 1);
    return contact->is_sensor == (slot_is_trigger(a) || slot_is_trigger(b)) &&
           contact->is_solid == (has_dynamic && !contact->is_sensor);
}

static bool check_items(const World *world) {
    const ContactStore *store = &world->contacts;
    uint32_t awake_count = 0;
    for (uint32_t index = 0; index < store->pairs.count; index++) {
        if (!check_pair(world, index))
            return false;
        awake_count += world_get_pair(world, index)->awake_index != 0;
    }
    for (uint32_t index = 0; index < store->contacts.count; index++)
        if (!check_contact(world, index))
            return false;
    return awake_count == store->awake_pairs.count;
}

/* The entity whose list holds a pair's or a contact's edge, and the edge's link. */
typedef uint32_t EdgeAccessor(const World *world, uint32_t edge, ListLink *link);

static uint32_t get_pair_edge(const World *world, uint32_t edge, ListLink *link) {
    *link = world_get_pair(world, edge / 2)->links[edge % 2];
    return world_get_pair(world, edge / 2)->objects[edge % 2];
}

static uint32_t get_contact_edge(const World *world, uint32_t edge, ListLink *link) {
    *link = world_get_contact(world, edge / 2)->slot_links[edge % 2];
    return world_get_contact(world, edge / 2)->slots[edge % 2];
}

static bool check_edge_lists(Traversal *edges, EdgeAccessor *get_edge) {
    const World *world = edges->world;
    for (uint32_t first = 2; first < edges->count; first++) {
        ListLink link;
        uint32_t owner = get_edge(world, first, &link);
        edges->is_claimed[first] |= !owner;
        if (!owner || world->contacts.heads.items[owner] != first)
            continue;
        for (uint32_t edge = first, previous = 0; edge; previous = edge, edge = link.next)
            if (!claim_item(edges, edge) || get_edge(world, edge, &link) != owner || link.previous != previous)
                return false;
    }
    return has_claimed_all(edges, 2);
}

static bool check_pair_edges(Traversal *edges) {
    return check_edge_lists(edges, get_pair_edge);
}

static bool check_contact_edges(Traversal *edges) {
    return check_edge_lists(edges, get_contact_edge);
}

static bool check_free_pairs(Traversal *pairs) {
    const World *world = pairs->world;
    for (uint32_t index = 1; index < pairs->count; index++)
        pairs->is_claimed[index] = world_get_pair(world, index)->objects[0] != 0;
    for (uint32_t index = world->contacts.first_free_pair; index; index = world_get_pair(world, index)->first_contact)
        if (!claim_item(pairs, index))
            return false;
    return has_claimed_all(pairs, 1);
}

static bool check_contacts_of_pair(Traversal *contacts, uint32_t pair_index) {
    const World *world = contacts->world;
    const Pair *pair = world_get_pair(world, pair_index);
    for (uint32_t index = pair->first_contact, previous = 0; index;) {
        if (!claim_item(contacts, index))
            return false;
        const Contact *contact = world_get_contact(world, index);
        if (!contact->objects[0] || contact->pair != pair_index || contact->pair_link.previous != previous)
            return false;
        previous = index;
        index = contact->pair_link.next;
    }
    return !pair->is_touching || (pair->first_contact && world_get_contact(world, pair->first_contact)->first_manifold);
}

static bool check_contact_lists(Traversal *contacts) {
    const World *world = contacts->world;
    const ContactStore *store = &world->contacts;
    for (uint32_t index = 1; index < store->pairs.count; index++)
        if (store->pairs.items[index].objects[0] && !check_contacts_of_pair(contacts, index))
            return false;
    for (uint32_t index = store->first_free_contact; index; index = store->contacts.items[index].pair_link.next)
        if (!claim_item(contacts, index) || store->contacts.items[index].objects[0])
            return false;
    return has_claimed_all(contacts, 1);
}

/* False if a dynamic object of the contact has the colour already. */
static bool use_color(const World *world, const Contact *contact, uint8_t color) {
    for (int side = 0; side < 2 && color < COLOR_COUNT; side++) {
        Object *object = contact_get_object(world, contact, side);
        if (object->proxy.used_colors >> color & 1)
            return false;
        object->proxy.used_colors |= (uint32_t)(object->type == OBJECT_DYNAMIC) << color;
    }
    return true;
}

static bool check_manifold_lists(Traversal *manifolds) {
    World *world = manifolds->world;
    ContactStore *store = &world->contacts;
    for (uint32_t i = 1; i < store->contacts.count; i++) {
        const Contact *contact = world_get_contact(world, i);
        for (uint32_t index = contact->first_manifold; index; index = store->manifolds.items[index].next) {
            if (!claim_item(manifolds, index))
                return false;
            const Manifold *manifold = world_get_manifold(world, index);
            if (manifold->point_count == 0 || contact->is_solid == (manifold->color == NO_COLOR) ||
                !use_color(world, contact, manifold->color))
                return false;
            store->manifold_count++;
        }
        world->events.pending_end_count += contact->is_reported;
    }
    for (uint32_t index = store->first_free_manifold; index; index = store->manifolds.items[index].next)
        if (!claim_item(manifolds, index))
            return false;
    return has_claimed_all(manifolds, 1);
}

static bool fail_graph(Error *error) {
    return fail(error, "the contact graph is inconsistent");
}

static bool run_traversal(World *world, uint32_t count, bool (*check)(Traversal *), Error *error) {
    Traversal traversal = {world, calloc((size_t)count + 1, sizeof(bool)), count};
    if (!traversal.is_claimed)
        return fail_memory(error);
    bool is_valid = check(&traversal);
    free(traversal.is_claimed);
    return is_valid || fail_graph(error);
}

bool contact_store_load(World *world, Error *error) {
    ContactStore *store = &world->contacts;
    if (!check_items(world))
        return fail_graph(error);
    if (!contact_store_reserve_heads(store, world->entities.records.count) ||
        !array_reserve(&store->awake_pairs, store->pairs.count))
        return fail_memory(error);
    contact_store_rebuild_heads(store);
    return run_traversal(world, store->pairs.count, check_free_pairs, error) &&
           run_traversal(world, 2 * store->pairs.count, check_pair_edges, error) &&
           run_traversal(world, store->contacts.count, check_contact_lists, error) &&
           run_traversal(world, 2 * store->contacts.count, check_contact_edges, error) &&
           run_traversal(world, store->manifolds.count, check_manifold_lists, error);
}
