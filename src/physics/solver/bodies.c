/* What the solver does to each body on its own. */
#include "base/math.h"
#include "physics/body/motion.h"
#include "physics/solver/stages.h"

/* Tension turns a body between two joints back into line, like a spring of stiffness |force| * |lever|. Integration is
 * stable only if the body's inertia exceeds half that stiffness times the time step squared, since its neighbours can
 * zigzag against it. This is the
 * fraction that is enforced (Tournier et al. 2015, "Stable constrained dynamics"), and then the fraction of that
 * inertia which outlasts a substep, since tension comes in spikes. */
constexpr double STABLE_INERTIA_FRACTION = 1;
constexpr double STABLE_INERTIA_DECAY = 0.9;

/* The gyroscopic term is integrated in up to so many parts, each of at most this angle. A faster body goes without. */
constexpr double MAX_GYROSCOPIC_ANGLE = 0.5;
constexpr int MAX_GYROSCOPIC_PARTS = 32;

/* Below this angle in a substep, the gyroscopic term barely depends on what constraints do. */
constexpr double MIN_COUPLED_ANGLE = 0.02;

/* Keeps the float products of ContactBody finite. */
constexpr double MAX_RELATIVE_INVERSE_INERTIA = 1e24;

/* Position correction is a linearization, which holds for rotations up to about this angle. */
constexpr double MAX_PUSH_ANGLE = 0.5;

static Vec3 apply_damping(Vec3 velocity, double damping, double dt) {
    return damping == 0 ? velocity : vec3_scale(velocity, compute_pow(1 - damping, dt));
}

/* Euler's equations are w' = coefficients * (wy wz, wz wx, wx wy), along the principal axes. */
static Vec3 get_euler_coefficients(Vec3 inverse_inertia) {
    Vec3 inertia = vec3_div(vec3_splat(1), inverse_inertia);
    return vec3_mul(inverse_inertia, vec3(inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y));
}

static Vec3 evaluate_euler_equations(Vec3 coefficients, Vec3 w) {
    return vec3_mul(coefficients, vec3(w.y * w.z, w.z * w.x, w.x * w.y));
}

/* The implicit midpoint rule, which conserves both the energy and the magnitude of the angular momentum. */
static Vec3 integrate_euler_equations(Vec3 coefficients, Vec3 w, double dt) {
    Vec3 half_step = vec3_scale(coefficients, dt / 2), middle = w;
    double tolerance = 1e-14 * vec3_length_squared(w);
    for (int iteration = 0; iteration < 16; iteration++) {
        Vec3 previous = middle;
        middle = vec3_add(w, evaluate_euler_equations(half_step, middle));
        if (vec3_length_squared(vec3_sub(middle, previous)) <= tolerance)
            break;
    }
    return vec3_sub(vec3_scale(middle, 2), w);
}

static void apply_gyroscopic_term(const Object *object, Mat3 axes, double dt, SolverBody *body) {
    Vec3 w = body->state.angular_velocity;
    if (!(object->tuning.flags & ~DISABLE_WORLD_GRAVITY) || !body->state.is_unrestricted ||
        vec3_length_squared(w) <= 1e-4)
        return;
    Vec3 coefficients = get_euler_coefficients(object->mass.inverse_inertia);
    double angle = vec3_length(w) * dt * max_double(vec3_max_component(vec3_abs(coefficients)), 1);
    if (!(angle < MAX_GYROSCOPIC_PARTS * MAX_GYROSCOPIC_ANGLE))
        return;
    int part_count = 1 + (int)(angle / MAX_GYROSCOPIC_ANGLE);
    Vec3 initial = mat3_apply_transposed(axes, w), final = initial;
    for (int part = 0; part < part_count; part++)
        final = integrate_euler_equations(coefficients, final, dt / part_count);
    body->initial_angular_velocity = w;
    body->gyroscopic_pass = UINT32_MAX;
    body->gyroscopic_change = mat3_apply(axes, vec3_sub(final, initial));
    body->has_gyroscopic_term = object->first_joint_edge && angle > MIN_COUPLED_ANGLE && part_count <= 2;
    body->state.angular_velocity = vec3_add(w, body->gyroscopic_change);
}

static Mat3 get_principal_axes(const Object *object) {
    return mat3_from_quat(quat_is_identity(object->mass.frame.q) ? object->transform.q
                                                                 : quat_mul(object->transform.q, object->mass.frame.q));
}

