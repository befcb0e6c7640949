/* The order of work in a step. */
#include <string.h>

#include "base/clock.h"
#include "base/limits.h"
#include "physics/body/force_schedule.h"
#include "physics/broadphase/pair_search.h"
#include "physics/contact/contact_events.h"
#include "physics/contact/narrowphase.h"
#include "physics/joint/constraint.h"
#include "physics/mover/substep.h"
#include "physics/soft_body/soft_forces.h"
#include "physics/soft_body/solver/soft_step.h"
#include "physics/solver/continuous/continuous.h"
#include "physics/solver/integrate.h"
#include "physics/solver/solver.h"
#include "physics/state/workspace.h"
#include "physics/vehicle/substep.h"
#include "physics/world/buoyancy.h"

/* Time that is short of a whole substep by this fraction of one is rounding error. */
constexpr double TIME_TOLERANCE = 1e-6;

static void break_joints(World *world) {
    for (uint32_t i = 0; i < world->workspace->broken_joints.count; i++) {
        Constraint *constraint = world_get_constraint(world, world->workspace->broken_joints.items[i]);
        events_add(world, &(Event){.type = EVENT_CONSTRAINT_BROKEN,
                                   .a = constraint->entity.id,
                                   .impulse = constraint_get_applied_impulse(constraint)});
        constraint_destroy(constraint);
    }
}

/* The soft bodies run their small steps while the rigid solver can still respond to them. */
static void solve_constraints(World *world, SoftSolver *soft) {
    Solver rigid;
    StiffSets sets;
    bool has_rigid_bodies = solver_begin(&rigid, world, &sets);
    soft_solver_solve(soft, has_rigid_bodies ? &rigid : nullptr);
    if (has_rigid_bodies) {
        solver_finish(&rigid, &sets);
        store_proxy_motions(soft);
    }
    soft->rigid = nullptr;
}

/* Reading the clock would double the cost of a substep in which nothing moves. */
static int64_t start_stages(const World *world) {
    return world->lists[LIST_AWAKE].count || world->first_soft_body ? get_nanoseconds() : 0;
}

static void end_stage(const World *world, Stage stage, int64_t *start) {
    if (!*start)
        return;
    int64_t now = get_nanoseconds();
    world->workspace->stage_nanoseconds[stage] += now - *start;
    *start = now;
}

static void step_bodies(World *world) {
    int64_t start = start_stages(world);
    SoftSolver soft = soft_solver_begin(world);
    predict_kinematic_motions(world);
    buoyancy_wake_bodies(world);
    broadphase_update_pairs(world, world->lists[LIST_DIRTY].items, world->lists[LIST_DIRTY].count);
    buoyancy_wake_bodies(world);
    wake_bodies_in_kinematic_paths(world);
    end_stage(world, STAGE_BROAD_PHASE, &start);
    vehicles_find_ground(world);
    narrowphase_update(world);
    end_stage(world, STAGE_NARROW_PHASE, &start);
    buoyancy_begin_solve(world);
    vehicles_prepare_wheels(world);
    solve_constraints(world, &soft);
    vehicles_finish_wheels(world);
    buoyancy_end_solve(world);
    end_stage(world, STAGE_SOLVER, &start);
    report_contact_events(world);
    end_stage(world, STAGE_EVENTS, &start);
    if (world->workspace->body_count) {
        sweep_fast_bodies(world);
        end_stage(world, STAGE_CONTINUOUS, &start);
        integrate_positions(world);
        if (world->trigger_count)
            narrowphase_update_sensors(world);
        break_joints(world);
        soft_solver_vote_on_sleep(&soft);
        update_sleep(world);
    } else {
        soft_solver_vote_on_sleep(&soft);
    }
    soft_solver_update_sleep(&soft);
    end_stage(world, STAGE_INTEGRATION, &start);
}

static void run_substep(World *world, double dt) {
    movers_before_substep(world, dt);
    step_bodies(world);
    movers_after_substep(world, dt);
    world->substep_count++;
}

static void run_substep_by_policy(World *world, double dt) {
    Workspace *workspace = world->workspace;
    ThreadPool *thread_pool = workspace->thread_pool;
    int64_t start = thread_pool ? start_stages(world) : 0;
    if (start && !worker_policy_uses_workers(&workspace->worker_policy))
        workspace->thread_pool = nullptr;
    run_substep(world, dt);
    workspace->thread_pool = thread_pool;
    if (start)
        worker_policy_record(&workspace->worker_policy, get_nanoseconds() - start, workspace->workers.count);
}

/* Takes whole substeps out of the time that is due. */
static bool take_substeps(World *world, double dt, uint32_t *substeps, Error *error) {
    const WorldDef *settings = &world->settings;
    double due = world->remainder + dt, count = floor(due / settings->time_step + TIME_TOLERANCE);
    double remainder = due - count * settings->time_step;
    if (settings->max_substeps && count > settings->max_substeps) {
        count = settings->max_substeps;
        remainder = 0;
    }
    if (count > MAX_SUBSTEPS)
        return fail(error, "dt = %g would take %g substeps, and one call runs at most %d", dt, count, MAX_SUBSTEPS);
    world->remainder = remainder > TIME_TOLERANCE * settings->time_step ? remainder : 0;
    *substeps = (uint32_t)count;
    return true;
}

bool world_begin_step(World *world, double dt, StepPlan *plan, Error *error) {
    *plan = (StepPlan){.dt = dt, .first_fraction = 1 - world->remainder / world->settings.time_step};
    if (!forces_reserve(world))
        return fail_memory(error);
    if (!take_substeps(world, dt, &plan->substep_count, error))
        return false;
    events_open(world);
    memset(world->workspace->stage_nanoseconds, 0, sizeof world->workspace->stage_nanoseconds);
    world->out_of_memory = false;
    if (dt > 0) {
        forces_begin_step(world);
        soft_forces_begin_step(world);
    }
    return true;
}

void world_begin_substep(World *world, const StepPlan *plan) {
    double fraction = plan->finished_count == 0 ? plan->first_fraction : 1;
    forces_begin_substep(world, fraction);
    soft_forces_begin_substep(world, fraction);
    world->is_substep_pending = true;
}

void world_run_substep(World *world, StepPlan *plan, const StepHooks *hooks) {
    world->hooks = hooks;
    world->is_substep_pending = false;
    world->stepping = true;
    run_substep_by_policy(world, world->settings.time_step);
    forces_end_substep(world);
    soft_forces_end_substep(world);
    world->stepping = false;
    world->hooks = nullptr;
    plan->finished_count++;
}

bool world_end_step(World *world, const StepPlan *plan, Error *error) {
    if (plan->dt > 0) {
        double unsimulated_time = plan->substep_count ? world->remainder : plan->dt;
        forces_end_step(world, unsimulated_time);
        soft_forces_end_step(world, unsimulated_time);
    }
    events_publish(world);
    return !world->out_of_memory || fail_memory(error);
}
