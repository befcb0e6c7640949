#include "collision/manifold/point_reduction.h"

/* The minimum cosines between normals that share a patch, with and without `merges_normals`, and between normals that
 * differ only by rounding. */
#define MERGED_PATCH_COSINE 0.998
#define PATCH_COSINE 0.9995
#define EQUAL_NORMAL_COSINE (1 - 1e-12)

/* A later point must score this factor higher to be selected, so that rounding breaks no tie. */
#define HYSTERESIS 1.001F

/* Fractions of a patch's width: the negligible depth difference, the height that halves a point's score, and the
 * minimum width. */
#define DEPTH_TOLERANCE 2e-4F
#define HALF_WEIGHT_HEIGHT 0.01F
#define MIN_PATCH_WIDTH 1e-3F

/* Selects the first point. No face of an axis-aligned body is perpendicular to it. */
static const Vec3 TIE_BREAK_DIRECTION = {0.5377, 0.3121, 0.7832};

constexpr int MAX_BLOCKS = MAX_REDUCTION_POINTS / 4;

typedef struct Reduction {
    int block_count;
    Vec3x4 offsets[MAX_BLOCKS]; /* from the deepest point, perpendicular to the normal */
    Float4 weights[MAX_BLOCKS]; /* 0 in unused lanes */
    Float4 scores[MAX_BLOCKS];
} Reduction;

/* The first point whose score is within HYSTERESIS of the maximum, or -1 unless that exceeds `threshold`. */
[[gnu::always_inline]] static inline int select_best(const Reduction *reduction, float threshold) {
    Float4 maximum = reduction->scores[0];
    for (int i = 1; i < reduction->block_count; i++)
        maximum = float4_max(maximum, reduction->scores[i]);
    maximum = float4_reduce_max(maximum);
    uint64_t mask = 0;
    for (int i = 0; i < reduction->block_count; i++)
        mask |= (uint64_t)int4_get_mask(reduction->scores[i] * HYSTERESIS >= maximum) << 4 * i;
    return maximum[0] > threshold && mask ? __builtin_ctzll(mask) : -1;
}

static inline Vec3x4 get_offset(const Reduction *reduction, int index) {
    return vec3x4_broadcast(&reduction->offsets[(unsigned)index / 4], (unsigned)index % 4);
}

/* Selects two extreme points, then the one furthest from their line, then the one that adds the most area. */
[[gnu::always_inline]] static inline uint64_t select_extreme_points(Reduction *reduction, Vec3x4 normal, float width) {
    const Vec3x4 *offsets = reduction->offsets;
    for (int i = 0; i < reduction->block_count; i++)
        reduction->scores[i] =
            (2 * width + vec3x4_dot(vec3x4_splat(TIE_BREAK_DIRECTION), offsets[i])) * reduction->weights[i];
    int first = select_best(reduction, 0);
    if (first < 0)
        return 0;
    Vec3x4 a = get_offset(reduction, first);
    for (int i = 0; i < reduction->block_count; i++)
        reduction->scores[i] = vec3x4_dot(vec3x4_sub(offsets[i], a), vec3x4_sub(offsets[i], a)) * reduction->weights[i];
    int second = select_best(reduction, 0);
    if (second < 0)
        return 1ULL << first;
    Vec3x4 b = get_offset(reduction, second), out_ab = vec3x4_cross(vec3x4_sub(b, a), normal);
    for (int i = 0; i < reduction->block_count; i++)
        reduction->scores[i] = float4_abs(vec3x4_dot(out_ab, vec3x4_sub(offsets[i], a))) * reduction->weights[i];
    float min_area = MIN_PATCH_WIDTH * width * width;
    int third = select_best(reduction, min_area);
    if (third < 0)
        return 1ULL << first | 1ULL << second;
    Vec3x4 c = get_offset(reduction, third);
    Vec3x4 out_bc = vec3x4_cross(vec3x4_sub(c, b), normal), out_ca = vec3x4_cross(vec3x4_sub(a, c), normal);
    Float4 winding = float4_select(vec3x4_dot(out_ab, vec3x4_sub(c, a)) > 0, float4_splat(-1), float4_splat(1));
    for (int i = 0; i < reduction->block_count; i++) {
        Vec3x4 from_a = vec3x4_sub(offsets[i], a), from_b = vec3x4_sub(offsets[i], b);
        Float4 area = float4_max(vec3x4_dot(out_ab, from_a) * winding, vec3x4_dot(out_ca, from_a) * winding);
        reduction->scores[i] = float4_max(area, vec3x4_dot(out_bc, from_b) * winding) * reduction->weights[i];
    }
    int fourth = select_best(reduction, min_area);
    return 1ULL << first | 1ULL << second | 1ULL << third | 1ULL << (fourth < 0 ? third : fourth);
}

