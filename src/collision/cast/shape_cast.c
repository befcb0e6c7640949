/* Shape casts against any shape. */
#include "collision/cast/convex_cast.h"
#include "collision/convex/hull_set.h"
#include "collision/distance/active_edge.h"
#include "collision/distance/gjk.h"
#include "collision/distance/internal_edge.h"
#include "collision/distance/separation.h"

/* Bounds `box` over the rotation. No point of it is further than `radius` from the pivot. */
static Aabb compute_rotation_aabb(Aabb box, const Sweep *sweep, double radius) {
    box = aabb_pad(box, radius * min_double(vec3_length(sweep->rotation), 2));
    return aabb_intersection(box, aabb_around(sweep->pivot, vec3_splat(radius)));
}

Aabb shape_compute_swept_aabb(const Shape *moving, const Sweep *sweep) {
    Aabb box = shape_compute_loose_aabb(moving);
    if (!vec3_is_zero(sweep->rotation))
        box = compute_rotation_aabb(box, sweep, shape_get_bounding_radius(moving, sweep->pivot));
    return aabb_sweep(aabb_pad(box, max_double(sweep->target_separation, 0)), sweep->translation);
}

/* Whether the sweep's filter or its initial penetration limit rejects `hit`. `frame` rotates the hit normal into the
 * common frame. */
static bool is_hit_ignored(Convex *moving, const Sweep *sweep, Convex *target, const SweepHit *hit, Quat frame) {
    if (sweep->accepts_hit && !sweep->accepts_hit(sweep->context, quat_rotate(frame, hit->normal)))
        return true;
    if (sweep->max_initial_depth == 0 || hit->fraction > 0)
        return false;
    SeparationInput search = {vec3_neg(hit->normal), HUGE_VAL, 0, CONTACT_PRECISION, false};
    Separation start;
    convex_compute_separation(moving, target, &search, &start);
    return start.distance < -sweep->max_initial_depth;
}

/* A sweep against primitives, in their working frame. */
typedef struct ConcaveSweep {
    ConcaveView concave;
    Convex moving;
    Sweep sweep;
    bool rotates;
    bool starts_near; /* some primitive: only then can the first hit be on an internal edge */
} ConcaveSweep;

/* The minimum sine of the impact angle at which a face hit is certainly not tangential. */
#define MIN_IMPACT_SINE 0.01

typedef enum PlaneTest { PLANE_TEST_MISS, PLANE_TEST_HIT, PLANE_TEST_UNDECIDED } PlaneTest;

/* Tries to decide a translation from the fraction at which the shape's lowest point reaches the primitive's plane. */
static PlaneTest test_primitive_plane(ConcaveSweep *cast, const Primitive *primitive, double max_fraction,
                                      SweepHit *hit) {
    Vec3 normal = primitive->normal, translation = cast->sweep.translation;
    Vec3 lowest = get_lowest_point(&cast->moving, normal);
    double radius = cast->moving.radius + cast->sweep.target_separation,
           tolerance = TANGENT_TOLERANCE * cast->moving.size + 1e-9 * primitive->convex.size;
    double remaining_distance = vec3_dot(normal, vec3_sub(lowest, primitive->convex.center)) - radius;
    double closing = max_double(-vec3_dot(normal, translation), 0);
    if (remaining_distance - closing * max_fraction > tolerance)
        return PLANE_TEST_MISS;
    if (primitive->convex.kind != CORE_TRIANGLE || radius < 0)
        return PLANE_TEST_UNDECIDED;
    bool arrives = remaining_distance > tolerance;
    if (arrives && closing * closing < MIN_IMPACT_SINE * MIN_IMPACT_SINE * vec3_length_squared(translation))
        return PLANE_TEST_UNDECIDED;
    double fraction = arrives ? remaining_distance / closing : 0;
    Vec3 impact_point = vec3_add_scaled(lowest, translation, fraction);
    double edge_distance = compute_edge_distance(primitive, impact_point);
    if (edge_distance > 4 * tolerance) {
        EdgeSweep sweep = {&cast->moving,
                           lowest,
                           remaining_distance + radius < closing * max_fraction,
                           vec3_scale(translation, min_double(fraction, max_fraction)),
                           vec3_scale(translation, max_double(max_fraction - fraction, 0)),
                           radius + tolerance};
        return may_touch_active_edge(&cast->concave, primitive, &sweep) ? PLANE_TEST_UNDECIDED : PLANE_TEST_MISS;
    }
    if (!arrives || cast->starts_near || edge_distance > -4 * tolerance || fraction > max_fraction)
        return PLANE_TEST_UNDECIDED;
    *hit = (SweepHit){fraction, vec3_add_scaled(impact_point, normal, -radius), normal, primitive->index};
    return PLANE_TEST_HIT;
}

