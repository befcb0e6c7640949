#include "collision/distance/simplex.h"

/* The point of a sub-simplex that is closest to the origin, and a bit for each vertex that spans it. */
typedef struct ClosestPoint {
    Vec3 point;
    unsigned vertex_mask;
} ClosestPoint;

static inline Barycentric compute_tetrahedron_weights(const Vec3 vertices[4]) {
    Vec3 a = vertices[0], ab = vec3_sub(vertices[1], a), ac = vec3_sub(vertices[2], a), ad = vec3_sub(vertices[3], a);
    Vec3 base = vec3_cross(ab, ac), cross_term = vec3_cross(a, ad);
    double volume = vec3_dot(base, ad), sign = copysign(1, -volume);
    double of_b = -sign * vec3_dot(cross_term, ac), of_c = sign * vec3_dot(cross_term, ab),
           of_d = sign * vec3_dot(a, base);
    bool flat =
        volume * volume <= 1e-28 * vec3_length_squared(ab) * vec3_length_squared(ac) * vec3_length_squared(ad) + 1e-280;
    return (Barycentric){{fabs(volume) - of_b - of_c - of_d, of_b, of_c, of_d}, flat ? 0 : fabs(volume)};
}

static inline ClosestPoint solve_edge(const Vec3 *vertices, int i, int j) {
    Vec3 a = vertices[i], b = vertices[j], edge = vec3_sub(b, a);
    Barycentric weights = compute_edge_weights(a, b);
    if (weights.of[1] <= 0)
        return (ClosestPoint){a, 1U << i};
    if (weights.of[0] <= 0)
        return (ClosestPoint){b, 1U << j};
    return (ClosestPoint){vec3_scale(vec3_cross(edge, vec3_cross(a, edge)), 1 / weights.total), 1U << i | 1U << j};
}

static inline ClosestPoint select_closer(ClosestPoint a, ClosestPoint b) {
    return vec3_length_squared(b.point) < vec3_length_squared(a.point) ? b : a;
}

static const ClosestPoint NO_CLOSEST_POINT = {{HUGE_VAL, 0, 0}, 0};

[[gnu::always_inline]] static inline ClosestPoint solve_triangle(const Vec3 *vertices, int i, int j, int k) {
    Vec3 a = vertices[i], b = vertices[j], c = vertices[k];
    Barycentric weights = compute_triangle_weights(a, b, c);
    bool sliver = weights.total == 0;
    if (!sliver && min_double(min_double(weights.of[0], weights.of[1]), weights.of[2]) > 0) {
        Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
        return (ClosestPoint){vec3_scale(normal, vec3_dot(normal, a) / weights.total), 1U << i | 1U << j | 1U << k};
    }
    ClosestPoint best = NO_CLOSEST_POINT;
    if (sliver || weights.of[0] <= 0)
        best = solve_edge(vertices, j, k);
    if (sliver || weights.of[1] <= 0)
        best = select_closer(best, solve_edge(vertices, i, k));
    if (sliver || weights.of[2] <= 0)
        best = select_closer(best, solve_edge(vertices, i, j));
    return best;
}

static inline ClosestPoint solve_tetrahedron(const Vec3 *vertices) {
    static const int faces[4][3] = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    Barycentric weights = compute_tetrahedron_weights(vertices);
    ClosestPoint best = NO_CLOSEST_POINT;
    for (int face = 0; face < 4; face++)
        if (weights.total == 0 || weights.of[face] <= 0)
            best = select_closer(best, solve_triangle(vertices, faces[face][0], faces[face][1], faces[face][2]));
    return best.vertex_mask ? best : (ClosestPoint){vec3_zero(), 0xF};
}

Vec3 simplex_reduce(Simplex *simplex, Vec3 target) {
    int count = simplex->count;
    if (count == 1)
        return vec3_sub(simplex->points[0], target);
    Vec3 vertices[4] = {vec3_sub(simplex->points[0], target), vec3_sub(simplex->points[1], target),
                        vec3_sub(simplex->points[count > 2 ? 2 : 1], target),
                        vec3_sub(simplex->points[count - 1], target)};
    ClosestPoint nearest = count == 2   ? solve_edge(vertices, 0, 1)
                           : count == 3 ? solve_triangle(vertices, 0, 1, 2)
                                        : solve_tetrahedron(vertices);
    for (unsigned unused = ((1U << count) - 1) & ~nearest.vertex_mask; unused;) {
        int last = 31 - __builtin_clz(unused);
        unused ^= 1U << last;
        count--;
        simplex->points[last] = simplex->points[count];
        simplex->on_a[last] = simplex->on_a[count];
        simplex->ids[last] = simplex->ids[count];
    }
    simplex->count = count;
    return nearest.point;
}

Witness simplex_get_witness(const Simplex *simplex, Vec3 target) {
    Witness witness = {simplex->points[0], simplex->on_a[0]};
    if (simplex->count == 1)
        return witness;
    Vec3 vertices[4] = {};
    for (int i = 0; i < simplex->count; i++)
        vertices[i] = vec3_sub(simplex->points[i], target);
    Barycentric weights = simplex->count == 2   ? compute_edge_weights(vertices[0], vertices[1])
                          : simplex->count == 3 ? compute_triangle_weights(vertices[0], vertices[1], vertices[2])
                                                : compute_tetrahedron_weights(vertices);
    for (int i = 1; i < simplex->count && weights.total > 0; i++) {
        double weight = clamp(weights.of[i] / weights.total, 0, 1);
        witness.point = vec3_add_scaled(witness.point, vec3_sub(simplex->points[i], simplex->points[0]), weight);
        witness.on_a = vec3_add_scaled(witness.on_a, vec3_sub(simplex->on_a[i], simplex->on_a[0]), weight);
    }
    return witness;
}
