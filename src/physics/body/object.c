#include "physics/body/object.h"

#include "base/limits.h"
#include "physics/body/compound_edit.h"
#include "physics/body/mass.h"
#include "physics/body/motion.h"
#include "physics/broadphase/proxy_update.h"
#include "physics/contact/contact.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/compound/compound_mass.h"
#include "physics/state/joint.h"
#include "physics/state/mover.h"
#include "physics/state/native_shapes.h"
#include "physics/state/planar.h"
#include "physics/state/sleep.h"
#include "physics/state/vehicle.h"

/* The thresholds are Bullet's defaults, in metres. */
constexpr double LINEAR_SLEEPING_THRESHOLD = 0.8;
constexpr double CONTACT_PROCESSING_THRESHOLD = 1e18;

ObjectDef make_object_def() {
    return (ObjectDef){
        .type = OBJECT_DYNAMIC,
        .compound = true,
        .enabled = true,
        .transform = transform_identity(),
        .scale = vec3_splat(1),
        .linear_factor = vec3_splat(1),
        .angular_factor = vec3_splat(1),
        .tuning = {.linear_sleeping_threshold = NAN,
                   .angular_sleeping_threshold = 1,
                   .flags = GYROSCOPIC_IMPLICIT_BODY,
                   .contact_processing_threshold = NAN},
        .inertia_rotation = quat_identity(),
    };
}

static void initialize_object(Object *object, World *world, const ObjectDef *def) {
    *object = (Object){
        .entity.world = world,
        .type = def->type,
        .transform = project_transform(world, def->transform),
        .activation = ISLAND_SLEEPING,
        .compound = def->compound,
        .enabled = def->enabled,
        .linear_velocity = def->enabled ? project_linear(world, def->linear_velocity) : vec3_zero(),
        .angular_velocity = def->enabled ? project_angular(world, def->angular_velocity) : vec3_zero(),
        .gravity = def->has_gravity ? project_linear(world, def->gravity) : world->settings.gravity,
        .linear_factor = project_linear(world, def->linear_factor),
        .angular_factor = project_angular(world, def->angular_factor),
        .mass = {.frame = transform_identity(),
                 .total = def->mass > 0 ? def->mass : 1,
                 .total_is_fixed = def->mass > 0,
                 .center_is_fixed = def->has_center_of_mass},
        .tuning = def->tuning,
        .proxy = {.fat_bounds = aabb_empty(), .edited_bounds = aabb_infinite(), .layer = LAYER_NONE},
        .rest = transform_identity(),
        .previous_transform = transform_identity(),
        .scale = def->scale,
        .explicit_axes = quat_identity(),
    };
    if (isnan(def->tuning.linear_sleeping_threshold))
        object->tuning.linear_sleeping_threshold = LINEAR_SLEEPING_THRESHOLD / world->settings.scale;
    if (isnan(def->tuning.contact_processing_threshold))
        object->tuning.contact_processing_threshold = CONTACT_PROCESSING_THRESHOLD / world->settings.scale;
    if (def->has_center_of_mass)
        object->mass.frame.p = project_linear(world, vec3_mul(def->center_of_mass, def->scale));
}

ObjectDef object_get_def(const Object *object) {
    bool has_forced_activation = object->activation == DISABLE_DEACTIVATION || object->activation == DISABLE_SIMULATION;
    return (ObjectDef){
        .type = object->type,
        .compound = object->compound,
        .enabled = object->enabled,
        .has_center_of_mass = object->mass.center_is_fixed,
        .has_inertia = object->has_explicit_inertia,
        .has_gravity = object->tuning.flags & DISABLE_WORLD_GRAVITY ||
                       (object->enabled && !vec3_equal(object->gravity, object->entity.world->settings.gravity)),
        .activation = has_forced_activation ? object->activation : 0,
        .transform = object->transform,
        .scale = object->scale,
        .linear_velocity = object->linear_velocity,
        .angular_velocity = object->angular_velocity,
        .linear_factor = object->linear_factor,
        .angular_factor = object->angular_factor,
        .gravity = object->gravity,
        .tuning = object->tuning,
        .mass = object->mass.total_is_fixed ? object->mass.total : 0,
        .center_of_mass = vec3_div(object->mass.frame.p, object->scale),
        .inertia = object->explicit_inertia,
        .inertia_rotation = object->explicit_axes,
    };
}

