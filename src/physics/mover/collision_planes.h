/* Projection of a motion onto several collision planes. */
#ifndef PHYSICS_MOVER_COLLISION_PLANES_H
#define PHYSICS_MOVER_COLLISION_PLANES_H

#include "physics/mover/mover.h"

#define UP vec3(0, 1, 0)

static inline Vec3 project_horizontal(Vec3 v) {
    return vec3(v.x, 0, v.z);
}

/* The normals of planes through the origin. A motion is allowed if its dot product with each is not negative. */
typedef struct CollisionPlanes {
    uint32_t count;
    Vec3 normals[MAX_MOVER_HITS];
} CollisionPlanes;

static inline void planes_add(CollisionPlanes *planes, Vec3 normal) {
    planes->normals[planes->count++] = normal;
}

/* The allowed motion closest to `motion`. */
Vec3 planes_project(const CollisionPlanes *planes, Vec3 motion);

/* As planes_project, but upward-facing planes deflect horizontal motion as vertical walls do, never upward. */
Vec3 planes_deflect(const CollisionPlanes *planes, Vec3 motion);

/* The allowed motion in the plane with the normal `slope` whose horizontal part is closest to `segment`. */
Vec3 planes_follow_slope(const CollisionPlanes *planes, Vec3 segment, Vec3 slope);

#endif
