/* Cholesky factorization of a sparse, symmetric positive definite matrix of 6x6 blocks, with a node for each body.
 * Nodes are eliminated in order of least degree, so a tree or a ring takes linear time. */
#ifndef PHYSICS_SOLVER_BLOCK_CHOLESKY_H
#define PHYSICS_SOLVER_BLOCK_CHOLESKY_H

#include <stdint.h>

#include "base/arena.h"

constexpr int BLOCK_SIZE = 6;

typedef struct BlockVector {
    double values[BLOCK_SIZE];
} BlockVector;

typedef struct Block {
    BlockVector columns[BLOCK_SIZE];
} Block;

/* An off-diagonal block, in the column of the node that is eliminated first. */
typedef struct BlockEntry {
    uint32_t node, block;
} BlockEntry;

typedef struct BlockMatrix {
    uint32_t node_count, block_count;
    Block *blocks;           /* the first node_count are the diagonal */
    uint32_t *order;         /* the nodes in order of elimination */
    uint32_t *ranks;         /* by node: its position in `order` */
    uint32_t *column_starts; /* by rank, into `entries` */
    BlockEntry *entries;
    uint32_t *fill_blocks; /* for each two entries of a column, the block between their nodes */
} BlockMatrix;

/* Two different nodes. block_matrix_analyze sets `block`. */
typedef struct BlockEdge {
    uint32_t nodes[2];
    uint32_t block;
} BlockEdge;

typedef enum AnalysisResult { ANALYSIS_DONE, ANALYSIS_TOO_DENSE, ANALYSIS_OUT_OF_MEMORY } AnalysisResult;

/* Chooses the order and allocates the blocks. It rejects a graph whose factorization would not take linear time. */
AnalysisResult block_matrix_analyze(BlockMatrix *matrix, Arena *arena, uint32_t node_count, BlockEdge *edges,
                                    uint32_t edge_count);

void block_matrix_set_identity(const BlockMatrix *matrix);

static inline double block_vector_dot(const BlockVector *a, const BlockVector *b) {
    const double *x = a->values, *y = b->values;
    return (x[0] * y[0] + x[2] * y[2] + x[4] * y[4]) + (x[1] * y[1] + x[3] * y[3] + x[5] * y[5]);
}

static inline void block_vector_add_scaled(BlockVector *restrict sum, const BlockVector *restrict v, double factor) {
#pragma GCC unroll 6
    for (int i = 0; i < BLOCK_SIZE; i++)
        sum->values[i] += v->values[i] * factor;
}

/* block += factor * a * transpose(b) */
static inline void block_add_outer_product(Block *restrict block, const BlockVector *a, const BlockVector *b,
                                           double factor) {
#pragma GCC unroll 6
    for (int column = 0; column < BLOCK_SIZE; column++)
        block_vector_add_scaled(&block->columns[column], a, factor * b->values[column]);
}

/* In place. No eigenvalue of the matrix may be below 1. */
void block_matrix_factorize(const BlockMatrix *matrix);

/* Replaces the right-hand side `x`, which has a vector for each node, with the solution. */
void block_matrix_solve(const BlockMatrix *matrix, BlockVector *x);

#endif