void object_update_world_counts(const Object *object, int sign) {
    World *world = object->entity.world;
    world->object_count += sign;
    world->enabled_count += sign * object->enabled;
    world->static_count += sign * (object->type == OBJECT_STATIC);
    world->trigger_count += (size_t)(ptrdiff_t)(sign * (object->type == OBJECT_TRIGGER));
}

static bool reserve_leaf(World *world, ObjectType type) {
    return broadphase_reserve(world, world->object_count + 1, world->static_count + (type == OBJECT_STATIC), 0);
}

static void free_object(Object *object) {
    array_free(&object->slots);
    compound_bvh_free(object);
    entity_free(object->entity.world, ENTITY_OBJECT, object);
}

/* Fills `slots` with def->slot_count slots that are not yet part of the object. */
static bool build_slots(Object *object, const ObjectDef *def, Slot **slots, Error *error) {
    World *world = object->entity.world;
    if (!slots || !world_reserve_lists(world, (size_t)world->object_count + 1) || !reserve_leaf(world, def->type) ||
        !object_reserve_slots(object, def->slot_count))
        return fail_memory(error);
    for (uint32_t i = 0; i < def->slot_count; i++) {
        slots[i] = slot_build(object, &def->slots[i], error);
        if (!slots[i]) {
            error_prefix(error, "shape %u: ", i + 1);
            while (i > 0)
                slot_free(slots[--i]);
            return false;
        }
    }
    return true;
}

/* The mass is that of the slots up to the last one with start_mass_update, as if they had been added one by one. */
static void append_slots(Object *object, const ObjectDef *def, Slot *const *slots) {
    uint32_t mass_slot_count = def->slot_count;
    while (mass_slot_count > 0 && !def->slots[mass_slot_count - 1].start_mass_update)
        mass_slot_count--;
    for (uint32_t i = 0; i < mass_slot_count; i++)
        object_append_slot(object, slots[i]);
    object_update_mass(object);
    if (mass_slot_count == def->slot_count)
        return;
    for (uint32_t i = mass_slot_count; i < def->slot_count; i++)
        object_append_slot(object, slots[i]);
    object_update_radii(object);
}

/* Updates the activation state, the awake list and the broad phase for the object's `type` and `enabled`. */
static void apply_type(Object *object) {
    if (object->type == OBJECT_STATIC)
        object_set_activation(object, ISLAND_SLEEPING, false);
    object_update_awake_list(object);
    broadphase_refresh(object);
}

static Object *create_with_buffer(World *world, const ObjectDef *def, Slot **slots, Error *error) {
    Object *object = entity_allocate(world, ENTITY_OBJECT, sizeof *object);
    if (!object) {
        fail_memory(error);
        return nullptr;
    }
    initialize_object(object, world, def);
    if (!build_slots(object, def, slots, error)) {
        free_object(object);
        return nullptr;
    }
    entity_register(world, &object->entity, ENTITY_OBJECT);
    object_update_world_counts(object, 1);
    append_slots(object, def, slots);
    if (def->has_inertia)
        object_set_mass_properties(object, def->mass, def->inertia, def->inertia_rotation);
    apply_type(object);
    if (def->activation)
        object_set_activation(object, def->activation, true);
    return object;
}

Object *object_create(World *world, const ObjectDef *def, Error *error) {
    if (def->slot_count > MAX_SLOTS) {
        error_format(error, "an object has at most %d shapes", MAX_SLOTS);
        return nullptr;
    }
    Slot *inline_slots[MAX_UNINDEXED_SLOTS];
    if (def->slot_count <= COUNT_OF(inline_slots))
        return create_with_buffer(world, def, inline_slots, error);
    Slot **slots = (Slot **)malloc(def->slot_count * sizeof(Slot *));
    Object *object = create_with_buffer(world, def, slots, error);
    free((void *)slots);
    return object;
}

