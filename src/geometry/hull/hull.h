/* The convex hull of a point cloud, in the core frame of its geometry. */
#ifndef GEOMETRY_HULL_HULL_H
#define GEOMETRY_HULL_HULL_H

#include <stddef.h>
#include <stdint.h>

#include "base/vec3x4.h"

/* A convex polygon: coplanar triangles are merged. The hull lies where dot(normal, x) <= distance. */
typedef struct HullFace {
    Vec3 normal; /* of unit length, outward */
    double distance;
    uint32_t first, count; /* its loop in `face_vertices`, counter-clockwise seen from outside */
} HullFace;

/* An edge that leaves a vertex. */
typedef struct HullLink {
    uint32_t vertex; /* the other end */
    uint32_t face;   /* the face whose loop contains the edge; unused in a hull without faces */
} HullLink;

#define HULL_FAN_WIDTH 8

/* Up to eight links of one vertex, in SIMD lanes. Unused lanes repeat the first. */
typedef struct HullFan {
    Vec3x4 edges[2];   /* unit vectors towards `vertices` */
    Vec3x4 normals[2]; /* of `faces` */
    uint16_t vertices[HULL_FAN_WIDTH], faces[HULL_FAN_WIDTH];
    uint32_t next; /* the index of the fan with further links of this vertex, or 0 */
} HullFan;

/* By dimension: 0, one vertex and no face; 1, two vertices and no face; 2, two opposite faces, of which face 0 has the
 * loop 0, 1, 2, ...; 3, a solid. A polygon has dimension 2, and its face 0 looks along +Z. */
typedef struct Hull {
    int dimension;
    uint32_t vertex_count, face_count, half_edge_count;
    Vec3 *vertices; /* the extreme points, with the values that were given */
    HullFace *faces;

    /* The tables of the SIMD narrow phase. They are nullptr unless the hull is a solid that 16-bit indices and floats
     * can represent. Vertex v has fans[v]. quads[f] holds the first four vertices of face f, relative to `center`; a
     * triangle repeats its first vertex. */
    HullFan *fans;
    Vec3x4 *quads;
    Vec3 center, half_extents; /* of the bounding box */

    uint32_t *face_vertices;  /* indices into `vertices` */
    uint32_t *adjacent_faces; /* for each entry of `face_vertices`, the face across the edge from it to the next */

    /* Vertex v has links[first_link[v]] up to, but not including, links[first_link[v + 1]]: its neighbours and the
     * faces around it, each once. */
    uint32_t *first_link;
    HullLink *links;

    /* The same layout for hill climbing. It includes the diagonals of faces, which are planar only up to rounding. */
    uint32_t *first_neighbor, *neighbors;

    size_t bytes;
} Hull;

/* Points within this fraction of a cloud's length of a plane or line are coplanar or collinear. It covers rounding to
 * floats. */
#define HULL_TOLERANCE 5e-7

/* Takes one or more finite points. nullptr when memory runs out. */
Hull *hull_create(const Vec3 *points, uint32_t count);
void hull_free(Hull *hull);

/* Up to this vertex count, a linear scan is faster than hill climbing. */
#define HULL_SCAN_LIMIT 16

uint32_t hull_climb(const Hull *hull, Vec3 direction, uint32_t start);

/* The index of a support vertex along `direction`, which need not be of unit length. `hint` may be any number; the
 * result for a similar direction makes it faster. */
static inline uint32_t hull_support(const Hull *hull, Vec3 direction, uint32_t hint) {
    if (hull->vertex_count > HULL_SCAN_LIMIT)
        return hull_climb(hull, direction, hint < hull->vertex_count ? hint : 0);
    uint32_t best = 0;
    double max_projection = vec3_dot(hull->vertices[0], direction);
    for (uint32_t i = 1; i < hull->vertex_count; i++) {
        double projection = vec3_dot(hull->vertices[i], direction);
        best = projection > max_projection ? i : best;
        max_projection = max_double(projection, max_projection);
    }
    return best;
}

/* Vertex `i` of `face`, for i below face->count. */
static inline Vec3 hull_get_face_vertex(const Hull *hull, const HullFace *face, uint32_t i) {
    return hull->vertices[hull->face_vertices[face->first + i]];
}

#endif
