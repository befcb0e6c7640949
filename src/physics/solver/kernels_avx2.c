/* The Makefile compiles this file with -mavx2 on x86-64. */
#include "physics/solver/kernels.h"

const SolverKernels AVX2_KERNELS = SOLVER_KERNELS;
