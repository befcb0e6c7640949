/* The solver's data for one soft body: caches, and the scratch memory of a substep.
 *
 * The method is extended position-based dynamics (XPBD) with small steps (Macklin et al. 2019): a substep is divided
 * into small steps, each with one pass over the constraints. Nodes are solved as float displacements from their
 * positions at the start of the substep, so precision does not depend on the body's position or size. Impulses are
 * position impulses: a force times the square of the small step. */
#ifndef PHYSICS_SOFT_BODY_SOLVER_BODY_SOLVER_H
#define PHYSICS_SOFT_BODY_SOLVER_BODY_SOLVER_H

#include "base/arena.h"
#include "base/simd.h"
#include "base/sort.h"
#include "collision/convex/convex.h"
#include "physics/soft_body/soft_model.h"

constexpr int SOFT_COLOR_COUNT = 64;

/* Eight constraints without a common node. Unused lanes have the dummy node, whose index is the node count. A
 * compliance is divided by the square of the small step, and multiplied by the mean node mass. The fields after it are
 * set for each substep. */
typedef struct LinkBatch {
    uint32_t nodes[2][LANE_COUNT];
    Float8 length, compliance;
    Float8 gains[2];       /* the fraction of the error by which each node moves */
    Float8 start_edges[4]; /* of lanes i and i + 4, with the negated difference of the inverse masses as fourth value */
} LinkBatch;

typedef struct BendBatch {
    uint32_t nodes[4][LANE_COUNT];
    Float8 weights[4], angle, compliance;
    Float8 mass;
    Vec3x8 start_vector;
} BendBatch;

typedef struct VolumeBatch {
    uint32_t nodes[4][LANE_COUNT];
    Float8 determinant, tolerance; /* at rest, and the deviation that is not corrected */
    Vec3x8 start_edges[3];
} VolumeBatch;

/* Limits the distances of eight consecutive nodes from their `roots`. */
typedef struct TetherBatch {
    uint32_t roots[LANE_COUNT];
    Float8 length;
    Vec3x8 start_edge;
} TetherBatch;

/* A graph colouring of constraints. Batches of one colour have no common node. The batches after the last colour hold
 * one constraint each, and are solved serially. */
typedef struct Coloring {
    uint32_t batch_count, color_count;
    uint32_t color_starts[SOFT_COLOR_COUNT + 1];
    uint32_t *constraints; /* for each lane, a constraint index or NO_CONSTRAINT */
} Coloring;

constexpr uint32_t NO_CONSTRAINT = UINT32_MAX;

typedef enum NodeMode : uint8_t {
    NODE_FREE,
    NODE_FIXED,  /* pinned, or attached to an object that is not dynamic */
    NODE_COUPLED /* attached to a dynamic object */
} NodeMode;

/* The path along links from a node to the nearest fixed node or, without one, to the first coupled node. */
typedef struct Tether {
    uint32_t root;
    double length; /* HUGE_VAL where there is no path */
} Tether;

/* The Cholesky factor L D L^T of the masses plus the bending stiffness, in skyline storage. */
typedef struct BendingFactor {
    bool is_used;
    uint32_t *order, *ranks; /* the node of each row, and the row of each node */
    uint32_t *first_columns; /* by row */
    size_t *row_starts;      /* into `values`; a row ends with the inverse of its pivot */
    ARRAY(double) values;
} BendingFactor;

/* The largest SoftNode.tension and anchor_load. */
constexpr double MAX_STORED_LOAD = 1e30;

/* An attachment. Vectors are as at the start of the substep. */
typedef struct Anchor {
    uint32_t node, proxy;
    const Object *object;
    Vec3 center;  /* of the object's mass, from BodySolver.origin */
    Vec3 lever;   /* from `center` to the anchor point */
    Vec3 error;   /* from the anchor point to the node; it is corrected gradually */
    Vec3 impulse; /* on the object, in the last small step */
} Anchor;

/* A slot near the body. Its local frame has the world's axes and BodySolver.origin at the start of the substep, and
 * then moves with the object. */
typedef struct SoftCollider {
    const Slot *slot;
    uint32_t proxy;
    uint32_t first_pair, pair_count;
    bool is_attached; /* the body has an anchor on the object */
    Vec3 center;      /* of the object's mass, in the local frame */
    double friction;
    double max_travel; /* the pairs are complete until RigidProxy.travel exceeds this */
} SoftCollider;

/* The penetration that a contact allows: `depth`, less `recovery` for each small step since the contact was found. */
typedef struct AllowedOverlap {
    float depth, recovery;
} AllowedOverlap;

/* A node or an element, and a convex piece of a collider. The piece lies behind the plane dot(normal, x) = level of the
 * collider's local frame. */
typedef struct RigidPair {
    Vec3 normal;
    double level;
    uint32_t nodes[3];
    uint32_t piece;
    uint32_t first_point; /* in BodySolver.points; 0 until the pair first touches */
    uint8_t node_count, point_count;
    bool is_ignored;
    AllowedOverlap overlap;
} RigidPair;

/* In the collider's local frame. */
typedef struct RigidPoint {
    double weights[3]; /* barycentric */
    double level;
    Vec3 friction_anchor;
    uint32_t anchor_step; /* the last small step that used `friction_anchor` */
    bool is_static;       /* friction has held the point at that anchor */
    Vec3 node_position;   /* in a pair's point i, that of its node i when the points were computed */
} RigidPoint;

