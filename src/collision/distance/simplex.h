/* The GJK simplex: up to four points of the Minkowski difference b - a. */
#ifndef COLLISION_DISTANCE_SIMPLEX_H
#define COLLISION_DISTANCE_SIMPLEX_H

#include <stdint.h>

#include "base/vec3.h"

typedef struct Simplex {
    int count;
    Vec3 points[4];
    Vec3 on_a[4];    /* the point of a that each came from */
    uint32_t ids[4]; /* the caller's identifier of each */
} Simplex;

/* A simplex of two polytopes. An id holds a vertex index of a in its low 16 bits, and one of b in its high 16 bits. */
typedef struct SimplexCache {
    uint32_t count;
    uint32_t ids[3]; /* the first is where hill climbing starts, even if `count` is 0 */
} SimplexCache;

/* False if `point` is a duplicate. Requires count < 4. */
static inline bool simplex_add(Simplex *simplex, Vec3 point, Vec3 on_a, uint32_t id) {
    for (int i = 0; i < simplex->count; i++)
        if (vec3_equal(simplex->points[i], point))
            return false;
    simplex->points[simplex->count] = point;
    simplex->ids[simplex->count] = id;
    simplex->on_a[simplex->count++] = on_a;
    return true;
}

/* The barycentric coordinates of the origin's projection, times `total`, which is 0 for a degenerate simplex. */
typedef struct Barycentric {
    double of[4];
    double total;
} Barycentric;

static inline Barycentric compute_edge_weights(Vec3 a, Vec3 b) {
    Vec3 edge = vec3_sub(b, a);
    double of_a = vec3_dot(b, edge), of_b = -vec3_dot(a, edge);
    return (Barycentric){{of_a, of_b}, of_a + of_b};
}

static inline Barycentric compute_triangle_weights(Vec3 a, Vec3 b, Vec3 c) {
    Vec3 ab = vec3_sub(b, a), ac = vec3_sub(c, a), normal = vec3_cross(ab, ac), cross_term = vec3_cross(normal, a);
    double area = vec3_length_squared(normal), of_b = -vec3_dot(cross_term, ac), of_c = vec3_dot(cross_term, ab);
    bool sliver = area <= 1e-26 * vec3_length_squared(ab) * vec3_length_squared(ac) + 1e-200;
    return (Barycentric){{area - of_b - of_c, of_b, of_c}, sliver ? 0 : area};
}

/* Reduces the simplex to the points that span its closest point to `target`, and returns the vector from `target` to
 * that point, whose direction is accurate at any length. Four points remain only if they enclose `target`. */
Vec3 simplex_reduce(Simplex *simplex, Vec3 target);

/* A point of the difference, and the point of a that it came from. */
typedef struct Witness {
    Vec3 point, on_a;
} Witness;

/* The closest point of a simplex that has been reduced for this target. */
Witness simplex_get_witness(const Simplex *simplex, Vec3 target);

#endif
