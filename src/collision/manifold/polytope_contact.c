/* Boxes and hulls against each other, in the frame of the smaller. A pair that rested on a face tests that face first.
 * Otherwise GJK gives the normal. Clipping one face of each shape then locates the points in floats, and their
 * distances are computed from the two face planes in doubles. */
#include "collision/distance/polytope_gjk.h"
#include "collision/manifold/contact_query.h"
#include "collision/manifold/convex_contact.h"
#include "collision/manifold/point_reduction.h"
#include "collision/manifold/quad_clip.h"

typedef struct PolytopeCollision {
    PolytopePair pair;
    Mat3 axes; /* of a, in the common frame */
} PolytopeCollision;

/* A face of each shape, and the contact normal between them. */
typedef struct FacePair {
    uint32_t face_a, face_b;
    Vec3 normal;
    double separation; /* of the shapes along `normal` */

    /* Set by clip_faces. */
    double cosine_a, cosine_b; /* between each face normal and `normal` */
    double min_distance;
} FacePair;

/* The linear function dot(gradient, x) + offset. */
typedef struct Height {
    Vec3 gradient;
    double offset;
} Height;

/* How far a point is beyond `plane`, measured along a direction that has this `cosine` to its normal. */
static inline Height make_height(Plane plane, double cosine) {
    double inverse = 1 / cosine;
    return (Height){vec3_scale(plane.normal, inverse), -plane.distance * inverse};
}

static inline double evaluate_height(Height height, Vec3 point) {
    return vec3_dot(height.gradient, point) + height.offset;
}

/* The vertices of face_b, relative to `origin` in the frame of a. */
static inline Quad transform_face(const PolytopePair *pair, uint32_t face_b, Vec3 origin) {
    Vec3 center = vec3_add(mat3_apply(pair->rotation, polytope_get_center(&pair->b)), pair->translation);
    Mat3x4 rotation = mat3x4_splat(pair->rotation);
    Vec3x4 rotated = mat3x4_apply(&rotation, polytope_get_quad(&pair->b, face_b));
    return (Quad){vec3x4_add(rotated, vec3x4_splat(vec3_sub(center, origin))), pair->b.hull->faces[face_b].count};
}

/* Writes the points at which the faces overlap within the margin. Returns their count, or NEEDS_GENERAL_ROUTINE. */
static inline int clip_faces(const ContactQuery *query, const PolytopeCollision *collision, FacePair *faces) {
    const PolytopePair *pair = &collision->pair;
    Vec3 origin = polytope_get_center(&pair->a), normal = faces->normal;
    Quad subject = {polytope_get_quad(&pair->a, faces->face_a), pair->a.hull->faces[faces->face_a].count};
    Quad clip = transform_face(pair, faces->face_b, origin);
    if (subject.count > 4 || clip.count > 4) {
        query->cache->convex.has_large_face = true;
        return NEEDS_GENERAL_ROUTINE;
    }
    Plane plane_a = polytope_get_plane(&pair->a, faces->face_a), plane_b = polytope_get_plane(&pair->b, faces->face_b);
    plane_a.distance -= vec3_dot(plane_a.normal, origin);
    plane_b.normal = mat3_apply(pair->rotation, plane_b.normal);
    plane_b.distance += vec3_dot(plane_b.normal, vec3_sub(pair->translation, origin));
    faces->cosine_a = vec3_dot(plane_a.normal, normal);
    faces->cosine_b = -vec3_dot(plane_b.normal, normal);
    if (!(min_double(faces->cosine_a, faces->cosine_b) > MIN_REFERENCE_COSINE))
        return NEEDS_GENERAL_ROUTINE;
    Height above_a = make_height(plane_a, faces->cosine_a), above_b = make_height(plane_b, faces->cosine_b);
    Height distance = {vec3_add(above_a.gradient, above_b.gradient), above_a.offset + above_b.offset};

    QuadIntersection overlap;
    intersect_quads(&subject, &clip, normal, (float)(2e-6 * pair->a.size + 5e-7 * pair->b.size), &overlap);
    Vec3x4 gradient = vec3x4_splat(distance.gradient);
    Float4 distances[CLIP_BLOCK_COUNT];
    uint64_t mask = 0;
    for (int i = 0; i < overlap.block_count; i++) {
        Float4 estimates = vec3x4_dot(overlap.points[i], gradient) + (float)distance.offset;
        Int4 is_kept = overlap.is_valid[i] & (estimates <= (float)query->margin);
        distances[i] = float4_select(is_kept, estimates, float4_splat(HUGE_VALF));
        mask |= int4_get_mask(is_kept) << 4 * i;
    }
    if (exceeds_patch_size(mask))
        mask = select_patch_points(overlap.points, distances, overlap.block_count, normal,
                                   CONTACT_TOLERANCE * pair->a.size);

    Vec3 world_normal = mat3_apply(collision->axes, normal);
    Vec3 world_origin = vec3_add(query->a->transform.p, mat3_apply(collision->axes, origin));
    query_set_axis(query, world_normal);
    faces->min_distance = HUGE_VAL;
    int count = 0;
    for (; mask; mask &= mask - 1) {
        unsigned index = (unsigned)__builtin_ctzll(mask);
        Vec3 point = vec3x4_get(&overlap.points[index / 4], index % 4);
        double point_distance = max_double(evaluate_height(distance, point), faces->separation);
        point = vec3_add_scaled(point, normal, -evaluate_height(above_a, point));
        query_set_point(query, count++, vec3_add(world_origin, mat3_apply(collision->axes, point)), world_normal,
                        point_distance);
        faces->min_distance = min_double(faces->min_distance, point_distance);
    }
    return count;
}

