/* glTF 2 and GLB as one mesh: the meshes of the default scene, transformed by their nodes. The scene is traversed
 * twice, first only to count triangles, so that a file that exceeds the limits is rejected before any allocation. */
#include "formats/gltf/asset.h"
#include "formats/readers/readers.h"

typedef struct Flattener {
    GltfAsset asset;
    MeshBuilder *builder;
    bool counting;
    size_t mesh_count;
    const char *node_name; /* the requested name, if no mesh has it */
    bool *selected_meshes, *instantiated_meshes, *selected_nodes;
} Flattener;

static bool has_name(const json_t *object, const char *name) {
    const char *actual = gltf_get_string(object, "name");
    return actual && strcmp(actual, name) == 0;
}

/* Given both options, mesh_index distinguishes meshes with equal names, and is ignored if it contradicts mesh_name. */
static bool select_meshes(Flattener *flattener) {
    const GltfDocument *document = &flattener->asset.document;
    const char *name = document->source->mesh_name;
    uint32_t index = document->source->mesh_index;
    if (index && name && !has_name(gltf_get_item(document, "meshes", index - 1), name))
        index = 0;
    if (index > flattener->mesh_count)
        return fail(document->error, "mesh_index is %u, but the file has %zu meshes", index, flattener->mesh_count);
    flattener->node_name = name;
    for (size_t i = 0; i < flattener->mesh_count; i++) {
        flattener->selected_meshes[i] =
            index ? i + 1 == index : !name || has_name(gltf_get_item(document, "meshes", i), name);
        if (flattener->selected_meshes[i])
            flattener->node_name = nullptr;
    }
    return true;
}

static bool add_instances(Flattener *flattener, uint32_t mesh_index, const GltfNode *node) {
    GltfAsset *asset = &flattener->asset;
    GltfInstances instances = {};
    if (node && !gltf_read_instances(&asset->document, node, &instances))
        return false;
    if (flattener->counting)
        return gltf_count_mesh(asset, mesh_index, node, instances.count ? instances.count : 1);
    Affine matrix = node && !gltf_is_skinned(node) ? node->global : affine_identity();
    if (instances.count == 0 || asset->meshes[mesh_index].triangle_count == 0)
        return gltf_append_mesh(asset, mesh_index, node, &matrix, flattener->builder);
    for (uint32_t i = 0; i < instances.count; i++) {
        Affine instance = affine_multiply(&matrix, gltf_get_instance_transform(&instances, i).matrix);
        if (!gltf_append_mesh(asset, mesh_index, node, &instance, flattener->builder))
            return false;
    }
    return true;
}

static bool add_node(Flattener *flattener, uint32_t index) {
    const GltfNode *nodes = flattener->asset.hierarchy.nodes, *node = &nodes[index];
    flattener->selected_nodes[index] = (node->parent && flattener->selected_nodes[node->parent - nodes]) ||
                                       (flattener->node_name && has_name(node->json, flattener->node_name));
    const json_t *reference = json_object_get(node->json, "mesh");
    if (!reference)
        return true;
    uint32_t mesh_index;
    if (!gltf_resolve(&flattener->asset.document, "meshes", reference, &mesh_index))
        return false;
    flattener->instantiated_meshes[mesh_index] = true;
    return (!flattener->selected_nodes[index] && !flattener->selected_meshes[mesh_index]) ||
           add_instances(flattener, mesh_index, node);
}

static bool traverse_scene(Flattener *flattener, bool counting) {
    const GltfHierarchy *hierarchy = &flattener->asset.hierarchy;
    const GltfDocument *document = &flattener->asset.document;
    flattener->counting = counting;
    for (uint32_t i = 0; i < hierarchy->scene_node_count; i++)
        if (!add_node(flattener, hierarchy->order.items[i]))
            return error_prefix(document->error, "nodes[%u]: ", hierarchy->order.items[i]), false;

    /* A mesh without a node is added untransformed if it was requested, or if the file has no nodes. */
    if (!document->source->mesh_name && !document->source->mesh_index && hierarchy->node_count > 0)
        return true;
    for (uint32_t i = 0; i < flattener->mesh_count; i++)
        if (flattener->selected_meshes[i] && !flattener->instantiated_meshes[i] &&
            !add_instances(flattener, i, nullptr))
            return false;
    return true;
}

static bool flatten_scene(Flattener *flattener) {
    const GltfDocument *document = &flattener->asset.document;
    flattener->mesh_count = gltf_count_items(document, "meshes");
    bool *flags = calloc(2 * flattener->mesh_count + flattener->asset.hierarchy.node_count + 1, sizeof *flags);
    if (!flags)
        return fail_memory(document->error);
    flattener->selected_meshes = flags;
    flattener->instantiated_meshes = flags + flattener->mesh_count;
    flattener->selected_nodes = flags + 2 * flattener->mesh_count;
    bool succeeded = select_meshes(flattener) && traverse_scene(flattener, true) && traverse_scene(flattener, false);
    free(flags);
    return succeeded && (!flattener->node_name || flattener->asset.triangle_count > 0 ||
                         fail_no_such_mesh(document->source, document->error));
}

bool gltf_read(const ModelSource *source, MeshBuilder *builder) {
    Flattener flattener = {.builder = builder};
    builder->remove_unused = true;
    bool succeeded = gltf_open_asset(&flattener.asset, source, builder->error) && flatten_scene(&flattener);
    gltf_close_asset(&flattener.asset);
    return succeeded;
}
