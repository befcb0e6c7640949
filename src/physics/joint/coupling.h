/* The constraints that have one scalar equation: distance, pulley and gear. The coordinate of the first two is that of
 * LINEAR_X. The phase error of a gear is the position in the state of ANGULAR_X. */
#ifndef PHYSICS_JOINT_COUPLING_H
#define PHYSICS_JOINT_COUPLING_H

#include "physics/joint/joint_rows.h"

/* Sets LINEAR_X of a distance or pulley from the frames of `pose`. */
void measure_length(const Constraint *constraint, JointPose *pose);

/* Also sets joint->pulley_term. */
Jacobian make_pulley_jacobian(JointRows *joint);

/* As compute_inverse_effective_mass. */
double compute_pulley_inverse_mass(const JointRows *joint, JointRow *row);

/* The displacement of anchor A that changes the length as much as the second-order terms of a substep do. Each anchor
 * moves by motions[end] + remainders[end], of which the rows see only the former. `pull` is the displacement that the
 * constraint's impulse causes in a substep. */
Vec3 compute_length_curvature(const Constraint *constraint, const Vec3 motions[2], const Vec3 remainders[2],
                              double pull);

/* Adds the rotation of the bodies since the last substep to the phase error. */
void gear_update_phase_error(Constraint *gear, double dt);

/* Scaled so that the row's impulse is the angular impulse on body A. */
Jacobian make_gear_jacobian(const JointRows *joint);

#endif
