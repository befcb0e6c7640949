/* The samples of a heightfield, in tiles of 16 x 16 cells under a min-max tree with 4 x 4 children to a node. Nodes are
 * immutable and reference-counted, so an edit copies only the tiles that it changes and the paths to them.
 *
 * Cell (column, row) has the index row * (columns - 1) + column, and cell c holds triangles 2c and 2c + 1. They share
 * the diagonal from sample (column + 1, row) to sample (column, row + 1), which is edge 1 of both. */
#ifndef GEOMETRY_MESH_HEIGHT_TREE_H
#define GEOMETRY_MESH_HEIGHT_TREE_H

#include "geometry/bvh/aabb4.h"
#include "geometry/mesh/triangle_pair.h"
#include "geometry/shapes/geometry.h"

typedef struct HeightNode HeightNode; /* geometry/mesh/height_node.h */

/* Each child of a node at level n is 4^n cells wide. Tiles are at level 1; their children, the blocks, are at level 0
 * and have no nodes of their own. */
typedef struct HeightTree {
    HeightNode *root;
    uint32_t root_level;
    bool has_holes;
    uint32_t columns, rows; /* of samples */
    double spacing_x, spacing_z;
} HeightTree;

/* Enough for a side of MAX_ELEMENTS samples. */
constexpr uint32_t HEIGHT_TREE_LEVEL_COUNT = 13;

/* Both return false when memory runs out, with a null root in `tree`. `patch` must lie within the heightfield. */
[[nodiscard]] bool height_tree_build(HeightTree *tree, const Heightfield *field);
[[nodiscard]] bool height_tree_edit(HeightTree *tree, const HeightTree *original, const HeightPatch *patch);

/* Both accept a null root. */
void height_tree_release(HeightTree *tree);
size_t height_tree_count_unshared_bytes(const HeightTree *tree);

/* The exact bounds of all samples, those around holes included. */
Aabb height_tree_get_bounds(const HeightTree *tree);

/* The greatest dot product of a sample with the unit vector `direction`. */
double height_tree_get_support_distance(const HeightTree *tree, Vec3 direction);

/* Writes all columns * rows heights, x fastest. */
void height_tree_copy_heights(const HeightTree *tree, double *heights);

/* The sum of a hash of each sample in the rectangle of `patch`, whose `heights` it ignores. */
uint64_t height_tree_hash_samples(const HeightTree *tree, const HeightPatch *patch);

Vec3 height_tree_get_sample(const HeightTree *tree, uint32_t column, uint32_t row);
bool height_tree_is_hole(const HeightTree *tree, uint32_t column, uint32_t row);

/* The triangles of a cell, even of a hole. `vertices` receives its four samples, which the result borrows. */
TrianglePair height_tree_get_cell(const HeightTree *tree, uint32_t column, uint32_t row, Vec3 vertices[4]);

/* A node or block whose children are being visited. */
typedef struct HeightFrame {
    Float4 order_keys[4];
    const HeightNode *node; /* for a block, its tile */
    uint32_t column, row;   /* of its first cell */
} HeightFrame;

typedef struct HeightTreeIterator {
    SlabRay ray;
    Float4 side_offsets[2][2], side_scales[2][2]; /* for x and z, of the sides that the ray enters and leaves by */
    const HeightTree *tree;
    uint32_t level, top_level;
    Vec3 cell_vertices[4];
    HeightFrame frames[HEIGHT_TREE_LEVEL_COUNT];
} HeightTreeIterator;

/* Iterates, nearest first, over the cells other than holes whose AABBs `box` hits as it moves by `translation`. */
void height_tree_cast_begin(HeightTreeIterator *iterator, const HeightTree *tree, Aabb box, Vec3 translation);
bool height_tree_cast_next(HeightTreeIterator *iterator, double max_fraction, TrianglePair *pair);

#endif
