#include "collision/cast/convex_cast.h"

#include "collision/convex/feature.h"
#include "collision/distance/gjk.h"
#include "collision/distance/separation.h"

/* The distance tolerance of a rotating sweep, as a fraction of the pair's size. */
#define ROOT_TOLERANCE 1e-6

/* The minimum sampling step of a rotation, in radians. Between samples a vertex deviates by at most 5e-5 of its radius.
 */
#define ROTATION_STEP 0.02
#define MAX_ROTATION_STEPS 1024

#define MAX_ADVANCES 512
#define MAX_REFINEMENTS 48

Convex convex_at_fraction(const Convex *moving, const Sweep *sweep, double fraction) {
    Mat3 rotation = mat3_from_quat(quat_from_rotation_vector(vec3_scale(sweep->rotation, fraction)));
    Vec3 offset = vec3_sub(sweep->pivot, mat3_apply(rotation, sweep->pivot));
    return convex_transform(moving, rotation, vec3_add_scaled(offset, sweep->translation, fraction));
}

static SweepResult set_hit(double fraction, const Separation *found, SweepHit *hit) {
    hit->fraction = fraction;
    hit->point = vec3_add_scaled(found->point, found->normal, found->distance);
    hit->normal = vec3_neg(found->normal);
    return SWEEP_HITS;
}

static bool cast_cores(Convex *moving, Convex *target, const GjkCast *cast, SweepHit *hit) {
    if (target->kind != CORE_PLANE)
        return gjk_cast(moving, target, cast, hit);
    Vec3 normal = target->axes.y, lowest = convex_get_support(moving, vec3_neg(normal));
    double remaining_distance = vec3_dot(normal, vec3_sub(lowest, target->origin)) - cast->distance;
    double closing = -vec3_dot(normal, cast->translation);
    hit->fraction = 0;
    if (remaining_distance > cast->tolerance) {
        if (closing <= 0 || remaining_distance - cast->tolerance > closing * cast->max_fraction)
            return false;
        hit->fraction = min_double(remaining_distance / closing, cast->max_fraction);
    }
    hit->normal = normal;
    hit->point = vec3_add_scaled(vec3_add_scaled(lowest, cast->translation, hit->fraction), normal, -cast->distance);
    return true;
}

/* A hit is tangential if a slightly smaller shape misses on a slightly longer cast. A round shape that hits at a clear
 * angle needs no second cast. */
static bool is_tangential(Convex *moving, Convex *target, GjkCast cast, const SweepHit *hit) {
    double closing = -vec3_dot(hit->normal, cast.translation), squared = vec3_length_squared(cast.translation);
    double rounding = target->kind == CORE_PLANE ? moving->size : cast.distance;
    if (closing > 0 &&
        rounding * closing * closing > 4 * TANGENT_TOLERANCE * max_double(moving->size, rounding) * squared)
        return false;
    Convex smaller = convex_scale(moving, 1 - TANGENT_TOLERANCE);
    SweepHit later;
    cast.axis = vec3_neg(hit->normal);
    cast.distance *= 1 - TANGENT_TOLERANCE;
    cast.max_fraction =
        max_double(cast.max_fraction, 1) + 0.01 * (moving->size + cast.distance) / sqrt(squared + 1e-200);
    return !cast_cores(&smaller, target, &cast, &later);
}

/* A sweep without rotation, whose cores stay separated. */
static SweepResult sweep_translation(Convex *moving, const Sweep *sweep, Convex *target, const GjkCast *cast,
                                     SweepHit *hit) {
    if (!cast_cores(moving, target, cast, hit))
        return SWEEP_MISSES;
    if (hit->fraction > 0) {
        hit->point = vec3_add_scaled(hit->point, hit->normal, target->radius);
        return is_tangential(moving, target, *cast, hit) ? SWEEP_MISSES : SWEEP_HITS;
    }
    SeparationInput search = {cast->axis, HUGE_VAL, get_pair_tolerance(moving, target, TANGENT_TOLERANCE),
                              QUERY_PRECISION, false};
    Separation found;
    convex_compute_separation(moving, target, &search, &found);
    set_hit(0, &found, hit);
    bool stopped = translation_closes(sweep->translation, hit->normal) && !is_tangential(moving, target, *cast, hit);
    return stopped ? SWEEP_HITS : SWEEP_SLIDES;
}

