#include "physics/contact/contact_update.h"

#include "physics/contact/contact_points.h"
#include "physics/contact/ghost_collision.h"
#include "physics/state/mover.h"

/* Manifolds are recycled until the objects have moved, relative to each other, by this fraction of the smaller slot's
 * radius, or by RECYCLE_MARGIN_FRACTION of the contact margin. */
constexpr double RECYCLE_RADIUS_FRACTION = 0.02;
constexpr double RECYCLE_MARGIN_FRACTION = 0.4;

/* On a curved shape a stale normal or anchor acts as a torque, so the distance is shorter. */
constexpr double CURVED_RECYCLE_FRACTION = 0.25;

/* A new manifold takes over the impulses of an old one whose normal has at least this dot product with its own. */
constexpr float MATCH_COSINE = 0.9F;

/* Normals with at least this dot product, which is about 0.03 degrees, share a manifold. */
constexpr double MERGE_COSINE = 1 - 1e-7;

/* See ContactUpdate.is_deep. With SAFE_FRACTION, this leaves the centre of a body that is not swept on its side. */
constexpr double DEEP_FRACTION = 0.35;

/* Updates the separations to first order in the motion since the manifolds were computed. Returns false, with no
 * change, if that motion is too large. */
static bool recycle_manifolds(const World *world, const Contact *contact, const Object *a, const Object *b) {
    Vec3 offset = vec3_sub(b->center, a->center);
    Vec3 rotation_a = vec3_sub(a->proxy.rotation_sum, contact->rotations[0]);
    Vec3 rotation_b = vec3_sub(b->proxy.rotation_sum, contact->rotations[1]);
    Vec3 translation = vec3_sub(vec3_sub(offset, contact->offset), vec3_cross(rotation_a, offset));
    double squared_angle = vec3_length_squared(rotation_a) + vec3_length_squared(rotation_b);
    double squared_distance = vec3_length_squared(translation) + squared_angle * contact->radius * contact->radius;
    if (squared_distance > (double)contact->recycle_distance * contact->recycle_distance)
        return false;
    Vec3 rotation = vec3_sub(rotation_b, rotation_a);
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next) {
        ManifoldPoints *points = &world_get_manifold(world, index)->points;
        Vec3 normal = vec3(points->normal[0], points->normal[1], points->normal[2]),
             slope = vec3_cross(normal, rotation);
        points->separations =
            points->initial_separations + ((float)vec3_dot(normal, translation) + points->anchor_x * (float)slope.x +
                                           points->anchor_y * (float)slope.y + points->anchor_z * (float)slope.z);
    }
    return true;
}

static uint32_t build_manifolds(const Separation *points, int point_count, const Contact *contact, Vec3 center,
                                Manifold *manifolds) {
    uint32_t count = 0;
    Manifold *manifold = nullptr;
    for (int i = 0, first = 0; i < point_count; i++) {
        const Separation *point = &points[i];
        if (!manifold || manifold->point_count == POINTS_PER_MANIFOLD ||
            vec3_dot(point->normal, points[first].normal) < MERGE_COSINE) {
            first = i;
            manifold = &manifolds[count++];
            manifold->point_count = 0;
            manifold->follows_impact = false;
            ManifoldPoints *empty = &manifold->points;
            empty->normal =
                (Float4){(float)point->normal.x, (float)point->normal.y, (float)point->normal.z, contact->friction};
            empty->anchor_x = empty->anchor_y = empty->anchor_z = float4_splat(0);
            empty->impulses = empty->friction_impulse = empty->rolling_impulse = float4_splat(0);
            empty->separations = empty->initial_separations = float4_splat(NO_POINT);
        }
        Vec3 anchor = vec3_add_scaled(vec3_sub(point->point, center), point->normal, point->distance);
        Int4 is_lane = (Int4){0, 1, 2, 3} == manifold->point_count++;
        ManifoldPoints *target = &manifold->points;
        target->anchor_x = float4_select(is_lane, float4_splat((float)anchor.x), target->anchor_x);
        target->anchor_y = float4_select(is_lane, float4_splat((float)anchor.y), target->anchor_y);
        target->anchor_z = float4_select(is_lane, float4_splat((float)anchor.z), target->anchor_z);
        target->separations = float4_select(is_lane, float4_splat((float)point->distance), target->separations);
        target->initial_separations = target->separations;
    }
    return count;
}