/* The penetration of a resting shape, as a fraction of its thickness. */
#define RESTING_DEPTH 0.02

/* Replaces the normal of a hit on an internal edge by the face normal. False if no hit remains. */
static bool correct_internal_edge_hit(ConcaveSweep *cast, Primitive *primitive, SweepHit *hit) {
    const Sweep *sweep = &cast->sweep;
    Convex moved = convex_at_fraction(&cast->moving, sweep, hit->fraction);
    EdgeContact contact = make_edge_contact(&moved, hit->point, hit->normal);
    primitive_orient_towards(primitive, moved.center);
    EdgeClass edge_class = classify_edge_contact(&cast->concave, primitive, &contact);
    Separation contact_point = {.point = hit->point, .normal = primitive->normal};
    if (edge_class == EDGE_OCCLUDED ||
        primitive_is_occluded(&cast->concave, primitive, &moved, &contact_point, 1, RESTING_DEPTH * moved.thickness))
        return false;
    double tilt_squared = vec3_length_squared(vec3_sub(hit->normal, primitive->normal));
    if (edge_class == EDGE_ACTIVE && tilt_squared > 4 * contact.normal_error * contact.normal_error)
        return true;
    hit->normal = primitive->normal;
    Vec3 lowest = convex_get_support(&moved, vec3_neg(primitive->normal));
    double depth = moved.radius - vec3_dot(primitive->normal, vec3_sub(lowest, primitive->convex.center));
    if (sweep->max_initial_depth > 0 && depth > sweep->max_initial_depth)
        return false;
    Vec3 anchor_offset = vec3_sub(hit->point, vec3_add_scaled(sweep->pivot, sweep->translation, hit->fraction));
    return translation_closes(vec3_add(sweep->translation, vec3_cross(sweep->rotation, anchor_offset)),
                              primitive->normal);
}

static SweepResult sweep_primitive(ConcaveSweep *cast, Primitive *primitive, double max_fraction, SweepHit *hit) {
    bool chain = !cast->concave.surface;
    if (!primitive_orient_towards(primitive, cast->moving.center) && chain)
        return SWEEP_MISSES;
    PlaneTest plane_test =
        cast->rotates ? PLANE_TEST_UNDECIDED : test_primitive_plane(cast, primitive, max_fraction, hit);
    if (plane_test != PLANE_TEST_UNDECIDED) {
        bool hits = plane_test == PLANE_TEST_HIT &&
                    !is_hit_ignored(&cast->moving, &cast->sweep, &primitive->convex, hit, cast->concave.frame.q);
        return hits ? SWEEP_HITS : SWEEP_MISSES;
    }
    Vec3 front = primitive->normal;
    SweepResult result =
        convex_sweep(&cast->moving, &cast->sweep, &primitive->convex, vec3_neg(front), max_fraction, hit);
    if (result != SWEEP_HITS)
        return result;
    if ((chain || cast->starts_near || hit->fraction == 0) && !correct_internal_edge_hit(cast, primitive, hit))
        return hit->fraction == 0 ? SWEEP_SLIDES : SWEEP_MISSES;
    if (is_hit_ignored(&cast->moving, &cast->sweep, &primitive->convex, hit, cast->concave.frame.q))
        return hit->fraction == 0 ? SWEEP_SLIDES : SWEEP_MISSES;
    hit->triangle = primitive->index;
    return chain && vec3_dot(front, primitive->normal) < 0 ? SWEEP_MISSES : SWEEP_HITS;
}

/* A rotating sweep visits the primitives once for each interval of this angle, so that its bounds stay tight. */
constexpr double INTERVAL_ANGLE = 0.2;
constexpr double MAX_INTERVALS = 64;

/* The shape at both ends of a range of fractions. */
typedef struct SweepInterval {
    double start, end;
    Convex at_start, at_end;
    double sagitta; /* bounds how far a point deviates from the line between its two positions */
} SweepInterval;

