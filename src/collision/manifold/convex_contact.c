#include "collision/manifold/convex_contact.h"

#include "collision/distance/closest.h"
#include "collision/distance/separation.h"
#include "collision/manifold/point_reduction.h"

static double get_min_distance(const Separation *points, int count) {
    double minimum = HUGE_VAL;
    for (int i = 0; i < count; i++)
        minimum = min_double(minimum, points[i].distance);
    return minimum;
}

FaceContact collide_with_face(const Feature *face, Convex *other, double margin, double size,
                              Separation points[MAX_CONTACT_POINTS]) {
    Feature incident;
    convex_get_feature(other, vec3_neg(face->normal), &incident);
    FaceContact contact = {.separation = HUGE_VAL};
    for (int i = 0; i < incident.count; i++)
        contact.separation =
            min_double(contact.separation, vec3_dot(face->normal, vec3_sub(incident.points[i], face->points[0])));
    contact.separation -= face->radius + other->radius;
    if (contact.separation > margin)
        return contact;
    contact.count = features_clip(face, &incident, face->normal, margin, size, points);
    contact.exact = get_min_distance(points, contact.count) <= contact.separation + CONTACT_TOLERANCE * size;
    return contact;
}

/* The radius of a sphere, or of the side of a capsule, cylinder or cone; otherwise 0. */
static double get_round_radius(const Convex *convex) {
    if (convex->kind == CORE_CYLINDER || convex->kind == CORE_CONE)
        return convex->half.x;
    return convex->kind <= CORE_SEGMENT ? convex->radius : 0;
}

/* The separation of `vertex` from the round surface. False if it projects beyond an end of a cylinder or cone. */
static bool separate_round_point(const Convex *round, Vec3 vertex, Separation *found) {
    if (round->kind <= CORE_SEGMENT) {
        const Vec3 *ends = round->vertices;
        Vec3 delta =
            vec3_sub(vertex, round->kind == CORE_POINT ? ends[0] : find_closest_on_segment(ends[0], ends[1], vertex));
        found->normal = vec3_normalize_or(delta, vec3_zero());
        found->distance = vec3_length(delta) - round->radius;
    } else {
        Vec3 axis = round->axes.y, delta = vec3_sub(vertex, round->origin);
        Vec3 outward = vec3_normalize_or(vec3_reject(delta, axis), round->axes.x);
        double slope = round->kind == CORE_CONE ? round->half.x / (2 * round->half.y) : 0;
        found->normal = vec3_normalize_or(vec3_add_scaled(outward, axis, slope), outward);
        Vec3 from_side = vec3_add_scaled(delta, outward, slope * round->half.y - round->half.x);
        found->distance = vec3_dot(from_side, found->normal);
        if (fabs(vec3_dot(vec3_add_scaled(delta, found->normal, -found->distance), axis)) >= round->half.y)
            return false;
    }
    found->point = vec3_add_scaled(vertex, found->normal, -found->distance);
    return true;
}

/* A large round surface is nearly flat under a body, which would rock on a single point or line. This appends the
 * body's vertices within `margin` of that surface to the `count` points. Returns the new count. */
static int add_vertex_points(Convex *a, Convex *b, const Separation *deepest, double margin,
                             Separation points[MAX_CONTACT_POINTS], int count) {
    Convex *round = a->size > b->size ? a : b, *body = round == a ? b : a;
    if (body->kind == CORE_POINT || body->kind == CORE_PLANE ||
        get_round_radius(round) < LARGE_RADIUS_RATIO * body->size)
        return count;
    Feature feature;
    convex_get_feature(body, round == a ? vec3_neg(deepest->normal) : deepest->normal, &feature);
    for (int i = 0; i < feature.count && count < MAX_CONTACT_POINTS; i++) {
        Separation point = *deepest;
        if (!separate_round_point(round, feature.points[i], &point))
            continue;
        point.distance -= body->radius;
        point = round == a ? point : separation_flip(point);
        bool is_new = vec3_length(vec3_sub(point.point, deepest->point)) > 0.01 * body->size;
        if (is_new && point.distance <= margin &&
            point.distance >= deepest->distance - CONTACT_TOLERANCE * body->size &&
            vec3_dot(point.normal, deepest->normal) > 0.5)
            points[count++] = point;
    }
    return count;
}

static int clip_around_deepest(const Feature *a, const Feature *b, const Separation *deepest, double margin,
                               double size, Separation points[MAX_CONTACT_POINTS]) {
    int count = features_clip(a, b, deepest->normal, margin, size, points);
    if (get_min_distance(points, count) > deepest->distance + CONTACT_TOLERANCE * size)
        points[count++] = *deepest;
    return count;
}

/* A sphere has one point: `deepest`. */
static int build_sphere_manifold(Convex *a, Convex *b, const Separation *deepest, double margin,
                                 Separation points[MAX_CONTACT_POINTS]) {
    points[0] = *deepest;
    return add_vertex_points(a, b, deepest, margin, points, 1);
}

