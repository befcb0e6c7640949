#include "physics/body/compound_edit.h"

#include "geometry/decomposition/decomposition.h"
#include "physics/body/mass.h"
#include "physics/broadphase/proxy_update.h"
#include "physics/contact/contact.h"
#include "physics/state/compound/chain.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/compound/slot_array.h"
#include "physics/state/planar.h"
#include "physics/state/sleep.h"

static bool is_mesh(GeometryKind kind) {
    return kind == GEOMETRY_MESH || kind == GEOMETRY_TET_MESH;
}

static bool check_kind(ObjectType type, const SlotDef *def, Error *error) {
    GeometryKind kind = def->geometry->def.kind;
    const char *name = get_kind_traits(kind)->name;
    if ((kind == GEOMETRY_PLANE || kind == GEOMETRY_HEIGHTFIELD) && type == OBJECT_DYNAMIC)
        return fail(error, "a %s is never dynamic: give its object type = \"static\" or \"kinematic\"", name);
    if (is_mesh(kind) && type != OBJECT_STATIC && def->collider == COLLIDER_DEFAULT)
        return fail(error,
                    "a %s on an object that is not static needs collider = \"hull\" (fast), "
                    "collider = \"decomposition\" (concave) or collider = \"mesh\" (exact)",
                    name);
    return true;
}

bool slot_def_init_shape(const Object *object, ObjectType type, Vec3 scale, const SlotDef *def, Shape *shape,
                         Error *error) {
    World *world = object->entity.world;
    if (!object->compound && !transform_is_identity(def->local))
        return fail_child_transform(error);
    Transform local = project_transform(world, def->local);
    if (!shape_init(shape, def->geometry, local, scale, world->settings.planar, error) || !check_kind(type, def, error))
        return false;
    if (def->geometry->def.kind == GEOMETRY_PLANE && !broadphase_reserve(world, 0, 0, world->plane_count + 1))
        return fail_memory(error);
    if (is_mesh(def->geometry->def.kind) && def->collider == COLLIDER_DECOMPOSITION)
        return geometry_cache_hull_set(def->geometry, error) &&
               shape_init(shape, def->geometry->hull_set, local, scale, world->settings.planar, error);
    if (!is_mesh(def->geometry->def.kind) || (def->collider != COLLIDER_HULL && type != OBJECT_DYNAMIC))
        return true;
    /* Continuous collision sweeps a dynamic mesh as its hull, which the step must not build. */
    if (!geometry_cache_hull(def->geometry, error))
        return false;
    return def->collider != COLLIDER_HULL ||
           shape_init(shape, geometry_get_cached_hull(def->geometry), local, scale, world->settings.planar, error);
}

Slot *slot_build(const Object *object, const SlotDef *def, Error *error) {
    World *world = object->entity.world;
    Shape shape;
    if (!slot_def_init_shape(object, object->type, object->scale, def, &shape, error))
        return nullptr;
    Slot *slot = entity_allocate(world, ENTITY_SLOT, sizeof *slot);
    if (!slot) {
        fail_memory(error);
        return nullptr;
    }
    *slot = (Slot){
        .entity.world = world,
        .at_origin = transform_is_identity(shape.transform),
        .shape = shape,
        .properties = def->properties,
        .geometry = geometry_retain(def->geometry),
        .local = project_transform(world, def->local),
        .collider = def->collider,
        .wakes_from = def->start_static_contacts || object->type != OBJECT_STATIC ? 0 : world->substep_count + 1,
    };
    return slot;
}

void slot_free(Slot *slot) {
    geometry_release(slot->geometry);
    entity_free(slot->entity.world, ENTITY_SLOT, slot);
}

bool object_reserve_slots(Object *object, uint32_t extra) {
    World *world = object->entity.world;
    /* The additional id is for an object that is itself being created. */
    return entity_reserve(world, extra + 1) && slot_array_reserve(object, extra) &&
           compound_bvh_reserve(object, object->slot_count + extra);
}

void object_update_slot_counts(Object *object, const Slot *slot, int sign) {
    object->trigger_count += sign * slot->properties.trigger;
    object->entity.world->trigger_count += (size_t)(ptrdiff_t)(sign * slot->properties.trigger);
    object->fluid_count += sign * has_fluid(&slot->properties);
    object->entity.world->fluid_count += (size_t)(ptrdiff_t)(sign * has_fluid(&slot->properties));
    object->reporting_count += sign * slot->properties.contact_events;
    if (shape_get_kind(&slot->shape) == GEOMETRY_PLANE) {
        object->unbounded_count += sign;
        object->entity.world->plane_count += sign;
    }
    entity_mark_modified(&object->entity);
}

void object_append_slot(Object *object, Slot *slot) {
    entity_register(object->entity.world, &slot->entity, ENTITY_SLOT);
    object->entity.world->slot_count++;
    slot->object = object->entity.id.index;
    broadphase_mark_slot(object, slot);
    slot_array_append(object, slot);
    object_update_slot_counts(object, slot, 1);
    compound_bvh_add(object, slot);
    object->proxy.needs_pairs |= slot->properties.trigger || slot->properties.contact_events;
}

/* Call before the slot loses its fluid: the next substep wakes bodies only near the fluids that remain. */
static void wake_bodies_in_fluid(const Slot *slot) {
    if (!has_fluid(&slot->properties))
        return;
    Shape shape = slot_get_world_shape(slot);
    object_wake_bodies_in_fluids(slot_get_object(slot), shape_compute_loose_aabb(&shape));
}

void object_release_slot(Object *object, Slot *slot) {
    World *world = object->entity.world;
    Chain *chain = (Chain *)world_get_entity(world, slot->chain);
    if (chain && chain->first_segment == slot->entity.id.index) {
        entity_release_id(&chain->entity);
        entity_free(world, ENTITY_CHAIN, chain);
    }
    wake_bodies_in_fluid(slot);
    slot_end_contacts(slot);
    object_update_slot_counts(object, slot, -1);
    world->slot_count--;
    entity_release_id(&slot->entity);
    slot_free(slot);
}

void slot_assign(Slot *slot, const Shape *shape, const ShapeProperties *properties) {
    Object *object = slot_get_object(slot);
    ShapeProperties *own = &slot->properties;
    entity_mark_modified(&slot->entity);
    bool mass_changed = shape || properties->density != own->density;
    bool filter_changed = !filters_equal(&properties->filter, &own->filter) ||
                          properties->contact_filter_callbacks != own->contact_filter_callbacks;
    object->proxy.needs_pairs |=
        properties->trigger != own->trigger || properties->contact_events != own->contact_events;
    if (!has_fluid(properties))
        wake_bodies_in_fluid(slot);
    object_update_slot_counts(object, slot, -1);
    broadphase_mark_slot(object, slot);
    if (mass_changed)
        compound_bvh_remove(object, slot);
    if (shape) {
        slot->shape = *shape;
        slot->at_origin = transform_is_identity(shape->transform);
        broadphase_mark_slot(object, slot);
    }
    if (properties != own)
        *own = *properties;
    if (mass_changed)
        compound_bvh_add(object, slot);
    object_update_slot_counts(object, slot, 1);
    slot_revise_contacts(slot, shape != nullptr, filter_changed);
}

void object_finish_shape_edit(Object *object, bool update_mass) {
    if (update_mass) {
        object_update_mass(object);
    } else {
        object_update_radii(object);
        object_wake(object);
    }
    broadphase_refresh_slots(object);
}
