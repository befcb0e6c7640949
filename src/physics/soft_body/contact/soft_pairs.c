/* Lists the node-triangle and edge-edge pairs between soft bodies, and within one that has self-collision. */
#include "physics/soft_body/contact/contact_math.h"

/* The fewest small steps between two searches of one body. */
constexpr uint32_t MIN_SEARCH_INTERVAL = 2;

/* Within a body, features collide at no more than this fraction of their distance at rest. */
constexpr double MAX_REST_FRACTION = 0.7;

/* A search stops after so many tests for each element, so that a body which is crushed to a point has bounded cost. */
constexpr uint64_t MAX_TESTS_PER_ELEMENT = 256;

typedef struct TreeSearch {
    const SoftSolver *solver;
    BodySolver *bodies[2];
    uint64_t remaining_tests;
} TreeSearch;

void find_soft_neighbours(const SoftSolver *solver) {
    for (uint32_t i = 0; i < solver->body_count; i++) {
        BodySolver *body = solver->bodies[i];
        body->neighbours.count = 0;
        body->has_soft_contacts = body->body->material.self_collision && body_push(body, neighbours, body);
        for (uint32_t j = 0; j < i; j++) {
            BodySolver *other = solver->bodies[j];
            if (!aabb_overlaps(body->bounds, other->bounds) ||
                !filters_match(&body->body->material.filter, &other->body->material.filter))
                continue;
            bool is_larger = body->mesh->elements.count > other->mesh->elements.count;
            (void)body_push(is_larger ? body : other, neighbours, is_larger ? other : body);
            body->has_soft_contacts = other->has_soft_contacts = true;
        }
    }
}

/* The tree is refitted in a frame that moves by `frame_step` in each small step, which keeps the boxes small. */
static void refit_moving_tree(const SoftSolver *solver, BodySolver *body, Float4 frame_step, Float4 origin_offset) {
    float step_count = (float)count_remaining_steps(solver),
          padding = (float)(body->body->material.radius + body->skin);
    for (uint32_t i = 0; i < body->mesh->node_count; i++) {
        Float4 start = origin_offset + body->starts[i] + body->previous_offsets[i];
        Float4 end = start + (body->offsets[i] - body->previous_offsets[i] - frame_step) * step_count;
        body->node_boxes[i] = (FloatBox){float4_min(start, end) - padding, float4_max(start, end) + padding};
    }
    refit_tree(body, body->node_boxes);
    body->has_tree = false;
}

/* How far the nodes of the two features approach each other along the normal of `pair`, at their current velocities. */
static double predict_approach(const TreeSearch *search, const SoftPair *pair) {
    double speeds[2] = {-HUGE_VAL, -HUGE_VAL};
    for (uint32_t i = 0; i < 4; i++) {
        int side = i >= pair->first_count;
        const BodySolver *body = search->bodies[side];
        double speed = vec3_dot(
            vec3_from_float4(body->offsets[pair->nodes[i]] - body->previous_offsets[pair->nodes[i]]), pair->normal);
        speeds[side] = max_double(speeds[side], side ? speed : -speed);
    }
    return max_double(speeds[0] + speeds[1], 0) * count_remaining_steps(search->solver);
}

static double compute_rest_distance(const BodySolver *body, const SoftPair *pair) {
    Vec3 positions[4], normal;
    for (int i = 0; i < 4; i++)
        positions[i] = body->mesh->rest_positions[pair->nodes[i]];
    return compute_feature_distance(pair, positions, nullptr, &normal);
}

static void add_pair(const TreeSearch *search, SoftPair pair) {
    BodySolver *body = search->bodies[0], *other = search->bodies[1];
    uint32_t count = pair.first_count;
    Vec3 positions[4];
    pair.other = other;
    pair.thickness = body->body->material.radius + other->body->material.radius;
    get_pair_positions(body, &pair, true, positions);
    double distance = compute_feature_distance(&pair, positions, nullptr, &pair.normal);
    if (distance == 0 || !(distance < pair.thickness + body->skin + other->skin + predict_approach(search, &pair)))
        return;
    if (body == other)
        pair.thickness = min_double(pair.thickness, MAX_REST_FRACTION * compute_rest_distance(body, &pair));
    if (distance < pair.thickness) {
        double recorded = max_double(get_recorded_overlap(body, pair.nodes, (int)count),
                                     get_recorded_overlap(other, pair.nodes + count, (int)(4 - count)));
        pair.overlap = make_allowed_overlap(search->solver,
                                            limit_allowed_depth(pair.thickness - distance, recorded, pair.thickness));
    }
    (void)body_push(body, soft_pairs, pair);
}

/* The boxes of an element's nodes and edges, and bit masks of those to test. */
typedef struct ElementFeatures {
    FloatBox nodes[3], edges[3];
    unsigned node_mask, edge_mask;
} ElementFeatures;

/* The masks select the owned features whose boxes overlap `other_bounds`. */
static inline ElementFeatures get_features(const BodySolver *body, const SoftElement *element, FloatBox other_bounds) {
    ElementFeatures features;
    features.node_mask = features.edge_mask = 0;
    for (int i = 0; i < 3; i++)
        features.nodes[i] = body->node_boxes[element->nodes[i]];
    for (int i = 0; i < 3; i++) {
        features.edges[i] = float_box_union(features.nodes[i], features.nodes[(i + 1) % 3]);
        features.node_mask |= (unsigned)float_boxes_overlap(features.nodes[i], other_bounds) << i;
        features.edge_mask |= (unsigned)float_boxes_overlap(features.edges[i], other_bounds) << i;
    }
    features.node_mask &= element->owned_nodes;
    features.edge_mask &= element->owned_edges;
    return features;
}

