/* Solves the contacts between a soft body and its colliders, in each collider's local frame. */
#include "collision/manifold/convex_contact.h"
#include "physics/contact/contact.h"
#include "physics/soft_body/contact/contact_math.h"

constexpr int MAX_PAIR_POINTS = 4;

/* The pairs are solved again while a correction exceeds this many radii, since it can have violated another pair. */
constexpr double MAX_FINAL_CORRECTION = 0.5;
constexpr int MAX_CONTACT_PASSES = 4;

/* Contact points are computed again once a node has moved this many radii. The planes of a mesh's triangles must follow
 * closely, or the edge of an adjacent triangle would obstruct a sliding node. */
constexpr double SOLID_TOLERANCE = 0.25;
constexpr double MESH_TOLERANCE = 0.05;

/* A point of an element with a larger barycentric coordinate is left to the pair of that node. */
constexpr double MAX_INTERIOR_WEIGHT = 0.98;

/* In small steps. The points of a resting body take turns to carry its load, and keep their friction anchors meanwhile.
 */
constexpr uint32_t MAX_ANCHOR_AGE = 4;

typedef struct ContactPass {
    const SoftSolver *solver;
    BodySolver *body;
    const SoftCollider *collider;
    RigidProxy *proxy;
    bool is_first, is_reversed;
    double max_correction;
} ContactPass;

/* The constants of solve_resting_node. */
typedef struct RestingPass {
    double radius, friction, squared_tolerance;
    float max_overlap; /* a smaller AllowedOverlap is rounding error */
    uint32_t step;
} RestingPass;

static double get_point_tolerance(const BodySolver *body, const Convex *piece) {
    if (piece->kind == CORE_PLANE)
        return HUGE_VAL;
    return body->body->material.radius * (piece->thickness > 0 ? SOLID_TOLERANCE : MESH_TOLERANCE);
}

[[gnu::always_inline]] static inline Vec3 get_local_position(const ContactPass *pass, uint32_t node) {
    Vec3 position = get_node_position(pass->body, node);
    if (!pass->collider->proxy)
        return position;
    const RigidProxy *proxy = pass->proxy;
    Vec3 lever = vec3_sub(vec3_sub(position, proxy->pose.translation), pass->collider->center);
    lever = vec3_sub(lever, vec3_add(proxy->extra_translation, vec3_cross(proxy->extra_rotation, lever)));
    return vec3_add(pass->collider->center, mat3_apply_transposed(proxy->pose.matrix, lever));
}

static inline Vec3 get_previous_local_position(const ContactPass *pass, uint32_t node) {
    return collider_untransform_point(pass->collider, &pass->proxy->previous_pose,
                                      get_previous_node_position(pass->body, node));
}

static bool reserve_points(BodySolver *body, RigidPair *pair) {
    uint32_t first = body->points.count ? body->points.count : 1,
             end = first + (pair->node_count > 1 ? MAX_PAIR_POINTS : 1);
    if (!array_reserve(&body->points, end)) {
        body->out_of_memory = true;
        return false;
    }
    pair->first_point = first;
    body->points.count = end;
    body->points.items[first] = (RigidPoint){.weights = {1}};
    return true;
}

/* The manifold of an edge or triangle at `positions`, without the points at its nodes. */
static void compute_element_points(const ContactPass *pass, RigidPair *pair, const Vec3 *positions, double margin) {
    Convex *piece = &pass->body->pieces.items[pair->piece],
           feature = make_feature(positions, pair->node_count, piece->planar);
    feature.radius = feature.thickness = get_pair_radius(pass->body, pair);
    feature.size += feature.radius;
    Separation found[MAX_MANIFOLD_POINTS];
    double clearance;
    int count = convex_collide(piece, &feature, margin, &(ConvexCache){.axis = pair->normal}, found, &clearance);
    pair->point_count = 0;
    for (int i = 0; i < count && pair->point_count < MAX_PAIR_POINTS; i++) {
        RigidPoint *point = &pass->body->points.items[pair->first_point + pair->point_count];
        Vec3 position = vec3_add_scaled(found[i].point, found[i].normal, found[i].distance + feature.radius);
        compute_weights(positions, pair->node_count, position, point->weights);
        point->level = vec3_dot(pair->normal, found[i].point);
        point->anchor_step = 0;
        point->is_static = false;
        pair->point_count +=
            max_double(max_double(point->weights[0], point->weights[1]), point->weights[2]) <= MAX_INTERIOR_WEIGHT;
    }
}

/* Advances `positions` from the start of the small step towards `ends`, and updates the plane of `pair` on the way.
 * Stops at an impact. False if the features are on the wrong side already, which leaves the plane as it was. */
