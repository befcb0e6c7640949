/* Builds the collision surface of a soft body. */
#include "base/sort.h"
#include "physics/soft_body/soft_mesh.h"

constexpr int MORTON_BITS = 20;

/* Repeated nodes reduce a triangle to a segment or a point. */
static SoftElement make_element(uint32_t a, uint32_t b, uint32_t c) {
    if (a != b && b != c && c != a)
        return (SoftElement){.nodes = {a, b, c}, .node_count = 3};
    uint32_t other = a != b ? b : c;
    return (SoftElement){.nodes = {a, other, other}, .node_count = a != other ? 2 : 1};
}

static bool list_elements(SoftMesh *mesh) {
    for (uint32_t i = 0; i < mesh->links.count && mesh->kind == SOFT_ROD; i++) {
        const uint32_t *nodes = mesh->links.items[i].nodes;
        if (!array_push(&mesh->elements, make_element(nodes[0], nodes[1], nodes[1])))
            return false;
    }
    for (size_t i = 0; i < mesh->surface.element_count && mesh->kind != SOFT_ROD; i++) {
        const uint32_t *indices = &mesh->surface.indices[3 * i], *nodes = mesh->surface_nodes;
        if (!array_push(&mesh->elements, make_element(nodes[indices[0]], nodes[indices[1]], nodes[indices[2]])))
            return false;
    }
    for (uint32_t node = 0; node < mesh->node_count; node++)
        if (mesh->link_starts[node] == mesh->link_starts[node + 1] &&
            !array_push(&mesh->elements, make_element(node, node, node)))
            return false;
    return true;
}

static uint64_t compute_morton_code(Vec3 point, Aabb bounds) {
    double scale = ((1 << MORTON_BITS) - 1) / (2 * vec3_max_component(aabb_half_extents(bounds)) + 1e-30);
    Vec3 cell = vec3_scale(vec3_sub(point, bounds.lower), scale);
    uint64_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t coordinate = (uint64_t)max_double(vec3_component(cell, axis), 0);
        for (int bit = 0; bit < MORTON_BITS; bit++)
            code |= (coordinate >> bit & 1) << (3 * bit + axis);
    }
    return code;
}

/* A rod keeps its order, which is already coherent in every pose. */
static void sort_elements(SoftMesh *mesh, SortItem *items) {
    const Vec3 *positions = mesh->rest_positions;
    Aabb bounds = aabb_empty();
    for (uint32_t node = 0; node < mesh->node_count; node++)
        bounds = aabb_include(bounds, positions[node]);
    for (uint32_t i = 0; i < mesh->elements.count; i++) {
        const uint32_t *nodes = mesh->elements.items[i].nodes;
        Vec3 sum = vec3_add(vec3_add(positions[nodes[0]], positions[nodes[1]]), positions[nodes[2]]);
        uint64_t code = mesh->kind == SOFT_ROD ? 0 : compute_morton_code(vec3_scale(sum, 1.0 / 3), bounds);
        items[i] = (SortItem){code, (uint64_t)i << 32 | nodes[0], {nodes[1], nodes[2]}};
    }
    sort_items(items, mesh->elements.count);
    for (uint32_t i = 0; i < mesh->elements.count; i++)
        mesh->elements.items[i] = make_element((uint32_t)items[i].minor, items[i].values[0], items[i].values[1]);
}

/* Gives each node or, with `is_for_edges`, each edge to the first element that contains it. */
static void assign_owners(SoftMesh *mesh, SortItem *items, bool is_for_edges) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->elements.count; i++) {
        const SoftElement *element = &mesh->elements.items[i];
        uint32_t feature_count = is_for_edges && element->node_count < 3 ? 1 : element->node_count;
        for (uint32_t k = 0; k < feature_count; k++) {
            uint64_t a = element->nodes[k], b = is_for_edges ? element->nodes[(k + 1) % 3] : a;
            items[count++] = (SortItem){a < b ? a << 32 | b : b << 32 | a, i, {i, k}};
        }
    }
    sort_items(items, count);
    for (uint32_t i = 0; i < count; i++) {
        SoftElement *element = &mesh->elements.items[items[i].values[0]];
        if (i == 0 || items[i].major != items[i - 1].major)
            *(is_for_edges ? &element->owned_edges : &element->owned_nodes) |= (uint8_t)(1 << items[i].values[1]);
    }
}

bool soft_mesh_build_elements(SoftMesh *mesh) {
    SortItem *items = list_elements(mesh) ? malloc((3 * (size_t)mesh->elements.count + 1) * sizeof *items) : nullptr;
    if (!items)
        return false;
    sort_elements(mesh, items);
    assign_owners(mesh, items, false);
    assign_owners(mesh, items, true);
    free(items);
    return true;
}
