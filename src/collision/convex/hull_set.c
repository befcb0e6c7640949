#include "collision/convex/hull_set.h"

#include "collision/distance/closest.h"
#include "collision/manifold/point_reduction.h"
#include "geometry/hull/hull.h"

/* Hulls that are this near each other touch, as a fraction of the set's diagonal. */
constexpr double SEAM_TOLERANCE = 1e-5;

static Shape get_part(const Shape *set, uint32_t index) {
    Shape part = *set;
    part.geometry = set->geometry->parts[index];
    return part;
}

static bool may_overlap(const Shape *part, Aabb box) {
    return aabb_overlaps(shape_compute_loose_aabb(part), box);
}

/* The seam tests work in the unscaled frame of the geometry. */

static double get_seam_tolerance(const Shape *set) {
    return SEAM_TOLERANCE * 2 * vec3_length(aabb_half_extents(set->geometry->bounds));
}

static Vec3 get_core_point(const Shape *set, Vec3 point) {
    return vec3_div(untransform_point(set->transform, point), set->scale);
}

/* A flat hull contains nothing. */
static bool part_contains(const Geometry *part, Vec3 point, double margin) {
    if (part->hull->dimension < 3 || !aabb_contains(aabb_pad(part->bounds, fabs(margin)), aabb(point, point)))
        return false;
    for (uint32_t i = 0; i < part->hull->face_count; i++)
        if (vec3_dot(part->hull->faces[i].normal, point) - part->hull->faces[i].distance > margin)
            return false;
    return true;
}

/* Whether the ray is inside another hull just before it enters hull `index` at `fraction`. */
static bool is_internal_entry(const Shape *set, uint32_t index, const Ray *ray, double fraction) {
    Vec3 entry = get_core_point(set, vec3_add_scaled(ray->origin, ray->translation, fraction));
    Vec3 direction = vec3_div(quat_unrotate(set->transform.q, ray->translation), set->scale);
    double tolerance = get_seam_tolerance(set);
    Vec3 before = vec3_add_scaled(entry, vec3_normalize_or(direction, direction), -tolerance);
    for (uint32_t i = 0; i < set->geometry->part_count; i++)
        if (i != index && part_contains(set->geometry->parts[i], before, 1e-6 * tolerance))
            return true;
    return false;
}

bool hull_set_cast_ray(const Shape *set, const Ray *ray, double max_fraction, RayHit *hit) {
    bool found = false;
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        Shape part = get_part(set, i);
        RayHit candidate;
        if (shape_cast_ray(&part, ray, found ? hit->fraction : max_fraction, &candidate) &&
            !is_internal_entry(set, i, ray, candidate.fraction)) {
            *hit = candidate;
            found = true;
        }
    }
    return found;
}

void hull_set_cast_ray_all(const Shape *set, const Ray *ray, RayVisitor *visit, void *context) {
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        Shape part = get_part(set, i);
        RayHit hit;
        if (shape_cast_ray(&part, ray, 1, &hit) && !is_internal_entry(set, i, ray, hit.fraction) &&
            !visit(context, &hit))
            return;
    }
}

bool hull_set_sweep(const Shape *moving, const Sweep *sweep, const Shape *target, double max_fraction, SweepHit *hit) {
    bool splits_moving = shape_is_hull_set(moving), found = false;
    const Shape *set = splits_moving ? moving : target;
    Aabb other_box = splits_moving ? shape_compute_loose_aabb(target) : shape_compute_swept_aabb(moving, sweep);
    other_box = aabb_pad(other_box, get_seam_tolerance(set) * vec3_max_component(set->scale));
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        Shape part = get_part(set, i);
        if (aabb_overlaps(splits_moving ? shape_compute_swept_aabb(&part, sweep) : shape_compute_loose_aabb(&part),
                          other_box))
            found |= shape_sweep(splits_moving ? &part : moving, sweep, splits_moving ? target : &part,
                                 found ? hit->fraction : max_fraction, hit);
    }
    return found;
}