bool object_create_batch(World *world, const ObjectDef *def, const Transform *transforms, uint32_t count,
                         Object **objects, Error *error) {
    ObjectDef placed = *def;
    for (uint32_t i = 0; i < count; i++) {
        placed.transform = transforms[i];
        objects[i] = object_create(world, &placed, error);
        if (objects[i])
            continue;
        while (i > 0)
            object_destroy(objects[--i]);
        return false;
    }
    return true;
}

void object_destroy(Object *object) {
    object_destroy_joints(object);
    object_free_mover(object);
    object_free_vehicle(object);
    broadphase_remove(object);
    for (uint32_t i = 0; i < object->slot_count; i++)
        object_release_slot(object, object_get_slot(object, i));
    for (int list = 0; list < LIST_COUNT; list++)
        object_remove_from_list(object, (ObjectList)list);
    object_update_world_counts(object, -1);
    world_free_native_object(object->entity.world, object->entity.id.index);
    entity_release_id(&object->entity);
    free_object(object);
}

/* The slot's fraction of its object's mass. Where no slot has mass, the object's mass is distributed by volume. */
static double compute_mass_fraction(const Slot *slot) {
    Object *object = slot_get_object(slot);
    double total = object_sum_slot_mass(object).mass, density = slot->properties.density;
    if (!(total > 0)) {
        total = object_sum_unit_mass(object).mass;
        density = 1;
    }
    return total > 0 ? min_double(shape_compute_mass(&slot->shape, density).mass / total, 1) : 0;
}

ObjectDef slot_make_detached_def(const Slot *slot, SlotDef *entry) {
    Object *owner = slot_get_object(slot);
    *entry = slot_get_def(slot);
    entry->local = transform_identity();
    ObjectDef def = make_object_def();
    def.slots = entry;
    def.slot_count = 1;
    def.transform = slot_get_world_transform(slot);
    def.scale = slot_get_scale(slot);
    def.tuning.linear_damping = owner->tuning.linear_damping;
    def.tuning.angular_damping = owner->tuning.angular_damping;
    MassProperties part = shape_compute_mass(&slot->shape, slot->properties.density);
    if (object_is_simulated(owner)) {
        Vec3 offset = vec3_sub(transform_point(owner->transform, part.center), owner->center);
        def.linear_velocity = clamp_linear_velocity(owner->entity.world, object_get_velocity_at(owner, offset));
        def.angular_velocity = owner->angular_velocity;
    }
    double fraction = owner->mass.total_is_fixed ? compute_mass_fraction(slot) : 0;
    if (fraction > 0)
        def.mass = max_double(owner->mass.total * fraction, MIN_MASS);
    return def;
}

/* Subtracts the slot's fraction from a fixed mass. Once all of it is gone, the mass comes from the shapes again. */
static void subtract_slot_mass(Object *owner, const Slot *slot) {
    constexpr double MIN_REMAINING_FRACTION = 1e-12;
    double fraction = compute_mass_fraction(slot);
    if (1 - fraction < MIN_REMAINING_FRACTION) {
        owner->mass.total_is_fixed = false;
        return;
    }
    owner->mass.total = max_double(owner->mass.total * (1 - fraction), MIN_MASS);
    if (!owner->mass.center_is_fixed || owner->type != OBJECT_DYNAMIC)
        return;
    /* A fixed centre does not move away from the slot, so the velocity must change to conserve linear momentum. */
    Vec3 center = transform_point(owner->transform, shape_compute_mass(&slot->shape, 1).center);
    Vec3 relative_velocity = vec3_sub(object_get_point_velocity(owner, center), owner->linear_velocity);
    if (object_is_simulated(owner))
        object_set_linear_velocity(
            owner, vec3_add_scaled(owner->linear_velocity, relative_velocity, fraction / (fraction - 1)));
}

