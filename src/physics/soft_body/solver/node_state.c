/* Converts the nodes of a soft body to the solver's form and back, and predicts their bounds. */
#include "base/limits.h"
#include "base/math.h"
#include "physics/body/motion.h"
#include "physics/soft_body/solver/soft_solver.h"
#include "physics/state/planar.h"

/* The rate, per second, at which links lose their speed of stretching. It damps vibration at the scale of the mesh. */
constexpr double LINK_DAMPING_RATE = 30;

/* A node's bounds are padded by this fraction of its predicted motion. */
constexpr float MOTION_PADDING = 0.25F;

/* Returns the nodes whose offsets have overflowed, as they can at extreme mass ratios, to their initial positions. */
static void reset_diverged_nodes(const BodySolver *body) {
    constexpr float limit = (float)MAX_QUERY_DISTANCE;
    for (uint32_t i = 0; i <= body->mesh->node_count; i++) {
        Float4 offset = body->offsets[i], previous = body->previous_offsets[i];
        Int4 is_valid = (offset < limit) & (offset > -limit) & (previous < limit) & (previous > -limit);
        if (int4_get_mask(is_valid) != 15)
            body->offsets[i] = body->previous_offsets[i] = (Float4){0, 0, 0, body->starts[i][3]};
    }
}

void update_node_bounds(const SoftSolver *solver, BodySolver *body) {
    uint32_t count = body->mesh->node_count, step_count = count_remaining_steps(solver);
    reset_diverged_nodes(body);
    Float4 max_step = {};
    for (uint32_t i = 0; i < count; i++)
        max_step = float4_max(max_step, float4_abs(body->offsets[i] - body->previous_offsets[i]));
    double step_length = vec3_max_component(vec3_from_float4(max_step)), max_sweep = get_max_sweep(solver, body);
    if (solver->step > 0 && step_length * step_count > max_sweep)
        step_count = step_length < max_sweep ? (uint32_t)(max_sweep / step_length) : 1;
    body->last_valid_step = solver->step + step_count - 1;

    FloatBox total = float_box_empty();
    float skin = (float)body->skin, max_padding = MOTION_PADDING * (float)max_sweep;
    float extra_steps = (float)(step_count - (solver->step > 0));
    for (uint32_t i = 0; i < count; i++) {
        Float4 start = body->previous_offsets[i], offset = body->offsets[i], sweep = (offset - start) * extra_steps;
        Float4 negated_length = float4_reduce_min(-float4_abs(sweep));
        Float4 padding = skin + float4_min(-MOTION_PADDING * negated_length, float4_splat(max_padding));
        padding += float4_get_rounding_bound(float4_abs(offset) + float4_abs(body->starts[i]));
        FloatBox box = {float4_min(start, offset + sweep) - padding, float4_max(start, offset + sweep) + padding};
        body->node_bounds[i] = box;
        total = float_box_union(total, (FloatBox){box.lower + body->starts[i], box.upper + body->starts[i]});
    }
    Aabb bounds = aabb(vec3_add(body->origin, vec3_from_float4(total.lower)),
                       vec3_add(body->origin, vec3_from_float4(total.upper)));
    body->bounds = aabb_union(body->bounds, aabb_pad(bounds, body->body->material.radius));
}

void body_solver_load(const SoftSolver *solver, SoftBody *source) {
    const World *world = solver->world;
    BodySolver *body = source->model->solver;
    const SoftMesh *mesh = body->mesh;
    body->is_loaded = true;
    body->body = source;
    body->origin = project_linear(world, source->nodes.items[mesh->node_count / 2].position);
    body->skin = max_double(source->material.radius / 2, min_double(world->contact_margin, mesh->mean_link_length) / 2);
    for (uint32_t i = 0; i < mesh->node_count; i++) {
        const SoftNode *node = &source->nodes.items[i];
        body->start_positions[i] = vec3_sub(node->position, body->origin);
        body->starts[i] = float4_from_vec3(body->start_positions[i]);
        body->offsets[i] = (Float4){};
        body->previous_offsets[i] = float4_from_vec3(vec3_scale(node->velocity, -solver->step_time));
        body->allowed_overlaps[i] = NOT_TOUCHING;
    }
    body->offsets[mesh->node_count] = body->previous_offsets[mesh->node_count] = (Float4){};
    body->bounds = aabb_empty();
    body->colliders.count = body->dynamic_collider_count = body->soft_pairs.count = 0;
    update_node_bounds(solver, body);
}

void body_solver_store(const SoftSolver *solver, BodySolver *body) {
    const World *world = solver->world;
    SoftBody *target = body->body;
    double dt = world->settings.time_step;
    solver->kernels->damp_links(body, (float)(1 - compute_exp(-LINK_DAMPING_RATE * dt)));
    reset_diverged_nodes(body);
    double speed_scale = compute_pow(1 - target->material.damping, dt) / solver->step_time;
    Vec3 mask = project_linear(world, vec3_splat(1));
    Vec3 max_position = vec3_scale(mask, MAX_COORDINATE), max_velocity = vec3_scale(mask, MAX_SPEED);
    for (uint32_t i = 0; i < target->nodes.count; i++) {
        SoftNode *node = &target->nodes.items[i];
        Vec3 position = vec3_add(node->position, vec3_from_float4(body->offsets[i]));
        Vec3 velocity = vec3_scale(vec3_from_float4(body->offsets[i] - body->previous_offsets[i]), speed_scale);
        node->position = vec3_min(vec3_max(position, vec3_neg(max_position)), max_position);
        node->velocity = vec3_min(vec3_max(velocity, vec3_neg(max_velocity)), max_velocity);
        node->allowed_overlap = body->allowed_overlaps[i];
    }
    for (const Anchor *anchor = body->anchors.items; anchor < body->anchors.items + body->anchors.count; anchor++) {
        Vec3 lever,
            stretch = vec3_sub(get_node_position(body, anchor->node), get_anchor_target(solver, anchor, &lever));
        bool is_valid = body->modes[anchor->node] == NODE_COUPLED && vec3_within(stretch, MAX_COORDINATE);
        target->nodes.items[anchor->node].anchor_stretch = is_valid ? stretch : vec3_zero();
    }
}
