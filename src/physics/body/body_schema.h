/* The state of objects, slots and chains, for snapshots and serialization. */
#ifndef PHYSICS_BODY_BODY_SCHEMA_H
#define PHYSICS_BODY_BODY_SCHEMA_H

#include "physics/state/schema/schema.h"

extern const EntityType OBJECT_TYPE, SLOT_TYPE, CHAIN_TYPE;

#endif
