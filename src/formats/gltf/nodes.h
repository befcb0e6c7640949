/* The glTF node hierarchy and its transforms. */
#ifndef FORMATS_GLTF_NODES_H
#define FORMATS_GLTF_NODES_H

#include "formats/gltf/accessor.h"

typedef struct Affine {
    Mat3 linear;
    Vec3 translation;
} Affine;

static inline Affine affine_identity() {
    return (Affine){mat3_diagonal(vec3_splat(1)), vec3_zero()};
}

static inline Vec3 affine_apply(const Affine *affine, Vec3 point) {
    return vec3_add(mat3_apply(affine->linear, point), affine->translation);
}

/* Applies `inner`, then `outer`. */
static inline Affine affine_multiply(const Affine *outer, Affine inner) {
    return (Affine){mat3_mul(outer->linear, inner.linear), affine_apply(outer, inner.translation)};
}

static inline double affine_get_determinant(const Affine *affine) {
    return vec3_dot(vec3_cross(affine->linear.x, affine->linear.y), affine->linear.z);
}

/* A transform relative to the parent node. */
typedef struct GltfTransform {
    Affine matrix;
    Quat rotation; /* the rotation factor of `matrix` */
} GltfTransform;

typedef struct GltfNode {
    const json_t *json; /* nullptr until the node is visited */
    const struct GltfNode *parent;
    GltfTransform local;
    Affine global;
} GltfNode;

typedef struct GltfHierarchy {
    GltfNode *nodes; /* by node index */
    size_t node_count;
    ModelIntegers order;       /* indices of the visited nodes, in preorder */
    uint32_t scene_node_count; /* the default scene is this prefix of `order` */
    bool complete;             /* gltf_read_remaining_nodes has run */
} GltfHierarchy;

/* Visits the nodes of the default scene: "scene", else the first scene, else all root nodes. `hierarchy` must be
 * zeroed. Call gltf_free_hierarchy also after a failure. */
bool gltf_read_hierarchy(GltfDocument *document, GltfHierarchy *hierarchy);

/* Visits the nodes outside the default scene, which skins and physics extensions may reference. */
bool gltf_read_remaining_nodes(GltfDocument *document, GltfHierarchy *hierarchy);

void gltf_free_hierarchy(GltfHierarchy *hierarchy);

/* EXT_mesh_gpu_instancing. */
typedef struct GltfInstances {
    uint32_t count;             /* 0 if the node is not instanced */
    GltfAccessor attributes[3]; /* translation, rotation and scale; an absent one has count 0 */
} GltfInstances;

bool gltf_read_instances(GltfDocument *document, const GltfNode *node, GltfInstances *instances);
GltfTransform gltf_get_instance_transform(const GltfInstances *instances, uint32_t index);

#endif
