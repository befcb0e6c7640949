/* A box or a solid hull in its own scaled frame, with indexed vertices and faces. Features are selected in floats, from
 * the hull's SIMD tables; their coordinates are doubles. */
#ifndef COLLISION_CONVEX_POLYTOPE_H
#define COLLISION_CONVEX_POLYTOPE_H

#include "geometry/hull/hull.h"
#include "geometry/shapes/shape.h"

/* The slope up to which an edge counts as perpendicular to a search direction. It exceeds the rounding error of a float
 * dot product, so hill climbing cannot cycle. */
constexpr float CLIMB_TOLERANCE = 4e-7F;

/* The cube from -1 to 1, without fans. Bit k of a vertex index is set where coordinate k is positive. Face 2 * k is on
 * the negative side of axis k, and face 2 * k + 1 on the positive side. */
extern const Hull UNIT_CUBE;

typedef struct Polytope {
    const Hull *hull; /* UNIT_CUBE for a box */
    Vec3 scale;
    double size; /* the largest half extent of its bounding box */
} Polytope;

/* The points x with dot(normal, x) = distance. */
typedef struct Plane {
    Vec3 normal;
    double distance;
} Plane;

static inline bool shape_is_polytope(const Shape *shape) {
    GeometryKind kind = shape_get_kind(shape);
    return kind == GEOMETRY_BOX || (kind == GEOMETRY_HULL && shape->geometry->hull->fans);
}

static inline Vec3 polytope_get_half_extents(const Polytope *polytope) {
    return vec3_mul(polytope->hull->half_extents, polytope->scale);
}

/* Requires shape_is_polytope. */
static inline Polytope make_polytope(const Shape *shape) {
    const Geometry *geometry = shape->geometry;
    Polytope polytope = {geometry->hull, shape->scale, 0};
    if (geometry->def.kind == GEOMETRY_BOX)
        polytope = (Polytope){&UNIT_CUBE, vec3_mul(geometry->def.half_extents, shape->scale), 0};
    polytope.size = vec3_max_component(polytope_get_half_extents(&polytope));
    return polytope;
}

static inline bool polytope_is_box(const Polytope *polytope) {
    return polytope->hull == &UNIT_CUBE;
}

static inline bool polytope_is_uniformly_scaled(const Polytope *polytope) {
    return polytope->scale.x == polytope->scale.y && polytope->scale.y == polytope->scale.z;
}

static inline Vec3 polytope_get_center(const Polytope *polytope) {
    return vec3_mul(polytope->hull->center, polytope->scale);
}

static inline Vec3 polytope_get_vertex(const Polytope *polytope, uint32_t vertex) {
    return vec3_mul(polytope->hull->vertices[vertex], polytope->scale);
}

/* The vertices of a face with at most four, relative to polytope_get_center. */
static inline Vec3x4 polytope_get_quad(const Polytope *polytope, uint32_t face) {
    return vec3x4_mul(polytope->hull->quads[face], vec3x4_splat(polytope->scale));
}

[[gnu::always_inline]] static inline Plane polytope_get_plane(const Polytope *polytope, uint32_t index) {
    const HullFace *face = &polytope->hull->faces[index];
    if (polytope_is_box(polytope))
        return (Plane){face->normal, vec3_dot(vec3_abs(face->normal), polytope->scale)};
    if (polytope_is_uniformly_scaled(polytope))
        return (Plane){face->normal, face->distance * polytope->scale.x};
    Vec3 normal = vec3_div(face->normal, polytope->scale);
    double inverse_length = 1 / vec3_length(normal);
    return (Plane){vec3_scale(normal, inverse_length), face->distance * inverse_length};
}

/* The first of eight lanes that equals `maximum`; 7 if they are NaN. */
static inline unsigned find_fan_lane(Float4 low, Float4 high, Float4 maximum) {
    return (unsigned)__builtin_ctz(int4_get_mask(low == maximum) | int4_get_mask(high == maximum) << 4 | 0x80);
}

/* Hill climbing from `vertex` to a support vertex along the unit vector `direction`. It returns `vertex` itself if that
 * is one, to within CLIMB_TOLERANCE. */
[[gnu::always_inline]] static inline uint32_t polytope_climb(const Polytope *polytope, Vec3 direction,
                                                             uint32_t vertex) {
    if (polytope_is_box(polytope)) {
        Float4 slopes = float4_from_vec3(direction);
        return (vertex | int4_get_mask(slopes > CLIMB_TOLERANCE)) & ~int4_get_mask(slopes < -CLIMB_TOLERANCE);
    }
    const HullFan *fans = polytope->hull->fans, *fan = &fans[vertex];
    Vec3x4 unscaled = vec3x4_splat(vec3_mul(direction, polytope->scale));
    Float4 tolerance = vec3x4_sum_abs(unscaled) * CLIMB_TOLERANCE;
    for (;;) {
        Float4 low = vec3x4_dot(fan->edges[0], unscaled), high = vec3x4_dot(fan->edges[1], unscaled);
        Float4 slopes = float4_max(low, high);
        if (int4_get_mask(slopes > tolerance)) {
            vertex = fan->vertices[find_fan_lane(low, high, float4_reduce_max(slopes))];
            fan = &fans[vertex];
        } else if (fan->next) {
            fan = &fans[fan->next];
        } else {
            return vertex;
        }
    }
}

/* Of the faces around `vertex`, the one whose normal has the greatest dot product with `direction`. */
[[gnu::always_inline]] static inline uint32_t polytope_select_face(const Polytope *polytope, uint32_t vertex,
                                                                   Vec3 direction) {
    if (polytope_is_box(polytope)) {
        Vec3 scores = vec3_mul(direction, UNIT_CUBE.vertices[vertex]);
        uint32_t axis = scores.y > scores.x;
        axis += (2 - axis) * (scores.z > max_double(scores.x, scores.y));
        return 2 * axis + (vertex >> axis & 1);
    }
    Vec3x4 splat = vec3x4_splat(direction);
    uint32_t face = 0;
    float best_score = -HUGE_VALF;
    for (const HullFan *fan = &polytope->hull->fans[vertex];; fan = &polytope->hull->fans[fan->next]) {
        Vec3x4 low_normals = fan->normals[0], high_normals = fan->normals[1];
        if (!polytope_is_uniformly_scaled(polytope)) {
            Vec3x4 inverse_scale = vec3x4_splat(vec3_div(vec3_splat(1), polytope->scale));
            low_normals = vec3x4_normalize(vec3x4_mul(low_normals, inverse_scale));
            high_normals = vec3x4_normalize(vec3x4_mul(high_normals, inverse_scale));
        }
        Float4 low = vec3x4_dot(low_normals, splat), high = vec3x4_dot(high_normals, splat);
        Float4 score = float4_reduce_max(float4_max(low, high));
        if (score[0] > best_score) {
            best_score = score[0];
            face = fan->faces[find_fan_lane(low, high, score)];
        }
        if (!fan->next)
            return face;
    }
}

/* As polytope_select_face, but prefers faces that contain the surface point at `offset` from `vertex`. */
[[gnu::always_inline]] static inline uint32_t polytope_select_face_at(const Polytope *polytope, uint32_t vertex,
                                                                      Vec3 offset, Vec3 direction) {
    double weight = 8 / (vec3_max_component(vec3_abs(offset)) + 1e-7 * polytope->size);
    return polytope_select_face(polytope, vertex, vec3_add_scaled(direction, offset, weight));
}

#endif
