/* Solves the links and attachments of a rod directly, so that a light rope carries a heavy load without stretching. */
#ifndef PHYSICS_SOFT_BODY_SOLVER_ROD_SOLVER_H
#define PHYSICS_SOFT_BODY_SOLVER_ROD_SOLVER_H

#include "physics/soft_body/solver/soft_solver.h"

typedef struct Symmetric3 {
    double xx, yy, zz, xy, xz, yz;
} Symmetric3;

/* L D L^T of a Symmetric3. */
typedef struct Cholesky3 {
    double yx, zx, zy;
    Vec3 inverse_pivots;
} Cholesky3;

/* A node, and the link that starts at it. */
typedef struct RodRow {
    Vec3 correction; /* from the predicted position */
    Vec3 residual;
    Cholesky3 factor;
    Vec3 tangent;
    double inverse_length, stiffness;
    double tension;             /* as an impulse */
    double geometric_stiffness; /* across the link: the tension over the length */
} RodRow;

/* The stiffness of `link` times the square of the small step. HUGE_VAL for an inextensible one. */
static inline double get_link_stiffness(const BodySolver *body, const SoftLink *link) {
    return link->measure > 0 && link->length > 0 ? body->stretch_modulus * link->measure / (link->length * link->length)
                                                 : HUGE_VAL;
}

/* Sets Anchor.impulse of the coupled anchors, and changes no proxy. */
void solve_rod(const SoftSolver *solver, BodySolver *body);

#endif
