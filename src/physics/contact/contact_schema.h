/* The state of the contact graph, for snapshots and serialization. */
#ifndef PHYSICS_CONTACT_CONTACT_SCHEMA_H
#define PHYSICS_CONTACT_CONTACT_SCHEMA_H

#include "physics/state/schema/schema.h"

extern const Schema PAIR_SCHEMA, CONTACT_SCHEMA, MANIFOLD_SCHEMA;

/* After deserialization, once objects and slots are loaded: checks every list of the store, and rebuilds what is
 * derived from it. */
bool contact_store_load(World *world, Error *error);

#endif
