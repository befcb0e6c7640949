/*
 * The forces are explicit, so drafts and drift velocities are exact, also under contact and joint loads. Explicit
 * integration is stable only while dt * damping + dt^2 * stiffness is at most about the mass. A body beyond that limit
 * gets the missing inertia for one solve, through its motion factors, and the damping of the implicit Euler method.
 */
#include "physics/world/buoyancy.h"

#include "base/limits.h"
#include "collision/distance/distance.h"
#include "geometry/measure/measure.h"
#include "physics/body/mass.h"
#include "physics/body/motion.h"
#include "physics/state/contact_store.h"
#include "physics/state/planar.h"
#include "physics/state/proxy/broadphase_query.h"
#include "physics/state/sleep.h"
#include "physics/state/workspace.h"

/* A slot in more fluids than this ignores those with the lowest surfaces. */
constexpr uint32_t MAX_FLUID_LAYERS = 8;

/* The waterplane area of a convex solid is at most this many times its submerged volume over its draft. */
constexpr double MAX_WATERPLANE_RATIO = 3;

/* Multiplies the implicit damping, so that a light box reaches its draft without overshooting out of the fluid. The
 * step is stable below 1.5. */
constexpr double OVERDAMPING = 1.4;

/* A body in a fluid sleeps only below this fraction of its sleeping thresholds, or it would stop off its draft. */
constexpr double SETTLED_FRACTION = 0.005;

typedef struct FluidLayer {
    const Slot *slot;
    double level;    /* the height of its surface along `up` */
    double distance; /* from the submerged slot, which decides between equal levels */
} FluidLayer;

/* The fluids that one slot overlaps, highest first. Each fills the space down to the level of the next. */
typedef struct LayerSearch {
    const Slot *slot;
    Shape shape;
    Vec3 up;
    Transform to_upright; /* rotates `up` to +Y */
    uint32_t count;
    FluidLayer layers[MAX_FLUID_LAYERS + 1];
} LayerSearch;

/* The sums over one body. Torques are about its centre of mass. */
typedef struct FluidLoad {
    Vec3 force, torque;
    Vec3 implicit_force, implicit_torque; /* -dt * stiffness * velocity */
    double drag_mass, stiffness_mass;     /* dt * damping, and dt^2 * stiffness */
    Mat3 required_inertia;                /* the sum of both, for rotation */
} FluidLoad;

static Quat compute_upright_rotation(Vec3 up) {
    Quat q = quat(-up.z, 0, up.x, 1 + up.y);
    return quat_dot(q, q) > 1e-16 ? quat_normalize(q) : quat(0, 0, 1, 0);
}

static Aabb compute_upright_aabb(const LayerSearch *search, const Shape *shape) {
    Shape upright = shape_transform(shape, search->to_upright);
    return shape_compute_aabb(&upright);
}

/* A tilted plane has no top, so its level is measured at the submerged slot. */
static double compute_level(const LayerSearch *search, const Shape *fluid) {
    if (shape_get_kind(fluid) != GEOMETRY_PLANE)
        return compute_upright_aabb(search, fluid).upper.y;
    Vec3 normal = quat_rotate(fluid->transform.q, vec3_div(fluid->geometry->def.normal, fluid->scale));
    Vec3 point = transform_point(fluid->transform, vec3_mul(fluid->geometry->centroid, fluid->scale));
    Vec3 position = search->shape.transform.p;
    double slope = vec3_dot(normal, search->up);
    return slope > 0 ? vec3_dot(position, search->up) + vec3_dot(normal, vec3_sub(point, position)) / slope : HUGE_VAL;
}

static bool is_layer_above(const FluidLayer *a, const FluidLayer *b) {
    if (a->level != b->level)
        return a->level > b->level;
    return a->distance != b->distance ? a->distance > b->distance : a->slot->entity.serial < b->slot->entity.serial;
}

static bool add_layer(void *context, Slot *slot) {
    LayerSearch *search = context;
    if (!has_fluid(&slot->properties) || !slot_is_trigger(slot) ||
        !filters_match(&slot->properties.filter, &search->slot->properties.filter))
        return true;
    Shape fluid = slot_get_world_shape(slot);
    Vec3 center = transform_point(search->shape.transform, aabb_center(shape_get_scaled_bounds(&search->shape)));
    if (!shape_overlaps(&fluid, &search->shape))
        return true;
    FluidLayer layer = {slot, compute_level(search, &fluid),
                        vec3_length(vec3_sub(shape_find_closest_point(&fluid, center), center))};
    uint32_t index = search->count;
    for (; index > 0 && is_layer_above(&layer, &search->layers[index - 1]); index--)
        search->layers[index] = search->layers[index - 1];
    search->layers[index] = layer;
    search->count += search->count < MAX_FLUID_LAYERS;
    return true;
}

