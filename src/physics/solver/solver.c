#include "physics/solver/solver.h"

#include "physics/joint/constraint.h"
#include "physics/solver/stages.h"
#include "physics/solver/wheel_solver.h"
#include "physics/state/sleep.h"

/* In metres a second. */
constexpr double SPEED_TOLERANCE = 2e-5;

/* A direct solve fixes the friction limits and the curvatures, so it alternates with passes that update them. */
constexpr int MAX_DIRECT_ROUNDS = 3;
constexpr uint32_t PASSES_PER_ROUND = 2;

/* The curvatures and gyroscopic terms are evaluated again in these passes, before the contacts have made the
 * velocities inconsistent with the joints. */
constexpr uint32_t NONLINEAR_PASSES = 1U << 0 | 1U << 2;

static void run_on_groups(const Solver *solver, SolverKernel *kernel) {
    run_kernel(solver, kernel, 0, solver->group_count, GROUPS_PER_BLOCK);
}

static void run_on_bodies(Solver *solver, RangeTask *task) {
    parallel_for(solver->world->workspace->thread_pool, solver->body_count - 1, BODIES_PER_BLOCK, task, solver);
}

/* Runs up to `count` passes, on the islands that have not converged. Then makes every island inactive. */
static void run_passes(Solver *solver, uint32_t count, uint32_t nonlinear_passes) {
    uint32_t end = solver->pass + count;
    for (; solver->pass < end && island_is_active(solver, 0); solver->pass++, nonlinear_passes >>= 1) {
        run_on_joints(solver, solver->kernels->solve_joints);
        if (nonlinear_passes & 1)
            run_on_joints(solver, update_nonlinear_terms);
        solve_wheels(solver);
        run_by_color(solver, REGIME_RIGID, solver->kernels->solve_contacts);
    }
    solver->pass = end + 1;
}

typedef struct DirectCall {
    const Solver *solver;
    const StiffSets *sets;
} DirectCall;

static void solve_stiff_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const DirectCall *call = context;
    for (uint32_t i = begin; i < end; i++)
        if (island_is_active(call->solver, stiff_set_get_island(call->solver, call->sets, i)))
            solve_stiff_set(call->solver, call->sets, i, &call->solver->world->workspace->workers.items[worker]);
}

static void solve_stiff_sets(const Solver *solver, const StiffSets *sets) {
    world_run_parallel(solver->world, sets->count, 1, solve_stiff_range, &(DirectCall){solver, sets});
}

/* Leaves the sets of the first round in `first_sets`. */
static void solve_velocities(Solver *solver, StiffSets *first_sets) {
    run_on_groups(solver, solver->kernels->prepare_contacts);
    run_soft_step(solver);
    run_on_joints(solver, prepare_joints);
    run_on_joints(solver, solver->kernels->warm_start_joints);
    prepare_wheels(solver);
    run_by_color(solver, REGIME_RIGID, solver->kernels->warm_start_contacts);
    run_passes(solver, solver->world->settings.solver_iterations, NONLINEAR_PASSES);
    for (int round = 0; round < MAX_DIRECT_ROUNDS; round++) {
        StiffSets sets;
        solver->world->out_of_memory |= !find_stiff_sets(solver, round == 0, &sets);
        if (!sets.count)
            return;
        *first_sets = round == 0 ? sets : *first_sets;
        for (uint32_t i = 0; i < sets.count; i++)
            island_request_pass(solver, stiff_set_get_island(solver, &sets, i));
        solver->pass++;
        solve_stiff_sets(solver, &sets);
        run_passes(solver, PASSES_PER_ROUND, round == 0);
    }
}

/* Position correction has velocities of its own, the split impulse, which move the bodies but leave no speed behind. */
static void solve_positions(Solver *solver, const StiffSets *sets) {
    solver->phase = PHASE_POSITION;
    solver->pass++;
    if (!island_is_active(solver, 0))
        return;
    solve_stiff_sets(solver, sets);
    run_passes(solver, (2 * solver->world->settings.solver_iterations + 4) / 5, 0);
    run_on_bodies(solver, store_pushes);
}

