#include "collision/manifold/manifold.h"

#include "collision/convex/hull_set.h"
#include "collision/distance/closest.h"
#include "collision/manifold/concave/concave_contact.h"
#include "collision/manifold/concave/mesh_plane_contact.h"
#include "collision/manifold/contact_query.h"
#include "collision/manifold/convex_contact.h"
#include "collision/manifold/plane_contact.h"

static int collide_concave_pair(const Shape *shape, const Shape *other, bool concave_is_a, double margin,
                                ManifoldCache *cache, Separation points[MAX_MANIFOLD_POINTS], double *clearance) {
    ConcaveView concave;
    concave_view_init(&concave, shape, other->transform.p);
    int count = concave_collide(&concave, other, margin, &cache->concave, points, clearance);
    Mat3 axes = mat3_from_quat(concave.frame.q);
    for (int i = 0; i < count; i++) {
        Separation point = concave_is_a ? points[i] : separation_flip(points[i]);
        point.point = vec3_add(mat3_apply(axes, point.point), concave.frame.p);
        point.normal = mat3_apply(axes, point.normal);
        points[i] = point;
    }
    return count;
}

[[gnu::noinline]] static int collide_any_shapes(const Shape *a, const Shape *b, double margin, ManifoldCache *cache,
                                                Separation points[MAX_MANIFOLD_POINTS], double *clearance) {
    *clearance = 0;
    if (shape_is_hull_set(a) || shape_is_hull_set(b))
        return hull_set_collide(a, b, margin, points);
    int face_count = collide_mesh_with_flat_face(a, b, margin, points, clearance);
    if (face_count != NEEDS_GENERAL_ROUTINE)
        return face_count;
    ConcaveSide side = select_concave_side(a, b, true);
    if (side != CONCAVE_NEITHER)
        return side == CONCAVE_A ? collide_concave_pair(a, b, true, margin, cache, points, clearance)
                                 : collide_concave_pair(b, a, false, margin, cache, points, clearance);
    if (shape_get_kind(a) == GEOMETRY_PLANE && shape_get_kind(b) == GEOMETRY_PLANE)
        return 0;
    Convex view_a, view_b;
    Vec3 origin = convex_init_pair(&view_a, a, &view_b, b);
    int count = convex_collide(&view_a, &view_b, margin, &cache->convex, points, clearance);
    *clearance = max_double(*clearance, 0);
    for (int i = 0; i < count; i++)
        points[i].point = vec3_add(points[i].point, origin);
    return count;
}

typedef struct Routine {
    int (*collide)(ContactQuery *query);
    bool swaps; /* it expects the shapes in the other order */
} Routine;

static const Routine ROUTINES[GEOMETRY_PLANE + 1][GEOMETRY_PLANE + 1] = {
    [GEOMETRY_SPHERE] = {[GEOMETRY_SPHERE] = {collide_spheres, false},
                         [GEOMETRY_BOX] = {collide_box_sphere, true},
                         [GEOMETRY_CAPSULE] = {collide_capsule_sphere, true},
                         [GEOMETRY_HULL] = {collide_hull_sphere, true}},
    [GEOMETRY_BOX] = {[GEOMETRY_SPHERE] = {collide_box_sphere, false},
                      [GEOMETRY_BOX] = {collide_box_polytope, false},
                      [GEOMETRY_CAPSULE] = {collide_box_capsule, false},
                      [GEOMETRY_HULL] = {collide_box_polytope, false},
                      [GEOMETRY_CYLINDER] = {collide_box_cylinder, false},
                      [GEOMETRY_PLANE] = {collide_plane_polytope, true}},
    [GEOMETRY_CAPSULE] = {[GEOMETRY_SPHERE] = {collide_capsule_sphere, false},
                          [GEOMETRY_BOX] = {collide_box_capsule, true},
                          [GEOMETRY_CAPSULE] = {collide_capsules, false},
                          [GEOMETRY_HULL] = {collide_hull_capsule, true},
                          [GEOMETRY_CYLINDER] = {collide_cylinders, true}},
    [GEOMETRY_HULL] = {[GEOMETRY_SPHERE] = {collide_hull_sphere, false},
                       [GEOMETRY_BOX] = {collide_box_polytope, true},
                       [GEOMETRY_CAPSULE] = {collide_hull_capsule, false},
                       [GEOMETRY_HULL] = {collide_polytopes, false},
                       [GEOMETRY_PLANE] = {collide_plane_polytope, true}},
    [GEOMETRY_CYLINDER] = {[GEOMETRY_BOX] = {collide_box_cylinder, true},
                           [GEOMETRY_CAPSULE] = {collide_cylinders, false},
                           [GEOMETRY_CYLINDER] = {collide_cylinders, false}},
    [GEOMETRY_PLANE] = {[GEOMETRY_BOX] = {collide_plane_polytope, false},
                        [GEOMETRY_HULL] = {collide_plane_polytope, false}},
};

int shape_collide(const Shape *a, const Shape *b, double margin, ManifoldCache *cache,
                  Separation points[MAX_MANIFOLD_POINTS], double *clearance) {
    GeometryKind kind_a = shape_get_kind(a), kind_b = shape_get_kind(b);
    if (kind_a <= GEOMETRY_PLANE && kind_b <= GEOMETRY_PLANE && !a->planar && ROUTINES[kind_a][kind_b].collide) {
        const Routine *routine = &ROUTINES[kind_a][kind_b];
        const Shape *shapes[2] = {a, b};
        ContactQuery query = {
            shapes[routine->swaps], shapes[!routine->swaps], 1 - 2 * routine->swaps, margin, cache, points, clearance};
        *clearance = 0;
        int count = routine->collide(&query);
        if (count != NEEDS_GENERAL_ROUTINE)
            return count;
    }
    return collide_any_shapes(a, b, margin, cache, points, clearance);
}
