/* Projections onto the XY plane of a planar world. In a 3D world they are the identity. */
#ifndef PHYSICS_STATE_PLANAR_H
#define PHYSICS_STATE_PLANAR_H

#include "physics/state/world.h"

/* For positions, velocities and forces. */
static inline Vec3 project_linear(const World *world, Vec3 v) {
    return world->settings.planar ? vec3(v.x, v.y, 0) : v;
}

/* For angular velocities and torques. */
static inline Vec3 project_angular(const World *world, Vec3 v) {
    return world->settings.planar ? vec3(0, 0, v.z) : v;
}

/* Keeps only the rotation about Z. */
static inline Transform project_transform(const World *world, Transform pose) {
    if (!world->settings.planar)
        return pose;
    Quat twist = quat(0, 0, pose.q.z, pose.q.w);
    return transform(project_linear(world, pose.p),
                     quat_dot(twist, twist) > 1e-20 ? quat_normalize(twist) : quat_identity());
}

#endif
