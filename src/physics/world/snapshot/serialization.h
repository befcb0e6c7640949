/* Writes a whole world as sections of the serialized format, and reads it back. */
#ifndef PHYSICS_WORLD_SNAPSHOT_SERIALIZATION_H
#define PHYSICS_WORLD_SNAPSHOT_SERIALIZATION_H

#include "physics/state/world.h"
#include "physics/world/snapshot/record_reader.h"
#include "physics/world/snapshot/record_writer.h"

/* Not during a step. The caller may add sections of its own, and then calls record_writer_finish. */
bool world_serialize(World *world, RecordWriter *writer, Error *error);

/* `world` is new, and keeps only what is not state, such as its workers. Every id has the generation 1. After a failure
 * the world can only be destroyed. */
bool world_deserialize(World *world, RecordReader *reader, Error *error);

#endif
