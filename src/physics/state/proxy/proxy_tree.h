/* Keeps the world's BVHs equal to the fat bounds of its objects. Insertions and moves are deferred, and
 * broadphase_flush applies them in one batch. The trees are a cache: no result depends on when they were flushed. */
#ifndef PHYSICS_STATE_PROXY_PROXY_TREE_H
#define PHYSICS_STATE_PROXY_PROXY_TREE_H

#include "physics/state/world.h"

/* Ensures that the trees have capacity for these totals, so that a flush never allocates. */
[[nodiscard]] bool broadphase_reserve(World *world, uint32_t object_count, uint32_t static_count, uint32_t plane_count);

/* The tree in which the object belongs. */
static inline BroadphaseLayer proxy_get_target_layer(const Object *object) {
    if (!proxy_is_in_tree(object))
        return LAYER_NONE;
    return object->unbounded_count ? LAYER_UNBOUNDED : object->type == OBJECT_STATIC ? LAYER_STATIC : LAYER_ACTIVE;
}

/* After a change of fat_bounds alone. */
static inline void proxy_move_leaf(Object *object) {
    bvh_move_deferred(&object->entity.world->trees[object->proxy.layer], object->proxy.leaf, object->proxy.fat_bounds);
}

/* Inserts or removes the leaf, or moves it to another tree, if proxy.layer is not the target layer. */
void proxy_update_layer(Object *object);

void proxy_remove_leaf(Object *object);

/* Call before searching world->trees. */
static inline void broadphase_flush(World *world) {
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        bvh_flush(&world->trees[layer]);
}

#endif
