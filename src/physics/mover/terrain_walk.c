#include "physics/mover/terrain_walk.h"

#include "geometry/mesh/surface.h"
#include "physics/state/proxy/broadphase_query.h"

constexpr uint32_t MAX_FACE_COUNT = 32;

/* A triangle or a plane, relative to the end of the segment, at the height of its start. */
typedef struct GroundFace {
    Vec3 vertices[3]; /* counter-clockwise from above */
    Vec3 normal;
    double rest_height; /* of the centre of the capsule's lower sphere, on the face's plane */
    const Slot *slot;
    uint32_t index; /* NO_TRIANGLE for a plane, which has no `vertices` */
} GroundFace;

typedef struct TerrainQuery {
    const Capsule *capsule;
    Vec3 origin;
    Aabb box; /* relative to `origin` */
    double max_plane_height;
    uint32_t count;
    GroundFace faces[MAX_FACE_COUNT];
} TerrainQuery;

/* Adds the plane through `point`. Returns nullptr if it is steep, or high enough to be a step or a ceiling. */
static GroundFace *add_face(TerrainQuery *query, const Slot *slot, Vec3 normal, Vec3 point) {
    const Mover *mover = query->capsule->mover;
    double offset = vec3_dot(normal, point);
    if (query->count == MAX_FACE_COUNT || !is_walkable(mover, normal) || offset > query->max_plane_height * normal.y)
        return nullptr;
    GroundFace *face = &query->faces[query->count++];
    face->normal = normal;
    face->rest_height = (offset + mover->radius) / normal.y;
    face->slot = slot;
    face->index = NO_TRIANGLE;
    return face;
}

static bool add_triangle(TerrainQuery *query, const Slot *slot, const Shape *shape, const Triangle *triangle) {
    Vec3 vertices[3];
    bool is_rotated = !quat_is_identity(shape->transform.q);
    for (int i = 0; i < 3; i++) {
        Vec3 vertex = vec3_mul(triangle->vertices[i], shape->scale);
        vertices[i] = vec3_add(is_rotated ? quat_rotate(shape->transform.q, vertex) : vertex, shape->transform.p);
    }
    Vec3 normal = vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0]));
    bool is_clockwise = normal.y < 0;
    GroundFace *face =
        add_face(query, slot, vec3_normalize_or(is_clockwise ? vec3_neg(normal) : normal, vec3_zero()), vertices[0]);
    if (!face)
        return false;
    face->vertices[0] = vertices[0];
    face->vertices[1] = vertices[1 + is_clockwise];
    face->vertices[2] = vertices[2 - is_clockwise];
    face->index = triangle->index;
    return true;
}

/* `box` is the query's box in the unscaled frame of `shape`. */
static bool add_triangles(TerrainQuery *query, const Slot *slot, const Shape *shape, Aabb box) {
    TriangleIterator iterator;
    Triangle triangle;
    surface_query_begin(&iterator, shape->geometry->surface, box);
    while (surface_query_next(&iterator, &triangle))
        if (!add_triangle(query, slot, shape, &triangle))
            return false;
    return true;
}

/* `normal` and `distance` are in the unscaled frame of `shape`. */
static bool add_plane(TerrainQuery *query, const Slot *slot, const Shape *shape, Vec3 normal, double distance) {
    Vec3 point = transform_point(shape->transform, vec3_mul(vec3_scale(normal, distance), shape->scale));
    normal = quat_rotate(shape->transform.q, vec3_normalize_or(vec3_div(normal, shape->scale), normal));
    return add_face(query, slot, normal, point) != nullptr;
}

/* The top of a box is a plane for a query that reaches none of its edges. */
static bool add_box_top(TerrainQuery *query, const Slot *slot, const Shape *shape, Aabb box) {
    Vec3 up = quat_unrotate(shape->transform.q, UP), alignment = vec3_abs(up), half = shape->geometry->def.half_extents;
    int axis = alignment.y == vec3_max_component(alignment) ? 1 : alignment.x >= alignment.z ? 0 : 2;
    Vec3 normal = vec3_scale(vec3(axis == 0, axis == 1, axis == 2), copysign(1, vec3_component(up, axis)));
    Vec3 excess = vec3_sub(vec3_max(box.upper, vec3_neg(box.lower)), half);
    return vec3_component(excess, (axis + 1) % 3) < 0 && vec3_component(excess, (axis + 2) % 3) < 0 &&
           add_plane(query, slot, shape, normal, vec3_component(half, axis));
}

static bool is_supported_kind(const Slot *slot) {
    const Geometry *geometry = slot->shape.geometry;
    return geometry->surface ? geometry->part_count == 0
                             : geometry->def.kind == GEOMETRY_BOX || geometry->def.kind == GEOMETRY_PLANE;
}

