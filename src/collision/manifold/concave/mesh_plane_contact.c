#include "collision/manifold/concave/mesh_plane_contact.h"

#include "base/limits.h"
#include "collision/convex/primitives.h"
#include "collision/distance/closest.h"
#include "collision/manifold/convex_contact.h"
#include "collision/manifold/plane_contact.h"
#include "collision/manifold/point_reduction.h"

static bool is_mesh(const Shape *shape) {
    return shape_get_kind(shape) == GEOMETRY_MESH || shape_get_kind(shape) == GEOMETRY_TET_MESH;
}

/* The plane, in the scaled frame of `mesh`, of the face of `box` that all of the mesh projects onto. */
static bool find_box_face(const Shape *box, const Shape *mesh, Plane *plane) {
    Transform pose = transform_relative(box->transform, mesh->transform);
    Vec3 half_extents = vec3_mul(box->geometry->def.half_extents, box->scale);
    Aabb bounds = aabb_transform(shape_get_scaled_bounds(mesh), pose);
    Plane face;
    if (!find_covering_face(half_extents, aabb_center(bounds), aabb_half_extents(bounds), &face))
        return false;
    *plane = (Plane){quat_unrotate(pose.q, face.normal), face.distance - vec3_dot(face.normal, pose.p)};
    return true;
}

static bool find_face(const Shape *other, const Shape *mesh, Plane *plane) {
    if (shape_get_kind(other) != GEOMETRY_PLANE)
        return shape_get_kind(other) == GEOMETRY_BOX && find_box_face(other, mesh, plane);
    Convex view;
    convex_init(&view, other, transform_relative(mesh->transform, other->transform));
    *plane = (Plane){view.axes.y, vec3_dot(view.axes.y, view.origin)};
    return true;
}

/* Reduces the vertices within `margin` of `plane` to one patch, with the plane as shape a. Returns the point count. */
static int collect_vertices(const Shape *mesh, Plane plane, double margin, Separation points[MAX_REDUCTION_POINTS]) {
    Aabb bounds = shape_get_scaled_bounds(mesh);
    double tolerance = CONTACT_TOLERANCE * vec3_max_component(aabb_half_extents(bounds));
    bounds = clip_aabb_to_plane(aabb_pad(bounds, tolerance), plane.normal, plane.distance + margin + tolerance);
    if (aabb_is_empty(bounds))
        return 0;
    TriangleIterator iterator;
    surface_query_begin(&iterator, mesh->geometry->surface,
                        aabb(vec3_div(bounds.lower, mesh->scale), vec3_div(bounds.upper, mesh->scale)));
    int count = 0;
    for (TrianglePair pair; surface_query_next_pair(&iterator, &pair);) {
        if (count + 6 > MAX_REDUCTION_POINTS)
            count = patch_reduce(points, count, tolerance);
        for (uint32_t i = 0; i < 3 * pair.count; i++) {
            Vec3 vertex = vec3_mul(pair.vertices[pair.indices[i]], mesh->scale);
            double distance = vec3_dot(plane.normal, vertex) - plane.distance;
            if (distance <= margin)
                points[count++] = (Separation){vec3_add_scaled(vertex, plane.normal, -distance), plane.normal, distance,
                                               NO_TRIANGLE, pair.first_index + i / 3};
        }
    }
    return patch_reduce(points, count, tolerance);
}

int collide_mesh_with_flat_face(const Shape *a, const Shape *b, double margin, Separation points[MAX_MANIFOLD_POINTS],
                                double *clearance) {
    const Shape *mesh = is_mesh(b) ? b : a;
    Plane plane;
    if (!is_mesh(mesh) || !find_face(mesh == b ? a : b, mesh, &plane))
        return NEEDS_GENERAL_ROUTINE;
    double distance = -compute_surface_extent(mesh, vec3_neg(plane.normal)) - plane.distance;
    if (distance > margin) {
        *clearance = min_double(distance, MAX_QUERY_DISTANCE);
        return 0;
    }
    Separation found[MAX_REDUCTION_POINTS];
    int count = collect_vertices(mesh, plane, margin, found);
    for (int i = 0; i < count; i++) {
        points[i] = mesh == b ? found[i] : separation_flip(found[i]);
        points[i].point = transform_point(mesh->transform, points[i].point);
        points[i].normal = quat_rotate(mesh->transform.q, points[i].normal);
    }
    return count;
}