/* Adds the point `deepest` to `selection`, in place of the nearest point if the patch is full or that one is close. */
static uint64_t include_deepest(const Reduction *reduction, uint64_t selection, int deepest, float width) {
    uint64_t nearest = 0, bit = 1ULL << deepest;
    double min_squared = HUGE_VAL;
    for (uint64_t mask = selection; mask; mask &= mask - 1) {
        unsigned index = (unsigned)__builtin_ctzll(mask);
        double squared = vec3_length_squared(vec3x4_get(&reduction->offsets[index / 4], index % 4));
        nearest = squared < min_squared ? 1ULL << index : nearest;
        min_squared = min_double(squared, min_squared);
    }
    bool replaces = exceeds_patch_size(selection | bit) || min_squared <= MIN_PATCH_WIDTH * width * width;
    return (replaces ? selection & ~nearest : selection) | bit;
}

[[gnu::always_inline]] static inline uint64_t select_in_blocks(const Vec3x4 *points, const Float4 *distances,
                                                               int block_count, Vec3 patch_normal, double tolerance) {
    Reduction reduction;
    reduction.block_count = block_count;
    reduction.scores[0] = float4_splat(0);
    Float4 min_distance = distances[0];
    for (int i = 1; i < block_count; i++)
        min_distance = float4_min(min_distance, distances[i]);
    min_distance = -float4_reduce_max(-min_distance);
    uint64_t mask = 0;
    for (int i = 0; i < block_count; i++)
        mask |= (uint64_t)int4_get_mask(distances[i] == min_distance) << 4 * i;
    int deepest = mask ? __builtin_ctzll(mask) : 0;

    Vec3x4 origin = vec3x4_broadcast(&points[deepest / 4], (unsigned)deepest % 4), normal = vec3x4_splat(patch_normal);
    Float4 max_squared = float4_splat(0);
    for (int i = 0; i < block_count; i++) {
        Vec3x4 offsets = vec3x4_sub(points[i], origin);
        offsets = reduction.offsets[i] = vec3x4_add_scaled(offsets, normal, -vec3x4_dot(offsets, normal));
        max_squared = float4_max(float4_mask(distances[i] < HUGE_VALF, vec3x4_dot(offsets, offsets)), max_squared);
    }
    float width = sqrtf(float4_reduce_max(max_squared)[0]);
    if (!(width > tolerance))
        return 1ULL << deepest;

    /* Points above the deepest carry no load, so they have a lower weight. */
    uint64_t deep_points = 0;
    for (int i = 0; i < block_count; i++) {
        Float4 heights = distances[i] - min_distance;
        Float4 excess = float4_max(heights - 10 * DEPTH_TOLERANCE * width, float4_splat(0));
        reduction.weights[i] = HALF_WEIGHT_HEIGHT * width / (HALF_WEIGHT_HEIGHT * width + excess);
        deep_points |= (uint64_t)int4_get_mask(heights <= DEPTH_TOLERANCE * width) << 4 * i;
    }
    uint64_t selection = select_extreme_points(&reduction, normal, width);
    return selection & deep_points ? selection : include_deepest(&reduction, selection, deepest, width);
}

uint64_t select_patch_points(const Vec3x4 *points, const Float4 *distances, int block_count, Vec3 normal,
                             double tolerance) {
    /* The constant counts give code without loops. */
    if (block_count == 2)
        return select_in_blocks(points, distances, 2, normal, tolerance);
    if (block_count == 3)
        return select_in_blocks(points, distances, 3, normal, tolerance);
    return select_in_blocks(points, distances, block_count, normal, tolerance);
}

int patch_reduce(Separation *points, int count, double tolerance) {
    if (count < 2)
        return count;
    if (count == 2 && vec3_length_squared(vec3_sub(points[0].point, points[1].point)) > tolerance * tolerance)
        return count;
    Vec3x4 offsets[MAX_BLOCKS];
    Float4 distances[MAX_BLOCKS];
    int block_count = (count + 3) / 4;
    for (int block = 0; block < block_count; block++) {
        Float4 rows[4];
#pragma GCC unroll 4
        for (int lane = 0; lane < 4; lane++) {
            int index = 4 * block + lane;
            const Separation *point = &points[index < count ? index : 0];
            Vec3 offset = vec3_sub(point->point, points[0].point);
            rows[lane] = (Float4){(float)offset.x, (float)offset.y, (float)offset.z,
                                  (float)(point->distance - points[0].distance)};
        }
        offsets[block] = vec3x4_from_rows(rows);
        Float4 heights = {rows[0][3], rows[1][3], rows[2][3], rows[3][3]};
        distances[block] = float4_select((Int4){0, 1, 2, 3} < count - 4 * block, heights, float4_splat(HUGE_VALF));
    }
    count = 0;
    for (uint64_t mask = select_patch_points(offsets, distances, block_count, points[0].normal, tolerance); mask;
         mask &= mask - 1)
        points[count++] = points[__builtin_ctzll(mask)];
    return count;
}

