/* Projected areas. Each static function is proportional to the length of `direction`, which is in the core frame. */
#include "base/math.h"
#include "geometry/measure/boundary.h"
#include "geometry/measure/measure.h"

typedef struct Projection {
    Vec3 direction;
    double area;
} Projection;

static void project_triangle(void *context, Vec3 a, Vec3 b, Vec3 c) {
    Projection *projection = context;
    projection->area += fabs(vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), projection->direction)) / 2;
}

/* The convex hull of the base's ellipse and the apex. */
static double project_cone(double radius, double height, double axial, double radial) {
    double minor_radius = radius * axial, apex_offset = height * radial;
    if (apex_offset <= minor_radius)
        return PI * radius * minor_radius;
    double tangent = sqrt((apex_offset - minor_radius) * (apex_offset + minor_radius));
    return radius * (tangent + minor_radius * (PI - compute_atan2(tangent, minor_radius)));
}

static double project_solid(const Geometry *geometry, Vec3 direction) {
    double radius = geometry->def.radius, height = 2 * geometry->def.half_height;
    double axial = fabs(direction.y), radial = vec3_length(vec3(direction.x, 0, direction.z));
    switch (geometry->def.kind) {
    case GEOMETRY_SPHERE:
        return PI * radius * radius * vec3_length(direction);
    case GEOMETRY_CAPSULE:
        return PI * radius * radius * vec3_length(direction) + 2 * radius * height * radial;
    case GEOMETRY_CYLINDER:
        return PI * radius * radius * axial + 2 * radius * height * radial;
    case GEOMETRY_CONE:
        return project_cone(radius, height, axial, radial);
    default: {
        Projection projection = {direction, 0};
        geometry_visit_triangles(geometry, project_triangle, &projection);
        /* A closed surface covers its projection twice. */
        return geometry->volume > 0 ? projection.area / 2 : projection.area;
    }
    }
}

static double project_planar_geometry(const Geometry *geometry, Vec3 direction) {
    const GeometryDef *def = &geometry->def;
    Vec3 axis = vec3(-direction.y, direction.x, 0);
    switch (def->kind) {
    case GEOMETRY_CIRCLE:
        return 2 * def->radius * vec3_length(axis);
    case GEOMETRY_CAPSULE:
        return 2 * (def->radius * vec3_length(axis) + def->half_height * fabs(axis.y));
    case GEOMETRY_RECTANGLE:
        return 2 * vec3_dot(def->half_extents, vec3_abs(axis));
    default: {
        bool is_chain_segment = def->kind == GEOMETRY_CHAIN_SEGMENT;
        const Vec3 *vertices = get_segment_ends(def);
        double lower = HUGE_VAL, upper = -HUGE_VAL;
        for (uint32_t i = 0; i < (is_chain_segment ? 2 : def->mesh.vertex_count); i++) {
            lower = min_double(lower, vec3_dot(vertices[i], axis));
            upper = max_double(upper, vec3_dot(vertices[i], axis));
        }
        return max_double(upper - lower, 0);
    }
    }
}

double shape_compute_projected_area(const Shape *shape, Vec3 direction) {
    Vec3 scale = shape->scale, local = vec3_div(quat_unrotate(shape->transform.q, direction), scale);
    return shape->planar ? scale.x * scale.y * project_planar_geometry(shape->geometry, local)
                         : scale.x * scale.y * scale.z * project_solid(shape->geometry, local);
}
