/* The dedicated routines for pairs of spheres, capsules, boxes and hulls in a 3D world. */
#ifndef COLLISION_MANIFOLD_CONTACT_QUERY_H
#define COLLISION_MANIFOLD_CONTACT_QUERY_H

#include "collision/manifold/manifold.h"

/* The result of a dedicated routine for a configuration that it leaves to convex_collide. */
constexpr int NEEDS_GENERAL_ROUTINE = -1;

/* The arguments of shape_collide, with the shapes in the order that a dedicated routine expects. */
typedef struct ContactQuery {
    const Shape *a, *b;
    double sign; /* -1 if `a` is the caller's second shape, otherwise 1 */
    double margin;
    ManifoldCache *cache;
    Separation *points;
    double *clearance;
} ContactQuery;

/* Writes point `index` in the caller's order. `on_a` and `normal`, from a towards b, are in the common frame. */
static inline void query_set_point(const ContactQuery *query, int index, Vec3 on_a, Vec3 normal, double distance) {
    query->points[index] = (Separation){vec3_add_scaled(on_a, normal, (0.5 - 0.5 * query->sign) * distance),
                                        vec3_scale(normal, query->sign), distance, NO_TRIANGLE, NO_TRIANGLE};
}

/* The cached axis in the frame of a, whose axes are `axes`. With none, the direction of `center_offset`. */
static inline Vec3 query_get_axis(const ContactQuery *query, const Mat3 *axes, Vec3 center_offset) {
    if (vec3_is_zero(query->cache->convex.axis))
        return vec3_normalize_or(center_offset, vec3(0, 1, 0));
    return mat3_apply_transposed(*axes, vec3_scale(query->cache->convex.axis, query->sign));
}

/* `normal` is in the common frame, from a towards b. */
static inline void query_set_axis(const ContactQuery *query, Vec3 normal) {
    query->cache->convex.axis = vec3_scale(normal, query->sign);
}

/* Each of these returns the point count, or NEEDS_GENERAL_ROUTINE. Their names give the kinds of a and b. */
int collide_spheres(ContactQuery *query);
int collide_capsule_sphere(ContactQuery *query);
int collide_capsules(ContactQuery *query);
int collide_box_sphere(ContactQuery *query);
int collide_box_capsule(ContactQuery *query);
int collide_hull_sphere(ContactQuery *query);
int collide_hull_capsule(ContactQuery *query);
int collide_cylinders(ContactQuery *query); /* b may be a capsule */
int collide_polytopes(ContactQuery *query);

#endif
