#include "physics/body/terrain_edit.h"

#include "geometry/mesh/surface.h"
#include "physics/body/compound_edit.h"
#include "physics/body/slot.h"
#include "physics/contact/contact.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/proxy/broadphase_query.h"

/* The world bounds of the cells that have a sample of `patch`, both before and after it is applied. */
static Aabb compute_edited_bounds(const Slot *slot, const HeightPatch *patch) {
    const HeightTree *tree = surface_get_height_tree(slot->geometry->surface);
    uint32_t end_column = patch->first_column + patch->column_count, end_row = patch->first_row + patch->row_count;
    Aabb bounds = aabb_empty();
    for (uint32_t row = patch->first_row - (patch->first_row > 0); row <= end_row && row < tree->rows; row++)
        for (uint32_t column = patch->first_column - (patch->first_column > 0);
             column <= end_column && column < tree->columns; column++)
            bounds = aabb_include(bounds, height_tree_get_sample(tree, column, row));
    for (size_t i = 0; i < (size_t)patch->column_count * patch->row_count; i++) {
        bounds.lower.y = min_double(bounds.lower.y, patch->heights[i]);
        bounds.upper.y = max_double(bounds.upper.y, patch->heights[i]);
    }
    Shape shape = slot_get_world_shape(slot);
    return aabb_transform(aabb(vec3_mul(bounds.lower, shape.scale), vec3_mul(bounds.upper, shape.scale)),
                          shape.transform);
}

typedef struct NeighborSearch {
    const Slot *terrain;
    Aabb bounds;
    ARRAY(const Slot *) slots;
} NeighborSearch;

/* Tests the slot's own bounds, because the fat bounds in the tree depend on how its object has moved. */
static bool add_neighbor(void *context, Slot *slot) {
    NeighborSearch *search = context;
    Shape shape = slot_get_world_shape(slot);
    return slot->object == search->terrain->object || !slots_interact(slot, search->terrain) ||
           !aabb_overlaps(search->bounds, shape_compute_loose_aabb(&shape)) || array_push(&search->slots, slot);
}

static int compare_slot_serials(const void *a, const void *b) {
    return ORDER((*(const Slot *const *)a)->entity.serial, (*(const Slot *const *)b)->entity.serial);
}

/* Sorts the neighbours first, so that bodies wake in an order that does not depend on the trees. */
static void reset_neighbor_contacts(NeighborSearch *search) {
    if (search->slots.count > 1)
        qsort((void *)search->slots.items, search->slots.count, sizeof(const Slot *), compare_slot_serials);
    for (uint32_t i = 0; i < search->slots.count; i++) {
        Contact *contact = contact_find(search->slots.items[i], search->terrain);
        if (contact)
            contact_mark_reshaped(search->terrain->entity.world, contact);
    }
}

/* Takes over the caller's reference to `geometry`. */
static void replace_terrain(Slot *slot, Geometry *geometry, const Shape *shape, Aabb edited_bounds) {
    Object *object = slot_get_object(slot);
    compound_bvh_remove(object, slot);
    geometry_release(slot->geometry);
    slot->geometry = geometry;
    slot->shape = *shape;
    compound_bvh_add(object, slot);
    entity_mark_modified(&slot->entity);
    /* A body that is apart from the terrain may have cached its clearance. */
    edited_bounds = aabb_pad(edited_bounds, MAX_HEIGHTFIELD_CLEARANCE * slot->entity.world->contact_margin);
    object->proxy.edited_bounds = aabb_union(object->proxy.edited_bounds, edited_bounds);
    object_finish_shape_edit(object, false);
}

bool slot_set_heights(Slot *slot, const HeightPatch *patch, Error *error) {
    World *world = slot->entity.world;
    const Object *object = slot_get_object(slot);
    SlotDef def = slot_get_def(slot);
    def.geometry = geometry_edit_heights(slot->geometry, patch, error);
    Shape shape;
    if (!def.geometry || !slot_def_init_shape(object, object->type, object->scale, &def, &shape, error)) {
        geometry_release(def.geometry);
        return false;
    }
    NeighborSearch search = {.terrain = slot,
                             .bounds = aabb_pad(compute_edited_bounds(slot, patch), world->contact_margin)};
    bool has_memory = world_query_slots(world, search.bounds, add_neighbor, &search);
    if (has_memory) {
        replace_terrain(slot, def.geometry, &shape, search.bounds);
        reset_neighbor_contacts(&search);
    } else {
        geometry_release(def.geometry);
    }
    array_free(&search.slots);
    return has_memory || fail_memory(error);
}
