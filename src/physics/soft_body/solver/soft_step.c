#include "physics/soft_body/solver/soft_step.h"

/* For each of the world's solver_iterations. */
constexpr double STEPS_PER_SECOND = 96;
constexpr double MAX_STEPS = 6.4;

/* A body of this many nodes divides its own batches among the workers. Smaller bodies run in parallel with each other,
 * if a stage has MIN_PARALLEL_NODES in total. */
constexpr uint32_t MIN_LARGE_BODY_NODES = 2048;
constexpr uint32_t MIN_PARALLEL_NODES = 256;

constexpr int MAX_DEFLECTION_ROUNDS = 2;

typedef void BodyStage(const SoftSolver *solver, BodySolver *body, ThreadPool *pool);

typedef struct StageCall {
    const SoftSolver *solver;
    BodyStage *stage;
} StageCall;

static bool is_large(const BodySolver *body) {
    return body->mesh->node_count >= MIN_LARGE_BODY_NODES && body->mesh->kind != SOFT_ROD;
}

static void run_on_small_bodies(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const StageCall *call = context;
    for (uint32_t i = begin; i < end; i++)
        if (!is_large(call->solver->bodies[i]))
            call->stage(call->solver, call->solver->bodies[i], nullptr);
}

/* `stage` may write only to its own body. */
static void run_stage(const SoftSolver *solver, BodyStage *stage) {
    ThreadPool *pool = solver->world->workspace->thread_pool;
    uint64_t node_count = 1;
    for (uint32_t i = 0; i < solver->body_count; i++) {
        if (is_large(solver->bodies[i]))
            stage(solver, solver->bodies[i], pool);
        else
            node_count += solver->bodies[i]->mesh->node_count;
    }
    uint32_t block_size = 1 + (uint32_t)((uint64_t)solver->body_count * MIN_PARALLEL_NODES / 2 / node_count);
    parallel_for(pool, solver->body_count, block_size, run_on_small_bodies, &(StageCall){solver, stage});
}

static void check_bounds(const SoftSolver *solver, BodySolver *body) {
    if (solver->step == 1 || solver->step > body->last_valid_step || !solver->kernels->is_inside_bounds(body) ||
        has_collider_escaped(solver, body)) {
        update_node_bounds(solver, body);
        body->needs_search = true;
    }
}

static void advance_body(const SoftSolver *solver, BodySolver *body, ThreadPool *pool) {
    solve_elasticity(solver, body, pool);
    check_bounds(solver, body);
}

static void solve_immovable_contacts(const SoftSolver *solver, BodySolver *body, ThreadPool *) {
    body->needs_search = solve_rigid_contacts(solver, body, body->dynamic_collider_count, body->colliders.count) &&
                         !solver->kernels->is_inside_bounds(body);
}

/* A contact can deflect a fast node out of its bounds, towards shapes that have no pair with it yet. */
static void solve_deflected_bodies(SoftSolver *solver) {
    for (uint32_t i = 0; i < solver->body_count; i++) {
        BodySolver *body = solver->bodies[i];
        for (int round = 0; round < MAX_DEFLECTION_ROUNDS && body->needs_search; round++) {
            update_node_bounds(solver, body);
            find_rigid_pairs(solver, body);
            solve_immovable_contacts(solver, body, nullptr);
        }
    }
}

static void store_body(const SoftSolver *solver, BodySolver *body, ThreadPool *) {
    body_solver_store(solver, body);
}

/* The constraints that act on more than one body, serially. */
static void solve_couplings(SoftSolver *solver) {
    for (uint32_t i = 0; i < solver->body_count; i++) {
        BodySolver *body = solver->bodies[i];
        if (body->needs_search)
            find_rigid_pairs(solver, body);
        solve_coupled_anchors(solver, body);
        solve_rigid_contacts(solver, body, 0, body->dynamic_collider_count);
    }
    if (solver->step == 1)
        find_soft_neighbours(solver);
    update_soft_pairs(solver);
    for (uint32_t i = 0; i < solver->body_count; i++)
        solve_soft_contacts(solver, solver->bodies[i]);
    for (uint32_t i = 0; i < solver->body_count; i++) {
        BodySolver *body = solver->bodies[i];
        bool has_moved = body->dynamic_collider_count || body->has_soft_contacts || body->anchors.count;
        if (has_moved && !solver->kernels->is_inside_bounds(body)) {
            update_node_bounds(solver, body);
            find_rigid_pairs(solver, body);
        }
    }
}

static void report_memory_failure(World *world, BodySolver *body) {
    world->out_of_memory |= body->out_of_memory;
    body->out_of_memory = false;
}

SoftSolver soft_solver_begin(World *world) {
    SoftSolver solver = {.world = world, .kernels = can_use_avx2() ? &AVX2_SOFT_KERNELS : &BASELINE_SOFT_KERNELS};
    if (!world->first_soft_body)
        return solver;
    double dt = world->settings.time_step, iterations = world->settings.solver_iterations;
    solver.step_count = (uint32_t)max_double(ceil(min_double(dt * STEPS_PER_SECOND, MAX_STEPS) * iterations - 1e-6), 1);
    solver.step_time = dt / solver.step_count;
    list_fast_objects(&solver);
    wake_disturbed_bodies(&solver);
    RigidProxy static_proxy = make_proxy(0);
    solver.proxies = &static_proxy;
    for (SoftBody *body = world_get_first_soft_body(world); body; body = soft_body_get_next(body))
        if (body->is_awake)
            wake_touched_objects(&solver, body->model->solver);
    solver.proxies = nullptr;
    return solver;
}

static bool list_awake_bodies(SoftSolver *solver) {
    World *world = solver->world;
    uint32_t count = 0;
    for (SoftBody *body = world_get_first_soft_body(world); body; body = soft_body_get_next(body))
        count += body->is_awake;
    if (!solver->rigid)
        arena_reset(&world->workspace->arena);
    solver->bodies = allocate_proxies(solver) ? arena_allocate(&world->workspace->arena, BodySolver *, count) : nullptr;
    for (SoftBody *body = world_get_first_soft_body(world); body; body = soft_body_get_next(body)) {
        body->model->solver->is_loaded = false;
        report_memory_failure(world, body->model->solver);
        if (!body->is_awake || !solver->bodies)
            continue;
        entity_mark_modified_unlogged(&body->entity);
        body->model->solver->index = solver->body_count;
        solver->bodies[solver->body_count++] = body->model->solver;
    }
    return solver->bodies != nullptr;
}

void soft_solver_solve(SoftSolver *solver, Solver *rigid) {
    World *world = solver->world;
    if (!world->first_soft_body)
        return;
    solver->rigid = rigid;
    if (rigid) {
        list_fast_objects(solver);
        wake_disturbed_bodies(solver);
    }
    world->out_of_memory |= !list_awake_bodies(solver);
    if (!solver->bodies || !solver->body_count)
        return;
    for (uint32_t i = 0; i < solver->body_count; i++)
        prepare_anchors(solver, solver->bodies[i]);
    run_stage(solver, prepare_elasticity);
    while (solver->step < solver->step_count) {
        solver->step++;
        advance_proxies(solver);
        run_stage(solver, advance_body);
        solve_couplings(solver);
        run_stage(solver, solve_immovable_contacts);
        solve_deflected_bodies(solver);
        solve_proxy_impulses(solver);
    }
    run_stage(solver, store_body);
    for (uint32_t i = 0; i < solver->body_count; i++)
        report_memory_failure(world, solver->bodies[i]);
}
