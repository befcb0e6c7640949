/* Solves the contacts between soft bodies. A pair is separated while the differences between the nodes of its two
 * features all lie beyond its thickness along its normal. */
#include "collision/distance/closest.h"
#include "physics/soft_body/contact/contact_math.h"

/* Below this fraction of the features' size, a distance gives no reliable normal. */
constexpr double MIN_RELATIVE_DISTANCE = 1e-6;

void get_pair_positions(const BodySolver *body, const SoftPair *pair, bool is_previous, Vec3 positions[4]) {
    Vec3 origin_offset = vec3_sub(pair->other->origin, body->origin);
    for (uint32_t i = 0; i < 4; i++) {
        const BodySolver *owner = i < pair->first_count ? body : pair->other;
        Vec3 position =
            is_previous ? get_previous_node_position(owner, pair->nodes[i]) : get_node_position(owner, pair->nodes[i]);
        positions[i] = i < pair->first_count ? position : vec3_add(position, origin_offset);
    }
}

double compute_feature_distance(const SoftPair *pair, const Vec3 positions[4], double weights[6], Vec3 *normal) {
    int count = (int)pair->first_count;
    Vec3 first = positions[0], second = positions[3];
    if (count == 1)
        second = find_closest_on_triangle(positions + 1, first);
    else if (count == 3)
        first = find_closest_on_triangle(positions, second);
    else
        find_closest_between_segments(positions[0], positions[1], positions[2], positions[3], &first, &second);
    if (weights) {
        compute_weights(positions, count, first, weights);
        compute_weights(positions + count, 4 - count, second, weights + count);
    }
    Vec3 difference = vec3_sub(first, second);
    double distance = vec3_length(difference), squared_size = vec3_length_squared(vec3_sub(positions[0], positions[3]));
    if (!(distance * distance > MIN_RELATIVE_DISTANCE * MIN_RELATIVE_DISTANCE * squared_size))
        return 0;
    *normal = vec3_scale(difference, 1 / distance);
    return distance;
}

/* Returns their count. */
static inline int compute_differences(const SoftPair *pair, const Vec3 positions[4], Vec3 differences[4]) {
    int count = 0;
    for (uint32_t i = 0; i < pair->first_count; i++)
        for (uint32_t j = pair->first_count; j < 4; j++)
            differences[count++] = vec3_sub(positions[i], positions[j]);
    return count;
}

static inline double compute_separation(const SoftPair *pair, const Vec3 positions[4]) {
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    for (uint32_t i = 0; i < 4; i++) {
        double level = vec3_dot(pair->normal, positions[i]);
        lowest = i < pair->first_count ? min_double(lowest, level) : lowest;
        highest = i < pair->first_count ? highest : max_double(highest, level);
    }
    return lowest - highest;
}

/* Sets the normal and `weights` from the first impact between `starts` and `ends`, or from `ends` if there is none.
 * Features that have crossed already keep their normal, which pushes them back. */
static void advance_pair(SoftPair *pair, const Vec3 starts[4], const Vec3 ends[4], double weights[6]) {
    Vec3 positions[4] = {starts[0], starts[1], starts[2], starts[3]}, start_differences[4], end_differences[4];
    double separation = compute_separation(pair, positions);
    if (separation <= 0) {
        Vec3 normal = pair->normal;
        separation = compute_feature_distance(pair, positions, weights, &normal);
        if (separation == 0 || vec3_dot(normal, pair->normal) <= 0)
            return;
        pair->normal = normal;
    }
    int count = compute_differences(pair, ends, end_differences);
    for (int iteration = 0; iteration < MAX_ADVANCEMENTS; iteration++) {
        compute_differences(pair, positions, start_differences);
        double level = ADVANCEMENT_FRACTION * min_double(separation, pair->thickness);
        double fraction = compute_advancement(pair->normal, level, start_differences, end_differences, count);
        for (int i = 0; i < 4; i++)
            positions[i] = vec3_lerp(positions[i], ends[i], fraction);
        separation = compute_feature_distance(pair, positions, weights, &pair->normal);
        if (fraction == 1 || separation < IMPACT_FRACTION * pair->thickness)
            return;
    }
}

/* From the point with `weights` on the second feature to that on the first. */
static Vec3 compute_weighted_difference(const SoftPair *pair, const Vec3 positions[4], const double *weights) {
    Vec3 sum = vec3_zero();
    for (uint32_t i = 0; i < 4; i++)
        sum = vec3_add_scaled(sum, positions[i], i < pair->first_count ? weights[i] : -weights[i]);
    return sum;
}

static void solve_pair(const SoftSolver *solver, const BodySolver *body, SoftPair *pair, const Vec3 ends[4],
                       double friction) {
    Vec3 starts[4];
    double weights[6];
    get_pair_positions(body, pair, true, starts);
    advance_pair(pair, starts, ends, weights);
    Vec3 difference = compute_weighted_difference(pair, ends, weights);
    double allowed_depth = get_allowed_depth(solver, pair->overlap, body->soft_search_step);
    double depth = pair->thickness - allowed_depth - vec3_dot(difference, pair->normal);
    int count = (int)pair->first_count;
    double inverse_mass = compute_point_inverse_mass(body, pair->nodes, weights, count) +
                          compute_point_inverse_mass(pair->other, pair->nodes + count, weights + count, 4 - count);
    if (!(depth > 0 && inverse_mass > 0))
        return;
    Vec3 slip = vec3_reject(vec3_sub(difference, compute_weighted_difference(pair, starts, weights)), pair->normal);
    double stopped_fraction = min_double(friction * depth / (vec3_length(slip) + 1e-100), 1);
    Vec3 impulse =
        vec3_scale(vec3_add_scaled(vec3_scale(pair->normal, depth), slip, -stopped_fraction), 1 / inverse_mass);
    apply_point_impulse(body, pair->nodes, weights, count, impulse);
    apply_point_impulse(pair->other, pair->nodes + count, weights + count, 4 - count, vec3_neg(impulse));
    record_overlap(body, pair->nodes, count, allowed_depth);
    record_overlap(pair->other, pair->nodes + count, 4 - count, allowed_depth);
}

void solve_soft_contacts(const SoftSolver *solver, BodySolver *body) {
    const BodySolver *other = body;
    double friction = body->body->material.friction;
    for (uint32_t i = 0; i < body->soft_pairs.count; i++) {
        SoftPair *pair = &body->soft_pairs.items[solver->step % 2 ? i : body->soft_pairs.count - 1 - i];
        Vec3 positions[4];
        get_pair_positions(body, pair, false, positions);
        if (!(compute_separation(pair, positions) < pair->thickness))
            continue;
        if (pair->other != other) {
            other = pair->other;
            SurfaceMaterial materials[2] = {get_surface_material(body), get_surface_material(other)};
            friction = mix_friction(&materials[0], &materials[1]);
        }
        solve_pair(solver, body, pair, positions, friction);
    }
}