bool hull_set_compute_distance(const Shape *a, const Shape *b, double max_distance, Separation *separation) {
    bool splits_a = shape_is_hull_set(a), found = false;
    const Shape *set = splits_a ? a : b;
    Aabb other_box = shape_compute_loose_aabb(splits_a ? b : a);
    double tolerance = get_seam_tolerance(set) * vec3_max_component(set->scale);
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        Shape part = get_part(set, i);
        Separation candidate;
        if (may_overlap(&part, aabb_pad(other_box, max_double(max_distance, 0) + tolerance)) &&
            shape_compute_distance(splits_a ? &part : a, splits_a ? b : &part, max_distance, &candidate)) {
            *separation = candidate;
            max_distance = candidate.distance;
            found = true;
        }
    }
    return found;
}

bool hull_set_overlaps(const Shape *a, const Shape *b) {
    const Shape *set = shape_is_hull_set(a) ? a : b, *other = set == a ? b : a;
    Aabb box = aabb_pad(shape_compute_loose_aabb(other), get_seam_tolerance(set) * vec3_max_component(set->scale));
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        Shape part = get_part(set, i);
        if (may_overlap(&part, box) && shape_overlaps(&part, other))
            return true;
    }
    return false;
}

static bool is_face_normal(const Hull *hull, Vec3 normal) {
    for (uint32_t i = 0; i < hull->face_count; i++)
        if (vec3_dot(hull->faces[i].normal, normal) > 1 - 1e-6)
            return true;
    return false;
}

/* Whether `contact`, on hull `index` and with its normal outward, would be a ghost collision: its point is also on
 * another hull that extends further along the normal. Where a wall meets a floor that holds for the wall's face too, so
 * a face counts only if the other hull covers it. */
static bool is_internal_contact(const Shape *set, uint32_t index, const Separation *contact) {
    const Geometry *own = set->geometry->parts[index];
    Vec3 point = get_core_point(set, contact->point);
    Vec3 normal = vec3_mul(quat_unrotate(set->transform.q, contact->normal), set->scale);
    normal = vec3_normalize_or(normal, normal);
    double tolerance = get_seam_tolerance(set);
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        const Geometry *part = set->geometry->parts[i];
        if (i == index || !part_contains(part, point, tolerance))
            continue;
        Vec3 support = part->hull->vertices[hull_support(part->hull, normal, 0)];
        if (vec3_dot(normal, vec3_sub(support, point)) <= 10 * tolerance)
            continue;
        Vec3 inward = vec3_normalize_or(vec3_reject(vec3_sub(own->centroid, point), normal), vec3_zero());
        if (!is_face_normal(own->hull, normal) ||
            part_contains(part, vec3_add_scaled(point, vec3_add_scaled(normal, inward, 4), 10 * tolerance), 0))
            return true;
    }
    return false;
}

/* Adds the contacts of all hulls, with `set` as shape a. Returns whether it has left out an internal one. */
static bool collect_contacts(const Shape *set, const Shape *other, double margin, bool keeps_internal,
                             PatchSet *patches) {
    Aabb box = aabb_pad(shape_compute_loose_aabb(other), margin);
    bool has_internal = false;
    for (uint32_t i = 0; i < set->geometry->part_count; i++) {
        Shape part = get_part(set, i);
        if (!may_overlap(&part, box))
            continue;
        Separation points[MAX_MANIFOLD_POINTS];
        double clearance;
        int count = shape_collide(&part, other, margin, &(ManifoldCache){}, points, &clearance);
        for (int k = 0; k < count; k++) {
            bool is_internal = !keeps_internal && is_internal_contact(set, i, &points[k]);
            has_internal |= is_internal;
            if (!is_internal)
                patches_add(patches, &points[k]);
        }
    }
    return has_internal;
}

int hull_set_collide(const Shape *a, const Shape *b, double margin, Separation points[MAX_MANIFOLD_POINTS]) {
    const Shape *set = shape_is_hull_set(a) ? a : b, *other = set == a ? b : a;
    PatchSet patches;
    patches_begin(&patches, false, 0);
    patches.tolerance = 10 * get_seam_tolerance(set) * vec3_min_component(set->scale);
    /* Deep inside the union every contact can be internal. */
    if (collect_contacts(set, other, margin, false, &patches) && patches.count == 0)
        collect_contacts(set, other, margin, true, &patches);
    int count = patches_finish(&patches, points);
    for (int i = 0; i < count && set != a; i++)
        points[i] = separation_flip(points[i]);
    return count;
}
