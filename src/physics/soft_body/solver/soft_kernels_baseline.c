#include "physics/soft_body/solver/soft_kernels.h"

const SoftKernels BASELINE_SOFT_KERNELS = SOFT_KERNELS;
