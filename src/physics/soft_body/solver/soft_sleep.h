/* Sleep. Soft bodies that touch each other, and the islands of rigid bodies that they touch, sleep together. */
#ifndef PHYSICS_SOFT_BODY_SOLVER_SOFT_SLEEP_H
#define PHYSICS_SOFT_BODY_SOLVER_SOFT_SLEEP_H

#include "physics/state/soft_body.h"

struct SoftSolver;

/* Also restarts its sleep timer, and marks it as modified. */
void soft_body_wake(SoftBody *body);

/* Wakes the dynamic objects and soft bodies that `body` may support. */
void soft_body_wake_neighbours(SoftBody *body);

/* Wakes the sleeping soft bodies whose surroundings have changed, and loads all awake ones that are not loaded. Needs
 * list_fast_objects. */
void wake_disturbed_bodies(const struct SoftSolver *solver);

/* Before update_sleep: advances the timers, joins the islands that a soft body connects, and keeps those awake whose
 * soft bodies still move. */
void soft_solver_vote_on_sleep(struct SoftSolver *solver);

/* After update_sleep: puts the soft bodies to sleep that are at rest, and whose islands have fallen asleep. */
void soft_solver_update_sleep(const struct SoftSolver *solver);

#endif
