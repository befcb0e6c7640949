#include "physics/debug/debug_lines.h"

#include "physics/contact/contact_points.h"
#include "physics/debug/line_builder.h"

/* In meters. */
constexpr double CONTACT_MARKER_HALF_SIZE = 0.05;
constexpr double MAX_IMPULSE_LENGTH = 2;
constexpr double PRINCIPAL_AXIS_LENGTH = 0.2;
constexpr double ANGULAR_VELOCITY_RADIUS = 0.3;

/* In seconds: the length of an arrow is a velocity, or an impulse over a mass, multiplied by this time. */
constexpr double VELOCITY_DURATION = 0.25;
constexpr double IMPULSE_DURATION = 2;

typedef ARRAY(ContactData) ContactBuffer;

static double get_inverse_mass(const Slot *slot) {
    return slot_get_object(slot)->mass.inverse;
}

/* Both objects list a contact. It is drawn for the lighter one or, with equal masses, for the lower index. */
static bool is_drawn_for_own_slot(const ContactData *contact) {
    double own = get_inverse_mass(contact->own), other = get_inverse_mass(contact->other);
    return own != other ? own > other : contact->own->entity.id.index < contact->other->entity.id.index;
}

static void add_contacts(LineBuilder *builder, const Object *object, ContactBuffer *buffer) {
    size_t count = object_get_contact_data(object, buffer->items, buffer->capacity);
    if (count > buffer->capacity) {
        if (!array_reserve(buffer, count)) {
            builder->out_of_memory = true;
            return;
        }
        count = object_get_contact_data(object, buffer->items, buffer->capacity);
    }
    for (size_t i = 0; i < count; i++) {
        const ContactData *contact = &buffer->items[i];
        if (!is_drawn_for_own_slot(contact))
            continue;
        set_line_color(builder, DEBUG_COLOR_contact);
        add_cross(builder, contact->point, contact->normal, CONTACT_MARKER_HALF_SIZE * builder->meter);
        double length =
            min_double(contact->impulse * object->mass.inverse * IMPULSE_DURATION, MAX_IMPULSE_LENGTH * builder->meter);
        set_line_color(builder, DEBUG_COLOR_impulse);
        add_arrow(builder, contact->point, vec3_add_scaled(contact->point, contact->normal, -length));
    }
}

static void add_contact_lines(LineBuilder *builder, const World *world) {
    ContactBuffer buffer = {};
    uint32_t cursor = 0;
    for (const Object *object; (object = world_next_object(world, &cursor));)
        add_contacts(builder, object, &buffer);
    array_free(&buffer);
}

/* Covers the shapes that are drawn, other than planes. */
static void add_aabb(LineBuilder *builder, const Object *object) {
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < object->slot_count; i++) {
        const Slot *slot = object_get_slot(object, i);
        Shape shape = slot_get_world_shape(slot);
        if (slot->properties.world_drawing && shape_get_kind(&shape) != GEOMETRY_PLANE)
            bounds = aabb_union(bounds, shape_compute_aabb(&shape));
    }
    if (aabb_is_empty(bounds))
        return;
    set_line_color(builder, DEBUG_COLOR_aabb);
    add_box_edges(builder, transform(aabb_center(bounds), quat_identity()), aabb_half_extents(bounds));
}

static void add_center_of_mass(LineBuilder *builder, const Object *object) {
    if (object->type == OBJECT_DYNAMIC)
        add_frame_axes(builder, transform_mul(object->transform, object->mass.frame),
                       PRINCIPAL_AXIS_LENGTH * builder->meter);
}

/* An arrow for the linear velocity, and for the angular velocity an arc that ends in an arrowhead. */
static void add_velocities(LineBuilder *builder, const Object *object) {
    if (!object_is_simulated(object))
        return;
    set_line_color(builder, DEBUG_COLOR_velocity);
    add_arrow(builder, object->center, vec3_add_scaled(object->center, object->linear_velocity, VELOCITY_DURATION));
    double angle = min_double(vec3_length(object->angular_velocity) * VELOCITY_DURATION, 2 * PI);
    if (angle == 0)
        return;
    Vec3 axis = vec3_normalize_or(object->angular_velocity, vec3(0, 0, 1));
    Vec3 u = vec3_scale(vec3_perpendicular(axis), ANGULAR_VELOCITY_RADIUS * builder->meter);
    Ellipse circle = {object->center, u, vec3_cross(axis, u)};
    double arrow_start = max_double(angle - PI / 6, 0);
    add_arc(builder, circle, 0, arrow_start);
    add_arrow(builder, get_ellipse_point(circle, arrow_start), get_ellipse_point(circle, angle));
}

static void add_object_lines(LineBuilder *builder, const World *world, void (*add)(LineBuilder *, const Object *)) {
    uint32_t cursor = 0;
    for (const Object *object; (object = world_next_object(world, &cursor));) {
        if (object->enabled)
            add(builder, object);
    }
}

bool world_build_debug_lines(const World *world, DebugLayers layers, DebugLines *lines) {
    LineBuilder builder = {.lines = lines, .meter = 1 / world->settings.scale};
    if (layers.shapes) {
        add_shape_lines(&builder, world);
        add_wheel_lines(&builder, world);
    }
    if (layers.constraints)
        add_constraint_lines(&builder, world);
    if (layers.contacts)
        add_contact_lines(&builder, world);
    if (layers.aabbs)
        add_object_lines(&builder, world, add_aabb);
    if (layers.centers_of_mass)
        add_object_lines(&builder, world, add_center_of_mass);
    if (layers.velocities)
        add_object_lines(&builder, world, add_velocities);
    return !builder.out_of_memory;
}
