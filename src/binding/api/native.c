/* The functions that hand Bullet's own objects to a C++ host: native shapes and .bullet files. */
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "formats/bullet/export.h"
#include "physics/state/native_shapes.h"

static NativeShape *check_allocation(lua_State *L, NativeShape *shape) {
    if (!shape)
        raise_error(L, "not enough memory");
    return shape;
}

static int get_native(lua_State *L) {
    lua_pushlightuserdata(L, check_allocation(L, slot_get_native_shape(check_slot(L, 1))));
    return 1;
}

static int get_native_name(lua_State *L) {
    lua_pushstring(L, native_shape_get_name(check_allocation(L, slot_get_native_shape(check_slot(L, 1)))));
    return 1;
}

static int get_native_shape(lua_State *L) {
    lua_pushlightuserdata(L, check_allocation(L, object_get_native_shape(check_object(L, 1))));
    return 1;
}

/* Runs no script. The object's handle keeps the string alive. */
static const char *get_object_id(void *context, const Object *object) {
    lua_State *L = context;
    if (!push_known_entity(L, 1, object->entity.id))
        return nullptr;
    const char *id = lua_getiuservalue(L, -1, OBJECT_ID) == LUA_TSTRING ? lua_tostring(L, -1) : nullptr;
    lua_pop(L, 2);
    return id;
}

static void release_file(void *file) {
    bullet_file_free(file);
}

static int export_bullet(lua_State *L) {
    check_world(L, 1);
    BulletFile *file = push_guard(L, sizeof *file, release_file);
    int guard = lua_gettop(L);
    Error error;
    if (!world_export_bullet(check_world(L, 1), get_object_id, L, file, &error))
        raise_failure(L, &error);
    lua_pushlstring(L, file->bytes, file->byte_count);
    lua_createtable(L, (int)file->omissions.count, 0);
    for (uint32_t i = 0; i < file->omissions.count; i++) {
        lua_pushstring(L, file->omissions.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    release_guard(L, guard);
    return 2;
}

void open_native(lua_State *L) {
    add_method(L, NAMESPACE_SHAPE, "get_native", get_native);
    add_method(L, NAMESPACE_SHAPE, "get_native_name", get_native_name);
    add_method(L, NAMESPACE_COLLISION_OBJECT, "get_native_shape", get_native_shape);
    add_method(L, NAMESPACE_WORLD, "export_bullet", export_bullet);
}
