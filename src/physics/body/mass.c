#include "physics/body/mass.h"

#include "base/limits.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/compound/compound_mass.h"
#include "physics/state/joint.h"
#include "physics/state/sleep.h"
#include "physics/state/world.h"

/* The minimum ratio of the smallest principal moment to the largest. */
constexpr double MIN_MOMENT_FRACTION = 1e-12;

/* For an object whose shapes have no mass: a mass of 1, distributed over their volume, or else over their bounds. */
static MassProperties compute_fallback_mass(Object *object) {
    MassProperties result = object_sum_unit_mass(object);
    if (result.mass > 0)
        return (MassProperties){1, result.center, mat3_scale(result.inertia, 1 / result.mass)};
    Aabb bounds = object->slot_count ? object_compute_loose_aabb(object, transform_identity())
                                     : aabb_around(vec3_zero(), vec3_splat(0.5));
    Vec3 half = vec3_max(aabb_half_extents(bounds), vec3_splat(MIN_SIZE)),
         third = vec3_scale(vec3_mul(half, half), 1.0 / 3);
    return (MassProperties){1, aabb_center(bounds),
                            mat3_diagonal(vec3(third.y + third.z, third.x + third.z, third.x + third.y))};
}

static double invert_moment(double moment) {
    return moment > 0 ? 1 / moment : 0;
}

static void set_inertia(Object *object, Quat axes, Vec3 moments) {
    object->mass.frame.q = axes;
    object->mass.inverse_inertia = vec3(invert_moment(moments.x), invert_moment(moments.y), invert_moment(moments.z));
}

static void derive_mass(Object *object) {
    Mass *mass = &object->mass;
    MassProperties shapes = object_sum_slot_mass(object);
    if (!(shapes.mass > 0))
        shapes = compute_fallback_mass(object);
    if (!mass->total_is_fixed)
        mass->total = clamp(shapes.mass, MIN_MASS, MAX_MASS);
    mass->inverse = 1 / mass->total;
    if (mass->center_is_fixed)
        shapes.inertia = mat3_add(
            shapes.inertia, mat3_scale(compute_point_inertia(vec3_sub(shapes.center, mass->frame.p)), shapes.mass));
    else
        mass->frame.p = shapes.center;

    /* A planar body has its Z moment on all three axes, so the orientation of the principal axes has no effect. */
    Quat axes = quat_identity();
    Vec3 moments = object->entity.world->settings.planar ? vec3_splat(shapes.inertia.z.z)
                                                         : mat3_principal_axes(shapes.inertia, &axes);
    moments = vec3_scale(moments, mass->total / shapes.mass);
    set_inertia(object, axes,
                vec3_max(moments, vec3_splat(max_double(vec3_max_component(moments) * MIN_MOMENT_FRACTION, MIN_MASS))));
}

static void clear_mass(Mass *mass) {
    mass->inverse = 0;
    mass->inverse_inertia = vec3_zero();
    mass->frame = transform(mass->center_is_fixed ? mass->frame.p : vec3_zero(), quat_identity());
}

void object_refresh_mass(Object *object) {
    if (object->compound_bvh)
        bvh_flush(&object->compound_bvh->tree); /* compute_fallback_mass reads its bounds */
    if (object->type != OBJECT_DYNAMIC)
        clear_mass(&object->mass);
    else if (object->slot_count)
        derive_mass(object);
    else if (object->mass.inverse == 0) {
        bool was_fixed = object->mass.total_is_fixed;
        object->mass.total_is_fixed = true;
        derive_mass(object);
        object->mass.total_is_fixed = was_fixed;
    }
    if (object->type == OBJECT_DYNAMIC && object->has_explicit_inertia)
        set_inertia(object, object->explicit_axes, object->explicit_inertia);
    object->center = transform_point(object->transform, object->mass.frame.p);
    object_update_radii(object);
    object_reset_joint_warm_starts(object);
    object_wake(object);
}

void object_update_mass(Object *object) {
    object->has_explicit_inertia &= object->slot_count == 0;
    object_refresh_mass(object);
}

void object_set_mass(Object *object, double mass) {
    /* An object without shapes keeps this scaled inertia; object_update_mass recomputes any other. */
    object->mass.inverse_inertia = vec3_scale(object->mass.inverse_inertia, object->mass.total / mass);
    object->explicit_inertia = vec3_scale(object->explicit_inertia, mass / object->mass.total);
    object->mass.total = mass;
    object->mass.inverse = 1 / mass;
    object->mass.total_is_fixed = true;
    object_update_mass(object);
}

void object_set_mass_properties(Object *object, double mass, Vec3 inertia, Quat axes) {
    bool is_planar = object->entity.world->settings.planar;
    object->mass.total = mass;
    object->mass.inverse = object->type == OBJECT_DYNAMIC ? 1 / mass : 0;
    object->mass.total_is_fixed = object->has_explicit_inertia = true;
    object->explicit_inertia = is_planar ? vec3_splat(inertia.z) : inertia;
    object->explicit_axes = is_planar ? quat_identity() : axes;
    object_refresh_mass(object);
}

static Mat3 rotate_diagonal(Vec3 diagonal, Quat axes) {
    if (diagonal.x == diagonal.y && diagonal.y == diagonal.z)
        return mat3_diagonal(diagonal);
    Mat3 m = mat3_from_quat(axes);
    return mat3_mul(mat3(vec3_scale(m.x, diagonal.x), vec3_scale(m.y, diagonal.y), vec3_scale(m.z, diagonal.z)),
                    mat3_transpose(m));
}

Vec3 object_get_local_inertia(const Object *object) {
    Vec3 inverse = object->mass.inverse_inertia;
    return mat3_get_diagonal(rotate_diagonal(
        vec3(invert_moment(inverse.x), invert_moment(inverse.y), invert_moment(inverse.z)), object->mass.frame.q));
}

Mat3 object_get_inverse_inertia(const Object *object) {
    return rotate_diagonal(object->mass.inverse_inertia, quat_mul(object->transform.q, object->mass.frame.q));
}
