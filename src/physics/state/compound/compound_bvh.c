#include "physics/state/compound/compound_bvh.h"

#include "physics/state/compound/compound_mass.h"

/* For a shape that seldom moves, where the exact bounds of a hull are worth their cost. */
static Aabb compute_tight_aabb(const Shape *shape) {
    return shape->geometry->hull ? shape_compute_aabb(shape) : shape_compute_loose_aabb(shape);
}

void compound_bvh_insert_leaf(CompoundBvh *bvh, Slot *slot) {
    slot->leaf = bvh_insert_deferred(&bvh->tree, compute_tight_aabb(&slot->shape), slot->entity.id.index);
    slot->has_leaf = true;
}

bool compound_bvh_reserve(Object *object, uint32_t count) {
    if (object->compound_bvh)
        return bvh_reserve(&object->compound_bvh->tree, count - object->slot_count);
    if (count <= MAX_UNINDEXED_SLOTS)
        return true;
    object->compound_bvh = calloc(1, sizeof(CompoundBvh));
    object->compound_mass = malloc(sizeof(CompoundMass));
    if (!object->compound_bvh || !object->compound_mass || !bvh_reserve(&object->compound_bvh->tree, count)) {
        compound_bvh_free(object);
        return false;
    }
    compound_mass_recompute(object);
    for (uint32_t i = 0; i < object->slot_count; i++)
        compound_bvh_insert_leaf(object->compound_bvh, object_get_slot(object, i));
    bvh_flush(&object->compound_bvh->tree);
    return true;
}

void compound_bvh_free(Object *object) {
    if (object->compound_bvh)
        bvh_free(&object->compound_bvh->tree);
    free(object->compound_bvh);
    free(object->compound_mass);
    object->compound_bvh = nullptr;
    object->compound_mass = nullptr;
}

void compound_bvh_add(Object *object, Slot *slot) {
    if (!object->compound_bvh)
        return;
    compound_bvh_insert_leaf(object->compound_bvh, slot);
    compound_mass_add(object->compound_mass, slot);
}

void compound_bvh_remove(Object *object, const Slot *slot) {
    if (!object->compound_bvh)
        return;
    bvh_remove(&object->compound_bvh->tree, slot->leaf);
    compound_mass_remove(object->compound_mass, slot);
}

Aabb object_compute_loose_aabb(const Object *object, Transform pose) {
    if (object->slot_count > MAX_UNINDEXED_SLOTS)
        return aabb_transform(bvh_get_bounds(&object->compound_bvh->tree), pose);
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < object->slot_count; i++) {
        const Slot *slot = object_get_slot(object, i);
        Shape shape = slot->shape;
        shape.transform = slot->at_origin ? pose : transform_mul(pose, shape.transform);
        bounds = aabb_union(bounds, object->type == OBJECT_STATIC ? compute_tight_aabb(&shape)
                                                                  : shape_compute_loose_aabb(&shape));
    }
    return bounds;
}

Aabb object_compute_aabb(const Object *object) {
    Aabb bounds = object->slot_count ? aabb_empty() : aabb(object->transform.p, object->transform.p);
    for (uint32_t i = 0; i < object->slot_count; i++) {
        Shape shape = slot_get_world_shape(object_get_slot(object, i));
        bounds = aabb_union(bounds, shape_compute_aabb(&shape));
    }
    return bounds;
}

static bool is_centered_sphere(const Object *object) {
    if (object->slot_count != 1)
        return false;
    const Shape *shape = &object_get_slot(object, 0)->shape;
    return (shape_get_kind(shape) == GEOMETRY_SPHERE || shape_get_kind(shape) == GEOMETRY_CIRCLE) &&
           vec3_equal(shape->transform.p, object->mass.frame.p);
}

void object_update_radii(Object *object) {
    Vec3 center = object->mass.frame.p;
    if (object->compound_bvh)
        bvh_flush(&object->compound_bvh->tree);
    if (object->slot_count > MAX_UNINDEXED_SLOTS) {
        Aabb bounds = bvh_get_bounds(&object->compound_bvh->tree);
        object->bounding_radius = vec3_length(vec3_max(vec3_sub(bounds.upper, center), vec3_sub(center, bounds.lower)));
        object->inner_radius = object->compound_mass->inner_radius;
    } else {
        object->bounding_radius = 0;
        object->inner_radius = HUGE_VAL;
        for (uint32_t i = 0; i < object->slot_count; i++) {
            const Shape *shape = &object_get_slot(object, i)->shape;
            object->bounding_radius = max_double(object->bounding_radius, shape_get_bounding_radius(shape, center));
            object->inner_radius = min_double(object->inner_radius, shape_get_inner_radius(shape));
        }
    }
    object->rotational_radius = is_centered_sphere(object) ? 0 : object->bounding_radius;
}
