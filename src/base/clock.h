/* The monotonic clock. No simulation result may depend on it. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>

int64_t get_nanoseconds();

#endif
