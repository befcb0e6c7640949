/* Decodes Draco-compressed triangle meshes with libdraco. */
#ifndef SHIM_DRACO_H
#define SHIM_DRACO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

/* On failure, returns nullptr and writes the cause to `message`. */
DracoMesh *draco_decode(const char *bytes, size_t size, char *message, size_t message_size);

/* `mesh` may be nullptr. */
void draco_free(DracoMesh *mesh);

uint32_t draco_get_vertex_count(const DracoMesh *mesh);
uint32_t draco_get_triangle_count(const DracoMesh *mesh);

/* Writes three vertex indices for each triangle. */
void draco_copy_indices(const DracoMesh *mesh, uint32_t *indices);

/* Writes `component_count` values for each vertex, without normalizing integers. Returns false if the attribute with
 * the unique id `id` is absent, incomplete, or has another component count. */
bool draco_copy_attribute(DracoMesh *mesh, uint32_t id, uint32_t component_count, float *values);

#ifdef __cplusplus
}
#endif

#endif
