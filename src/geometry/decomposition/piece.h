/* A piece is the intersection of the mesh with a convex cell. */
#ifndef GEOMETRY_DECOMPOSITION_PIECE_H
#define GEOMETRY_DECOMPOSITION_PIECE_H

#include "geometry/decomposition/concavity.h"

/* The half-space dot(normal, x) <= distance. */
typedef struct CutPlane {
    Vec3 normal;
    double distance;
} CutPlane;

/* The cut faces are not stored. Their vertices are either on the clipped triangles or on the parts of the cell's edges
 * that are inside the solid, so those parts are stored, as triangles that repeat their second vertex. */
typedef struct Piece {
    PointList triangles;    /* three points for each */
    ARRAY(CutPlane) planes; /* of the cell */
    PointList hull;         /* the vertices of its convex hull */
    double volume;          /* of that hull */
    double radius;          /* half the diagonal of its bounds */
    Concavity concavity;
} Piece;

/* Positive outside `plane`, and exactly 0 within the rounding error of single-precision vertices. */
static inline double get_plane_distance(const Decomposer *decomposer, CutPlane plane, Vec3 point) {
    double distance = vec3_dot(plane.normal, point) - plane.distance;
    return fabs(distance) <= 1e-6 * decomposer->diagonal ? 0 : distance;
}

/* Where the edge crosses the plane. The distances have opposite signs. Either order gives the same bits. */
static inline Vec3 intersect_edge(Vec3 a, double distance_a, Vec3 b, double distance_b) {
    return distance_a < 0 ? vec3_lerp(a, b, distance_a / (distance_a - distance_b))
                          : vec3_lerp(b, a, distance_b / (distance_b - distance_a));
}

/* The hull's volume times the concavity over the hull's size. */
static inline double piece_estimate_excess_volume(const Piece *piece) {
    return piece->volume * piece->concavity.distance / piece->radius;
}

/* The whole mesh. It has no triangles if none of the mesh's has an area. */
Piece create_root_piece(Decomposer *decomposer);

/* Creates the parts of `piece` behind and in front of `plane`. Either may have no triangles. */
void split_piece(Decomposer *decomposer, const Piece *piece, CutPlane plane, Piece parts[2]);

/* Sets `radius` and `concavity` from `hull`. */
void piece_measure_concavity(Decomposer *decomposer, Piece *piece);

void piece_free(Piece *piece);

#endif
