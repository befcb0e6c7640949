/* Preloaded into Lua beside ASan, so that the programs that a spec starts do not inherit ASan and its leak checks. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>

[[gnu::constructor]] static void unset_preload() {
    unsetenv("LD_PRELOAD");
}
