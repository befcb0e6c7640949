/* Chooses where a direct solve is needed. Loads are measured in multiples of the weight of the lighter body. */
#include <string.h>

#include "base/union_find.h"
#include "physics/solver/direct_solver.h"
#include "physics/solver/stages.h"
#include "physics/state/contact_store.h"

/* A pass removes about 1 / load^2 of the error. An edge needs a direct solve if the error that its residual implies
 * exceeds MAX_ERROR, in multiples of the speed that gravity adds in a substep, and its load is heavy or steady. */
constexpr float MAX_ERROR = 0.1F;

/* A steady load is at least this, and has changed by less than MAX_LOAD_CHANGE of itself since the last substep. */
constexpr float MIN_STEADY_LOAD = 6;
constexpr float MAX_LOAD_CHANGE = 0.2F;

/* An island with this ratio between its masses may have a far heavier body behind any joint. A ragdoll's is lower. */
constexpr float HIGH_ISLAND_MASS_RATIO = 25;

/* A stiff set extends along the contacts that carry this load, or HEAVY_LOAD in a dense island. */
constexpr float MIN_CARRIED_LOAD = 1.5F;

typedef struct Selection {
    const Solver *solver;
    float noise;          /* added to each residual */
    uint32_t *parents;    /* by body index */
    bool *is_stiff;       /* by body index; then by root */
    bool *has_stiff_body; /* by island */
} Selection;

typedef struct EdgeLoad {
    uint32_t bodies[2];
    float load, last_load, residual;
    bool is_joint;
} EdgeLoad;

static bool island_has_high_mass_ratio(const IslandSummary *summary) {
    return summary->max_inverse_mass > HIGH_ISLAND_MASS_RATIO * summary->min_inverse_mass;
}

static float get_contact_load(const Solver *solver, const ContactGroup *group, int lane) {
    float sum = 0;
    for (int i = 0; i < group->point_count; i++)
        sum += group->points[i].impulse[lane];
    return sum * solver->inverse_weight;
}

/* An impact gives a high load too, and needs no direct solve unless a far heavier body may be behind it. The joints
 * of a loose figure, such as a ragdoll, reach moderate loads all the time and tolerate their error. */
static bool needs_direct_solve(const IslandSummary *island, const EdgeLoad *edge, bool has_heavy_body) {
    bool is_steady = fabsf(edge->load - edge->last_load) < MAX_LOAD_CHANGE * edge->load;
    if (island_is_dense(island) && !edge->is_joint)
        return has_heavy_body && is_steady && edge->load > 2 * HEAVY_LOAD;
    return (has_heavy_body || is_steady) && (!island->has_joints || island->is_anchored || edge->load > HEAVY_LOAD);
}

static bool mark_if_stiff(const Selection *selection, const EdgeLoad *edge, bool has_heavy_body) {
    const Solver *solver = selection->solver;
    uint32_t island = solver->islands[edge->bodies[1]];
    float error = (edge->residual + selection->noise) * solver->inverse_weight * edge->load * edge->load;
    if (!(error > MAX_ERROR) || !needs_direct_solve(&solver->summaries[island], edge, has_heavy_body))
        return false;
    selection->is_stiff[edge->bodies[1]] = selection->has_stiff_body[island] = true;
    return true;
}

static bool mark_contact_if_stiff(const Selection *selection, const ContactGroup *group, int lane) {
    const Solver *solver = selection->solver;
    EdgeLoad edge = {{group->bodies[0][lane], group->bodies[1][lane]},
                     get_contact_load(solver, group, lane),
                     group->warm_load[lane] * solver->inverse_weight,
                     group->residuals[lane],
                     false};
    if (edge.load <= MIN_STEADY_LOAD || !edge.bodies[0] || !edge.bodies[1])
        return false;
    return mark_if_stiff(selection, &edge, have_high_mass_ratio(solver, edge.bodies[0], edge.bodies[1]));
}

static bool mark_joint_if_stiff(const Selection *selection, const SolverJoint *joint) {
    const Solver *solver = selection->solver;
    EdgeLoad edge = {{joint->bodies[0], joint->bodies[1]},
                     (float)vec3_length(joint_get_linear_impulse(joint)) * solver->inverse_weight,
                     0,
                     joint->residual,
                     true};
    if (edge.load <= MIN_STEADY_LOAD || !edge.bodies[0] || !edge.bodies[1])
        return false;
    edge.last_load = (float)(vec3_length(joint->constraint->linear_impulse) * joint->constraint->warm_start_fraction *
                             joint->mass_scale) *
                     solver->inverse_weight;
    return mark_if_stiff(selection, &edge,
                         island_has_high_mass_ratio(&solver->summaries[solver->islands[edge.bodies[0]]]));
}

static bool mark_stiff_bodies(const Selection *selection) {
    const Solver *solver = selection->solver;
    bool has_any = false;
    for (const ContactGroup *group = solver->groups; group < solver->groups + solver->layouts[REGIME_RIGID].end;
         group++)
        for (int lane = 0; lane < LANE_COUNT && group->has_body_a; lane++)
            has_any |= mark_contact_if_stiff(selection, group, lane);
    for (const SolverJoint *joint = solver->joints; joint < solver->joints + solver->joint_count; joint++)
        has_any |= mark_joint_if_stiff(selection, joint);
    return has_any;
}

