/* Each primitive is first tested on its face. If that is inconclusive, GJK finds the closest points. If they lie on an
 * internal edge, the face points are used instead. Face points that are much deeper than the true penetration are
 * deferred: they are right for a body inside a floor and wrong for one that leans on its boundary, so they are kept
 * only if other points confirm their depth. */
#include "collision/manifold/concave/concave_contact.h"

#include "collision/distance/active_edge.h"
#include "collision/distance/internal_edge.h"
#include "collision/distance/separation.h"
#include "collision/manifold/concave/mesh_contact.h"
#include "collision/manifold/concave/triangle_contact.h"
#include "collision/manifold/convex_contact.h"
#include "collision/manifold/point_reduction.h"

typedef struct ConcaveCollision {
    const ConcaveView *concave;
    PieceIterator other;
    Convex piece;  /* of the other shape */
    Vec3 centroid; /* of the other shape, relative to the origin of the concave shape */
    const ConcaveCache *cache;
    bool thin; /* the piece is constrained to the side stored in `cache` */
    bool has_thin_piece;
    Vec3 up; /* for MeshQuery */
    double margin;
    double side_margin; /* the part of `margin` that a resting body needs; the rest is speculative */
    double padding;     /* widens the query, so that `clearance` can exceed `margin` */
    double clearance;
    double size; /* of the piece or the concave shape, whichever is smaller */
    double shallow_depth;
    double max_deferred_distance;  /* among the deferred points */
    double min_confirmed_distance; /* deferred points are kept from this distance up */
    Separation fallback;           /* the deepest overlap that was rejected as an internal edge */
    PatchSet patches;
} ConcaveCollision;

static void add_points(ConcaveCollision *collision, const Primitive *primitive, Separation *points, int count) {
    for (int i = 0; i < count; i++) {
        points[i].triangle_a = primitive->index;
        points[i].triangle_b = collision->other.primitive.index;
        patches_add(&collision->patches, &points[i]);
    }
}

static void add_confirmed_points(ConcaveCollision *collision, const Primitive *primitive, Separation *points, int count,
                                 double distance) {
    for (int i = 0; i < count; i++) {
        if (points[i].distance >= distance - collision->shallow_depth ||
            (distance < 0 && points[i].distance >= collision->min_confirmed_distance))
            add_points(collision, primitive, &points[i], 1);
        else if (distance < 0)
            collision->max_deferred_distance = max_double(collision->max_deferred_distance, points[i].distance);
    }
}

static void get_primitive_face(const Primitive *primitive, Feature *face) {
    const Convex *convex = &primitive->convex;
    face->is_face = true;
    face->normal = primitive->normal;
    face->radius = face->curvature_radius = 0;
    face->count = convex->kind == CORE_PLANE ? 0 : convex->kind == CORE_TRIANGLE ? 3 : 2;
    face->points[0] = convex->kind == CORE_PLANE ? convex->origin : convex->vertices[0];
    face->points[1] = convex->vertices[1];
    if (convex->kind != CORE_TRIANGLE)
        return;
    face->points[1] = convex->vertices[primitive->reversed ? 2 : 1];
    face->points[2] = convex->vertices[primitive->reversed ? 1 : 2];
}

/* A body whose centre is below a heightfield is pushed up by the depth of its lowest point. */
static void collide_below_heightfield(ConcaveCollision *collision, Primitive *primitive) {
    Convex *piece = &collision->piece;
    if (!primitive_intersects_line(primitive, piece->center, vec3(0, 1, 0)))
        return;
    Vec3 up = vec3_neg(primitive->normal);
    double distance = compute_core_separation(&primitive->convex, piece, up) - piece->radius;
    double center_height = vec3_dot(up, vec3_sub(piece->center, primitive->convex.vertices[0]));
    Separation point = {vec3_add_scaled(piece->center, up, -center_height), up, distance, 0, 0};
    add_points(collision, primitive, &point, 1);
}

