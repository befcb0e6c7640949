/* The solver: applies forces to the awake bodies, solves their contacts and constraints, and leaves their new
 * velocities in the objects and their motions in the workspace. docs/architecture.md describes the method. */
#ifndef PHYSICS_SOLVER_SOLVER_H
#define PHYSICS_SOLVER_SOLVER_H

#include "physics/solver/direct_solver.h"

/* After the narrow phase: solves the velocities. False if no body is awake or memory runs out. It has then changed
 * nothing, and the workspace's `body_count` is 0. */
[[nodiscard]] bool solver_begin(Solver *solver, World *world, StiffSets *sets);

/* After the caller has added to `changes` and called island_request_pass: runs up to `count` further passes. */
void solver_run_requested_passes(Solver *solver, uint32_t count);

/* Stores the velocities and impulses, and corrects the positions. `sets` comes from solver_begin. */
void solver_finish(Solver *solver, const StiffSets *sets);

#endif
