/* The stages of the solver, which solver.c runs in order. Those that return bool fail only when memory runs out. */
#ifndef PHYSICS_SOLVER_STAGES_H
#define PHYSICS_SOLVER_STAGES_H

#include "physics/solver/solver_data.h"

/* The units of work that one worker takes at a time. */
constexpr uint32_t BODIES_PER_BLOCK = 64;
constexpr uint32_t SOFT_BODIES_PER_BLOCK = 256;
constexpr uint32_t GROUPS_PER_BLOCK = 4;

/* dispatch.c */
void run_kernel(const Solver *solver, SolverKernel *kernel, uint32_t begin, uint32_t end, uint32_t block_size);
void run_on_joints(const Solver *solver, SolverKernel *kernel);
void run_by_color(const Solver *solver, Regime regime, SolverKernel *kernel);

/* soft_step.c */
[[nodiscard]] bool prepare_soft_step(Solver *solver);
void run_soft_step(Solver *solver);

/* bodies.c. The first three are RangeTasks on the Solver, over LIST_AWAKE. */

/* Applies damping, forces and the gyroscopic term, and computes the inverse inertia. */
void prepare_bodies(void *solver, uint32_t begin, uint32_t end, uint32_t worker);

/* Writes the objects' velocities and the workspace's motions, and zeroes `changes`. */
void store_velocities(void *solver, uint32_t begin, uint32_t end, uint32_t worker);

/* Writes the result of position correction to the motions. */
void store_pushes(void *solver, uint32_t begin, uint32_t end, uint32_t worker);

/* Evaluates the gyroscopic term again, for the angular velocity that the solver has reached. */
void update_gyroscopic_term(const Solver *solver, uint32_t body_index);

/* constraint_graph.c: finds the islands, sorts the manifolds into groups by colour, and lists the joints by island. */
[[nodiscard]] bool build_constraint_graph(Solver *solver);

/* restitution.c: sets EdgeMaterial.bounce_speeds. */
[[nodiscard]] bool compute_bounce_speeds(const Solver *solver);

/* joint_solver.c. Each takes a range of joint islands. */
void prepare_joints(const Solver *solver, uint32_t begin, uint32_t end);

/* For the active islands, evaluates the terms that depend on the solution again. */
void update_nonlinear_terms(const Solver *solver, uint32_t begin, uint32_t end);

/* Stores the impulses in the constraints, and turns the rows into those of position correction. */
void store_joints(const Solver *solver, uint32_t begin, uint32_t end);

/* The linear impulse of a joint on its body A, times its mass_scale. */
Vec3 joint_get_linear_impulse(const SolverJoint *joint);

#endif
