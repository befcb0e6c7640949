/* Decides whether a substep uses the worker threads. Where cores exchange data slowly, as across the dies of a CPU, a
 * short substep is faster on one core. Results do not depend on the choice, so it is made from measured times. */
#ifndef PHYSICS_STATE_WORKER_POLICY_H
#define PHYSICS_STATE_WORKER_POLICY_H

#include <stdint.h>

/* All zeros prefer the workers. */
typedef struct WorkerPolicy {
    bool prefers_one_thread;
    uint32_t phase; /* substeps since the start of the period */

    /* The shortest of the last substeps in the preferred mode, and of those of the trial. */
    int64_t preferred_nanoseconds, trial_nanoseconds;
} WorkerPolicy;

bool worker_policy_uses_workers(const WorkerPolicy *policy);

/* Records a substep that ran as `worker_policy_uses_workers` said. */
void worker_policy_record(WorkerPolicy *policy, int64_t nanoseconds, uint32_t worker_count);

#endif
