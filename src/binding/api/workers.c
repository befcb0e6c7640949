/* bullet3d.world: worker threads. */
#include "binding/api/workers.h"

#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/state/workspace.h"

static uint32_t read_worker_count(Input input) {
    static const char *const NAMES[] = {"auto", nullptr};
    if (input.type != LUA_TSTRING)
        return (uint32_t)read_integer(input, 1, MAX_WORKER_COUNT);
    read_option(input, NAMES);
    return count_available_cpus();
}

uint32_t read_worker_count_option(Fields *fields) {
    Input input = field(fields, KEY_worker_count);
    return is_given(input) ? read_worker_count(input) : 1;
}

void apply_worker_count(lua_State *L, const World *world, uint32_t worker_count) {
    if (!workspace_set_worker_count(world->workspace, worker_count))
        raise_error(L, "not enough memory or threads for a worker_count of %d", (int)worker_count);
}

static int get_worker_count(lua_State *L) {
    return return_integer(L, check_world(L, 1)->workspace->workers.count);
}

static int set_worker_count(lua_State *L) {
    uint32_t worker_count = read_worker_count(argument(L, 2, "worker_count"));
    apply_worker_count(L, edit_world(L, 1), worker_count);
    return 0;
}

void open_workers(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "get_worker_count", get_worker_count);
    add_method(L, NAMESPACE_WORLD, "set_worker_count", set_worker_count);
}
