/* Aerodynamic forces. Air of relative velocity v pushes a flat area A along its normal n with the force
 * density / 2 * A * |v| * dot(v, n) * n, which is drag and lift together. A segment is a cylinder, whose normal is the
 * direction of the flow across it. */
#include "physics/soft_body/solver/soft_solver.h"

/* In kilograms per cubic metre. */
constexpr double AIR_DENSITY = 1.2;

/* Returns the exposed area of `element`, and sets `normal_flow` to the component of `flow` that pushes it. */
static double project_flow(const BodySolver *body, const SoftElement *element, Vec3 flow, Vec3 *normal_flow) {
    const Vec3 *positions = body->start_positions;
    Vec3 edge = vec3_sub(positions[element->nodes[1]], positions[element->nodes[0]]);
    if (element->node_count < 3) {
        *normal_flow = vec3_reject(flow, vec3_normalize_or(edge, vec3_zero()));
        return 2 * body->body->material.radius * vec3_length(edge);
    }
    Vec3 area_vector = vec3_cross(edge, vec3_sub(positions[element->nodes[2]], positions[element->nodes[0]]));
    Vec3 normal = vec3_normalize_or(area_vector, vec3_zero());
    double speed = vec3_dot(flow, normal);
    *normal_flow = vec3_scale(normal, speed);
    bool is_leeward = body->mesh->kind == SOFT_VOLUME && speed > 0;
    return is_leeward ? 0 : vec3_length(area_vector) / 2;
}

void add_wind_forces(const SoftSolver *solver, const BodySolver *body, Vec3 *forces) {
    const SoftBody *source = body->body;
    const SoftMesh *mesh = body->mesh;
    double metre = solver->world->metre, density = AIR_DENSITY / (metre * metre * metre);
    for (const SoftElement *element = mesh->elements.items; element < mesh->elements.items + mesh->elements.count;
         element++) {
        Vec3 flow = source->wind, normal_flow;
        double weight = 1.0 / element->node_count;
        for (int i = 0; i < element->node_count; i++)
            flow = vec3_add_scaled(flow, source->nodes.items[element->nodes[i]].velocity, -weight);
        double coefficient = weight * density / 2 * project_flow(body, element, flow, &normal_flow) * vec3_length(flow);
        for (int i = 0; i < element->node_count; i++) {
            /* The force is explicit, so it is limited to what brings the node to the speed of the air in a substep. */
            uint32_t node = element->nodes[i], link_count = mesh->link_starts[node + 1] - mesh->link_starts[node];
            double mass = source->material.mass * mesh->mass_fractions[node] / (link_count ? link_count : 1);
            forces[node] = vec3_add_scaled(forces[node], normal_flow,
                                           min_double(coefficient, mass / solver->world->settings.time_step));
        }
    }
}
