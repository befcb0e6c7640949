/* A cylinder against a cylinder or a capsule. GJK converges only linearly on curved
 * shapes, so this maximizes the separation over the normal by Newton's method, from the cached normal. The separation
 * has a crease where the normal is perpendicular to an axis. Each step therefore solves a quadratic program for the
 * coordinates of the two witness points along the axes, which covers side against side, rim against side, and rim
 * against rim alike. */
#include "collision/manifold/contact_query.h"
#include "collision/manifold/convex_contact.h"

constexpr int MAX_ITERATIONS = 8;

/* In radians: the longest step, and one after which the error of the normal is negligible. */
constexpr double MAX_STEP = 0.4;
constexpr double FINAL_STEP = 2e-3;

/* Sines between the normal and an axis. Below the first the cap is tested. Below the second the curvature of the
 * separation is too high for Newton's method. */
constexpr double NEAR_CAP_SINE = 0.3;
constexpr double MIN_SINE = 0.004;

/* Lines and caps that are parallel to within this sine may touch at more than one point. */
constexpr double FLAT_SINE = 0.1;

/* The core of a capsule has radius 0. */
typedef struct Cylinder {
    Vec3 axis;
    double radius, half_height;

    /* Of the current normal. */
    double cosine, sine;
    Vec3 radial; /* its unit component perpendicular to `axis` */
} Cylinder;

static inline Cylinder make_cylinder(const Shape *shape) {
    const GeometryDef *def = &shape->geometry->def;
    return (Cylinder){.axis = mat3_from_quat(shape->transform.q).y,
                      .radius = def->kind == GEOMETRY_CYLINDER ? def->radius * shape->scale.x : 0,
                      .half_height = def->half_height * shape->scale.y};
}

/* Along the current normal. */
static inline double get_extent(const Cylinder *cylinder) {
    return cylinder->half_height * fabs(cylinder->cosine) + cylinder->radius * cylinder->sine;
}

static inline void set_normal(Cylinder *cylinder, Vec3 normal) {
    cylinder->cosine = vec3_dot(normal, cylinder->axis);
    Vec3 radial = vec3_add_scaled(normal, cylinder->axis, -cylinder->cosine);
    cylinder->sine = vec3_length(radial) + 1e-100;
    cylinder->radial = vec3_scale(radial, 1 / cylinder->sine);
}

/* The closest points. `offset` leads from the position of a to that of b. */
typedef struct CylinderPair {
    Cylinder a, b;
    Vec3 offset, normal;
    double separation;
    Vec3 on_a;
} CylinderPair;

/* Along the current normal: a lower bound of the distance between the cores. */
static inline double get_separation(const CylinderPair *pair) {
    return vec3_dot(pair->normal, pair->offset) - get_extent(&pair->a) - get_extent(&pair->b);
}

/* The line of one shape's side that faces the other, relative to the position of a. */
typedef struct SideLine {
    Vec3 center, axis;
    double ends[2]; /* along `axis` */
} SideLine;

static inline SideLine get_side_line(const CylinderPair *pair, bool is_of_a) {
    const Cylinder *cylinder = is_of_a ? &pair->a : &pair->b;
    Vec3 radial = vec3_scale(cylinder->radial, cylinder->radius);
    return (SideLine){is_of_a ? radial : vec3_sub(pair->offset, radial),
                      cylinder->axis,
                      {-cylinder->half_height, cylinder->half_height}};
}

static inline Vec3 get_line_end(const SideLine *line, int index) {
    return vec3_add_scaled(line->center, line->axis, line->ends[index]);
}

