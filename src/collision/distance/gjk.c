#include "collision/distance/gjk.h"

#include "collision/distance/simplex.h"

/* Polytopes converge in a few iterations. Curved cores gain one or two bits in each. */
#define MAX_ITERATIONS 96

/* Iterations without progress that are tolerated, since rounding can hide the progress of one. */
#define MAX_STALLS 3

GjkResult gjk_compute_distance(Convex *a, Convex *b, const GjkInput *search, Separation *found) {
    Simplex simplex;
    simplex.count = 0;
    Vec3 axis = search->axis, target = vec3_neg(search->shift);
    double upper = HUGE_VAL;
    found->distance = -HUGE_VAL;
    found->normal = axis;
    for (int i = 0, stalls = 0;; i++) {
        Vec3 on_a = convex_get_support(a, axis), point = vec3_sub(convex_get_support(b, vec3_neg(axis)), on_a);
        double lower = vec3_dot(axis, vec3_sub(point, target));
        if (lower > found->distance) {
            found->distance = lower;
            found->normal = axis;
            if (lower > search->limit)
                return GJK_BEYOND_LIMIT;
        }
        if (upper - found->distance <= search->tolerance || i == MAX_ITERATIONS || stalls == MAX_STALLS ||
            !simplex_add(&simplex, point, on_a, 0))
            break;
        Vec3 delta = simplex_reduce(&simplex, target);
        double length = vec3_length(delta);
        if (length <= search->overlap_distance + search->tolerance)
            return GJK_OVERLAP;
        stalls += length >= upper;
        upper = length;
        axis = vec3_scale(delta, 1 / length);
    }
    found->point = simplex_get_witness(&simplex, target).on_a;
    found->distance = upper;
    return GJK_SEPARATED;
}

/* Advances a to each separating support plane, so `fraction` never exceeds the time of impact. */
bool gjk_cast(Convex *a, Convex *b, const GjkCast *cast, SweepHit *hit) {
    Simplex simplex;
    simplex.count = 0;
    Vec3 axis = cast->axis, normal = axis, travelled = vec3_zero();
    double fraction = 0, tolerance = cast->tolerance;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        Vec3 on_a = convex_get_support(a, axis), point = vec3_sub(convex_get_support(b, vec3_neg(axis)), on_a);
        double remaining_distance = vec3_dot(axis, vec3_sub(point, travelled)) - cast->distance;
        bool advances = remaining_distance > tolerance;
        if (advances) {
            double closing = vec3_dot(axis, cast->translation);
            if (closing <= 0 || remaining_distance - tolerance > closing * (cast->max_fraction - fraction))
                return false;
            fraction = min_double(fraction + remaining_distance / closing, cast->max_fraction);
            travelled = vec3_scale(cast->translation, fraction);
            tolerance = cast->tolerance + 2e-15 * vec3_max_component(vec3_abs(travelled));
            normal = axis;
        }
        if (!simplex_add(&simplex, point, on_a, 0) && !advances)
            break;
        Vec3 delta = simplex_reduce(&simplex, travelled);
        double length = vec3_length(delta);
        if (length > tolerance)
            axis = vec3_scale(delta, 1 / length);
        if (length <= cast->distance + 2 * tolerance)
            break;
    }
    hit->fraction = fraction;
    hit->normal = vec3_neg(cast->distance > 1000 * tolerance ? axis : normal);
    Witness witness = simplex_get_witness(&simplex, travelled);
    hit->point = vec3_add(witness.on_a, witness.point);
    return true;
}
