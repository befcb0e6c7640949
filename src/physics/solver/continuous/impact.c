#include "physics/solver/continuous/impact.h"

#include "physics/body/motion.h"
#include "physics/contact/contact.h"
#include "physics/solver/bounce_threshold.h"
#include "physics/solver/continuous/sweep_candidates.h"

constexpr int MAX_ROW_COUNT = 128;
constexpr int MAX_ITERATION_COUNT = 64;

/* The iteration ends when no speed changes by more than this fraction of the fastest approach. */
constexpr double RELATIVE_TOLERANCE = 1e-5;

/* A contact point is in the plane of the impact if their normals have at least this dot product. */
constexpr double SAME_PLANE_COSINE = 0.9999;

typedef struct ImpactRow {
    const Slot *own, *other;
    Vec3 anchor;           /* from the centre of mass */
    Vec3 surface_velocity; /* of the other surface, less that of the own surface relative to its slot */
    double friction, mass;
    double approach_speed, target_speed;
    double impulse;
    Vec3 friction_impulse;
} ImpactRow;

typedef struct ImpactSolver {
    Pose pose; /* at the time of impact */
    double time;
    Vec3 normal;
    Vec3 inverse_masses;
    Mat3 inverse_inertia;
    Vec3 linear_velocity, angular_velocity;
    int row_count;
    ImpactRow rows[MAX_ROW_COUNT];
} ImpactSolver;

void sweep_add_touch(BodySweep *sweep, const Impact *impact) {
    if (sweep->touch_count < MAX_IMPACT_COUNT && !sweep_has_touch(sweep, impact->own, impact->other))
        sweep->touches[sweep->touch_count++] = (Touch){
            impact->own, impact->other, {.point = impact->point, .normal = impact->normal, .distance = -impact->depth}};
}

static Vec3 get_row_velocity(const ImpactSolver *solver, const ImpactRow *row) {
    return vec3_sub(vec3_add(solver->linear_velocity, vec3_cross(solver->angular_velocity, row->anchor)),
                    row->surface_velocity);
}

/* 0 where the body cannot move along `direction`. */
static double compute_effective_mass(const ImpactSolver *solver, Vec3 anchor, Vec3 direction) {
    Vec3 moment = vec3_cross(anchor, direction);
    double inverse = vec3_dot(direction, vec3_mul(solver->inverse_masses, direction)) +
                     vec3_dot(moment, mat3_apply(solver->inverse_inertia, moment));
    return inverse > 1e-7 * vec3_max_component(solver->inverse_masses) ? 1 / inverse : 0;
}

static void apply_impulse(ImpactSolver *solver, Vec3 anchor, Vec3 impulse) {
    solver->linear_velocity = vec3_add(solver->linear_velocity, vec3_mul(solver->inverse_masses, impulse));
    solver->angular_velocity =
        vec3_add(solver->angular_velocity, mat3_apply(solver->inverse_inertia, vec3_cross(anchor, impulse)));
}

/* The velocity of a substep is that of its middle, so the forces' part is corrected to the time of impact and back. */
static double get_bounce_speed(const BodySweep *sweep, const ImpactSolver *solver, const ImpactRow *row) {
    double restitution = mix_restitution(&row->own->properties.material, &row->other->properties.material);
    double forced_speed =
        -vec3_dot(object_get_acceleration(sweep->object), solver->normal) * sweep->world->settings.time_step;
    if (restitution <= 0 || row->approach_speed <= get_bounce_threshold(sweep->world, fabs(forced_speed)))
        return 0;
    double correction = forced_speed * (solver->time - 0.5);
    return max_double(restitution * (row->approach_speed + correction) + correction, 0);
}