void update_gyroscopic_term(const Solver *solver, uint32_t body_index) {
    SolverBody *body = &solver->bodies[body_index];
    const Object *object = world_get_body(solver->world, body_index);
    Vec3 w = vec3_add(body->state.angular_velocity, twist_get_angular(&solver->changes[body_index]));
    if (vec3_length_squared(w) * solver->dt * solver->dt > 1)
        return;
    Mat3 axes = get_principal_axes(object);
    Vec3 middle = mat3_apply_transposed(axes, vec3_lerp(body->initial_angular_velocity, w, 0.5));
    Vec3 change = mat3_apply(
        axes,
        vec3_scale(evaluate_euler_equations(get_euler_coefficients(object->mass.inverse_inertia), middle), solver->dt));
    Vec3 difference = vec3_sub(change, body->gyroscopic_change);
    body->gyroscopic_change = change;
    solver->changes[body_index] += make_twist(vec3_zero(), difference);
}

static double update_stable_inertia(Object *object, double dt) {
    const World *world = object->entity.world;
    double tension_moment = 0;
    int joint_count = 0;
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge)) {
        const Constraint *constraint = world_get_constraint(world, edge / 2);
        tension_moment += constraint->enabled ? constraint->tension_moments[edge % 2] : 0;
        joint_count += constraint->enabled;
    }
    double *inertia = &object->mass.stable_inertia;
    *inertia = joint_count < 2
                   ? 0
                   : max_double(STABLE_INERTIA_FRACTION * tension_moment * dt, STABLE_INERTIA_DECAY * *inertia);
    return *inertia;
}

static Mat3 rotate_diagonal(Mat3 axes, Vec3 diagonal) {
    Vec3 x = vec3_scale(axes.x, diagonal.x), y = vec3_scale(axes.y, diagonal.y), z = vec3_scale(axes.z, diagonal.z);
    double xy = x.x * axes.x.y + y.x * axes.y.y + z.x * axes.z.y, xz = x.x * axes.x.z + y.x * axes.y.z + z.x * axes.z.z;
    double yz = x.y * axes.x.z + y.y * axes.y.z + z.y * axes.z.z;
    return mat3(vec3(x.x * axes.x.x + y.x * axes.y.x + z.x * axes.z.x, xy, xz),
                vec3(xy, x.y * axes.x.y + y.y * axes.y.y + z.y * axes.z.y, yz),
                vec3(xz, yz, x.z * axes.x.z + y.z * axes.y.z + z.z * axes.z.z));
}

static void prepare_rotation(Object *object, double dt, SolverBody *body) {
    JointBody *state = &body->state;
    Vec3 inverse_inertia = object->mass.inverse_inertia, factor = vec3_abs(object->angular_factor);
    bool is_isotropic = vec3_max_component(inverse_inertia) <= vec3_min_component(inverse_inertia) * (1 + 1e-9);
    Mat3 axes = is_isotropic ? mat3_diagonal(vec3_splat(1)) : get_principal_axes(object);
    state->angular_velocity = apply_damping(object->angular_velocity, object->tuning.angular_damping, dt);
    state->is_unrestricted = vec3_equal(factor, vec3_splat(1)) && vec3_min_component(inverse_inertia) > 0;
    if (!is_isotropic)
        apply_gyroscopic_term(object, axes, dt, body);
    state->inverse_inertia =
        is_isotropic ? mat3_diagonal(vec3_splat(inverse_inertia.x)) : rotate_diagonal(axes, inverse_inertia);
    if (!vec3_is_zero(object->torque))
        state->angular_velocity =
            vec3_add_scaled(state->angular_velocity, mat3_apply(state->inverse_inertia, object->torque), dt);

    /* The added inertia starts at rest, so that it brings no energy. */
    double stable_inertia = object->first_joint_edge ? update_stable_inertia(object, dt) : 0;
    if (stable_inertia * vec3_max_component(inverse_inertia) > 1) {
        Vec3 ratios = vec3_min(vec3_div(vec3_splat(1 / stable_inertia), inverse_inertia), vec3_splat(1));
        state->angular_velocity =
            mat3_apply(axes, vec3_mul(mat3_apply_transposed(axes, state->angular_velocity), ratios));
        state->inverse_inertia = rotate_diagonal(axes, vec3_mul(inverse_inertia, ratios));
        body->has_gyroscopic_term = false;
    }
    /* The square root of the factor on each side keeps the tensor symmetric. */
    if (!state->is_unrestricted) {
        Vec3 roots = vec3(sqrt(factor.x), sqrt(factor.y), sqrt(factor.z));
        Mat3 *m = &state->inverse_inertia;
        *m = mat3(vec3_mul(m->x, vec3_scale(roots, roots.x)), vec3_mul(m->y, vec3_scale(roots, roots.y)),
                  vec3_mul(m->z, vec3_scale(roots, roots.z)));
    }
}

static Float4 make_float4(Vec3 v, double fourth) {
    return (Float4){(float)v.x, (float)v.y, (float)v.z, (float)fourth};
}

