#include "physics/contact/contact_events.h"

#include "physics/contact/contact_points.h"
#include "physics/state/sleep.h"
#include "physics/state/workspace.h"

/* A contact ends at this many times the separation at which it begins. */
constexpr double HYSTERESIS = 4;

/* A one-way slot blocks a shape that arrives on its solid side. Any other passes until it is clear on that side. */
static bool passes_one_way(const World *world, const Contact *contact, const ContactPoint *deepest) {
    const Slot *a = contact_get_slot(world, contact, 0), *b = contact_get_slot(world, contact, 1);
    if (vec3_is_zero(a->properties.one_way) && vec3_is_zero(b->properties.one_way))
        return false;
    if (!slot_is_solid_towards(a, deepest->normal) || !slot_is_solid_towards(b, vec3_neg(deepest->normal)))
        return true;
    if (contact_has_impulse(world, contact))
        return false;
    double approach = -vec3_dot(contact_get_relative_velocity(world, contact, deepest->anchor), deepest->normal);
    double arrival_depth =
        contact->is_passing ? world->slop : world->contact_margin + max_double(approach, 0) * world->settings.time_step;
    return deepest->separation < -arrival_depth;
}

bool slots_pass_pre_solve(Slot *a, Slot *b, Vec3 point, Vec3 normal) {
    const StepHooks *hooks = a->entity.world->hooks;
    bool is_requested = a->properties.pre_solve_callbacks || b->properties.pre_solve_callbacks;
    return !is_requested || !hooks || hooks->pre_solve(hooks->context, a, b, point, normal);
}

/* Scripts get the slot of the older object first, and a normal that points away from it. */
static Event make_point_event(const World *world, const Contact *contact, const ContactPoint *point) {
    return (Event){.a = contact_get_slot(world, contact, contact->is_swapped)->entity.id,
                   .b = contact_get_slot(world, contact, !contact->is_swapped)->entity.id,
                   .point = contact_get_point_position(world, contact, point),
                   .normal = contact->is_swapped ? vec3_neg(point->normal) : point->normal};
}

static void update_disabled(const World *world, Contact *contact, bool is_awake) {
    Slot *older = contact_get_slot(world, contact, contact->is_swapped),
         *newer = contact_get_slot(world, contact, !contact->is_swapped);
    const ShapeProperties *p = &older->properties, *q = &newer->properties;
    bool has_callback = contact->is_solid && (p->pre_solve_callbacks || q->pre_solve_callbacks);
    if (!has_callback && vec3_is_zero(p->one_way) && vec3_is_zero(q->one_way)) {
        contact->is_passing = contact->is_disabled = false;
        return;
    }
    ContactPoint deepest = contact_get_deepest_point(world, contact);
    contact->is_passing = passes_one_way(world, contact, &deepest);
    if (contact->is_passing || !has_callback) {
        contact->is_disabled = contact->is_passing;
    } else if (is_awake) {
        Event event = make_point_event(world, contact, &deepest);
        contact->is_disabled = !slots_pass_pre_solve(older, newer, event.point, event.normal);
    }
}

static bool has_hit_events(const World *world, const Contact *contact) {
    return contact_get_slot(world, contact, 0)->properties.hit_events ||
           contact_get_slot(world, contact, 1)->properties.hit_events;
}

static Vec3 get_angular_velocity(const Object *object) {
    return object_is_simulated(object) ? object->angular_velocity : vec3_zero();
}

void prepare_contact_events(World *world, uint32_t contact_index, bool is_awake) {
    Contact *contact = world_get_contact(world, contact_index);
    update_disabled(world, contact, is_awake);
    EventCandidate candidate = {.contact = contact_index, .reports_hits = is_awake && has_hit_events(world, contact)};
    for (uint32_t index = contact->first_manifold, shift = 0; index; index = world_get_manifold(world, index)->next) {
        ManifoldPoints *points = &world_get_manifold(world, index)->points;
        if (contact->is_disabled)
            points->impulses = points->friction_impulse = points->rolling_impulse = float4_splat(0);
        candidate.loaded_points |= (uint64_t)int4_get_mask(points->impulses > float4_splat(0)) << shift;
        shift += POINTS_PER_MANIFOLD;
    }
    if (candidate.reports_hits) {
        candidate.linear_velocity = contact_get_relative_velocity(world, contact, vec3_zero());
        candidate.angular_velocity = vec3_sub(get_angular_velocity(contact_get_object(world, contact, 1)),
                                              get_angular_velocity(contact_get_object(world, contact, 0)));
    }
    (void)workspace_push(world, event_candidates, candidate);
}

