#include "physics/state/worker_policy.h"

/* Each period ends with a trial of the other mode, which is compared with as many substeps before it. */
constexpr uint32_t PERIOD = 48;
constexpr uint32_t TRIAL_LENGTH = 3;
constexpr uint32_t TRIAL_START = PERIOD - TRIAL_LENGTH;

/* One thread is not tried if the substep could then take longer than this, which would drop a frame. */
constexpr int64_t MAX_TRIAL_NANOSECONDS = 8'000'000;

/* The other mode must take less than this percentage of the time. */
constexpr int64_t SWITCH_PERCENTAGE = 95;

bool worker_policy_uses_workers(const WorkerPolicy *policy) {
    return policy->prefers_one_thread == (policy->phase >= TRIAL_START);
}

void worker_policy_record(WorkerPolicy *policy, int64_t nanoseconds, uint32_t worker_count) {
    uint32_t phase = policy->phase++;
    if (phase < TRIAL_START - TRIAL_LENGTH)
        return;
    int64_t *shortest = phase < TRIAL_START ? &policy->preferred_nanoseconds : &policy->trial_nanoseconds;
    if (!*shortest || nanoseconds < *shortest)
        *shortest = nanoseconds;
    if (policy->phase == TRIAL_START && !policy->prefers_one_thread &&
        policy->preferred_nanoseconds * worker_count > MAX_TRIAL_NANOSECONDS) {
        *policy = (WorkerPolicy){};
    } else if (policy->phase == PERIOD) {
        bool switches = 100 * policy->trial_nanoseconds < SWITCH_PERCENTAGE * policy->preferred_nanoseconds;
        *policy = (WorkerPolicy){.prefers_one_thread = policy->prefers_one_thread != switches};
    }
}
