/* The connectivity of meshes. The returned arrays come from malloc, and are nullptr when memory runs out. */
#ifndef GEOMETRY_MESH_TOPOLOGY_H
#define GEOMETRY_MESH_TOPOLOGY_H

#include "geometry/mesh/mesh.h"

constexpr uint32_t NO_EDGE = UINT32_MAX;

static inline bool has_area(Vec3 a, Vec3 b, Vec3 c) {
    return !vec3_is_zero(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
}

/* For each edge of each triangle, the next edge with the same endpoint positions, as surface_get_next_edge describes.
 * Triangles of zero area are adjacent to nothing. */
uint32_t *compute_edge_adjacency(const Mesh *triangles);

/* Whether every edge of a triangle with an area is shared with exactly one other triangle. */
bool is_closed_manifold(const Mesh *triangles, const uint32_t *next_edges);

/* Copies the indices of a closed manifold mesh, flipping triangles so that each connected component winds outward.
 * `next_edges` comes from compute_edge_adjacency. */
uint32_t *wind_outward(const Mesh *triangles, const uint32_t *next_edges);

/* The indices of the faces that belong to one tetrahedron only, wound outward, in the order of their tetrahedra. */
uint32_t *extract_boundary_triangles(const Mesh *tetrahedra, uint32_t *triangle_count);

#endif