static bool extends_set(const Selection *selection, const ContactGroup *group, int lane) {
    const Solver *solver = selection->solver;
    uint32_t island = group->islands[lane];
    return selection->has_stiff_body[island] && group->bodies[0][lane] && group->bodies[1][lane] &&
           get_contact_load(solver, group, lane) >
               (island_is_dense(&solver->summaries[island]) ? HEAVY_LOAD : MIN_CARRIED_LOAD);
}

/* Extends `is_stiff` to all bodies that joints and loaded contacts connect to a stiff one. */
static void extend_stiff_bodies(const Selection *selection) {
    const Solver *solver = selection->solver;
    init_sets(selection->parents, solver->body_count);
    for (const ContactGroup *group = solver->groups; group < solver->groups + solver->layouts[REGIME_RIGID].end;
         group++)
        for (int lane = 0; lane < LANE_COUNT && group->has_body_a; lane++)
            if (extends_set(selection, group, lane))
                unite_sets(selection->parents, group->bodies[0][lane], group->bodies[1][lane]);
    for (const SolverJoint *joint = solver->joints; joint < solver->joints + solver->joint_count; joint++)
        if (joint->bodies[0] && joint->bodies[1])
            unite_sets(selection->parents, joint->bodies[0], joint->bodies[1]);
    flatten_sets(selection->parents, solver->body_count);
    for (uint32_t body = 1; body < solver->body_count; body++)
        selection->is_stiff[selection->parents[body]] |= selection->is_stiff[body];
    for (uint32_t body = 1; body < solver->body_count; body++)
        selection->is_stiff[body] = selection->is_stiff[selection->parents[body]];
}

/* An edge of a stiff body joins its set, and takes its other body along as if that were free. */
static bool collect_edge(const Selection *selection, uint32_t a, uint32_t b, uint64_t order, SortItem item) {
    if (a && b)
        unite_sets(selection->parents, a, b);
    item.major = a ? a : b;
    item.minor = order;
    return workspace_push(selection->solver->world, items, item);
}

static bool collect_edges(const Selection *selection) {
    const Solver *solver = selection->solver;
    const bool *is_stiff = selection->is_stiff;
    solver->world->workspace->items.count = 0;
    for (uint32_t i = 0; i < solver->joint_count; i++) {
        const SolverJoint *joint = &solver->joints[i];
        if ((is_stiff[joint->bodies[0]] || is_stiff[joint->bodies[1]]) &&
            !collect_edge(selection, joint->bodies[0], joint->bodies[1], joint->constraint->entity.serial,
                          (SortItem){.values = {i, 1}}))
            return false;
    }
    for (uint32_t i = 0; i < solver->layouts[REGIME_RIGID].end * LANE_COUNT; i++) {
        const ContactGroup *group = &solver->groups[i / LANE_COUNT];
        uint32_t a = group->bodies[0][i % LANE_COUNT], b = group->bodies[1][i % LANE_COUNT];
        if (!is_stiff[a] && !is_stiff[b])
            continue;
        bool is_outer = a && b && is_stiff[a] != is_stiff[b];
        uint64_t order = UINT64_C(1) << 63 | world_get_manifold(solver->world, solver->edges[i].manifold)->serial;
        if ((!is_outer || get_contact_load(solver, group, (int)(i % LANE_COUNT)) > 0) &&
            !collect_edge(selection, a, b, order, (SortItem){.values = {i, 0}}))
            return false;
    }
    return true;
}

static bool split_into_sets(const Selection *selection, StiffSets *sets) {
    const Solver *solver = selection->solver;
    Workspace *workspace = solver->world->workspace;
    uint32_t count = workspace->items.count;
    SortItem *items = arena_allocate(&workspace->arena, SortItem, count);
    sets->starts = arena_allocate(&workspace->arena, uint32_t, count + 1);
    if (!items || !sets->starts)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        items[i] = workspace->items.items[i];
        items[i].major = find_root(selection->parents, (uint32_t)items[i].major);
    }
    sort_items(items, count);
    for (uint32_t i = 0; i < count; i++)
        if (i == 0 || items[i].major != items[i - 1].major)
            sets->starts[sets->count++] = i;
    sets->starts[sets->count] = count;
    sets->items = items;
    sets->nodes = selection->parents;
    memset(sets->nodes, 0, solver->body_count * sizeof *sets->nodes);
    return true;
}

bool find_stiff_sets(const Solver *solver, bool is_first_round, StiffSets *sets) {
    const World *world = solver->world;
    *sets = (StiffSets){};
    if (world->workspace->island_count + 1 >= solver->body_count)
        return true;
    Selection selection = {.solver = solver,
                           .noise = is_first_round ? solver->tolerance : -solver->tolerance,
                           .parents = arena_allocate(&world->workspace->arena, uint32_t, solver->body_count),
                           .is_stiff = arena_allocate(&world->workspace->arena, bool, 2 * solver->body_count)};
    if (!selection.parents || !selection.is_stiff)
        return false;
    memset(selection.is_stiff, 0, 2 * solver->body_count * sizeof(bool));
    selection.has_stiff_body = selection.is_stiff + solver->body_count;
    if (!mark_stiff_bodies(&selection))
        return true;
    extend_stiff_bodies(&selection);
    return collect_edges(&selection) && split_into_sets(&selection, sets);
}

uint32_t stiff_set_get_island(const Solver *solver, const StiffSets *sets, uint32_t index) {
    return solver->islands[sets->items[sets->starts[index]].major];
}
