#include "physics/mover/trigger_sweep.h"

#include "physics/contact/contact.h"
#include "physics/state/proxy/broadphase_query.h"

typedef struct SegmentContext {
    TriggerSweep *sweep;
    const Slot *visitor;
    Shape start, end;
    Vec3 translation;
} SegmentContext;

static Shape get_shape_at(Capsule capsule, Vec3 position) {
    capsule.position = position;
    return capsule_get_shape(&capsule);
}

/* The fraction of `translation` at which `shape` first touches `trigger`, or a negative value if it never does. */
static double find_first_touch(const Shape *shape, Vec3 translation, const Shape *trigger) {
    SweepHit hit;
    if (shape_overlaps(trigger, shape))
        return 0;
    return shape_sweep(shape, &(Sweep){.translation = translation}, trigger, 1, &hit) ? hit.fraction : -1;
}

static void add_crossing(TriggerSweep *sweep, const Slot *trigger, double entry_time, double exit_time) {
    for (uint32_t i = 1; i < sweep->crossings.count; i += 2) {
        if (sweep->crossings.items[i].trigger == trigger) {
            sweep->crossings.items[i].time = exit_time;
            return;
        }
    }
    if (!array_reserve(&sweep->crossings, (size_t)sweep->crossings.count + 2)) {
        sweep->out_of_memory = true;
        return;
    }
    array_append(&sweep->crossings, ((TriggerCrossing){trigger, entry_time, false}));
    array_append(&sweep->crossings, ((TriggerCrossing){trigger, exit_time, true}));
}

static double visit_trigger(void *context, Slot *slot, double max_fraction) {
    const SegmentContext *segment = context;
    if (!slot_is_trigger(slot) || !slot->properties.trigger_events || slot->object == segment->visitor->object ||
        !filters_match(&slot->properties.filter, &segment->visitor->properties.filter))
        return max_fraction;
    Shape trigger = slot_get_world_shape(slot);
    double entry = find_first_touch(&segment->start, segment->translation, &trigger);
    if (entry >= 0) {
        double reverse = find_first_touch(&segment->end, vec3_neg(segment->translation), &trigger);
        double exit = reverse >= 0 ? max_double(1 - reverse, entry) : entry, base = segment->sweep->segment_count;
        add_crossing(segment->sweep, slot, base + entry, base + exit);
    }
    return max_fraction;
}

void trigger_sweep_add_segment(TriggerSweep *sweep, const Capsule *capsule, Vec3 start) {
    const Mover *mover = capsule->mover;
    if (capsule->world->trigger_count == 0 || vec3_equal(start, capsule->position))
        return;
    const Slot *visitor = world_find_slot(capsule->world, mover->slot);
    if (!visitor || !visitor->properties.trigger_events || slot_is_trigger(visitor) ||
        !mover_get_object(mover)->enabled)
        return;
    SegmentContext segment = {sweep, visitor, get_shape_at(*capsule, start), capsule_get_shape(capsule),
                              vec3_sub(capsule->position, start)};
    world_cast(capsule->world, segment.start.transform.p, segment.translation, capsule->geometry->bounds.upper,
               visit_trigger, &segment);
    sweep->segment_count++;
}

/* Whether the step has reported the begin, or will report it because the path ends inside `trigger`. */
static bool is_reported_by_step(const Capsule *capsule, const Slot *trigger) {
    const Contact *contact = contact_find(world_find_slot(capsule->world, capsule->mover->slot), trigger);
    Shape trigger_shape = slot_get_world_shape(trigger), end = capsule_get_shape(capsule);
    return (contact && (contact->is_reported || contact->is_filtered)) || shape_overlaps(&trigger_shape, &end);
}

static int compare_crossings(const void *left, const void *right) {
    const TriggerCrossing *a = left, *b = right;
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return a->trigger != b->trigger ? ORDER(a->trigger->entity.serial, b->trigger->entity.serial)
                                    : ORDER(a->is_exit, b->is_exit);
}

static bool add_events(TriggerSweep *sweep, const Capsule *capsule) {
    TriggerCrossing *crossings = sweep->crossings.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sweep->crossings.count; i += 2) {
        if (!is_reported_by_step(capsule, crossings[i].trigger)) {
            crossings[count++] = crossings[i];
            crossings[count++] = crossings[i + 1];
        }
    }
    Events *events = &capsule->world->events;
    if (!array_reserve(&events->list, (size_t)events->list.count + events->pending_end_count + count))
        return false;
    qsort(crossings, count, sizeof *crossings, compare_crossings);
    for (uint32_t i = 0; i < count; i++) {
        Event event = {.type = crossings[i].is_exit ? EVENT_TRIGGER_END : EVENT_TRIGGER_BEGIN,
                       .a = crossings[i].trigger->entity.id,
                       .b = capsule->mover->slot};
        events_add(capsule->world, &event);
    }
    return true;
}

bool trigger_sweep_finish(TriggerSweep *sweep, const Capsule *capsule) {
    if (sweep->crossings.count == 0)
        return !sweep->out_of_memory;
    bool succeeded = !sweep->out_of_memory && add_events(sweep, capsule);
    array_free(&sweep->crossings);
    return succeeded;
}
