/* Applies defaults to, normalizes and validates a model from a file or a Lua table. */
#include <string.h>

#include "base/limits.h"
#include "formats/io/scanner.h"
#include "formats/model/schema.h"

/* A length or sum within this tolerance of 1 is not renormalized, so saved values round-trip exactly. */
#define UNIT_TOLERANCE 1e-12

static bool check_members(const ModelField *field, const void *group, Naming naming, Error *error);

/* The caller prefixes error messages with the field name. */
static bool check_value(const ModelField *field, const void *value, Naming naming, Error *error) {
    uint32_t count = model_count_values(field, value), index_base = naming == NAMING_LUA;
    if (count == 0)
        return !field->required || fail(error, " is missing or empty");
    if (field->length && count != field->length)
        return fail(error, " must hold %u value%s, got %u", field->length, field->length > 1 ? "s" : "", count);
    if (field->width && count % field->width)
        return fail(error, " must hold a multiple of %u numbers, got %u", field->width, count);
    if (field->kind == MODEL_GROUP)
        return check_members(field, value, naming, error) || (error_prefix(error, "."), false);
    if (field->kind == MODEL_BLENDINGS)
        for (uint32_t i = 0; i < count; i++)
            if (!check_members(field, &((const ModelBlendings *)value)->items[i], naming, error))
                return error_prefix(error, "[%u].", i + index_base), false;
    if (field->kind == MODEL_NUMBERS)
        for (uint32_t i = 0; i < count; i++)
            if (!isfinite(((const ModelNumbers *)value)->items[i]))
                return fail(error, "[%u] must be finite, got %g", i + index_base,
                            ((const ModelNumbers *)value)->items[i]);
    return true;
}

static bool check_members(const ModelField *field, const void *group, Naming naming, Error *error) {
    FOR_EACH_MEMBER (member, field)
        if (!check_value(member, model_get_member(group, member), naming, error))
            return error_prefix(error, "%s", member->names[naming]), false;
    return true;
}

static bool set_default(ModelNumbers *numbers, const double *values, uint32_t count, Error *error) {
    return numbers->count || model_set_numbers(numbers, values, count, error);
}

/* Normalizes each row of `width` numbers to unit length. */
static bool normalize_rows(ModelNumbers *numbers, uint32_t width, const char *description, Error *error) {
    for (uint32_t row = 0; row < numbers->count; row += width) {
        double *values = &numbers->items[row], length = 0;
        for (uint32_t i = 0; i < width; i++)
            length = hypot(length, values[i]);
        if (!isnormal(length))
            return fail(error, "%s must have a length that is finite and not zero", description);
        if (fabs(length - 1) > UNIT_TOLERANCE)
            for (uint32_t i = 0; i < width; i++)
                values[i] /= length;
    }
    return true;
}

static bool check_indices(const ModelIntegers *indices, uint32_t limit, const char *description, const char *item_name,
                          uint32_t index_base, Error *error) {
    for (uint32_t i = 0; i < indices->count; i++)
        if (indices->items[i] >= limit)
            return fail(error, "%s[%u] is %u, but there are %u %s, counted from %u", description, i + index_base,
                        indices->items[i] + index_base, limit, item_name, index_base);
    return true;
}

static bool check_skinning(ModelSkinning *skinning, uint32_t vertex_count, uint32_t index_base, Error *error) {
    if (!skinning->weights_per_node.count &&
        !array_push(&skinning->weights_per_node, skinning->weights.count / vertex_count))
        return fail_memory(error);
    uint32_t width = skinning->weights_per_node.items[0];
    if ((uint64_t)width * vertex_count != skinning->weights.count || skinning->indices.count != skinning->weights.count)
        return fail(error, "skinning needs %u indices and weights for each of %u vertices, got %u and %u in all", width,
                    vertex_count, skinning->indices.count, skinning->weights.count);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        double *weights = &skinning->weights.items[(size_t)vertex * width], sum = 0, magnitude = 0;
        for (uint32_t i = 0; i < width; i++) {
            sum += weights[i];
            magnitude += fabs(weights[i]);
        }
        if (!isnormal(sum) || fabs(sum) < magnitude * 1e-9)
            return fail(error, "the skinning weights of vertex %u have a zero sum and cannot be normalized",
                        vertex + index_base);
        if (fabs(sum - 1) > UNIT_TOLERANCE * magnitude)
            for (uint32_t i = 0; i < width; i++)
                weights[i] /= sum;
    }
    return true;
}

