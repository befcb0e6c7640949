/*
 * Registration of functions in the module. Each file has one opener, which is declared here and listed in module.c, and
 * any number of files may add to one namespace:
 *
 *     void open_mover(lua_State *L) {
 *         static const luaL_Reg METHODS[] = {{"move", move}, {"is_valid", entity_is_valid}, {nullptr, nullptr}};
 *         add_methods(L, NAMESPACE_MOVER, METHODS);
 *         add_method(L, NAMESPACE_WORLD, "create_mover", create_mover);
 *     }
 */
#ifndef BINDING_RUNTIME_REGISTRY_H
#define BINDING_RUNTIME_REGISTRY_H

#include "binding/runtime/context.h"

/* A namespace appears in the module once something is added to it. */
typedef enum Namespace {
    NAMESPACE_ROOT,
    NAMESPACE_WORLD,
    NAMESPACE_COLLISION_OBJECT,
    NAMESPACE_RIGID_BODY,
    NAMESPACE_SHAPE,
    NAMESPACE_GEOMETRY,
    NAMESPACE_CONSTRAINT,
    NAMESPACE_SOFT_BODY,
    NAMESPACE_MOVER,
    NAMESPACE_VEHICLE,
    NAMESPACE_CHAIN,
    NAMESPACE_SCENE,
    NAMESPACE_MODEL
} Namespace;

/* Adds bullet3d.<space>.<name>, which is also a method of the namespace's handles. */
void add_method(lua_State *L, Namespace space, const char *name, lua_CFunction function);
void add_methods(lua_State *L, Namespace space, const luaL_Reg *functions);

/* For a family of accessors: `function` finds `descriptor`, which must be static, through get_descriptor. The name is
 * `prefix` and then `name`, as in "get_" and "friction". */
void add_described_method(lua_State *L, Namespace space, const char *prefix, const char *name, lua_CFunction function,
                          const void *descriptor);

/* For functions whose first argument is not the namespace's handle, such as world.create. */
void add_functions(lua_State *L, Namespace space, const luaL_Reg *functions);

typedef struct Constant {
    const char *name;
    lua_Integer value;
} Constant;

/* The list ends with a nullptr name. */
void add_constants(lua_State *L, Namespace space, const Constant *constants);

void add_metamethods(lua_State *L, int handle_type, const luaL_Reg *functions);

/* The openers. */
void open_async_queries(lua_State *L);
void open_batch_queries(lua_State *L);
void open_chain(lua_State *L);
void open_collision_object(lua_State *L);
void open_constraint(lua_State *L);
void open_constraint_creation(lua_State *L);
void open_constraint_settings(lua_State *L);
void open_debug_lines(lua_State *L);
void open_draw_support(lua_State *L);
void open_deserialize(lua_State *L);
void open_geometry(lua_State *L);
void open_guards(lua_State *L);
void open_handles(lua_State *L);
void open_mover(lua_State *L);
void open_vehicle(lua_State *L);
void open_model(lua_State *L);
void open_native(lua_State *L);
void open_object_batch(lua_State *L);
void open_object_creation(lua_State *L);
void open_object_definition_writer(lua_State *L);
void open_properties(lua_State *L);
void open_queries(lua_State *L);
void open_explosion(lua_State *L);
void open_rigid_body(lua_State *L);
void open_root(lua_State *L);
void open_scene(lua_State *L);
void open_serialize(lua_State *L);
void open_shape(lua_State *L);
void open_shape_queries(lua_State *L);
void open_soft_body(lua_State *L);
void open_state(lua_State *L);
void open_statistics(lua_State *L);
void open_step(lua_State *L);
void open_tuning(lua_State *L);
void open_workers(lua_State *L);
void open_world(lua_State *L);

#endif
