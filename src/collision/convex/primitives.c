#include "collision/convex/primitives.h"

#include "collision/convex/feature.h"

void concave_view_init(ConcaveView *concave, const Shape *shape, Vec3 origin) {
    concave->shape = shape;
    concave->surface = shape->geometry->surface;
    concave->frame = transform(origin, shape->transform.q);
    concave->offset = untransform_point(concave->frame, shape->transform.p);
    if (shape->planar)
        concave->offset.z = 0;
}

static void primitive_init(Primitive *primitive, const ConcaveView *concave, const Triangle *triangle) {
    for (int i = 0; i < 3; i++)
        primitive->convex.vertices[i] = concave_transform_point(concave, triangle->vertices[i]);
    if (shape_get_kind(concave->shape) == GEOMETRY_POLYLINE)
        convex_init_from_vertices(&primitive->convex, CORE_SEGMENT, concave->shape->planar);
    else
        convex_init_from_vertices(&primitive->convex, CORE_TRIANGLE, false);
    primitive->index = triangle->index;
}

void primitive_load(Primitive *primitive, const ConcaveView *concave, uint32_t index) {
    Triangle triangle;
    surface_get_triangle(concave->surface, index, &triangle);
    primitive_init(primitive, concave, &triangle);
}

bool primitive_orient_towards(Primitive *primitive, Vec3 point) {
    const Convex *convex = &primitive->convex;
    if (convex->kind == CORE_PLANE) {
        primitive->normal = convex->axes.y;
        primitive->reversed = false;
        return true;
    }
    Vec3 first = convex->vertices[0], edge = vec3_sub(convex->vertices[1], first);
    Vec3 front = convex->kind == CORE_TRIANGLE ? vec3_cross(edge, vec3_sub(convex->vertices[2], first))
                                               : get_right_perpendicular(edge);
    bool in_front = vec3_dot(front, vec3_sub(point, first)) >= 0;
    primitive->normal = vec3_normalize_or(in_front ? front : vec3_neg(front), vec3(0, 1, 0));
    primitive->reversed = !in_front;
    return in_front;
}

bool primitive_intersects_line(const Primitive *primitive, Vec3 point, Vec3 direction) {
    const Convex *convex = &primitive->convex;
    if (convex->kind == CORE_PLANE)
        return true;
    Vec3 a = vec3_sub(convex->vertices[0], point), b = vec3_sub(convex->vertices[1], point);
    if (convex->kind != CORE_TRIANGLE)
        return vec3_cross(a, direction).z * vec3_cross(b, direction).z <= 0;
    Vec3 c = vec3_sub(convex->vertices[2], point), cross_term = vec3_cross(c, direction);
    Vec3 weights = vec3(vec3_dot(vec3_cross(a, b), direction), vec3_dot(cross_term, b), -vec3_dot(cross_term, a));
    return vec3_min_component(weights) >= 0 || vec3_max_component(weights) <= 0;
}

void primitive_query_begin(PrimitiveIterator *iterator, const ConcaveView *concave, Aabb box) {
    iterator->concave = concave;
    iterator->casting = iterator->done = false;
    if (concave->surface)
        surface_query_begin(&iterator->surface, concave->surface, concave_to_core_frame(concave, box));
}

void primitive_cast_begin(PrimitiveIterator *iterator, const ConcaveView *concave, Aabb box, Vec3 translation) {
    Vec3 scale = concave->shape->scale;
    iterator->concave = concave;
    iterator->casting = true;
    iterator->done = false;
    if (concave->surface)
        surface_cast_begin(&iterator->surface, concave->surface, concave_untransform_point(concave, aabb_center(box)),
                           vec3_div(translation, scale), vec3_div(aabb_half_extents(box), scale));
}

bool primitive_iterator_next(PrimitiveIterator *iterator, double max_fraction, Primitive *primitive) {
    const ConcaveView *concave = iterator->concave;
    if (!concave->surface) {
        if (iterator->done)
            return false;
        convex_init(&primitive->convex, concave->shape, transform(concave->offset, quat_identity()));
        primitive->index = NO_TRIANGLE;
        iterator->done = true;
        return true;
    }
    Triangle triangle;
    if (iterator->casting ? !surface_cast_next(&iterator->surface, max_fraction, &triangle)
                          : !surface_query_next(&iterator->surface, &triangle))
        return false;
    primitive_init(primitive, concave, &triangle);
    return true;
}

