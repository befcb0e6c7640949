/* The rest shape and connectivity of a soft body, derived from its geometry. Coincident vertices of a shell or volume
 * are welded into one node. */
#ifndef PHYSICS_SOFT_BODY_SOFT_MESH_H
#define PHYSICS_SOFT_BODY_SOFT_MESH_H

#include "base/array.h"
#include "geometry/shapes/geometry.h"

typedef enum SoftKind : uint8_t { SOFT_ROD, SOFT_SHELL, SOFT_VOLUME } SoftKind;

/* A distance constraint. The first member of each constraint is its array of nodes. */
typedef struct SoftLink {
    uint32_t nodes[2];
    double length;  /* at rest */
    double measure; /* its part of SoftMesh.measure */
} SoftLink;

/* A bending constraint. The length of the weighted sum of the node positions approximates the bending angle. */
typedef struct SoftBend {
    uint32_t nodes[4]; /* in a rod, the fourth repeats the third with weight 0 */
    double weights[4];
    double angle;        /* at rest */
    double shape_factor; /* the width of the hinge over the length that bends at it; a rod has width 1 */
} SoftBend;

/* A volume constraint. */
typedef struct SoftTetrahedron {
    uint32_t nodes[4];
    double determinant; /* six times the signed rest volume */
} SoftTetrahedron;

/* A part of the collision surface: a triangle, a segment or an isolated node. Each node and edge of the surface is
 * owned by one element, so that it is tested once. Edge k runs from nodes[k] to the next node. */
typedef struct SoftElement {
    uint32_t nodes[3]; /* unused entries repeat the last node */
    uint8_t node_count;
    uint8_t owned_nodes, owned_edges; /* bit masks */
} SoftElement;

typedef struct SoftMesh {
    SoftKind kind;
    uint32_t node_count;
    uint32_t *vertex_nodes;  /* for each vertex of the geometry */
    uint32_t *node_vertices; /* for each node, its first vertex */
    Vec3 *rest_positions;    /* in the geometry's frame */
    double *mass_fractions;  /* they sum to 1 */
    double measure;          /* length, area or volume */
    double mean_link_length;
    ARRAY(SoftLink) links; /* in a rod, link i starts at node i */
    ARRAY(SoftBend) bends;
    ARRAY(SoftTetrahedron) tetrahedra;
    ARRAY(SoftElement) elements; /* in Morton order */
    Mesh surface;                /* at rest; empty for a rod */
    uint32_t *surface_nodes;     /* for each vertex of `surface` */

    /* The links of node i are node_links[link_starts[i]] up to node_links[link_starts[i + 1]]. */
    uint32_t *link_starts, *node_links;
} SoftMesh;

/* For a polyline, mesh or tet mesh. `mesh` must be zeroed, and needs soft_mesh_free even after a failure. */
[[nodiscard]] bool soft_mesh_build(SoftMesh *mesh, const Geometry *geometry, Error *error);
void soft_mesh_free(SoftMesh *mesh);

/* Fills `elements` from `links` and `surface`. In soft_elements.c. */
[[nodiscard]] bool soft_mesh_build_elements(SoftMesh *mesh);

static inline uint32_t link_get_other_node(const SoftLink *link, uint32_t node) {
    return link->nodes[link->nodes[0] == node];
}

static inline Vec3 bend_compute_vector(const SoftBend *bend, const Vec3 *positions) {
    Vec3 sum = vec3_zero(), origin = positions[bend->nodes[0]];
    for (int i = 1; i < 4; i++)
        sum = vec3_add_scaled(sum, vec3_sub(positions[bend->nodes[i]], origin), bend->weights[i]);
    return sum;
}

#endif
