#include "binding/formats/scene_table.h"

/* Each instance becomes an object, and many nodes can share one accessor of instance transforms. */
constexpr uint32_t MAX_SCENE_INSTANCES = 1000000;

/* null becomes nil as an object member, and false as an array element. Strings end at their first NUL. */
static void push_json(lua_State *L, json_t *json) {
    luaL_checkstack(L, 3, nullptr);
    if (json_is_object(json)) {
        lua_createtable(L, 0, (int)json_object_size(json));
        for (void *member = json_object_iter(json); member; member = json_object_iter_next(json, member)) {
            if (json_is_null(json_object_iter_value(member)))
                continue;
            push_json(L, json_object_iter_value(member));
            lua_setfield(L, -2, json_object_iter_key(member));
        }
    } else if (json_is_array(json)) {
        lua_createtable(L, (int)json_array_size(json), 0);
        for (size_t i = 0; i < json_array_size(json); i++) {
            push_json(L, json_array_get(json, i));
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(json)) {
        lua_pushstring(L, json_string_value(json));
    } else if (json_is_number(json)) {
        lua_pushnumber(L, json_number_value(json));
    } else {
        lua_pushboolean(L, json_is_true(json));
    }
}

static void set_json_field(lua_State *L, const char *name, json_t *json) {
    if (!json || json_is_null(json))
        return;
    push_json(L, json);
    lua_setfield(L, -2, name);
}

static void set_integer_field(lua_State *L, const char *name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

static void set_boolean_field(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

static void push_numbers(lua_State *L, const double *numbers, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

void push_scene_transform(lua_State *L, const GltfTransform *local) {
    const Affine *matrix = &local->matrix;
    Vec3 columns[] = {matrix->linear.x, matrix->linear.y, matrix->linear.z, matrix->translation};
    Quat q = local->rotation;
    lua_createtable(L, 0, 2);
    lua_createtable(L, 4, 0);
    for (int i = 0; i < 4; i++) {
        push_numbers(L, (double[]){columns[i].x, columns[i].y, columns[i].z}, 3);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "matrix");
    push_numbers(L, (double[]){q.x, q.y, q.z, q.w}, 4);
    lua_setfield(L, -2, "rotation");
}

Affine read_matrix_field(lua_State *L) {
    Vec3 columns[4];
    lua_getfield(L, -1, "matrix");
    for (int i = 0; i < 4; i++) {
        lua_geti(L, -1, i + 1);
        for (int j = 1; j <= 3; j++)
            lua_geti(L, -j, j);
        columns[i] = vec3(lua_tonumber(L, -3), lua_tonumber(L, -2), lua_tonumber(L, -1));
        lua_pop(L, 4);
    }
    lua_pop(L, 1);
    return (Affine){mat3(columns[0], columns[1], columns[2]), columns[3]};
}

static bool set_mesh_fields(lua_State *L, GltfDocument *document, const GltfNode *node, double *instance_count) {
    uint32_t mesh_index;
    GltfInstances instances;
    if (!gltf_resolve(document, "meshes", json_object_get(node->json, "mesh"), &mesh_index) ||
        !gltf_read_instances(document, node, &instances))
        return false;
    set_integer_field(L, "mesh", mesh_index);
    set_boolean_field(L, "is_skinned", gltf_is_skinned(node));
    set_boolean_field(L, "has_weights", json_object_get(node->json, "weights") != nullptr);
    if (instances.count == 0)
        return true;
    if ((*instance_count += instances.count) > MAX_SCENE_INSTANCES)
        return fail(document->error, "the scene has more than the limit of %u instances", MAX_SCENE_INSTANCES);
    lua_createtable(L, (int)instances.count, 0);
    for (uint32_t i = 0; i < instances.count; i++) {
        GltfTransform local = gltf_get_instance_transform(&instances, i);
        push_scene_transform(L, &local);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "instances");
    return true;
}

bool push_scene_document(lua_State *L, GltfAsset *asset) {
    GltfDocument *document = &asset->document;
    const GltfHierarchy *hierarchy = &asset->hierarchy;
    double instance_count = 0;
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    lua_createtable(L, 0, 4);
    set_json_field(L, "extensions", json_object_get(document->root, "extensions"));
    set_integer_field(L, "mesh_count", (lua_Integer)gltf_count_items(document, "meshes"));
    set_integer_field(L, "scene_node_count", hierarchy->scene_node_count);
    lua_createtable(L, (int)hierarchy->order.count, 0);
    for (uint32_t i = 0; i < hierarchy->order.count; i++) {
        uint32_t index = hierarchy->order.items[i];
        const GltfNode *node = &hierarchy->nodes[index];
        push_scene_transform(L, &node->local);
        set_integer_field(L, "index", index);
        if (node->parent)
            set_integer_field(L, "parent_index", node->parent - hierarchy->nodes);
        if (gltf_get_string(node->json, "name"))
            set_json_field(L, "name", json_object_get(node->json, "name"));
        set_json_field(L, "physics", gltf_get_extension(node->json, "KHR_physics_rigid_bodies"));
        if (json_object_get(node->json, "mesh") && !set_mesh_fields(L, document, node, &instance_count))
            return error_prefix(document->error, "nodes[%u]: ", index), false;
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "nodes");
    return true;
}
