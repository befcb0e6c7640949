/* The reader of each format. `source->bytes` holds the whole file. */
#ifndef FORMATS_READERS_READERS_H
#define FORMATS_READERS_READERS_H

#include "formats/readers/builder.h"
#include "formats/readers/formats.h"

bool obj_read(const ModelSource *source, MeshBuilder *builder);
bool off_read(const ModelSource *source, MeshBuilder *builder);
bool ply_read(const ModelSource *source, MeshBuilder *builder);
bool stl_read(const ModelSource *source, MeshBuilder *builder);

/* Also reads GLB. */
bool gltf_read(const ModelSource *source, MeshBuilder *builder);

bool mochi_json_read(Span bytes, Model *model, Error *error);
bool mochi_json_write(const Model *model, FileBytes *bytes, Error *error);

static inline bool fail_no_such_mesh(const ModelSource *source, Error *error) {
    return fail(error, "no mesh is named '%.200s'", source->mesh_name);
}

#endif
