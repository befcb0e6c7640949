/* Runs the soft step on the dense islands. Its kernels are in soft_step_kernel.h. */
#include <string.h>

#include "physics/solver/stages.h"

/* The contact frequency, as a fraction of the rate of iterations. A higher one jitters. */
constexpr double FREQUENCY_FRACTION = 0.14;
constexpr double DAMPING_RATIO = 7.5;

/* In metres a second. */
constexpr double MAX_PUSH_SPEED = 3;

bool prepare_soft_step(Solver *solver) {
    SoftStep *soft = &solver->soft_step;
    soft->iteration_count = 1 + (solver->world->settings.solver_iterations + 2) / 4;
    double dt = solver->dt / soft->iteration_count, angle = 2 * PI * FREQUENCY_FRACTION;
    double damping = 2 * DAMPING_RATIO + angle, gain = angle * damping;
    soft->dt = (float)dt;
    soft->inverse_dt = (float)(1 / dt);
    soft->bias_rate = (float)(angle / damping / dt);
    soft->mass_scale = (float)(gain / (1 + gain));
    soft->impulse_scale = (float)(1 / (1 + gain));
    soft->sag = (float)(dt / (angle * angle) / soft->iteration_count);
    soft->max_push_speed = (float)(MAX_PUSH_SPEED * solver->world->metre);

    if (solver->layouts[REGIME_SOFT].end == solver->layouts[REGIME_RIGID].end)
        return true;
    Arena *arena = &solver->world->workspace->arena;
    soft->bodies = arena_allocate(arena, uint32_t, solver->body_count);
    soft->previous_changes = arena_allocate(arena, Twist, solver->body_count);
    soft->displacements = arena_allocate(arena, Twist, solver->body_count);
    if (!soft->bodies || !soft->previous_changes || !soft->displacements)
        return false;
    memset(soft->displacements, 0, solver->body_count * sizeof(Twist));

    /* The velocities already include a whole substep of acceleration, which the iterations are to add in parts. */
    for (uint32_t body = 1; body < solver->body_count; body++) {
        if (solver->summaries[body].regime != REGIME_SOFT)
            continue;
        Twist initial = solver->bodies[body].forced_change * -1;
        solver->changes[body] = initial * (1 - 1.0F / (float)soft->iteration_count);
        soft->previous_changes[soft->body_count] = initial;
        soft->bodies[soft->body_count++] = body;
    }
    return true;
}

void run_soft_step(Solver *solver) {
    SoftStep *soft = &solver->soft_step;
    const SolverKernels *kernels = solver->kernels;
    if (!soft->body_count)
        return;
    run_by_color(solver, REGIME_SOFT, kernels->warm_start_contacts);
    for (uint32_t iteration = 0; iteration < soft->iteration_count; iteration++) {
        if (iteration > 0)
            run_kernel(solver, kernels->accelerate_bodies, 0, soft->body_count, SOFT_BODIES_PER_BLOCK);
        run_by_color(solver, REGIME_SOFT, kernels->push_contacts);
        run_kernel(solver, kernels->displace_bodies, 0, soft->body_count, SOFT_BODIES_PER_BLOCK);
        soft->elapsed += soft->dt;
        run_by_color(solver, REGIME_SOFT, kernels->relax_contacts);
    }
}
