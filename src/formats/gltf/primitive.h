/* The vertex attributes and indices of a glTF mesh primitive, with Draco compression decoded. */
#ifndef FORMATS_GLTF_PRIMITIVE_H
#define FORMATS_GLTF_PRIMITIVE_H

#include "formats/gltf/accessor.h"

/* Lower modes are points and lines. */
typedef enum GltfMode : uint32_t { GLTF_TRIANGLES = 4, GLTF_TRIANGLE_STRIP, GLTF_TRIANGLE_FAN } GltfMode;

/* JOINTS_n and WEIGHTS_n: four joint influences for each vertex. */
typedef struct GltfJointSet {
    GltfAccessor joints, weights;
} GltfJointSet;

typedef struct GltfPrimitive {
    uint32_t mode;
    uint32_t index_count; /* the vertex count if the primitive is not indexed; 0 if it has no positions */
    bool indexed;
    GltfAccessor positions, indices;
    Span material_name;
    ARRAY(GltfAccessor) morph_targets; /* position displacements; count is 0 for a target without them */
    ARRAY(GltfJointSet) joint_sets;
    ARRAY(char *) decoded_arrays; /* the memory of the accessors that were decoded from Draco */
} GltfPrimitive;

/* Call gltf_free_primitive also after a failure. */
bool gltf_read_primitive(GltfDocument *document, const json_t *json, GltfPrimitive *primitive);
void gltf_free_primitive(GltfPrimitive *primitive);

#endif