static bool advance_pair(const ContactPass *pass, RigidPair *pair, Vec3 *positions, const Vec3 *ends) {
    Convex *piece = &pass->body->pieces.items[pair->piece];
    int count = pair->node_count;
    double radius = get_pair_radius(pass->body, pair);
    for (int i = 0; i < count; i++)
        positions[i] = get_previous_local_position(pass, pair->nodes[i]);
    double separation = compute_min_separation(pair->normal, pair->level, positions, count);
    if (separation <= 0) {
        RigidPair updated = *pair;
        separation = update_pair_plane(&updated, piece, positions);
        if (!(vec3_dot(updated.normal, pair->normal) > 0))
            return false;
        *pair = updated;
    }
    for (int iteration = 0; iteration < MAX_ADVANCEMENTS && separation > 0; iteration++) {
        double level = pair->level + ADVANCEMENT_FRACTION * min_double(separation, radius);
        double fraction = compute_advancement(pair->normal, level, positions, ends, count);
        for (int i = 0; i < count; i++)
            positions[i] = vec3_lerp(positions[i], ends[i], fraction);
        separation = update_pair_plane(pair, piece, positions);
        if (fraction == 1 || separation < IMPACT_FRACTION * radius)
            break;
    }
    return true;
}

[[gnu::noinline]] static void update_points(const ContactPass *pass, RigidPair *pair, const Vec3 *ends) {
    Vec3 positions[3];
    if (!advance_pair(pass, pair, positions, ends) && pair->first_point)
        return;
    pair->is_ignored = !slot_is_solid_towards(pass->collider->slot, pair->normal) ||
                       (!pair->first_point && !reserve_points(pass->body, pair));
    if (pair->is_ignored)
        return;
    RigidPoint *points = &pass->body->points.items[pair->first_point];
    double margin = 0;
    for (int i = 0; i < pair->node_count; i++) {
        points[i].node_position = positions[i];
        margin = max_double(margin, vec3_dot(vec3_sub(positions[i], ends[i]), pair->normal));
    }
    if (pair->node_count > 1) {
        compute_element_points(pass, pair, positions, margin + pass->body->body->material.radius);
    } else {
        pair->point_count = 1;
        points->level = pair->level;
    }
}

/* `node_count` is that of `pair`, here and below. It is a constant in the calls for nodes. */
[[gnu::always_inline]] static inline bool are_points_current(const ContactPass *pass, const RigidPair *pair,
                                                             const Vec3 *positions, int node_count) {
    if (!pair->first_point)
        return false;
    const BodySolver *body = pass->body;
    const Convex *piece = &body->pieces.items[pair->piece];
    if (piece->kind == CORE_PLANE)
        return compute_min_separation(pair->normal, pair->level, positions, node_count) > 0;
    double tolerance = get_point_tolerance(body, piece);
    for (int i = 0; i < node_count; i++)
        if (vec3_length_squared(vec3_sub(positions[i], body->points.items[pair->first_point + i].node_position)) >
            tolerance * tolerance)
            return false;
    return true;
}

/* The displacement along the surface that friction opposes. */
[[gnu::always_inline]] static inline Vec3 compute_slip(const ContactPass *pass, const RigidPair *pair,
                                                       RigidPoint *point, Vec3 position, int node_count) {
    uint32_t step = pass->solver->step;
    if (point->anchor_step != step) {
        uint32_t elapsed_steps = step - point->anchor_step;
        if (elapsed_steps > MAX_ANCHOR_AGE || !point->is_static) {
            elapsed_steps = 1;
            point->friction_anchor = vec3_zero();
            for (int i = 0; i < node_count; i++)
                point->friction_anchor = vec3_add_scaled(
                    point->friction_anchor, get_previous_local_position(pass, pair->nodes[i]), point->weights[i]);
        }
        const Slot *slot = pass->collider->slot;
        if (slot->properties.material.tangent_speed != 0)
            point->friction_anchor =
                vec3_add_scaled(point->friction_anchor, slot_get_surface_velocity(slot, pair->normal),
                                elapsed_steps * pass->solver->step_time);
        point->anchor_step = step;
    }
    return vec3_reject(vec3_sub(position, point->friction_anchor), pair->normal);
}

