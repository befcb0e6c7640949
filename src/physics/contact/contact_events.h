/* One-way shapes, pre-solve callbacks and events, for the contacts that have listeners. */
#ifndef PHYSICS_CONTACT_CONTACT_EVENTS_H
#define PHYSICS_CONTACT_CONTACT_EVENTS_H

#include "physics/state/world.h"

/* Before the solver, for a contact with a manifold: decides whether it is disabled, and adds it to the workspace's
 * `event_candidates`. `is_awake` says that its pair is. */
void prepare_contact_events(World *world, uint32_t contact_index, bool is_awake);

/* After the solver and before bodies move: adds begin, end and hit events. */
void report_contact_events(World *world);

/* Calls the pre-solve callback, if either slot has asked for it. `normal` points from `a` to `b`. */
bool slots_pass_pre_solve(Slot *a, Slot *b, Vec3 point, Vec3 normal);

#endif
