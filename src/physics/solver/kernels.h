/* The text of the SIMD kernels, which kernels_baseline.c and kernels_avx2.c each compile for their instruction set. */
#ifndef PHYSICS_SOLVER_KERNELS_H
#define PHYSICS_SOLVER_KERNELS_H

#include "physics/solver/contact_prepare_kernel.h"
#include "physics/solver/joint_kernel.h"
#include "physics/solver/soft_step_kernel.h"

#define SOLVER_KERNELS                                                                                                 \
    {prepare_contacts, warm_start_contacts, solve_contacts,  store_contacts,    push_contacts,                         \
     relax_contacts,   accelerate_bodies,   displace_bodies, warm_start_joints, solve_joints}

#endif
