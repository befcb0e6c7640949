/* Objects as btRigidBody, whose origin is the centre of mass and which has one material and one filter. */
#include "formats/bullet/exporter.h"
#include "shim/geometry_shape.h"

static int compare_slot_shapes(const void *left, const void *right) {
    const Shape *a = &(*(const Slot *const *)left)->shape, *b = &(*(const Slot *const *)right)->shape;
    int order = ORDER((uintptr_t)a->geometry, (uintptr_t)b->geometry);
    for (int axis = 0; axis < 3 && order == 0; axis++)
        order = ORDER(vec3_component(a->scale, axis), vec3_component(b->scale, axis));
    return order;
}

/* Bullet cannot serialize a heightfield, and its importer drops the scale of a btScaledBvhTriangleMeshShape that is in
 * a compound. Both become a plain mesh. */
static NativeShape *export_shape(Exporter *exporter, const Shape *shape) {
    GeometryKind kind = shape_get_kind(shape);
    bool is_scaled = !vec3_equal(shape->scale, vec3_splat(1));
    bool is_mesh = (kind == GEOMETRY_MESH || kind == GEOMETRY_TET_MESH) && shape->geometry->part_count == 0;
    if (kind == GEOMETRY_HEIGHTFIELD || (is_scaled && is_mesh))
        return exporter_own_shape(exporter, geometry_create_native_mesh(shape->geometry, shape->scale));
    if (is_scaled)
        return exporter_own_shape(exporter, geometry_create_native_shape(shape->geometry, shape->scale));
    return geometry_get_native_shape(shape->geometry);
}

/* Slots with equal geometry and scale share one shape. The order of the sort does not reach the file. */
void export_shapes(Exporter *exporter) {
    const World *world = exporter->world;
    ARRAY(const Slot *) slots = {};
    uint32_t cursor = 0;
    for (const Object *object; (object = world_next_object(world, &cursor));)
        for (uint32_t i = 0; i < object->slot_count; i++)
            if (is_slot_exported(object_get_slot(object, i)))
                exporter->out_of_memory |= !array_push(&slots, object_get_slot(object, i));
    if (slots.count > 1)
        qsort((void *)slots.items, slots.count, sizeof *slots.items, compare_slot_shapes);
    NativeShape *shape = nullptr;
    for (uint32_t i = 0; i < slots.count && !exporter->out_of_memory; i++) {
        if (i == 0 || compare_slot_shapes((const void *)&slots.items[i - 1], (const void *)&slots.items[i]) != 0)
            shape = export_shape(exporter, &slots.items[i]->shape);
        exporter->slot_shapes[slots.items[i]->entity.id.index] = shape;
        exporter->out_of_memory = !shape;
    }
    array_free(&slots);
}

static bool is_dynamic_concave(const Slot *slot) {
    return slot_get_object(slot)->type == OBJECT_DYNAMIC && slot->shape.geometry->surface &&
           slot->shape.geometry->part_count == 0;
}

/* The importer makes a body static if its root shape is concave, so a dynamic mesh is always in a compound. */
static NativeShape *export_root_shape(Exporter *exporter, const Object *object) {
    const Slot *only_slot = object->compound ? nullptr : object_get_slot(object, 0);
    if (only_slot && is_slot_exported(only_slot) && only_slot->at_origin && !is_dynamic_concave(only_slot) &&
        transform_is_identity(object->mass.frame))
        return exporter->slot_shapes[only_slot->entity.id.index];
    NativeShape *compound = exporter_own_shape(exporter, native_create_compound());
    uint32_t child_count = 0;
    for (uint32_t i = 0; i < object->slot_count && !exporter->out_of_memory; i++) {
        const Slot *slot = object_get_slot(object, i);
        if (is_slot_exported(slot))
            exporter->out_of_memory =
                !native_compound_set_child(compound, child_count++, exporter->slot_shapes[slot->entity.id.index],
                                           transform_relative(object->mass.frame, slot->shape.transform));
    }
    return compound;
}

/* Bullet multiplies the coefficients of two bodies. The product of their square roots is the geometric mean, and is
 * also the result of the other modes wherever both coefficients are equal. */
static double convert_coefficient(double coefficient, Mixing mixing) {
    return mixing == MIXING_MULTIPLY ? max_double(coefficient, 0) : sqrt(max_double(coefficient, 0));
}

static bool is_mixing_lost(double coefficient, Mixing mixing) {
    return coefficient > 0 && mixing != MIXING_MEAN && mixing != MIXING_MULTIPLY;
}

static bool are_materials_equal(const SurfaceMaterial *a, const SurfaceMaterial *b) {
    return a->friction == b->friction && a->restitution == b->restitution &&
           a->rolling_resistance == b->rolling_resistance;
}

static bool fits_32_bits(uint64_t bits) {
    return bits >> 32 == 0 || bits >> 31 == UINT64_MAX >> 31;
}

