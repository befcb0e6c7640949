#include "formats/gltf/accessor.h"

#include "formats/gltf/buffer.h"

/* Locates `count` elements at the "byteOffset" of `owner` in its buffer view. `stride` is the element size on entry,
 * and the distance between elements on return. */
static bool locate_elements(GltfDocument *document, const json_t *owner, uint32_t count, size_t *stride,
                            const char **data) {
    GltfView view;
    uint32_t offset = 0;
    if (!gltf_read_view(document, owner, &view) || !gltf_read_integer(document, owner, "byteOffset", &offset))
        return false;
    size_t element_size = *stride;
    if (view.stride && view.stride < element_size)
        return fail(document->error, "bufferViews[%u].byteStride is less than the size of an element", view.index);
    *stride = view.stride ? view.stride : element_size;
    if (offset + (uint64_t)*stride * (count - 1) + element_size > view.bytes.length)
        return fail(document->error, "%u elements extend past the end of bufferViews[%u]", count, view.index);
    *data = view.bytes.start + offset;
    return true;
}

static bool read_component_type(const GltfDocument *document, const json_t *json, Scalar *type) {
    constexpr uint32_t FIRST_CODE = 5120; /* The OpenGL type codes are in the order of Scalar. */
    uint32_t code = 0;
    if (!gltf_read_integer(document, json, "componentType", &code))
        return false;
    if (code < FIRST_CODE || code > FIRST_CODE + SCALAR_FLOAT32)
        return fail(document->error, "componentType %u is unknown", code);
    *type = (Scalar)(code - FIRST_CODE);
    return true;
}

static bool read_sparse(GltfDocument *document, const json_t *sparse, GltfAccessor *accessor) {
    const json_t *indices = json_object_get(sparse, "indices"), *values = json_object_get(sparse, "values");
    if (!gltf_read_integer(document, sparse, "count", &accessor->sparse_count) ||
        !read_component_type(document, indices, &accessor->sparse_index_type))
        return false;
    size_t index_stride = get_scalar_size(accessor->sparse_index_type), value_stride = accessor->element_size;
    return accessor->sparse_count == 0 ||
           (locate_elements(document, indices, accessor->sparse_count, &index_stride, &accessor->sparse_indices) &&
            locate_elements(document, values, accessor->sparse_count, &value_stride, &accessor->sparse_values));
}

bool gltf_read_accessor_format(const GltfDocument *document, const json_t *json, GltfElementType element_type,
                               GltfAccessor *accessor) {
    static const char *const names[] = {
        [GLTF_SCALAR] = "SCALAR", [GLTF_VEC3] = "VEC3", [GLTF_VEC4] = "VEC4", [GLTF_MAT4] = "MAT4"};
    static const double divisors[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX};
    *accessor = (GltfAccessor){};
    const char *name = gltf_get_string(json, "type");
    if (!name || strcmp(name, names[element_type]) != 0)
        return fail(document->error, "type must be %s", names[element_type]);
    if (!read_component_type(document, json, &accessor->type) ||
        !gltf_read_integer(document, json, "count", &accessor->count))
        return false;
    if (json_is_true(json_object_get(json, "normalized")) && accessor->type <= SCALAR_UINT16)
        accessor->divisor = divisors[accessor->type];
    accessor->stride = accessor->element_size = element_type * get_scalar_size(accessor->type);
    return true;
}

static bool read_accessor_data(GltfDocument *document, const json_t *json, uint32_t expected_count,
                               GltfAccessor *accessor) {
    if (expected_count && accessor->count != expected_count)
        return fail(document->error, "expected a count of %u, got %u", expected_count, accessor->count);
    if (accessor->count == 0)
        return true;
    const json_t *sparse = json_object_get(json, "sparse");
    if (sparse && !read_sparse(document, sparse, accessor))
        return error_prefix(document->error, "sparse: "), false;
    if (json_object_get(json, "bufferView"))
        return locate_elements(document, json, accessor->count, &accessor->stride, &accessor->data);

    /* Zero elements occupy no bytes, so nothing else bounds the memory that `count` makes the caller allocate. */
    return expected_count || accessor->count <= document->source->bytes.length + document->loaded_bytes ||
           fail(document->error, "count %u, without a bufferView, exceeds the size of the file", accessor->count);
}

bool gltf_read_accessor(GltfDocument *document, const json_t *reference, GltfElementType element_type,
                        uint32_t expected_count, GltfAccessor *accessor) {
    uint32_t index;
    const json_t *json = gltf_resolve(document, "accessors", reference, &index);
    if (!json)
        return false;
    if (!gltf_read_accessor_format(document, json, element_type, accessor) ||
        !read_accessor_data(document, json, expected_count, accessor))
        return error_prefix(document->error, "accessors[%u]: ", index), false;
    return true;
}

static const char *find_sparse_value(const GltfAccessor *accessor, uint32_t element) {
    Scalar index_type = accessor->sparse_index_type;
    size_t low = 0, high = accessor->sparse_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        double index =
            bytes_read_scalar(accessor->sparse_indices + middle * get_scalar_size(index_type), index_type, false);
        if (index == element)
            return accessor->sparse_values + middle * accessor->element_size;
        if (index < element)
            low = middle + 1;
        else
            high = middle;
    }
    return nullptr;
}

double gltf_get_component(const GltfAccessor *accessor, uint32_t element, uint32_t component) {
    const char *bytes = accessor->sparse_count ? find_sparse_value(accessor, element) : nullptr;
    if (!bytes && !accessor->data)
        return 0;
    bytes = bytes ? bytes : accessor->data + element * accessor->stride;
    double value = bytes_read_scalar(bytes + component * get_scalar_size(accessor->type), accessor->type, false);
    return accessor->divisor ? max_double(value / accessor->divisor, -1) : value;
}
