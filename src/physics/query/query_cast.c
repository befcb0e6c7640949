#include <float.h>

#include "physics/query/query.h"
#include "physics/state/proxy/broadphase_query.h"

/* What a SlotCastVisitor returns to stop. */
constexpr double STOP_CAST = -1;

typedef struct CastContext {
    const Cast *cast;
    const QueryFilter *filter;
    Sweep sweep; /* of a shape */

    /* For the closest hit. */
    Hit *closest;
    bool has_closest;

    /* For all hits. */
    QueryResults *results;
    uint32_t max_results;
    const Slot *slot;         /* whose hits visit_ray_hit is receiving */
    double max_kept_fraction; /* no later hit is among the first `max_results` */
} CastContext;

static int compare_hits(const void *first, const void *second) {
    const Hit *a = first, *b = second;
    if (a->fraction != b->fraction)
        return ORDER(a->fraction, b->fraction);
    int order = compare_slot_references(&a->reference, &b->reference);
    return order != 0 ? order : ORDER(a->triangle, b->triangle);
}

static Hit make_ray_hit(const Slot *slot, const Ray *ray, const RayHit *hit) {
    Vec3 point = vec3_add_scaled(ray->origin, ray->translation, hit->fraction);
    return (Hit){make_slot_reference(slot), hit->fraction, point, hit->normal, hit->triangle, HIT_ENTRY};
}

static Hit make_initial_overlap_hit(const Cast *cast, SlotReference reference) {
    return (Hit){.reference = reference,
                 .point = cast->path.origin,
                 .triangle = NO_TRIANGLE,
                 .kind = cast->shape ? HIT_STARTED_OVERLAPPING : HIT_STARTED_INSIDE};
}

static inline bool cast_ray_at_slot(const Slot *slot, const Ray *ray, double max_fraction, Hit *hit) {
    Shape target = slot_get_world_shape(slot);
    RayHit shape_hit;
    if (!shape_cast_ray(&target, ray, max_fraction, &shape_hit))
        return false;
    *hit = make_ray_hit(slot, ray, &shape_hit);
    return true;
}

bool query_slot_ray(const Slot *slot, const Ray *ray, Hit *hit) {
    return cast_ray_at_slot(slot, ray, 1, hit);
}

/* The initial penetration up to which a shape rests on a surface: a pose read back from a vmath value, or left by the
 * solver, is never exact. */
static double get_resting_depth(const World *world, const Cast *cast) {
    double tolerance = 2 * FLT_EPSILON * vec3_max_component(vec3_abs(cast->path.origin));
    if (0.01 * shape_get_inner_radius(cast->shape) >= world->slop)
        return world->slop + tolerance;
    return min_double(world->slop, 0.01 * shape_get_bounding_radius(cast->shape, cast->path.origin)) + tolerance;
}

/* `max_fraction` depends on the order in which slots are visited, so it must not affect the bits of a hit. A sweep may
 * clamp its fraction to its limit, and a rotating sweep also derives its step size from it. */
static double get_sweep_limit(const Cast *cast, double max_fraction) {
    return vec3_is_zero(cast->rotation_vector) ? min_double(max_fraction + 1e-9, 1) : 1;
}

/* A shape that rests on a surface and moves into it hits at once. One that starts deeper does not hit it. */
static bool cast_shape_at_slot(const CastContext *state, const Slot *slot, double max_fraction, Hit *hit) {
    const Shape *moving = state->cast->shape;
    Shape target = slot_get_world_shape(slot);
    SweepHit shape_hit;
    if (!shape_sweep(moving, &state->sweep, &target, get_sweep_limit(state->cast, max_fraction), &shape_hit))
        return false;
    if (shape_hit.fraction == 0 && state->filter->report_initial_overlaps && shape_overlaps(moving, &target))
        return false;
    *hit = (Hit){make_slot_reference(slot), max_double(shape_hit.fraction, DBL_MIN),
                 shape_hit.point,           shape_hit.normal,
                 shape_hit.triangle,        HIT_ENTRY};
    return true;
}

static void traverse_world(const World *world, CastContext *state, SlotCastVisitor *visit) {
    const Cast *cast = state->cast;
    Vec3 center = cast->path.origin, half_extents = vec3_zero();
    if (cast->shape) {
        Sweep rotation = {.rotation = cast->rotation_vector, .pivot = cast->path.origin};
        Aabb box = vec3_is_zero(cast->rotation_vector) ? shape_compute_loose_aabb(cast->shape)
                                                       : shape_compute_swept_aabb(cast->shape, &rotation);
        center = aabb_center(box);
        half_extents = aabb_half_extents(box);
        state->sweep = rotation;
        state->sweep.translation = cast->path.translation;
        state->sweep.max_initial_depth = get_resting_depth(world, cast);
    }
    broadphase_cast(world, center, cast->path.translation, half_extents, visit, state);
}

/* The closest hit. */

static double keep_closest(CastContext *state, const Hit *hit) {
    if (!state->has_closest || compare_hits(hit, state->closest) < 0)
        *state->closest = *hit;
    state->has_closest = true;
    return state->closest->fraction;
}

