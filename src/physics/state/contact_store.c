#include "physics/state/contact_store.h"

#include <string.h>

#include "physics/state/sleep.h"

/* An edge must fit in 32 bits. */
constexpr uint32_t MAX_ITEM_COUNT = UINT32_MAX / 2;

void contact_store_free(ContactStore *store) {
    array_free(&store->pairs);
    array_free(&store->contacts);
    array_free(&store->manifolds);
    array_free(&store->awake_pairs);
    array_free(&store->heads);
    *store = (ContactStore){};
}

static void write_heads(ContactStore *store, bool clears) {
    for (uint32_t edge = 2; edge < 2 * store->pairs.count; edge++) {
        const Pair *pair = &store->pairs.items[edge / 2];
        if (pair->objects[0] && !pair->links[edge % 2].previous)
            store->heads.items[pair->objects[edge % 2]] = clears ? 0 : edge;
    }
    for (uint32_t edge = 2; edge < 2 * store->contacts.count; edge++) {
        const Contact *contact = &store->contacts.items[edge / 2];
        if (contact->slots[0] && !contact->slot_links[edge % 2].previous)
            store->heads.items[contact->slots[edge % 2]] = clears ? 0 : edge;
    }
}

void contact_store_clear_heads(ContactStore *store) {
    /* Zeroing all heads is faster than visiting the contacts, unless most entities have none. */
    if (store->heads.count > 0 && store->heads.count / 16 < store->contacts.count)
        memset(store->heads.items, 0, store->heads.count * sizeof(uint32_t));
    else
        write_heads(store, true);
}

void contact_store_rebuild_heads(ContactStore *store) {
    write_heads(store, false);
}

bool contact_store_reserve_heads(ContactStore *store, uint32_t entity_count) {
    if (entity_count <= store->heads.count)
        return true;
    if (!array_reserve(&store->heads, entity_count))
        return false;
    memset(store->heads.items + store->heads.count, 0, (entity_count - store->heads.count) * sizeof(uint32_t));
    store->heads.count = entity_count;
    return true;
}

/* Ensures that the free list of `array`, which starts at `first_free`, is not empty. An empty array first gets its null
 * item. A zeroed item ends the list. */
#define refill_free_list(array, first_free)                                                                            \
    ((first_free) || ((array)->count < MAX_ITEM_COUNT && array_reserve(array, (array)->count + 2) &&                   \
                      (memset((array)->items + (array)->count, 0, 2 * sizeof *(array)->items),                         \
                       (array)->count += (array)->count ? 1 : 2, (first_free) = (array)->count - 1)))

static ListLink *get_pair_link(const void *world, uint32_t edge) {
    return &world_get_pair(world, edge / 2)->links[edge % 2];
}

static ListLink *get_slot_link(const void *world, uint32_t edge) {
    return &world_get_contact(world, edge / 2)->slot_links[edge % 2];
}

static ListLink *get_sibling_link(const void *world, uint32_t contact) {
    return &world_get_contact(world, contact)->pair_link;
}

static void set_pair_awake(ContactStore *store, uint32_t index, bool is_awake) {
    Pair *pair = &store->pairs.items[index];
    if (is_awake && !pair->awake_index) {
        array_append(&store->awake_pairs, index);
        pair->awake_index = store->awake_pairs.count;
    } else if (!is_awake && pair->awake_index) {
        uint32_t last = store->awake_pairs.items[--store->awake_pairs.count];
        store->awake_pairs.items[pair->awake_index - 1] = last;
        store->pairs.items[last].awake_index = pair->awake_index;
        pair->awake_index = 0;
    }
}

void object_update_awake_pairs(const Object *object) {
    World *world = object->entity.world;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge))
        set_pair_awake(&world->contacts, edge / 2,
                       object->list_index[LIST_AWAKE] || follow_pair_edge(world, edge)->list_index[LIST_AWAKE]);
}

uint32_t pair_create(Object *older, Object *newer) {
    World *world = older->entity.world;
    ContactStore *store = &world->contacts;
    if (!contact_store_reserve_heads(store, world->entities.records.count) ||
        !refill_free_list(&store->pairs, store->first_free_pair) ||
        !array_reserve(&store->awake_pairs, store->pairs.count)) {
        world->out_of_memory = true;
        return 0;
    }
    uint32_t index = store->first_free_pair;
    Pair *pair = &store->pairs.items[index];
    store->first_free_pair = pair->first_contact;
    *pair = (Pair){
        .objects = {older->entity.id.index, newer->entity.id.index}, .motion_threshold = -1, .match_threshold = -1};
    for (uint32_t side = 0; side < 2; side++)
        list_insert(world, get_pair_link, &store->heads.items[pair->objects[side]], 0, 2 * index + side);
    set_pair_awake(store, index, older->list_index[LIST_AWAKE] || newer->list_index[LIST_AWAKE]);
    return index;
}

void pair_destroy(World *world, uint32_t index) {
    ContactStore *store = &world->contacts;
    Pair *pair = &store->pairs.items[index];
    while (pair->first_contact) {
        contact_wake(world, world_get_contact(world, pair->first_contact));
        contact_destroy(world, pair->first_contact);
    }
    for (uint32_t side = 0; side < 2; side++)
        list_remove(world, get_pair_link, &store->heads.items[pair->objects[side]], 2 * index + side);
    set_pair_awake(store, index, false);
    *pair = (Pair){.first_contact = store->first_free_pair};
    store->first_free_pair = index;
}

