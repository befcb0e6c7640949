#include "physics/state/properties.h"

ShapeProperties make_default_properties() {
    return (ShapeProperties){
        .filter = {.category_bits = 1, .mask_bits = UINT64_MAX},
        .trigger_events = true,
        .world_drawing = true,
        .clip_velocity = true,
        .push_limit = DEFAULT_PUSH_LIMIT,
        .density = 1,
        .material = {.friction = 0.5,
                     .tangent_direction = {1, 0, 0},
                     .friction_mixing = MIXING_MEAN,
                     .restitution_mixing = MIXING_MAXIMUM},
    };
}

static Mixing choose_mixing(Mixing a, uint16_t a_priority, Mixing b, uint16_t b_priority) {
    if (a_priority != b_priority)
        return a_priority > b_priority ? a : b;
    return a > b ? a : b;
}

static double mix_coefficients(Mixing mixing, double a, double b) {
    a = max_double(a, 0);
    b = max_double(b, 0);
    switch (mixing) {
    case MIXING_AVERAGE:
        return (a + b) / 2;
    case MIXING_MEAN:
        return sqrt(a * b);
    case MIXING_MULTIPLY:
        return a * b;
    case MIXING_MINIMUM:
        return min_double(a, b);
    case MIXING_MAXIMUM:
        break;
    }
    return max_double(a, b);
}

double mix_friction(const SurfaceMaterial *a, const SurfaceMaterial *b) {
    Mixing mixing = choose_mixing(a->friction_mixing, a->friction_priority, b->friction_mixing, b->friction_priority);
    return mix_coefficients(mixing, a->friction, b->friction);
}

double mix_restitution(const SurfaceMaterial *a, const SurfaceMaterial *b) {
    Mixing mixing =
        choose_mixing(a->restitution_mixing, a->restitution_priority, b->restitution_mixing, b->restitution_priority);
    return mix_coefficients(mixing, a->restitution, b->restitution);
}

bool is_friction_different(const SurfaceMaterial *a, const SurfaceMaterial *b) {
    return a->friction != b->friction || a->friction_mixing != b->friction_mixing ||
           a->friction_priority != b->friction_priority || a->rolling_resistance != b->rolling_resistance;
}
