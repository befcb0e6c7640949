/* The functions of `bullet3d` itself. */
#include <string.h>

#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "shim/version.h"

/* Pushes the current world, and tells whether there is one that is alive. */
static bool push_current_world(lua_State *L) {
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_CURRENT_WORLD);
    return test_world(L, -1) != nullptr;
}

static int get_world(lua_State *L) {
    if (push_current_world(L))
        return 1;
    WorldDef def = make_world_def();
    push_new_world(L, &def);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_CURRENT_WORLD);
    return 1;
}

static int set_world(lua_State *L) {
    lua_settop(L, 1);
    if (!lua_isnil(L, 1))
        check_world(L, 1);
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_CURRENT_WORLD);
    return 0;
}

static int get_collision_object(lua_State *L) {
    size_t length;
    read_string(argument(L, 1, "url"), &length);
    if (push_current_world(L))
        push_object_by_id(L, lua_gettop(L), 1);
    else
        lua_pushnil(L);
    return 1;
}

static int get_rigid_body(lua_State *L) {
    get_collision_object(L);
    const Object *object = (const Object *)test_entity(L, -1, ENTITY_OBJECT);
    if (object && object->type == OBJECT_TRIGGER)
        lua_pushnil(L);
    return 1;
}

static int get_gameobject_id(lua_State *L) {
    check_object(L, 1);
    if (lua_getiuservalue(L, 1, OBJECT_ID) == LUA_TSTRING) {
        size_t length;
        const char *id = lua_tolstring(L, -1, &length);
        const char *fragment = memchr(id, '#', length);
        if (fragment)
            lua_pushlstring(L, id, (size_t)(fragment - id));
    }
    return 1;
}

static int get_version(lua_State *L) {
    int number = get_bullet_version();
    lua_createtable(L, 0, 4);
    push_key(L, KEY_version);
    lua_pushfstring(L, "%d.%d%d", number / 100, number / 10 % 10, number % 10);
    lua_rawset(L, -3);
    put_integer(L, KEY_number, number);
    put_integer(L, KEY_major, number / 100);
    put_integer(L, KEY_minor, number % 100);
    return 1;
}

void open_root(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"get_collision_object", get_collision_object},
        {"get_gameobject_id", get_gameobject_id},
        {"get_rigid_body", get_rigid_body},
        {"get_version", get_version},
        {"get_world", get_world},
        {"set_world", set_world},
        {nullptr, nullptr},
    };
    add_functions(L, NAMESPACE_ROOT, FUNCTIONS);
}