/* Returns the penetration that it has corrected. */
[[gnu::always_inline]] static inline double solve_point(const ContactPass *pass, const RigidPair *pair,
                                                        RigidPoint *point, const Vec3 *positions, double radius,
                                                        int node_count) {
    const BodySolver *body = pass->body;
    RigidProxy *proxy = pass->proxy;
    Vec3 position = positions[0];
    for (int i = 1; i < node_count; i++)
        position = vec3_add_scaled(position, vec3_sub(positions[i], positions[0]), point->weights[i]);
    double depth = point->level + radius - vec3_dot(pair->normal, position);
    if (!(depth > 0))
        return 0;
    bool is_moving = pass->collider->proxy != 0;
    Vec3 normal = is_moving ? mat3_apply(proxy->pose.matrix, pair->normal) : pair->normal, lever = vec3_zero();
    double node_inverse_mass = compute_point_inverse_mass(body, pair->nodes, point->weights, node_count);
    double inverse_mass = node_inverse_mass;
    if (proxy->is_dynamic) {
        lever = mat3_apply(proxy->pose.matrix, vec3_sub(position, pass->collider->center));
        inverse_mass += proxy_compute_inverse_mass(proxy, lever, normal);
    }
    if (!(inverse_mass > 0))
        return 0;
    double normal_impulse = depth / inverse_mass;
    Vec3 impulse = vec3_scale(normal, normal_impulse);
    if (pass->collider->friction > 0) {
        Vec3 slip = compute_slip(pass, pair, point, position, node_count);
        slip = is_moving ? mat3_apply(proxy->pose.matrix, slip) : slip;
        double distance = vec3_length(slip) + 1e-100, max_impulse = pass->collider->friction * normal_impulse;
        inverse_mass =
            node_inverse_mass +
            (proxy->is_dynamic ? proxy_compute_inverse_mass(proxy, lever, vec3_scale(slip, 1 / distance)) : 0);
        bool is_static = distance < max_impulse * inverse_mass;
        impulse = vec3_add_scaled(impulse, slip, is_static ? -1 / inverse_mass : -max_impulse / distance);
        point->is_static = is_static;
    }
    apply_point_impulse(body, pair->nodes, point->weights, node_count, impulse);
    if (proxy->is_dynamic)
        proxy_apply_impulse(proxy, lever, vec3_neg(impulse));
    return depth;
}

/* A feature that would end more than get_max_sweep behind the plane stops where it hits. Sliding that far along the
 * plane would take it past shapes that no search has found. Returns whether it has changed `positions`. */
[[gnu::noinline]] static bool stop_at_impact(ContactPass *pass, const RigidPair *pair, Vec3 *positions) {
    const BodySolver *body = pass->body;
    double depth = -compute_min_separation(pair->normal, pair->level, positions, pair->node_count);
    if (pair->is_ignored || depth < get_max_sweep(pass->solver, body) + pair->overlap.depth)
        return false;
    const ProxyPose *pose = &pass->proxy->pose;
    for (int i = 0; i < pair->node_count; i++) {
        uint32_t node = pair->nodes[i];
        if (body->modes[node] == NODE_FIXED)
            continue;
        positions[i] = body->points.items[pair->first_point + i].node_position;
        Vec3 lever = mat3_apply(pose->matrix, vec3_sub(positions[i], pass->collider->center));
        Vec3 position = vec3_add(vec3_add(pass->collider->center, pose->translation), lever);
        body->offsets[node] = float4_from_vec3(vec3_sub(position, body->start_positions[node]));
        body->offsets[node][3] = body->starts[node][3];
    }
    pass->max_correction = HUGE_VAL;
    return true;
}

/* A fast feature that reaches a triangle's edge has usually met the face of an adjacent triangle before. Such a pair
 * waits for the second pass, so that its slanted normal does not deflect the feature. */
static bool is_mesh_edge_contact(const BodySolver *body, const RigidPair *pair) {
    const Convex *piece = &body->pieces.items[pair->piece];
    if (piece->kind > CORE_TRIANGLE || piece->radius > 0)
        return false;
    double max_squared_cosine = 0;
    for (int i = 1; i < (int)piece->kind; i++) {
        Vec3 edge = vec3_sub(piece->vertices[i], piece->vertices[0]);
        double projection = vec3_dot(edge, pair->normal);
        max_squared_cosine = max_double(max_squared_cosine, projection * projection / vec3_length_squared(edge));
    }
    return max_squared_cosine > 1e-8;
}

[[gnu::always_inline]] static inline void solve_pair(ContactPass *pass, RigidPair *pair, int node_count) {
    BodySolver *body = pass->body;
    Vec3 positions[3];
    for (int i = 0; i < node_count; i++)
        positions[i] = get_local_position(pass, pair->nodes[i]);
    double separation = compute_min_separation(pair->normal, pair->level, positions, node_count);
    double radius = body->body->material.radius * (node_count > 1 ? ELEMENT_RADIUS_FACTOR : 1);
    if (!(separation < radius) || pair->is_ignored)
        return;
    /* The pairs of its nodes usually stop a fast element, so it waits for the second pass. */
    if (pass->is_first && node_count > 1 && separation < -get_max_sweep(pass->solver, body) / 4) {
        pass->max_correction = HUGE_VAL;
        return;
    }
    double allowed_depth = get_allowed_depth(pass->solver, pair->overlap, body->search_step);
    if (!are_points_current(pass, pair, positions, node_count))
        update_points(pass, pair, positions);
    if (separation < 0 && !pass->proxy->is_dynamic && stop_at_impact(pass, pair, positions))
        separation = 0;
    if (pass->is_first && separation < 0 && is_mesh_edge_contact(body, pair)) {
        pass->max_correction = HUGE_VAL;
        return;
    }
    for (int k = 0; k < pair->point_count && !pair->is_ignored; k++) {
        for (int i = 0; i < node_count && k > 0; i++)
            positions[i] = get_local_position(pass, pair->nodes[i]);
        double depth = solve_point(
            pass, pair, &body->points.items[pair->first_point + (pass->is_reversed ? pair->point_count - 1 - k : k)],
            positions, radius - allowed_depth, node_count);
        pass->max_correction = max_double(pass->max_correction, depth);
        if (depth > 0 && pass->proxy->is_dynamic) {
            record_overlap(body, pair->nodes, node_count, allowed_depth);
            pass->proxy->had_contact = true;
        }
    }
}

