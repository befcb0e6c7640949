#include "collision/distance/closest.h"

Vec3 find_closest_on_segment(Vec3 start, Vec3 end, Vec3 point) {
    Vec3 edge = vec3_sub(end, start);
    double along = vec3_dot(vec3_sub(point, start), edge), squared = vec3_length_squared(edge);
    return along <= 0 ? start : along >= squared ? end : vec3_add_scaled(start, edge, along / squared);
}

Vec3 find_closest_on_triangle(const Vec3 vertices[3], Vec3 point) {
    Vec3 normal = vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0])), best = point;
    double best_squared = HUGE_VAL;
    for (int i = 0; i < 3; i++) {
        Vec3 start = vertices[i], end = vertices[i == 2 ? 0 : i + 1];
        if (vec3_dot(vec3_cross(vec3_sub(end, start), vec3_sub(point, start)), normal) > 0)
            continue;
        Vec3 candidate = find_closest_on_segment(start, end, point);
        double squared = vec3_length_squared(vec3_sub(candidate, point));
        if (squared < best_squared) {
            best = candidate;
            best_squared = squared;
        }
    }
    if (best_squared < HUGE_VAL)
        return best;
    return vec3_add_scaled(point, normal, vec3_dot(vec3_sub(vertices[0], point), normal) / vec3_length_squared(normal));
}

/* False if the points are so close that rounding would dominate the normal. */
static bool separate_points(Vec3 on_a, Vec3 on_b, double size, Separation *found) {
    Vec3 delta = vec3_sub(on_b, on_a);
    double length = vec3_length(delta);
    if (length <= 1e-7 * size + 1e-20)
        return false;
    found->point = on_a;
    found->normal = vec3_scale(delta, 1 / length);
    found->distance = length;
    return true;
}

void find_closest_between_segments(Vec3 start_a, Vec3 end_a, Vec3 start_b, Vec3 end_b, Vec3 *on_a, Vec3 *on_b) {
    Vec3 along_a = vec3_sub(end_a, start_a), along_b = vec3_sub(end_b, start_b);
    Vec3 across = vec3_cross(along_a, along_b), offset = vec3_sub(start_b, start_a);
    double squared = vec3_length_squared(across);
    double fraction = squared > 1e-200 ? clamp(vec3_dot(vec3_cross(offset, along_b), across) / squared, 0, 1) : 0;
    *on_b = find_closest_on_segment(start_b, end_b, vec3_add_scaled(start_a, along_a, fraction));
    *on_a = find_closest_on_segment(start_a, end_a, *on_b);
}

static bool separate_segments(const Convex *a, const Convex *b, Separation *found) {
    Vec3 on_a, on_b;
    find_closest_between_segments(a->vertices[0], a->vertices[1], b->vertices[0], b->vertices[1], &on_a, &on_b);
    return separate_points(on_a, on_b, a->size + b->size, found);
}

static void separate_box_point(const Convex *box, Vec3 point, Separation *found) {
    Vec3 local = mat3_apply_transposed(box->axes, vec3_sub(point, box->origin));
    Vec3 beyond = vec3_sub(vec3_abs(local), box->half), delta = vec3_max(beyond, vec3_zero());
    double distance = vec3_length(delta);
    if (distance > 1e-100) {
        delta = vec3_scale(delta, 1 / distance);
    } else {
        distance = box->planar ? max_double(beyond.x, beyond.y) : vec3_max_component(beyond);
        delta = distance == beyond.y ? vec3(0, 1, 0) : distance == beyond.x ? vec3(1, 0, 0) : vec3(0, 0, 1);
    }
    found->normal =
        mat3_apply(box->axes, vec3(copysign(delta.x, local.x), copysign(delta.y, local.y), copysign(delta.z, local.z)));
    found->point = vec3_add_scaled(point, found->normal, -distance);
    found->distance = distance;
}

/* A cylinder or cone is a surface of revolution about Y, so this works on its profile in the half plane of `point`. */
static void separate_curved_point(const Convex *solid, Vec3 point, Separation *found) {
    Vec3 local = mat3_apply_transposed(solid->axes, vec3_sub(point, solid->origin));
    Vec3 outward = vec3_normalize_or(vec3(local.x, 0, local.z), vec3(1, 0, 0));
    Vec3 flat = vec3(vec3_dot(outward, local), local.y, 0), normal = vec3(0, 1, 0);
    double radius = solid->half.x, height = solid->half.y, distance = -HUGE_VAL, outside = HUGE_VAL;
    bool cone = solid->kind == CORE_CONE;
    const Vec3 polygon[4] = {{0, -height, 0}, {radius, -height, 0}, {cone ? 0 : radius, height, 0}, {0, height, 0}};
    Vec3 delta = vec3_zero();
    for (int i = 0; i < (cone ? 2 : 3); i++) {
        Vec3 edge = vec3_sub(polygon[i + 1], polygon[i]), side = vec3_normalize_or(vec3(edge.y, -edge.x, 0), normal);
        double above = vec3_dot(side, vec3_sub(flat, polygon[i]));
        if (above > distance) {
            distance = above;
            normal = side;
        }
        Vec3 offset = vec3_sub(flat, find_closest_on_segment(polygon[i], polygon[i + 1], flat));
        if (vec3_length_squared(offset) < outside) {
            outside = vec3_length_squared(offset);
            delta = offset;
        }
    }
    if (distance > 0 && sqrt(outside) > distance + 1e-14 * solid->size) {
        distance = sqrt(outside);
        normal = vec3_scale(delta, 1 / distance);
    }
    found->normal = mat3_apply(solid->axes, vec3(outward.x * normal.x, normal.y, outward.z * normal.x));
    found->point = vec3_add_scaled(point, found->normal, -distance);
    found->distance = distance;
}

static void separate_plane_core(const Convex *plane, Convex *core, Separation *found) {
    Vec3 lowest = convex_get_support(core, vec3_neg(plane->axes.y));
    found->normal = plane->axes.y;
    found->distance = vec3_dot(found->normal, vec3_sub(lowest, plane->origin));
    found->point = vec3_add_scaled(lowest, found->normal, -found->distance);
}

/* Requires a->kind >= b->kind. */
static bool separate_ordered_cores(Convex *a, Convex *b, Separation *found) {
    if (a->kind == CORE_PLANE) {
        separate_plane_core(a, b, found);
        return true;
    }
    if (b->kind != CORE_POINT)
        return a->kind == CORE_SEGMENT && separate_segments(a, b, found);
    Vec3 point = b->vertices[0];
    switch (a->kind) {
    case CORE_POINT:
        return separate_points(a->vertices[0], point, 0, found);
    case CORE_SEGMENT:
        return separate_points(find_closest_on_segment(a->vertices[0], a->vertices[1], point), point, a->size, found);
    case CORE_TRIANGLE:
        return separate_points(find_closest_on_triangle(a->vertices, point), point, a->size, found);
    case CORE_BOX:
        separate_box_point(a, point, found);
        return true;
    case CORE_CYLINDER:
    case CORE_CONE:
        separate_curved_point(a, point, found);
        return true;
    default:
        return false;
    }
}

bool find_closest_in_closed_form(Convex *a, Convex *b, Separation *found) {
    if (a->kind >= b->kind)
        return separate_ordered_cores(a, b, found);
    if (!separate_ordered_cores(b, a, found))
        return false;
    *found = separation_flip(*found);
    return true;
}
