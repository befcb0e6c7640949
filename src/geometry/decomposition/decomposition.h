/* Approximate convex decomposition of a mesh.
 *
 * The mesh is cut by planes, the most concave piece first, into more pieces than are requested. Each plane minimizes
 * the volume of the two hulls. The pieces whose common hull adds the least volume are then merged, and adjacent
 * results are cut again where that saves volume. Cuts are exact, so
 * the hulls contain the whole mesh. A mesh that encloses no volume is a shell: the hulls contain its triangles. */
#ifndef GEOMETRY_DECOMPOSITION_DECOMPOSITION_H
#define GEOMETRY_DECOMPOSITION_DECOMPOSITION_H

#include "base/array.h"
#include "geometry/shapes/geometry.h"

constexpr uint32_t MAX_DECOMPOSITION_HULLS = 256;

typedef struct DecompositionOptions {
    uint32_t max_hulls; /* from 1 to MAX_DECOMPOSITION_HULLS */
    double tolerance;   /* the accepted distance from a hull's surface to the solid, over the bounding diagonal */
} DecompositionOptions;

constexpr DecompositionOptions DEFAULT_DECOMPOSITION = {.max_hulls = 16, .tolerance = 0.02};

/* Each item is a reference. */
typedef ARRAY(Geometry *) GeometryList;

/* Fills the empty `hulls` with hull geometries for a mesh or tet mesh, the largest first, and with `geometry` itself
 * for a convex kind. Leaves it empty on failure. */
[[nodiscard]] bool geometry_decompose(Geometry *geometry, DecompositionOptions options, GeometryList *hulls,
                                      Error *error);

/* Builds mesh->hull_set with DEFAULT_DECOMPOSITION, unless it exists. The step and queries must not call it. */
[[nodiscard]] bool geometry_cache_hull_set(Geometry *mesh, Error *error);

void geometry_list_free(GeometryList *list);

#endif
