/* Spheres and capsules against each other, boxes and hulls. These routines need the cores to be separated. */
#include "collision/distance/closest.h"
#include "collision/distance/polytope_gjk.h"
#include "collision/manifold/contact_query.h"
#include "collision/manifold/convex_contact.h"
#include "collision/manifold/quad_clip.h"

/* A capsule lies along an edge or another capsule if the sine of the angle between them is below this. */
constexpr double PARALLEL_SINE = 0.05;

typedef struct Capsule {
    Vec3 center, half_axis;
    double radius, half_height;
} Capsule;

static inline double get_radius(const Shape *shape) {
    return shape->geometry->def.radius * shape->scale.x;
}

static inline Capsule make_capsule(const Shape *shape, Vec3 origin) {
    double half_height = shape->geometry->def.half_height * shape->scale.y;
    return (Capsule){vec3_sub(shape->transform.p, origin),
                     vec3_scale(mat3_from_quat(shape->transform.q).y, half_height), get_radius(shape), half_height};
}

/* The capsule b in the frame of a, whose axes are `axes`. */
static inline Capsule make_local_capsule(const ContactQuery *query, const Mat3 *axes) {
    Capsule capsule = make_capsule(query->b, query->a->transform.p);
    capsule.center = mat3_apply_transposed(*axes, capsule.center);
    capsule.half_axis = mat3_apply_transposed(*axes, capsule.half_axis);
    return capsule;
}

/* The parameter, from -1 to 1, of the point of the capsule's axis that is closest to `point`. */
static inline double project_on_axis(const Capsule *capsule, Vec3 point) {
    double squared = capsule->half_height * capsule->half_height + 1e-200;
    return clamp(vec3_dot(vec3_sub(point, capsule->center), capsule->half_axis) / squared, -1, 1);
}

static inline Vec3 get_axis_point(const Capsule *capsule, double parameter) {
    return vec3_add_scaled(capsule->center, capsule->half_axis, parameter);
}

/* The manifold of one point. `on_a` is the closest point of the core of a, relative to the position of a, and `delta`
 * leads from it to the core of b. `size` scales the distance below which the cores define no normal. */
[[gnu::always_inline]] static inline int collide_closest_points(const ContactQuery *query, Vec3 on_a, Vec3 delta,
                                                                double radius_a, double radius_b, double size) {
    double length = vec3_length(delta), distance = length - radius_a - radius_b;
    if (!(length > 1e-7 * size + 1e-20))
        return NEEDS_GENERAL_ROUTINE;
    Vec3 normal = vec3_scale(delta, 1 / length);
    query_set_point(query, 0, vec3_add(query->a->transform.p, vec3_add_scaled(on_a, normal, radius_a)), normal,
                    distance);
    *query->clearance = max_double(distance, 0);
    return distance <= query->margin;
}

int collide_spheres(ContactQuery *query) {
    return collide_closest_points(query, vec3_zero(), vec3_sub(query->b->transform.p, query->a->transform.p),
                                  get_radius(query->a), get_radius(query->b), 0);
}

int collide_capsule_sphere(ContactQuery *query) {
    Capsule capsule = make_capsule(query->a, query->a->transform.p);
    double radius = get_radius(query->b), size = capsule.half_height + capsule.radius;
    if (radius >= LARGE_RADIUS_RATIO * size)
        return NEEDS_GENERAL_ROUTINE;
    Vec3 center = vec3_sub(query->b->transform.p, query->a->transform.p);
    Vec3 on_a = get_axis_point(&capsule, project_on_axis(&capsule, center));
    return collide_closest_points(query, on_a, vec3_sub(center, on_a), capsule.radius, radius, size);
}

