/* Two passes: the first finds the extreme points of coplanar regions, and the second builds the faces of their hull.
 * Regions grow from the largest triangles, whose planes are the most accurate. */
#include "geometry/hull/hull_faces.h"

#include <string.h>

#include "geometry/hull/hull_2d.h"

#define NONE UINT32_MAX

typedef struct Seed {
    double area;
    uint32_t triangle;
} Seed;

typedef struct Node {
    uint32_t region;         /* the last region that contained this point */
    uint32_t next, previous; /* in the loop of that region */
    uint32_t neighbor;       /* the triangle across the edge to `next` */
    uint32_t vertex;         /* its index in the HullBuilder, or NONE */
} Node;

/* Regions are numbered from 0 in each pass, and store their number in the `mark` of their triangles. */
typedef struct FaceMerger {
    const Vec3 *points;
    double tolerance;
    HullTriangles triangles;
    Node *nodes; /* one for each point */
    Seed *seeds; /* largest first */
    uint32_t seed_count, region_count;
    uint32_t *region_triangles, triangle_count; /* of the current region, its seed first */
    uint32_t *indices, index_count;             /* the points of the current region */
} FaceMerger;

static int compare_seeds(const void *first, const void *second) {
    const Seed *a = first, *b = second;
    if (a->area != b->area)
        return a->area > b->area ? -1 : 1;
    return (a->triangle > b->triangle) - (a->triangle < b->triangle);
}

static void begin_pass(FaceMerger *merger, uint32_t point_count) {
    memset(merger->nodes, 0xFF, point_count * sizeof(Node));
    merger->seed_count = merger->region_count = 0;
    for (uint32_t i = 0; i < merger->triangles.count; i++) {
        HullTriangle *triangle = &merger->triangles.items[i];
        triangle->mark = NONE;
        if (triangle->area > 0)
            merger->seeds[merger->seed_count++] = (Seed){triangle->area, i};
    }
    qsort(merger->seeds, merger->seed_count, sizeof(Seed), compare_seeds);
}

static bool is_convex_at(const FaceMerger *merger, Vec3 normal, uint32_t a, uint32_t b, uint32_t c) {
    Vec3 side = vec3_sub(merger->points[b], merger->points[a]), chord = vec3_sub(merger->points[c], merger->points[a]);
    return vec3_dot(normal, vec3_cross(side, chord)) > 0;
}

/* Inserts `apex` into the loop after `from`, unless the loop would become degenerate or concave. */
static bool extend_loop(FaceMerger *merger, Vec3 normal, uint32_t from, uint32_t apex) {
    Node *nodes = merger->nodes;
    uint32_t to = nodes[from].next;
    if (nodes[apex].region == merger->region_count || !is_convex_at(merger, normal, nodes[from].previous, from, apex) ||
        !is_convex_at(merger, normal, apex, to, nodes[to].next))
        return false;
    nodes[from].next = nodes[to].previous = apex;
    nodes[apex].previous = from;
    nodes[apex].next = to;
    return true;
}

static void add_to_region(FaceMerger *merger, uint32_t index) {
    HullTriangle *triangle = &merger->triangles.items[index];
    triangle->mark = merger->region_count;
    merger->region_triangles[merger->triangle_count++] = index;
    for (int i = 0; i < 3; i++) {
        Node *node = &merger->nodes[triangle->vertices[i]];
        if (node->region != merger->region_count)
            /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a hull has no more vertices than triangles. */
            merger->indices[merger->index_count++] = triangle->vertices[i];
        node->region = merger->region_count;
    }
}

static void grow_over_edge(FaceMerger *merger, const HullTriangle *current, int edge, bool as_loop) {
    const HullTriangle *first = &merger->triangles.items[merger->region_triangles[0]],
                       *neighbor = &merger->triangles.items[current->neighbors[edge]];
    if (neighbor->mark != NONE)
        return;
    uint32_t from = current->vertices[edge], to = current->vertices[(edge + 1) % 3];
    uint32_t apex = neighbor->vertices[0] ^ neighbor->vertices[1] ^ neighbor->vertices[2] ^ from ^ to;
    double depth = vec3_dot(first->normal, vec3_sub(merger->points[first->vertices[0]], merger->points[apex]));
    if (depth > merger->tolerance || vec3_dot(first->normal, neighbor->normal) <= 0)
        return;
    if (!as_loop || extend_loop(merger, first->normal, from, apex))
        add_to_region(merger, current->neighbors[edge]);
}

/* False where the seed belongs to a region already. */
static bool grow_region(FaceMerger *merger, uint32_t seed, bool as_loop) {
    const HullTriangle *triangles = merger->triangles.items;
    if (triangles[seed].mark != NONE)
        return false;
    merger->triangle_count = merger->index_count = 0;
    add_to_region(merger, seed);
    for (int i = 0; i < 3; i++) {
        merger->nodes[triangles[seed].vertices[i]].next = triangles[seed].vertices[(i + 1) % 3];
        merger->nodes[triangles[seed].vertices[i]].previous = triangles[seed].vertices[(i + 2) % 3];
    }
    for (uint32_t i = 0; i < merger->triangle_count; i++) {
        for (int edge = 0; edge < 3; edge++)
            grow_over_edge(merger, &triangles[merger->region_triangles[i]], edge, as_loop);
    }
    merger->region_count++;
    return true;
}

