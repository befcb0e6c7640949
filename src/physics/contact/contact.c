#include "physics/contact/contact.h"

#include "physics/state/sleep.h"

static bool has_object_of_type(const Slot *a, const Slot *b, ObjectType type) {
    return slot_get_object(a)->type == type || slot_get_object(b)->type == type;
}

bool slots_interact(const Slot *a, const Slot *b) {
    const ShapeProperties *p = &a->properties, *q = &b->properties;
    if (!filters_match(&p->filter, &q->filter))
        return false;
    if (slot_is_trigger(a) || slot_is_trigger(b))
        return slot_is_trigger(a) != slot_is_trigger(b) && p->trigger_events && q->trigger_events;
    return has_object_of_type(a, b, OBJECT_DYNAMIC) ||
           ((p->contact_events || q->contact_events) && has_object_of_type(a, b, OBJECT_KINEMATIC));
}

bool slots_pass_filter_callback(Slot *a, Slot *b) {
    const StepHooks *hooks = a->entity.world->hooks;
    bool is_requested = a->properties.contact_filter_callbacks || b->properties.contact_filter_callbacks;
    return !is_requested || !hooks || !has_object_of_type(a, b, OBJECT_DYNAMIC) || hooks->filter(hooks->context, a, b);
}

static bool has_listeners(const ShapeProperties *properties) {
    return properties->contact_events || properties->hit_events || properties->pre_solve_callbacks ||
           !vec3_is_zero(properties->one_way);
}

static void derive_properties(const World *world, Contact *contact) {
    const Slot *a = contact_get_slot(world, contact, 0), *b = contact_get_slot(world, contact, 1);
    const SurfaceMaterial *material_a = &a->properties.material, *material_b = &b->properties.material;
    contact->is_solid = !contact->is_sensor && has_object_of_type(a, b, OBJECT_DYNAMIC);
    contact->has_listeners = has_listeners(&a->properties) || has_listeners(&b->properties) || contact->is_reported;
    contact->friction = (float)mix_friction(material_a, material_b);
    contact->restitution = (float)mix_restitution(material_a, material_b);
    double rolling_radius = max_double(material_a->rolling_resistance, material_b->rolling_resistance);
    if (rolling_radius > 0)
        rolling_radius *= max_double(shape_get_rolling_radius(&a->shape), shape_get_rolling_radius(&b->shape));
    contact->rolling_radius = (float)max_double(rolling_radius, 0);
    contact->has_material = contact->restitution > 0 || rolling_radius > 0 || material_a->tangent_speed != 0 ||
                            material_b->tangent_speed != 0;
    contact->is_disabled &= contact->has_listeners;
    contact->is_passing &= contact->has_listeners;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next)
        world_get_manifold(world, index)->points.normal[3] = contact->friction;
}

uint32_t contact_create(uint32_t pair, uint32_t previous, const Slot *older, const Slot *newer) {
    World *world = older->entity.world;
    const Object *older_object = slot_get_object(older), *newer_object = slot_get_object(newer);
    bool is_swapped = older_object->type == newer_object->type
                          ? older_object->bounding_radius < newer_object->bounding_radius
                          : older_object->type == OBJECT_DYNAMIC;
    const Slot *a = is_swapped ? newer : older, *b = is_swapped ? older : newer;
    Contact contact = {.objects = {a->object, b->object},
                       .pair = pair,
                       .is_sensor = slot_is_trigger(a) || slot_is_trigger(b),
                       .is_swapped = is_swapped,
                       .trigger_side = slot_is_trigger(b),
                       .is_reshaped = true,
                       .needs_filter = true,
                       .motion_threshold = -1,
                       .slots = {a->entity.id.index, b->entity.id.index}};
    derive_properties(world, &contact);
    return contact_add(world, &contact, previous);
}

Contact *contact_find(const Slot *a, const Slot *b) {
    const World *world = a->entity.world;
    for (uint32_t edge = entity_get_first_edge(&a->entity); edge; edge = get_next_contact_edge(world, edge))
        if (world_get_contact(world, edge / 2)->slots[1 - edge % 2] == b->entity.id.index)
            return world_get_contact(world, edge / 2);
    return nullptr;
}

/* The surface runs round the shape like a belt: along tangent_direction on top, and against it underneath. */
Vec3 slot_get_surface_velocity(const Slot *slot, Vec3 normal) {
    const SurfaceMaterial *material = &slot->properties.material;
    if (material->tangent_speed == 0)
        return vec3_zero();
    if (slot->shape.planar)
        return vec3_scale(vec3(normal.y, -normal.x, 0),
                          material->tangent_direction.x < 0 ? -material->tangent_speed : material->tangent_speed);
    Vec3 tangent = vec3_reject(slot_get_world_direction(slot, material->tangent_direction), normal);
    bool is_underneath = vec3_dot(slot_get_world_direction(slot, vec3(0, 1, 0)), normal) < -0.1;
    return vec3_scale(tangent, (is_underneath ? -material->tangent_speed : material->tangent_speed) /
                                   max_double(vec3_length(tangent), 0.1));
}

void slot_wake_contacts(const Slot *slot) {
    const World *world = slot->entity.world;
    for (uint32_t edge = entity_get_first_edge(&slot->entity); edge; edge = get_next_contact_edge(world, edge))
        contact_wake(world, world_get_contact(world, edge / 2));
}

static bool has_manifold(const World *world, const Pair *pair) {
    for (uint32_t index = pair->first_contact; index; index = world_get_contact(world, index)->pair_link.next)
        if (world_get_contact(world, index)->first_manifold)
            return true;
    return false;
}

void object_wake_contacts(const Object *object) {
    const World *world = object->entity.world;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge)) {
        Object *other = follow_pair_edge(world, edge);
        if (other->type == OBJECT_DYNAMIC && has_manifold(world, world_get_pair(world, edge / 2)))
            object_wake(other);
    }
}

static void end_contact(World *world, uint32_t index) {
    contact_wake(world, world_get_contact(world, index));
    contact_destroy(world, index);
}

void slot_end_contacts(const Slot *slot) {
    for (uint32_t edge; (edge = entity_get_first_edge(&slot->entity));)
        end_contact(slot->entity.world, edge / 2);
}

void contact_mark_reshaped(const World *world, Contact *contact) {
    contact_wake(world, contact);
    contact->is_reshaped = true;
    contact->cache = (ManifoldCache){};
}

void slot_revise_contacts(const Slot *slot, bool is_reshaped, bool is_refiltered) {
    World *world = slot->entity.world;
    for (uint32_t edge = entity_get_first_edge(&slot->entity), next; edge; edge = next) {
        next = get_next_contact_edge(world, edge);
        Contact *contact = world_get_contact(world, edge / 2);
        const Slot *a = contact_get_slot(world, contact, 0), *b = contact_get_slot(world, contact, 1);
        if (!slots_interact(a, b) || contact->is_sensor != (slot_is_trigger(a) || slot_is_trigger(b))) {
            end_contact(world, edge / 2);
            continue;
        }
        derive_properties(world, contact);
        contact->needs_filter |= is_refiltered;
        if (is_reshaped)
            contact_mark_reshaped(world, contact);
    }
}
