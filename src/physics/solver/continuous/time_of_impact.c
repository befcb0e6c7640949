#include "physics/solver/continuous/time_of_impact.h"

#include "physics/contact/contact.h"
#include "physics/contact/contact_events.h"
#include "physics/contact/ghost_collision.h"
#include "physics/solver/continuous/sweep_candidates.h"
#include "physics/state/safe_distance.h"

/* The radius of a shape's core, as a fraction of its inner radius. */
constexpr double CORE_FRACTION = 0.25;

/* The sweep of one own slot against one other. */
typedef struct SlotSweep {
    const BodySweep *sweep;
    const Slot *own, *other;
    const Contact *contact; /* or nullptr */
    Shape moving, target;
    Sweep motion;
    double separation; /* of the contact at the start of the substep, if that is negative; else 0 */
    double inner_radius, max_fraction;
} SlotSweep;

/* In the object's frame. A mesh is swept as its hull. The geometry is nullptr if the slot cannot be swept. */
static Shape get_moving_shape(const Slot *slot) {
    Shape shape = slot->shape;
    if (!shape_can_be_swept(&shape))
        shape.geometry = shape.planar ? nullptr : geometry_get_cached_hull(slot->geometry);
    return shape;
}

double slot_get_skin(const Slot *slot) {
    Shape shape = get_moving_shape(slot);
    return min_double(slot->entity.world->slop, shape_get_inner_radius(&shape) / 4);
}

bool slot_is_flat(const Slot *slot) {
    return slot_get_skin(slot) < slot->entity.world->slop / 16;
}

bool can_take_impulse(const BodySweep *sweep, const Slot *own, const Slot *other) {
    return !sweep->is_waiting && !object_responds(slot_get_object(other)) && !slot_is_flat(own);
}

bool sweep_has_touch(const BodySweep *sweep, const Slot *own, const Slot *other) {
    for (const Touch *touch = sweep->touches; touch < sweep->touches + sweep->touch_count; touch++)
        if (touch->own == own && touch->other == other)
            return true;
    return false;
}

/* How deep a slot may penetrate a shape that it touches at `separation`. The solver has handled that contact, so only
 * an unsafe depth is an impact. But the impact of a free sphere is cheap to find, and that keeps its path exact. */
static double get_allowed_depth(const SlotSweep *pair, double separation) {
    const BodySweep *sweep = pair->sweep;
    double depth = max_double(-separation, 0), skin = slot_get_skin(pair->own);
    if (sweep->object->rotational_radius == 0 && can_take_impulse(sweep, pair->own, pair->other))
        return depth + skin;
    return max_double(depth + skin / 4, max_double(SAFE_FRACTION * pair->inner_radius, sweep->world->slop));
}

static bool is_on_support(const SlotSweep *pair, const Separation *plane, const Separation *point) {
    return plane_contains_contact(plane, point, pair->sweep->object) ||
           plane_occludes_point(plane, point, &pair->target, pair->sweep->object);
}

/* Finds a plane that supports the own slot, and of which the hit is only a continuation on an adjacent shape. */
static bool find_support_plane(const SlotSweep *pair, const SweepHit *hit, Separation *plane) {
    const BodySweep *sweep = pair->sweep;
    const World *world = sweep->world;
    Separation point = {.point = hit->point, .normal = hit->normal};
    for (const Touch *touch = sweep->touches; touch < sweep->touches + sweep->touch_count; touch++) {
        *plane = touch->plane;
        if (touch->own == pair->own && is_on_support(pair, plane, &point))
            return true;
    }
    for (uint32_t edge = entity_get_first_edge(&pair->own->entity); edge; edge = get_next_contact_edge(world, edge)) {
        const Contact *contact = world_get_contact(world, edge / 2);
        if (edge % 2 == 0 || !contact->first_manifold || contact->is_ghost || contact->is_disabled ||
            !is_same_surface(contact_get_object(world, contact, 0), slot_get_object(pair->other)))
            continue;
        for (uint32_t index = contact->first_manifold; index; index = world_get_manifold(world, index)->next) {
            *plane = manifold_get_support_plane(world, contact, world_get_manifold(world, index));
            if (plane->distance <= world->contact_margin && is_on_support(pair, plane, &point))
                return true;
        }
    }
    return false;
}

