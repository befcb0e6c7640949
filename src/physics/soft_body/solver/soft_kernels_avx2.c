/* The Makefile compiles this file with -mavx2 on x86-64. */
#include "physics/soft_body/solver/soft_kernels.h"

const SoftKernels AVX2_SOFT_KERNELS = SOFT_KERNELS;
