/* Restitution. Impacts are resolved one manifold after another on a copy of the velocities, so that an impact passes
 * through touching bodies as in Newton's cradle. The separating speeds that result are the solver's targets, so that
 * friction, joints and the other contacts take part in the bounce. */
#include "physics/contact/contact_points.h"
#include "physics/solver/bounce_threshold.h"
#include "physics/solver/stages.h"

/* A manifold that bounces more often in one substep is wedged, and does not bounce at all. */
constexpr int MAX_BOUNCE_COUNT = 8;
constexpr uint32_t MAX_SWEEP_COUNT = 1000;
constexpr int MAX_POINT_ITERATIONS = 16;
constexpr double PARALLEL_COSINE = 0.9999;

typedef struct BounceBody {
    Vec3 linear_velocity, angular_velocity; /* without this substep's forces */
    uint32_t change_time;                   /* the value of the clock when they last changed */
    struct Bounce *first_group;             /* of its manifolds with immovable shapes */
} BounceBody;

typedef struct BounceRow {
    Vec3 moments[2]; /* lever x normal */
    double target_speed, impulse;
    int point;
} BounceRow;

/* The parallel manifolds of a body with immovable shapes are a group, which bounces at once as on a single shape. */
typedef struct Bounce {
    const ContactEdge *edge;
    struct Bounce *next_member, *next_group;
    bool is_member;            /* of the group of an earlier one */
    uint32_t visit_time, time; /* the clock at its last test and at its last bounce */
    int count, row_count;
    BounceRow rows[POINTS_PER_MANIFOLD];
} Bounce;

static BounceRow make_bounce_row(const ContactEdge *edge, const ContactPoint *point, int index) {
    Vec3 offset = vec3(edge->offset[0], edge->offset[1], edge->offset[2]);
    return (BounceRow){
        {vec3_cross(vec3_add(point->anchor, offset), point->normal), vec3_cross(point->anchor, point->normal)},
        0,
        0,
        index};
}

static double get_row_speed(const BounceBody *bodies, const ContactEdge *edge, Vec3 normal, const BounceRow *row) {
    const BounceBody *a = &bodies[edge->bodies[0]], *b = &bodies[edge->bodies[1]];
    return vec3_dot(normal, vec3_sub(b->linear_velocity, a->linear_velocity)) +
           vec3_dot(row->moments[1], b->angular_velocity) - vec3_dot(row->moments[0], a->angular_velocity);
}

/* Returns the change of the row's speed. */
static double solve_bounce_row(const Solver *solver, BounceBody *bodies, const ContactEdge *edge, Vec3 normal,
                               BounceRow *row) {
    Vec3 linear[2], angular[2];
    double inverse_mass = 0;
    for (int side = 0; side < 2; side++) {
        const JointBody *state = &solver->bodies[edge->bodies[side]].state;
        linear[side] = vec3_mul(state->inverse_mass, normal);
        angular[side] = mat3_apply(state->inverse_inertia, row->moments[side]);
        inverse_mass += vec3_dot(linear[side], normal) + vec3_dot(angular[side], row->moments[side]);
    }
    if (!(inverse_mass > 0))
        return 0;
    double change =
        max_double((row->target_speed - get_row_speed(bodies, edge, normal, row)) / inverse_mass, -row->impulse);
    row->impulse += change;
    for (int side = 0; side < 2; side++) {
        BounceBody *body = &bodies[edge->bodies[side]];
        body->linear_velocity = vec3_add_scaled(body->linear_velocity, linear[side], side ? change : -change);
        body->angular_velocity = vec3_add_scaled(body->angular_velocity, angular[side], side ? change : -change);
    }
    return fabs(change * inverse_mass);
}

/* The change of velocity along `normal` that a substep's forces give a body. */
static double get_forced_speed(const Solver *solver, uint32_t body_index, Vec3 normal) {
    return body_index
               ? vec3_dot(object_get_acceleration(world_get_body(solver->world, body_index)), normal) * solver->dt
               : 0;
}

/* Fills `rows` with the points that meet within the substep at more than the threshold speed, and returns their count.
 */
static int find_impacts(const Solver *solver, const BounceBody *bodies, const ContactEdge *edge, BounceRow *rows) {
    const Manifold *manifold = world_get_manifold(solver->world, edge->manifold);
    int count = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        ContactPoint point = manifold_get_point(manifold, i);
        rows[count] = make_bounce_row(edge, &point, i);
        double approach = -get_row_speed(bodies, edge, point.normal, &rows[count]);
        if (approach <= get_bounce_threshold(solver->world, 0))
            continue;
        double forced_a = get_forced_speed(solver, edge->bodies[0], point.normal),
               forced_b = get_forced_speed(solver, edge->bodies[1], point.normal);
        Float4 impulses = manifold->points.impulses;
        double load = manifold->follows_impact ? 0 : impulses[0] + impulses[1] + impulses[2] + impulses[3];
        double threshold =
            get_bounce_threshold(solver->world, max_double(max_double(fabs(forced_a), fabs(forced_b)), load));
        if (approach > threshold && point.separation < (approach + forced_a - forced_b) * solver->dt &&
            point.separation <= edge->offset[3])
            rows[count++].target_speed =
                world_get_contact(solver->world, solver->materials[edge->material].contact)->restitution * approach;
    }
    return count;
}

static bool has_changed_since(const BounceBody *bodies, const Bounce *bounce) {
    return bodies[bounce->edge->bodies[0]].change_time > bounce->visit_time ||
           bodies[bounce->edge->bodies[1]].change_time > bounce->visit_time;
}

static Vec3 get_normal(const Solver *solver, const Bounce *bounce) {
    return manifold_get_point(world_get_manifold(solver->world, bounce->edge->manifold), 0).normal;
}

