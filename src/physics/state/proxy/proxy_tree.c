#include "physics/state/proxy/proxy_tree.h"

static bool reserve_leaves(Bvh *tree, uint32_t total) {
    return total <= tree->leaf_count || bvh_reserve(tree, total - tree->leaf_count);
}

/* An object with a plane also has capacity in the tree of its type, where it goes when it loses the plane. */
bool broadphase_reserve(World *world, uint32_t object_count, uint32_t static_count, uint32_t plane_count) {
    return reserve_leaves(&world->trees[LAYER_STATIC], static_count) &&
           reserve_leaves(&world->trees[LAYER_ACTIVE], object_count - static_count) &&
           reserve_leaves(&world->trees[LAYER_UNBOUNDED], plane_count);
}

void proxy_remove_leaf(Object *object) {
    Proxy *proxy = &object->proxy;
    if (proxy->layer != LAYER_NONE)
        bvh_remove(&object->entity.world->trees[proxy->layer], proxy->leaf);
    proxy->layer = LAYER_NONE;
}

void proxy_update_layer(Object *object) {
    Proxy *proxy = &object->proxy;
    BroadphaseLayer layer = proxy_get_target_layer(object);
    if (layer == proxy->layer)
        return;
    proxy_remove_leaf(object);
    proxy->layer = layer;
    if (layer != LAYER_NONE)
        proxy->leaf =
            bvh_insert_deferred(&object->entity.world->trees[layer], proxy->fat_bounds, object->entity.id.index);
}
