/* The stages of the soft bodies in a substep, in the order in which physics/world/step.c calls them. The last two are
 * in soft_sleep.h. */
#ifndef PHYSICS_SOFT_BODY_SOLVER_SOFT_STEP_H
#define PHYSICS_SOFT_BODY_SOLVER_SOFT_STEP_H

#include "physics/soft_body/solver/soft_sleep.h"
#include "physics/soft_body/solver/soft_solver.h"

/* Before the narrow phase: wakes the soft bodies and the objects that can touch each other in this substep. */
SoftSolver soft_solver_begin(World *world);

/* Between solver_begin and solver_finish: runs the small steps. `rigid` is nullptr if the rigid solver has no bodies.
 * Call store_proxy_motions after solver_finish. */
void soft_solver_solve(SoftSolver *solver, Solver *rigid);

#endif