/* A node and a triangle, or two edges. The first `first_count` nodes belong to the body that lists the pair. */
typedef struct SoftPair {
    struct BodySolver *other;
    uint32_t nodes[4];
    uint32_t first_count;
    Vec3 normal; /* from the second feature towards the first */
    double thickness;
    AllowedOverlap overlap;
} SoftPair;

typedef struct BodySolver {
    const SoftMesh *mesh;
    Arena arena; /* holds the arrays of fixed size */
    bool out_of_memory;

    Coloring link_coloring, bend_coloring, volume_coloring;
    LinkBatch *links; /* of a rod, only the link that closes it */
    BendBatch *bends;
    VolumeBatch *volumes;
    bool has_curved_bends;

    /* Caches that are valid for `cached_step`, `cached_metre` and `cached_modes`. */
    double cached_step, cached_metre;
    NodeMode *cached_modes;
    double stretch_modulus; /* times a link's measure over its squared length, its stiffness times the squared step */
    double bend_modulus;    /* times a bend's shape_factor, likewise */
    uint32_t bend_interval; /* `bends` act once in so many small steps, with as many times their stiffness */
    BendingFactor bending;
    Tether *tethers; /* of a shell */
    TetherBatch *tether_batches;
    bool has_tethers, has_fixed_roots;

    /* The rest is valid from body_solver_load to the end of the substep. */
    bool is_loaded; /* until the small steps begin */
    SoftBody *body;
    uint32_t index; /* in SoftSolver.bodies */
    Vec3 origin;
    double skin; /* the padding of `node_bounds` at rest */

    /* By node, with the dummy node. The fourth lane of the first three is the inverse mass times the mean node mass. */
    Float4 *starts;                     /* positions from `origin` */
    Float4 *offsets, *previous_offsets; /* displacements after this small step and the one before */
    Float4 *accelerations;              /* times the square of the small step */
    Vec3 *start_positions;              /* `starts` in double precision */
    double *inverse_masses;
    NodeMode *modes;
    float *allowed_overlaps;
    Vec3 *vectors, *residuals; /* scratch memory of the direct solvers */
    uint32_t *queue;
    struct RodRow *rod_rows;
    bool has_load;         /* a coupled node, or a force from a script */
    ARRAY(Anchor) anchors; /* in order of node */

    /* The pairs are complete while each offset stays inside its `node_bounds`, up to the small step `last_valid_step`.
     */
    FloatBox *node_bounds;
    Aabb bounds; /* in the world frame, of all `node_bounds` of this substep */
    uint32_t search_step, last_valid_step;
    bool needs_search, has_tree; /* `tree` holds `node_bounds` */
    uint32_t leaf_start;         /* a power of two */
    FloatBox *tree;              /* node i has the children 2i and 2i + 1, and element k is leaf `leaf_start` + k */
    FloatBox *node_boxes;        /* the input of refit_tree */
    ARRAY(SortItem) candidates;
    ARRAY(SoftCollider) colliders; /* the dynamic ones first */
    uint32_t dynamic_collider_count;
    ARRAY(Convex) pieces;
    ARRAY(RigidPair) rigid_pairs;
    ARRAY(RigidPoint) points;

    /* The soft pairs are complete while each offset stays near predicted_offsets + predicted_steps * small step. */
    Float4 *predicted_offsets, *predicted_steps;
    uint32_t prediction_step, soft_search_step;
    bool has_soft_contacts;                /* it collides with itself, or is near another soft body */
    ARRAY(struct BodySolver *) neighbours; /* the soft bodies whose pairs with this one are in `soft_pairs` */
    ARRAY(SoftPair) soft_pairs;
} BodySolver;

/* nullptr when memory runs out. It borrows `mesh`. */
BodySolver *body_solver_create(const SoftMesh *mesh);

/* nullptr is ignored. */
void body_solver_destroy(BodySolver *body);

/* Appends to an array of a BodySolver, or records that memory has run out. */
#define body_push(body, array, item) (array_push(&(body)->array, item) || !((body)->out_of_memory = true))

static inline Vec3 vec3_from_float4(Float4 v) {
    return vec3(v[0], v[1], v[2]);
}

/* Both are relative to `origin`. */
static inline Vec3 get_node_position(const BodySolver *body, uint32_t node) {
    return vec3_add(body->start_positions[node], vec3_from_float4(body->offsets[node]));
}
static inline Vec3 get_previous_node_position(const BodySolver *body, uint32_t node) {
    return vec3_add(body->start_positions[node], vec3_from_float4(body->previous_offsets[node]));
}

static inline void move_node(const BodySolver *body, uint32_t node, Vec3 translation) {
    body->offsets[node] += float4_from_vec3(translation);
}

/* The kernels take ranges of batches or of nodes. */
typedef void SoftKernel(const BodySolver *body, uint32_t begin, uint32_t end);

typedef struct SoftKernels {
    SoftKernel *prepare_links, *prepare_bends, *prepare_volumes, *prepare_tethers;
    SoftKernel *integrate, *solve_links, *solve_loaded_links, *solve_bends, *solve_volumes, *solve_tethers;
    void (*damp_links)(const BodySolver *body, float fraction);
    bool (*is_inside_bounds)(const BodySolver *body);
} SoftKernels;

extern const SoftKernels BASELINE_SOFT_KERNELS, AVX2_SOFT_KERNELS;

#endif
