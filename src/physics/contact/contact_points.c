#include "physics/contact/contact_points.h"

bool contact_has_impulse(const World *world, const Contact *contact) {
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next)
        if (manifold_has_impulse(world_get_manifold(world, index)))
            return true;
    return false;
}

double contact_get_real_impulse(const World *world, const Contact *contact, double impulse) {
    double inverse_mass = 0;
    for (int side = 0; side < 2; side++) {
        const Object *object = contact_get_object(world, contact, side);
        inverse_mass += object_responds(object) ? object->mass.inverse : 0;
    }
    return inverse_mass > 0 ? impulse / inverse_mass : 0;
}

ContactPoint contact_get_deepest_point(const World *world, const Contact *contact) {
    const Manifold *deepest = world_get_manifold(world, contact->first_manifold);
    int deepest_index = 0;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next) {
        const Manifold *manifold = world_get_manifold(world, index);
        for (int i = 0; i < manifold->point_count; i++) {
            if (manifold->points.separations[i] < deepest->points.separations[deepest_index]) {
                deepest = manifold;
                deepest_index = i;
            }
        }
    }
    return manifold_get_point(deepest, deepest_index);
}

Vec3 contact_get_point_position(const World *world, const Contact *contact, const ContactPoint *point) {
    const Object *a = contact_get_object(world, contact, 0), *b = contact_get_object(world, contact, 1);
    double fraction = (a->type == OBJECT_DYNAMIC) == (b->type == OBJECT_DYNAMIC) ? 0.5 : 1;
    return vec3_add_scaled(vec3_add(b->center, point->anchor), point->normal, -fraction * point->separation);
}

Vec3 contact_get_relative_velocity(const World *world, const Contact *contact, Vec3 anchor) {
    const Object *a = contact_get_object(world, contact, 0), *b = contact_get_object(world, contact, 1);
    Vec3 position = vec3_add(b->center, anchor);
    return vec3_sub(object_get_point_velocity(b, position), object_get_point_velocity(a, position));
}

static ContactData make_contact_data(const World *world, const Contact *contact, const ContactPoint *point, int side) {
    Vec3 point_on_b = vec3_add(contact_get_object(world, contact, 1)->center, point->anchor);
    return (ContactData){.own = contact_get_slot(world, contact, side),
                         .other = contact_get_slot(world, contact, !side),
                         .point = side ? point_on_b : vec3_add_scaled(point_on_b, point->normal, -point->separation),
                         .normal = side ? vec3_neg(point->normal) : point->normal,
                         .distance = point->separation,
                         .impulse = contact_get_real_impulse(world, contact, point->impulse)};
}

static size_t append_contact_data(const Object *object, const Contact *contact, ContactData *data, size_t count,
                                  size_t capacity) {
    const World *world = object->entity.world;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next) {
        const Manifold *manifold = world_get_manifold(world, index);
        for (int i = 0; i < manifold->point_count; i++) {
            ContactPoint point = manifold_get_point(manifold, i);
            if (point.separation > world->slop && point.impulse == 0)
                continue;
            if (count < capacity)
                data[count] = make_contact_data(world, contact, &point, contact->objects[1] == object->entity.id.index);
            count++;
        }
    }
    return count;
}

size_t object_get_contact_data(const Object *object, ContactData *data, size_t capacity) {
    const World *world = object->entity.world;
    size_t count = 0;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge)) {
        for (uint32_t index = world_get_pair(world, edge / 2)->first_contact; index;
             index = world_get_contact(world, index)->pair_link.next)
            if (!world_get_contact(world, index)->is_disabled && !world_get_contact(world, index)->is_ghost)
                count = append_contact_data(object, world_get_contact(world, index), data, count, capacity);
    }
    return count;
}