static double visit_closest(void *context, Slot *slot, double max_fraction) {
    CastContext *state = context;
    if (!query_accepts(state->filter, slot))
        return max_fraction;
    Hit hit;
    bool is_hit = state->cast->shape ? cast_shape_at_slot(state, slot, max_fraction, &hit)
                                     : cast_ray_at_slot(slot, &state->cast->path, max_fraction, &hit);
    return is_hit ? keep_closest(state, &hit) : max_fraction;
}

static bool visit_first_overlap(void *context, Slot *slot) {
    CastContext *state = context;
    const Cast *cast = state->cast;
    Shape target = slot_get_world_shape(slot);
    if (query_accepts(state->filter, slot) &&
        (cast->shape ? shape_overlaps(cast->shape, &target) : shape_contains_point(&target, cast->path.origin))) {
        Hit hit = make_initial_overlap_hit(cast, make_slot_reference(slot));
        keep_closest(state, &hit);
    }
    return true;
}

bool query_cast_closest(const World *world, const Cast *cast, const QueryFilter *filter, Hit *hit) {
    CastContext state;
    state.cast = cast;
    state.filter = filter;
    state.closest = hit;
    state.has_closest = false;
    if (filter->report_initial_overlaps) {
        Aabb start = cast->shape ? shape_compute_loose_aabb(cast->shape) : aabb(cast->path.origin, cast->path.origin);
        broadphase_query_slots(world, start, visit_first_overlap, &state);
    }
    if (!state.has_closest)
        traverse_world(world, &state, visit_closest);
    return state.has_closest;
}

/* All hits. */

static bool add_hit(QueryResults *results, const Hit *hit) {
    Hit *added = query_results_add(results);
    if (added)
        *added = *hit;
    return added != nullptr;
}

static bool visit_ray_hit(void *context, const RayHit *shape_hit) {
    CastContext *state = context;
    if (shape_hit->fraction > state->max_kept_fraction)
        return true;
    Hit hit = make_ray_hit(state->slot, &state->cast->path, shape_hit);
    return add_hit(state->results, &hit);
}

/* A ray through an edge or a vertex hits each triangle there, at fractions that differ by rounding alone. */
static void merge_coincident_hits(QueryResults *results, uint32_t first, const Shape *target, const Ray *ray) {
    query_results_sort(results, first, compare_hits);
    double tolerance = 1e-12 * shape_get_bounding_radius(target, ray->origin) / vec3_length(ray->translation);
    Hit *hits = results->items;
    uint32_t last = first;
    for (uint32_t i = first + 1; i < results->count; i++) {
        if (hits[i].fraction - hits[last].fraction > tolerance)
            hits[++last] = hits[i];
    }
    results->count = last + 1;
}

static void add_ray_hits(CastContext *state, const Slot *slot) {
    Shape target = slot_get_world_shape(slot);
    uint32_t first = state->results->count;
    state->slot = slot;
    shape_cast_ray_all(&target, &state->cast->path, visit_ray_hit, state);
    if (state->results->count > first + 1)
        merge_coincident_hits(state->results, first, &target, &state->cast->path);
}

static double visit_all(void *context, Slot *slot, double max_fraction) {
    CastContext *state = context;
    QueryResults *results = state->results;
    if (!query_accepts(state->filter, slot))
        return max_fraction;
    Hit hit;
    if (!state->cast->shape)
        add_ray_hits(state, slot);
    else if (cast_shape_at_slot(state, slot, max_fraction, &hit))
        add_hit(results, &hit);

    /* With twice `max_results` hits, discard the farther half and shorten the cast. */
    if (state->max_results != 0 && results->count / 2 >= state->max_results) {
        query_results_sort(results, 0, compare_hits);
        query_results_truncate(results, state->max_results);
        state->max_kept_fraction = ((const Hit *)results->items)[state->max_results - 1].fraction;
    }
    return results->out_of_memory ? STOP_CAST : state->max_kept_fraction;
}

static void add_initial_overlaps(const World *world, const CastContext *state) {
    const Cast *cast = state->cast;
    OverlapQuery query = {.filter = state->filter, .max_results = state->max_results};
    QueryResults overlaps;
    if (cast->shape)
        query_overlap_shape(world, cast->shape, &query, &overlaps);
    else
        query_overlap_point(world, cast->path.origin, &query, &overlaps);
    for (uint32_t i = 0; i < overlaps.count; i++) {
        Hit hit = make_initial_overlap_hit(cast, ((const SlotReference *)overlaps.items)[i]);
        add_hit(state->results, &hit);
    }
    state->results->out_of_memory |= overlaps.out_of_memory;
    query_results_free(&overlaps);
}

void query_cast(const World *world, const Cast *cast, const QueryFilter *filter, uint32_t max_results,
                QueryResults *results) {
    query_results_init(results, sizeof(Hit));
    if (max_results == 1) {
        Hit hit;
        if (query_cast_closest(world, cast, filter, &hit))
            add_hit(results, &hit);
        return;
    }
    CastContext state = {
        .cast = cast, .filter = filter, .results = results, .max_results = max_results, .max_kept_fraction = 1};
    if (filter->report_initial_overlaps)
        add_initial_overlaps(world, &state);
    traverse_world(world, &state, visit_all);
    query_results_sort(results, 0, compare_hits);
    query_results_truncate(results, max_results);
}
