/* Measures how the two frames of a constraint stand to each other. Signs and angle conventions are Bullet's. */
#ifndef PHYSICS_JOINT_JOINT_POSE_H
#define PHYSICS_JOINT_JOINT_POSE_H

#include "physics/state/joint.h"

/* An equality that keeps the frames aligned. `error` grows as A rotates about `direction`. */
typedef struct AngularLock {
    Vec3 direction;
    double error;
} AngularLock;

/* Only the axes that the type has are set. */
typedef struct JointPose {
    Transform frames[2]; /* in the world frame, for the solver's A and B */
    double positions[JOINT_AXIS_COUNT];
    Vec3 directions[JOINT_AXIS_COUNT]; /* the gradient of each position with respect to A's translation or rotation */
    unsigned axes; /* a bit for each axis that has rows of its own: a lock, limit, motor or spring */
    int lock_count;
    AngularLock locks[3];
} JointPose;

void constraint_measure(const Constraint *constraint, JointPose *pose);

/* For scripts. While an angular limit is violated, the angles of a six-axis type are the principal Euler angles. */
JointPose constraint_get_pose(const Constraint *constraint);

static inline Transform constraint_get_world_frame(const Constraint *constraint, int end) {
    const Object *object = constraint_get_object(constraint, end);
    return object ? transform_mul(object->transform, constraint->frames[end]) : constraint->frames[end];
}

static inline bool joint_has_six_axes(JointType type) {
    return type == JOINT_GENERIC_6DOF || type == JOINT_GENERIC_6DOF_SPRING || type == JOINT_UNIVERSAL ||
           type == JOINT_HINGE2;
}

/* Whether its linear axes are those of frame A. */
static inline bool joint_has_linear_axes(JointType type) {
    return type == JOINT_SLIDER || joint_has_six_axes(type);
}

static inline bool joint_has_length(JointType type) {
    return type == JOINT_DISTANCE || type == JOINT_PULLEY;
}

/* Whether it has the three rows of a ball-and-socket joint. A distance of almost 0 does, since it has no direction. */
static inline bool constraint_locks_pivots(const Constraint *constraint) {
    if (constraint->type == JOINT_DISTANCE)
        return constraint->settings.axes[LINEAR_X].upper < 1e-5 * constraint->entity.world->metre;
    return !joint_has_linear_axes(constraint->type) && constraint->type != JOINT_GEAR &&
           constraint->type != JOINT_PULLEY && !constraint->settings.angular_only;
}

static inline bool axis_is_limited(const AxisSettings *axis) {
    return axis->lower <= axis->upper;
}
static inline bool axis_is_locked(const AxisSettings *axis) {
    return axis->lower == axis->upper;
}

/* The equivalent angle in [-pi, pi]. */
static inline double wrap_angle(double angle) {
    return fabs(angle) <= PI ? angle : remainder(angle, 2 * PI);
}

/* The equivalent angle that is nearest to the middle of a limited axis. */
static inline double unwrap_angle(const AxisSettings *axis, double angle) {
    double middle = (axis->lower + axis->upper) / 2;
    return middle + wrap_angle(angle - middle);
}

#endif