int collide_capsules(ContactQuery *query) {
    Capsule a = make_capsule(query->a, query->a->transform.p), b = make_capsule(query->b, query->a->transform.p);
    double size_a = a.half_height + a.radius, size_b = b.half_height + b.radius;
    Vec3 across = vec3_cross(a.half_axis, b.half_axis);
    double squared = vec3_length_squared(across), min_length = PARALLEL_SINE * a.half_height * b.half_height;
    if (squared <= min_length * min_length ||
        max_double(a.radius, b.radius) >= LARGE_RADIUS_RATIO * min_double(size_a, size_b))
        return NEEDS_GENERAL_ROUTINE;
    double parameter = clamp(vec3_dot(vec3_cross(b.center, b.half_axis), across) / squared, -1, 1);
    Vec3 on_b = get_axis_point(&b, project_on_axis(&b, get_axis_point(&a, parameter)));
    Vec3 on_a = get_axis_point(&a, project_on_axis(&a, on_b));
    return collide_closest_points(query, on_a, vec3_sub(on_b, on_a), a.radius, b.radius, size_a + size_b);
}

static inline Vec3 clamp_to_box(Vec3 point, Vec3 half_extents) {
    return vec3_max(vec3_min(point, half_extents), vec3_neg(half_extents));
}

int collide_box_sphere(ContactQuery *query) {
    Vec3 half_extents = vec3_mul(query->a->geometry->def.half_extents, query->a->scale);
    double radius = get_radius(query->b);
    if (radius >= LARGE_RADIUS_RATIO * vec3_max_component(half_extents))
        return NEEDS_GENERAL_ROUTINE;
    Mat3 axes = mat3_from_quat(query->a->transform.q);
    Vec3 offset = vec3_sub(query->b->transform.p, query->a->transform.p), center = mat3_apply_transposed(axes, offset);
    Vec3 delta = mat3_apply(axes, vec3_sub(center, clamp_to_box(center, half_extents)));
    return collide_closest_points(query, vec3_sub(offset, delta), delta, 0, radius, 0);
}

/* Runs GJK between the hull a and the core of b, which has this `radius`, and caches the axis. Returns 1 if they are
 * within the margin, 0 if not, or NEEDS_GENERAL_ROUTINE. `world_normal` gets witness->normal in the common frame. */
[[gnu::always_inline]] static inline int find_closest_on_hull(const ContactQuery *query, const Mat3 *axes,
                                                              PolytopePair *pair, CoreKind kind_b, double radius,
                                                              PolytopeWitness *witness, Vec3 *world_normal) {
    if (radius >= LARGE_RADIUS_RATIO * pair->a.size)
        return NEEDS_GENERAL_ROUTINE;
    SimplexCache *simplex = &query->cache->convex.simplex;
    pair->limit = query->margin + radius;
    pair->shallow_depth = 0;
    simplex_cache_validate(simplex, pair, kind_b);
    witness->normal = query_get_axis(query, axes, pair->translation);
    GjkResult result = polytope_find_closest(pair, kind_b, simplex, witness);
    if (result == GJK_OVERLAP)
        return NEEDS_GENERAL_ROUTINE;
    *world_normal = mat3_apply(*axes, witness->normal);
    query_set_axis(query, *world_normal);
    *query->clearance = max_double(witness->distance - radius - 1e-5 * pair->a.size, 0);
    return result == GJK_SEPARATED;
}

int collide_hull_sphere(ContactQuery *query) {
    if (!query->a->geometry->hull->fans)
        return NEEDS_GENERAL_ROUTINE;
    Mat3 axes = mat3_from_quat(query->a->transform.q);
    PolytopePair pair;
    pair.a = make_polytope(query->a);
    pair.translation = mat3_apply_transposed(axes, vec3_sub(query->b->transform.p, query->a->transform.p));
    double radius = get_radius(query->b);
    PolytopeWitness witness;
    Vec3 normal;
    int count = find_closest_on_hull(query, &axes, &pair, CORE_POINT, radius, &witness, &normal);
    if (count == 1)
        query_set_point(query, 0, vec3_add_scaled(query->b->transform.p, normal, -witness.distance), normal,
                        witness.distance - radius);
    return count;
}

