/* bullet3d.vehicle, and world.create_vehicle. */
#include "physics/vehicle/vehicle.h"

#include <stdio.h>

#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/vehicle/drivetrain.h"

#define RANGE_COEFFICIENT RANGE(0, MAX_VEHICLE_COEFFICIENT)
#define RANGE_POSITIVE_COEFFICIENT RANGE(MIN_VEHICLE_COEFFICIENT, MAX_VEHICLE_COEFFICIENT)
#define RANGE_TORQUE RANGE(0, MAX_FORCE)

static Vehicle *check_vehicle(lua_State *L) {
    return (Vehicle *)check_entity(L, 1, ENTITY_VEHICLE);
}

static Vehicle *edit_vehicle(lua_State *L) {
    return (Vehicle *)edit_entity(L, 1, ENTITY_VEHICLE);
}

static void read_field(Fields *fields, Key key, Range range, double *value) {
    *value = read_number_or(field(fields, key), range, *value);
}

static WheelDef read_wheel(Input input, WheelDef def) {
    Fields fields;
    open_fields(&fields, input);
    def.position = read_vector(field(&fields, KEY_position), MAX_SIZE);
    read_field(&fields, KEY_radius, RANGE_SIZE, &def.radius);
    read_field(&fields, KEY_width, RANGE_SIZE, &def.width);
    read_field(&fields, KEY_suspension_length, RANGE(0, MAX_SIZE), &def.suspension_length);
    read_field(&fields, KEY_frequency, RANGE_POSITIVE_COEFFICIENT, &def.frequency);
    read_field(&fields, KEY_damping_ratio, RANGE_COEFFICIENT, &def.damping_ratio);
    read_field(&fields, KEY_max_steer_angle, RANGE_WITHIN(MAX_STEER_ANGLE), &def.max_steer_angle);
    read_field(&fields, KEY_friction, RANGE_COEFFICIENT, &def.friction);
    read_field(&fields, KEY_max_brake_torque, RANGE_TORQUE, &def.max_brake_torque);
    read_field(&fields, KEY_max_handbrake_torque, RANGE_TORQUE, &def.max_handbrake_torque);
    def.driven = read_boolean_or(field(&fields, KEY_driven), false);
    reject_unknown_fields(&fields);
    return def;
}

static void read_wheels(Input list, WheelDef defaults, VehicleDef *def) {
    def->wheel_count = read_length(list, MAX_WHEELS, "wheels");
    if (def->wheel_count == 0)
        raise_input(list, "must have at least one wheel");
    int top = lua_gettop(list.L);
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        def->wheels[i] = read_wheel(element(&list, i + 1), defaults);
        lua_settop(list.L, top);
    }
}

static void read_gear_ratios(Input list, Engine *engine) {
    engine->gear_count = read_length(list, MAX_GEARS, "ratios");
    if (engine->gear_count == 0)
        raise_input(list, "must have at least one ratio");
    for (uint32_t i = 0; i < engine->gear_count; i++) {
        Input ratio = element(&list, i + 1);
        engine->gear_ratios[i] = read_number(ratio, RANGE_POSITIVE_COEFFICIENT);
        if (i > 0 && engine->gear_ratios[i] >= engine->gear_ratios[i - 1])
            raise_expected(ratio, "less than the previous ratio, %g", engine->gear_ratios[i - 1]);
        lua_pop(list.L, 1);
    }
}

static void read_engine(Input input, Engine *engine) {
    Fields fields;
    open_optional_fields(&fields, input);
    read_field(&fields, KEY_max_torque, RANGE_TORQUE, &engine->max_torque);
    read_field(&fields, KEY_max_rpm, RANGE_POSITIVE_COEFFICIENT, &engine->max_rpm);
    read_field(&fields, KEY_final_drive, RANGE_POSITIVE_COEFFICIENT, &engine->final_drive);
    Input ratios = field(&fields, KEY_gear_ratios);
    if (is_given(ratios))
        read_gear_ratios(ratios, engine);
    reject_unknown_fields(&fields);
}

static int create_vehicle(lua_State *L) {
    VehicleDef def = make_vehicle_def(check_world(L, 1));
    WheelDef wheel_defaults = make_wheel_def(check_world(L, 1));
    luaL_checkstack(L, 2 * LUA_MINSTACK, nullptr);
    Fields fields;
    open_fields(&fields, argument(L, 2, "definition"));
    Input chassis = field(&fields, KEY_chassis), forward = field(&fields, KEY_forward);
    read_entity(chassis, ENTITY_OBJECT);
    if (is_given(forward))
        def.forward = read_direction(forward);
    read_wheels(field(&fields, KEY_wheels), wheel_defaults, &def);
    read_engine(field(&fields, KEY_engine), &def.engine);
    read_field(&fields, KEY_anti_roll, RANGE_COEFFICIENT, &def.anti_roll);
    def.filter = read_filter_or(field(&fields, KEY_filter), def.filter);
    reject_unknown_fields(&fields);

    int handle_index = push_blank_handle(L, ENTITY_VEHICLE);
    World *world = edit_world(L, 1);
    def.chassis = (Object *)read_entity(chassis, ENTITY_OBJECT);
    check_same_world(L, world, &def.chassis->entity, "chassis");
    reserve_handles(L, 1, 1);
    Error error;
    Vehicle *vehicle = vehicle_create(&def, &error);
    if (!vehicle)
        raise_failure(L, &error);
    bind_handle(L, handle_index, 1, &vehicle->entity);
    return 1;
}

