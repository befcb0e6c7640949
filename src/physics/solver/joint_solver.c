/* Converts joints to solver rows and back.
 *
 * A body moves in a straight line during a substep, while its pivot follows an arc. If the rows kept the pivots'
 * velocities equal, the joint would open by the difference, and closing it would lose energy. So each joint has that
 * difference, its `curvature`, in its target speeds. This is the SHAKE integrator, which conserves angular momentum. */
#include "base/limits.h"
#include "physics/joint/coupling.h"
#include "physics/solver/stages.h"

/* Keeps products of floats finite. */
constexpr double MAX_ROW_VALUE = 1e30;

/* The series for the curvature holds up to this rotation in a substep, and fades out at twice that. */
constexpr double MAX_CURVATURE_ANGLE = 0.7;

/* The impulse of an impact is a bad warm start, so a warm start is at most this multiple of the last one, plus this
 * many times the weight of the lighter body. */
constexpr double WARM_START_GROWTH = 2;
constexpr double WARM_START_LOAD = 6;

static float to_row_value(double value) {
    return (float)clamp(value, -MAX_ROW_VALUE, MAX_ROW_VALUE);
}

Vec3 joint_get_linear_impulse(const SolverJoint *joint) {
    Float4 sum = {};
    for (const SolverRow *row = joint->rows; row < joint->rows + joint->row_count; row++)
        sum += float8_get_low(row->jacobians[0]) * row->impulse;
    return vec3(sum[0], sum[1], sum[2]);
}

/* What rotating `v` by the rotation vector `rotation` adds to it beyond rotation x v. */
static Vec3 get_rotation_remainder(Vec3 rotation, Vec3 v) {
    double squared_angle = vec3_length_squared(rotation);
    Vec3 tangent = vec3_cross(rotation, v);
    return vec3_add_scaled(vec3_scale(tangent, squared_angle * (-1.0 / 6)), vec3_cross(rotation, tangent),
                           0.5 - squared_angle * (1.0 / 24));
}

/* The curvature does work against the joint's tension, which must come from the rotation that causes it. This limits it
 * to the kinetic energy of that rotation, which matters when a light link is jerked between heavy bodies. */
static double get_curvature_weight(const SolverBody *body, Vec3 rotation, Vec3 lever, double impulse, double dt) {
    double squared_angle = vec3_length_squared(rotation), weight = 1;
    if (squared_angle > MAX_CURVATURE_ANGLE * MAX_CURVATURE_ANGLE)
        weight = max_double(2 - sqrt(squared_angle) / MAX_CURVATURE_ANGLE, 0);
    double inverse_inertia = vec3_max_component(mat3_get_diagonal(body->state.inverse_inertia)),
           squared_length = vec3_length_squared(lever);
    double available = body->inverse_mass + squared_length * inverse_inertia;
    double required = impulse * dt * inverse_inertia * body->inverse_mass;
    if (required * required * squared_length > available * available)
        weight *= available / (required * sqrt(squared_length));
    return weight;
}

static void set_length_curvature(const Solver *solver, SolverJoint *joint, const Vec3 translations[2],
                                 const Vec3 rotations[2]) {
    double dt = solver->dt, speed = vec3_length(joint_get_linear_impulse(joint));
    Vec3 motions[2], remainders[2];
    for (int side = 0; side < 2; side++) {
        Vec3 lever = joint->levers[side];
        double weight = get_curvature_weight(&solver->bodies[joint->moving_bodies[side]], rotations[side], lever,
                                             speed / joint->mass_scale, dt);
        motions[side] = vec3_add(translations[side], vec3_cross(rotations[side], lever));
        remainders[side] = vec3_scale(get_rotation_remainder(rotations[side], lever), weight);
    }
    joint->curvature = make_twist(
        vec3_scale(compute_length_curvature(joint->constraint, motions, remainders, speed * dt), 1 / dt), vec3_zero());
}

