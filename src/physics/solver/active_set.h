/* Solves a sparse system of bounded rows exactly, by Newton's method on its augmented Lagrangian.
 *
 * The unknown y has a vector for each node: its velocity change times the square root of its mass matrix. The impulse
 * of a row is clamp(initial_impulse - stiffness * (residual + gradients . y), lower, upper), and y is the sum of each
 * row's gradients times its change of impulse. A large stiffness makes a row rigid, while redundant rows stay harmless.
 */
#ifndef PHYSICS_SOLVER_ACTIVE_SET_H
#define PHYSICS_SOLVER_ACTIVE_SET_H

#include "physics/solver/block_cholesky.h"

typedef enum RowState : uint8_t { ROW_IS_FREE, ROW_AT_LOWER, ROW_AT_UPPER } RowState;

typedef struct DirectRow {
    BlockVector gradients[2];
    double residual, stiffness, inverse_mass;
    double initial_impulse, lower, upper;
    double impulse;           /* the result */
    double speed, speed_step; /* gradients . y, and its change along the Newton step */
    uint32_t nodes[2];        /* the first is NO_NODE for a row on one body */
    uint32_t edge;            /* between the two nodes */
    RowState state;
} DirectRow;

constexpr uint32_t NO_NODE = UINT32_MAX;

typedef struct DirectSystem {
    BlockMatrix matrix;
    BlockEdge *edges;
    DirectRow *rows;
    uint32_t row_count;
    double tolerance;             /* the speed by which a row may violate its state */
    BlockVector *solution, *step; /* one for each node */
} DirectSystem;

/* Starts from the rows that `initial_impulse` leaves free. False if it has not converged. */
bool solve_direct_system(const DirectSystem *system);

#endif
