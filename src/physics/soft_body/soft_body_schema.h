/* The state of soft bodies, for snapshots and serialization. */
#ifndef PHYSICS_SOFT_BODY_SOFT_BODY_SCHEMA_H
#define PHYSICS_SOFT_BODY_SOFT_BODY_SCHEMA_H

#include "physics/state/schema/schema.h"

extern const EntityType SOFT_BODY_TYPE;

#endif
