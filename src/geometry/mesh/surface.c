#include "geometry/mesh/surface.h"

struct Surface {
    HeightTree heights; /* its root is nullptr for the other kinds, which use the fields after `triangle_count` */
    uint32_t triangle_count;
    bool is_polyline;
    TriangleTree tree;
    const Vec3 *vertices;
    const uint32_t *indices;
    uint32_t *next_edges;
    uint32_t *owned_indices; /* for a polyline or a tet mesh, whose definitions have no triangle indices */
};

static bool link_polyline(Surface *surface, const GeometryDef *def) {
    uint32_t vertex_count = def->mesh.vertex_count, edge_count = polyline_count_edges(def);
    uint32_t *indices = surface->owned_indices = malloc(sizeof(uint32_t[3]) * (edge_count + 1));
    uint32_t *next = surface->next_edges = malloc(sizeof(uint32_t[3]) * (edge_count + 1));
    if (!indices || !next)
        return false;
    bool is_open = !def->closed && !vec3_equal(def->mesh.vertices[0], def->mesh.vertices[vertex_count - 1]);
    for (size_t i = 0; i < edge_count; i++) {
        indices[3 * i] = (uint32_t)i;
        indices[3 * i + 1] = indices[3 * i + 2] = (uint32_t)((i + 1) % vertex_count);
        next[3 * i] = is_open && i == 0 ? NO_EDGE : (uint32_t)(3 * ((i + edge_count - 1) % edge_count) + 1);
        next[3 * i + 1] = is_open && i + 1 == edge_count ? NO_EDGE : (uint32_t)(3 * ((i + 1) % edge_count));
        next[3 * i + 2] = NO_EDGE;
    }
    return true;
}

static bool build_mesh_surface(Surface *surface, const GeometryDef *def) {
    Mesh triangles = def->mesh;
    surface->is_polyline = def->kind == GEOMETRY_POLYLINE;
    if (surface->is_polyline) {
        if (!link_polyline(surface, def))
            return false;
        triangles.indices = surface->owned_indices;
        triangles.element_count = polyline_count_edges(def);
    } else {
        if (def->kind == GEOMETRY_TET_MESH)
            triangles.indices = surface->owned_indices =
                extract_boundary_triangles(&def->mesh, &triangles.element_count);
        surface->next_edges = triangles.indices ? compute_edge_adjacency(&triangles) : nullptr;
    }
    surface->vertices = triangles.vertices;
    surface->indices = triangles.indices;
    surface->triangle_count = triangles.element_count;
    return surface->next_edges && triangle_tree_build(&surface->tree, &triangles, surface->is_polyline);
}

static bool build_heightfield_surface(Surface *surface, const GeometryDef *def) {
    surface->triangle_count = 2 * heightfield_count_cells(&def->field);
    return height_tree_build(&surface->heights, &def->field);
}

Surface *surface_create(const GeometryDef *def) {
    Surface *surface = calloc(1, sizeof *surface);
    if (surface &&
        !(def->kind == GEOMETRY_HEIGHTFIELD ? build_heightfield_surface : build_mesh_surface)(surface, def)) {
        surface_free(surface);
        return nullptr;
    }
    return surface;
}

Surface *surface_edit_heights(const Surface *original, const HeightPatch *patch) {
    Surface *surface = calloc(1, sizeof *surface);
    if (!surface || !height_tree_edit(&surface->heights, &original->heights, patch)) {
        free(surface);
        return nullptr;
    }
    surface->triangle_count = original->triangle_count;
    return surface;
}

void surface_free(Surface *surface) {
    if (!surface)
        return;
    height_tree_release(&surface->heights);
    triangle_tree_free(&surface->tree);
    free(surface->next_edges);
    free(surface->owned_indices);
    free(surface);
}

size_t surface_count_bytes(const Surface *surface) {
    size_t index_array_count = (size_t)(surface->next_edges != nullptr) + (surface->owned_indices != nullptr);
    return sizeof *surface + triangle_tree_count_bytes(&surface->tree) +
           height_tree_count_unshared_bytes(&surface->heights) +
           index_array_count * sizeof(uint32_t[3]) * surface->triangle_count;
}

const HeightTree *surface_get_height_tree(const Surface *surface) {
    return surface->heights.root ? &surface->heights : nullptr;
}

const uint32_t *surface_get_indices(const Surface *surface) {
    return surface->indices;
}

const uint32_t *surface_get_next_edges(const Surface *surface) {
    return surface->next_edges;
}

uint32_t surface_count_triangles(const Surface *surface) {
    return surface->triangle_count;
}

bool surface_is_hole(const Surface *surface, uint32_t triangle_index) {
    const HeightTree *heights = &surface->heights;
    uint32_t cell = triangle_index / 2;
    return heights->has_holes &&
           height_tree_is_hole(heights, cell % (heights->columns - 1), cell / (heights->columns - 1));
}

static inline void copy_triangle(const TrianglePair *pair, uint32_t which, Triangle *triangle) {
#pragma GCC unroll 3
    for (uint32_t i = 0; i < 3; i++)
        triangle->vertices[i] = pair->vertices[pair->indices[3 * which + i]];
    triangle->index = pair->first_index + which;
}

