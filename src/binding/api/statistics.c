/* bullet3d.world.get_statistics. */
#include <string.h>

#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/state/workspace.h"

static const Key STAGE_KEYS[STAGE_COUNT] = {
    [STAGE_BROAD_PHASE] = KEY_broad_phase, [STAGE_NARROW_PHASE] = KEY_narrow_phase,
    [STAGE_SOLVER] = KEY_solver,           [STAGE_EVENTS] = KEY_events,
    [STAGE_CONTINUOUS] = KEY_continuous,   [STAGE_INTEGRATION] = KEY_integration,
};

static void put_times(lua_State *L, const int64_t nanoseconds[STAGE_COUNT]) {
    int64_t total = 0;
    push_key(L, KEY_times);
    lua_createtable(L, 0, STAGE_COUNT + 1);
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        put_number(L, STAGE_KEYS[stage], (double)nanoseconds[stage] * 1e-9);
        total += nanoseconds[stage];
    }
    put_number(L, KEY_total, (double)total * 1e-9);
    lua_rawset(L, -3);
}

static int get_statistics(lua_State *L) {
    const World *world = check_world(L, 1);
    const struct {
        Key key;
        size_t value;
    } counts[] = {
        {KEY_object_count, world->enabled_count},
        {KEY_awake_count, world->lists[LIST_AWAKE].count},
        {KEY_contact_count, world->contacts.manifold_count},
        {KEY_island_count, world->workspace->island_count},
        {KEY_memory_bytes, world_bytes(world)},
    };
    int64_t nanoseconds[STAGE_COUNT];
    memcpy(nanoseconds, world->workspace->stage_nanoseconds, sizeof nanoseconds);
    lua_createtable(L, 0, 6);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        put_integer(L, counts[i].key, (lua_Integer)counts[i].value);
    put_times(L, nanoseconds);
    return 1;
}

void open_statistics(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "get_statistics", get_statistics);
}
