/* Creation, resizing and destruction of movers. */
#include "base/math.h"
#include "physics/body/object.h"
#include "physics/mover/depenetration.h"
#include "physics/mover/platform.h"

MoverDef make_mover_def() {
    return (MoverDef){.radius = 0.3,
                      .total_height = 1.8,
                      .step_height = 0.3,
                      .max_slope = PI / 4,
                      .snap_distance = 0.3,
                      .mass = 70,
                      .max_push_force = 500,
                      .filter = make_default_properties().filter};
}

/* Gives `entry` a new capsule geometry, which the caller releases, with its lowest point at the origin. */
static bool create_capsule_geometry(SlotDef *entry, GeometryStatistics *statistics, const GeometryDef *def,
                                    Error *error) {
    entry->geometry = geometry_create(statistics, def, error);
    entry->local = transform(vec3(0, def->half_height + def->radius, 0), quat_identity());
    return entry->geometry != nullptr;
}

static void store_size(Mover *mover, const Geometry *capsule) {
    mover->radius = capsule->def.radius;
    mover->total_height = 2 * (capsule->def.half_height + capsule->def.radius);
}

static bool resize_slot(Mover *mover, GeometryStatistics *statistics, const GeometryDef *def, Error *error) {
    Slot *slot = world_find_slot(mover->entity.world, mover->slot);
    if (!slot)
        return true;
    SlotDef entry = slot_get_def(slot);
    mover->slot = (EntityId){}; /* slot_set_def rejects new geometry for a mover's capsule */
    bool resized = create_capsule_geometry(&entry, statistics, def, error) && slot_set_def(slot, &entry, error);
    mover->slot = slot->entity.id;
    geometry_release(entry.geometry);
    return resized;
}

bool mover_set_size(Mover *mover, GeometryStatistics *statistics, double radius, double total_height, bool *fits,
                    Error *error) {
    GeometryDef def = make_capsule_def(radius, total_height);
    Geometry geometry;
    if (!geometry_init(&geometry, &def, error))
        return false;
    mover_synchronize(mover);
    Geometry storage;
    Capsule capsule = make_capsule(mover, &storage);
    capsule.geometry = &geometry;
    *fits = (radius <= mover->radius && total_height <= mover->total_height) || capsule_try_fit(&capsule);
    if (!*fits)
        return true;
    if (!resize_slot(mover, statistics, &def, error))
        return false;
    store_size(mover, &geometry);
    mover_commit_position(mover, capsule.position, &mover->ground);
    return true;
}

void mover_destroy(Mover *mover) {
    object_destroy(mover_get_object(mover));
}

static Object *create_object(World *world, GeometryStatistics *statistics, const MoverDef *def,
                             const GeometryDef *capsule, Error *error) {
    SlotDef entry = make_slot_def(nullptr);
    entry.properties.filter = def->filter;
    ObjectDef body = make_object_def();
    body.type = OBJECT_KINEMATIC;
    body.transform.p = def->position;
    body.slots = &entry;
    body.slot_count = 1;
    Object *object =
        create_capsule_geometry(&entry, statistics, capsule, error) ? object_create(world, &body, error) : nullptr;
    geometry_release(entry.geometry);
    return object;
}

Mover *mover_create(World *world, GeometryStatistics *statistics, const MoverDef *def, Error *error) {
    GeometryDef capsule = make_capsule_def(def->radius, def->total_height);
    Geometry geometry;
    if (!geometry_init(&geometry, &capsule, error))
        return nullptr;
    Mover *mover = entity_allocate(world, ENTITY_MOVER, sizeof *mover);
    bool has_memory = (mover && entity_reserve(world, 3)) || fail_memory(error); /* with its object and slot */
    Object *object = has_memory ? create_object(world, statistics, def, &capsule, error) : nullptr;
    if (!object) {
        if (mover)
            entity_free(world, ENTITY_MOVER, mover);
        return nullptr;
    }
    /* The tolerance keeps a slope of exactly max_slope walkable when its rotation was rounded to single precision. */
    double min_ground_normal_y = max_double(compute_sin_cos(def->max_slope).cosine - 1e-6, 0.01);
    *mover = (Mover){.ground_transform = transform_identity(),
                     .slot = object_get_slot(object, 0)->entity.id,
                     .filter = def->filter,
                     .step_height = def->step_height,
                     .snap_distance = def->snap_distance,
                     .min_ground_normal_y = min_ground_normal_y,
                     .mass = def->mass,
                     .max_push_force = def->max_push_force,
                     .position = object->transform.p,
                     .weight_fraction = 1,
                     .was_teleported = true,
                     .last_move_time = HUGE_VAL};
    store_size(mover, &geometry);
    entity_register(world, &mover->entity, ENTITY_MOVER);
    mover_attach(mover, object);
    return mover;
}
