/* A sphere or capsule touches a triangle's face with a point of its core that projects onto the face, and an edge or
 * vertex only where that is an extreme point of the surface along the normal. The SIMD lanes are the three edges. */
#include "collision/distance/closest.h"
#include "collision/manifold/concave/triangle_contact.h"

typedef struct RoundTriangle {
    TriangleQuery *query;
    int index;
    Vec3x4 vertices, edges;
    Float4 inverse_squared_lengths; /* of `edges` */
    float max_squared_distance;     /* from the core */
} RoundTriangle;

static inline void add_point(const RoundTriangle *triangle, Vec3 on_core, Vec3 normal, double core_distance) {
    TriangleQuery *query = triangle->query;
    Separation point = {vec3_add_scaled(on_core, normal, -core_distance), normal, core_distance - query->body->radius,
                        query->batch.triangles[triangle->index].index, NO_TRIANGLE};
    if (point.distance <= query->margin)
        patches_add(query->patches, &point);
}

static inline void add_face_point(const RoundTriangle *triangle, Vec3 on_core, Vec3 normal) {
    Vec3 vertex = triangle_batch_get_vertex(&triangle->query->batch, triangle->index, 0);
    add_point(triangle, on_core, normal, vec3_dot(normal, vec3_sub(on_core, vertex)));
}

/* Adds the closest points of edge `k` and the segment from `start` to `end`. False if they define no normal. */
static bool add_edge_point(const RoundTriangle *triangle, int k, const Vec3 *start, const Vec3 *end) {
    const TriangleBatch *batch = &triangle->query->batch;
    Vec3 from = triangle_batch_get_vertex(batch, triangle->index, k);
    Vec3 to = triangle_batch_get_vertex(batch, triangle->index, k == 2 ? 0 : k + 1), on_core = *start, on_edge;
    if (start == end)
        on_edge = find_closest_on_segment(from, to, on_core);
    else
        find_closest_between_segments(*start, *end, from, to, &on_core, &on_edge);
    Vec3 delta = vec3_sub(on_core, on_edge);
    double distance = vec3_length(delta);
    if (!(distance > 10 * batch->tolerance))
        return false;
    Vec3 normal = vec3_scale(delta, 1 / distance);
    if (!triangle_batch_is_extreme_point(batch, on_edge, normal, 0))
        return true;
    const Convex *body = triangle->query->body;
    Vec3 face_normal = vec3x4_get(&batch->blocks[triangle->index / 4].normals, (unsigned)triangle->index % 4);
    double tolerance = get_seam_tolerance(body);
    double height =
        min_double(vec3_dot(face_normal, body->vertices[0]), vec3_dot(face_normal, body->vertices[body->kind - 1])) -
        vec3_dot(face_normal, from);
    if (fabs(height - body->radius) > tolerance ||
        !triangle_batch_is_extreme_point(batch, on_edge, vec3_neg(face_normal), 0))
        add_point(triangle, on_core, normal, distance);
    else if (distance - body->radius <= tolerance)
        add_point(triangle, on_core, triangle_batch_compute_normal(batch, triangle->index), distance);
    return true;
}

static inline Float4 clamp_to_unit(Float4 values) {
    return float4_min(float4_max(values, float4_splat(0)), float4_splat(1));
}

/* The vectors from the closest point of each edge to the points at `offsets` from the edges' starts. */
static inline Vec3x4 subtract_closest(const RoundTriangle *triangle, Vec3x4 offsets) {
    Float4 fractions = clamp_to_unit(vec3x4_dot(offsets, triangle->edges) * triangle->inverse_squared_lengths);
    return vec3x4_add_scaled(offsets, triangle->edges, -fractions);
}

/* For an end of the core that does not project onto the face. */
[[gnu::always_inline]] static inline bool collide_end_with_edges(const RoundTriangle *triangle, Vec3x4 offsets,
                                                                 const Vec3 *end) {
    Vec3x4 deltas = subtract_closest(triangle, offsets);
    Float4 negated = -vec3x4_dot(deltas, deltas), best = float4_reduce_max(negated);
    unsigned lanes = int4_get_mask((negated == best) & (best >= -triangle->max_squared_distance));
    return !lanes || add_edge_point(triangle, __builtin_ctz(lanes), end, end);
}

/* For the points between the ends of a capsule's core. `offsets` lead to its first end. */
static inline bool collide_axis_with_edges(const RoundTriangle *triangle, Vec3x4 offsets, Vec3x4 axis) {
    const TriangleBatch *batch = &triangle->query->batch;
    Vec3x4 across = vec3x4_cross(axis, triangle->edges);
    Float4 fractions =
        clamp_to_unit(vec3x4_dot(vec3x4_cross(triangle->edges, offsets), across) / vec3x4_dot(across, across));
    Vec3x4 deltas = subtract_closest(triangle, vec3x4_add_scaled(offsets, axis, fractions));
    Float4 step = -vec3x4_dot(deltas, axis) / vec3x4_dot(axis, axis);
    fractions += step;
    deltas = vec3x4_add_scaled(deltas, axis, step);
    Float4 squared = vec3x4_dot(deltas, deltas);

    /* The triangle's own third vertex rejects about half of the candidates. */
    Vec3x4 on_edges = vec3x4_add(triangle->vertices, vec3x4_sub(vec3x4_add_scaled(offsets, axis, fractions), deltas));
    Float4 rises = vec3x4_dot(deltas, vec3x4_sub(triangle_batch_get_vertex_lanes(batch, triangle->index, 2), on_edges));
    Float4 max_rises =
        batch->tolerance * (vec3x4_sum_abs(triangle->edges) + vec3x4_sum_abs(deltas) + vec3x4_sum_abs(offsets));
    unsigned lanes = int4_get_mask((squared <= triangle->max_squared_distance) & (fractions > 0) & (fractions < 1) &
                                   (rises <= max_rises));
    const Vec3 *ends = triangle->query->body->vertices;
    for (lanes &= 7; lanes; lanes &= lanes - 1)
        if (!add_edge_point(triangle, __builtin_ctz(lanes), &ends[0], &ends[1]))
            return false;
    return true;
}

