#include "formats/gltf/deformation.h"

static Affine get_matrix(const GltfAccessor *matrices, uint32_t index) {
    return (Affine){mat3(gltf_get_vector(matrices, index, 0), gltf_get_vector(matrices, index, 4),
                         gltf_get_vector(matrices, index, 8)),
                    gltf_get_vector(matrices, index, 12)};
}

bool gltf_read_skin(GltfDocument *document, GltfHierarchy *hierarchy, const json_t *json, GltfSkin *skin) {
    const json_t *joints = json_object_get(json, "joints"), *reference = json_object_get(json, "inverseBindMatrices");
    size_t joint_count = json_array_size(joints);
    GltfAccessor inverse_bind_matrices = {};
    if (reference && !gltf_read_accessor(document, reference, GLTF_MAT4, 0, &inverse_bind_matrices))
        return false;
    if (reference && inverse_bind_matrices.count < joint_count)
        return fail(document->error, "%zu joints need as many inverseBindMatrices, got %u", joint_count,
                    inverse_bind_matrices.count);
    if (!array_reserve(skin, joint_count))
        return fail_memory(document->error);
    for (uint32_t i = 0; i < joint_count; i++) {
        uint32_t index;
        if (!gltf_resolve(document, "nodes", json_array_get(joints, i), &index) ||
            (!hierarchy->nodes[index].json && !gltf_read_remaining_nodes(document, hierarchy)))
            return false;
        const Affine *global = &hierarchy->nodes[index].global;
        array_append(skin, reference ? affine_multiply(global, get_matrix(&inverse_bind_matrices, i)) : *global);
    }
    return true;
}

bool gltf_read_morph_weights(const json_t *weights, GltfDeformation *deformation, Error *error) {
    deformation->weights.count = 0;
    for (uint32_t i = 0; i < json_array_size(weights); i++) {
        const json_t *weight = json_array_get(weights, i);
        if (!json_is_number(weight))
            return fail(error, "weights[%u] must be a number", i);
        if (json_number_value(weight) != 0 &&
            !array_push(&deformation->weights, ((GltfMorphWeight){i, json_number_value(weight)})))
            return fail_memory(error);
    }
    return true;
}

/* Linear blend skinning. Quantized weights do not sum to exactly 1, so the blended matrix is divided by their sum. */
static bool skin_vertex(const GltfPrimitive *primitive, const GltfSkin *skin, uint32_t vertex, Vec3 *position,
                        int64_t *orientation, Error *error) {
    Affine blended = {};
    double weight_sum = 0;
    for (uint32_t i = 0; i < 4 * primitive->joint_sets.count; i++) {
        const GltfJointSet *set = &primitive->joint_sets.items[i / 4];
        double weight = gltf_get_component(&set->weights, vertex, i % 4);
        if (weight == 0)
            continue;
        double joint = gltf_get_component(&set->joints, vertex, i % 4);
        if (!(joint >= 0 && joint < skin->count))
            return fail(error, "vertex %u uses joint %g, but the skin has %u joints", vertex, joint, skin->count);
        const Affine *matrix = &skin->items[(uint32_t)joint];
        blended.linear = mat3_add(blended.linear, mat3_scale(matrix->linear, weight));
        blended.translation = vec3_add_scaled(blended.translation, matrix->translation, weight);
        weight_sum += weight;
    }
    if (weight_sum != 0) {
        *position = vec3_scale(affine_apply(&blended, *position), 1 / weight_sum);
        *orientation += ORDER(affine_get_determinant(&blended), 0);
    }
    return true;
}

bool gltf_deform_vertex(const GltfPrimitive *primitive, const GltfDeformation *deformation, uint32_t vertex,
                        Vec3 *position, int64_t *orientation, Error *error) {
    *position = gltf_get_vector(&primitive->positions, vertex, 0);
    for (uint32_t i = 0; i < deformation->weights.count; i++) {
        GltfMorphWeight morph = deformation->weights.items[i];
        if (morph.target >= primitive->morph_targets.count)
            break;
        Vec3 displacement = gltf_get_vector(&primitive->morph_targets.items[morph.target], vertex, 0);
        *position = vec3_add_scaled(*position, displacement, morph.weight);
    }
    return !deformation->skin || skin_vertex(primitive, deformation->skin, vertex, position, orientation, error);
}
