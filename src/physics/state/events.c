#include "physics/state/world.h"

#include <string.h>

bool events_add(World *world, const Event *event) {
    Events *events = &world->events;
    if (event->type == EVENT_CONTACT_END || event->type == EVENT_TRIGGER_END) {
        events->pending_end_count--;
    } else {
        bool begins = event->type == EVENT_CONTACT_BEGIN || event->type == EVENT_TRIGGER_BEGIN;
        if (!array_reserve(&events->list, (size_t)events->list.count + events->pending_end_count + 1 + begins)) {
            world->out_of_memory = true;
            return false;
        }
        events->pending_end_count += begins;
    }
    array_append(&events->list, *event);
    entity_retain_id(world, event->a);
    entity_retain_id(world, event->b);
    return true;
}

void events_open(World *world) {
    Events *events = &world->events;
    if (!events->published)
        return;
    for (uint32_t i = 0; i < events->published; i++) {
        entity_unretain_id(world, events->list.items[i].a);
        entity_unretain_id(world, events->list.items[i].b);
    }
    events->list.count -= events->published;
    memmove(events->list.items, events->list.items + events->published, events->list.count * sizeof(Event));
    events->published = 0;
}

void events_publish(World *world) {
    world->events.published = world->events.list.count;
}
