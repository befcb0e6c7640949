/* Distance, overlap and point queries. */
#include "collision/distance/distance.h"

#include "base/limits.h"
#include "collision/convex/hull_set.h"
#include "collision/convex/primitives.h"
#include "collision/distance/closest.h"
#include "collision/distance/separation.h"

/* Only antiparallel planes can be separated. Any others overlap without bound, which is reported as distance 0. */
static Separation separate_planes(const Convex *a, const Convex *b) {
    Vec3 normal = a->axes.y, along = vec3_reject(b->axes.y, normal);
    Separation found = {a->origin, normal, 0, NO_TRIANGLE, NO_TRIANGLE};
    double height = vec3_dot(b->axes.y, vec3_sub(a->origin, b->origin)), squared = vec3_length_squared(along);
    if (squared > 1e-24)
        found.point = vec3_add_scaled(a->origin, along, -height / squared);
    else if (vec3_dot(normal, b->axes.y) < 0)
        found.distance = height;
    return found;
}

static bool compute_convex_distance(const Shape *a, const Shape *b, double max_distance, Separation *separation) {
    Convex view_a, view_b;
    Vec3 origin = convex_init_pair(&view_a, a, &view_b, b);
    SeparationInput search = {get_center_axis(&view_a, &view_b), max_distance, 0, QUERY_PRECISION, false};
    Separation found;
    if (view_a.kind == CORE_PLANE && view_b.kind == CORE_PLANE) {
        found = separate_planes(&view_a, &view_b);
        if (found.distance > max_distance)
            return false;
    } else if (!convex_compute_separation(&view_a, &view_b, &search, &found)) {
        return false;
    }
    found.point = vec3_add(found.point, origin);
    *separation = found;
    return true;
}

static Aabb compute_padded_aabb(const Convex *piece, double margin) {
    return aabb_pad(convex_compute_aabb(piece), max_double(margin, 0) + 1e-9 * piece->size);
}

static bool is_closer(const Separation *found, const Separation *best) {
    if (found->distance != best->distance)
        return found->distance < best->distance;
    return found->triangle_a != best->triangle_a ? found->triangle_a < best->triangle_a
                                                 : found->triangle_b <= best->triangle_b;
}

/* The closest pair of pieces within `margin`, in the working frame of `concave`. */
static bool find_closest_pieces(const ConcaveView *concave, const Shape *other, double margin, Separation *best) {
    bool any = false;
    *best = (Separation){.distance = margin, .triangle_a = NO_TRIANGLE, .triangle_b = NO_TRIANGLE};
    PieceIterator pieces;
    Convex piece;
    piece_iterator_begin(&pieces, other, concave, max_double(margin, 0));
    while (piece_iterator_next(&pieces, &piece)) {
        PrimitiveIterator iterator;
        Primitive primitive;
        primitive_query_begin(&iterator, concave, compute_padded_aabb(&piece, best->distance));
        while (primitive_iterator_next(&iterator, 0, &primitive)) {
            primitive_orient_towards(&primitive, piece.center);
            SeparationInput search = {primitive.normal, best->distance, 0, QUERY_PRECISION, false};
            Separation found;
            if (!convex_compute_separation(&primitive.convex, &piece, &search, &found))
                continue;
            found.triangle_a = primitive.index;
            found.triangle_b = pieces.primitive.index;
            if (is_closer(&found, best)) {
                *best = found;
                any = true;
            }
        }
    }
    return any;
}

