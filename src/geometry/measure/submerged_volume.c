/* The part of a geometry below a plane. All work is in the unscaled core frame. */
#include "base/array.h"
#include "base/math.h"
#include "geometry/measure/boundary.h"
#include "geometry/measure/measure.h"

/* The points where dot(normal, x) <= distance. `normal` is of unit length. */
typedef struct HalfSpace {
    Vec3 normal;
    double distance;
} HalfSpace;

static double get_height(const HalfSpace *fluid, Vec3 point) {
    return vec3_dot(fluid->normal, point) - fluid->distance;
}

static void add_volume(VolumeMoments *sum, double volume, Vec3 centroid) {
    sum->volume += volume;
    sum->moment = vec3_add_scaled(sum->moment, centroid, volume);
}

/* Triangles */

typedef struct TriangleClipper {
    HalfSpace fluid;
    bool is_solid;
    Vec3 apex;         /* on the surface, so that the cut face adds no volume */
    double total_area; /* of all triangles, unless is_solid */
    VolumeMoments sum; /* of tetrahedra if is_solid, else of triangles */
} TriangleClipper;

static double compute_triangle_area(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) / 2;
}

static inline void add_submerged_triangle(TriangleClipper *clipper, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 vertex_sum = vec3_add(vec3_add(a, b), c), apex = clipper->apex;
    if (clipper->is_solid)
        add_volume(&clipper->sum, vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3_sub(a, apex)) * (1.0 / 6),
                   vec3_scale(vec3_add(vertex_sum, apex), 0.25));
    else
        add_volume(&clipper->sum, compute_triangle_area(a, b, c), vec3_scale(vertex_sum, 1.0 / 3));
}

static void clip_triangle(void *context, Vec3 a, Vec3 b, Vec3 c) {
    TriangleClipper *clipper = context;
    if (!clipper->is_solid)
        clipper->total_area += compute_triangle_area(a, b, c);
    Vec3 vertices[3] = {a, b, c}, polygon[6];
    double heights[3] = {get_height(&clipper->fluid, a), get_height(&clipper->fluid, b),
                         get_height(&clipper->fluid, c)};
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if (heights[i] <= 0)
            polygon[count++] = vertices[i];
        if ((heights[i] <= 0) != (heights[next] <= 0))
            polygon[count++] = vec3_lerp(vertices[i], vertices[next], heights[i] / (heights[i] - heights[next]));
    }
    for (int i = 2; i < count; i++)
        add_submerged_triangle(clipper, polygon[0], polygon[i - 1], polygon[i]);
}

/* For a geometry without area, whose volume is spread evenly from `a` to `b`. */
static VolumeMoments clip_rod(const HalfSpace *fluid, Vec3 a, Vec3 b, double volume) {
    double height_a = get_height(fluid, a), height_b = get_height(fluid, b);
    double lower = min_double(height_a, height_b), upper = max_double(height_a, height_b);
    double fraction = upper <= 0 ? 1 : lower >= 0 ? 0 : lower / (lower - upper);
    VolumeMoments sum = {};
    add_volume(&sum, volume * fraction, vec3_lerp(a, b, height_a < height_b ? fraction / 2 : 1 - fraction / 2));
    return sum;
}

static VolumeMoments clip_triangles(const Shape *shape, const HalfSpace *fluid) {
    const Geometry *geometry = shape->geometry;
    TriangleClipper clipper = {
        .fluid = *fluid,
        .is_solid = !shape->planar && geometry->volume > 0,
        .apex = vec3_add_scaled(geometry->centroid, fluid->normal, -get_height(fluid, geometry->centroid))};
    geometry_visit_triangles(geometry, clip_triangle, &clipper);
    if (clipper.is_solid)
        return clipper.sum;
    if (clipper.total_area > 0) {
        double thickness = geometry->effective_volume / clipper.total_area;
        return (VolumeMoments){clipper.sum.volume * thickness, vec3_scale(clipper.sum.moment, thickness)};
    }
    const Hull *hull = geometry->hull;
    return clip_rod(fluid, hull ? hull->vertices[0] : geometry->bounds.lower,
                    hull ? hull->vertices[hull->vertex_count - 1] : geometry->bounds.upper, geometry->effective_volume);
}

