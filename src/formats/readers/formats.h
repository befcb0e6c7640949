/* Reads and writes model files. Error messages give the location and cause; the caller prefixes the path. */
#ifndef FORMATS_READERS_FORMATS_H
#define FORMATS_READERS_FORMATS_H

#include "formats/io/file.h"
#include "formats/model/model.h"

typedef enum ModelFormat {
    FORMAT_OBJ,
    FORMAT_OFF,
    FORMAT_PLY,
    FORMAT_STL,
    FORMAT_GLTF,
    FORMAT_GLB,
    FORMAT_MOCHI_JSON,
    FORMAT_MOCHI_HDF5,
    FORMAT_UNKNOWN
} ModelFormat;

#define FORMAT_NAMES "obj, off, ply, stl, gltf, glb, mochi.json or mochi.h5"

/* The optional module bullet3d.hdf5 returns an Hdf5Codec in a userdata with this metatable. Increment the number when
 * Hdf5Codec or the schema changes. */
#define HDF5_CODEC_TYPE "bullet3d.hdf5 codec 2"

typedef struct Hdf5Codec {
    bool (*decode)(const struct Hdf5Codec *codec, Span bytes, Model *model, Error *error);
    bool (*encode)(const struct Hdf5Codec *codec, const Model *model, FileBytes *bytes, Error *error);
} Hdf5Codec;

typedef struct ModelSource {
    ModelFormat format;
    const char *path; /* nullptr for a model that is given as `bytes` */
    Span bytes;
    const char *mesh_name; /* nullptr for all */
    uint32_t mesh_index;   /* of a glTF mesh, from 1; 0 for all */
    Bake bake;
    const Hdf5Codec *hdf5; /* for FORMAT_MOCHI_HDF5 */
} ModelSource;

/* Matches the last extension of a path, or a format name such as "obj" or "mochi.json", case-insensitively. */
ModelFormat model_get_format(const char *name);

/* If `source` has a path, reads the file into `file` and points `source->bytes` to it. Fails if there are no bytes. The
 * caller frees `file->data`, also after a failure. */
bool model_read_source(ModelSource *source, FileBytes *file, Error *error);

/* Reads, validates and bakes. `model` must be empty; the caller frees it, also after a failure. */
bool model_load(const ModelSource *source, Model *model, Error *error);

/* Replaces the file atomically. `model` must be validated, and is modified by model_prepare_export. If `hdf5` is
 * nullptr, the format is JSON. */
bool model_save(Model *model, const char *path, const Hdf5Codec *hdf5, Error *error);

#endif
