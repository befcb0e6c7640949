#include "physics/mover/depenetration.h"

#include "physics/state/proxy/broadphase_query.h"

constexpr uint32_t MAX_PUSH_COUNT = 12;

/* The solver separates a dynamic body from the capsule, so an overlap below this fraction of the radius is ignored. */
constexpr double SOLVER_DEPTH = 1.0 / 8;

/* The maximum depth, as a fraction of the radius, from which a one-way shape pushes the capsule out. A moving shape can
 * rise into the capsule between two moves. */
constexpr double STATIC_ONE_WAY_DEPTH = 1.0 / 16;
constexpr double MOVING_ONE_WAY_DEPTH = 1.0 / 2;

typedef struct Push {
    const Slot *slot;
    double distance;
} Push;

typedef struct OverlapContext {
    const Capsule *capsule;
    Depenetration *depenetration;
    double min_depth; /* a shallower overlap is ignored */
    uint32_t push_count;
    Push pushes[MAX_PUSH_COUNT];

    Shape shape;
    CapsuleHit deepest;
    double depth;
} OverlapContext;

static double get_remaining_push(const OverlapContext *query, const Slot *slot) {
    double remaining = slot->properties.push_limit;
    for (uint32_t i = 0; i < query->push_count; i++)
        remaining -= query->pushes[i].slot == slot ? query->pushes[i].distance : 0;
    return remaining;
}

static bool should_depenetrate(const OverlapContext *query, const Slot *slot, Vec3 outward, double depth) {
    const Mover *mover = query->capsule->mover;
    if (slot_get_object(slot)->type == OBJECT_DYNAMIC && depth < SOLVER_DEPTH * mover->radius &&
        !is_walkable(mover, outward))
        return false;
    if (!slot_is_one_sided(slot))
        return true;
    bool one_way = !vec3_is_zero(slot->properties.one_way);
    double fraction = slot_get_object(slot)->type == OBJECT_STATIC ? STATIC_ONE_WAY_DEPTH : MOVING_ONE_WAY_DEPTH;
    query->depenetration->inside_one_way |= one_way;
    return !query->depenetration->ignores_one_sided && slot_blocks_direction(slot, outward) &&
           (!one_way || depth <= fraction * mover->radius);
}

static bool visit_overlap(void *context, Slot *slot) {
    OverlapContext *query = context;
    bool is_soft = slot->properties.push_limit < query->capsule->min_push_limit;
    if (!capsule_can_collide(query->capsule, slot) || is_soft != (query->depenetration->soft_hits != nullptr) ||
        get_remaining_push(query, slot) <= 1e-9 * slot->properties.push_limit)
        return true;
    Shape target = slot_get_world_shape(slot);
    Separation found;
    if (!shape_compute_distance(&target, &query->shape, -query->min_depth, &found))
        return true;
    double depth = -found.distance;
    if (depth > query->min_depth && should_depenetrate(query, slot, found.normal, depth) &&
        (depth > query->depth || (depth == query->depth && slot->entity.serial < query->deepest.slot->entity.serial))) {
        query->deepest = (CapsuleHit){slot, 0, found.point, found.normal, found.triangle_a};
        query->depth = depth;
    }
    return true;
}

static bool find_deepest(OverlapContext *query) {
    query->shape = capsule_get_shape(query->capsule);
    query->depth = 0;
    world_query_slots(query->capsule->world, shape_compute_loose_aabb(&query->shape), visit_overlap, query);
    return query->depth > 0;
}

static void init_overlap_context(OverlapContext *query, const Capsule *capsule, Depenetration *depenetration,
                                 double min_depth) {
    query->capsule = capsule;
    query->depenetration = depenetration;
    query->min_depth = min_depth;
    query->push_count = 0;
}

/* Walkable ground pushes straight up, so a capsule that overlaps a slope keeps its x and z. */
static Vec3 get_minimum_translation(const OverlapContext *query) {
    Vec3 normal = query->deepest.normal;
    return is_walkable(query->capsule->mover, normal) ? vec3(0, query->depth / normal.y, 0)
                                                      : vec3_scale(normal, query->depth);
}

bool capsule_is_free(const Capsule *capsule) {
    OverlapContext query;
    init_overlap_context(&query, capsule, &(Depenetration){.ignores_one_sided = true}, capsule->allowed_penetration);
    return !find_deepest(&query);
}

/* The search for a free position, for overlaps whose pushes cancel each other. */

static bool is_free_at(Capsule trial, Vec3 offset) {
    trial.position = vec3_add(trial.position, offset);
    return capsule_is_free(&trial);
}

/* Whether the capsule can move by `offset` without penetrating any shape by more than `depth`. That is limited to half
 * the radius, so the capsule's axis crosses no surface. */
static bool is_path_clear(Capsule trial, Vec3 offset, double depth) {
    CapsuleHit hit;
    trial.allowed_penetration = min_double(depth + capsule_get_tolerance(&trial), trial.mover->radius / 2);
    return !capsule_advance(&trial, offset, &hit);
}

typedef struct PointContext {
    const Capsule *capsule;
    Vec3 point;
} PointContext;

