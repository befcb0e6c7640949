/* Reports the events that sweeps have found. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_SWEEP_EVENTS_H
#define PHYSICS_SOLVER_CONTINUOUS_SWEEP_EVENTS_H

#include "physics/solver/continuous/swept_body.h"

/* In order of time. Each begin event is recorded in the contact of its slots, so the narrow phase gives the end. */
void report_sweep_events(World *world, const SweptBody *bodies, uint32_t body_count);

#endif
