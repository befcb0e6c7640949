/* Accumulates a reader's vertices, faces and materials into a triangle mesh. */
#ifndef FORMATS_READERS_BUILDER_H
#define FORMATS_READERS_BUILDER_H

#include <jansson.h>

#include "base/limits.h"
#include "formats/io/scanner.h"
#include "formats/model/model.h"
#include "geometry/mesh/weld.h"

/* A face of more than three vertices. It is stored as a fan until builder_finish, because its vertices may appear later
 * in the file. */
typedef struct FanFace {
    uint32_t first_index, face_vertex_count;
} FanFace;

typedef struct MeshBuilder {
    ModelMesh *mesh;
    Error *error;
    Welder welder;
    uint32_t welded_vertices, welded_indices; /* as of the last builder_weld_added */
    ARRAY(FanFace) fans;
    uint32_t face_vertex_count, face_first_index, face_last_index; /* of the face in progress */
    uint32_t material;
    json_t *material_indices; /* by name */
    bool remove_unused;       /* remove unreferenced vertices, unless there are no triangles */
} MeshBuilder;

void builder_initialize(MeshBuilder *builder, ModelMesh *mesh, Error *error);

/* Reserves additional capacity. The caller must validate the counts against the file size. */
bool builder_reserve(MeshBuilder *builder, size_t vertices, size_t triangles);

/* A reader uses only one of these two. builder_weld_vertex reuses an equal vertex if one exists. */
bool builder_add_vertex(MeshBuilder *builder, Vec3 point);
bool builder_weld_vertex(MeshBuilder *builder, Vec3 point, uint32_t *index);

/* Sets the material of subsequent faces. An empty `name` selects no material. */
bool builder_use_material(MeshBuilder *builder, Span name);

/* Every index must be in range when builder_finish is called. */
bool builder_add_triangle(MeshBuilder *builder, uint32_t a, uint32_t b, uint32_t c);
bool builder_add_face_vertex(MeshBuilder *builder, uint32_t index);

/* A face of fewer than three vertices is discarded. */
bool builder_end_face(MeshBuilder *builder);

/* Welds the vertices added by builder_add_vertex since the last call. Triangles added since then must reference only
 * those vertices. */
bool builder_weld_added(MeshBuilder *builder);

/* Discards all vertices and faces. The builder must not have welded vertices or used materials. */
void builder_clear(MeshBuilder *builder);

bool builder_finish(MeshBuilder *builder);

/* Frees scratch memory. The caller owns the mesh. */
void builder_free(MeshBuilder *builder);

#endif
