#include "physics/state/compound/compound_mass.h"

/* Sums below this fraction of their peak have lost too many digits to cancellation. */
constexpr double MIN_PEAK_FRACTION = 1e-4;

static double get_largest_moment(const MassSums *sums) {
    return vec3_max_component(mat3_get_diagonal(sums->inertia));
}

/* `sign` is 1 or -1. */
static void accumulate_shape(MassSums *sums, const Shape *shape, double density, int sign) {
    MassProperties part = shape_compute_mass(shape, density);
    if (!(part.mass > 0))
        return;
    if (sums->term_count == 0)
        sums->origin = part.center;
    sums->term_count += sign;
    if (sums->term_count == 0) {
        *sums = (MassSums){};
        return;
    }
    Vec3 offset = vec3_sub(part.center, sums->origin);
    Mat3 inertia = mat3_add(part.inertia, mat3_scale(compute_point_inertia(offset), part.mass));
    sums->mass += sign * part.mass;
    sums->moment = vec3_add_scaled(sums->moment, offset, sign * part.mass);
    sums->inertia = mat3_add(sums->inertia, mat3_scale(inertia, sign));
    sums->peak_mass = max_double(sums->peak_mass, sums->mass);
    sums->peak_inertia = max_double(sums->peak_inertia, get_largest_moment(sums));
}

static MassProperties get_mass_properties(const MassSums *sums) {
    if (!(sums->mass > 0))
        return (MassProperties){};
    Vec3 offset = vec3_scale(sums->moment, 1 / sums->mass);
    return (MassProperties){sums->mass, vec3_add(sums->origin, offset),
                            mat3_add(sums->inertia, mat3_scale(compute_point_inertia(offset), -sums->mass))};
}

static void accumulate_slot(CompoundMass *mass, const Slot *slot, int sign) {
    if (slot->properties.density > 0)
        accumulate_shape(&mass->weighted, &slot->shape, slot->properties.density, sign);
    else
        accumulate_shape(&mass->massless, &slot->shape, 1, sign);
}

void compound_mass_add(CompoundMass *mass, const Slot *slot) {
    accumulate_slot(mass, slot, 1);
    mass->inner_radius = min_double(mass->inner_radius, shape_get_inner_radius(&slot->shape));
}

void compound_mass_remove(CompoundMass *mass, const Slot *slot) {
    accumulate_slot(mass, slot, -1);
    mass->removal_count++;
}

void compound_mass_recompute(Object *object) {
    *object->compound_mass = (CompoundMass){.inner_radius = HUGE_VAL};
    for (uint32_t i = 0; i < object->slot_count; i++)
        compound_mass_add(object->compound_mass, object_get_slot(object, i));
}

/* `sums` is a member of object->compound_mass. */
static MassProperties read_running_sums(Object *object, const MassSums *sums) {
    if (object->compound_mass->removal_count >= 8 * object->slot_count ||
        !(sums->mass >= MIN_PEAK_FRACTION * sums->peak_mass) ||
        !(get_largest_moment(sums) >= MIN_PEAK_FRACTION * sums->peak_inertia))
        compound_mass_recompute(object);
    return get_mass_properties(sums);
}

static MassProperties sum_slots(const Object *object, bool unit_density) {
    MassSums sums = {};
    for (uint32_t i = 0; i < object->slot_count; i++) {
        const Slot *slot = object_get_slot(object, i);
        double density = unit_density ? 1 : slot->properties.density;
        if (object->slot_count == 1)
            return shape_compute_mass(&slot->shape, density);
        accumulate_shape(&sums, &slot->shape, density, 1);
    }
    return get_mass_properties(&sums);
}

MassProperties object_sum_slot_mass(Object *object) {
    return object->compound_mass ? read_running_sums(object, &object->compound_mass->weighted)
                                 : sum_slots(object, false);
}

MassProperties object_sum_unit_mass(Object *object) {
    return object->compound_mass ? read_running_sums(object, &object->compound_mass->massless)
                                 : sum_slots(object, true);
}
