#include "collision/distance/internal_edge.h"

#include "collision/convex/feature.h"
#include "collision/distance/active_edge.h"
#include "collision/distance/closest.h"

/* A point within this fraction of a primitive's size from an edge lies on it. It covers meshes stored as floats. */
#define ON_EDGE_TOLERANCE 1e-6

/* A primitive can only occlude another whose normal has a smaller cosine to its own. */
#define OCCLUSION_COSINE 0.35

/* Limit the work at an edge or a vertex that many triangles share. */
#define MAX_EDGE_NEIGHBORS 16
#define MAX_VERTEX_NEIGHBORS 256

static EdgeClass max_edge_class(EdgeClass a, EdgeClass b) {
    if (a > b)
        return a;
    return b;
}

static bool extends_along_normal(Vec3 delta, const EdgeContact *contact) {
    double along = vec3_dot(delta, contact->normal);
    return along > 0 && along * along > contact->normal_error * contact->normal_error * vec3_length_squared(delta);
}

/* The class of a contact beyond which a neighbor with the normal `across` extends. */
static EdgeClass classify_by_neighbor(const Primitive *primitive, Vec3 across, const EdgeContact *contact) {
    if (vec3_dot(across, vec3_sub(contact->center, contact->point)) < 0)
        across = vec3_neg(across);
    across = vec3_normalize_or(across, primitive->normal);
    if (fabs(vec3_dot(across, primitive->normal)) >= contact->smooth_cosine)
        return EDGE_INTERNAL;
    for (int i = 0; i < (int)primitive->convex.kind; i++)
        if (vec3_dot(across, vec3_sub(primitive->convex.vertices[i], contact->point)) >
            100 * ON_EDGE_TOLERANCE * primitive->convex.size)
            return EDGE_INTERNAL;
    return EDGE_OCCLUDED;
}

/* `beyond` is the far end of the adjacent segment. */
static EdgeClass classify_at_joint(const Primitive *primitive, Vec3 joint, Vec3 beyond, const EdgeContact *contact) {
    Vec3 delta = vec3_sub(beyond, joint);
    return extends_along_normal(delta, contact)
               ? classify_by_neighbor(primitive, get_right_perpendicular(delta), contact)
               : EDGE_ACTIVE;
}

static EdgeClass classify_on_segment(const ConcaveView *concave, const Primitive *primitive,
                                     const EdgeContact *contact) {
    double tolerance = ON_EDGE_TOLERANCE * primitive->convex.size;
    EdgeClass edge_class = EDGE_ACTIVE;
    for (uint32_t end = 0; end < 2; end++) {
        Vec3 joint = primitive->convex.vertices[end];
        if (vec3_length_squared(vec3_sub(contact->point, joint)) > tolerance * tolerance)
            continue;
        if (!concave->surface) {
            Vec3 ghost = concave->shape->geometry->def.mesh.vertices[end ? 3 : 0];
            return classify_at_joint(primitive, joint, concave_transform_point(concave, ghost), contact);
        }
        uint32_t own = 3 * primitive->index + end, other = surface_get_next_edge(concave->surface, own);
        for (int i = 0; i < MAX_EDGE_NEIGHBORS && other != NO_EDGE && other != own; i++) {
            Vec3 beyond = concave_transform_point(concave, surface_get_opposite_vertex(concave->surface, other));
            edge_class = max_edge_class(edge_class, classify_at_joint(primitive, joint, beyond, contact));
            other = surface_get_next_edge(concave->surface, other);
        }
    }
    return edge_class;
}

/* Tests the triangles that share edge `k`. Sets `has_smooth_neighbor` if one is within 45 degrees of coplanar. */
static EdgeClass classify_at_edge(const ConcaveView *concave, const Primitive *primitive, int k,
                                  const EdgeContact *contact, bool *has_smooth_neighbor) {
    Vec3 start = primitive->convex.vertices[k], edge = vec3_sub(primitive->convex.vertices[k == 2 ? 0 : k + 1], start);
    uint32_t own = 3 * primitive->index + (uint32_t)k, other = surface_get_next_edge(concave->surface, own);
    EdgeClass edge_class = EDGE_ACTIVE;
    for (int i = 0; i < MAX_EDGE_NEIGHBORS && other != NO_EDGE && other != own; i++) {
        Vec3 opposite = concave_transform_point(concave, surface_get_opposite_vertex(concave->surface, other));
        Vec3 across = vec3_cross(edge, vec3_sub(opposite, start));
        if (extends_along_normal(vec3_cross(across, edge), contact))
            edge_class = max_edge_class(edge_class, classify_by_neighbor(primitive, across, contact));
        double alignment = vec3_dot(across, primitive->normal);
        *has_smooth_neighbor |= alignment * alignment > 0.5 * vec3_length_squared(across);
        other = surface_get_next_edge(concave->surface, other);
    }
    return edge_class;
}