static bool is_touching(const World *world, const Contact *contact) {
    if (contact->is_disabled)
        return false;
    if (contact_has_impulse(world, contact))
        return true;
    if (contact->is_ghost && !contact->is_reported)
        return false;
    double size = min_double(contact_get_object(world, contact, 0)->bounding_radius,
                             contact_get_object(world, contact, 1)->bounding_radius);
    return contact_get_deepest_point(world, contact).separation <=
           min_double(world->slop, size / 100) * (contact->is_reported ? HYSTERESIS : 1);
}

/* Where a gap was left, this substep only slowed the bodies enough to close it, and the next will stop them. The result
 * is the factor that adds that second impulse. */
static double extrapolate_impulse(const World *world, const Contact *contact, const ContactPoint *point,
                                  double approach) {
    double dt = world->settings.time_step;
    Vec3 acceleration = vec3_sub(object_get_acceleration(contact_get_object(world, contact, 1)),
                                 object_get_acceleration(contact_get_object(world, contact, 0)));
    double initial_speed = approach - vec3_dot(acceleration, point->normal) * dt;
    double final_speed = -vec3_dot(contact_get_relative_velocity(world, contact, point->anchor), point->normal);
    bool is_partial =
        final_speed > 0 && final_speed * dt <= 2 * point->separation && final_speed < 0.9999 * initial_speed;
    return is_partial ? initial_speed / (initial_speed - final_speed) : 1;
}

/* A hit is the fastest of the points that have gained an impulse. */
static void report_hit(World *world, const Contact *contact, const EventCandidate *candidate) {
    ContactPoint fastest = {};
    double max_approach = 0, impulse = 0;
    uint64_t loaded_points = candidate->loaded_points;
    for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next) {
        const Manifold *manifold = world_get_manifold(world, index);
        for (int i = 0; i < manifold->point_count; i++) {
            ContactPoint point = manifold_get_point(manifold, i);
            Vec3 velocity = vec3_add(candidate->linear_velocity, vec3_cross(candidate->angular_velocity, point.anchor));
            impulse += point.impulse;
            if (point.impulse > 0 && !(loaded_points >> i & 1) && -vec3_dot(velocity, point.normal) > max_approach) {
                max_approach = -vec3_dot(velocity, point.normal);
                fastest = point;
            }
        }
        loaded_points >>= POINTS_PER_MANIFOLD;
    }
    if (max_approach <= world->settings.hit_threshold)
        return;
    Event event = make_point_event(world, contact, &fastest);
    event.type = EVENT_HIT;
    event.approach_speed = max_approach;
    event.impulse =
        contact_get_real_impulse(world, contact, impulse) * extrapolate_impulse(world, contact, &fastest, max_approach);
    events_add(world, &event);
}

/* A static slot without start_static_contacts reports nothing until the sleeping body wakes. */
static bool is_deferred(const World *world, const Contact *contact) {
    for (int side = 0; side < 2; side++)
        if (world->substep_count < contact_get_slot(world, contact, side)->wakes_from &&
            !object_is_awake(contact_get_object(world, contact, !side)))
            return true;
    return false;
}

void report_contact_events(World *world) {
    for (uint32_t i = 0; i < world->workspace->event_candidates.count; i++) {
        const EventCandidate *candidate = &world->workspace->event_candidates.items[i];
        Contact *contact = world_get_contact(world, candidate->contact);
        bool is_changed = is_touching(world, contact) != contact->is_reported;
        if ((!is_changed && !candidate->reports_hits) || is_deferred(world, contact))
            continue;
        if (is_changed && (contact->is_reported || contact_get_slot(world, contact, 0)->properties.contact_events ||
                           contact_get_slot(world, contact, 1)->properties.contact_events)) {
            ContactPoint deepest = contact_get_deepest_point(world, contact);
            contact_report(world, contact, !contact->is_reported,
                           contact->is_reported ? (Event){} : make_point_event(world, contact, &deepest));
        }
        if (candidate->reports_hits)
            report_hit(world, contact, candidate);
    }
}