static void find_layers(const Object *object, LayerSearch *search) {
    const World *world = object->entity.world;
    Aabb bounds = shape_compute_loose_aabb(&search->shape);
    search->count = 0;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge)) {
        const Object *other = follow_pair_edge(world, edge);
        if (other->fluid_count && aabb_overlaps(other->proxy.bounds, bounds))
            object_query_slots(other, bounds, add_layer, search);
    }
}

/* The inertia tensor of a unit point mass at `offset`. */
static Mat3 compute_point_inertia(Vec3 offset) {
    return mat3_add(mat3_diagonal(vec3_splat(vec3_length_squared(offset))), mat3_outer(vec3_neg(offset), offset));
}

/* The part of a slot that lies in one fluid. */
typedef struct Displacement {
    const Slot *fluid_slot;
    double volume;
    Vec3 offset;            /* of its centroid from the body's centre of mass */
    double waterplane_area; /* an upper bound */
    Mat3 unit_inertia;      /* of the whole slot about its own centroid, for a mass of 1 */
} Displacement;

static void add_displacement(FluidLoad *load, const Object *object, Vec3 up, const Displacement *part) {
    const Fluid *fluid = &part->fluid_slot->properties.fluid;
    const Object *container = slot_get_object(part->fluid_slot);
    double dt = object->entity.world->settings.time_step, mass = fluid->density * part->volume;
    Vec3 velocity = object_get_velocity_at(object, part->offset);
    Vec3 flow = vec3_add(project_linear(object->entity.world, fluid->velocity),
                         object_get_point_velocity(container, vec3_add(object->center, part->offset)));
    Vec3 flow_rotation = object_is_simulated(container) ? container->angular_velocity : vec3_zero();
    Vec3 force =
        vec3_scale(vec3_add_scaled(vec3_neg(object->gravity), vec3_sub(flow, velocity), fluid->linear_drag), mass);
    Vec3 drag_torque = mat3_apply(part->unit_inertia, vec3_sub(flow_rotation, object->angular_velocity));
    load->force = vec3_add(load->force, force);
    load->torque = vec3_add_scaled(vec3_add(load->torque, vec3_cross(part->offset, force)), drag_torque,
                                   fluid->angular_drag * mass);

    double implicit_damping = dt * fluid->density * vec3_length(object->gravity) * part->waterplane_area;
    Vec3 implicit_force = vec3_scale(up, -implicit_damping * vec3_dot(velocity, up));
    load->implicit_force = vec3_add(load->implicit_force, implicit_force);
    load->implicit_torque =
        vec3_add_scaled(vec3_add(load->implicit_torque, vec3_cross(part->offset, implicit_force)),
                        mat3_apply(part->unit_inertia, object->angular_velocity), -implicit_damping);

    double linear = dt * (fluid->linear_drag * mass + implicit_damping);
    double angular = dt * (fluid->angular_drag * mass + implicit_damping);
    load->drag_mass += dt * fluid->linear_drag * mass;
    load->stiffness_mass += dt * implicit_damping;
    load->required_inertia =
        mat3_add(load->required_inertia, mat3_add(mat3_scale(compute_point_inertia(part->offset), linear),
                                                  mat3_scale(part->unit_inertia, angular)));
}

static void add_layers(FluidLoad *load, const Object *object, const LayerSearch *search) {
    /* Moments about the centre of mass keep their precision far from the origin. */
    Shape shape = search->shape;
    shape.transform.p = vec3_sub(shape.transform.p, object->center);
    MassProperties whole = shape_compute_mass(&shape, 1);
    if (!(whole.mass > 0))
        return;
    double center_level = vec3_dot(object->center, search->up), bottom = compute_upright_aabb(search, &shape).lower.y;
    double min_draft = MIN_SIZE * object->entity.world->metre;
    VolumeMoments below = {};
    for (uint32_t i = search->count; i-- > 0;) {
        double level = search->layers[i].level - center_level;
        VolumeMoments submerged = shape_compute_submerged_volume(&shape, search->up, level);
        double volume = submerged.volume - below.volume;
        if (!(volume > 1e-12 * whole.mass))
            continue;
        Displacement part = {.fluid_slot = search->layers[i].slot,
                             .volume = volume,
                             .offset = vec3_scale(vec3_sub(submerged.moment, below.moment), 1 / volume),
                             .waterplane_area =
                                 MAX_WATERPLANE_RATIO * submerged.volume / max_double(level - bottom, min_draft),
                             .unit_inertia = mat3_scale(whole.inertia, 1 / whole.mass)};
        add_displacement(load, object, search->up, &part);
        below = submerged;
    }
}

/* The fractions of the body's inverse mass, by axis, and of its inverse inertia that keep the step stable. Translation
 * and rotation are coupled, so each may use half of the limit. */
