/* Creates, destroys and traverses pairs, contacts and manifolds. Creation can move the array of its kind. On failure it
 * sets world->out_of_memory and returns 0. */
#ifndef PHYSICS_STATE_CONTACT_STORE_H
#define PHYSICS_STATE_CONTACT_STORE_H

#include "physics/state/world.h"

void contact_store_free(ContactStore *store);

/* To replace the other members of the store, call the first before and the second after. `store->heads` must then have
 * an item for each entity that the store refers to: see contact_store_reserve_heads. Both cost by the pairs. */
void contact_store_clear_heads(ContactStore *store);
void contact_store_rebuild_heads(ContactStore *store);
[[nodiscard]] bool contact_store_reserve_heads(ContactStore *store, uint32_t entity_count);

static inline Pair *world_get_pair(const World *world, uint32_t index) {
    return &world->contacts.pairs.items[index];
}
static inline Contact *world_get_contact(const World *world, uint32_t index) {
    return &world->contacts.contacts.items[index];
}
static inline Manifold *world_get_manifold(const World *world, uint32_t index) {
    return &world->contacts.manifolds.items[index];
}
static inline Object *contact_get_object(const World *world, const Contact *contact, int side) {
    return world_get_object(world, contact->objects[side]);
}
static inline Slot *contact_get_slot(const World *world, const Contact *contact, int side) {
    return world_get_slot(world, contact->slots[side]);
}

/* Of an object's pairs or a slot's contacts. 0 at the end. */
static inline uint32_t entity_get_first_edge(const Entity *entity) {
    const ContactStore *store = &entity->world->contacts;
    return entity->id.index < store->heads.count ? store->heads.items[entity->id.index] : 0;
}
static inline uint32_t get_next_pair_edge(const World *world, uint32_t edge) {
    return world_get_pair(world, edge / 2)->links[edge % 2].next;
}
static inline uint32_t get_next_contact_edge(const World *world, uint32_t edge) {
    return world_get_contact(world, edge / 2)->slot_links[edge % 2].next;
}

/* The other object of the pair. */
static inline Object *follow_pair_edge(const World *world, uint32_t edge) {
    return world_get_object(world, world_get_pair(world, edge / 2)->objects[1 - edge % 2]);
}

/* `older` has the lower serial. */
uint32_t pair_create(Object *older, Object *newer);

/* Both wake the bodies that touched. */
void pair_destroy(World *world, uint32_t index);
void object_destroy_pairs(const Object *object);

/* Call after the object has joined or left LIST_AWAKE. */
void object_update_awake_pairs(const Object *object);

/* Adds `contact` to its pair, after the contact `previous` or else at the front, and to its slots. */
uint32_t contact_add(World *world, const Contact *contact, uint32_t previous);

/* With an end event if one is pending. It wakes nothing. */
void contact_destroy(World *world, uint32_t index);

/* Adds a begin or an end event, unless it would repeat the last one. `event` has the point and normal of a begin. */
void contact_report(World *world, Contact *contact, bool is_touching, Event event);

/* Wakes the contact's dynamic objects, if it has a manifold. */
void contact_wake(const World *world, const Contact *contact);

/* Replaces the contact's manifolds with copies of `manifolds`. Those that it gains have NO_COLOR. */
void contact_set_manifolds(World *world, Contact *contact, const Manifold *manifolds, uint32_t count);

/* Gives a colour to each manifold of a solid contact that has none. */
void contact_assign_colors(World *world, const Contact *contact);

/* Copies all but the link, colour and serial. */
static inline void manifold_copy_points(Manifold *target, const Manifold *source) {
    target->point_count = source->point_count;
    target->follows_impact = source->follows_impact;
    target->points = source->points;
}

#endif
