/* The signed distance between a polytope and a polytope, segment or point, by GJK that is warm started from the vertex
 * indices of the previous simplex. Where the closest features have not changed, it verifies them in one pass. */
#ifndef COLLISION_DISTANCE_POLYTOPE_GJK_H
#define COLLISION_DISTANCE_POLYTOPE_GJK_H

#include "collision/convex/convex.h"
#include "collision/convex/polytope.h"
#include "collision/distance/gjk.h"
#include "collision/distance/simplex.h"

/* Two cores in the frame of the first. The functions below take the kind of the second as `kind_b`: CORE_HULL for any
 * polytope, CORE_SEGMENT for `translation` plus and minus `rotation.y`, or CORE_POINT for `translation`. */
typedef struct PolytopePair {
    Polytope a, b;
    Mat3 rotation;
    Vec3 translation;
    double limit;         /* a greater distance gives GJK_BEYOND_LIMIT */
    double shallow_depth; /* a greater penetration gives GJK_OVERLAP; at 0, any penetration does */
} PolytopePair;

static inline uint32_t get_vertex_of_a(uint32_t id) {
    return id & 0xFFFF;
}
static inline uint32_t get_vertex_of_b(uint32_t id) {
    return id >> 16;
}

typedef struct PolytopeWitness {
    Vec3 normal;     /* from a towards b; on entry, an estimate of unit length */
    double distance; /* with GJK_BEYOND_LIMIT, the separation along `normal` */

    /* With GJK_SEPARATED, the closest points relative to the vertices of SimplexCache.ids[0]. */
    Vec3 offset_a, offset_b;
} PolytopeWitness;

[[gnu::always_inline]] static inline Vec3 pair_get_vertex_of_b(const PolytopePair *pair, CoreKind kind_b,
                                                               uint32_t vertex) {
    if (kind_b == CORE_POINT)
        return pair->translation;
    if (kind_b == CORE_SEGMENT)
        return vec3_add_scaled(pair->translation, pair->rotation.y, UNIT_CUBE.vertices[vertex].x);
    return vec3_add(mat3_apply(pair->rotation, polytope_get_vertex(&pair->b, vertex)), pair->translation);
}

/* The id of a support point of b - a against `axis`, found from `id`. */
[[gnu::always_inline]] static inline uint32_t pair_climb(const PolytopePair *pair, CoreKind kind_b, Vec3 axis,
                                                         uint32_t id) {
    uint32_t of_a = polytope_climb(&pair->a, axis, get_vertex_of_a(id)), of_b = get_vertex_of_b(id);
    if (kind_b == CORE_SEGMENT) {
        double slope = vec3_dot(axis, pair->rotation.y), tolerance = 1e-9 * pair->a.size;
        of_b = (of_b | (slope < -tolerance)) & (slope <= tolerance);
    } else if (kind_b == CORE_HULL) {
        of_b = polytope_climb(&pair->b, vec3_neg(mat3_apply_transposed(pair->rotation, axis)), of_b);
    }
    return of_a | of_b << 16;
}

/* Clears `cache` if it holds an index that this pair does not have. */
[[gnu::always_inline]] static inline void simplex_cache_validate(SimplexCache *cache, const PolytopePair *pair,
                                                                 CoreKind kind_b) {
    uint32_t count_b = kind_b == CORE_HULL ? pair->b.hull->vertex_count : kind_b;
    uint32_t last = (pair->a.hull->vertex_count - 1) | (count_b - 1) << 16;
    uint32_t differences = (last - cache->ids[0]) | (last - cache->ids[1]) | (last - cache->ids[2]);
    if ((differences | cache->ids[0] | cache->ids[1] | cache->ids[2]) & 0x80008000 || cache->count > 3)
        *cache = (SimplexCache){};
}

/* The full iteration. `support_id` is the support point against witness->normal, at witness->distance. */
GjkResult polytope_run_gjk(const PolytopePair *pair, CoreKind kind_b, SimplexCache *cache, uint32_t support_id,
                           PolytopeWitness *witness);

