/* Forces on soft bodies. They are spread over the time of a step in the same way as those on rigid bodies. */
#ifndef PHYSICS_SOFT_BODY_SOFT_FORCES_H
#define PHYSICS_SOFT_BODY_SOFT_FORCES_H

#include "physics/state/soft_body.h"

/* Distributes a force over all nodes, in proportion to their mass. */
constexpr uint32_t ALL_NODES = UINT32_MAX;

/* False, with no change, when memory runs out. */
[[nodiscard]] bool soft_body_apply_force(SoftBody *body, uint32_t node, Vec3 force);

/* Moves each NodeForce.force to `step_force`. */
void soft_forces_begin_step(const World *world);

/* Sets the forces for one substep. `fraction` is the part of the substep that lies within this step's dt. */
void soft_forces_begin_substep(const World *world, double fraction);
void soft_forces_end_substep(const World *world);

/* `unsimulated_time` is the part of this step's dt that is in the remainder. */
void soft_forces_end_step(const World *world, double unsimulated_time);

#endif
