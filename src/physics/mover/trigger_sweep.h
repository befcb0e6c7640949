/* Trigger events for the path of a mover. The step only tests the positions at which substeps find the capsule, so a
 * trigger that a move enters and leaves between two of them is reported here. */
#ifndef PHYSICS_MOVER_TRIGGER_SWEEP_H
#define PHYSICS_MOVER_TRIGGER_SWEEP_H

#include "physics/mover/capsule.h"

/* The first entry into a trigger, or the last exit from it. `time` is the segment index plus a fraction. */
typedef struct TriggerCrossing {
    const Slot *trigger;
    double time;
    bool is_exit;
} TriggerCrossing;

/* A zeroed one is empty. */
typedef struct TriggerSweep {
    ARRAY(TriggerCrossing) crossings; /* an entry and then its exit, for each trigger */
    uint32_t segment_count;
    bool out_of_memory;
} TriggerSweep;

/* Appends the straight segment from `start` to capsule->position to the path. */
void trigger_sweep_add_segment(TriggerSweep *sweep, const Capsule *capsule, Vec3 start);

/* Frees `sweep`, and adds a begin and an end event, in path order, for each trigger on the path that the step does not
 * report itself. The path ends at capsule->position. Adds no event and returns false on allocation failure. */
[[nodiscard]] bool trigger_sweep_finish(TriggerSweep *sweep, const Capsule *capsule);

#endif