static EdgeClass classify_closest_point(ConcaveCollision *collision, const Primitive *primitive,
                                        const Separation *closest) {
    EdgeContact contact = make_edge_contact(&collision->piece, closest->point, closest->normal);
    EdgeClass edge_class = classify_edge_contact(collision->concave, primitive, &contact);
    PieceIterator *other = &collision->other;
    if (edge_class != EDGE_ACTIVE || !shape_is_surface(other->shape))
        return edge_class;
    Vec3 point = vec3_add_scaled(closest->point, closest->normal, closest->distance);
    contact.point = quat_unrotate(other->rotation, point);
    contact.normal = quat_unrotate(other->rotation, vec3_neg(closest->normal));
    contact.center = vec3_add_scaled(contact.point, contact.normal, collision->piece.size);
    primitive_orient_towards(&other->primitive, contact.center);
    return classify_edge_contact(&other->concave, &other->primitive, &contact) == EDGE_ACTIVE ? EDGE_ACTIVE
                                                                                              : EDGE_INTERNAL;
}

static bool is_face_contact_complete(const ConcaveCollision *collision, const Primitive *primitive,
                                     const FaceContact *contact) {
    return contact->exact && (contact->separation >= -collision->shallow_depth ||
                              primitive_intersects_line(primitive, collision->piece.center, primitive->normal));
}

/* Whether the face points are all the contacts of this triangle. */
static bool clears_active_edges(ConcaveCollision *collision, const Primitive *primitive, Vec3 lowest,
                                const Separation *points, int count) {
    for (int i = 0; i < count; i++)
        if (points[i].distance < -collision->shallow_depth)
            return false;
    EdgeSweep sweep = {.body = &collision->piece,
                       .lowest = lowest,
                       .crosses_plane = vec3_dot(primitive->normal, vec3_sub(lowest, primitive->convex.center)) < 0,
                       .contact_distance = collision->piece.radius + collision->margin};
    return primitive->convex.kind == CORE_TRIANGLE && !may_touch_active_edge(collision->concave, primitive, &sweep);
}

/* Whether `closest` is on a boundary of the surface, and the piece is level with the primitive. */
static bool is_at_seam(ConcaveCollision *collision, const Primitive *primitive, const Separation *closest) {
    Convex *piece = &collision->piece;
    Vec3 lowest = get_lowest_point(piece, primitive->normal);
    double height = vec3_dot(primitive->normal, vec3_sub(lowest, primitive->convex.center)) - piece->radius;
    if (!(fabs(height) < get_seam_tolerance(piece)) || !collision->concave->surface)
        return false;
    EdgeContact below = make_edge_contact(piece, closest->point, vec3_neg(primitive->normal));
    return classify_edge_contact(collision->concave, primitive, &below) == EDGE_ACTIVE;
}

/* `points` holds `count` points over the face. */
static void collide_by_gjk(ConcaveCollision *collision, Primitive *primitive, Separation points[MAX_CONTACT_POINTS],
                           int count) {
    Convex *piece = &collision->piece;
    SeparationInput search = {primitive->normal, collision->margin, collision->shallow_depth, CONTACT_PRECISION, false};
    Separation closest;
    if (!convex_compute_separation(&primitive->convex, piece, &search, &closest))
        return;
    if (collision->thin && vec3_dot(closest.normal, primitive->normal) < -0.5) {
        add_confirmed_points(collision, primitive, points, count, closest.distance);
        return;
    }
    EdgeClass edge_class = classify_closest_point(collision, primitive, &closest);
    if (edge_class == EDGE_ACTIVE && is_at_seam(collision, primitive, &closest)) {
        if (count == 0 && closest.distance <= get_seam_tolerance(piece)) {
            closest.normal = primitive->normal;
            points[count++] = closest;
        }
        add_points(collision, primitive, points, count);
        return;
    }
    if (edge_class == EDGE_ACTIVE && primitive_is_occluded(collision->concave, primitive, piece, &closest, 1,
                                                           20 * CONTACT_TOLERANCE * collision->size))
        edge_class = EDGE_OCCLUDED;
    if (edge_class != EDGE_ACTIVE && closest.distance < collision->fallback.distance) {
        collision->fallback = closest;
        collision->fallback.triangle_a = primitive->index;
        collision->fallback.triangle_b = collision->other.primitive.index;
    }
    if (edge_class == EDGE_ACTIVE)
        add_points(collision, primitive, points,
                   build_manifold(&primitive->convex, piece, &closest, collision->margin, points));
    else if (edge_class == EDGE_INTERNAL)
        add_confirmed_points(collision, primitive, points, count, closest.distance);
}

