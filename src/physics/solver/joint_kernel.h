/* Gauss-Seidel on the joints of an island, with each row as one vector. Only kernels.h includes this. */
#ifndef PHYSICS_SOLVER_JOINT_KERNEL_H
#define PHYSICS_SOLVER_JOINT_KERNEL_H

#include "physics/solver/solver_data.h"

SIMD_INLINE void store_joint_changes(const Solver *solver, const SolverJoint *joint, Twist a, Twist b) {
    if (joint->bodies[0])
        solver->changes[joint->bodies[0]] = a;
    if (joint->bodies[1])
        solver->changes[joint->bodies[1]] = b;
}

static void warm_start_joints(const Solver *solver, uint32_t begin, uint32_t end) {
    const JointIsland *last = &solver->joint_islands[end - 1];
    for (uint32_t i = solver->joint_islands[begin].first_joint; i < last->first_joint + last->joint_count; i++) {
        const SolverJoint *joint = &solver->joints[i];
        Twist a = solver->changes[joint->bodies[0]], b = solver->changes[joint->bodies[1]];
        for (const SolverRow *row = joint->rows; row < joint->rows + joint->row_count; row++) {
            a += row->responses[0] * row->impulse;
            b += row->responses[1] * row->impulse;
        }
        store_joint_changes(solver, joint, a, b);
    }
}

/* Solves `row` for the velocity changes `seen_a` and `seen_b`, and returns the change of its impulse. */
SIMD_INLINE float solve_row(SolverRow *row, Twist seen_a, Twist seen_b, float *squared_residual) {
    float residual = float8_sum(row->jacobians[0] * seen_a + row->jacobians[1] * seen_b) +
                     (row->bias + row->compliance * row->impulse);
    float impulse = row->impulse - row->mass * residual;
    impulse = impulse > row->lower ? impulse : row->lower;
    impulse = impulse < row->upper ? impulse : row->upper;
    float change = impulse - row->impulse, squared = change * change * row->inverse_mass;
    row->impulse = impulse;
    *squared_residual = squared > *squared_residual ? squared : *squared_residual;
    return change;
}

/* The equality rows are orthogonal to all other rows, so they can be solved for the same velocities, independently. */
SIMD_INLINE void solve_joint(const Solver *solver, SolverJoint *joint) {
    Twist a = solver->changes[joint->bodies[0]], b = solver->changes[joint->bodies[1]];
    Twist seen_a = a + joint->curvature, seen_b = b;
    float squared_residual = 0;
    for (uint32_t i = 0; i < joint->row_count; i++) {
        SolverRow *row = &joint->rows[i];
        float change = solve_row(row, seen_a, seen_b, &squared_residual);
        Twist change_a = row->responses[0] * change, change_b = row->responses[1] * change;
        a += change_a;
        b += change_b;
        if (i >= joint->equality_count) {
            seen_a += change_a;
            seen_b += change_b;
        }
    }
    joint->residual = sqrtf(squared_residual);
    store_joint_changes(solver, joint, a, b);
}

static void solve_joints(const Solver *solver, uint32_t begin, uint32_t end) {
    for (const JointIsland *island = solver->joint_islands + begin; island < solver->joint_islands + end; island++) {
        if (!island_is_active(solver, island->island))
            continue;
        bool has_converged = true;
        for (uint32_t i = 0; i < island->joint_count; i++) {
            SolverJoint *joint = &solver->joints[island->first_joint + i];
            solve_joint(solver, joint);
            has_converged &= joint->residual <= solver->tolerance;
        }
        if (!has_converged)
            island_request_pass(solver, island->island);
    }
}

#endif