/* For slots that do not touch yet. */
static bool sweep_to_surface(SlotSweep *pair, SweepHit *hit, double *depth) {
    /* A shape with no thickness stops short, or rounding would decide which side of a mesh it is on. */
    pair->motion.target_separation = slot_is_flat(pair->own) ? pair->sweep->world->slop / 2 : 0;
    Separation plane;
    if (!shape_sweep(&pair->moving, &pair->motion, &pair->target, pair->max_fraction, hit))
        return false;
    if (!find_support_plane(pair, hit, &plane))
        return true;
    /* Lifted off the plane, the shape passes over the edges in it. */
    *depth = get_allowed_depth(pair, plane.distance);
    Shape lifted = pair->moving;
    Sweep motion = pair->motion;
    lifted.transform.p = vec3_add_scaled(lifted.transform.p, plane.normal, *depth);
    motion.pivot = vec3_add_scaled(motion.pivot, plane.normal, *depth);
    return shape_sweep(&lifted, &motion, &pair->target, pair->max_fraction, hit);
}

/* Whether the plane of a contact between convex slots shows that they stay above `-depth`. */
static bool stays_above_plane(const SlotSweep *pair, const ContactPoint *deepest, double depth) {
    if (pair->sweep->time > 0 || !get_kind_traits(shape_get_kind(&pair->target))->convex ||
        !get_kind_traits(shape_get_kind(&pair->own->shape))->convex)
        return false;
    Vec3 normal = pair->contact->slots[1] == pair->own->entity.id.index ? deepest->normal : vec3_neg(deepest->normal);
    double approach = max_double(-vec3_dot(pair->motion.translation, normal), 0) +
                      vec3_length(vec3_cross(pair->motion.rotation, normal)) * pair->sweep->object->rotational_radius;
    return deepest->separation - approach > -depth;
}

/* Whether a hit of the core at `fraction` is an impact. A dynamic shape gives way to a core that starts at it, and the
 * centroid of a concave shape can be outside that shape. */
static bool is_core_blocked(const SlotSweep *pair, double fraction) {
    if (fraction == 0 && object_responds(slot_get_object(pair->other)))
        return false;
    if (get_kind_traits(shape_get_kind(&pair->own->shape))->convex)
        return true;
    Pose pose = advance_pose(pair->sweep->object, pair->sweep->pose, vec3_scale(pair->motion.translation, fraction),
                             vec3_scale(pair->motion.rotation, fraction));
    Shape shape = slot_get_shape_at(pair->own, pose.transform);
    return shape_overlaps(&shape, &pair->target);
}

/* Sweeps a small sphere about the centroid. A shape that has penetrated a surface by its thickness never reaches a
 * greater depth, but its core must still stay on its side. */
static bool sweep_core(const SlotSweep *pair, double max_fraction, SweepHit *hit) {
    static const Geometry UNIT_SPHERE = {.def = {.kind = GEOMETRY_SPHERE, .radius = 1, .baked.q.w = 1},
                                         .bounds = {{-1, -1, -1}, {1, 1, 1}},
                                         .inner_radius = 1};
    const Shape *shape = &pair->moving;
    double radius = CORE_FRACTION * pair->inner_radius;
    Vec3 centroid = transform_point(shape->transform, vec3_mul(shape->geometry->centroid, shape->scale));
    Shape core = {&UNIT_SPHERE, transform(centroid, quat_identity()), vec3_splat(radius), shape->planar};
    Sweep motion = pair->motion;
    motion.target_separation = 0;
    double offset = vec3_length(vec3_sub(centroid, motion.pivot));
    if (offset < radius / 16)
        motion.rotation = vec3_zero();
    double travel = vec3_length(motion.translation) + vec3_length(motion.rotation) * offset;
    bool has_known_depth = pair->sweep->time == 0 && get_kind_traits(shape_get_kind(&pair->own->shape))->convex;
    if (radius == 0 || (has_known_depth && travel - pair->separation < pair->inner_radius - radius))
        return false;
    SweepHit found;
    if (!shape_sweep(&core, &motion, &pair->target, max_fraction, &found) || !is_core_blocked(pair, found.fraction))
        return false;
    *hit = found;
    return true;
}