static bool check_triangle_materials(const ModelMesh *mesh, uint32_t index_base, Error *error) {
    const ModelIntegers *materials = &mesh->triangle_materials;
    if ((materials->count || mesh->materials.count) && mesh->nodes_per_element.items[0] != 3)
        return fail(error, "only triangles can have materials");
    if (materials->count && materials->count != mesh->indices.count / 3)
        return fail(error, "triangle_materials needs an entry for each of %u triangles, got %u",
                    mesh->indices.count / 3, materials->count);
    for (uint32_t i = 0; i < materials->count; i++)
        if (materials->items[i] != NO_MATERIAL && materials->items[i] >= mesh->materials.count)
            return fail(error, "triangle_materials[%u] is %u, but there are %u materials", i + index_base,
                        materials->items[i] + index_base, mesh->materials.count);
    return true;
}

static bool check_mesh(ModelMesh *mesh, Naming naming, Error *error) {
    if (!mesh->nodes_per_element.count && !array_push(&mesh->nodes_per_element, 3))
        return fail_memory(error);
    uint32_t nodes = mesh->nodes_per_element.items[0], vertex_count = model_get_vertex_count(mesh);
    uint32_t index_base = naming == NAMING_LUA;
    const char *indices = index_base ? "indices" : "connectivity";
    if (vertex_count == 0)
        return fail(error, "there are no vertices");
    if (nodes < 2 || nodes > 4)
        return fail(error, "an element must have 2, 3 or 4 nodes, got %u", nodes);
    if (mesh->indices.count % nodes)
        return fail(error, "%s must hold a multiple of %u numbers, got %u", indices, nodes, mesh->indices.count);
    if (vertex_count > MAX_ELEMENTS || mesh->indices.count / nodes > MAX_ELEMENTS)
        return fail(error, "more than the limit of %d vertices or elements", MAX_ELEMENTS);
    for (uint32_t i = 0; i < vertex_count; i++)
        if (!vec3_within(model_get_points(&mesh->vertices)[i], MAX_COORDINATE))
            return fail(error, "vertex %u exceeds the coordinate limit of %g", i + index_base, MAX_COORDINATE);
    return check_indices(&mesh->indices, vertex_count, indices, "vertices", index_base, error) &&
           check_triangle_materials(mesh, index_base, error) &&
           (!mesh->skinning.present || check_skinning(&mesh->skinning, vertex_count, index_base, error));
}

static bool check_polyline(const Model *model, Error *error) {
    const ModelIntegers *indices = &model->mesh.indices;
    uint32_t vertex_count = model_get_vertex_count(&model->mesh), edges = model_count_elements(model);
    bool in_order = edges == vertex_count || edges == vertex_count - 1;
    for (uint32_t i = 0; in_order && i < indices->count; i++)
        in_order = indices->items[i] == (i + 1) / 2 % vertex_count;
    if (!in_order)
        return fail(error, "mesh: the edges of a polyline must join each vertex to the next, in order");
    if (model->element_frame_axes.count && model->element_frame_axes.count != 3 * edges)
        return fail(error, "element_frame_axes needs an axis for each of %u edges, got %u", edges,
                    model->element_frame_axes.count / 3);
    return true;
}

