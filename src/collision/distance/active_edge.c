#include "collision/distance/active_edge.h"

/* An edge is sharp where the cosine between the normals of its triangles is below this. */
#define SHARP_EDGE_COSINE 0.5

/* The typical slope at which a tumbling polytope rises from its lowest vertex. */
#define POLYTOPE_PLANE_SLOPE 0.3

static inline Vec3 get_edge(const Primitive *primitive, int k) {
    return vec3_sub(primitive->convex.vertices[k == 2 ? 0 : k + 1], primitive->convex.vertices[k]);
}

/* The normal about which the vertices wind counter-clockwise. */
static inline Vec3 get_front_normal(const Primitive *primitive) {
    return primitive->reversed ? vec3_neg(primitive->normal) : primitive->normal;
}

double compute_edge_distance(const Primitive *primitive, Vec3 point) {
    Vec3 front = get_front_normal(primitive);
    double edge_distance = -HUGE_VAL;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Vec3 outward = vec3_cross(get_edge(primitive, k), front);
        double beyond = vec3_dot(outward, vec3_sub(point, primitive->convex.vertices[k]));
        edge_distance = max_double(edge_distance, beyond / (vec3_max_component(vec3_abs(outward)) + 1e-200));
    }
    return edge_distance;
}

/* Tests a plane through the edge that `lowest` is furthest outside, tilted to be tangent to the body. */
bool is_separated_by_edge_plane(const Primitive *primitive, Convex *body, Vec3 lowest, double margin) {
    if (primitive->convex.kind != CORE_TRIANGLE)
        return false;
    Vec3 front = get_front_normal(primitive), outwards[3];
    double max_projection = 0;
    int best = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        outwards[k] = vec3_cross(get_edge(primitive, k), front);
        double beyond = vec3_dot(outwards[k], vec3_sub(lowest, primitive->convex.vertices[k]));
        best = beyond > max_projection ? k : best;
        max_projection = max_double(beyond, max_projection);
    }
    if (max_projection <= 0)
        return false;
    double inverse = 1 / vec3_length(outwards[best]);
    double tilt = body->radius > 0 ? max_projection * inverse / body->radius : POLYTOPE_PLANE_SLOPE;
    Vec3 axis = vec3_add_scaled(primitive->normal, outwards[best], tilt * inverse);
    double separation =
        vec3_dot(axis, vec3_sub(convex_get_support(body, vec3_neg(axis)), primitive->convex.vertices[best]));
    return separation > (body->radius + margin) * sqrt(1 + tilt * tilt);
}

/* Fractions of EdgeSweep.travel. */
typedef struct Interval {
    double lower, upper;
} Interval;

/* Clips `span` to the fractions t with `value + t * rate >= 0`. False if the result is empty. */
static inline bool clip_interval(Interval *span, double value, double rate) {
    double lower = value + span->lower * rate, upper = value + span->upper * rate;
    if (lower < 0 && upper < 0)
        return false;
    if (lower < 0)
        span->lower = -value / rate;
    else if (upper < 0)
        span->upper = -value / rate;
    return true;
}

/* The contact normal on a smooth convex edge lies between the normals of its triangles, so contact needs the support
 * point for each normal to project onto the other triangle. A sharp or boundary edge can also be touched from behind,
 * by a body whose `highest` point overhangs it. */
static bool may_touch_edge(const ConcaveView *concave, const Primitive *primitive, int k, const EdgeSweep *sweep,
                           Vec3 highest) {
    Vec3 start = vec3_sub(primitive->convex.vertices[k], sweep->offset), edge = get_edge(primitive, k);
    Vec3 outward = vec3_cross(edge, get_front_normal(primitive)), travel = sweep->travel;
    Interval span = {0, 1};
    double rate = vec3_dot(outward, travel);
    bool outside = clip_interval(&span, vec3_dot(outward, vec3_sub(sweep->lowest, start)), rate);
    if (!outside && vec3_dot(outward, vec3_sub(highest, start)) + max_double(rate, 0) < 0)
        return false;
    uint32_t own = 3 * primitive->index + (uint32_t)k, other = surface_get_next_edge(concave->surface, own);
    if (other == NO_EDGE || surface_get_next_edge(concave->surface, other) != own)
        return true;
    Vec3 opposite = concave_transform_point(concave, surface_get_opposite_vertex(concave->surface, other));
    Vec3 delta = vec3_sub(opposite, primitive->convex.vertices[k]);
    double length_squared = vec3_length_squared(outward);
    double run = vec3_dot(delta, outward), rise = vec3_dot(delta, primitive->normal);
    double width_squared = run * run + rise * rise * length_squared;
    if (run <= 0 || run * run <= SHARP_EDGE_COSINE * SHARP_EDGE_COSINE * width_squared)
        return true;
    if (rise >= 0 || !outside)
        return false;
    Vec3 onward = vec3_add_scaled(vec3_scale(outward, run), primitive->normal, rise * length_squared);
    Vec3 normal = vec3_add_scaled(vec3_scale(primitive->normal, run), outward, -rise);
    normal = vec3_scale(normal, 1 / sqrt(width_squared));
    Vec3 lowest = vec3_sub(get_lowest_point(sweep->body, normal), start);
    return clip_interval(&span, -vec3_dot(onward, lowest), -vec3_dot(onward, travel)) &&
           clip_interval(&span, sweep->contact_distance - vec3_dot(normal, lowest), -vec3_dot(normal, travel));
}

bool may_touch_active_edge(const ConcaveView *concave, const Primitive *primitive, const EdgeSweep *sweep) {
    Vec3 highest = sweep->crosses_plane ? convex_get_support(sweep->body, primitive->normal) : sweep->lowest;
    for (int k = 0; k < 3; k++)
        if (may_touch_edge(concave, primitive, k, sweep, highest))
            return true;
    return false;
}
