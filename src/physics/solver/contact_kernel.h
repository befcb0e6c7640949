/* Projected Gauss-Seidel on groups of eight manifolds. Only kernels.h includes this. */
#ifndef PHYSICS_SOLVER_CONTACT_KERNEL_H
#define PHYSICS_SOLVER_CONTACT_KERNEL_H

#include "physics/solver/solver_data.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` and `i` are being declared. */
#define FOR_EACH_LANE(lane) _Pragma("GCC unroll 8") for (int lane = 0; lane < LANE_COUNT; lane++)
#define FOR_EACH_POINT(i, count) _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Calls `function` with the group's point count as a constant, so that its loops are unrolled. */
#define DISPATCH_POINT_COUNT(group, function, ...)                                                                     \
    ((group)->point_count == 1   ? function(__VA_ARGS__, 1)                                                            \
     : (group)->point_count == 2 ? function(__VA_ARGS__, 2)                                                            \
                                 : function(__VA_ARGS__, POINTS_PER_MANIFOLD))

/* The same for function(solver, group, has_body_a, count). */
#define DISPATCH_GROUP(group, function, solver)                                                                        \
    ((group)->has_body_a ? DISPATCH_POINT_COUNT(group, function, solver, group, true)                                  \
                         : DISPATCH_POINT_COUNT(group, function, solver, group, false))

typedef struct WideTwist {
    Vec3x8 linear, angular;
} WideTwist;

/* The velocity changes of a group's bodies, while a kernel works on it. */
typedef struct GroupState {
    WideTwist a, b;
} GroupState;

