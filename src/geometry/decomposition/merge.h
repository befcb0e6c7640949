/* Greedy merging and rebalancing of clusters. */
#ifndef GEOMETRY_DECOMPOSITION_MERGE_H
#define GEOMETRY_DECOMPOSITION_MERGE_H

#include "geometry/decomposition/cluster.h"

typedef ARRAY(Cluster) ClusterList;

/* Merges the pair whose common hull adds the least volume, until at most `max_count` clusters remain and no merged hull
 * would be within the tolerance. Then rebalances adjacent clusters. A merged cluster stays in the list, empty. */
void merge_clusters(Decomposer *decomposer, ClusterList *clusters, uint32_t max_count);

#endif