/* The separation along a fixed axis, minus the target distance, as a function of the sweep fraction. */
typedef struct SeparationFunction {
    Convex *moving;
    const Sweep *sweep;
    Vec3 axis;
    double limit; /* the coordinate along the axis that the moving core must not pass */
    double tolerance;
} SeparationFunction;

static double evaluate_separation(const SeparationFunction *function, double fraction) {
    const Sweep *sweep = function->sweep;
    Vec3 local_axis = quat_unrotate(quat_from_rotation_vector(vec3_scale(sweep->rotation, fraction)), function->axis);
    return function->limit -
           vec3_dot(local_axis, vec3_sub(convex_get_support(function->moving, local_axis), sweep->pivot)) -
           vec3_dot(function->axis, vec3_add_scaled(sweep->pivot, sweep->translation, fraction));
}

/* The function is positive at `lower_fraction` and negative at `upper_fraction`. Returns a root, from below. */
static double find_root(const SeparationFunction *function, double lower_fraction, double lower_value,
                        double upper_fraction, double upper_value) {
    for (int i = 0; i < MAX_REFINEMENTS && lower_value > function->tolerance; i++) {
        double fraction = i % 3 == 2 ? 0.5 : (lower_value - function->tolerance / 2) / (lower_value - upper_value);
        double midpoint = lower_fraction + fraction * (upper_fraction - lower_fraction),
               remaining_distance = evaluate_separation(function, midpoint);
        if (remaining_distance >= 0) {
            lower_fraction = midpoint;
            lower_value = remaining_distance;
        } else {
            upper_fraction = midpoint;
            upper_value = remaining_distance;
        }
    }
    return lower_fraction;
}

/* Advances `fraction` to the next root. False if there is none up to `max_fraction`. */
static bool advance_to_root(const SeparationFunction *function, double max_fraction, double *fraction) {
    const Sweep *sweep = function->sweep;
    double radius = vec3_length(vec3_sub(function->moving->center, sweep->pivot)) + function->moving->size;
    double rate = vec3_dot(function->axis, sweep->translation) +
                  vec3_length(vec3_cross(function->axis, sweep->rotation)) * radius;
    if (rate <= 0)
        return false;
    double min_step =
        max_double(ROTATION_STEP / (vec3_length(sweep->rotation) + 1e-100), max_fraction / MAX_ROTATION_STEPS);
    double lower_fraction = *fraction, lower_value = evaluate_separation(function, lower_fraction);
    while (lower_fraction < max_fraction) {
        double upper_fraction = min_double(lower_fraction + max_double(lower_value / rate, min_step), max_fraction);
        double upper_value = evaluate_separation(function, upper_fraction);
        if (upper_value < 0) {
            *fraction = find_root(function, lower_fraction, lower_value, upper_fraction, upper_value);
            return true;
        }
        lower_fraction = upper_fraction;
        lower_value = upper_value;
    }
    return false;
}

/* Conservative advancement on the signed distance, for sweeps with rotation or with penetrating cores. It targets
 * `tangent_tolerance` below the smaller of the target separation and the initial distance. */
static SweepResult advance_conservatively(Convex *moving, const Sweep *sweep, Convex *target, const GjkCast *cast,
                                          SweepHit *hit) {
    double tangent_tolerance = get_pair_tolerance(moving, target, TANGENT_TOLERANCE),
           root_tolerance = get_pair_tolerance(moving, target, ROOT_TOLERANCE);
    double radii = moving->radius + target->radius, target_distance = sweep->target_separation - tangent_tolerance,
           fraction = 0;
    SeparationInput search = {cast->axis, HUGE_VAL,
                              max_double(-(sweep->target_separation + radii), 0) + tangent_tolerance / 2,
                              QUERY_PRECISION, false};
    Separation found;
    convex_compute_separation(moving, target, &search, &found);
    if (sweep->max_initial_depth > 0 && found.distance < -sweep->max_initial_depth)
        return SWEEP_SLIDES;
    bool starts_near = found.distance <= sweep->target_separation + root_tolerance;
    if (starts_near && vec3_is_zero(sweep->rotation) && found.distance < target_distance)
        return translation_closes(sweep->translation, vec3_neg(found.normal)) ? set_hit(0, &found, hit) : SWEEP_SLIDES;
    target_distance = min_double(target_distance, found.distance - tangent_tolerance);
    Separation start = found;
    for (int i = 0; i < MAX_ADVANCES && found.distance > target_distance + root_tolerance; i++) {
        double limit =
            vec3_dot(found.normal, convex_get_support(target, vec3_neg(found.normal))) - radii - target_distance;
        SeparationFunction function = {moving, sweep, found.normal, limit, root_tolerance / 4};
        double before = fraction;
        if (!advance_to_root(&function, cast->max_fraction, &fraction))
            return starts_near ? SWEEP_SLIDES : SWEEP_MISSES;
        Convex moved = convex_at_fraction(moving, sweep, fraction);
        search.axis = found.normal;
        convex_compute_separation(&moved, target, &search, &found);
        if (fraction == before)
            break;
    }
    double travel = fraction * (vec3_length(sweep->translation) + vec3_length(sweep->rotation) * moving->size);
    return starts_near && travel <= 100 * tangent_tolerance ? set_hit(0, &start, hit) : set_hit(fraction, &found, hit);
}