static int destroy_vehicle(lua_State *L) {
    vehicle_destroy(edit_vehicle(L));
    release_dead_handles(L, 1);
    return 0;
}

static int set_input(lua_State *L) {
    VehicleInput input = {};
    Fields fields;
    open_fields(&fields, argument(L, 2, "input"));
    read_field(&fields, KEY_throttle, RANGE_WITHIN(1), &input.throttle);
    read_field(&fields, KEY_steer, RANGE_WITHIN(1), &input.steer);
    read_field(&fields, KEY_brake, RANGE_UNIT, &input.brake);
    read_field(&fields, KEY_handbrake, RANGE_UNIT, &input.handbrake);
    reject_unknown_fields(&fields);
    vehicle_set_input(edit_vehicle(L), input);
    return 0;
}

/* The floats of the vmath value in the field `key` of the table on top, which is created if it has none. */
static float *get_vmath_field(lua_State *L, Key key, int float_count, int metatable_index) {
    push_key(L, key);
    float *floats = lua_rawget(L, -2) == LUA_TUSERDATA && lua_getmetatable(L, -1) ? lua_touserdata(L, -2) : nullptr;
    bool is_reusable = floats && lua_rawequal(L, -1, metatable_index);
    lua_pop(L, floats ? 2 : 1);
    if (is_reusable)
        return floats;
    push_key(L, key);
    floats = vmath_new(L, float_count, metatable_index);
    lua_rawset(L, -3);
    return floats;
}

static int get_wheel(lua_State *L) {
    const Vehicle *vehicle = check_vehicle(L);
    Wheel wheel = vehicle->wheels.items[read_integer(argument(L, 2, "index"), 1, vehicle->wheels.count) - 1];
    Transform pose = wheel_get_transform(vehicle, &wheel);
    double longitudinal_slip = wheel_get_longitudinal_slip(vehicle, &wheel);
    double lateral_slip = wheel_get_lateral_slip(vehicle, &wheel);
    bool grounded = wheel.grounded && wheel_find_ground(vehicle->entity.world, &wheel);
    Input out = argument(L, 3, "out");
    if (is_given(out) && out.type != LUA_TTABLE)
        raise_expected(out, "a table");
    if (is_given(out))
        lua_pushvalue(L, 3);
    else
        lua_createtable(L, 0, 8);
    store_vector(get_vmath_field(L, KEY_position, VMATH_VECTOR3_FLOATS, UPVALUE_VECTOR3), pose.p);
    store_rotation(get_vmath_field(L, KEY_rotation, VMATH_QUAT_FLOATS, UPVALUE_QUAT), pose.q);
    put_boolean(L, KEY_grounded, grounded);
    put_number(L, KEY_suspension_length, wheel_get_suspension_length(&wheel));
    put_number(L, KEY_angular_velocity, wheel.angular_velocity);
    put_number(L, KEY_longitudinal_slip, longitudinal_slip);
    put_number(L, KEY_lateral_slip, lateral_slip);
    push_key(L, KEY_ground_shape);
    if (grounded)
        push_entity(L, 1, ENTITY_SLOT, wheel.ground);
    else
        lua_pushnil(L);
    lua_rawset(L, -3);
    return 1;
}

static int get_wheel_count(lua_State *L) {
    return return_integer(L, check_vehicle(L)->wheels.count);
}

static int get_speed(lua_State *L) {
    return return_number(L, vehicle_get_speed(check_vehicle(L)));
}

static int get_rpm(lua_State *L) {
    return return_number(L, vehicle_get_rpm(check_vehicle(L)));
}

static int get_gear(lua_State *L) {
    return return_integer(L, vehicle_get_gear(check_vehicle(L)));
}

static int get_object(lua_State *L) {
    push_entity(L, 1, ENTITY_OBJECT, vehicle_get_chassis(check_vehicle(L))->entity.id);
    return 1;
}

static int get_vehicle(lua_State *L) {
    const Object *object = check_object(L, 1);
    if (object->vehicle)
        push_entity(L, 1, ENTITY_VEHICLE, world_get_entity(object->entity.world, object->vehicle)->id);
    else
        lua_pushnil(L);
    return 1;
}

static void describe_vehicle(const Entity *entity, char *text, size_t size) {
    uint32_t count = ((const Vehicle *)entity)->wheels.count;
    snprintf(text, size, "(%u wheel%s)", count, count == 1 ? "" : "s");
}

void open_vehicle(lua_State *L) {
    static const EntityText TEXT = {nullptr, describe_vehicle};
    static const luaL_Reg METHODS[] = {
        {"set_input", set_input},   {"get_wheel", get_wheel},      {"get_wheel_count", get_wheel_count},
        {"get_speed", get_speed},   {"get_rpm", get_rpm},          {"get_gear", get_gear},
        {"get_object", get_object}, {"is_valid", entity_is_valid}, {"destroy", destroy_vehicle},
        {nullptr, nullptr}};
    set_entity_text(L, ENTITY_VEHICLE, &TEXT);
    add_methods(L, NAMESPACE_VEHICLE, METHODS);
    add_method(L, NAMESPACE_COLLISION_OBJECT, "get_vehicle", get_vehicle);
    add_method(L, NAMESPACE_WORLD, "create_vehicle", create_vehicle);
}
