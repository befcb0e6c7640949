/* Bakes a scale, a rotation and a translation into a model. */
#include "formats/model/schema.h"

/* Relative tolerance for uniform scale and for orthogonal box axes. Files often store float32 rotations. */
#define SCALE_TOLERANCE 1e-6

static Vec3 bake_point(const Bake *bake, Vec3 point) {
    return transform_point(bake->pose, vec3_mul(point, bake->scale));
}

static bool is_uniform(Vec3 scale) {
    return vec3_max_component(scale) - vec3_min_component(scale) <= SCALE_TOLERANCE * vec3_min_component(scale);
}

static Quat get_rotation(const ModelNumbers *numbers) {
    const double *q = numbers->items;
    return numbers->count ? quat(q[0], q[1], q[2], q[3]) : quat_identity();
}

/* The rotation R' for which diag(signs) * R = R' * diag(signs), where `signs` are those of `scale`. */
static Quat mirror_rotation(Quat rotation, Vec3 scale) {
    Vec3 signs = vec3_div(scale, vec3_abs(scale));
    Vec3 axis = vec3_scale(vec3_mul(quat_vector(rotation), signs), signs.x * signs.y * signs.z);
    return quat(axis.x, axis.y, axis.z, rotation.w);
}

static void bake_mesh(ModelMesh *mesh, const Bake *bake) {
    Vec3 *vertices = model_get_points(&mesh->vertices);
    for (uint32_t i = 0; i < model_get_vertex_count(mesh); i++)
        vertices[i] = bake_point(bake, vertices[i]);
    uint32_t nodes = mesh->nodes_per_element.items[0];
    if (nodes > 2 && bake->scale.x * bake->scale.y * bake->scale.z < 0)
        model_reverse_winding(mesh, 0, nodes);
}

/* Frame axes transform as normals, by the inverse transpose. That amplifies any component along the edge that was
 * within tolerance, so the component is removed. model_check restores unit length. */
static void bake_frame_axes(Model *model, const Bake *bake) {
    const Vec3 *vertices = model_get_points(&model->mesh.vertices);
    Vec3 *axes = model_get_points(&model->element_frame_axes);
    for (uint32_t i = 0; i < model->element_frame_axes.count / 3; i++) {
        Vec3 edge = vec3_sub(vertices[i + 1 < model_get_vertex_count(&model->mesh) ? i + 1 : 0], vertices[i]);
        Vec3 axis = quat_rotate(bake->pose.q, vec3_div(axes[i], bake->scale));
        axes[i] = vec3_reject(axis, vec3_normalize_or(edge, vec3_zero()));
    }
}

static bool bake_box(ModelBox *box, const Bake *bake, Error *error) {
    Quat rotation = get_rotation(&box->rotation);
    Mat3 axes = mat3_mul(mat3_diagonal(bake->scale), mat3_from_quat(rotation));
    Vec3 axis_scales = vec3(vec3_length(axes.x), vec3_length(axes.y), vec3_length(axes.z));
    axes = mat3_mul(axes, mat3_diagonal(vec3_div(vec3_splat(1), axis_scales)));
    Vec3 shear = vec3(vec3_dot(axes.x, axes.y), vec3_dot(axes.y, axes.z), vec3_dot(axes.z, axes.x));
    if (!vec3_within(shear, SCALE_TOLERANCE))
        return fail(error, "a non-uniform bake_scale would shear the rotated box");

    /* A box is symmetric under reflection of its own axes, so only its rotation is mirrored. */
    rotation = quat_mul(bake->pose.q, mirror_rotation(rotation, bake->scale));
    *model_get_points(&box->center) = bake_point(bake, *model_get_points(&box->center));
    *model_get_points(&box->half_extents) = vec3_mul(*model_get_points(&box->half_extents), axis_scales);
    return model_set_numbers(&box->rotation, &rotation, 4, error);
}

static bool bake_sphere(ModelSphere *sphere, const Bake *bake, Error *error) {
    if (!is_uniform(vec3_abs(bake->scale)))
        return fail(error, "a sphere requires a uniform bake_scale");
    *model_get_points(&sphere->center) = bake_point(bake, *model_get_points(&sphere->center));
    sphere->radius.items[0] *= fabs(bake->scale.x);
    return true;
}

static void bake_plane(ModelPlane *plane, const Bake *bake) {
    Vec3 *normal = model_get_points(&plane->normal);
    Vec3 point = bake_point(bake, vec3_scale(*normal, plane->distance.items[0]));
    *normal = quat_rotate(bake->pose.q, vec3_normalize_or(vec3_div(*normal, bake->scale), *normal));
    plane->distance.items[0] = vec3_dot(*normal, point);
}

/* The bake is composed with the transform of the grid. A non-uniform scale invalidates the distances. */
static bool bake_sdf(ModelSdf *sdf, const Bake *bake, Error *error) {
    if (!is_uniform(vec3_abs(bake->scale))) {
        model_value_free(model_find_field(model_get_schema(), "sdf"), sdf);
        return true;
    }
    Vec3 scale =
        sdf->scale.count == 3 ? *model_get_points(&sdf->scale) : vec3_splat(sdf->scale.count ? sdf->scale.items[0] : 1);
    scale = vec3_mul(scale, vec3_scale(vec3_div(bake->scale, vec3_abs(bake->scale)), fabs(bake->scale.x)));
    Vec3 translation = bake_point(bake, sdf->translation.count ? *model_get_points(&sdf->translation) : vec3_zero());
    Quat rotation = quat_mul(bake->pose.q, mirror_rotation(get_rotation(&sdf->rotation), bake->scale));
    return model_set_numbers(&sdf->scale, &scale, 3, error) &&
           model_set_numbers(&sdf->translation, &translation, 3, error) &&
           model_set_numbers(&sdf->rotation, &rotation, 4, error);
}

bool model_bake(Model *model, const Bake *bake, Error *error) {
    if (vec3_equal(bake->scale, vec3_splat(1)) && transform_is_identity(bake->pose))
        return true;
    if (model->mesh.present)
        bake_mesh(&model->mesh, bake);
    if (model->visual_mesh.present)
        bake_mesh(&model->visual_mesh, bake);
    if (model->contact_skin_mesh.present)
        bake_mesh(&model->contact_skin_mesh, bake);
    if (model->plane.present)
        bake_plane(&model->plane, bake);
    bake_frame_axes(model, bake);
    return (!model->box.present || bake_box(&model->box, bake, error)) &&
           (!model->sphere.present || bake_sphere(&model->sphere, bake, error)) &&
           (!model->sdf.present || bake_sdf(&model->sdf, bake, error)) &&
           (model_check(model, NAMING_LUA, error) || (error_prefix(error, "after baking: "), false));
}
