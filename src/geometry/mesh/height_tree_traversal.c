/* Casts, AABB queries and support distances on a HeightTree. */
#include "geometry/mesh/height_node.h"

/* These cover the rounding of a cell coordinate, of the spacing and of their product. */
constexpr float ROUND_DOWN = 1 - 0x1p-21F;
constexpr float ROUND_UP = 1 + 0x1p-21F;

static inline Float4 load_heights(const double *heights) {
    typedef double Double4 [[gnu::vector_size(32)]];
    Double4 values;
    memcpy(&values, heights, sizeof values);
    return __builtin_convertvector(values, Float4);
}

/* The height ranges of the cells of the block of `tile` that starts at cell (`column`, `row`). */
[[gnu::always_inline]] static inline void compute_cell_ranges(const HeightTile *tile, uint32_t column, uint32_t row,
                                                              HeightRanges *ranges) {
    Float4 lower[BLOCK_SIZE + 1], upper[BLOCK_SIZE + 1];
#pragma GCC unroll 5
    for (uint32_t z = 0; z <= BLOCK_SIZE; z++) {
        const double *heights = &tile->heights[row % TILE_SIZE + z][column % TILE_SIZE];
        Float4 left = load_heights(heights), right = load_heights(heights + 1);
        lower[z] = float4_min(left, right);
        upper[z] = float4_max(left, right);
    }
    float max_magnitude = (float)max_double(-tile->node.min_height, tile->node.max_height);
    Float4 padding = 2 * float4_get_rounding_bound(float4_splat(max_magnitude));
#pragma GCC unroll 4
    for (uint32_t z = 0; z < BLOCK_SIZE; z++) {
        ranges->sides[0][z] = float4_min(lower[z], lower[z + 1]) - padding;
        ranges->sides[1][z] = float4_max(upper[z], upper[z + 1]) + padding;
    }
}

/* The coordinates of one side of four children: `axis` is 0 for x and 1 for z, `side` 0 for entry and 1 for exit. */
static inline Float4 get_child_sides(const HeightTreeIterator *iterator, int axis, int side, uint32_t first_cell,
                                     float child_size) {
    return ((float)(int32_t)first_cell + iterator->side_offsets[axis][side] * child_size) *
           iterator->side_scales[axis][side];
}

/* Sets the order keys of `frame` from a slab test of its 16 children. `lanes` has a bit for each child to test. */
[[gnu::always_inline]] static inline void test_children(const HeightTreeIterator *iterator, HeightFrame *frame,
                                                        uint32_t level, const HeightRanges *ranges, int32_t lanes) {
    const SlabRay *ray = &iterator->ray;
    float size = (float)(int32_t)get_child_size(level);
    Float4 entry_x =
        float4_max(slab_ray_get_entry(ray, 0, get_child_sides(iterator, 0, 0, frame->column, size)), float4_splat(0));
    Float4 exit_x = slab_ray_get_exit(ray, 0, get_child_sides(iterator, 0, 1, frame->column, size));
    Float4 entry_z = slab_ray_get_entry(ray, 2, get_child_sides(iterator, 1, 0, frame->row, size));
    Float4 exit_z = slab_ray_get_exit(ray, 2, get_child_sides(iterator, 1, 1, frame->row, size));
    bool descends = slab_ray_is_negative(ray, 1);
    const Float4 *near_heights = ranges->sides[descends], *far_heights = ranges->sides[!descends];
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        Float4 entry =
            float4_max(slab_ray_get_entry(ray, 1, near_heights[row]), float4_max(float4_splat(entry_z[row]), entry_x));
        Float4 exit =
            float4_min(slab_ray_get_exit(ray, 1, far_heights[row]), float4_min(float4_splat(exit_z[row]), exit_x));
        Int4 hit = (entry <= float4_min(exit * SLAB_TOLERANCE, float4_splat(MAX_SLAB_FRACTION))) &
                   ((((Int4){1, 2, 4, 8} << 4 * row) & lanes) > 0);
        frame->order_keys[row] = make_order_keys(entry, hit, 4 * row);
    }
}

[[gnu::always_inline]] static inline void push_frame(HeightTreeIterator *iterator, const HeightNode *node,
                                                     uint32_t level, uint32_t column, uint32_t row) {
    HeightFrame *frame = &iterator->frames[level];
    frame->node = node;
    frame->column = column;
    frame->row = row;
    if (level > 0) {
        test_children(iterator, frame, level, &node->ranges, 0xFFFF);
        return;
    }
    const HeightTile *tile = (const HeightTile *)node;
    HeightRanges ranges;
    compute_cell_ranges(tile, column, row, &ranges);
    test_children(iterator, frame, 0, &ranges, tile->solid_cells[get_child_index(TILE_LEVEL, column, row)]);
}

/* `position` is in cells. */
static uint32_t clamp_to_cell(double position, uint32_t sample_count) {
    return (uint32_t)(int32_t)clamp(position, 0, sample_count - 2);
}

