/* Each worker has a queue of consecutive blocks, so that repeated loops find their data in the same core's cache, and
 * steals from the other queues when its own is empty. The owner waits for blocks, never for workers, so a worker that
 * is asleep or not scheduled delays nothing. */
#define _GNU_SOURCE
#include "base/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"

/* A worker sleeps after this long without work. It covers the serial stages of a step, and is far below a frame. */
constexpr int64_t SPIN_NANOSECONDS = 300'000;
constexpr int SPINS_PER_YIELD = 512;
constexpr size_t CACHE_LINE_SIZE = 64;

typedef struct Worker {
    alignas(CACHE_LINE_SIZE) _Atomic uint64_t queue; /* the end block in the high half, the next block in the low */
    ThreadPool *pool;
    pthread_t thread;
} Worker;

struct ThreadPool {
    /* Written by the owner while all queues are empty, and read only after a block has been claimed. */
    RangeTask *task;
    void *context;
    uint32_t count, block_size;
    _Atomic uint32_t generation; /* incremented for each loop */
    atomic_bool stopping;

    alignas(CACHE_LINE_SIZE) _Atomic uint32_t completed_count;

    alignas(CACHE_LINE_SIZE) _Atomic uint32_t sleeping_count;
    uint32_t worker_count, started_count;
    uint32_t active_count; /* workers that have a queue: no more than there are CPUs */
    pthread_mutex_t mutex;
    pthread_cond_t work_available;
    Worker workers[];
};

/* Backs off in iteration `spin` of a busy wait. Returns true if it yielded the CPU. */
static bool pause_cpu(unsigned spin) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    return spin % SPINS_PER_YIELD == SPINS_PER_YIELD - 1 && sched_yield() == 0;
}

static bool claim_block(Worker *victim, uint32_t *block) {
    uint64_t queue = atomic_load_explicit(&victim->queue, memory_order_relaxed);
    while ((uint32_t)queue < queue >> 32) {
        if (atomic_compare_exchange_weak_explicit(&victim->queue, &queue, queue + 1, memory_order_acquire,
                                                  memory_order_relaxed)) {
            *block = (uint32_t)queue;
            return true;
        }
    }
    return false;
}

static void run_blocks(ThreadPool *pool, uint32_t worker) {
    for (uint32_t i = 0; i < pool->active_count; i++) {
        uint32_t block, block_count = 0;
        for (; claim_block(&pool->workers[(worker + i) % pool->active_count], &block); block_count++) {
            uint32_t begin = block * pool->block_size;
            pool->task(pool->context, begin,
                       pool->count - begin < pool->block_size ? pool->count : begin + pool->block_size, worker);
        }
        if (block_count)
            atomic_fetch_add_explicit(&pool->completed_count, block_count, memory_order_release);
    }
}

static void wait_for_generation(ThreadPool *pool, uint32_t last_generation) {
    int64_t deadline = 0;
    for (unsigned spin = 0; atomic_load_explicit(&pool->generation, memory_order_acquire) == last_generation; spin++) {
        if (!pause_cpu(spin))
            continue;
        int64_t now = get_nanoseconds();
        deadline = deadline ? deadline : now + SPIN_NANOSECONDS;
        if (now < deadline)
            continue;
        pthread_mutex_lock(&pool->mutex);
        atomic_fetch_add(&pool->sleeping_count, 1);
        if (atomic_load(&pool->generation) == last_generation)
            pthread_cond_wait(&pool->work_available, &pool->mutex);
        pthread_mutex_unlock(&pool->mutex);
    }
}

static void *run_worker(void *argument) {
    Worker *worker = argument;
    ThreadPool *pool = worker->pool;
    for (;;) {
        uint32_t generation = atomic_load(&pool->generation);
        if (atomic_load(&pool->stopping))
            return nullptr;
        run_blocks(pool, (uint32_t)(worker - pool->workers));
        wait_for_generation(pool, generation);
    }
}

static void advance_generation(ThreadPool *pool) {
    atomic_fetch_add(&pool->generation, 1);
    if (atomic_load(&pool->sleeping_count) == 0)
        return;
    pthread_mutex_lock(&pool->mutex);
    atomic_store(&pool->sleeping_count, 0);
    pthread_cond_broadcast(&pool->work_available);
    pthread_mutex_unlock(&pool->mutex);
}

void thread_pool_run(ThreadPool *pool, uint32_t count, uint32_t block_size, RangeTask *task, void *context) {
    uint64_t block_count = ((uint64_t)count + block_size - 1) / block_size;
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->block_size = block_size;
    atomic_store_explicit(&pool->completed_count, 0, memory_order_relaxed);
    for (uint32_t i = 0; i < pool->active_count; i++) {
        uint64_t begin = block_count * i / pool->active_count, end = block_count * (i + 1) / pool->active_count;
        atomic_store_explicit(&pool->workers[i].queue, end << 32 | begin, memory_order_release);
    }
    advance_generation(pool);
    run_blocks(pool, 0);
    for (unsigned spin = 0; atomic_load_explicit(&pool->completed_count, memory_order_acquire) < block_count; spin++)
        pause_cpu(spin);
}

uint32_t count_available_cpus() {
#ifdef __linux__
    cpu_set_t cpus;
    long count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MAX_WORKER_COUNT;
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count < 1 ? 1 : count > MAX_WORKER_COUNT ? MAX_WORKER_COUNT : (uint32_t)count;
}

/* The threads block all signals, so that the host's handlers run on the host's threads. */
static bool start_threads(ThreadPool *pool) {
    sigset_t all_signals, host_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &host_signals);
    for (; pool->started_count < pool->active_count; pool->started_count++) {
        Worker *worker = &pool->workers[pool->started_count];
        if (pthread_create(&worker->thread, nullptr, run_worker, worker) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &host_signals, nullptr);
    return pool->started_count == pool->active_count;
}

ThreadPool *thread_pool_create(uint32_t worker_count) {
    uint32_t cpu_count = count_available_cpus(), active_count = worker_count < cpu_count ? worker_count : cpu_count;
    ThreadPool *pool = aligned_alloc(CACHE_LINE_SIZE, sizeof(ThreadPool) + active_count * sizeof(Worker));
    if (!pool)
        return nullptr;
    *pool = (ThreadPool){.worker_count = worker_count,
                         .started_count = 1,
                         .active_count = active_count,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .work_available = PTHREAD_COND_INITIALIZER};
    for (uint32_t i = 0; i < active_count; i++)
        pool->workers[i] = (Worker){.pool = pool};
    if (start_threads(pool))
        return pool;
    thread_pool_destroy(pool);
    return nullptr;
}

void thread_pool_destroy(ThreadPool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->stopping, true);
    advance_generation(pool);
    for (uint32_t i = 1; i < pool->started_count; i++)
        pthread_join(pool->workers[i].thread, nullptr);
    pthread_cond_destroy(&pool->work_available);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

uint32_t thread_pool_get_worker_count(const ThreadPool *pool) {
    return pool ? pool->worker_count : 1;
}