static void collide_sphere(ConcaveCollision *collision, Primitive *primitive, double height) {
    const Convex *sphere = &collision->piece;
    Vec3 center = sphere->vertices[0];
    Separation points[MAX_CONTACT_POINTS];
    if (primitive->convex.kind == CORE_TRIANGLE
            ? compute_edge_distance(primitive, center) <= 1e-12 * primitive->convex.size
            : primitive_intersects_line(primitive, center, primitive->normal)) {
        points[0] = (Separation){vec3_add_scaled(center, primitive->normal, -height), primitive->normal,
                                 height - sphere->radius, 0, 0};
        add_points(collision, primitive, points, 1);
    } else if (!clears_active_edges(collision, primitive, center, points, 0)) {
        collide_by_gjk(collision, primitive, points, 0);
    }
}

static void collide_primitive(ConcaveCollision *collision, Primitive *primitive) {
    Convex *piece = &collision->piece;
    Vec3 lowest = get_lowest_point(piece, primitive->normal);
    double height = vec3_dot(primitive->normal, vec3_sub(lowest, primitive->convex.center));
    if (height - piece->radius > collision->margin ||
        is_separated_by_edge_plane(primitive, piece, lowest, collision->margin))
        return;
    if (piece->kind == CORE_POINT) {
        collide_sphere(collision, primitive, height);
        return;
    }
    Separation points[MAX_CONTACT_POINTS];
    Feature face;
    get_primitive_face(primitive, &face);
    FaceContact contact = collide_with_face(&face, piece, collision->margin, collision->size, points);
    if (contact.count &&
        primitive_is_occluded(collision->concave, primitive, piece, points, contact.count, collision->shallow_depth))
        return;
    if (is_face_contact_complete(collision, primitive, &contact) ||
        clears_active_edges(collision, primitive, lowest, points, contact.count))
        add_points(collision, primitive, points, contact.count);
    else
        collide_by_gjk(collision, primitive, points, contact.count);
}

/* A primitive has no interior to select the side of the concave shape, so this sets its `center` to a point inside its
 * own shape. If the centroid of a closed shape is outside it, as in a torus, that point is just behind the primitive.
 */
static void set_interior_point(ConcaveCollision *collision) {
    PieceIterator *other = &collision->other;
    const Geometry *geometry = other->shape->geometry;
    Vec3 centroid = concave_transform_point(&other->concave, geometry->centroid),
         midpoint = other->primitive.convex.center;
    Vec3 inside = vec3_lerp(midpoint, centroid, 0.5);
    if (primitive_orient_towards(&other->primitive, centroid) != geometry->has_inward_winding && geometry->volume > 0)
        inside = vec3_add_scaled(midpoint, other->primitive.normal, -2.5 * collision->side_margin);
    collision->piece.center = quat_rotate(other->rotation, inside);
    collision->piece.thickness = fabs(vec3_dot(vec3_sub(inside, midpoint), other->primitive.normal));
}

/* Whether a body at `center` is constrained to the front side: true for a chain, and for a heightfield within its
 * bounds, except over a hole. */
static bool is_one_sided(const ConcaveView *concave, Vec3 center) {
    if (shape_get_kind(concave->shape) != GEOMETRY_HEIGHTFIELD)
        return shape_get_kind(concave->shape) == GEOMETRY_CHAIN_SEGMENT;
    Aabb bounds = concave->shape->geometry->bounds;
    Vec3 lower = concave_transform_point(concave, bounds.lower), upper = concave_transform_point(concave, bounds.upper);
    if (!(center.x >= lower.x && center.x <= upper.x && center.z >= lower.z && center.z <= upper.z))
        return false;
    const HeightTree *tree = surface_get_height_tree(concave->surface);
    if (!tree->has_holes)
        return true;
    Vec3 position = concave_untransform_point(concave, center);
    return !height_tree_is_hole(tree, (uint32_t)clamp(position.x / tree->spacing_x, 0, tree->columns - 2),
                                (uint32_t)clamp(position.z / tree->spacing_z, 0, tree->rows - 2));
}

/* A thin piece can cross a surface in one step. This moves its centre back to the cached side, and adds the possible
 * depth to `shallow_depth`. Returns whether the piece is thin. */