static void add_row(const BodySweep *sweep, ImpactSolver *solver, const Impact *impact) {
    if (solver->row_count == MAX_ROW_COUNT)
        return;
    const Object *other = slot_get_object(impact->other);
    Vec3 normal = solver->normal, offset = vec3_sub(impact->point, object_get_pose_at(other, solver->time).center);
    ImpactRow *row = &solver->rows[solver->row_count++];
    *row =
        (ImpactRow){.own = impact->own,
                    .other = impact->other,
                    .anchor = vec3_sub(impact->point, solver->pose.center),
                    .surface_velocity = vec3_sub(slot_get_surface_velocity(impact->other, normal),
                                                 slot_get_surface_velocity(impact->own, vec3_neg(normal))),
                    .friction = mix_friction(&impact->own->properties.material, &impact->other->properties.material)};
    if (object_get_motion(other))
        row->surface_velocity = vec3_add(row->surface_velocity, object_get_velocity_at(other, offset));
    if (sweep->object->rotational_radius == 0)
        row->anchor = vec3_scale(normal, -shape_get_rolling_radius(&impact->own->shape));
    row->mass = compute_effective_mass(solver, row->anchor, normal);
    row->approach_speed = -vec3_dot(get_row_velocity(solver, row), normal);
    row->target_speed = get_bounce_speed(sweep, solver, row);
}

/* Adds the points at which the slots of `touch` meet in the plane of the impact. The own shape is lifted clear of the
 * plane first, since the normal of separated shapes is unique. */
static void add_manifold_rows(BodySweep *sweep, ImpactSolver *solver, Impact touch, bool is_enabled) {
    double slop = sweep->world->slop;
    Shape own = slot_get_shape_at(touch.own, solver->pose.transform);
    Shape other =
        slot_get_shape_at(touch.other, object_get_pose_at(slot_get_object(touch.other), solver->time).transform);
    own.transform.p = vec3_add_scaled(own.transform.p, solver->normal, touch.depth + slop / 2);
    if (!aabb_overlaps(aabb_pad(shape_compute_loose_aabb(&own), 2 * slop), shape_compute_loose_aabb(&other)))
        return;
    ManifoldCache cache = {};
    Separation points[MAX_MANIFOLD_POINTS];
    double clearance;
    int count = shape_collide(&other, &own, 1.5 * slop, &cache, points, &clearance);
    for (int i = 0; i < count; i++) {
        touch.point = points[i].point;
        if (vec3_dot(points[i].normal, solver->normal) < SAME_PLANE_COSINE)
            continue;
        if (!is_enabled && !is_impact_enabled(sweep, &touch))
            return;
        is_enabled = true;
        add_row(sweep, solver, &touch);
        sweep_add_touch(sweep, &touch);
    }
}

static void add_rows(BodySweep *sweep, ImpactSolver *solver, const Impact *impact) {
    /* The hull of a mesh may have hit where the mesh has nothing. */
    if (shape_can_be_swept(&impact->own->shape))
        add_row(sweep, solver, impact);
    sweep_add_touch(sweep, impact);
    for (uint32_t i = 0; i < sweep->scratch->items.count && sweep->object->rotational_radius > 0; i++) {
        Impact touch = *impact;
        touch.own = world_get_slot(sweep->world, sweep->scratch->items.items[i].values[0]);
        touch.other = world_get_slot(sweep->world, sweep->scratch->items.items[i].values[1]);
        if (!object_responds(slot_get_object(touch.other)))
            add_manifold_rows(sweep, solver, touch, touch.own == impact->own && touch.other == impact->other);
    }
}

/* These two return the change of the row's speed. */
static double solve_normal(ImpactSolver *solver, ImpactRow *row) {
    double change = max_double(
        (row->target_speed - vec3_dot(get_row_velocity(solver, row), solver->normal)) * row->mass, -row->impulse);
    if (change == 0)
        return 0;
    row->impulse += change;
    apply_impulse(solver, row->anchor, vec3_scale(solver->normal, change));
    return fabs(change) / row->mass;
}