[[gnu::noinline]] static void solve_node_pair(ContactPass *pass, RigidPair *pair) {
    solve_pair(pass, pair, 1);
}

[[gnu::noinline]] static void solve_element_pair(ContactPass *pass, RigidPair *pair) {
    solve_pair(pass, pair, pair->node_count == 2 ? 2 : 3);
}

/* The common case of solve_pair: a node that rests or slides near its contact point on a static collider without a
 * surface velocity. It needs no masses and no frames. False, with no change, in any other case. */
static inline bool solve_resting_node(const BodySolver *body, const RigidPair *pair, const RestingPass *pass,
                                      double *max_depth) {
    uint32_t node = pair->nodes[0];
    Vec3 position = get_node_position(body, node);
    double depth = pair->level + pass->radius - vec3_dot(pair->normal, position);
    if (!(depth > 0))
        return true;
    if (!pair->first_point || pair->is_ignored || pair->overlap.depth > pass->max_overlap || depth > pass->radius)
        return false;
    RigidPoint *point = &body->points.items[pair->first_point];
    if (vec3_length_squared(vec3_sub(position, point->node_position)) > pass->squared_tolerance)
        return false;
    if (point->anchor_step != pass->step && (pass->step - point->anchor_step > MAX_ANCHOR_AGE || !point->is_static))
        point->friction_anchor = get_previous_node_position(body, node);
    point->anchor_step = pass->step;
    Vec3 slip = vec3_reject(vec3_sub(position, point->friction_anchor), pair->normal);
    double squared_distance = vec3_length_squared(slip), limit = pass->friction * depth;
    point->is_static = squared_distance < limit * limit;
    double fraction = min_double(limit / sqrt(squared_distance + 1e-200), 1);
    move_node(body, node, vec3_add_scaled(vec3_scale(pair->normal, depth), slip, -fraction));
    *max_depth = max_double(*max_depth, depth);
    return true;
}

static void solve_collider(ContactPass *pass, bool is_reversed) {
    pass->is_reversed = is_reversed;
    const BodySolver *body = pass->body;
    const SoftCollider *collider = pass->collider;
    RigidPair *pairs = body->rigid_pairs.items + collider->first_pair;
    bool is_at_rest = !collider->proxy && collider->slot->properties.material.tangent_speed == 0;
    double radius = body->body->material.radius,
           tolerance = get_point_tolerance(body, &body->pieces.items[pairs->piece]);
    RestingPass resting = {radius, collider->friction, tolerance * tolerance, (float)(1e-3 * radius),
                           pass->solver->step};
    double max_depth = 0;
    for (uint32_t i = 0, count = collider->pair_count; i < count; i++) {
        RigidPair *pair = &pairs[is_reversed ? count - 1 - i : i];
        if (pair->node_count > 1)
            solve_element_pair(pass, pair);
        else if (!is_at_rest || !solve_resting_node(body, pair, &resting, &max_depth))
            solve_node_pair(pass, pair);
    }
    pass->max_correction = max_double(pass->max_correction, max_depth);
}

bool solve_rigid_contacts(const SoftSolver *solver, BodySolver *body, uint32_t begin, uint32_t end) {
    for (int iteration = 0; iteration < MAX_CONTACT_PASSES; iteration++) {
        ContactPass pass = {.solver = solver, .body = body, .is_first = iteration == 0};
        for (uint32_t index = begin; index < end; index++) {
            pass.collider = &body->colliders.items[index];
            pass.proxy = &solver->proxies[pass.collider->proxy];
            if (!pass.collider->pair_count)
                continue;
            /* Alternating and, for a dynamic object, symmetric order: see solve_anchors in attachments.c. */
            solve_collider(&pass, solver->step % 2);
            if (pass.proxy->is_dynamic)
                solve_collider(&pass, !(solver->step % 2));
        }
        if (pass.max_correction <= MAX_FINAL_CORRECTION * body->body->material.radius)
            return iteration > 0;
    }
    return true;
}