/* Doubles the query margin until it finds a pair, so that the cost depends only on nearby primitives. */
static bool compute_concave_distance(const Shape *shape, const Shape *other, double max_distance,
                                     Separation *separation) {
    ConcaveView concave;
    concave_view_init(&concave, shape, other->transform.p);
    Aabb concave_aabb = shape_compute_loose_aabb(shape), other_aabb = shape_compute_loose_aabb(other);
    Vec3 between =
        vec3_max(vec3_sub(concave_aabb.lower, other_aabb.upper), vec3_sub(other_aabb.lower, concave_aabb.upper));
    double apart = vec3_length(vec3_max(between, vec3_zero()));
    double size = vec3_max_component(aabb_half_extents(shape_is_surface(shape) ? concave_aabb : other_aabb));
    double extra = 1e-3 * size + MIN_SIZE;
    max_distance = min_double(max_distance, MAX_QUERY_DISTANCE * MAX_SCALE);
    while (!find_closest_pieces(&concave, other, min_double(apart + extra, max_distance), separation)) {
        if (!(apart + extra < max_distance))
            return false;
        extra *= 2;
    }
    separation->point = transform_point(concave.frame, separation->point);
    separation->normal = quat_rotate(concave.frame.q, separation->normal);
    return true;
}

bool shape_compute_distance(const Shape *a, const Shape *b, double max_distance, Separation *separation) {
    if (shape_is_hull_set(a) || shape_is_hull_set(b))
        return hull_set_compute_distance(a, b, max_distance, separation);
    ConcaveSide side = select_concave_side(a, b, false);
    if (side == CONCAVE_NEITHER)
        return compute_convex_distance(a, b, max_distance, separation);
    Separation found;
    if (!compute_concave_distance(side == CONCAVE_A ? a : b, side == CONCAVE_A ? b : a, max_distance, &found))
        return false;
    *separation = side == CONCAVE_A ? found : separation_flip(found);
    return true;
}

static bool intersects_triangle_plane(Primitive *primitive, Convex *piece) {
    if (primitive->convex.kind != CORE_TRIANGLE)
        return true;
    primitive_orient_towards(primitive, piece->center);
    Vec3 lowest = convex_get_support(piece, vec3_neg(primitive->normal));
    double height = vec3_dot(primitive->normal, vec3_sub(lowest, primitive->convex.center));
    return height <= piece->radius + 1e-9 * (piece->size + primitive->convex.size);
}

static bool concave_overlaps(const Shape *shape, const Shape *other) {
    ConcaveView concave;
    PieceIterator pieces;
    Convex piece;
    concave_view_init(&concave, shape, other->transform.p);
    piece_iterator_begin(&pieces, other, &concave, 0);
    while (piece_iterator_next(&pieces, &piece)) {
        PrimitiveIterator iterator;
        Primitive primitive;
        primitive_query_begin(&iterator, &concave, compute_padded_aabb(&piece, 0));
        while (primitive_iterator_next(&iterator, 0, &primitive))
            if (intersects_triangle_plane(&primitive, &piece) && convex_overlaps(&primitive.convex, &piece))
                return true;
    }
    return false;
}

bool shape_overlaps(const Shape *a, const Shape *b) {
    if (shape_is_hull_set(a) || shape_is_hull_set(b))
        return hull_set_overlaps(a, b);
    ConcaveSide side = select_concave_side(a, b, false);
    if (side != CONCAVE_NEITHER)
        return side == CONCAVE_A ? concave_overlaps(a, b) : concave_overlaps(b, a);
    Convex view_a, view_b;
    convex_init_pair(&view_a, a, &view_b, b);
    if (view_a.kind == CORE_PLANE && view_b.kind == CORE_PLANE)
        return separate_planes(&view_a, &view_b).distance <= 0;
    return convex_overlaps(&view_a, &view_b);
}

static Shape make_point_shape(const Shape *shape, Vec3 point) {
    static const Geometry dot = {.def = {.kind = GEOMETRY_SPHERE, .baked.q.w = 1}};
    if (shape->planar)
        point.z = 0;
    return (Shape){&dot, transform(point, quat_identity()), vec3_splat(1), shape->planar};
}

bool shape_contains_point(const Shape *shape, Vec3 point) {
    Shape probe = make_point_shape(shape, point);
    return shape_overlaps(shape, &probe);
}

Vec3 shape_find_closest_point(const Shape *shape, Vec3 point) {
    Shape probe = make_point_shape(shape, point);
    Separation found;
    bool outside = !shape_overlaps(shape, &probe) && shape_compute_distance(shape, &probe, HUGE_VAL, &found);
    return outside ? found.point : probe.transform.p;
}
