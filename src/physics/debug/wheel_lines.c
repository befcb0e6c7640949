/* The wheels of vehicles, which belong to the `shapes` layer. */
#include "physics/debug/line_builder.h"
#include "physics/state/sleep.h"
#include "physics/vehicle/vehicle.h"

/* Each rim has a spoke, which shows its spin. A line from the point of full compression shows the suspension. */
static void add_wheel(LineBuilder *builder, const Vehicle *vehicle, const Wheel *wheel) {
    Transform frame = wheel_get_transform(vehicle, wheel);
    bool is_planar = vehicle->entity.world->settings.planar;
    Vec3 half_axle = quat_rotate(frame.q, vec3_scale(vehicle_get_right(vehicle), is_planar ? 0 : wheel->def.width / 2));
    Vec3 u = quat_rotate(frame.q, vec3(0, wheel->def.radius, 0));
    Vec3 v = quat_rotate(frame.q, vec3_scale(vehicle->forward, wheel->def.radius));
    Ellipse rims[] = {{vec3_sub(frame.p, half_axle), u, v}, {vec3_add(frame.p, half_axle), u, v}};
    for (int side = 0; side < (is_planar ? 1 : 2); side++) {
        add_arc(builder, rims[side], 0, 2 * PI);
        add_line(builder, rims[side].center, get_ellipse_point(rims[side], 0));
    }
    for (int i = 0; i < 4 && !is_planar; i++)
        add_line(builder, get_ellipse_point(rims[0], i * PI / 2), get_ellipse_point(rims[1], i * PI / 2));
    add_line(builder, transform_point(vehicle_get_chassis(vehicle)->transform, wheel->def.position), frame.p);
}

void add_wheel_lines(LineBuilder *builder, const World *world) {
    for (Vehicle *vehicle = world_get_vehicle(world, world->first_vehicle); vehicle;
         vehicle = vehicle_get_next(vehicle)) {
        const Object *chassis = vehicle_get_chassis(vehicle);
        set_line_color(builder, object_is_awake(chassis) ? DEBUG_COLOR_awake : DEBUG_COLOR_sleeping);
        for (uint32_t i = 0; i < vehicle->wheels.count && chassis->enabled; i++)
            add_wheel(builder, vehicle, &vehicle->wheels.items[i]);
    }
}
