#include "physics/vehicle/wheel_sweep.h"

#include "collision/distance/distance.h"
#include "physics/state/joint.h"
#include "physics/state/proxy/broadphase_query.h"
#include "physics/vehicle/vehicle.h"

/* Relative to the wheel's radius. A sweep starts this far above full compression, to measure penetration. */
constexpr double SWEEP_HEADROOM = 1;

/* Likewise: a larger predicted rise in one substep is checked by a second sweep. */
constexpr double MAX_LINEAR_RISE = 0.2;

/* Likewise: a larger change of length wakes a sleeping vehicle. */
constexpr double WAKE_DISTANCE = 0.003;

typedef struct WheelCast {
    Shape shape;
    Aabb bounds;
    double distance;
    const Slot *ground;
    SweepHit hit;
} WheelCast;

typedef struct GroundSearch {
    const Vehicle *vehicle;
    Vec3 up;
    const Slot *slot; /* that is being swept against */
    WheelCast *casts;
    uint32_t cast_count;
} GroundSearch;

void init_wheel_geometry(const World *world, Geometry *geometry) {
    GeometryDef def = make_geometry_def(world->settings.planar ? GEOMETRY_CIRCLE : GEOMETRY_CYLINDER);
    def.radius = 1;
    def.half_height = world->settings.planar ? 0 : 1;
    Error error;
    (void)geometry_init(geometry, &def, &error);
}

static bool can_support(const Vehicle *vehicle, const Slot *slot) {
    const Object *object = slot_get_object(slot), *chassis = vehicle_get_chassis(vehicle);
    return object != chassis && object->enabled && !slot_is_trigger(slot) &&
           filters_match(&vehicle->filter, &slot->properties.filter) && !joints_block_contact(chassis, object);
}

static double mix_wheel_friction(const Wheel *wheel, const Slot *ground) {
    return wheel->def.friction * clamp(ground->properties.material.friction, 0, MAX_VEHICLE_COEFFICIENT);
}

static bool accepts_normal(const void *context, Vec3 normal) {
    const GroundSearch *search = context;
    return vec3_dot(normal, search->up) >= MIN_GROUND_COSINE && slot_is_solid_towards(search->slot, normal);
}

/* Each sweep has its full length, and ties go to the older slot, so that the order of visits does not matter. */
static bool sweep_against_slot(void *context, Slot *slot) {
    GroundSearch *search = context;
    if (!can_support(search->vehicle, slot))
        return true;
    search->slot = slot;
    Shape target = slot_get_world_shape(slot);
    Aabb bounds = shape_compute_loose_aabb(&target);
    for (WheelCast *cast = search->casts; cast < search->casts + search->cast_count; cast++) {
        Sweep sweep = {.translation = vec3_scale(search->up, -cast->distance),
                       .pivot = cast->shape.transform.p,
                       .max_initial_depth = slot->entity.world->slop,
                       .accepts_hit = accepts_normal,
                       .context = search};
        SweepHit hit;
        if (!aabb_overlaps(cast->bounds, bounds) || !shape_sweep(&cast->shape, &sweep, &target, 1, &hit))
            continue;
        if (!cast->ground || hit.fraction < cast->hit.fraction ||
            (hit.fraction == cast->hit.fraction && slot->entity.serial < cast->ground->entity.serial)) {
            cast->ground = slot;
            cast->hit = hit;
        }
    }
    return true;
}

static void run_casts(const Vehicle *vehicle, Vec3 up, WheelCast *casts, uint32_t count) {
    Aabb bounds = aabb_empty();
    for (WheelCast *cast = casts; cast < casts + count; cast++) {
        cast->ground = nullptr;
        cast->bounds = aabb_sweep(shape_compute_loose_aabb(&cast->shape), vec3_scale(up, -cast->distance));
        bounds = aabb_union(bounds, cast->bounds);
    }
    broadphase_query_slots(vehicle->entity.world, bounds, sweep_against_slot,
                           &(GroundSearch){vehicle, up, nullptr, casts, count});
}

/* The sweep extends by this substep's approach, so that the bump stop catches a hard landing. */
static void init_cast(const Vehicle *vehicle, const Wheel *wheel, const Geometry *geometry, Vec3 up, WheelCast *cast) {
    const Object *chassis = vehicle_get_chassis(vehicle);
    const WorldDef *settings = &vehicle->entity.world->settings;
    const WheelDef *def = &wheel->def;
    double headroom = SWEEP_HEADROOM * def->radius;
    Vec3 center = transform_point(chassis->transform, vec3_add(def->position, vec3(0, headroom, 0)));
    cast->shape = (Shape){geometry, transform(center, quat_identity()), vec3_splat(def->radius), settings->planar};
    if (!settings->planar) {
        /* A quarter turn about `forward` takes the cylinder's axis, Y, to the axle. */
        Vec3 v = vec3_scale(vehicle->forward, sqrt(0.5));
        cast->shape.transform.q =
            quat_mul(quat_mul(chassis->transform.q, wheel_get_steering(wheel)), quat(v.x, v.y, v.z, sqrt(0.5)));
        cast->shape.scale.y = def->width / 2;
    }
    double approach = -vec3_dot(object_get_point_velocity(chassis, center), up) * settings->time_step;
    cast->distance = headroom + def->suspension_length + max_double(approach, 0);
}

