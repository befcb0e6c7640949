/* Moves the awake bodies by the workspace's motions, and puts the islands that have come to rest to sleep. */
#ifndef PHYSICS_SOLVER_INTEGRATE_H
#define PHYSICS_SOLVER_INTEGRATE_H

#include "physics/state/world.h"

/* In seconds. */
constexpr double TIME_TO_SLEEP = 2;

/* Also updates the bodies' bounds, leaves and pairs. */
void integrate_positions(World *world);

/* Removes bodies from LIST_AWAKE, which invalidates all body indices. */
void update_sleep(World *world);

#endif
