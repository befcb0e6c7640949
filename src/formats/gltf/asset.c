#include "formats/gltf/asset.h"

/* One step applies one morph target or one joint to one vertex. */
constexpr double MAX_DEFORMATION_STEPS = 2e9;

bool gltf_open_asset(GltfAsset *asset, const ModelSource *source, Error *error) {
    *asset = (GltfAsset){};
    GltfDocument *document = &asset->document;
    if (!gltf_open(document, source, error))
        return false;
    asset->meshes = calloc(gltf_count_items(document, "meshes") + 1, sizeof *asset->meshes);
    asset->skins = calloc(gltf_count_items(document, "skins") + 1, sizeof *asset->skins);
    return asset->meshes && asset->skins ? gltf_read_hierarchy(document, &asset->hierarchy) : fail_memory(error);
}

void gltf_close_asset(GltfAsset *asset) {
    for (size_t i = 0; asset->meshes && i < gltf_count_items(&asset->document, "meshes"); i++) {
        GltfMesh *mesh = &asset->meshes[i];
        for (uint32_t j = 0; j < mesh->primitives.count; j++)
            gltf_free_primitive(&mesh->primitives.items[j]);
        array_free(&mesh->primitives);
    }
    for (size_t i = 0; asset->skins && i < gltf_count_items(&asset->document, "skins"); i++)
        array_free(&asset->skins[i]);
    free(asset->meshes);
    free(asset->skins);
    array_free(&asset->deformation.weights);
    array_free(&asset->welded_indices);
    gltf_free_hierarchy(&asset->hierarchy);
    gltf_close(&asset->document);
}

static bool check_triangle_count(double triangle_count, Error *error) {
    return triangle_count <= MAX_ELEMENTS ||
           fail(error, "the scene has more than the limit of %d triangles", MAX_ELEMENTS);
}

static bool parse_mesh(GltfDocument *document, uint32_t index, GltfMesh *mesh) {
    const json_t *primitives = json_object_get(gltf_get_item(document, "meshes", index), "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        if (!array_push(&mesh->primitives, (GltfPrimitive){}))
            return fail_memory(document->error);
        GltfPrimitive *primitive = &mesh->primitives.items[mesh->primitives.count - 1];
        if (!gltf_read_primitive(document, json_array_get(primitives, i), primitive))
            return error_prefix(document->error, "primitives[%zu]: ", i), false;
        mesh->triangle_count += primitive->index_count / (primitive->mode == GLTF_TRIANGLES ? 3.0 : 1.0);
        mesh->joint_influence_count += 4.0 * primitive->joint_sets.count * primitive->index_count;
        if (!check_triangle_count(mesh->triangle_count, document->error))
            return false;
        if (primitive->index_count == 0)
            gltf_free_primitive(&mesh->primitives.items[--mesh->primitives.count]);
    }
    mesh->parsed = true;
    return true;
}

static const json_t *get_morph_weights(const GltfAsset *asset, uint32_t mesh_index, const GltfNode *node) {
    const json_t *weights = node ? json_object_get(node->json, "weights") : nullptr;
    return weights ? weights : json_object_get(gltf_get_item(&asset->document, "meshes", mesh_index), "weights");
}

static bool read_deformation(GltfAsset *asset, uint32_t mesh_index, const GltfNode *node) {
    GltfDocument *document = &asset->document;
    asset->deformation.skin = nullptr;
    if (node && gltf_is_skinned(node) && asset->meshes[mesh_index].joint_influence_count > 0) {
        uint32_t index;
        const json_t *json = gltf_resolve(document, "skins", json_object_get(node->json, "skin"), &index);
        if (!json)
            return false;
        if (asset->skins[index].count == 0 && !gltf_read_skin(document, &asset->hierarchy, json, &asset->skins[index]))
            return error_prefix(document->error, "skins[%u]: ", index), false;
        asset->deformation.skin = &asset->skins[index];
    }
    return gltf_read_morph_weights(get_morph_weights(asset, mesh_index, node), &asset->deformation, document->error);
}

