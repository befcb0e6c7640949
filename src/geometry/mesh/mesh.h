/* Indexed meshes as plain arrays, shared by geometry and model files. */
#ifndef GEOMETRY_MESH_MESH_H
#define GEOMETRY_MESH_MESH_H

#include <stddef.h>
#include <stdint.h>

#include "base/vec3.h"

/* For each vertex, `weights_per_node` indices and as many weights. Absent where that is 0. */
typedef struct Skinning {
    uint32_t weights_per_node;
    uint32_t *indices;
    double *weights;
} Skinning;

/* Indices start at 0. A point cloud has no elements. A zeroed Mesh is absent. */
typedef struct Mesh {
    uint32_t nodes_per_element; /* 2, 3 or 4 */
    uint32_t vertex_count, element_count;
    Vec3 *vertices;
    uint32_t *indices;
    Skinning skinning;
} Mesh;

constexpr uint32_t NO_MATERIAL = UINT32_MAX;

typedef struct Materials {
    uint32_t count;
    char **names;
    /* For each triangle of a mesh or cell of a heightfield, an index into `names` or NO_MATERIAL. May be nullptr. */
    uint32_t *indices;
} Materials;

/* The copies own their arrays, which come from malloc. False when memory runs out, with `to` zeroed. */
bool mesh_copy(Mesh *to, const Mesh *from);
bool materials_copy(Materials *to, const Materials *from, uint32_t index_count);

/* A copy from malloc, or nullptr where there is nothing to copy. Clears `copied` when memory runs out. */
void *copy_block(const void *block, size_t bytes, bool *copied);

/* The size of the arrays. */
size_t mesh_count_bytes(const Mesh *mesh);

/* Free the arrays and zero the struct. */
void mesh_free(Mesh *mesh);
void materials_free(Materials *materials);

#endif