SweepResult convex_sweep(Convex *moving, const Sweep *sweep, Convex *target, Vec3 axis, double max_fraction,
                         SweepHit *hit) {
    double distance = sweep->target_separation + moving->radius + target->radius;
    GjkCast cast = {axis, sweep->translation, max_double(distance, 0), max_fraction,
                    get_pair_tolerance(moving, target, QUERY_PRECISION)};
    bool rotates =
        !vec3_is_zero(sweep->rotation) && !(moving->kind == CORE_POINT && vec3_equal(moving->center, sweep->pivot));
    if (!rotates && distance >= 0)
        return sweep_translation(moving, sweep, target, &cast, hit);

    /* Bounds the displacement that the rotation adds to any point. */
    double radius = vec3_length(vec3_sub(moving->center, sweep->pivot)) + moving->size - moving->radius;
    GjkCast loose = cast;
    loose.distance += radius * min_double(vec3_length(sweep->rotation) * max_fraction, 2);
    return cast_cores(moving, target, &loose, hit) ? advance_conservatively(moving, sweep, target, &cast, hit)
                                                   : SWEEP_MISSES;
}

/* Whether more than one vertex of `feature` is within `tolerance` of its support plane along `direction`. */
static bool is_flat_along(const Feature *feature, Vec3 direction, double tolerance) {
    double first = -HUGE_VAL, second = -HUGE_VAL;
    for (int i = 0; i < feature->count; i++) {
        double projection = vec3_dot(feature->points[i], direction);
        second = max_double(second, min_double(first, projection));
        first = max_double(first, projection);
    }
    return feature->count == 0 || first - second <= tolerance;
}

void center_hit_point(const Convex *moving, const Sweep *sweep, Convex *target, SweepHit *hit) {
    if (moving->kind == CORE_POINT || target->kind == CORE_POINT)
        return;
    double tolerance = get_pair_tolerance(moving, target, CONTACT_PRECISION);
    Feature of_target, of_moving;
    convex_get_feature(target, hit->normal, &of_target);
    if (!is_flat_along(&of_target, hit->normal, tolerance))
        return;
    Convex moved = convex_at_fraction(moving, sweep, hit->fraction);
    convex_get_feature(&moved, vec3_neg(hit->normal), &of_moving);
    if (!is_flat_along(&of_moving, vec3_neg(hit->normal), tolerance))
        return;
    if (!of_target.is_face && !of_moving.is_face) {
        Vec3 edge = vec3_normalize_or(vec3_sub(of_target.points[1], of_target.points[0]), vec3_zero());
        if (vec3_length(vec3_cross(edge, vec3_sub(of_moving.points[1], of_moving.points[0]))) > tolerance)
            return;
    }
    double distance = compute_core_separation(target, &moved, hit->normal) - target->radius - moved.radius;
    Separation points[MAX_CLIPPED_POINTS];
    int count = features_clip(&of_target, &of_moving, hit->normal, distance + 2 * tolerance,
                              get_pair_size(moving, target), points);
    Vec3 sum = vec3_zero();
    for (int i = 0; i < count; i++)
        sum = vec3_add(sum, points[i].point);
    if (count > 1)
        hit->point = vec3_scale(sum, 1.0 / count);
}
