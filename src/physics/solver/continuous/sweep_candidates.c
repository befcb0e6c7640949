#include "physics/solver/continuous/sweep_candidates.h"

#include "physics/contact/contact.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/joint.h"
#include "physics/state/mover.h"
#include "physics/state/proxy/broadphase_query.h"
#include "physics/state/safe_distance.h"

Vec3 sweep_get_drift(const BodySweep *sweep, const Object *other) {
    const Motion *motion = object_get_motion(other);
    if (!motion)
        return vec3_zero();
    Vec3 drift = motion_get_translation(motion);
    if (other->type != OBJECT_DYNAMIC) {
        Vec3 offset = vec3_sub(sweep->pose.center, vec3_add_scaled(other->center, drift, sweep->time));
        drift = vec3_add(drift, vec3_cross(motion->rotation, offset));
    }
    return vec3_scale(drift, 1 - sweep->time);
}

Sweep sweep_get_relative_motion(const BodySweep *sweep, Vec3 drift) {
    return (Sweep){.translation = vec3_sub(sweep->translation, drift),
                   .rotation = sweep->object->rotational_radius > 0 ? sweep->rotation : vec3_zero(),
                   .pivot = sweep->pose.center};
}

typedef struct CandidateSearch {
    const BodySweep *sweep;
    CandidateType type;
    double fraction;
    Aabb bounds;       /* of the swept body over its rotation */
    Aabb swept_bounds; /* and over its translation */

    const Object *other;
    Transform other_transform;
    Sweep motion; /* relative to `other` */
    const Slot *slot;
} CandidateSearch;

/* object_query_slots, for the object at `transform`. */
static bool query_slots_at(const Object *object, Transform transform, Aabb box, SlotVisitor *visit, void *context) {
    if (transform_equal(transform, object->transform))
        return object_query_slots(object, box, visit, context);
    return object_query_local_slots(object, aabb_transform(box, transform_inverse(transform)), visit, context);
}

static bool add_candidate(void *context, Slot *other) {
    const CandidateSearch *search = context;
    bool is_sensor = slot_is_trigger(search->slot) || slot_is_trigger(other);
    return is_sensor != (search->type == CANDIDATES_SENSOR) || !slots_interact(search->slot, other) ||
           scratch_push(search->sweep->scratch, items, make_entity_pair_item(&search->slot->entity, &other->entity));
}

static bool visit_own_slot(void *context, Slot *slot) {
    CandidateSearch *search = context;
    Shape shape = slot_get_shape_at(slot, search->sweep->pose.transform);
    search->slot = slot;
    Aabb bounds = aabb_pad(shape_compute_swept_aabb(&shape, &search->motion), search->sweep->world->slop);
    return query_slots_at(search->other, search->other_transform, bounds, add_candidate, search);
}

/* Of two fast bodies only one is swept against the other: the faster, or else the newer. */
static bool is_swept_first(const Object *object, const Object *other) {
    const Motion *motion = object_get_motion(other);
    if (!motion || !is_fast_motion(other, motion->translation, vec3_zero()))
        return true;
    double own_distance = vec3_length_squared(object_get_motion(object)->translation),
           distance = vec3_length_squared(motion->translation);
    return distance != own_distance ? distance < own_distance : other->entity.serial < object->entity.serial;
}

static bool is_candidate_object(const CandidateSearch *search, const Object *other) {
    const Object *object = search->sweep->object;
    if (search->type == CANDIDATES_SENSOR)
        return (object_has_triggers(object) || object_has_triggers(other)) && is_swept_first(object, other);
    if (object_responds(other))
        return !search->sweep->is_carried && is_swept_first(object, other);
    return other->type != OBJECT_TRIGGER && !is_mover_carried_by(other, object);
}

static bool visit_object(void *context, Object *other) {
    CandidateSearch *search = context;
    const BodySweep *sweep = search->sweep;
    const Object *object = sweep->object;
    if (!aabb_overlaps(search->swept_bounds, other->proxy.fat_bounds) || other == object ||
        !is_candidate_object(search, other) || (object->first_joint_edge && joints_block_contact(object, other)))
        return true;
    Vec3 drift = sweep_get_drift(sweep, other);
    Sweep *motion = &search->motion;
    *motion = sweep_get_relative_motion(sweep, drift);
    if (search->type == CANDIDATES_SOLID && (object_responds(other) || !vec3_is_zero(drift)) &&
        (sweep->is_carried || !is_fast_motion(object, motion->translation, motion->rotation)))
        return true;
    motion->translation = vec3_scale(motion->translation, search->fraction);
    motion->rotation = vec3_scale(motion->rotation, search->fraction);
    search->other = other;
    search->other_transform = object_get_pose_at(other, sweep->time).transform;
    if (object->slot_count == 1) {
        search->slot = object_get_slot(object, 0);
        return query_slots_at(other, search->other_transform, aabb_sweep(search->bounds, motion->translation),
                              add_candidate, search);
    }
    Aabb other_bounds =
        sweep->time > 0 ? object_compute_loose_aabb(other, search->other_transform) : other->proxy.bounds;
    double padding = object->rotational_radius * min_double(vec3_length(motion->rotation), 2) + sweep->world->slop;
    Aabb bounds =
        aabb_intersection(aabb_sweep(aabb_pad(other_bounds, padding), vec3_neg(motion->translation)), search->bounds);
    return aabb_is_empty(bounds) || query_slots_at(object, sweep->pose.transform, bounds, visit_own_slot, search);
}

void find_sweep_candidates(const BodySweep *sweep, CandidateType type, double fraction) {
    const World *world = sweep->world;
    const Object *object = sweep->object;
    CandidateSearch search;
    search.sweep = sweep;
    search.type = type;
    search.fraction = fraction;
    search.bounds = sweep->time > 0 ? object_compute_loose_aabb(object, sweep->pose.transform) : object->proxy.bounds;
    if (object->rotational_radius > 0)
        search.bounds = aabb_intersection(
            aabb_pad(search.bounds, object->rotational_radius * fraction * vec3_length(sweep->rotation)),
            aabb_around(sweep->pose.center, vec3_splat(object->bounding_radius)));
    search.bounds = aabb_pad(search.bounds, world->slop);
    search.swept_bounds = aabb_sweep(search.bounds, vec3_scale(sweep->translation, fraction));
    sweep->scratch->items.count = 0;
    /* The object has a pair with every other whose fat bounds overlap its own. */
    if (aabb_contains(object->proxy.fat_bounds, search.swept_bounds) && !object->proxy.needs_pairs) {
        uint32_t edge = entity_get_first_edge(&object->entity);
        while (edge && visit_object(&search, follow_pair_edge(world, edge)))
            edge = get_next_pair_edge(world, edge);
    } else {
        broadphase_query_objects(world, search.swept_bounds, visit_object, &search);
    }
    if (sweep->scratch->items.count > 1)
        sort_items(sweep->scratch->items.items, sweep->scratch->items.count);
}
