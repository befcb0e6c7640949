/* Couples the small steps of the soft bodies to the rigid solver, which keeps the only copy of each body's velocity.
 * After each small step the impulses of the soft bodies are added to those velocities, and the islands that received
 * one run further passes. So contacts, joints, limits and motors respond within the same small step.
 *
 * The rigid solver applies the forces of a whole substep at its start, while the soft bodies respond gradually. The
 * small steps therefore see that first velocity change as a ramp, and a body that a soft body supports stays at rest.
 */
#include "base/limits.h"
#include "physics/soft_body/solver/soft_solver.h"
#include "physics/solver/solver.h"

/* A larger first change of speed, in multiples of what gravity adds in a substep, is an impact. Ramping all of it would
 * let the island's contacts penetrate. */
constexpr double MAX_RAMP_SPEED = 3;

/* In metres per square second. */
constexpr double MIN_RAMP_GRAVITY = 10;

constexpr uint32_t PASSES_PER_STEP = 2;

/* The load on an anchor is a torsion spring on the body. Integration is stable while its stiffness times the inverse
 * inertia and the square of the small step is below 4. The inverse inertia is reduced to keep it below this. */
constexpr double MAX_TORSION_GAIN = 0.5;

RigidProxy make_proxy(uint32_t body_index) {
    ProxyPose pose = {vec3_zero(), quat_identity(), mat3_diagonal(vec3_splat(1))};
    return (RigidProxy){.body_index = body_index, .previous_pose = pose, .pose = pose};
}

bool allocate_proxies(SoftSolver *solver) {
    Arena *arena = &solver->world->workspace->arena;
    uint32_t count = solver->rigid ? solver->rigid->body_count : 1;
    solver->proxies = arena_allocate(arena, RigidProxy, count);
    solver->coupled_bodies = arena_allocate(arena, CoupledBody, count);
    if (!solver->proxies || !solver->coupled_bodies)
        return false;
    solver->proxies[0] = make_proxy(0);
    solver->proxy_count = 1;
    return true;
}

static void get_solver_velocities(const Solver *rigid, uint32_t index, Vec3 *linear, Vec3 *angular) {
    *linear = vec3_add(rigid->bodies[index].state.linear_velocity, twist_get_linear(&rigid->changes[index]));
    *angular = vec3_add(rigid->bodies[index].state.angular_velocity, twist_get_angular(&rigid->changes[index]));
}

static void init_coupled_bodies(const SoftSolver *solver) {
    const Solver *rigid = solver->rigid;
    const World *world = solver->world;
    CoupledBody *bodies = solver->coupled_bodies;
    for (uint32_t i = 1; i < rigid->body_count; i++) {
        const Object *object = world_get_body(world, i);
        Vec3 linear, angular;
        get_solver_velocities(rigid, i, &linear, &angular);
        linear = vec3_sub(linear, object->linear_velocity);
        angular = vec3_sub(angular, object->angular_velocity);
        bodies[i] = (CoupledBody){.ramp = make_twist(linear, angular), .last_change = rigid->changes[i]};
        float *speed = &bodies[rigid->islands[i]].island_speed;
        *speed = (float)max_double(*speed, vec3_length(linear) + vec3_length(angular) * object->rotational_radius);
    }
    double gravity = max_double(vec3_length(world->settings.gravity), MIN_RAMP_GRAVITY * world->metre);
    double max_speed = MAX_RAMP_SPEED * gravity * rigid->dt;
    for (uint32_t i = 1; i < rigid->body_count; i++) {
        uint32_t island = rigid->islands[i];
        if (world->workspace->island_types[island] != ISLAND_FREE && bodies[island].island_speed > max_speed)
            bodies[i].ramp *= (float)(max_speed / bodies[island].island_speed);
    }
}

/* Moves `pose` from `previous_pose` for `time`, at the velocities of the current small step. Returns the longest
 * distance that a point moves. */
static double integrate_pose(const SoftSolver *solver, RigidProxy *proxy, double time) {
    Vec3 linear, angular;
    get_solver_velocities(solver->rigid, proxy->body_index, &linear, &angular);
    const Twist *ramp = &solver->coupled_bodies[proxy->body_index].ramp;
    double pending = 1 - (double)solver->step / solver->step_count;
    Vec3 translation = vec3_scale(vec3_add_scaled(linear, twist_get_linear(ramp), -pending), time);
    Vec3 rotation = vec3_scale(vec3_add_scaled(angular, twist_get_angular(ramp), -pending), time);
    proxy->pose.translation = vec3_add(proxy->previous_pose.translation, translation);
    proxy->pose.rotation = quat_normalize(quat_mul(quat_from_rotation_vector(rotation), proxy->previous_pose.rotation));
    proxy->pose.matrix = mat3_from_quat(proxy->pose.rotation);
    return vec3_length(translation) +
           vec3_length(rotation) * world_get_body(solver->world, proxy->body_index)->rotational_radius;
}

static void advance_proxy(const SoftSolver *solver, RigidProxy *proxy) {
    proxy->previous_pose = proxy->pose;
    proxy->travel += integrate_pose(solver, proxy, solver->step_time);
    Mat3 inverse_inertia = solver->rigid->bodies[proxy->body_index].state.inverse_inertia;
    double gain = proxy->load_moment * vec3_max_component(mat3_get_diagonal(inverse_inertia));
    proxy->inverse_inertia =
        gain > MAX_TORSION_GAIN ? mat3_scale(inverse_inertia, MAX_TORSION_GAIN / gain) : inverse_inertia;
    proxy->load_moment = 0;
}