static void set_interval_end(const ConcaveSweep *cast, SweepInterval *interval, double end) {
    double angle = vec3_length(cast->sweep.rotation) * (end - interval->start);
    double radius = vec3_length(vec3_sub(cast->moving.center, cast->sweep.pivot)) + cast->moving.size;
    interval->end = end;
    interval->at_end = convex_at_fraction(&cast->moving, &cast->sweep, end);
    interval->sagitta = radius * min_double(angle * angle / 8, 2);
}

/* Whether `axis`, from the primitive towards the shape, separates them throughout the interval. */
static bool is_separating_axis(const ConcaveSweep *cast, SweepInterval *interval, Convex *primitive, Vec3 axis) {
    Vec3 rotation = cast->sweep.rotation;
    double sine = sqrt(vec3_length_squared(vec3_cross(axis, rotation)) / (vec3_length_squared(rotation) + 1e-200));
    double limit = cast->sweep.target_separation + cast->moving.radius + sine * interval->sagitta +
                   get_pair_tolerance(&cast->moving, primitive, TANGENT_TOLERANCE);
    return compute_core_separation(primitive, &interval->at_end, axis) > limit &&
           compute_core_separation(primitive, &interval->at_start, axis) > limit;
}

/* Tries the primitive's normal, and then the axis of the closest points at the end of the interval. */
static bool is_separated_in_interval(const ConcaveSweep *cast, SweepInterval *interval, Primitive *primitive) {
    primitive_orient_towards(primitive, interval->at_start.center);
    if (is_separating_axis(cast, interval, &primitive->convex, primitive->normal))
        return true;
    GjkInput input = {.axis = primitive->normal,
                      .limit = HUGE_VAL,
                      .tolerance = get_pair_tolerance(&cast->moving, &primitive->convex, 1e-3)};
    Separation closest;
    return gjk_compute_distance(&primitive->convex, &interval->at_end, &input, &closest) != GJK_OVERLAP &&
           is_separating_axis(cast, interval, &primitive->convex, closest.normal);
}

/* Starts an iteration over the primitives that the shape may touch between two fractions. `interval` gets only `start`
 * and `end` unless the sweep rotates. */
static void begin_interval(const ConcaveSweep *cast, double start, double end, SweepInterval *interval,
                           PrimitiveIterator *iterator) {
    double padding = max_double(cast->sweep.target_separation, 0) + 1e-9 * cast->moving.size;
    interval->start = start;
    interval->end = end;
    if (!cast->rotates) {
        primitive_cast_begin(iterator, &cast->concave, aabb_pad(convex_compute_aabb(&cast->moving), padding),
                             cast->sweep.translation);
        return;
    }
    interval->at_start = convex_at_fraction(&cast->moving, &cast->sweep, start);
    set_interval_end(cast, interval, end);
    Vec3 travel = vec3_scale(cast->sweep.translation, end - start);
    Aabb at_end = convex_compute_aabb(&interval->at_end);
    Aabb box = aabb_union(convex_compute_aabb(&interval->at_start),
                          aabb(vec3_sub(at_end.lower, travel), vec3_sub(at_end.upper, travel)));
    primitive_cast_begin(iterator, &cast->concave, aabb_pad(box, padding + interval->sagitta), cast->sweep.translation);
}

/* The first hit up to the fraction `end`, given that there is none before `start`. Restarts once if the shape proves to
 * start near a primitive after a hit was accepted without edge classification. */
static bool sweep_primitives(ConcaveSweep *cast, double start, double end, SweepHit *best, Primitive *best_primitive) {
    PrimitiveIterator iterator;
    SweepInterval interval;
    Primitive primitive;
    SweepHit hit;
    bool has_hit = false;
    begin_interval(cast, start, end, &interval, &iterator);
    while (primitive_iterator_next(&iterator, max_double(interval.end - start, 0), &primitive)) {
        if (cast->rotates && is_separated_in_interval(cast, &interval, &primitive))
            continue;
        SweepResult result = sweep_primitive(cast, &primitive, interval.end, &hit);
        if (!cast->starts_near && (result == SWEEP_SLIDES || (result == SWEEP_HITS && hit.fraction == 0))) {
            cast->starts_near = true;
            if (has_hit) {
                has_hit = false;
                begin_interval(cast, start, end, &interval, &iterator);
                continue;
            }
        }
        if (result == SWEEP_HITS && (!has_hit || hit.fraction < best->fraction || hit.triangle < best->triangle)) {
            *best = hit;
            has_hit = true;
            interval.end = hit.fraction;
            if (cast->moving.kind != CORE_POINT)
                *best_primitive = primitive;
            if (cast->rotates)
                set_interval_end(cast, &interval, hit.fraction);
        }
    }
    return has_hit;
}

