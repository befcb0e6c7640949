#include "physics/soft_body/soft_model.h"

#include "physics/soft_body/solver/body_solver.h"

/* For the arrays of SoftMesh and the contacts. */
constexpr size_t BYTES_PER_NODE = 300;
constexpr size_t BYTES_PER_LINK = 120;

SoftModel *soft_model_create(Geometry *geometry, Error *error) {
    SoftModel *model = calloc(1, sizeof *model);
    if (!model) {
        fail_memory(error);
        return nullptr;
    }
    model->reference_count = 1;
    model->geometry = geometry_retain(geometry);
    const SoftMesh *mesh = &model->mesh;
    if (soft_mesh_build(&model->mesh, geometry, error)) {
        model->solver = body_solver_create(mesh);
        if (model->solver && soft_model_bind_visual_mesh(model)) {
            model->byte_count = model->solver->arena.byte_count + mesh->links.count * BYTES_PER_LINK +
                                mesh->node_count * (sizeof(SoftNode) + BYTES_PER_NODE);
            return model;
        }
        fail_memory(error);
    }
    soft_model_release(model);
    return nullptr;
}

void soft_model_release(SoftModel *model) {
    if (!model || --model->reference_count > 0)
        return;
    body_solver_destroy(model->solver);
    free(model->nearest_joints);
    soft_mesh_free(&model->mesh);
    geometry_release(model->geometry);
    free(model);
}
