/* A mesh against a plane, or against a box with a face that extends beyond the mesh. Only its vertices can touch. */
#ifndef COLLISION_MANIFOLD_CONCAVE_MESH_PLANE_CONTACT_H
#define COLLISION_MANIFOLD_CONCAVE_MESH_PLANE_CONTACT_H

#include "collision/manifold/contact_query.h"

/* As shape_collide, with the shapes in either order. NEEDS_GENERAL_ROUTINE for any other pair. */
int collide_mesh_with_flat_face(const Shape *a, const Shape *b, double margin, Separation points[MAX_MANIFOLD_POINTS],
                                double *clearance);

#endif
