/* The soft step: temporal Gauss-Seidel with soft contacts and a relax pass (Catto, "Solver2D"). Only kernels.h includes
 * this. The substep is divided into iterations. In each, the contacts push as damped springs, the bodies move, and a
 * relax pass removes the speed that the springs added and applies friction. */
#ifndef PHYSICS_SOLVER_SOFT_STEP_KERNEL_H
#define PHYSICS_SOLVER_SOFT_STEP_KERNEL_H

#include "physics/solver/contact_kernel.h"

SIMD_INLINE void solve_soft_rows(const Solver *solver, ContactGroup *group, bool has_body_a, GroupState *state,
                                 bool is_relaxing, int count) {
    const SoftStep *soft = &solver->soft_step;
    WideTwist relative = get_relative_twist(group, has_body_a, state);
    Float8 normal_speed = vec3x8_dot(group->normal, relative.linear), residuals[POINTS_PER_MANIFOLD], total = {};
    FOR_EACH_POINT(i, count)
    residuals[i] = normal_speed + vec3x8_dot(group->points[i].moment, relative.angular) + group->points[i].bias;
    Vec3x8 moment = {};
    FOR_EACH_POINT(i, count) {
        WidePoint *point = &group->points[i];
        Float8 bias = point->separation * soft->inverse_dt, change;
        if (is_relaxing) {
            change = -point->mass * (residuals[i] + float8_min(float8_max(bias, (Float8){}), point->max_bias));
        } else {
            Int8 is_rigid = float8_less((Float8){}, point->separation) | float8_less(point->max_bias, (Float8){});
            bias = float8_min(
                float8_max(float8_max(bias, point->separation * soft->bias_rate), float8_splat(-soft->max_push_speed)),
                point->max_bias);
            change = -point->mass * (residuals[i] + bias);
            change = float8_select(is_rigid, change, change * soft->mass_scale - point->impulse * soft->impulse_scale);
        }
        change = float8_max(change, -point->impulse);
        point->impulse += change;
        total += change;
        moment = vec3x8_add_scaled(moment, point->moment, change);
        FOR_EACH_POINT(j, count)
        if (j > i)
            residuals[j] += group->couplings[get_coupling_index(i, j)] * change;
    }
    apply_impulse(group, has_body_a, state, vec3x8_scale(group->normal, total), moment);
}

SIMD_INLINE void push_group(const Solver *solver, ContactGroup *group, bool has_body_a, int count) {
    GroupState state = load_state(solver->changes, group, has_body_a);
    solve_soft_rows(solver, group, has_body_a, &state, false, count);
    store_state(solver, group, has_body_a, &state);
}

SIMD_INLINE void update_separations(const Solver *solver, ContactGroup *group, bool has_body_a, int count) {
    GroupState displacements = load_state(solver->soft_step.displacements, group, has_body_a);
    WideTwist relative = get_relative_twist(group, has_body_a, &displacements);
    Float8 distance = vec3x8_dot(group->normal, relative.linear);
    FOR_EACH_POINT(i, count) {
        WidePoint *point = &group->points[i];
        point->separation = point->initial_separation + (point->bias * solver->soft_step.elapsed + distance +
                                                         vec3x8_dot(point->moment, relative.angular));
    }
}

SIMD_INLINE void relax_group(const Solver *solver, ContactGroup *group, bool has_body_a, int count) {
    update_separations(solver, group, has_body_a, count);
    GroupState state = load_state(solver->changes, group, has_body_a);
    solve_soft_rows(solver, group, has_body_a, &state, true, count);
    FOR_EACH_POINT(i, count)
    group->points[i].total_impulse += group->points[i].impulse;
    solve_friction_rows(group, has_body_a, &state, (Int8){} - 1, count);
    store_state(solver, group, has_body_a, &state);
}

static void push_contacts(const Solver *solver, uint32_t begin, uint32_t end) {
    for (ContactGroup *group = solver->groups + begin; group < solver->groups + end; group++)
        DISPATCH_GROUP(group, push_group, solver);
}

static void relax_contacts(const Solver *solver, uint32_t begin, uint32_t end) {
    for (ContactGroup *group = solver->groups + begin; group < solver->groups + end; group++)
        DISPATCH_GROUP(group, relax_group, solver);
}

/* Gravity and the warm start would add to a velocity just what the last iteration added, so this repeats that change.
 */
static void accelerate_bodies(const Solver *solver, uint32_t begin, uint32_t end) {
    const SoftStep *soft = &solver->soft_step;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t body = soft->bodies[i];
        Twist change = solver->changes[body];
        solver->changes[body] = change + (change - soft->previous_changes[i]);
        soft->previous_changes[i] = change;
    }
}

static void displace_bodies(const Solver *solver, uint32_t begin, uint32_t end) {
    const SoftStep *soft = &solver->soft_step;
    for (uint32_t i = begin; i < end; i++)
        soft->displacements[soft->bodies[i]] += solver->changes[soft->bodies[i]] * soft->dt;
}

#endif
