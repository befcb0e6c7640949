#include "shim/draco.h"

#include <draco/compression/decode.h>

#include <cstdio>
#include <memory>

struct DracoMesh : draco::Mesh {};

DracoMesh *draco_decode(const char *bytes, size_t size, char *message, size_t message_size) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(bytes, size);
        auto mesh = std::make_unique<DracoMesh>();
        draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, static_cast<draco::Mesh *>(mesh.get()));
        if (status.ok())
            return mesh.release();
        std::snprintf(message, message_size, "the compressed data is corrupt: %s", status.error_msg());
    } catch (const std::exception &) {
        std::snprintf(message, message_size, "not enough memory");
    }
    return nullptr;
}

void draco_free(DracoMesh *mesh) {
    delete mesh;
}

uint32_t draco_get_vertex_count(const DracoMesh *mesh) {
    return mesh->num_points();
}

uint32_t draco_get_triangle_count(const DracoMesh *mesh) {
    return mesh->num_faces();
}

void draco_copy_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face)
        for (draco::PointIndex point : mesh->face(face))
            *indices++ = point.value();
}

bool draco_copy_attribute(DracoMesh *mesh, uint32_t id, uint32_t component_count, float *values) {
    int32_t index = mesh->GetAttributeIdByUniqueId(id);
    draco::PointAttribute *attribute = index >= 0 ? mesh->attribute(index) : nullptr;
    if (!attribute || attribute->num_components() != component_count ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh->num_points()))
        return false;
    attribute->set_normalized(false);
    for (draco::PointIndex point(0); point < mesh->num_points(); ++point, values += component_count) {
        draco::AttributeValueIndex value_index = attribute->mapped_index(point);
        if (value_index.value() >= attribute->size() || !attribute->ConvertValue(value_index, values))
            return false;
    }
    return true;
}
