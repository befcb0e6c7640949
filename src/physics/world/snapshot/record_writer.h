/* Writes records in the serialized format, as their schemas direct. */
#ifndef PHYSICS_WORLD_SNAPSHOT_RECORD_WRITER_H
#define PHYSICS_WORLD_SNAPSHOT_RECORD_WRITER_H

#include "geometry/shapes/geometry.h"
#include "physics/state/schema/schema.h"
#include "physics/world/snapshot/format.h"

typedef struct GeometryNumber {
    const Geometry *geometry;
    uint32_t number; /* from 1, in the order of the geometry sections */
} GeometryNumber;

/* A zeroed writer is empty. After a failure it ignores further writes, and record_writer_finish reports it. */
typedef struct RecordWriter {
    uint8_t *bytes;
    size_t size, capacity;
    const char *failure;
    const EntityTable *entities; /* for records with ids */
    GeometryNumber *geometries;  /* an open-addressed hash table of those written */
    uint32_t geometry_count, geometry_capacity;
} RecordWriter;

/* Writes a section for each geometry of `record` that has none yet, and then the record's own. */
void record_writer_add_section(RecordWriter *writer, Section section, const Schema *schema, const void *record);

/* Completes the header and appends the checksum. The result is in `bytes` and `size`. */
bool record_writer_finish(RecordWriter *writer, Error *error);

void record_writer_free(RecordWriter *writer);

#endif