/* The closest points of a polytope and a capsule's axis, in the frame of the polytope. */
typedef struct CapsuleContact {
    Polytope polytope;
    Capsule capsule;
    Mat3 axes;
    Vec3 normal, world_normal;
    Vec3 on_axis;
    double distance; /* between the cores */
    uint32_t face;   /* contains the closest point of the polytope */
} CapsuleContact;

static inline void set_capsule_point(const ContactQuery *query, const CapsuleContact *contact, int index, Vec3 on_axis,
                                     double distance) {
    Vec3 on_a = mat3_apply(contact->axes, vec3_add_scaled(on_axis, contact->normal, -distance));
    query_set_point(query, index, vec3_add(query->a->transform.p, on_a), contact->world_normal,
                    distance - contact->capsule.radius);
}

/* Clips the capsule's axis to the face, and writes the ends that are within the margin and the closest point. */
static int clip_capsule_to_face(const ContactQuery *query, const CapsuleContact *contact, Plane plane, double cosine) {
    const Capsule *capsule = &contact->capsule;
    const Polytope *polytope = &contact->polytope;
    if (polytope->hull->faces[contact->face].count > 4)
        return NEEDS_GENERAL_ROUTINE;
    SidePlanes sides = make_side_planes(polytope_get_quad(polytope, contact->face), vec3x4_splat(contact->normal),
                                        (float)(5e-7 * polytope->size));
    Vec3x4 center = vec3x4_splat(vec3_sub(capsule->center, polytope_get_center(polytope)));
    Float4 remaining = sides.offsets - vec3x4_dot(sides.normals, center);
    Float4 rates = vec3x4_dot(sides.normals, vec3x4_splat(capsule->half_axis)), limits = remaining / float4_abs(rates);
    Float4 minus_one = float4_splat(-1);
    double ends[2] = {float4_reduce_max(float4_max(float4_select(rates <= 0, -limits, minus_one), minus_one))[0],
                      -float4_reduce_max(float4_max(float4_select(rates >= 0, -limits, minus_one), minus_one))[0]};
    double tolerance = CONTACT_TOLERANCE * min_double(polytope->size, capsule->half_height + capsule->radius);
    double min_distance = HUGE_VAL;
    int count = 0;
    for (int i = 0; i < 2 && (ends[1] - ends[0]) * capsule->half_height > tolerance; i++) {
        Vec3 point = get_axis_point(capsule, ends[i]);
        double distance = max_double((vec3_dot(plane.normal, point) - plane.distance) / cosine, contact->distance);
        set_capsule_point(query, contact, count, point, distance);
        count += distance - capsule->radius <= query->margin;
        min_distance = min_double(min_distance, distance);
    }
    if (count == 0 || min_distance > contact->distance + tolerance)
        set_capsule_point(query, contact, count++, contact->on_axis, contact->distance);
    return count;
}

/* One point, unless the capsule is nearly parallel to the face: then a rotation could bring a second into contact. */
[[gnu::always_inline]] static inline int build_capsule_manifold(const ContactQuery *query,
                                                                const CapsuleContact *contact) {
    const Capsule *capsule = &contact->capsule;
    Plane plane = polytope_get_plane(&contact->polytope, contact->face);
    double cosine = vec3_dot(plane.normal, contact->normal);
    double rise =
        fabs(vec3_dot(plane.normal, capsule->half_axis)) * min_double(capsule->half_height, contact->polytope.size);
    double max_rise = (query->margin + capsule->radius - contact->distance) * capsule->half_height;
    if (rise < max_rise && cosine > MIN_REFERENCE_COSINE)
        return clip_capsule_to_face(query, contact, plane, cosine);
    set_capsule_point(query, contact, 0, contact->on_axis, contact->distance);
    return 1;
}

