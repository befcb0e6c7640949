/* An open glTF file, from which transformed copies of meshes are appended to a MeshBuilder. */
#ifndef FORMATS_GLTF_ASSET_H
#define FORMATS_GLTF_ASSET_H

#include "formats/gltf/deformation.h"
#include "formats/readers/builder.h"

typedef struct GltfMesh {
    bool parsed;
    ARRAY(GltfPrimitive) primitives;
    double triangle_count; /* an upper bound, which counts each point and line vertex as a triangle */
    double joint_influence_count;
} GltfMesh;

typedef struct GltfAsset {
    GltfDocument document;
    GltfHierarchy hierarchy;
    GltfMesh *meshes;                              /* by mesh index, parsed on first use */
    GltfSkin *skins;                               /* by skin index, read on first use */
    double triangle_count, deformation_step_count; /* totals of gltf_count_mesh */

    /* Scratch memory for the current primitive. */
    GltfDeformation deformation;
    ModelIntegers welded_indices; /* by vertex */
} GltfAsset;

/* Call gltf_close_asset also after a failure. Closing a zeroed asset does nothing. */
bool gltf_open_asset(GltfAsset *asset, const ModelSource *source, Error *error);
void gltf_close_asset(GltfAsset *asset);

/* The joints of a skin determine the global position of its mesh, and the transform of the mesh's node is ignored. */
static inline bool gltf_is_skinned(const GltfNode *node) {
    return json_object_get(node->json, "skin") != nullptr;
}

/* In the next two functions, `node` supplies the skin and overrides the morph weights. It may be nullptr. */

/* Parses a mesh and counts `copy_count` copies of it against the limits of one file. A small file can instantiate a
 * mesh many times, so this must precede gltf_append_mesh. */
bool gltf_count_mesh(GltfAsset *asset, uint32_t mesh_index, const GltfNode *node, uint32_t copy_count);

/* Appends a mesh after applying its morph targets, its skin and then `matrix`. Equal vertices are welded. */
bool gltf_append_mesh(GltfAsset *asset, uint32_t mesh_index, const GltfNode *node, const Affine *matrix,
                      MeshBuilder *builder);

#endif
