/* The text of the SIMD kernels, which soft_kernels_baseline.c and soft_kernels_avx2.c each compile. */
#ifndef PHYSICS_SOFT_BODY_SOLVER_SOFT_KERNELS_H
#define PHYSICS_SOFT_BODY_SOLVER_SOFT_KERNELS_H

#include "physics/soft_body/solver/body_solver.h"

/* The largest fraction of its error that a constraint corrects in one pass. At 1, constraints that oppose each other
 * never stop oscillating. */
constexpr float MAX_STRETCH_GAIN = 0.8F;
constexpr float MAX_BEND_GAIN = 0.4F;

/* solve_loaded_links is explicit in the direction, so a link that exceeds either of these uses its current one. Both
 * are fractions of its length. */
constexpr float MAX_DIRECTION_CHANGE = 0.4F;
constexpr float MAX_LOADED_STRAIN = 0.3F;

/* Added to denominators that can be 0. */
constexpr float MIN_DENOMINATOR = 1e-20F;

typedef struct Nodes8 {
    Vec3x8 vector;
    Float8 inverse_mass;
} Nodes8;

/* Row i holds the nodes of lanes i and i + 4. */
SIMD_INLINE void load_rows(const Float4 *array, const uint32_t indices[LANE_COUNT], Float8 rows[4]) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        rows[i] = float8_join(array[indices[i]], array[indices[i + 4]]);
}

SIMD_INLINE void store_row(Float4 *array, const uint32_t indices[LANE_COUNT], int i, Float8 row) {
    array[indices[i]] = float8_get_low(row);
    array[indices[i + 4]] = float8_get_high(row);
}

SIMD_INLINE Nodes8 gather_nodes(const Float4 *array, const uint32_t indices[LANE_COUNT]) {
    Float8 rows[4];
    load_rows(array, indices, rows);
    float8_transpose_halves(rows);
    return (Nodes8){{rows[0], rows[1], rows[2]}, rows[3]};
}

/* For each lane, the dot product of its vectors in the rows `a` and `b`. */
SIMD_INLINE Float8 dot_rows(const Float8 a[4], const Float8 b[4]) {
    Float8 products[4] = {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
    float8_transpose_halves(products);
    return products[0] + products[1] + products[2];
}

/* The values of the two lanes of row `i`, each four times. */
SIMD_INLINE Float8 broadcast_lanes(Float8 v, int i) {
    return i == 0   ? __builtin_shufflevector(v, v, 0, 0, 0, 0, 4, 4, 4, 4)
           : i == 1 ? __builtin_shufflevector(v, v, 1, 1, 1, 1, 5, 5, 5, 5)
           : i == 2 ? __builtin_shufflevector(v, v, 2, 2, 2, 2, 6, 6, 6, 6)
                    : __builtin_shufflevector(v, v, 3, 3, 3, 3, 7, 7, 7, 7);
}

/* Stores `rows` plus `directions` times the factor of each lane. */
SIMD_INLINE void store_moved_rows(Float4 *array, const uint32_t indices[LANE_COUNT], const Float8 rows[4],
                                  const Float8 directions[4], Float8 factors) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        store_row(array, indices, i, rows[i] + directions[i] * broadcast_lanes(factors, i));
}

/* Stores `nodes`, moved by `direction` times `impulse` times their inverse masses. */
SIMD_INLINE void scatter_nodes(Float4 *array, const uint32_t indices[LANE_COUNT], Nodes8 nodes, Vec3x8 direction,
                               Float8 impulse) {
    Vec3x8 moved = vec3x8_add_scaled(nodes.vector, direction, impulse * nodes.inverse_mass);
    Float8 rows[4] = {moved.x, moved.y, moved.z, nodes.inverse_mass};
    float8_transpose_halves(rows);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        store_row(array, indices, i, rows[i]);
}

/* The impulse for a unit error. XPBD has the whole `inverse_mass` in the denominator, which is too compliant when it
 * runs one pass. With half of it, the mean error of a static load is the load times `compliance`. */
