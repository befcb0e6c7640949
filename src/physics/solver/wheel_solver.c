/* A wheel has three rows between the chassis and the ground. Its spin, its motor and its bump stop are eliminated in
 * closed form, so iteration never sees the mass ratio between a wheel and its chassis. */
#include "physics/solver/wheel_solver.h"

#include "physics/state/vehicle.h"

/* Relative to the sum of the bodies' inverse masses: the inverse effective mass of a row that cannot move them. */
constexpr double MIN_INVERSE_MASS = 1e-9;

/* A rolling wheel has converged once no speed changes by more than this fraction of its own. */
constexpr double RELATIVE_TOLERANCE = 1e-4;

/* As in SolverRow, `responses` are for an impulse times mass_scale. */
typedef struct WheelRow {
    Twist jacobians[2], responses[2];
    double initial_speed, inverse_mass, mass, impulse;
} WheelRow;

typedef struct SolverWheel {
    WheelRow rows[WHEEL_AXIS_COUNT];
    const WheelConstraint *constraint;
    uint32_t bodies[2]; /* 0 for a ground that is not dynamic */
    double mass_scale;
    double spring_offset, spring_slope; /* the spring's impulse is offset - slope * (the speed without that impulse) */
    double friction, rolling_speed, coupled_mass;
} SolverWheel;

/* The velocity changes of a wheel's bodies while it is being solved. */
typedef struct WheelPass {
    Twist changes[2];
    SolverWheel *wheel;
    double residual;
} WheelPass;

bool lay_out_wheels(Solver *solver) {
    Workspace *workspace = solver->world->workspace;
    uint32_t capacity = workspace->wheels.count, count = 0;
    if (!capacity)
        return true;
    SortItem *items = arena_allocate(&workspace->arena, SortItem, capacity);
    solver->wheels = arena_allocate(&workspace->arena, SolverWheel, capacity);
    solver->wheel_islands = arena_allocate(&workspace->arena, JointIsland, capacity);
    if (!items || !solver->wheels || !solver->wheel_islands)
        return false;
    for (uint32_t i = 0; i < capacity; i++)
        if (workspace->wheels.items[i].has_contact)
            items[count++] = (SortItem){solver->islands[workspace->wheels.items[i].bodies[0]], i, {i, 0}};
    sort_items(items, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || items[i].major != items[i - 1].major)
            solver->wheel_islands[solver->wheel_island_count++] = (JointIsland){(uint32_t)items[i].major, i, 0};
        solver->wheel_islands[solver->wheel_island_count - 1].joint_count++;
        solver->wheels[i].constraint = &workspace->wheels.items[items[i].values[0]];
    }
    return true;
}

SIMD_INLINE WheelPass begin_pass(const Solver *solver, SolverWheel *wheel) {
    return (WheelPass){{solver->changes[wheel->bodies[0]], solver->changes[wheel->bodies[1]]}, wheel, 0};
}

SIMD_INLINE void end_pass(const Solver *solver, const WheelPass *pass) {
    solver->changes[pass->wheel->bodies[0]] = pass->changes[0];
    if (pass->wheel->bodies[1])
        solver->changes[pass->wheel->bodies[1]] = pass->changes[1];
}

SIMD_INLINE double get_speed(const WheelPass *pass, const WheelRow *row) {
    Twist products = row->jacobians[0] * pass->changes[0];
    if (pass->wheel->bodies[1])
        products += row->jacobians[1] * pass->changes[1];
    return row->initial_speed + float8_sum(products);
}

/* The speed that the row would have without its own impulse. */
SIMD_INLINE double get_free_speed(const WheelPass *pass, const WheelRow *row) {
    return get_speed(pass, row) - row->inverse_mass * row->impulse;
}

SIMD_INLINE void set_impulse(WheelPass *pass, WheelRow *row, double impulse) {
    double change = impulse - row->impulse;
    row->impulse = impulse;
    pass->residual = max_double(pass->residual, fabs(change) * row->inverse_mass);
    float scaled = (float)(change * pass->wheel->mass_scale);
    pass->changes[0] += row->responses[0] * scaled;
    if (pass->wheel->bodies[1])
        pass->changes[1] += row->responses[1] * scaled;
}