static void join_group(const Solver *solver, BounceBody *body, Bounce *bounce) {
    Bounce *group = body->first_group;
    while (group && vec3_dot(get_normal(solver, group), get_normal(solver, bounce)) < PARALLEL_COSINE)
        group = group->next_group;
    bounce->is_member = group != nullptr;
    if (group) {
        bounce->next_member = group->next_member;
        group->next_member = bounce;
    } else {
        bounce->next_group = body->first_group;
        body->first_group = bounce;
    }
}

/* Between two dynamic bodies the impulses are a warm start, since the passes would not converge along a row of them. */
static void store_bounce_rows(const Solver *solver, const Bounce *bounce) {
    EdgeMaterial *material = &solver->materials[bounce->edge->material];
    double inverse_a = solver->bodies[bounce->edge->bodies[0]].inverse_mass,
           inverse_b = solver->bodies[bounce->edge->bodies[1]].inverse_mass;
    for (const BounceRow *row = bounce->rows; row < bounce->rows + bounce->row_count; row++) {
        material->bounce_speeds[row->point] = (float)row->target_speed;
        if (inverse_a > 0 && inverse_b > 0)
            material->bounce_impulses[row->point] += (float)(row->impulse * (inverse_a + inverse_b));
    }
}

static bool resolve_bounce(const Solver *solver, BounceBody *bodies, Bounce *group, uint32_t *clock) {
    const ContactEdge *edge = group->edge;
    bool has_impact = false;
    for (Bounce *bounce = group; bounce; bounce = bounce->next_member) {
        bounce->row_count = find_impacts(solver, bodies, bounce->edge, bounce->rows);
        if (bounce->row_count && ++bounce->count > MAX_BOUNCE_COUNT)
            bounce->row_count = 0;
        has_impact |= bounce->row_count > 0;
    }
    group->visit_time = *clock;
    if (!has_impact)
        return false;
    double residual = HUGE_VAL;
    for (int iteration = 0; iteration < MAX_POINT_ITERATIONS && residual > solver->tolerance; iteration++) {
        residual = 0;
        for (Bounce *bounce = group; bounce; bounce = bounce->next_member)
            for (BounceRow *row = bounce->rows; row < bounce->rows + bounce->row_count; row++)
                residual = max_double(residual,
                                      solve_bounce_row(solver, bodies, bounce->edge, get_normal(solver, bounce), row));
    }
    group->visit_time = ++*clock;
    for (Bounce *bounce = group; bounce; bounce = bounce->next_member) {
        store_bounce_rows(solver, bounce);
        bounce->time = bounce->row_count ? *clock : bounce->time;
    }
    for (int side = 0; side < 2; side++)
        if (solver->bodies[edge->bodies[side]].inverse_mass > 0)
            bodies[edge->bodies[side]].change_time = *clock;
    return true;
}

/* A later impact may have taken the separating speed of an earlier one away. */
static void finish_bounce(const Solver *solver, const BounceBody *bodies, Bounce *bounce) {
    const Manifold *manifold = world_get_manifold(solver->world, bounce->edge->manifold);
    Float4 *speeds = &solver->materials[bounce->edge->material].bounce_speeds;
    bounce->visit_time = bounce->time;
    if (bounce->count > MAX_BOUNCE_COUNT) {
        *speeds = float4_splat(-HUGE_VALF);
        solver->materials[bounce->edge->material].bounce_impulses = float4_splat(0);
    }
    for (int i = 0; i < manifold->point_count && has_changed_since(bodies, bounce); i++) {
        ContactPoint point = manifold_get_point(manifold, i);
        BounceRow row = make_bounce_row(bounce->edge, &point, i);
        (*speeds)[i] =
            (float)min_double(max_double(get_row_speed(bodies, bounce->edge, point.normal, &row), 0), (*speeds)[i]);
    }
}

bool compute_bounce_speeds(const Solver *solver) {
    if (solver->material_count == 1)
        return true;
    const World *world = solver->world;
    Bounce *bounces = arena_allocate(&world->workspace->arena, Bounce, solver->material_count);
    BounceBody *bodies = arena_allocate(&world->workspace->arena, BounceBody, solver->body_count);
    if (!bounces || !bodies)
        return false;
    uint32_t count = 0, clock = 1;
    bodies[0] = (BounceBody){};
    for (const ContactEdge *edge = solver->edges; edge < solver->edges + solver->group_count * LANE_COUNT; edge++) {
        if (!edge->material || !(world_get_contact(world, solver->materials[edge->material].contact)->restitution > 0))
            continue;
        bounces[count++] = (Bounce){.edge = edge};
        for (int side = 0; side < 2; side++) {
            const Object *object = edge->bodies[side] ? world_get_body(world, edge->bodies[side]) : nullptr;
            if (object)
                bodies[edge->bodies[side]] =
                    (BounceBody){object->linear_velocity, object->angular_velocity, clock, nullptr};
        }
    }
    for (Bounce *bounce = bounces; bounce < bounces + count; bounce++)
        if (!(solver->bodies[bounce->edge->bodies[0]].inverse_mass > 0))
            join_group(solver, &bodies[bounce->edge->bodies[1]], bounce);
    bool has_bounced = true;
    for (uint32_t sweep = 0; sweep < MAX_SWEEP_COUNT && has_bounced; sweep++) {
        has_bounced = false;
        for (uint32_t i = 0; i < count; i++)
            has_bounced |= !bounces[i].is_member && has_changed_since(bodies, &bounces[i]) &&
                           resolve_bounce(solver, bodies, &bounces[i], &clock);
    }
    for (uint32_t i = 0; i < count; i++)
        if (bounces[i].count)
            finish_bounce(solver, bodies, &bounces[i]);
    return true;
}