/* The signed distance to the cached simplex, which is not empty. False if the origin projects outside of it, or if its
 * normal has moved far from witness->normal. */
[[gnu::always_inline]] static inline bool evaluate_cached_simplex(const PolytopePair *pair, CoreKind kind_b,
                                                                  const SimplexCache *cache, PolytopeWitness *witness) {
    Vec3 a0 = polytope_get_vertex(&pair->a, get_vertex_of_a(cache->ids[0]));
    Vec3 point0 = vec3_sub(pair_get_vertex_of_b(pair, kind_b, get_vertex_of_b(cache->ids[0])), a0);
    Vec3 normal = point0, offset_a = vec3_zero(), offset = vec3_zero();
    if (cache->count > 1) {
        Vec3 a1 = polytope_get_vertex(&pair->a, get_vertex_of_a(cache->ids[1]));
        Vec3 point1 = vec3_sub(pair_get_vertex_of_b(pair, kind_b, get_vertex_of_b(cache->ids[1])), a1);
        if (cache->count == 2) {
            Barycentric weights = compute_edge_weights(point0, point1);
            if (!(min_double(weights.of[0], weights.of[1]) > 0))
                return false;
            double weight = weights.of[1] / weights.total;
            offset_a = vec3_scale(vec3_sub(a1, a0), weight);
            offset = vec3_scale(vec3_sub(point1, point0), weight);
            normal = vec3_add(point0, offset);
        } else {
            Vec3 a2 = polytope_get_vertex(&pair->a, get_vertex_of_a(cache->ids[2]));
            Vec3 point2 = vec3_sub(pair_get_vertex_of_b(pair, kind_b, get_vertex_of_b(cache->ids[2])), a2);
            Barycentric weights = compute_triangle_weights(point0, point1, point2);
            if (!(min_double(min_double(weights.of[0], weights.of[1]), min_double(weights.of[2], weights.total)) > 0))
                return false;
            double weight1 = weights.of[1] / weights.total, weight2 = weights.of[2] / weights.total;
            Vec3 edge1 = vec3_sub(point1, point0), edge2 = vec3_sub(point2, point0);
            offset_a = vec3_add_scaled(vec3_scale(vec3_sub(a1, a0), weight1), vec3_sub(a2, a0), weight2);
            offset = vec3_add_scaled(vec3_scale(edge1, weight1), edge2, weight2);
            normal = vec3_cross(edge1, edge2);
            normal = vec3_scale(normal, copysign(1, vec3_dot(normal, witness->normal)));
        }
    }
    double length = vec3_length(normal);
    if (!(vec3_dot(normal, witness->normal) > 0.8 * length + 1e-100))
        return false;
    normal = vec3_scale(normal, 1 / length);
    *witness = (PolytopeWitness){normal, vec3_dot(normal, point0), offset_a, vec3_add(offset_a, offset)};
    return true;
}

/* GJK_SEPARATED includes penetrations up to pair->shallow_depth. */
[[gnu::always_inline]] static inline GjkResult polytope_find_closest(const PolytopePair *pair, CoreKind kind_b,
                                                                     SimplexCache *cache, PolytopeWitness *witness) {
    bool is_valid = cache->count > 0 && evaluate_cached_simplex(pair, kind_b, cache, witness);
    uint32_t id = pair_climb(pair, kind_b, witness->normal, cache->ids[0]);
    if (is_valid && id == cache->ids[0])
        return witness->distance > pair->limit            ? GJK_BEYOND_LIMIT
               : witness->distance > -pair->shallow_depth ? GJK_SEPARATED
                                                          : GJK_OVERLAP;
    witness->distance = vec3_dot(witness->normal, vec3_sub(pair_get_vertex_of_b(pair, kind_b, get_vertex_of_b(id)),
                                                           polytope_get_vertex(&pair->a, get_vertex_of_a(id))));
    if (witness->distance > pair->limit) {
        *cache = (SimplexCache){0, {id}};
        return GJK_BEYOND_LIMIT;
    }
    return polytope_run_gjk(pair, kind_b, cache, id, witness);
}

#endif
