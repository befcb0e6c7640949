/* bullet3d.constraint: limits, motors, springs and drives. */
#include "binding/api/constraint.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

/* Values of ConstraintMethod.which, beside the axes themselves. */
enum { NUMBERED_AXIS = -1, NAMED_MOTOR = -2, NO_AXIS = -3 };

typedef enum ValueKind { VALUE_END, VALUE_SWITCH, VALUE_SIGNED, VALUE_MAGNITUDE, VALUE_OPTIONAL_UNIT } ValueKind;

/* A field of AxisSettings or, under NO_AXIS, of ConstraintSettings. The detail of a method is a list of these. */
typedef struct Value {
    ValueKind kind;
    const char *name;
    size_t offset;
} Value;

enum { MAX_VALUES = 4 };

#define AXIS_VALUE(kind, name, member) {kind, name, offsetof(AxisSettings, member)}
#define MOTOR_VALUES(strength)                                                                                         \
    AXIS_VALUE(VALUE_SWITCH, "enabled", motor), AXIS_VALUE(VALUE_SIGNED, "target_velocity", target_velocity),          \
        AXIS_VALUE(VALUE_MAGNITUDE, strength, max_force)

typedef const Value Values[MAX_VALUES + 1];

static Values LIMITS = {AXIS_VALUE(VALUE_SIGNED, "lower", lower), AXIS_VALUE(VALUE_SIGNED, "upper", upper)};
static Values HINGE_MOTOR = {MOTOR_VALUES("max_impulse")};
static Values SLIDER_MOTOR = {MOTOR_VALUES("max_force")};
static Values AXIS_MOTOR = {MOTOR_VALUES("max_force"), AXIS_VALUE(VALUE_OPTIONAL_UNIT, "bounce", bounce)};
static Values SPRING = {AXIS_VALUE(VALUE_SWITCH, "enabled", spring)};
static Values STIFFNESS = {AXIS_VALUE(VALUE_MAGNITUDE, "stiffness", stiffness)};
static Values DAMPING = {AXIS_VALUE(VALUE_MAGNITUDE, "damping", damping)};
static Values ANGULAR_ONLY = {{VALUE_SWITCH, "angular_only", offsetof(ConstraintSettings, angular_only)}};
static Values CONE_MOTOR = {{VALUE_SWITCH, "enabled", offsetof(ConstraintSettings, cone_motor)}};

static int read_axis(lua_State *L) {
    return (int)read_integer(argument(L, 2, "axis"), 1, JOINT_AXIS_COUNT) - 1;
}

/* The axis that the running method is about, or NO_AXIS. */
static int choose_axis(lua_State *L) {
    static const char *const MOTORS[] = {"linear", "angular", nullptr};
    int which = get_constraint_method(L)->which;
    if (which == NAMED_MOTOR)
        return read_option(argument(L, 2, "motor"), MOTORS) == 0 ? LINEAR_X : ANGULAR_X;
    return which == NUMBERED_AXIS ? read_axis(L) : which;
}

static void *get_value_address(Constraint *constraint, int axis, const Value *value) {
    void *record = axis == NO_AXIS ? (void *)&constraint->settings : &constraint->settings.axes[axis];
    return (char *)record + value->offset;
}

static int get_values(lua_State *L) {
    int axis = choose_axis(L), count = 0;
    Constraint *constraint = check_constraint(L);
    for (const Value *value = get_constraint_method(L)->detail; value->kind != VALUE_END; value++, count++) {
        const void *address = get_value_address(constraint, axis, value);
        if (value->kind == VALUE_SWITCH)
            lua_pushboolean(L, *(const bool *)address);
        else
            lua_pushnumber(L, *(const double *)address);
    }
    return count;
}

static double read_value(lua_State *L, int index, const Value *value) {
    Input input = argument(L, index, value->name);
    if (value->kind == VALUE_SWITCH)
        return read_boolean(input);
    if (value->kind == VALUE_OPTIONAL_UNIT)
        return read_number_or(input, RANGE_UNIT, 0);
    return read_number(input, value->kind == VALUE_SIGNED ? RANGE_FINITE : RANGE_NOT_NEGATIVE);
}

static int set_values(lua_State *L) {
    const Value *values = get_constraint_method(L)->detail;
    int which = get_constraint_method(L)->which, first = which == NUMBERED_AXIS || which == NAMED_MOTOR ? 3 : 2;
    int axis = choose_axis(L), count = 0;
    double numbers[MAX_VALUES];
    for (; values[count].kind != VALUE_END; count++)
        numbers[count] = read_value(L, first + count, &values[count]);
    Constraint *constraint = edit_constraint(L);
    for (int i = 0; i < count; i++) {
        void *address = get_value_address(constraint, axis, &values[i]);
        if (values[i].kind == VALUE_SWITCH)
            *(bool *)address = numbers[i] != 0;
        else
            *(double *)address = numbers[i];
    }
    constraint_wake(constraint);
    return 0;
}

