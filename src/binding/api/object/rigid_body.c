/* bullet3d.rigid_body: mass, velocities and forces. Its scalar settings are in tuning.c. */
#include "binding/definitions/object_definition.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/body/mass.h"
#include "physics/body/motion.h"
#include "physics/state/compound/compound_bvh.h"

static int is_valid(lua_State *L) {
    const Object *object = (const Object *)test_entity(L, 1, ENTITY_OBJECT);
    return return_boolean(L, object && object->type != OBJECT_TRIGGER);
}

static int get_world(lua_State *L) {
    check_body(L, 1);
    push_world(L, 1);
    return 1;
}

static int compute_aabb(lua_State *L) {
    push_aabb(L, object_compute_aabb(check_body(L, 1)));
    return 1;
}

/* Mass */

static Object *edit_dynamic_body(lua_State *L) {
    Object *body = edit_body(L, 1);
    if (body->type != OBJECT_DYNAMIC)
        raise_error(L, "only a dynamic body has a mass to set, got a %s one",
                    body->type == OBJECT_STATIC ? "static" : "kinematic");
    return body;
}

static int get_mass(lua_State *L) {
    return return_number(L, object_get_mass(check_body(L, 1)));
}

static int get_inverse_mass(lua_State *L) {
    return return_number(L, check_body(L, 1)->mass.inverse);
}

static int get_local_inertia(lua_State *L) {
    return return_vector(L, object_get_local_inertia(check_body(L, 1)), 2);
}

static int set_mass(lua_State *L) {
    double mass = read_number(argument(L, 2, "mass"), RANGE_MASS);
    object_set_mass(edit_dynamic_body(L), mass);
    return 0;
}

static int set_mass_properties(lua_State *L) {
    double mass = read_number(argument(L, 2, "mass"), RANGE_MASS);
    Vec3 inertia = read_inertia(argument(L, 3, "inertia"));
    Quat axes = read_rotation_or(argument(L, 4, "rotation"), quat_identity());
    object_set_mass_properties(edit_dynamic_body(L), mass, inertia, axes);
    return 0;
}

static int set_center_of_mass(lua_State *L) {
    Input input = argument(L, 2, "center");
    Vec3 center = read_vector_or(input, MAX_COORDINATE, vec3_zero());
    object_set_center_of_mass(edit_body(L, 1), is_given(input) ? &center : nullptr);
    return 0;
}

static int apply_mass_from_shapes(lua_State *L) {
    object_update_mass(edit_body(L, 1));
    return 0;
}

/* Vector fields of a body */

typedef struct BodyVector {
    const char *name;
    size_t offset; /* in Object */
    void (*set)(Object *object, Vec3 value);
    Vec3 (*read)(Input input, double limit);
    double limit;
} BodyVector;

static const BodyVector VECTORS[] = {
    {"linear_velocity", offsetof(Object, linear_velocity), object_set_linear_velocity, read_vector, MAX_SPEED},
    {"angular_velocity", offsetof(Object, angular_velocity), object_set_angular_velocity, read_axial_vector, MAX_SPEED},
    {"linear_factor", offsetof(Object, linear_factor), object_set_linear_factor, read_vector, MAX_COEFFICIENT},
    {"angular_factor", offsetof(Object, angular_factor), object_set_angular_factor, read_axial_vector, MAX_COEFFICIENT},
    {"gravity", offsetof(Object, gravity), object_set_gravity, read_vector, MAX_ACCELERATION},
    {.name = "total_force", .offset = offsetof(Object, force)},
    {.name = "total_torque", .offset = offsetof(Object, torque)},
    {.name = "center_of_mass_position", .offset = offsetof(Object, center)},
};

static int get_vector(lua_State *L) {
    const BodyVector *vector = get_descriptor(L);
    return return_vector(L, *(const Vec3 *)(const void *)((const char *)check_body(L, 1) + vector->offset), 2);
}

static int set_vector(lua_State *L) {
    const BodyVector *vector = get_descriptor(L);
    Vec3 value = vector->read(argument(L, 2, vector->name), vector->limit);
    vector->set(edit_body(L, 1), value);
    return 0;
}

/* Calls that take a point of a body */

typedef enum PointFrame { POINT_CENTER, POINT_OFFSET, POINT_WORLD, POINT_LOCAL } PointFrame;

static const char *const POINT_NAMES[] = {
    [POINT_OFFSET] = "offset", [POINT_WORLD] = "world_point", [POINT_LOCAL] = "local_point"};

static Vec3 read_point(lua_State *L, int index, PointFrame frame) {
    return frame == POINT_CENTER ? vec3_zero() : read_vector(argument(L, index, POINT_NAMES[frame]), MAX_COORDINATE);
}

/* From the centre of mass, in world axes. */
static Vec3 compute_center_offset(const Object *body, Vec3 point, PointFrame frame) {
    if (frame == POINT_LOCAL)
        return vec3_sub(transform_point(body->transform, point), body->center);
    return frame == POINT_WORLD ? vec3_sub(point, body->center) : point;
}

