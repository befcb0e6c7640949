/* Keeps the contacts of a pair in step with its slots, and reports the overlaps of sensor contacts. */
#ifndef PHYSICS_CONTACT_PAIR_UPDATE_H
#define PHYSICS_CONTACT_PAIR_UPDATE_H

#include "physics/state/world.h"

/* Slots of compounds are matched at this many contact margins, so that a match stays valid for some substeps. */
constexpr double MATCH_MARGINS = 3;

/* Appends the pair's other contacts to the workspace's `updates` if they can touch, unless `sensors_only`. */
void update_pair(World *world, uint32_t index, bool sensors_only);

/* The contact of two slots that interact, of which `a` is about to move. It is created, with its pair, if they
 * have none, and the next update of the pair tests it again. nullptr if memory has run out. */
Contact *ensure_contact(const Slot *a, const Slot *b);

#endif
