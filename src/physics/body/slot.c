#include "physics/body/slot.h"

#include "base/limits.h"
#include "physics/body/compound_edit.h"
#include "physics/body/motion.h"
#include "physics/broadphase/proxy_update.h"
#include "physics/contact/contact.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/compound/slot_array.h"
#include "physics/state/mover.h"
#include "physics/state/planar.h"
#include "physics/state/sleep.h"

SlotDef make_slot_def(Geometry *geometry) {
    return (SlotDef){geometry, transform_identity(), COLLIDER_DEFAULT, make_default_properties(), true, true};
}

static void finish_slot_count_change(Object *object, bool update_mass) {
    Vec3 old_center = object->center;
    object_finish_shape_edit(object, update_mass);
    object_follow_center(object, old_center);
}

static bool check_compound(const Object *object, Error *error) {
    return object->compound ||
           fail(error, "a non-compound object keeps its one shape: create it with shapes = { ... }");
}

bool slot_check_removable(const Slot *slot, Error *error) {
    if (slot->chain)
        return fail(error, "the shape is a chain segment, which only its chain can destroy");
    return check_compound(slot_get_object(slot), error);
}

Slot *slot_create(Object *object, const SlotDef *def, Error *error) {
    if (!check_compound(object, error))
        return nullptr;
    if (object->slot_count == MAX_SLOTS) {
        error_format(error, "an object has at most %d shapes", MAX_SLOTS);
        return nullptr;
    }
    Slot *slot = slot_build(object, def, error);
    if (!slot)
        return nullptr;
    if (!object_reserve_slots(object, 1)) {
        slot_free(slot);
        fail_memory(error);
        return nullptr;
    }
    object_append_slot(object, slot);
    finish_slot_count_change(object, def->start_mass_update);
    return slot;
}

bool slot_destroy(Slot *slot, Error *error) {
    if (!slot_check_removable(slot, error))
        return false;
    slot_destroy_range(slot, 1);
    return true;
}

void slot_destroy_range(Slot *first, uint32_t count) {
    Object *object = slot_get_object(first);
    uint32_t index = slot_get_index(first);
    for (uint32_t i = 0; i < count; i++) {
        Slot *slot = object_get_slot(object, index);
        slot_array_remove(object, slot);
        compound_bvh_remove(object, slot);
        object_release_slot(object, slot);
    }
    finish_slot_count_change(object, true);
}

SlotDef slot_get_def(const Slot *slot) {
    return (SlotDef){slot->geometry, slot->local, slot->collider, slot->properties, true, true};
}

bool slot_set_def(Slot *slot, const SlotDef *def, Error *error) {
    Object *object = slot_get_object(slot);
    if (is_mover_capsule(object, slot) && def->geometry != slot->geometry)
        return fail(error, "the shape is the capsule of a mover: resize it with mover.set_size");
    Shape shape;
    if (!slot_def_init_shape(object, object->type, object->scale, def, &shape, error))
        return false;
    Geometry *old = slot->geometry;
    slot->geometry = geometry_retain(def->geometry);
    slot->local = project_transform(slot->entity.world, def->local);
    slot->collider = def->collider;
    slot_assign(slot, &shape, &def->properties);
    object_finish_shape_edit(object, true);
    geometry_release(old);
    return true;
}

bool slot_set_geometry(Slot *slot, Geometry *geometry, Error *error) {
    SlotDef def = slot_get_def(slot);
    def.geometry = geometry;
    return slot_set_def(slot, &def, error);
}

/* Whether a body that rests on a slot could move when the slot's properties change from `a` to `b`. */
static bool affects_resting_bodies(const ShapeProperties *a, const ShapeProperties *b) {
    return !filters_equal(&a->filter, &b->filter) || a->trigger != b->trigger || !vec3_equal(a->one_way, b->one_way) ||
           a->contact_filter_callbacks != b->contact_filter_callbacks ||
           a->pre_solve_callbacks != b->pre_solve_callbacks || a->material.tangent_speed != b->material.tangent_speed ||
           !vec3_equal(a->material.tangent_direction, b->material.tangent_direction) ||
           !fluids_equal(&a->fluid, &b->fluid);
}

void slot_set_properties(Slot *slot, const ShapeProperties *properties) {
    Object *object = slot_get_object(slot);
    const ShapeProperties *own = &slot->properties;
    bool mass_changed = properties->density != own->density, wakes_contacts = affects_resting_bodies(own, properties);
    bool events_changed =
        properties->contact_events != own->contact_events || properties->trigger_events != own->trigger_events;
    if (wakes_contacts)
        slot_wake_contacts(slot);
    slot_assign(slot, nullptr, properties);
    if (mass_changed)
        object_finish_shape_edit(object, true);
    if (wakes_contacts && object->type == OBJECT_DYNAMIC)
        object_wake(object);
    if (wakes_contacts || events_changed)
        broadphase_refresh_slots(object);
}

bool slot_set_local_transform(Slot *slot, Transform local, Error *error) {
    if (!slot_get_object(slot)->compound)
        return fail_child_transform(error);
    SlotDef def = slot_get_def(slot);
    def.local = transform(vec3_div(local.p, slot_get_object(slot)->scale), local.q);
    return slot_set_def(slot, &def, error);
}
