/* Adapts a model to the rules that SuperDex enforces when it loads a file. They are stricter than model_check, which
 * must accept every file that an earlier version of bullet3d saved. */
#include <string.h>

#include "formats/model/schema.h"

static bool check_blending(const Model *model, Error *error) {
    uint32_t vertex_count = model_get_vertex_count(&model->mesh);
    for (uint32_t i = 0; i < model->blending.count; i++) {
        const ModelNumbers *weights = &model->blending.items[i].weights;
        if (weights->count != vertex_count)
            return fail(error, "blending[%u] needs one index and one weight for each of %u vertices, got %u", i + 1,
                        vertex_count, weights->count);
        for (uint32_t j = 0; j < weights->count; j++)
            if (weights->items[j] < 0 || weights->items[j] > 1)
                return fail(error, "blending[%u].weights[%u] must be from 0 to 1, got %g", i + 1, j + 1,
                            weights->items[j]);
    }
    return true;
}

/* If `numbers` is a single row of `width` values, repeats it `row_count` times. */
static bool repeat_row(ModelNumbers *numbers, uint32_t width, uint32_t row_count, Error *error) {
    if (numbers->count != width)
        return true;
    if (!array_reserve(numbers, (size_t)width * row_count))
        return fail_memory(error);
    while (numbers->count < width * row_count) {
        double value = numbers->items[numbers->count - width];
        array_append(numbers, value);
    }
    return true;
}

static bool complete_material(Model *model, Error *error) {
    FOR_EACH_MEMBER (member, model_find_field(model_get_schema(), "material"))
        if (member->kind == MODEL_NUMBERS &&
            !repeat_row(model_get_member(&model->material, member), member->width ? member->width : 1,
                        model_count_elements(model), error))
            return false;
    const char *type = MODEL_MATERIAL_TYPES[0];
    return model->material.type.count || model_strings_push(&model->material.type, type, strlen(type)) ||
           fail_memory(error);
}

/* The bounds of the grid cells that have a negative corner, or the whole grid if there is none. */
static bool compute_negative_value_bounds(ModelSdf *sdf, Error *error) {
    const uint32_t *dims = sdf->dims.items;
    Vec3 last = vec3(dims[0] - 1, dims[1] - 1, dims[2] - 1), lower = vec3_splat(HUGE_VAL),
         upper = vec3_splat(-HUGE_VAL);
    for (uint32_t i = 0; i < sdf->values.count; i++) {
        if (sdf->values.items[i] >= 0)
            continue;
        uint32_t x = i / dims[2] / dims[1], y = i / dims[2] % dims[1], z = i % dims[2];
        lower = vec3_min(lower, vec3(x, y, z));
        upper = vec3_max(upper, vec3(x, y, z));
    }
    Vec3 min = *model_get_points(&sdf->bounds.min), max = *model_get_points(&sdf->bounds.max);
    if (lower.x <= upper.x) {
        Vec3 cell_size = vec3_div(vec3_sub(max, min), last), one = vec3_splat(1);
        min = vec3_add(min, vec3_mul(cell_size, vec3_max(vec3_sub(lower, one), vec3_zero())));
        max = vec3_sub(max, vec3_mul(cell_size, vec3_max(vec3_sub(vec3_sub(last, upper), one), vec3_zero())));
    }
    ModelBounds *bounds = &sdf->negative_value_bounds;
    bounds->present = true;
    return model_set_numbers(&bounds->min, &min, 3, error) && model_set_numbers(&bounds->max, &max, 3, error);
}

bool model_prepare_export(Model *model, Error *error) {
    ModelSdf *sdf = &model->sdf;
    return check_blending(model, error) && (!model->material.present || complete_material(model, error)) &&
           repeat_row(&sdf->scale, 1, 3, error) &&
           (!sdf->present || sdf->negative_value_bounds.present || compute_negative_value_bounds(sdf, error));
}