/* From the velocities that the solver has reached. */
static void update_curvature(const Solver *solver, SolverJoint *joint) {
    joint->curvature = (Twist){};
    if (!joint->has_curvature)
        return;
    Vec3 translations[2], rotations[2];
    double dt = solver->dt, weights[2];
    for (int side = 0; side < 2; side++) {
        const JointBody *state = &solver->bodies[joint->moving_bodies[side]].state;
        const Twist *change = &solver->changes[joint->bodies[side]];
        translations[side] = vec3_scale(vec3_add(state->linear_velocity, twist_get_linear(change)), dt);
        rotations[side] = vec3_scale(vec3_add(state->angular_velocity, twist_get_angular(change)), dt);
    }
    if (joint->constraint->type == JOINT_GEAR) {
        joint->curvature = (Twist){};
        return;
    }
    if (joint_has_length(joint->constraint->type) && !constraint_locks_pivots(joint->constraint)) {
        set_length_curvature(solver, joint, translations, rotations);
        return;
    }
    Twist curvature = {};
    if (vec3_length_squared(rotations[0]) + vec3_length_squared(rotations[1]) > 1e-9) {
        double impulse = vec3_length(joint_get_linear_impulse(joint)) / joint->mass_scale;
        for (int side = 0; side < 2; side++)
            weights[side] = get_curvature_weight(&solver->bodies[joint->moving_bodies[side]], rotations[side],
                                                 joint->levers[side], impulse, dt);
        Vec3 remainder_b = get_rotation_remainder(rotations[1], joint->levers[1]), remainder_a;
        if (joint->has_linear_axes) {
            /* The axes rotate with A, so B's pivot is followed in A's frame. */
            Vec3 motion = vec3_add(vec3_sub(translations[1], translations[0]),
                                   vec3_add(vec3_cross(rotations[1], joint->levers[1]), remainder_b));
            remainder_a = vec3_sub(vec3_cross(rotations[0], motion),
                                   get_rotation_remainder(vec3_neg(rotations[0]), vec3_add(joint->levers[0], motion)));
        } else {
            remainder_a = get_rotation_remainder(rotations[0], joint->levers[0]);
        }
        Vec3 linear = vec3_sub(vec3_scale(remainder_a, weights[0] / dt), vec3_scale(remainder_b, weights[1] / dt));
        Vec3 angular = vec3_scale(vec3_cross(rotations[0], rotations[1]), weights[0] * weights[1] * 0.5 / dt);
        curvature = make_twist(vec3_sub(linear, vec3_cross(angular, joint->levers[0])), angular);
    }
    joint->curvature = curvature;
}

static void convert_row(const JointRows *source, const JointRow *row, double mass_scale, SolverRow *target) {
    const Jacobian *jacobian = &row->jacobian;
    double mass_unit = 1 / mass_scale;
    Vec3 linear[2] = {jacobian->linear, joint_get_linear_b(source, jacobian)};
    for (int side = 0; side < 2; side++) {
        target->jacobians[side] = make_twist(linear[side], jacobian->angular[side]);
        target->responses[side] =
            make_twist(vec3_mul(vec3_scale(source->bodies[side]->inverse_mass, mass_unit), linear[side]),
                       vec3_scale(row->responses[side], mass_unit));
    }
    target->mass = to_row_value(row->mass * mass_scale);
    target->inverse_mass =
        row->compliance > 0 ? to_row_value((1 / row->mass - row->compliance) * mass_unit) : 1 / target->mass;
    target->bias = to_row_value(joint_get_speed(source, jacobian) - row->target_speed);
    target->compliance = to_row_value(row->compliance * mass_unit);
    target->lower = to_row_value(row->lower * mass_scale);
    target->upper = to_row_value(row->upper * mass_scale);
    target->impulse = to_row_value(row->impulse * mass_scale);
    target->push_bias = to_row_value(-row->push_speed);
}

static void prepare_joint(const Solver *solver, SolverJoint *joint) {
    JointRows source;
    JointBody static_body;
    source.constraint = joint->constraint;
    source.dt = solver->dt;
    joint->mass_scale = 0;
    for (int side = 0; side < 2; side++) {
        const Object *object = constraint_get_object(joint->constraint, side ^ joint->constraint->swapped);
        uint32_t index = object_get_body_index(object);
        const SolverBody *body = &solver->bodies[index];
        if (!index)
            static_body = (JointBody){.center = object ? object->center : vec3_zero()};
        source.bodies[side] = index ? &body->state : &static_body;
        joint->moving_bodies[side] = index;
        joint->bodies[side] = body->inverse_mass > 0 ? index : 0;
        joint->mass_scale += body->inverse_mass;
    }
    build_joint_rows(&source);
    joint->row_count = source.count;
    joint->equality_count = source.equality_count;
    joint->is_driving = source.is_driving;
    joint->has_linear_axes = joint_has_linear_axes(joint->constraint->type);
    joint->levers[0] = source.levers[0];
    joint->levers[1] = source.levers[1];
    joint->residual = 0;
    /* Contacts have no curvature, so one that is nearly redundant with the joint would turn the difference into speed.
     */
    joint->has_curvature = true;
    for (int side = 0; side < 2; side++)
        joint->has_curvature &= !joint->bodies[side] || !solver->summaries[joint->bodies[side]].has_loaded_contact;
    for (uint32_t i = 0; i < source.count; i++)
        convert_row(&source, &source.rows[i], joint->mass_scale, &joint->rows[i]);
    for (uint32_t i = source.equality_count; i < source.count; i++) {
        joint->row_axes[i] = source.rows[i].axis;
        joint->row_kinds[i] = source.rows[i].kind;
    }
    update_curvature(solver, joint);
}

