/* bullet3d.constraint: what all types have, their frames, and what they measure. */
#include "binding/api/constraint.h"

#include <stdio.h>

#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/joint/cone_twist.h"

const char *get_joint_type_name(JointType type) {
    static const char *const NAMES[] = {
        "point_to_point", "hinge",     "cone_twist", "generic_6dof", "generic_6dof_spring",
        "slider",         "universal", "hinge2",     "fixed",        "distance",
        "gear",           "pulley"};
    return NAMES[type - JOINT_POINT_TO_POINT];
}

[[noreturn]] static void raise_wrong_type(lua_State *L, JointType found, unsigned types) {
    char list[160] = "";
    int length = 0;
    for (JointType type = JOINT_POINT_TO_POINT; type < JOINT_TYPE_END; type++) {
        const char *separator = length == 0 ? "" : types >> (type + 1) ? ", " : " or ";
        if (types >> type & 1)
            length +=
                snprintf(list + length, sizeof list - (size_t)length, "%s%s", separator, get_joint_type_name(type));
    }
    raise_error(L, "constraint (argument #1) must be a %s constraint, got a %s", list, get_joint_type_name(found));
}

Constraint *check_constraint(lua_State *L) {
    Constraint *constraint = (Constraint *)check_entity(L, 1, ENTITY_CONSTRAINT);
    unsigned types = get_constraint_method(L)->types;
    if (!(types >> constraint->type & 1))
        raise_wrong_type(L, constraint->type, types);
    return constraint;
}

Constraint *edit_constraint(lua_State *L) {
    Constraint *constraint = check_constraint(L);
    check_not_stepping(L, constraint->entity.world);
    return constraint;
}

void add_constraint_methods(lua_State *L, const ConstraintMethod *methods, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_described_method(L, NAMESPACE_CONSTRAINT, "", methods[i].name, methods[i].function, &methods[i]);
}

static int destroy(lua_State *L) {
    constraint_destroy(edit_constraint(L));
    release_dead_handles(L, 1);
    return 0;
}

static int is_active(lua_State *L) {
    return return_boolean(L, constraint_is_active(check_constraint(L)));
}

static int is_enabled(lua_State *L) {
    return return_boolean(L, check_constraint(L)->enabled);
}

static int set_enabled(lua_State *L) {
    bool enabled = read_boolean(argument(L, 2, "enabled"));
    constraint_set_enabled(edit_constraint(L), enabled);
    return 0;
}

static int get_type(lua_State *L) {
    return return_integer(L, check_constraint(L)->type);
}

static int get_type_name(lua_State *L) {
    lua_pushstring(L, get_joint_type_name(check_constraint(L)->type));
    return 1;
}

static int get_body(lua_State *L) {
    const Object *object = constraint_get_object(check_constraint(L), get_constraint_method(L)->which);
    if (object)
        push_entity(L, 1, ENTITY_OBJECT, object->entity.id);
    else
        lua_pushnil(L);
    return 1;
}

static int get_collide_connected(lua_State *L) {
    return return_boolean(L, !check_constraint(L)->blocks_contact);
}

static int get_use_frame_a(lua_State *L) {
    return return_boolean(L, check_constraint(L)->use_frame_a);
}

static int get_applied_impulse(lua_State *L) {
    return return_number(L, constraint_get_applied_impulse(check_constraint(L)));
}

static int get_force(lua_State *L) {
    return return_vector(L, constraint_get_force(check_constraint(L)), 2);
}

static int get_torque(lua_State *L) {
    return return_vector(L, constraint_get_torque(check_constraint(L)), 2);
}

static int get_breaking_impulse(lua_State *L) {
    return return_number(L, check_constraint(L)->settings.breaking_impulse);
}

static int set_breaking_impulse(lua_State *L) {
    double impulse = read_upper_bound(argument(L, 2, "impulse"));
    Constraint *constraint = edit_constraint(L);
    constraint->settings.breaking_impulse = impulse;
    constraint_wake(constraint);
    return 0;
}

static int get_pivots(lua_State *L) {
    const Constraint *constraint = check_constraint(L);
    return return_vectors(L, constraint->frames[0].p, constraint->frames[1].p, 2);
}

static int set_pivots(lua_State *L) {
    Vec3 a = read_vector(argument(L, 2, "pivot_a"), MAX_COORDINATE);
    Vec3 b = read_vector(argument(L, 3, "pivot_b"), MAX_COORDINATE);
    Constraint *constraint = edit_constraint(L);
    constraint_set_frame(constraint, 0, transform(a, quat_identity()));
    constraint_set_frame(constraint, 1, transform(b, quat_identity()));
    return 0;
}

