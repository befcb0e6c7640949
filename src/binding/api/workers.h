/* The `worker_count` option of the functions that create a world. */
#ifndef BINDING_API_WORKERS_H
#define BINDING_API_WORKERS_H

#include "binding/runtime/input.h"

/* An integer or "auto". 1 if it is absent. */
uint32_t read_worker_count_option(Fields *fields);

/* Raises, and changes nothing, if the threads cannot be started. */
void apply_worker_count(lua_State *L, const World *world, uint32_t worker_count);

#endif