void prepare_joints(const Solver *solver, uint32_t begin, uint32_t end) {
    for (const JointIsland *island = solver->joint_islands + begin; island < solver->joint_islands + end; island++)
        for (uint32_t i = 0; i < island->joint_count; i++)
            prepare_joint(solver, &solver->joints[island->first_joint + i]);
}

void update_nonlinear_terms(const Solver *solver, uint32_t begin, uint32_t end) {
    for (const JointIsland *island = solver->joint_islands + begin; island < solver->joint_islands + end; island++) {
        /* An island that has converged in this pass must keep its solution. */
        bool continues = solver->last_passes[island->island] > solver->pass;
        for (uint32_t i = 0; i < island->joint_count && continues; i++) {
            SolverJoint *joint = &solver->joints[island->first_joint + i];
            for (int side = 0; side < 2; side++) {
                SolverBody *body = &solver->bodies[joint->bodies[side]];
                if (body->has_gyroscopic_term && body->gyroscopic_pass != solver->pass) {
                    body->gyroscopic_pass = solver->pass;
                    update_gyroscopic_term(solver, joint->bodies[side]);
                }
            }
            update_curvature(solver, joint);
        }
    }
}

static void store_impulses(const Solver *solver, const SolverJoint *joint) {
    Constraint *constraint = joint->constraint;
    /* A side whose lever is short, unlike the world's. The impulses of a gear or pulley are not equal and opposite. */
    int side = joint->bodies[1] && constraint->type != JOINT_GEAR && constraint->type != JOINT_PULLEY;
    double mass_unit = 1 / joint->mass_scale;
    Twist total = {};
    for (uint32_t i = 0; i < joint->row_count; i++) {
        const SolverRow *row = &joint->rows[i];
        total += row->jacobians[side] * row->impulse;
        if (i >= joint->equality_count)
            constraint->axis_states[joint->row_axes[i]].impulses[joint->row_kinds[i]] = row->impulse * mass_unit;
    }
    Vec3 linear = vec3_scale(twist_get_linear(&total), side ? -mass_unit : mass_unit);
    double impulse = vec3_length(linear),
           last_warm_start = constraint->warm_start_fraction * vec3_length(constraint->linear_impulse);
    double max_warm_start = WARM_START_GROWTH * last_warm_start + WARM_START_LOAD / solver->inverse_weight * mass_unit;
    constraint->warm_start_fraction = impulse > max_warm_start ? max_warm_start / impulse : 1;
    constraint->linear_impulse = linear;
    constraint->angular_impulse = vec3_sub(vec3_scale(twist_get_angular(&total), side ? -mass_unit : mass_unit),
                                           vec3_cross(joint->levers[side], linear));
    for (int i = 0; i < 2; i++)
        constraint->tension_moments[i ^ constraint->swapped] = impulse * vec3_length(joint->levers[i]);
}

/* Returns whether a row has an error to correct. */
static bool prepare_push_rows(const Solver *solver, SolverJoint *joint) {
    bool has_error = false;
    joint->curvature = (Twist){};
    for (uint32_t i = 0; i < joint->row_count; i++) {
        SolverRow *row = &joint->rows[i];
        bool is_equality = i < joint->equality_count;
        row->bias = row->push_bias;
        row->impulse = row->compliance = 0;
        row->lower = is_equality || joint->row_kinds[i] == ROW_UPPER_LIMIT ? (float)-MAX_ROW_VALUE : 0;
        row->upper = is_equality || joint->row_kinds[i] == ROW_LOWER_LIMIT ? (float)MAX_ROW_VALUE : 0;
        has_error |=
            (row->bias < -solver->tolerance && row->upper > 0) || (row->bias > solver->tolerance && row->lower < 0);
    }
    return has_error;
}

void store_joints(const Solver *solver, uint32_t begin, uint32_t end) {
    for (const JointIsland *island = solver->joint_islands + begin; island < solver->joint_islands + end; island++) {
        for (uint32_t i = 0; i < island->joint_count; i++) {
            SolverJoint *joint = &solver->joints[island->first_joint + i];
            store_impulses(solver, joint);
            if (prepare_push_rows(solver, joint))
                island_request_pass(solver, island->island);
        }
    }
}
