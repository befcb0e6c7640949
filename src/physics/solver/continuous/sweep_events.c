#include "physics/solver/continuous/sweep_events.h"

#include <string.h>

#include "physics/contact/pair_update.h"
#include "physics/state/contact_store.h"

static void report_impact(World *world, Contact *contact, const SweepEvent *impact) {
    const ShapeProperties *p = &impact->own->properties, *q = &impact->other->properties;
    const Slot *older = contact_get_slot(world, contact, contact->is_swapped),
               *newer = contact_get_slot(world, contact, !contact->is_swapped);
    Event event = {.a = older->entity.id,
                   .b = newer->entity.id,
                   .point = impact->point,
                   .normal = older == impact->other ? impact->normal : vec3_neg(impact->normal)};
    if (p->contact_events || q->contact_events)
        contact_report(world, contact, true, event);
    if (!(p->hit_events || q->hit_events) || impact->approach_speed <= world->settings.hit_threshold)
        return;
    event.type = EVENT_HIT;
    event.approach_speed = impact->approach_speed;
    event.impulse = impact->impulse;
    events_add(world, &event);
}

static void report_event(World *world, const SweepEvent *event) {
    Contact *contact = ensure_contact(event->own, event->other);
    if (!contact)
        return;
    if (event->type == SWEEP_IMPACT)
        report_impact(world, contact, event);
    else if (!contact->is_filtered)
        contact_report(world, contact, event->type == SWEEP_TRIGGER_BEGIN, (Event){});
}

/* The bits of a time, which is not negative, have the order of its value. */
static uint64_t get_time_key(double time) {
    uint64_t key;
    time = fabs(time);
    memcpy(&key, &time, sizeof key);
    return key;
}

void report_sweep_events(World *world, const SweptBody *bodies, uint32_t body_count) {
    uint32_t count = 0;
    for (const SweptBody *body = bodies; body < bodies + body_count; body++)
        for (const SweepEvent *event = body->events; event; event = event->next)
            count++;
    if (!count)
        return;
    SortItem *items = arena_allocate(&world->workspace->arena, SortItem, count);
    const SweepEvent **events = arena_allocate(&world->workspace->arena, const SweepEvent *, count);
    if (!items || !events) {
        world->out_of_memory = true;
        return;
    }
    /* Ties in time are broken by the body's serial, and then by the order in which its sweep added the events. */
    uint32_t index = 0;
    for (const SweptBody *body = bodies; body < bodies + body_count; body++) {
        uint32_t position = UINT16_MAX;
        for (const SweepEvent *event = body->events; event; event = event->next, index++, position -= position > 0) {
            events[index] = event;
            items[index] =
                (SortItem){get_time_key(event->time), body->object->entity.serial << 16 | position, {index, 0}};
        }
    }
    sort_items(items, count);
    for (uint32_t i = 0; i < count; i++)
        report_event(world, events[items[i].values[0]]);
}
