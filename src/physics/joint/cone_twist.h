/* The angles of a cone-twist. The rotation of frame A relative to frame B is a twist about X followed by a swing. The
 * swing is a rotation vector in B's YZ plane, whose limit is an ellipse with the spans as its semi-axes. */
#ifndef PHYSICS_JOINT_CONE_TWIST_H
#define PHYSICS_JOINT_CONE_TWIST_H

#include "physics/joint/joint_pose.h"

/* Sets the angular axes of `pose` from its frames. */
void cone_twist_measure(const ConstraintSettings *settings, JointPose *pose);

/* False for an ellipse so narrow that each of its axes is limited on its own. */
bool cone_twist_is_elliptic(const ConstraintSettings *settings);

/* The angle that remains to the ellipse, negative beyond it, and HUGE_VAL without a limit. `direction` is the rotation
 * of A that reduces it. */
double cone_twist_get_swing_gap(const ConstraintSettings *settings, const JointPose *pose, Vec3 *direction);

/* True on the limit too. */
bool cone_twist_is_past_limit(const ConstraintSettings *settings, const JointPose *pose);

/* The rotation vector, in world axes, that takes frame A to `target` in frame B, clamped to the limits. */
Vec3 cone_twist_get_target_rotation(const ConstraintSettings *settings, const JointPose *pose, Quat target);

#endif
