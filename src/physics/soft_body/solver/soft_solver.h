/* The data that all soft bodies share during one substep, and the stages that soft_step.c runs. */
#ifndef PHYSICS_SOFT_BODY_SOLVER_SOFT_SOLVER_H
#define PHYSICS_SOFT_BODY_SOLVER_SOFT_SOLVER_H

#include "physics/soft_body/solver/body_solver.h"
#include "physics/solver/solver_data.h"

/* The motion of a rigid body since the start of the substep, about its centre of mass. */
typedef struct ProxyPose {
    Vec3 translation;
    Quat rotation;
    Mat3 matrix;
} ProxyPose;

/* Follows a body of the rigid solver through the small steps. Proxy 0 stands for every object that does not move. */
typedef struct RigidProxy {
    uint32_t body_index;
    bool is_dynamic, has_impulse, had_impulse; /* the last two: in this small step, and in this substep */
    bool had_contact;
    uint32_t anchor_count; /* of rods */
    Vec3 inverse_mass;
    Mat3 inverse_inertia;
    double load_moment; /* the sum over its anchors of impulse times lever, in the last small step */
    ProxyPose previous_pose, pose;
    Vec3 extra_translation, extra_rotation; /* what this small step's impulses add to `pose` */
    double travel;                          /* the sum of the longest distance that a point has moved in each step */
} RigidProxy;

/* By body index: what the small steps add to the result of the rigid solver. */
typedef struct CoupledBody {
    Twist ramp;         /* the part of the rigid solver's first velocity change that is spread over the substep */
    Twist last_change;  /* Solver.changes after the last small step */
    Twist motion;       /* the difference between the body's mean and final velocities */
    float island_speed; /* of an island's root: the largest first change of speed in the island */
    bool has_island_impulse;
    uint32_t proxy;
} CoupledBody;

typedef struct SoftSolver {
    World *world;
    Solver *rigid; /* nullptr before the rigid solver has begun, and without awake rigid bodies */
    const SoftKernels *kernels;
    uint32_t step_count;
    uint32_t step;    /* the current small step, from 1; 0 before the first */
    double step_time; /* of a small step */

    BodySolver **bodies; /* the awake ones, oldest first */
    uint32_t body_count;

    RigidProxy *proxies;
    uint32_t proxy_count;
    CoupledBody *coupled_bodies; /* valid once a second proxy exists */

    uint32_t *groups; /* for sleep: disjoint sets of `bodies` and then `proxies` */
    struct SleepGroup *sleep_groups;
} SoftSolver;

/* The small steps that remain, including the current one. */
static inline uint32_t count_remaining_steps(const SoftSolver *solver) {
    return solver->step_count - solver->step + (solver->step > 0);
}

/* The longest motion of a node that one search covers, unless one small step is longer. */
static inline double get_max_sweep(const SoftSolver *solver, const BodySolver *body) {
    return max_double(4 * body->mesh->mean_link_length, 0.25 * solver->world->metre);
}

/* node_state.c */

/* Converts the nodes of `body` to the solver's form, and computes their bounds. */
void body_solver_load(const SoftSolver *solver, SoftBody *body);

/* Writes the result of the substep to the nodes. */
void body_solver_store(const SoftSolver *solver, BodySolver *body);

/* Predicts `node_bounds` and `last_valid_step` from the current small step, and extends `bounds`. */
void update_node_bounds(const SoftSolver *solver, BodySolver *body);

/* wind.c: adds the aerodynamic force on each node to `forces`. */
void add_wind_forces(const SoftSolver *solver, const BodySolver *body, Vec3 *forces);

/* elasticity.c. With `pool`, the batches of one colour run in parallel. */
void prepare_elasticity(const SoftSolver *solver, BodySolver *body, ThreadPool *pool);
void solve_elasticity(const SoftSolver *solver, BodySolver *body, ThreadPool *pool);

/* bending_solver.c */

/* The gain of a constraint is its stiffness times its inverse effective mass and the square of the small step. */
double compute_mean_bend_gain(const BodySolver *body);

/* Sets `bending.is_used` where one pass of XPBD cannot reach the bending stiffness. */
void factorize_bending(BodySolver *body);
void solve_bending_directly(const BodySolver *body);

/* tethers.c: computes `tethers` and `tether_batches` for the current `modes`. */
void compute_tethers(BodySolver *body);

/* attachments.c */

