/* Reads records of the serialized format, and checks every size, type and range against their schemas. */
#ifndef PHYSICS_WORLD_SNAPSHOT_RECORD_READER_H
#define PHYSICS_WORLD_SNAPSHOT_RECORD_READER_H

#include "geometry/shapes/geometry.h"
#include "physics/state/schema/schema.h"
#include "physics/world/snapshot/format.h"

typedef struct ByteSpan {
    const uint8_t *data;
    size_t size;
} ByteSpan;

/* A zeroed reader may be freed. */
typedef struct RecordReader {
    ByteSpan sections;
    size_t memory_budget; /* the bytes that the rest of the data may still allocate */
    ARRAY(Geometry *) geometries;
} RecordReader;

/* Checks the header, the checksum and the list of sections, and creates the geometry. Borrows `bytes`. */
bool record_reader_open(RecordReader *reader, ByteSpan bytes, GeometryStatistics *statistics, Error *error);
void record_reader_free(RecordReader *reader);

/* Sets `payload` to the next section with this tag, and advances `cursor`, which starts as reader->sections. */
bool find_next_section(ByteSpan *cursor, Section section, ByteSpan *payload);

/* Overwrites the fields that the section has. `record` owns no memory before the call, and must be passed to
 * schema_free_record even after a failure. An id gets the generation 1 if it was current, and else 0. Links and ids are
 * not checked. */
bool record_reader_read(RecordReader *reader, ByteSpan payload, const Schema *schema, void *record, Error *error);

/* Charges an allocation to the memory budget. */
bool record_reader_charge(RecordReader *reader, size_t size, Error *error);

#endif