/* Keeps awake what a motor moves, however slowly, and breaks the joints that have reached their breaking impulse. */
static void finish_joints(const Solver *solver) {
    World *world = solver->world;
    for (const SolverJoint *joint = solver->joints; joint < solver->joints + solver->joint_count; joint++) {
        Constraint *constraint = joint->constraint;
        entity_mark_modified(&constraint->entity);
        if (joint->is_driving)
            object_wake(world_get_body(world, joint->bodies[!joint->bodies[0]]));
        if (!(vec3_length_squared(constraint->linear_impulse) + vec3_length_squared(constraint->angular_impulse) <
              HUGE_VAL))
            constraint_reset_warm_start(constraint);
        /* The rows stop at the threshold, so rounding must not hide that they have reached it. */
        if (constraint->settings.breaking_impulse < HUGE_VAL &&
            constraint_get_applied_impulse(constraint) >= constraint->settings.breaking_impulse * (1 - 1e-5))
            (void)workspace_push(world, broken_joints, constraint->entity.id.index);
    }
}

static bool allocate_bodies(Solver *solver) {
    Workspace *workspace = solver->world->workspace;
    Arena *arena = &workspace->arena;
    uint32_t count = solver->body_count;
    solver->bodies = arena_allocate(arena, SolverBody, count);
    solver->contact_bodies = arena_allocate(arena, ContactBody, count);
    solver->changes = arena_allocate(arena, Twist, count);
    solver->summaries = arena_allocate(arena, IslandSummary, count);
    solver->last_passes = arena_allocate(arena, _Atomic uint32_t, count);
    solver->islands = workspace->islands = arena_allocate(arena, uint32_t, count);
    workspace->motions = arena_allocate(arena, Motion, count);
    workspace->sleep_votes = arena_allocate(arena, SleepVote, count);
    workspace->island_types = arena_allocate(arena, IslandType, count);
    if (!solver->bodies || !solver->contact_bodies || !solver->changes || !solver->summaries || !solver->last_passes ||
        !solver->islands || !workspace->motions || !workspace->sleep_votes || !workspace->island_types)
        return false;
    solver->bodies[0] = (SolverBody){};
    solver->contact_bodies[0] = (ContactBody){};
    solver->changes[0] = (Twist){};
    for (uint32_t i = 0; i < count; i++)
        atomic_init(&solver->last_passes[i], 0);
    return true;
}

static bool prepare_solver(Solver *solver) {
    if (!allocate_bodies(solver))
        return false;
    run_on_bodies(solver, prepare_bodies);
    return build_constraint_graph(solver) && lay_out_wheels(solver) && compute_bounce_speeds(solver) &&
           prepare_soft_step(solver);
}

bool solver_begin(Solver *solver, World *world, StiffSets *sets) {
    Workspace *workspace = world->workspace;
    workspace->body_count = workspace->island_count = workspace->broken_joints.count = 0;
    if (!world->lists[LIST_AWAKE].count)
        return false;
    arena_reset(&workspace->arena);
    *solver = (Solver){.world = world,
                       .kernels = can_use_avx2() ? &AVX2_KERNELS : &BASELINE_KERNELS,
                       .dt = world->settings.time_step,
                       .inverse_weight = (float)(1 / (max_double(vec3_length(world->settings.gravity), world->metre) *
                                                      world->settings.time_step)),
                       .tolerance = (float)(SPEED_TOLERANCE * world->metre),
                       .body_count = world->lists[LIST_AWAKE].count + 1};
    if (!prepare_solver(solver)) {
        world->out_of_memory = true;
        return false;
    }
    *sets = (StiffSets){};
    if (solver->group_count || solver->joint_count || solver->wheel_island_count)
        solve_velocities(solver, sets);
    return true;
}

void solver_run_requested_passes(Solver *solver, uint32_t count) {
    solver->pass++;
    run_passes(solver, count, 0);
}

void solver_finish(Solver *solver, const StiffSets *sets) {
    run_on_groups(solver, solver->kernels->store_contacts);
    run_on_joints(solver, store_joints);
    store_wheels(solver);
    run_on_bodies(solver, store_velocities);
    solve_positions(solver, sets);
    finish_joints(solver);
    solver->world->workspace->body_count = solver->body_count;
}
