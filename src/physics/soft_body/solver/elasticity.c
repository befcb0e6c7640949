/* The forces on a soft body, and its internal constraints. */
#include <string.h>

#include "physics/soft_body/solver/rod_solver.h"
#include "physics/state/planar.h"

/* Young's modulus over density at a stiffness of 0.5, in square metres per square second, by SoftKind. */
static const double SPECIFIC_MODULI[] = {200, 200, 3000};

/* An isotropic network of springs has this many times less modulus than the same springs in parallel. */
static const double ISOTROPY_FACTORS[] = {1, 3, 5};

/* The gravity that defines SoftMaterial.bending, in metres per square second. */
constexpr double BENDING_GRAVITY = 10;

/* Soft bending is solved less often, as long as its gain over one interval stays below this. */
constexpr double MAX_INTERVAL_GAIN = 0.2;
constexpr uint32_t MAX_BEND_INTERVAL = 4;

/* Inextensible links keep the volumes too, so at stiffness 1 the volume constraints need only prevent inversion. They
 * run once in so many small steps, and correct only what exceeds this fraction of a tetrahedron's volume. */
constexpr uint32_t RIGID_VOLUME_INTERVAL = 8;
constexpr float RIGID_VOLUME_TOLERANCE = 0.5F;

constexpr double MAX_COMPLIANCE = 1e30;
constexpr uint32_t BATCHES_PER_BLOCK = 48;

static void compute_moduli(BodySolver *body, double step_time, double metre) {
    const SoftMaterial *material = &body->body->material;
    const SoftMesh *mesh = body->mesh;
    double scale = material->mass / (mesh->measure > 0 ? mesh->measure : 1) * step_time * step_time;
    double stiffness = material->stiffness, length = material->bending;
    double modulus = SPECIFIC_MODULI[mesh->kind] * ISOTROPY_FACTORS[mesh->kind] * metre * metre;
    body->stretch_modulus = stiffness < 1 ? scale * modulus * stiffness / (1 - stiffness) : HUGE_VAL;
    body->bend_modulus = scale * stiffness * BENDING_GRAVITY * metre * length * length * length;
}

static uint32_t choose_bend_interval(const SoftSolver *solver, const BodySolver *body) {
    double gain = compute_mean_bend_gain(body);
    uint32_t interval = MAX_BEND_INTERVAL;
    while (interval > 1 && (solver->step_count % interval || gain * interval * interval > MAX_INTERVAL_GAIN))
        interval--;
    return interval;
}

static void fill_batches(const BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    double mean_mass = body->body->material.mass / mesh->node_count;
    for (uint32_t i = 0; i < body->link_coloring.batch_count * LANE_COUNT; i++) {
        if (body->link_coloring.constraints[i] == NO_CONSTRAINT)
            continue;
        const SoftLink *link = &mesh->links.items[body->link_coloring.constraints[i]];
        LinkBatch *batch = &body->links[i / LANE_COUNT];
        batch->length[i % LANE_COUNT] = (float)link->length;
        batch->compliance[i % LANE_COUNT] =
            (float)min_double(mean_mass / get_link_stiffness(body, link), MAX_COMPLIANCE);
    }
    for (uint32_t i = 0; i < body->bend_coloring.batch_count * LANE_COUNT; i++) {
        if (body->bend_coloring.constraints[i] == NO_CONSTRAINT)
            continue;
        const SoftBend *bend = &mesh->bends.items[body->bend_coloring.constraints[i]];
        BendBatch *batch = &body->bends[i / LANE_COUNT];
        for (int k = 0; k < 4; k++)
            batch->weights[k][i % LANE_COUNT] = (float)bend->weights[k];
        batch->angle[i % LANE_COUNT] = (float)bend->angle;
        batch->compliance[i % LANE_COUNT] = (float)min_double(
            mean_mass / (body->bend_interval * body->bend_modulus * bend->shape_factor), MAX_COMPLIANCE);
    }
    for (uint32_t i = 0; i < body->volume_coloring.batch_count * LANE_COUNT; i++) {
        if (body->volume_coloring.constraints[i] == NO_CONSTRAINT)
            continue;
        float determinant = (float)mesh->tetrahedra.items[body->volume_coloring.constraints[i]].determinant;
        VolumeBatch *batch = &body->volumes[i / LANE_COUNT];
        batch->determinant[i % LANE_COUNT] = determinant;
        batch->tolerance[i % LANE_COUNT] =
            body->body->material.stiffness < 1 ? 0 : RIGID_VOLUME_TOLERANCE * fabsf(determinant);
    }
}

