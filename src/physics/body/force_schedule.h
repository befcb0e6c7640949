/*
 * Spreads the forces that scripts apply before step(dt) over exactly the time dt. The part of dt that stays in the
 * remainder is kept as an impulse for the next substep, so a constant force is constant at any frame rate.
 *
 * A step calls forces_reserve, forces_begin_step, then forces_begin_substep and forces_end_substep around each substep,
 * and forces_end_step.
 */
#ifndef PHYSICS_BODY_FORCE_SCHEDULE_H
#define PHYSICS_BODY_FORCE_SCHEDULE_H

#include "physics/state/world.h"

[[nodiscard]] bool forces_reserve(World *world);

/* Moves each object's force and torque to world->step_forces. */
void forces_begin_step(World *world);

/* Sets the forces for one substep. `fraction` is the part of the substep that lies within this step's dt. */
void forces_begin_substep(World *world, double fraction);
void forces_end_substep(World *world);

/* `unsimulated_time` is the part of this step's dt that is in the remainder. */
void forces_end_step(World *world, double unsimulated_time);

#endif
