#include "formats/model/model.h"

#include <string.h>

bool model_set_numbers(ModelNumbers *numbers, const void *values, uint32_t count, Error *error) {
    if (!array_reserve(numbers, count))
        return fail_memory(error);
    memcpy(numbers->items, values, count * sizeof(double));
    numbers->count = count;
    return true;
}

void model_reverse_winding(ModelMesh *mesh, uint32_t first_index, uint32_t nodes_per_element) {
    for (uint32_t i = first_index; i < mesh->indices.count; i += nodes_per_element) {
        uint32_t *element = &mesh->indices.items[i], second = element[1];
        element[1] = element[2];
        element[2] = second;
    }
}

uint32_t model_count_elements(const Model *model) {
    const ModelMesh *mesh = &model->mesh;
    if (model_is_polyline(model) && !mesh->indices.count)
        return model_get_vertex_count(mesh) - 1;
    return mesh->present ? mesh->indices.count / mesh->nodes_per_element.items[0] : 0;
}

static Mesh borrow_mesh(const ModelMesh *from) {
    if (!from->present)
        return (Mesh){};
    Mesh mesh = {.nodes_per_element = from->nodes_per_element.items[0],
                 .vertex_count = model_get_vertex_count(from),
                 .vertices = model_get_points(&from->vertices),
                 .indices = from->indices.items};
    mesh.element_count = from->indices.count / mesh.nodes_per_element;
    const ModelSkinning *skinning = &from->skinning;
    if (skinning->present)
        mesh.skinning =
            (Skinning){skinning->weights_per_node.items[0], skinning->indices.items, skinning->weights.items};
    return mesh;
}

static GeometryDef make_mesh_def(const Model *model) {
    GeometryDef def = make_geometry_def(GEOMETRY_MESH);
    def.mesh = borrow_mesh(&model->mesh);
    if (def.mesh.nodes_per_element > 2 && def.mesh.element_count == 0) {
        def.kind = GEOMETRY_HULL;
        def.mesh = (Mesh){.vertex_count = def.mesh.vertex_count, .vertices = def.mesh.vertices};
        return def;
    }
    if (def.mesh.nodes_per_element == 2) {
        def.kind = GEOMETRY_POLYLINE;
        def.closed = def.mesh.element_count == def.mesh.vertex_count;
        def.frame_axes = model->element_frame_axes.count ? model_get_points(&model->element_frame_axes) : nullptr;
        def.mesh.element_count = 0;
        def.mesh.indices = nullptr;
    } else if (def.mesh.nodes_per_element == 4) {
        def.kind = GEOMETRY_TET_MESH;
    } else {
        const ModelMesh *mesh = &model->mesh;
        def.materials = (Materials){mesh->materials.count, mesh->materials.items,
                                    mesh->triangle_materials.count ? mesh->triangle_materials.items : nullptr};
    }
    def.visual = borrow_mesh(&model->visual_mesh);
    def.constrained_count = model->constrained_nodes.count;
    def.constrained_nodes = model->constrained_nodes.items;
    return def;
}

GeometryDef model_make_geometry_def(const Model *model) {
    if (model->mesh.present)
        return make_mesh_def(model);
    GeometryDef def = make_geometry_def(GEOMETRY_PLANE);
    if (model->box.present) {
        const double *q = model->box.rotation.items;
        def.kind = GEOMETRY_BOX;
        def.half_extents = *model_get_points(&model->box.half_extents);
        def.baked = transform(*model_get_points(&model->box.center), quat(q[0], q[1], q[2], q[3]));
    } else if (model->sphere.present) {
        def.kind = GEOMETRY_SPHERE;
        def.radius = model->sphere.radius.items[0];
        def.baked.p = *model_get_points(&model->sphere.center);
    } else {
        def.normal = *model_get_points(&model->plane.normal);
        def.distance = model->plane.distance.items[0];
    }
    def.visual = borrow_mesh(&model->visual_mesh);
    return def;
}
