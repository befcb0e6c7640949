/* The events of one step. End events caused between steps come first in the next step's events. */
#ifndef PHYSICS_STATE_EVENTS_H
#define PHYSICS_STATE_EVENTS_H

#include "base/vec3.h"
#include "physics/state/entity/entity.h"

typedef enum EventType {
    EVENT_CONTACT_BEGIN,
    EVENT_CONTACT_END,
    EVENT_HIT,
    EVENT_TRIGGER_BEGIN,
    EVENT_TRIGGER_END,
    EVENT_CONSTRAINT_BROKEN
} EventType;

/* The ids may be dead. The event retains them, so their indices are not reused. */
typedef struct Event {
    EventType type;
    EntityId a, b;                  /* two slots, the trigger first; or a constraint and a zeroed id */
    Vec3 point, normal;             /* begin and hit; from a to b */
    double approach_speed, impulse; /* hit; a broken constraint has the impulse */
} Event;

typedef struct Events {
    ARRAY(Event) list;
    uint32_t published; /* the number of leading events that belong to the last call; the rest belong to the next */
    uint32_t pending_end_count; /* begin events without an end event yet, for which `list` reserves capacity */
} Events;

/* An end event always succeeds. Any other event is dropped when memory runs out, and the step then fails. */
bool events_add(World *world, const Event *event);

/* Discards the published events. */
void events_open(World *world);
void events_publish(World *world);

#endif