SIMD_INLINE Float8 compute_constraint_mass(Float8 compliance, Float8 inverse_mass, float max_gain) {
    Float8 mass = 1 / (float8_max(compliance + inverse_mass * 0.5F, inverse_mass * (1 / max_gain)) + MIN_DENOMINATOR);
    return float8_mask(float8_less((Float8){}, inverse_mass), mass);
}

static void prepare_links(const BodySolver *body, uint32_t begin, uint32_t end) {
    for (LinkBatch *batch = body->links + begin; batch < body->links + end; batch++) {
        Float8 a[4], b[4];
        load_rows(body->starts, batch->nodes[0], a);
        load_rows(body->starts, batch->nodes[1], b);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            batch->start_edges[i] = (b[i] - a[i]) * (Float8){1, 1, 1, -1, 1, 1, 1, -1};
        float8_transpose_halves(a);
        float8_transpose_halves(b);
        Float8 mass = compute_constraint_mass(batch->compliance, a[3] + b[3], MAX_STRETCH_GAIN);
        batch->gains[0] = mass * a[3];
        batch->gains[1] = mass * b[3];
    }
}

/* Fills the rows of both nodes, and those of the edges, whose fourth values cancel to 0. */
SIMD_INLINE void load_links(const Float4 *offsets, const LinkBatch *batch, Float8 a[4], Float8 b[4], Float8 edges[4]) {
    load_rows(offsets, batch->nodes[0], a);
    load_rows(offsets, batch->nodes[1], b);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        edges[i] = batch->start_edges[i] + (b[i] - a[i]);
}

static void solve_links(const BodySolver *body, uint32_t begin, uint32_t end) {
    Float4 *offsets = body->offsets;
    for (const LinkBatch *batch = body->links + begin, *last = body->links + end; batch < last; batch++) {
        Float8 a[4], b[4], edges[4];
        load_links(offsets, batch, a, b, edges);
        Float8 length = float8_sqrt(dot_rows(edges, edges) + MIN_DENOMINATOR),
               error = (length - batch->length) / length;
        store_moved_rows(offsets, batch->nodes[0], a, edges, error * batch->gains[0]);
        store_moved_rows(offsets, batch->nodes[1], b, edges, -error * batch->gains[1]);
    }
}

/* As solve_links, with each impulse along the link's direction before the small step. That conserves angular momentum.
 * The current directions include the corrections of earlier links, which under a heavy load gives a steady torque. */
static void solve_loaded_links(const BodySolver *body, uint32_t begin, uint32_t end) {
    Float4 *offsets = body->offsets;
    for (const LinkBatch *batch = body->links + begin, *last = body->links + end; batch < last; batch++) {
        Float8 a[4], b[4], edges[4], directions[4];
        load_links(body->previous_offsets, batch, a, b, directions);
        load_links(offsets, batch, a, b, edges);
        Float8 squared_length = dot_rows(edges, edges) + MIN_DENOMINATOR, projection = dot_rows(edges, directions);
        Float8 length = float8_sqrt(squared_length), error = (length - batch->length) / length;
        Float8 squared_difference = squared_length - 2 * projection + dot_rows(directions, directions);
        Int8 is_stable = float8_less(squared_difference, MAX_DIRECTION_CHANGE * MAX_DIRECTION_CHANGE * squared_length) &
                         float8_less(float8_abs(error), float8_splat(MAX_LOADED_STRAIN));
        Float8 weight = float8_mask(is_stable, float8_splat(1));
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            edges[i] += (directions[i] - edges[i]) * broadcast_lanes(weight, i);
        error *= float8_select(is_stable, squared_length / projection, float8_splat(1));
        store_moved_rows(offsets, batch->nodes[0], a, edges, error * batch->gains[0]);
        store_moved_rows(offsets, batch->nodes[1], b, edges, -error * batch->gains[1]);
    }
}

