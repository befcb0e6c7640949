/* The contact normal of a capsule on the edge of a step is not the normal of the step, so short downward rays probe the
 * surface behind the contact. */
#include "physics/mover/ground_detection.h"

/* Fractions of the radius. */
constexpr double PROBE_OFFSET = 1.0 / 1024; /* from a contact point to the first probe */
constexpr double MIN_STEP_DEPTH = 1.0 / 4;  /* a shallower ledge is part of a wall */
constexpr double STEP_CLEARANCE = 1.0 / 16; /* the height above a step at which its depth is measured */

constexpr uint32_t MAX_PROBE_COUNT = 10;

/* The maximum height change of walkable ground over PROBE_OFFSET. */
static double get_probe_height(const Capsule *capsule) {
    return PROBE_OFFSET * capsule->mover->radius / max_double(capsule->mover->min_ground_normal_y, 0.1);
}

static bool cast_ground_probe(const Capsule *capsule, Vec3 probe, double top, double bottom, CapsuleHit *surface) {
    return top > bottom &&
           capsule_cast_ray(capsule, (Ray){vec3(probe.x, top, probe.z), vec3(0, bottom - top, 0)}, surface);
}

/* Probes for walkable ground at PROBE_OFFSET from `point` along `direction`. */
static bool find_adjacent_ground(const Capsule *capsule, Vec3 point, Vec3 direction, CapsuleHit *surface) {
    Vec3 probe = vec3_add_scaled(point, direction, PROBE_OFFSET * capsule->mover->radius);
    double height = get_probe_height(capsule);
    return cast_ground_probe(capsule, probe, probe.y + height, probe.y - height, surface) &&
           is_walkable(capsule->mover, surface->normal);
}

/* The y at `point` that is step_height above `reference`. */
static double get_max_step_y(const Capsule *capsule, const GroundContact *reference, Vec3 point) {
    return point.y - compute_height_above(reference, point) + capsule->mover->step_height +
           capsule_get_tolerance(capsule);
}

static bool find_slope_contact(const Capsule *capsule, const CapsuleHit *hit, Vec3 inward,
                               const GroundContact *reference, GroundContact *ground_contact) {
    *ground_contact = (GroundContact){hit->slot->entity.id, hit->point, hit->normal};
    if (vec3_is_zero(inward))
        return true;
    CapsuleHit surface;
    if (find_adjacent_ground(capsule, hit->point, inward, &surface))
        ground_contact->normal = surface.normal;

    /* A contact above step height belongs to a slope if ground leads up to it, and else to a ledge. */
    return !reference || hit->point.y <= get_max_step_y(capsule, reference, hit->point) ||
           find_adjacent_ground(capsule, hit->point, vec3_neg(inward), &surface);
}

static bool has_step_depth(const Capsule *capsule, const GroundContact *step_surface, Vec3 inward) {
    /* `clearance` is small enough for the ray to hit any slope steeper than max_slope. */
    double radius = capsule->mover->radius, min_normal_y = capsule->mover->min_ground_normal_y;
    double clearance = min_double(STEP_CLEARANCE, MIN_STEP_DEPTH / 2 * sqrt(1 - min_normal_y * min_normal_y));
    Vec3 origin = vec3(capsule->position.x, step_surface->point.y + clearance * radius, capsule->position.z);
    Vec3 translation =
        vec3_add_scaled(project_horizontal(vec3_sub(step_surface->point, origin)), inward, MIN_STEP_DEPTH * radius);
    CapsuleHit wall;
    return !capsule_cast_ray(capsule, (Ray){origin, translation}, &wall) || is_walkable(capsule->mover, wall.normal);
}

/* Follows a steep face upward, so that bevelled and rounded steps are found too. `depth` doubles until a probe misses,
 * and is then bisected. */
static bool find_step_surface(const Capsule *capsule, const CapsuleHit *hit, Vec3 inward,
                              const GroundContact *reference, GroundContact *step_surface) {
    double depth = PROBE_OFFSET, steep_depth = 0, miss_depth = 0;
    for (uint32_t i = 0; i < MAX_PROBE_COUNT && depth <= 1; i++) {
        Vec3 probe = vec3_add_scaled(hit->point, inward, depth * capsule->mover->radius);
        CapsuleHit surface;
        if (cast_ground_probe(capsule, probe, get_max_step_y(capsule, reference, probe),
                              probe.y - get_probe_height(capsule), &surface)) {
            *step_surface = (GroundContact){surface.slot->entity.id, surface.point, surface.normal};
            if (is_walkable(capsule->mover, surface.normal))
                return true;
            steep_depth = depth;
        } else if (i == 0) {
            /* The first probe missed, so the contact is on a sharp edge or a thin shape. */
            *step_surface = (GroundContact){hit->slot->entity.id, hit->point, UP};
            return true;
        } else {
            miss_depth = depth;
        }
        depth = miss_depth > 0 ? (steep_depth + miss_depth) / 2 : max_double(2 * depth, 1.0 / 16);
    }
    return false;
}

bool find_ground_contact(const Capsule *capsule, const CapsuleHit *hit, const GroundContact *reference,
                         GroundContact *ground_contact) {
    Vec3 inward = vec3_neg(project_horizontal(hit->normal));
    inward = vec3_within(inward, 1e-9) ? vec3_zero() : vec3_normalize_or(inward, inward);
    if (is_walkable(capsule->mover, hit->normal))
        return find_slope_contact(capsule, hit, inward, reference, ground_contact);

    GroundContact base = {.point = capsule->position, .normal = UP};
    reference = reference ? reference : &base;
    return !vec3_is_zero(inward) && hit->point.y <= get_max_step_y(capsule, reference, hit->point) &&
           find_step_surface(capsule, hit, inward, reference, ground_contact) &&
           has_step_depth(capsule, ground_contact, inward);
}
