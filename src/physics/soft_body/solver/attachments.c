/* Nodes that are pinned, or attached to objects. */
#include <float.h>

#include "physics/soft_body/solver/soft_solver.h"

/* The rigid solver's position correction and continuous collision move a dynamic object after the small steps. This
 * fraction of the resulting error is corrected in each substep, which keeps the speed that it adds small. */
constexpr double ERROR_CORRECTION = 0.25;

static NodeMode add_anchor(SoftSolver *solver, BodySolver *body, uint32_t node_index, const Object *object) {
    const SoftNode *node = &body->body->nodes.items[node_index];
    Vec3 point = transform_point(object->transform, node->local_anchor);
    Anchor anchor = {.node = node_index,
                     .proxy = find_proxy(solver, object),
                     .object = object,
                     .center = vec3_sub(object->center, body->origin),
                     .lever = vec3_sub(point, object->center),
                     .error = vec3_sub(vec3_sub(node->position, node->anchor_stretch), point)};
    RigidProxy *proxy = &solver->proxies[anchor.proxy];
    if (!body_push(body, anchors, anchor) || !proxy->is_dynamic)
        return NODE_FIXED;
    double impulse = node->anchor_load * body->body->material.mass * solver->step_time * solver->step_time;
    proxy->load_moment += impulse * vec3_length(anchor.lever);
    proxy->anchor_count += body->mesh->kind == SOFT_ROD;
    body->has_load = true;
    return NODE_COUPLED;
}

void prepare_anchors(SoftSolver *solver, BodySolver *body) {
    const SoftBody *source = body->body;
    double inverse_mass = 1 / source->material.mass, mean_fraction = 1.0 / source->nodes.count;
    body->anchors.count = 0;
    body->has_load = source->forces.count > 0;
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const Object *object = soft_node_get_object(solver->world, &source->nodes.items[i]);
        body->modes[i] = object                             ? add_anchor(solver, body, i, object)
                         : source->nodes.items[i].is_pinned ? NODE_FIXED
                                                            : NODE_FREE;
        double inverse_fraction = body->modes[i] == NODE_FIXED ? 0 : 1 / body->mesh->mass_fractions[i];
        body->inverse_masses[i] = inverse_mass * inverse_fraction;
        body->starts[i][3] = body->offsets[i][3] = body->previous_offsets[i][3] =
            (float)(mean_fraction * inverse_fraction);
    }
}

Vec3 get_anchor_target(const SoftSolver *solver, const Anchor *anchor, Vec3 *lever) {
    const RigidProxy *proxy = &solver->proxies[anchor->proxy];
    *lever = mat3_apply(proxy->pose.matrix, anchor->lever);
    Vec3 extra = vec3_add(proxy->extra_translation, vec3_cross(proxy->extra_rotation, *lever));
    Vec3 point = vec3_add(vec3_add(anchor->center, proxy->pose.translation), vec3_add(*lever, extra));
    double corrected = (proxy->is_dynamic ? ERROR_CORRECTION : 1) * solver->step / solver->step_count;
    return vec3_add_scaled(point, anchor->error, 1 - corrected);
}

void move_fixed_anchors(const SoftSolver *solver, const BodySolver *body) {
    for (const Anchor *anchor = body->anchors.items; anchor < body->anchors.items + body->anchors.count; anchor++) {
        if (body->modes[anchor->node] != NODE_FIXED)
            continue;
        Vec3 lever, target = get_anchor_target(solver, anchor, &lever);
        body->offsets[anchor->node] = float4_from_vec3(vec3_sub(target, body->start_positions[anchor->node]));
    }
}

static const Anchor *find_anchor(const BodySolver *body, uint32_t node) {
    const Anchor *anchor = body->anchors.items;
    while (anchor->node != node)
        anchor++;
    return anchor;
}

/* The tether of an attached node acts on the object itself, which can be far heavier than the node. Returns the impulse
 * on that object. */
