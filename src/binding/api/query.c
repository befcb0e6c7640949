/* The world's overlaps, casts and contact tests. */
#include "binding/api/query.h"

#include <string.h>

#include "binding/runtime/registry.h"

static int allocate_block(lua_State *L) {
    lua_newuserdatauv(L, (size_t)lua_tointeger(L, 1), 0);
    return 1;
}

const void *take_query_results(lua_State *L, QueryResults *results, uint32_t *count) {
    *count = results->count;
    if (results->out_of_memory) {
        query_results_free(results);
        raise_error(L, "not enough memory");
    }
    if (!query_results_are_on_heap(results))
        return results->items;
    size_t size = results->item_size * results->count;
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_NEW_BLOCK);
    lua_pushinteger(L, (lua_Integer)size);
    void *block = lua_pcall(L, 1, 1, 0) == LUA_OK ? lua_touserdata(L, -1) : nullptr;
    if (block)
        memcpy(block, results->items, size);
    query_results_free(results);
    if (!block)
        lua_error(L);
    return block;
}

/* Overlaps */

static int return_overlaps(lua_State *L, const World *world, QueryResults *results, EntityKind kind) {
    HandleCache cache = open_handle_cache(L, world);
    uint32_t count;
    const SlotReference *overlaps = take_query_results(L, results, &count);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_cached_handle(L, &cache, kind, kind == ENTITY_SLOT ? overlaps[i].slot : overlaps[i].object);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static Aabb read_aabb(Input input) {
    Fields fields;
    open_loose_fields(&fields, input);
    Aabb box;
    box.lower = read_vector(field(&fields, KEY_lower), MAX_QUERY_DISTANCE);
    box.upper = read_vector(field(&fields, KEY_upper), MAX_QUERY_DISTANCE);
    for (int axis = 0; axis < 3; axis++) {
        double lower = vec3_component(box.lower, axis), upper = vec3_component(box.upper, axis);
        if (lower > upper)
            raise_input(input, "must not have lower above upper, got %g above %g in %c", lower, upper, 'x' + axis);
    }
    return box;
}

static int overlap_aabb(lua_State *L) {
    uint32_t max_results = read_max_results(L, 4);
    Aabb box = read_aabb(argument(L, 2, "aabb"));
    FilterInput input;
    read_query_filter(L, 3, IGNORE_UNKNOWN, &input);
    const World *world = check_query_world(L);
    box = aabb(project_linear(world, box.lower), project_linear(world, box.upper));
    QueryResults results;
    query_overlap_aabb(world, box, &(OverlapQuery){&input.filter, max_results, false}, &results);
    return return_overlaps(L, world, &results, ENTITY_OBJECT);
}

static int overlap_point(lua_State *L) {
    uint32_t max_results = read_max_results(L, 4);
    Vec3 point = read_vector(argument(L, 2, "point"), MAX_COORDINATE);
    FilterInput input;
    read_query_filter(L, 3, IGNORE_UNKNOWN, &input);
    const World *world = check_query_world(L);
    QueryResults results;
    query_overlap_point(world, project_linear(world, point), &(OverlapQuery){&input.filter, max_results, false},
                        &results);
    return return_overlaps(L, world, &results, ENTITY_OBJECT);
}

static int overlap_with_shape(lua_State *L, Strictness strictness, EntityKind kind) {
    uint32_t max_results = read_max_results(L, 4);
    QueryShape query;
    read_query_shape(L, strictness, &query);
    FilterInput input;
    read_query_filter(L, 3, strictness, &input);
    const World *world = check_query_world(L);
    QueryResults results;
    open_query_shape(L, world, false, &query);
    query_overlap_shape(world, &query.shape, &(OverlapQuery){&input.filter, max_results, kind == ENTITY_SLOT},
                        &results);
    close_query_shape(&query);
    return return_overlaps(L, world, &results, kind);
}

static int overlap_shape(lua_State *L) {
    return overlap_with_shape(L, IGNORE_UNKNOWN, ENTITY_OBJECT);
}

static int overlap_shapes(lua_State *L) {
    return overlap_with_shape(L, REJECT_UNKNOWN, ENTITY_SLOT);
}

/* Casts */

static int return_hits(lua_State *L, const World *world, QueryResults *results) {
    HandleCache cache = open_handle_cache(L, world);
    uint32_t count;
    const Hit *hits = take_query_results(L, results, &count);
    push_hits(L, &cache, hits, count);
    return 1;
}

static int cast_ray(lua_State *L) {
    uint32_t max_results = read_max_results(L, 5);
    Ray ray = read_ray(L);
    FilterInput input;
    read_query_filter(L, 4, IGNORE_UNKNOWN, &input);
    const World *world = check_query_world(L);
    QueryResults results;
    query_cast(world, &(Cast){.path = check_ray(L, world, ray)}, &input.filter, max_results, &results);
    return return_hits(L, world, &results);
}

/* Only a table counts, since Defold ignores what follows the filter, such as a stray max_results. */
static int find_out_hit(lua_State *L) {
    return lua_type(L, 5) == LUA_TTABLE ? 5 : 0;
}

static int cast_ray_closest(lua_State *L) {
    int out = find_out_hit(L);
    Ray ray = read_ray(L);
    FilterInput input;
    read_query_filter(L, 4, IGNORE_UNKNOWN, &input);
    const World *world = check_query_world(L);
    Hit hit;
    bool has_hit = query_cast_closest(world, &(Cast){.path = check_ray(L, world, ray)}, &input.filter, &hit);
    return return_hit(L, world, has_hit ? &hit : nullptr, out);
}

static int cast_shape(lua_State *L) {
    uint32_t max_results = read_max_results(L, 5);
    ShapeCastInput input;
    read_shape_cast(L, 4, &input);
    const World *world = check_query_world(L);
    QueryResults results;
    Cast cast = open_shape_cast(L, world, false, &input);
    query_cast(world, &cast, &input.filter.filter, max_results, &results);
    close_query_shape(&input.query);
    return return_hits(L, world, &results);
}

static int cast_shape_closest(lua_State *L) {
    int out = find_out_hit(L);
    ShapeCastInput input;
    read_shape_cast(L, 4, &input);
    const World *world = check_query_world(L);
    Hit hit;
    Cast cast = open_shape_cast(L, world, false, &input);
    bool has_hit = query_cast_closest(world, &cast, &input.filter.filter, &hit);
    close_query_shape(&input.query);
    return return_hit(L, world, has_hit ? &hit : nullptr, out);
}

/* Contacts */

static void push_contact(lua_State *L, const HandleCache *cache, const ContactResult *contact) {
    const Separation *separation = &contact->separation;
    lua_createtable(L, 0, 8);
    put_cached_handle(L, KEY_object_a, cache, ENTITY_OBJECT, contact->a.object);
    put_cached_handle(L, KEY_object_b, cache, ENTITY_OBJECT, contact->b.object);
    put_cached_handle(L, KEY_shape_a, cache, ENTITY_SLOT, contact->a.slot);
    put_cached_handle(L, KEY_shape_b, cache, ENTITY_SLOT, contact->b.slot);
    put_vector(L, KEY_position_a, separation->point);
    put_vector(L, KEY_position_b, vec3_add_scaled(separation->point, separation->normal, separation->distance));
    put_vector(L, KEY_normal_on_b, vec3_sub(vec3_zero(), separation->normal));
    put_number(L, KEY_distance, separation->distance);
}

static int return_contacts(lua_State *L, const World *world, QueryResults *results) {
    HandleCache cache = open_handle_cache(L, world);
    uint32_t count;
    const ContactResult *contacts = take_query_results(L, results, &count);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_contact(L, &cache, &contacts[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static const Object *check_enabled_object(lua_State *L, const World *world, int index, const char *name) {
    const Object *object = check_object(L, index);
    check_same_world(L, world, &object->entity, name);
    if (!object->enabled)
        raise_input(argument(L, index, name), "is disabled, and so does not belong to the world");
    return object;
}

static int contact_test(lua_State *L) {
    uint32_t max_results = read_max_results(L, 4);
    FilterInput input;
    read_query_filter(L, 3, IGNORE_UNKNOWN, &input);
    const World *world = check_query_world(L);
    const Object *object = check_enabled_object(L, world, 2, "object");
    QueryResults results;
    query_contacts(object, &input.filter, max_results, &results);
    return return_contacts(L, world, &results);
}

static int contact_pair_test(lua_State *L) {
    uint32_t max_results = read_max_results(L, 4);
    const World *world = check_world(L, 1);
    const Object *a = check_enabled_object(L, world, 2, "object_a"), *b = check_enabled_object(L, world, 3, "object_b");
    if (a == b)
        raise_error(L, "object_a and object_b must be different objects, got the same one twice");
    QueryResults results;
    query_pair_contacts(a, b, max_results, &results);
    return return_contacts(L, world, &results);
}

void open_queries(lua_State *L) {
    open_query_hits(L);
    lua_pushcfunction(L, allocate_block);
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_NEW_BLOCK);
    static const luaL_Reg METHODS[] = {{"overlap_aabb", overlap_aabb},
                                       {"overlap_point", overlap_point},
                                       {"overlap_shape", overlap_shape},
                                       {"overlap_shapes", overlap_shapes},
                                       {"cast_ray", cast_ray},
                                       {"cast_ray_closest", cast_ray_closest},
                                       {"cast_shape", cast_shape},
                                       {"cast_shape_closest", cast_shape_closest},
                                       {"contact_test", contact_test},
                                       {"contact_pair_test", contact_pair_test},
                                       {nullptr, nullptr}};
    add_methods(L, NAMESPACE_WORLD, METHODS);
}