static bool sweep_concave(const Shape *moving, const Sweep *sweep, const Shape *target, double max_fraction,
                          SweepHit *hit) {
    ConcaveSweep cast;
    concave_view_init(&cast.concave, target, moving->transform.p);
    Transform frame = cast.concave.frame;
    convex_init(&cast.moving, moving, transform(vec3_zero(), quat_mul(quat_inverse(frame.q), moving->transform.q)));
    cast.sweep = *sweep;
    cast.sweep.translation = quat_unrotate(frame.q, sweep->translation);
    cast.sweep.rotation = quat_unrotate(frame.q, sweep->rotation);
    cast.sweep.pivot = untransform_point(frame, sweep->pivot);
    cast.rotates = !vec3_is_zero(sweep->rotation);
    cast.starts_near = false;
    int interval_count =
        1 + (int)min_double(vec3_length(cast.sweep.rotation) * max_fraction / INTERVAL_ANGLE, MAX_INTERVALS - 1);
    Primitive primitive;
    for (int i = 0; !sweep_primitives(&cast, max_fraction * ((double)i / interval_count),
                                      max_fraction * ((i + 1.0) / interval_count), hit, &primitive);)
        if (++i == interval_count)
            return false;
    if (cast.moving.kind != CORE_POINT)
        center_hit_point(&cast.moving, &cast.sweep, &primitive.convex, hit);
    hit->point = transform_point(frame, hit->point);
    hit->normal = quat_rotate(frame.q, hit->normal);
    return true;
}

/* Whether the axis between the centres at their closest approach separates the shapes over the whole sweep. */
static bool is_separated_throughout(Convex *moving, const Sweep *sweep, Convex *target, double max_fraction) {
    if (target->kind == CORE_PLANE || !vec3_is_zero(sweep->rotation))
        return false;
    Vec3 delta = vec3_sub(target->center, moving->center), travel = vec3_scale(sweep->translation, max_fraction);
    double fraction = clamp(vec3_dot(delta, travel) / (vec3_length_squared(travel) + 1e-200), 0, 1);
    Vec3 axis = vec3_normalize_or(vec3_add_scaled(delta, travel, -fraction), vec3(0, 1, 0));
    double remaining_distance = compute_core_separation(moving, target, axis) - max_double(vec3_dot(axis, travel), 0) -
                                moving->radius - target->radius;
    return remaining_distance >
           max_double(sweep->target_separation, 0) + get_pair_tolerance(moving, target, TANGENT_TOLERANCE);
}

static bool sweep_convex(const Shape *moving, const Sweep *sweep, const Shape *target, double max_fraction,
                         SweepHit *hit) {
    Convex view, target_view;
    Vec3 origin = convex_init_pair(&view, moving, &target_view, target);
    if (is_separated_throughout(&view, sweep, &target_view, max_fraction))
        return false;
    Sweep local = *sweep;
    local.pivot = vec3_sub(sweep->pivot, origin);
    if (convex_sweep(&view, &local, &target_view, get_center_axis(&view, &target_view), max_fraction, hit) !=
            SWEEP_HITS ||
        is_hit_ignored(&view, &local, &target_view, hit, quat_identity()))
        return false;
    center_hit_point(&view, &local, &target_view, hit);
    hit->point = vec3_add(hit->point, origin);
    hit->triangle = NO_TRIANGLE;
    return true;
}

bool shape_sweep(const Shape *moving, const Sweep *sweep, const Shape *target, double max_fraction, SweepHit *hit) {
    if (shape_is_hull_set(moving) || shape_is_hull_set(target))
        return hull_set_sweep(moving, sweep, target, max_fraction, hit);
    bool is_concave = shape_is_surface(target) || shape_get_kind(target) == GEOMETRY_CHAIN_SEGMENT;
    SweepHit found;
    if (!(is_concave ? sweep_concave : sweep_convex)(moving, sweep, target, max_fraction, &found))
        return false;
    *hit = found;
    return true;
}
