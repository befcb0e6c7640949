/* bullet3d.scene. This file reads the arguments, parses the glTF file and builds its meshes. The Lua module
 * bullet3d.scene.loader interprets the physics extensions and creates the objects through the public API. */
#include "binding/formats/model_table.h"
#include "binding/formats/scene_table.h"
#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"

/* The contents of a guard. */
typedef struct SceneFile {
    ModelSource source;
    FileBytes bytes;
    GltfAsset asset;
    Error error;

    /* The mesh that create_mesh_geometry is building. */
    Model model;
    MeshBuilder builder;
} SceneFile;

static void discard_mesh(SceneFile *file) {
    builder_free(&file->builder);
    file->builder = (MeshBuilder){};
    model_free(&file->model);
}

static void release_scene_file(void *contents) {
    SceneFile *file = contents;
    discard_mesh(file);
    gltf_close_asset(&file->asset);
    free(file->bytes.data);
}

/* Appends the part on top of the stack: { mesh, [node], matrix }, with zero-based indices. */
static bool append_part(lua_State *L, SceneFile *file) {
    GltfAsset *asset = &file->asset;
    Affine matrix = read_matrix_field(L);
    lua_getfield(L, -1, "mesh");
    bool has_node = lua_getfield(L, -2, "node") != LUA_TNIL;
    size_t mesh_index = (size_t)lua_tointeger(L, -2), node_index = (size_t)lua_tointeger(L, -1);
    lua_pop(L, 2);
    if (mesh_index >= gltf_count_items(&asset->document, "meshes") || node_index >= asset->hierarchy.node_count)
        return fail(&file->error, "meshes[%zu] is missing", mesh_index);
    const GltfNode *node = has_node ? &asset->hierarchy.nodes[node_index] : nullptr;
    return gltf_count_mesh(asset, (uint32_t)mesh_index, node, 1) &&
           gltf_append_mesh(asset, (uint32_t)mesh_index, node, &matrix, &file->builder);
}

/* (file, parts, convex_hull) -> geometry; or false if the parts have no triangles (for a hull: no vertices); or nil and
 * a message. Only the loader calls it, while load_scene keeps `file` alive. */
static int create_mesh_geometry(lua_State *L) {
    SceneFile *file = lua_touserdata(L, 1);
    bool convex_hull = lua_toboolean(L, 3), succeeded = true;
    Geometry **geometry = push_geometry_handle(L);
    ModelMesh *mesh = &file->model.mesh;
    builder_initialize(&file->builder, mesh, &file->error);
    file->builder.remove_unused = true;
    for (lua_Integer i = 1; succeeded && i <= (lua_Integer)lua_rawlen(L, 2); i++) {
        lua_rawgeti(L, 2, i);
        succeeded = append_part(L, file);
        lua_pop(L, 1);
    }
    bool is_empty = (convex_hull ? mesh->vertices.count : mesh->indices.count) == 0;
    if (convex_hull)
        mesh->indices.count = mesh->triangle_materials.count = 0;
    if (succeeded && !is_empty && builder_finish(&file->builder) &&
        model_check(&file->model, NAMING_JSON, &file->error)) {
        GeometryDef def = model_make_geometry_def(&file->model);
        *geometry = geometry_create(get_binding(L)->statistics, &def, &file->error);
    }
    discard_mesh(file);
    if (*geometry)
        return 1;
    if (succeeded && is_empty)
        return lua_pushboolean(L, false), 1;
    lua_pushnil(L);
    lua_pushstring(L, file->error.message);
    return 2;
}

/* Pushes a bullet3d.scene.Options (see lua/bullet3d/scene/loader.lua). The world is argument 1. Runs scripts. */
static void push_options(lua_State *L, Input input) {
    Fields fields;
    open_optional_fields(&fields, input);
    Vec3 position = read_vector_or(field(&fields, KEY_position), MAX_COORDINATE, vec3_zero());
    Quat rotation = read_rotation_or(field(&fields, KEY_rotation), quat_identity());
    Input prefix = field(&fields, KEY_id_prefix);
    const char *id_prefix = is_given(prefix) ? read_string(prefix, nullptr) : "";
    reject_unknown_fields(&fields);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    push_scene_transform(L, &(GltfTransform){{mat3_from_quat(rotation), position}, rotation});
    lua_pushstring(L, id_prefix);
    lua_setfield(L, -2, "id_prefix");
    lua_pushnumber(L, edit_world(L, 1)->settings.time_step);
    lua_setfield(L, -2, "time_step");
}

static bool is_gltf(ModelFormat format) {
    return format == FORMAT_GLTF || format == FORMAT_GLB;
}

static bool open_scene_file(SceneFile *file) {
    ModelSource *source = &file->source;
    if (!is_gltf(source->format))
        return fail(&file->error, "the extension must be gltf or glb");
    return model_read_source(source, &file->bytes, &file->error) &&
           gltf_open_asset(&file->asset, source, &file->error) &&
           gltf_read_remaining_nodes(&file->asset.document, &file->asset.hierarchy);
}

static int load_scene(lua_State *L, ModelSource source, Input options) {
    push_options(L, options);
    int options_index = lua_gettop(L);
    SceneFile *file = push_guard(L, sizeof *file, release_scene_file);
    int guard = lua_gettop(L);
    file->source = source;
    lua_getglobal(L, "require");
    lua_pushliteral(L, "bullet3d.scene.loader");
    lua_call(L, 1, 1);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, options_index);
    if (open_scene_file(file) && push_scene_document(L, &file->asset)) {
        push_function(L, create_mesh_geometry);
        lua_pushlightuserdata(L, file);
        lua_call(L, 5, 2);
    } else {
        lua_pushnil(L);
        lua_pushstring(L, file->error.message);
    }
    release_guard(L, guard);
    if (!lua_isnil(L, -2))
        return lua_pop(L, 1), 1;
    return return_file_failure(L, source.path, lua_tostring(L, -1));
}

static void check_world_argument(lua_State *L) {
    pad_arguments(L);
    if (edit_world(L, 1)->settings.planar)
        raise_error(L, "cannot load a 3D scene into a planar world");
}

static int load_scene_file(lua_State *L) {
    Input path = argument(L, 2, "path"), options = argument(L, 3, "options");
    check_world_argument(L);
    ModelSource source = {.path = read_string(path, nullptr)};
    source.format = model_get_format(source.path);
    return load_scene(L, source, options);
}

static int load_scene_bytes(lua_State *L) {
    Input bytes = argument(L, 2, "bytes"), format = argument(L, 3, "format"), options = argument(L, 4, "options");
    check_world_argument(L);
    ModelSource source = {};
    source.bytes.start = read_string(bytes, &source.bytes.length);
    source.format = model_get_format(read_string(format, nullptr));
    if (!is_gltf(source.format))
        raise_expected(format, "gltf or glb");
    return load_scene(L, source, options);
}

void open_scene(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"load", load_scene_file}, {"load_bytes", load_scene_bytes}, {nullptr, nullptr}};
    add_functions(L, NAMESPACE_SCENE, FUNCTIONS);
}