/* Round kinds */

/* A measure, and its first moment along the axis on which it is clipped. */
typedef struct Section {
    double measure, moment;
} Section;

/* Each of these three keeps the part whose coordinate is at most `level`, which is in [-radius, radius]. */
static Section clip_interval(double radius, double level) {
    return (Section){radius + level, (level - radius) * (level + radius) / 2};
}

static Section clip_disc(double radius, double level) {
    double half_chord = sqrt((radius - level) * (radius + level));
    double angle = half_chord > 0 ? compute_atan2(half_chord, -level) : level > 0 ? PI : 0;
    return (Section){radius * radius * angle + level * half_chord, -2.0 / 3 * half_chord * half_chord * half_chord};
}

static Section clip_ball(double radius, double level) {
    double depth = radius + level, squared_radius = depth * (radius - level);
    return (Section){PI / 3 * depth * depth * (3 * radius - depth), -PI / 4 * squared_radius * squared_radius};
}

/* A capsule, cylinder or cone, which is integrated in slices along Y. */
typedef struct SliceIntegrator {
    const GeometryDef *def;
    bool is_planar;
    HalfSpace fluid;
    Vec3 radial_direction; /* of the fluid's normal, perpendicular to Y */
    double radial_length;
    VolumeMoments sum;
} SliceIntegrator;

static double get_slice_radius(const GeometryDef *def, double y) {
    if (def->kind == GEOMETRY_CONE)
        return max_double(def->radius * (def->half_height - y) / (2 * def->half_height), 0);
    double cap_offset = fabs(y) - def->half_height;
    return def->kind == GEOMETRY_CYLINDER || cap_offset <= 0
               ? def->radius
               : sqrt(max_double((def->radius - cap_offset) * (def->radius + cap_offset), 0));
}

static void add_slice(SliceIntegrator *integrator, double y, double thickness) {
    double radius = get_slice_radius(integrator->def, y), max_depth = radius * integrator->radial_length;
    double depth = integrator->fluid.distance - integrator->fluid.normal.y * y;
    if (depth <= -max_depth)
        return;
    double level = depth >= max_depth ? radius : clamp(depth / integrator->radial_length, -radius, radius);
    Section section = integrator->is_planar ? clip_interval(radius, level) : clip_disc(radius, level);
    VolumeMoments *sum = &integrator->sum;
    add_volume(sum, section.measure * thickness, vec3(0, y, 0));
    sum->moment = vec3_add_scaled(sum->moment, integrator->radial_direction, section.moment * thickness);
}

/* Gauss-Legendre quadrature of 12 points. The substitution y = (3 t - t^3) / 2 removes the square-root singularities
 * at the ends of the interval, and leaves the rule exact where the slices are not cut. */
static void integrate_interval(SliceIntegrator *integrator, double lower, double upper) {
    static const struct {
        double node, weight;
    } RULE[] = {{0.9815606342467192, 0.047175336386511835}, {0.9041172563704748, 0.10693932599531818},
                {0.7699026741943047, 0.16007832854334633},  {0.5873179542866175, 0.20316742672306584},
                {0.3678314989981802, 0.23349253653835478},  {0.12523340851146894, 0.24914704581340288}};
    double middle = (lower + upper) / 2, half_length = (upper - lower) / 2;
    for (size_t i = 0; half_length > 0 && i < COUNT_OF(RULE); i++) {
        double t = RULE[i].node, offset = half_length * t * (3 - t * t) / 2;
        double thickness = half_length * RULE[i].weight * 1.5 * (1 - t * t);
        add_slice(integrator, middle - offset, thickness);
        add_slice(integrator, middle + offset, thickness);
    }
}

/* `first` and `second` are the heights at which the surface is tangent to a slice. Either may be out of range. */
static void integrate_part(SliceIntegrator *integrator, double lower, double upper, double first, double second) {
    double cut_lower = clamp(min_double(first, second), lower, upper);
    double cut_upper = clamp(max_double(first, second), lower, upper);
    integrate_interval(integrator, lower, cut_lower);
    integrate_interval(integrator, cut_lower, cut_upper);
    integrate_interval(integrator, cut_upper, upper);
}

