/* What the contacts with rigid shapes and with soft bodies share.
 *
 * A search lists the pairs of features that can touch before the next search. Each pair caches a separating plane, and
 * costs only a test against that plane until the features reach it. Then their closest points are computed again, by
 * conservative advancement along the small step, so the features do not cross at any speed. */
#ifndef PHYSICS_SOFT_BODY_CONTACT_CONTACT_MATH_H
#define PHYSICS_SOFT_BODY_CONTACT_CONTACT_MATH_H

#include "physics/soft_body/solver/soft_solver.h"

constexpr int MAX_ADVANCEMENTS = 6;

/* Conservative advancement stops at a separation of this fraction of the contact distance, or of a smaller initial
 * separation. It has found an impact if the true separation there is below IMPACT_FRACTION. */
constexpr double ADVANCEMENT_FRACTION = 0.5;
constexpr double IMPACT_FRACTION = 0.6;

/* Edges and triangles are thinner than nodes by this factor, so that they cost nothing on a flat surface. */
constexpr double ELEMENT_RADIUS_FACTOR = 0.9;

static inline SurfaceMaterial get_surface_material(const BodySolver *body) {
    SurfaceMaterial material = make_default_properties().material;
    material.friction = body->body->material.friction;
    return material;
}

static inline double compute_min_separation(Vec3 normal, double level, const Vec3 *points, int count) {
    double separation = vec3_dot(normal, points[0]);
    for (int i = 1; i < count; i++)
        separation = min_double(separation, vec3_dot(normal, points[i]));
    return separation - level;
}

/* The fraction of the way from `starts` to `ends` at which the first point has dot(normal, point) = level. All of
 * `starts` must be above that plane. 1 if no point reaches it. */
static inline double compute_advancement(Vec3 normal, double level, const Vec3 *starts, const Vec3 *ends, int count) {
    double fraction = 1;
    for (int i = 0; i < count; i++) {
        double start = vec3_dot(normal, starts[i]) - level, end = vec3_dot(normal, ends[i]) - level;
        if (end < 0)
            fraction = min_double(fraction, start / (start - end));
    }
    return fraction;
}

/* The barycentric coordinates of the projection of `point` on a point, segment or triangle, clamped to it. */
static inline void compute_weights(const Vec3 *vertices, int count, Vec3 point, double weights[3]) {
    weights[0] = 1;
    weights[1] = weights[2] = 0;
    if (count == 1)
        return;
    Vec3 first = vec3_sub(vertices[1], vertices[0]), offset = vec3_sub(point, vertices[0]);
    Vec3 second = count == 3 ? vec3_sub(vertices[2], vertices[0]) : vec3_zero(), normal = vec3_cross(first, second);
    double squared_area = vec3_length_squared(normal);
    if (squared_area > 1e-16 * vec3_length_squared(first) * vec3_length_squared(second)) {
        weights[1] = clamp(vec3_dot(vec3_cross(offset, second), normal) / squared_area, 0, 1);
        weights[2] = clamp(vec3_dot(vec3_cross(first, offset), normal) / squared_area, 0, 1 - weights[1]);
    } else {
        weights[1] = clamp(vec3_dot(offset, first) / (vec3_length_squared(first) + 1e-300), 0, 1);
    }
    weights[0] = 1 - weights[1] - weights[2];
}

/* The inverse mass of the point with `weights`. Its lower bound keeps a contact beside a fixed node from moving the
 * other nodes by many times its depth. */
static inline double compute_point_inverse_mass(const BodySolver *body, const uint32_t *nodes, const double *weights,
                                                int count) {
    double sum = 0, maximum = 0;
    for (int i = 0; i < count; i++) {
        sum += weights[i] * weights[i] * body->inverse_masses[nodes[i]];
        maximum = max_double(maximum, body->inverse_masses[nodes[i]]);
    }
    return max_double(sum, 0.1 * maximum);
}

static inline void apply_point_impulse(const BodySolver *body, const uint32_t *nodes, const double *weights, int count,
                                       Vec3 impulse) {
    for (int i = 0; i < count; i++)
        move_node(body, nodes[i], vec3_scale(impulse, weights[i] * body->inverse_masses[nodes[i]]));
}

