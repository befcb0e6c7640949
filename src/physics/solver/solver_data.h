/* The data that the stages of the solver share during one substep. All of it lives in the workspace's arena.
 *
 * The solver works in float on velocity changes. The impulses of a contact or joint are multiplied by `mass_scale`, the
 * sum of its bodies' inverse masses, so they are velocities too. */
#ifndef PHYSICS_SOLVER_SOLVER_DATA_H
#define PHYSICS_SOLVER_SOLVER_DATA_H

#include <stdatomic.h>

#include "base/simd.h"
#include "physics/joint/joint_rows.h"
#include "physics/state/workspace.h"

/* The linear part in lanes 0 to 2, and the angular part in lanes 4 to 6. The other two lanes are 0. */
typedef Float8 Twist;

SIMD_INLINE Twist make_twist(Vec3 linear, Vec3 angular) {
    return (Twist){(float)linear.x,  (float)linear.y,  (float)linear.z,  0,
                   (float)angular.x, (float)angular.y, (float)angular.z, 0};
}
static inline Vec3 twist_get_linear(const Twist *twist) {
    return vec3((*twist)[0], (*twist)[1], (*twist)[2]);
}
static inline Vec3 twist_get_angular(const Twist *twist) {
    return vec3((*twist)[4], (*twist)[5], (*twist)[6]);
}

/* A body as the contact kernels load it. The velocities include this substep's forces. */
typedef struct ContactBody {
    Float4 linear_velocity;  /* the fourth lane is the inverse mass */
    Float4 angular_velocity; /* the fourth lanes of these three are the linear factor */
    Float4 inertia_diagonal; /* the inverse inertia over the inverse mass: xx, yy and zz */
    Float4 inertia_products; /* xy, xz and yz */
} ContactBody;

typedef struct SolverBody {
    Twist forced_change; /* what gravity and the applied force have added to its velocity */
    JointBody state;
    double inverse_mass;           /* 0 unless the body is dynamic */
    Vec3 initial_angular_velocity; /* before the gyroscopic term, where `has_gyroscopic_term` */
    Vec3 gyroscopic_change;
    uint32_t gyroscopic_pass; /* in which it was last evaluated */
    bool has_gyroscopic_term; /* that depends on the solution */
} SolverBody;

/* One manifold to solve. */
typedef struct ContactEdge {
    Float4 offset;     /* from A's centre of mass to B's; the fourth lane is the largest separation that is solved */
    uint32_t manifold; /* 0 in the unused lanes of a group */
    uint32_t bodies[2];
    uint32_t material; /* index into Solver.materials; 0 for none */
} ContactEdge;

/* The rarer properties of a manifold. */
typedef struct EdgeMaterial {
    Float4 surface_velocity; /* of B's surface relative to A's; the fourth lane is Contact.rolling_radius */
    Float4 bounce_speeds;    /* the least separating speed of each point */
    Float4 bounce_impulses;  /* added to the warm start */
    uint32_t contact;
} EdgeMaterial;

typedef struct WidePoint {
    Vec3x8 moment; /* anchor x normal */
    Float8 mass, bias, impulse;
    Float8 twist_radius; /* from the friction anchor */
    union {
        Float8 push_offset; /* the residual plus this is the separation after the substep, over the time step */

        /* For the soft step, whose `bias` is the normal speed alone. The separations are less the spring's preload. */
        struct {
            Float8 separation, max_bias, initial_separation, total_impulse;
        };
    };
} WidePoint;

/* Eight manifolds of one colour. Its rows act on the velocity of B relative to A at B's centre of mass. A row's
 * residual is its `bias` plus the change of speed along it. */
typedef struct ContactGroup {
    uint32_t bodies[2][LANE_COUNT]; /* 0 for a body that is not dynamic */
    uint32_t islands[LANE_COUNT];
    int point_count; /* the most of any lane */
    bool has_body_a, has_rolling, has_one_island;
    Int8 is_impact; /* Manifold.follows_impact */
    Int8 has_several_points;
    Float8 residuals; /* the largest change of speed in the last pass */
    Vec3x8 inverse_masses[2];
    Symmetric3x8 inverse_inertias[2];
    Vec3x8 offset, normal;

    /* Friction acts at one anchor, and about the normal. */
    Vec3x8 friction_anchor, friction_bias, friction_impulse;
    Float8 friction, friction_mass, friction_inverse_mass;
    Float8 twist_mass, twist_bias, twist_impulse;
    Float8 twist_speed_factor; /* converts a twist impulse to a speed, for `residuals` */

    Float8 couplings[POINTS_PER_MANIFOLD * (POINTS_PER_MANIFOLD + 1) /
                     2]; /* J M^-1 J^T of the normal rows: its lower triangle */
    WidePoint points[POINTS_PER_MANIFOLD];
    Float8 preload;
    Float8 warm_load; /* the sum of the normal impulses that it started from */

    Vec3x8 rolling_bias, rolling_impulse;
    Float8 rolling_mass, rolling_radius, rolling_speed_factor;
} ContactGroup;

/* Its residual is bias + compliance * impulse + the change of speed along `jacobians`. */
typedef struct SolverRow {
    Twist jacobians[2], responses[2];
    float mass, inverse_mass, bias, compliance;
    float lower, upper, impulse;
    float push_bias;
} SolverRow;

