/* Finds where the path of a swept body enters and leaves triggers, or where its own triggers meet other shapes. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_TRIGGER_CROSSING_H
#define PHYSICS_SOLVER_CONTINUOUS_TRIGGER_CROSSING_H

#include "physics/solver/continuous/swept_body.h"

/* Adds the events of the next `fraction` of the sweep's remaining motion. */
void find_trigger_crossings(const BodySweep *sweep, double fraction);

#endif
