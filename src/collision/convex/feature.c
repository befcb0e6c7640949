#include "collision/convex/feature.h"

#define HALF_ROOT_TWO 0.70710678118654752

/* A cap whose tilt has a smaller sine is level: its points stay fixed in the body frame. */
#define LEVEL_CAP_SINE 1e-3

/* A triangle whose normal has a smaller cosine to the direction gives an edge, not its face. */
#define EDGE_ON_COSINE 0.2

static void set_edge(Feature *feature, Vec3 start, Vec3 end) {
    feature->count = 2;
    feature->points[0] = start;
    feature->points[1] = end;
}

static void set_face(Feature *feature, int count, Vec3 normal) {
    feature->count = count;
    feature->is_face = true;
    feature->normal = normal;
}

static void get_segment_feature(const Convex *segment, Vec3 direction, Feature *feature) {
    set_edge(feature, segment->vertices[0], segment->vertices[1]);
    if (!segment->planar)
        return;
    Vec3 normal =
        vec3_normalize_or(get_right_perpendicular(vec3_sub(segment->vertices[1], segment->vertices[0])), direction);
    set_face(feature, 2, vec3_dot(normal, direction) < 0 ? vec3_neg(normal) : normal);
}

static void get_triangle_feature(const Convex *triangle, Vec3 direction, Feature *feature) {
    const Vec3 *vertices = triangle->vertices;
    Vec3 normal = vec3_normalize_or(vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0])),
                                    vec3_zero());
    double alignment = vec3_dot(normal, direction);
    if (fabs(alignment) < EDGE_ON_COSINE) {
        int min_index = 0;
        for (int i = 1; i < 3; i++)
            min_index = vec3_dot(vec3_sub(vertices[i], vertices[min_index]), direction) < 0 ? i : min_index;
        set_edge(feature, vertices[(min_index + 1) % 3], vertices[(min_index + 2) % 3]);
        return;
    }
    set_face(feature, 3, alignment < 0 ? vec3_neg(normal) : normal);
    feature->points[0] = vertices[0];
    feature->points[1] = vertices[alignment < 0 ? 2 : 1];
    feature->points[2] = vertices[alignment < 0 ? 1 : 2];
}

static void get_box_feature(const Convex *box, Vec3 direction, Feature *feature) {
    const Vec3 axes[3] = {box->axes.x, box->axes.y, box->axes.z};
    const double half[3] = {box->half.x, box->half.y, box->half.z};
    Vec3 local = mat3_apply_transposed(box->axes, direction), alignments = vec3_abs(local);
    int axis = alignments.x >= alignments.y && alignments.x >= alignments.z ? 0 : alignments.y >= alignments.z ? 1 : 2;
    double sign = copysign(1, vec3_component(local, axis));
    Vec3 normal = vec3_scale(axes[axis], sign), midpoint = vec3_add_scaled(box->origin, normal, half[axis]);
    if (box->planar) {
        Vec3 along = vec3_scale(axes[axis == 0], half[axis == 0]);
        set_edge(feature, vec3_sub(midpoint, along), vec3_add(midpoint, along));
        set_face(feature, 2, normal);
        return;
    }
    int next = axis == 2 ? 0 : axis + 1, last = 3 - axis - next;
    Vec3 along = vec3_scale(axes[next], half[next] * sign), across = vec3_scale(axes[last], half[last]);
    set_face(feature, 4, normal);
    feature->points[0] = vec3_add(vec3_add(midpoint, along), across);
    feature->points[1] = vec3_add(vec3_sub(midpoint, along), across);
    feature->points[2] = vec3_sub(vec3_sub(midpoint, along), across);
    feature->points[3] = vec3_sub(vec3_add(midpoint, along), across);
}

static Vec3 get_hull_vertex(const Convex *convex, uint32_t vertex) {
    return convex_transform_point(convex, vec3_mul(convex->hull->vertices[vertex], convex->half));
}

/* The better aligned of the two edges at the support vertex. */
static void get_polygon_feature(const Convex *polygon, Vec3 direction, Feature *feature) {
    uint32_t count = polygon->hull->vertex_count, index = polygon->hint;
    Vec3 vertex = get_hull_vertex(polygon, index), before = get_hull_vertex(polygon, index ? index - 1 : count - 1);
    Vec3 after = get_hull_vertex(polygon, index + 1 < count ? index + 1 : 0);
    double handedness = vec3_cross(polygon->axes.x, polygon->axes.y).z;
    Vec3 previous_normal =
        vec3_normalize_or(get_right_perpendicular(vec3_scale(vec3_sub(vertex, before), handedness)), direction);
    Vec3 next_normal =
        vec3_normalize_or(get_right_perpendicular(vec3_scale(vec3_sub(after, vertex), handedness)), direction);
    bool first = vec3_dot(previous_normal, direction) > vec3_dot(next_normal, direction);
    set_edge(feature, first ? before : vertex, first ? vertex : after);
    set_face(feature, 2, first ? previous_normal : next_normal);
}

static void subsample_face(const Convex *convex, const HullFace *face, Feature *feature) {
    const uint32_t *vertices = convex->hull->face_vertices + face->first;
    for (uint64_t i = 0; i < MAX_FEATURE_POINTS; i++) {
        uint64_t start = i * face->count / MAX_FEATURE_POINTS, end = (i + 1) * face->count / MAX_FEATURE_POINTS;
        uint32_t vertex = vertices[start];
        for (uint64_t skipped = start + 1; skipped < end; skipped++)
            vertex = vertices[skipped] == convex->hint ? convex->hint : vertex;
        feature->points[i] = get_hull_vertex(convex, vertex);
    }
    feature->count = MAX_FEATURE_POINTS;
}

