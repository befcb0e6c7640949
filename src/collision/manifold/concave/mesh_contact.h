/* Contact points between two surfaces in a 3D world. */
#ifndef COLLISION_MANIFOLD_CONCAVE_MESH_CONTACT_H
#define COLLISION_MANIFOLD_CONCAVE_MESH_CONTACT_H

#include "collision/convex/primitives.h"
#include "collision/manifold/point_reduction.h"

typedef struct MeshQuery MeshQuery;

/* Adds the points of two triangles that may intersect, given by their indices in the surfaces. */
typedef void IntersectionHandler(void *context, const MeshQuery *query, uint32_t triangle_a, uint32_t triangle_b);

/* The working frame is that of `a`. Both views have their origin at the position of b, which is the smaller. */
struct MeshQuery {
    const ConcaveView *a, *b;
    Mat3 rotation; /* from the frame of `b` to the working frame */
    double margin;
    Vec3 up; /* unless zero, a unit vector: b belongs on this side of a, and its vertices below a are pushed up */
    PatchSet *patches;
    IntersectionHandler *handle_intersection;
    void *context;
};

/* Whether `normal`, from a towards b, would push b to the wrong side. */
static inline bool mesh_query_rejects_normal(const MeshQuery *query, Vec3 normal) {
    return vec3_dot(normal, query->up) < -0.1;
}

/* Adds the points to `query->patches`, and sets `clearance` if it finds a separating axis. False if floats are not
 * precise enough for these triangles; the patches are then incomplete. */
bool collide_meshes(const MeshQuery *query, double *clearance);

#endif