static void prepare_row(const Solver *solver, SolverWheel *wheel, WheelAxis axis, Vec3 point) {
    const WheelConstraint *constraint = wheel->constraint;
    WheelRow *row = &wheel->rows[axis];
    double mass_unit = 1 / wheel->mass_scale;
    row->initial_speed = -vec3_dot(constraint->directions[axis], constraint->surface_velocity);
    row->inverse_mass = row->impulse = 0;
    for (int side = 0; side < 2 && constraint->bodies[side]; side++) {
        const JointBody *body = &solver->bodies[constraint->bodies[side]].state;
        Vec3 linear = side ? vec3_neg(constraint->directions[axis]) : constraint->directions[axis];
        Vec3 angular = vec3_cross(vec3_sub(point, body->center), linear);
        Vec3 linear_response = vec3_mul(body->inverse_mass, linear);
        Vec3 angular_response = mat3_apply(body->inverse_inertia, angular);
        row->jacobians[side] = make_twist(linear, angular);
        row->responses[side] =
            make_twist(vec3_scale(linear_response, mass_unit), vec3_scale(angular_response, mass_unit));
        row->initial_speed += vec3_dot(linear, body->linear_velocity) + vec3_dot(angular, body->angular_velocity);
        row->inverse_mass += vec3_dot(linear, linear_response) + vec3_dot(angular, angular_response);
    }
    row->inverse_mass = max_double(row->inverse_mass, MIN_INVERSE_MASS * wheel->mass_scale);
    row->mass = 1 / row->inverse_mass;
}

static void prepare_wheel(const Solver *solver, SolverWheel *wheel) {
    const WheelConstraint *constraint = wheel->constraint;
    double ground_inverse_mass = solver->bodies[constraint->bodies[1]].inverse_mass;
    wheel->bodies[0] = constraint->bodies[0];
    wheel->bodies[1] = ground_inverse_mass > 0 ? constraint->bodies[1] : 0;
    wheel->mass_scale = solver->bodies[wheel->bodies[0]].inverse_mass + ground_inverse_mass;
    prepare_row(solver, wheel, WHEEL_NORMAL, constraint->point);
    prepare_row(solver, wheel, WHEEL_FORWARD, constraint->point);
    prepare_row(solver, wheel, WHEEL_LATERAL,
                vec3_add_scaled(constraint->point, constraint->directions[WHEEL_NORMAL], constraint->lateral_height));

    /* The spring force is explicit, which conserves energy, up to the stiffness at which that is stable for all wheels
     * together. The rest is implicit, and so acts as damping. */
    const WheelRow *normal = &wheel->rows[WHEEL_NORMAL];
    double damping =
        constraint->damping + max_double(constraint->stiffness - normal->mass / constraint->vehicle->wheels.count, 0);
    double factor = 1 / (1 + damping * normal->inverse_mass);
    wheel->spring_offset = constraint->spring_impulse * factor;
    wheel->spring_slope = damping * factor;
    wheel->friction = constraint->wheel->friction;
    wheel->rolling_speed = fabs(constraint->wheel->speeds[WHEEL_FORWARD]) / constraint->cornering_stiffness;
    wheel->coupled_mass = 1 / (1 + wheel->rows[WHEEL_FORWARD].inverse_mass * constraint->motor.mass);

    WheelPass pass = begin_pass(solver, wheel);
    for (int axis = 0; axis < WHEEL_AXIS_COUNT; axis++)
        set_impulse(&pass, &wheel->rows[axis], constraint->wheel->impulses[axis]);
    end_pass(solver, &pass);
}

/* A locked tyre slides like any other surface, against the direction of slip. False if the wheel is not locked. */
SIMD_INLINE bool solve_locked_tyre(WheelPass *pass, double limit) {
    WheelRow *forward = &pass->wheel->rows[WHEEL_FORWARD], *lateral = &pass->wheel->rows[WHEEL_LATERAL];
    const WheelMotor *motor = &pass->wheel->constraint->motor;
    double mass = min_double(forward->mass, lateral->mass);
    double x = forward->impulse - mass * get_speed(pass, forward),
           y = lateral->impulse - mass * get_speed(pass, lateral);
    double length = sqrt(x * x + y * y), factor = length > limit ? limit / length : 1;
    double brake_impulse = x * factor - motor->mass * motor->initial_speed;
    if (motor->target_speed != 0 || brake_impulse < motor->min_impulse || brake_impulse > motor->max_impulse)
        return false;
    set_impulse(pass, forward, x * factor);
    set_impulse(pass, lateral, y * factor);
    return true;
}

/* The lateral force is proportional to the slip angle, which makes the row rigid at rest. It has the first claim on the
 * friction circle, as under stability control, so that wheelspin and braking do not spin the vehicle. */