static bool collect_faces(void *context, Slot *slot) {
    TerrainQuery *query = context;
    if (!capsule_can_collide(query->capsule, slot))
        return true;
    if (!is_supported_kind(slot) || slot_is_one_sided(slot) || slot->properties.push_limit < DEFAULT_PUSH_LIMIT)
        return false;
    Shape shape = slot_get_world_shape(slot);
    shape.transform.p = vec3_sub(shape.transform.p, query->origin);
    if (shape_get_kind(&shape) == GEOMETRY_PLANE)
        return add_plane(query, slot, &shape, shape.geometry->def.normal, shape.geometry->def.distance);
    Aabb box = quat_is_identity(shape.transform.q)
                   ? aabb(vec3_sub(query->box.lower, shape.transform.p), vec3_sub(query->box.upper, shape.transform.p))
                   : aabb_transform(query->box, transform_inverse(shape.transform));
    box = aabb(vec3_div(box.lower, shape.scale), vec3_div(box.upper, shape.scale));
    return (shape.geometry->surface ? add_triangles : add_box_top)(query, slot, &shape, box);
}

/* Whether the projection of `point` along the normal is on the face. */
static bool is_above_face(const GroundFace *face, Vec3 point) {
    for (int i = 0; i < 3 && face->index != NO_TRIANGLE; i++) {
        Vec3 start = face->vertices[i], edge = vec3_sub(face->vertices[i == 2 ? 0 : i + 1], start);
        if (vec3_dot(vec3_cross(edge, vec3_sub(point, start)), face->normal) < 0)
            return false;
    }
    return true;
}

/* For a sphere that penetrates the face's plane. */
static bool is_penetrated(const GroundFace *face, Vec3 center, double radius) {
    for (int i = 0; i < 3 && face->index != NO_TRIANGLE; i++) {
        Vec3 start = face->vertices[i], edge = vec3_sub(face->vertices[i == 2 ? 0 : i + 1], start);
        Vec3 offset = vec3_sub(center, start);
        double fraction = clamp(vec3_dot(offset, edge) / vec3_dot(edge, edge), 0, 1);
        if (vec3_length_squared(vec3_add_scaled(offset, edge, -fraction)) < radius * radius)
            return true;
    }
    return is_above_face(face, center);
}

/* Ties are broken by slot and index, so that the order of the query has no effect. */
static bool is_higher(const GroundFace *a, const GroundFace *b) {
    if (a->rest_height != b->rest_height)
        return a->rest_height > b->rest_height;
    return a->slot != b->slot ? a->slot->entity.serial < b->slot->entity.serial : a->index < b->index;
}

/* The face on which the sphere rests, or nullptr if it rests on an edge or on nothing. */
static const GroundFace *find_supporting_face(const TerrainQuery *query) {
    const GroundFace *support = nullptr, *end = query->faces + query->count;
    for (const GroundFace *face = query->faces; face < end; face++)
        if ((!support || is_higher(face, support)) && is_above_face(face, vec3(0, face->rest_height, 0)))
            support = face;
    double radius = query->capsule->mover->radius - 1e-3 * query->capsule->allowed_penetration;
    for (const GroundFace *face = query->faces; support && face < end; face++)
        if (face->rest_height > support->rest_height + 1e-3 * query->capsule->allowed_penetration &&
            is_penetrated(face, vec3(0, support->rest_height, 0), radius))
            return nullptr;
    return support;
}

bool capsule_try_terrain_walk(Capsule *capsule, Vec3 segment, GroundContact *ground) {
    const Mover *mover = capsule->mover;
    const Slot *old_ground = world_find_slot(capsule->world, ground->slot);
    if (!old_ground || !is_supported_kind(old_ground) || capsule->world->settings.planar)
        return false;

    /* A height change within max_rise is one that the general method accepts, as a slope, a step or a drop. */
    double radius = mover->radius, length = vec3_length(segment), min_y = mover->min_ground_normal_y;
    double tolerance = capsule_get_tolerance(capsule), max_rise = length * sqrt(1 - min_y * min_y) / min_y + tolerance;
    if (length > radius || max_rise > min_double(min_double(mover->step_height, mover->snap_distance), radius))
        return false;
    TerrainQuery query;
    query.capsule = capsule;
    query.origin = vec3_add(capsule->position, segment);
    query.box =
        aabb_sweep(aabb(vec3(-radius, -max_rise, -radius), vec3(radius, mover->total_height + max_rise, radius)),
                   vec3_neg(segment));
    query.max_plane_height = radius / 2;
    query.count = 0;
    Aabb world_box = aabb(vec3_add(query.box.lower, query.origin), vec3_add(query.box.upper, query.origin));
    if (!world_query_slots(capsule->world, world_box, collect_faces, &query))
        return false;
    const GroundFace *support = find_supporting_face(&query);
    if (!support || fabs(support->rest_height - radius) > max_rise)
        return false;
    Vec3 center = vec3_add_scaled(query.origin, UP, support->rest_height);
    double rise = support->rest_height - radius;
    if (length > 0 || !is_negligible(capsule, vec3(0, rise, 0)))
        capsule->position = vec3_add_scaled(query.origin, UP, rise);
    *ground =
        (GroundContact){support->slot->entity.id, vec3_add_scaled(center, support->normal, -radius), support->normal};
    return true;
}
