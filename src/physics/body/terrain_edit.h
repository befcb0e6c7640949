/* Local edits of a heightfield slot. */
#ifndef PHYSICS_BODY_TERRAIN_EDIT_H
#define PHYSICS_BODY_TERRAIN_EDIT_H

#include "physics/state/object.h"

/* Gives a heightfield slot a copy of its geometry with `patch`, which is unscaled, applied. Only the bodies in contact
 * near the patch are woken. An edit that fails changes nothing. */
bool slot_set_heights(Slot *slot, const HeightPatch *patch, Error *error);

#endif
