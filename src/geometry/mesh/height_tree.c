/* Construction, copy-on-write editing and random access of a HeightTree. */
#include <stdlib.h>

#include "base/hash.h"
#include "geometry/mesh/height_node.h"

static size_t get_node_size(uint32_t level) {
    return level == TILE_LEVEL ? sizeof(HeightTile) : sizeof(HeightBranch);
}

static void release_node(HeightNode *node, uint32_t level) {
    if (!node || --node->reference_count > 0)
        return;
    for (int i = 0; level > TILE_LEVEL && i < 16; i++)
        release_node(((HeightBranch *)node)->children[i], level - 1);
    free(node);
}

void height_tree_release(HeightTree *tree) {
    release_node(tree->root, tree->root_level);
    tree->root = nullptr;
}

static size_t count_unshared_bytes(const HeightNode *node, uint32_t level) {
    if (!node || node->reference_count > 1)
        return 0;
    size_t bytes = get_node_size(level);
    for (int i = 0; level > TILE_LEVEL && i < 16; i++)
        bytes += count_unshared_bytes(((const HeightBranch *)node)->children[i], level - 1);
    return bytes;
}

size_t height_tree_count_unshared_bytes(const HeightTree *tree) {
    return count_unshared_bytes(tree->root, tree->root_level);
}

static void clear_ranges(HeightNode *node) {
    for (int row = 0; row < 4; row++) {
        node->ranges.sides[0][row] = float4_splat(HUGE_VALF);
        node->ranges.sides[1][row] = float4_splat(-HUGE_VALF);
    }
    node->min_height = HUGE_VAL;
    node->max_height = -HUGE_VAL;
}

static void set_child_range(HeightNode *node, uint32_t child, double min_height, double max_height) {
    Float4 range = {(float)min_height, (float)max_height}, padding = float4_get_rounding_bound(range);
    node->ranges.sides[0][child / 4][child % 4] = range[0] - padding[0];
    node->ranges.sides[1][child / 4][child % 4] = range[1] + padding[1];
    node->min_height = min_double(node->min_height, min_height);
    node->max_height = max_double(node->max_height, max_height);
}