SIMD_INLINE void solve_rolling_tyre(WheelPass *pass, double load, double limit) {
    SolverWheel *wheel = pass->wheel;
    WheelRow *forward = &wheel->rows[WHEEL_FORWARD], *lateral = &wheel->rows[WHEEL_LATERAL];
    const WheelMotor *motor = &wheel->constraint->motor;
    double reserve = min_double(fabs(forward->impulse), wheel->constraint->traction_reserve * limit);
    double bound = reserve > 0 ? sqrt(limit * limit - reserve * reserve) : limit;
    double denominator = lateral->inverse_mass * load + wheel->rolling_speed;
    double impulse = denominator > 0 ? -get_free_speed(pass, lateral) * load / denominator : 0;
    set_impulse(pass, lateral, clamp(impulse, -bound, bound));

    bound = sqrt(max_double(limit * limit - lateral->impulse * lateral->impulse, 0));
    double speed = get_free_speed(pass, forward);
    double motor_impulse = wheel_motor_get_impulse(motor, (motor->target_speed - speed) * forward->mass);
    impulse = (motor->mass * (motor->initial_speed - speed) + motor_impulse) * wheel->coupled_mass;
    set_impulse(pass, forward, clamp(impulse, -bound, bound));
}

/* Returns the largest change of speed, less the relative tolerance. */
static double solve_wheel(const Solver *solver, SolverWheel *wheel) {
    WheelPass pass = begin_pass(solver, wheel);
    WheelRow *normal = &wheel->rows[WHEEL_NORMAL];
    double speed = get_free_speed(&pass, normal);
    double stop_impulse = -(wheel->constraint->max_approach_speed + speed) * normal->mass;
    double load = max_double(max_double(wheel->spring_offset - wheel->spring_slope * speed, stop_impulse), 0);
    set_impulse(&pass, normal, load);
    if (!wheel->constraint->is_handbraked || !solve_locked_tyre(&pass, wheel->friction * load))
        solve_rolling_tyre(&pass, load, wheel->friction * load);
    end_pass(solver, &pass);
    return pass.residual - RELATIVE_TOLERANCE * fabs(wheel->constraint->wheel->speeds[WHEEL_FORWARD]);
}

static void prepare_islands(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const Solver *solver = context;
    for (const JointIsland *island = solver->wheel_islands + begin; island < solver->wheel_islands + end; island++)
        for (uint32_t i = 0; i < island->joint_count; i++)
            prepare_wheel(solver, &solver->wheels[island->first_joint + i]);
}

static void solve_islands(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const Solver *solver = context;
    for (const JointIsland *island = solver->wheel_islands + begin; island < solver->wheel_islands + end; island++) {
        if (!island_is_active(solver, island->island))
            continue;
        double residual = 0;
        for (uint32_t i = 0; i < island->joint_count; i++)
            residual = max_double(residual, solve_wheel(solver, &solver->wheels[island->first_joint + i]));
        if (residual > solver->tolerance)
            island_request_pass(solver, island->island);
    }
}

static void store_islands(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const Solver *solver = context;
    const JointIsland *last = &solver->wheel_islands[end - 1];
    for (uint32_t i = solver->wheel_islands[begin].first_joint; i < last->first_joint + last->joint_count; i++) {
        WheelPass pass = begin_pass(solver, &solver->wheels[i]);
        Wheel *wheel = pass.wheel->constraint->wheel;
        for (int axis = 0; axis < WHEEL_AXIS_COUNT; axis++) {
            double impulse = pass.wheel->rows[axis].impulse, speed = get_speed(&pass, &pass.wheel->rows[axis]);
            bool is_finite = fabs(impulse) + fabs(speed) < 1e30;
            wheel->impulses[axis] = is_finite ? impulse : 0;
            wheel->speeds[axis] = is_finite ? speed : 0;
        }
    }
}

static void run_on_wheels(const Solver *solver, RangeTask *task) {
    if (solver->wheel_island_count)
        parallel_for(solver->world->workspace->thread_pool, solver->wheel_island_count, 32, task, (void *)solver);
}

void prepare_wheels(const Solver *solver) {
    run_on_wheels(solver, prepare_islands);
}

void solve_wheels(const Solver *solver) {
    if (solver->phase == PHASE_VELOCITY)
        run_on_wheels(solver, solve_islands);
}

void store_wheels(const Solver *solver) {
    run_on_wheels(solver, store_islands);
}
