/* Depenetration of a mover's capsule. */
#ifndef PHYSICS_MOVER_DEPENETRATION_H
#define PHYSICS_MOVER_DEPENETRATION_H

#include "physics/mover/capsule.h"

typedef struct Depenetration {
    bool ignores_one_sided; /* input: the capsule is passing through one-sided shapes, so they do not push */
    bool inside_one_way;    /* output */
    MoverHits *soft_hits;   /* if not nullptr, only soft shapes push, and are listed here */
} Depenetration;

/* Moves the capsule out of the shapes that it overlaps, never through another solid. Returns false if it is crushed: it
 * still overlaps a shape, and no free position is near. */
bool capsule_depenetrate(Capsule *capsule, Depenetration *depenetration);

/* Whether the capsule overlaps no shape, one-sided shapes aside. */
bool capsule_is_free(const Capsule *capsule);

/* Lifts the capsule out of a walkable slope, and returns whether it then overlaps nothing. */
bool capsule_try_fit(Capsule *capsule);

#endif
