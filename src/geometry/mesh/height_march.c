#include "geometry/mesh/height_march.h"

#include "geometry/mesh/height_node.h"

constexpr int32_t MAX_STRIP_COUNT = 64;

/* Up to MAX_CELL_DISTANCE cells from the origin, rounding errors are far below CELL_MARGIN cells. */
constexpr double MAX_CELL_DISTANCE = 1e9;
constexpr double CELL_MARGIN = 1e-4;

/* Finite, and with the sign of `step`. */
static inline double invert_step(double step) {
    return copysign(1 / max_double(fabs(step), 1e-100), step);
}

/* Narrows the fractions of `march` to those at which a coordinate is from `lower` to `upper`. */
static inline void clip_to_slab(HeightMarch *march, double origin, double inverse_step, double lower, double upper) {
    double a = (lower - origin) * inverse_step, b = (upper - origin) * inverse_step;
    march->start_fraction = max_double(march->start_fraction, min_double(a, b));
    march->end_fraction = min_double(march->end_fraction, max_double(a, b));
}

static inline int32_t clamp_to_cell(double position, double last_cell) {
    return (int32_t)clamp(position, 0, last_cell);
}

bool height_march_begin(HeightMarch *march, const HeightTree *tree, Vec3 origin, Vec3 translation) {
    double origins[2] = {origin.x / tree->spacing_x, origin.z / tree->spacing_z};
    double steps[2] = {translation.x / tree->spacing_x, translation.z / tree->spacing_z};
    double cell_counts[2] = {tree->columns - 1, tree->rows - 1};
    if (!(fabs(origins[0]) + fabs(origins[1]) <= MAX_CELL_DISTANCE))
        return false;
    bool major = fabs(steps[1]) > fabs(steps[0]);
    Aabb bounds = height_tree_get_bounds(tree);
    march->tree = tree;
    march->z_is_major = major;
    march->major_origin = origins[major];
    march->inverse_major_step = invert_step(steps[major]);
    march->minor_origin = origins[!major];
    march->minor_step = steps[!major];
    march->last_minor = cell_counts[!major] - 1;
    march->height_origin = origin.y;
    march->height_step = translation.y;
    march->height_margin =
        1e-12 * (vec3_max_component(vec3_abs(origin)) + max_double(-bounds.lower.y, vec3_max_component(bounds.upper)));
    march->start_fraction = 0;
    march->end_fraction = 1 + 1e-12;
    clip_to_slab(march, origin.y, invert_step(translation.y), bounds.lower.y - march->height_margin,
                 bounds.upper.y + march->height_margin);
    clip_to_slab(march, origins[major], march->inverse_major_step, -CELL_MARGIN, cell_counts[major] + CELL_MARGIN);
    clip_to_slab(march, origins[!major], invert_step(steps[!major]), -CELL_MARGIN, cell_counts[!major] + CELL_MARGIN);
    march->strip = march->end_strip = march->minor = march->end_minor = 0;
    march->strip_step = signbit(steps[major]) ? -1 : 1;
    if (march->start_fraction > march->end_fraction)
        return true;
    double margin = copysign(CELL_MARGIN, steps[major]), last_strip = cell_counts[major] - 1;
    march->strip = clamp_to_cell(origins[major] + steps[major] * march->start_fraction - margin, last_strip);
    march->end_strip =
        clamp_to_cell(origins[major] + steps[major] * march->end_fraction + margin, last_strip) + march->strip_step;
    return (march->end_strip - march->strip) * march->strip_step <= MAX_STRIP_COUNT;
}

typedef struct MarchCell {
    const HeightTile *tile;
    uint32_t column, row;
} MarchCell;

static inline MarchCell find_cell(const HeightMarch *march, int32_t strip, int32_t minor) {
    uint32_t column = (uint32_t)(march->z_is_major ? minor : strip),
             row = (uint32_t)(march->z_is_major ? strip : minor);
    return (MarchCell){(const HeightTile *)find_height_node(march->tree, TILE_LEVEL, column, row), column, row};
}

static inline bool cell_overlaps_heights(MarchCell cell, double min_height, double max_height) {
    const double *near = &cell.tile->heights[cell.row % TILE_SIZE][cell.column % TILE_SIZE];
    const double *far = &cell.tile->heights[cell.row % TILE_SIZE + 1][cell.column % TILE_SIZE];
    double cell_min = min_double(min_double(near[0], far[0]), min_double(near[1], far[1]));
    double cell_max = max_double(max_double(near[0], far[0]), max_double(near[1], far[1]));
    return max_double(cell_min, min_height) <= min_double(cell_max, max_height);
}

/* Advances to the next strip in which the ray may hit a cell. False at the end. */
static inline bool find_next_strip(HeightMarch *march, double max_fraction) {
    double entry_offset = 0.5 - (0.5 + CELL_MARGIN) * march->strip_step - march->major_origin;
    double exit_offset = 0.5 + (0.5 + CELL_MARGIN) * march->strip_step - march->major_origin;
    for (int32_t strip = march->strip; strip != march->end_strip; strip += march->strip_step) {
        double entry = max_double((strip + entry_offset) * march->inverse_major_step, march->start_fraction);
        double exit = min_double((strip + exit_offset) * march->inverse_major_step, march->end_fraction);
        if (entry > max_fraction * (1 + 1e-12))
            break;
        double a = march->minor_origin + march->minor_step * entry, b = march->minor_origin + march->minor_step * exit;
        int32_t first = clamp_to_cell(min_double(a, b) - CELL_MARGIN, march->last_minor);
        int32_t last = clamp_to_cell(max_double(a, b) + CELL_MARGIN, march->last_minor);
        double min_height = march->height_origin + min_double(march->height_step * entry, march->height_step * exit) -
                            march->height_margin;
        double max_height = march->height_origin + max_double(march->height_step * entry, march->height_step * exit) +
                            march->height_margin;
        bool first_overlaps = cell_overlaps_heights(find_cell(march, strip, first), min_height, max_height);
        bool last_overlaps = cell_overlaps_heights(find_cell(march, strip, last), min_height, max_height);
        /* The margins can add a third cell between the two, which is not tested here. */
        march->minor = first + !first_overlaps;
        march->end_minor = last + last_overlaps;
        if (march->minor < march->end_minor) {
            march->current_strip = strip;
            march->strip = strip + march->strip_step;
            return true;
        }
    }
    return false;
}

bool height_march_next(HeightMarch *march, double max_fraction, TrianglePair *pair) {
    while (march->minor < march->end_minor || find_next_strip(march, max_fraction)) {
        MarchCell cell = find_cell(march, march->current_strip, march->minor++);
        if (tile_has_solid_cell(cell.tile, cell.column, cell.row)) {
            *pair = get_tile_cell(march->tree, cell.tile, cell.column, cell.row, march->cell_vertices);
            return true;
        }
    }
    return false;
}
