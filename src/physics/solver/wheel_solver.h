/* Solves the workspace's `wheels`. Each function does nothing while solver->wheel_island_count is 0. */
#ifndef PHYSICS_SOLVER_WHEEL_SOLVER_H
#define PHYSICS_SOLVER_WHEEL_SOLVER_H

#include "physics/solver/solver_data.h"

/* Once the islands are known: lists the wheels by island. False if memory runs out. */
[[nodiscard]] bool lay_out_wheels(Solver *solver);

/* Builds the rows and applies the warm start. */
void prepare_wheels(const Solver *solver);

/* One pass over the wheels of the active islands. Position correction has none. */
void solve_wheels(const Solver *solver);

/* Call while `changes` holds the velocity changes. */
void store_wheels(const Solver *solver);

#endif
