/* Buoyancy and drag on the dynamic bodies in fluids. It keeps no state between substeps. */
#ifndef PHYSICS_WORLD_BUOYANCY_H
#define PHYSICS_WORLD_BUOYANCY_H

#include "physics/state/world.h"

/* Wakes the bodies paired with a fluid that was edited or is moving. Call it before the pairs are updated, for the
 * bodies that a fluid leaves, and again after, for those that it reaches. */
void buoyancy_wake_bodies(World *world);

/* Brackets the solver. The first adds the fluids' forces, and lowers the motion factors of each body that is too light
 * to integrate them stably; the second restores those factors. */
void buoyancy_begin_solve(World *world);
void buoyancy_end_solve(World *world);

#endif
