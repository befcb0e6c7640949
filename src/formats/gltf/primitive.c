#include "formats/gltf/primitive.h"

#include <stdio.h>

#include "base/limits.h"
#include "formats/gltf/buffer.h"
#include "shim/draco.h"

typedef struct PrimitiveReader {
    GltfDocument *document;
    GltfPrimitive *primitive;
    const json_t *attributes;
    DracoMesh *draco;        /* nullptr if the primitive is not compressed */
    const json_t *draco_ids; /* maps attribute names to Draco attribute ids */
} PrimitiveReader;

/* Points `accessor` to a new array of 32-bit components that the primitive owns. Returns nullptr on failure. */
static void *allocate_decoded_array(const PrimitiveReader *reader, GltfAccessor *accessor, uint32_t count, Scalar type,
                                    GltfElementType element_type) {
    *accessor = (GltfAccessor){.count = count, .type = type};
    accessor->stride = accessor->element_size = element_type * get_scalar_size(type);
    char *data = malloc(count * accessor->stride + 1);
    if (!data || !array_push(&reader->primitive->decoded_arrays, data))
        return free(data), fail_memory(reader->document->error), nullptr;
    accessor->data = data;
    return data;
}

static bool read_draco_attribute(const PrimitiveReader *reader, const char *name, GltfElementType type,
                                 GltfAccessor *accessor) {
    GltfDocument *document = reader->document;
    const json_t *json = gltf_resolve(document, "accessors", json_object_get(reader->attributes, name), nullptr);
    GltfAccessor format;
    uint32_t id = 0;
    if (!json || !gltf_read_accessor_format(document, json, type, &format) ||
        !gltf_read_integer(document, reader->draco_ids, name, &id))
        return false;
    float *values =
        allocate_decoded_array(reader, accessor, draco_get_vertex_count(reader->draco), SCALAR_FLOAT32, type);
    accessor->divisor = format.divisor;
    return values &&
           (draco_copy_attribute(reader->draco, id, type, values) ||
            fail(document->error, "the Draco data has no attribute %u with %u components for %s", id, type, name));
}

static bool read_attribute(const PrimitiveReader *reader, const char *name, GltfElementType type,
                           GltfAccessor *accessor) {
    if (reader->draco && json_object_get(reader->draco_ids, name))
        return read_draco_attribute(reader, name, type, accessor);
    uint32_t expected_count =
        reader->draco ? draco_get_vertex_count(reader->draco) : reader->primitive->positions.count;
    return gltf_read_accessor(reader->document, json_object_get(reader->attributes, name), type, expected_count,
                              accessor);
}

/* Decodes the Draco data and reads its indices, unless the file also has the uncompressed positions. */
static bool decode_draco(PrimitiveReader *reader, const json_t *extension) {
    GltfDocument *document = reader->document;
    const json_t *positions =
        gltf_resolve(document, "accessors", json_object_get(reader->attributes, "POSITION"), nullptr);
    if (json_object_get(positions, "bufferView"))
        return true;
    GltfView view;
    if (!positions || !gltf_read_view(document, extension, &view))
        return false;
    reader->draco_ids = json_object_get(extension, "attributes");
    if (!json_object_get(reader->draco_ids, "POSITION"))
        return fail(document->error, "attributes.POSITION is missing");
    reader->draco =
        draco_decode(view.bytes.start, view.bytes.length, document->error->message, sizeof document->error->message);
    if (!reader->draco)
        return false;
    uint32_t triangle_count = draco_get_triangle_count(reader->draco),
             vertex_count = draco_get_vertex_count(reader->draco);
    if (vertex_count == 0 || vertex_count > MAX_ELEMENTS || triangle_count > MAX_ELEMENTS)
        return fail(document->error, "%u vertices and %u triangles are outside the range of 1 to %d", vertex_count,
                    triangle_count, MAX_ELEMENTS);
    uint32_t *indices =
        allocate_decoded_array(reader, &reader->primitive->indices, 3 * triangle_count, SCALAR_UINT32, GLTF_SCALAR);
    if (indices)
        draco_copy_indices(reader->draco, indices);
    return indices != nullptr;
}