static bool apply_cached_side(ConcaveCollision *collision) {
    Convex *piece = &collision->piece;
    Vec3 up = collision->cache->axis;
    collision->has_thin_piece |= piece->thickness < collision->side_margin;
    if (piece->thickness >= collision->side_margin || vec3_is_zero(up))
        return false;
    double descent = max_double(collision->cache->level - vec3_dot(up, collision->centroid), 0);
    if (descent > piece->size + collision->margin)
        return false;
    piece->center = vec3_add_scaled(piece->center, up, 1.5 * descent + collision->side_margin);
    collision->shallow_depth += 3 * descent + collision->side_margin / 2;
    return true;
}

/* As primitive_orient_towards. On a curved surface, the plane of a primitive under one end of a thin piece may pass
 * above its centre. */
static bool orient_towards_piece(const ConcaveCollision *collision, Primitive *primitive) {
    Vec3 center = collision->piece.center, up = collision->cache->axis;
    bool in_front = primitive_orient_towards(primitive, center);
    if (!collision->thin || vec3_dot(primitive->normal, up) > -0.5 ||
        primitive_intersects_line(primitive, center, primitive->normal))
        return in_front;
    return primitive_orient_towards(primitive, vec3_add_scaled(primitive->convex.center, up, primitive->convex.size));
}

/* Caches the mean normal, if the normals agree, and the penetration-free coordinate of the centroid along it. */
static void cache_side(const ConcaveCollision *collision, const Separation *points, int count, ConcaveCache *cache) {
    Vec3 sum = vec3_zero();
    for (int i = 0; i < count; i++)
        sum = vec3_add(sum, points[i].normal);
    cache->axis = vec3_length_squared(sum) > 0.25 * count * count ? vec3_normalize_or(sum, sum) : vec3_zero();
    cache->level = vec3_dot(cache->axis, collision->centroid) - min_double(collision->patches.min_distance, 0);
}

static void collide_either_side(ConcaveCollision *collision, Primitive *primitive, bool one_sided) {
    if (orient_towards_piece(collision, primitive) || !one_sided)
        collide_primitive(collision, primitive);
    else if (collision->concave->surface)
        collide_below_heightfield(collision, primitive);
}

/* Uses the dedicated routines, and the general one for the triangles that they defer. False, with nothing added, if
 * they do not apply. */
static bool collide_triangle_batch(ConcaveCollision *collision, Aabb bounds, bool one_sided) {
    const Convex *piece = &collision->piece;
    const Shape *shape = collision->other.shape;
    bool is_round = piece->radius > 0;
    if (piece->planar || !collision->concave->surface || !(is_round || shape_is_polytope(shape)) ||
        (is_round && piece->radius >= LARGE_RADIUS_RATIO * collision->size))
        return false;
    TriangleQuery query;
    const TriangleBatch *batch = &query.batch;
    if (!triangle_batch_init(&query.batch, collision->concave, aabb_pad(bounds, collision->padding), piece->center,
                             20 * CONTACT_TOLERANCE * collision->size))
        return false;
    query.body = piece;
    query.margin = collision->margin;
    query.shallow_depth = collision->shallow_depth;
    query.patches = &collision->patches;
    query.deferred = 0;
    query.min_distances = float4_splat((float)(collision->margin + collision->padding));
    for (int i = 0; i < batch->block_count && (one_sided || collision->thin); i++) {
        const TriangleBlock *block = &batch->blocks[i];
        Int4 is_deferred = block->is_reversed & -one_sided;
        if (collision->thin)
            is_deferred |= vec3x4_dot(block->normals, vec3x4_splat(collision->cache->axis)) < -0.49F;
        triangle_set_add(&query.deferred, 4 * i, int4_get_mask(is_deferred & block->is_used));
    }
    if (is_round)
        collide_round_with_triangles(&query);
    else
        collide_polytope_with_triangles(&query, make_polytope(shape));
    if (!query.deferred && !collision->thin)
        collision->clearance = max_double(-float4_reduce_max(-query.min_distances)[0] - 2 * batch->tolerance, 0);
    for (int index; triangle_set_pop(&query.deferred, &index);) {
        Primitive primitive;
        primitive_load(&primitive, collision->concave, batch->triangles[index].index);
        collide_either_side(collision, &primitive, one_sided);
    }
    return true;
}

