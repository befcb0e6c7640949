/* How vehicles take part in snapshots, the state hash and serialization. */
#ifndef PHYSICS_VEHICLE_VEHICLE_SCHEMA_H
#define PHYSICS_VEHICLE_VEHICLE_SCHEMA_H

#include "physics/state/schema/schema.h"

extern const EntityType VEHICLE_TYPE;

#endif
