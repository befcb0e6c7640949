#include "physics/solver/continuous/trigger_crossing.h"

#include "physics/solver/continuous/sweep_candidates.h"

/* The fraction of `motion` at which `moving` first touches `target`, or -1. If only `target` can be swept, it is swept
 * the other way, without the rotation. */
static double find_first_touch(const Shape *moving, const Sweep *motion, const Shape *target) {
    SweepHit hit;
    bool has_hit =
        shape_can_be_swept(moving)
            ? shape_sweep(moving, motion, target, 1, &hit)
            : shape_can_be_swept(target) &&
                  shape_sweep(target, &(Sweep){.translation = vec3_neg(motion->translation)}, moving, 1, &hit);
    return has_hit ? hit.fraction : -1;
}

static void find_crossing(const BodySweep *sweep, const Slot *own, const Slot *other, double fraction) {
    const Object *other_object = slot_get_object(other);
    Sweep motion = sweep_get_relative_motion(sweep, sweep_get_drift(sweep, other_object));
    motion.translation = vec3_scale(motion.translation, fraction);
    motion.rotation = vec3_scale(motion.rotation, fraction);
    Shape start = slot_get_shape_at(own, sweep->pose.transform),
          target = slot_get_shape_at(other, object_get_pose_at(other_object, sweep->time).transform);
    bool starts_inside = shape_overlaps(&start, &target);
    double entry = starts_inside ? 0 : find_first_touch(&start, &motion, &target);
    if (entry < 0)
        return;
    double duration = (1 - sweep->time) * fraction;
    SweepEvent event = {
        .type = SWEEP_TRIGGER_BEGIN, .time = sweep->time + entry * duration, .own = own, .other = other};
    if (!starts_inside)
        sweep_add_event(sweep, event);

    Pose end_pose = advance_pose(sweep->object, sweep->pose, motion.translation, motion.rotation);
    Shape end = slot_get_shape_at(own, end_pose.transform);
    if (shape_overlaps(&end, &target))
        return;
    Sweep reverse = {
        .translation = vec3_neg(motion.translation), .rotation = vec3_neg(motion.rotation), .pivot = end_pose.center};
    double reverse_entry = find_first_touch(&end, &reverse, &target);
    event.type = SWEEP_TRIGGER_END;
    event.time = sweep->time + (reverse_entry < 0 ? entry : max_double(1 - reverse_entry, entry)) * duration;
    sweep_add_event(sweep, event);
}

void find_trigger_crossings(const BodySweep *sweep, double fraction) {
    find_sweep_candidates(sweep, CANDIDATES_SENSOR, fraction);
    for (uint32_t i = 0; i < sweep->scratch->items.count; i++) {
        const uint32_t *slots = sweep->scratch->items.items[i].values;
        find_crossing(sweep, world_get_slot(sweep->world, slots[0]), world_get_slot(sweep->world, slots[1]), fraction);
    }
}