/* Each old point passes its impulse to the nearest new one, so the total is conserved when the points change. */
static void transfer_impulses(const Manifold *old, Manifold *new) {
    const ManifoldPoints *source = &old->points;
    ManifoldPoints *target = &new->points;
    Float4 gaps = float4_max(target->separations, float4_splat(0)), penalties = 100 * gaps * gaps;
    for (int i = 0; i < old->point_count; i++) {
        Float4 x = target->anchor_x - source->anchor_x[i], y = target->anchor_y - source->anchor_y[i],
               z = target->anchor_z - source->anchor_z[i];
        Float4 distances = x * x + y * y + z * z + penalties;
        Float4 least = float4_min(distances, __builtin_shufflevector(distances, distances, 2, 3, 0, 1));
        least = float4_min(least, __builtin_shufflevector(least, least, 1, 0, 3, 2));
        int nearest = __builtin_ctz(int4_get_mask(distances == least) | 16);
        Int4 is_nearest = (Int4){0, 1, 2, 3} == nearest;
        target->impulses += float4_select(is_nearest, float4_splat(source->impulses[i]), float4_splat(0));
    }
    target->friction_impulse += source->friction_impulse;
    target->rolling_impulse = source->rolling_impulse;
    new->follows_impact |= old->follows_impact;
}

/* Warm starts the new manifolds from the contact's present ones, and returns the number of those. */
static uint32_t match_manifolds(const World *world, const Contact *contact, Manifold *manifolds, uint32_t count) {
    uint32_t old_count = 0;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next, old_count++) {
        const Manifold *old = world_get_manifold(world, index);
        Manifold *match = nullptr;
        float best_cosine = MATCH_COSINE;
        for (uint32_t i = 0; i < count && manifold_has_impulse(old); i++) {
            Float4 products = old->points.normal * manifolds[i].points.normal;
            float cosine = products[0] + products[1] + products[2];
            match = cosine > best_cosine ? &manifolds[i] : match;
            best_cosine = cosine > best_cosine ? cosine : best_cosine;
        }
        if (match)
            transfer_impulses(old, match);
    }
    return old_count;
}

static void set_recycle_distance(const World *world, Contact *contact, const Shape *shape_a, const Shape *shape_b) {
    const Object *b = contact_get_object(world, contact, 1);
    double radius = b->slot_count == 1 ? b->bounding_radius : shape_get_bounding_radius(shape_b, shape_b->transform.p);
    double distance = min_double(RECYCLE_RADIUS_FRACTION * radius, RECYCLE_MARGIN_FRACTION * world->contact_margin);
    bool is_curved =
        get_kind_traits(shape_get_kind(shape_a))->curved || get_kind_traits(shape_get_kind(shape_b))->curved;
    contact->recycle_distance = (float)(is_curved ? CURVED_RECYCLE_FRACTION * distance : distance);
    contact->radius = (float)b->bounding_radius;
}

/* The arrays of the store cannot change in a parallel stage, so a new number of manifolds is left to the serial one. */
static void defer_manifolds(ContactUpdate *update, const Manifold *manifolds, uint32_t count, WorkerScratch *scratch) {
    if (!array_reserve(&scratch->manifolds, scratch->manifolds.count + count)) {
        scratch->out_of_memory = true;
        count = 0;
    }
    update->is_replaced = true;
    update->first_replacement = scratch->manifolds.count;
    update->replacement_count = (uint8_t)count;
    for (uint32_t i = 0; i < count; i++)
        manifold_copy_points(&scratch->manifolds.items[scratch->manifolds.count++], &manifolds[i]);
}

static void compute_manifolds(const World *world, Contact *contact, ContactUpdate *update, const Object *a,
                              const Object *b) {
    Shape shape_a = slot_get_world_shape(contact_get_slot(world, contact, 0));
    Shape shape_b = slot_get_world_shape(contact_get_slot(world, contact, 1));
    Separation points[MAX_MANIFOLD_POINTS];
    double clearance = 0;
    int point_count = shape_collide(&shape_a, &shape_b, world->contact_margin, &contact->cache, points, &clearance);
    contact->motion_threshold =
        point_count ? -1 : a->proxy.travel + b->proxy.travel + max_double(clearance - world->contact_margin, 0);
    Pair *pair = world_get_pair(world, contact->pair);
    bool is_simple = a->slot_count == 1 && b->slot_count == 1;
    if (is_simple || pair->is_touching) { /* either way, this is the pair's only contact */
        pair->is_touching = is_simple && point_count > 0;
        pair->motion_threshold = is_simple ? contact->motion_threshold : -1;
    }
    if (!point_count && !contact->first_manifold)
        return;
    Manifold manifolds[MAX_MANIFOLD_POINTS];
    uint32_t count = build_manifolds(points, point_count, contact, b->center, manifolds);
    if (!contact->first_manifold || contact->is_dirty || contact->is_reshaped)
        set_recycle_distance(world, contact, &shape_a, &shape_b);
    contact->offset = vec3_sub(b->center, a->center);
    contact->rotations[0] = a->proxy.rotation_sum;
    contact->rotations[1] = b->proxy.rotation_sum;
    if (match_manifolds(world, contact, manifolds, count) != count) {
        defer_manifolds(update, manifolds, count, &world->workspace->workers.items[update->worker]);
        return;
    }
    for (uint32_t i = 0, index = contact->first_manifold; i < count;
         i++, index = world_get_manifold(world, index)->next)
        manifold_copy_points(world_get_manifold(world, index), &manifolds[i]);
}