/* A lower bound of the distance, given the `separation` between vertices that hill climbing has found. */
static inline double get_clearance(const PolytopePair *pair, double separation) {
    return max_double(separation - 1e-5 * pair->b.size, 0);
}

/* Takes the normal of the cached reference face, and finds the incident face of the other shape. */
static inline void load_cached_face(const PolytopePair *pair, bool is_on_a, ConvexCache *cache, FacePair *faces) {
    uint32_t vertex_a = get_vertex_of_a(cache->simplex.ids[0]), vertex_b = get_vertex_of_b(cache->simplex.ids[0]);
    if (is_on_a) {
        Plane plane = polytope_get_plane(&pair->a, cache->face_index);
        Vec3 direction = vec3_neg(mat3_apply_transposed(pair->rotation, plane.normal));
        vertex_b = polytope_climb(&pair->b, direction, vertex_b);
        faces->face_a = cache->face_index;
        faces->face_b = polytope_select_face(&pair->b, vertex_b, direction);
        faces->normal = plane.normal;
        faces->separation = vec3_dot(plane.normal, pair->translation) - plane.distance -
                            vec3_dot(direction, polytope_get_vertex(&pair->b, vertex_b));
    } else {
        Plane plane = polytope_get_plane(&pair->b, cache->face_index);
        Vec3 direction = vec3_neg(mat3_apply(pair->rotation, plane.normal));
        vertex_a = polytope_climb(&pair->a, direction, vertex_a);
        faces->face_a = polytope_select_face(&pair->a, vertex_a, direction);
        faces->face_b = cache->face_index;
        faces->normal = direction;
        faces->separation =
            vec3_dot(direction, vec3_sub(pair->translation, polytope_get_vertex(&pair->a, vertex_a))) - plane.distance;
    }
    cache->simplex = (SimplexCache){0, {vertex_a | vertex_b << 16}};
}

/* A face normal is the contact normal if the support point projects onto that face. Between faces that are parallel to
 * within FACE_NORMAL_COSINE it is accepted wherever they overlap, so that a stack keeps its reference faces. */
static inline bool is_face_contact(const PolytopePair *pair, const FacePair *faces) {
    return faces->min_distance >= -pair->shallow_depth &&
           (faces->min_distance <= faces->separation + CONTACT_TOLERANCE * pair->a.size ||
            min_double(faces->cosine_a, faces->cosine_b) >= FACE_NORMAL_COSINE);
}

