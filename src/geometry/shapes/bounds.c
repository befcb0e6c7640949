/* Bounding boxes and bounding spheres of shapes. */
#include "base/limits.h"
#include "geometry/hull/hull.h"
#include "geometry/mesh/surface.h"
#include "geometry/shapes/mass_properties.h"
#include "geometry/shapes/shape.h"

/* The half extents of a disc perpendicular to the unit vector `axis`. */
static Vec3 compute_disc_extents(Vec3 axis, double radius) {
    Vec3 s = vec3_mul(axis, axis);
    return vec3_scale(vec3(sqrt(s.y + s.z), sqrt(s.z + s.x), sqrt(s.x + s.y)), radius);
}

/* For the kinds that have a radius. */
static Aabb compute_round_aabb(const Shape *shape) {
    const GeometryDef *def = &shape->geometry->def;
    double radius = def->radius * shape->scale.x;
    Vec3 center = shape->transform.p, sphere_extents = vec3(radius, radius, shape->planar ? 0 : radius);
    if (def->half_height == 0)
        return aabb_around(center, sphere_extents);
    Vec3 axis = mat3_from_quat(shape->transform.q).y, up = vec3_scale(axis, def->half_height * shape->scale.y);
    if (def->kind == GEOMETRY_CONE)
        return aabb_include(aabb_around(vec3_sub(center, up), compute_disc_extents(axis, radius)),
                            vec3_add(center, up));
    return aabb_around(
        center,
        vec3_add(vec3_abs(up), def->kind == GEOMETRY_CAPSULE ? sphere_extents : compute_disc_extents(axis, radius)));
}

static Vec3 transform_core_point(const Shape *shape, Vec3 point) {
    return transform_point(shape->transform, vec3_mul(point, shape->scale));
}

/* About the centre of the geometry's bounds. */
static double get_hull_radius(const Shape *shape) {
    return shape->geometry->hull_radius * vec3_max_component(shape->scale);
}

Aabb shape_compute_loose_aabb(const Shape *shape) {
    const Geometry *geometry = shape->geometry;
    if (geometry->def.radius > 0)
        return compute_round_aabb(shape);
    if (geometry->def.kind == GEOMETRY_PLANE) {
        Vec3 normal = vec3_normalize_or(vec3_div(geometry->def.normal, shape->scale), geometry->def.normal);
        return compute_half_space_aabb(quat_rotate(shape->transform.q, normal),
                                       transform_core_point(shape, geometry->centroid));
    }
    Aabb box = shape_get_scaled_bounds(shape);
    if (quat_is_identity(shape->transform.q))
        return aabb(vec3_add(box.lower, shape->transform.p), vec3_add(box.upper, shape->transform.p));
    box = aabb_transform(box, shape->transform);
    return geometry->hull ? aabb_intersection(box, aabb_around(aabb_center(box), vec3_splat(get_hull_radius(shape))))
                          : box;
}

/* The greatest dot product of `direction` with a point of a geometry that has a hull or a surface. */
static double compute_support_distance(const Geometry *geometry, Vec3 direction) {
    Vec3 size = vec3_abs(direction);
    Vec3 products = vec3_max(vec3_mul(direction, geometry->bounds.lower), vec3_mul(direction, geometry->bounds.upper));
    double aabb_distance = products.x + products.y + products.z, length = vec3_length(direction);

    /* For an axis-aligned `direction` the bounds are exact, and a search would visit every triangle of a flat floor. */
    if (size.x + size.y + size.z <= vec3_max_component(size) * (1 + 1e-14))
        return aabb_distance;
    if (geometry->hull)
        return vec3_dot(direction, geometry->hull->vertices[hull_support(geometry->hull, direction, 0)]);
    double distance = surface_get_support_distance(geometry->surface, vec3_scale(direction, 1 / length));
    return distance > -HUGE_VAL ? distance * length : aabb_distance;
}

