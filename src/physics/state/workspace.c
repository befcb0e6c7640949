#include "physics/state/workspace.h"

static void resize_workers(Workspace *workspace, uint32_t worker_count) {
    while (workspace->workers.count < worker_count)
        array_append(&workspace->workers, (WorkerScratch){});
    while (workspace->workers.count > worker_count) {
        WorkerScratch *scratch = &workspace->workers.items[--workspace->workers.count];
        arena_free(&scratch->arena);
        array_free(&scratch->manifolds);
        array_free(&scratch->items);
        array_free(&scratch->neighbours);
        array_free(&scratch->stamps);
    }
}

bool workspace_set_worker_count(Workspace *workspace, uint32_t worker_count) {
    if (worker_count == workspace->workers.count)
        return true;
    if (!array_reserve(&workspace->workers, worker_count))
        return false;
    ThreadPool *thread_pool = worker_count > 1 ? thread_pool_create(worker_count) : nullptr;
    if (worker_count > 1 && !thread_pool)
        return false;
    thread_pool_destroy(workspace->thread_pool);
    workspace->thread_pool = thread_pool;
    workspace->worker_policy = (WorkerPolicy){};
    resize_workers(workspace, worker_count);
    return true;
}

Workspace *workspace_create() {
    Workspace *workspace = calloc(1, sizeof *workspace);
    if (workspace && workspace_set_worker_count(workspace, 1))
        return workspace;
    free(workspace);
    return nullptr;
}

void workspace_destroy(Workspace *workspace) {
    if (!workspace)
        return;
    thread_pool_destroy(workspace->thread_pool);
    resize_workers(workspace, 0);
    array_free(&workspace->workers);
    arena_free(&workspace->arena);
    array_free(&workspace->indices);
    array_free(&workspace->items);
    array_free(&workspace->updates);
    array_free(&workspace->uncolored_contacts);
    array_free(&workspace->event_candidates);
    array_free(&workspace->saved_factors);
    array_free(&workspace->wheels);
    array_free(&workspace->broken_joints);
    array_free(&workspace->moved_objects);
    free(workspace);
}
