/* The name and traits of each geometry kind. */
#include "geometry/shapes/geometry.h"

static const KindTraits KINDS[GEOMETRY_KIND_COUNT] = {
    [GEOMETRY_SPHERE] = {"sphere", .convex = true, .curved = true, .spatial = true},
    [GEOMETRY_BOX] = {"box", .convex = true, .spatial = true},
    [GEOMETRY_CAPSULE] = {"capsule", .convex = true, .curved = true, .spatial = true, .planar = true},
    [GEOMETRY_HULL] = {"hull", .convex = true, .spatial = true},
    [GEOMETRY_MESH] = {"mesh", .spatial = true},
    [GEOMETRY_CYLINDER] = {"cylinder", .convex = true, .curved = true, .spatial = true},
    [GEOMETRY_CONE] = {"cone", .convex = true, .curved = true, .spatial = true},
    [GEOMETRY_PLANE] = {"plane", .spatial = true},
    [GEOMETRY_HEIGHTFIELD] = {"heightfield", .spatial = true},
    [GEOMETRY_TET_MESH] = {"tet_mesh", .spatial = true},
    [GEOMETRY_POLYLINE] = {"polyline", .planar = true},
    [GEOMETRY_CIRCLE] = {"circle", .convex = true, .curved = true, .planar = true},
    [GEOMETRY_RECTANGLE] = {"rectangle", .convex = true, .planar = true},
    [GEOMETRY_POLYGON] = {"polygon", .convex = true, .planar = true},
    [GEOMETRY_SEGMENT] = {"segment", .planar = true},
    [GEOMETRY_CHAIN_SEGMENT] = {"chain_segment", .planar = true},
};

const KindTraits *get_kind_traits(GeometryKind kind) {
    return &KINDS[kind];
}
