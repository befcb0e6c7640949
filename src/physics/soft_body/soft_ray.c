/* Ray casts against one soft body, in time proportional to its number of elements. */
#include "collision/cast/convex_cast.h"
#include "physics/soft_body/soft_body.h"

/* Barycentric coordinates down to minus this value hit, so that no ray passes between adjacent triangles. */
constexpr double EDGE_TOLERANCE = 1e-9;

/* `vertices` are relative to the origin of the ray, here and below. */
static bool cast_at_triangle(const Vec3 vertices[3], Vec3 translation, SoftRayHit *hit) {
    Vec3 first = vec3_sub(vertices[1], vertices[0]), second = vec3_sub(vertices[2], vertices[0]);
    Vec3 normal = vec3_cross(first, second), moment = vec3_cross(vertices[0], translation);
    double determinant = vec3_dot(normal, translation);
    if (determinant == 0)
        return false;
    double fraction = vec3_dot(normal, vertices[0]) / determinant;
    double u = vec3_dot(second, moment) / determinant, v = -vec3_dot(first, moment) / determinant;
    if (!(fraction > 0 && fraction <= hit->fraction && u >= -EDGE_TOLERANCE && v >= -EDGE_TOLERANCE &&
          u + v <= 1 + EDGE_TOLERANCE))
        return false;
    hit->fraction = fraction;
    hit->normal = vec3_normalize_or(determinant < 0 ? normal : vec3_neg(normal), vec3(0, 1, 0));
    return true;
}

static bool cast_at_convex(Convex *target, Vec3 translation, SoftRayHit *hit) {
    Vec3 direction = vec3_normalize_or(translation, vec3_zero());
    if (vec3_length(vec3_reject(target->center, direction)) > target->size)
        return false;
    Convex point = {.kind = CORE_POINT};
    convex_init_from_vertices(&point, CORE_POINT, target->planar);
    SweepHit found;
    Vec3 axis = vec3_normalize_or(target->center, vec3(0, 1, 0));
    if (convex_sweep(&point, &(Sweep){.translation = translation}, target, axis, hit->fraction, &found) != SWEEP_HITS ||
        !(found.fraction > 0))
        return false;
    hit->fraction = found.fraction;
    hit->normal = found.normal;
    return true;
}

static bool cast_at_element(const SoftBody *body, const SoftElement *element, const Ray *ray, SoftRayHit *hit) {
    bool planar = body->entity.world->settings.planar;
    Convex convex = {.kind = CORE_TRIANGLE};
    for (int i = 0; i < 3; i++)
        convex.vertices[i] = vec3_sub(soft_body_get_position(body, element->nodes[i]), ray->origin);
    if (element->node_count == 3 && !planar) {
        if (!cast_at_triangle(convex.vertices, ray->translation, hit))
            return false;
    } else {
        convex_init_from_vertices(&convex, element->node_count, planar);
        convex.radius = convex.thickness = element->node_count < 3 ? body->material.radius : 0;
        convex.size += convex.radius;
        if (!cast_at_convex(&convex, ray->translation, hit))
            return false;
    }
    double min_distance = HUGE_VAL;
    for (int i = 0; i < 3; i++) {
        double distance = vec3_length(vec3_add_scaled(convex.vertices[i], ray->translation, -hit->fraction));
        hit->node = distance < min_distance ? element->nodes[i] : hit->node;
        min_distance = min_double(distance, min_distance);
    }
    return true;
}

bool soft_body_cast_ray(const SoftBody *body, const Ray *ray, SoftRayHit *hit) {
    const SoftMesh *mesh = &body->model->mesh;
    bool has_hit = false;
    *hit = (SoftRayHit){.fraction = 1};
    for (uint32_t i = 0; i < mesh->elements.count && !vec3_is_zero(ray->translation); i++)
        has_hit |= cast_at_element(body, &mesh->elements.items[i], ray, hit);
    return has_hit;
}
