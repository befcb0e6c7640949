/* Moves one body through its substep, from impact to impact. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_BODY_SWEEP_H
#define PHYSICS_SOLVER_CONTINUOUS_BODY_SWEEP_H

#include "physics/solver/continuous/swept_body.h"

/* Sets the results in `body` from its `object`. Writes nothing else but `scratch`. Unless `can_call_back`, a sweep
 * that meets a slot with a callback only sets `needs_callbacks`. A kinematic body is swept against triggers alone. */
void sweep_body(SweptBody *body, WorkerScratch *scratch, bool can_call_back);

/* Whether the solver acts on a contact of the pair at `edge`, and the object at its other end is dynamic. */
bool is_touching_dynamic_body(const World *world, uint32_t edge);

#endif
