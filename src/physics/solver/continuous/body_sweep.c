#include "physics/solver/continuous/body_sweep.h"

#include "physics/solver/continuous/impact.h"
#include "physics/solver/continuous/trigger_crossing.h"
#include "physics/state/contact_store.h"
#include "physics/state/joint.h"

/* A body that takes no impulse slides along a surface if it meets it at an angle with a smaller sine. At a steeper one
 * it could slide off the shape before the solver has seen the contact. */
constexpr double MAX_SLIDE_SINE = 0.3;
constexpr uint32_t MAX_SLIDE_COUNT = 4;

/* For the same reason, it slides on a dynamic body only if that is this many times as large as the slide. */
constexpr double MIN_SLIDE_RADIUS_RATIO = 8;

/* Removes the whole revolutions past the first, which reach nothing new. */
static Vec3 shorten_rotation(Vec3 rotation) {
    if (vec3_length_squared(rotation) < 16 * PI * PI)
        return rotation;
    double angle = vec3_length(rotation);
    return vec3_scale(rotation, (2 * PI + fmod(angle, 2 * PI)) / angle);
}

bool is_touching_dynamic_body(const World *world, uint32_t edge) {
    for (uint32_t index = world_get_pair(world, edge / 2)->first_contact; index;
         index = world_get_contact(world, index)->pair_link.next) {
        const Contact *contact = world_get_contact(world, index);
        if (contact->first_manifold && !contact->is_disabled && !contact->is_ghost)
            return object_responds(follow_pair_edge(world, edge));
    }
    return false;
}

/* Whether a joint or a contact would pass an impulse on to other bodies, which only the solver can do. */
static bool is_coupled(const Object *object) {
    const World *world = object->entity.world;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge))
        if (is_touching_dynamic_body(world, edge))
            return true;
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge))
        if (constraint_is_active(world_get_constraint(world, edge / 2)))
            return true;
    return false;
}

/* Moves by `fraction` of the remaining motion. */
static void advance(BodySweep *sweep, double fraction) {
    if (sweep->world->trigger_count && fraction > 0)
        find_trigger_crossings(sweep, fraction);
    sweep->pose = advance_pose(sweep->object, sweep->pose, vec3_scale(sweep->translation, fraction),
                               vec3_scale(sweep->rotation, fraction));
    sweep->time += (1 - sweep->time) * fraction;
    sweep->translation = vec3_scale(sweep->translation, 1 - fraction);
    sweep->rotation = vec3_scale(sweep->rotation, 1 - fraction);
}

/* An impact at a depth is taken one skin earlier on the path, so that the next sweep starts outside that depth. */
static double get_retreat_fraction(const BodySweep *sweep, const Impact *impact) {
    Vec3 anchor = vec3_sub(impact->point, vec3_add_scaled(sweep->pose.center, sweep->translation, impact->fraction));
    Vec3 motion = vec3_add(vec3_sub(sweep->translation, impact->drift), vec3_cross(sweep->rotation, anchor));
    double approach = -vec3_dot(motion, impact->normal), skin = min_double(slot_get_skin(impact->own), impact->depth);
    return approach > 0 ? max_double(impact->fraction - skin / approach, 0) : impact->fraction;
}

/* Returns false if the body must wait for the solver instead. */
static bool bounce(BodySweep *sweep, const Impact *impact) {
    if (!can_take_impulse(sweep, impact->own, impact->other))
        return false;
    bool was_touching = impact->depth > 0;
    if (!resolve_impact(sweep, impact))
        return !was_touching; /* the slots touch now, so the next sweep lets them penetrate */
    advance(sweep, get_retreat_fraction(sweep, impact));
    double duration = (1 - sweep->time) * sweep->world->settings.time_step;
    sweep->translation = vec3_scale(sweep->result->linear_velocity, duration);
    sweep->rotation = shorten_rotation(vec3_scale(sweep->result->angular_velocity, duration));
    sweep->result->is_redirected = true;
    return true;
}

/* Keeps the body at the surface that it has hit, with its velocity, for the next substep's solver. */
static void wait_at_surface(BodySweep *sweep, const Impact *impact) {
    const Object *other = slot_get_object(impact->other);
    sweep_add_touch(sweep, impact);
    advance(sweep, impact->fraction);
    Vec3 drift = vec3_scale(impact->drift, 1 - impact->fraction), relative = vec3_sub(sweep->translation, drift);
    double approach = max_double(-vec3_dot(relative, impact->normal), 0), distance = vec3_length(relative);
    bool slides = approach < MAX_SLIDE_SINE * distance && !slot_is_flat(impact->own) &&
                  (!object_responds(other) || other->bounding_radius > MIN_SLIDE_RADIUS_RATIO * distance);
    Vec3 slide =
        vec3_mul(vec3_scale(impact->normal, approach), vec3_min(vec3_abs(sweep->object->linear_factor), vec3_splat(1)));
    sweep->translation = slides ? vec3_add(sweep->translation, slide) : drift;
    if (sweep->object->rotational_radius > 0 || !slides)
        sweep->rotation = vec3_zero();
    sweep->is_carried |= !slides;
    sweep->is_waiting = sweep->result->is_redirected = true;
}

/* Returns whether the remaining motion is clear. */
static bool resolve_impacts(BodySweep *sweep) {
    for (uint32_t impact_count = 0, slide_count = 0; impact_count < MAX_IMPACT_COUNT && slide_count < MAX_SLIDE_COUNT;
         impact_count++) {
        Impact impact;
        if ((sweep->is_carried && vec3_is_zero(sweep->translation)) || !find_first_impact(sweep, &impact))
            return true;
        if (sweep->result->needs_callbacks && !sweep->can_call_back)
            return false;
        if (!bounce(sweep, &impact)) {
            wait_at_surface(sweep, &impact);
            slide_count++;
        }
    }
    sweep->result->is_redirected = true;
    return false;
}

void sweep_body(SweptBody *body, WorkerScratch *scratch, bool can_call_back) {
    Object *object = body->object;
    const Motion *motion = object_get_motion(object);
    body->linear_velocity = object->linear_velocity;
    body->angular_velocity = object->angular_velocity;
    body->events = nullptr;
    body->is_redirected = body->needs_callbacks = false;
    BodySweep sweep; /* `touches` needs no initialization */
    sweep.world = object->entity.world;
    sweep.scratch = scratch;
    sweep.result = body;
    sweep.object = object;
    sweep.can_call_back = can_call_back;
    sweep.is_waiting = is_coupled(object);
    sweep.is_carried = false;
    sweep.time = 0;
    sweep.pose = object_get_pose_at(object, 0);
    sweep.translation = motion_get_translation(motion);
    sweep.rotation = shorten_rotation(motion_get_rotation(motion));
    sweep.touch_count = 0;
    bool is_clear = object->type != OBJECT_DYNAMIC || resolve_impacts(&sweep);
    if (is_clear && (body->is_redirected || sweep.world->trigger_count))
        advance(&sweep, 1);
    scratch->items.count = 0;
    body->pose = sweep.pose;
}