static bool sweep_slots(SlotSweep *pair, SweepHit *hit, double *depth) {
    const BodySweep *sweep = pair->sweep;
    bool has_manifold = pair->contact && pair->contact->first_manifold, has_hit;
    ContactPoint deepest = has_manifold ? contact_get_deepest_point(sweep->world, pair->contact) : (ContactPoint){};
    pair->separation = min_double(deepest.separation, 0);
    has_manifold = has_manifold && !pair->contact->is_ghost;
    *depth = 0;
    if (has_manifold || sweep_has_touch(sweep, pair->own, pair->other)) {
        *depth = get_allowed_depth(pair, pair->separation);
        pair->motion.target_separation = -*depth;
        has_hit = !(has_manifold && stays_above_plane(pair, &deepest, *depth)) &&
                  shape_sweep(&pair->moving, &pair->motion, &pair->target, pair->max_fraction, hit);
    } else {
        has_hit = sweep_to_surface(pair, hit, depth);
    }
    /* An impact at the start is one only if an impulse can resolve it. Otherwise the body would never move. */
    bool is_ignored = has_hit && hit->fraction == 0 && (*depth > 0 || !can_take_impulse(sweep, pair->own, pair->other));
    has_hit = has_hit && !is_ignored;

    /* A sweep that starts inside a mesh drops the hits on internal edges and occluded faces. */
    double core_depth = (1 - CORE_FRACTION) * pair->inner_radius;
    bool is_reliable = *depth == 0 || (*depth < core_depth && !pair->target.geometry->surface &&
                                       get_kind_traits(shape_get_kind(&pair->own->shape))->convex);
    if ((is_reliable && !is_ignored) || !sweep_core(pair, has_hit ? hit->fraction : pair->max_fraction, hit))
        return has_hit;
    *depth = core_depth;
    return true;
}

bool is_impact_enabled(const BodySweep *sweep, const Impact *impact) {
    Slot *own = impact->own, *other = impact->other;
    const Contact *contact = contact_find(own, other);
    if ((contact && (contact->is_filtered || contact->is_disabled)) || !slot_is_solid_towards(other, impact->normal) ||
        !slot_is_solid_towards(own, vec3_neg(impact->normal)))
        return false;
    const ShapeProperties *p = &own->properties, *q = &other->properties;
    bool needs_filter = !contact && (p->contact_filter_callbacks || q->contact_filter_callbacks);
    if (!sweep->world->hooks || !(needs_filter || p->pre_solve_callbacks || q->pre_solve_callbacks))
        return true;
    sweep->result->needs_callbacks = true;
    return sweep->can_call_back && (!needs_filter || slots_pass_filter_callback(own, other)) &&
           slots_pass_pre_solve(other, own, impact->point, impact->normal);
}

/* The narrow phase lifts a body through a heightfield from below, so the underside stops nothing. */
static bool is_on_upper_side(const void *heightfield, Vec3 normal) {
    return quat_unrotate(((const Shape *)heightfield)->transform.q, normal).y > -0.5;
}

/* Replaces `first` if the slots meet before it. */
static void update_first_impact(const BodySweep *sweep, Slot *own, Slot *other, Impact *first) {
    SlotSweep pair = {.sweep = sweep, .own = own, .other = other, .contact = contact_find(own, other)};
    pair.moving = get_moving_shape(own);
    if (!pair.moving.geometry || (pair.contact && (pair.contact->is_filtered || pair.contact->is_disabled)))
        return;
    pair.moving.transform = slot_get_shape_at(own, sweep->pose.transform).transform;
    const Object *other_object = slot_get_object(other);
    Vec3 drift = sweep_get_drift(sweep, other_object);
    pair.target = slot_get_shape_at(other, object_get_pose_at(other_object, sweep->time).transform);
    pair.motion = sweep_get_relative_motion(sweep, drift);
    if (shape_get_kind(&pair.target) == GEOMETRY_HEIGHTFIELD) {
        pair.motion.accepts_hit = is_on_upper_side;
        pair.motion.context = &pair.target;
    }
    pair.inner_radius = shape_get_inner_radius(&pair.moving);
    pair.max_fraction = first->fraction;
    SweepHit hit;
    double depth;
    if (!sweep_slots(&pair, &hit, &depth) || hit.fraction >= first->fraction)
        return;
    Impact impact = {own,        other, hit.fraction, vec3_add_scaled(hit.point, drift, hit.fraction),
                     hit.normal, drift, depth};
    if (is_impact_enabled(sweep, &impact))
        *first = impact;
}

bool find_first_impact(const BodySweep *sweep, Impact *impact) {
    find_sweep_candidates(sweep, CANDIDATES_SOLID, 1);
    impact->fraction = 1;
    for (uint32_t i = 0; i < sweep->scratch->items.count; i++) {
        const uint32_t *slots = sweep->scratch->items.items[i].values;
        update_first_impact(sweep, world_get_slot(sweep->world, slots[0]), world_get_slot(sweep->world, slots[1]),
                            impact);
    }
    return impact->fraction < 1;
}