/* The normal on a kerb's edge predicts a rise that a fast wheel, which passes the edge within the substep, never makes.
 * This returns the normal of the secant to the height at which the substep ends. */
static Vec3 compute_secant_normal(const Vehicle *vehicle, const Wheel *wheel, Vec3 up, const WheelCast *cast) {
    Vec3 normal = cast->hit.normal, point = cast->hit.point;
    Vec3 velocity = vec3_sub(object_get_point_velocity(vehicle_get_chassis(vehicle), point),
                             object_get_point_velocity(slot_get_object(cast->ground), point));
    Vec3 travel = vec3_scale(vec3_reject(velocity, up), vehicle->entity.world->settings.time_step);
    double cosine = vec3_dot(normal, up), predicted_rise = -vec3_dot(normal, travel) / cosine;
    if (fabs(predicted_rise) <= MAX_LINEAR_RISE * wheel->def.radius)
        return normal;
    WheelCast next = *cast;
    next.shape.transform.p = vec3_add(next.shape.transform.p, travel);
    next.distance -= min_double(predicted_rise, 0);
    run_casts(vehicle, up, &next, 1);
    if (!next.ground)
        return normal;
    double rise = cast->hit.fraction * cast->distance - next.hit.fraction * next.distance;
    rise = clamp(rise, min_double(predicted_rise, 0), max_double(predicted_rise, 0));
    return vec3_normalize_or(
        vec3_add_scaled(normal, travel, cosine * (predicted_rise - rise) / vec3_length_squared(travel)), normal);
}

bool vehicle_sweep_wheels(Vehicle *vehicle, const Geometry *geometry) {
    WheelCast casts[MAX_WHEELS];
    Vec3 up = quat_rotate(vehicle_get_chassis(vehicle)->transform.q, vec3(0, 1, 0));
    uint32_t count = vehicle->wheels.count;
    for (uint32_t i = 0; i < count; i++)
        init_cast(vehicle, &vehicle->wheels.items[i], geometry, up, &casts[i]);
    run_casts(vehicle, up, casts, count);
    bool has_changed = false;
    for (uint32_t i = 0; i < count; i++) {
        Wheel *wheel = &vehicle->wheels.items[i];
        const WheelCast *cast = &casts[i];
        double last_length = wheel_get_suspension_length(wheel), last_friction = wheel->friction;
        if (cast->ground) {
            wheel->ground = cast->ground->entity.id;
            wheel->length = cast->hit.fraction * cast->distance - SWEEP_HEADROOM * wheel->def.radius;
            wheel->normal = compute_secant_normal(vehicle, wheel, up, cast);
            wheel->friction = mix_wheel_friction(wheel, cast->ground);
        } else {
            wheel->ground = (EntityId){};
            wheel->length = wheel->def.suspension_length;
            wheel->friction = 0;
        }
        has_changed |= wheel->friction < last_friction ||
                       fabs(wheel_get_suspension_length(wheel) - last_length) > WAKE_DISTANCE * wheel->def.radius;
    }
    return has_changed;
}

static bool is_unchanged(void *, Object *object) {
    return !object->list_index[LIST_DIRTY] && !object->list_index[LIST_AWAKE];
}

bool vehicle_ground_may_have_changed(const Vehicle *vehicle) {
    const World *world = vehicle->entity.world;
    Aabb bounds = aabb_empty();
    for (const Wheel *wheel = vehicle->wheels.items; wheel < vehicle->wheels.items + vehicle->wheels.count; wheel++) {
        const Slot *ground = wheel_find_ground(world, wheel);
        if (wheel->friction > 0 || wheel->grounded)
            if (!ground || !can_support(vehicle, ground) || slot_get_object(ground)->list_index[LIST_DIRTY] ||
                mix_wheel_friction(wheel, ground) != wheel->friction)
                return true;
        Vec3 center = vec3_sub(wheel->def.position, vec3(0, wheel_get_suspension_length(wheel), 0));
        bounds = aabb_union(bounds, aabb_around(transform_point(vehicle_get_chassis(vehicle)->transform, center),
                                                vec3_splat(wheel->def.radius + wheel->def.width / 2)));
    }
    return (world->lists[LIST_DIRTY].count || world->lists[LIST_AWAKE].count) &&
           !broadphase_query_objects(world, bounds, is_unchanged, nullptr);
}
