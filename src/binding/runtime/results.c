#include "binding/runtime/results.h"

#include "binding/runtime/input.h"

/* Pushes the caller's value at `out`, or a new one where `out` is past `argument_count` or nil. */
static inline float *push_output(lua_State *L, int out, int argument_count, size_t float_count) {
    bool is_vector = float_count == VMATH_VECTOR3_FLOATS;
    if (out <= argument_count) {
        const Binding *binding = get_binding(L);
        float *floats = vmath_test(L, out, is_vector ? binding->vector3_metatable : binding->quat_metatable);
        if (floats) {
            lua_pushvalue(L, out);
            return floats;
        }
        if (!lua_isnil(L, out))
            raise_expected(argument(L, out, "out"), "a vmath.%s to fill", is_vector ? "vector3" : "quat");
    }
    return vmath_new(L, float_count, is_vector ? UPVALUE_VECTOR3 : UPVALUE_QUAT);
}

int return_vector(lua_State *L, Vec3 v, int out) {
    store_vector(push_output(L, out, lua_gettop(L), VMATH_VECTOR3_FLOATS), v);
    return 1;
}

int return_rotation(lua_State *L, Quat q, int out) {
    store_rotation(push_output(L, out, lua_gettop(L), VMATH_QUAT_FLOATS), q);
    return 1;
}

int return_vectors(lua_State *L, Vec3 first, Vec3 second, int out) {
    int argument_count = lua_gettop(L);
    float *first_floats = push_output(L, out, argument_count, VMATH_VECTOR3_FLOATS);
    float *second_floats = push_output(L, out + 1, argument_count, VMATH_VECTOR3_FLOATS);
    store_vector(first_floats, first);
    store_vector(second_floats, second);
    return 2;
}

int return_pose(lua_State *L, Transform pose, int out) {
    int argument_count = lua_gettop(L);
    float *position = push_output(L, out, argument_count, VMATH_VECTOR3_FLOATS);
    float *rotation = push_output(L, out + 1, argument_count, VMATH_QUAT_FLOATS);
    store_vector(position, pose.p);
    store_rotation(rotation, pose.q);
    return 2;
}

void push_aabb(lua_State *L, Aabb box) {
    lua_createtable(L, 0, 2);
    put_vector(L, KEY_lower, box.lower);
    put_vector(L, KEY_upper, box.upper);
}

void push_entities(lua_State *L, int handle_index, EntityKind kind, const EntityId *ids, uint32_t count) {
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_entity(L, handle_index, kind, ids[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void put_numbers(lua_State *L, Key key, const double *numbers, size_t count) {
    push_key(L, key);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_rawset(L, -3);
}

void put_flat_points(lua_State *L, Key key, const Vec3 *points, size_t count) {
    static_assert(sizeof(Vec3) == 3 * sizeof(double), "points are packed");
    put_numbers(L, key, (const double *)points, 3 * count);
}

/* NO_MATERIAL wraps around to 0. */
void put_indices(lua_State *L, Key key, const uint32_t *indices, size_t count) {
    push_key(L, key);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, (uint32_t)(indices[i] + 1));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_rawset(L, -3);
}

void push_mesh(lua_State *L, const Mesh *mesh) {
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    lua_createtable(L, 0, 4);
    put_integer(L, KEY_nodes_per_element, mesh->nodes_per_element ? mesh->nodes_per_element : 3);
    put_flat_points(L, KEY_vertices, mesh->vertices, mesh->vertex_count);
    put_indices(L, KEY_indices, mesh->indices, (size_t)mesh->element_count * mesh->nodes_per_element);
    const Skinning *skinning = &mesh->skinning;
    if (skinning->weights_per_node == 0)
        return;
    size_t count = (size_t)mesh->vertex_count * skinning->weights_per_node;
    push_key(L, KEY_skinning);
    lua_createtable(L, 0, 3);
    put_integer(L, KEY_weights_per_node, skinning->weights_per_node);
    put_indices(L, KEY_indices, skinning->indices, count);
    put_numbers(L, KEY_weights, skinning->weights, count);
    lua_rawset(L, -3);
}

void put_materials(lua_State *L, const Materials *materials, Key index_key, uint32_t index_count) {
    if (materials->count == 0)
        return;
    push_key(L, KEY_materials);
    lua_createtable(L, (int)materials->count, 0);
    for (uint32_t i = 0; i < materials->count; i++) {
        lua_pushstring(L, materials->names[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_rawset(L, -3);
    if (materials->indices)
        put_indices(L, index_key, materials->indices, index_count);
}
