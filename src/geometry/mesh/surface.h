/* One interface to the concave kinds: a mesh, the boundary of a tet mesh, a heightfield or a polyline. All values are
 * in the core frame, unscaled. The "triangles" of a polyline are its edges. */
#ifndef GEOMETRY_MESH_SURFACE_H
#define GEOMETRY_MESH_SURFACE_H

#include "geometry/mesh/height_march.h"
#include "geometry/mesh/topology.h"
#include "geometry/mesh/triangle_tree.h"

/* A mesh keeps its own order and winding; a tet mesh's boundary winds outward and a heightfield upward. An edge of a
 * polyline runs from vertex 0 to vertex 1, and vertex 2 repeats vertex 1. */
typedef struct Triangle {
    Vec3 vertices[3];
    uint32_t index;
} Triangle;

/* `def` must be valid. Borrows its mesh arrays, and copies its heights. nullptr when memory runs out. */
Surface *surface_create(const GeometryDef *def);

/* A heightfield's surface with `patch` applied, which shares the other tiles. nullptr when memory runs out. */
Surface *surface_edit_heights(const Surface *original, const HeightPatch *patch);

void surface_free(Surface *surface);

/* The memory that surface_free would release now. Tiles that another surface shares do not count. */
size_t surface_count_bytes(const Surface *surface);

/* nullptr for any kind but a heightfield. */
const HeightTree *surface_get_height_tree(const Surface *surface);

/* Three vertex indices for each triangle. nullptr for a heightfield. */
const uint32_t *surface_get_indices(const Surface *surface);

/* For each edge, the result of surface_get_next_edge. nullptr for a heightfield. */
const uint32_t *surface_get_next_edges(const Surface *surface);

/* Includes the two triangle indices of each hole in a heightfield, for which surface_is_hole is true. */
uint32_t surface_count_triangles(const Surface *surface);
bool surface_is_hole(const Surface *surface, uint32_t triangle_index);
void surface_get_triangle(const Surface *surface, uint32_t index, Triangle *triangle);

/* Edge 3 * t + k runs from vertex k of triangle t to the next vertex. Edges whose endpoints have equal positions form a
 * circular list, whatever their vertex indices and directions. This returns the next edge in that list, or NO_EDGE for
 * a boundary edge. A list of more than two is a non-manifold edge.
 *
 * On a polyline, "edge" 3 * t + k is vertex k of edge t, for k = 0 or 1. */
uint32_t surface_get_next_edge(const Surface *surface, uint32_t edge);

/* The vertex of an edge's own triangle that is not on that edge. On a polyline, the other endpoint. */
Vec3 surface_get_opposite_vertex(const Surface *surface, uint32_t edge);

/* The greatest dot product of a point of the surface with the unit vector `direction`. -HUGE_VAL if no triangle has an
 * area. */
double surface_get_support_distance(const Surface *surface, Vec3 direction);

/* Returns each triangle at most once, and may return a few extra. Holes and triangles of zero area are skipped. Nothing
 * may depend on the order. It must not be moved during an iteration. */
typedef struct TriangleIterator {
    enum { TRAVERSE_MESH, TRAVERSE_HEIGHT_TREE, TRAVERSE_HEIGHT_MARCH } method;
    bool has_second; /* the second triangle of `pair` is still to be returned */
    TrianglePair pair;
    const Surface *surface; /* of a cast */
    union {
        TriangleTreeIterator mesh;
        HeightTreeIterator heightfield;
        HeightMarch march;
    };
} TriangleIterator;

/* The triangles whose AABBs overlap `box`. False at the end. */
void surface_query_begin(TriangleIterator *iterator, const Surface *surface, Aabb box);
bool surface_query_next(TriangleIterator *iterator, Triangle *triangle);

/* Roughly nearest first, the triangles whose AABBs are hit by a box of `half_extents` whose centre moves from `origin`.
 * Skips those entered after `max_fraction`, which may shrink from call to call. False at the end. */
void surface_cast_begin(TriangleIterator *iterator, const Surface *surface, Vec3 origin, Vec3 translation,
                        Vec3 half_extents);
bool surface_cast_next(TriangleIterator *iterator, double max_fraction, Triangle *triangle);

/* As surface_query_next and surface_cast_next, for a caller that tests two triangles at once. Do not mix the two. */
static inline bool surface_query_next_pair(TriangleIterator *iterator, TrianglePair *pair) {
    return iterator->method == TRAVERSE_HEIGHT_TREE ? height_tree_cast_next(&iterator->heightfield, 0, pair)
                                                    : triangle_tree_query_next(&iterator->mesh, pair);
}

static inline bool surface_cast_next_pair(TriangleIterator *iterator, double max_fraction, TrianglePair *pair) {
    if (iterator->method == TRAVERSE_MESH)
        return triangle_tree_cast_next(&iterator->mesh, max_fraction, pair);
    return iterator->method == TRAVERSE_HEIGHT_MARCH
               ? height_march_next(&iterator->march, max_fraction, pair)
               : height_tree_cast_next(&iterator->heightfield, max_fraction, pair);
}

#endif