/* Tests every triangle through the contact point, including those that share no vertex with the primitive. */
static EdgeClass classify_at_point(const ConcaveView *concave, const Primitive *primitive, const EdgeContact *contact) {
    double tolerance = 2 * ON_EDGE_TOLERANCE * primitive->convex.size;
    PrimitiveIterator iterator;
    Primitive other;
    EdgeClass edge_class = EDGE_ACTIVE;
    primitive_query_begin(&iterator, concave, aabb_around(contact->point, vec3_splat(tolerance)));
    for (int visited_count = 0; visited_count < MAX_VERTEX_NEIGHBORS && edge_class != EDGE_OCCLUDED &&
                                primitive_iterator_next(&iterator, 0, &other);
         visited_count++) {
        if (other.index == primitive->index)
            continue;
        const Vec3 *vertices = other.convex.vertices;
        Vec3 projection = find_closest_on_triangle(vertices, contact->point);
        if (vec3_length_squared(vec3_sub(projection, contact->point)) > tolerance * tolerance)
            continue;
        bool blocks = false;
        for (int i = 0; i < 3; i++) {
            Vec3 delta = vec3_sub(vertices[i], projection);
            blocks |= vec3_dot(delta, contact->normal) > tolerance && extends_along_normal(delta, contact);
        }
        if (blocks) {
            Vec3 across = vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0]));
            edge_class = max_edge_class(edge_class, classify_by_neighbor(primitive, across, contact));
        }
    }
    return edge_class;
}

static bool is_near_edge(const Primitive *primitive, int k, Vec3 point, double tolerance) {
    Vec3 start = primitive->convex.vertices[k], edge = vec3_sub(primitive->convex.vertices[k == 2 ? 0 : k + 1], start);
    return vec3_length_squared(vec3_cross(edge, vec3_sub(point, start))) <=
           tolerance * tolerance * vec3_length_squared(edge);
}

EdgeClass classify_edge_contact(const ConcaveView *concave, const Primitive *primitive, const EdgeContact *contact) {
    if (primitive->convex.kind == CORE_SEGMENT)
        return classify_on_segment(concave, primitive, contact);
    if (primitive->convex.kind != CORE_TRIANGLE)
        return EDGE_ACTIVE;
    EdgeClass edge_class = EDGE_ACTIVE;
    bool has_smooth_neighbor = false;
    int edges = 0;
    for (int k = 0; k < 3; k++)
        if (is_near_edge(primitive, k, contact->point, ON_EDGE_TOLERANCE * primitive->convex.size)) {
            edge_class =
                max_edge_class(edge_class, classify_at_edge(concave, primitive, k, contact, &has_smooth_neighbor));
            edges++;
        }
    if (edge_class == EDGE_OCCLUDED || edges == 0 ||
        (edges == 1 && (has_smooth_neighbor || edge_class == EDGE_INTERNAL)))
        return edge_class;
    return max_edge_class(edge_class, classify_at_point(concave, primitive, contact));
}

static bool is_occluded_at(const ConcaveView *concave, const Primitive *primitive, const Convex *body, Vec3 point,
                           Vec3 normal) {
    EdgeContact contact = make_edge_contact(body, point, normal);
    contact.smooth_cosine = OCCLUSION_COSINE;
    return classify_edge_contact(concave, primitive, &contact) == EDGE_OCCLUDED;
}

bool primitive_is_occluded(const ConcaveView *concave, const Primitive *primitive, const Convex *body,
                           const Separation *points, int count, double depth) {
    if (primitive->convex.kind != CORE_TRIANGLE || shape_get_kind(concave->shape) == GEOMETRY_HEIGHTFIELD)
        return false;
    /* The centre of the body never projects onto an occluded face. */
    if (compute_edge_distance(primitive, body->center) <= 0)
        return false;
    const Vec3 *vertices = primitive->convex.vertices;
    bool along[3];
    for (int k = 0; k < 3; k++) {
        int index = 0;
        while (index < count && is_near_edge(primitive, k, points[index].point, depth))
            index++;
        along[k] = index == count;
    }
    for (int k = 0; k < 3; k++) {
        int next = k == 2 ? 0 : k + 1;
        if (along[k] &&
            is_occluded_at(concave, primitive, body,
                           find_closest_on_segment(vertices[k], vertices[next], points[0].point), points[0].normal))
            return true;
        if (along[k] && along[next] && is_occluded_at(concave, primitive, body, vertices[next], points[0].normal))
            return true;
    }
    return false;
}
