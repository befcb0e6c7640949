#include "physics/vehicle/substep.h"

#include "physics/state/proxy/proxy_tree.h"
#include "physics/state/sleep.h"
#include "physics/state/workspace.h"
#include "physics/vehicle/drivetrain.h"
#include "physics/vehicle/suspension.h"
#include "physics/vehicle/wheel_sweep.h"

constexpr uint32_t VEHICLES_PER_BLOCK = 8;

/* Each of the workspace's `items` has the entity index of a vehicle, and then whether its support has changed. */
typedef struct SweepStage {
    World *world;
    Geometry geometry;
} SweepStage;

static bool is_simulated(const Object *chassis) {
    return chassis->enabled && object_responds(chassis) && chassis->mass.inverse > 0;
}

static void sweep_range(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const SweepStage *stage = context;
    SortItem *items = stage->world->workspace->items.items;
    for (uint32_t i = begin; i < end; i++) {
        Vehicle *vehicle = world_get_vehicle(stage->world, items[i].values[0]);
        const Object *chassis = vehicle_get_chassis(vehicle);
        /* A chassis that was edited and is still asleep was put to sleep on purpose. */
        bool is_edited = chassis->list_index[LIST_DIRTY] != 0;
        if (object_is_awake(chassis) || is_edited || vehicle_ground_may_have_changed(vehicle))
            items[i].values[1] = vehicle_sweep_wheels(vehicle, &stage->geometry) && !is_edited;
    }
}

static bool is_moving(const Object *object) {
    return object_get_body_index(object) &&
           (!vec3_is_zero(object->linear_velocity) || !vec3_is_zero(object->angular_velocity));
}

/* A chassis and its dynamic ground are one island, so they wake and sleep together. */
static void wake_connected_bodies(Vehicle *vehicle, bool has_support_changed) {
    Object *chassis = vehicle_get_chassis(vehicle);
    Wheel *wheels = vehicle->wheels.items;
    bool must_wake = vehicle->input.throttle != 0 || (has_support_changed && !object_is_awake(chassis));
    for (uint32_t i = 0; i < vehicle->wheels.count && !must_wake; i++) {
        const Slot *slot = wheel_find_ground(chassis->entity.world, &wheels[i]);
        const Object *ground = slot ? slot_get_object(slot) : nullptr;
        if (ground && ground->type == OBJECT_DYNAMIC)
            must_wake = object_get_body_index(ground) && !object_is_awake(chassis);
        else if (ground)
            must_wake = is_moving(ground) || slot->properties.material.tangent_speed != 0;
    }
    if (must_wake)
        object_wake(chassis);
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        const Slot *slot = wheel_find_ground(chassis->entity.world, &wheels[i]);
        Object *ground = slot ? slot_get_object(slot) : nullptr;
        if (!object_is_awake(chassis))
            wheels[i].angular_velocity = wheels[i].speeds[WHEEL_FORWARD] = wheels[i].speeds[WHEEL_LATERAL] = 0;
        else if (ground && ground->type == OBJECT_DYNAMIC && ground->activation == ISLAND_SLEEPING)
            object_wake(ground);
    }
}

void vehicles_find_ground(World *world) {
    if (!world->first_vehicle)
        return;
    Workspace *workspace = world->workspace;
    broadphase_flush(world);
    workspace->items.count = 0;
    for (Vehicle *vehicle = world_get_vehicle(world, world->first_vehicle); vehicle;
         vehicle = vehicle_get_next(vehicle))
        if (is_simulated(vehicle_get_chassis(vehicle)))
            (void)workspace_push(world, items, ((SortItem){.values = {vehicle->entity.id.index, false}}));
    SweepStage stage = {.world = world};
    init_wheel_geometry(world, &stage.geometry);
    world_run_parallel(world, workspace->items.count, VEHICLES_PER_BLOCK, sweep_range, &stage);
    for (const SortItem *item = workspace->items.items; item < workspace->items.items + workspace->items.count; item++)
        wake_connected_bodies(world_get_vehicle(world, item->values[0]), item->values[1]);
}

void vehicles_prepare_wheels(World *world) {
    Workspace *workspace = world->workspace;
    workspace->wheels.count = 0;
    for (Vehicle *vehicle = world_get_vehicle(world, world->first_vehicle); vehicle;
         vehicle = vehicle_get_next(vehicle)) {
        const Object *chassis = vehicle_get_chassis(vehicle);
        if (!is_simulated(chassis) || !object_get_body_index(chassis))
            continue;
        if (!array_reserve(&workspace->wheels, workspace->wheels.count + vehicle->wheels.count)) {
            world->out_of_memory = true;
            return;
        }
        WheelConstraint *constraints = workspace->wheels.items + workspace->wheels.count;
        workspace->wheels.count += vehicle->wheels.count;
        for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
            constraints[i].vehicle = vehicle;
            constraints[i].wheel = &vehicle->wheels.items[i];
        }
        drivetrain_prepare(vehicle, constraints);
        suspension_prepare(vehicle, constraints);
    }
}

void vehicles_finish_wheels(World *world) {
    const Workspace *workspace = world->workspace;
    for (uint32_t i = 0; i < workspace->wheels.count && workspace->body_count;) {
        const Vehicle *vehicle = workspace->wheels.items[i].vehicle;
        Vec3 up = quat_rotate(vehicle_get_chassis(vehicle)->transform.q, vec3(0, 1, 0));
        for (uint32_t end = i + vehicle->wheels.count; i < end; i++) {
            suspension_finish(&workspace->wheels.items[i], up, world->settings.time_step);
            drivetrain_spin_wheel(&workspace->wheels.items[i], world->settings.time_step);
        }
    }
}
