#include "physics/broadphase/proxy_update.h"

#include "physics/state/compound/compound_bvh.h"
#include "physics/state/contact_store.h"
#include "physics/state/sleep.h"

/* Fat bounds are padded by this fraction of bounding_radius, and swept by this many substeps of the current motion. */
constexpr double PADDING_FRACTION = 0.1;
constexpr double PREDICTED_SUBSTEPS = 4;

bool proxy_fit_bounds(Object *object, Vec3 translation) {
    Proxy *proxy = &object->proxy;
    double margin = object->entity.world->contact_margin;
    proxy->bounds = object_compute_loose_aabb(object, object->transform);
    /* Only a body that can move needs the margin, since every pair with contact points has one. */
    bool can_move = object->type == OBJECT_DYNAMIC || object->type == OBJECT_KINEMATIC;
    Aabb required = aabb_pad(proxy->bounds, can_move ? margin : 0);
    double padding =
        object->type == OBJECT_STATIC ? 0 : min_double(PADDING_FRACTION * object->bounding_radius, 10 * margin);
    Aabb target = aabb_sweep(aabb_pad(required, padding), vec3_scale(translation, PREDICTED_SUBSTEPS));
    double max_excess = 2 * padding + PREDICTED_SUBSTEPS * vec3_max_component(vec3_abs(translation));
    if (aabb_contains(proxy->fat_bounds, required) && aabb_contains(aabb_pad(target, max_excess), proxy->fat_bounds))
        return false;
    proxy->fat_bounds = target;
    proxy->needs_pairs = true;
    return true;
}

bool broadphase_expect(Object *object, Vec3 translation) {
    Proxy *proxy = &object->proxy;
    Aabb swept = aabb_sweep(proxy->bounds, translation);
    if (!proxy_is_in_tree(object) || aabb_contains(proxy->fat_bounds, swept))
        return false;
    proxy->fat_bounds = aabb_union(proxy->fat_bounds, swept);
    proxy->needs_pairs = true;
    proxy_move_leaf(object);
    return true;
}

void broadphase_mark_dirty(Object *object) {
    object->proxy.edited_bounds = aabb_infinite();
    object_add_to_list(object, LIST_DIRTY);
}

void broadphase_remove(Object *object) {
    object_wake_bodies_in_fluids(object, aabb_infinite());
    object_destroy_pairs(object);
    proxy_remove_leaf(object);
    object->proxy.fat_bounds = aabb_empty();
    entity_mark_modified(&object->entity);
}

void broadphase_mark_slot(Object *object, const Slot *slot) {
    Aabb *edited = &object->proxy.edited_bounds;
    if (object->type == OBJECT_DYNAMIC || object->slot_count < 2) {
        *edited = aabb_infinite();
    } else if (edited->upper.x != HUGE_VAL) {
        Shape shape = slot_get_world_shape(slot);
        *edited = aabb_union(*edited, shape_compute_loose_aabb(&shape));
    }
}

void broadphase_refresh_slots(Object *object) {
    if (!proxy_is_in_tree(object)) {
        broadphase_remove(object);
        return;
    }
    bool has_moved = proxy_fit_bounds(object, vec3_zero());
    if (object->proxy.layer != proxy_get_target_layer(object))
        proxy_update_layer(object);
    else if (has_moved)
        proxy_move_leaf(object);
    object_add_to_list(object, LIST_DIRTY);
}

void broadphase_refresh(Object *object) {
    object->proxy.edited_bounds = aabb_infinite();
    broadphase_refresh_slots(object);
}