ConcaveSide select_concave_side(const Shape *a, const Shape *b, bool sided) {
    GeometryKind kind_a = shape_get_kind(a), kind_b = shape_get_kind(b);
    bool surface_a = shape_is_surface(a), surface_b = shape_is_surface(b);
    if (!surface_a && !surface_b) {
        if (!sided || (kind_a != GEOMETRY_CHAIN_SEGMENT && kind_b != GEOMETRY_CHAIN_SEGMENT))
            return CONCAVE_NEITHER;
        return kind_a == GEOMETRY_CHAIN_SEGMENT ? CONCAVE_A : CONCAVE_B;
    }
    if (kind_a == GEOMETRY_PLANE || kind_b == GEOMETRY_PLANE)
        return kind_a == GEOMETRY_PLANE ? CONCAVE_A : CONCAVE_B;
    if (surface_a != surface_b)
        return surface_a ? CONCAVE_A : CONCAVE_B;
    if ((kind_a == GEOMETRY_HEIGHTFIELD) != (kind_b == GEOMETRY_HEIGHTFIELD))
        return kind_a == GEOMETRY_HEIGHTFIELD ? CONCAVE_A : CONCAVE_B;
    double size_a = vec3_length_squared(aabb_half_extents(shape_get_scaled_bounds(a)));
    return size_a >= vec3_length_squared(aabb_half_extents(shape_get_scaled_bounds(b))) ? CONCAVE_A : CONCAVE_B;
}

Aabb clip_aabb_to_plane(Aabb box, Vec3 normal, double offset) {
    Vec3 half = aabb_half_extents(box);
    double depth = offset - vec3_dot(normal, aabb_center(box)) + vec3_dot(vec3_abs(normal), half);
    if (depth < 0)
        return aabb_empty();
    Vec3 kept = vec3_min(half, vec3_div(vec3_splat(depth / 2), vec3_max(vec3_abs(normal), vec3_splat(1e-100))));
    Vec3 lost = vec3_sub(half, kept);
    lost = vec3(copysign(lost.x, normal.x), copysign(lost.y, normal.y), copysign(lost.z, normal.z));
    return aabb_around(vec3_sub(aabb_center(box), lost), kept);
}

void piece_iterator_begin(PieceIterator *pieces, const Shape *shape, const ConcaveView *concave_view, double margin) {
    pieces->shape = shape;
    pieces->rotation = quat_mul(quat_inverse(concave_view->frame.q), shape->transform.q);
    pieces->primitive.index = NO_TRIANGLE;
    pieces->iterator.done = false;
    if (!shape_is_surface(shape))
        return;
    concave_view_init(&pieces->concave, shape, shape->transform.p);
    Transform pose = transform_relative(shape->transform, concave_view->shape->transform);
    Aabb own = shape_get_scaled_bounds(shape), box;
    margin += 1e-9 * vec3_max_component(aabb_half_extents(own));
    if (shape_get_kind(concave_view->shape) == GEOMETRY_PLANE) {
        Convex plane;
        convex_init(&plane, concave_view->shape, pose);
        box = clip_aabb_to_plane(aabb_pad(own, margin), plane.axes.y, vec3_dot(plane.axes.y, plane.origin) + margin);
    } else {
        box = aabb_pad(aabb_transform(shape_get_scaled_bounds(concave_view->shape), pose), margin);
    }
    pieces->iterator.done = aabb_is_empty(box);
    if (!pieces->iterator.done)
        primitive_query_begin(&pieces->iterator, &pieces->concave, box);
}

bool piece_iterator_next(PieceIterator *pieces, Convex *piece) {
    if (pieces->iterator.done)
        return false;
    if (!shape_is_surface(pieces->shape)) {
        convex_init(piece, pieces->shape, transform(vec3_zero(), pieces->rotation));
        pieces->iterator.done = true;
        return true;
    }
    if (!primitive_iterator_next(&pieces->iterator, 0, &pieces->primitive))
        return false;
    *piece = convex_transform(&pieces->primitive.convex, mat3_from_quat(pieces->rotation), vec3_zero());
    return true;
}