Aabb shape_compute_aabb(const Shape *shape) {
    const Geometry *geometry = shape->geometry;
    if (shape_get_kind(shape) == GEOMETRY_SEGMENT || shape_get_kind(shape) == GEOMETRY_CHAIN_SEGMENT) {
        const Vec3 *ends = get_segment_ends(&geometry->def);
        return aabb_include(aabb_include(aabb_empty(), transform_core_point(shape, ends[0])),
                            transform_core_point(shape, ends[1]));
    }
    if (!(geometry->hull || geometry->surface) || quat_is_identity(shape->transform.q))
        return shape_compute_loose_aabb(shape);
    Mat3 axes = mat3_mul(mat3_diagonal(shape->scale), mat3_from_quat(quat_inverse(shape->transform.q)));
    Vec3 upper_distances = vec3(compute_support_distance(geometry, axes.x), compute_support_distance(geometry, axes.y),
                                compute_support_distance(geometry, axes.z));
    axes = mat3_scale(axes, -1);
    Vec3 lower_distances = vec3(compute_support_distance(geometry, axes.x), compute_support_distance(geometry, axes.y),
                                compute_support_distance(geometry, axes.z));
    return aabb(vec3_sub(shape->transform.p, lower_distances), vec3_add(shape->transform.p, upper_distances));
}

static double compute_length_2d(double x, double y) {
    return sqrt(x * x + y * y);
}

double shape_get_bounding_radius(const Shape *shape, Vec3 point) {
    const GeometryDef *def = &shape->geometry->def;
    Vec3 local = untransform_point(shape->transform, point);
    if (def->radius == 0) {
        Aabb box = shape_get_scaled_bounds(shape);
        double distance = vec3_length(vec3_max(vec3_sub(box.upper, local), vec3_sub(local, box.lower)));
        return shape->geometry->hull
                   ? min_double(distance, vec3_length(vec3_sub(local, aabb_center(box))) + get_hull_radius(shape))
                   : distance;
    }
    double radius = def->radius * shape->scale.x, half_height = def->half_height * shape->scale.y;
    double radial_distance = compute_length_2d(local.x, local.z);
    if (def->kind == GEOMETRY_CYLINDER)
        return compute_length_2d(radial_distance + radius, fabs(local.y) + half_height);
    if (def->kind == GEOMETRY_CONE)
        return max_double(compute_length_2d(radial_distance + radius, local.y + half_height),
                          compute_length_2d(radial_distance, local.y - half_height));
    return compute_length_2d(radial_distance, fabs(local.y) + half_height) + radius;
}

static Shape make_unscaled_shape(const Geometry *geometry) {
    return (Shape){geometry, geometry->def.baked, vec3_splat(1), !get_kind_traits(geometry->def.kind)->spatial};
}

Aabb geometry_get_aabb(const Geometry *geometry) {
    Shape shape = make_unscaled_shape(geometry);
    return shape_compute_aabb(&shape);
}

/* The number of points, duplicates included, whose convex hull contains the geometry. 0 for kinds without vertices. */
static size_t count_boundary_vertices(const Geometry *geometry) {
    const GeometryDef *def = &geometry->def;
    if (geometry->hull)
        return geometry->hull->vertex_count;
    if (def->kind == GEOMETRY_HEIGHTFIELD)
        return (size_t)def->field.columns * def->field.rows;
    if (geometry->surface)
        return (size_t)3 * surface_count_triangles(geometry->surface);
    return def->mesh.vertex_count ? 2 : 0;
}

static Vec3 get_boundary_vertex(const Geometry *geometry, size_t i) {
    const GeometryDef *def = &geometry->def;
    if (geometry->hull)
        return geometry->hull->vertices[i];
    if (def->kind == GEOMETRY_HEIGHTFIELD)
        return height_tree_get_sample(surface_get_height_tree(geometry->surface), (uint32_t)i % def->field.columns,
                                      (uint32_t)i / def->field.columns);
    return geometry->surface ? def->mesh.vertices[surface_get_indices(geometry->surface)[i]] : get_segment_ends(def)[i];
}

double geometry_get_bounding_radius(const Geometry *geometry) {
    if (geometry->def.kind == GEOMETRY_PLANE)
        return MAX_QUERY_DISTANCE;
    Shape shape = make_unscaled_shape(geometry);
    size_t count = count_boundary_vertices(geometry);
    double squared = 0;
    for (size_t i = 0; i < count; i++)
        squared = max_double(squared, vec3_length_squared(get_boundary_vertex(geometry, i)));
    return count ? sqrt(squared) : shape_get_bounding_radius(&shape, vec3_zero());
}