/* The radius is linear in y between -half_height and half_height. */
static void integrate_straight_part(SliceIntegrator *integrator) {
    double half_height = integrator->def->half_height, radius = get_slice_radius(integrator->def, 0), tangents[2];
    double slope = integrator->def->kind == GEOMETRY_CONE ? -radius / half_height : 0;
    for (int i = 0; i < 2; i++) {
        double radial = i ? integrator->radial_length : -integrator->radial_length;
        double rate = integrator->fluid.normal.y + radial * slope;
        tangents[i] = rate == 0 ? half_height : (integrator->fluid.distance - radial * radius) / rate;
    }
    integrate_part(integrator, -half_height, half_height, tangents[0], tangents[1]);
}

/* `sign` is 1 for the upper cap of a capsule and -1 for the lower. */
static void integrate_cap(SliceIntegrator *integrator, double sign) {
    double radius = integrator->def->radius, center = sign * integrator->def->half_height;
    double level = clamp(-get_height(&integrator->fluid, vec3(0, center, 0)), -radius, radius);
    double middle = center + level * integrator->fluid.normal.y;
    double spread = integrator->radial_length * sqrt((radius - level) * (radius + level));
    double lower = sign > 0 ? center : center - radius;
    integrate_part(integrator, lower, lower + radius, middle - spread, middle + spread);
}

static VolumeMoments integrate_slices(const Shape *shape, const HalfSpace *fluid) {
    Vec3 radial = vec3(fluid->normal.x, 0, fluid->normal.z);
    SliceIntegrator integrator = {.def = &shape->geometry->def,
                                  .is_planar = shape->planar,
                                  .fluid = *fluid,
                                  .radial_direction = vec3_normalize_or(radial, vec3(1, 0, 0)),
                                  .radial_length = vec3_length(radial)};
    integrate_straight_part(&integrator);
    if (shape_get_kind(shape) == GEOMETRY_CAPSULE) {
        integrate_cap(&integrator, -1);
        integrate_cap(&integrator, 1);
    }
    return integrator.sum;
}

static VolumeMoments clip_geometry(const Shape *shape, const HalfSpace *fluid) {
    double radius = shape->geometry->def.radius;
    switch (shape_get_kind(shape)) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE: {
        Section section = (shape->planar ? clip_disc : clip_ball)(radius, clamp(fluid->distance, -radius, radius));
        return (VolumeMoments){section.measure, vec3_scale(fluid->normal, section.moment)};
    }
    case GEOMETRY_CAPSULE:
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        return integrate_slices(shape, fluid);
    default:
        return clip_triangles(shape, fluid);
    }
}

VolumeMoments shape_compute_submerged_volume(const Shape *shape, Vec3 normal, double distance) {
    const Geometry *geometry = shape->geometry;
    Vec3 local_normal = vec3_mul(quat_unrotate(shape->transform.q, normal), shape->scale);
    double inverse_length = 1 / vec3_length(local_normal);
    HalfSpace fluid = {vec3_scale(local_normal, inverse_length),
                       (distance - vec3_dot(normal, shape->transform.p)) * inverse_length};
    double center_height = get_height(&fluid, aabb_center(geometry->bounds));
    double extent = vec3_dot(vec3_abs(fluid.normal), aabb_half_extents(geometry->bounds));
    if (geometry->effective_volume == 0 || center_height >= extent)
        return (VolumeMoments){};
    if (center_height <= -extent) {
        MassProperties whole = shape_compute_mass(shape, 1);
        return (VolumeMoments){whole.mass, vec3_scale(whole.center, whole.mass)};
    }
    VolumeMoments local = clip_geometry(shape, &fluid);
    if (!(local.volume > 0))
        return (VolumeMoments){};
    double volume = local.volume * shape->scale.x * shape->scale.y * (shape->planar ? 1 : shape->scale.z);
    /* Rounding can put the centroid of a sliver anywhere. */
    Vec3 centroid = vec3_div(local.moment, vec3_splat(local.volume));
    centroid = vec3_min(vec3_max(centroid, geometry->bounds.lower), geometry->bounds.upper);
    centroid = transform_point(shape->transform, vec3_mul(centroid, shape->scale));
    return (VolumeMoments){volume, vec3_scale(centroid, volume)};
}