static int set_6dof_motor(lua_State *L) {
    Input bounce = argument(L, 6, "bounce");
    if (check_constraint(L)->type != JOINT_HINGE2 && read_axis(L) < ANGULAR_X &&
        read_number_or(bounce, RANGE_UNIT, 0) != 0)
        raise_expected(bounce, "0 on a linear axis of any type but hinge2");
    return set_values(L);
}

static int set_spring_damping(lua_State *L) {
    if (check_constraint(L)->type == JOINT_GENERIC_6DOF_SPRING)
        read_number(argument(L, 3, "damping"), RANGE_UNIT);
    return set_values(L);
}

static int set_spring_equilibrium_point(lua_State *L) {
    bool all = lua_isnoneornil(L, 2), present = all || lua_isnoneornil(L, 3);
    int axis = all ? 0 : read_axis(L);
    double value = present ? 0 : read_number(argument(L, 3, "value"), RANGE_FINITE);
    Constraint *constraint = edit_constraint(L);
    JointPose pose = constraint_get_pose(constraint);
    for (int i = 0; i < JOINT_AXIS_COUNT; i++)
        if (all || i == axis)
            constraint->settings.axes[i].equilibrium = present ? pose.positions[i] : value;
    constraint_wake(constraint);
    return 0;
}

static double read_finite(lua_State *L, int index, const char *name) {
    return read_number(argument(L, index, name), RANGE_FINITE);
}

static double read_unit(lua_State *L, int index, const char *name, double fallback) {
    return read_number_or(argument(L, index, name), RANGE_UNIT, fallback);
}

static int is_limited(lua_State *L) {
    int axis = read_axis(L);
    return return_boolean(L, axis_is_limited(&check_constraint(L)->settings.axes[axis]));
}

static int set_limit(lua_State *L) {
    int axis = read_axis(L);
    double lower = read_finite(L, 3, "lower"), upper = read_finite(L, 4, "upper");
    constraint_set_limit(edit_constraint(L), axis, lower, upper);
    return 0;
}

/* Bullet's bias scales both the return to a limit and the bounce that relaxation gives. */
static int set_hinge_limits(lua_State *L) {
    double lower = read_finite(L, 2, "lower"), upper = read_finite(L, 3, "upper");
    double bias = read_unit(L, 4, "bias", DEFAULT_BIAS), relaxation = read_unit(L, 5, "relaxation", 1);
    Constraint *hinge = edit_constraint(L);
    hinge->settings.correction = LIMIT_CORRECTION * bias;
    hinge->settings.axes[ANGULAR_Z].bounce = relaxation * bias;
    constraint_set_limit(hinge, ANGULAR_Z, lower, upper);
    return 0;
}

static int set_hinge_motor_target(lua_State *L) {
    double angle = read_finite(L, 2, "angle"), time = read_number(argument(L, 3, "time_step"), RANGE_POSITIVE);
    hinge_set_motor_target(edit_constraint(L), angle, time);
    return 0;
}

static int get_slider_limits(lua_State *L) {
    const AxisSettings *axes = check_constraint(L)->settings.axes;
    lua_pushnumber(L, axes[LINEAR_X].lower);
    lua_pushnumber(L, axes[LINEAR_X].upper);
    lua_pushnumber(L, axes[ANGULAR_X].lower);
    lua_pushnumber(L, axes[ANGULAR_X].upper);
    return 4;
}

static int set_slider_limits(lua_State *L) {
    double lower_linear = read_finite(L, 2, "lower_linear"), upper_linear = read_finite(L, 3, "upper_linear");
    double lower_angular = read_finite(L, 4, "lower_angular"), upper_angular = read_finite(L, 5, "upper_angular");
    Constraint *slider = edit_constraint(L);
    constraint_set_limit(slider, LINEAR_X, lower_linear, upper_linear);
    constraint_set_limit(slider, ANGULAR_X, lower_angular, upper_angular);
    return 0;
}

/* A script gives the spans about Z, Y and X. */
static int get_cone_twist_limits(lua_State *L) {
    const AxisSettings *axes = check_constraint(L)->settings.axes;
    for (int i = 0; i < 3; i++)
        lua_pushnumber(L, axes[ANGULAR_Z - i].upper);
    return 3;
}

static int set_cone_twist_limits(lua_State *L) {
    static const char *const NAMES[] = {"swing_span_1", "swing_span_2", "twist_span"};
    double spans[3];
    for (int i = 0; i < 3; i++)
        spans[i] = read_number(argument(L, 2 + i, NAMES[i]), RANGE_NOT_NEGATIVE);
    double softness = read_unit(L, 5, "softness", 1), bias = read_unit(L, 6, "bias", DEFAULT_BIAS);
    double relaxation = read_unit(L, 7, "relaxation", 1);
    Constraint *cone = edit_constraint(L);
    for (int i = 0; i < 3; i++)
        cone->settings.axes[ANGULAR_Z - i] = (AxisSettings){.lower = -spans[i], .upper = spans[i]};
    cone->settings.softness = softness;
    cone->settings.correction = bias * relaxation;
    constraint_wake(cone);
    return 0;
}