void surface_get_triangle(const Surface *surface, uint32_t index, Triangle *triangle) {
    if (surface->heights.root) {
        uint32_t cell = index / 2, row_length = surface->heights.columns - 1;
        Vec3 vertices[4];
        TrianglePair pair = height_tree_get_cell(&surface->heights, cell % row_length, cell / row_length, vertices);
        copy_triangle(&pair, index % 2, triangle);
        return;
    }
    for (size_t i = 0; i < 3; i++)
        triangle->vertices[i] = surface->vertices[surface->indices[3 * (size_t)index + i]];
    triangle->index = index;
}

/* Edge k of a cell's first triangle is always adjacent to edge k of a cell's second triangle. */
static uint32_t get_next_heightfield_edge(const Surface *surface, uint32_t edge) {
    uint32_t row_length = surface->heights.columns - 1, side = edge % 3, half = edge / 3 % 2, cell = edge / 6;
    if (side == 0) {
        if (cell % row_length == (half ? row_length - 1 : 0))
            return NO_EDGE;
        cell = half ? cell + 1 : cell - 1;
    } else if (side == 2) {
        if (cell / row_length == (half ? surface->heights.rows - 2 : 0))
            return NO_EDGE;
        cell = half ? cell + row_length : cell - row_length;
    }
    return surface_is_hole(surface, 2 * cell) ? NO_EDGE : 6 * cell + 3 * (1 - half) + side;
}

uint32_t surface_get_next_edge(const Surface *surface, uint32_t edge) {
    return surface->heights.root ? get_next_heightfield_edge(surface, edge) : surface->next_edges[edge];
}

Vec3 surface_get_opposite_vertex(const Surface *surface, uint32_t edge) {
    uint32_t vertex = surface->is_polyline ? 1 - edge % 3 : (edge + 2) % 3;
    if (!surface->heights.root)
        return surface->vertices[surface->indices[edge - edge % 3 + vertex]];
    Triangle triangle;
    surface_get_triangle(surface, edge / 3, &triangle);
    return triangle.vertices[vertex];
}

double surface_get_support_distance(const Surface *surface, Vec3 direction) {
    return surface->heights.root ? height_tree_get_support_distance(&surface->heights, direction)
                                 : triangle_tree_get_support_distance(&surface->tree, direction);
}

/* Returns the next triangle of the iterator's pair. */
static inline bool take_triangle(TriangleIterator *iterator, Triangle *triangle) {
    copy_triangle(&iterator->pair, iterator->has_second, triangle);
    iterator->has_second = !iterator->has_second && iterator->pair.count == 2;
    return true;
}

void surface_query_begin(TriangleIterator *iterator, const Surface *surface, Aabb box) {
    iterator->method = surface->heights.root ? TRAVERSE_HEIGHT_TREE : TRAVERSE_MESH;
    iterator->has_second = false;
    if (iterator->method == TRAVERSE_HEIGHT_TREE)
        height_tree_cast_begin(&iterator->heightfield, &surface->heights, box, vec3_zero());
    else
        triangle_tree_query_begin(&iterator->mesh, &surface->tree, box);
}

bool surface_query_next(TriangleIterator *iterator, Triangle *triangle) {
    return (iterator->has_second || surface_query_next_pair(iterator, &iterator->pair)) &&
           take_triangle(iterator, triangle);
}

void surface_cast_begin(TriangleIterator *iterator, const Surface *surface, Vec3 origin, Vec3 translation,
                        Vec3 half_extents) {
    iterator->method = surface->heights.root ? TRAVERSE_HEIGHT_TREE : TRAVERSE_MESH;
    iterator->has_second = false;
    iterator->surface = surface;
    if (iterator->method == TRAVERSE_HEIGHT_TREE && vec3_is_zero(half_extents) &&
        height_march_begin(&iterator->march, &surface->heights, origin, translation))
        iterator->method = TRAVERSE_HEIGHT_MARCH;
    else if (iterator->method == TRAVERSE_HEIGHT_TREE)
        height_tree_cast_begin(&iterator->heightfield, &surface->heights, aabb_around(origin, half_extents),
                               translation);
    else
        triangle_tree_cast_begin(&iterator->mesh, &surface->tree, origin, translation, half_extents);
}

bool surface_cast_next(TriangleIterator *iterator, double max_fraction, Triangle *triangle) {
    if (iterator->has_second)
        return take_triangle(iterator, triangle);
    if (!surface_cast_next_pair(iterator, max_fraction, &iterator->pair))
        return false;
    if (iterator->method == TRAVERSE_MESH) {
        /* A shape cast goes on to the adjacent triangles, whose indices are usually stored nearby. */
        size_t first_edge = (size_t)3 * iterator->pair.first_index;
        __builtin_prefetch(&iterator->surface->next_edges[first_edge]);
        __builtin_prefetch(&iterator->surface->indices[first_edge]);
    }
    return take_triangle(iterator, triangle);
}
