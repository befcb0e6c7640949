/* The impulse of an impact between a free body and immovable shapes. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_IMPACT_H
#define PHYSICS_SOLVER_CONTINUOUS_IMPACT_H

#include "physics/solver/continuous/time_of_impact.h"

/* Changes the velocities of the sweep's result, and adds its events. All candidates that touch the body in the plane of
 * `impact` take part, and are added to the sweep's `touches`. Returns whether there was an impulse. */
bool resolve_impact(BodySweep *sweep, const Impact *impact);

/* Adds the slots of `impact` to the sweep's `touches`, unless they are there. */
void sweep_add_touch(BodySweep *sweep, const Impact *impact);

#endif
