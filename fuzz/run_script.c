/* The libFuzzer target for readers that need Lua: it passes each input to the function that FUZZ_SCRIPT returns, and
 * reports the executed lines of Lua as coverage too. Run it from the root of the checkout. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef FUZZ_SCRIPT
#define FUZZ_SCRIPT "fuzz/check_scene.lua"
#endif

int luaopen_bullet3d_core(lua_State *L);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

[[gnu::section("__libfuzzer_extra_counters")]] static uint8_t line_counters[1 << 16];

static void count_line(lua_State *L, lua_Debug *activation) {
    lua_getinfo(L, "S", activation);
    line_counters[(activation->srclen * 1021 + (size_t)activation->currentline) % sizeof line_counters] = 1;
}

static void check_status(lua_State *L, int status) {
    if (status == LUA_OK)
        return;
    (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}

/* Leaves the function of FUZZ_SCRIPT at stack index 1. */
static lua_State *create_state() {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "bullet3d.core", luaopen_bullet3d_core, false);
    lua_settop(L, 0);
    check_status(L, luaL_dofile(L, FUZZ_SCRIPT));
    lua_sethook(L, count_line, LUA_MASKLINE, 0);
    return L;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    if (!L)
        L = create_state();
    lua_pushvalue(L, 1);
    lua_pushlstring(L, (const char *)data, size);
    check_status(L, lua_pcall(L, 1, 0, 0));
    return 0;
}
