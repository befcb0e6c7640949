#include "formats/model/schema.h"

#include <string.h>

/* A member's name in Lua is its name in C. */
#define FIELD(type, member, json, hdf5, ...)                                                                           \
    {.names = {#member, json, hdf5}, .offset = offsetof(type, member), .kind = __VA_ARGS__}
#define END                                                                                                            \
    {                                                                                                                  \
        .names = { nullptr }                                                                                           \
    }

const char *const MODEL_MATERIAL_TYPES[] = {"NeoHookean",       "StVenantKirchhoff",        "LinearElastic",
                                            "ActiveNeoHookean", "ActiveShapeTargetingArap", "Arap"};

static const ModelField skinning[] = {
    FIELD(ModelSkinning, weights_per_node, "weightsPerNode", nullptr, MODEL_COUNTS, .length = 1),
    FIELD(ModelSkinning, indices, "indices", "/indices", MODEL_INDICES, .shaped = true, .required = true),
    FIELD(ModelSkinning, weights, "weights", "/weights", MODEL_NUMBERS, .shaped = true, .required = true),
    END,
};

#define MESH_FIELDS                                                                                                    \
    FIELD(ModelMesh, nodes_per_element, "nodesPerElement", nullptr, MODEL_COUNTS, .length = 1),                        \
        FIELD(ModelMesh, vertices, "coordinates", "/coordinates", MODEL_NUMBERS, .width = 3, .required = true),        \
        FIELD(ModelMesh, indices, "connectivity", "/connectivity", MODEL_INDICES, .shaped = true)

static const ModelField mesh[] = {
    MESH_FIELDS,
    FIELD(ModelMesh, skinning, "skinning", "/skinning", MODEL_GROUP, .members = skinning,
          .aliases[NAMING_HDF5] = "/embedding"),
    FIELD(ModelMesh, materials, "materials", "/materials", MODEL_STRINGS),
    FIELD(ModelMesh, triangle_materials, "triangleMaterials", "/triangle_materials", MODEL_OPTIONAL_INDICES),
    END,
};

static const ModelField embedded_mesh[] = {
    MESH_FIELDS,
    FIELD(ModelMesh, skinning, "skinning", "/embedding", MODEL_GROUP, .members = skinning,
          .aliases[NAMING_HDF5] = "/skinning"),
    END,
};

static const ModelField box[] = {
    FIELD(ModelBox, center, "center", "@center", MODEL_NUMBERS, .length = 3),
    FIELD(ModelBox, half_extents, "halfExtents", "@half_extents", MODEL_NUMBERS, .length = 3, .required = true),
    FIELD(ModelBox, rotation, "rotation", "@rotation", MODEL_NUMBERS, .length = 4),
    END,
};

static const ModelField sphere[] = {
    FIELD(ModelSphere, center, "center", "@center", MODEL_NUMBERS, .length = 3),
    FIELD(ModelSphere, radius, "radius", "@radius", MODEL_NUMBERS, .length = 1, .required = true),
    END,
};

static const ModelField plane[] = {
    FIELD(ModelPlane, normal, "normal", "@normal", MODEL_NUMBERS, .length = 3),
    FIELD(ModelPlane, distance, "distance", "@distance", MODEL_NUMBERS, .length = 1),
    END,
};

static const ModelField blending[] = {
    FIELD(ModelBlending, source_shape, "sourceShape", nullptr, MODEL_STRINGS, .length = 1, .required = true,
          .aliases[NAMING_JSON] = "bone_subset"),
    FIELD(ModelBlending, indices, "indices", "/indices", MODEL_OPTIONAL_INDICES, .required = true),
    FIELD(ModelBlending, weights, "weights", "/weights", MODEL_NUMBERS, .required = true),
    END,
};

static const ModelField bounds[] = {
    FIELD(ModelBounds, min, "min", "min", MODEL_NUMBERS, .length = 3, .required = true),
    FIELD(ModelBounds, max, "max", "max", MODEL_NUMBERS, .length = 3, .required = true),
    END,
};

static const ModelField sdf[] = {
    FIELD(ModelSdf, dims, "dims", nullptr, MODEL_COUNTS, .length = 3, .required = true),
    FIELD(ModelSdf, values, "values", "/grid", MODEL_NUMBERS, .shaped = true, .required = true),
    FIELD(ModelSdf, bounds, "bounds", "/grid@grid_", MODEL_GROUP, .members = bounds, .required = true),
    FIELD(ModelSdf, negative_value_bounds, "negativeValueBounds", "/grid@collider_", MODEL_GROUP, .members = bounds),
    FIELD(ModelSdf, scale, "scale", "/grid@scale", MODEL_NUMBERS),
    FIELD(ModelSdf, rotation, "rotation", "/grid@rotation", MODEL_NUMBERS, .length = 4),
    FIELD(ModelSdf, translation, "translation", "/grid@translation", MODEL_NUMBERS, .length = 3),
    END,
};

static const ModelField material[] = {
    FIELD(ModelMaterial, type, "type", "@type", MODEL_STRINGS, .length = 1, .aliases[NAMING_HDF5] = "@material_type"),
    FIELD(ModelMaterial, psd_strategy, "psdStrategy", "@psd_strategy", MODEL_STRINGS, .length = 1),
    FIELD(ModelMaterial, youngs_modulus, "youngsModulus", "/youngs_modulus", MODEL_NUMBERS),
    FIELD(ModelMaterial, poisson_ratio, "poissonRatio", "/poisson_ratio", MODEL_NUMBERS),
    FIELD(ModelMaterial, aniso_alpha, "anisoAlpha", "/aniso_alpha", MODEL_NUMBERS),
    FIELD(ModelMaterial, aniso_length, "anisoLength", "/aniso_length", MODEL_NUMBERS),
    FIELD(ModelMaterial, aniso_theta, "anisoTheta", "/aniso_theta", MODEL_NUMBERS),
    FIELD(ModelMaterial, aniso_phi, "anisoPhi", "/aniso_phi", MODEL_NUMBERS),
    FIELD(ModelMaterial, arap_stiffness, "arapStiffness", "/arap_stiffness", MODEL_NUMBERS,
          .aliases[NAMING_HDF5] = "/mu"),
    FIELD(ModelMaterial, shape_target_tensor, "shapeTargetTensor", "/shape_target_tensor", MODEL_NUMBERS, .width = 6,
          .aliases[NAMING_HDF5] = "/shape_targets"),
    END,
};

static const ModelField model_fields[] = {
    FIELD(Model, mesh, "mesh", "mesh", MODEL_GROUP, .members = mesh),
    FIELD(Model, box, "box", "box", MODEL_GROUP, .members = box),
    FIELD(Model, sphere, "sphere", "sphere", MODEL_GROUP, .members = sphere),
    FIELD(Model, plane, "plane", "plane", MODEL_GROUP, .members = plane),
    FIELD(Model, visual_mesh, "visualMesh", "visual_mesh", MODEL_GROUP, .members = embedded_mesh),
    FIELD(Model, contact_skin_mesh, "contactSkinMesh", "contact_skin_mesh", MODEL_GROUP, .members = embedded_mesh),
    FIELD(Model, constrained_nodes, "constrainedNodes", "mesh/constrained_nodes", MODEL_INDICES),
    FIELD(Model, element_frame_axes, "elementFrameAxes", "mesh/element_frame_axes", MODEL_NUMBERS, .width = 3),
    FIELD(Model, blending, "blending", "mesh/blending", MODEL_BLENDINGS, .members = blending),
    FIELD(Model, sdf, "sdf", "sdf", MODEL_GROUP, .members = sdf),
    FIELD(Model, material, "material", "material", MODEL_GROUP, .members = material),
    END,
};

const ModelField *model_get_schema() {
    static const ModelField root = {.names = {"", "", ""}, .kind = MODEL_GROUP, .members = model_fields};
    return &root;
}

const ModelField *model_find_field(const ModelField *group, const char *name) {
    FOR_EACH_MEMBER (member, group)
        if (strcmp(member->names[NAMING_LUA], name) == 0)
            return member;
    return nullptr;
}

uint32_t model_count_values(const ModelField *field, const void *value) {
    switch (field->kind) {
    case MODEL_NUMBERS:
        return ((const ModelNumbers *)value)->count;
    case MODEL_STRINGS:
        return ((const ModelStrings *)value)->count;
    case MODEL_GROUP:
        return *(const bool *)value;
    case MODEL_BLENDINGS:
        return ((const ModelBlendings *)value)->count;
    default:
        return ((const ModelIntegers *)value)->count;
    }
}

static void free_members(const ModelField *field, void *group) {
    FOR_EACH_MEMBER (member, field)
        model_value_free(member, model_get_member(group, member));
    *(bool *)group = false;
}

void model_value_free(const ModelField *field, void *value) {
    if (field->kind == MODEL_GROUP) {
        free_members(field, value);
    } else if (field->kind == MODEL_BLENDINGS) {
        ModelBlendings *list = value;
        for (uint32_t i = 0; i < list->count; i++)
            free_members(field, &list->items[i]);
        array_free(list);
    } else if (field->kind == MODEL_STRINGS) {
        ModelStrings *strings = value;
        for (uint32_t i = 0; i < strings->count; i++)
            free(strings->items[i]);
        array_free(strings);
    } else if (field->kind == MODEL_NUMBERS) {
        array_free((ModelNumbers *)value);
    } else {
        array_free((ModelIntegers *)value);
    }
}

void model_free(Model *model) {
    model_value_free(model_get_schema(), model);
}

bool model_value_reserve(const ModelField *field, void *value, size_t count, Error *error) {
    bool reserved = field->kind == MODEL_NUMBERS ? array_reserve((ModelNumbers *)value, count)
                                                 : array_reserve((ModelIntegers *)value, count);
    return reserved || fail_memory(error);
}

bool model_value_append(const ModelField *field, void *value, double number, Error *error) {
    if (field->kind == MODEL_NUMBERS)
        array_append((ModelNumbers *)value, number);
    else if (field->kind == MODEL_OPTIONAL_INDICES && number < 0 && number == floor(number))
        array_append((ModelIntegers *)value, MODEL_NO_INDEX);
    else if (number >= 0 && number <= INT32_MAX && number == floor(number))
        array_append((ModelIntegers *)value, (uint32_t)number);
    else
        return fail(error, "expected an integer from 0 to %d, got %.14g", INT32_MAX, number);
    return true;
}

double model_get_value(const ModelField *field, const void *value, uint32_t index) {
    if (field->kind == MODEL_NUMBERS)
        return ((const ModelNumbers *)value)->items[index];
    uint32_t integer = ((const ModelIntegers *)value)->items[index];
    return integer == MODEL_NO_INDEX ? -1.0 : integer;
}

bool model_strings_push(ModelStrings *strings, const char *text, size_t length) {
    char *copy = array_reserve(strings, (size_t)strings->count + 1) ? malloc(length + 1) : nullptr;
    if (!copy)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    array_append(strings, copy);
    return true;
}
