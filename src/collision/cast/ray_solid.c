/* Discriminants are written with the ray's moment, origin x translation, which does not grow along the ray. The
 * textbook form subtracts squares of the distance, which cancels catastrophically for a small, distant shape. */
#include "collision/cast/ray_solid.h"

#include "geometry/hull/hull.h"

/* Up to this many faces of a hull, a linear scan is faster than hill climbing. */
constexpr uint32_t MAX_SCANNED_FACE_COUNT = 32;

/* The fractions between which a line is within a solid. */
typedef struct Interval {
    double entry, exit;
} Interval;

static const Interval FULL_INTERVAL = {-HUGE_VAL, HUGE_VAL}, EMPTY_INTERVAL = {HUGE_VAL, -HUGE_VAL};

static Interval intersect_intervals(Interval a, Interval b) {
    return (Interval){max_double(a.entry, b.entry), min_double(a.exit, b.exit)};
}

static bool accept_entry(Interval interval, double max_fraction, RayHit *hit) {
    hit->fraction = interval.entry;
    return interval.entry > 0 && interval.entry <= min_double(interval.exit, max_fraction);
}

static Vec3 get_ray_point(const Ray *ray, double fraction) {
    return vec3_add_scaled(ray->origin, ray->translation, fraction);
}

static inline Interval intersect_slab(double origin, double step, double half) {
    if (fabs(step) < 1e-290)
        return fabs(origin) <= half ? FULL_INTERVAL : EMPTY_INTERVAL;
    double exit_side = copysign(half, step);
    return (Interval){(-exit_side - origin) / step, (exit_side - origin) / step};
}

/* Where a * t^2 + 2 * b * t + c is not positive, given its discriminant, for a >= 0. The entry has the sign of c
 * whenever the line approaches, so a start on the surface never counts as outside. */
static inline Interval solve_quadratic_inequality(double a, double b, double c, double discriminant) {
    if (discriminant < 0)
        return EMPTY_INTERVAL;
    if (a == 0)
        return c <= 0 ? FULL_INTERVAL : EMPTY_INTERVAL;
    double root = sqrt(discriminant);
    if (b < 0)
        return (Interval){c / (root - b), (root - b) / a};
    return (Interval){(-root - b) / a, (root - b) / a};
}

static inline Interval intersect_sphere(Vec3 origin, Vec3 step, double radius) {
    double a = vec3_length_squared(step), radius_squared = radius * radius;
    return solve_quadratic_inequality(a, vec3_dot(origin, step), vec3_length_squared(origin) - radius_squared,
                                      a * radius_squared - vec3_length_squared(vec3_cross(origin, step)));
}

/* About the Y axis. */
static inline Interval intersect_infinite_cylinder(const Ray *ray, double radius) {
    Vec3 o = ray->origin, d = ray->translation;
    double a = d.x * d.x + d.z * d.z, moment = o.z * d.x - o.x * d.z, radius_squared = radius * radius;
    return solve_quadratic_inequality(a, o.x * d.x + o.z * d.z, o.x * o.x + o.z * o.z - radius_squared,
                                      a * radius_squared - moment * moment);
}

static bool cast_at_sphere(const Ray *ray, double height, double radius, double max_fraction, RayHit *hit) {
    Vec3 origin = vec3(ray->origin.x, ray->origin.y - height, ray->origin.z);
    if (!accept_entry(intersect_sphere(origin, ray->translation, radius), max_fraction, hit))
        return false;
    hit->normal = vec3_add_scaled(origin, ray->translation, hit->fraction);
    return true;
}

static bool cast_at_box(const Ray *ray, Vec3 half, double max_fraction, RayHit *hit) {
    Vec3 o = ray->origin, d = ray->translation;
    Interval x = intersect_slab(o.x, d.x, half.x), y = intersect_slab(o.y, d.y, half.y),
             z = intersect_slab(o.z, d.z, half.z);
    if (!accept_entry(intersect_intervals(intersect_intervals(x, y), z), max_fraction, hit))
        return false;
    hit->normal = hit->fraction == y.entry   ? vec3(0, -copysign(1, d.y), 0)
                  : hit->fraction == x.entry ? vec3(-copysign(1, d.x), 0, 0)
                                             : vec3(0, 0, -copysign(1, d.z));
    return true;
}

/* The height at which the ray enters the infinite cylinder, or starts in it, selects the side or one of the caps. */
static bool cast_at_capsule(const Ray *ray, double radius, double half_height, double max_fraction, RayHit *hit) {
    Interval side = intersect_infinite_cylinder(ray, radius);
    if (side.exit < 0)
        return false;
    Vec3 point = get_ray_point(ray, max_double(side.entry, 0));
    if (fabs(point.y) > half_height)
        return cast_at_sphere(ray, copysign(half_height, point.y), radius, max_fraction, hit);
    hit->normal = vec3(point.x, 0, point.z);
    return accept_entry(side, max_fraction, hit);
}

