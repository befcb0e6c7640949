/* Signed distances between cores in closed form. */
#ifndef COLLISION_DISTANCE_CLOSEST_H
#define COLLISION_DISTANCE_CLOSEST_H

#include "collision/convex/convex.h"
#include "collision/distance/distance.h"

Vec3 find_closest_on_segment(Vec3 start, Vec3 end, Vec3 point);
void find_closest_between_segments(Vec3 start_a, Vec3 end_a, Vec3 start_b, Vec3 end_b, Vec3 *on_a, Vec3 *on_b);
Vec3 find_closest_on_triangle(const Vec3 vertices[3], Vec3 point);

/* False if the pair has no closed form, or if points, segments or triangles intersect and so define no normal. */
bool find_closest_in_closed_form(Convex *a, Convex *b, Separation *found);

/* The same separation with a and b swapped. */
static inline Separation separation_flip(Separation s) {
    return (Separation){vec3_add_scaled(s.point, s.normal, s.distance), vec3_neg(s.normal), s.distance, s.triangle_b,
                        s.triangle_a};
}

#endif
