/* Gauss-Seidel iteration passes a load on slowly through a body that is light for it, as in a tall stack, a loaded
 * chain or a welded beam. The contacts and joints around such bodies, a stiff set, are solved directly instead. */
#ifndef PHYSICS_SOLVER_DIRECT_SOLVER_H
#define PHYSICS_SOLVER_DIRECT_SOLVER_H

#include "physics/solver/solver_data.h"

/* Each item is one edge. values[0] is the index of a ContactEdge or, where values[1] is 1, of a SolverJoint. No two
 * sets share a dynamic body. */
typedef struct StiffSets {
    const SortItem *items;
    uint32_t *starts; /* count + 1 indices into `items` */
    uint32_t count;
    uint32_t *nodes; /* by body index: scratch memory for solve_stiff_set, zero between calls */
} StiffSets;

/* From the residuals of the last pass. With `is_first_round`, a load so heavy that the residual would hide its error
 * qualifies by itself. False if memory runs out. */
[[nodiscard]] bool find_stiff_sets(const Solver *solver, bool is_first_round, StiffSets *sets);

/* The island of a set. */
uint32_t stiff_set_get_island(const Solver *solver, const StiffSets *sets, uint32_t index);

/* Improves the impulses and velocity changes of one set, in the solver's present phase. */
void solve_stiff_set(const Solver *solver, const StiffSets *sets, uint32_t index, WorkerScratch *scratch);

/* The dynamic bodies of an item, or 0. */
static inline uint32_t stiff_item_get_body(const Solver *solver, const SortItem *item, int side) {
    uint32_t index = item->values[0];
    return item->values[1] ? solver->joints[index].bodies[side]
                           : solver->groups[index / LANE_COUNT].bodies[side][index % LANE_COUNT];
}

#endif
