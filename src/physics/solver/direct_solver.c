/* Converts a stiff set to a DirectSystem, and its solution back. */
#include "physics/solver/direct_solver.h"

#include "physics/solver/active_set.h"

/* A row is this many times stiffer than its effective mass, times the set's body count and its total mass over its
 * least. Position correction takes less, since the linearization of a taut chain is close to singular. */
constexpr double VELOCITY_STIFFNESS = 100;
constexpr double POSITION_STIFFNESS = 10;
constexpr double MAX_STIFFNESS = 1e10;

/* The speed by which a row may violate its state, in multiples of Solver.tolerance. */
constexpr double TOLERANCE_FACTOR = 10;

/* A larger set inside a pile is left to the passes: its active set changes too much for Newton's method to converge. */
constexpr uint32_t MAX_PILE_NODES = 10;

/* The normal rows, two tangents and the twist. */
constexpr uint32_t MAX_CONTACT_ROWS = POINTS_PER_MANIFOLD + 3;

/* A body, with the square root S of its inverse mass matrix: M^-1 = S transpose(S). */
typedef struct Node {
    uint32_t body;
    Vec3 linear_root;
    Mat3 angular_root;
} Node;

typedef struct Builder {
    const Solver *solver;
    const StiffSets *sets;
    Node *nodes;
    uint32_t node_count, edge_count;
    double relative_stiffness;
    DirectSystem system;

    /* Of the present edge. */
    uint32_t bodies[2];
    double mass_scale;
    Vec3 pulley_term; /* as in JointRows */
} Builder;

/* A Cholesky factor of a positive semidefinite matrix. */
static Mat3 compute_matrix_root(Mat3 m) {
    double tolerance = 1e-15 * (m.x.x + m.y.y + m.z.z);
    Vec3 x = m.x.x > tolerance ? vec3_scale(m.x, 1 / sqrt(m.x.x)) : vec3_zero(), y = vec3_add_scaled(m.y, x, -x.y);
    y = y.y > tolerance ? vec3_scale(vec3(0, y.y, y.z), 1 / sqrt(y.y)) : vec3_zero();
    double z = m.z.z - x.z * x.z - y.z * y.z;
    return mat3(x, y, vec3(0, 0, z > tolerance ? sqrt(z) : 0));
}

static void add_nodes(Builder *builder, const SortItem *items, uint32_t item_count) {
    double total_mass = 0, max_inverse_mass = 0;
    for (uint32_t i = 0; i < 2 * item_count; i++) {
        uint32_t index = stiff_item_get_body(builder->solver, &items[i / 2], (int)(i % 2));
        if (!index || builder->sets->nodes[index])
            continue;
        const SolverBody *body = &builder->solver->bodies[index];
        Vec3 inverse_mass = body->state.inverse_mass;
        builder->nodes[builder->node_count++] =
            (Node){index, vec3(sqrt(inverse_mass.x), sqrt(inverse_mass.y), sqrt(inverse_mass.z)),
                   compute_matrix_root(body->state.inverse_inertia)};
        builder->sets->nodes[index] = builder->node_count;
        total_mass += 1 / body->inverse_mass;
        max_inverse_mass = max_double(max_inverse_mass, body->inverse_mass);
    }
    double stiffness = builder->solver->phase == PHASE_VELOCITY ? VELOCITY_STIFFNESS : POSITION_STIFFNESS;
    builder->relative_stiffness =
        min_double(stiffness * builder->node_count * total_mass * max_inverse_mass, MAX_STIFFNESS);
}

static void begin_edge(Builder *builder, const SortItem *item) {
    builder->mass_scale = 0;
    builder->pulley_term = vec3_zero();
    for (int side = 0; side < 2; side++) {
        builder->bodies[side] = stiff_item_get_body(builder->solver, item, side);
        builder->mass_scale += builder->solver->bodies[builder->bodies[side]].inverse_mass;
    }
}