/* Starts at the lowest node that holds the whole sweep. */
void height_tree_cast_begin(HeightTreeIterator *iterator, const HeightTree *tree, Aabb box, Vec3 translation) {
    iterator->tree = tree;
    slab_ray_init(&iterator->ray, box, translation);
#pragma GCC unroll 2
    for (int axis = 0; axis < 2; axis++) {
        float spacing = (float)(axis ? tree->spacing_z : tree->spacing_x);
        bool is_negative = slab_ray_is_negative(&iterator->ray, 2 * axis);
        iterator->side_offsets[axis][is_negative] = (Float4){0, 1, 2, 3};
        iterator->side_offsets[axis][!is_negative] = (Float4){1, 2, 3, 4};
        iterator->side_scales[axis][is_negative] = float4_splat(spacing * ROUND_DOWN);
        iterator->side_scales[axis][!is_negative] = float4_splat(spacing * ROUND_UP);
    }
    Aabb swept = aabb_sweep(box, translation);
    constexpr double MARGIN = 1e-3; /* in cells, for a box that touches a cell border */
    uint32_t column = clamp_to_cell(swept.lower.x / tree->spacing_x - MARGIN, tree->columns);
    uint32_t row = clamp_to_cell(swept.lower.z / tree->spacing_z - MARGIN, tree->rows);
    uint32_t differing_bits = (column ^ clamp_to_cell(swept.upper.x / tree->spacing_x + MARGIN, tree->columns)) |
                              (row ^ clamp_to_cell(swept.upper.z / tree->spacing_z + MARGIN, tree->rows));
    uint32_t level = (31 - (uint32_t)__builtin_clz(differing_bits | 1)) / 2, mask = -4 * get_child_size(level);
    iterator->level = iterator->top_level = level;
    push_frame(iterator, find_height_node(tree, level ? level : TILE_LEVEL, column, row), level, column & mask,
               row & mask);
}

bool height_tree_cast_next(HeightTreeIterator *iterator, double max_fraction, TrianglePair *pair) {
    Float4 limit = float4_splat(slab_get_limit(max_fraction));
    for (uint32_t level = iterator->level; level <= iterator->top_level;) {
        HeightFrame *frame = &iterator->frames[level];
        int child = pop_nearest_lane(frame->order_keys, 4, limit);
        if (child < 0) {
            level++;
            continue;
        }
        uint32_t column = frame->column + (uint32_t)child % 4 * get_child_size(level);
        uint32_t row = frame->row + (uint32_t)child / 4 * get_child_size(level);
        if (level == 0) {
            iterator->level = 0;
            *pair =
                get_tile_cell(iterator->tree, (const HeightTile *)frame->node, column, row, iterator->cell_vertices);
            return true;
        }
        const HeightNode *node =
            level > TILE_LEVEL ? ((const HeightBranch *)frame->node)->children[child] : frame->node;
        push_frame(iterator, node, --level, column, row);
    }
    return false;
}

typedef struct SupportSearch {
    const HeightTree *tree;
    Vec3 direction;
    double best;
} SupportSearch;

static void search_block(SupportSearch *search, const HeightTile *tile, uint32_t column, uint32_t row) {
    const HeightTree *tree = search->tree;
    for (uint32_t z = 0; z <= BLOCK_SIZE && row + z < tree->rows; z++) {
        for (uint32_t x = 0; x <= BLOCK_SIZE && column + x < tree->columns; x++) {
            double height = tile->heights[row % TILE_SIZE + z][column % TILE_SIZE + x];
            Vec3 sample = vec3((column + x) * tree->spacing_x, height, (row + z) * tree->spacing_z);
            search->best = max_double(search->best, vec3_dot(search->direction, sample));
        }
    }
}

/* Branch and bound. */
static void search_node(SupportSearch *search, const HeightNode *node, uint32_t level, uint32_t column, uint32_t row) {
    uint32_t size = get_child_size(level);
    float spacing_x = (float)search->tree->spacing_x, spacing_z = (float)search->tree->spacing_z;
    Float4 x = (float)column + (Float4){0, 1, 2, 3} * (float)size, upper_bounds[4];
    for (uint32_t i = 0; i < 4; i++) {
        Float4 z = float4_splat((float)(row + i * size));
        Aabb4 boxes = {{x * spacing_x * ROUND_DOWN, node->ranges.sides[0][i], z * spacing_z * ROUND_DOWN,
                        (x + (float)size) * spacing_x * ROUND_UP, node->ranges.sides[1][i],
                        (z + (float)size) * spacing_z * ROUND_UP}};
        upper_bounds[i] = aabb4_get_support_distance(&boxes, search->direction);
    }
    for (int child; (child = float4_pop_max_lane(upper_bounds, 4, search->best)) >= 0;) {
        uint32_t child_column = column + (uint32_t)child % 4 * size, child_row = row + (uint32_t)child / 4 * size;
        if (level == TILE_LEVEL)
            search_block(search, (const HeightTile *)node, child_column, child_row);
        else
            search_node(search, ((const HeightBranch *)node)->children[child], level - 1, child_column, child_row);
    }
}

double height_tree_get_support_distance(const HeightTree *tree, Vec3 direction) {
    SupportSearch search = {tree, direction, -HUGE_VAL};
    search_node(&search, tree->root, tree->root_level, 0, 0);
    return search.best;
}