/* An overlap that a search finds is corrected over time, so that it does not launch the body. */
static inline AllowedOverlap make_allowed_overlap(const SoftSolver *solver, double depth) {
    constexpr double RECOVERY_FRACTION = 0.2; /* in a substep */
    constexpr double MAX_RECOVERY_SPEED = 1;  /* in metres a second */
    depth = max_double(depth, 0);
    return (AllowedOverlap){(float)depth,
                            (float)min_double(depth * RECOVERY_FRACTION / solver->step_count,
                                              MAX_RECOVERY_SPEED * solver->world->metre * solver->step_time)};
}

static inline double get_allowed_depth(const SoftSolver *solver, AllowedOverlap overlap, uint32_t search_step) {
    return max_double(overlap.depth - (double)overlap.recovery * (solver->step + 1 - search_step), 0);
}

/* The largest overlap that the last contacts of `nodes` allowed, or NOT_TOUCHING. */
static inline double get_recorded_overlap(const BodySolver *body, const uint32_t *nodes, int count) {
    double recorded = NOT_TOUCHING;
    for (int i = 0; i < count; i++)
        recorded = max_double(
            recorded, max_double(body->body->nodes.items[nodes[i]].allowed_overlap, body->allowed_overlaps[nodes[i]]));
    return recorded;
}

/* The part of `depth` to allow. A contact that was already loaded owes its further depth to that load, and must keep
 * pushing against it. */
static inline double limit_allowed_depth(double depth, double recorded, double radius) {
    return recorded >= 0 && depth <= recorded + radius ? min_double(depth, recorded) : depth;
}

static inline void record_overlap(const BodySolver *body, const uint32_t *nodes, int count, double allowed_depth) {
    for (int i = 0; i < count; i++)
        body->allowed_overlaps[nodes[i]] = (float)allowed_depth;
}

static inline bool float_boxes_overlap(FloatBox a, FloatBox b) {
    return (int4_get_mask((a.lower <= b.upper) & (b.lower <= a.upper)) & 7) == 7;
}

/* Recomputes `tree` from a box for each node. */
static inline void refit_tree(const BodySolver *body, const FloatBox *boxes) {
    const SoftMesh *mesh = body->mesh;
    FloatBox *tree = body->tree;
    for (uint32_t i = 0; i < mesh->elements.count; i++) {
        const uint32_t *nodes = mesh->elements.items[i].nodes;
        tree[body->leaf_start + i] =
            float_box_union(float_box_union(boxes[nodes[0]], boxes[nodes[1]]), boxes[nodes[2]]);
    }
    for (uint32_t first = body->leaf_start, count = mesh->elements.count; first > 1; first /= 2) {
        if (count % 2)
            tree[first + count] = float_box_empty();
        count = (count + 1) / 2;
        for (uint32_t i = first / 2; i < first / 2 + count; i++)
            tree[i] = float_box_union(tree[2 * i], tree[2 * i + 1]);
    }
}

/* From the frame of BodySolver.origin to the local frame of `collider`, when its object has `pose`. */
static inline Vec3 collider_untransform_point(const SoftCollider *collider, const ProxyPose *pose, Vec3 point) {
    if (!collider->proxy)
        return point;
    return vec3_add(collider->center, mat3_apply_transposed(pose->matrix, vec3_sub(vec3_sub(point, pose->translation),
                                                                                   collider->center)));
}

/* A node, segment or triangle. */
static inline Convex make_feature(const Vec3 *vertices, int count, bool planar) {
    Convex convex = {.kind = count == 3 ? CORE_TRIANGLE : count == 2 ? CORE_SEGMENT : CORE_POINT};
    for (int i = 0; i < count; i++)
        convex.vertices[i] = vertices[i];
    convex_init_from_vertices(&convex, convex.kind, planar);
    return convex;
}

static inline double get_pair_radius(const BodySolver *body, const RigidPair *pair) {
    return body->body->material.radius * (pair->node_count > 1 ? ELEMENT_RADIUS_FACTOR : 1);
}

/* Sets the plane of `pair` from the closest points of `piece` and the feature at the local `positions`. Returns their
 * distance. In rigid_pairs.c. */
double update_pair_plane(RigidPair *pair, Convex *piece, const Vec3 *positions);

/* The closest points of the features of `pair`, at `positions`. Sets the first four `weights` if given, and `normal`
 * unless the features intersect, which gives a distance of 0. In soft_contacts.c. */
double compute_feature_distance(const SoftPair *pair, const Vec3 positions[4], double weights[6], Vec3 *normal);

/* Fills `positions` with those of the nodes of `pair`, from the origin of `body`. */
void get_pair_positions(const BodySolver *body, const SoftPair *pair, bool is_previous, Vec3 positions[4]);

#endif