static int set_cone_twist_motor_target(lua_State *L) {
    Quat target = read_rotation(argument(L, 2, "target"));
    bool between_frames = read_boolean_or(argument(L, 3, "constraint_space"), false);
    Constraint *cone = edit_constraint(L);
    cone->settings.cone_target =
        between_frames ? target : quat_mul(quat_mul(quat_inverse(cone->frames[1].q), target), cone->frames[0].q);
    constraint_wake(cone);
    return 0;
}

static int set_drive(lua_State *L) {
    bool is_cone = check_constraint(L)->type == JOINT_CONE_TWIST;
    Drive drive = {.target_rotation = quat_identity()};
    if (!lua_isnoneornil(L, 2)) {
        Fields fields;
        open_fields(&fields, argument(L, 2, "drive"));
        if (is_cone)
            drive.target_rotation = read_rotation(field(&fields, KEY_target));
        else
            drive.target = read_number(field(&fields, KEY_target), RANGE_WITHIN(MAX_COORDINATE));
        drive.frequency = read_number_or(field(&fields, KEY_frequency), RANGE_FREQUENCY, 5);
        drive.damping_ratio = read_number_or(field(&fields, KEY_damping_ratio), RANGE_DAMPING_RATIO, 1);
        Input max_force = field(&fields, KEY_max_force);
        drive.max_force = is_given(max_force) ? read_upper_bound(max_force) : HUGE_VAL;
        reject_unknown_fields(&fields);
    }
    constraint_set_drive(edit_constraint(L), &drive);
    return 0;
}

static int get_drive(lua_State *L) {
    const Constraint *constraint = check_constraint(L);
    bool is_cone = constraint->type == JOINT_CONE_TWIST;
    Drive drive = constraint->settings.drive;
    if (drive.frequency == 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_createtable(L, 0, 4);
    if (is_cone)
        put_rotation(L, KEY_target, drive.target_rotation);
    else
        put_number(L, KEY_target, drive.target);
    put_number(L, KEY_frequency, drive.frequency);
    put_number(L, KEY_damping_ratio, drive.damping_ratio);
    put_number(L, KEY_max_force, drive.max_force);
    return 1;
}

static const ConstraintMethod METHODS[] = {
    {"get_drive", get_drive, FOR_DRIVES, 0, nullptr},
    {"set_drive", set_drive, FOR_DRIVES, 0, nullptr},
    {"is_angular_only", get_values, FOR_HINGE | FOR_CONE, NO_AXIS, ANGULAR_ONLY},
    {"set_angular_only", set_values, FOR_HINGE | FOR_CONE, NO_AXIS, ANGULAR_ONLY},
    {"get_hinge_limits", get_values, FOR_HINGE, ANGULAR_Z, LIMITS},
    {"set_hinge_limits", set_hinge_limits, FOR_HINGE, 0, nullptr},
    {"get_hinge_motor", get_values, FOR_HINGE, ANGULAR_Z, HINGE_MOTOR},
    {"set_hinge_motor", set_values, FOR_HINGE, ANGULAR_Z, HINGE_MOTOR},
    {"set_hinge_motor_target", set_hinge_motor_target, FOR_HINGE, 0, nullptr},
    {"get_cone_twist_limits", get_cone_twist_limits, FOR_CONE, 0, nullptr},
    {"set_cone_twist_limits", set_cone_twist_limits, FOR_CONE, 0, nullptr},
    {"enable_cone_twist_motor", set_values, FOR_CONE, NO_AXIS, CONE_MOTOR},
    {"set_cone_twist_motor_target", set_cone_twist_motor_target, FOR_CONE, 0, nullptr},
    {"get_limit", get_values, FOR_SIX_AXES, NUMBERED_AXIS, LIMITS},
    {"set_limit", set_limit, FOR_SIX_AXES, 0, nullptr},
    {"is_limited", is_limited, FOR_SIX_AXES, 0, nullptr},
    {"get_6dof_motor", get_values, FOR_SIX_AXES, NUMBERED_AXIS, AXIS_MOTOR},
    {"set_6dof_motor", set_6dof_motor, FOR_SIX_AXES, NUMBERED_AXIS, AXIS_MOTOR},
    {"enable_spring", set_values, FOR_SPRINGS, NUMBERED_AXIS, SPRING},
    {"set_spring_stiffness", set_values, FOR_SPRINGS, NUMBERED_AXIS, STIFFNESS},
    {"set_spring_damping", set_spring_damping, FOR_SPRINGS, NUMBERED_AXIS, DAMPING},
    {"set_spring_equilibrium_point", set_spring_equilibrium_point, FOR_SPRINGS, 0, nullptr},
    {"get_slider_limits", get_slider_limits, FOR_SLIDER, 0, nullptr},
    {"set_slider_limits", set_slider_limits, FOR_SLIDER, 0, nullptr},
    {"get_slider_motor", get_values, FOR_SLIDER, NAMED_MOTOR, SLIDER_MOTOR},
    {"set_slider_motor", set_values, FOR_SLIDER, NAMED_MOTOR, SLIDER_MOTOR},
};

void open_constraint_settings(lua_State *L) {
    add_constraint_methods(L, METHODS, COUNT_OF(METHODS));
}
