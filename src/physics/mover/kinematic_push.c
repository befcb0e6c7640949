#include "physics/mover/kinematic_push.h"

#include "physics/mover/platform.h"
#include "physics/mover/trigger_sweep.h"
#include "physics/state/proxy/broadphase_query.h"

/* A push is blocked when the squared cosine between it and the direction that the planes allow is below this. */
constexpr double MIN_PUSH_EFFICIENCY = 0.05;

/* Slides the capsule until it has advanced `distance` along the unit vector `direction`. Returns the distance that
 * remains. Unlike capsule_slide, a deflection lengthens the path, so the capsule stays ahead of the pusher. */
static double advance_along(Capsule *capsule, Vec3 direction, double distance) {
    CollisionPlanes planes;
    planes.count = 0;
    while (planes.count < MAX_SLIDE_COUNT) {
        Vec3 allowed = planes_project(&planes, direction);
        double efficiency = vec3_dot(allowed, direction);
        CapsuleHit hit;
        if (efficiency < MIN_PUSH_EFFICIENCY)
            break;
        if (!capsule_advance(capsule, vec3_scale(allowed, distance / efficiency), &hit))
            return 0;
        distance *= 1 - hit.fraction;
        planes_add(&planes, hit.normal);
    }
    return distance;
}

/* As advance_along, and over obstacles up to step_height. */
static void advance_over_steps(Capsule *capsule, Vec3 direction, double distance) {
    distance = advance_along(capsule, direction, distance);
    for (int i = 0; i < MAX_SLIDE_COUNT && distance > 0 && fabs(direction.y) < 0.5; i++) {
        Capsule lifted = *capsule;
        CapsuleHit hit;
        capsule_advance(&lifted, vec3_scale(UP, capsule->mover->step_height), &hit);
        double lift = lifted.position.y - capsule->position.y, remaining = advance_along(&lifted, direction, distance);
        if (remaining > 0 && distance - remaining < capsule->mover->radius / 4)
            return;
        capsule_advance(&lifted, vec3_scale(UP, -lift), &hit);
        *capsule = lifted;
        distance = remaining;
    }
}

/* Where the mover would be now if it had been rigidly attached to `pusher` for the substep. */
static Vec3 compute_attached_position(const Mover *mover, const Object *pusher, double dt) {
    const Slot *ground = world_find_slot(mover->entity.world, mover->ground.slot);
    Vec3 anchor = vec3_scale(UP, ground && slot_get_object(ground) == pusher ? 0 : mover->total_height / 2);
    Vec3 previous_center = vec3_add_scaled(pusher->center, pusher->linear_velocity, -dt);
    Vec3 offset = vec3_sub(vec3_add(mover->scratch.start_position, anchor), previous_center);
    Quat rotation = quat_from_rotation_vector(vec3_scale(pusher->angular_velocity, dt));
    return vec3_sub(vec3_add(pusher->center, quat_rotate(rotation, offset)), anchor);
}

/* Casts the capsule against `pusher` alone along their relative motion. What the cast blocks is the push. */
static void push_mover(Mover *mover, const Object *pusher, double dt) {
    Geometry storage;
    Capsule capsule = make_capsule(mover, &storage);
    capsule.drop_through = mover->dropping;
    Capsule relative = capsule;
    relative.only_object = pusher;
    relative.position = compute_attached_position(mover, pusher, dt);
    Vec3 motion = vec3_sub(mover->position, relative.position);
    capsule.min_push_limit = relative.min_push_limit = min_double(vec3_length(motion), DEFAULT_PUSH_LIMIT);
    CapsuleHit hit;
    if (is_negligible(&relative, motion) || !capsule_advance(&relative, motion, &hit))
        return;
    capsule_slide(&relative, vec3_scale(motion, 1 - hit.fraction));
    Vec3 push = vec3_sub(relative.position, mover->position);
    if (is_negligible(&capsule, push))
        return;

    /* Other movers in the way are pushed by the same object, and separate in their next move. */
    capsule.ignored_object = pusher;
    capsule.ignores_movers = true;
    advance_over_steps(&capsule, vec3_normalize_or(push, UP), vec3_length(push));

    Vec3 displacement = vec3_sub(capsule.position, mover->position);
    GroundContact ground = mover->ground;
    ground.point = vec3_add(ground.point, displacement);
    if (is_walkable(mover, hit.normal))
        ground = (GroundContact){hit.slot->entity.id, capsule.position, hit.normal};
    else if (fabs(displacement.y) > capsule_get_tolerance(&capsule))
        ground = (GroundContact){};

    TriggerSweep triggers = {};
    trigger_sweep_add_segment(&triggers, &capsule, mover->position);
    if (!trigger_sweep_finish(&triggers, &capsule))
        mover->entity.world->out_of_memory = true;
    mover->was_teleported = false;
    mover_commit_position(mover, capsule.position, &ground);
}

/* `context` is the head of a list of movers, sorted by serial so that the order of the BVH has no effect. */
static bool add_candidate(void *context, Object *object) {
    if (!object->mover || object->type != OBJECT_KINEMATIC)
        return true;
    const World *world = object->entity.world;
    Mover *mover = world_get_mover(world, object->mover);
    uint32_t *link = context;
    while (*link && world_get_mover(world, *link)->entity.serial < mover->entity.serial)
        link = &world_get_mover(world, *link)->scratch.next_candidate;
    mover->scratch.next_candidate = *link;
    *link = object->mover;
    return true;
}

static bool is_moving_pusher(const Object *object) {
    return object->type == OBJECT_KINEMATIC && !object->mover && object->trigger_count < object->slot_count &&
           !(vec3_is_zero(object->linear_velocity) && vec3_is_zero(object->angular_velocity));
}

void push_movers_by_kinematic_objects(World *world, double dt) {
    /* A push only appends to the list. */
    for (uint32_t i = 0, count = world->lists[LIST_AWAKE].count; i < count; i++) {
        const Object *pusher = world_get_listed_object(world, LIST_AWAKE, i);
        if (!is_moving_pusher(pusher))
            continue;
        Aabb bounds = aabb_around(pusher->center, vec3_splat(pusher->bounding_radius));
        uint32_t candidate = 0;
        world_query_objects(world, aabb_sweep(bounds, vec3_scale(pusher->linear_velocity, -dt)), add_candidate,
                            &candidate);
        for (Mover *mover; (mover = world_get_mover(world, candidate)); candidate = mover->scratch.next_candidate)
            push_mover(mover, pusher, dt);
    }
}