/* Shortens `line` to the part that projects onto the cap of `capped`, which is at `position`. False if none is left. */
static inline bool clip_line_to_cap(SideLine *line, const Cylinder *capped, Vec3 position) {
    Vec3 center = vec3_reject(vec3_sub(line->center, position), capped->axis),
         axis = vec3_reject(line->axis, capped->axis);
    double squared = vec3_length_squared(axis) + 1e-100, middle = -vec3_dot(center, axis) / squared;
    double remaining = capped->radius * capped->radius - vec3_length_squared(vec3_add_scaled(center, axis, middle));
    double half_length = sqrt(max_double(remaining, 0) / squared);
    line->ends[0] = max_double(line->ends[0], middle - half_length);
    line->ends[1] = min_double(line->ends[1], middle + half_length);
    return remaining > 0 && line->ends[0] <= line->ends[1];
}

/* Tests the cap of a, or of b, that faces the other shape. True, with the result set, if the support point of the other
 * shape projects onto that cap, or if its side lies flat on it. */
static inline bool test_cap(CylinderPair *pair, bool is_cap_of_a) {
    CylinderPair trial = *pair;
    const Cylinder *capped = is_cap_of_a ? &trial.a : &trial.b, *other = is_cap_of_a ? &trial.b : &trial.a;
    if (capped->sine >= NEAR_CAP_SINE || capped->radius == 0)
        return false;
    Vec3 normal = trial.normal = vec3_scale(capped->axis, copysign(1, capped->cosine));
    set_normal(&trial.a, normal);
    set_normal(&trial.b, normal);
    SideLine line = get_side_line(&trial, !is_cap_of_a);
    if (!clip_line_to_cap(&line, capped, is_cap_of_a ? vec3_zero() : trial.offset))
        return false;
    int nearest = (other->cosine > 0) != is_cap_of_a;
    if (line.ends[nearest] != (2 * nearest - 1) * other->half_height && fabs(other->cosine) > 2 * MIN_SINE)
        return false;
    Vec3 point = get_line_end(&line, nearest);
    trial.separation = vec3_dot(normal, is_cap_of_a ? point : vec3_sub(trial.offset, point)) - capped->half_height;
    trial.on_a = is_cap_of_a ? vec3_add_scaled(point, normal, -trial.separation) : point;
    *pair = trial;
    return true;
}

/* A vector in the tangent plane of the normal: along the tangent of the rim of a, and across it. */
typedef struct Vec2 {
    double x, y;
} Vec2;