static bool is_point_outside(void *context, Slot *slot) {
    const PointContext *query = context;
    Shape shape = slot_get_world_shape(slot);
    return !capsule_can_collide(query->capsule, slot) || !shape_contains_point(&shape, query->point);
}

/* Whether the capsule's centre, moving by `offset`, enters no shape once it has left the solids that it starts in. */
static bool is_exit_path(const Capsule *capsule, Vec3 offset) {
    Vec3 center = capsule_get_shape(capsule).transform.p;
    double min_step = capsule->mover->radius / 4 / vec3_length(offset), fraction = 0;
    PointContext query = {capsule, center};
    while (fraction < 1 &&
           !world_query_slots(capsule->world, aabb(query.point, query.point), is_point_outside, &query)) {
        fraction = min_double(fraction + max_double(min_step, fraction / 16), 1);
        query.point = vec3_add_scaled(center, offset, fraction);
    }
    CapsuleHit wall;
    return !capsule_cast_ray(capsule, (Ray){query.point, vec3_scale(offset, 1 - fraction)}, &wall);
}

/* Moves along `offset`, whose end is free, to the first free position that bisection finds. */
static void move_to_free(Capsule *capsule, Vec3 offset) {
    double blocked = 0, free = 1, length = vec3_length(offset);
    while ((free - blocked) * length > capsule->allowed_penetration) {
        double middle = (blocked + free) / 2;
        if (is_free_at(*capsule, vec3_scale(offset, middle)))
            free = middle;
        else
            blocked = middle;
    }
    capsule->position = vec3_add_scaled(capsule->position, offset, free);
}

static bool try_offset(Capsule *capsule, Vec3 offset, double depth) {
    if ((offset.z != 0 && capsule->world->settings.planar) || !is_free_at(*capsule, offset) ||
        !(capsule->mover->was_teleported ? is_exit_path(capsule, offset) : is_path_clear(*capsule, offset, depth)))
        return false;
    move_to_free(capsule, offset);
    return true;
}

/* Moves to the closest free position within one diameter that the capsule can reach from its penetration `depth`. A
 * teleport can put it deep inside solids, so the search then extends to twice total_height, and further upward. */
static bool find_free_position(Capsule *capsule, double depth) {
    static constexpr Vec3 DIRECTIONS[] = {{0, 1, 0},  {1, 0, 0},  {-1, 0, 0}, {0, 0, 1},   {0, 0, -1},
                                          {1, 0, 1},  {-1, 0, 1}, {1, 0, -1}, {-1, 0, -1}, {1, 1, 0},
                                          {-1, 1, 0}, {0, 1, 1},  {0, 1, -1}, {0, -1, 0}};
    const Mover *mover = capsule->mover;
    double max_distance = 2.001 * (mover->was_teleported ? mover->total_height : mover->radius);
    double max_upward_distance = mover->was_teleported ? max_double(4096 * mover->radius, max_distance) : max_distance;
    double distance = mover->radius / 64;
    while (distance <= max_upward_distance) {
        for (size_t i = 0; i < (distance <= max_distance ? COUNT_OF(DIRECTIONS) : 1); i++)
            if (try_offset(capsule, vec3_scale(vec3_normalize_or(DIRECTIONS[i], UP), distance), depth))
                return true;
        distance *= sqrt(2);
    }
    return false;
}

/* For an overlap that the pushes from `start` have not resolved. Returns false if the capsule is crushed. */
static bool resolve_opposed_pushes(Capsule *capsule, const OverlapContext *query, Vec3 start) {
    const Slot *slot = query->deepest.slot;
    if (query->depth <= capsule_get_tolerance(capsule) || query->depenetration->soft_hits ||
        slot->properties.push_limit <= capsule->mover->total_height || slot_is_one_sided(slot))
        return true;
    Capsule trial = *capsule;
    if (capsule->mover->was_teleported)
        trial.position = start;
    if (!find_free_position(&trial, query->depth))
        return false;
    capsule->position = trial.position;
    return true;
}

bool capsule_depenetrate(Capsule *capsule, Depenetration *depenetration) {
    Vec3 start = capsule->position;
    OverlapContext query;
    init_overlap_context(&query, capsule, depenetration, 1.5 * capsule->allowed_penetration);
    while (find_deepest(&query)) {
        if (query.push_count == MAX_PUSH_COUNT)
            return resolve_opposed_pushes(capsule, &query, start);
        Vec3 push = get_minimum_translation(&query);
        double length = vec3_length(push),
               distance = min_double(length, get_remaining_push(&query, query.deepest.slot));
        query.pushes[query.push_count++] = (Push){query.deepest.slot, distance};
        if (depenetration->soft_hits)
            hits_add(depenetration->soft_hits, &query.deepest, 1);
        capsule_slide(capsule, vec3_scale(push, distance / length));
    }
    return true;
}

bool capsule_try_fit(Capsule *capsule) {
    OverlapContext query;
    init_overlap_context(&query, capsule, &(Depenetration){.ignores_one_sided = true}, capsule_get_tolerance(capsule));
    if (!find_deepest(&query))
        return true;
    if (!is_walkable(capsule->mover, query.deepest.normal))
        return false;
    capsule->position = vec3_add(capsule->position, get_minimum_translation(&query));
    return !find_deepest(&query);
}
