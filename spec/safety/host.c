/*
 * Embeds Lua to test what a script alone cannot. Run it from the root of the checkout, as make/safety.mk does.
 *
 *   host allocations   makes each allocation fail in turn, Lua's and then the module's own
 *   host threads       runs Lua states on four threads, and compares their results with one that ran alone
 */
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "binding/runtime/lua_compat.h"

enum { THREAD_COUNT = 4, UNLIMITED = -1 };

/* Debian's LuaJIT crashes by itself if an allocation fails while it opens the FFI, or in a compiled trace. */
static const char PRELUDE[] = "if require('bullet3d.compat').is_luajit then jit.off() end";

typedef struct Run {
    const char *script;
    lua_Integer steps;
    lua_Integer allowed; /* allocations that may yet succeed */
    bool failed;         /* an allocation has */
    bool succeeded;
    char result[32768];
} Run;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    Run *run = context;
    if (size == 0) {
        free(block);
        return nullptr;
    }
    bool grows = !block || size > old_size;
    if (grows && run->allowed == 0) {
        run->failed = true;
        return nullptr;
    }
    if (grows && run->allowed > 0)
        run->allowed--;
    return realloc(block, size);
}

/* The module's own allocations, which reach the functions below where it has been linked with --wrap. */
static struct {
    lua_Integer allowed;
    bool recovers; /* after one failure */
    bool failed;
} native = {.allowed = UNLIMITED};

static bool consume_native_allocation() {
    if (native.allowed != 0) {
        native.allowed -= native.allowed > 0;
        return true;
    }
    native.allowed = native.recovers ? UNLIMITED : 0;
    native.failed = true;
    return false;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chooses these names
void *__wrap_malloc(size_t size) {
    return consume_native_allocation() ? malloc(size) : nullptr;
}

void *__wrap_calloc(size_t count, size_t size) {
    return consume_native_allocation() ? calloc(count, size) : nullptr;
}

void *__wrap_realloc(void *block, size_t size) {
    return consume_native_allocation() ? realloc(block, size) : nullptr;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

/* Takes a count and the allocator that fails after it, or nothing to end all failures. Returns whether any has happened
 * since it was last called. */
static int fail_after(lua_State *L) {
    enum { LUA, NATIVE, NATIVE_ONCE };
    static const char *const ALLOCATORS[] = {"lua", "native", "native once", nullptr};
    lua_Integer allowed = luaL_optinteger(L, 1, UNLIMITED);
    int allocator = luaL_checkoption(L, 2, "lua", ALLOCATORS);
    void *context;
    lua_getallocf(L, &context);
    Run *run = context;
    lua_pushboolean(L, run->failed || native.failed);
    run->allowed = allocator == LUA ? allowed : UNLIMITED;
    native.allowed = allocator == LUA ? UNLIMITED : allowed;
    native.recovers = allocator == NATIVE_ONCE;
    run->failed = native.failed = false;
    return 1;
}

/* The script gets fail_after and the number of steps. The limit applies from its start until the state has closed. */
static void *run_script(void *context) {
    Run *run = context;
    lua_Integer allowed = run->allowed;
    run->allowed = UNLIMITED;
    lua_State *L = create_lua_state(allocate, run);
    luaL_openlibs(L);
    run->succeeded = !luaL_dostring(L, PRELUDE) && luaL_loadfile(L, run->script) == LUA_OK;
    if (run->succeeded) {
        lua_pushcfunction(L, fail_after);
        lua_pushinteger(L, run->steps);
        run->allowed = allowed;
        run->succeeded = lua_pcall(L, 2, 1, 0) == LUA_OK;
    }
    (void)snprintf(run->result, sizeof run->result, "%s", lua_tostring(L, -1));
    lua_close(L);
    return nullptr;
}

static bool report(const Run *run, bool passed) {
    if (!passed)
        (void)fprintf(stderr, "%s: %s\n", run->script, run->result);
    return passed;
}

static bool test_allocations() {
    Run calls = {.script = "spec/safety/allocations.lua", .allowed = UNLIMITED};
    run_script(&calls);
    if (!report(&calls, calls.succeeded))
        return false;
    puts(calls.result);
    for (lua_Integer allowed = 0;; allowed++) {
        Run game = {.script = "spec/safety/mixed_scene.lua", .steps = 4, .allowed = allowed};
        run_script(&game);
        if (game.succeeded)
            return printf("survived " LUA_INTEGER_FMT " states that ran out of memory\n", allowed) > 0;
        if (!report(&game, strstr(game.result, "not enough memory") != nullptr))
            return false;
    }
}

static bool test_threads() {
    Run alone = {.script = "spec/safety/mixed_scene.lua", .steps = 240, .allowed = UNLIMITED}, runs[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        runs[i] = alone;
        if (pthread_create(&threads[i], nullptr, run_script, &runs[i]) != 0)
            abort();
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
    run_script(&alone);
    for (int i = 0; i < THREAD_COUNT; i++)
        if (!report(&runs[i], runs[i].succeeded && strcmp(runs[i].result, alone.result) == 0))
            return false;
    return printf("%d threads agree with a serial run\n", THREAD_COUNT) > 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "allocations") == 0)
        return !test_allocations();
    if (argc == 2 && strcmp(argv[1], "threads") == 0) {
        /* TSan cannot see the dynamic loader's own lock, so one state keeps the module loaded throughout. */
        lua_State *module_owner = luaL_newstate();
        luaL_openlibs(module_owner);
        bool passed = !luaL_dostring(module_owner, "require 'bullet3d'") && test_threads();
        lua_close(module_owner);
        return !passed;
    }
    (void)fputs("usage: host allocations | host threads\n", stderr);
    return 2;
}
