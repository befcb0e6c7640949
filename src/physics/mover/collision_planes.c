/* The requested motion is always projected, never the result of an earlier projection. So the result in a corner does
 * not depend on the order of the hits, and does not oscillate. */
#include "physics/mover/collision_planes.h"

static bool is_motion_allowed(const CollisionPlanes *planes, Vec3 motion, double tolerance) {
    for (uint32_t i = 0; i < planes->count; i++) {
        if (vec3_dot(motion, planes->normals[i]) < -tolerance)
            return false;
    }
    return true;
}

static Vec3 project_onto_crease(const CollisionPlanes *planes, Vec3 motion, double tolerance) {
    Vec3 best = vec3_zero();
    for (uint32_t i = 1; i < planes->count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            Vec3 crease = vec3_cross(planes->normals[i], planes->normals[j]);
            double squared = vec3_length_squared(crease);
            if (squared < 1e-20)
                continue;
            Vec3 along = vec3_scale(crease, vec3_dot(motion, crease) / squared);
            if (vec3_length_squared(along) > vec3_length_squared(best) && is_motion_allowed(planes, along, tolerance))
                best = along;
        }
    }
    return best;
}

Vec3 planes_project(const CollisionPlanes *planes, Vec3 motion) {
    if (is_motion_allowed(planes, motion, 0))
        return motion;
    double tolerance = 1e-9 * vec3_length(motion);
    for (uint32_t i = 0; i < planes->count; i++) {
        Vec3 along = vec3_reject(motion, planes->normals[i]);
        if (vec3_dot(motion, planes->normals[i]) < 0 && is_motion_allowed(planes, along, tolerance))
            return along;
    }
    return project_onto_crease(planes, motion, tolerance);
}

static void add_wall(CollisionPlanes *walls, Vec3 facing) {
    Vec3 normal = project_horizontal(facing);
    if (vec3_length_squared(normal) > 1e-16)
        planes_add(walls, vec3_normalize_or(normal, normal));
}

Vec3 planes_deflect(const CollisionPlanes *planes, Vec3 motion) {
    CollisionPlanes walls;
    walls.count = 0;
    for (uint32_t i = 0; i < planes->count; i++) {
        if (planes->normals[i].y > 0)
            add_wall(&walls, planes->normals[i]);
    }
    Vec3 deflected = planes_project(planes, planes_project(&walls, motion));
    bool climbs = deflected.y > max_double(motion.y, 0) + 1e-6 * vec3_length(motion);
    return climbs ? planes_project(planes, vec3(0, motion.y, 0)) : deflected;
}

/* On `slope`, y is a function of x and z, so each plane acts as a vertical wall along its intersection with the slope.
 */
Vec3 planes_follow_slope(const CollisionPlanes *planes, Vec3 segment, Vec3 slope) {
    CollisionPlanes walls;
    walls.count = 0;
    for (uint32_t i = 0; i < planes->count; i++)
        add_wall(&walls, vec3_add_scaled(planes->normals[i], slope, -planes->normals[i].y / slope.y));
    Vec3 motion = planes_project(&walls, segment);
    motion.y = -(motion.x * slope.x + motion.z * slope.z) / slope.y;
    return motion;
}
