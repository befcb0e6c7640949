/* What the files of bullet3d.constraint share. */
#ifndef BINDING_API_CONSTRAINT_H
#define BINDING_API_CONSTRAINT_H

#include "binding/runtime/input.h"
#include "physics/joint/constraint.h"

/* Sets of types. */
enum {
    FOR_POINT = 1 << JOINT_POINT_TO_POINT,
    FOR_HINGE = 1 << JOINT_HINGE,
    FOR_CONE = 1 << JOINT_CONE_TWIST,
    FOR_SLIDER = 1 << JOINT_SLIDER,
    FOR_SPRINGS = 1 << JOINT_GENERIC_6DOF_SPRING | 1 << JOINT_HINGE2,
    FOR_GENERIC = 1 << JOINT_GENERIC_6DOF | 1 << JOINT_GENERIC_6DOF_SPRING,
    FOR_TWO_AXES = 1 << JOINT_UNIVERSAL | 1 << JOINT_HINGE2,
    FOR_SIX_AXES = FOR_GENERIC | FOR_TWO_AXES,
    FOR_FIXED = 1 << JOINT_FIXED,
    FOR_LENGTHS = 1 << JOINT_DISTANCE | 1 << JOINT_PULLEY,
    FOR_DRIVES = FOR_HINGE | FOR_CONE | FOR_SLIDER,
    FOR_FRAMES = FOR_FIXED | FOR_HINGE | FOR_CONE | FOR_SLIDER | FOR_SIX_AXES,
    FOR_ALL = FOR_POINT | FOR_FRAMES | FOR_LENGTHS | 1 << JOINT_GEAR
};

/* In hertz. */
#define RANGE_FREQUENCY RANGE(1e-6, 1e6)
#define RANGE_DAMPING_RATIO RANGE(0, 1e6)

/* A number that is not negative, or math.huge. */
static inline double read_upper_bound(Input input) {
    bool is_infinite = input.type == LUA_TNUMBER && lua_tonumber(input.L, input.index) == HUGE_VAL;
    return is_infinite ? HUGE_VAL : read_number(input, RANGE_NOT_NEGATIVE);
}

/* The descriptor of a method. */
typedef struct ConstraintMethod {
    const char *name;
    lua_CFunction function;
    unsigned types;
    int which;          /* the end or the axis that it is about, where the function serves several */
    const void *detail; /* whatever else the function needs */
} ConstraintMethod;

static inline const ConstraintMethod *get_constraint_method(lua_State *L) {
    return get_descriptor(L);
}

/* `methods` must be static. */
void add_constraint_methods(lua_State *L, const ConstraintMethod *methods, size_t count);

/* "hinge" */
const char *get_joint_type_name(JointType type);

/* The first argument, which must be of a type that the running method is for. */
Constraint *check_constraint(lua_State *L);
Constraint *edit_constraint(lua_State *L);

#endif