bool gltf_count_mesh(GltfAsset *asset, uint32_t mesh_index, const GltfNode *node, uint32_t copy_count) {
    GltfMesh *mesh = &asset->meshes[mesh_index];
    Error *error = asset->document.error;
    if ((!mesh->parsed && !parse_mesh(&asset->document, mesh_index, mesh)) ||
        !read_deformation(asset, mesh_index, node))
        return error_prefix(error, "meshes[%u]: ", mesh_index), false;
    double step_count = (double)json_array_size(get_morph_weights(asset, mesh_index, node)) +
                        3 * mesh->triangle_count * asset->deformation.weights.count +
                        (asset->deformation.skin ? mesh->joint_influence_count : 0);
    asset->triangle_count += copy_count * mesh->triangle_count;
    asset->deformation_step_count += copy_count * step_count;
    return check_triangle_count(asset->triangle_count, error) &&
           (asset->deformation_step_count <= MAX_DEFORMATION_STEPS ||
            fail(error, "morph targets and skins exceed the limit of %.0f steps", MAX_DEFORMATION_STEPS));
}

/* The state of appending one primitive. */
typedef struct Appender {
    GltfAsset *asset;
    const GltfPrimitive *primitive;
    const Affine *matrix;
    MeshBuilder *builder;
    int64_t skin_orientation; /* negative if the skin reflects most vertices */
} Appender;

static bool weld_vertex(Appender *appender, uint32_t vertex, uint32_t *welded_index) {
    Vec3 position;
    return gltf_deform_vertex(appender->primitive, &appender->asset->deformation, vertex, &position,
                              &appender->skin_orientation, appender->builder->error) &&
           builder_weld_vertex(appender->builder, affine_apply(appender->matrix, position), welded_index);
}

/* Many primitives may each index a small part of one large accessor. For those, welded_indices stays empty and
 * get_welded_index welds on demand, which keeps the cost proportional to index_count. */
static bool weld_all_vertices(Appender *appender) {
    const GltfPrimitive *primitive = appender->primitive;
    ModelIntegers *welded_indices = &appender->asset->welded_indices;
    uint32_t count = primitive->positions.count <= primitive->index_count ? primitive->positions.count : 0;
    if (!array_reserve(welded_indices, count) || !welder_reserve(&appender->builder->welder, count))
        return fail_memory(appender->builder->error);
    welded_indices->count = count;
    for (uint32_t i = 0; i < count; i++)
        if (!weld_vertex(appender, i, &welded_indices->items[i]))
            return false;
    return true;
}

static bool get_welded_index(Appender *appender, uint32_t element, uint32_t *welded_index) {
    const GltfPrimitive *primitive = appender->primitive;
    double vertex = primitive->indexed ? gltf_get_component(&primitive->indices, element, 0) : element;
    if (vertex < 0 || vertex >= primitive->positions.count)
        return fail(appender->builder->error, "index %u is %.0f, but there are %u positions", element, vertex,
                    primitive->positions.count);
    if (appender->asset->welded_indices.count == 0)
        return weld_vertex(appender, (uint32_t)vertex, welded_index);
    *welded_index = appender->asset->welded_indices.items[(uint32_t)vertex];
    return true;
}

static bool append_primitive(Appender *appender) {
    const GltfPrimitive *primitive = appender->primitive;
    MeshBuilder *builder = appender->builder;
    uint32_t mode = primitive->mode, first_index = builder->mesh->indices.count, a = 0, b = 0, c;
    if (!weld_all_vertices(appender) ||
        (mode >= GLTF_TRIANGLES && !builder_use_material(builder, primitive->material_name)))
        return false;
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        if (!get_welded_index(appender, i, &c))
            return false;

        /* Degenerate triangles of a strip or fan only join its sections, and are discarded. */
        bool is_triangle =
            mode == GLTF_TRIANGLES ? i % 3 == 2 : mode > GLTF_TRIANGLES && i >= 2 && a != b && b != c && c != a;
        bool reversed = mode == GLTF_TRIANGLE_STRIP && i % 2 == 1;
        if (is_triangle && !builder_add_triangle(builder, a, reversed ? c : b, reversed ? b : c))
            return false;
        a = mode == GLTF_TRIANGLE_FAN && i >= 2 ? a : b;
        b = c;
    }
    if ((affine_get_determinant(appender->matrix) < 0) != (appender->skin_orientation < 0))
        model_reverse_winding(builder->mesh, first_index, 3);
    return true;
}

bool gltf_append_mesh(GltfAsset *asset, uint32_t mesh_index, const GltfNode *node, const Affine *matrix,
                      MeshBuilder *builder) {
    const GltfMesh *mesh = &asset->meshes[mesh_index];
    bool succeeded = read_deformation(asset, mesh_index, node);
    for (uint32_t i = 0; succeeded && i < mesh->primitives.count; i++)
        succeeded = append_primitive(&(Appender){asset, &mesh->primitives.items[i], matrix, builder, 0});
    return succeeded || (error_prefix(builder->error, "meshes[%u]: ", mesh_index), false);
}
