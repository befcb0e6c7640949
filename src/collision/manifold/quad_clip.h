/* The intersection of two triangles or quadrilaterals, projected along a direction, without branches on their vertices.
 * Its vertices are the ends of the subject's edges after Liang-Barsky clipping, and the vertices of the clip polygon
 * that lie inside the subject. */
#ifndef COLLISION_MANIFOLD_QUAD_CLIP_H
#define COLLISION_MANIFOLD_QUAD_CLIP_H

#include "base/vec3x4.h"

/* A triangle repeats its first vertex in the last lane. */
typedef struct Quad {
    Vec3x4 vertices;
    uint32_t count;
} Quad;

/* Set in the lanes that hold distinct vertices, and so start an edge. */
static inline Int4 quad_get_lanes(const Quad *quad) {
    return (Int4){0, 1, 2, 3} < (int32_t)quad->count;
}

/* The planes through the edges of a polygon. A point x is outside where dot(normal, x) > offset. */
typedef struct SidePlanes {
    Vec3x4 normals;
    Float4 offsets;
} SidePlanes;

/* `vertices` wind counter-clockwise about `direction`. The planes move outward by about `tolerance`. */
[[gnu::always_inline]] static inline SidePlanes make_side_planes(Vec3x4 vertices, Vec3x4 direction, float tolerance) {
    Vec3x4 normals = vec3x4_cross(vec3x4_sub(vec3x4_rotate_lanes(vertices), vertices), direction);
    return (SidePlanes){normals, vec3x4_dot(normals, vertices) + vec3x4_sum_abs(normals) * tolerance};
}

/* How far `points` are outside plane `lane`, a constant, times the length of its normal. */
#define SIDE_DISTANCES(planes, lane, points)                                                                           \
    (FLOAT4_BROADCAST((planes).normals.x, lane) * (points).x +                                                         \
     FLOAT4_BROADCAST((planes).normals.y, lane) * (points).y +                                                         \
     FLOAT4_BROADCAST((planes).normals.z, lane) * (points).z - FLOAT4_BROADCAST((planes).offsets, lane))

/* For each edge of the subject, the fractions between which it is inside the planes that have been applied. */
typedef struct EdgeIntervals {
    Float4 entry, exit;
    Int4 is_rejected;
} EdgeIntervals;

/* `distances` are those of the subject's vertices from one side plane. */
[[gnu::always_inline]] static inline void clip_edges(EdgeIntervals *intervals, Float4 distances) {
    Float4 next = float4_rotate(distances), fractions = distances / (distances - next);
    Int4 starts_outside = distances > 0, ends_outside = next > 0;
    intervals->entry = float4_max(float4_mask(starts_outside, fractions), intervals->entry);
    intervals->exit = float4_min(float4_select(ends_outside, fractions, intervals->exit), intervals->exit);
    intervals->is_rejected |= starts_outside & ends_outside;
}

/* The blocks of a QuadIntersection. */
enum { CLIP_ENTRIES, CLIP_EXITS, CLIP_VERTICES, CLIP_BLOCK_COUNT };

typedef struct QuadIntersection {
    int block_count; /* 1 if the subject is wholly inside */
    Vec3x4 points[CLIP_BLOCK_COUNT];
    Int4 is_valid[CLIP_BLOCK_COUNT];
    Int4 is_subject_vertex; /* in the block CLIP_ENTRIES */
} QuadIntersection;

/* `subject` winds counter-clockwise about `direction`, and `clip` clockwise. Subject vertices within `tolerance` of the
 * clip polygon count as inside it. */
[[gnu::always_inline]] static inline void intersect_quads(const Quad *subject, const Quad *clip, Vec3 direction,
                                                          float tolerance, QuadIntersection *result) {
    Vec3x4 vertices = subject->vertices, axis = vec3x4_splat(direction);
    SidePlanes planes = make_side_planes(clip->vertices, (Vec3x4){-axis.x, -axis.y, -axis.z}, tolerance);
    Float4 side0 = SIDE_DISTANCES(planes, 0, vertices), side1 = SIDE_DISTANCES(planes, 1, vertices);
    Float4 side2 = SIDE_DISTANCES(planes, 2, vertices), side3 = SIDE_DISTANCES(planes, 3, vertices);
    Int4 lanes = quad_get_lanes(subject);
    result->is_subject_vertex = float4_max(float4_max(side0, side1), float4_max(side2, side3)) <= 0;
    if (int4_get_mask(result->is_subject_vertex) == 0xF) {
        result->block_count = 1;
        result->points[CLIP_ENTRIES] = vertices;
        result->is_valid[CLIP_ENTRIES] = lanes;
        return;
    }
    EdgeIntervals intervals = {float4_splat(0), float4_splat(1), ~lanes};
    clip_edges(&intervals, side0);
    clip_edges(&intervals, side1);
    clip_edges(&intervals, side2);
    clip_edges(&intervals, side3);
    Int4 is_kept = ~intervals.is_rejected & (intervals.entry <= intervals.exit);
    Vec3x4 edges = vec3x4_sub(vec3x4_rotate_lanes(vertices), vertices);
    result->block_count = CLIP_BLOCK_COUNT;
    result->points[CLIP_ENTRIES] = vec3x4_add_scaled(vertices, edges, float4_mask(is_kept, intervals.entry));
    result->is_valid[CLIP_ENTRIES] = is_kept & (intervals.entry < 1);
    result->points[CLIP_EXITS] = vec3x4_add_scaled(vertices, edges, float4_mask(is_kept, intervals.exit));
    result->is_valid[CLIP_EXITS] = is_kept & (intervals.exit < 1) & (intervals.exit > intervals.entry);

    planes = make_side_planes(vertices, axis, -tolerance / 4);
    Float4 outside =
        float4_max(float4_max(SIDE_DISTANCES(planes, 0, clip->vertices), SIDE_DISTANCES(planes, 1, clip->vertices)),
                   float4_max(SIDE_DISTANCES(planes, 2, clip->vertices), SIDE_DISTANCES(planes, 3, clip->vertices)));
    result->points[CLIP_VERTICES] = clip->vertices;
    result->is_valid[CLIP_VERTICES] = (outside <= 0) & quad_get_lanes(clip);
}

#endif
