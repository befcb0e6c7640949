#include "geometry/shapes/scale.h"

#include "geometry/shapes/shape.h"

/* Relative tolerances for a scale or a rotation that was rounded to single precision. */
#define UNIFORM_TOLERANCE 1e-6
#define SHEAR_TOLERANCE 1e-5

static bool is_nearly_equal(double a, double b) {
    return fabs(a - b) <= UNIFORM_TOLERANCE * a;
}

bool constrain_scale(GeometryKind kind, bool planar, Vec3 *scale, Error *error) {
    bool is_spherical = kind == GEOMETRY_SPHERE || kind == GEOMETRY_CAPSULE || kind == GEOMETRY_CIRCLE;
    bool is_axisymmetric = is_spherical || kind == GEOMETRY_CYLINDER || kind == GEOMETRY_CONE;
    if ((is_spherical && !is_nearly_equal(scale->x, scale->y)) ||
        (is_axisymmetric && !planar && !is_nearly_equal(scale->x, scale->z))) {
        const char *axes = planar ? "x and y" : is_spherical ? "x, y and z" : "its local x and z";
        return fail(error, "a %s cannot take the non-uniform scale (%g, %g, %g): %s must be equal",
                    get_kind_traits(kind)->name, scale->x, scale->y, scale->z, axes);
    }
    scale->y = is_spherical ? scale->x : scale->y;
    scale->z = is_axisymmetric || planar ? scale->x : scale->z;
    return true;
}

/* Whether the unit vector `axis` is an eigenvector of `scale`. Writes the eigenvalue to `factor`. */
static bool find_axis_scale(Vec3 scale, Vec3 axis, double *factor) {
    Vec3 image = vec3_mul(scale, axis);
    *factor = vec3_dot(image, axis);
    if (vec3_length(vec3_reject(image, axis)) > SHEAR_TOLERANCE * vec3_max_component(scale))
        return false;

    /* Snap `factor` to the nearest component of `scale`, which removes rounding error. */
    Vec3 differences = vec3_abs(vec3_sub(scale, vec3_splat(*factor)));
    *factor = differences.x == vec3_min_component(differences) ? scale.x
              : differences.y <= differences.z                 ? scale.y
                                                               : scale.z;
    return true;
}

bool compute_child_scale(Vec3 scale, Quat rotation, Vec3 *child_scale, Error *error) {
    Vec3 factors = scale;
    if (!quat_is_identity(rotation) && (scale.x != scale.y || scale.x != scale.z)) {
        Mat3 axes = mat3_from_quat(rotation);
        if (!find_axis_scale(scale, axes.x, &factors.x) || !find_axis_scale(scale, axes.y, &factors.y) ||
            !find_axis_scale(scale, axes.z, &factors.z))
            return fail(error,
                        "non-uniform scale (%g, %g, %g) would shear a child shape whose rotation is not axis-aligned",
                        scale.x, scale.y, scale.z);
    }
    *child_scale = factors;
    return true;
}

static void scale_mesh(Mesh *mesh, Vec3 scale) {
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->vertices[i] = vec3_mul(mesh->vertices[i], scale);
    if (scale.x * scale.y * scale.z > 0 || mesh->nodes_per_element < 3)
        return;
    for (size_t i = 0; i < mesh->element_count; i++) {
        uint32_t *nodes = mesh->indices + i * mesh->nodes_per_element, swapped = nodes[1];
        nodes[1] = nodes[2];
        nodes[2] = swapped;
    }
}

static void scale_vertices(GeometryDef *def, Vec3 scale) {
    scale_mesh(&def->mesh, scale);
    scale_mesh(&def->visual, scale);

    /* Like normals, frame axes stay perpendicular to their edges under the inverse scale. */
    for (uint32_t i = 0; def->frame_axes && i < polyline_count_edges(def); i++)
        def->frame_axes[i] = vec3_normalize_or(vec3_div(def->frame_axes[i], scale), def->frame_axes[i]);
}

static void scale_plane(GeometryDef *def, Vec3 scale) {
    Vec3 normal = vec3_div(def->normal, scale);
    double length = vec3_length(normal);
    if (length == 0)
        return;
    def->distance *= vec3_length(def->normal) / length;
    def->normal = vec3_div(normal, vec3_splat(length));
}

static bool scale_heightfield(Heightfield *field, Vec3 scale, Error *error) {
    if (scale.x < 0 || scale.z < 0)
        return fail(error, "a heightfield cannot be mirrored in x or z");
    field->spacing_x *= scale.x;
    field->spacing_z *= scale.z;
    for (size_t i = 0; i < (size_t)field->columns * field->rows; i++)
        field->heights[i] *= scale.y;
    return true;
}

static bool scale_primitive(GeometryDef *def, Vec3 scale, Error *error) {
    if (def->kind == GEOMETRY_CONE && scale.y < 0)
        return fail(error, "a cone cannot be mirrored in y");
    Vec3 local_scale;
    if (!compute_child_scale(vec3_abs(scale), def->baked.q, &local_scale, error) ||
        !constrain_scale(def->kind, !get_kind_traits(def->kind)->spatial, &local_scale, error))
        return false;
    def->radius *= local_scale.x;
    def->half_height *= local_scale.y;
    def->half_extents = vec3_mul(def->half_extents, local_scale);
    def->baked.p = vec3_mul(def->baked.p, scale);

    /* A box is symmetric, so mirroring only changes its orientation. */
    Quat *q = &def->baked.q;
    q->x = scale.y * scale.z < 0 ? 0 - q->x : q->x;
    q->y = scale.z * scale.x < 0 ? 0 - q->y : q->y;
    q->z = scale.x * scale.y < 0 ? 0 - q->z : q->z;
    return true;
}

bool geometry_def_scale(GeometryDef *def, Vec3 scale, Error *error) {
    if (!vec3_within(scale, 1e100) || vec3_min_component(vec3_abs(scale)) < 1e-100)
        return fail(error, "scale must be finite and must not be zero, got (%g, %g, %g)", scale.x, scale.y, scale.z);
    if (def->kind == GEOMETRY_HEIGHTFIELD)
        return scale_heightfield(&def->field, scale, error);
    if (def->kind == GEOMETRY_PLANE)
        scale_plane(def, scale);
    else if (def->mesh.vertex_count > 0)
        scale_vertices(def, scale);
    else
        return scale_primitive(def, scale, error);
    return true;
}
