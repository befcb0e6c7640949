/* Copies a struct to and from an image, as its schema directs. An image is the struct followed by the contents of its
 * arrays, to which its own pointers point. It retains what the struct shares. */
#ifndef PHYSICS_WORLD_SNAPSHOT_COPY_PLAN_H
#define PHYSICS_WORLD_SNAPSHOT_COPY_PLAN_H

#include "physics/state/schema/schema.h"

typedef struct ByteRange {
    uint32_t offset, size;
} ByteRange;

/* A schema, reduced to what copying needs. */
typedef struct CopyPlan {
    size_t size;
    ARRAY(ByteRange) plain_ranges;
    ARRAY(const Field *) owned_fields;  /* arrays and optional elements */
    ARRAY(const Field *) shared_fields; /* reference-counted pointers */
} CopyPlan;

/* `plan` is zeroed, and must be freed even after a failure. */
bool copy_plan_init(CopyPlan *plan, const Schema *schema, Error *error);
void copy_plan_free(CopyPlan *plan);

size_t image_count_bytes(const CopyPlan *plan, const void *record);

/* `image` has image_count_bytes bytes, aligned for any type. */
void image_write(const CopyPlan *plan, void *image, const void *record);
void image_release_references(const CopyPlan *plan, const void *image);

/* Whether `record` has an element in exactly the optional members in which `image` has one. */
bool image_has_same_optionals(const CopyPlan *plan, const void *image, const void *record);

/* Grows the arrays of `record` to hold those of `image`, and allocates the optional elements that it lacks. */
[[nodiscard]] bool image_reserve_record(const CopyPlan *plan, const void *image, void *record);

/* Follows image_reserve_record. Leaves the caches of `record` alone. */
void image_read(const CopyPlan *plan, const void *image, void *record);

#endif