static uint32_t min_index(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* Writes `patch` into a tree. */
typedef struct PatchWriter {
    const HeightTree *tree;
    const HeightPatch *patch;
} PatchWriter;

static bool has_cell(const HeightTree *tree, uint32_t column, uint32_t row) {
    return column < tree->columns - 1 && row < tree->rows - 1;
}

/* Whether `patch` has a sample of the square of `size` cells that starts at cell (`column`, `row`). */
static bool patch_overlaps(const HeightPatch *patch, uint32_t column, uint32_t row, uint32_t size) {
    return patch->first_column <= column + size && column < patch->first_column + patch->column_count &&
           patch->first_row <= row + size && row < patch->first_row + patch->row_count;
}

static void write_tile_samples(const PatchWriter *writer, HeightTile *tile, uint32_t column, uint32_t row) {
    const HeightPatch *patch = writer->patch;
    for (uint32_t z = 0; z <= TILE_SIZE; z++) {
        uint32_t patch_row = min_index(row + z, writer->tree->rows - 1) - patch->first_row;
        for (uint32_t x = 0; x <= TILE_SIZE && patch_row < patch->row_count; x++) {
            uint32_t patch_column = min_index(column + x, writer->tree->columns - 1) - patch->first_column;
            if (patch_column < patch->column_count)
                tile->heights[z][x] = patch->heights[(size_t)patch_row * patch->column_count + patch_column];
        }
    }
}

static void compute_block_ranges(const HeightTree *tree, HeightTile *tile, uint32_t column, uint32_t row) {
    for (uint32_t block = 0; block < 16; block++) {
        uint32_t first_x = block % 4 * BLOCK_SIZE, first_z = block / 4 * BLOCK_SIZE;
        if (!has_cell(tree, column + first_x, row + first_z))
            continue;
        double min_height = HUGE_VAL, max_height = -HUGE_VAL;
        for (uint32_t z = first_z; z <= first_z + BLOCK_SIZE; z++) {
            for (uint32_t x = first_x; x <= first_x + BLOCK_SIZE; x++) {
                min_height = min_double(min_height, tile->heights[z][x]);
                max_height = max_double(max_height, tile->heights[z][x]);
            }
        }
        set_child_range(&tile->node, block, min_height, max_height);
    }
}

static void mark_solid_cells(const HeightTree *tree, HeightTile *tile, uint32_t column, uint32_t row) {
    memset(tile->solid_cells, 0, sizeof tile->solid_cells);
    for (uint32_t z = 0; z < TILE_SIZE; z++)
        for (uint32_t x = 0; x < TILE_SIZE; x++)
            tile->solid_cells[get_child_index(TILE_LEVEL, x, z)] |=
                (uint16_t)(has_cell(tree, column + x, row + z) << get_child_index(0, x, z));
}

static HeightNode *write_node(const PatchWriter *writer, HeightNode *original, uint32_t level, uint32_t column,
                              uint32_t row);

static bool write_children(const PatchWriter *writer, HeightBranch *branch, const HeightBranch *original,
                           uint32_t level, uint32_t column, uint32_t row) {
    memset((void *)branch->children, 0, sizeof branch->children);
    for (uint32_t i = 0; i < 16; i++) {
        uint32_t child_column = column + i % 4 * get_child_size(level), child_row = row + i / 4 * get_child_size(level);
        if (!has_cell(writer->tree, child_column, child_row))
            continue;
        HeightNode *child =
            write_node(writer, original ? original->children[i] : nullptr, level - 1, child_column, child_row);
        if (!child)
            return false;
        branch->children[i] = child;
        set_child_range(&branch->node, i, child->min_height, child->max_height);
    }
    return true;
}

/* A reference to `original` with the patch applied. `original` is nullptr where the patch is the whole heightfield.
 * nullptr when memory runs out. */
static HeightNode *write_node(const PatchWriter *writer, HeightNode *original, uint32_t level, uint32_t column,
                              uint32_t row) {
    if (original && !patch_overlaps(writer->patch, column, row, 4 * get_child_size(level))) {
        original->reference_count++;
        return original;
    }
    HeightNode *node = malloc(get_node_size(level));
    if (!node)
        return nullptr;
    if (original)
        memcpy(node, original, get_node_size(level));
    node->reference_count = 1;
    clear_ranges(node);
    if (level == TILE_LEVEL) {
        if (!original)
            mark_solid_cells(writer->tree, (HeightTile *)node, column, row);
        write_tile_samples(writer, (HeightTile *)node, column, row);
        compute_block_ranges(writer->tree, (HeightTile *)node, column, row);
    } else if (!write_children(writer, (HeightBranch *)node, (const HeightBranch *)original, level, column, row)) {
        release_node(node, level);
        return nullptr;
    }
    return node;
}

bool height_tree_edit(HeightTree *tree, const HeightTree *original, const HeightPatch *patch) {
    PatchWriter writer = {.tree = original, .patch = patch};
    *tree = *original;
    tree->root = write_node(&writer, original->root, original->root_level, 0, 0);
    return tree->root != nullptr;
}

static HeightTile *find_tile(const HeightTree *tree, uint32_t column, uint32_t row) {
    return (HeightTile *)find_height_node(tree, TILE_LEVEL, column, row);
}

bool height_tree_build(HeightTree *tree, const Heightfield *field) {
    HeightTree empty = {nullptr,     TILE_LEVEL,       field->hole_count > 0, field->columns,
                        field->rows, field->spacing_x, field->spacing_z};
    while (4 * get_child_size(empty.root_level) < (field->columns > field->rows ? field->columns : field->rows) - 1)
        empty.root_level++;
    if (!height_tree_edit(tree, &empty, &(HeightPatch){0, 0, field->columns, field->rows, field->heights}))
        return false;
    for (uint32_t i = 0; i < field->hole_count; i++) {
        uint32_t column = field->holes[i] % (field->columns - 1), row = field->holes[i] / (field->columns - 1);
        uint16_t *solid_cells = &find_tile(tree, column, row)->solid_cells[get_child_index(TILE_LEVEL, column, row)];
        *solid_cells &= (uint16_t)~(1U << get_child_index(0, column, row));
    }
    return true;
}

Aabb height_tree_get_bounds(const HeightTree *tree) {
    return aabb(vec3(0, tree->root->min_height, 0), vec3((tree->columns - 1) * tree->spacing_x, tree->root->max_height,
                                                         (tree->rows - 1) * tree->spacing_z));
}

bool height_tree_is_hole(const HeightTree *tree, uint32_t column, uint32_t row) {
    return !tile_has_solid_cell(find_tile(tree, column, row), column, row);
}

TrianglePair height_tree_get_cell(const HeightTree *tree, uint32_t column, uint32_t row, Vec3 vertices[4]) {
    return get_tile_cell(tree, find_tile(tree, column, row), column, row, vertices);
}

Vec3 height_tree_get_sample(const HeightTree *tree, uint32_t column, uint32_t row) {
    uint32_t cell_column = min_index(column, tree->columns - 2), cell_row = min_index(row, tree->rows - 2);
    Vec3 vertices[4];
    height_tree_get_cell(tree, cell_column, cell_row, vertices);
    return vertices[2 * (row - cell_row) + column - cell_column];
}

void height_tree_copy_heights(const HeightTree *tree, double *heights) {
    for (uint32_t row = 0; row < tree->rows; row++) {
        uint32_t cell_row = min_index(row, tree->rows - 2), tile_row = row - cell_row / TILE_SIZE * TILE_SIZE;
        for (uint32_t column = 0; column < tree->columns - 1; column += TILE_SIZE)
            memcpy(heights + (size_t)row * tree->columns + column, find_tile(tree, column, cell_row)->heights[tile_row],
                   min_index(TILE_SIZE + 1, tree->columns - column) * sizeof *heights);
    }
}

uint64_t height_tree_hash_samples(const HeightTree *tree, const HeightPatch *patch) {
    uint64_t sum = 0;
    for (uint32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
        for (uint32_t column = patch->first_column; column < patch->first_column + patch->column_count; column++) {
            union {
                double height;
                uint64_t bits;
            } sample = {height_tree_get_sample(tree, column, row).y};
            sum += hash_mix(hash_mix(hash_mix(1, row), sample.bits), column);
        }
    }
    return sum;
}
