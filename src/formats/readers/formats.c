#include "formats/readers/readers.h"

typedef struct FormatTraits {
    const char *extension;
    bool (*read_mesh)(const ModelSource *source, MeshBuilder *builder);
    bool named_meshes, numbered_meshes;
} FormatTraits;

static const FormatTraits formats[FORMAT_UNKNOWN] = {
    [FORMAT_OBJ] = {"obj", obj_read, true, false},         [FORMAT_OFF] = {"off", off_read, false, false},
    [FORMAT_PLY] = {"ply", ply_read, false, false},        [FORMAT_STL] = {"stl", stl_read, true, false},
    [FORMAT_GLTF] = {"gltf", gltf_read, true, true},       [FORMAT_GLB] = {"glb", gltf_read, true, true},
    [FORMAT_MOCHI_JSON] = {"json", nullptr, false, false}, [FORMAT_MOCHI_HDF5] = {"h5", nullptr, false, false},
};

ModelFormat model_get_format(const char *name) {
    const char *dot = strrchr(name, '.'), *extension = dot ? dot + 1 : name;
    ModelFormat format = 0;
    while (format < FORMAT_UNKNOWN &&
           !span_equals_keyword((Span){extension, strlen(extension)}, formats[format].extension))
        format++;
    return format;
}

static bool decode(const ModelSource *source, Model *model, Error *error) {
    const FormatTraits *traits = &formats[source->format];
    if (source->mesh_name && !traits->named_meshes)
        return fail(error, "mesh_name needs a format that names its meshes: glTF, OBJ or STL");
    if (source->mesh_index && !traits->numbered_meshes)
        return fail(error, "mesh_index needs a format that numbers its meshes: glTF");
    if (source->format == FORMAT_MOCHI_JSON)
        return mochi_json_read(source->bytes, model, error);
    if (source->format == FORMAT_MOCHI_HDF5)
        return source->hdf5->decode(source->hdf5, source->bytes, model, error);
    MeshBuilder builder;
    builder_initialize(&builder, &model->mesh, error);
    bool read = traits->read_mesh(source, &builder) && builder_finish(&builder);
    builder_free(&builder);
    return read;
}

bool model_read_source(ModelSource *source, FileBytes *file, Error *error) {
    if (source->path) {
        if (!file_read(source->path, MAX_FILE_BYTES, file, error))
            return false;
        source->bytes = (Span){file->data, file->size};
    }
    return source->bytes.length > 0 || fail(error, "the file is empty");
}

bool model_load(const ModelSource *source, Model *model, Error *error) {
    ModelSource loaded_source = *source;
    FileBytes file = {};
    bool decoded = model_read_source(&loaded_source, &file, error) && decode(&loaded_source, model, error);
    free(file.data);
    return decoded && model_check(model, NAMING_JSON, error) && model_bake(model, &source->bake, error);
}

bool model_save(Model *model, const char *path, const Hdf5Codec *hdf5, Error *error) {
    FileBytes file = {};
    bool saved = model_prepare_export(model, error) &&
                 (hdf5 ? hdf5->encode(hdf5, model, &file, error) : mochi_json_write(model, &file, error)) &&
                 file_replace(path, (Span){file.data, file.size}, error);
    free(file.data);
    return saved;
}
