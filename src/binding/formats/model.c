/* bullet3d.model, and the functions of bullet3d.geometry that take a model or a file. Invalid arguments raise; I/O and
 * format errors return nil and a message. */
#include "binding/formats/model_table.h"
#include "binding/runtime/registry.h"
#include "formats/readers/formats.h"

/* Unlike an object scale, bake_scale may be negative. */
static Vec3 read_bake_scale(Input input) {
    if (!is_given(input))
        return vec3_splat(1);
    Vec3 scale = input.type == LUA_TNUMBER ? vec3_splat(read_number(input, RANGE_WITHIN(MAX_SCALE)))
                                           : read_vector(input, MAX_SCALE);
    if (vec3_min_component(vec3_abs(scale)) < MIN_SCALE)
        raise_input(input, "must not be zero, or nearer to it than %g, on any axis", MIN_SCALE);
    return scale;
}

static void read_options(Input input, ModelSource *source) {
    Fields fields;
    open_optional_fields(&fields, input);
    source->bake.scale = read_bake_scale(field(&fields, KEY_bake_scale));
    source->bake.pose.p = read_vector_or(field(&fields, KEY_bake_position), MAX_COORDINATE, vec3_zero());
    source->bake.pose.q = read_rotation_or(field(&fields, KEY_bake_rotation), quat_identity());
    Input name = field(&fields, KEY_mesh_name);
    source->mesh_name = is_given(name) ? read_string(name, nullptr) : nullptr;
    source->mesh_index = (uint32_t)read_integer_or(field(&fields, KEY_mesh_index), 1, INT32_MAX, 0);
    reject_unknown_fields(&fields);
}

/* (path, [options]) */
static ModelSource read_file_arguments(lua_State *L) {
    Input path = argument(L, 1, "path"), options = argument(L, 2, "options");
    pad_arguments(L);
    ModelSource source = {.path = read_string(path, nullptr)};
    source.format = model_get_format(source.path);
    read_options(options, &source);
    return source;
}

/* (bytes, format, [options]) */
static ModelSource read_bytes_arguments(lua_State *L) {
    Input bytes = argument(L, 1, "bytes"), format = argument(L, 2, "format"), options = argument(L, 3, "options");
    pad_arguments(L);
    ModelSource source = {};
    source.bytes.start = read_string(bytes, &source.bytes.length);
    source.format = model_get_format(read_string(format, nullptr));
    if (source.format == FORMAT_UNKNOWN)
        raise_expected(format, FORMAT_NAMES);
    read_options(options, &source);
    return source;
}

/* Leaves the codec on the stack. Runs scripts. */
static const Hdf5Codec *require_hdf5(lua_State *L, Error *error) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "bullet3d.hdf5");
    const Hdf5Codec *codec = lua_pcall(L, 1, 1, 0) == LUA_OK ? luaL_testudata(L, -1, HDF5_CODEC_TYPE) : nullptr;
    if (!codec) {
        const char *cause = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "it is not of this version";
        size_t length = strncmp(cause, "module '", 8) == 0 ? strcspn(cause, ":") : strlen(cause);
        error_format(error,
                     "HDF5 needs the optional module bullet3d.hdf5: install libhdf5-dev, then give WITH_HDF5=1 to "
                     "luarocks or make (%.*s)",
                     (int)min_double((double)length, 300), cause);
    }
    return codec;
}

/* Runs scripts. */
static bool load_source(lua_State *L, ModelSource *source, Model *model, Error *error) {
    if (source->format == FORMAT_UNKNOWN)
        return fail(error, "the extension must be one of " FORMAT_NAMES);
    if (source->format == FORMAT_MOCHI_HDF5 && !(source->hdf5 = require_hdf5(L, error)))
        return false;
    return model_load(source, model, error);
}

static int return_model(lua_State *L, ModelSource source) {
    Model *model = push_model_guard(L);
    int guard = lua_gettop(L);
    Error error;
    bool loaded = load_source(L, &source, model, &error);
    if (loaded)
        push_model(L, model);
    release_guard(L, guard);
    return loaded ? 1 : return_file_failure(L, source.path, error.message);
}

static int load_model(lua_State *L) {
    return return_model(L, read_file_arguments(L));
}

