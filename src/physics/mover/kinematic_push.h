/* Continuous collision of kinematic objects against movers. */
#ifndef PHYSICS_MOVER_KINEMATIC_PUSH_H
#define PHYSICS_MOVER_KINEMATIC_PUSH_H

#include "physics/state/world.h"

/* Pushes each mover out of the volume that a kinematic object has swept in the last `dt`, as far as other shapes
 * allow. MoverScratch.start_position is the mover's position before that. */
void push_movers_by_kinematic_objects(World *world, double dt);

#endif
