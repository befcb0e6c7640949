/* What is derived from the geometry and the material of one soft body: its mesh, and the solver's caches and scratch
 * memory. None of it is simulation state, so snapshots share it by reference count. */
#ifndef PHYSICS_SOFT_BODY_SOFT_MODEL_H
#define PHYSICS_SOFT_BODY_SOFT_MODEL_H

#include "physics/soft_body/soft_mesh.h"
#include "physics/state/soft_body.h"

typedef struct SoftModel {
    uint32_t reference_count;
    Geometry *geometry; /* retained */
    SoftMesh mesh;
    uint32_t *nearest_joints; /* for each vertex of a visual mesh that has no skinning */
    struct BodySolver *solver;
    size_t byte_count; /* an estimate that includes the body's nodes */
} SoftModel;

/* `geometry` must be a polyline, mesh or tet mesh. The reference count starts at 1. */
SoftModel *soft_model_create(Geometry *geometry, Error *error);

static inline SoftModel *soft_model_retain(SoftModel *model) {
    model->reference_count++;
    return model;
}

/* nullptr is ignored. */
void soft_model_release(SoftModel *model);

/* Fills `nearest_joints` where that is needed. False when memory runs out. In soft_skin.c. */
[[nodiscard]] bool soft_model_bind_visual_mesh(SoftModel *model);

#endif