uint32_t find_proxy(SoftSolver *solver, const Object *object) {
    uint32_t index = solver->rigid ? object_get_body_index(object) : 0;
    if (!index)
        return 0;
    if (solver->proxy_count == 1)
        init_coupled_bodies(solver);
    CoupledBody *coupled = &solver->coupled_bodies[index];
    if (coupled->proxy)
        return coupled->proxy;
    const SolverBody *body = &solver->rigid->bodies[index];
    RigidProxy *proxy = &solver->proxies[solver->proxy_count];
    *proxy = make_proxy(index);
    proxy->is_dynamic = body->inverse_mass > 0;
    proxy->inverse_mass = body->state.inverse_mass;
    if (solver->step > 0) {
        integrate_pose(solver, proxy, (solver->step - 1) * solver->step_time);
        advance_proxy(solver, proxy);
    }
    coupled->proxy = solver->proxy_count++;
    return coupled->proxy;
}

double get_max_point_speed(const SoftSolver *solver, const Object *object) {
    uint32_t index = object_get_body_index(object);
    if (!index)
        return 0;
    Vec3 linear = object->linear_velocity, angular = object->angular_velocity;
    double speed = vec3_length(linear) + vec3_length(angular) * object->rotational_radius;
    if (!solver->rigid)
        return speed;
    get_solver_velocities(solver->rigid, index, &linear, &angular);
    return max_double(speed, vec3_length(linear) + vec3_length(angular) * object->rotational_radius);
}

Mat3 proxy_compute_inverse_mass_matrix(const RigidProxy *proxy, Vec3 lever) {
    Mat3 cross = mat3(vec3(0, lever.z, -lever.y), vec3(-lever.z, 0, lever.x), vec3(lever.y, -lever.x, 0));
    return mat3_add(mat3_diagonal(proxy->inverse_mass),
                    mat3_mul(mat3_transpose(cross), mat3_mul(proxy->inverse_inertia, cross)));
}

void advance_proxies(const SoftSolver *solver) {
    for (uint32_t i = 1; i < solver->proxy_count; i++)
        advance_proxy(solver, &solver->proxies[i]);
}

/* Returns whether the body's island has constraints that must respond. */
static bool transfer_impulse(const SoftSolver *solver, RigidProxy *proxy) {
    Solver *rigid = solver->rigid;
    Vec3 linear = vec3_scale(proxy->extra_translation, 1 / solver->step_time);
    Vec3 angular = vec3_scale(proxy->extra_rotation, 1 / solver->step_time);
    proxy->extra_translation = proxy->extra_rotation = vec3_zero();
    if (!vec3_within(linear, 2 * MAX_SPEED) || !vec3_within(angular, 2 * MAX_SPEED))
        return false;
    uint32_t island = rigid->islands[proxy->body_index];
    rigid->changes[proxy->body_index] += make_twist(linear, angular);
    proxy->had_impulse = solver->coupled_bodies[island].has_island_impulse = true;
    if (solver->world->workspace->island_types[island] == ISLAND_FREE)
        return false;
    island_request_pass(rigid, island);
    return true;
}

void solve_proxy_impulses(const SoftSolver *solver) {
    bool has_impulse = false, needs_passes = false;
    for (RigidProxy *proxy = solver->proxies + 1; proxy < solver->proxies + solver->proxy_count; proxy++) {
        has_impulse |= proxy->has_impulse;
        needs_passes |= proxy->has_impulse && transfer_impulse(solver, proxy);
        proxy->has_impulse = false;
    }
    if (!has_impulse)
        return;
    Solver *rigid = solver->rigid;
    if (needs_passes)
        solver_run_requested_passes(rigid, PASSES_PER_STEP);
    for (uint32_t i = 1; i < solver->proxy_count; i++)
        integrate_pose(solver, &solver->proxies[i], solver->step_time);
    float elapsed = (float)(solver->step - 1) / (float)solver->step_count;
    for (uint32_t i = 1; i < rigid->body_count; i++) {
        CoupledBody *body = &solver->coupled_bodies[i];
        body->motion -= (rigid->changes[i] - body->last_change) * elapsed;
        body->last_change = rigid->changes[i];
    }
}

void store_proxy_motions(const SoftSolver *solver) {
    if (solver->proxy_count < 2)
        return;
    const Solver *rigid = solver->rigid;
    float mean_pending = (float)(solver->step_count - 1) / (float)(2 * solver->step_count);
    for (uint32_t i = 1; i < rigid->body_count; i++) {
        const CoupledBody *body = &solver->coupled_bodies[i];
        Motion motion = solver->world->workspace->motions[i];
        const RigidProxy *proxy = &solver->proxies[body->proxy];
        if (proxy->had_impulse) {
            IslandType *type = &solver->world->workspace->island_types[rigid->islands[i]];
            *type = proxy->had_contact || *type == ISLAND_CONTACTS ? ISLAND_CONTACTS : ISLAND_JOINTS;
            motion.translation = proxy->pose.translation;
            motion.rotation = quat_to_rotation_vector(proxy->pose.rotation);
        } else if (solver->coupled_bodies[rigid->islands[i]].has_island_impulse) {
            Twist difference = body->motion - body->ramp * mean_pending;
            motion.translation = vec3_add_scaled(motion.translation, twist_get_linear(&difference), rigid->dt);
            motion.rotation = vec3_add_scaled(motion.rotation, twist_get_angular(&difference), rigid->dt);
        }
        if (vec3_within(motion.translation, MAX_QUERY_DISTANCE) && vec3_within(motion.rotation, MAX_QUERY_DISTANCE))
            solver->world->workspace->motions[i] = motion;
    }
}