static bool cast_at_cylinder(const Ray *ray, double radius, double half_height, double max_fraction, RayHit *hit) {
    Interval caps = intersect_slab(ray->origin.y, ray->translation.y, half_height);
    if (!accept_entry(intersect_intervals(caps, intersect_infinite_cylinder(ray, radius)), max_fraction, hit))
        return false;
    Vec3 point = get_ray_point(ray, hit->fraction);
    hit->normal =
        hit->fraction == caps.entry ? vec3(0, -copysign(1, ray->translation.y), 0) : vec3(point.x, 0, point.z);
    return true;
}

/* The cone opens downward from the origin, with `slope` of radius for each unit of depth. The interval may lie
 * in the cone's mirror image above the origin. */
static Interval intersect_infinite_cone(Vec3 o, Vec3 d, double slope) {
    o.y *= slope;
    d.y *= slope;
    Vec3 moment = vec3_cross(o, d);
    double a = d.x * d.x + d.z * d.z - d.y * d.y, b = o.x * d.x + o.z * d.z - o.y * d.y;
    double c = o.x * o.x + o.z * o.z - o.y * o.y;
    double discriminant = moment.x * moment.x + moment.z * moment.z - moment.y * moment.y;
    if (a > 0)
        return solve_quadratic_inequality(a, b, c, discriminant);

    /* A steep line crosses both nappes, and its interval in the lower one is unbounded. */
    double sign = d.y < 0 ? 1 : -1, root = sign * sqrt(max_double(discriminant, 0));
    if (sign * b >= 0 && a == 0)
        return b == 0 && c <= 0 ? FULL_INTERVAL : EMPTY_INTERVAL;
    double crossing = sign * b < 0 ? c / (root - b) : (-root - b) / a;
    return d.y < 0 ? (Interval){crossing, HUGE_VAL} : (Interval){-HUGE_VAL, crossing};
}

static bool cast_at_cone(const Ray *ray, double radius, double half_height, double max_fraction, RayHit *hit) {
    double slope = radius / (2 * half_height);
    Interval caps = intersect_slab(ray->origin.y, ray->translation.y, half_height);
    Interval side = intersect_infinite_cone(vec3_sub(ray->origin, vec3(0, half_height, 0)), ray->translation, slope);
    if (!accept_entry(intersect_intervals(caps, side), max_fraction, hit))
        return false;
    Vec3 point = get_ray_point(ray, hit->fraction), outward = vec3(point.x, 0, point.z);
    bool at_apex = point.y > 0 && (hit->fraction == caps.entry || vec3_length(outward) <= 1e-9 * radius);
    if (at_apex && ray->translation.y < 0) {
        hit->normal = vec3(0, 1, 0);
    } else if (!at_apex && hit->fraction == caps.entry) {
        hit->normal = vec3(0, -1, 0);
    } else {
        hit->normal = at_apex ? vec3(-ray->translation.x, 0, -ray->translation.z) : outward;
        hit->normal.y = slope * vec3_length(hit->normal);
    }
    return true;
}

/* Clips `interval` to the back of a plane, where the signed distance is `height` + `normal_speed` * fraction. True if
 * that moves the entry. It has no branch on the sign of `normal_speed`, which cannot be predicted. */
static inline bool clip_by_plane(Interval *interval, double height, double normal_speed) {
    if (normal_speed == 0) {
        interval->exit = height > 0 ? -HUGE_VAL : interval->exit;
        return false;
    }
    double crossing = -height / normal_speed, side = normal_speed * -HUGE_VAL, entry = min_double(crossing, side);
    bool moves_entry = entry > interval->entry;
    interval->exit = min_double(interval->exit, max_double(crossing, side));
    interval->entry = max_double(entry, interval->entry);
    return moves_entry;
}

static inline bool clip_by_face(Interval *interval, const HullFace *face, const Ray *ray) {
    return clip_by_plane(interval, vec3_dot(face->normal, ray->origin) - face->distance,
                         vec3_dot(face->normal, ray->translation));
}

/* A flat hull has only two faces, so the planes through its boundary edges must bound it too. */
static void clip_by_boundary_edges(const Hull *hull, const Ray *ray, Interval *interval, Vec3 *normal) {
    for (uint32_t i = 0, previous = hull->vertex_count - 1; i < hull->vertex_count; previous = i++) {
        Vec3 outward = vec3_cross(vec3_sub(hull->vertices[i], hull->vertices[previous]), hull->faces[0].normal);
        double height = vec3_dot(outward, vec3_sub(ray->origin, hull->vertices[i]));
        if (clip_by_plane(interval, height, vec3_dot(outward, ray->translation)))
            *normal = outward;
    }
}

