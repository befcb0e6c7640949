#include "physics/state/proxy/broadphase_query.h"

#include "physics/state/compound/compound_bvh.h"

constexpr size_t CACHE_LINE_SIZE = 64;

[[gnu::always_inline]] static inline void prefetch_slot(const void *slot) {
#pragma GCC unroll 4
    for (size_t offset = 0; offset < offsetof(Slot, properties.trigger); offset += CACHE_LINE_SIZE)
        __builtin_prefetch((const char *)slot + offset);
}

/* Prefetches what a query reads of the object with entity index `index`, so that those cache misses overlap. Its first
 * slot is usually the next entity, and a wrong guess is harmless. */
[[gnu::always_inline]] static inline Object *prefetch_object(const World *world, uint32_t index) {
    Object *object = world_get_object(world, index);
    __builtin_prefetch(object);
    __builtin_prefetch(&object->transform.q.w);
    if (index + 1 < world->entities.records.count && world_get_entity(world, index + 1))
        prefetch_slot(world_get_entity(world, index + 1));
    return object;
}

/* Items are visited in groups of this many, so that their cache misses overlap. */
constexpr uint32_t PREFETCH_GROUP_SIZE = 8;

static bool query_compound_bvh(const Object *object, Aabb local_box, SlotVisitor *visit, void *context) {
    BvhQuery query;
    bvh_query_begin(&query, &object->compound_bvh->tree, local_box);
    for (uint32_t count = PREFETCH_GROUP_SIZE; count == PREFETCH_GROUP_SIZE;) {
        Slot *slots[PREFETCH_GROUP_SIZE];
        count = 0;
        for (uint32_t item; count < PREFETCH_GROUP_SIZE && (item = bvh_query_next(&query)); count++)
            prefetch_slot(slots[count] = world_get_slot(object->entity.world, item));
        for (uint32_t i = 0; i < count; i++)
            if (!visit(context, slots[i]))
                return false;
    }
    return true;
}

bool object_query_slots(const Object *object, Aabb box, SlotVisitor *visit, void *context) {
    if (proxy_is_in_tree(object) && !aabb_overlaps(box, object->proxy.bounds))
        return true;
    if (object->slot_count == 1)
        return visit(context, object_get_slot(object, 0));
    if (object->compound_bvh)
        return query_compound_bvh(object, aabb_transform(box, transform_inverse(object->transform)), visit, context);
    for (uint32_t i = 0; i < object->slot_count; i++) {
        Slot *slot = object_get_slot(object, i);
        Shape shape = slot_get_world_shape(slot);
        if (aabb_overlaps(box, shape_compute_loose_aabb(&shape)) && !visit(context, slot))
            return false;
    }
    return true;
}

bool object_query_local_slots(const Object *object, Aabb box, SlotVisitor *visit, void *context) {
    if (object->compound_bvh)
        return query_compound_bvh(object, box, visit, context);
    for (uint32_t i = 0; i < object->slot_count; i++) {
        Slot *slot = object_get_slot(object, i);
        if (aabb_overlaps(box, shape_compute_loose_aabb(&slot->shape)) && !visit(context, slot))
            return false;
    }
    return true;
}

[[gnu::always_inline]] static inline bool visit_objects(const World *world, Aabb box, ObjectVisitor *visit,
                                                        void *context) {
    BvhQuery query;
    bvh_query_begin(&query, world->trees, box);
    for (const Bvh *tree = world->trees; tree < world->trees + LAYER_COUNT; tree++) {
        bvh_query_restart(&query, tree);
        for (uint32_t count = tree->leaf_count ? PREFETCH_GROUP_SIZE : 0; count == PREFETCH_GROUP_SIZE;) {
            Object *objects[PREFETCH_GROUP_SIZE];
            count = 0;
            for (uint32_t item; count < PREFETCH_GROUP_SIZE && (item = bvh_query_next(&query)); count++)
                objects[count] = prefetch_object(world, item);
            for (uint32_t i = 0; i < count; i++)
                if (!visit(context, objects[i]))
                    return false;
        }
    }
    return true;
}

bool broadphase_query_objects(const World *world, Aabb box, ObjectVisitor *visit, void *context) {
    return visit_objects(world, box, visit, context);
}

typedef struct SlotQuery {
    Aabb box;
    SlotVisitor *visit;
    void *context;
} SlotQuery;

static inline bool visit_object_slots(void *context, Object *object) {
    const SlotQuery *query = context;
    /* The leaf of a static object has no margin, so the tree has already tested its bounds. */
    if (object->slot_count == 1 && object->type == OBJECT_STATIC)
        return query->visit(query->context, object_get_slot(object, 0));
    return object_query_slots(object, query->box, query->visit, query->context);
}

bool broadphase_query_slots(const World *world, Aabb box, SlotVisitor *visit, void *context) {
    return visit_objects(world, box, visit_object_slots, &(SlotQuery){box, visit, context});
}

typedef struct SlotCast {
    Vec3 origin, translation, half_extents;
    SlotCastVisitor *visit;
    void *context;
} SlotCast;

static double cast_compound_bvh(const Object *object, const SlotCast *cast, double max_fraction) {
    Mat3 axes = mat3_from_quat(object->transform.q);
    Mat3 absolute_axes = mat3(vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z));
    BvhCast traversal;
    bvh_cast_begin(&traversal, &object->compound_bvh->tree,
                   mat3_apply_transposed(axes, vec3_sub(cast->origin, object->transform.p)),
                   mat3_apply_transposed(axes, cast->translation),
                   mat3_apply_transposed(absolute_axes, cast->half_extents));
    for (uint32_t item; max_fraction >= 0 && (item = bvh_cast_next(&traversal, max_fraction));) {
        Slot *slot = world_get_slot(object->entity.world, item);
        prefetch_slot(slot);
        max_fraction = cast->visit(cast->context, slot, max_fraction);
    }
    return max_fraction;
}

static inline double cast_object(const Object *object, const SlotCast *cast, double max_fraction) {
    if (object->compound_bvh)
        return cast_compound_bvh(object, cast, max_fraction);
    for (uint32_t i = 0; i < object->slot_count && max_fraction >= 0; i++)
        max_fraction = cast->visit(cast->context, object_get_slot(object, i), max_fraction);
    return max_fraction;
}

void broadphase_cast(const World *world, Vec3 origin, Vec3 translation, Vec3 half_extents, SlotCastVisitor *visit,
                     void *context) {
    SlotCast cast = {origin, translation, half_extents, visit, context};
    double max_fraction = 1;
    BvhCast traversal;
    bvh_cast_begin(&traversal, world->trees, origin, translation, half_extents);
    for (const Bvh *tree = world->trees; tree < world->trees + LAYER_COUNT; tree++) {
        bvh_cast_restart(&traversal, tree);
        for (uint32_t item;
             traversal.count > 0 && max_fraction >= 0 && (item = bvh_cast_next(&traversal, max_fraction));)
            max_fraction = cast_object(prefetch_object(world, item), &cast, max_fraction);
    }
}
