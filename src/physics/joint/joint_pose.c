#include "physics/joint/joint_pose.h"

#include "base/math.h"
#include "physics/joint/cone_twist.h"
#include "physics/joint/coupling.h"

/* The gradients of the outer Euler angles grow as 1 / cos(y), and are capped at this value of |cos(y)|. */
constexpr double MIN_GIMBAL_COSINE = 0.05;

/* In radians: an axis that is further from its lock or range has not reached it yet. */
constexpr double MAX_LOCK_ERROR = 0.03;

static void reverse_axis(JointPose *pose, int axis) {
    pose->positions[axis] = -pose->positions[axis];
    pose->directions[axis] = vec3_neg(pose->directions[axis]);
}

/* Leaves rotation about the z columns free, and locks the other two axes. The error is 2 sin(angle / 2) about the
 * common normal, which grows up to a half turn. */
static void measure_revolute(Mat3 a, Mat3 b, int axis, JointPose *pose) {
    pose->positions[axis] = compute_atan2(vec3_dot(b.y, a.x), vec3_dot(b.y, a.y));
    pose->directions[axis] = a.z;
    double squared_cosine = (1 + vec3_dot(a.z, b.z)) / 2, factor = 1 / sqrt(max_double(squared_cosine, 1e-12));
    pose->locks[0] = (AngularLock){a.x, squared_cosine > 1e-12 ? factor * vec3_dot(a.y, b.z) : 2};
    pose->locks[1] = (AngularLock){a.y, -factor * vec3_dot(a.x, b.z)};
    pose->lock_count = 2;
    pose->axes |= 1U << axis;
}

static void measure_weld(JointPose *pose) {
    Vec3 error = quat_to_rotation_vector(quat_mul(pose->frames[0].q, quat_inverse(pose->frames[1].q)));
    for (int i = 0; i < 3; i++)
        pose->locks[i] = (AngularLock){vec3(i == 0, i == 1, i == 2), vec3_component(error, i)};
    pose->lock_count = 3;
}

static void measure_translation(Mat3 a, JointPose *pose) {
    Vec3 offset = vec3_sub(pose->frames[1].p, pose->frames[0].p), columns[3] = {a.x, a.y, a.z};
    for (int i = 0; i < 3; i++) {
        pose->positions[LINEAR_X + i] = vec3_dot(offset, columns[i]);
        pose->directions[LINEAR_X + i] = vec3_neg(columns[i]);
        pose->axes |= 1U << (LINEAR_X + i);
    }
}

static double get_limit_violation(const AxisSettings *axis, double angle) {
    double excess = fabs(wrap_angle(angle - (axis->lower + axis->upper) / 2)) - (axis->upper - axis->lower) / 2;
    return axis_is_limited(axis) ? max_double(excess, 0) : 0;
}

/* The rotation of A relative to B is Rx(x) Ry(y) Rz(z). The middle rotation is about `node`, the line of nodes. */
static void set_euler_angles(Mat3 a, Mat3 b, Vec3 node, JointPose *pose) {
    pose->positions[ANGULAR_X] = compute_atan2(vec3_dot(node, b.z), vec3_dot(node, b.y));
    pose->positions[ANGULAR_Y] = compute_atan2(vec3_dot(b.x, a.z), vec3_dot(node, vec3_cross(a.z, b.x)));
    pose->positions[ANGULAR_Z] = compute_atan2(vec3_dot(node, a.x), vec3_dot(node, a.y));
    pose->directions[ANGULAR_Y] = node;
}

/* With a locked outer angle, the line of nodes is fixed in one frame and must stay perpendicular to the far axis of the
 * other, as in a Cardan joint. That has no singularity, so the other two angles can take any value. */
static void measure_cardan(const AxisSettings *axes, int locked_axis, Mat3 a, Mat3 b, JointPose *pose) {
    SinCos lock = compute_sin_cos(axes[locked_axis].lower);
    bool is_x = locked_axis == ANGULAR_X;
    Vec3 node = is_x ? vec3_add_scaled(vec3_scale(b.y, lock.cosine), b.z, lock.sine)
                     : vec3_add_scaled(vec3_scale(a.y, lock.cosine), a.x, lock.sine);
    Vec3 normal = is_x ? vec3_cross(node, a.z) : vec3_cross(b.x, node);
    set_euler_angles(a, b, node, pose);
    pose->directions[ANGULAR_X] = b.x;
    pose->directions[ANGULAR_Z] = a.z;
    pose->directions[locked_axis] = vec3_normalize_or(normal, pose->directions[locked_axis]);
    pose->positions[locked_axis] =
        axes[locked_axis].lower + compute_atan2(-vec3_dot(node, is_x ? a.z : b.x), vec3_length(normal));
}

