/* What movers do in each substep. world/step.c calls both functions, serially. */
#ifndef PHYSICS_MOVER_SUBSTEP_H
#define PHYSICS_MOVER_SUBSTEP_H

#include "physics/state/world.h"

/* Before contacts are found: pushes dynamic bodies, and loads dynamic ground with the mass of its movers. */
void movers_before_substep(World *world, double dt);

/* After objects have moved and triggers have been tested: moves each mover with its ground, and out of the path of
 * kinematic objects. */
void movers_after_substep(World *world, double dt);

#endif
