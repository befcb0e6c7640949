#include "geometry/mesh/topology.h"

#include <stdlib.h>
#include <string.h>

#include "geometry/mesh/weld.h"

constexpr uint32_t UNSET = NO_EDGE;

static uint32_t *allocate_unset_indices(size_t count) {
    uint32_t *array = malloc((count + 1) * sizeof *array);
    if (array)
        memset(array, 0xFF, (count + 1) * sizeof *array);
    return array;
}

/* The index mask of a hash table whose load factor with `count` keys is at most one half. */
static size_t get_table_mask(size_t count) {
    size_t size = 4;
    while (size < 2 * count)
        size *= 2;
    return size - 1;
}

static uint64_t mix_hash(uint64_t hash, uint64_t word) {
    hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

typedef struct AdjacencyBuilder {
    const Mesh *mesh;
    uint32_t *welded;
    uint32_t *buckets;      /* for each vertex, the edges whose lower endpoint it is, chained through `next` */
    uint32_t *latest_edges; /* for each vertex, the first edge of the last list whose upper endpoint it is */
    uint32_t *next;
} AdjacencyBuilder;

static inline uint32_t get_endpoint(const AdjacencyBuilder *builder, uint32_t edge, bool upper) {
    const uint32_t *indices = builder->mesh->indices;
    uint32_t a = builder->welded[indices[edge]], b = builder->welded[indices[edge % 3 == 2 ? edge - 2 : edge + 1]];
    return (a > b) == upper ? a : b;
}

static void bucket_edges(AdjacencyBuilder *builder) {
    const Mesh *mesh = builder->mesh;
    for (uint32_t first = 0; first < 3 * mesh->element_count; first += 3) {
        const uint32_t *indices = mesh->indices + first;
        if (!has_area(mesh->vertices[indices[0]], mesh->vertices[indices[1]], mesh->vertices[indices[2]]))
            continue;
        for (uint32_t edge = first; edge < first + 3; edge++) {
            uint32_t lower = get_endpoint(builder, edge, false);
            builder->next[edge] = builder->buckets[lower];
            builder->buckets[lower] = edge;
        }
    }
}

static void link_edges_at(AdjacencyBuilder *builder, uint32_t vertex) {
    for (uint32_t edge = builder->buckets[vertex], next_in_bucket; edge != UNSET; edge = next_in_bucket) {
        next_in_bucket = builder->next[edge];
        uint32_t upper = get_endpoint(builder, edge, true), match = builder->latest_edges[upper];
        if (match != UNSET && get_endpoint(builder, match, false) == vertex) {
            builder->next[edge] = builder->next[match] == UNSET ? match : builder->next[match];
            builder->next[match] = edge;
        } else {
            builder->next[edge] = UNSET;
            builder->latest_edges[upper] = edge;
        }
    }
}

uint32_t *compute_edge_adjacency(const Mesh *triangles) {
    uint32_t vertex_count = triangles->vertex_count;
    AdjacencyBuilder builder = {triangles, weld_vertices(triangles->vertices, vertex_count),
                                allocate_unset_indices(vertex_count), allocate_unset_indices(vertex_count), nullptr};
    if (builder.welded && builder.buckets && builder.latest_edges)
        builder.next = allocate_unset_indices((size_t)3 * triangles->element_count);
    if (builder.next) {
        bucket_edges(&builder);
        for (uint32_t vertex = 0; vertex < vertex_count; vertex++)
            link_edges_at(&builder, vertex);
    }
    free(builder.welded);
    free(builder.buckets);
    free(builder.latest_edges);
    return builder.next;
}

static Vec3 get_edge_start(const Mesh *mesh, uint32_t edge) {
    return mesh->vertices[mesh->indices[edge]];
}

bool is_closed_manifold(const Mesh *triangles, const uint32_t *next_edges) {
    for (uint32_t edge = 0; edge < 3 * triangles->element_count; edge++) {
        uint32_t twin = next_edges[edge], first = edge - edge % 3;
        if (twin != UNSET ? next_edges[twin] != edge
                          : has_area(get_edge_start(triangles, first), get_edge_start(triangles, first + 1),
                                     get_edge_start(triangles, first + 2)))
            return false;
    }
    return true;
}

typedef struct WindingState {
    const Mesh *mesh;
    const uint32_t *next_edges;
    uint32_t *flipped; /* for each triangle: 1 or 0, or UNSET until it is visited */
    uint32_t *queue;
} WindingState;

/* Gives the component of triangle `first` its winding. Leaves those triangles in `queue`, and returns their number. */
static uint32_t propagate_winding(WindingState *state, uint32_t first) {
    uint32_t count = 1;
    state->queue[0] = first;
    state->flipped[first] = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t triangle = state->queue[i], edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            uint32_t twin = state->next_edges[edge];
            if (twin == UNSET || state->flipped[twin / 3] != UNSET)
                continue;
            bool same_direction = vec3_equal(get_edge_start(state->mesh, edge), get_edge_start(state->mesh, twin));
            state->flipped[twin / 3] = state->flipped[triangle] ^ same_direction;
            state->queue[count++] = twin / 3;
        }
    }
    return count;
}

