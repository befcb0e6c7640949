#include "physics/soft_body/soft_forces.h"

#include "base/limits.h"
#include "physics/soft_body/soft_model.h"
#include "physics/soft_body/solver/soft_sleep.h"
#include "physics/state/planar.h"

static void add_force(const SoftBody *body, uint32_t node, Vec3 force) {
    Vec3 limit = vec3_splat(MAX_ACCELERATION * body->material.mass * body->model->mesh.mass_fractions[node]);
    Vec3 *sum = &body->forces.items[node].force;
    *sum = vec3_min(vec3_max(vec3_add(*sum, force), vec3_neg(limit)), limit);
}

bool soft_body_apply_force(SoftBody *body, uint32_t node, Vec3 force) {
    if (!array_reserve(&body->forces, body->nodes.count))
        return false;
    while (body->forces.count < body->nodes.count)
        array_append(&body->forces, (NodeForce){});
    force = project_linear(body->entity.world, force);
    if (node != ALL_NODES)
        add_force(body, node, force);
    for (uint32_t i = 0; i < body->nodes.count && node == ALL_NODES; i++)
        add_force(body, i, vec3_scale(force, body->model->mesh.mass_fractions[i]));
    soft_body_wake(body);
    return true;
}

/* The first body after `previous`, which may be nullptr, that has forces. Marks it as modified. */
static SoftBody *find_next_forced_body(const World *world, const SoftBody *previous) {
    SoftBody *body = previous ? soft_body_get_next(previous) : world_get_first_soft_body(world);
    while (body && !body->forces.count)
        body = soft_body_get_next(body);
    if (body)
        entity_mark_modified_unlogged(&body->entity);
    return body;
}

void soft_forces_begin_step(const World *world) {
    for (SoftBody *body = nullptr; (body = find_next_forced_body(world, body));) {
        for (NodeForce *node = body->forces.items; node < body->forces.items + body->forces.count; node++)
            *node = (NodeForce){.step_force = node->force, .impulse = node->impulse};
    }
}

void soft_forces_begin_substep(const World *world, double fraction) {
    for (SoftBody *body = nullptr; (body = find_next_forced_body(world, body));) {
        for (uint32_t i = 0; i < body->forces.count; i++) {
            NodeForce *node = &body->forces.items[i];
            add_force(
                body, i,
                vec3_add_scaled(vec3_scale(node->step_force, fraction), node->impulse, 1 / world->settings.time_step));
            node->impulse = vec3_zero();
        }
        soft_body_wake(body);
    }
}

void soft_forces_end_substep(const World *world) {
    for (SoftBody *body = nullptr; (body = find_next_forced_body(world, body));) {
        for (uint32_t i = 0; i < body->forces.count; i++)
            body->forces.items[i].force = vec3_zero();
    }
}

void soft_forces_end_step(const World *world, double unsimulated_time) {
    for (SoftBody *body = nullptr; (body = find_next_forced_body(world, body));) {
        bool is_zero = true;
        for (NodeForce *node = body->forces.items; node < body->forces.items + body->forces.count; node++) {
            node->impulse = vec3_add_scaled(node->impulse, node->step_force, unsimulated_time);
            node->step_force = vec3_zero();
            is_zero &= vec3_is_zero(node->impulse) && vec3_is_zero(node->force);
        }
        body->forces.count = is_zero ? 0 : body->forces.count;
    }
}