/* Impulses and the compliance are scaled as in the solver. `bias` is the residual without any velocity change. */
static void add_row(Builder *builder, const Jacobian *jacobian, double bias, double compliance, double impulse,
                    double lower, double upper) {
    DirectRow *row = &builder->system.rows[builder->system.row_count++];
    double inverse_mass = 0, mass_unit = 1 / builder->mass_scale;
    row->residual = bias + compliance * impulse;
    row->nodes[0] = NO_NODE;
    row->edge = builder->edge_count;
    for (int side = 0, slot = !builder->bodies[0] || !builder->bodies[1]; side < 2; side++) {
        uint32_t body = builder->bodies[side];
        if (!body)
            continue;
        const Twist *change = &builder->solver->changes[body];
        Vec3 linear = side ? vec3_sub(builder->pulley_term, jacobian->linear) : jacobian->linear,
             angular = jacobian->angular[side];
        row->residual += vec3_dot(linear, twist_get_linear(change)) + vec3_dot(angular, twist_get_angular(change));
        row->nodes[slot] = builder->sets->nodes[body] - 1;
        linear = vec3_mul(linear, builder->nodes[row->nodes[slot]].linear_root);
        angular = mat3_apply_transposed(builder->nodes[row->nodes[slot]].angular_root, angular);
        row->gradients[slot++] = (BlockVector){{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
        inverse_mass += vec3_length_squared(linear) + vec3_length_squared(angular);
    }
    row->inverse_mass = inverse_mass;
    row->initial_impulse = impulse * mass_unit;
    bool can_move = inverse_mass > 1e-10 * builder->mass_scale;
    row->stiffness = can_move ? builder->relative_stiffness /
                                    (compliance * builder->mass_scale * builder->relative_stiffness + inverse_mass)
                              : 0;
    row->lower = can_move ? lower * mass_unit : row->initial_impulse;
    row->upper = can_move ? upper * mass_unit : row->initial_impulse;
}

static void add_joint_rows(Builder *builder, const SolverJoint *joint) {
    for (const SolverRow *row = joint->rows; row < joint->rows + joint->row_count; row++) {
        Jacobian jacobian = {twist_get_linear(&row->jacobians[0]),
                             {twist_get_angular(&row->jacobians[0]), twist_get_angular(&row->jacobians[1])}};
        builder->pulley_term = vec3_add(jacobian.linear, twist_get_linear(&row->jacobians[1]));
        add_row(builder, &jacobian, row->bias + float8_sum(row->jacobians[0] * joint->curvature), row->compliance,
                row->impulse, row->lower, row->upper);
    }
}

static Vec3 get_lane(const Vec3x8 *v, uint32_t lane) {
    return vec3(v->x[lane], v->y[lane], v->z[lane]);
}

/* Of an impulse `direction` and a moment `moment` on B, at its centre of mass. */
static Jacobian make_contact_jacobian(const ContactGroup *group, uint32_t lane, Vec3 direction, Vec3 moment) {
    return (Jacobian){vec3_neg(direction),
                      {vec3_neg(vec3_add(moment, vec3_cross(get_lane(&group->offset, lane), direction))), moment}};
}

/* The friction cone is taken as a square with one side facing the present friction impulse. */
static void get_tangents(const ContactGroup *group, uint32_t lane, Vec3 tangents[2]) {
    Vec3 normal = get_lane(&group->normal, lane),
         impulse = vec3_reject(get_lane(&group->friction_impulse, lane), normal);
    tangents[0] =
        vec3_length_squared(impulse) > 1e-24 ? vec3_normalize_or(impulse, impulse) : vec3_perpendicular(normal);
    tangents[1] = vec3_cross(normal, tangents[0]);
}

static int count_points(const Builder *builder, uint32_t edge) {
    return builder->solver->world->contacts.manifolds.items[builder->solver->edges[edge].manifold].point_count;
}

/* The friction limits are those of the present normal impulses. The passes that follow correct them. */
static void add_contact_rows(Builder *builder, uint32_t edge) {
    const ContactGroup *group = &builder->solver->groups[edge / LANE_COUNT];
    uint32_t lane = edge % LANE_COUNT;
    Vec3 normal = get_lane(&group->normal, lane), tangents[2];
    double limit = 0, twist_limit = 0;
    int point_count = count_points(builder, edge);
    for (const WidePoint *point = group->points; point < group->points + point_count; point++) {
        Jacobian jacobian = make_contact_jacobian(group, lane, normal, get_lane(&point->moment, lane));
        add_row(builder, &jacobian, point->bias[lane], 0, point->impulse[lane], 0, HUGE_VAL);
        limit += group->friction[lane] * point->impulse[lane];
        twist_limit += group->friction[lane] * point->impulse[lane] * point->twist_radius[lane];
    }
    if (builder->solver->phase == PHASE_POSITION)
        return;
    get_tangents(group, lane, tangents);
    for (int i = 0; i < 2; i++) {
        Jacobian jacobian = make_contact_jacobian(group, lane, tangents[i],
                                                  vec3_cross(get_lane(&group->friction_anchor, lane), tangents[i]));
        double impulse = vec3_dot(get_lane(&group->friction_impulse, lane), tangents[i]);
        double bound = i == 0 && fabs(impulse) > 0.9999 * limit ? fabs(impulse) : limit;
        add_row(builder, &jacobian, vec3_dot(get_lane(&group->friction_bias, lane), tangents[i]), 0, impulse, -bound,
                bound);
    }
    if (point_count > 1) {
        Jacobian jacobian = make_contact_jacobian(group, lane, vec3_zero(), normal);
        add_row(builder, &jacobian, group->twist_bias[lane], 0, group->twist_impulse[lane], -twist_limit, twist_limit);
    }
}

/* Reads the rows in the order in which they were added, and returns the row after them. */
static const DirectRow *store_edge(const Builder *builder, const SortItem *item, const DirectRow *row) {
    uint32_t index = item->values[0], lane = index % LANE_COUNT;
    if (item->values[1]) {
        const SolverJoint *joint = &builder->solver->joints[index];
        for (uint32_t i = 0; i < joint->row_count; i++)
            joint->rows[i].impulse = (float)(row++->impulse * builder->mass_scale);
        return row;
    }
    ContactGroup *group = &builder->solver->groups[index / LANE_COUNT];
    int point_count = count_points(builder, index);
    for (int i = 0; i < point_count; i++)
        group->points[i].impulse[lane] = (float)(row++->impulse * builder->mass_scale);
    if (builder->solver->phase == PHASE_POSITION)
        return row;
    Vec3 tangents[2];
    get_tangents(group, lane, tangents);
    Vec3 friction = vec3_scale(vec3_add_scaled(vec3_scale(tangents[0], row[0].impulse), tangents[1], row[1].impulse),
                               builder->mass_scale);
    group->friction_impulse.x[lane] = (float)friction.x;
    group->friction_impulse.y[lane] = (float)friction.y;
    group->friction_impulse.z[lane] = (float)friction.z;
    row += 2;
    if (point_count > 1)
        group->twist_impulse[lane] = (float)(row++->impulse * builder->mass_scale);
    return row;
}

static void store_solution(Builder *builder, const SortItem *items, uint32_t item_count) {
    const DirectRow *row = builder->system.rows;
    for (uint32_t i = 0; i < item_count; i++) {
        begin_edge(builder, &items[i]);
        row = store_edge(builder, &items[i], row);
    }
    for (uint32_t i = 0; i < builder->node_count; i++) {
        const Node *node = &builder->nodes[i];
        const double *y = builder->system.solution[i].values;
        builder->solver->changes[node->body] += make_twist(vec3_mul(node->linear_root, vec3(y[0], y[1], y[2])),
                                                           mat3_apply(node->angular_root, vec3(y[3], y[4], y[5])));
    }
}

static void add_edges(Builder *builder, const SortItem *items, uint32_t item_count) {
    const uint32_t *nodes = builder->sets->nodes;
    for (uint32_t i = 0; i < item_count; i++) {
        begin_edge(builder, &items[i]);
        if (builder->bodies[0] && builder->bodies[1])
            builder->system.edges[builder->edge_count++] =
                (BlockEdge){{nodes[builder->bodies[0]] - 1, nodes[builder->bodies[1]] - 1}, 0};
    }
}

/* Returns false if memory runs out. */
static bool build_and_solve(Builder *builder, Arena *arena, const SortItem *items, uint32_t item_count) {
    DirectSystem *system = &builder->system;
    system->tolerance = TOLERANCE_FACTOR * builder->solver->tolerance;
    add_edges(builder, items, item_count);
    AnalysisResult result =
        block_matrix_analyze(&system->matrix, arena, builder->node_count, system->edges, builder->edge_count);
    if (result != ANALYSIS_DONE)
        return result == ANALYSIS_TOO_DENSE;
    size_t row_capacity = 0;
    for (uint32_t i = 0; i < item_count; i++)
        row_capacity += items[i].values[1] ? builder->solver->joints[items[i].values[0]].row_count : MAX_CONTACT_ROWS;
    system->rows = arena_allocate(arena, DirectRow, row_capacity);
    system->solution = arena_allocate(arena, BlockVector, builder->node_count);
    system->step = arena_allocate(arena, BlockVector, builder->node_count);
    if (!system->rows || !system->solution || !system->step)
        return false;
    builder->edge_count = 0;
    for (uint32_t i = 0; i < item_count; i++) {
        begin_edge(builder, &items[i]);
        if (items[i].values[1])
            add_joint_rows(builder, &builder->solver->joints[items[i].values[0]]);
        else
            add_contact_rows(builder, items[i].values[0]);
        builder->edge_count += builder->bodies[0] && builder->bodies[1];
    }
    if (solve_direct_system(system))
        store_solution(builder, items, item_count);
    return true;
}

void solve_stiff_set(const Solver *solver, const StiffSets *sets, uint32_t index, WorkerScratch *scratch) {
    const SortItem *items = sets->items + sets->starts[index];
    uint32_t item_count = sets->starts[index + 1] - sets->starts[index];
    arena_reset(&scratch->arena);
    Builder builder = {.solver = solver,
                       .sets = sets,
                       .nodes = arena_allocate(&scratch->arena, Node, 2 * item_count),
                       .system.edges = arena_allocate(&scratch->arena, BlockEdge, item_count)};
    if (!builder.nodes || !builder.system.edges) {
        scratch->out_of_memory = true;
        return;
    }
    add_nodes(&builder, items, item_count);
    const IslandSummary *island = &solver->summaries[stiff_set_get_island(solver, sets, index)];
    if (builder.node_count <= MAX_PILE_NODES || !island_is_dense(island) || island->has_joints)
        scratch->out_of_memory |= !build_and_solve(&builder, &scratch->arena, items, item_count);
    for (uint32_t i = 0; i < builder.node_count; i++)
        sets->nodes[builder.nodes[i].body] = 0;
}
