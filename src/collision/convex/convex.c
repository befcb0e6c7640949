#include "collision/convex/convex.h"

void convex_init_from_vertices(Convex *convex, CoreKind kind, bool planar) {
    Vec3 first = convex->vertices[0], sum = first, span = vec3_zero();
    for (int i = 1; i < (int)kind; i++) {
        sum = vec3_add(sum, convex->vertices[i]);
        span = vec3_max(span, vec3_abs(vec3_sub(convex->vertices[i], first)));
    }
    convex->kind = kind;
    convex->planar = planar;
    convex->radius = convex->thickness = 0;
    convex->center = vec3_scale(sum, kind == CORE_TRIANGLE ? 1.0 / 3 : kind == CORE_SEGMENT ? 0.5 : 1);
    convex->size = (span.x + span.y + span.z) * (kind == CORE_SEGMENT ? 0.5 : 1);
    convex->hint = 0;
}

/* One or two points, given in the frame of `axes`. */
static void init_points(Convex *convex, Vec3 first, Vec3 second, double radius) {
    Vec3 start = convex_transform_point(convex, first), end = convex_transform_point(convex, second);
    convex->vertices[0] = start;
    convex->vertices[1] = end;
    convex_init_from_vertices(convex, vec3_equal(start, end) ? CORE_POINT : CORE_SEGMENT, convex->planar);
    convex->radius = convex->thickness = radius;
    convex->size += radius;
}

static void init_solid(Convex *convex, CoreKind kind, Vec3 half) {
    convex->kind = kind;
    convex->half = half;
    convex->size = vec3_length(half);
    convex->thickness = convex->planar ? min_double(half.x, half.y) : vec3_min_component(half);
}

static void init_hull(Convex *convex, const Geometry *geometry, Vec3 scale) {
    const Hull *hull = geometry->hull;
    if (hull->dimension < 2) {
        init_points(convex, vec3_mul(hull->vertices[0], scale), vec3_mul(hull->vertices[hull->dimension], scale), 0);
        return;
    }
    Vec3 centroid = geometry->centroid;
    Vec3 extent = vec3_max(vec3_sub(geometry->bounds.upper, centroid), vec3_sub(centroid, geometry->bounds.lower));
    init_solid(convex, CORE_HULL, vec3_mul(extent, scale));
    convex->half = scale;
    convex->hull = hull;
    convex->center = convex_transform_point(convex, vec3_mul(centroid, scale));
}

static void init_plane(Convex *convex, const GeometryDef *def, Vec3 scale) {
    Vec3 slope = vec3_div(def->normal, scale);
    double shrink = 1 / vec3_length(slope);
    Vec3 normal = mat3_apply(convex->axes, vec3_scale(slope, shrink)), across = vec3_perpendicular(normal);
    convex->kind = CORE_PLANE;
    convex->axes = mat3(across, normal, vec3_cross(across, normal));
    convex->origin = convex->center = vec3_scale(normal, def->distance * shrink + vec3_dot(normal, convex->origin));
    convex->half = vec3_zero();
    convex->size = 0;
    convex->thickness = HUGE_VAL;
}

void convex_init(Convex *convex, const Shape *shape, Transform pose) {
    const GeometryDef *def = &shape->geometry->def;
    Vec3 scale = shape->scale;
    convex->planar = shape->planar;
    convex->hint = 0;
    if (shape->planar)
        pose.p.z = 0;
    convex->origin = convex->center = pose.p;
    if (def->kind == GEOMETRY_SPHERE || def->kind == GEOMETRY_CIRCLE) {
        convex->kind = CORE_POINT;
        convex->vertices[0] = pose.p;
        convex->radius = convex->size = convex->thickness = def->radius * scale.x;
        return;
    }
    convex->radius = 0;
    convex->geometry = shape->geometry;
    convex->axes = mat3_from_quat(pose.q);
    if (shape->planar) {
        convex->axes.x.z = convex->axes.y.z = 0;
        convex->axes.z = vec3_zero();
    }
    Vec3 round = vec3(def->radius * scale.x, def->half_height * scale.y, def->radius * scale.x);
    switch (def->kind) {
    case GEOMETRY_BOX:
    case GEOMETRY_RECTANGLE:
        init_solid(convex, CORE_BOX, vec3_mul(def->half_extents, scale));
        break;
    case GEOMETRY_CAPSULE:
        init_points(convex, vec3(0, -round.y, 0), vec3(0, round.y, 0), round.x);
        break;
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        init_solid(convex, def->kind == GEOMETRY_CONE ? CORE_CONE : CORE_CYLINDER, round);
        break;
    case GEOMETRY_SEGMENT:
    case GEOMETRY_CHAIN_SEGMENT: {
        const Vec3 *ends = def->mesh.vertices + (def->kind == GEOMETRY_CHAIN_SEGMENT);
        init_points(convex, vec3_mul(ends[0], scale), vec3_mul(ends[1], scale), 0);
        break;
    }
    case GEOMETRY_PLANE:
        init_plane(convex, def, scale);
        break;
    default:
        init_hull(convex, shape->geometry, scale);
    }
}

