/* The operations on Jacobians that the row builders share. */
#ifndef PHYSICS_JOINT_ROW_ALGEBRA_H
#define PHYSICS_JOINT_ROW_ALGEBRA_H

#include "physics/joint/joint_rows.h"

/* A row with less than this fraction of its squared length on axes that can move is dropped. */
constexpr double MIN_MOVABLE_FRACTION = 1e-8;

/* So is one that keeps less than this fraction of its inverse mass after orthogonalization. */
constexpr double MIN_INDEPENDENT_FRACTION = 1e-11;

static inline void add_scaled_jacobian(Jacobian *sum, const Jacobian *other, double factor) {
    sum->linear = vec3_add_scaled(sum->linear, other->linear, factor);
    sum->angular[0] = vec3_add_scaled(sum->angular[0], other->angular[0], factor);
    sum->angular[1] = vec3_add_scaled(sum->angular[1], other->angular[1], factor);
}

/* The speed along `jacobian` that a unit impulse on `row` gives: an element of J M^-1 J^T. */
static inline double get_coupling(const JointRows *joint, const Jacobian *jacobian, const JointRow *row) {
    return vec3_dot(jacobian->linear, vec3_mul(joint->inverse_mass, row->jacobian.linear)) +
           vec3_dot(jacobian->angular[0], row->responses[0]) + vec3_dot(jacobian->angular[1], row->responses[1]);
}

/* Whether `v` has a significant part on the axes for which `response` is not 0. */
static inline bool has_movable_part(Vec3 v, Vec3 response) {
    Vec3 axes = vec3(response.x != 0, response.y != 0, response.z != 0);
    return vec3_dot(vec3_mul(v, v), axes) > MIN_MOVABLE_FRACTION * vec3_dot(v, v);
}

static inline bool can_body_move(const JointBody *body, Vec3 linear, Vec3 angular) {
    return body->is_unrestricted || has_movable_part(linear, body->inverse_mass) ||
           has_movable_part(angular, mat3_get_diagonal(body->inverse_inertia));
}

/* Sets the row's `responses`. Returns its inverse effective mass, or 0 where it cannot move the bodies. */
static inline double compute_inverse_effective_mass(const JointRows *joint, JointRow *row) {
    bool can_move = false;
    for (int side = 0; side < 2; side++) {
        const JointBody *body = joint->bodies[side];
        row->responses[side] = mat3_apply(body->inverse_inertia, row->jacobian.angular[side]);
        can_move = can_move || can_body_move(body, row->jacobian.linear, row->jacobian.angular[side]);
    }
    double inverse_mass = get_coupling(joint, &row->jacobian, row);
    return can_move && inverse_mass > 0 && inverse_mass < HUGE_VAL ? inverse_mass : 0;
}

/* The impulse on a row at which the constraint breaks. */
static inline double get_breaking_bound(const JointRows *joint, const Jacobian *jacobian) {
    double impulse = joint->constraint->settings.breaking_impulse;
    return impulse < HUGE_VAL && vec3_is_zero(jacobian->linear)
               ? impulse / joint->constraint->entity.world->settings.scale
               : impulse;
}

/* Subtracts from `row` its projection on `equality`, whose bounds widen to carry that part of an impulse of up to
 * `bound`. Returns the inverse effective mass that `row` loses. */
static inline double orthogonalize_row(const JointRows *joint, JointRow *row, double bound, JointRow *equality) {
    double coupling = get_coupling(joint, &row->jacobian, equality), factor = coupling * equality->mass;
    if (factor == 0)
        return 0;
    add_scaled_jacobian(&row->jacobian, &equality->jacobian, -factor);
    row->responses[0] = vec3_add_scaled(row->responses[0], equality->responses[0], -factor);
    row->responses[1] = vec3_add_scaled(row->responses[1], equality->responses[1], -factor);
    row->target_speed -= factor * equality->target_speed;
    row->push_speed -= factor * equality->push_speed;
    equality->upper += fabs(factor) * bound;
    equality->lower = -equality->upper;
    return factor * coupling;
}

static inline Jacobian make_angular_jacobian(Vec3 direction) {
    return (Jacobian){vec3_zero(), {direction, vec3_neg(direction)}};
}

/* An impulse on A at the pivot, and the opposite one on B. */
static inline Jacobian make_linear_jacobian(const JointRows *joint, Vec3 direction) {
    return (Jacobian){direction, {vec3_cross(joint->levers[0], direction), vec3_cross(direction, joint->levers[1])}};
}

static inline Jacobian make_axis_jacobian(const JointRows *joint, int axis) {
    Vec3 direction = joint->pose.directions[axis];
    return axis >= ANGULAR_X ? make_angular_jacobian(direction) : make_linear_jacobian(joint, direction);
}

/* A cone-twist with a softness of 0 locks every axis. */
static inline bool joint_locks_axis(const JointRows *joint, int axis) {
    const ConstraintSettings *settings = &joint->constraint->settings;
    return settings->axes[axis].lower * settings->softness == settings->axes[axis].upper * settings->softness;
}

#endif
