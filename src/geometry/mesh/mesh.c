#include "geometry/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

void *copy_block(const void *block, size_t bytes, bool *copied) {
    if (!block || bytes == 0)
        return nullptr;
    void *copy = malloc(bytes);
    if (copy)
        memcpy(copy, block, bytes);
    else
        *copied = false;
    return copy;
}

bool mesh_copy(Mesh *to, const Mesh *from) {
    size_t indices = (size_t)from->element_count * from->nodes_per_element;
    size_t weights = (size_t)from->vertex_count * from->skinning.weights_per_node;
    bool copied = true;
    Mesh copy = *from;
    copy.vertices = copy_block(from->vertices, from->vertex_count * sizeof(Vec3), &copied);
    copy.indices = copy_block(from->indices, indices * sizeof(uint32_t), &copied);
    copy.skinning.indices = copy_block(from->skinning.indices, weights * sizeof(uint32_t), &copied);
    copy.skinning.weights = copy_block(from->skinning.weights, weights * sizeof(double), &copied);
    if (!copied)
        mesh_free(&copy);
    *to = copy;
    return copied;
}

bool materials_copy(Materials *to, const Materials *from, uint32_t index_count) {
    bool copied = true;
    Materials copy = {};
    copy.indices = copy_block(from->indices, index_count * sizeof(uint32_t), &copied);
    copy.names = copy_block(from->names, from->count * sizeof(char *), &copied);
    for (; copied && copy.count < from->count; copy.count++) {
        const char *name = from->names[copy.count];
        copy.names[copy.count] = copy_block(name, strlen(name) + 1, &copied);
    }
    if (!copied)
        materials_free(&copy);
    *to = copy;
    return copied;
}

size_t mesh_count_bytes(const Mesh *mesh) {
    size_t bytes_per_vertex = sizeof(Vec3) + mesh->skinning.weights_per_node * (sizeof(uint32_t) + sizeof(double));
    return mesh->vertex_count * bytes_per_vertex + sizeof(uint32_t) * mesh->element_count * mesh->nodes_per_element;
}

void mesh_free(Mesh *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
    free(mesh->skinning.indices);
    free(mesh->skinning.weights);
    *mesh = (Mesh){};
}

void materials_free(Materials *materials) {
    for (uint32_t i = 0; i < materials->count; i++)
        free(materials->names[i]);
    free(materials->names);
    free(materials->indices);
    *materials = (Materials){};
}