Vec3 convex_init_pair(Convex *view_a, const Shape *a, Convex *view_b, const Shape *b) {
    Vec3 origin = (shape_get_kind(a) == GEOMETRY_PLANE ? b : a)->transform.p;
    convex_init(view_a, a, transform(vec3_sub(a->transform.p, origin), a->transform.q));
    convex_init(view_b, b, transform(vec3_sub(b->transform.p, origin), b->transform.q));
    return origin;
}

Convex convex_transform(const Convex *convex, Mat3 rotation, Vec3 offset) {
    Convex moved = *convex;
    moved.center = vec3_add(mat3_apply(rotation, convex->center), offset);
    if (convex->kind <= CORE_TRIANGLE) {
        for (int i = 0; i < (int)convex->kind; i++)
            moved.vertices[i] = vec3_add(mat3_apply(rotation, convex->vertices[i]), offset);
    } else {
        moved.origin = vec3_add(mat3_apply(rotation, convex->origin), offset);
        moved.axes = mat3_mul(rotation, convex->axes);
    }
    return moved;
}

Convex convex_scale(const Convex *convex, double factor) {
    Convex scaled = *convex;
    scaled.radius *= factor;
    if (convex->kind <= CORE_TRIANGLE) {
        for (int i = 0; i < (int)convex->kind; i++)
            scaled.vertices[i] = vec3_lerp(convex->center, convex->vertices[i], factor);
    } else {
        scaled.origin = vec3_lerp(convex->center, convex->origin, factor);
        scaled.half = vec3_scale(convex->half, factor);
    }
    return scaled;
}

Aabb convex_compute_aabb(const Convex *convex) {
    if (convex->kind <= CORE_TRIANGLE) {
        Aabb box = aabb(convex->vertices[0], convex->vertices[0]);
        for (int i = 1; i < (int)convex->kind; i++)
            box = aabb_include(box, convex->vertices[i]);
        return aabb_pad(box, convex->radius);
    }
    Mat3 axes = convex->axes;
    if (convex->kind == CORE_BOX)
        return aabb_around(convex->origin,
                           mat3_apply(mat3(vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)), convex->half));
    Convex probe = *convex;
    double extent[2][3];
    for (int side = 0; side < 2; side++)
        for (int axis = 0; axis < 3; axis++) {
            Vec3 direction = vec3_scale(vec3(axis == 0, axis == 1, axis == 2), side ? 1 : -1);
            extent[side][axis] = vec3_component(convex_get_support(&probe, direction), axis);
        }
    return aabb(vec3(extent[0][0], extent[0][1], extent[0][2]), vec3(extent[1][0], extent[1][1], extent[1][2]));
}

Aabb convex_compute_loose_aabb(const Convex *convex) {
    if (convex->kind != CORE_HULL)
        return convex_compute_aabb(convex);
    Mat3 axes = convex->axes;
    Vec3 half_extents = mat3_apply(mat3(vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)),
                                   vec3_mul(convex->hull->half_extents, convex->half));
    double radius = convex->geometry->hull_radius * vec3_max_component(convex->half);
    return aabb_around(convex_transform_point(convex, vec3_mul(convex->hull->center, convex->half)),
                       vec3_min(half_extents, vec3_splat(radius)));
}
