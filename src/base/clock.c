#define _POSIX_C_SOURCE 200809L
#include "base/clock.h"

#include <time.h>

int64_t get_nanoseconds() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1'000'000'000 + now.tv_nsec;
}
