#include "physics/soft_body/soft_mesh.h"

#include "base/sort.h"
#include "geometry/mesh/weld.h"

/* Of the mean node mass. A node that is much lighter than its neighbours would make its links compliant. */
constexpr double MIN_RELATIVE_MASS = 0.1;

/* A triangle with a smaller ratio of height to base gets no bending constraint about that base. */
constexpr double MIN_ASPECT_RATIO = 1e-6;

/* A smaller rest angle is rounding error. */
constexpr double MIN_REST_ANGLE = 1e-6;

static void add_node(SoftMesh *mesh, uint32_t vertex, Vec3 position) {
    mesh->rest_positions[mesh->node_count] = position;
    mesh->node_vertices[mesh->node_count++] = vertex;
}

static bool weld_nodes(SoftMesh *mesh, const Mesh *source) {
    Welder welder = {};
    mesh->surface_nodes = calloc((size_t)mesh->surface.vertex_count + 1, sizeof *mesh->surface_nodes);
    if (!mesh->surface_nodes || !welder_reserve(&welder, (size_t)source->vertex_count + 1))
        return false;
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        mesh->vertex_nodes[i] = welder_find(&welder, mesh->rest_positions, source->vertices[i], mesh->node_count);
        if (mesh->vertex_nodes[i] == mesh->node_count)
            add_node(mesh, i, source->vertices[i]);
    }
    /* Each vertex of the surface is a copy of one of `source`, so these calls insert nothing. */
    for (uint32_t i = 0; i < mesh->surface.vertex_count; i++)
        mesh->surface_nodes[i] = welder_find(&welder, mesh->rest_positions, mesh->surface.vertices[i], 0);
    welder_free(&welder);
    return true;
}

static void add_measure(SoftMesh *mesh, const uint32_t *nodes, uint32_t count, double measure) {
    mesh->measure += measure;
    for (uint32_t i = 0; i < count; i++)
        mesh->mass_fractions[nodes[i]] += measure / count;
}

static void normalize_mass_fractions(SoftMesh *mesh) {
    double minimum = mesh->measure > 0 ? MIN_RELATIVE_MASS * mesh->measure / mesh->node_count : 1, total = 0;
    for (uint32_t i = 0; i < mesh->node_count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): node_count is at most the vertex count. */
        mesh->mass_fractions[i] = max_double(mesh->mass_fractions[i], minimum);
        total += mesh->mass_fractions[i];
    }
    for (uint32_t i = 0; i < mesh->node_count; i++)
        mesh->mass_fractions[i] /= total;
}

static SoftLink make_link(const SoftMesh *mesh, uint32_t a, uint32_t b) {
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `a` and `b` are below node_count. */
    return (SoftLink){{a, b}, vec3_length(vec3_sub(mesh->rest_positions[b], mesh->rest_positions[a])), 0};
}

static bool add_bend(SoftMesh *mesh, SoftBend bend) {
    double angle = vec3_length(bend_compute_vector(&bend, mesh->rest_positions));
    bend.angle = angle > MIN_REST_ANGLE ? angle : 0;
    return array_push(&mesh->bends, bend);
}

static bool add_rod_bend(SoftMesh *mesh, SoftLink first, SoftLink second) {
    if (min_double(first.length, second.length) <= MIN_ASPECT_RATIO * (first.length + second.length) ||
        first.nodes[0] == second.nodes[1])
        return true;
    double a = 1 / first.length, b = 1 / second.length;
    return add_bend(mesh, (SoftBend){.nodes = {first.nodes[0], second.nodes[0], second.nodes[1], second.nodes[1]},
                                     .weights = {a, -a - b, b, 0},
                                     .shape_factor = 2 / (first.length + second.length)});
}