/* Sets the fields that depend on `piece`. */
static void begin_piece(ConcaveCollision *collision) {
    Convex *piece = &collision->piece;
    if (shape_is_surface(collision->other.shape))
        set_interior_point(collision);
    const Shape *concave = collision->concave->shape;
    Vec3 concave_extents = vec3_mul(aabb_half_extents(concave->geometry->bounds), concave->scale);
    collision->size = min_double(piece->size, 2 * vec3_max_component(concave_extents));
    double tolerance = CONTACT_TOLERANCE * collision->size;
    collision->shallow_depth =
        min_double(0.1 * min_double(piece->thickness, collision->size), 2.5 * collision->margin) + tolerance;
    collision->thin = apply_cached_side(collision);
    collision->patches.tolerance = tolerance;
}

static void collide_piece(ConcaveCollision *collision) {
    const Convex *piece = &collision->piece;
    begin_piece(collision);
    bool one_sided = is_one_sided(collision->concave, piece->center);
    Aabb bounds = aabb_pad(convex_compute_loose_aabb(piece), collision->margin);
    if (collide_triangle_batch(collision, bounds, one_sided))
        return;
    PrimitiveIterator iterator;
    Primitive primitive;
    primitive_query_begin(&iterator, collision->concave, bounds);
    while (primitive_iterator_next(&iterator, 0, &primitive))
        collide_either_side(collision, &primitive, one_sided);
}

/* The IntersectionHandler of collide_meshes. */
static void collide_intersecting_triangles(void *context, const MeshQuery *query, uint32_t triangle_a,
                                           uint32_t triangle_b) {
    ConcaveCollision *collision = context;
    PieceIterator *other = &collision->other;
    primitive_load(&other->primitive, &other->concave, triangle_b);
    collision->piece = convex_transform(&other->primitive.convex, query->rotation, vec3_zero());
    begin_piece(collision);
    Primitive primitive;
    primitive_load(&primitive, collision->concave, triangle_a);
    orient_towards_piece(collision, &primitive);
    if (!mesh_query_rejects_normal(query, primitive.normal))
        collide_primitive(collision, &primitive);
}

/* Estimates the least half width of a surface from the smallest eigenvalue of its second moment. That includes the
 * shell which gives a flat surface its mass, of 1% of its diagonal. */
static bool is_thin_surface(const Shape *shape, double side_margin) {
    Mat3 moment = shape->geometry->second_moment;
    Vec3 cofactors = vec3_cross(moment.y, moment.z);
    double minor_sum = cofactors.x + vec3_cross(moment.z, moment.x).y + vec3_cross(moment.x, moment.y).z;
    double half_width = sqrt(3 * max_double(vec3_dot(moment.x, cofactors), 0) / (fabs(minor_sum) + 1e-200));
    half_width -= 0.01 * vec3_length(aabb_half_extents(shape->geometry->bounds));
    return half_width * vec3_min_component(shape->scale) < 0.25 * side_margin;
}

/* False if collide_meshes does not apply, or has failed. A thin mesh needs apply_cached_side for all its triangles. */
static bool collide_as_meshes(ConcaveCollision *collision) {
    const Shape *shape = collision->other.shape;
    if (!collision->concave->surface || !shape_is_surface(shape) || shape->planar ||
        shape_get_kind(shape) == GEOMETRY_HEIGHTFIELD || is_thin_surface(shape, collision->side_margin))
        return false;
    MeshQuery query = {.a = collision->concave,
                       .b = &collision->other.concave,
                       .rotation = mat3_from_quat(collision->other.rotation),
                       .margin = collision->margin,
                       .up = collision->up,
                       .patches = &collision->patches,
                       .handle_intersection = collide_intersecting_triangles,
                       .context = collision};
    if (shape_get_kind(collision->concave->shape) == GEOMETRY_HEIGHTFIELD) {
        bool is_solid_below =
            is_one_sided(collision->concave, vec3_add(collision->centroid, collision->concave->offset));
        query.up = vec3(0, is_solid_below, 0);
    }
    return collide_meshes(&query, &collision->clearance);
}

