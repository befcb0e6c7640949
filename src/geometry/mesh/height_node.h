/* The node layout, shared by the files that build and traverse a HeightTree. Child i is at column i % 4 and row i / 4.
 */
#ifndef GEOMETRY_MESH_HEIGHT_NODE_H
#define GEOMETRY_MESH_HEIGHT_NODE_H

#include <string.h>

#include "geometry/mesh/height_tree.h"

constexpr uint32_t TILE_LEVEL = 1;
constexpr uint32_t TILE_SIZE = 16;
constexpr uint32_t BLOCK_SIZE = 4;

/* The lower and then the upper heights of 4 x 4 children, a row to a vector, rounded outward. A child outside the
 * heightfield has an empty range. */
typedef struct HeightRanges {
    Float4 sides[2][4];
} HeightRanges;

struct HeightNode {
    HeightRanges ranges;
    double min_height, max_height; /* exact */
    size_t reference_count;
};

/* A node above TILE_LEVEL. */
typedef struct HeightBranch {
    HeightNode node;
    HeightNode *children[16]; /* nullptr outside the heightfield */
} HeightBranch;

/* Adjacent tiles both store the samples of their common border. Samples outside the heightfield repeat its border. */
typedef struct HeightTile {
    HeightNode node;
    uint16_t solid_cells[16]; /* for each block, one bit for each cell that exists and is no hole */
    double heights[TILE_SIZE + 1][TILE_SIZE + 1];
} HeightTile;

/* The width in cells of a child of a node at `level`. */
static inline uint32_t get_child_size(uint32_t level) {
    return 1U << 2 * level;
}

/* Which child of a node at `level` holds cell (`column`, `row`). */
static inline uint32_t get_child_index(uint32_t level, uint32_t column, uint32_t row) {
    return (row >> 2 * level) % 4 * 4 + (column >> 2 * level) % 4;
}

/* The node at `level` that holds cell (`column`, `row`). */
static inline HeightNode *find_height_node(const HeightTree *tree, uint32_t level, uint32_t column, uint32_t row) {
    HeightNode *node = tree->root;
    for (uint32_t current = tree->root_level; current > level; current--)
        node = ((const HeightBranch *)node)->children[get_child_index(current, column, row)];
    return node;
}

/* Whether cell (`column`, `row`), which lies in `tile`, is no hole. */
static inline bool tile_has_solid_cell(const HeightTile *tile, uint32_t column, uint32_t row) {
    return tile->solid_cells[get_child_index(TILE_LEVEL, column, row)] >> get_child_index(0, column, row) & 1;
}

/* The triangles of cell (`column`, `row`), which lies in `tile`. */
static inline TrianglePair get_tile_cell(const HeightTree *tree, const HeightTile *tile, uint32_t column, uint32_t row,
                                         Vec3 vertices[4]) {
    static const uint8_t CELL_INDICES[6] = {0, 2, 1, 3, 1, 2};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t x = i % 2, z = i / 2;
        vertices[i] = vec3((column + x) * tree->spacing_x, tile->heights[row % TILE_SIZE + z][column % TILE_SIZE + x],
                           (row + z) * tree->spacing_z);
    }
    return (TrianglePair){vertices, CELL_INDICES, 2 * (row * (tree->columns - 1) + column), 2};
}

#endif
