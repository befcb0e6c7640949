#include "collision/distance/separation.h"

#include "collision/convex/feature.h"
#include "collision/distance/closest.h"
#include "collision/distance/gjk.h"
#include "collision/distance/penetration.h"

#define MAX_REFINEMENTS 24

/* Translating b by -separation along `axis` resolves the overlap. */
typedef struct PenetrationAxis {
    Vec3 axis;
    double separation;
} PenetrationAxis;

/* Translates b out of overlap along `candidate` and runs GJK, whose normal is an axis of no greater depth. A fixed
 * point of this iteration is an exact local minimum of the penetration depth. */
static void refine_penetration(Convex *a, Convex *b, PenetrationAxis candidate, double precision, Separation *found) {
    GjkInput search = {.limit = HUGE_VAL, .tolerance = get_pair_tolerance(a, b, precision)};
    double lift = get_pair_tolerance(a, b, 0.01) + 100 * search.tolerance;
    double max_lateral_shift =
        get_pair_tolerance(a, b, min_double(1e4 * precision, 2e-3)); /* of the witness points, caused by `lift` */
    for (int i = 0; i < MAX_REFINEMENTS; i++) {
        search.axis = candidate.axis;
        search.shift = vec3_scale(candidate.axis, candidate.separation > lift ? 0 : lift - candidate.separation);
        if (gjk_compute_distance(a, b, &search, found) != GJK_SEPARATED) {
            found->point = convex_get_support(a, candidate.axis);
            found->normal = candidate.axis;
            found->distance = candidate.separation;
            return;
        }
        found->distance -= vec3_dot(search.shift, found->normal);
        double lateral_shift_squared = vec3_length_squared(vec3_reject(search.shift, found->normal));
        if (found->distance - candidate.separation <= search.tolerance ||
            lateral_shift_squared <= max_lateral_shift * max_lateral_shift)
            return;
        candidate = (PenetrationAxis){found->normal, found->distance};
    }
}

static void test_axis(Convex *a, Convex *b, Vec3 axis, PenetrationAxis *best) {
    double separation = compute_core_separation(a, b, axis);
    if (separation > best->separation)
        *best = (PenetrationAxis){axis, separation};
}

static void test_axis_pair(Convex *a, Convex *b, Vec3 direction, PenetrationAxis *best) {
    Vec3 axis = vec3_normalize_or(direction, best->axis);
    test_axis(a, b, axis, best);
    test_axis(a, b, vec3_neg(axis), best);
}

/* In 2D, the axis of minimum penetration is an edge normal of one of the polygons. */
static void test_polygon_axes(Convex *a, Convex *b, const Convex *polygon, PenetrationAxis *best) {
    if (polygon->kind == CORE_BOX) {
        test_axis_pair(a, b, polygon->axes.x, best);
        test_axis_pair(a, b, polygon->axes.y, best);
    } else if (polygon->kind == CORE_SEGMENT) {
        test_axis_pair(a, b, get_right_perpendicular(vec3_sub(polygon->vertices[1], polygon->vertices[0])), best);
    } else if (polygon->kind == CORE_HULL) {
        const Hull *hull = polygon->hull;
        for (uint32_t i = 0, last = hull->vertex_count - 1; i < hull->vertex_count; last = i++) {
            Vec3 edge = vec3_mul(vec3_sub(hull->vertices[i], hull->vertices[last]), polygon->half);
            Vec3 outward = vec3_normalize_or(mat3_apply(polygon->axes, get_right_perpendicular(edge)), best->axis);
            test_axis(a, b, polygon == a ? outward : vec3_neg(outward), best);
        }
    }
}

/* Tests the face normals of a box, triangle or segment, and writes its edge directions. Returns the edge count. */
static int test_face_axes(Convex *a, Convex *b, const Convex *simple, Vec3 edges[3], PenetrationAxis *best) {
    if (simple->kind == CORE_BOX) {
        edges[0] = simple->axes.x;
        edges[1] = simple->axes.y;
        edges[2] = simple->axes.z;
        for (int i = 0; i < 3; i++)
            test_axis_pair(a, b, edges[i], best);
        return 3;
    }
    if (simple->kind == CORE_POINT)
        return 0;
    edges[0] = vec3_sub(simple->vertices[1], simple->vertices[0]);
    if (simple->kind == CORE_SEGMENT) {
        test_axis_pair(a, b, vec3_perpendicular(vec3_normalize_or(edges[0], best->axis)), best);
        return 1;
    }
    edges[1] = vec3_sub(simple->vertices[2], simple->vertices[1]);
    edges[2] = vec3_sub(simple->vertices[0], simple->vertices[2]);
    test_axis_pair(a, b, vec3_cross(edges[0], edges[1]), best);
    return 3;
}