void patches_add(PatchSet *set, const Separation *point) {
    Patch *patch = set->patches;
    double best_alignment = -HUGE_VAL;
    for (int i = 0; i < set->count; i++) {
        double alignment = vec3_dot(set->patches[i].normal, point->normal);
        patch = alignment > best_alignment ? &set->patches[i] : patch;
        best_alignment = max_double(alignment, best_alignment);
    }
    if (best_alignment < (set->merges_normals ? MERGED_PATCH_COSINE : PATCH_COSINE) && set->count < MAX_PATCHES) {
        patch = &set->patches[set->count++];
        patch->normal = point->normal;
        patch->count = 0;
    }
    if (patch->count == PATCH_CAPACITY)
        patch->count = patch_reduce(patch->points, patch->count, set->tolerance);
    patch->points[patch->count++] = *point;
    set->min_distance = min_double(set->min_distance, point->distance);
}

static void remove_most_distant(PatchSet *set) {
    Patch *owner = nullptr;
    int index = 0;
    double max_distance = -HUGE_VAL;
    for (Patch *patch = set->patches; patch < set->patches + set->count; patch++)
        for (int i = 0; i < patch->count; i++)
            if (!owner || patch->points[i].distance > max_distance) {
                max_distance = patch->points[i].distance;
                owner = patch;
                index = i;
            }
    if (owner)
        owner->points[index] = owner->points[--owner->count];
}

/* Appends a point, behind the last one that has the same normal if there is any. */
static void insert_by_normal(Separation *points, int count, Separation point) {
    int insert_index = count;
    while (insert_index > 0 && vec3_dot(points[insert_index - 1].normal, point.normal) < EQUAL_NORMAL_COSINE)
        insert_index--;
    if (insert_index == 0) {
        points[count] = point;
        return;
    }
    point.normal = points[insert_index - 1].normal;
    for (int i = count; i > insert_index; i--)
        points[i] = points[i - 1];
    points[insert_index] = point;
}

/* Gives the points of a reduced patch one normal: their mean, in which points above the deepest have little weight. */
static void merge_normals(const PatchSet *set, Patch *patch) {
    Separation *points = patch->points;
    double min_distance = points[0].distance, min_alignment = 1;
    for (int i = 1; i < patch->count; i++) {
        min_distance = min_double(min_distance, points[i].distance);
        min_alignment = min_double(min_alignment, vec3_dot(points[i].normal, points[0].normal));
    }
    if (min_alignment >= EQUAL_NORMAL_COSINE) {
        for (int i = 1; i < patch->count; i++)
            points[i].normal = points[0].normal;
        return;
    }
    double half_weight_height = 20 * set->tolerance + 1e-100;
    Vec3 sum = vec3_zero();
    for (int i = 0; i < patch->count; i++) {
        double height = (points[i].distance - min_distance) / half_weight_height;
        sum = vec3_add_scaled(sum, points[i].normal, 1 / (1 + height * height));
    }
    Vec3 normal = vec3_normalize_or(sum, points[0].normal);
    for (int i = 0; i < patch->count; i++) {
        points[i].point =
            vec3_add_scaled(points[i].point, vec3_sub(points[i].normal, normal), points[i].distance + set->radius);
        points[i].normal = normal;
    }
}

int patches_finish(PatchSet *set, Separation points[MAX_MANIFOLD_POINTS]) {
    int total = 0, count = 0;
    for (Patch *patch = set->patches; patch < set->patches + set->count; patch++) {
        patch->count = patch_reduce(patch->points, patch->count, set->tolerance);
        total += patch->count;
    }
    for (; total > MAX_MANIFOLD_POINTS; total--)
        remove_most_distant(set);
    for (Patch *patch = set->patches; patch < set->patches + set->count; patch++) {
        if (set->merges_normals && patch->count > 1)
            merge_normals(set, patch);
        for (int i = 0; i < patch->count; i++)
            if (set->merges_normals)
                points[count + i] = patch->points[i];
            else
                insert_by_normal(points + count, i, patch->points[i]);
        count += patch->count;
    }
    return count;
}
