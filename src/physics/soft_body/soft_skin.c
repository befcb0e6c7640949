/* The render meshes of a soft body. A visual mesh is skinned to joints: the vertices of a shell or volume, or the
 * segments of a rod. Each of its vertices is a weighted mean of joints, plus an offset that rotates with them. */
#include "base/math.h"
#include "geometry/bvh/bvh.h"
#include "physics/soft_body/soft_body.h"

typedef struct SkinJoint {
    Vec3 rest_position, position;
    Quat rotation; /* from the rest pose */
} SkinJoint;

bool soft_body_build_surface_mesh(const SoftBody *body, Mesh *mesh, Error *error) {
    const SoftMesh *source = &body->model->mesh;
    if (!mesh_copy(mesh, &source->surface))
        return fail_memory(error);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->vertices[i] = soft_body_get_position(body, source->surface_nodes[i]);
    return true;
}

static uint32_t count_joints(const SoftModel *model) {
    return model->mesh.kind == SOFT_ROD ? model->mesh.links.count : model->geometry->def.mesh.vertex_count;
}

static Vec3 get_joint_rest_position(const SoftMesh *mesh, uint32_t joint) {
    if (mesh->kind != SOFT_ROD)
        return mesh->rest_positions[mesh->vertex_nodes[joint]];
    const uint32_t *nodes = mesh->links.items[joint].nodes;
    return vec3_lerp(mesh->rest_positions[nodes[0]], mesh->rest_positions[nodes[1]], 0.5);
}

/* Doubles `radius` until it contains a joint. The items of `tree` are one-based indices into `joints`. */
static uint32_t find_nearest_joint(const Bvh *tree, const Vec3 *joints, Vec3 point, double radius) {
    uint32_t nearest = 0;
    double min_distance = HUGE_VAL;
    for (; !nearest; radius *= 2) {
        BvhQuery query;
        bvh_query_begin(&query, tree, aabb_around(point, vec3_splat(radius)));
        for (uint32_t item; (item = bvh_query_next(&query));) {
            double distance = vec3_length(vec3_sub(joints[item - 1], point));
            if (distance <= radius && (distance < min_distance || (distance == min_distance && item < nearest))) {
                nearest = item;
                min_distance = distance;
            }
        }
    }
    return nearest - 1;
}

bool soft_model_bind_visual_mesh(SoftModel *model) {
    const Mesh *visual = &model->geometry->def.visual;
    if (visual->vertex_count == 0 || visual->skinning.weights_per_node > 0)
        return true;
    uint32_t count = count_joints(model);
    Bvh tree = {};
    Vec3 *joints = malloc(count * sizeof *joints);
    model->nearest_joints = malloc(visual->vertex_count * sizeof *model->nearest_joints);
    bool has_memory = joints && model->nearest_joints && bvh_reserve(&tree, count);
    for (uint32_t i = 0; i < count && has_memory; i++) {
        joints[i] = get_joint_rest_position(&model->mesh, i);
        bvh_insert_deferred(&tree, aabb(joints[i], joints[i]), i + 1);
    }
    bvh_flush(&tree);
    double radius = max_double(vec3_length(aabb_half_extents(model->geometry->bounds)) / count, 1e-9);
    for (uint32_t i = 0; i < visual->vertex_count && has_memory; i++)
        model->nearest_joints[i] = find_nearest_joint(&tree, joints, visual->vertices[i], radius);
    bvh_free(&tree);
    free(joints);
    return has_memory;
}

/* The shortest rotation from one direction to another. */
static Quat compute_shortest_arc(Vec3 from, Vec3 to) {
    from = vec3_normalize_or(from, vec3(1, 0, 0));
    to = vec3_normalize_or(to, from);
    Vec3 axis = vec3_cross(from, to);
    double angle = compute_atan2(vec3_length(axis), vec3_dot(from, to));
    return quat_from_rotation_vector(vec3_scale(vec3_normalize_or(axis, vec3_perpendicular(from)), angle));
}