static Vec3 compute_linear_scales(const Object *object, const FluidLoad *load, Vec3 up) {
    /* This diagonal bounds the outer product of `up` with itself. */
    Vec3 weights = vec3_scale(vec3_abs(up), fabs(up.x) + fabs(up.y) + fabs(up.z));
    Vec3 masses = vec3_add_scaled(vec3_splat(load->drag_mass), weights, load->stiffness_mass);
    Vec3 ratios = vec3_scale(vec3_mul(masses, vec3_abs(object->linear_factor)), 2 * object->mass.inverse);
    return vec3_div(vec3_splat(1), vec3_max(ratios, vec3_splat(1)));
}

static double compute_angular_scale(const Object *object, const FluidLoad *load) {
    Vec3 ratios = mat3_get_diagonal(mat3_mul(object_get_inverse_inertia(object), load->required_inertia));
    return 1 / max_double(2 * vec3_dot(vec3_abs(ratios), vec3_abs(object->angular_factor)), 1);
}

/* Unlike object_apply_force, this leaves the sleep timer running. */
static void apply_load(Object *object, const FluidLoad *load, Vec3 up) {
    Vec3 linear_scales = compute_linear_scales(object, load, up);
    double angular_scale = compute_angular_scale(object, load);
    double implicit_weight = OVERDAMPING * (1 - min_double(vec3_min_component(linear_scales), angular_scale));
    if (implicit_weight > 0) {
        SavedFactors saved = {object->entity.id.index, object->linear_factor, object->angular_factor};
        if (!workspace_push(object->entity.world, saved_factors, saved))
            return;
        object->linear_factor = vec3_mul(object->linear_factor, linear_scales);
        object->angular_factor = vec3_scale(object->angular_factor, angular_scale);
    }
    Vec3 force = vec3_add_scaled(load->force, load->implicit_force, implicit_weight);
    Vec3 torque = vec3_add_scaled(load->torque, load->implicit_torque, implicit_weight);
    object->force = vec3_add(vec3_mul(force, object->linear_factor), vec3_mul(object->force, linear_scales));
    object->torque = vec3_add_scaled(vec3_mul(torque, object->angular_factor), object->torque, angular_scale);
    object_add_to_list(object, LIST_FORCED);
}

static bool is_settled(const Object *object) {
    return vec3_length(object->linear_velocity) <= SETTLED_FRACTION * object->tuning.linear_sleeping_threshold &&
           vec3_length(object->angular_velocity) <= SETTLED_FRACTION * object->tuning.angular_sleeping_threshold;
}

static bool is_near_fluid(const Object *object) {
    const World *world = object->entity.world;
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge))
        if (follow_pair_edge(world, edge)->fluid_count)
            return true;
    return false;
}

static void apply_fluids(Object *object) {
    LayerSearch search;
    search.up = object_get_up_direction(object);
    search.to_upright = transform(vec3_zero(), compute_upright_rotation(search.up));
    FluidLoad load = {};
    bool is_submerged = false;
    for (uint32_t i = 0; i < object->slot_count; i++) {
        search.slot = object_get_slot(object, i);
        if (slot_is_trigger(search.slot))
            continue;
        search.shape = slot_get_world_shape(search.slot);
        find_layers(object, &search);
        if (search.count)
            add_layers(&load, object, &search);
        is_submerged |= search.count > 0;
    }
    if (!is_submerged)
        return;
    apply_load(object, &load, search.up);
    if (!is_settled(object))
        object_restart_sleep_timer(object);
}

void buoyancy_wake_bodies(World *world) {
    if (!world->fluid_count)
        return;
    for (uint32_t i = 0; i < world->lists[LIST_DIRTY].count; i++) {
        const Object *object = world_get_listed_object(world, LIST_DIRTY, i);
        object_wake_bodies_in_fluids(object, object->proxy.edited_bounds);
    }
    for (uint32_t i = 0; i < world->lists[LIST_AWAKE].count; i++) {
        const Object *object = world_get_listed_object(world, LIST_AWAKE, i);
        if (object->fluid_count && !(vec3_is_zero(object->linear_velocity) && vec3_is_zero(object->angular_velocity)))
            object_wake_bodies_in_fluids(object, object->proxy.bounds);
    }
}

void buoyancy_begin_solve(World *world) {
    for (uint32_t i = 0; world->fluid_count && i < world->lists[LIST_AWAKE].count; i++) {
        Object *object = world_get_listed_object(world, LIST_AWAKE, i);
        if (object->type == OBJECT_DYNAMIC && is_near_fluid(object))
            apply_fluids(object);
    }
}

void buoyancy_end_solve(World *world) {
    Workspace *workspace = world->workspace;
    for (uint32_t i = 0; i < workspace->saved_factors.count; i++) {
        const SavedFactors *saved = &workspace->saved_factors.items[i];
        Object *object = world_get_object(world, saved->object);
        object->linear_factor = saved->linear;
        object->angular_factor = saved->angular;
    }
    workspace->saved_factors.count = 0;
}