/* Most rays miss, so the first pass has no branch to record the entered face. A hit finds it in a second pass. */
static void clip_by_faces(const Hull *hull, const Ray *ray, Interval *interval, Vec3 *normal) {
    Interval clipped = *interval;
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        clip_by_face(&clipped, face, ray);
    const HullFace *entered = hull->faces;
    if (clipped.entry > interval->entry && clipped.entry <= clipped.exit) {
        Interval partial = *interval;
        for (const HullFace *face = hull->faces; partial.entry < clipped.entry; face++)
            clip_by_face(&partial, entered = face, ray);
    }
    *interval = clipped;
    *normal = entered->normal;
}

/* The face, of about eight sampled ones, whose plane the ray enters last. nullptr where it enters none of them. */
static const HullFace *find_initial_face(const Hull *hull, const Ray *ray, double *fraction) {
    const HullFace *best_face = nullptr;
    Interval interval = FULL_INTERVAL;
    for (uint32_t i = 0; i < hull->face_count; i += hull->face_count / 8) {
        const HullFace *face = &hull->faces[i];
        best_face = clip_by_face(&interval, face, ray) ? face : best_face;
    }
    *fraction = interval.entry;
    return best_face;
}

static bool face_contains(const Hull *hull, const HullFace *face, Vec3 point) {
    bool contains = true;
    for (uint32_t i = 0, previous = face->count - 1; i < face->count; previous = i++) {
        Vec3 vertex = hull_get_face_vertex(hull, face, i),
             side = vec3_sub(vertex, hull_get_face_vertex(hull, face, previous));
        contains &= vec3_dot(vec3_cross(side, face->normal), vec3_sub(point, vertex)) <= 0;
    }
    return contains;
}

/* Moves to an adjacent face while that increases the entry fraction, as the simplex method does. False if rounding
 * makes the result unreliable. */
static bool hill_climb_faces(const Hull *hull, const Ray *ray, Interval *interval, Vec3 *normal) {
    Interval climbed = {0, interval->exit};
    const HullFace *face = nullptr, *next = find_initial_face(hull, ray, &climbed.entry);
    while (next != face && climbed.entry <= climbed.exit) {
        face = next;
        for (uint32_t i = face->first; i < face->first + face->count; i++) {
            const HullFace *other = &hull->faces[hull->adjacent_faces[i]];
            next = clip_by_face(&climbed, other, ray) ? other : next;
        }
    }
    if (climbed.entry <= climbed.exit && !(face && face_contains(hull, face, get_ray_point(ray, climbed.entry))))
        return false;
    *interval = climbed;
    *normal = face ? face->normal : vec3_zero();
    return true;
}

static bool cast_at_hull(const Hull *hull, const Ray *ray, double max_fraction, RayHit *hit) {
    if (hull->dimension < 2)
        return false;
    Interval interval = {0, max_fraction};
    if (hull->face_count <= MAX_SCANNED_FACE_COUNT || !hill_climb_faces(hull, ray, &interval, &hit->normal))
        clip_by_faces(hull, ray, &interval, &hit->normal);
    if (hull->dimension == 2)
        clip_by_boundary_edges(hull, ray, &interval, &hit->normal);
    return accept_entry(interval, max_fraction, hit);
}

/* The margins cover the rounding of the cross product, and a hull whose faces lie slightly outside its vertices. */
static bool may_hit_bounding_sphere(const Geometry *hull, const Ray *ray) {
    Vec3 offset = vec3_sub(ray->origin, aabb_center(hull->bounds));
    double radius = 1.01 * hull->hull_radius + 1e-12 * vec3_max_component(vec3_abs(offset));
    return vec3_length_squared(vec3_cross(offset, ray->translation)) <=
           radius * radius * vec3_length_squared(ray->translation);
}

static bool cast_at_plane(const GeometryDef *def, const Ray *ray, double max_fraction, RayHit *hit) {
    Interval interval = FULL_INTERVAL;
    clip_by_plane(&interval, vec3_dot(def->normal, ray->origin) - def->distance,
                  vec3_dot(def->normal, ray->translation));
    hit->normal = def->normal;
    return accept_entry(interval, max_fraction, hit);
}

bool cast_ray_at_solid(const Geometry *geometry, const Ray *ray, double max_fraction, RayHit *hit) {
    const GeometryDef *def = &geometry->def;
    switch (def->kind) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE:
        return cast_at_sphere(ray, 0, def->radius, max_fraction, hit);
    case GEOMETRY_BOX:
    case GEOMETRY_RECTANGLE:
        return cast_at_box(ray, def->half_extents, max_fraction, hit);
    case GEOMETRY_CAPSULE:
        return cast_at_capsule(ray, def->radius, def->half_height, max_fraction, hit);
    case GEOMETRY_CYLINDER:
        return cast_at_cylinder(ray, def->radius, def->half_height, max_fraction, hit);
    case GEOMETRY_CONE:
        return cast_at_cone(ray, def->radius, def->half_height, max_fraction, hit);
    case GEOMETRY_PLANE:
        return cast_at_plane(def, ray, max_fraction, hit);
    default:
        return may_hit_bounding_sphere(geometry, ray) && cast_at_hull(geometry->hull, ray, max_fraction, hit);
    }
}
