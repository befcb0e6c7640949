/* A polytope or a cylinder against a plane, or against a box with a face that extends beyond it. They need no clipping
 * and no search. */
#ifndef COLLISION_MANIFOLD_PLANE_CONTACT_H
#define COLLISION_MANIFOLD_PLANE_CONTACT_H

#include "collision/convex/polytope.h"
#include "collision/manifold/contact_query.h"

/* Finds the face of a box onto which all of an AABB projects, in the frame of the box. Its normal is on the side
 * of the AABB's `center`. */
static inline bool find_covering_face(Vec3 half_extents, Vec3 center, Vec3 bounds_half_extents, Plane *plane) {
    Vec3 outside = vec3_sub(vec3_abs(center), half_extents);
    double height = vec3_max_component(outside);
    Vec3 axis = height == outside.y ? vec3(0, 1, 0) : height == outside.x ? vec3(1, 0, 0) : vec3(0, 0, 1);
    *plane = (Plane){vec3_scale(axis, copysign(1, vec3_dot(axis, center))), vec3_dot(axis, half_extents)};
    return vec3_max_component(vec3_reject(vec3_add(outside, bounds_half_extents), axis)) <= 0;
}

/* Shape a is a box and b a box or a hull. Tries a covering face of either box, and then collide_polytopes. */
int collide_box_polytope(ContactQuery *query);

int collide_box_cylinder(ContactQuery *query);
int collide_plane_polytope(ContactQuery *query);

#endif
