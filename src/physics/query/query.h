/* Spatial queries on a world. They write nothing to it, so they can run on several threads at once, and need
 * broadphase_flush to have been called since the last edit. Results refer to entities by id, so they stay safe to read
 * after scripts have run, and do not depend on the shape of the trees. A `max_results` of 0 is no limit. */
#ifndef PHYSICS_QUERY_QUERY_H
#define PHYSICS_QUERY_QUERY_H

#include "base/thread_pool.h"
#include "collision/cast/ray.h"
#include "collision/distance/distance.h"
#include "physics/query/query_results.h"
#include "physics/state/world.h"

typedef struct QueryFilter {
    Filter bits;
    bool include_triggers, report_initial_overlaps;
    uint32_t ignored_count;
    const uint64_t *ignored; /* serials of objects, ascending */
} QueryFilter;

static inline QueryFilter make_query_filter() {
    return (QueryFilter){.bits = {UINT64_MAX, UINT64_MAX, 0}, .include_triggers = true};
}

/* Orders serials, for qsort and bsearch. */
int compare_serials(const void *a, const void *b);

static inline bool query_accepts(const QueryFilter *filter, const Slot *slot) {
    return filters_match(&filter->bits, &slot->properties.filter) &&
           (filter->include_triggers || !slot_is_trigger(slot)) &&
           (filter->ignored_count == 0 || !bsearch(&slot_get_object(slot)->entity.serial, filter->ignored,
                                                   filter->ignored_count, sizeof *filter->ignored, compare_serials));
}

/* A slot as it was when a query found it. */
typedef struct SlotReference {
    EntityId object, slot;
    uint64_t object_serial;
    uint32_t index;
} SlotReference;

static inline SlotReference make_slot_reference(const Slot *slot) {
    return (SlotReference){slot_get_object(slot)->entity.id, slot->entity.id, slot_get_object(slot)->entity.serial,
                           slot_get_index(slot)};
}

/* Older objects first, and then by slot. */
static inline int compare_slot_references(const SlotReference *a, const SlotReference *b) {
    return a->object_serial != b->object_serial ? ORDER(a->object_serial, b->object_serial) : ORDER(a->index, b->index);
}

/* Overlaps. Each initializes `results` as an array of SlotReference, which the caller frees. */

typedef struct OverlapQuery {
    const QueryFilter *filter;
    uint32_t max_results;
    bool every_slot; /* else only the first slot of each object */
} OverlapQuery;

void query_overlap_aabb(const World *world, Aabb box, const OverlapQuery *query, QueryResults *results);
void query_overlap_point(const World *world, Vec3 point, const OverlapQuery *query, QueryResults *results);
void query_overlap_shape(const World *world, const Shape *shape, const OverlapQuery *query, QueryResults *results);

/* Casts. */

/* A ray, or a convex shape that rotates by `rotation_vector` about `path.origin` as that point moves along the ray. */
typedef struct Cast {
    Ray path;
    const Shape *shape; /* nullptr for a ray */
    Vec3 rotation_vector;
} Cast;

typedef enum HitKind { HIT_ENTRY, HIT_STARTED_INSIDE, HIT_STARTED_OVERLAPPING } HitKind;

typedef struct Hit {
    SlotReference reference;
    double fraction; /* above 0 for an entry, else 0 */
    Vec3 point, normal;
    uint32_t triangle;
    HitKind kind;
} Hit;

/* Initializes `results` as an array of Hit, nearest first, which the caller frees. */
void query_cast(const World *world, const Cast *cast, const QueryFilter *filter, uint32_t max_results,
                QueryResults *results);

/* The first hit of query_cast. It never allocates. */
bool query_cast_closest(const World *world, const Cast *cast, const QueryFilter *filter, Hit *hit);

typedef struct BatchHit {
    EntityId slot; /* zeroed for a miss, whose fraction is 1 */
    double fraction;
    Vec3 normal;
} BatchHit;

typedef struct BatchCast {
    union {
        Ray path;     /* the input */
        BatchHit hit; /* the output */
    };
    uint32_t cell, sorted_index; /* scratch space of query_cast_batch */
} BatchCast;

/* Replaces each `path` with the closest hit of `prototype` along it. A prototype's shape must be posed for a path that
 * starts at the origin. `pool` may be nullptr. It never allocates. */
void query_cast_batch(const World *world, ThreadPool *pool, const Cast *prototype, const QueryFilter *filter,
                      BatchCast *casts, uint32_t count);

/* Against one slot, whether its object is enabled or not. */
bool query_slot_ray(const Slot *slot, const Ray *ray, Hit *hit);

/* Contacts. Each initializes `results` as an array of ContactResult, which the caller frees. */

typedef struct ContactResult {
    SlotReference a, b;
    Separation separation;
    uint32_t point_index; /* within its pair of slots */
} ContactResult;

void query_contacts(const Object *object, const QueryFilter *filter, uint32_t max_results, QueryResults *results);
void query_pair_contacts(const Object *a, const Object *b, uint32_t max_results, QueryResults *results);

#endif
