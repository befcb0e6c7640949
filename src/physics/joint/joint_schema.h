/* The state of constraints, for snapshots and serialization. */
#ifndef PHYSICS_JOINT_JOINT_SCHEMA_H
#define PHYSICS_JOINT_JOINT_SCHEMA_H

#include "physics/state/schema/schema.h"

extern const EntityType CONSTRAINT_TYPE;

#endif
