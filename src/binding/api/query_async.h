/* The queue of asynchronous casts: WORLD_CASTS, an array of requests, or nil. */
#ifndef BINDING_API_QUERY_ASYNC_H
#define BINDING_API_QUERY_ASYNC_H

#include "binding/api/query.h"

/* A userdata that does not change once it is submitted, so snapshots share it. */
typedef struct CastRequest {
    Cast cast;
    Shape shape;
    QueryFilter filter;
    uint32_t max_results;
    uint64_t ignored[];
} CastRequest;

/* Its user values: a function, a handle that retains the shape's geometry, and a userdata of Hit. */
enum { REQUEST_CALLBACK = 1, REQUEST_GEOMETRY, REQUEST_HITS, REQUEST_VALUE_COUNT = REQUEST_HITS };

/* Pushes a table that can become the queue, and a request that lacks only its cast. Runs scripts. */
CastRequest *push_cast_request(lua_State *L, int callback, const QueryFilter *filter, uint32_t max_results);

/* Queues what push_cast_request left on top of the stack, in the world at 1. */
void submit_cast_request(lua_State *L);

#endif
