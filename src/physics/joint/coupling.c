#include "physics/joint/coupling.h"

#include "base/math.h"
#include "physics/joint/row_algebra.h"

/* The vector to the anchor of `end` from the other end of its rope. */
static Vec3 get_segment(const Constraint *constraint, const Transform frames[2], int end) {
    return vec3_sub(frames[end].p,
                    constraint->type == JOINT_PULLEY ? constraint->settings.ground_anchors[end] : frames[!end].p);
}

/* Any direction is a subgradient of the length of a zero vector. */
static Vec3 get_direction(Vec3 segment) {
    return vec3_normalize_or(segment, vec3(0, -1, 0));
}

void measure_length(const Constraint *constraint, JointPose *pose) {
    Vec3 segment = get_segment(constraint, pose->frames, 0);
    pose->positions[LINEAR_X] = vec3_length(segment);
    pose->directions[LINEAR_X] = get_direction(segment);
    if (constraint->type == JOINT_PULLEY)
        pose->positions[LINEAR_X] += constraint->settings.ratio * vec3_length(get_segment(constraint, pose->frames, 1));
    if (!constraint_locks_pivots(constraint))
        pose->axes = 1U << LINEAR_X;
}

Jacobian make_pulley_jacobian(JointRows *joint) {
    const Constraint *pulley = joint->constraint;
    Vec3 a = joint->pose.directions[LINEAR_X];
    Vec3 b = vec3_scale(get_direction(get_segment(pulley, joint->pose.frames, 1)), pulley->settings.ratio);
    joint->pulley_term = vec3_add(a, b);
    return (Jacobian){a, {vec3_cross(joint->levers[0], a), vec3_cross(joint->levers[1], b)}};
}

double compute_pulley_inverse_mass(const JointRows *joint, JointRow *row) {
    double inverse_mass = 0;
    bool can_move = false;
    for (int side = 0; side < 2; side++) {
        const JointBody *body = joint->bodies[side];
        Vec3 linear = side ? joint_get_linear_b(joint, &row->jacobian) : row->jacobian.linear;
        Vec3 angular = row->jacobian.angular[side];
        row->responses[side] = mat3_apply(body->inverse_inertia, angular);
        inverse_mass +=
            vec3_dot(linear, vec3_mul(body->inverse_mass, linear)) + vec3_dot(angular, row->responses[side]);
        can_move = can_move || can_body_move(body, linear, angular);
    }
    return can_move && inverse_mass < HUGE_VAL ? inverse_mass : 0;
}

/* What sideways motion adds to the length of `segment`. Removing it does work against the tension, which is limited to
 * the kinetic energy of that motion. */
static double get_length_remainder(Vec3 segment, Vec3 motion, Vec3 remainder, double pull) {
    Vec3 direction = get_direction(segment);
    double length = vec3_length(segment), squared_offset = vec3_length_squared(vec3_reject(motion, direction));
    double radius = max_double(max_double(length, pull), sqrt(squared_offset));
    return vec3_dot(direction, remainder) + (radius > 0 ? squared_offset / (2 * radius) : 0);
}

Vec3 compute_length_curvature(const Constraint *constraint, const Vec3 motions[2], const Vec3 remainders[2],
                              double pull) {
    Transform frames[2] = {constraint_get_world_frame(constraint, 0), constraint_get_world_frame(constraint, 1)};
    Vec3 segment = get_segment(constraint, frames, 0);
    double excess = constraint->type == JOINT_PULLEY
                        ? get_length_remainder(segment, motions[0], remainders[0], pull) +
                              constraint->settings.ratio * get_length_remainder(get_segment(constraint, frames, 1),
                                                                                motions[1], remainders[1], pull)
                        : get_length_remainder(segment, vec3_sub(motions[0], motions[1]),
                                               vec3_sub(remainders[0], remainders[1]), pull);
    return vec3_scale(get_direction(segment), excess);
}

static Vec3 get_gear_axis(Quat frame) {
    return quat_rotate(frame, vec3(0, 0, 1));
}

void gear_update_phase_error(Constraint *gear, double dt) {
    double angles[2] = {};
    for (int end = 0; end < 2 && gear->objects[end]; end++) {
        Quat frame = constraint_get_world_frame(gear, end).q;
        Quat change = quat_mul(quat_inverse(gear->gear_rotations[end]), frame);
        /* The orientation gives the twist modulo a revolution, and the angular velocity the number of revolutions. */
        double estimate = vec3_dot(constraint_get_object(gear, end)->angular_velocity, get_gear_axis(frame)) * dt;
        angles[end] = estimate + wrap_angle(2 * compute_atan2(change.z, change.w) - estimate);
        gear->gear_rotations[end] = frame;
    }
    if (gear->has_history)
        gear->axis_states[ANGULAR_X].position += angles[0] + angles[1] / gear->settings.ratio;
}

Jacobian make_gear_jacobian(const JointRows *joint) {
    const Transform *frames = joint->pose.frames;
    return (Jacobian){
        vec3_zero(),
        {get_gear_axis(frames[0].q), vec3_scale(get_gear_axis(frames[1].q), 1 / joint->constraint->settings.ratio)}};
}