static int load_model_bytes(lua_State *L) {
    return return_model(L, read_bytes_arguments(L));
}

static int save_model(lua_State *L) {
    Input table = argument(L, 1, "model"), name = argument(L, 2, "path");
    Model *model = push_model_guard(L);
    int guard = lua_gettop(L);
    read_model(table, model);
    const char *path = read_string(name, nullptr);
    ModelFormat format = model_get_format(path);
    if (format != FORMAT_MOCHI_JSON && format != FORMAT_MOCHI_HDF5)
        raise_expected(name, "a name that ends in .mochi.json or .mochi.h5");
    Error error;
    const Hdf5Codec *hdf5 = nullptr;
    bool saved =
        (format == FORMAT_MOCHI_JSON || (hdf5 = require_hdf5(L, &error))) && model_save(model, path, hdf5, &error);
    release_guard(L, guard);
    if (!saved)
        return return_file_failure(L, path, error.message);
    lua_pushboolean(L, true);
    return 1;
}

/* The private module bullet3d.replace_file: function(path, bytes) -> true, or nil and the cause. It has no upvalues. */
static int replace_file(lua_State *L) {
    size_t path_length;
    const char *path = luaL_checklstring(L, 1, &path_length);
    luaL_argcheck(L, strlen(path) == path_length, 1, "path contains a NUL byte");
    Span bytes;
    bytes.start = luaL_checklstring(L, 2, &bytes.length);
    Error error;
    if (file_replace(path, bytes, &error)) {
        lua_pushboolean(L, true);
        return 1;
    }
    lua_pushnil(L);
    lua_pushstring(L, error.message);
    return 2;
}

static int open_replace_file(lua_State *L) {
    lua_pushcfunction(L, replace_file);
    return 1;
}

static bool create_model_geometry(lua_State *L, const Model *model, Geometry **geometry, Error *error) {
    GeometryDef def = model_make_geometry_def(model);
    *geometry = geometry_create(get_binding(L)->statistics, &def, error);
    if (!*geometry && def.kind == GEOMETRY_HULL)
        error_prefix(error, "a mesh without faces becomes a hull: ");
    return *geometry != nullptr;
}

static int return_handle(lua_State *L, int handle) {
    lua_settop(L, handle);
    collect_if_due(L);
    return 1;
}

static int geometry_from_model(lua_State *L) {
    Input table = argument(L, 1, "model");
    pad_arguments(L);
    Geometry **geometry = push_geometry_handle(L);
    int handle = lua_gettop(L);
    Model *model = push_model_guard(L);
    read_model(table, model);
    Error error;
    bool created = create_model_geometry(L, model, geometry, &error);
    release_guard(L, handle + 1);
    if (!created)
        raise_input_failure(table, &error);
    return return_handle(L, handle);
}

/* Runs scripts. */
static bool load_into(lua_State *L, ModelSource *source, Geometry **geometry, Error *error) {
    Model *model = push_model_guard(L);
    int guard = lua_gettop(L);
    bool loaded = load_source(L, source, model, error) && create_model_geometry(L, model, geometry, error);
    release_guard(L, guard);
    return loaded;
}

static int load_geometry_bytes(lua_State *L) {
    ModelSource source = read_bytes_arguments(L);
    Geometry **geometry = push_geometry_handle(L);
    int handle = lua_gettop(L);
    Error error;
    return load_into(L, &source, geometry, &error) ? return_handle(L, handle)
                                                   : return_file_failure(L, nullptr, error.message);
}

/* BINDING_FILE_CACHE is nil while the cache is disabled. Otherwise it maps each path to a table from encoded options to
 * a private geometry handle. */

static bool push_cache(lua_State *L) {
    return lua_getiuservalue(L, UPVALUE_BINDING, BINDING_FILE_CACHE) == LUA_TTABLE;
}

static void push_options_key(lua_State *L, const ModelSource *source) {
    Vec3 scale = source->bake.scale, p = source->bake.pose.p;
    Quat q = source->bake.pose.q;
    double numbers[] = {scale.x, scale.y, scale.z, p.x, p.y, p.z, q.x, q.y, q.z, q.w, source->mesh_index};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] += 0.0; /* normalizes -0 to 0 */
    lua_pushlstring(L, (const char *)numbers, sizeof numbers);
    lua_pushfstring(L, source->mesh_name ? "=%s" : "", source->mesh_name);
    lua_concat(L, 2);
}

