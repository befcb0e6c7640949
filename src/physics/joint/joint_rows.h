/* Linearizes a constraint into rows for the solver.
 *
 * Gauss-Seidel iteration converges slowly where the impulse of one row disturbs another, as for a small body on a long
 * lever. So each row is made orthogonal, in the metric of the inverse mass, to the equality rows before it. One pass
 * then solves all equality rows of a constraint exactly, and a redundant one, as in a planar world, is dropped. */
#ifndef PHYSICS_JOINT_JOINT_ROWS_H
#define PHYSICS_JOINT_JOINT_ROWS_H

#include "physics/joint/joint_pose.h"

/* The speed along it is dot(linear, vA - vB) + dot(angular[0], wA) + dot(angular[1], wB). */
typedef struct Jacobian {
    Vec3 linear;
    Vec3 angular[2];
} Jacobian;

/* The solver finds the impulse within [lower, upper] for which speed + compliance * impulse = target_speed. */
typedef struct JointRow {
    Jacobian jacobian;
    Vec3 responses[2]; /* the angular velocity that a unit impulse gives each body */
    double mass;       /* 1 / (J M^-1 J^T + compliance) */
    double target_speed;
    double compliance; /* 0 unless the row is a spring */
    double lower, upper;
    double impulse;    /* the warm start */
    double push_speed; /* the target speed of position correction */
    uint8_t axis;      /* these two are for the rows after the equality rows */
    AxisRow kind;
} JointRow;

/* How a body responds to an impulse, with its motion factors. All zero but the centre for one that does not move. */
typedef struct JointBody {
    Vec3 inverse_mass;
    Mat3 inverse_inertia;
    Vec3 center, linear_velocity, angular_velocity;
    bool is_unrestricted; /* it can move along and about every axis */
} JointBody;

typedef struct SpringDamper {
    double stiffness, damping;
} SpringDamper;

/* The coefficients with which `mass` oscillates at `frequency`, in hertz. The term in `dt` cancels the overshoot of
 * the explicit spring force, so that a ratio of 1 is critical damping at any time step. */
static inline SpringDamper make_spring_damper(double frequency, double damping_ratio, double mass, double dt) {
    double omega = 2 * PI * frequency;
    return (SpringDamper){mass * omega * omega,
                          mass * omega * (2 * damping_ratio + min_double(damping_ratio, 1) * omega * dt)};
}

/* A spring, a motor and two limits on each axis. */
constexpr uint32_t MAX_JOINT_ROWS = JOINT_AXIS_COUNT * AXIS_ROW_COUNT;

typedef struct JointRows {
    /* Input. */
    Constraint *constraint;
    const JointBody *bodies[2]; /* the solver's A and B */
    double dt;

    JointPose pose;
    Vec3 levers[2];    /* from each body's centre of mass to the pivot */
    Vec3 inverse_mass; /* the sum of both */
    Vec3 pulley_term;  /* the sum of the linear Jacobians of A and B, which is 0 for any other type */
    bool is_driving;   /* a motor is moving it */
    uint32_t count, equality_count;
    JointRow rows[MAX_JOINT_ROWS];
} JointRows;

/* The most rows that the constraint can need. */
uint32_t constraint_get_row_capacity(const Constraint *constraint);

/* Also advances the constraint's `axis_states`, whose impulses the solver is then to set. */
void build_joint_rows(JointRows *joint);

/* Builds the equality rows alone, and changes nothing in the constraint. */
void build_equality_rows(JointRows *joint);

static inline Vec3 joint_get_linear_b(const JointRows *joint, const Jacobian *jacobian) {
    return vec3_sub(joint->pulley_term, jacobian->linear);
}

static inline double joint_get_speed(const JointRows *joint, const Jacobian *jacobian) {
    const JointBody *a = joint->bodies[0], *b = joint->bodies[1];
    return vec3_dot(jacobian->linear, vec3_sub(a->linear_velocity, b->linear_velocity)) +
           vec3_dot(joint->pulley_term, b->linear_velocity) + vec3_dot(jacobian->angular[0], a->angular_velocity) +
           vec3_dot(jacobian->angular[1], b->angular_velocity);
}

#endif
