#include "geometry/hull/hull_2d.h"

#include <stdlib.h>

typedef struct Point2 {
    double x, y;
    uint32_t index;
} Point2;

static int compare_points(const void *first, const void *second) {
    const Point2 *a = first, *b = second;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Positive if a, b and c are counter-clockwise. */
static double get_orientation(Point2 a, Point2 b, Point2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static double get_distance_squared(Point2 a, Point2 b) {
    return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y);
}

/* Andrew's monotone chain. `loop` has a capacity of 2 * count. */
static uint32_t build_monotone_chain(const Point2 *sorted, uint32_t count, Point2 *loop) {
    uint32_t size = 0, min_size = 1;
    for (uint32_t step = 0; step < 2 * count - 1; step++) {
        Point2 point = sorted[step < count ? step : 2 * count - 2 - step];
        min_size = step == count ? size : min_size;
        while (size > min_size && get_orientation(loop[size - 2], loop[size - 1], point) <= 0)
            size--;
        loop[size++] = point;
    }
    return size > 1 ? size - 1 : 1;
}

/* Whether a convex chain is within `tolerance` of the edge from `from` to `to`. `peak` tracks its furthest point. */
static bool is_collinear(const Point2 *chain, uint32_t from, uint32_t to, double tolerance, uint32_t *peak) {
    Point2 a = chain[from], b = chain[to];
    while (*peak + 1 < to && get_orientation(a, chain[*peak + 1], b) >= get_orientation(a, chain[*peak], b))
        ++*peak;
    double length = sqrt(get_distance_squared(a, b)),
           max_distance_squared = (length + tolerance) * (length + tolerance);
    return get_orientation(a, chain[*peak], b) <= tolerance * length &&
           get_distance_squared(a, chain[to - 1]) <= max_distance_squared &&
           get_distance_squared(b, chain[from + 1]) <= max_distance_squared;
}

/* Starts at the point furthest from the first, which is an extreme point. */
static uint32_t remove_collinear(Point2 *loop, uint32_t count, double tolerance, uint32_t *indices) {
    uint32_t start = 0, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        loop[count + i] = loop[i];
        start = get_distance_squared(loop[0], loop[i]) > get_distance_squared(loop[0], loop[start]) ? i : start;
    }
    const Point2 *chain = loop + start;
    for (uint32_t from = 0, to; from < count; from = to) {
        indices[kept++] = chain[from].index;
        uint32_t peak = to = from + 1;
        while (to < count && is_collinear(chain, from, to + 1, tolerance, &peak))
            to++;
    }
    return kept;
}

bool find_hull_2d(const Vec3 *points, Vec3 normal, double tolerance, uint32_t *indices, uint32_t *count) {
    Point2 *projected = malloc(sizeof(Point2[3]) * *count);
    if (!projected)
        return false;
    Vec3 right = vec3_perpendicular(normal), up = vec3_cross(normal, right);
    for (uint32_t i = 0; i < *count; i++) {
        Vec3 offset = vec3_sub(points[indices[i]], points[indices[0]]);
        projected[i] = (Point2){vec3_dot(offset, right), vec3_dot(offset, up), indices[i]};
    }
    qsort(projected, *count, sizeof *projected, compare_points);
    Point2 *loop = projected + *count;
    uint32_t size = build_monotone_chain(projected, *count, loop);
    *count = remove_collinear(loop, size < *count ? size : *count, tolerance, indices);
    free(projected);
    return true;
}