static void prepare_body(const Solver *solver, uint32_t index) {
    const World *world = solver->world;
    Object *object = world_get_body(world, index);
    SolverBody *body = &solver->bodies[index];
    JointBody *state = &body->state;
    solver->changes[index] = (Twist){};
    if (object->type != OBJECT_DYNAMIC) {
        *body = (SolverBody){.state = {.center = object->center,
                                       .linear_velocity = object->linear_velocity,
                                       .angular_velocity = object->angular_velocity}};
        solver->contact_bodies[index] =
            (ContactBody){make_float4(object->linear_velocity, 0), make_float4(object->angular_velocity, 0), {}, {}};
        return;
    }
    Vec3 factor = vec3_abs(object->linear_factor);
    Vec3 velocity = apply_damping(object->linear_velocity, object->tuning.linear_damping, solver->dt);
    body->inverse_mass = object->mass.inverse;
    body->has_gyroscopic_term = false;
    prepare_rotation(object, solver->dt, body);
    state->center = object->center;
    state->inverse_mass = vec3_scale(factor, object->mass.inverse);
    Vec3 forced_change = clamp_linear_velocity(world, vec3_scale(object_get_acceleration(object), solver->dt));
    body->forced_change = make_twist(forced_change, vec3_zero());
    state->linear_velocity = clamp_linear_velocity(world, vec3_add(velocity, forced_change));
    state->angular_velocity = clamp_angular_velocity(world, state->angular_velocity);
    state->is_unrestricted &= vec3_equal(factor, vec3_splat(1));

    const Mat3 *m = &state->inverse_inertia;
    double trace = m->x.x + m->y.y + m->z.z, mass = 1 / object->mass.inverse;
    if (trace * mass > MAX_RELATIVE_INVERSE_INERTIA)
        mass = MAX_RELATIVE_INVERSE_INERTIA / trace;
    solver->contact_bodies[index] = (ContactBody){
        make_float4(state->linear_velocity, object->mass.inverse), make_float4(state->angular_velocity, factor.x),
        make_float4(vec3_scale(mat3_get_diagonal(*m), mass), factor.y),
        make_float4(vec3_scale(vec3(m->x.y, m->x.z, m->y.z), mass), factor.z)};
}

void prepare_bodies(void *solver, uint32_t begin, uint32_t end, uint32_t) {
    for (uint32_t i = begin; i < end; i++)
        prepare_body(solver, i + 1);
}

static void set_soft_motion(const Solver *solver, uint32_t index, Motion *motion) {
    const JointBody *state = &solver->bodies[index].state;
    Twist mean_change = solver->soft_step.displacements[index] * (float)(1 / solver->dt);
    motion->translation = vec3_scale(
        clamp_linear_velocity(solver->world, vec3_add(state->linear_velocity, twist_get_linear(&mean_change))),
        solver->dt);
    motion->rotation = vec3_scale(
        clamp_angular_velocity(solver->world, vec3_add(state->angular_velocity, twist_get_angular(&mean_change))),
        solver->dt);
}

void store_velocities(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const Solver *solver = context;
    const World *world = solver->world;
    for (uint32_t index = begin + 1; index <= end; index++) {
        Object *object = world_get_body(world, index);
        const JointBody *state = &solver->bodies[index].state;
        Twist *change = &solver->changes[index];
        Vec3 linear = clamp_linear_velocity(world, vec3_add(state->linear_velocity, twist_get_linear(change)));
        Vec3 angular = clamp_angular_velocity(world, vec3_add(state->angular_velocity, twist_get_angular(change)));
        world->workspace->motions[index] =
            (Motion){vec3_scale(linear, solver->dt), vec3_scale(angular, solver->dt), vec3_zero(), vec3_zero(),
                     vec3_sub(linear, object->linear_velocity)};
        if (solver->summaries[index].regime == REGIME_SOFT)
            set_soft_motion(solver, index, &world->workspace->motions[index]);
        object->linear_velocity = linear;
        object->angular_velocity = angular;
        *change = (Twist){};
    }
}

void store_pushes(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const Solver *solver = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        Motion *motion = &solver->world->workspace->motions[index];
        Vec3 rotation =
            vec3_scale(clamp_angular_velocity(solver->world, twist_get_angular(&solver->changes[index])), solver->dt);
        double squared_angle = vec3_length_squared(rotation);
        double fraction = squared_angle > MAX_PUSH_ANGLE * MAX_PUSH_ANGLE ? MAX_PUSH_ANGLE / sqrt(squared_angle) : 1;
        motion->push_translation = vec3_scale(
            clamp_linear_velocity(solver->world, twist_get_linear(&solver->changes[index])), solver->dt * fraction);
        motion->push_rotation = vec3_scale(rotation, fraction);
    }
}
