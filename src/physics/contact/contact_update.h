/* The parallel part of the narrow phase: brings the manifolds of one contact up to date. */
#ifndef PHYSICS_CONTACT_CONTACT_UPDATE_H
#define PHYSICS_CONTACT_CONTACT_UPDATE_H

#include "physics/state/workspace.h"

/* Writes only to the entries of `updates`, their contacts, manifolds and pairs, and the worker's scratch memory. */
void update_contacts(const World *world, ContactUpdate *updates, uint32_t count, uint32_t worker);

/* Fills the solver's part of `update` from its contact. */
void summarize_contact(const World *world, ContactUpdate *update);

#endif