/* Checks the visual mesh or the contact skin mesh. In a file, one without triangles is discarded, as in SuperDex. */
static bool check_embedded_mesh(Model *model, const char *name, Naming naming, Error *error) {
    const ModelField *field = model_find_field(model_get_schema(), name);
    ModelMesh *mesh = model_get_member(model, field);
    if (naming != NAMING_LUA && mesh->indices.count == 0)
        model_value_free(field, mesh);
    if (!mesh->present)
        return true;
    bool polyline = model_is_polyline(model);
    bool valid =
        check_mesh(mesh, naming, error) &&
        ((mesh->nodes_per_element.items[0] == 3 && mesh->indices.count) || fail(error, "must be made of triangles")) &&
        check_indices(&mesh->skinning.indices,
                      polyline ? model_count_elements(model) : model_get_vertex_count(&model->mesh), "skinning.indices",
                      polyline ? "edges in the mesh" : "vertices in the mesh", naming == NAMING_LUA, error);
    return valid || (error_prefix(error, "%s: ", name), false);
}

static bool check_blending(const Model *model, uint32_t index_base, Error *error) {
    if (model->blending.count && !model->mesh.present)
        return fail(error, "blending needs a mesh");
    for (uint32_t i = 0; i < model->blending.count; i++) {
        const ModelBlending *entry = &model->blending.items[i];
        if (entry->indices.count != entry->weights.count)
            return fail(error, "blending[%u] needs as many indices as weights, got %u and %u", i + index_base,
                        entry->indices.count, entry->weights.count);
        for (uint32_t j = 0; j < entry->indices.count; j++)
            if (entry->indices.items[j] == MODEL_NO_INDEX && entry->weights.items[j] != 0)
                return fail(error, "blending[%u].indices[%u] must be at least %u, because its weight is not 0",
                            i + index_base, j + index_base, index_base);
    }
    return true;
}