/* Removes `fraction` of the rate at which each link changes its length, by editing `previous_offsets`. */
static void damp_links(const BodySolver *body, float fraction) {
    for (const LinkBatch *batch = body->links; batch < body->links + body->link_coloring.batch_count; batch++) {
        Float8 a[4], b[4], edges[4], steps[4];
        load_links(body->offsets, batch, a, b, edges);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            steps[i] = b[i] - a[i];
        load_rows(body->previous_offsets, batch->nodes[0], a);
        load_rows(body->previous_offsets, batch->nodes[1], b);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            steps[i] -= b[i] - a[i];
        Float8 denominator = dot_rows(edges, edges) * (batch->gains[0] + batch->gains[1]);
        Float8 rate = float8_mask(float8_less(float8_splat(MIN_DENOMINATOR), denominator),
                                  fraction * dot_rows(steps, edges) / denominator);
        store_moved_rows(body->previous_offsets, batch->nodes[0], a, edges, -rate * batch->gains[0]);
        store_moved_rows(body->previous_offsets, batch->nodes[1], b, edges, rate * batch->gains[1]);
    }
}

/* Fills `nodes` from `array`, and returns their weighted sum. */
SIMD_INLINE Vec3x8 gather_bend_vector(const Float4 *array, const BendBatch *batch, Nodes8 nodes[4]) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        nodes[i] = gather_nodes(array, batch->nodes[i]);
    Vec3x8 sum = vec3x8_scale(vec3x8_sub(nodes[1].vector, nodes[0].vector), batch->weights[1]);
    sum = vec3x8_add_scaled(sum, vec3x8_sub(nodes[2].vector, nodes[0].vector), batch->weights[2]);
    return vec3x8_add_scaled(sum, vec3x8_sub(nodes[3].vector, nodes[0].vector), batch->weights[3]);
}

static void prepare_bends(const BodySolver *body, uint32_t begin, uint32_t end) {
    for (BendBatch *batch = body->bends + begin; batch < body->bends + end; batch++) {
        Nodes8 nodes[4];
        batch->start_vector = gather_bend_vector(body->starts, batch, nodes);
        Float8 inverse_mass = {};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            inverse_mass += batch->weights[i] * batch->weights[i] * nodes[i].inverse_mass;
        batch->mass = compute_constraint_mass(batch->compliance, inverse_mass, MAX_BEND_GAIN);
    }
}

static void solve_bends(const BodySolver *body, uint32_t begin, uint32_t end) {
    Float4 *offsets = body->offsets;
    bool has_curved_bends = body->has_curved_bends;
    for (const BendBatch *batch = body->bends + begin, *last = body->bends + end; batch < last; batch++) {
        Nodes8 nodes[4];
        Vec3x8 vector = vec3x8_add(batch->start_vector, gather_bend_vector(offsets, batch, nodes));
        Float8 impulse = -batch->mass;
        if (has_curved_bends)
            impulse *= 1 - batch->angle / float8_sqrt(vec3x8_dot(vector, vector) + MIN_DENOMINATOR);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            scatter_nodes(offsets, batch->nodes[i], nodes[i], vector, impulse * batch->weights[i]);
    }
}

static void prepare_volumes(const BodySolver *body, uint32_t begin, uint32_t end) {
    for (VolumeBatch *batch = body->volumes + begin; batch < body->volumes + end; batch++) {
        Vec3x8 origin = gather_nodes(body->starts, batch->nodes[0]).vector;
        for (int i = 0; i < 3; i++)
            batch->start_edges[i] = vec3x8_sub(gather_nodes(body->starts, batch->nodes[i + 1]).vector, origin);
    }
}

