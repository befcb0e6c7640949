/* Worker threads for parallel loops. One thread, the owner, creates the pool, starts each loop and takes part in it. */
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

#include <stdint.h>

constexpr uint32_t MAX_WORKER_COUNT = 64;

typedef struct ThreadPool ThreadPool;

/* Processes the indices from `begin` up to `end`. `worker` is below the pool's worker count, and no two calls that run
 * at the same time have the same one. Results must not depend on `worker` or on how the range was divided. */
typedef void RangeTask(void *context, uint32_t begin, uint32_t end, uint32_t worker);

/* `worker_count`, from 2 to MAX_WORKER_COUNT, includes the owner. nullptr if memory or a thread is unavailable. */
[[nodiscard]] ThreadPool *thread_pool_create(uint32_t worker_count);

/* Joins the threads. nullptr is ignored. */
void thread_pool_destroy(ThreadPool *pool);

/* 1 for nullptr. */
uint32_t thread_pool_get_worker_count(const ThreadPool *pool);

/* The number of CPUs that this process may run on, at most MAX_WORKER_COUNT. */
uint32_t count_available_cpus();

/* The slow path of parallel_for. */
void thread_pool_run(ThreadPool *pool, uint32_t count, uint32_t block_size, RangeTask *task, void *context);

/* Calls `task` on the indices below `count`, in blocks of `block_size`, and returns when all are done. `pool` may be
 * nullptr. A block should take a few microseconds. A task must not start another parallel loop. */
static inline void parallel_for(ThreadPool *pool, uint32_t count, uint32_t block_size, RangeTask *task, void *context) {
    if (pool && count >= 2 * block_size)
        thread_pool_run(pool, count, block_size, task, context);
    else if (count)
        task(context, 0, count, 0);
}

#endif
