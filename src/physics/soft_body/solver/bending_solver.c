/* Implicit bending. The stiffness that one pass of XPBD can reach falls with the fourth power of the mesh resolution.
 * The bending energy is quadratic in the positions, so its matrix is constant and is factorized once instead. */
#include <string.h>

#include "physics/soft_body/solver/soft_solver.h"

/* The mean gain up to which one pass is accurate. */
constexpr double MAX_ITERATIVE_GAIN = 0.3;

/* The gain is limited to this, to keep the matrix well conditioned. */
constexpr double MAX_DIRECT_GAIN = 1e11;

/* The factor may have this many values, plus MAX_VALUES_PER_NODE for each node. */
constexpr size_t MAX_FACTOR_SIZE = 250000;
constexpr size_t MAX_VALUES_PER_NODE = 8;

constexpr uint32_t NO_RANK = UINT32_MAX;

static double get_mean_node_mass(const BodySolver *body) {
    return body->body->material.mass / body->mesh->node_count;
}

static double sum_squared_weights(const SoftBend *bend) {
    const double *w = bend->weights;
    return w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3];
}

static double get_bend_stiffness(const BodySolver *body, const SoftBend *bend, double max_stiffness) {
    return min_double(body->bend_modulus * bend->shape_factor, max_stiffness);
}

static double get_max_stiffness(const BodySolver *body) {
    return MAX_DIRECT_GAIN * get_mean_node_mass(body) * body->mesh->mean_link_length * body->mesh->mean_link_length;
}

double compute_mean_bend_gain(const BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    double sum = 0;
    for (uint32_t i = 0; i < mesh->bends.count; i++)
        sum += mesh->bends.items[i].shape_factor * sum_squared_weights(&mesh->bends.items[i]) / mesh->bends.count;
    return sum * body->bend_modulus / get_mean_node_mass(body);
}

/* Cuthill-McKee: orders the nodes breadth first, from `start` and then from each node that is still unvisited. */
static void order_nodes(const SoftMesh *mesh, const BendingFactor *factor, uint32_t start) {
    memset(factor->ranks, 0xff, mesh->node_count * sizeof *factor->ranks);
    for (uint32_t next = 0, count = 0; next < mesh->node_count; next++) {
        if (next == count) {
            while (factor->ranks[start] != NO_RANK)
                start = (start + 1) % mesh->node_count;
            factor->ranks[start] = count;
            factor->order[count++] = start;
        }
        uint32_t node = factor->order[next];
        for (uint32_t i = mesh->link_starts[node]; i < mesh->link_starts[node + 1]; i++) {
            uint32_t neighbour = link_get_other_node(&mesh->links.items[mesh->node_links[i]], node);
            if (factor->ranks[neighbour] == NO_RANK) {
                factor->ranks[neighbour] = count;
                factor->order[count++] = neighbour;
            }
        }
    }
}

/* Returns the number of values. */
static size_t compute_skyline(const SoftMesh *mesh, const BendingFactor *factor) {
    order_nodes(mesh, factor, 0);
    order_nodes(mesh, factor, factor->order[mesh->node_count - 1]);
    for (uint32_t row = 0; row < mesh->node_count; row++)
        factor->first_columns[row] = row;
    for (uint32_t i = 0; i < mesh->bends.count; i++) {
        for (int k = 0; k < 16; k++) {
            const uint32_t *nodes = mesh->bends.items[i].nodes;
            uint32_t *first = &factor->first_columns[factor->ranks[nodes[k / 4]]], column = factor->ranks[nodes[k % 4]];
            *first = column < *first ? column : *first;
        }
    }
    for (uint32_t row = 0; row < mesh->node_count; row++)
        factor->row_starts[row + 1] = factor->row_starts[row] + row - factor->first_columns[row] + 1;
    return factor->row_starts[mesh->node_count];
}

/* Indexed by column. A row starts at or after its first column, so the pointer stays inside `values`. */
static double *get_row(const BendingFactor *factor, uint32_t row) {
    return factor->values.items + (factor->row_starts[row] - factor->first_columns[row]);
}

