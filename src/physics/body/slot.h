/* Creating, editing and destroying slots. After an edit the next query and step see the change, the mass is recomputed,
 * and the object and the bodies that rested on the slot are awake. An edit that fails changes nothing. */
#ifndef PHYSICS_BODY_SLOT_H
#define PHYSICS_BODY_SLOT_H

#include "physics/state/object.h"

typedef struct SlotDef {
    Geometry *geometry; /* the slot retains it */
    Transform local;    /* unscaled */
    Collider collider;
    ShapeProperties properties;
    bool start_mass_update;     /* this and the next apply only when the slot is created */
    bool start_static_contacts; /* false: a new static slot wakes no sleeping body that it overlaps */
} SlotDef;

/* With default properties, at the object's origin. */
SlotDef make_slot_def(Geometry *geometry);

/* These three fail on an object that is not a compound, and the last two also on a chain segment. */
Slot *slot_create(Object *object, const SlotDef *def, Error *error);
bool slot_destroy(Slot *slot, Error *error);
bool slot_check_removable(const Slot *slot, Error *error);

/* Destroys `count` consecutive slots of a compound, from `first` on, with one mass update. */
void slot_destroy_range(Slot *first, uint32_t count);

SlotDef slot_get_def(const Slot *slot);
bool slot_set_def(Slot *slot, const SlotDef *def, Error *error);
bool slot_set_geometry(Slot *slot, Geometry *geometry, Error *error);

/* The caller has checked the range of each value. */
void slot_set_properties(Slot *slot, const ShapeProperties *properties);

/* `local` is in scaled dimensions. Fails on an object that is not a compound. */
bool slot_set_local_transform(Slot *slot, Transform local, Error *error);

#endif
