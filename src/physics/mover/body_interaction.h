/* The effect of a mover on dynamic bodies: its push and its weight. */
#ifndef PHYSICS_MOVER_BODY_INTERACTION_H
#define PHYSICS_MOVER_BODY_INTERACTION_H

#include "physics/state/mover.h"

/* Derives push_velocity and push_duration from a move by `translation` that has just been committed. */
void mover_start_push(Mover *mover, Vec3 translation);

/* Accelerates the dynamic bodies in mover->contacts towards push_velocity, with at most max_push_force in total. */
void mover_push_bodies(Mover *mover, double dt);

/* Adds the mover's mass and weight to its ground, if that is an awake dynamic body, until mover_unload_ground. */
void mover_load_ground(Mover *mover, double dt);
void mover_unload_ground(Mover *mover, double dt);

#endif