/* Whether the capsule lies along `edge` of the polytope, where clipping to a face is ill-conditioned. */
static inline bool is_along_edge(const Capsule *capsule, Vec3 edge) {
    double min_length = PARALLEL_SINE * capsule->half_height;
    return vec3_length_squared(vec3_cross(capsule->half_axis, edge)) <
           min_length * min_length * vec3_length_squared(edge);
}

/* Two points where the capsule lies along the edge from `start` to `end`: the ends of their overlap. */
static int clip_capsule_to_edge(const ContactQuery *query, const CapsuleContact *contact, Vec3 start, Vec3 end) {
    const Capsule *capsule = &contact->capsule;
    double tolerance = CONTACT_TOLERANCE * capsule->half_height, min_distance = HUGE_VAL;
    double ends[2] = {project_on_axis(capsule, start), project_on_axis(capsule, end)};
    int count = 0;
    for (int i = 0; i < 2 && fabs(ends[1] - ends[0]) > CONTACT_TOLERANCE; i++) {
        Vec3 point = get_axis_point(capsule, ends[i]);
        double distance = vec3_length(vec3_sub(point, find_closest_on_segment(start, end, point)));
        set_capsule_point(query, contact, count, point, distance);
        count += distance - capsule->radius <= query->margin;
        min_distance = min_double(min_distance, distance);
    }
    if (count == 0 || min_distance > contact->distance + tolerance)
        set_capsule_point(query, contact, count++, contact->on_axis, contact->distance);
    return count;
}

int collide_hull_capsule(ContactQuery *query) {
    if (!query->a->geometry->hull->fans)
        return NEEDS_GENERAL_ROUTINE;
    CapsuleContact contact;
    contact.axes = mat3_from_quat(query->a->transform.q);
    contact.capsule = make_local_capsule(query, &contact.axes);
    PolytopePair pair;
    pair.a = contact.polytope = make_polytope(query->a);
    pair.translation = contact.capsule.center;
    pair.rotation.y = contact.capsule.half_axis;
    PolytopeWitness witness;
    int count = find_closest_on_hull(query, &contact.axes, &pair, CORE_SEGMENT, contact.capsule.radius, &witness,
                                     &contact.world_normal);
    if (count != 1)
        return count;
    const uint32_t *ids = query->cache->convex.simplex.ids;
    uint32_t first = get_vertex_of_a(ids[0]), second = get_vertex_of_a(ids[1]), third = get_vertex_of_a(ids[2]);
    contact.normal = witness.normal;
    contact.distance = witness.distance;
    contact.on_axis = vec3_add(pair_get_vertex_of_b(&pair, CORE_SEGMENT, get_vertex_of_b(ids[0])), witness.offset_b);
    Vec3 start = polytope_get_vertex(&pair.a, first),
         end = polytope_get_vertex(&pair.a, second != first ? second : third);
    if (is_along_edge(&contact.capsule, vec3_sub(end, start)) && (first == second || second == third || third == first))
        return clip_capsule_to_edge(query, &contact, start, end);
    contact.face = polytope_select_face_at(&pair.a, first, witness.offset_a, witness.normal);
    return build_capsule_manifold(query, &contact);
}

/* The derivative of half the squared distance between the box and the axis point, at four parameters. */
static inline Float4 evaluate_box_derivative(Vec3x4 lower, Vec3x4 upper, Vec3x4 half_axis, Float4 parameters) {
    Vec3x4 points = vec3x4_scale(half_axis, parameters);
    Vec3x4 closest = {float4_max(float4_min(points.x, upper.x), lower.x),
                      float4_max(float4_min(points.y, upper.y), lower.y),
                      float4_max(float4_min(points.z, upper.z), lower.z)};
    return vec3x4_dot(vec3x4_sub(points, closest), half_axis);
}

/* The parameter of the point of the capsule's axis that is closest to the box. The derivative of the squared distance
 * is monotonic, and linear between the six parameters at which the axis crosses a face plane. This evaluates it at
 * those and at both ends, and interpolates its root. */