static int compare_indices(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void sort_and_deduplicate(ModelIntegers *indices) {
    uint32_t count = indices->count;
    if (count == 0)
        return;
    qsort(indices->items, count, sizeof *indices->items, compare_indices);
    indices->count = 1;
    for (uint32_t i = 1; i < count; i++)
        if (indices->items[i] != indices->items[indices->count - 1])
            array_append(indices, indices->items[i]);
}

static bool check_sdf(ModelSdf *sdf, Error *error) {
    const uint32_t *dims = sdf->dims.items;
    if (dims[0] < 2 || dims[1] < 2 || dims[2] < 2)
        return fail(error, "sdf.dims must be at least 2 on each axis, got %u, %u, %u", dims[0], dims[1], dims[2]);
    if ((double)dims[0] * dims[1] * dims[2] != sdf->values.count)
        return fail(error, "sdf.values must hold %u x %u x %u numbers, got %u", dims[0], dims[1], dims[2],
                    sdf->values.count);
    if (vec3_min_component(vec3_sub(*model_get_points(&sdf->bounds.max), *model_get_points(&sdf->bounds.min))) <= 0)
        return fail(error, "sdf.bounds.max must be greater than min on each axis");
    if (sdf->scale.count == 2 || sdf->scale.count > 3)
        return fail(error, "sdf.scale must hold 1 or 3 numbers, got %u", sdf->scale.count);
    return normalize_rows(&sdf->rotation, 4, "sdf.rotation", error);
}

/* Replaces `type` by its canonical name. SuperDex ignores case, and accepts two former names. */
static bool normalize_material_type(char *type, Error *error) {
    const char *const *types = MODEL_MATERIAL_TYPES;
    Span name = {type, strlen(type)};
    const char *canonical = span_equals_keyword(name, "StableNeoHookean")         ? "NeoHookean"
                            : span_equals_keyword(name, "ActiveStableNeoHookean") ? "ActiveNeoHookean"
                                                                                  : nullptr;
    for (size_t i = 0; i < COUNT_OF(MODEL_MATERIAL_TYPES); i++)
        if (span_equals_keyword(name, types[i]))
            canonical = types[i];
    if (!canonical)
        return fail(error, "material.type must be %s, %s, %s, %s, %s or %s, got '%.40s'", types[0], types[1], types[2],
                    types[3], types[4], types[5], type);
    memcpy(type, canonical, strlen(canonical) + 1); /* `canonical` is never the longer string. */
    return true;
}

static bool check_material(Model *model, Naming naming, Error *error) {
    FOR_EACH_MEMBER (member, model_find_field(model_get_schema(), "material")) {
        uint32_t count = model_count_values(member, model_get_member(&model->material, member));
        uint32_t rows = member->width ? count / member->width : count;
        if (rows > 1 && rows != model_count_elements(model))
            return fail(error, "material.%s needs one entry, or one for each of %u elements, got %u",
                        member->names[naming], model_count_elements(model), rows);
    }
    return !model->material.type.count || normalize_material_type(model->material.type.items[0], error);
}

static bool complete_primitive(Model *model, Error *error) {
    static const double zero[] = {0, 0, 0}, up[] = {0, 1, 0}, identity_rotation[] = {0, 0, 0, 1};
    if (model->box.present)
        return set_default(&model->box.center, zero, 3, error) &&
               set_default(&model->box.rotation, identity_rotation, 4, error) &&
               normalize_rows(&model->box.rotation, 4, "box.rotation", error);
    if (model->sphere.present)
        return set_default(&model->sphere.center, zero, 3, error);
    return set_default(&model->plane.normal, up, 3, error) && set_default(&model->plane.distance, zero, 1, error) &&
           normalize_rows(&model->plane.normal, 3, "plane.normal", error);
}

/* geometry_create validates primitive sizes, and the edges and frame axes of a polyline. */
static bool check_as_geometry(const Model *model, Error *error) {
    GeometryDef def = model_make_geometry_def(model);
    Geometry *geometry = geometry_create(nullptr, &def, error);
    if (!geometry)
        return error_prefix(error, "%s: ", get_kind_traits(def.kind)->name), false;
    geometry_release(geometry);
    return true;
}

static void remove_if_empty(const ModelField *field, void *group) {
    uint32_t has_values = 0;
    FOR_EACH_MEMBER (member, field) {
        if (member->kind == MODEL_GROUP)
            remove_if_empty(member, model_get_member(group, member));
        has_values |= member->kind != MODEL_COUNTS && model_count_values(member, model_get_member(group, member));
    }
    if (!has_values)
        model_value_free(field, group);
}

/* Some writers emit empty groups for absent auxiliary data. */
static void remove_empty_groups(Model *model) {
    FOR_EACH_MEMBER (member, model_get_schema()) {
        if (member->kind != MODEL_GROUP)
            continue;
        bool *present = model_get_member(model, member), was_present = *present;
        remove_if_empty(member, present);
        if (member->offset <= offsetof(Model, plane))
            *present = was_present;
    }
}

bool model_check(Model *model, Naming naming, Error *error) {
    uint32_t index_base = naming == NAMING_LUA;
    remove_empty_groups(model);
    int shape_count = model->mesh.present + model->box.present + model->sphere.present + model->plane.present;
    if (shape_count != 1)
        return fail(error, "a model needs exactly one of mesh, box, sphere and plane, got %d", shape_count);
    if (!check_members(model_get_schema(), model, naming, error))
        return false;
    if (model->mesh.present && !check_mesh(&model->mesh, naming, error))
        return error_prefix(error, "mesh: "), false;
    if (!model->mesh.present && !complete_primitive(model, error))
        return false;
    if (!check_embedded_mesh(model, "visual_mesh", naming, error) ||
        !check_embedded_mesh(model, "contact_skin_mesh", naming, error))
        return false;
    if (model->element_frame_axes.count && !model_is_polyline(model))
        return fail(error, "element_frame_axes needs a mesh with 2 nodes per element");
    if (!check_indices(&model->constrained_nodes, model_get_vertex_count(&model->mesh), "constrained_nodes", "vertices",
                       index_base, error))
        return false;
    sort_and_deduplicate(&model->constrained_nodes);
    return normalize_rows(&model->element_frame_axes, 3, "each of element_frame_axes", error) &&
           (!model_is_polyline(model) || check_polyline(model, error)) && check_blending(model, index_base, error) &&
           (!model->sdf.present || check_sdf(&model->sdf, error)) && check_material(model, naming, error) &&
           ((model->mesh.present && !model_is_polyline(model)) || check_as_geometry(model, error));
}