typedef struct SolverJoint {
    Twist curvature;    /* added to A's velocity change: see joint_solver.c */
    uint32_t bodies[2]; /* 0 for a body that is not dynamic */
    uint32_t row_count, equality_count;
    SolverRow *rows;
    float residual;
    uint8_t row_axes[MAX_JOINT_ROWS]; /* JointRow.axis and kind */
    AxisRow row_kinds[MAX_JOINT_ROWS];
    bool is_driving, has_linear_axes, has_curvature;
    uint32_t moving_bodies[2]; /* kinematic ones too */
    double mass_scale;
    Vec3 levers[2];
    Constraint *constraint;
} SolverJoint;

/* The joints of one island, oldest first. They are solved in that order, by one worker. */
typedef struct JointIsland {
    uint32_t island;
    uint32_t first_joint, joint_count;
} JointIsland;

/* How an island is solved. docs/architecture.md gives the reasons. */
typedef enum Regime : uint8_t { REGIME_RIGID, REGIME_SOFT, REGIME_COUNT } Regime;

typedef struct IslandSummary {
    uint32_t body_count, edge_count; /* joints and manifolds between two dynamic bodies */
    uint32_t touching_count;         /* the edges, less the speculative manifolds */
    float min_inverse_mass, max_inverse_mass;
    bool has_joints, has_heavy_contact;
    bool is_anchored; /* by a joint to the world, or to a body that is not dynamic */

    /* These two are set for every body, not only for the root of its island. */
    bool has_loaded_contact;
    Regime regime;
} IslandSummary;

/* A contact is heavy if it is between bodies of this mass ratio, and carries this many times the lighter one's weight.
 */
constexpr float HEAVY_MASS_RATIO = 8;
constexpr float HEAVY_LOAD = 30;

/* A dense island has too many cycles for a direct solve of the whole. */
static inline bool island_is_dense(const IslandSummary *summary) {
    return 16 * summary->edge_count > 17 * summary->body_count + 128;
}

/* The groups of one regime. After the last colour come those that each hold one overflow manifold. */
typedef struct GroupLayout {
    uint32_t color_count; /* that are in use */
    uint32_t color_starts[COLOR_COUNT + 1];
    uint32_t end;
} GroupLayout;

typedef struct SoftStep {
    uint32_t iteration_count;
    float dt, inverse_dt; /* of one iteration */
    float elapsed;
    float bias_rate, mass_scale, impulse_scale, max_push_speed;
    float sag; /* of a point's spring under a unit of stored impulse, for a unit of effective mass */
    uint32_t body_count;
    uint32_t *bodies;
    Twist *previous_changes; /* in the order of `bodies` */
    Twist *displacements;    /* by body index: the integral of `changes` */
} SoftStep;

typedef enum SolverPhase : uint8_t { PHASE_VELOCITY, PHASE_POSITION } SolverPhase;

typedef struct Solver {
    World *world;
    const struct SolverKernels *kernels;
    double dt;
    float inverse_weight; /* 1 / (gravity * dt), which converts an impulse to a multiple of the lighter body's weight */
    float tolerance;      /* an island has converged once no pass changes a speed by more */

    /* By body index. */
    uint32_t body_count;
    SolverBody *bodies;
    ContactBody *contact_bodies;
    Twist *changes; /* of velocity, and then the velocities of position correction */
    uint32_t *islands;

    /* By the body index of an island's root. An island takes part in each pass up to its `last_passes`. */
    IslandSummary *summaries;
    _Atomic uint32_t *last_passes; /* index 0 holds the largest */
    uint32_t pass;
    SolverPhase phase;

    ContactEdge *edges; /* LANE_COUNT for each group */
    ContactGroup *groups;
    uint32_t group_count;
    GroupLayout layouts[REGIME_COUNT];
    SoftStep soft_step;
    EdgeMaterial *materials;
    uint32_t material_count; /* with the null one */

    SolverJoint *joints;
    JointIsland *joint_islands;
    uint32_t joint_count, joint_island_count;

    struct SolverWheel *wheels;
    JointIsland *wheel_islands; /* ranges of `wheels` */
    uint32_t wheel_island_count;
} Solver;

static inline bool have_high_mass_ratio(const Solver *solver, uint32_t a, uint32_t b) {
    float inverse_a = solver->contact_bodies[a].linear_velocity[3],
          inverse_b = solver->contact_bodies[b].linear_velocity[3];
    return inverse_a > HEAVY_MASS_RATIO * inverse_b || inverse_b > HEAVY_MASS_RATIO * inverse_a;
}

static inline bool island_is_active(const Solver *solver, uint32_t island) {
    return atomic_load_explicit(&solver->last_passes[island], memory_order_relaxed) >= solver->pass;
}

/* Has the island take part in the next pass. Workers may call it at the same time, since all write the same value. */
static inline void island_request_pass(const Solver *solver, uint32_t island) {
    if (atomic_load_explicit(&solver->last_passes[island], memory_order_relaxed) > solver->pass)
        return;
    atomic_store_explicit(&solver->last_passes[island], solver->pass + 1, memory_order_relaxed);
    if (atomic_load_explicit(&solver->last_passes[0], memory_order_relaxed) <= solver->pass)
        atomic_store_explicit(&solver->last_passes[0], solver->pass + 1, memory_order_relaxed);
}

/* The kernels take ranges of groups, of SoftStep.bodies or of joint islands. */
typedef void SolverKernel(const Solver *solver, uint32_t begin, uint32_t end);

typedef struct SolverKernels {
    SolverKernel *prepare_contacts, *warm_start_contacts, *solve_contacts, *store_contacts;
    SolverKernel *push_contacts, *relax_contacts, *accelerate_bodies, *displace_bodies;
    SolverKernel *warm_start_joints, *solve_joints;
} SolverKernels;

extern const SolverKernels BASELINE_KERNELS, AVX2_KERNELS;

#endif
