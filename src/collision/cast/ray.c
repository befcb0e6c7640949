/* Transforms a ray into a shape's core frame, where fractions are unchanged, and dispatches on the shape's kind. */
#include "collision/cast/ray.h"

#include "collision/cast/ray_solid.h"
#include "collision/cast/ray_surface.h"
#include "collision/convex/hull_set.h"

static bool is_scaled(const Shape *shape) {
    return !vec3_equal(shape->scale, vec3_splat(1));
}

[[gnu::always_inline]] static inline Ray transform_ray_to_core(const Shape *shape, const Ray *ray) {
    Ray core = {vec3_sub(ray->origin, shape->transform.p), ray->translation};
    if (!quat_is_identity(shape->transform.q)) {
        Mat3 axes = mat3_from_quat(shape->transform.q);
        core = (Ray){mat3_apply_transposed(axes, core.origin), mat3_apply_transposed(axes, core.translation)};
    }
    if (is_scaled(shape))
        core = (Ray){vec3_div(core.origin, shape->scale), vec3_div(core.translation, shape->scale)};
    if (shape->planar)
        core.origin.z = core.translation.z = 0;
    return core;
}

/* Returns a unit vector. A `normal` too short to normalize is replaced by the reversed direction of `core`. */
static inline Vec3 transform_normal_from_core(const Shape *shape, const Ray *core, Vec3 normal) {
    if (!(vec3_length_squared(normal) > 1e-280))
        normal = vec3_scale(core->translation, -1 / vec3_max_component(vec3_abs(core->translation)));
    if (is_scaled(shape))
        normal = vec3_div(normal, shape->scale);
    normal = vec3_div(normal, vec3_splat(vec3_length(normal)));
    return quat_is_identity(shape->transform.q) ? normal : quat_rotate(shape->transform.q, normal);
}

static bool cast_ray_in_core(const Shape *shape, const Ray *core, double max_fraction, RayHit *hit) {
    const GeometryDef *def = &shape->geometry->def;
    if (shape->geometry->surface)
        return cast_ray_at_surface(shape, core, max_fraction, hit);
    hit->triangle = NO_TRIANGLE;
    if (def->kind != GEOMETRY_SEGMENT && def->kind != GEOMETRY_CHAIN_SEGMENT)
        return cast_ray_at_solid(shape->geometry, core, max_fraction, hit);
    const Vec3 *ends = get_segment_ends(def);
    return cast_ray_at_edge(core, ends[0], ends[1], def->kind == GEOMETRY_SEGMENT, max_fraction, hit);
}

bool shape_cast_ray(const Shape *shape, const Ray *ray, double max_fraction, RayHit *hit) {
    if (shape_is_hull_set(shape))
        return hull_set_cast_ray(shape, ray, max_fraction, hit);
    Ray core = transform_ray_to_core(shape, ray);
    RayHit core_hit;
    if (!cast_ray_in_core(shape, &core, max_fraction, &core_hit))
        return false;
    *hit = (RayHit){core_hit.fraction, transform_normal_from_core(shape, &core, core_hit.normal), core_hit.triangle};
    return true;
}

typedef struct CoreHitVisitor {
    const Shape *shape;
    Ray core;
    RayVisitor *visit;
    void *context;
} CoreHitVisitor;

static bool visit_core_hit(void *context, const RayHit *hit) {
    const CoreHitVisitor *visitor = context;
    Vec3 normal = transform_normal_from_core(visitor->shape, &visitor->core, hit->normal);
    return visitor->visit(visitor->context, &(RayHit){hit->fraction, normal, hit->triangle});
}

void shape_cast_ray_all(const Shape *shape, const Ray *ray, RayVisitor *visit, void *context) {
    RayHit hit;
    if (shape_is_hull_set(shape)) {
        hull_set_cast_ray_all(shape, ray, visit, context);
    } else if (shape->geometry->surface) {
        CoreHitVisitor visitor = {shape, transform_ray_to_core(shape, ray), visit, context};
        visit_surface_hits(shape, &visitor.core, visit_core_hit, &visitor);
    } else if (shape_cast_ray(shape, ray, 1, &hit)) {
        visit(context, &hit);
    }
}