/* The best aligned of the faces around the support vertex. */
static void get_hull_feature(const Convex *convex, Vec3 direction, Feature *feature) {
    const Hull *hull = convex->hull;
    Vec3 local = mat3_apply_transposed(convex->axes, direction), scale = convex->half;
    bool is_uniform = scale.x == scale.y && scale.y == scale.z;
    const HullFace *face = hull->faces;
    Vec3 normal = face->normal;
    double best = -HUGE_VAL;
    for (uint32_t link = hull->first_link[convex->hint]; link < hull->first_link[convex->hint + 1]; link++) {
        const HullFace *candidate = &hull->faces[hull->links[link].face];
        Vec3 outward =
            is_uniform ? candidate->normal : vec3_normalize_or(vec3_div(candidate->normal, scale), candidate->normal);
        double alignment = vec3_dot(outward, local);
        if (alignment > best) {
            best = alignment;
            face = candidate;
            normal = outward;
        }
    }
    set_face(feature, (int)face->count, mat3_apply(convex->axes, normal));
    if (face->count > MAX_FEATURE_POINTS)
        subsample_face(convex, face, feature);
    else
        for (uint32_t i = 0; i < face->count; i++)
            feature->points[i] = get_hull_vertex(convex, hull->face_vertices[face->first + i]);
}

/* Approximates a cap by an octagon that is fixed in the body frame, so that contact points persist. On a tilted cap,
 * the vertex nearest to the support point moves to it. `side` is 1 for the cap at +Y, or -1. */
static void get_cap_feature(const Convex *solid, Vec3 local, Vec3 outward, double side, Feature *feature) {
    static const double cosines[8] = {1, HALF_ROOT_TWO, 0, -HALF_ROOT_TWO, -1, -HALF_ROOT_TWO, 0, HALF_ROOT_TWO};
    Vec3 normal = vec3_scale(solid->axes.y, side), midpoint = vec3_add_scaled(solid->origin, normal, solid->half.y);
    Vec3 along = vec3_scale(solid->axes.x, solid->half.x), across = vec3_scale(solid->axes.z, solid->half.x);
    int nearest = 0;
    double best = -HUGE_VAL;
    for (int i = 0; i < 8; i++) {
        double x = cosines[i], z = side * cosines[(i + 2) % 8], extent = x * outward.x + z * outward.z;
        feature->points[i] = vec3_add_scaled(vec3_add_scaled(midpoint, along, x), across, z);
        nearest = extent > best ? i : nearest;
        best = max_double(extent, best);
    }
    if (vec3_dot(outward, local) > LEVEL_CAP_SINE)
        feature->points[nearest] = vec3_add_scaled(vec3_add_scaled(midpoint, along, outward.x), across, outward.z);
    set_face(feature, 8, normal);
}

static void get_curved_feature(const Convex *solid, Vec3 direction, Feature *feature) {
    Vec3 local = mat3_apply_transposed(solid->axes, direction);
    Vec3 outward = vec3_normalize_or(vec3(local.x, 0, local.z), vec3(1, 0, 0)),
         circle_point = vec3_scale(outward, solid->half.x);
    double radius = solid->half.x, height = solid->half.y, side_alignment = vec3_dot(outward, local);
    bool cone = solid->kind == CORE_CONE;
    if (cone)
        side_alignment = (2 * height * side_alignment + radius * local.y) / sqrt(4 * height * height + radius * radius);
    if ((cone ? -local.y : fabs(local.y)) > side_alignment) {
        get_cap_feature(solid, local, outward, cone ? -1 : copysign(1, local.y), feature);
        return;
    }
    set_edge(feature, convex_transform_point(solid, vec3(circle_point.x, -height, circle_point.z)),
             convex_transform_point(solid, cone ? vec3(0, height, 0) : vec3(circle_point.x, height, circle_point.z)));
    feature->curvature_radius = cone ? radius / 2 : radius;
}

void convex_get_feature(Convex *convex, Vec3 direction, Feature *feature) {
    feature->is_face = false;
    feature->radius = feature->curvature_radius = convex->radius;
    switch (convex->kind) {
    case CORE_POINT:
        feature->count = 1;
        feature->points[0] = convex->vertices[0];
        break;
    case CORE_SEGMENT:
        get_segment_feature(convex, direction, feature);
        break;
    case CORE_TRIANGLE:
        get_triangle_feature(convex, direction, feature);
        break;
    case CORE_BOX:
        get_box_feature(convex, direction, feature);
        break;
    case CORE_HULL:
        convex->hint = hull_support(
            convex->hull, vec3_mul(mat3_apply_transposed(convex->axes, direction), convex->half), convex->hint);
        (convex->planar ? get_polygon_feature : get_hull_feature)(convex, direction, feature);
        break;
    case CORE_CYLINDER:
    case CORE_CONE:
        get_curved_feature(convex, direction, feature);
        break;
    case CORE_PLANE:
        set_face(feature, 0, convex->axes.y);
        feature->points[0] = convex->origin;
        break;
    }
}
