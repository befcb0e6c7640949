#include "physics/solver/active_set.h"

#include <string.h>

#include "base/vec3.h"

/* Full Newton steps usually find the active set at once, but can cycle. After this many, a line search ensures descent.
 */
constexpr int FULL_STEP_COUNT = 4;
constexpr int MAX_ITERATION_COUNT = 30;
constexpr int MAX_LINE_SEARCH_COUNT = 24;

static double get_unclamped_impulse(const DirectRow *row, double speed) {
    return row->initial_impulse - row->stiffness * (row->residual + speed);
}

static double multiply_row(const DirectRow *row, const BlockVector *vectors) {
    double sum = block_vector_dot(&row->gradients[1], &vectors[row->nodes[1]]);
    return row->nodes[0] == NO_NODE ? sum : sum + block_vector_dot(&row->gradients[0], &vectors[row->nodes[0]]);
}

/* Leaves in `step` the solution for the present states of the rows. */
static void solve_linear_system(const DirectSystem *system) {
    const BlockMatrix *matrix = &system->matrix;
    block_matrix_set_identity(matrix);
    memset(system->step, 0, matrix->node_count * sizeof(BlockVector));
    for (const DirectRow *row = system->rows; row < system->rows + system->row_count; row++) {
        bool is_free = row->state == ROW_IS_FREE;
        double impulse = is_free ? -row->stiffness * row->residual
                                 : (row->state == ROW_AT_LOWER ? row->lower : row->upper) - row->initial_impulse;
        for (int side = row->nodes[0] == NO_NODE; side < 2 && (is_free || impulse != 0); side++) {
            block_vector_add_scaled(&system->step[row->nodes[side]], &row->gradients[side], impulse);
            if (is_free)
                block_add_outer_product(&matrix->blocks[row->nodes[side]], &row->gradients[side], &row->gradients[side],
                                        row->stiffness);
        }
        if (is_free && row->nodes[0] != NO_NODE) {
            int later = matrix->ranks[row->nodes[1]] > matrix->ranks[row->nodes[0]];
            block_add_outer_product(&matrix->blocks[system->edges[row->edge].block], &row->gradients[later],
                                    &row->gradients[!later], row->stiffness);
        }
    }
    block_matrix_factorize(matrix);
    block_matrix_solve(matrix, system->step);
}

static RowState classify_impulse(const DirectRow *row, double impulse) {
    return impulse <= row->lower ? ROW_AT_LOWER : impulse >= row->upper ? ROW_AT_UPPER : ROW_IS_FREE;
}

/* Whether the row's state is right, within the tolerance, where its speed is `speed`. */
static bool keeps_state(const DirectSystem *system, const DirectRow *row, double speed) {
    double impulse = get_unclamped_impulse(row, speed);
    if (row->state == ROW_IS_FREE)
        return fabs(impulse - clamp(impulse, row->lower, row->upper)) * row->inverse_mass <= system->tolerance;
    double excess = row->state == ROW_AT_LOWER ? impulse - row->lower : row->upper - impulse;
    return row->lower == row->upper || excess <= system->tolerance * row->stiffness;
}

/* Turns `step` into the difference from `solution`. Returns whether every row keeps its state at the end of it. */
static bool measure_step(const DirectSystem *system) {
    bool has_converged = true;
    for (DirectRow *row = system->rows; row < system->rows + system->row_count; row++) {
        double speed = multiply_row(row, system->step);
        row->speed_step = speed - row->speed;
        row->impulse = row->state == ROW_IS_FREE    ? clamp(get_unclamped_impulse(row, speed), row->lower, row->upper)
                       : row->state == ROW_AT_LOWER ? row->lower
                                                    : row->upper;
        has_converged = has_converged && keeps_state(system, row, speed);
    }
    for (uint32_t node = 0; node < system->matrix.node_count; node++)
        block_vector_add_scaled(&system->step[node], &system->solution[node], -1);
    return has_converged;
}

/* Finds the minimum of the convex, piecewise quadratic objective along the step, by a bracketed Newton iteration. */
static double search_line(const DirectSystem *system) {
    double base_slope = 0, base_curvature = 0, low = 0, high = 1, fraction = 1;
    for (uint32_t node = 0; node < system->matrix.node_count; node++) {
        base_slope += block_vector_dot(&system->step[node], &system->solution[node]);
        base_curvature += block_vector_dot(&system->step[node], &system->step[node]);
    }
    for (int iteration = 0; iteration < MAX_LINE_SEARCH_COUNT; iteration++) {
        double slope = base_slope + fraction * base_curvature, curvature = base_curvature;
        for (const DirectRow *row = system->rows; row < system->rows + system->row_count; row++) {
            double impulse = get_unclamped_impulse(row, row->speed + fraction * row->speed_step),
                   clamped = clamp(impulse, row->lower, row->upper);
            slope -= row->speed_step * (clamped - row->initial_impulse);
            curvature += clamped == impulse ? row->stiffness * row->speed_step * row->speed_step : 0;
        }
        *(slope > 0 ? &high : &low) = fraction;
        double next = fraction - slope / curvature;
        if (low == 1 || fabs(next - fraction) <= 1e-12 * fraction)
            break;
        fraction = next > low && next < high ? next : (low + high) / 2;
    }
    return fraction;
}

/* After a full step, a row that would jump from one bound to the other is freed instead. */
static void take_step(const DirectSystem *system, double fraction, bool is_full_step) {
    for (uint32_t node = 0; node < system->matrix.node_count; node++)
        block_vector_add_scaled(&system->solution[node], &system->step[node], fraction);
    for (DirectRow *row = system->rows; row < system->rows + system->row_count; row++) {
        row->speed += fraction * row->speed_step;
        if (is_full_step && keeps_state(system, row, row->speed))
            continue;
        RowState state = classify_impulse(row, get_unclamped_impulse(row, row->speed));
        bool jumps = row->state != ROW_IS_FREE && state != row->state && row->lower < row->upper;
        row->state = is_full_step && jumps ? ROW_IS_FREE : state;
    }
}

bool solve_direct_system(const DirectSystem *system) {
    memset(system->solution, 0, system->matrix.node_count * sizeof(BlockVector));
    for (DirectRow *row = system->rows; row < system->rows + system->row_count; row++) {
        row->speed = 0;
        row->state = classify_impulse(row, row->initial_impulse);
        bool is_leaving =
            row->state == ROW_AT_LOWER ? row->residual < -system->tolerance : row->residual > system->tolerance;
        row->state = is_leaving && row->lower < row->upper ? ROW_IS_FREE : row->state;
    }
    for (int iteration = 1; iteration <= MAX_ITERATION_COUNT; iteration++) {
        solve_linear_system(system);
        bool has_converged = measure_step(system);
        take_step(system, has_converged || iteration <= FULL_STEP_COUNT ? 1 : search_line(system),
                  iteration < FULL_STEP_COUNT);
        if (has_converged)
            return true;
    }
    return false;
}
