/* In this file a Plane is in the common frame, relative to the position of shape b. */
#include "collision/manifold/plane_contact.h"

#include "collision/manifold/convex_contact.h"
#include "collision/manifold/point_reduction.h"

/* A cylinder whose axis has a smaller sine to the normal stands on its cap. */
constexpr double STANDING_SINE = 0.2;

/* The face of the box a that covers the sphere of `radius` about the position of b, which must be outside the box. */
[[gnu::always_inline]] static inline bool find_box_plane(const ContactQuery *query, double radius, Plane *plane) {
    Vec3 half_extents = vec3_mul(query->a->geometry->def.half_extents, query->a->scale);
    if (vec3_max_component(half_extents) < 2 * radius)
        return false;
    Quat rotation = query->a->transform.q;
    bool is_rotated = !quat_is_identity(rotation);
    Vec3 center = vec3_sub(query->b->transform.p, query->a->transform.p);
    if (is_rotated)
        center = quat_unrotate(rotation, center);
    if (!find_covering_face(half_extents, center, vec3_splat(radius), plane))
        return false;
    plane->distance -= vec3_dot(plane->normal, center);
    if (is_rotated)
        plane->normal = quat_rotate(rotation, plane->normal);
    query_set_axis(query, plane->normal);
    return plane->distance < 0;
}

/* Writes point `index` for the point of b at `offset` from its position. */
static inline void set_plane_point(const ContactQuery *query, int index, Plane plane, Vec3 offset, double distance) {
    query_set_point(query, index, vec3_add(query->b->transform.p, vec3_add_scaled(offset, plane.normal, -distance)),
                    plane.normal, distance);
}

/* The vertices of the incident face that are within the margin. */
[[gnu::always_inline]] static inline int collide_with_plane(const ContactQuery *query, const Polytope *polytope,
                                                            Plane plane) {
    Mat3 axes = mat3_from_quat(query->b->transform.q);
    Vec3 direction = vec3_neg(mat3_apply_transposed(axes, plane.normal));
    uint32_t *hint = &query->cache->convex.hints[query->sign > 0];
    uint32_t vertex = *hint = polytope_climb(polytope, direction, *hint < polytope->hull->vertex_count ? *hint : 0);
    double separation = -vec3_dot(direction, polytope_get_vertex(polytope, vertex)) - plane.distance;
    if (separation > query->margin) {
        *query->clearance = max_double(separation - 1e-5 * polytope->size, 0);
        return 0;
    }
    const HullFace *face = &polytope->hull->faces[polytope_select_face(polytope, vertex, direction)];
    if (face->count > MAX_MANIFOLD_POINTS)
        return NEEDS_GENERAL_ROUTINE;
    const uint32_t *indices = polytope->hull->face_vertices + face->first;
    Vec3 gradient = vec3_neg(vec3_mul(direction, polytope->scale));
    double distances[MAX_MANIFOLD_POINTS];
    unsigned mask = 0;
    for (uint32_t i = 0; i < face->count; i++) {
        distances[i] = vec3_dot(gradient, polytope->hull->vertices[indices[i]]) - plane.distance;
        mask |= (unsigned)(distances[i] <= query->margin) << i;
    }
    int count = 0;
    for (; mask; mask &= mask - 1) {
        int i = __builtin_ctz(mask);
        set_plane_point(query, count++, plane, mat3_apply(axes, polytope_get_vertex(polytope, indices[i])),
                        distances[i]);
    }
    return count > PATCH_POINTS ? patch_reduce(query->points, count, CONTACT_TOLERANCE * polytope->size) : count;
}

/* A radius about the position of `shape` that contains it. The L1 norm needs no square root. */
static inline double bound_radius(const Shape *shape) {
    const Aabb *bounds = &shape->geometry->bounds;
    if (shape_get_kind(shape) == GEOMETRY_BOX)
        return vec3_dot(shape->geometry->def.half_extents, shape->scale);
    Vec3 extents = vec3_mul(vec3_max(bounds->upper, vec3_neg(bounds->lower)), shape->scale);
    return extents.x + extents.y + extents.z;
}

int collide_box_polytope(ContactQuery *query) {
    double radius_a = bound_radius(query->a), radius_b = bound_radius(query->b);
    if (max_double(radius_a, radius_b) < 3 * min_double(radius_a, radius_b))
        return collide_polytopes(query);
    ContactQuery ordered = *query;
    if (radius_b > radius_a) {
        ordered.a = query->b;
        ordered.b = query->a;
        ordered.sign = -query->sign;
    }
    Plane plane;
    if (shape_get_kind(ordered.a) != GEOMETRY_BOX || !shape_is_polytope(ordered.b) ||
        !find_box_plane(&ordered, min_double(radius_a, radius_b), &plane))
        return collide_polytopes(query);
    Polytope polytope = make_polytope(ordered.b);
    return collide_with_plane(&ordered, &polytope, plane);
}

int collide_plane_polytope(ContactQuery *query) {
    if (!shape_is_polytope(query->b))
        return NEEDS_GENERAL_ROUTINE;
    Convex view;
    convex_init(&view, query->a,
                transform(vec3_sub(query->a->transform.p, query->b->transform.p), query->a->transform.q));
    Polytope polytope = make_polytope(query->b);
    return collide_with_plane(query, &polytope, (Plane){view.axes.y, vec3_dot(view.axes.y, view.origin)});
}

/* The ends of the lowest line of the cylinder's side. */
int collide_box_cylinder(ContactQuery *query) {
    const GeometryDef *def = &query->b->geometry->def;
    double radius = def->radius * query->b->scale.x, half_height = def->half_height * query->b->scale.y;
    Plane plane;
    if (!find_box_plane(query, radius + half_height, &plane))
        return NEEDS_GENERAL_ROUTINE;
    Vec3 axis = mat3_from_quat(query->b->transform.q).y, radial = vec3_reject(plane.normal, axis);
    double sine = vec3_length(radial);
    if (sine < STANDING_SINE)
        return NEEDS_GENERAL_ROUTINE;
    int count = 0;
    double min_distance = HUGE_VAL;
    for (int side = -1; side <= 1; side += 2) {
        Vec3 offset = vec3_add_scaled(vec3_scale(radial, -radius / sine), axis, side * half_height);
        double distance = vec3_dot(plane.normal, offset) - plane.distance;
        set_plane_point(query, count, plane, offset, distance);
        count += distance <= query->margin;
        min_distance = min_double(min_distance, distance);
    }
    *query->clearance = max_double(min_distance, 0);
    return count;
}