/* find_cached and add_to_cache take the path from argument 1. find_cached runs no script. */
static Geometry *find_cached(lua_State *L, int key) {
    if (!push_cache(L))
        return nullptr;
    lua_pushvalue(L, 1);
    if (lua_rawget(L, -2) != LUA_TTABLE)
        return nullptr;
    lua_pushvalue(L, key);
    lua_rawget(L, -2);
    return test_geometry(L, lua_gettop(L));
}

static void add_to_cache(lua_State *L, int key, Geometry *geometry) {
    if (!push_cache(L))
        return;
    lua_pushvalue(L, 1);
    if (lua_rawget(L, -2) != LUA_TTABLE) {
        lua_newtable(L);
        lua_pushvalue(L, 1);
        lua_pushvalue(L, -2);
        lua_rawset(L, -5);
    }
    lua_pushvalue(L, key);
    Geometry **cached = push_geometry_handle(L);
    *cached = geometry_retain(geometry);
    lua_rawset(L, -3);
}

static int load_geometry(lua_State *L) {
    ModelSource source = read_file_arguments(L);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    push_options_key(L, &source);
    Geometry **geometry = push_geometry_handle(L);
    int handle = lua_gettop(L), key = handle - 1;
    Geometry *cached = find_cached(L, key);
    lua_settop(L, handle);
    Error error;
    if (cached)
        *geometry = geometry_retain(cached);
    else if (load_into(L, &source, geometry, &error))
        add_to_cache(L, key, *geometry);
    else
        return return_file_failure(L, source.path, error.message);
    return return_handle(L, handle);
}

/* Pops a path and releases its cached geometry immediately, without waiting for garbage collection. */
static void evict_path(lua_State *L, int cache) {
    lua_pushvalue(L, -1);
    if (lua_rawget(L, cache) != LUA_TTABLE) {
        lua_pop(L, 2);
        return;
    }
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        release_geometry_handle(L, lua_gettop(L));
    lua_pop(L, 1);
    lua_pushnil(L);
    lua_rawset(L, cache);
}

static void evict_all_paths(lua_State *L, int cache) {
    for (lua_pushnil(L); lua_next(L, cache);) {
        lua_copy(L, -2, -1);
        evict_path(L, cache);
    }
}

static int clear_file_cache(lua_State *L) {
    Input path = argument(L, 1, "path");
    if (is_given(path))
        read_string(path, nullptr);
    if (!push_cache(L))
        return 0;
    int cache = lua_gettop(L);
    if (is_given(path)) {
        lua_pushvalue(L, path.index);
        evict_path(L, cache);
    } else {
        evict_all_paths(L, cache);
    }
    return 0;
}

static int enable_file_cache(lua_State *L) {
    bool enable = read_boolean(argument(L, 1, "enabled"));
    if (push_cache(L) == enable)
        return 0;
    if (enable) {
        lua_newtable(L);
    } else {
        evict_all_paths(L, lua_gettop(L));
        lua_pushnil(L);
    }
    lua_setiuservalue(L, UPVALUE_BINDING, BINDING_FILE_CACHE);
    return 0;
}

void open_model(lua_State *L) {
    static const luaL_Reg MODEL[] = {
        {"load", load_model}, {"load_bytes", load_model_bytes}, {"save", save_model}, {nullptr, nullptr}};
    static const luaL_Reg GEOMETRY[] = {{"load", load_geometry},
                                        {"load_bytes", load_geometry_bytes},
                                        {"from_model", geometry_from_model},
                                        {"enable_file_cache", enable_file_cache},
                                        {"clear_file_cache", clear_file_cache},
                                        {nullptr, nullptr}};
    luaL_getsubtable(L, LUA_REGISTRYINDEX, "_PRELOAD");
    lua_pushcfunction(L, open_replace_file);
    lua_setfield(L, -2, "bullet3d.replace_file");
    lua_pop(L, 1);
    add_functions(L, NAMESPACE_MODEL, MODEL);
    add_functions(L, NAMESPACE_GEOMETRY, GEOMETRY);
}
