/* Runs kernels on the workers. */
#include "physics/solver/stages.h"

constexpr uint32_t JOINTS_PER_BLOCK = 32;

typedef struct KernelCall {
    const Solver *solver;
    SolverKernel *kernel;
    uint32_t first;
} KernelCall;

static void call_kernel(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const KernelCall *call = context;
    call->kernel(call->solver, call->first + begin, call->first + end);
}

void run_kernel(const Solver *solver, SolverKernel *kernel, uint32_t begin, uint32_t end, uint32_t block_size) {
    parallel_for(solver->world->workspace->thread_pool, end - begin, block_size, call_kernel,
                 &(KernelCall){solver, kernel, begin});
}

void run_on_joints(const Solver *solver, SolverKernel *kernel) {
    if (solver->joint_count)
        run_kernel(solver, kernel, 0, solver->joint_island_count,
                   1 + (uint32_t)((uint64_t)JOINTS_PER_BLOCK * solver->joint_island_count / solver->joint_count));
}

/* The overflow groups come first, so that the last colours, which are those of static contacts, are solved last. */
void run_by_color(const Solver *solver, Regime regime, SolverKernel *kernel) {
    const GroupLayout *layout = &solver->layouts[regime];
    const uint32_t *starts = layout->color_starts;
    if (starts[layout->color_count] < layout->end)
        kernel(solver, starts[layout->color_count], layout->end);
    if (!solver->world->workspace->thread_pool) {
        kernel(solver, starts[0], starts[layout->color_count]);
        return;
    }
    for (uint32_t color = 0; color < layout->color_count; color++)
        run_kernel(solver, kernel, starts[color], starts[color + 1], GROUPS_PER_BLOCK);
}