static void update_caches(const SoftSolver *solver, BodySolver *body) {
    size_t mode_bytes = body->mesh->node_count * sizeof *body->modes;
    if (body->cached_step != solver->step_time || body->cached_metre != solver->world->metre) {
        compute_moduli(body, solver->step_time, solver->world->metre);
        body->bend_interval = choose_bend_interval(solver, body);
        fill_batches(body);
    } else if (memcmp(body->cached_modes, body->modes, mode_bytes) == 0) {
        return;
    }
    compute_tethers(body);
    factorize_bending(body);
    memcpy(body->cached_modes, body->modes, mode_bytes);
    body->cached_step = body->out_of_memory ? 0 : solver->step_time;
    body->cached_metre = solver->world->metre;
}

static void compute_accelerations(const SoftSolver *solver, const BodySolver *body) {
    const SoftBody *source = body->body;
    Vec3 *forces = body->vectors, gravity = solver->world->settings.gravity;
    for (uint32_t i = 0; i < source->nodes.count; i++)
        forces[i] = source->forces.count ? source->forces.items[i].force : vec3_zero();
    if (source->has_wind)
        add_wind_forces(solver, body, forces);
    double squared_step = solver->step_time * solver->step_time;
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        Vec3 acceleration = vec3_add_scaled(gravity, forces[i], body->inverse_masses[i]);
        body->accelerations[i] =
            float4_from_vec3(vec3_scale(acceleration, body->modes[i] == NODE_FIXED ? 0 : squared_step));
    }
}

typedef struct KernelCall {
    const BodySolver *body;
    SoftKernel *kernel;
    uint32_t first;
} KernelCall;

static void call_kernel(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const KernelCall *call = context;
    call->kernel(call->body, call->first + begin, call->first + end);
}

static void run_on_batches(const BodySolver *body, SoftKernel *kernel, uint32_t begin, uint32_t end, ThreadPool *pool) {
    parallel_for(pool, end - begin, BATCHES_PER_BLOCK, call_kernel, &(KernelCall){body, kernel, begin});
}

static void run_by_color(const BodySolver *body, SoftKernel *kernel, const Coloring *coloring, ThreadPool *pool) {
    uint32_t color = 0;
    for (; pool && color < coloring->color_count; color++)
        run_on_batches(body, kernel, coloring->color_starts[color], coloring->color_starts[color + 1], pool);
    kernel(body, coloring->color_starts[color], coloring->batch_count);
}

static bool uses_bend_batches(const BodySolver *body) {
    return body->bend_modulus > 0 && !body->bending.is_used;
}

static uint32_t count_tether_batches(const BodySolver *body) {
    return body->has_fixed_roots ? (body->mesh->node_count + LANE_COUNT - 1) / LANE_COUNT : 0;
}

void prepare_elasticity(const SoftSolver *solver, BodySolver *body, ThreadPool *pool) {
    const SoftKernels *kernels = solver->kernels;
    update_caches(solver, body);
    compute_accelerations(solver, body);
    run_on_batches(body, kernels->prepare_links, 0, body->link_coloring.batch_count, pool);
    run_on_batches(body, kernels->prepare_volumes, 0, body->volume_coloring.batch_count, pool);
    if (uses_bend_batches(body))
        run_on_batches(body, kernels->prepare_bends, 0, body->bend_coloring.batch_count, pool);
    kernels->prepare_tethers(body, 0, count_tether_batches(body));
}

void solve_elasticity(const SoftSolver *solver, BodySolver *body, ThreadPool *pool) {
    const SoftKernels *kernels = solver->kernels;
    kernels->integrate(body, 0, (body->mesh->node_count + 1) / 2);
    move_fixed_anchors(solver, body);
    if (body->bending.is_used)
        solve_bending_directly(body);
    else if (uses_bend_batches(body) && (solver->step - 1) % body->bend_interval == 0)
        run_by_color(body, kernels->solve_bends, &body->bend_coloring, pool);
    run_by_color(body, body->has_load ? kernels->solve_loaded_links : kernels->solve_links, &body->link_coloring, pool);
    if (body->body->material.stiffness < 1 ||
        solver->step % RIGID_VOLUME_INTERVAL == solver->step_count / 2 % RIGID_VOLUME_INTERVAL)
        run_by_color(body, kernels->solve_volumes, &body->volume_coloring, pool);
    kernels->solve_tethers(body, 0, count_tether_batches(body));
    if (body->mesh->kind == SOFT_ROD)
        solve_rod(solver, body);
}