static void assemble_matrix(const BodySolver *body) {
    const BendingFactor *factor = &body->bending;
    const SoftMesh *mesh = body->mesh;
    double max_stiffness = get_max_stiffness(body);
    memset(factor->values.items, 0, factor->row_starts[mesh->node_count] * sizeof(double));
    for (const SoftBend *bend = mesh->bends.items; bend < mesh->bends.items + mesh->bends.count; bend++) {
        for (int k = 0; k < 16; k++) {
            uint32_t a = bend->nodes[k / 4], b = bend->nodes[k % 4];
            if (factor->ranks[b] <= factor->ranks[a] && body->modes[a] != NODE_FIXED && body->modes[b] != NODE_FIXED)
                get_row(factor, factor->ranks[a])[factor->ranks[b]] +=
                    get_bend_stiffness(body, bend, max_stiffness) * bend->weights[k / 4] * bend->weights[k % 4];
        }
    }
}

/* Adds the masses to the diagonal on the way. A fixed node gets an inverse pivot of 0. */
static void factorize_matrix(const BodySolver *body) {
    const BendingFactor *factor = &body->bending;
    for (uint32_t i = 0; i < body->mesh->node_count; i++) {
        double *row = get_row(factor, i), remainder = row[i];
        uint32_t first = factor->first_columns[i];
        for (uint32_t j = first; j < i; j++) {
            const double *other = get_row(factor, j);
            double value = row[j];
            for (uint32_t k = first > factor->first_columns[j] ? first : factor->first_columns[j]; k < j; k++)
                value -= row[k] * other[k];
            row[j] = value;
        }
        for (uint32_t j = first; j < i; j++) {
            double scaled = row[j] * get_row(factor, j)[j];
            remainder -= row[j] * scaled;
            row[j] = scaled;
        }
        double inverse_mass = body->inverse_masses[factor->order[i]];
        row[i] = inverse_mass / (1 + max_double(remainder, 0) * inverse_mass);
    }
}

void factorize_bending(BodySolver *body) {
    BendingFactor *factor = &body->bending;
    factor->is_used = false;
    if (compute_mean_bend_gain(body) <= MAX_ITERATIVE_GAIN)
        return;
    size_t size = compute_skyline(body->mesh, factor);
    if (size > MAX_FACTOR_SIZE + MAX_VALUES_PER_NODE * body->mesh->node_count)
        return;
    if (!array_reserve(&factor->values, size)) {
        body->out_of_memory = true;
        return;
    }
    assemble_matrix(body);
    factorize_matrix(body);
    factor->is_used = true;
}

/* Fills `residuals`, by row, with the bending impulses at the current positions. */
static void compute_impulses(const BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    double max_stiffness = get_max_stiffness(body);
    for (uint32_t node = 0; node < mesh->node_count; node++) {
        body->vectors[node] = get_node_position(body, node);
        body->residuals[node] = vec3_zero();
    }
    for (const SoftBend *bend = mesh->bends.items; bend < mesh->bends.items + mesh->bends.count; bend++) {
        Vec3 error = bend_compute_vector(bend, body->vectors);
        if (bend->angle > 0)
            error = vec3_add_scaled(error, vec3_normalize_or(error, vec3_zero()), -bend->angle);
        Vec3 impulse = vec3_scale(error, -get_bend_stiffness(body, bend, max_stiffness));
        for (int k = 0; k < 4; k++) {
            Vec3 *residual = &body->residuals[body->bending.ranks[bend->nodes[k]]];
            *residual = vec3_add_scaled(*residual, impulse, bend->weights[k]);
        }
    }
}

void solve_bending_directly(const BodySolver *body) {
    const BendingFactor *factor = &body->bending;
    uint32_t count = body->mesh->node_count;
    Vec3 *x = body->residuals;
    compute_impulses(body);
    for (uint32_t i = 0; i < count; i++) {
        const double *row = get_row(factor, i);
        Vec3 value = x[i];
        for (uint32_t j = factor->first_columns[i]; j < i; j++)
            value = vec3_add_scaled(value, x[j], -row[j]);
        x[i] = value;
    }
    for (uint32_t i = 0; i < count; i++)
        x[i] = vec3_scale(x[i], get_row(factor, i)[i]);
    for (uint32_t i = count; i-- > 0;) {
        const double *row = get_row(factor, i);
        Vec3 value = x[i];
        for (uint32_t j = factor->first_columns[i]; j < i; j++)
            x[j] = vec3_add_scaled(x[j], value, -row[j]);
        move_node(body, factor->order[i], value);
    }
}
