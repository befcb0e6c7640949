/* Finds the first impact in the remaining motion of a sweep. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_TIME_OF_IMPACT_H
#define PHYSICS_SOLVER_CONTINUOUS_TIME_OF_IMPACT_H

#include "physics/solver/continuous/swept_body.h"

typedef struct Impact {
    Slot *own, *other;
    double fraction;    /* of the remaining motion */
    Vec3 point, normal; /* on `other` at the time of impact, and out of it */
    Vec3 drift;         /* see sweep_get_drift */
    double depth;       /* the penetration that was allowed, because the slots already touched */
} Impact;

/* Leaves the candidates in the worker's `items`. */
bool find_first_impact(const BodySweep *sweep, Impact *impact);

/* Whether one-way slots and callbacks let the slots of `impact` collide. On a worker, a callback makes this false and
 * sets SweptBody.needs_callbacks. */
bool is_impact_enabled(const BodySweep *sweep, const Impact *impact);

/* Whether the slots are among the sweep's `touches`. */
bool sweep_has_touch(const BodySweep *sweep, const Slot *own, const Slot *other);

/* Whether the slot is too thin to have a core: once it touches a mesh, only the narrow phase knows its side. A mesh
 * counts as its hull. */
bool slot_is_flat(const Slot *slot);

/* Whether an impact of these slots is resolved at once. Otherwise the body waits for the next substep's solver. */
bool can_take_impulse(const BodySweep *sweep, const Slot *own, const Slot *other);

/* A penetration that is small for the slot. */
double slot_get_skin(const Slot *slot);

#endif