static bool read_topology(const PrimitiveReader *reader, const json_t *json) {
    GltfDocument *document = reader->document;
    GltfPrimitive *primitive = reader->primitive;
    const json_t *indices = json_object_get(json, "indices");
    primitive->mode = GLTF_TRIANGLES;
    primitive->indexed = indices || reader->draco;
    if (!reader->draco && (!gltf_read_integer(document, json, "mode", &primitive->mode) ||
                           (indices && !gltf_read_accessor(document, indices, GLTF_SCALAR, 0, &primitive->indices))))
        return false;
    primitive->index_count = primitive->indexed ? primitive->indices.count : primitive->positions.count;
    if (primitive->mode > GLTF_TRIANGLE_FAN)
        return fail(document->error, "mode %u is unknown", primitive->mode);
    if (primitive->indexed && (primitive->indices.type == SCALAR_FLOAT32 || primitive->indices.divisor))
        return fail(document->error, "indices must be integers");
    return primitive->mode != GLTF_TRIANGLES || primitive->index_count % 3 == 0 ||
           fail(document->error, "the index count %u of a triangle list is not a multiple of 3",
                primitive->index_count);
}

static bool read_material_name(const PrimitiveReader *reader, const json_t *reference) {
    const json_t *material = reference ? gltf_resolve(reader->document, "materials", reference, nullptr) : nullptr;
    const char *name = gltf_get_string(material, "name");
    reader->primitive->material_name = (Span){name, name ? strlen(name) : 0};
    return material || !reference;
}

static bool read_morph_targets(const PrimitiveReader *reader, const json_t *targets) {
    GltfPrimitive *primitive = reader->primitive;
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *reference = json_object_get(json_array_get(targets, i), "POSITION");
        GltfAccessor target = {};
        if (reference &&
            !gltf_read_accessor(reader->document, reference, GLTF_VEC3, primitive->positions.count, &target))
            return error_prefix(reader->document->error, "targets[%zu]: ", i), false;
        if (!array_push(&primitive->morph_targets, target))
            return fail_memory(reader->document->error);
    }
    return true;
}

static bool read_joint_sets(const PrimitiveReader *reader) {
    for (uint32_t i = 0;; i++) {
        char joints[24], weights[24];
        snprintf(joints, sizeof joints, "JOINTS_%u", i);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", i);
        if (!json_object_get(reader->attributes, joints))
            return true;
        GltfJointSet set;
        if (!read_attribute(reader, joints, GLTF_VEC4, &set.joints) ||
            !read_attribute(reader, weights, GLTF_VEC4, &set.weights))
            return error_prefix(reader->document->error, "%s and %s: ", joints, weights), false;
        if (!array_push(&reader->primitive->joint_sets, set))
            return fail_memory(reader->document->error);
    }
}

bool gltf_read_primitive(GltfDocument *document, const json_t *json, GltfPrimitive *primitive) {
    *primitive = (GltfPrimitive){};
    PrimitiveReader reader = {
        .document = document, .primitive = primitive, .attributes = json_object_get(json, "attributes")};
    if (!json_object_get(reader.attributes, "POSITION"))
        return true; /* The specification tells readers to skip such a primitive. */
    const json_t *draco = gltf_get_extension(json, "KHR_draco_mesh_compression");
    bool succeeded = !draco || decode_draco(&reader, draco);
    if (!succeeded)
        error_prefix(document->error, "KHR_draco_mesh_compression: ");
    succeeded = succeeded && read_attribute(&reader, "POSITION", GLTF_VEC3, &primitive->positions) &&
                read_topology(&reader, json) && read_material_name(&reader, json_object_get(json, "material")) &&
                read_morph_targets(&reader, json_object_get(json, "targets")) && read_joint_sets(&reader);
    draco_free(reader.draco);
    return succeeded;
}

void gltf_free_primitive(GltfPrimitive *primitive) {
    for (uint32_t i = 0; i < primitive->decoded_arrays.count; i++)
        free(primitive->decoded_arrays.items[i]);
    array_free(&primitive->decoded_arrays);
    array_free(&primitive->morph_targets);
    array_free(&primitive->joint_sets);
}