int build_manifold(Convex *a, Convex *b, const Separation *deepest, double margin,
                   Separation points[MAX_CONTACT_POINTS]) {
    if (a->kind == CORE_POINT || b->kind == CORE_POINT)
        return build_sphere_manifold(a, b, deepest, margin, points);
    Feature feature_a, feature_b;
    convex_get_feature(a, deepest->normal, &feature_a);
    convex_get_feature(b, vec3_neg(deepest->normal), &feature_b);
    int count = clip_around_deepest(&feature_a, &feature_b, deepest, margin, get_pair_size(a, b), points);
    return add_vertex_points(a, b, deepest, margin, points, count);
}

/* Tests the cached reference face, which avoids GJK for a resting pair. Returns the point count, or -1 if that face no
 * longer gives the contact normal. */
static int collide_on_cached_face(Convex *a, Convex *b, double margin, ConvexCache *cache,
                                  Separation points[MAX_CONTACT_POINTS], double *clearance) {
    bool on_a = cache->face == FACE_OF_A;
    Feature face;
    convex_get_feature(on_a ? a : b, on_a ? cache->axis : vec3_neg(cache->axis), &face);
    if (!face.is_face)
        return -1;
    FaceContact contact = collide_with_face(&face, on_a ? b : a, margin, get_pair_size(a, b), points);
    if (contact.separation > margin)
        *clearance = contact.separation - get_pair_tolerance(a, b, CONTACT_TOLERANCE);
    else if (!contact.exact ||
             (face.count > 0 && contact.separation + a->radius + b->radius < -get_shallow_depth(a, b, margin)))
        return -1;
    cache->axis = on_a ? face.normal : vec3_neg(face.normal);
    for (int i = 0; i < contact.count && !on_a; i++)
        points[i] = separation_flip(points[i]);
    return contact.count;
}

static int collide_by_gjk(Convex *a, Convex *b, double margin, ConvexCache *cache,
                          Separation points[MAX_CONTACT_POINTS], double *clearance) {
    double precision = convex_is_curved(a) || convex_is_curved(b) ? CURVED_CONTACT_PRECISION : CONTACT_PRECISION;
    SeparationInput search = {cache->axis, margin, get_shallow_depth(a, b, margin), precision, cache->was_overlapping};
    Separation deepest;
    bool is_within_margin = convex_compute_separation(a, b, &search, &deepest);
    cache->axis = deepest.normal;
    cache->face = FACE_OF_NEITHER;
    cache->was_overlapping = deepest.distance + a->radius + b->radius < margin / 4;
    if (!is_within_margin) {
        *clearance = deepest.distance;
        return 0;
    }
    if (a->kind == CORE_POINT || b->kind == CORE_POINT)
        return build_sphere_manifold(a, b, &deepest, margin, points);
    Feature feature_a, feature_b;
    convex_get_feature(a, deepest.normal, &feature_a);
    convex_get_feature(b, vec3_neg(deepest.normal), &feature_b);
    double facing_a = feature_a.is_face ? vec3_dot(feature_a.normal, deepest.normal) : 0;
    double facing_b = feature_b.is_face ? -vec3_dot(feature_b.normal, deepest.normal) : 0;
    if (max_double(facing_a, facing_b) >= FACE_NORMAL_COSINE)
        cache->face = facing_a >= facing_b ? FACE_OF_A : FACE_OF_B;
    int count = clip_around_deepest(&feature_a, &feature_b, &deepest, margin, get_pair_size(a, b), points);
    return add_vertex_points(a, b, &deepest, margin, points, count);
}

int convex_collide(Convex *a, Convex *b, double margin, ConvexCache *cache, Separation points[MAX_MANIFOLD_POINTS],
                   double *clearance) {
    if (vec3_is_zero(cache->axis))
        cache->axis = get_center_axis(a, b);
    if (a->kind == CORE_PLANE || b->kind == CORE_PLANE)
        cache->face = a->kind == CORE_PLANE ? FACE_OF_A : FACE_OF_B;
    else if (a->planar)
        cache->axis = vec3_normalize_or(vec3(cache->axis.x, cache->axis.y, 0), vec3(0, 1, 0));
    a->hint = cache->hints[0];
    b->hint = cache->hints[1];
    Separation found[MAX_CONTACT_POINTS];
    int count = cache->face == FACE_OF_NEITHER ? -1 : collide_on_cached_face(a, b, margin, cache, found, clearance);
    if (count < 0)
        count = collide_by_gjk(a, b, margin, cache, found, clearance);
    cache->has_large_face &= cache->face != FACE_OF_NEITHER;
    cache->hints[0] = a->hint;
    cache->hints[1] = b->hint;
    if (count > (a->planar ? 2 : PATCH_POINTS))
        count = patch_reduce(found, count, get_pair_tolerance(a, b, CONTACT_TOLERANCE));
    for (int i = 0; i < count; i++)
        points[i] = found[i];
    return count;
}
