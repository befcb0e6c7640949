/* The contents of a model file or of a Lua model table. */
#ifndef FORMATS_MODEL_MODEL_H
#define FORMATS_MODEL_MODEL_H

#include "base/array.h"
#include "geometry/shapes/geometry.h"

constexpr uint32_t MODEL_NO_INDEX = NO_MATERIAL;

/* Every field is an array, scalars included, so that formats/model/schema.h describes all fields uniformly and an
 * absent field is an empty array. Indices are zero-based. The first member of each group is `present`. A zeroed Model
 * is empty. */
typedef ARRAY(double) ModelNumbers;
typedef ARRAY(uint32_t) ModelIntegers;
typedef ARRAY(char *) ModelStrings;

typedef struct ModelSkinning {
    bool present;
    ModelIntegers weights_per_node, indices;
    ModelNumbers weights;
} ModelSkinning;

/* A triangle mesh with empty `indices` is a point cloud. */
typedef struct ModelMesh {
    bool present;
    ModelIntegers nodes_per_element;
    ModelNumbers vertices;
    ModelIntegers indices;
    ModelSkinning skinning;
    ModelStrings materials;
    ModelIntegers triangle_materials;
} ModelMesh;

typedef struct ModelBox {
    bool present;
    ModelNumbers center, half_extents, rotation;
} ModelBox;

typedef struct ModelSphere {
    bool present;
    ModelNumbers center, radius;
} ModelSphere;

typedef struct ModelPlane {
    bool present;
    ModelNumbers normal, distance;
} ModelPlane;

typedef struct ModelBlending {
    bool present;
    ModelStrings source_shape;
    ModelIntegers indices; /* MODEL_NO_INDEX for a vertex whose weight is 0 */
    ModelNumbers weights;
} ModelBlending;

typedef ARRAY(ModelBlending) ModelBlendings;

typedef struct ModelBounds {
    bool present;
    ModelNumbers min, max;
} ModelBounds;

/* A signed distance field on a grid; the z index varies fastest. */
typedef struct ModelSdf {
    bool present;
    ModelIntegers dims;
    ModelNumbers values;
    ModelBounds bounds, negative_value_bounds;
    ModelNumbers scale, rotation, translation;
} ModelSdf;

typedef struct ModelMaterial {
    bool present;
    ModelStrings type, psd_strategy;
    ModelNumbers youngs_modulus, poisson_ratio, aniso_alpha, aniso_length, aniso_theta, aniso_phi, arap_stiffness,
        shape_target_tensor;
} ModelMaterial;

typedef struct Model {
    bool present;
    ModelMesh mesh;
    ModelBox box;
    ModelSphere sphere;
    ModelPlane plane;
    ModelMesh visual_mesh, contact_skin_mesh;
    ModelIntegers constrained_nodes;
    ModelNumbers element_frame_axes;
    ModelBlendings blending;
    ModelSdf sdf;
    ModelMaterial material;
} Model;

/* Selects field names and the index base. Error messages about any file use NAMING_JSON. */
typedef enum Naming { NAMING_LUA, NAMING_JSON, NAMING_HDF5 } Naming;

/* Applied in this order: scale, rotation, position. */
typedef struct Bake {
    Vec3 scale;
    Transform pose;
} Bake;

static inline Bake make_identity_bake() {
    return (Bake){vec3_splat(1), transform_identity()};
}

static inline uint32_t model_get_vertex_count(const ModelMesh *mesh) {
    return mesh->vertices.count / 3;
}

static inline Vec3 *model_get_points(const ModelNumbers *numbers) {
    return (Vec3 *)numbers->items;
}

void model_free(Model *model);

/* Replaces the contents of `numbers` by `count` doubles. */
bool model_set_numbers(ModelNumbers *numbers, const void *values, uint32_t count, Error *error);

/* Inverts the orientation of the elements from mesh->indices.items[first_index] on. */
void model_reverse_winding(ModelMesh *mesh, uint32_t first_index, uint32_t nodes_per_element);

/* These two require `nodes_per_element` if `model` has a mesh. */
static inline bool model_is_polyline(const Model *model) {
    return model->mesh.present && model->mesh.nodes_per_element.items[0] == 2;
}
uint32_t model_count_elements(const Model *model);

/* Applies defaults, normalizes directions, rotations and weights, and validates `model`. Idempotent. The functions
 * below require a validated model. */
bool model_check(Model *model, Naming naming, Error *error);

/* After a failure, `model` may only be freed. */
bool model_bake(Model *model, const Bake *bake, Error *error);

/* Expands and adds the values that SuperDex requires in a file. Fails if `model` cannot be valid there. */
bool model_prepare_export(Model *model, Error *error);

/* The result borrows the arrays of `model`. A point cloud yields a convex hull. */
GeometryDef model_make_geometry_def(const Model *model);

#endif
