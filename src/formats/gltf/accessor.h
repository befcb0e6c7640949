/* glTF accessors: typed views of buffer data. */
#ifndef FORMATS_GLTF_ACCESSOR_H
#define FORMATS_GLTF_ACCESSOR_H

#include "formats/gltf/document.h"
#include "formats/io/bytes.h"

/* The value is the number of components. */
typedef enum GltfElementType : uint32_t {
    GLTF_SCALAR = 1,
    GLTF_VEC3 = 3,
    GLTF_VEC4 = 4,
    GLTF_MAT4 = 16
} GltfElementType;

/* Every element has been validated to lie within its buffer. */
typedef struct GltfAccessor {
    uint32_t count;
    Scalar type;
    double divisor; /* of a normalized integer, else 0 */
    size_t element_size, stride;
    const char *data; /* nullptr if all elements are zero */

    /* Elements that override those of `data`, sorted by index. */
    uint32_t sparse_count;
    Scalar sparse_index_type;
    const char *sparse_indices, *sparse_values;
} GltfAccessor;

/* Reads the accessor with the index `reference`. If `expected_count` is not 0, the accessor must have that count. */
bool gltf_read_accessor(GltfDocument *document, const json_t *reference, GltfElementType element_type,
                        uint32_t expected_count, GltfAccessor *accessor);

/* Reads only `count`, `type`, `divisor`, `element_size` and `stride` from the accessor object `json`. */
bool gltf_read_accessor_format(const GltfDocument *document, const json_t *json, GltfElementType element_type,
                               GltfAccessor *accessor);

double gltf_get_component(const GltfAccessor *accessor, uint32_t element, uint32_t component);

/* Components `first_component` to `first_component + 2`. */
static inline Vec3 gltf_get_vector(const GltfAccessor *accessor, uint32_t element, uint32_t first_component) {
    return vec3(gltf_get_component(accessor, element, first_component),
                gltf_get_component(accessor, element, first_component + 1),
                gltf_get_component(accessor, element, first_component + 2));
}

#endif
