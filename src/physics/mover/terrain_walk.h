/* The closed-form solution of the most common move: a short step over walkable triangles, planes or the top of a box,
 * with nothing else near. It replaces depenetration, two shape casts and a ground probe by one query. */
#ifndef PHYSICS_MOVER_TERRAIN_WALK_H
#define PHYSICS_MOVER_TERRAIN_WALK_H

#include "physics/mover/capsule.h"

/* Moves the grounded capsule by the horizontal `segment`, onto a face. Returns false, with nothing
 * changed, where a wall, step, edge, overhang or other kind of shape needs the general method. */
bool capsule_try_terrain_walk(Capsule *capsule, Vec3 segment, GroundContact *ground);

#endif
