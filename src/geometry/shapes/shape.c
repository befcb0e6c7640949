/* Shape initialization from a geometry, a transform and a scale, and the mass properties of a shape. */
#include "geometry/shapes/shape.h"

#include "base/limits.h"
#include "geometry/shapes/scale.h"

static bool check_world_dimension(const Geometry *geometry, bool planar, Error *error) {
    const KindTraits *traits = get_kind_traits(geometry->def.kind);
    if (planar && !traits->planar)
        return fail(
            error,
            "a %s is a 3D shape, which a planar world does not take: use a circle, rectangle, capsule, polygon, "
            "segment or polyline",
            traits->name);
    if (!planar && geometry->def.kind == GEOMETRY_POLYLINE)
        return fail(error, "a polyline is a rigid shape only in a planar world; in a 3D world it can be a soft body");
    if (!planar && !traits->spatial)
        return fail(error, "a %s is a 2D shape, which only a planar world takes", traits->name);
    if (geometry->def.kind == GEOMETRY_POLYLINE && (geometry->bounds.lower.z != 0 || geometry->bounds.upper.z != 0))
        return fail(error, "vertices of a polyline in a planar world must lie in the XY plane, with z = 0");
    return true;
}

static bool project_to_plane(Transform *local, Error *error) {
    if (local->p.z != 0)
        return fail(error, "position in a planar world must lie in the XY plane, got z = %g", local->p.z);
    return flatten_rotation(&local->q) || fail(error, "rotation in a planar world must be about Z only");
}

/* The smallest scaled size that MIN_SIZE applies to. */
static double compute_min_size(const GeometryDef *def, Vec3 scale) {
    Vec3 half = vec3_mul(def->half_extents, scale);
    switch (def->kind) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE:
    case GEOMETRY_CAPSULE:
        return def->radius * scale.x;
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        return min_double(def->radius * scale.x, def->half_height * scale.y);
    case GEOMETRY_BOX:
        return vec3_min_component(half);
    case GEOMETRY_RECTANGLE:
        return min_double(half.x, half.y);
    case GEOMETRY_HEIGHTFIELD:
        return min_double(def->field.spacing_x * scale.x, def->field.spacing_z * scale.z);
    default:
        return MIN_SIZE;
    }
}

static bool check_scaled_size(const Shape *shape, Error *error) {
    const Geometry *geometry = shape->geometry;
    Vec3 max_coordinates = geometry->def.kind == GEOMETRY_PLANE
                               ? vec3_abs(geometry->centroid)
                               : vec3_max(vec3_abs(geometry->bounds.lower), vec3_abs(geometry->bounds.upper));
    double min_size = compute_min_size(&geometry->def, shape->scale),
           max_size = vec3_max_component(vec3_mul(max_coordinates, shape->scale));
    if (min_size < MIN_SIZE * (1 - 1e-9) || max_size > MAX_SIZE)
        return fail(error, "the scaled size of a %s must be between %g and %g, got %g",
                    get_kind_traits(geometry->def.kind)->name, MIN_SIZE, MAX_SIZE,
                    max_size > MAX_SIZE ? max_size : min_size);
    if (!vec3_within(shape->transform.p, MAX_COORDINATE))
        return fail(error, "the scaled position of a shape must be finite and within %g of its object", MAX_COORDINATE);
    return true;
}

/* A sheared plane is a plane, so `scale` becomes a rotation and a translation of shape->transform. */
static void shear_plane(Shape *shape, Vec3 scale) {
    const Geometry *plane = shape->geometry;
    Transform *pose = &shape->transform;
    Vec3 from = quat_rotate(pose->q, plane->def.normal), to = vec3_normalize_or(vec3_div(from, scale), from);
    Vec3 axis = vec3_cross(from, to);
    pose->q = quat_mul(quat_normalize(quat(axis.x, axis.y, axis.z, 1 + vec3_dot(from, to))), pose->q);
    pose->p = vec3_add_scaled(pose->p, vec3_sub(vec3_mul(from, scale), to), plane->def.distance);
}