static Vec3 solve_anchor_tether(const SoftSolver *solver, const BodySolver *body, const Anchor *anchor) {
    Tether tether = body->tethers[anchor->node];
    const Anchor *root =
        body->modes[tether.root] == NODE_COUPLED && tether.length < HUGE_VAL ? find_anchor(body, tether.root) : nullptr;
    if (root && root->proxy == anchor->proxy)
        return vec3_zero();
    Vec3 lever, root_lever = vec3_zero(), point = get_anchor_target(solver, anchor, &lever);
    Vec3 edge =
        vec3_sub(root ? get_anchor_target(solver, root, &root_lever) : get_node_position(body, tether.root), point);
    double length = vec3_length(edge);
    if (!(length > tether.length))
        return vec3_zero();
    RigidProxy *proxy = &solver->proxies[anchor->proxy], *root_proxy = &solver->proxies[root ? root->proxy : 0];
    Vec3 direction = vec3_scale(edge, 1 / length);
    double inverse_mass = proxy_compute_inverse_mass(proxy, lever, direction) +
                          proxy_compute_inverse_mass(root_proxy, root_lever, direction);
    if (!(inverse_mass > 1e-6 / anchor->object->mass.total))
        return vec3_zero();
    Vec3 impulse = vec3_scale(direction, (length - tether.length) / inverse_mass);
    proxy_apply_impulse(proxy, lever, impulse);
    if (root)
        proxy_apply_impulse(root_proxy, root_lever, vec3_neg(impulse));
    return impulse;
}

/* The impulse on the object that closes `separation`, which runs from the anchor to its node. */
static Vec3 compute_point_impulse(const RigidProxy *proxy, Vec3 lever, double node_inverse_mass, Vec3 separation) {
    Mat3 k = proxy_compute_inverse_mass_matrix(proxy, lever);
    double trace = k.x.x + k.y.y + k.z.z, scale = 1 / (trace + node_inverse_mass);
    k = mat3_add(mat3_scale(k, scale), mat3_diagonal(vec3_splat(max_double(node_inverse_mass * scale, 1e-6))));
    Mat3 cofactors = mat3(vec3_cross(k.y, k.z), vec3_cross(k.z, k.x), vec3_cross(k.x, k.y));
    return vec3_scale(mat3_apply(cofactors, separation), scale / vec3_dot(k.x, cofactors.x));
}

/* Adds to Anchor.impulse. */
static void solve_anchor(const SoftSolver *solver, const BodySolver *body, Anchor *anchor) {
    RigidProxy *proxy = &solver->proxies[anchor->proxy];
    Vec3 tether_impulse = body->has_tethers ? solve_anchor_tether(solver, body, anchor) : vec3_zero();
    Vec3 lever, target = get_anchor_target(solver, anchor, &lever);
    double inverse_mass = body->inverse_masses[anchor->node];
    Vec3 impulse =
        compute_point_impulse(proxy, lever, inverse_mass, vec3_sub(get_node_position(body, anchor->node), target));
    if (!vec3_within(impulse, DBL_MAX))
        return;
    move_node(body, anchor->node, vec3_scale(impulse, -inverse_mass));
    proxy_apply_impulse(proxy, lever, impulse);
    anchor->impulse = vec3_add(anchor->impulse, vec3_add(impulse, tether_impulse));
}

/* Symmetric Gauss-Seidel. A pass in one direction only would amplify the waves that travel with it through a light
 * object. */
static void solve_anchors(const SoftSolver *solver, const BodySolver *body) {
    uint32_t count = body->anchors.count;
    for (uint32_t i = 0; i < count; i++)
        body->anchors.items[i].impulse = vec3_zero();
    for (uint32_t i = 0; i + 1 < 2 * count; i++) {
        Anchor *anchor = &body->anchors.items[i < count ? i : 2 * count - 2 - i];
        if (body->modes[anchor->node] == NODE_COUPLED)
            solve_anchor(solver, body, anchor);
    }
}

void solve_coupled_anchors(const SoftSolver *solver, const BodySolver *body) {
    if (body->mesh->kind != SOFT_ROD)
        solve_anchors(solver, body);
    double force_scale = 1 / (body->body->material.mass * solver->step_time * solver->step_time);
    for (const Anchor *anchor = body->anchors.items; anchor < body->anchors.items + body->anchors.count; anchor++) {
        double load = vec3_length(anchor->impulse);
        if (body->modes[anchor->node] != NODE_COUPLED || !(load < HUGE_VAL))
            continue;
        RigidProxy *proxy = &solver->proxies[anchor->proxy];
        if (body->mesh->kind == SOFT_ROD)
            proxy_apply_impulse(proxy, mat3_apply(proxy->pose.matrix, anchor->lever), anchor->impulse);
        proxy->load_moment += load * vec3_length(anchor->lever);
        body->body->nodes.items[anchor->node].anchor_load = (float)min_double(load * force_scale, MAX_STORED_LOAD);
    }
}
