#include "physics/state/native_shapes.h"

#include "shim/geometry_shape.h"

/* What a slot was when its Bullet shape was last requested. */
typedef struct NativeChild {
    Geometry *owner; /* the slot's `geometry`, retained, so that the address of shape.geometry is not reused */
    Shape shape;
    NativeShape *native; /* owned if `shape` is scaled, else that of shape.geometry */
} NativeChild;

typedef struct NativeObject {
    NativeShape *compound;
    ARRAY(NativeChild) children;
} NativeObject;

static bool is_scaled(const Shape *shape) {
    return !vec3_equal(shape->scale, vec3_splat(1));
}

static bool has_same_geometry(const NativeChild *child, const Slot *slot) {
    return child->shape.geometry == slot->shape.geometry && vec3_equal(child->shape.scale, slot->shape.scale);
}

static void release_child(const NativeChild *child) {
    if (is_scaled(&child->shape))
        native_shape_destroy(child->native);
    geometry_release(child->owner);
}

static NativeObject *find_native_object(const World *world, uint32_t index) {
    return index < world->native_objects.count ? world->native_objects.items[index] : nullptr;
}

static NativeObject *find_or_create_native_object(World *world, uint32_t index) {
    if (!array_reserve(&world->native_objects, (size_t)index + 1))
        return nullptr;
    while (world->native_objects.count <= index)
        array_append(&world->native_objects, nullptr);
    NativeObject **entry = &world->native_objects.items[index];
    if (!*entry)
        *entry = calloc(1, sizeof **entry);
    if (*entry && !(*entry)->compound)
        (*entry)->compound = native_create_compound();
    return *entry && (*entry)->compound ? *entry : nullptr;
}

/* Makes child `index`, which exists or is the next one, match `slot`. */
static bool update_child(NativeObject *cache, uint32_t index, const Slot *slot) {
    NativeChild *child = &cache->children.items[index];
    bool exists = index < cache->children.count;
    Transform pose = shape_get_native_transform(&slot->shape);
    if (exists && has_same_geometry(child, slot)) {
        bool has_moved = !transform_equal(child->shape.transform, slot->shape.transform);
        child->shape = slot->shape;
        return !has_moved || native_compound_set_child(cache->compound, index, child->native, pose);
    }
    NativeChild created = {geometry_retain(slot->geometry), slot->shape,
                           is_scaled(&slot->shape)
                               ? geometry_create_native_shape(slot->shape.geometry, slot->shape.scale)
                               : geometry_get_native_shape(slot->shape.geometry)};
    if (!created.native || !native_compound_set_child(cache->compound, index, created.native, pose)) {
        release_child(&created);
        return false;
    }
    if (exists)
        release_child(child);
    else
        cache->children.count++;
    *child = created;
    return true;
}

static NativeObject *update_native_object(const Object *object) {
    NativeObject *cache = find_or_create_native_object(object->entity.world, object->entity.id.index);
    if (!cache || !array_reserve(&cache->children, object->slot_count))
        return nullptr;
    for (uint32_t i = 0; i < object->slot_count; i++)
        if (!update_child(cache, i, object_get_slot(object, i)))
            return nullptr;
    native_compound_finish_edit(cache->compound, object->slot_count);
    while (cache->children.count > object->slot_count)
        release_child(&cache->children.items[--cache->children.count]);
    return cache;
}

NativeShape *slot_get_native_shape(const Slot *slot) {
    if (!is_scaled(&slot->shape))
        return geometry_get_native_shape(slot->shape.geometry);
    uint32_t index = slot_get_index(slot);
    const NativeObject *cache = find_native_object(slot->entity.world, slot->object);
    if (!cache || index >= cache->children.count || !has_same_geometry(&cache->children.items[index], slot))
        cache = update_native_object(slot_get_object(slot));
    return cache ? cache->children.items[index].native : nullptr;
}

NativeShape *object_get_native_shape(const Object *object) {
    const Slot *only_slot = object->compound ? nullptr : object_get_slot(object, 0);
    if (only_slot && transform_is_identity(shape_get_native_transform(&only_slot->shape)))
        return slot_get_native_shape(only_slot);
    const NativeObject *cache = update_native_object(object);
    return cache ? cache->compound : nullptr;
}

void world_free_native_object(World *world, uint32_t index) {
    NativeObject *cache = find_native_object(world, index);
    if (!cache)
        return;
    native_shape_destroy(cache->compound);
    for (uint32_t i = 0; i < cache->children.count; i++)
        release_child(&cache->children.items[i]);
    array_free(&cache->children);
    free(cache);
    world->native_objects.items[index] = nullptr;
}

void world_free_native_objects(World *world) {
    for (uint32_t i = 0; i < world->native_objects.count; i++)
        world_free_native_object(world, i);
    array_free(&world->native_objects);
}