/* The full separating axis test, for cores with at most three edge directions. */
static void test_all_axes(Convex *a, Convex *b, PenetrationAxis *best) {
    Vec3 edges_a[3], edges_b[3];
    int count_a = test_face_axes(a, b, a, edges_a, best), count_b = test_face_axes(a, b, b, edges_b, best);
    for (int i = 0; i < count_a; i++)
        for (int j = 0; j < count_b; j++)
            test_axis_pair(a, b, vec3_cross(edges_a[i], edges_b[j]), best);
}

/* A cylinder or cone around the other centre has many nearly equal axes, on which EPA reaches its iteration limit. */
static void test_curved_axes(Convex *a, Convex *b, const Convex *curved, PenetrationAxis *best) {
    Vec3 axis = curved->axes.y, delta = vec3_reject(vec3_sub((curved == a ? b : a)->center, curved->origin), axis);
    Vec3 side = vec3_normalize_or(vec3_reject(delta, axis), curved->axes.x);
    if (curved->kind == CORE_CONE)
        side = vec3_add_scaled(side, axis, curved->half.x / (2 * curved->half.y));
    test_axis_pair(a, b, axis, best);
    test_axis_pair(a, b, side, best);
}

/* The padding gives EPA a volume where the cores only touch, or where their Minkowski difference is flat. */
static void test_epa_axis(Convex *a, Convex *b, PenetrationAxis *best) {
    Vec3 direction;
    if (compute_penetration_direction(a, b, 1 / get_pair_tolerance(a, b, 1), 1e-6, &direction))
        test_axis(a, b, vec3_normalize_or(direction, best->axis), best);
    for (int side = 0; side < 2; side++) {
        if (convex_is_curved(side ? b : a))
            test_curved_axes(a, b, side ? b : a, best);
        Feature feature;
        convex_get_feature(side ? b : a, side ? vec3_neg(best->axis) : best->axis, &feature);
        if (feature.is_face)
            test_axis_pair(a, b, feature.normal, best);
    }
}

/* On entry, `found` holds an axis and the separation along it. */
static void compute_penetration(Convex *a, Convex *b, const SeparationInput *search, Separation *found) {
    PenetrationAxis candidate = {found->normal, found->distance};
    if (candidate.separation >= -4 * search->shallow_depth) {
        refine_penetration(a, b, candidate, search->precision, found);
        if (found->distance >= -search->shallow_depth)
            return;
        test_axis(a, b, found->normal, &candidate);
    }
    if (a->planar) {
        test_polygon_axes(a, b, a, &candidate);
        test_polygon_axes(a, b, b, &candidate);
    } else if (a->kind <= CORE_BOX && b->kind <= CORE_BOX) {
        test_all_axes(a, b, &candidate);
    } else {
        test_epa_axis(a, b, &candidate);
    }
    refine_penetration(a, b, candidate, search->precision, found);
}

/* Skips GJK for resting cores, which overlap slightly along their previous axis. */
static GjkResult run_gjk(Convex *a, Convex *b, const SeparationInput *search, double limit, Separation *found) {
    if (search->warm) {
        found->normal = search->axis;
        found->distance = compute_core_separation(a, b, search->axis);
        if (found->distance > limit)
            return GJK_BEYOND_LIMIT;
        if (found->distance <= 0 && found->distance >= -search->shallow_depth)
            return GJK_OVERLAP;
    }
    GjkInput gjk = {.axis = search->axis, .limit = limit, .tolerance = get_pair_tolerance(a, b, search->precision)};
    return gjk_compute_distance(a, b, &gjk, found);
}

bool convex_compute_separation(Convex *a, Convex *b, const SeparationInput *search, Separation *found) {
    double radii = a->radius + b->radius;
    GjkResult result = GJK_SEPARATED;
    found->triangle_a = found->triangle_b = NO_TRIANGLE;
    if (!find_closest_in_closed_form(a, b, found)) {
        result = run_gjk(a, b, search, search->limit + radii, found);
        if (result == GJK_OVERLAP)
            compute_penetration(a, b, search, found);
    }
    found->distance -= radii;
    if (result == GJK_BEYOND_LIMIT)
        return false;
    found->point = vec3_add_scaled(found->point, found->normal, a->radius);
    return found->distance <= search->limit;
}

bool convex_overlaps(Convex *a, Convex *b) {
    double tolerance = get_pair_tolerance(a, b, QUERY_PRECISION), radii = a->radius + b->radius;
    Separation found = {};
    if (find_closest_in_closed_form(a, b, &found))
        return found.distance <= radii + tolerance;
    GjkInput gjk = {
        .axis = get_center_axis(a, b), .limit = radii + tolerance, .overlap_distance = radii, .tolerance = tolerance};
    GjkResult result = gjk_compute_distance(a, b, &gjk, &found);
    return result == GJK_OVERLAP || (result == GJK_SEPARATED && found.distance <= radii + 2 * tolerance);
}