SIMD_INLINE int get_coupling_index(int i, int j) {
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

/* The first three lanes of the Float4 at `index` of eight records. `fourth` may be nullptr. */
SIMD_INLINE Vec3x8 gather_vector(Float4 *const records[LANE_COUNT], int index, Float8 *fourth) {
    Float8 columns[4];
    float8_gather(records, index, columns);
    if (fourth)
        *fourth = columns[3];
    return (Vec3x8){columns[0], columns[1], columns[2]};
}

SIMD_INLINE WideTwist gather_twists(Twist *twists, const uint32_t bodies[LANE_COUNT]) {
    Float4 *records[LANE_COUNT];
    FOR_EACH_LANE(lane)
    records[lane] = (Float4 *)&twists[bodies[lane]];
    return (WideTwist){gather_vector(records, 0, nullptr), gather_vector(records, 1, nullptr)};
}

/* Body 0 is shared by all workers, so its lanes are written to `discarded` instead. */
SIMD_INLINE void scatter_changes(const Solver *solver, const uint32_t bodies[LANE_COUNT], WideTwist twist) {
    Float4 *records[LANE_COUNT], discarded[2];
    FOR_EACH_LANE(lane)
    records[lane] = bodies[lane] ? (Float4 *)&solver->changes[bodies[lane]] : discarded;
    float8_scatter(records, 0, twist.linear.x, twist.linear.y, twist.linear.z, (Float8){});
    float8_scatter(records, 1, twist.angular.x, twist.angular.y, twist.angular.z, (Float8){});
}

SIMD_INLINE GroupState load_state(Twist *twists, const ContactGroup *group, bool has_body_a) {
    return (GroupState){has_body_a ? gather_twists(twists, group->bodies[0]) : (WideTwist){},
                        gather_twists(twists, group->bodies[1])};
}

SIMD_INLINE void store_state(const Solver *solver, const ContactGroup *group, bool has_body_a,
                             const GroupState *state) {
    if (has_body_a)
        scatter_changes(solver, group->bodies[0], state->a);
    scatter_changes(solver, group->bodies[1], state->b);
}

/* Of B relative to A, at B's centre of mass. */
SIMD_INLINE WideTwist get_relative_twist(const ContactGroup *group, bool has_body_a, const GroupState *state) {
    if (!has_body_a)
        return state->b;
    return (WideTwist){
        vec3x8_sub(vec3x8_sub(state->b.linear, state->a.linear), vec3x8_cross(state->a.angular, group->offset)),
        vec3x8_sub(state->b.angular, state->a.angular)};
}

/* Applies `impulse` and `moment` to B at its centre of mass, and the reaction to A. */
SIMD_INLINE void apply_impulse(const ContactGroup *group, bool has_body_a, GroupState *state, Vec3x8 impulse,
                               Vec3x8 moment) {
    state->b.linear = vec3x8_add(state->b.linear, vec3x8_mul(group->inverse_masses[1], impulse));
    state->b.angular = vec3x8_add(state->b.angular, symmetric3x8_apply(&group->inverse_inertias[1], moment));
    if (!has_body_a)
        return;
    moment = vec3x8_add(moment, vec3x8_cross(group->offset, impulse));
    state->a.linear = vec3x8_sub(state->a.linear, vec3x8_mul(group->inverse_masses[0], impulse));
    state->a.angular = vec3x8_sub(state->a.angular, symmetric3x8_apply(&group->inverse_inertias[0], moment));
}

/* Shortens `v` to a length of at most `limit`. */
SIMD_INLINE Vec3x8 clamp_length(Vec3x8 v, Float8 limit) {
    return vec3x8_scale(v, float8_min(limit / float8_sqrt(vec3x8_dot(v, v)), float8_splat(1)));
}

SIMD_INLINE Float8 get_max_component(Vec3x8 v) {
    return float8_max(float8_max(float8_abs(v.x), float8_abs(v.y)), float8_abs(v.z));
}

SIMD_INLINE Vec3x8 mask_vector(Int8 mask, Vec3x8 v) {
    return (Vec3x8){float8_mask(mask, v.x), float8_mask(mask, v.y), float8_mask(mask, v.z)};
}

SIMD_INLINE void warm_start_group(const Solver *solver, const ContactGroup *group, bool has_body_a) {
    Vec3x8 moment = vec3x8_add_scaled(vec3x8_cross(group->friction_anchor, group->friction_impulse), group->normal,
                                      group->twist_impulse);
    for (int i = 0; i < group->point_count; i++)
        moment = vec3x8_add_scaled(moment, group->points[i].moment, group->points[i].impulse);
    if (group->has_rolling)
        moment = vec3x8_add(moment, group->rolling_impulse);
    GroupState state = load_state(solver->changes, group, has_body_a);
    apply_impulse(group, has_body_a, &state,
                  vec3x8_add_scaled(group->friction_impulse, group->normal, group->warm_load), moment);
    store_state(solver, group, has_body_a, &state);
}

static void warm_start_contacts(const Solver *solver, uint32_t begin, uint32_t end) {
    for (const ContactGroup *group = solver->groups + begin; group < solver->groups + end; group++)
        warm_start_group(solver, group, group->has_body_a);
}

/* Sweeps the points twice on their own coupling matrix, which needs no body velocities and distributes a load far more
 * evenly than one sweep. Returns the largest change of speed. */
SIMD_INLINE Float8 solve_normal_rows(ContactGroup *group, bool has_body_a, GroupState *state, Int8 is_active,
                                     int count) {
    WideTwist relative = get_relative_twist(group, has_body_a, state);
    Float8 normal_speed = vec3x8_dot(group->normal, relative.linear), residuals[POINTS_PER_MANIFOLD],
           impulses[POINTS_PER_MANIFOLD];
    FOR_EACH_POINT(i, count) {
        residuals[i] = normal_speed + vec3x8_dot(group->points[i].moment, relative.angular) + group->points[i].bias;
        impulses[i] = group->points[i].impulse;
    }
#pragma GCC unroll 2
    for (int sweep = 0; sweep < (count > 1 ? 2 : 1); sweep++) {
        FOR_EACH_POINT(i, count) {
            /* A lone point is solved by the first sweep, and must get the same bits in a group of any point count. */
            Float8 change = float8_max(-group->points[i].mass * residuals[i], -impulses[i]);
            if (sweep > 0)
                change = float8_mask(group->has_several_points, change);
            impulses[i] += change;
            FOR_EACH_POINT(j, count)
            residuals[j] += group->couplings[get_coupling_index(i, j)] * change;
        }
    }
    Float8 total = {}, largest = {};
    Vec3x8 moment = {};
    FOR_EACH_POINT(i, count) {
        WidePoint *point = &group->points[i];
        Float8 change = float8_mask(is_active, impulses[i] - point->impulse);
        point->impulse += change;
        total += change;
        moment = i > 0 ? vec3x8_add_scaled(moment, point->moment, change) : vec3x8_scale(point->moment, change);
        largest = float8_max(float8_abs(change) * group->couplings[get_coupling_index(i, i)], largest);
    }
    apply_impulse(group, has_body_a, state, vec3x8_scale(group->normal, total), moment);
    return largest;
}

/* The friction step has one mass for all tangent directions. Its fixed point therefore opposes the slip exactly, which
 * a 2x2 solve followed by a clamp would not. */
SIMD_INLINE Float8 solve_friction_rows(ContactGroup *group, bool has_body_a, GroupState *state, Int8 is_active,
                                       int count) {
    WideTwist relative = get_relative_twist(group, has_body_a, state);
    Float8 load = group->points[0].impulse, twist_limit = load * group->points[0].twist_radius;
    FOR_EACH_POINT(i, count - 1) {
        load += group->points[i + 1].impulse;
        twist_limit += group->points[i + 1].impulse * group->points[i + 1].twist_radius;
    }
    Vec3x8 slip = vec3x8_reject(vec3x8_add(relative.linear, vec3x8_cross(relative.angular, group->friction_anchor)),
                                group->normal);
    Vec3x8 impulse =
        vec3x8_add_scaled(group->friction_impulse, vec3x8_add(slip, group->friction_bias), -group->friction_mass);
    impulse =
        mask_vector(is_active, vec3x8_sub(clamp_length(impulse, group->friction * load), group->friction_impulse));
    group->friction_impulse = vec3x8_add(group->friction_impulse, impulse);
    Vec3x8 moment = vec3x8_cross(group->friction_anchor, impulse);
    Float8 largest = get_max_component(impulse) * group->friction_inverse_mass;

    if (count > 1) {
        twist_limit *= group->friction;
        Float8 twist = group->twist_impulse -
                       group->twist_mass * (vec3x8_dot(group->normal, relative.angular) + group->twist_bias);
        Float8 twist_change =
            float8_mask(is_active, float8_min(float8_max(twist, -twist_limit), twist_limit) - group->twist_impulse);
        group->twist_impulse += twist_change;
        moment = vec3x8_add_scaled(moment, group->normal, twist_change);
        largest = float8_max(float8_abs(twist_change) * group->twist_speed_factor, largest);
    }
    apply_impulse(group, has_body_a, state, impulse, moment);
    if (!group->has_rolling)
        return largest;

    Vec3x8 spin = vec3x8_add(get_relative_twist(group, has_body_a, state).angular, group->rolling_bias);
    moment = clamp_length(vec3x8_add_scaled(group->rolling_impulse, spin, -group->rolling_mass),
                          group->rolling_radius * load);
    moment = mask_vector(is_active, vec3x8_sub(moment, group->rolling_impulse));
    group->rolling_impulse = vec3x8_add(group->rolling_impulse, moment);
    apply_impulse(group, has_body_a, state, (Vec3x8){}, moment);
    return float8_max(get_max_component(moment) * group->rolling_speed_factor, largest);
}

SIMD_INLINE Float8 solve_group(const Solver *solver, ContactGroup *group, bool has_body_a, Int8 is_active, int count) {
    GroupState state = load_state(solver->changes, group, has_body_a);
    Float8 residuals = solve_normal_rows(group, has_body_a, &state, is_active, count);
    if (solver->phase == PHASE_VELOCITY)
        residuals = float8_max(solve_friction_rows(group, has_body_a, &state, is_active, count), residuals);
    store_state(solver, group, has_body_a, &state);
    return residuals;
}

/* Has the islands of the lanes in the bit mask `lanes` take part in the next pass. */
SIMD_INLINE void request_passes(const Solver *solver, const ContactGroup *group, unsigned lanes) {
    if (lanes && group->has_one_island)
        lanes = 1;
    for (; lanes; lanes &= lanes - 1)
        island_request_pass(solver, group->islands[__builtin_ctz(lanes)]);
}

SIMD_INLINE Int8 get_active_lanes(const Solver *solver, const ContactGroup *group) {
    if (group->has_one_island)
        return (Int8){} - (int32_t)island_is_active(solver, group->islands[0]);
    Int8 is_active;
    FOR_EACH_LANE(lane)
    is_active[lane] = -island_is_active(solver, group->islands[lane]);
    return is_active;
}

static void solve_contacts(const Solver *solver, uint32_t begin, uint32_t end) {
    for (ContactGroup *group = solver->groups + begin; group < solver->groups + end; group++) {
        Int8 is_active = get_active_lanes(solver, group);
        if (!int8_get_mask(is_active))
            continue;
        Float8 residuals = group->has_body_a
                               ? DISPATCH_POINT_COUNT(group, solve_group, solver, group, true, is_active)
                               : DISPATCH_POINT_COUNT(group, solve_group, solver, group, false, is_active);
        group->residuals = float8_select(is_active, residuals, group->residuals);
        request_passes(solver, group, int8_get_mask(float8_less(float8_splat(solver->tolerance), residuals)));
    }
}

#endif
