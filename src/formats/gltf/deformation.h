/* Applies default morph weights and skins to the positions of a glTF primitive. */
#ifndef FORMATS_GLTF_DEFORMATION_H
#define FORMATS_GLTF_DEFORMATION_H

#include "formats/gltf/nodes.h"
#include "formats/gltf/primitive.h"

/* For each joint, its global transform times its inverse bind matrix. */
typedef ARRAY(Affine) GltfSkin;

typedef struct GltfMorphWeight {
    uint32_t target;
    double weight;
} GltfMorphWeight;

typedef struct GltfDeformation {
    ARRAY(GltfMorphWeight) weights; /* the non-zero weights, by increasing target */
    const GltfSkin *skin;           /* nullptr if the mesh is not skinned */
} GltfDeformation;

/* Fills the empty `skin` from the skin object `json`. */
bool gltf_read_skin(GltfDocument *document, GltfHierarchy *hierarchy, const json_t *json, GltfSkin *skin);

/* Replaces `deformation->weights` by those of the JSON array `weights`, which may be nullptr. */
bool gltf_read_morph_weights(const json_t *weights, GltfDeformation *deformation, Error *error);

/* Computes the deformed position of `vertex`. If it is skinned, adds 1 to `orientation` when its skinning matrix
 * preserves orientation, and subtracts 1 when it is a reflection. */
bool gltf_deform_vertex(const GltfPrimitive *primitive, const GltfDeformation *deformation, uint32_t vertex,
                        Vec3 *position, int64_t *orientation, Error *error);

#endif