static int get_frame(lua_State *L) {
    return return_pose(L, check_constraint(L)->frames[get_constraint_method(L)->which], 2);
}

static int set_frame(lua_State *L) {
    Vec3 position = read_vector(argument(L, 2, "position"), MAX_COORDINATE);
    Quat rotation = read_rotation(argument(L, 3, "rotation"));
    constraint_set_frame(edit_constraint(L), get_constraint_method(L)->which, transform(position, rotation));
    return 0;
}

static int set_hinge_axis(lua_State *L) {
    Vec3 axis = read_direction(argument(L, 2, "axis"));
    Constraint *hinge = edit_constraint(L);
    if (constraint_get_object(hinge, 1))
        raise_error(L, "the hinge must have no body_b: use set_frame_a and set_frame_b on this one");
    hinge_set_axis(hinge, axis);
    return 0;
}

static int get_position(lua_State *L) {
    return return_number(L, constraint_get_pose(check_constraint(L)).positions[get_constraint_method(L)->which]);
}

static int get_twist_angle(lua_State *L) {
    return return_number(L, fabs(constraint_get_pose(check_constraint(L)).positions[ANGULAR_X]));
}

static int is_past_swing_limit(lua_State *L) {
    const Constraint *constraint = check_constraint(L);
    JointPose pose = constraint_get_pose(constraint);
    return return_boolean(L, cone_twist_is_past_limit(&constraint->settings, &pose));
}

/* The method names the first of three axes, and the script one of those. */
static int read_one_of_three(lua_State *L) {
    return get_constraint_method(L)->which + (int)read_integer(argument(L, 2, "axis"), 1, 3) - 1;
}

static int get_axis_position(lua_State *L) {
    int axis = read_one_of_three(L);
    return return_number(L, constraint_get_pose(check_constraint(L)).positions[axis]);
}

static int get_axis_direction(lua_State *L) {
    int axis = read_one_of_three(L);
    return return_vector(L, vec3_normalize_or(constraint_get_pose(check_constraint(L)).directions[axis], vec3_zero()),
                         3);
}

static int get_anchors(lua_State *L) {
    const Constraint *constraint = check_constraint(L);
    return return_vectors(L, constraint_get_world_frame(constraint, 0).p, constraint_get_world_frame(constraint, 1).p,
                          2);
}

static int get_axes(lua_State *L) {
    const Constraint *constraint = check_constraint(L);
    return return_vectors(L, constraint_get_world_axis(constraint, 0), constraint_get_world_axis(constraint, 1), 2);
}

static int get_angles(lua_State *L) {
    const Constraint *constraint = check_constraint(L);
    JointPose pose = constraint_get_pose(constraint);
    lua_pushnumber(L, pose.positions[ANGULAR_Z]);
    lua_pushnumber(L, pose.positions[joint_get_second_axis(constraint->type)]);
    return 2;
}

/* Writes the newest `capacity` of them, oldest first, and returns how many there are. */
static uint32_t list_constraints(const Object *object, EntityId *ids, uint32_t capacity) {
    uint32_t count = 0;
    const World *world = object->entity.world;
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge))
        if (count++ < capacity)
            ids[capacity - count] = world_get_entity(world, edge / 2)->id;
    return count;
}

static int get_constraints(lua_State *L) {
    uint32_t count = list_constraints(check_body(L, 1), nullptr, 0), capacity;
    EntityId *ids;
    do { /* the allocation can run a finalizer that adds or destroys one */
        capacity = count;
        ids = push_scratch(L, capacity, sizeof *ids);
        count = list_constraints(check_body(L, 1), ids, capacity);
        luaL_checkstack(L, LUA_MINSTACK, nullptr);
    } while (count > capacity);
    push_entities(L, 1, ENTITY_CONSTRAINT, ids + (capacity - count), count);
    return 1;
}

static const char *get_label(const Entity *entity) {
    return get_joint_type_name(((const Constraint *)entity)->type);
}

