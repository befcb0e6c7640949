/* Which slots have contacts, and what an edit of a slot does to them. */
#ifndef PHYSICS_CONTACT_CONTACT_H
#define PHYSICS_CONTACT_CONTACT_H

#include "physics/state/contact_store.h"

/* Whether filters, trigger flags and object types let the slots affect each other. */
bool slots_interact(const Slot *a, const Slot *b);

/* Calls the filter callback, if either slot has asked for it. */
bool slots_pass_filter_callback(Slot *a, Slot *b);

/* Adds a contact to the pair, after the contact `previous`. `older` is the slot of the pair's older object. */
uint32_t contact_create(uint32_t pair, uint32_t previous, const Slot *older, const Slot *newer);

/* nullptr if the slots have none. It costs by the contacts of `a`. */
Contact *contact_find(const Slot *a, const Slot *b);

/* The velocity of a conveyor's surface, at a point with the outward normal `normal`, relative to its slot. */
Vec3 slot_get_surface_velocity(const Slot *slot, Vec3 normal);

void slot_wake_contacts(const Slot *slot);

/* Wakes the other dynamic objects that this one has manifolds with. */
void object_wake_contacts(const Object *object);

/* Wakes what the slot touched, and destroys its contacts. */
void slot_end_contacts(const Slot *slot);

/* Call when the shape of one of its slots has changed. Wakes the bodies if they touch. */
void contact_mark_reshaped(const World *world, Contact *contact);

/* Updates the contacts to the slot's properties, and destroys those that no longer apply. */
void slot_revise_contacts(const Slot *slot, bool is_reshaped, bool is_refiltered);

#endif
