/* Continuous collision detection. After the solver, each fast body is swept along its motion:
 *
 * - body_sweep.c advances it from one impact to the next, which time_of_impact.c finds among sweep_candidates.c.
 * - impact.c gives a free body the impulse of an impact with an immovable shape, so it moves on within the substep.
 *   Against a dynamic shape, or if it has joints or touches a dynamic body, the body waits at the impact for the next
 * substep's solver, and joint_projection.c keeps its joints closed.
 * - trigger_crossing.c finds the triggers along its path, and sweep_events.c reports all events in order of time. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_CONTINUOUS_H
#define PHYSICS_SOLVER_CONTINUOUS_CONTINUOUS_H

#include "physics/state/world.h"

/* Before the broad phase: grows the fat bounds of kinematic objects along their paths, and lists those that move. */
void predict_kinematic_motions(World *world);

/* After the broad phase: wakes the bodies that those objects approach fast, and has them swept. */
void wake_bodies_in_kinematic_paths(const World *world);

/* After the solver and before bodies move: changes the motions and velocities of the bodies that hit something. */
void sweep_fast_bodies(World *world);

#endif
