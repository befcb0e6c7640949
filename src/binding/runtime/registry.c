#include "binding/runtime/registry.h"

static const struct {
    const char *name;
    int receiver;
} NAMESPACES[] = {
    [NAMESPACE_ROOT] = {nullptr, HANDLE_NONE},
    [NAMESPACE_WORLD] = {"world", HANDLE_WORLD},
    [NAMESPACE_COLLISION_OBJECT] = {"collision_object", ENTITY_OBJECT},
    [NAMESPACE_RIGID_BODY] = {"rigid_body", ENTITY_OBJECT},
    [NAMESPACE_SHAPE] = {"shape", ENTITY_SLOT},
    [NAMESPACE_GEOMETRY] = {"geometry", HANDLE_GEOMETRY},
    [NAMESPACE_CONSTRAINT] = {"constraint", ENTITY_CONSTRAINT},
    [NAMESPACE_SOFT_BODY] = {"soft_body", ENTITY_SOFT_BODY},
    [NAMESPACE_MOVER] = {"mover", ENTITY_MOVER},
    [NAMESPACE_VEHICLE] = {"vehicle", ENTITY_VEHICLE},
    [NAMESPACE_CHAIN] = {"chain", ENTITY_CHAIN},
    [NAMESPACE_SCENE] = {"scene", HANDLE_NONE},
    [NAMESPACE_MODEL] = {"model", HANDLE_NONE},
};

static void push_namespace(lua_State *L, Namespace space) {
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_MODULE);
    if (space != NAMESPACE_ROOT) {
        luaL_getsubtable(L, -1, NAMESPACES[space].name);
        lua_remove(L, -2);
    }
}

static void push_closure(lua_State *L, Namespace space, const char *name, lua_CFunction function, int receiver,
                         const void *descriptor) {
    luaL_checkstack(L, UPVALUE_COUNT, nullptr);
    for (int i = 1; i <= SHARED_UPVALUE_COUNT; i++)
        lua_pushvalue(L, lua_upvalueindex(i));
    if (space == NAMESPACE_ROOT)
        lua_pushfstring(L, "bullet3d.%s", name);
    else
        lua_pushfstring(L, "bullet3d.%s.%s", NAMESPACES[space].name, name);
    lua_pushinteger(L, receiver);
    lua_pushlightuserdata(L, (void *)descriptor);
    lua_pushcclosure(L, function, UPVALUE_COUNT);
}

void add_described_method(lua_State *L, Namespace space, const char *prefix, const char *name, lua_CFunction function,
                          const void *descriptor) {
    int top = lua_gettop(L);
    int receiver = NAMESPACES[space].receiver;
    const char *full_name = lua_pushfstring(L, "%s%s", prefix, name);
    push_closure(L, space, full_name, function, receiver, descriptor);
    int closure = lua_gettop(L);
    push_namespace(L, space);
    lua_pushvalue(L, closure);
    lua_setfield(L, -2, full_name);
    if (receiver != HANDLE_NONE) {
        lua_getiuservalue(L, UPVALUE_BINDING, BINDING_METATABLES + receiver);
        luaL_getsubtable(L, -1, "__index");
        int methods = lua_gettop(L);
        /* On a name conflict, the method of collision_object overrides that of rigid_body. */
        if (space != NAMESPACE_RIGID_BODY || lua_getfield(L, methods, full_name) == LUA_TNIL) {
            lua_pushvalue(L, closure);
            lua_setfield(L, methods, full_name);
        }
    }
    lua_settop(L, top);
}

void add_method(lua_State *L, Namespace space, const char *name, lua_CFunction function) {
    add_described_method(L, space, "", name, function, nullptr);
}

void add_methods(lua_State *L, Namespace space, const luaL_Reg *functions) {
    for (; functions->name; functions++)
        add_method(L, space, functions->name, functions->func);
}

/* Fills and pops the table on top. */
static void set_functions(lua_State *L, Namespace space, int receiver, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        push_closure(L, space, functions->name, functions->func, receiver, nullptr);
        lua_setfield(L, -2, functions->name);
    }
    lua_pop(L, 1);
}

void add_functions(lua_State *L, Namespace space, const luaL_Reg *functions) {
    push_namespace(L, space);
    set_functions(L, space, HANDLE_NONE, functions);
}

void add_metamethods(lua_State *L, int handle_type, const luaL_Reg *functions) {
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_METATABLES + handle_type);
    set_functions(L, NAMESPACE_ROOT, handle_type, functions);
}

void add_constants(lua_State *L, Namespace space, const Constant *constants) {
    push_namespace(L, space);
    for (; constants->name; constants++) {
        lua_pushinteger(L, constants->value);
        lua_setfield(L, -2, constants->name);
    }
    lua_pop(L, 1);
}