static double solve_friction(ImpactSolver *solver, ImpactRow *row) {
    double limit = row->friction * row->impulse;
    if (limit <= 0 && vec3_is_zero(row->friction_impulse))
        return 0;
    Vec3 slip = vec3_reject(get_row_velocity(solver, row), solver->normal);
    double mass = compute_effective_mass(solver, row->anchor, vec3_normalize_or(slip, vec3_zero()));
    Vec3 impulse = vec3_add_scaled(row->friction_impulse, slip, -mass);
    if (vec3_length_squared(impulse) > limit * limit)
        impulse = vec3_scale(impulse, limit / vec3_length(impulse));
    Vec3 change = vec3_sub(impulse, row->friction_impulse);
    row->friction_impulse = impulse;
    apply_impulse(solver, row->anchor, change);
    return mass > 0 ? vec3_length(change) / mass : 0;
}

/* Projected Gauss-Seidel. */
static void solve_rows(ImpactSolver *solver, double tolerance) {
    ImpactRow *end = solver->rows + solver->row_count;
    double residual = HUGE_VAL;
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT && residual > tolerance; iteration++) {
        residual = 0;
        for (ImpactRow *row = solver->rows; row < end && iteration > 0; row++)
            residual = max_double(residual, solve_friction(solver, row));
        for (ImpactRow *row = solver->rows; row < end; row++)
            residual = max_double(residual, solve_normal(solver, row));
    }
}

static bool has_impact_listeners(const Slot *slot) {
    return slot->properties.contact_events || slot->properties.hit_events;
}

/* One event for each pair of slots, at its fastest point. The pair's first row collects the impulses. */
static void add_events(const BodySweep *sweep, ImpactSolver *solver) {
    ImpactRow *end = solver->rows + solver->row_count;
    for (ImpactRow *first = solver->rows; first < end; first++) {
        if (first->impulse <= 0 || !(has_impact_listeners(first->own) || has_impact_listeners(first->other)))
            continue;
        SweepEvent event = {.type = SWEEP_IMPACT,
                            .time = solver->time,
                            .own = first->own,
                            .other = first->other,
                            .normal = solver->normal};
        event.approach_speed = -HUGE_VAL;
        for (ImpactRow *row = first; row < end; row++) {
            if (row->own != event.own || row->other != event.other || row->impulse <= 0)
                continue;
            if (row->approach_speed > event.approach_speed) {
                event.approach_speed = row->approach_speed;
                event.point = vec3_add(solver->pose.center, row->anchor);
            }
            event.impulse += row->impulse;
            row->impulse = 0;
        }
        sweep_add_event(sweep, event);
    }
}

bool resolve_impact(BodySweep *sweep, const Impact *impact) {
    const Object *object = sweep->object;
    SweptBody *result = sweep->result;
    ImpactSolver solver;
    solver.pose = advance_pose(object, sweep->pose, vec3_scale(sweep->translation, impact->fraction),
                               vec3_scale(sweep->rotation, impact->fraction));
    solver.time = sweep->time + (1 - sweep->time) * impact->fraction;
    solver.normal = impact->normal;
    solver.inverse_masses = object_get_inverse_masses(object);
    solver.inverse_inertia = object_get_inverse_inertia_at(object, solver.pose.transform.q);
    solver.linear_velocity = result->linear_velocity;
    solver.angular_velocity = result->angular_velocity;
    solver.row_count = 0;
    add_rows(sweep, &solver, impact);
    double max_approach_speed = 0;
    for (const ImpactRow *row = solver.rows; row < solver.rows + solver.row_count; row++)
        max_approach_speed = max_double(max_approach_speed, row->mass > 0 ? row->approach_speed : 0);
    if (!(max_approach_speed > 1e-9 * vec3_length(solver.linear_velocity)))
        return false;
    solve_rows(&solver, RELATIVE_TOLERANCE * max_approach_speed);
    result->linear_velocity = clamp_linear_velocity(sweep->world, solver.linear_velocity);
    result->angular_velocity = clamp_angular_velocity(sweep->world, solver.angular_velocity);
    add_events(sweep, &solver);
    return true;
}