static const ConstraintMethod METHODS[] = {
    {"is_valid", entity_is_valid, FOR_ALL, 0, nullptr},
    {"get_world", entity_get_world, FOR_ALL, 0, nullptr},
    {"destroy", destroy, FOR_ALL, 0, nullptr},
    {"is_active", is_active, FOR_ALL, 0, nullptr},
    {"is_enabled", is_enabled, FOR_ALL, 0, nullptr},
    {"set_enabled", set_enabled, FOR_ALL, 0, nullptr},
    {"get_type", get_type, FOR_ALL, 0, nullptr},
    {"get_type_name", get_type_name, FOR_ALL, 0, nullptr},
    {"get_body_a", get_body, FOR_ALL, 0, nullptr},
    {"get_body_b", get_body, FOR_ALL, 1, nullptr},
    {"get_collide_connected", get_collide_connected, FOR_ALL, 0, nullptr},
    {"get_applied_impulse", get_applied_impulse, FOR_ALL, 0, nullptr},
    {"get_force", get_force, FOR_ALL, 0, nullptr},
    {"get_torque", get_torque, FOR_ALL, 0, nullptr},
    {"get_breaking_impulse", get_breaking_impulse, FOR_ALL, 0, nullptr},
    {"set_breaking_impulse", set_breaking_impulse, FOR_ALL, 0, nullptr},
    {"get_pivots", get_pivots, FOR_POINT, 0, nullptr},
    {"set_pivots", set_pivots, FOR_POINT, 0, nullptr},
    {"get_frame_a", get_frame, FOR_FRAMES, 0, nullptr},
    {"get_frame_b", get_frame, FOR_FRAMES, 1, nullptr},
    {"set_frame_a", set_frame, FOR_HINGE | FOR_GENERIC | FOR_SLIDER, 0, nullptr},
    {"set_frame_b", set_frame, FOR_HINGE | FOR_GENERIC | FOR_SLIDER, 1, nullptr},
    {"set_hinge_axis", set_hinge_axis, FOR_HINGE, 0, nullptr},
    {"get_hinge_angle", get_position, FOR_HINGE, ANGULAR_Z, nullptr},
    {"get_slider_position", get_position, FOR_SLIDER, LINEAR_X, nullptr},
    {"get_use_linear_reference_frame_a", get_use_frame_a, FOR_SLIDER, 0, nullptr},
    {"get_twist_angle", get_twist_angle, FOR_CONE, 0, nullptr},
    {"is_past_swing_limit", is_past_swing_limit, FOR_CONE, 0, nullptr},
    {"get_6dof_position", get_axis_position, FOR_SIX_AXES, LINEAR_X, nullptr},
    {"get_6dof_angle", get_axis_position, FOR_SIX_AXES, ANGULAR_X, nullptr},
    {"get_6dof_axis", get_axis_direction, FOR_SIX_AXES, ANGULAR_X, nullptr},
    {"get_anchors", get_anchors, FOR_TWO_AXES | FOR_LENGTHS, 0, nullptr},
    {"get_axes", get_axes, FOR_TWO_AXES, 0, nullptr},
    {"get_angles", get_angles, FOR_TWO_AXES, 0, nullptr},
};

void open_constraint(lua_State *L) {
    static const Constant CONSTANTS[] = {{"CONSTRAINT_TYPE_POINT_TO_POINT", JOINT_POINT_TO_POINT},
                                         {"CONSTRAINT_TYPE_HINGE", JOINT_HINGE},
                                         {"CONSTRAINT_TYPE_CONE_TWIST", JOINT_CONE_TWIST},
                                         {"CONSTRAINT_TYPE_GENERIC_6DOF", JOINT_GENERIC_6DOF},
                                         {"CONSTRAINT_TYPE_GENERIC_6DOF_SPRING", JOINT_GENERIC_6DOF_SPRING},
                                         {"CONSTRAINT_TYPE_SLIDER", JOINT_SLIDER},
                                         {"CONSTRAINT_TYPE_UNIVERSAL", JOINT_UNIVERSAL},
                                         {"CONSTRAINT_TYPE_HINGE2", JOINT_HINGE2},
                                         {"CONSTRAINT_TYPE_FIXED", JOINT_FIXED},
                                         {"CONSTRAINT_TYPE_DISTANCE", JOINT_DISTANCE},
                                         {"CONSTRAINT_TYPE_GEAR", JOINT_GEAR},
                                         {"CONSTRAINT_TYPE_PULLEY", JOINT_PULLEY},
                                         {nullptr, 0}};
    static const EntityText TEXT = {get_label, nullptr};
    set_entity_text(L, ENTITY_CONSTRAINT, &TEXT);
    add_constants(L, NAMESPACE_CONSTRAINT, CONSTANTS);
    add_constraint_methods(L, METHODS, COUNT_OF(METHODS));
    add_method(L, NAMESPACE_RIGID_BODY, "get_constraints", get_constraints);
}
