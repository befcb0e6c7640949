/* Shape properties: material, collision filter and event flags. */
#ifndef PHYSICS_STATE_PROPERTIES_H
#define PHYSICS_STATE_PROPERTIES_H

#include <stdint.h>

#include "base/vec3.h"

typedef struct Filter {
    uint64_t category_bits, mask_bits;
    int32_t group_index;
} Filter;

static inline bool filters_match(const Filter *a, const Filter *b) {
    if (a->group_index != 0 && a->group_index == b->group_index)
        return a->group_index > 0;
    return (a->category_bits & b->mask_bits) != 0 && (b->category_bits & a->mask_bits) != 0;
}

static inline bool filters_equal(const Filter *a, const Filter *b) {
    return a->category_bits == b->category_bits && a->mask_bits == b->mask_bits && a->group_index == b->group_index;
}

/* On equal priority the higher enumerator wins. */
typedef enum Mixing : uint8_t { MIXING_AVERAGE, MIXING_MEAN, MIXING_MULTIPLY, MIXING_MINIMUM, MIXING_MAXIMUM } Mixing;

typedef struct SurfaceMaterial {
    double friction, restitution; /* negative values act as 0 */
    double rolling_resistance;
    double tangent_speed;
    Vec3 tangent_direction; /* of unit length, in the slot's frame */
    float custom_color[4];  /* red, green, blue and alpha from 0 to 1; all zero for none */
    Mixing friction_mixing, restitution_mixing;
    uint16_t friction_priority, restitution_priority;
} SurfaceMaterial;

/* The contents of a trigger: see physics/world/buoyancy.h. */
typedef struct Fluid {
    double density;                   /* 0 for none */
    double linear_drag, angular_drag; /* per second, for each unit of displaced mass */
    Vec3 velocity;                    /* in world axes, relative to the trigger's object */
} Fluid;

constexpr double DEFAULT_PUSH_LIMIT = 1e6;

typedef struct ShapeProperties {
    Filter filter;
    bool trigger, trigger_events, contact_events, hit_events;
    bool contact_filter_callbacks, pre_solve_callbacks;
    bool world_drawing;
    bool clip_velocity; /* for movers, as is push_limit */
    double push_limit;
    double density;
    Vec3 one_way; /* of unit length, in the slot's frame; zero for none */
    SurfaceMaterial material;
    Fluid fluid;
} ShapeProperties;

ShapeProperties make_default_properties();

static inline bool has_fluid(const ShapeProperties *properties) {
    return properties->fluid.density > 0;
}

static inline bool fluids_equal(const Fluid *a, const Fluid *b) {
    return a->density == b->density && a->linear_drag == b->linear_drag && a->angular_drag == b->angular_drag &&
           vec3_equal(a->velocity, b->velocity);
}

double mix_friction(const SurfaceMaterial *a, const SurfaceMaterial *b);
double mix_restitution(const SurfaceMaterial *a, const SurfaceMaterial *b);

/* Whether a body at rest on material `a` might slide or roll on `b`. */
bool is_friction_different(const SurfaceMaterial *a, const SurfaceMaterial *b);

#endif
