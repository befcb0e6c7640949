#include "physics/contact/ghost_collision.h"

#include "collision/cast/ray.h"
#include "collision/convex/convex.h"
#include "physics/state/safe_distance.h"
#include "physics/state/workspace.h"

/* Normals whose angle has a smaller sine are parallel. */
constexpr double PARALLEL_SINE = 1e-4;

/* Manifolds of three or more points whose normals have at least this dot product are on one face of B. */
constexpr double SAME_FACE_COSINE = 0.99;

/* A shape that rises above a support plane by up to this fraction of World.slop, and of the body's inner radius, is
 * flush with it. */
constexpr double FLUSH_SLOP_FRACTION = 0.5;
constexpr double FLUSH_RADIUS_FRACTION = 0.05;

/* A hit of the near-miss sweep belongs to a manifold if their normals have at least this dot product. */
constexpr double SAME_FEATURE_COSINE = 0.5;

/* A bounce on a speculative normal that has a smaller dot product with the true one is left to continuous collision. */
constexpr double BOUNCE_COSINE = 0.9999;

static double get_flush_tolerance(const Object *body) {
    double slop = body->entity.world->slop;
    return clamp(FLUSH_RADIUS_FRACTION * body->inner_radius, 0.05 * slop, FLUSH_SLOP_FRACTION * slop);
}

static double get_height(const Separation *plane, Vec3 point) {
    return vec3_dot(plane->normal, vec3_sub(point, plane->point));
}

/* A recycled manifold keeps its anchors, so the point is rebuilt in the frame of A from when they were computed. */
static Separation get_point_on_a(const World *world, const Contact *contact, const Manifold *manifold, int index) {
    const Object *a = contact_get_object(world, contact, 0);
    ContactPoint point = manifold_get_point(manifold, index);
    Vec3 offset = vec3_add_scaled(vec3_add(contact->offset, point.anchor), point.normal,
                                  -manifold->points.initial_separations[index]);
    offset = vec3_add(offset, vec3_cross(vec3_sub(a->proxy.rotation_sum, contact->rotations[0]), offset));
    return (Separation){.point = vec3_add(a->center, offset), .normal = point.normal, .distance = point.separation};
}

Separation manifold_get_support_plane(const World *world, const Contact *contact, const Manifold *manifold) {
    int deepest = 0;
    for (int i = 1; i < manifold->point_count; i++)
        deepest = manifold->points.separations[i] < manifold->points.separations[deepest] ? i : deepest;
    return get_point_on_a(world, contact, manifold, deepest);
}

bool plane_contains_contact(const Separation *plane, const Separation *point, const Object *body) {
    return vec3_length_squared(vec3_sub(plane->normal, point->normal)) < PARALLEL_SINE * PARALLEL_SINE &&
           fabs(get_height(plane, point->point)) <= get_flush_tolerance(body);
}

/* A probe climbs from the point, within its contact plane, to above the support plane. It stays on `obstacle` if the
 * feature is a face that rises there, such as a wall or the top of a ramp. */
bool plane_occludes_point(const Separation *plane, const Separation *point, const Shape *obstacle, const Object *body) {
    double tolerance = get_flush_tolerance(body), height = get_height(plane, point->point);
    Vec3 ascent = vec3_reject(plane->normal, point->normal);
    double sine = vec3_length(ascent);
    if (height > tolerance || sine < PARALLEL_SINE)
        return false;
    double rise = 2 * tolerance - height;
    if (vec3_dot(plane->normal, point->normal) > SAME_FACE_COSINE)
        rise = min_double(rise, sine * body->bounding_radius / 4);
    Vec3 probe = vec3_add_scaled(vec3_add_scaled(point->point, ascent, rise / (sine * sine)), point->normal, rise / 16);
    return vec3_length(vec3_sub(shape_find_closest_point(obstacle, probe), probe)) > rise / 4;
}