/* `ends` holds the `end_count` ends of the core. False if the general routine must test the triangle. */
[[gnu::always_inline]] static inline bool collide_triangle(RoundTriangle *triangle, const Vec3x4 ends[2],
                                                           int end_count) {
    const TriangleBatch *batch = &triangle->query->batch;
    const TriangleBlock *block = &batch->blocks[triangle->index / 4];
    const Vec3 *core = triangle->query->body->vertices;
    unsigned lane = (unsigned)triangle->index % 4;
    triangle->vertices = triangle_batch_get_vertex_lanes(batch, triangle->index, 0);
    triangle->edges = vec3x4_sub(triangle_batch_get_vertex_lanes(batch, triangle->index, 1), triangle->vertices);
    Float4 squared_lengths = vec3x4_dot(triangle->edges, triangle->edges);
    triangle->inverse_squared_lengths = 1 / squared_lengths;
    Vec3x4 normal = vec3x4_broadcast(&block->normals, lane), sides = vec3x4_cross(triangle->edges, normal);
    sides = vec3x4_scale(sides, float4_splat((float)(1 + 2 * block->is_reversed[lane])));
    Float4 tolerances = batch->tolerance * float4_sqrt(squared_lengths), outside[2];
    Vec3x4 offsets[2];
    float heights[2];
#pragma GCC unroll 2
    for (int i = 0; i < end_count; i++) {
        offsets[i] = vec3x4_sub(ends[i], triangle->vertices);
        outside[i] = vec3x4_dot(sides, offsets[i]) - tolerances;
        heights[i] = vec3x4_dot(normal, offsets[i])[0];
    }
    if (end_count == 1) {
        if (int4_get_mask(outside[0] > 0))
            return collide_end_with_edges(triangle, offsets[0], core);
        if (heights[0] > 0)
            add_face_point(triangle, core[0], triangle_batch_compute_normal(batch, triangle->index));
        return heights[0] > 0;
    }

    /* The part of the axis that projects onto the face, in fractions from its lower end to its upper end. */
    int lower = heights[1] < heights[0], upper = !lower;
    Int4 starts_outside = outside[lower] > 0, ends_outside = outside[upper] > 0;
    Float4 crossings = outside[lower] / (outside[lower] - outside[upper]);
    float entry = float4_reduce_max(float4_mask(starts_outside, crossings))[0];
    float exit = 1 - float4_reduce_max(float4_mask(ends_outside, 1 - crossings))[0],
          rise = heights[upper] - heights[lower];
    bool is_lower_outside = int4_get_mask(starts_outside), is_upper_outside = int4_get_mask(ends_outside);
    if (!int4_get_mask(starts_outside & ends_outside) && entry <= exit) {
        if (!(heights[lower] + entry * rise > 0))
            return false;
        float max_height = (float)(triangle->query->body->radius + triangle->query->margin) + batch->tolerance;
        bool has_upper_point = heights[lower] + exit * rise <= max_height;
        if (!is_lower_outside || has_upper_point) {
            Vec3 face_normal = triangle_batch_compute_normal(batch, triangle->index);
            if (!is_lower_outside)
                add_face_point(triangle, core[lower], face_normal);
            if (has_upper_point)
                add_face_point(triangle, vec3_lerp(core[lower], core[upper], exit), face_normal);
        }
    }
    if (!is_lower_outside)
        return true;
    return collide_end_with_edges(triangle, offsets[lower], &core[lower]) &&
           (!is_upper_outside || collide_end_with_edges(triangle, offsets[upper], &core[upper])) &&
           collide_axis_with_edges(triangle, offsets[0], vec3x4_sub(ends[1], ends[0]));
}

[[gnu::always_inline]] static inline void collide_blocks(TriangleQuery *query, int end_count) {
    const Convex *body = query->body;
    Vec3 first = body->vertices[0], last = body->vertices[end_count - 1];
    Vec3x4 ends[2] = {vec3x4_splat(first), vec3x4_splat(last)};
    BoundingVolume volume;
    volume.half_axes[0] = vec3x4_scale(vec3x4_sub(ends[1], ends[0]), float4_splat(0.5F));
    volume.center = vec3x4_add(ends[0], volume.half_axes[0]);
    volume.radius = (float)body->radius;
    float max_distance = (float)(body->radius + query->margin) + 2 * query->batch.tolerance;
    RoundTriangle triangle;
    triangle.query = query;
    triangle.max_squared_distance = max_distance * max_distance;
    TriangleSet near = {};
    for (int i = 0; i < query->batch.block_count; i++)
        add_near_triangles(query, &near, i, bound_distances(&query->batch.blocks[i], &volume, end_count - 1));
    while (triangle_set_pop(&near, &triangle.index))
        if (!collide_triangle(&triangle, ends, end_count))
            triangle_set_add(&query->deferred, triangle.index, 1);
}

void collide_round_with_triangles(TriangleQuery *query) {
    if (query->body->kind == CORE_POINT)
        collide_blocks(query, 1);
    else
        collide_blocks(query, 2);
}
