/* Sutherland-Hodgman clipping of the incident feature against the reference feature. */
#include "collision/convex/feature.h"
#include "collision/distance/separation.h"

/* The lateral offset up to which two edges touch, as a fraction of their curvature radii or of the pair's size. */
#define LATERAL_TOLERANCE 0.05

/* The clipped incident feature. `points` starts at the feature's own points, then alternates between `buffers`. */
typedef struct ClipPolygon {
    int count;
    const Vec3 *points;
    Vec3 buffers[2][MAX_CLIPPED_POINTS];
} ClipPolygon;

/* Keeps the part where dot(outward, x - anchor) is at most about `tolerance` times the length of `outward`. */
static void clip_to_plane(ClipPolygon *polygon, Vec3 outward, Vec3 anchor, double tolerance) {
    const Vec3 *from = polygon->points;
    int count = polygon->count, inside = 0;
    double offset = vec3_dot(outward, anchor) + tolerance * vec3_max_component(vec3_abs(outward)),
           beyond[MAX_CLIPPED_POINTS];
    for (int i = 0; i < count; i++) {
        beyond[i] = vec3_dot(outward, from[i]) - offset;
        inside += beyond[i] <= 0;
    }
    if (inside == count || inside == 0) {
        polygon->count = inside;
        return;
    }
    Vec3 *to = polygon->buffers[from == polygon->buffers[0]];
    int kept = 0;
    for (int i = 0, last = count == 2 ? 0 : count - 1; i < count && kept + 2 <= MAX_CLIPPED_POINTS; last = i++) {
        if ((beyond[last] <= 0) != (beyond[i] <= 0))
            to[kept++] = vec3_lerp(from[last], from[i], beyond[last] / (beyond[last] - beyond[i]));
        if (beyond[i] <= 0)
            to[kept++] = from[i];
    }
    polygon->points = to;
    polygon->count = kept;
}

/* `direction` runs from the reference to the incident feature. */
static void clip_to_reference(ClipPolygon *polygon, const Feature *reference, Vec3 direction, double tolerance) {
    const Vec3 *vertices = reference->points;
    if (reference->count == 2) {
        Vec3 along = vec3_reject(vec3_sub(vertices[1], vertices[0]), direction);
        clip_to_plane(polygon, along, vertices[1], tolerance);
        clip_to_plane(polygon, vec3_neg(along), vertices[0], tolerance);
        return;
    }
    for (int i = 0, last = reference->count - 1; i < reference->count && polygon->count > 0; last = i++)
        clip_to_plane(polygon, vec3_cross(vec3_sub(vertices[i], vertices[last]), direction), vertices[i], tolerance);
}

/* Scores `feature` as the reference: a face by the cosine of its normal to `direction`. */
static double score_reference(const Feature *feature, Vec3 direction) {
    if (!feature->is_face)
        return feature->count == 2 ? 0 : -1;
    double alignment = vec3_dot(feature->normal, direction);
    return feature->count == 0 ? 2 : alignment > MIN_REFERENCE_COSINE ? alignment : -1;
}

int features_clip(const Feature *a, const Feature *b, Vec3 normal, double margin, double size,
                  Separation points[MAX_CLIPPED_POINTS]) {
    double score_a = score_reference(a, normal), score_b = score_reference(b, vec3_neg(normal));
    if (score_a < 0 && score_b < 0)
        return 0;
    bool on_a = score_a + 1e-3 >= score_b;
    const Feature *reference = on_a ? a : b, *incident = on_a ? b : a;
    Vec3 direction = on_a ? normal : vec3_neg(normal), anchor = reference->points[0], up = reference->normal;
    Vec3 lateral_axis = vec3_zero();
    if (!reference->is_face) {
        Vec3 along = vec3_normalize_or(vec3_sub(reference->points[1], anchor), direction);
        up = vec3_reject(direction, along);
        lateral_axis = vec3_cross(along, direction);
        if (vec3_length_squared(up) < MIN_REFERENCE_COSINE)
            return 0;
    }
    double tolerance = CONTACT_PRECISION * size;
    ClipPolygon polygon;
    polygon.count = incident->count;
    polygon.points = incident->points;
    clip_to_reference(&polygon, reference, direction, tolerance);

    Vec3 slope = vec3_scale(up, 1 / vec3_dot(up, direction));
    double lateral_tolerance =
        LATERAL_TOLERANCE * min_double(a->curvature_radius + b->curvature_radius, size / 4) + tolerance;
    int count = 0;
    for (int i = 0; i < polygon.count; i++) {
        Vec3 point = polygon.points[i], offset = vec3_sub(point, anchor);
        double separation = vec3_dot(slope, offset), distance = separation - a->radius - b->radius;
        if (distance > margin || fabs(vec3_dot(lateral_axis, offset)) > lateral_tolerance)
            continue;
        point = vec3_add_scaled(point, normal, on_a ? a->radius - separation : a->radius);
        points[count++] = (Separation){point, normal, distance, NO_TRIANGLE, NO_TRIANGLE};
    }
    return count;
}