static bool build_rod(SoftMesh *mesh, const GeometryDef *def) {
    for (uint32_t i = 0; i < def->mesh.vertex_count; i++) {
        mesh->vertex_nodes[i] = i;
        add_node(mesh, i, def->mesh.vertices[i]);
    }
    uint32_t count = mesh->node_count - !def->closed;
    if (!array_reserve(&mesh->links, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        SoftLink link = make_link(mesh, i, (i + 1) % mesh->node_count);
        link.measure = link.length;
        add_measure(mesh, link.nodes, 2, link.length);
        array_append(&mesh->links, link);
    }
    for (uint32_t i = def->closed ? 0 : 1; i < count; i++)
        if (!add_rod_bend(mesh, mesh->links.items[(i + count - 1) % count], mesh->links.items[i]))
            return false;
    return true;
}

/* For two triangles on the edge from a to b. When they are coplanar, the line between their `opposite` nodes crosses
 * the line of that edge. The weights give the distance between the two lines as the triangles fold. */
static bool add_shell_bend(SoftMesh *mesh, uint32_t a, uint32_t b, const uint32_t opposite[2]) {
    const Vec3 *positions = mesh->rest_positions;
    Vec3 edge = vec3_sub(positions[b], positions[a]);
    double length = vec3_length(edge), fractions[2], heights[2];
    for (int i = 0; i < 2; i++) {
        Vec3 offset = vec3_sub(positions[opposite[i]], positions[a]);
        fractions[i] = vec3_dot(offset, edge) / (length * length);
        heights[i] = vec3_length(vec3_cross(offset, edge)) / length;
        if (!(heights[i] > MIN_ASPECT_RATIO * length))
            return true;
    }
    double c = 1 / heights[0], d = 1 / heights[1], weight_b = fractions[0] * c + fractions[1] * d;
    return add_bend(mesh, (SoftBend){.nodes = {a, b, opposite[0], opposite[1]},
                                     .weights = {weight_b - c - d, -weight_b, c, d},
                                     .shape_factor = 2 * length / (heights[0] + heights[1])});
}

/* Returns the area or volume of the triangle or tetrahedron. */
static double add_simplex(SoftMesh *mesh, const uint32_t *nodes, uint32_t size) {
    const Vec3 *positions = mesh->rest_positions;
    Vec3 origin = positions[nodes[0]];
    Vec3 normal = vec3_cross(vec3_sub(positions[nodes[1]], origin), vec3_sub(positions[nodes[2]], origin));
    double measure = vec3_length(normal) / 2;
    if (size == 4) {
        SoftTetrahedron tetrahedron = {{nodes[0], nodes[1], nodes[2], nodes[3]},
                                       vec3_dot(normal, vec3_sub(positions[nodes[3]], origin))};
        measure = fabs(tetrahedron.determinant) / 6;
        bool has_distinct_nodes = nodes[3] != nodes[1] && nodes[3] != nodes[2];
        if (tetrahedron.determinant != 0 && has_distinct_nodes)
            array_append(&mesh->tetrahedra, tetrahedron);
    }
    add_measure(mesh, nodes, size, measure);
    return measure;
}

/* Each of the sorted `edges` has its nodes in `values`, and its opposite node and its simplex in `minor`. */
static bool merge_edges(SoftMesh *mesh, const SortItem *edges, uint32_t count, const double *edge_measures) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *nodes = edges[i].values;
        if (i == 0 || edges[i].major != edges[i - 1].major) {
            if (!array_push(&mesh->links, make_link(mesh, nodes[0], nodes[1])))
                return false;
        } else {
            uint32_t opposite[2] = {(uint32_t)(edges[i - 1].minor >> 32), (uint32_t)(edges[i].minor >> 32)};
            if (opposite[0] != opposite[1] && !add_shell_bend(mesh, nodes[0], nodes[1], opposite))
                return false;
        }
        mesh->links.items[mesh->links.count - 1].measure += edge_measures[(uint32_t)edges[i].minor];
    }
    return true;
}