/* Parallel transport along the rod, so that the skin does not twist. */
static void pose_rod_joints(const SoftBody *body, SkinJoint *joints) {
    const SoftMesh *mesh = &body->model->mesh;
    Quat rotation = body->rotation;
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        const uint32_t *nodes = mesh->links.items[i].nodes;
        Vec3 start = soft_body_get_position(body, nodes[0]), end = soft_body_get_position(body, nodes[1]);
        Vec3 transported =
            quat_rotate(rotation, vec3_sub(mesh->rest_positions[nodes[1]], mesh->rest_positions[nodes[0]]));
        rotation = quat_normalize(quat_mul(compute_shortest_arc(transported, vec3_sub(end, start)), rotation));
        joints[i] = (SkinJoint){get_joint_rest_position(mesh, i), vec3_lerp(start, end, 0.5), rotation};
    }
}

/* False for a triangle of zero area. */
static bool compute_triangle_frame(Vec3 a, Vec3 b, Vec3 c, Quat *frame) {
    Vec3 x = vec3_normalize_or(vec3_sub(b, a), vec3_zero());
    Vec3 z = vec3_normalize_or(vec3_cross(x, vec3_sub(c, a)), vec3_zero());
    if (vec3_is_zero(z))
        return false;
    *frame = quat_from_mat3(mat3(x, vec3_cross(z, x), z));
    return true;
}

/* A vertex rotates with the last element that contains it. */
static void pose_vertex_joints(const SoftBody *body, SkinJoint *joints) {
    const Mesh *source = &body->model->geometry->def.mesh;
    for (uint32_t i = 0; i < source->vertex_count; i++)
        joints[i] = (SkinJoint){get_joint_rest_position(&body->model->mesh, i),
                                soft_body_get_position(body, soft_body_get_vertex_node(body, i)), body->rotation};
    for (size_t i = 0; i < source->element_count; i++) {
        const uint32_t *vertices = &source->indices[i * source->nodes_per_element];
        const SkinJoint *a = &joints[vertices[0]], *b = &joints[vertices[1]], *c = &joints[vertices[2]];
        Quat rest_frame, frame;
        if (!compute_triangle_frame(a->rest_position, b->rest_position, c->rest_position, &rest_frame) ||
            !compute_triangle_frame(a->position, b->position, c->position, &frame))
            continue;
        for (uint32_t j = 0; j < source->nodes_per_element; j++)
            joints[vertices[j]].rotation = quat_mul(frame, quat_inverse(rest_frame));
    }
}

/* `indices` are clamped to `max_index`. */
static Vec3 skin_vertex(Vec3 rest_position, const SkinJoint *joints, uint32_t max_index, const uint32_t *indices,
                        const double *weights, uint32_t count) {
    Vec3 offset = rest_position, position = vec3_zero();
    for (uint32_t i = 0; i < count; i++) {
        const SkinJoint *joint = &joints[indices[i] < max_index ? indices[i] : max_index];
        offset = vec3_add_scaled(offset, joint->rest_position, -weights[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const SkinJoint *joint = &joints[indices[i] < max_index ? indices[i] : max_index];
        position =
            vec3_add_scaled(position, vec3_add(joint->position, quat_rotate(joint->rotation, offset)), weights[i]);
    }
    return position;
}

bool soft_body_build_visual_mesh(const SoftBody *body, Mesh *mesh, Error *error) {
    const SoftModel *model = body->model;
    uint32_t count = count_joints(model);
    SkinJoint *joints = calloc(count, sizeof *joints);
    if (!joints || !mesh_copy(mesh, &model->geometry->def.visual)) {
        free(joints);
        return fail_memory(error);
    }
    (model->mesh.kind == SOFT_ROD ? pose_rod_joints : pose_vertex_joints)(body, joints);
    const Skinning *skinning = &mesh->skinning;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        size_t first = i * skinning->weights_per_node;
        mesh->vertices[i] =
            model->nearest_joints
                ? skin_vertex(mesh->vertices[i], joints, count - 1, &model->nearest_joints[i], &(double){1}, 1)
                : skin_vertex(mesh->vertices[i], joints, count - 1, &skinning->indices[first],
                              &skinning->weights[first], skinning->weights_per_node);
    }
    free(joints);
    return true;
}
