/* Soft bodies: rods, shells and volumes. Callers check that values are finite and in range, and that the world is not
 * stepping. Scripts identify a node by a vertex of the geometry, and SoftMesh.vertex_nodes converts that. */
#ifndef PHYSICS_SOFT_BODY_SOFT_BODY_H
#define PHYSICS_SOFT_BODY_SOFT_BODY_H

#include "collision/cast/ray.h"
#include "physics/soft_body/soft_model.h"

typedef struct SoftBodyDef {
    Geometry *geometry; /* the soft body retains it */
    Transform transform;
    SoftMaterial material; /* a `mass` or `radius` of 0 and a negative `bending` select the defaults */
    const uint32_t *pinned_vertices;
    uint32_t pinned_count;
} SoftBodyDef;

/* Without a geometry. */
SoftBodyDef make_soft_body_def();

/* Fails if the kind or size of `geometry` is invalid for a soft body in `world`. */
bool soft_body_check_geometry(const World *world, const Geometry *geometry, Error *error);

SoftBody *soft_body_create(World *world, const SoftBodyDef *def, Error *error);
void soft_body_destroy(SoftBody *body);

/* Appends the registered `body` to the world's list. */
void soft_body_add_to_world(SoftBody *body);

/* Releases its arrays and references only, without a change to the world. */
void soft_body_free_contents(SoftBody *body);

static inline uint32_t soft_body_get_vertex_count(const SoftBody *body) {
    return body->geometry->def.mesh.vertex_count;
}

static inline uint32_t soft_body_get_vertex_node(const SoftBody *body, uint32_t vertex) {
    return body->model->mesh.vertex_nodes[vertex];
}

/* Each replaces the node's pin or attachment, at the node's current position. */
void soft_body_pin(SoftBody *body, uint32_t node);
void soft_body_attach(SoftBody *body, uint32_t node, Object *object);
void soft_body_unpin(SoftBody *body, uint32_t node);

/* Both take a value for each vertex, and the first vertex of a node counts. Attached nodes keep their position, and
 * pinned nodes their velocity of 0. */
void soft_body_set_positions(SoftBody *body, const Vec3 *positions);
void soft_body_set_velocities(SoftBody *body, const Vec3 *velocities);

/* nullptr for no air. */
void soft_body_set_wind(SoftBody *body, const Vec3 *velocity);

typedef struct SoftRayHit {
    double fraction;
    Vec3 normal;   /* of unit length, facing the ray */
    uint32_t node; /* of the element that is hit, the nearest to the hit point */
} SoftRayHit;

/* The nearest hit on the triangles, which are two-sided, or on the capsules of a rod. In soft_ray.c. */
bool soft_body_cast_ray(const SoftBody *body, const Ray *ray, SoftRayHit *hit);

/* Both fill `mesh` with a copy in the world frame, which the caller frees. In soft_skin.c. */
bool soft_body_build_surface_mesh(const SoftBody *body, Mesh *mesh, Error *error);
bool soft_body_build_visual_mesh(const SoftBody *body, Mesh *mesh, Error *error);

#endif