static inline double dot2(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

/* Returns the change of the normal. `axial_a` gets the coordinate of the witness point of a along its axis. */
static inline Vec3 compute_newton_step(const CylinderPair *pair, double *axial_a) {
    const Cylinder *a = &pair->a, *b = &pair->b;
    Vec3 along = vec3_cross(a->axis, a->radial), across = vec3_cross(pair->normal, along);
    Vec3 tangent = vec3_cross(b->axis, b->radial);
    Vec3 between = vec3_add_scaled(vec3_add_scaled(pair->offset, a->radial, -a->radius), b->radial, -b->radius);
    Vec2 gradient = {vec3_dot(between, along), vec3_dot(between, across)};
    Vec2 tangent_b = {vec3_dot(tangent, along), vec3_dot(tangent, across)};
    /* `axis_a` is negated, as the witness point of a enters the difference with a minus sign. */
    Vec2 axis_a = {0, -vec3_dot(a->axis, across)}, axis_b = {vec3_dot(b->axis, along), vec3_dot(b->axis, across)};

    /* The negated Hessian, kept positive definite, and its inverse applied to both axes and to the gradient. */
    double diagonal = max_double(pair->separation, 1e-3 * a->radius), curvature_b = b->radius / b->sine;
    double xx = diagonal + a->radius / a->sine + curvature_b * tangent_b.x * tangent_b.x;
    double xy = curvature_b * tangent_b.x * tangent_b.y, yy = diagonal + curvature_b * tangent_b.y * tangent_b.y;
    double inverse = 1 / (xx * yy - xy * xy);
    Vec2 step_a = {-xy * axis_a.y * inverse, xx * axis_a.y * inverse};
    Vec2 step_b = {(yy * axis_b.x - xy * axis_b.y) * inverse, (xx * axis_b.y - xy * axis_b.x) * inverse};
    Vec2 step = {(yy * gradient.x - xy * gradient.y) * inverse, (xx * gradient.y - xy * gradient.x) * inverse};

    /* The program has the form of the distance between two segments, and is solved in the same way. */
    double aa = dot2(axis_a, step_a), ab = dot2(axis_a, step_b), bb = dot2(axis_b, step_b) + 1e-100;
    double linear_a = dot2(axis_a, step) - a->cosine, linear_b = dot2(axis_b, step) + b->cosine;
    double s = clamp((ab * linear_b - bb * linear_a) / (max_double(aa * bb - ab * ab, 0) + 1e-200), -a->half_height,
                     a->half_height);
    double t = clamp(-(linear_b + ab * s) / bb, -b->half_height, b->half_height);
    s = clamp(-(linear_a + ab * t) / aa, -a->half_height, a->half_height);
    *axial_a = s;
    return vec3_add_scaled(vec3_scale(along, step.x + s * step_a.x + t * step_b.x), across,
                           step.y + s * step_a.y + t * step_b.y);
}

/* False if the iteration fails. It stops early, with only `normal` and `separation` set, beyond `limit`. */
static inline bool find_closest_points(CylinderPair *pair, double limit) {
    double axial_a = 0, step_length = HUGE_VAL;
    for (int i = 0; i <= MAX_ITERATIONS; i++) {
        set_normal(&pair->a, pair->normal);
        set_normal(&pair->b, pair->normal);
        pair->separation = get_separation(pair);
        if (pair->separation > limit)
            return true;
        double min_sine = pair->b.radius > 0 ? min_double(pair->a.sine, pair->b.sine) : pair->a.sine;
        if (step_length <= FINAL_STEP * min_sine) {
            pair->on_a = vec3_add_scaled(vec3_scale(pair->a.radial, pair->a.radius), pair->a.axis, axial_a);
            return true;
        }
        if (min_sine < NEAR_CAP_SINE && (i == 0 || min_sine < FLAT_SINE) &&
            (test_cap(pair, true) || test_cap(pair, false)))
            return true;
        if (min_sine < MIN_SINE)
            return false;
        Vec3 step = compute_newton_step(pair, &axial_a);
        step_length = vec3_length(step);
        double max_step = min_double(MAX_STEP, min_sine);
        pair->normal = vec3_normalize_or(
            vec3_add_scaled(pair->normal, step, max_step / max_double(step_length, max_step)), pair->normal);
    }
    return false;
}

/* The points at the ends of a line of contact. */
typedef struct LineContact {
    Vec3 on_a[2];
    double separations[2];
} LineContact;

/* For a side that lies nearly flat on a cap. */
static bool clip_side_to_cap(const CylinderPair *pair, bool is_cap_of_a, LineContact *contact) {
    const Cylinder *capped = is_cap_of_a ? &pair->a : &pair->b;
    SideLine line = get_side_line(pair, !is_cap_of_a);
    if (!clip_line_to_cap(&line, capped, is_cap_of_a ? vec3_zero() : pair->offset))
        return false;
    for (int i = 0; i < 2; i++) {
        Vec3 point = get_line_end(&line, i);
        double axial = vec3_dot(capped->axis, is_cap_of_a ? point : vec3_sub(pair->offset, point));
        contact->separations[i] = (axial - copysign(capped->half_height, capped->cosine)) / capped->cosine;
        contact->on_a[i] = is_cap_of_a ? vec3_add_scaled(point, pair->normal, -contact->separations[i]) : point;
    }
    return true;
}

/* For sides that are nearly parallel. */
static bool clip_side_to_side(const CylinderPair *pair, LineContact *contact) {
    const Cylinder *a = &pair->a, *b = &pair->b;
    double center = vec3_dot(pair->offset, a->axis), extent = b->half_height * fabs(vec3_dot(a->axis, b->axis));
    double ends[2] = {max_double(center - extent, -a->half_height), min_double(center + extent, a->half_height)};
    for (int i = 0; i < 2; i++) {
        Vec3 on_axis = vec3_scale(a->axis, ends[i]);
        double distance = vec3_length(vec3_reject(vec3_sub(pair->offset, on_axis), b->axis));
        contact->separations[i] = distance - a->radius - b->radius;
        contact->on_a[i] = vec3_add_scaled(on_axis, a->radial, a->radius);
    }
    return ends[0] < ends[1];
}

/* Writes the closest point and, where a side lies nearly flat on the other shape, the ends of that line. `rounding` is
 * the radius of b around its core. */
static inline int build_cylinder_manifold(const ContactQuery *query, const CylinderPair *pair, double rounding) {
    const Cylinder *a = &pair->a, *b = &pair->b;
    bool has_cap_a = a->sine < 2 * FLAT_SINE, has_cap_b = b->sine < 2 * FLAT_SINE && b->radius > 0;
    bool has_line_a = fabs(a->cosine) < FLAT_SINE, has_line_b = fabs(b->cosine) < FLAT_SINE;
    if (has_cap_a && has_cap_b)
        return NEEDS_GENERAL_ROUTINE;
    LineContact line;
    bool has_line = false;
    if (has_line_a && has_line_b)
        has_line =
            vec3_length_squared(vec3_cross(a->axis, b->axis)) < FLAT_SINE * FLAT_SINE && clip_side_to_side(pair, &line);
    else if ((has_cap_a && has_line_b) || (has_cap_b && has_line_a))
        has_line = clip_side_to_cap(pair, has_cap_a, &line);
    int count = 0;
    double min_separation = HUGE_VAL;
    for (int i = 0; i < 2 && has_line; i++) {
        double separation = max_double(line.separations[i], pair->separation);
        query_set_point(query, count, vec3_add(query->a->transform.p, line.on_a[i]), pair->normal,
                        separation - rounding);
        count += separation - rounding <= query->margin;
        min_separation = min_double(min_separation, separation);
    }
    if (count == 0 ||
        min_separation > pair->separation + CONTACT_TOLERANCE * min_double(a->radius, b->radius + rounding))
        query_set_point(query, count++, vec3_add(query->a->transform.p, pair->on_a), pair->normal,
                        pair->separation - rounding);
    return count;
}

int collide_cylinders(ContactQuery *query) {
    CylinderPair pair = {.a = make_cylinder(query->a),
                         .b = make_cylinder(query->b),
                         .offset = vec3_sub(query->b->transform.p, query->a->transform.p)};
    double radius_b = query->b->geometry->def.radius * query->b->scale.x, rounding = radius_b - pair.b.radius;
    double size_a = max_double(pair.a.radius, pair.a.half_height), size_b = max_double(radius_b, pair.b.half_height);
    if (pair.a.radius >= LARGE_RADIUS_RATIO * size_b || radius_b >= LARGE_RADIUS_RATIO * size_a ||
        query->cache->convex.face != FACE_OF_NEITHER)
        return NEEDS_GENERAL_ROUTINE;
    Mat3 identity = mat3_diagonal(vec3_splat(1));
    pair.normal = query_get_axis(query, &identity, pair.offset);
    if (!find_closest_points(&pair, query->margin + rounding))
        return NEEDS_GENERAL_ROUTINE;
    double distance = pair.separation - rounding;
    double thickness = min_double(pair.a.radius, pair.a.half_height) +
                       (rounding > 0 ? rounding : min_double(radius_b, pair.b.half_height));
    if (!(pair.separation >= -compute_shallow_depth(thickness, query->margin)))
        return NEEDS_GENERAL_ROUTINE;
    query_set_axis(query, pair.normal);
    if (distance > query->margin) {
        *query->clearance = max_double(get_separation(&pair) - rounding, 0);
        return 0;
    }
    return build_cylinder_manifold(query, &pair, rounding);
}