/* Runs GJK from `faces->normal`. On GJK_SEPARATED, selects the faces that contain the closest points. */
static inline GjkResult find_closest_faces(const PolytopePair *pair, SimplexCache *simplex, FacePair *faces) {
    PolytopeWitness witness = {.normal = faces->normal};
    GjkResult result = polytope_find_closest(pair, CORE_HULL, simplex, &witness);
    faces->normal = witness.normal;
    faces->separation = witness.distance;
    if (result != GJK_SEPARATED)
        return result;
    faces->face_a =
        polytope_select_face_at(&pair->a, get_vertex_of_a(simplex->ids[0]), witness.offset_a, witness.normal);
    faces->face_b = polytope_select_face_at(&pair->b, get_vertex_of_b(simplex->ids[0]),
                                            mat3_apply_transposed(pair->rotation, witness.offset_b),
                                            vec3_neg(mat3_apply_transposed(pair->rotation, witness.normal)));
    return result;
}

static inline void init_collision(ContactQuery *query, PolytopeCollision *collision) {
    PolytopePair *pair = &collision->pair;
    Polytope views[2] = {make_polytope(query->a), make_polytope(query->b)};
    const Shape *shapes[2] = {query->a, query->b};
    int smaller = views[1].size < views[0].size;
    pair->a = views[smaller];
    pair->b = views[!smaller];
    query->a = shapes[smaller];
    query->b = shapes[!smaller];
    query->sign *= 1 - 2 * smaller;
    const Transform *a = &query->a->transform, *b = &query->b->transform;
    collision->axes = mat3_from_quat(a->q);
    pair->rotation = mat3_from_quat(quat_mul(quat_inverse(a->q), b->q));
    pair->translation = mat3_apply_transposed(collision->axes, vec3_sub(b->p, a->p));
    pair->limit = query->margin;
    double thickness = vec3_min_component(polytope_get_half_extents(&pair->a)) +
                       vec3_min_component(polytope_get_half_extents(&pair->b));
    pair->shallow_depth = compute_shallow_depth(thickness, query->margin) + CONTACT_TOLERANCE * pair->a.size;
}

int collide_polytopes(ContactQuery *query) {
    ConvexCache *cache = &query->cache->convex;
    if (cache->has_large_face || !shape_is_polytope(query->a) || !shape_is_polytope(query->b))
        return NEEDS_GENERAL_ROUTINE;
    PolytopeCollision collision;
    init_collision(query, &collision);
    const PolytopePair *pair = &collision.pair;
    simplex_cache_validate(&cache->simplex, pair, CORE_HULL);
    FacePair faces;
    bool is_on_a = cache->polytope_face == FACE_OF_A;
    bool uses_cached_face =
        cache->polytope_face != FACE_OF_NEITHER && cache->face_index < (is_on_a ? pair->a : pair->b).hull->face_count;
    if (uses_cached_face) {
        load_cached_face(pair, is_on_a, cache, &faces);
        if (faces.separation > query->margin) {
            *query->clearance = get_clearance(pair, faces.separation);
            return 0;
        }
    } else {
        faces.normal = query_get_axis(query, &collision.axes, pair->translation);
    }
    /* At most two passes, so that clip_faces is inlined once. */
    for (;; uses_cached_face = false) {
        if (!uses_cached_face) {
            cache->polytope_face = FACE_OF_NEITHER;
            GjkResult result = find_closest_faces(pair, &cache->simplex, &faces);
            if (result != GJK_SEPARATED) {
                query_set_axis(query, mat3_apply(collision.axes, faces.normal));
                *query->clearance = get_clearance(pair, faces.separation);
                return result == GJK_OVERLAP ? NEEDS_GENERAL_ROUTINE : 0;
            }
        }
        int count = clip_faces(query, &collision, &faces);
        if (count == NEEDS_GENERAL_ROUTINE) {
            query_set_axis(query, mat3_apply(collision.axes, faces.normal));
            return count;
        }
        if (uses_cached_face) {
            if (count > 0 && is_face_contact(pair, &faces))
                return count;
            continue;
        }
        if (faces.min_distance > faces.separation + 10 * CONTACT_TOLERANCE * pair->a.size)
            return NEEDS_GENERAL_ROUTINE;
        if (max_double(faces.cosine_a, faces.cosine_b) >= FACE_NORMAL_COSINE) {
            cache->polytope_face = faces.cosine_a >= faces.cosine_b ? FACE_OF_A : FACE_OF_B;
            cache->face_index = (uint16_t)(faces.cosine_a >= faces.cosine_b ? faces.face_a : faces.face_b);
        }
        return count;
    }
}