static bool build_simplices(SoftMesh *mesh, const Mesh *source) {
    uint32_t size = mesh->kind == SOFT_SHELL ? 3 : 4, edges_per_simplex = size * (size - 1) / 2, count = 0;
    SortItem *edges = malloc(((size_t)source->element_count * edges_per_simplex + 1) * sizeof *edges);
    double *edge_measures = malloc(((size_t)source->element_count + 1) * sizeof *edge_measures);
    bool has_memory = edges && edge_measures && (size == 3 || array_reserve(&mesh->tetrahedra, source->element_count));
    for (uint32_t index = 0; index < source->element_count && has_memory; index++) {
        uint32_t nodes[4] = {};
        for (uint32_t i = 0; i < size; i++)
            nodes[i] = mesh->vertex_nodes[source->indices[index * size + i]];
        edge_measures[index] = add_simplex(mesh, nodes, size) / edges_per_simplex;
        for (uint32_t i = 0; i < size; i++) {
            for (uint32_t j = 0; j < size; j++) {
                if (nodes[i] >= nodes[j])
                    continue;
                uint64_t opposite = size == 3 ? nodes[3 - i - j] : 0;
                edges[count++] =
                    (SortItem){(uint64_t)nodes[i] << 32 | nodes[j], opposite << 32 | index, {nodes[i], nodes[j]}};
            }
        }
    }
    if (has_memory) {
        sort_items(edges, count);
        has_memory = merge_edges(mesh, edges, count, edge_measures);
    }
    free(edges);
    free(edge_measures);
    return has_memory;
}

static bool index_links(SoftMesh *mesh) {
    uint32_t end_count = 2 * mesh->links.count;
    mesh->link_starts = calloc((size_t)mesh->node_count + 1, sizeof *mesh->link_starts);
    mesh->node_links = calloc((size_t)end_count + 1, sizeof *mesh->node_links);
    if (!mesh->link_starts || !mesh->node_links)
        return false;
    for (uint32_t i = 0; i < end_count; i++) {
        mesh->link_starts[mesh->links.items[i / 2].nodes[i % 2]]++;
        mesh->mean_link_length += mesh->links.items[i / 2].length / end_count;
    }
    for (uint32_t node = 0; node < mesh->node_count; node++)
        mesh->link_starts[node + 1] += mesh->link_starts[node];
    for (uint32_t i = 0; i < end_count; i++)
        mesh->node_links[--mesh->link_starts[mesh->links.items[i / 2].nodes[i % 2]]] = i / 2;
    return true;
}

bool soft_mesh_build(SoftMesh *mesh, const Geometry *geometry, Error *error) {
    const GeometryDef *def = &geometry->def;
    if (!geometry_build_surface_mesh(geometry, &mesh->surface, error))
        return false;
    size_t count = def->mesh.vertex_count;
    mesh->kind = def->kind == GEOMETRY_POLYLINE ? SOFT_ROD : def->kind == GEOMETRY_MESH ? SOFT_SHELL : SOFT_VOLUME;
    mesh->vertex_nodes = calloc(count, sizeof *mesh->vertex_nodes);
    mesh->node_vertices = calloc(count, sizeof *mesh->node_vertices);
    mesh->rest_positions = calloc(count, sizeof *mesh->rest_positions);
    mesh->mass_fractions = calloc(count, sizeof *mesh->mass_fractions);
    if (!mesh->vertex_nodes || !mesh->node_vertices || !mesh->rest_positions || !mesh->mass_fractions)
        return fail_memory(error);
    bool is_built = mesh->kind == SOFT_ROD ? build_rod(mesh, def)
                                           : weld_nodes(mesh, &def->mesh) && build_simplices(mesh, &def->mesh);
    if (!is_built || !index_links(mesh) || !soft_mesh_build_elements(mesh))
        return fail_memory(error);
    normalize_mass_fractions(mesh);
    return true;
}

void soft_mesh_free(SoftMesh *mesh) {
    free(mesh->vertex_nodes);
    free(mesh->node_vertices);
    free(mesh->rest_positions);
    free(mesh->mass_fractions);
    array_free(&mesh->links);
    array_free(&mesh->bends);
    array_free(&mesh->tetrahedra);
    array_free(&mesh->elements);
    mesh_free(&mesh->surface);
    free(mesh->surface_nodes);
    free(mesh->link_starts);
    free(mesh->node_links);
}