/* Fills `anchors`, `modes` and the inverse masses. */
void prepare_anchors(SoftSolver *solver, BodySolver *body);

/* Where `anchor` requires its node now, from BodySolver.origin. `lever` receives the current lever. */
Vec3 get_anchor_target(const SoftSolver *solver, const Anchor *anchor, Vec3 *lever);

/* Moves the nodes that are attached to objects that are not dynamic. */
void move_fixed_anchors(const SoftSolver *solver, const BodySolver *body);

/* Solves the attachments to dynamic objects. For a rod, applies the impulses that solve_rod has found. */
void solve_coupled_anchors(const SoftSolver *solver, const BodySolver *body);

/* rigid_proxies.c */

/* At its initial pose, and without mass. */
RigidProxy make_proxy(uint32_t body_index);

[[nodiscard]] bool allocate_proxies(SoftSolver *solver);

/* The proxy of `object`, which is created on first use. 0 for an object that does not move in this substep. */
uint32_t find_proxy(SoftSolver *solver, const Object *object);

/* An upper bound of the current speed of the points of `object`. */
double get_max_point_speed(const SoftSolver *solver, const Object *object);

/* Moves each proxy through the current small step, at the velocity that the rigid solver has for it. */
void advance_proxies(const SoftSolver *solver);

/* Passes the impulses of the current small step to the rigid solver, whose contacts and joints then respond. */
void solve_proxy_impulses(const SoftSolver *solver);

/* After solver_finish: makes the workspace's motions follow the velocities of the small steps. */
void store_proxy_motions(const SoftSolver *solver);

/* The displacement of the point at `lever` that a unit impulse there causes. */
Mat3 proxy_compute_inverse_mass_matrix(const RigidProxy *proxy, Vec3 lever);

static inline double proxy_compute_inverse_mass(const RigidProxy *proxy, Vec3 lever, Vec3 direction) {
    Vec3 moment = vec3_cross(lever, direction);
    return vec3_dot(vec3_mul(proxy->inverse_mass, direction), direction) +
           vec3_dot(mat3_apply(proxy->inverse_inertia, moment), moment);
}

/* `proxy` must be dynamic. */
static inline void proxy_apply_impulse(RigidProxy *proxy, Vec3 lever, Vec3 impulse) {
    proxy->extra_translation = vec3_add(proxy->extra_translation, vec3_mul(proxy->inverse_mass, impulse));
    proxy->extra_rotation =
        vec3_add(proxy->extra_rotation, mat3_apply(proxy->inverse_inertia, vec3_cross(lever, impulse)));
    proxy->has_impulse = true;
}

/* contact/collider_search.c */

/* Fills the workspace's `indices` with the awake objects that can move further than a search of the broad phase allows
 * for. */
void list_fast_objects(const SoftSolver *solver);

/* Fills `candidates` with the slots that match the filter of `body` and can reach `bounds` in this substep: the dynamic
 * ones first, and then by serial. values[0] is the entity index. Needs list_fast_objects. */
void find_candidate_slots(const SoftSolver *solver, const SoftBody *body, Aabb bounds);

/* Wakes the sleeping dynamic objects that `body` can touch or is attached to. */
void wake_touched_objects(SoftSolver *solver, BodySolver *body);

/* Whether a collider has moved further than the pairs allow for. */
bool has_collider_escaped(const SoftSolver *solver, const BodySolver *body);

/* Replaces `colliders` and `rigid_pairs`, for the current `node_bounds`. */
void find_rigid_pairs(SoftSolver *solver, BodySolver *body);

/* contact/rigid_pairs.c: appends the pairs of `collider`, whose points move by at most `margin`. */
void add_rigid_pairs(const SoftSolver *solver, BodySolver *body, SoftCollider *collider, double margin);

/* contact/rigid_contacts.c: solves the pairs of the colliders from `begin` up to `end`. Returns whether it has moved a
 * node by a large part of its radius. */
bool solve_rigid_contacts(const SoftSolver *solver, BodySolver *body, uint32_t begin, uint32_t end);

/* contact/soft_pairs.c */

/* Sets `neighbours` and `has_soft_contacts` of all bodies. */
void find_soft_neighbours(const SoftSolver *solver);

/* Searches again for the pairs of the bodies whose nodes have left their predicted paths. */
void update_soft_pairs(const SoftSolver *solver);

/* contact/soft_contacts.c */
void solve_soft_contacts(const SoftSolver *solver, BodySolver *body);

#endif