/* `body_properties` are those of the first exported slot, which the btRigidBody takes. */
static void list_slot_omissions(Exporter *exporter, const Slot *slot, const ShapeProperties *body_properties) {
    const ShapeProperties *properties = &slot->properties;
    const SurfaceMaterial *material = &properties->material;
    const Filter *filter = &properties->filter;
    const struct {
        bool applies;
        const char *message;
    } checks[] = {
        {!are_materials_equal(material, &body_properties->material), "its material is replaced by the first shape's"},
        {!filters_equal(filter, &body_properties->filter), "its filter is replaced by the first shape's"},
        {filter->group_index != 0, "filter.group_index is not exported"},
        {!fits_32_bits(filter->category_bits) || !fits_32_bits(filter->mask_bits), "its filter is cut to 32 bits"},
        {is_mixing_lost(material->friction, material->friction_mixing), "friction_mixing becomes \"mean\""},
        {is_mixing_lost(material->restitution, material->restitution_mixing), "restitution_mixing becomes \"mean\""},
        {material->tangent_speed != 0, "tangent_speed is not exported"},
        {!vec3_is_zero(properties->one_way), "one_way is not exported"},
        {has_fluid(properties), "fluid is not exported"},
        {properties->contact_filter_callbacks || properties->pre_solve_callbacks, "its callbacks are not exported"},
        {slot->geometry->def.materials.count > 0, "its triangle materials are not exported"},
        {shape_get_kind(&slot->shape) == GEOMETRY_CHAIN_SEGMENT, "a chain segment becomes two-sided"},
        {is_dynamic_concave(slot), "a dynamic mesh collides only with convex shapes in Bullet"},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i].applies)
            exporter_add_omission(exporter, slot_get_object(slot), "shape %u: %s", slot_get_index(slot) + 1,
                                  checks[i].message);
}

static void export_properties(Exporter *exporter, const Object *object, NativeBodyDef *body) {
    const ShapeProperties *properties = nullptr;
    for (uint32_t i = 0; i < object->slot_count; i++) {
        const Slot *slot = object_get_slot(object, i);
        if (!is_slot_exported(slot)) {
            exporter_add_omission(exporter, object, "shape %u: a trigger is not exported", i + 1);
            continue;
        }
        properties = properties ? properties : &slot->properties;
        list_slot_omissions(exporter, slot, properties);
    }
    if (!properties)
        return;
    const SurfaceMaterial *material = &properties->material;
    body->friction = convert_coefficient(material->friction, material->friction_mixing);
    body->restitution = convert_coefficient(material->restitution, material->restitution_mixing);
    body->rolling_friction = max_double(material->rolling_resistance, 0);
    body->filter_group = (uint32_t)properties->filter.category_bits;
    body->filter_mask = (uint32_t)properties->filter.mask_bits;
}

static void export_body(Exporter *exporter, const Object *object) {
    bool planar = exporter->world->settings.planar;
    const Tuning *tuning = &object->tuning;
    NativeBodyDef body = {
        .name = exporter->get_name(exporter->name_context, object),
        .shape = export_root_shape(exporter, object),
        .transform = transform_mul(object->transform, object->mass.frame),
        .mass = object->type == OBJECT_DYNAMIC ? object->mass.total : 0,
        .inverse_inertia = object->mass.inverse_inertia,
        .linear_velocity = object->linear_velocity,
        .angular_velocity = object->angular_velocity,
        .linear_factor = vec3_mul(object->linear_factor, vec3(1, 1, !planar)),
        .angular_factor = vec3_mul(object->angular_factor, vec3(!planar, !planar, 1)),
        .gravity = object->gravity,
        .linear_damping = tuning->linear_damping,
        .angular_damping = tuning->angular_damping,
        .linear_sleeping_threshold = tuning->linear_sleeping_threshold,
        .angular_sleeping_threshold = tuning->angular_sleeping_threshold,
        .ccd_motion_threshold = tuning->ccd_motion_threshold,
        .ccd_swept_sphere_radius = tuning->ccd_swept_sphere_radius,
        .activation_state = object->activation,
        .is_kinematic = object->type == OBJECT_KINEMATIC,
    };
    export_properties(exporter, object, &body);
    exporter->out_of_memory |= !array_push(&exporter->bodies, body);
    exporter->body_numbers[object->entity.id.index] = exporter->bodies.count;
}

void export_bodies(Exporter *exporter) {
    uint32_t cursor = 0;
    for (const Object *object; !exporter->out_of_memory && (object = world_next_object(exporter->world, &cursor));) {
        if (!object->enabled)
            exporter_add_omission(exporter, object, "a disabled object is not exported");
        else if (object->type == OBJECT_TRIGGER)
            exporter_add_omission(exporter, object, "a trigger is not exported");
        else
            export_body(exporter, object);
    }
}