/* The extreme points of the coplanar regions, in input order. */
static bool find_extreme_points(FaceMerger *merger, Points *extreme_points, uint32_t point_count) {
    begin_pass(merger, point_count);
    for (uint32_t i = 0; i < merger->seed_count; i++) {
        uint32_t seed = merger->seeds[i].triangle;
        if (!grow_region(merger, seed, false))
            continue;
        Vec3 normal = merger->triangles.items[seed].normal;
        if (merger->index_count > 3 &&
            !find_hull_2d(merger->points, normal, merger->tolerance, merger->indices, &merger->index_count))
            return false;
        for (uint32_t k = 0; k < merger->index_count; k++)
            merger->nodes[merger->indices[k]].vertex = 0;
    }
    for (uint32_t i = 0; i < point_count; i++) {
        if (merger->nodes[i].vertex != NONE && !array_push(extreme_points, merger->points[i]))
            return false;
    }
    return true;
}

static uint32_t get_vertex_index(FaceMerger *merger, HullBuilder *builder, uint32_t point) {
    Node *node = &merger->nodes[point];
    if (node->vertex == NONE) {
        node->vertex = builder->vertices.count;
        array_append(&builder->vertices, merger->points[point]);
    }
    return node->vertex;
}

static void add_face(FaceMerger *merger, HullBuilder *builder) {
    Vec3 sum = vec3_zero();
    for (uint32_t i = 0; i < merger->triangle_count; i++) {
        const HullTriangle *triangle = &merger->triangles.items[merger->region_triangles[i]];
        sum = vec3_add_scaled(sum, triangle->normal, triangle->area);
        for (int edge = 0; edge < 3; edge++) {
            if (merger->triangles.items[triangle->neighbors[edge]].mark != triangle->mark)
                merger->nodes[triangle->vertices[edge]].neighbor = triangle->neighbors[edge];
            array_append(&builder->edges, get_vertex_index(merger, builder, triangle->vertices[edge]));
            array_append(&builder->edges, get_vertex_index(merger, builder, triangle->vertices[(edge + 1) % 3]));
        }
    }
    HullFace face = {vec3_div(sum, vec3_splat(vec3_length(sum))), 0, builder->face_vertices.count, merger->index_count};
    array_append(&builder->faces, face);
    for (uint32_t i = 0, point = merger->indices[0]; i < face.count; i++, point = merger->nodes[point].next) {
        array_append(&builder->face_vertices, merger->nodes[point].vertex);
        array_append(&builder->adjacent_faces, merger->nodes[point].neighbor);
    }
}

static bool find_faces(FaceMerger *merger, HullBuilder *builder, uint32_t point_count) {
    begin_pass(merger, point_count);
    size_t count = merger->seed_count;
    if (!array_reserve(&builder->vertices, count / 2 + 2) || !array_reserve(&builder->faces, count) ||
        !array_reserve(&builder->face_vertices, 3 * count) || !array_reserve(&builder->adjacent_faces, 3 * count) ||
        !array_reserve(&builder->edges, 6 * count))
        return false;
    for (uint32_t i = 0; i < merger->seed_count; i++) {
        if (grow_region(merger, merger->seeds[i].triangle, true))
            add_face(merger, builder);
    }
    for (uint32_t i = 0; i < builder->adjacent_faces.count; i++)
        builder->adjacent_faces.items[i] = merger->triangles.items[builder->adjacent_faces.items[i]].mark;
    return true;
}

static bool merge_faces(FaceMerger *merger, HullBuilder *builder, uint32_t count) {
    Points extreme_points = {};
    bool merged = find_extreme_points(merger, &extreme_points, count);
    if (merged && extreme_points.count < merger->seed_count / 2 + 2) {
        merger->points = extreme_points.items;
        count = extreme_points.count;
        InitialSimplex simplex = find_initial_simplex(merger->points, count);
        merged = quickhull(merger->points, count, &simplex, &merger->triangles);
    }
    merged = merged && find_faces(merger, builder, count);
    array_free(&extreme_points);
    return merged;
}

bool build_solid(HullBuilder *builder, const Vec3 *points, uint32_t count, const InitialSimplex *simplex,
                 double tolerance) {
    FaceMerger merger = {.points = points, .tolerance = tolerance};
    bool built = quickhull(points, count, simplex, &merger.triangles);
    if (built) {
        merger.nodes = malloc(count * sizeof(Node));
        merger.seeds = malloc(merger.triangles.count * sizeof(Seed));
        merger.region_triangles = malloc(merger.triangles.count * sizeof(uint32_t));
        merger.indices = malloc(merger.triangles.count * sizeof(uint32_t));
        built = merger.nodes && merger.seeds && merger.region_triangles && merger.indices &&
                merge_faces(&merger, builder, count);
    }
    array_free(&merger.triangles);
    free(merger.nodes);
    free(merger.seeds);
    free(merger.region_triangles);
    free(merger.indices);
    return built;
}