Object *slot_detach(Slot *slot, const ObjectDef *def, Error *error) {
    Object *detached = slot_check_removable(slot, error) ? object_create(slot->entity.world, def, error) : nullptr;
    if (!detached)
        return nullptr;
    if (slot_get_object(slot)->mass.total_is_fixed)
        subtract_slot_mass(slot_get_object(slot), slot);
    slot_destroy_range(slot, 1);
    return detached;
}

static void stop_object(Object *object) {
    object->linear_velocity = object->angular_velocity = vec3_zero();
    object_clear_forces(object);
}

void object_set_enabled(Object *object, bool enabled) {
    World *world = object->entity.world;
    if (enabled == object->enabled)
        return;
    object->enabled = enabled;
    if (enabled) {
        world->enabled_count++;
        if (!(object->tuning.flags & DISABLE_WORLD_GRAVITY))
            object->gravity = world->settings.gravity;
        object_wake(object);
    } else {
        world->enabled_count--;
        stop_object(object);
    }
    object_wake_jointed_bodies(object);
    apply_type(object);
}

/* Whether every slot is valid with `type` and `scale`. */
static bool check_slots(const Object *object, ObjectType type, Vec3 scale, Error *error) {
    for (uint32_t i = 0; i < object->slot_count; i++) {
        SlotDef def = slot_get_def(object_get_slot(object, i));
        Shape shape;
        if (!slot_def_init_shape(object, type, scale, &def, &shape, error)) {
            error_prefix(error, "shape %u: ", i + 1);
            return false;
        }
    }
    return true;
}

bool object_set_type(Object *object, ObjectType type, Error *error) {
    World *world = object->entity.world;
    if (type == object->type)
        return true;
    if (type == OBJECT_TRIGGER && object->first_joint_edge)
        return fail(error, "an object with constraints cannot become a trigger: destroy them first");
    if (!check_slots(object, type, object->scale, error))
        return false;
    if (!reserve_leaf(world, type))
        return fail_memory(error);
    broadphase_remove(object);
    object_update_world_counts(object, -1);
    object->type = type;
    object_update_world_counts(object, 1);
    if (type == OBJECT_STATIC || type == OBJECT_TRIGGER)
        stop_object(object);
    object_refresh_mass(object);
    object_wake_jointed_bodies(object);
    apply_type(object);
    return true;
}

bool object_set_scale(Object *object, Vec3 scale, Error *error) {
    if (!check_slots(object, object->type, scale, error))
        return false;
    for (uint32_t i = 0; i < object->slot_count; i++) {
        Slot *slot = object_get_slot(object, i);
        SlotDef def = slot_get_def(slot);
        Shape shape;
        if (slot_def_init_shape(object, object->type, scale, &def, &shape, error))
            slot_assign(slot, &shape, &slot->properties);
    }
    if (object->mass.center_is_fixed)
        object->mass.frame.p = vec3_mul(object->mass.frame.p, vec3_div(scale, object->scale));
    object->scale = scale;
    object_finish_shape_edit(object, true);
    return true;
}

void object_set_center_of_mass(Object *object, const Vec3 *center) {
    Vec3 old_center = object->center;
    object->mass.center_is_fixed = center != nullptr;
    object->mass.frame.p =
        center ? project_linear(object->entity.world, vec3_mul(*center, object->scale)) : vec3_zero();
    object_refresh_mass(object);
    object_follow_center(object, old_center);
    broadphase_refresh(object);
}

void object_teleport(Object *object, Transform pose) {
    /* Within a substep this is the motion of a mover that rides its ground. */
    if (object->entity.world->stepping)
        object_save_previous_transform(object, object->entity.world->substep_count);
    else
        object->previous_substep = 0;
    object->transform = project_transform(object->entity.world, pose);
    object->center = transform_point(object->transform, object->mass.frame.p);
    object_wake(object);
    object_wake_jointed_bodies(object);
    object_wake_contacts(object);
    broadphase_refresh(object);
}

bool object_set_transform(Object *object, Transform pose, Error *error) {
    if (!vec3_within(pose.p, MAX_COORDINATE))
        return fail(error, "the position must be within %g of the origin", MAX_COORDINATE);
    object_teleport(object, pose);
    return true;
}