static void add_element_pairs(const TreeSearch *search, uint32_t leaf_a, uint32_t leaf_b) {
    const BodySolver *first = search->bodies[0], *second = search->bodies[1];
    const SoftElement *a = &first->mesh->elements.items[leaf_a - first->leaf_start];
    const SoftElement *b = &second->mesh->elements.items[leaf_b - second->leaf_start];
    ElementFeatures features_a = get_features(first, a, second->tree[leaf_b]),
                    features_b = get_features(second, b, first->tree[leaf_a]);
    const uint32_t *x = a->nodes, *y = b->nodes;
    bool has_faces = !search->solver->world->settings.planar, is_self = first == second;
    for (int i = 0; i < 3; i++) {
        if (features_a.node_mask >> i & 1 && has_faces && b->node_count == 3 &&
            !(is_self && (x[i] == y[0] || x[i] == y[1] || x[i] == y[2])))
            add_pair(search, (SoftPair){.nodes = {x[i], y[0], y[1], y[2]}, .first_count = 1});
        if (features_b.node_mask >> i & 1 && has_faces && a->node_count == 3 &&
            !(is_self && (y[i] == x[0] || y[i] == x[1] || y[i] == x[2])))
            add_pair(search, (SoftPair){.nodes = {x[0], x[1], x[2], y[i]}, .first_count = 3});
        for (unsigned mask = features_a.edge_mask >> i & 1 ? features_b.edge_mask : 0; mask; mask &= mask - 1) {
            int j = __builtin_ctz(mask);
            uint32_t p = x[i], q = x[(i + 1) % 3], r = y[j], s = y[(j + 1) % 3];
            if (!(is_self && (p == r || p == s || q == r || q == s)) &&
                float_boxes_overlap(features_a.edges[i], features_b.edges[j]))
                add_pair(search, (SoftPair){.nodes = {p, q, r, s}, .first_count = 2});
        }
    }
}

/* Descends both trees together. Each step removes one entry of the stack and adds at most four. */
static void search_trees(TreeSearch *search) {
    const BodySolver *first = search->bodies[0], *second = search->bodies[1];
    uint32_t stack[4 * 32][2] = {{1, 1}}, count = float_boxes_overlap(first->tree[1], second->tree[1]);
    while (count && search->remaining_tests) {
        count--;
        uint32_t a = stack[count][0], b = stack[count][1];
        uint32_t splits_a = a < first->leaf_start, splits_b = b < second->leaf_start;
        bool is_diagonal = first == second && a == b;
        if (!splits_a && !splits_b) {
            search->remaining_tests--;
            if (!is_diagonal)
                add_element_pairs(search, a, b);
            continue;
        }
        for (uint32_t i = 0; i <= splits_a; i++) {
            for (uint32_t j = is_diagonal ? i : 0; j <= splits_b; j++) {
                stack[count][0] = (a << splits_a) + i;
                stack[count][1] = (b << splits_b) + j;
                count += float_boxes_overlap(first->tree[stack[count][0]], second->tree[stack[count][1]]);
            }
        }
    }
}

static void find_soft_pairs(const SoftSolver *solver, BodySolver *body) {
    Float4 frame_step = {};
    for (uint32_t i = 0; i < body->mesh->node_count; i++)
        frame_step += body->offsets[i] - body->previous_offsets[i];
    frame_step /= (float)body->mesh->node_count;
    refit_moving_tree(solver, body, frame_step, (Float4){});
    body->soft_pairs.count = 0;
    body->soft_search_step = solver->step;
    for (uint32_t i = 0; i < body->neighbours.count; i++) {
        BodySolver *other = body->neighbours.items[i];
        if (other != body)
            refit_moving_tree(solver, other, frame_step, float4_from_vec3(vec3_sub(other->origin, body->origin)));
        uint64_t element_count = (uint64_t)body->mesh->elements.count + other->mesh->elements.count;
        search_trees(&(TreeSearch){solver, {body, other}, MAX_TESTS_PER_ELEMENT * element_count});
    }
}

static bool follows_prediction(const SoftSolver *solver, const BodySolver *body) {
    float step_count = (float)(solver->step - body->prediction_step);
    Float4 max_error = {};
    for (uint32_t i = 0; i < body->mesh->node_count; i++)
        max_error = float4_max(max_error, float4_abs(body->predicted_offsets[i] +
                                                     body->predicted_steps[i] * step_count - body->offsets[i]));
    return vec3_max_component(vec3_from_float4(max_error)) <= body->skin;
}

static void update_prediction(const SoftSolver *solver, BodySolver *body) {
    if (solver->step > 1 &&
        (solver->step < body->prediction_step + MIN_SEARCH_INTERVAL || follows_prediction(solver, body)))
        return;
    for (uint32_t i = 0; i < body->mesh->node_count; i++) {
        body->predicted_offsets[i] = body->offsets[i];
        body->predicted_steps[i] = body->offsets[i] - body->previous_offsets[i];
    }
    body->prediction_step = solver->step;
}

void update_soft_pairs(const SoftSolver *solver) {
    for (uint32_t i = 0; i < solver->body_count; i++)
        if (solver->bodies[i]->has_soft_contacts)
            update_prediction(solver, solver->bodies[i]);
    for (uint32_t i = 0; i < solver->body_count; i++) {
        BodySolver *body = solver->bodies[i];
        bool needs_search = false;
        for (uint32_t j = 0; j < body->neighbours.count; j++)
            needs_search |=
                body->prediction_step == solver->step || body->neighbours.items[j]->prediction_step == solver->step;
        if (needs_search)
            find_soft_pairs(solver, body);
    }
}
