#include "physics/vehicle/vehicle_schema.h"

#include "physics/state/schema/common_schemas.h"
#include "physics/vehicle/vehicle.h"

#define AS_COEFFICIENT AS_DOUBLES(0, MAX_VEHICLE_COEFFICIENT)
#define AS_POSITIVE_COEFFICIENT AS_DOUBLES(MIN_VEHICLE_COEFFICIENT, MAX_VEHICLE_COEFFICIENT)
#define AS_TORQUE AS_DOUBLES(AUTOMATIC_TORQUE, MAX_FORCE)

// clang-format off
#define SCHEMA_TYPE Wheel
DEFINE_SCHEMA(WHEEL_SCHEMA,
    {1, MEMBER(def.position), AS_POSITION},
    {2, MEMBER(def.radius), AS_DOUBLES(MIN_SIZE, MAX_SIZE)},
    {3, MEMBER(def.width), AS_DOUBLES(MIN_SIZE, MAX_SIZE)},
    {4, MEMBER(def.suspension_length), AS_DOUBLES(0, MAX_SIZE)},
    {5, MEMBER(def.frequency), AS_POSITIVE_COEFFICIENT},
    {6, MEMBER(def.damping_ratio), AS_COEFFICIENT},
    {7, MEMBER(def.max_steer_angle), AS_DOUBLES_WITHIN(MAX_STEER_ANGLE)},
    {8, MEMBER(def.friction), AS_COEFFICIENT},
    {9, MEMBER(def.max_brake_torque), AS_TORQUE},
    {10, MEMBER(def.max_handbrake_torque), AS_TORQUE},
    {11, MEMBER(def.driven), AS_BOOL},
    {12, MEMBER(opposite), AS_UNSIGNED(MAX_WHEELS - 1)},
    {13, MEMBER(steer_angle), AS_DOUBLES_WITHIN(4)},
    {14, MEMBER(spin_angle), AS_DOUBLES_WITHIN(4)},
    {15, MEMBER(angular_velocity), AS_DOUBLES_WITHIN(MAX_SPEED)},
    {16, MEMBER(ground), AS_ID(ENTITY_SLOT)},
    {17, MEMBER(length), AS_FINITE},
    {18, MEMBER(normal), AS_DIRECTION},
    {19, MEMBER(friction), AS_DOUBLES(0, MAX_VEHICLE_COEFFICIENT * MAX_VEHICLE_COEFFICIENT)},
    {20, MEMBER(impulses), AS_FINITE},
    {21, MEMBER(speeds), AS_FINITE},
    {22, MEMBER(used_drive_fraction), AS_DOUBLES(0, 1)},
    {23, MEMBER(grounded), AS_BOOL});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Vehicle
DEFINE_SCHEMA(VEHICLE_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(chassis), AS_LINK(ENTITY_OBJECT)},
    {4, MEMBER(forward), AS_DIRECTION},
    {5, MEMBER(anti_roll), AS_COEFFICIENT},
    {6, MEMBER(filter), AS_RECORD(Filter, FILTER_SCHEMA)},
    {7, MEMBER(engine.max_torque), AS_TORQUE},
    {8, MEMBER(engine.max_rpm), AS_POSITIVE_COEFFICIENT},
    {9, MEMBER(engine.final_drive), AS_POSITIVE_COEFFICIENT},
    {10, MEMBER(engine.gear_count), AS_UNSIGNED_IN(1, MAX_GEARS)},
    {11, MEMBER(engine.gear_ratios), AS_COEFFICIENT},
    {12, MEMBER(input), AS_DOUBLES_WITHIN(1)},
    {13, MEMBER(gear_index), AS_UNSIGNED(MAX_GEARS - 1)},
    {14, MEMBER(is_reversing), AS_BOOL},
    {15, ARRAY_MEMBER(wheels), AS_RECORD(Wheel, WHEEL_SCHEMA)},
    {0, MEMBER(link), AS_DERIVED});
#undef SCHEMA_TYPE
// clang-format on

static bool is_vehicle_valid(const Vehicle *vehicle) {
    bool is_valid = !vehicle_get_chassis(vehicle)->vehicle && vehicle->wheels.count > 0 &&
                    vehicle->wheels.count <= MAX_WHEELS && vehicle->gear_index < vehicle->engine.gear_count &&
                    vehicle->forward.y == 0 && fabs(vec3_length(vehicle->forward) - 1) < 1e-9 &&
                    vehicle->input.brake >= 0 && vehicle->input.handbrake >= 0;
    for (uint32_t i = 0; i < vehicle->engine.gear_count; i++)
        is_valid &= vehicle->engine.gear_ratios[i] >= MIN_VEHICLE_COEFFICIENT;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++)
        is_valid &= vehicle->wheels.items[i].opposite < vehicle->wheels.count;
    return is_valid;
}

static bool load_vehicle(Entity *entity, Error *error) {
    Vehicle *vehicle = (Vehicle *)entity;
    if (!is_vehicle_valid(vehicle))
        return fail(error, "the vehicle's chassis, wheels, gears or input are invalid");
    vehicle_link(vehicle);
    return true;
}

const EntityType VEHICLE_TYPE = {.schema = &VEHICLE_SCHEMA, .load = load_vehicle};
