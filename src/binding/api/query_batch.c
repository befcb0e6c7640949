/* cast_rays and cast_shapes: many casts in one call, with flat arrays for input and output. */
#include "binding/api/query.h"
#include "binding/runtime/flat_array.h"
#include "binding/runtime/registry.h"
#include "physics/state/workspace.h"

constexpr uint32_t NUMBERS_PER_CAST = 6;

typedef struct BatchInput {
    Input list;
    const char *noun; /* for errors: "ray" or "cast" */
    FilterInput filter;
    int out, buffer;  /* stack indices */
    BatchCast *casts; /* followed in the buffer by a fraction for each, and then a normal for each */
    uint32_t count;
} BatchInput;

/* Reads the list at `list.index`, less its numbers, and the filter and `out` that follow it. Runs scripts. */
static void read_batch_arguments(Input list, const char *noun, const char *start_name, BatchInput *input) {
    lua_State *L = list.L;
    uint32_t length = read_length(list, MAX_ELEMENTS, "numbers");
    if (length % NUMBERS_PER_CAST != 0)
        raise_input(list, "must hold six numbers for each %s (%s, translation), got %u numbers", noun, start_name,
                    length);
    *input = (BatchInput){.list = list, .noun = noun, .out = list.index + 2, .count = length / NUMBERS_PER_CAST};
    read_query_filter(L, list.index + 1, REJECT_UNKNOWN, &input->filter);
    prepare_out(L, input->out, 0, 3);
    input->casts = borrow_batch_buffer(L, input->count, sizeof(BatchCast) + sizeof(double) + sizeof(Vec3));
    input->buffer = lua_gettop(L);
}

/* Runs no script. */
static void read_paths(const BatchInput *input, const World *world) {
    const Input *list = &input->list;
    luaL_checkstack(list->L, LUA_MINSTACK, nullptr);
    for (uint32_t i = 0; i < input->count; i++) {
        Ray *path = &input->casts[i].path;
        path->origin = project_linear(world, push_flat_vector(list, NUMBERS_PER_CAST * i, MAX_COORDINATE));
        path->translation = project_linear(world, push_flat_vector(list, NUMBERS_PER_CAST * i + 3, MAX_QUERY_DISTANCE));
        lua_pop(list->L, (int)NUMBERS_PER_CAST);
        if (translation_is_zero(path->translation))
            raise_input(*list, "has no length in %s %u: a translation must not be zero", input->noun, i + 1);
    }
}

static int return_batch_hits(lua_State *L, const World *world, const BatchInput *input) {
    uint32_t count = input->count;
    HandleCache cache = open_handle_cache(L, world);
    int shapes = push_out_array(L, input->out, KEY_shape, count);
    int fractions = push_out_array(L, input->out, KEY_fraction, count);
    int normals = push_out_array(L, input->out, KEY_normal, 3 * count);
    double *packed_fractions = (double *)(input->casts + count);
    Vec3 *packed_normals = (Vec3 *)(packed_fractions + count);
    for (lua_Integer i = 0; i < count; i++) {
        const BatchHit *hit = &input->casts[i].hit;
        if (hit->slot.index != 0)
            push_cached_handle(L, &cache, ENTITY_SLOT, hit->slot);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, shapes, i + 1);
        packed_fractions[i] = hit->fraction;
        packed_normals[i] = hit->normal;
    }
    set_array_numbers(L, fractions, packed_fractions, count);
    set_array_numbers(L, normals, (const double *)packed_normals, (size_t)3 * count);
    finish_out_array(L, input->out, KEY_shape, shapes, count);
    finish_out_array(L, input->out, KEY_fraction, fractions, count);
    finish_out_array(L, input->out, KEY_normal, normals, 3 * (lua_Integer)count);
    return_batch_buffer(L, input->buffer);
    lua_pushvalue(L, input->out);
    return 1;
}

static void run_batch(const World *world, const Cast *prototype, const BatchInput *input) {
    query_cast_batch(world, world->workspace->thread_pool, prototype, &input->filter.filter, input->casts,
                     input->count);
}

static int cast_rays(lua_State *L) {
    pad_arguments(L);
    BatchInput input;
    read_batch_arguments(argument(L, 2, "rays"), "ray", "origin", &input);
    const World *world = check_query_world(L);
    read_paths(&input, world);
    run_batch(world, &(Cast){}, &input);
    return return_batch_hits(L, world, &input);
}

static int cast_shapes(lua_State *L) {
    pad_arguments(L);
    QueryShape query;
    read_query_shape(L, REJECT_UNKNOWN, &query);
    query.pose.p = vec3_zero();
    BatchInput input;
    read_batch_arguments(argument(L, 3, "casts"), "cast", "position", &input);
    const World *world = check_query_world(L);
    read_paths(&input, world);
    open_query_shape(L, world, false, &query);
    run_batch(world, &(Cast){.shape = &query.shape, .rotation_vector = query.rotation_vector}, &input);
    close_query_shape(&query);
    return return_batch_hits(L, world, &input);
}

void open_batch_queries(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "cast_rays", cast_rays);
    add_method(L, NAMESPACE_WORLD, "cast_shapes", cast_shapes);
}
