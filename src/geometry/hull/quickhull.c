#include "geometry/hull/quickhull.h"

#define NONE UINT32_MAX
#define GRID_STEPS 0x1p40

/* In grid steps: the error bound of a height computed in doubles, and the height below which a point is on the hull. */
#define HEIGHT_ERROR 0.01
#define NEGLIGIBLE_HEIGHT 4.0

__extension__ typedef __int128 Int128;

/* The point furthest from `origin`, ignoring the component along the unit or zero vector `along`. */
static uint32_t find_furthest_point(const Vec3 *points, uint32_t count, Vec3 origin, Vec3 along, double *distance) {
    uint32_t best = 0;
    double max_squared = 0;
    for (uint32_t i = 0; i < count; i++) {
        double squared = vec3_length_squared(vec3_reject(vec3_sub(points[i], origin), along));
        best = squared > max_squared ? i : best;
        max_squared = max_double(squared, max_squared);
    }
    *distance = sqrt(max_squared);
    return best;
}

InitialSimplex find_initial_simplex(const Vec3 *points, uint32_t count) {
    InitialSimplex simplex = {};
    uint32_t *found = simplex.points;
    found[0] = find_furthest_point(points, count, points[0], vec3_zero(), &simplex.length);
    Vec3 origin = points[found[0]];
    found[1] = find_furthest_point(points, count, origin, vec3_zero(), &simplex.length);
    Vec3 along = vec3_normalize_or(vec3_sub(points[found[1]], origin), vec3(1, 0, 0));
    found[2] = find_furthest_point(points, count, origin, along, &simplex.width);
    Vec3 across = vec3_normalize_or(vec3_reject(vec3_sub(points[found[2]], origin), along), vec3_zero());
    simplex.normal = vec3_normalize_or(vec3_cross(along, across), vec3_perpendicular(along));
    double signed_height = 0;
    for (uint32_t i = 0; i < count; i++) {
        double height = vec3_dot(simplex.normal, vec3_sub(points[i], origin));
        found[3] = fabs(height) > fabs(signed_height) ? i : found[3];
        signed_height = fabs(height) > fabs(signed_height) ? height : signed_height;
    }
    simplex.height = fabs(signed_height);
    if (signed_height > 0) {
        uint32_t first = found[0];
        found[0] = found[1];
        found[1] = first;
        simplex.normal = vec3_neg(simplex.normal);
    }
    return simplex;
}

typedef ARRAY(uint32_t) Indices;

typedef struct Quickhull {
    Vec3 *grid;                  /* integer coordinates */
    uint32_t *next_point;        /* for each point, the next in its list */
    uint32_t *horizon_triangles; /* for each horizon point, the new triangle whose first vertex it is */
    HullTriangles *triangles;
    double min_height;        /* in grid steps: a point that is no higher above any new triangle is left out */
    Indices free_list;        /* triangles that can be reused */
    Indices pending;          /* triangles that may have points above them */
    Indices visible, created; /* by the point being added, whose index is the `mark` of the visible ones */
} Quickhull;

static void compute_exact_normal(const Quickhull *state, const uint32_t vertices[3], Int128 normal[3]) {
    Vec3 u = vec3_sub(state->grid[vertices[1]], state->grid[vertices[0]]);
    Vec3 v = vec3_sub(state->grid[vertices[2]], state->grid[vertices[0]]);
    normal[0] = (Int128)(int64_t)u.y * (int64_t)v.z - (Int128)(int64_t)u.z * (int64_t)v.y;
    normal[1] = (Int128)(int64_t)u.z * (int64_t)v.x - (Int128)(int64_t)u.x * (int64_t)v.z;
    normal[2] = (Int128)(int64_t)u.x * (int64_t)v.y - (Int128)(int64_t)u.y * (int64_t)v.x;
}

/* Several times as fast as a cast, for the 84 bits of a normal. */
static double convert_to_double(Int128 value) {
    return (double)(int64_t)(value >> 32) * 0x1p32 + (double)(uint32_t)value;
}

static double get_height(const Quickhull *state, const HullTriangle *triangle, uint32_t point) {
    return vec3_dot(triangle->normal, vec3_sub(state->grid[point], state->grid[triangle->vertices[0]]));
}

static bool is_above(const Quickhull *state, const HullTriangle *triangle, uint32_t point) {
    double height = get_height(state, triangle, point);
    if (fabs(height) > HEIGHT_ERROR)
        return height > 0;
    Int128 normal[3];
    compute_exact_normal(state, triangle->vertices, normal);
    Vec3 offset = vec3_sub(state->grid[point], state->grid[triangle->vertices[0]]);
    return normal[0] * (int64_t)offset.x + normal[1] * (int64_t)offset.y + normal[2] * (int64_t)offset.z > 0;
}

static bool create_triangle(Quickhull *state, uint32_t a, uint32_t b, uint32_t c, uint32_t adjacent) {
    HullTriangle triangle = {.vertices = {a, b, c}, .neighbors = {adjacent}, .outside = NONE, .mark = NONE};
    Int128 exact[3];
    compute_exact_normal(state, triangle.vertices, exact);
    Vec3 normal = vec3(convert_to_double(exact[0]), convert_to_double(exact[1]), convert_to_double(exact[2]));
    double length = vec3_length(normal);
    triangle.normal = vec3_div(normal, vec3_splat(length));
    triangle.area = length / 2;
    uint32_t index = state->triangles->count;
    if (state->free_list.count > 0) {
        index = state->free_list.items[--state->free_list.count];
        state->triangles->items[index] = triangle;
    } else if (!array_push(state->triangles, triangle)) {
        return false;
    }
    state->horizon_triangles[a] = index;
    return array_push(&state->created, index);
}