void object_destroy_pairs(const Object *object) {
    for (uint32_t edge; (edge = entity_get_first_edge(&object->entity));)
        pair_destroy(object->entity.world, edge / 2);
}

uint32_t contact_add(World *world, const Contact *contact, uint32_t previous) {
    ContactStore *store = &world->contacts;
    if (!contact_store_reserve_heads(store, world->entities.records.count) ||
        !refill_free_list(&store->contacts, store->first_free_contact)) {
        world->out_of_memory = true;
        return 0;
    }
    uint32_t index = store->first_free_contact;
    store->first_free_contact = store->contacts.items[index].pair_link.next;
    store->contacts.items[index] = *contact;
    list_insert(world, get_sibling_link, &world_get_pair(world, contact->pair)->first_contact, previous, index);
    for (uint32_t side = 0; side < 2; side++)
        list_insert(world, get_slot_link, &store->heads.items[contact->slots[side]], 0, 2 * index + side);
    return index;
}

void contact_destroy(World *world, uint32_t index) {
    ContactStore *store = &world->contacts;
    Contact *contact = &store->contacts.items[index];
    Pair *pair = world_get_pair(world, contact->pair);
    contact_report(world, contact, false, (Event){});
    contact_set_manifolds(world, contact, nullptr, 0);
    pair->is_touching = false;
    list_remove(world, get_sibling_link, &pair->first_contact, index);
    for (uint32_t side = 0; side < 2; side++)
        list_remove(world, get_slot_link, &store->heads.items[contact->slots[side]], 2 * index + side);
    *contact = (Contact){.pair_link.next = store->first_free_contact};
    store->first_free_contact = index;
}

void contact_report(World *world, Contact *contact, bool is_touching, Event event) {
    if (is_touching == contact->is_reported)
        return;
    int first_side = contact->is_sensor ? contact->trigger_side : contact->is_swapped;
    event.a = contact_get_slot(world, contact, first_side)->entity.id;
    event.b = contact_get_slot(world, contact, !first_side)->entity.id;
    if (contact->is_sensor)
        event.type = is_touching ? EVENT_TRIGGER_BEGIN : EVENT_TRIGGER_END;
    else
        event.type = is_touching ? EVENT_CONTACT_BEGIN : EVENT_CONTACT_END;
    if (events_add(world, &event))
        contact->is_reported = is_touching;
}

void contact_wake(const World *world, const Contact *contact) {
    for (int side = 0; side < 2 && contact->first_manifold; side++) {
        Object *object = contact_get_object(world, contact, side);
        if (object->type == OBJECT_DYNAMIC)
            object_wake(object);
    }
}

static void set_color_used(const World *world, const Contact *contact, uint8_t color, bool is_used) {
    for (int side = 0; side < 2 && color < COLOR_COUNT; side++) {
        Object *object = contact_get_object(world, contact, side);
        if (object->type != OBJECT_DYNAMIC)
            continue;
        object->proxy.used_colors = (object->proxy.used_colors & ~(1U << color)) | (uint32_t)is_used << color;
        entity_mark_modified(&object->entity);
    }
}

/* Greedy colouring. Contacts with a static object take the highest free colour, and so are solved last. */
void contact_assign_colors(World *world, const Contact *contact) {
    const Object *a = contact_get_object(world, contact, 0), *b = contact_get_object(world, contact, 1);
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next) {
        Manifold *manifold = world_get_manifold(world, index);
        if (manifold->color != NO_COLOR)
            continue;
        uint32_t free_colors = ~(a->proxy.used_colors | b->proxy.used_colors);
        manifold->color = !free_colors               ? OVERFLOW_COLOR
                          : a->type != OBJECT_STATIC ? (uint8_t)__builtin_ctz(free_colors)
                                                     : (uint8_t)(COLOR_COUNT - 1 - __builtin_clz(free_colors));
        manifold->serial = ++world->contacts.last_manifold_serial;
        set_color_used(world, contact, manifold->color, true);
    }
}

static uint32_t create_manifold(World *world) {
    ContactStore *store = &world->contacts;
    if (!refill_free_list(&store->manifolds, store->first_free_manifold)) {
        world->out_of_memory = true;
        return 0;
    }
    uint32_t index = store->first_free_manifold;
    store->first_free_manifold = store->manifolds.items[index].next;
    store->manifolds.items[index] = (Manifold){.color = NO_COLOR};
    store->manifold_count++;
    return index;
}

static uint32_t *get_manifold_link(const World *world, Contact *contact, uint32_t previous) {
    return previous ? &world_get_manifold(world, previous)->next : &contact->first_manifold;
}

void contact_set_manifolds(World *world, Contact *contact, const Manifold *manifolds, uint32_t count) {
    ContactStore *store = &world->contacts;
    uint32_t last = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = *get_manifold_link(world, contact, last);
        index = index ? index : create_manifold(world);
        if (!index)
            return;
        *get_manifold_link(world, contact, last) = index;
        manifold_copy_points(world_get_manifold(world, index), &manifolds[i]);
        last = index;
    }
    for (uint32_t *link = get_manifold_link(world, contact, last); *link; store->manifold_count--) {
        uint32_t index = *link;
        Manifold *manifold = world_get_manifold(world, index);
        set_color_used(world, contact, manifold->color, false);
        *link = manifold->next;
        *manifold = (Manifold){.next = store->first_free_manifold};
        store->first_free_manifold = index;
    }
}
