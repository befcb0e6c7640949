/* Creates and edits constraints between two objects, or between one and the world. Callers check the type that a
 * function is for, that values are finite and in range, and that the world is not stepping. Setters wake both objects.
 */
#ifndef PHYSICS_JOINT_CONSTRAINT_H
#define PHYSICS_JOINT_CONSTRAINT_H

#include "physics/joint/joint_pose.h"

/* The default of ConstraintSettings.correction. */
constexpr double LIMIT_CORRECTION = 0.2;

/* The default `bias` of hinge and cone-twist limits. */
constexpr double DEFAULT_BIAS = 0.3;

/* Of the magnitude of a gear's or pulley's ratio, and of its reciprocal. */
constexpr double MAX_JOINT_RATIO = 1e6;

typedef struct ConstraintDef {
    JointType type;
    Object *objects[2]; /* different rigid bodies of one world; the second may be nullptr */
    Transform frames[2];
    bool collide_connected, use_frame_a, angular_only;
    double min_length, max_length; /* of a distance constraint; negative for the default */
    Drive spring;                  /* of a distance constraint, without its target */
    double ratio;                  /* of a gear or pulley; not 0 */
    Vec3 ground_anchors[2];        /* of a pulley */
} ConstraintDef;

/* Sets the frame of `end` from world-space values. The unit vector `axis` becomes its Z for a hinge or gear, and
 * otherwise its X. */
void constraint_def_set_frame(ConstraintDef *def, int end, Vec3 anchor, Vec3 axis);

/* Sets the frames of a universal or hinge2 from world-space values. The axes are of unit length and not parallel. */
void constraint_def_set_axes(ConstraintDef *def, Vec3 anchor, Vec3 axis1, Vec3 axis2);

Constraint *constraint_create(const ConstraintDef *def, Error *error);

void constraint_set_frame(Constraint *constraint, int end, Transform frame);

static inline bool joint_can_have_drive(JointType type) {
    return type == JOINT_HINGE || type == JOINT_SLIDER || type == JOINT_CONE_TWIST || type == JOINT_DISTANCE;
}

/* For a hinge, slider or cone-twist. A frequency of 0 removes the drive. */
void constraint_set_drive(Constraint *constraint, const Drive *drive);

/* An angular range is shifted by whole turns to lie around 0, and one of more than a turn frees the axis. */
void constraint_set_limit(Constraint *constraint, int axis, double lower, double upper);

/* The larger of the last substep's linear impulse and its angular impulse over a lever of one metre. */
double constraint_get_applied_impulse(const Constraint *constraint);

/* What the constraint applied to the script's body A over the last substep, in world axes. The torque is about the
 * pivot. */
Vec3 constraint_get_force(const Constraint *constraint);
Vec3 constraint_get_torque(const Constraint *constraint);

/* `axis` is of unit length, in the frame of the hinge's one object. */
void hinge_set_axis(Constraint *hinge, Vec3 axis);

/* Sets the motor's velocity so that it reaches `angle`, or the nearest limit, in `time`. */
void hinge_set_motor_target(Constraint *hinge, double angle, double time);

/* The world direction of a universal's or hinge2's axis 1 (`end` 0) or axis 2 (`end` 1), which turns with that end. */
Vec3 constraint_get_world_axis(const Constraint *constraint, int end);

/* The angular axis that is a universal's or hinge2's axis 2. */
static inline int joint_get_second_axis(JointType type) {
    return type == JOINT_UNIVERSAL ? ANGULAR_Y : ANGULAR_X;
}

#endif
