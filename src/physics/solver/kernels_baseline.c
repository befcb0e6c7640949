#include "physics/solver/kernels.h"

const SolverKernels BASELINE_KERNELS = SOLVER_KERNELS;
