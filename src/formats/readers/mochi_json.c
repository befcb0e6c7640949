/* SuperDex's .mochi.json. Reads the current and legacy layouts and writes the current one. Unknown keys are ignored. */
#include "formats/io/json.h"
#include "formats/model/schema.h"
#include "formats/readers/readers.h"

/* Top-level keys of the legacy layout, with the Lua path of the corresponding field. */
static const struct {
    const char *key, *path[3];
} legacy_layout[] = {
    {"element_size", {"mesh", "nodes_per_element"}},
    {"coordinates", {"mesh", "vertices"}},
    {"connectivity", {"mesh", "indices"}},
    {"indices", {"mesh", "skinning", "indices"}},
    {"weights", {"mesh", "skinning", "weights"}},
    {"visual_coordinates", {"visual_mesh", "vertices"}},
    {"visual_connectivity", {"visual_mesh", "indices"}},
    {"embedding_indices", {"visual_mesh", "skinning", "indices"}},
    {"embedding_weights", {"visual_mesh", "skinning", "weights"}},
    {"constrained_nodes", {"constrained_nodes"}},
    {"blending_data", {"blending"}},
};

/* The caller prefixes error messages with the key. */
static bool fail_type(const json_t *json, const char *expected, Error *error) {
    static const char *const types[] = {"an object", "an array", "a string", "a number",
                                        "a number",  "true",     "false",    "null"};
    return fail(error, ": expected %s, got %s", expected, types[json_typeof(json)]);
}

static bool read_item(const ModelField *field, const json_t *json, void *value, Error *error) {
    if (field->kind != MODEL_STRINGS)
        return json_is_number(json) ? model_value_append(field, value, json_number_value(json), error) ||
                                          (error_prefix(error, ": "), false)
                                    : fail_type(json, "a number", error);
    if (!json_is_string(json))
        return fail_type(json, "a string", error);
    return model_strings_push(value, json_string_value(json), json_string_length(json)) ||
           fail(error, ": not enough memory");
}

/* A scalar is read as an array of length 1. */
static bool read_array(const ModelField *field, const json_t *json, void *value, Error *error) {
    size_t count = json_is_array(json) ? json_array_size(json) : 1;
    if (field->kind != MODEL_STRINGS && !model_value_reserve(field, value, count, error))
        return error_prefix(error, ": "), false;
    if (!json_is_array(json))
        return read_item(field, json, value, error);
    for (size_t i = 0; i < count; i++)
        if (!read_item(field, json_array_get(json, i), value, error))
            return error_prefix(error, "[%zu]", i), false;
    return true;
}

static bool read_value(const ModelField *field, json_t *json, void *value, Error *error);

/* The key under which `json` has `member`. snake_case is accepted for the legacy layout and for handwritten files. */
static const char *find_member_key(const json_t *json, const ModelField *member) {
    const char *name = member->names[NAMING_JSON], *alias = member->aliases[NAMING_JSON];
    return json_object_get(json, name)             ? name
           : alias && json_object_get(json, alias) ? alias
                                                   : member->names[NAMING_LUA];
}

static bool read_members(const ModelField *field, const json_t *json, void *group, const char *dot, Error *error) {
    if (!json_is_object(json))
        return fail_type(json, "an object", error);
    *(bool *)group = true;
    FOR_EACH_MEMBER (member, field) {
        const char *key = find_member_key(json, member);
        if (!read_value(member, json_object_get(json, key), model_get_member(group, member), error))
            return error_prefix(error, "%s%s", dot, key), false;
    }
    return true;
}

static bool read_blending(const ModelField *field, const json_t *json, const char *name, ModelBlendings *list,
                          Error *error) {
    if (!array_push(list, (ModelBlending){}))
        return fail(error, ": not enough memory");
    ModelBlending *entry = &list->items[list->count - 1];
    return (!name || model_strings_push(&entry->source_shape, name, strlen(name)) ||
            fail(error, ": not enough memory")) &&
           read_members(field, json, entry, ".", error);
}