static void solve_volumes(const BodySolver *body, uint32_t begin, uint32_t end) {
    Float4 *offsets = body->offsets;
    for (const VolumeBatch *batch = body->volumes + begin, *last = body->volumes + end; batch < last; batch++) {
        Nodes8 nodes[4];
        Vec3x8 edges[3];
        nodes[0] = gather_nodes(offsets, batch->nodes[0]);
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            nodes[i + 1] = gather_nodes(offsets, batch->nodes[i + 1]);
            edges[i] = vec3x8_add(batch->start_edges[i], vec3x8_sub(nodes[i + 1].vector, nodes[0].vector));
        }
        /* The first is the negated gradient. */
        Vec3x8 gradients[4] = {
            {}, vec3x8_cross(edges[1], edges[2]), vec3x8_cross(edges[2], edges[0]), vec3x8_cross(edges[0], edges[1])};
        gradients[0] = vec3x8_add(vec3x8_add(gradients[1], gradients[2]), gradients[3]);
        Float8 inverse_mass = {};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            inverse_mass += nodes[i].inverse_mass * vec3x8_dot(gradients[i], gradients[i]);
        Float8 error = batch->determinant - vec3x8_dot(gradients[3], edges[2]);
        error -= float8_max(float8_min(error, batch->tolerance), -batch->tolerance);
        Float8 impulse =
            float8_mask(float8_less(float8_splat(1e-30F), inverse_mass), MAX_STRETCH_GAIN * error / inverse_mass);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            scatter_nodes(offsets, batch->nodes[i], nodes[i], gradients[i], i == 0 ? -impulse : impulse);
    }
}

static const uint32_t CONSECUTIVE_INDICES[LANE_COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};

static void prepare_tethers(const BodySolver *body, uint32_t begin, uint32_t end) {
    for (size_t i = begin; i < end; i++) {
        TetherBatch *batch = &body->tether_batches[i];
        batch->start_edge = vec3x8_sub(gather_nodes(body->starts + i * LANE_COUNT, CONSECUTIVE_INDICES).vector,
                                       gather_nodes(body->starts, batch->roots).vector);
    }
}

/* Must run on one thread, since it rewrites the roots too. */
static void solve_tethers(const BodySolver *body, uint32_t begin, uint32_t end) {
    for (size_t i = begin; i < end; i++) {
        const TetherBatch *batch = &body->tether_batches[i];
        Float4 *offsets = body->offsets + i * LANE_COUNT;
        Nodes8 nodes = gather_nodes(offsets, CONSECUTIVE_INDICES);
        Vec3x8 edge =
            vec3x8_add(batch->start_edge, vec3x8_sub(nodes.vector, gather_nodes(body->offsets, batch->roots).vector));
        Float8 squared_length = vec3x8_dot(edge, edge);
        Int8 is_taut = float8_less(batch->length * batch->length, squared_length);
        if (!int8_get_mask(is_taut))
            continue;
        Float8 fraction = (batch->length / float8_sqrt(squared_length) - 1) / nodes.inverse_mass;
        scatter_nodes(offsets, CONSECUTIVE_INDICES, nodes, edge, float8_mask(is_taut, fraction));
    }
}

/* Verlet integration, on ranges of pairs of nodes. */
static void integrate(const BodySolver *body, uint32_t begin, uint32_t end) {
    Float8 *offsets = (Float8 *)body->offsets, *previous_offsets = (Float8 *)body->previous_offsets;
    const Float8 *accelerations = (const Float8 *)body->accelerations;
    for (uint32_t i = begin; i < end; i++) {
        Float8 offset = offsets[i];
        offsets[i] = offset + ((offset - previous_offsets[i]) + accelerations[i]);
        previous_offsets[i] = offset;
    }
}

/* False for NaN. */
static bool is_inside_bounds(const BodySolver *body) {
    Int4 is_inside = {-1, -1, -1, -1};
    const FloatBox *bounds = body->node_bounds;
    const Float4 *offsets = body->offsets;
    for (uint32_t i = 0, count = body->mesh->node_count; i < count; i++)
        is_inside &= (bounds[i].lower <= offsets[i]) & (offsets[i] <= bounds[i].upper);
    return (int4_get_mask(is_inside) & 7) == 7;
}

#define SOFT_KERNELS                                                                                                   \
    {prepare_links,      prepare_bends, prepare_volumes, prepare_tethers, integrate,  solve_links,                     \
     solve_loaded_links, solve_bends,   solve_volumes,   solve_tethers,   damp_links, is_inside_bounds}

#endif