typedef struct ForceMethod {
    const char *name, *amount;
    void (*apply)(Object *object, Vec3 amount, Vec3 offset);
    PointFrame frame;
} ForceMethod;

static const ForceMethod FORCE_METHODS[] = {
    {"central_force", "force", object_apply_force, POINT_CENTER},
    {"force", "force", object_apply_force, POINT_WORLD},
    {"force_at_relative_position", "force", object_apply_force, POINT_OFFSET},
    {"central_impulse", "impulse", object_apply_impulse, POINT_CENTER},
    {"impulse", "impulse", object_apply_impulse, POINT_OFFSET},
    {"linear_impulse", "impulse", object_apply_impulse, POINT_WORLD},
};

static int apply_at_point(lua_State *L) {
    const ForceMethod *method = get_descriptor(L);
    Vec3 amount = read_vector(argument(L, 2, method->amount), MAX_FORCE);
    if (method->frame != POINT_CENTER && lua_isnoneornil(L, 3))
        raise_expected(argument(L, 3, POINT_NAMES[method->frame]), "a vector (apply_central_%s needs none)",
                       method->amount);
    Vec3 point = read_point(L, 3, method->frame);
    Object *body = edit_body(L, 1);
    method->apply(body, amount, compute_center_offset(body, point, method->frame));
    return 0;
}

static int apply_torque(lua_State *L) {
    Vec3 torque = read_axial_vector(argument(L, 2, "torque"), MAX_FORCE);
    object_apply_torque(edit_body(L, 1), torque);
    return 0;
}

static int apply_torque_impulse(lua_State *L) {
    Vec3 impulse = read_axial_vector(argument(L, 2, "impulse"), MAX_FORCE);
    object_apply_torque_impulse(edit_body(L, 1), impulse);
    return 0;
}

static int clear_forces(lua_State *L) {
    object_clear_forces(edit_body(L, 1));
    return 0;
}

typedef struct PointVelocity {
    const char *name;
    PointFrame frame;
} PointVelocity;

static const PointVelocity POINT_VELOCITIES[] = {
    {"velocity_in_local_point", POINT_OFFSET},
    {"linear_velocity_from_world_point", POINT_WORLD},
    {"linear_velocity_from_local_point", POINT_LOCAL},
};

static int get_point_velocity(lua_State *L) {
    PointFrame frame = ((const PointVelocity *)get_descriptor(L))->frame;
    Vec3 point = read_point(L, 2, frame);
    const Object *body = check_body(L, 1);
    return return_vector(L, object_get_velocity_at(body, compute_center_offset(body, point, frame)), 3);
}

void open_rigid_body(lua_State *L) {
    static const Constant CONSTANTS[] = {
        {"BT_DISABLE_WORLD_GRAVITY", DISABLE_WORLD_GRAVITY},
        {"BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT", GYROSCOPIC_EXPLICIT},
        {"BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD", GYROSCOPIC_IMPLICIT_WORLD},
        {"BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY", GYROSCOPIC_IMPLICIT_BODY},
        {nullptr, 0},
    };
    static const luaL_Reg METHODS[] = {
        {"apply_mass_from_shapes", apply_mass_from_shapes},
        {"apply_torque", apply_torque},
        {"apply_torque_impulse", apply_torque_impulse},
        {"clear_forces", clear_forces},
        {"compute_aabb", compute_aabb},
        {"get_inverse_mass", get_inverse_mass},
        {"get_local_inertia", get_local_inertia},
        {"get_mass", get_mass},
        {"get_world", get_world},
        {"is_valid", is_valid},
        {"set_center_of_mass", set_center_of_mass},
        {"set_mass", set_mass},
        {"set_mass_properties", set_mass_properties},
        {nullptr, nullptr},
    };
    add_constants(L, NAMESPACE_RIGID_BODY, CONSTANTS);
    add_methods(L, NAMESPACE_RIGID_BODY, METHODS);
    for (size_t i = 0; i < COUNT_OF(VECTORS); i++) {
        add_described_method(L, NAMESPACE_RIGID_BODY, "get_", VECTORS[i].name, get_vector, &VECTORS[i]);
        if (VECTORS[i].set)
            add_described_method(L, NAMESPACE_RIGID_BODY, "set_", VECTORS[i].name, set_vector, &VECTORS[i]);
    }
    for (size_t i = 0; i < COUNT_OF(FORCE_METHODS); i++)
        add_described_method(L, NAMESPACE_RIGID_BODY, "apply_", FORCE_METHODS[i].name, apply_at_point,
                             &FORCE_METHODS[i]);
    for (size_t i = 0; i < COUNT_OF(POINT_VELOCITIES); i++)
        add_described_method(L, NAMESPACE_RIGID_BODY, "get_", POINT_VELOCITIES[i].name, get_point_velocity,
                             &POINT_VELOCITIES[i]);
}