static bool apply_scale(Shape *shape, Vec3 scale, Error *error) {
    GeometryKind kind = shape_get_kind(shape);
    shape->transform.p = vec3_mul(shape->transform.p, scale);
    if (!compute_child_scale(scale, shape->transform.q, &shape->scale, error)) {
        if (kind != GEOMETRY_PLANE)
            return false;
        shear_plane(shape, scale);
    }
    return constrain_scale(kind, shape->planar, &shape->scale, error) && check_scaled_size(shape, error);
}

bool shape_init(Shape *shape, const Geometry *geometry, Transform local, Vec3 scale, bool planar, Error *error) {
    if (!check_world_dimension(geometry, planar, error) || (planar && !project_to_plane(&local, error)))
        return false;
    scale.z = planar ? scale.x : scale.z;
    if (!transform_is_identity(geometry->def.baked))
        local = transform_mul(local, geometry->def.baked);
    Shape result = {geometry, local, vec3_splat(1), planar};
    if (!vec3_equal(scale, result.scale)) {
        if (!vec3_within(scale, MAX_SCALE) || vec3_min_component(scale) < MIN_SCALE)
            return fail(error, "scale must be greater than zero, between %g and %g, got (%g, %g, %g)", MIN_SCALE,
                        MAX_SCALE, scale.x, scale.y, scale.z);
        if (!apply_scale(&result, scale, error))
            return false;
    }
    *shape = result;
    return true;
}

double shape_get_inner_radius(const Shape *shape) {
    const Geometry *geometry = shape->geometry;
    GeometryKind kind = geometry->def.kind;
    if (kind == GEOMETRY_BOX || kind == GEOMETRY_RECTANGLE || kind == GEOMETRY_CYLINDER)
        return compute_min_size(&geometry->def, shape->scale);
    return geometry->inner_radius * vec3_min_component(shape->scale);
}

double shape_get_rolling_radius(const Shape *shape) {
    return shape->geometry->def.radius * shape->scale.x;
}

/* Returns the area of a planar capsule with radius `r` and half height `h`, and writes its second moment. */
static double compute_stadium_moments(double r, double h, Mat3 *moment) {
    double disc = PI * r * r, rectangle = 4 * r * h, area = disc + rectangle;
    double moment_x = r * r * (disc / 4 + rectangle / 3) / area;
    double moment_y = (disc * (r * r / 4 + 8 / (3 * PI) * r * h + h * h) + rectangle * h * h / 3) / area;
    *moment = mat3_diagonal(vec3(moment_x, moment_y, 0));
    return area;
}

MassProperties shape_compute_mass(const Shape *shape, double density) {
    const Geometry *geometry = shape->geometry;
    Vec3 s = shape->scale;
    Mat3 m = geometry->second_moment;
    double effective_volume = geometry->effective_volume;
    if (shape->planar && geometry->def.kind == GEOMETRY_CAPSULE)
        effective_volume = compute_stadium_moments(geometry->def.radius, geometry->def.half_height, &m);
    double mass = density * effective_volume * s.x * s.y * (shape->planar ? 1 : s.z);
    Vec3 squares = vec3_scale(vec3_mul(mat3_get_diagonal(m), vec3_mul(s, s)), mass);
    double xy = 0 - mass * s.x * s.y * m.x.y, yz = 0 - mass * s.y * s.z * m.y.z, zx = 0 - mass * s.z * s.x * m.z.x;
    Mat3 inertia = mat3(vec3(squares.y + squares.z, xy, zx), vec3(xy, squares.z + squares.x, yz),
                        vec3(zx, yz, squares.x + squares.y));
    if (!quat_is_identity(shape->transform.q))
        inertia = mat3_rotate_tensor(inertia, mat3_from_quat(shape->transform.q));
    return (MassProperties){mass, transform_point(shape->transform, vec3_mul(geometry->centroid, s)), inertia};
}
