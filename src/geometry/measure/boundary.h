/* The boundary of a polyhedral or polygonal geometry, in its core frame, without allocation. */
#ifndef GEOMETRY_MEASURE_BOUNDARY_H
#define GEOMETRY_MEASURE_BOUNDARY_H

#include "geometry/hull/hull.h"
#include "geometry/mesh/surface.h"

typedef void TriangleVisitor(void *context, Vec3 a, Vec3 b, Vec3 c);

static inline void visit_box_triangles(Vec3 half, TriangleVisitor *visit, void *context) {
    Vec3 axes[3] = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}};
    for (int face = 0; face < 6; face++) {
        double sign = face < 3 ? 1 : -1;
        Vec3 center = vec3_scale(axes[face % 3], sign), u = vec3_scale(axes[(face + 1) % 3], sign);
        Vec3 diagonal = vec3_add(u, axes[(face + 2) % 3]), antidiagonal = vec3_sub(u, axes[(face + 2) % 3]);
        visit(context, vec3_sub(center, diagonal), vec3_add(center, antidiagonal), vec3_add(center, diagonal));
        visit(context, vec3_add(center, diagonal), vec3_sub(center, antidiagonal), vec3_sub(center, diagonal));
    }
}

/* Visits one side of a flat hull. */
static inline void visit_hull_triangles(const Hull *hull, TriangleVisitor *visit, void *context) {
    for (uint32_t index = 0; index < (hull->dimension == 2 ? 1 : hull->face_count); index++) {
        const HullFace *face = &hull->faces[index];
        for (uint32_t i = 2; i < face->count; i++)
            visit(context, hull_get_face_vertex(hull, face, 0), hull_get_face_vertex(hull, face, i - 1),
                  hull_get_face_vertex(hull, face, i));
    }
}

static inline void visit_mesh_triangles(const Geometry *geometry, TriangleVisitor *visit, void *context) {
    const Vec3 *vertices = geometry->def.mesh.vertices;
    const uint32_t *indices =
        geometry->outward_indices ? geometry->outward_indices : surface_get_indices(geometry->surface);
    size_t index_count = (size_t)3 * surface_count_triangles(geometry->surface);
    size_t second = geometry->has_inward_winding ? 2 : 1;
    for (size_t i = 0; i < index_count; i += 3)
        visit(context, vertices[indices[i]], vertices[indices[i + second]], vertices[indices[i + 3 - second]]);
}

/* Visits the triangles of a box, hull, mesh or tet mesh, wound outward where it is a solid, and those of a rectangle or
 * polygon, wound about +Z. Other kinds have none. */
static inline void geometry_visit_triangles(const Geometry *geometry, TriangleVisitor *visit, void *context) {
    Vec3 half = geometry->def.half_extents;
    switch (geometry->def.kind) {
    case GEOMETRY_BOX:
        visit_box_triangles(half, visit, context);
        break;
    case GEOMETRY_RECTANGLE:
        visit(context, vec3_neg(half), vec3(half.x, -half.y, 0), half);
        visit(context, half, vec3(-half.x, half.y, 0), vec3_neg(half));
        break;
    case GEOMETRY_HULL:
    case GEOMETRY_POLYGON:
        visit_hull_triangles(geometry->hull, visit, context);
        break;
    case GEOMETRY_MESH:
    case GEOMETRY_TET_MESH:
        visit_mesh_triangles(geometry, visit, context);
        break;
    default:
        break;
    }
}

#endif
