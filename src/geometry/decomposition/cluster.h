/* Clusters: the sets of pieces that become one hull each. */
#ifndef GEOMETRY_DECOMPOSITION_CLUSTER_H
#define GEOMETRY_DECOMPOSITION_CLUSTER_H

#include "geometry/decomposition/piece.h"

typedef ARRAY(Piece) PieceList;

/* A zeroed one is empty. */
typedef struct Cluster {
    PieceList pieces;
    PointList hull; /* the vertices of the pieces' common hull */
    double volume;
    double excess_volume; /* over the hulls of the pieces */
    PointList outline;    /* a simplified `hull`, on which merges are evaluated */
    double outline_volume;
    Aabb bounds;
} Cluster;

/* Moves `piece` into `cluster`, or frees it if it is empty. Call cluster_update afterwards. */
void cluster_add_piece(Decomposer *decomposer, Cluster *cluster, Piece *piece);

/* Recomputes every field from `pieces`. */
void cluster_update(Decomposer *decomposer, Cluster *cluster);

/* Moves the pieces of `source` into `target`, and frees `source`. */
void cluster_merge(Decomposer *decomposer, Cluster *target, Cluster *source);

/* Cuts the union of `a` and `b` by a new plane, and replaces them by the two parts if that reduces their volume. */
bool cluster_rebalance(Decomposer *decomposer, Cluster *a, Cluster *b);

void cluster_free(Cluster *cluster);

#endif
