/* Keeps joints closed when sweeps have cut the motions of some of their bodies short. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_JOINT_PROJECTION_H
#define PHYSICS_SOLVER_CONTINUOUS_JOINT_PROJECTION_H

#include "physics/solver/continuous/swept_body.h"

/* Changes the motions of the bodies that are jointed, directly or not, to those of `seeds` whose pivots would part.
 * Fills the workspace's `indices` with the bodies that it has changed, which must then be swept again. All are body
 * indices. A body with `is_blocked` has hit something, so the others yield to it. */
void project_joints(World *world, const uint32_t *seeds, uint32_t seed_count, const bool *is_blocked);

#endif
