/* bullet3d.world: creating and destroying worlds, their settings and their objects. */
#include "binding/api/workers.h"
#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

static int create(lua_State *L) {
    WorldDef def = make_world_def();
    Fields fields;
    open_optional_fields(&fields, argument(L, 1, "options"));
    def.planar = fields.input.flat = read_boolean_or(field(&fields, KEY_planar), def.planar);
    def.gravity = read_vector_or(field(&fields, KEY_gravity), MAX_ACCELERATION, def.gravity);
    def.scale = read_number_or(field(&fields, KEY_scale), RANGE(MIN_SCALE, MAX_SCALE), def.scale);
    def.time_step = read_number_or(field(&fields, KEY_time_step), RANGE(MIN_TIME_STEP, MAX_TIME_STEP), def.time_step);
    def.max_substeps = (uint32_t)read_integer_or(field(&fields, KEY_max_substeps), 1, MAX_SUBSTEPS, def.max_substeps);
    def.solver_iterations = (uint32_t)read_integer_or(field(&fields, KEY_solver_iterations), 1, MAX_SOLVER_ITERATIONS,
                                                      def.solver_iterations);
    def.hit_threshold = read_number_or(field(&fields, KEY_hit_threshold), RANGE_NOT_NEGATIVE, def.hit_threshold);
    uint32_t worker_count = read_worker_count_option(&fields);
    reject_unknown_fields(&fields);
    push_new_world(L, &def);
    apply_worker_count(L, check_world(L, lua_gettop(L)), worker_count);
    return 1;
}

static int destroy(lua_State *L) {
    edit_world(L, 1);
    destroy_world(L, 1);
    return 0;
}

static int is_valid(lua_State *L) {
    return return_boolean(L, test_world(L, 1) != nullptr);
}

static int is_planar(lua_State *L) {
    return return_boolean(L, check_world(L, 1)->settings.planar);
}

static int get_gravity(lua_State *L) {
    return return_vector(L, check_world(L, 1)->settings.gravity, 2);
}

static int set_gravity(lua_State *L) {
    Vec3 gravity = read_vector(argument(L, 2, "gravity"), MAX_ACCELERATION);
    world_set_gravity(edit_world(L, 1), gravity);
    return 0;
}

static int get_object(lua_State *L) {
    size_t length;
    read_string(argument(L, 2, "id"), &length);
    check_world(L, 1);
    push_object_by_id(L, 1, 2);
    return 1;
}

static size_t count_objects(lua_State *L) {
    return check_world(L, 1)->enabled_count;
}

static int get_collision_object_count(lua_State *L) {
    return return_integer(L, (lua_Integer)count_objects(L));
}

static int get_collision_objects(lua_State *L) {
    lua_Integer limit = read_integer_or(argument(L, 2, "max_results"), 0, INT32_MAX, 0);
    EntityId *ids = push_scratch_for(L, count_objects, sizeof *ids);
    const World *world = check_world(L, 1);
    uint32_t count = 0, cursor = 0;
    for (const Object *object; (limit == 0 || count < limit) && (object = world_next_object(world, &cursor));)
        if (object->enabled)
            ids[count++] = object->entity.id;
    push_entities(L, 1, ENTITY_OBJECT, ids, count);
    return 1;
}

static int close_world(lua_State *L) {
    check_handle(L, 1, HANDLE_WORLD);
    return test_world(L, 1) ? destroy(L) : 0;
}

/* An earlier finalizer may have resurrected the world for a script, which may be stepping it by now. */
static int finalize_world(lua_State *L) {
    WorldHandle *owner = check_handle(L, 1, HANDLE_WORLD);
    const World *world = test_world(L, 1);
    if (world && world->stepping)
        owner->abandoned = true;
    else if (world)
        destroy_world(L, 1);
    return 0;
}

static int format_world(lua_State *L) {
    const WorldHandle *owner = check_handle(L, 1, HANDLE_WORLD);
    const World *world = test_world(L, 1);
    if (world)
        lua_pushfstring(L, "Bullet3D.bullet3d_world = %p (%s%d object%s)", (const void *)owner,
                        owner->planar ? "planar, " : "", (int)world->object_count, world->object_count == 1 ? "" : "s");
    else
        lua_pushfstring(L, "Bullet3D.bullet3d_world = %p (destroyed)", (const void *)owner);
    return 1;
}

void open_world(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"create", create}, {nullptr, nullptr}};
    static const luaL_Reg METHODS[] = {
        {"destroy", destroy},
        {"get_collision_object_count", get_collision_object_count},
        {"get_collision_objects", get_collision_objects},
        {"get_gravity", get_gravity},
        {"get_object", get_object},
        {"is_planar", is_planar},
        {"is_valid", is_valid},
        {"set_gravity", set_gravity},
        {nullptr, nullptr},
    };
    static const luaL_Reg METAMETHODS[] = {
        {"__close", close_world},
        {"__gc", finalize_world},
        {"__tostring", format_world},
        {nullptr, nullptr},
    };
    add_functions(L, NAMESPACE_WORLD, FUNCTIONS);
    add_methods(L, NAMESPACE_WORLD, METHODS);
    add_metamethods(L, HANDLE_WORLD, METAMETHODS);
}
