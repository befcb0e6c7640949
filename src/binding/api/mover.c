/* bullet3d.mover, and world.create_mover. */
#include "physics/mover/mover.h"

#include <stdio.h>

#include "binding/api/query.h"
#include "binding/runtime/registry.h"

#define RANGE_DISTANCE RANGE(0, MAX_SIZE)

static Mover *check_mover(lua_State *L) {
    return (Mover *)check_entity(L, 1, ENTITY_MOVER);
}

static Mover *edit_mover(lua_State *L) {
    return (Mover *)edit_entity(L, 1, ENTITY_MOVER);
}

static int create_mover(lua_State *L) {
    check_world(L, 1);
    MoverDef def = make_mover_def();
    Fields fields;
    open_optional_fields(&fields, argument(L, 2, "definition"));
    def.radius = read_number_or(field(&fields, KEY_radius), RANGE_SIZE, def.radius);
    def.total_height = read_number_or(field(&fields, KEY_total_height), RANGE_SIZE, def.total_height);
    def.position = read_vector_or(field(&fields, KEY_position), MAX_COORDINATE, def.position);
    def.step_height = read_number_or(field(&fields, KEY_step_height), RANGE_DISTANCE, def.step_height);
    def.max_slope = read_number_or(field(&fields, KEY_max_slope), RANGE(0, PI / 2), def.max_slope);
    def.snap_distance = read_number_or(field(&fields, KEY_snap_distance), RANGE_DISTANCE, def.snap_distance);
    def.mass = read_number_or(field(&fields, KEY_mass), RANGE(0, MAX_MASS), def.mass);
    def.max_push_force = read_number_or(field(&fields, KEY_max_push_force), RANGE(0, HUGE_VAL), def.max_push_force);
    def.filter = read_filter_or(field(&fields, KEY_filter), def.filter);
    reject_unknown_fields(&fields);

    int handle_index = push_blank_handle(L, ENTITY_MOVER);
    World *world = edit_world(L, 1);
    reserve_handles(L, 1, 3);
    Error error;
    Mover *mover = mover_create(world, get_binding(L)->statistics, &def, &error);
    if (!mover)
        raise_failure(L, &error);
    bind_handle(L, handle_index, 1, &mover->entity);
    return 1;
}

static int destroy_mover(lua_State *L) {
    mover_destroy(edit_mover(L));
    release_dead_handles(L, 1);
    return 0;
}

static int get_object(lua_State *L) {
    push_entity(L, 1, ENTITY_OBJECT, mover_get_object(check_mover(L))->entity.id);
    return 1;
}

static int get_position(lua_State *L) {
    return return_vector(L, mover_get_object(check_mover(L))->transform.p, 2);
}

static int set_position(lua_State *L) {
    Vec3 position = read_vector(argument(L, 2, "position"), MAX_COORDINATE);
    Error error;
    if (!mover_set_position(edit_mover(L), position, &error))
        raise_failure(L, &error);
    return 0;
}

static int set_size(lua_State *L) {
    Fields fields;
    open_fields(&fields, argument(L, 2, "size"));
    double radius = read_number_or(field(&fields, KEY_radius), RANGE_SIZE, 0);
    double total_height = read_number_or(field(&fields, KEY_total_height), RANGE_SIZE, 0);
    reject_unknown_fields(&fields);

    Mover *mover = edit_mover(L);
    bool fits;
    Error error;
    if (!mover_set_size(mover, get_binding(L)->statistics, radius > 0 ? radius : mover->radius,
                        total_height > 0 ? total_height : mover->total_height, &fits, &error))
        raise_failure(L, &error);
    return return_boolean(L, fits);
}

static bool read_drop_through(Input options) {
    if (!is_given(options))
        return false;
    Fields fields;
    open_fields(&fields, options);
    bool drop_through = read_boolean_or(field(&fields, KEY_drop_through), false);
    reject_unknown_fields(&fields);
    return drop_through;
}

static int move_mover(lua_State *L) {
    Vec3 translation = read_vector(argument(L, 2, "translation"), MAX_COORDINATE);
    bool drop_through = read_drop_through(argument(L, 3, "options"));
    Mover *mover = edit_mover(L);
    Vec3 start = mover_get_object(mover)->transform.p;
    Error error;
    MoveResult result;
    if (!mover_move(mover, translation, drop_through, &result, &error))
        raise_failure(L, &error);

    Vec3 position = mover->position, ground_velocity = mover_get_ground_velocity(mover);
    GroundContact ground = mover->ground;
    bool grounded = ground.slot.index != 0;

    HandleCache cache = open_handle_cache(L, mover->entity.world);
    lua_createtable(L, 0, 8);
    put_vector(L, KEY_position, position);
    put_vector(L, KEY_translation, vec3_sub(position, start));
    put_boolean(L, KEY_grounded, grounded);
    put_boolean(L, KEY_crushed, result.crushed);
    put_vector(L, KEY_ground_velocity, ground_velocity);
    if (grounded) {
        put_vector(L, KEY_ground_normal, ground.normal);
        put_cached_handle(L, KEY_ground_shape, &cache, ENTITY_SLOT, ground.slot);
    }
    push_key(L, KEY_hits);
    push_hits(L, &cache, result.hits.items, result.hits.count);
    lua_rawset(L, -3);
    return 1;
}

static int clip_velocity(lua_State *L) {
    Vec3 velocity = read_vector(argument(L, 2, "velocity"), FLT_MAX);
    const Mover *mover = check_mover(L);
    return return_vector(L, mover_clip_velocity(mover, project_linear(mover->entity.world, velocity)), 3);
}

static int get_mover(lua_State *L) {
    const Object *object = check_object(L, 1);
    if (object->mover)
        push_entity(L, 1, ENTITY_MOVER, world_get_entity(object->entity.world, object->mover)->id);
    else
        lua_pushnil(L);
    return 1;
}

static void describe_mover(const Entity *entity, char *text, size_t size) {
    const Mover *mover = (const Mover *)entity;
    snprintf(text, size, "(radius %g, total height %g)", mover->radius, mover->total_height);
}

void open_mover(lua_State *L) {
    static const EntityText TEXT = {nullptr, describe_mover};
    static const luaL_Reg METHODS[] = {
        {"move", move_mover},           {"clip_velocity", clip_velocity}, {"set_size", set_size},
        {"get_position", get_position}, {"set_position", set_position},   {"get_object", get_object},
        {"is_valid", entity_is_valid},  {"destroy", destroy_mover},       {nullptr, nullptr}};
    set_entity_text(L, ENTITY_MOVER, &TEXT);
    add_methods(L, NAMESPACE_MOVER, METHODS);
    add_method(L, NAMESPACE_COLLISION_OBJECT, "get_mover", get_mover);
    add_method(L, NAMESPACE_WORLD, "create_mover", create_mover);
}
