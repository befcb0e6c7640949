/* The rows of a constraint's locked axes. */
#include "physics/joint/cone_twist.h"
#include "physics/joint/coupling.h"
#include "physics/joint/row_algebra.h"

/* The fraction of a locked axis's error that position correction removes in a substep. */
constexpr double ERROR_REDUCTION = 0.5;

/* A row whose inverse effective mass is this many times larger is taken first. */
constexpr double PIVOT_RATIO = 16;

static JointRow *add_equality_row(JointRows *joint, Jacobian jacobian, double error) {
    JointRow *row = &joint->rows[joint->count++];
    row->jacobian = jacobian;
    row->target_speed = row->compliance = 0;
    row->push_speed = -ERROR_REDUCTION * error / joint->dt;
    return row;
}

static Vec3 get_world_axis(int index) {
    return vec3(index == 0, index == 1, index == 2);
}

static void collect_equality_rows(JointRows *joint) {
    const Constraint *constraint = joint->constraint;
    const ConstraintSettings *settings = &constraint->settings;
    const JointPose *pose = &joint->pose;
    if (constraint->type == JOINT_GEAR)
        add_equality_row(joint, make_gear_jacobian(joint), constraint->axis_states[ANGULAR_X].position);
    if (constraint_locks_pivots(constraint)) {
        Vec3 error = vec3_sub(pose->frames[0].p, pose->frames[1].p);
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            add_equality_row(joint, make_linear_jacobian(joint, get_world_axis(i)), vec3_component(error, i));
    }
    for (int axis = 0; axis < JOINT_AXIS_COUNT; axis++) {
        if (!(pose->axes >> axis & 1) || !joint_locks_axis(joint, axis))
            continue;
        double error = pose->positions[axis] - settings->axes[axis].lower * settings->softness;
        add_equality_row(joint, make_axis_jacobian(joint, axis), axis >= ANGULAR_X ? wrap_angle(error) : error);
    }
    for (int i = 0; i < pose->lock_count; i++)
        add_equality_row(joint, make_angular_jacobian(pose->locks[i].direction), pose->locks[i].error);
    if (settings->cone_motor) {
        Vec3 velocity = vec3_scale(cone_twist_get_target_rotation(settings, pose, settings->cone_target),
                                   settings->correction / joint->dt);
        for (int i = 0; i < 3; i++)
            add_equality_row(joint, make_angular_jacobian(get_world_axis(i)), 0)->target_speed =
                vec3_component(velocity, i);
    }
}

/* A row that has yet to be orthogonalized. */
typedef struct Candidate {
    double inverse_mass, min_inverse_mass, bound;
} Candidate;

static void swap_rows(JointRow *rows, Candidate *candidates, uint32_t i, uint32_t j) {
    if (i == j)
        return;
    JointRow row = rows[i];
    rows[i] = rows[j];
    rows[j] = row;
    Candidate candidate = candidates[i];
    candidates[i] = candidates[j];
    candidates[j] = candidate;
}

/* Modified Gram-Schmidt with threshold pivoting, so that a row that can barely move never divides the others. */
static void orthogonalize_rows(JointRows *joint) {
    JointRow *rows = joint->rows;
    Candidate candidates[JOINT_AXIS_COUNT];
    for (uint32_t i = 0; i < joint->count; i++) {
        double inverse_mass = compute_inverse_effective_mass(joint, &rows[i]);
        candidates[i] = (Candidate){inverse_mass, inverse_mass > 0 ? inverse_mass * MIN_INDEPENDENT_FRACTION : HUGE_VAL,
                                    get_breaking_bound(joint, &rows[i].jacobian)};
    }
    for (uint32_t done = 0; done < joint->count;) {
        uint32_t pivot = done;
        for (uint32_t i = done + 1; i < joint->count; i++)
            pivot = candidates[i].inverse_mass > PIVOT_RATIO * candidates[pivot].inverse_mass ? i : pivot;
        if (!(candidates[pivot].inverse_mass > candidates[pivot].min_inverse_mass)) {
            swap_rows(rows, candidates, pivot, --joint->count);
            continue;
        }
        swap_rows(rows, candidates, pivot, done);
        JointRow *row = &rows[done];
        row->mass = 1 / candidates[done].inverse_mass;
        row->upper = candidates[done].bound;
        row->lower = -row->upper;
        for (uint32_t i = ++done; i < joint->count; i++)
            if (candidates[i].inverse_mass > 0)
                candidates[i].inverse_mass -= orthogonalize_row(joint, &rows[i], candidates[i].bound, row);
    }
    joint->equality_count = joint->count;
}

void build_equality_rows(JointRows *joint) {
    constraint_measure(joint->constraint, &joint->pose);
    bool has_linear_axes = joint_has_linear_axes(joint->constraint->type);
    for (int side = 0; side < 2; side++)
        joint->levers[side] = vec3_sub(joint->pose.frames[has_linear_axes ? 1 : side].p, joint->bodies[side]->center);
    joint->inverse_mass = vec3_add(joint->bodies[0]->inverse_mass, joint->bodies[1]->inverse_mass);
    joint->pulley_term = vec3_zero();
    joint->count = 0;
    collect_equality_rows(joint);
    orthogonalize_rows(joint);
}
