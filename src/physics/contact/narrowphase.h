/* The narrow phase: updates the contacts of awake and edited objects, and wakes whatever an awake body acts on. */
#ifndef PHYSICS_CONTACT_NARROWPHASE_H
#define PHYSICS_CONTACT_NARROWPHASE_H

#include "physics/state/world.h"

/* Empties LIST_DIRTY, and fills the workspace's `updates` and `event_candidates`. */
void narrowphase_update(World *world);

/* Tests the sensor contacts of the awake objects, after they have moved. */
void narrowphase_update_sensors(World *world);

#endif