static bool is_awake_and_dynamic(const Object *object) {
    return object->type == OBJECT_DYNAMIC && object_get_body_index(object);
}

static inline void summarize(const World *world, const Contact *contact, const Object *a, const Object *b,
                             ContactUpdate *update) {
    bool is_solved = contact->first_manifold && contact->is_solid && !contact->is_disabled &&
                     (is_awake_and_dynamic(b) || is_awake_and_dynamic(a)) &&
                     !(a->type == OBJECT_KINEMATIC && is_mover_carried_by(a, b));
    update->manifold = is_solved ? contact->first_manifold : 0;
    if (!is_solved)
        return;
    const Manifold *manifold = world_get_manifold(world, contact->first_manifold);
    update->bodies[0] = object_get_body_index(a);
    update->bodies[1] = object_get_body_index(b);
    Vec3 offset = update->bodies[0] ? vec3_sub(b->center, a->center) : vec3_zero();
    update->offset[0] = (float)offset.x;
    update->offset[1] = (float)offset.y;
    update->offset[2] = (float)offset.z;
    update->max_separation = (float)min_double(
        min_double(a->tuning.contact_processing_threshold, b->tuning.contact_processing_threshold), NO_POINT);
    update->color = manifold->color;
    update->point_count = manifold->point_count;
    update->has_more_manifolds = manifold->next != 0;
    update->has_material = contact->has_material;
    update->is_touching = int4_get_mask(manifold->points.separations < float4_splat((float)world->slop)) != 0;
    Float4 impulses = manifold->points.impulses;
    update->impulse = (impulses[0] + impulses[1]) + (impulses[2] + impulses[3]);
    for (;; manifold = world_get_manifold(world, manifold->next)) {
        if (!manifold_has_impulse(manifold))
            update->needs_ghost_test |= may_be_occluded(contact, a) || may_be_near_miss(world, manifold, a, b);
        if (a->type != OBJECT_DYNAMIC)
            update->is_deep |=
                -manifold_get_min_separation(manifold) > DEEP_FRACTION * b->inner_radius + world->slop / 4;
        if (!manifold->next)
            break;
    }
}

void summarize_contact(const World *world, ContactUpdate *update) {
    const Contact *contact = world_get_contact(world, update->contact);
    summarize(world, contact, contact_get_object(world, contact, 0), contact_get_object(world, contact, 1), update);
}

static bool is_sleeping_body(const Object *object) {
    return object->type == OBJECT_DYNAMIC && object->activation == ISLAND_SLEEPING;
}

static void update_contact(const World *world, ContactUpdate *update) {
    Contact *contact = world_get_contact(world, update->contact);
    const Object *a = contact_get_object(world, contact, 0), *b = contact_get_object(world, contact, 1);
    contact->is_ghost = false;
    bool is_current = !contact->is_dirty && !contact->is_reshaped &&
                      (contact->first_manifold ? recycle_manifolds(world, contact, a, b)
                                               : a->proxy.travel + b->proxy.travel <= contact->motion_threshold);
    if (!is_current)
        compute_manifolds(world, contact, update, a, b);
    if (update->is_replaced || contact->is_dirty || contact->is_reshaped ||
        (contact->first_manifold && (contact->has_listeners || is_sleeping_body(a) || is_sleeping_body(b)))) {
        update->needs_serial_update = true;
        return;
    }
    summarize(world, contact, a, b, update);
}

void update_contacts(const World *world, ContactUpdate *updates, uint32_t count, uint32_t worker) {
    constexpr uint32_t PREFETCH_DISTANCE = 4;
    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * PREFETCH_DISTANCE < count) {
            const char *contact = (const char *)world_get_contact(world, updates[i + 2 * PREFETCH_DISTANCE].contact);
            __builtin_prefetch(contact);
            __builtin_prefetch(contact + 64);
            __builtin_prefetch(contact + offsetof(Contact, motion_threshold));
            const char *manifold = (const char *)world->contacts.manifolds.items;
            size_t offset =
                world_get_contact(world, updates[i + PREFETCH_DISTANCE].contact)->first_manifold * sizeof(Manifold);
            for (size_t line = 0; offset && line < sizeof(Manifold); line += 64)
                __builtin_prefetch(manifold + offset + line);
        }
        updates[i].worker = (uint8_t)worker;
        update_contact(world, &updates[i]);
    }
}