/* Assigns `point` to the new triangle that it is highest above, among the first few that it is above. */
static void assign_point(Quickhull *state, uint32_t point) {
    HullTriangle *best = nullptr;
    double highest = state->min_height;
    for (uint32_t i = 0; i < state->created.count && !(best && i >= 8); i++) {
        HullTriangle *triangle = &state->triangles->items[state->created.items[i]];
        double height = get_height(state, triangle, point);
        best = height > highest ? triangle : best;
        highest = max_double(height, highest);
    }
    if (!best)
        return;
    bool is_furthest = best->outside == NONE || highest > get_height(state, best, best->outside);
    uint32_t *link = is_furthest ? &best->outside : &state->next_point[best->outside];
    state->next_point[point] = *link;
    *link = point;
}

static bool queue_created(Quickhull *state) {
    for (uint32_t i = 0; i < state->created.count; i++) {
        uint32_t triangle = state->created.items[i];
        if (state->triangles->items[triangle].outside != NONE && !array_push(&state->pending, triangle))
            return false;
    }
    return true;
}

/* Visits one edge of a visible triangle: either the adjacent triangle is visible too, or the edge is on the horizon. */
static bool visit_edge(Quickhull *state, uint32_t from, int edge, uint32_t point) {
    const HullTriangle *triangle = &state->triangles->items[from];
    uint32_t adjacent = triangle->neighbors[edge];
    HullTriangle *neighbor = &state->triangles->items[adjacent];
    if (neighbor->mark == point)
        return true;
    if (!is_above(state, neighbor, point))
        return create_triangle(state, triangle->vertices[edge], triangle->vertices[(edge + 1) % 3], point, adjacent);
    neighbor->mark = point;
    return array_push(&state->visible, adjacent);
}

static void stitch_created(Quickhull *state) {
    HullTriangle *triangles = state->triangles->items;
    for (uint32_t i = 0; i < state->created.count; i++) {
        uint32_t index = state->created.items[i];
        HullTriangle *triangle = &triangles[index], *adjacent = &triangles[triangle->neighbors[0]];
        for (int edge = 0; edge < 3; edge++) {
            if (adjacent->vertices[edge] == triangle->vertices[1])
                adjacent->neighbors[edge] = index;
        }
        triangle->neighbors[1] = state->horizon_triangles[triangle->vertices[1]];
        triangles[triangle->neighbors[1]].neighbors[2] = index;
    }
}

static bool remove_visible(Quickhull *state) {
    for (uint32_t i = 0; i < state->visible.count; i++) {
        HullTriangle *triangle = &state->triangles->items[state->visible.items[i]];
        for (uint32_t point = triangle->outside, next; point != NONE; point = next) {
            next = state->next_point[point];
            assign_point(state, point);
        }
        triangle->outside = NONE;
        triangle->area = 0;
        if (!array_push(&state->free_list, state->visible.items[i]))
            return false;
    }
    return true;
}

/* Extends the hull to the furthest point above the triangle `start`. */
static bool add_furthest_point(Quickhull *state, uint32_t start) {
    uint32_t point = state->triangles->items[start].outside;
    state->triangles->items[start].mark = point;
    state->visible.count = state->created.count = 0;
    if (!array_push(&state->visible, start))
        return false;
    for (uint32_t i = 0; i < state->visible.count; i++) {
        for (int edge = 0; edge < 3; edge++) {
            if (!visit_edge(state, state->visible.items[i], edge, point))
                return false;
        }
    }
    stitch_created(state);
    return remove_visible(state) && queue_created(state);
}

static bool build_initial_hull(Quickhull *state, const Vec3 *points, uint32_t count, const InitialSimplex *simplex,
                               double max_error) {
    const uint32_t *initial = simplex->points;
    int exponent;
    (void)frexp(simplex->length, &exponent);
    double density = ldexp(GRID_STEPS, -exponent);
    state->min_height = max_double(NEGLIGIBLE_HEIGHT, max_error * density);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 steps = vec3_scale(vec3_sub(points[i], points[initial[0]]), density);
        state->grid[i] = vec3(rint(steps.x), rint(steps.y), rint(steps.z));
    }
    if (!create_triangle(state, initial[0], initial[1], initial[2], 0))
        return false;
    state->created.count = 0;
    for (int i = 0; i < 3; i++) {
        if (!create_triangle(state, initial[(i + 1) % 3], initial[i], initial[3], 0))
            return false;
    }
    stitch_created(state);
    if (!array_push(&state->created, 0))
        return false;
    for (uint32_t i = 0; i < count; i++)
        assign_point(state, i);
    return queue_created(state);
}

bool quickhull(const Vec3 *points, uint32_t count, const InitialSimplex *simplex, HullTriangles *triangles) {
    return quickhull_approximate(points, count, simplex, 0, triangles);
}

bool quickhull_approximate(const Vec3 *points, uint32_t count, const InitialSimplex *simplex, double max_error,
                           HullTriangles *triangles) {
    Quickhull state = {.grid = malloc(count * sizeof(Vec3)),
                       .next_point = malloc(count * sizeof(uint32_t)),
                       .horizon_triangles = malloc(count * sizeof(uint32_t)),
                       .triangles = triangles};
    triangles->count = 0;
    bool built = state.grid && state.next_point && state.horizon_triangles &&
                 build_initial_hull(&state, points, count, simplex, max_error);
    for (uint32_t i = 0; built && i < state.pending.count; i++) {
        if (triangles->items[state.pending.items[i]].outside != NONE)
            built = add_furthest_point(&state, state.pending.items[i]);
    }
    free(state.grid);
    free(state.next_point);
    free(state.horizon_triangles);
    array_free(&state.free_list);
    array_free(&state.pending);
    array_free(&state.visible);
    array_free(&state.created);
    return built;
}