/* The manifold under test. */
typedef struct Candidate {
    const World *world;
    const Contact *contact;
    const Object *a, *b;
    Shape obstacle; /* the shape of A's slot */
    Separation points[POINTS_PER_MANIFOLD];
    int point_count;
    double separation; /* the least */
} Candidate;

/* Of two manifolds with similar normals only the shallower can be occluded, so that they never remove each other. */
static bool is_occluded_by(const Candidate *candidate, const Separation *plane, bool is_local) {
    double tolerance = get_flush_tolerance(candidate->b), cosine = vec3_dot(plane->normal, candidate->points[0].normal);
    double max_distance =
        cosine > SAME_FACE_COSINE ? candidate->separation : max_double(candidate->separation, 0) + tolerance;
    if (plane->distance >= max_distance || (candidate->point_count > 2 && cosine > SAME_FACE_COSINE))
        return false;
    const Separation *highest = candidate->points;
    for (const Separation *point = highest; point < candidate->points + candidate->point_count; point++) {
        /* The plane of a concave shape is local, and B may reach behind it elsewhere. */
        double height_on_b = get_height(plane, point->point) + max_double(point->distance, 0) * cosine;
        if (is_local && height_on_b < min_double(plane->distance, 0) - 2 * tolerance)
            return false;
        highest = get_height(plane, point->point) > get_height(plane, highest->point) ? point : highest;
    }
    return plane_occludes_point(plane, highest, &candidate->obstacle, candidate->b);
}

static bool is_occluded(const Candidate *candidate) {
    const World *world = candidate->world;
    for (uint32_t edge = entity_get_first_edge(&contact_get_slot(world, candidate->contact, 1)->entity); edge;
         edge = get_next_contact_edge(world, edge)) {
        const Contact *other = world_get_contact(world, edge / 2);
        if (edge % 2 == 0 || !other->first_manifold || other == candidate->contact || other->is_disabled ||
            !is_same_surface(candidate->a, contact_get_object(world, other, 0)))
            continue;
        for (uint32_t index = other->first_manifold; index; index = world_get_manifold(world, index)->next) {
            const Manifold *manifold = world_get_manifold(world, index);
            Separation plane = manifold_get_support_plane(world, other, manifold);
            if (is_occluded_by(candidate, &plane, shape_is_surface(&contact_get_slot(world, other, 0)->shape)))
                return true;
            /* A normal that bears load on an adjacent shape is real. This ends the search under a large body. */
            if (manifold_has_impulse(manifold) && plane_contains_contact(&plane, candidate->points, candidate->b))
                return false;
        }
    }
    return false;
}

static bool is_on_same_feature(const void *manifold_normal, Vec3 hit_normal) {
    return vec3_dot(*(const Vec3 *)manifold_normal, hit_normal) > SAME_FEATURE_COSINE;
}

/* A ray is much cheaper than a sweep, and shows most true impacts: the deepest point of B reaches a face of A that has
 * the manifold's normal. */
static bool hits_face(const Candidate *candidate, Vec3 translation) {
    const Separation *deepest = candidate->points;
    for (int i = 1; i < candidate->point_count; i++)
        deepest = candidate->points[i].distance < deepest->distance ? &candidate->points[i] : deepest;
    Ray ray = {vec3_add_scaled(deepest->point, deepest->normal, deepest->distance), translation};
    RayHit hit;
    return shape_cast_ray(&candidate->obstacle, &ray, 1, &hit) &&
           (candidate->contact->restitution == 0 || vec3_dot(hit.normal, deepest->normal) >= BOUNCE_COSINE);
}

