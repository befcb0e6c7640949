#include "physics/joint/joint_schema.h"

#include "physics/joint/constraint.h"
#include "physics/state/schema/common_schemas.h"

// clang-format off
#define SCHEMA_TYPE AxisSettings
DEFINE_SCHEMA(AXIS_SETTINGS_SCHEMA,
    {1, MEMBER(lower), AS_FINITE},
    {2, MEMBER(upper), AS_FINITE},
    {3, MEMBER(bounce), AS_FINITE},
    {4, MEMBER(motor), AS_BOOL},
    {5, MEMBER(spring), AS_BOOL},
    {6, MEMBER(target_velocity), AS_FINITE},
    {7, MEMBER(max_force), AS_DOUBLES(0, HUGE_VAL)},
    {8, MEMBER(stiffness), AS_FINITE},
    {9, MEMBER(damping), AS_FINITE},
    {10, MEMBER(equilibrium), AS_FINITE});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE AxisState
DEFINE_SCHEMA(AXIS_STATE_SCHEMA,
    {1, MEMBER(impulses), AS_FINITE},
    {2, MEMBER(position), AS_FINITE},
    {3, MEMBER(rebound_speed), AS_FINITE});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Constraint
DEFINE_SCHEMA(CONSTRAINT_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(type), AS_UNSIGNED_IN(JOINT_POINT_TO_POINT, JOINT_TYPE_END - 1)},
    {4, MEMBER(objects[0]), AS_LINK(ENTITY_OBJECT)},
    {5, MEMBER(objects[1]), AS_NULLABLE_LINK(ENTITY_OBJECT)},
    {6, MEMBER(enabled), AS_BOOL},
    {7, MEMBER(blocks_contact), AS_BOOL},
    {8, MEMBER(swapped), AS_BOOL},
    {9, MEMBER(use_frame_a), AS_BOOL},
    {10, MEMBER(frames), AS_TRANSFORM},
    {11, MEMBER(settings.softness), AS_FINITE},
    {12, MEMBER(settings.correction), AS_FINITE},
    {13, MEMBER(settings.breaking_impulse), AS_DOUBLES(0, HUGE_VAL)},
    {14, MEMBER(settings.angular_only), AS_BOOL},
    {15, MEMBER(settings.cone_motor), AS_BOOL},
    {16, MEMBER(settings.cone_target), AS_ROTATION},
    {17, MEMBER(settings.axes), AS_RECORD(AxisSettings, AXIS_SETTINGS_SCHEMA)},
    {18, MEMBER(has_history), AS_BOOL},
    {19, MEMBER(linear_impulse), AS_FINITE},
    {20, MEMBER(angular_impulse), AS_FINITE},
    {21, MEMBER(tension_moments), AS_FINITE},
    {22, MEMBER(axis_states), AS_RECORD(AxisState, AXIS_STATE_SCHEMA)},
    {23, MEMBER(settings.drive.frequency), AS_DOUBLES(0, 1e6)},
    {24, MEMBER(settings.drive.damping_ratio), AS_DOUBLES(0, 1e6)},
    {25, MEMBER(settings.drive.max_force), AS_DOUBLES(0, HUGE_VAL)},
    {26, MEMBER(settings.drive.target), AS_FINITE},
    {27, MEMBER(settings.drive.target_rotation), AS_ROTATION},
    {28, MEMBER(settings.ratio), AS_DOUBLES_WITHIN(MAX_JOINT_RATIO)},
    {29, MEMBER(settings.ground_anchors), AS_POSITION},
    {30, MEMBER(gear_rotations), AS_ROTATION},
    {31, MEMBER(warm_start_fraction), AS_DOUBLES(0, 1)},
    {0, MEMBER(links), AS_DERIVED});
#undef SCHEMA_TYPE
// clang-format on

static void initialize_constraint(Entity *entity) {
    Constraint *constraint = (Constraint *)entity;
    constraint->settings.ratio = 1;
    constraint->settings.drive.target_rotation = quat_identity();
    constraint->gear_rotations[0] = constraint->gear_rotations[1] = quat_identity();
}

static bool load_constraint(Entity *entity, Error *error) {
    Constraint *constraint = (Constraint *)entity;
    const Object *a = constraint_get_object(constraint, 0), *b = constraint_get_object(constraint, 1);
    bool needs_two_bodies = constraint->type == JOINT_GENERIC_6DOF_SPRING || constraint->type == JOINT_UNIVERSAL ||
                            constraint->type == JOINT_HINGE2;
    if (a == b || a->type == OBJECT_TRIGGER ||
        (b ? b->type == OBJECT_TRIGGER || constraint->swapped : needs_two_bodies))
        return fail(error, "the constraint's bodies are invalid");
    if (fabs(constraint->settings.ratio) < 1 / MAX_JOINT_RATIO ||
        (constraint->swapped && constraint->type != JOINT_GENERIC_6DOF && constraint->type != JOINT_SLIDER) ||
        (constraint->settings.drive.frequency > 0 && !joint_can_have_drive(constraint->type)))
        return fail(error, "the constraint's settings do not match its type");
    constraint_insert_edges(constraint);
    return true;
}

const EntityType CONSTRAINT_TYPE = {
    .schema = &CONSTRAINT_SCHEMA, .initialize = initialize_constraint, .load = load_constraint};