static void wind_component(WindingState *state, uint32_t first, uint32_t *indices) {
    const Mesh *mesh = state->mesh;
    uint32_t count = propagate_winding(state, first);
    Vec3 origin = get_edge_start(mesh, 3 * first);
    double volume = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t edge = 3 * state->queue[i], flipped = state->flipped[edge / 3];
        Vec3 normal = vec3_cross(vec3_sub(get_edge_start(mesh, edge + 1 + flipped), origin),
                                 vec3_sub(get_edge_start(mesh, edge + 2 - flipped), origin));
        volume += vec3_dot(normal, vec3_sub(get_edge_start(mesh, edge), origin));
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t edge = 3 * state->queue[i], flipped = state->flipped[edge / 3] ^ (volume < 0);
        indices[edge] = mesh->indices[edge];
        indices[edge + 1] = mesh->indices[edge + 1 + flipped];
        indices[edge + 2] = mesh->indices[edge + 2 - flipped];
    }
}

uint32_t *wind_outward(const Mesh *triangles, const uint32_t *next_edges) {
    uint32_t count = triangles->element_count;
    WindingState state = {triangles, next_edges, allocate_unset_indices(count), allocate_unset_indices(count)};
    uint32_t *indices = state.flipped && state.queue ? allocate_unset_indices((size_t)3 * count) : nullptr;
    for (uint32_t i = 0; indices && i < count; i++) {
        if (state.flipped[i] == UNSET)
            wind_component(&state, i, indices);
    }
    free(state.flipped);
    free(state.queue);
    return indices;
}

/* Face 4 * t + k of a tet mesh is the one that lacks node k of tetrahedron t. */
static void get_face_nodes(const Mesh *mesh, uint32_t face, uint32_t nodes[3]) {
    for (uint32_t i = 0; i < 3; i++)
        nodes[i] = mesh->indices[face - face % 4 + (face + i + 1) % 4];
}

static void swap_nodes(uint32_t *a, uint32_t *b) {
    uint32_t original = *a;
    *a = *b;
    *b = original;
}

static void get_sorted_face_nodes(const Mesh *mesh, uint32_t face, uint32_t nodes[3]) {
    get_face_nodes(mesh, face, nodes);
    for (int i = 0; i < 3; i++) {
        if (nodes[i % 2] > nodes[i % 2 + 1])
            swap_nodes(&nodes[i % 2], &nodes[i % 2 + 1]);
    }
}

static bool *find_shared_faces(const Mesh *mesh) {
    uint32_t face_count = 4 * mesh->element_count;
    size_t mask = get_table_mask(face_count);
    uint32_t *table = allocate_unset_indices(mask + 1);
    bool *shared = table ? calloc(face_count, sizeof *shared) : nullptr;
    for (uint32_t face = 0; shared && face < face_count; face++) {
        uint32_t nodes[3], other[3];
        get_sorted_face_nodes(mesh, face, nodes);
        size_t slot = mix_hash(mix_hash(mix_hash(0, nodes[0]), nodes[1]), nodes[2]) & mask;
        for (; table[slot] != UNSET; slot = (slot + 1) & mask) {
            get_sorted_face_nodes(mesh, table[slot], other);
            if (memcmp(nodes, other, sizeof nodes) == 0) {
                shared[face] = shared[table[slot]] = true;
                break;
            }
        }
        table[slot] = face;
    }
    free(table);
    return shared;
}

static void get_outward_face_nodes(const Mesh *mesh, uint32_t face, uint32_t nodes[3]) {
    get_face_nodes(mesh, face, nodes);
    const Vec3 *vertices = mesh->vertices;
    Vec3 base = vertices[nodes[0]];
    Vec3 normal = vec3_cross(vec3_sub(vertices[nodes[1]], base), vec3_sub(vertices[nodes[2]], base));
    if (vec3_dot(normal, vec3_sub(vertices[mesh->indices[face]], base)) > 0)
        swap_nodes(&nodes[1], &nodes[2]);
}

uint32_t *extract_boundary_triangles(const Mesh *tetrahedra, uint32_t *triangle_count) {
    uint32_t face_count = 4 * tetrahedra->element_count, count = 0;
    bool *shared = find_shared_faces(tetrahedra);
    if (!shared)
        return nullptr;
    for (uint32_t face = 0; face < face_count; face++)
        count += !shared[face];
    uint32_t *indices = allocate_unset_indices((size_t)3 * count), *nodes = indices;
    for (uint32_t face = 0; indices && face < face_count; face++) {
        if (!shared[face]) {
            get_outward_face_nodes(tetrahedra, face, nodes);
            nodes += 3;
        }
    }
    free(shared);
    *triangle_count = count;
    return indices;
}
