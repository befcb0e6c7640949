/* The total mass properties of an object's slots. A small object computes them on demand. A large compound keeps
 * running sums, so that the cost of an edit does not depend on slot_count. */
#ifndef PHYSICS_STATE_COMPOUND_COMPOUND_MASS_H
#define PHYSICS_STATE_COMPOUND_COMPOUND_MASS_H

#include "physics/state/object.h"

typedef struct MassSums {
    Vec3 origin; /* near the slots, for precision */
    double mass;
    Vec3 moment;  /* about `origin` */
    Mat3 inertia; /* about `origin` */
    double peak_mass, peak_inertia;
    uint32_t term_count; /* slots that contribute a positive mass */
} MassSums;

typedef struct CompoundMass {
    MassSums weighted;      /* of the slots with a positive density */
    MassSums massless;      /* of the other slots, at a density of 1 */
    double inner_radius;    /* at most that of the thinnest slot */
    uint32_t removal_count; /* since the sums were recomputed; each removal adds rounding error */
} CompoundMass;

/* Sets object->compound_mass from the object's slots. */
void compound_mass_recompute(Object *object);

/* For an object with a compound_mass. Call the second before a change of the slot's shape or density, and the first
 * after it. */
void compound_mass_add(CompoundMass *mass, const Slot *slot);
void compound_mass_remove(CompoundMass *mass, const Slot *slot);

/* In the object's frame. */
MassProperties object_sum_slot_mass(Object *object);

/* The same with a density of 1, for an object whose slots have no mass. */
MassProperties object_sum_unit_mass(Object *object);

/* The inertia about the origin of a unit mass at `offset`. */
static inline Mat3 compute_point_inertia(Vec3 offset) {
    return mat3_add(mat3_diagonal(vec3_splat(vec3_length_squared(offset))), mat3_outer(vec3_neg(offset), offset));
}

#endif
