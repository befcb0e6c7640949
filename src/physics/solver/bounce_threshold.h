/* The slowest approach that bounces, for the solver and for continuous collision. */
#ifndef PHYSICS_SOLVER_BOUNCE_THRESHOLD_H
#define PHYSICS_SOLVER_BOUNCE_THRESHOLD_H

#include "physics/state/world.h"

/* In metres a second. */
constexpr double MIN_BOUNCE_SPEED = 0.05;

/* The threshold grows by the speed that forces add in so many substeps, so that a body comes to rest on its support. */
constexpr double SETTLING_SUBSTEPS = 3;

/* `forced_speed` is the approach speed that forces or a load add in one substep. */
static inline double get_bounce_threshold(const World *world, double forced_speed) {
    return MIN_BOUNCE_SPEED * world->metre + SETTLING_SUBSTEPS * forced_speed;
}

#endif