/* Accepts an array of entries, or an object keyed by source shape. */
static bool read_blendings(const ModelField *field, json_t *json, ModelBlendings *list, Error *error) {
    if (!json_is_array(json) && !json_is_object(json))
        return fail_type(json, "an array", error);
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!read_blending(field, json_array_get(json, i), nullptr, list, error))
            return error_prefix(error, "[%zu]", i), false;
    for (void *cursor = json_object_iter(json); cursor; cursor = json_object_iter_next(json, cursor))
        if (!read_blending(field, json_object_iter_value(cursor), json_object_iter_key(cursor), list, error))
            return error_prefix(error, ".%.80s", json_object_iter_key(cursor)), false;
    return true;
}

static bool read_value(const ModelField *field, json_t *json, void *value, Error *error) {
    if (!json || json_is_null(json))
        return true;
    model_value_free(field, value);
    if (field->kind == MODEL_GROUP)
        return read_members(field, json, value, ".", error);
    if (field->kind == MODEL_BLENDINGS)
        return read_blendings(field, json, value, error);
    return read_array(field, json, value, error);
}

static bool read_legacy_layout(const json_t *root, Model *model, Error *error) {
    if (!array_push(&model->mesh.nodes_per_element, 4))
        return fail_memory(error);
    for (size_t i = 0; i < COUNT_OF(legacy_layout); i++) {
        const ModelField *field = model_get_schema();
        void *value = model;
        for (size_t step = 0; step < COUNT_OF(legacy_layout[i].path) && legacy_layout[i].path[step]; step++) {
            *(bool *)value = true;
            field = model_find_field(field, legacy_layout[i].path[step]);
            value = model_get_member(value, field);
        }
        if (!read_value(field, json_object_get(root, legacy_layout[i].key), value, error))
            return error_prefix(error, "%s", legacy_layout[i].key), false;
    }
    return true;
}

bool mochi_json_read(Span bytes, Model *model, Error *error) {
    json_t *root = parse_json_object(bytes, 0, error);
    bool read =
        root && read_members(model_get_schema(), root, model, "", error) &&
        (model->mesh.present || !json_object_get(root, "coordinates") || read_legacy_layout(root, model, error));
    json_decref(root);

    /* SuperDex's default. A Lua table or an HDF5 file must give the half extents. */
    if (read && model->box.present && model->box.half_extents.count == 0)
        return model_set_numbers(&model->box.half_extents, (double[]){1, 1, 1}, 3, error);
    return read;
}

/* The write functions return a new reference, or nullptr. The json_*_new functions report a nullptr argument as
 * failure. */
static json_t *write_members(const ModelField *field, const void *group, Error *error);

static json_t *write_item(const ModelField *field, const void *value, uint32_t index, Error *error) {
    if (field->kind == MODEL_GROUP)
        return write_members(field, value, error);
    if (field->kind == MODEL_BLENDINGS)
        return write_members(field, &((const ModelBlendings *)value)->items[index], error);
    if (field->kind == MODEL_NUMBERS)
        return json_real(model_get_value(field, value, index));
    if (field->kind != MODEL_STRINGS)
        return json_integer((json_int_t)model_get_value(field, value, index));
    json_t *text = json_string(((const ModelStrings *)value)->items[index]);
    if (!text)
        error_format(error, "%s: JSON can hold only UTF-8 text", field->names[NAMING_LUA]);
    return text;
}

static json_t *write_value(const ModelField *field, const void *value, Error *error) {
    if (field->kind == MODEL_GROUP || field->length == 1)
        return write_item(field, value, 0, error);
    json_t *array = json_array();
    for (uint32_t i = 0; i < model_count_values(field, value); i++)
        if (json_array_append_new(array, write_item(field, value, i, error)) != 0)
            return json_decref(array), nullptr;
    return array;
}

static json_t *write_members(const ModelField *field, const void *group, Error *error) {
    json_t *object = json_object();
    FOR_EACH_MEMBER (member, field) {
        const void *value = model_get_member(group, member);
        if ((model_count_values(member, value) > 0 || member->shaped) &&
            json_object_set_new(object, member->names[NAMING_JSON], write_value(member, value, error)) != 0)
            return json_decref(object), nullptr;
    }
    return object;
}

bool mochi_json_write(const Model *model, FileBytes *bytes, Error *error) {
    fail_memory(error); /* the cause, unless write_item reports another */
    json_t *root = write_members(model_get_schema(), model, error);
    bool succeeded = root && serialize_json(root, bytes, error);
    json_decref(root);
    return succeeded;
}
