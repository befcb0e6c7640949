/* The state of movers, for snapshots and serialization. */
#ifndef PHYSICS_MOVER_MOVER_SCHEMA_H
#define PHYSICS_MOVER_MOVER_SCHEMA_H

#include "physics/state/schema/schema.h"

extern const EntityType MOVER_TYPE;

#endif
