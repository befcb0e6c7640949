#include "formats/gltf/nodes.h"

constexpr int MAX_NODE_DEPTH = 1000;

/* Translation, rotation and scale, in the order of TRS_PROPERTIES. */
typedef struct Trs {
    double values[3][4];
} Trs;

static const struct {
    const char *key, *attribute;
    GltfElementType type;
} TRS_PROPERTIES[] = {
    {"translation", "TRANSLATION", GLTF_VEC3}, {"rotation", "ROTATION", GLTF_VEC4}, {"scale", "SCALE", GLTF_VEC3}};

static const Trs IDENTITY_TRS = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};

static GltfTransform compose_trs(const Trs *trs) {
    const double *t = trs->values[0], *r = trs->values[1], *s = trs->values[2];
    Quat rotation = quat(r[0], r[1], r[2], r[3]);
    rotation = quat_dot(rotation, rotation) > 0 ? quat_normalize(rotation) : quat_identity();
    Mat3 linear = mat3_mul(mat3_from_quat(rotation), mat3_diagonal(vec3(s[0], s[1], s[2])));
    return (GltfTransform){{linear, vec3(t[0], t[1], t[2])}, rotation};
}

/* Gram-Schmidt orthonormalization. A reflection is attributed to the X axis. */
static Quat extract_rotation(const Affine *matrix) {
    Vec3 z = vec3_normalize_or(matrix->linear.z, vec3(0, 0, 1));
    Vec3 y = vec3_normalize_or(vec3_reject(matrix->linear.y, z), vec3_perpendicular(z));
    return quat_from_mat3(mat3(vec3_cross(y, z), y, z));
}

static bool read_transform(const GltfDocument *document, const json_t *node, GltfTransform *local) {
    if (json_object_get(node, "matrix")) {
        double m[16] = {};
        if (!gltf_read_numbers(document, node, "matrix", 16, m))
            return false;
        Affine matrix = {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
        *local = (GltfTransform){matrix, extract_rotation(&matrix)};
        return true;
    }
    Trs trs = IDENTITY_TRS;
    for (size_t i = 0; i < COUNT_OF(TRS_PROPERTIES); i++)
        if (!gltf_read_numbers(document, node, TRS_PROPERTIES[i].key, TRS_PROPERTIES[i].type, trs.values[i]))
            return false;
    *local = compose_trs(&trs);
    return true;
}

static bool fail_not_a_tree(const GltfDocument *document, size_t index) {
    return fail(document->error, "nodes[%zu] has two parents, or is its own ancestor", index);
}

static bool visit_node(GltfDocument *document, GltfHierarchy *hierarchy, uint32_t index, const GltfNode *parent,
                       int depth);

static bool visit_nodes(GltfDocument *document, GltfHierarchy *hierarchy, const json_t *references,
                        const GltfNode *parent, int depth) {
    for (size_t i = 0; i < json_array_size(references); i++) {
        uint32_t index;
        if (!gltf_resolve(document, "nodes", json_array_get(references, i), &index) ||
            !visit_node(document, hierarchy, index, parent, depth))
            return false;
    }
    return true;
}

static bool visit_node(GltfDocument *document, GltfHierarchy *hierarchy, uint32_t index, const GltfNode *parent,
                       int depth) {
    GltfNode *node = &hierarchy->nodes[index];
    if (node->json)
        return fail_not_a_tree(document, index);
    if (depth > MAX_NODE_DEPTH)
        return fail(document->error, "nodes[%u] is nested deeper than the limit of %d", index, MAX_NODE_DEPTH);
    *node = (GltfNode){.json = gltf_get_item(document, "nodes", index), .parent = parent};
    if (!read_transform(document, node->json, &node->local))
        return error_prefix(document->error, "nodes[%u]: ", index), false;
    node->global = parent ? affine_multiply(&parent->global, node->local.matrix) : node->local.matrix;
    array_append(&hierarchy->order, index);
    return visit_nodes(document, hierarchy, json_object_get(node->json, "children"), node, depth + 1);
}

static bool mark_children(const GltfDocument *document, size_t node_count, bool *is_child) {
    for (size_t i = 0; i < node_count; i++) {
        const json_t *children = json_object_get(gltf_get_item(document, "nodes", i), "children");
        for (size_t j = 0; j < json_array_size(children); j++) {
            uint32_t child;
            if (!gltf_resolve(document, "nodes", json_array_get(children, j), &child))
                return error_prefix(document->error, "nodes[%zu]: ", i), false;
            is_child[child] = true;
        }
    }
    return true;
}

bool gltf_read_remaining_nodes(GltfDocument *document, GltfHierarchy *hierarchy) {
    if (hierarchy->complete)
        return true;
    bool *is_child = calloc(hierarchy->node_count + 1, sizeof *is_child);
    bool succeeded = is_child ? mark_children(document, hierarchy->node_count, is_child) : fail_memory(document->error);
    for (uint32_t i = 0; succeeded && i < hierarchy->node_count; i++)
        succeeded = is_child[i] || hierarchy->nodes[i].json || visit_node(document, hierarchy, i, nullptr, 1);
    free(is_child);
    for (size_t i = 0; succeeded && i < hierarchy->node_count; i++)
        succeeded = hierarchy->nodes[i].json || fail_not_a_tree(document, i);
    return hierarchy->complete = succeeded;
}

bool gltf_read_hierarchy(GltfDocument *document, GltfHierarchy *hierarchy) {
    hierarchy->node_count = gltf_count_items(document, "nodes");
    hierarchy->nodes = calloc(hierarchy->node_count + 1, sizeof *hierarchy->nodes);
    if (!hierarchy->nodes || !array_reserve(&hierarchy->order, hierarchy->node_count))
        return fail_memory(document->error);
    const json_t *reference = json_object_get(document->root, "scene"), *scene = gltf_get_item(document, "scenes", 0);
    if (reference && !(scene = gltf_resolve(document, "scenes", reference, nullptr)))
        return false;
    bool succeeded = scene ? visit_nodes(document, hierarchy, json_object_get(scene, "nodes"), nullptr, 1)
                           : gltf_read_remaining_nodes(document, hierarchy);
    hierarchy->scene_node_count = hierarchy->order.count;
    return succeeded;
}

void gltf_free_hierarchy(GltfHierarchy *hierarchy) {
    free(hierarchy->nodes);
    array_free(&hierarchy->order);
}

bool gltf_read_instances(GltfDocument *document, const GltfNode *node, GltfInstances *instances) {
    const json_t *attributes = json_object_get(gltf_get_extension(node->json, "EXT_mesh_gpu_instancing"), "attributes");
    *instances = (GltfInstances){};
    for (size_t i = 0; i < COUNT_OF(TRS_PROPERTIES); i++) {
        const json_t *reference = json_object_get(attributes, TRS_PROPERTIES[i].attribute);
        if (!reference)
            continue;
        if (!gltf_read_accessor(document, reference, TRS_PROPERTIES[i].type, instances->count,
                                &instances->attributes[i]))
            return error_prefix(document->error, "instance attribute %s: ", TRS_PROPERTIES[i].attribute), false;
        instances->count = instances->attributes[i].count;
    }
    return true;
}

GltfTransform gltf_get_instance_transform(const GltfInstances *instances, uint32_t index) {
    Trs trs = IDENTITY_TRS;
    for (size_t i = 0; i < COUNT_OF(TRS_PROPERTIES); i++)
        for (uint32_t j = 0; instances->attributes[i].count && j < TRS_PROPERTIES[i].type; j++)
            trs.values[i][j] = gltf_get_component(&instances->attributes[i], index, j);
    return compose_trs(&trs);
}