static inline double find_closest_to_box(const Capsule *capsule, Vec3 half_extents) {
    Vec3 lower = vec3_sub(vec3_neg(half_extents), capsule->center), upper = vec3_sub(half_extents, capsule->center);
    Float4 one = float4_splat(1), direction = float4_from_vec3(capsule->half_axis);
    Float4 first = float4_min(float4_max(float4_from_vec3(lower) / direction, -one), one);  /* lane 3 is 0 / 0: -1 */
    Float4 second = float4_max(float4_min(float4_from_vec3(upper) / direction, one), -one); /* and here 1 */
    Vec3x4 lowers = vec3x4_splat(lower), uppers = vec3x4_splat(upper), half_axis = vec3x4_splat(capsule->half_axis);
    Float4 at_first = evaluate_box_derivative(lowers, uppers, half_axis, first);
    Float4 at_second = evaluate_box_derivative(lowers, uppers, half_axis, second);
    Int4 first_is_below = at_first < 0, second_is_below = at_second < 0;
    Float4 below = float4_reduce_max(
        float4_max(float4_select(first_is_below, first, -one), float4_select(second_is_below, second, -one)));
    Float4 above = -float4_reduce_max(
        float4_max(float4_select(first_is_below, -one, -first), float4_select(second_is_below, -one, -second)));
    Float4 values =
        evaluate_box_derivative(lowers, uppers, half_axis, __builtin_shufflevector(below, above, 0, 4, 1, 5));
    double fraction = clamp(values[0] / ((double)values[0] - values[1] - 1e-200), 0, 1);
    return below[0] + fraction * ((double)above[0] - below[0]);
}

int collide_box_capsule(ContactQuery *query) {
    CapsuleContact contact;
    Vec3 half_extents = vec3_mul(query->a->geometry->def.half_extents, query->a->scale);
    contact.polytope = (Polytope){&UNIT_CUBE, half_extents, vec3_max_component(half_extents)};
    contact.axes = mat3_from_quat(query->a->transform.q);
    contact.capsule = make_local_capsule(query, &contact.axes);
    const Capsule *capsule = &contact.capsule;
    contact.on_axis = get_axis_point(capsule, find_closest_to_box(capsule, half_extents));
    Vec3 on_box = clamp_to_box(contact.on_axis, half_extents), delta = vec3_sub(contact.on_axis, on_box);
    contact.distance = vec3_length(delta);
    if (!(contact.distance > 1e-3 * capsule->half_height + 1e-20) ||
        capsule->radius >= LARGE_RADIUS_RATIO * contact.polytope.size)
        return NEEDS_GENERAL_ROUTINE;
    if (contact.distance - capsule->radius > query->margin) {
        *query->clearance = max_double(contact.distance - capsule->radius - 1e-6 * capsule->half_height, 0);
        return 0;
    }
    contact.normal = vec3_scale(delta, 1 / contact.distance);
    contact.world_normal = mat3_apply(contact.axes, contact.normal);
    query_set_axis(query, contact.world_normal);

    /* `edge` spans the box along the axes on which the closest point is interior. */
    Vec3 edge = vec3_mul(half_extents, vec3(delta.x == 0, delta.y == 0, delta.z == 0));
    if (((delta.x == 0) + (delta.y == 0) + (delta.z == 0) == 1) & is_along_edge(capsule, edge)) {
        Vec3 midpoint = vec3_mul(on_box, vec3(delta.x != 0, delta.y != 0, delta.z != 0));
        return clip_capsule_to_edge(query, &contact, vec3_sub(midpoint, edge), vec3_add(midpoint, edge));
    }
    contact.face = polytope_select_face(&contact.polytope, int4_get_mask(float4_from_vec3(on_box) > 0), contact.normal);
    return build_capsule_manifold(query, &contact);
}