/* A mesh that has partly crossed a much larger one is held from both sides of one surface. If so, this sets `up` to the
 * normal on the side of its centroid. */
static bool detect_crossing(ConcaveCollision *collision, double size) {
    const PatchSet *set = &collision->patches;
    if (vec3_max_component(aabb_half_extents(shape_get_scaled_bounds(collision->concave->shape))) < 2 * size)
        return false;
    for (const Patch *first = set->patches; first < set->patches + set->count; first++) {
        for (const Patch *second = set->patches; second < first; second++) {
            Vec3 offset = vec3_sub(second->points[0].point, first->points[0].point);
            if (vec3_dot(first->normal, second->normal) > -0.95 || set->min_distance > 0 ||
                fabs(vec3_dot(first->normal, offset)) > 0.05 * vec3_length(offset) + CONTACT_TOLERANCE * size)
                continue;
            Vec3 to_centroid =
                vec3_sub(vec3_add(collision->centroid, collision->concave->offset), first->points[0].point);
            collision->up = vec3_dot(first->normal, to_centroid) > 0 ? first->normal : second->normal;
            return true;
        }
    }
    return false;
}

static void collide_pieces(ConcaveCollision *collision, const Shape *other, double min_confirmed_distance) {
    collision->max_deferred_distance = -HUGE_VAL;
    collision->min_confirmed_distance = min_confirmed_distance;
    collision->fallback.distance = 0;
    /* A shape that rolls on a curved surface needs each normal to pass through its centre or axis. */
    GeometryKind kind = shape_get_kind(other);
    bool merges_normals = !other->planar && (kind == GEOMETRY_CAPSULE || !get_kind_traits(kind)->curved);
    patches_begin(&collision->patches, merges_normals, kind == GEOMETRY_CAPSULE ? shape_get_rolling_radius(other) : 0);
    piece_iterator_begin(&collision->other, other, collision->concave, collision->margin);
    Vec3 centroid = quat_rotate(collision->other.rotation, vec3_mul(other->geometry->centroid, other->scale));
    collision->centroid = vec3_sub(centroid, collision->concave->offset);
    if (collide_as_meshes(collision))
        return;
    patches_begin(&collision->patches, merges_normals, collision->patches.radius);
    while (piece_iterator_next(&collision->other, &collision->piece))
        collide_piece(collision);
}

int concave_collide(const ConcaveView *concave, const Shape *other, double margin, ConcaveCache *cache,
                    Separation points[MAX_MANIFOLD_POINTS], double *clearance) {
    ConcaveCollision collision;
    collision.concave = concave;
    collision.cache = cache;
    collision.has_thin_piece = false;
    collision.margin = margin;
    double size = 2 * vec3_max_component(aabb_half_extents(shape_get_scaled_bounds(other)));
    collision.side_margin = size > 0 ? min_double(margin, 0.1 * size) : margin;
    collision.padding = cache->was_distant ? 0.25 * size : 0;
    if (shape_get_kind(concave->shape) == GEOMETRY_HEIGHTFIELD)
        collision.padding = min_double(collision.padding, (MAX_HEIGHTFIELD_CLEARANCE - 1) * margin);
    collision.clearance = collision.shallow_depth = 0;
    collision.up = vec3_zero();
    collide_pieces(&collision, other, HUGE_VAL);
    if (shape_is_surface(other) && detect_crossing(&collision, size))
        collide_pieces(&collision, other, HUGE_VAL);
    double min_confirmed_distance =
        collision.patches.min_distance < 0 ? collision.patches.min_distance - collision.shallow_depth : -HUGE_VAL;
    if (collision.max_deferred_distance > min_confirmed_distance)
        collide_pieces(&collision, other, min_confirmed_distance);
    /* Around a vertex inside the body, the axis of each primitive may be rejected by its neighbor. */
    double tolerance = collision.patches.tolerance;
    if (concave->surface && collision.patches.min_distance > tolerance && collision.fallback.distance < -tolerance)
        patches_add(&collision.patches, &collision.fallback);
    int count = patches_finish(&collision.patches, points);
    if (collision.has_thin_piece)
        cache_side(&collision, points, count, cache);
    else
        cache->axis = vec3_zero();
    cache->was_distant = collision.clearance > 0.9 * margin;
    *clearance = collision.clearance;
    return count;
}