/* Each rotation has two sets of Euler angles, (x, y, z) and (x + pi, pi - y, z + pi). The principal one has y in
 * [-pi / 2, pi / 2]. With `follows_limits`, this takes the other if that violates the limits less. */
static void measure_euler(const AxisSettings *axes, bool follows_limits, Mat3 a, Mat3 b, JointPose *pose) {
    Vec3 node = vec3_normalize_or(vec3_cross(a.z, b.x), b.y);
    set_euler_angles(a, b, node, pose);
    double advantage = 0;
    for (int axis = ANGULAR_X; axis <= ANGULAR_Z && follows_limits; axis++) {
        double angle = pose->positions[axis];
        advantage += get_limit_violation(&axes[axis], angle) -
                     get_limit_violation(&axes[axis], axis == ANGULAR_Y ? PI - angle : angle + PI);
    }
    if (advantage > 1e-9) {
        node = vec3_neg(node);
        set_euler_angles(a, b, node, pose);
    }
    double cosine = vec3_dot(node, vec3_cross(a.z, b.x)),
           factor = copysign(1 / max_double(fabs(cosine), MIN_GIMBAL_COSINE), cosine);
    pose->directions[ANGULAR_X] = vec3_scale(vec3_cross(node, a.z), factor);
    pose->directions[ANGULAR_Z] = vec3_scale(vec3_cross(b.x, node), factor);
}

static void measure_six_axes(const Constraint *constraint, Mat3 a, Mat3 b, JointPose *pose) {
    const AxisSettings *axes = constraint->settings.axes;
    measure_translation(a, pose);
    pose->axes |= 7U << ANGULAR_X;
    int locked_axis = axis_is_locked(&axes[ANGULAR_X]) ? ANGULAR_X : ANGULAR_Z;
    if (!axis_is_locked(&axes[locked_axis])) {
        measure_euler(axes, true, a, b, pose);
        return;
    }
    /* Angles beyond the principal set count only if the joint has got there, not if it is far from a new lock. */
    measure_cardan(axes, locked_axis, a, b, pose);
    double last_y =
        axis_is_locked(&axes[ANGULAR_Y]) ? axes[ANGULAR_Y].lower : constraint->axis_states[ANGULAR_Y].position;
    if (fabs(pose->positions[ANGULAR_Y]) > PI / 2 && fabs(wrap_angle(pose->positions[ANGULAR_Y] - last_y)) > PI / 2 &&
        fabs(pose->positions[locked_axis] - axes[locked_axis].lower) > MAX_LOCK_ERROR)
        measure_euler(axes, false, a, b, pose);
}

void constraint_measure(const Constraint *constraint, JointPose *pose) {
    for (int side = 0; side < 2; side++)
        pose->frames[side] = constraint_get_world_frame(constraint, side ^ constraint->swapped);
    pose->axes = 0;
    pose->lock_count = 0;
    if (constraint->type == JOINT_POINT_TO_POINT || constraint->type == JOINT_GEAR)
        return;
    if (constraint->type == JOINT_FIXED) {
        measure_weld(pose);
        return;
    }
    if (joint_has_length(constraint->type)) {
        measure_length(constraint, pose);
        return;
    }
    if (constraint->type == JOINT_CONE_TWIST) {
        cone_twist_measure(&constraint->settings, pose);
        return;
    }
    Mat3 a = mat3_from_quat(pose->frames[0].q), b = mat3_from_quat(pose->frames[1].q);
    if (constraint->type == JOINT_HINGE) {
        measure_revolute(a, b, ANGULAR_Z, pose);
        if (constraint->use_frame_a)
            reverse_axis(pose, ANGULAR_Z);
    } else if (constraint->type == JOINT_SLIDER) {
        measure_translation(a, pose);
        measure_revolute(mat3(a.y, a.z, a.x), mat3(b.y, b.z, b.x), ANGULAR_X, pose);
        reverse_axis(pose, ANGULAR_X);
        if (constraint->use_frame_a == constraint->swapped)
            reverse_axis(pose, LINEAR_X);
    } else {
        measure_six_axes(constraint, a, b, pose);
    }
}

JointPose constraint_get_pose(const Constraint *constraint) {
    JointPose pose = {};
    constraint_measure(constraint, &pose);
    const AxisSettings *axes = constraint->settings.axes;
    for (int axis = ANGULAR_X; axis <= ANGULAR_Z && joint_has_six_axes(constraint->type); axis++)
        if (get_limit_violation(&axes[axis], pose.positions[axis]) > MAX_LOCK_ERROR)
            measure_euler(axes, false, mat3_from_quat(pose.frames[0].q), mat3_from_quat(pose.frames[1].q), &pose);
    return pose;
}