static bool is_near_miss(const Candidate *candidate) {
    const World *world = candidate->world;
    Shape moving = slot_get_world_shape(contact_get_slot(world, candidate->contact, 1));
    if (!get_kind_traits(shape_get_kind(&moving))->convex)
        return false;
    Vec3 normal = candidate->points[0].normal;
    Sweep sweep = {.translation = vec3_scale(contact_get_relative_velocity(world, candidate->contact, vec3_zero()),
                                             world->settings.time_step),
                   .accepts_hit = is_on_same_feature,
                   .context = &normal};
    if (-vec3_dot(sweep.translation, normal) <= candidate->separation || hits_face(candidate, sweep.translation))
        return false;
    SweepHit hit;
    if (!shape_sweep(&moving, &sweep, &candidate->obstacle, 1, &hit))
        return true;
    return candidate->contact->restitution > 0 && candidate->separation > world->slop &&
           vec3_dot(hit.normal, normal) < BOUNCE_COSINE &&
           vec3_length(sweep.translation) > 2 * object_get_safe_distance(candidate->b);
}

/* A bit for each manifold of the contact that is a ghost. */
static uint32_t find_ghosts(const World *world, const Contact *contact) {
    Candidate candidate;
    candidate.world = world;
    candidate.contact = contact;
    candidate.a = contact_get_object(world, contact, 0);
    candidate.b = contact_get_object(world, contact, 1);
    candidate.obstacle = slot_get_world_shape(contact_get_slot(world, contact, 0));
    uint32_t ghosts = 0, bit = 1;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next, bit *= 2) {
        const Manifold *manifold = world_get_manifold(world, index);
        if (manifold_has_impulse(manifold))
            continue;
        candidate.point_count = manifold->point_count;
        candidate.separation = manifold_get_min_separation(manifold);
        candidate.points[0] = get_point_on_a(world, contact, manifold, 0);
        for (int i = 1; i < manifold->point_count; i++)
            candidate.points[i] = get_point_on_a(world, contact, manifold, i);
        if ((may_be_occluded(contact, candidate.a) && is_occluded(&candidate)) ||
            (may_be_near_miss(world, manifold, candidate.a, candidate.b) && is_near_miss(&candidate)))
            ghosts |= bit;
    }
    return ghosts;
}

/* The values of each item are an index into the workspace's `updates`, and then the result of find_ghosts. */
static void test_candidates(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const World *world = context;
    for (SortItem *item = world->workspace->items.items + begin; item < world->workspace->items.items + end; item++)
        item->values[1] =
            find_ghosts(world, world_get_contact(world, world->workspace->updates.items[item->values[0]].contact));
}

static void disable_ghosts(const World *world, ContactUpdate *update, uint32_t ghosts) {
    Contact *contact = world_get_contact(world, update->contact);
    uint32_t all = 0;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next)
        all = 2 * all + 1;
    if (ghosts == all) {
        contact->is_ghost = true;
        update->manifold = 0;
        /* A cached reference face would outlast the approach, and give a deep manifold on the same hidden feature. */
        if (get_kind_traits(shape_get_kind(&contact_get_slot(world, contact, 0)->shape))->convex)
            contact->cache = (ManifoldCache){};
        return;
    }
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next, ghosts /= 2)
        if (ghosts % 2)
            world_get_manifold(world, index)->points.separations = float4_splat(NO_POINT);
}

void remove_ghost_collisions(World *world) {
    Workspace *workspace = world->workspace;
    workspace->items.count = 0;
    for (uint32_t i = 0; i < workspace->updates.count; i++) {
        const ContactUpdate *update = &workspace->updates.items[i];
        if (update->needs_ghost_test)
            (void)workspace_push(world, items, ((SortItem){.values = {i, 0}}));
        if (update->is_deep)
            world_get_body(world, update->bodies[1])->proxy.needs_sweep = true;
    }
    world_run_parallel(world, workspace->items.count, 16, test_candidates, world);
    for (uint32_t i = 0; i < workspace->items.count; i++) {
        const uint32_t *values = workspace->items.items[i].values;
        if (values[1])
            disable_ghosts(world, &workspace->updates.items[values[0]], values[1]);
    }
}
