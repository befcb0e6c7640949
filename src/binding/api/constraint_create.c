/* The creators of bullet3d.constraint. */
#include "binding/api/constraint.h"
#include "binding/runtime/registry.h"

#define PERPENDICULAR_TOLERANCE 1e-4

enum { BODY_A = 1, BODY_B, PARAMS };

typedef struct Parameters {
    ConstraintDef def;
    bool has_frame_b;
    bool is_in_world_space; /* the frames are still to be made from `anchors` and `axes` */
    bool has_anchor;        /* otherwise both anchors are the position of body A */
    Vec3 anchors[2], axes[2];
} Parameters;

static Transform read_frame(Input position, Fields *fields, Key rotation) {
    Vec3 origin = read_vector(position, MAX_COORDINATE);
    return transform(origin, read_rotation(field(fields, rotation)));
}

/* Reads `anchor` and `axis`. Returns whether either is given. */
static bool read_anchor_and_axis(Fields *fields, Parameters *parameters) {
    bool needs_axis = !(1U << parameters->def.type & (FOR_POINT | FOR_FIXED));
    Input anchor = field(fields, KEY_anchor);
    parameters->has_anchor = parameters->is_in_world_space = is_given(anchor);
    parameters->anchors[0] = parameters->anchors[1] = read_vector_or(anchor, MAX_COORDINATE, vec3_zero());
    if (needs_axis) {
        Input axis = field(fields, KEY_axis);
        parameters->is_in_world_space |= is_given(axis);
        if (parameters->is_in_world_space)
            parameters->axes[0] = parameters->axes[1] = read_direction(axis);
    }
    return parameters->is_in_world_space;
}

static void read_pivots(Fields *fields, Parameters *parameters) {
    Transform *frames = parameters->def.frames;
    Input pivot_a = field(fields, KEY_pivot_a);
    if (!is_given(pivot_a) && read_anchor_and_axis(fields, parameters))
        return;
    frames[0] = transform(read_vector(pivot_a, MAX_COORDINATE), quat_identity());
    Input pivot_b = field(fields, KEY_pivot_b);
    parameters->has_frame_b = parameters->has_frame_b || is_given(pivot_b);
    if (parameters->has_frame_b)
        frames[1] = transform(read_vector(pivot_b, MAX_COORDINATE), quat_identity());
}

static void read_anchors(Fields *fields, Parameters *parameters) {
    parameters->anchors[0] = read_vector(field(fields, KEY_anchor_a), MAX_COORDINATE);
    parameters->anchors[1] = read_vector(field(fields, KEY_anchor_b), MAX_COORDINATE);
    parameters->has_anchor = true;
}

static void read_distance(Fields *fields, Parameters *parameters) {
    ConstraintDef *def = &parameters->def;
    read_anchors(fields, parameters);
    def->min_length = read_number_or(field(fields, KEY_min_length), RANGE(0, MAX_COORDINATE), -1);
    Input max_length = field(fields, KEY_max_length);
    def->max_length = is_given(max_length) ? read_upper_bound(max_length) : -1;
    if (is_given(max_length) && def->max_length < def->min_length)
        raise_expected(max_length, "at least min_length (%g)", def->min_length);
    def->spring.frequency = read_number_or(field(fields, KEY_frequency), RANGE_FREQUENCY, 0);
    Input damping_ratio = field(fields, KEY_damping_ratio);
    def->spring.damping_ratio = read_number_or(damping_ratio, RANGE_DAMPING_RATIO, 0);
    if (is_given(damping_ratio) && def->spring.frequency == 0)
        raise_input(damping_ratio, "requires a frequency");
}

static void read_pulley(Fields *fields, Parameters *parameters) {
    read_anchors(fields, parameters);
    parameters->def.ground_anchors[0] = read_vector(field(fields, KEY_ground_a), MAX_COORDINATE);
    parameters->def.ground_anchors[1] = read_vector(field(fields, KEY_ground_b), MAX_COORDINATE);
    parameters->def.ratio = read_number_or(field(fields, KEY_ratio), RANGE(1 / MAX_JOINT_RATIO, MAX_JOINT_RATIO), 1);
}

static void read_gear(Fields *fields, Parameters *parameters) {
    parameters->axes[0] = read_direction(field(fields, KEY_axis_a));
    parameters->axes[1] = read_direction(field(fields, KEY_axis_b));
    Input ratio = field(fields, KEY_ratio);
    parameters->def.ratio = read_number_or(ratio, RANGE_WITHIN(MAX_JOINT_RATIO), 1);
    if (fabs(parameters->def.ratio) < 1 / MAX_JOINT_RATIO)
        raise_expected(ratio, "at least %g in magnitude", 1 / MAX_JOINT_RATIO);
}

static void read_axes(Fields *fields, Parameters *parameters) {
    parameters->anchors[0] = read_vector(field(fields, KEY_anchor), MAX_COORDINATE);
    parameters->axes[0] = read_direction(field(fields, KEY_axis1));
    Input axis2 = field(fields, KEY_axis2);
    parameters->axes[1] = read_direction(axis2);
    double cosine = vec3_dot(parameters->axes[0], parameters->axes[1]);
    if (fabs(cosine) > PERPENDICULAR_TOLERANCE)
        raise_input(axis2, "must be perpendicular to axis1, got an angle of %.4g degrees",
                    acos(clamp(cosine, -1, 1)) * 180 / PI);
}

static void read_frames(Fields *fields, Parameters *parameters) {
    ConstraintDef *def = &parameters->def;
    unsigned type = 1U << def->type;
    Input position = field(fields, KEY_frame_a_position);
    if (is_given(position) || type & FOR_GENERIC || !read_anchor_and_axis(fields, parameters)) {
        def->frames[0] = read_frame(position, fields, KEY_frame_a_rotation);
        if (parameters->has_frame_b)
            def->frames[1] = read_frame(field(fields, KEY_frame_b_position), fields, KEY_frame_b_rotation);
    }
    if (type & (FOR_HINGE | FOR_CONE))
        def->angular_only = read_boolean_or(field(fields, KEY_angular_only), false);
    if (type & FOR_HINGE)
        def->use_frame_a = read_boolean_or(field(fields, KEY_use_reference_frame_a), false);
    if (type & FOR_SLIDER)
        def->use_frame_a = read_boolean_or(field(fields, KEY_use_linear_reference_frame_a), true);
    if (type & FOR_GENERIC) {
        Input choice = field(fields, KEY_use_linear_reference_frame_a);
        if (is_given(choice))
            raise_input(choice, "is not supported: a %s always measures in frame A", get_joint_type_name(def->type));
    }
}

static Parameters read_parameters(lua_State *L, JointType type, bool has_body_b) {
    Parameters parameters = {.def.type = type, .has_frame_b = has_body_b, .axes = {{1, 0, 0}, {1, 0, 0}}};
    bool is_defold_type = type < JOINT_FIXED;
    Fields fields;
    if (lua_istable(L, BODY_B) && lua_isnoneornil(L, PARAMS))
        raise_error(L, "params is argument #3, and body_b (argument #2) is a body, or nil for the world");
    Input params = argument(L, PARAMS, "params");
    if (is_defold_type)
        open_loose_fields(&fields, params);
    else if (type == JOINT_FIXED)
        open_optional_fields(&fields, params);
    else
        open_fields(&fields, params);
    parameters.def.collide_connected = read_boolean_or(field(&fields, KEY_collide_connected), false);
    if (1U << type & FOR_POINT)
        read_pivots(&fields, &parameters);
    else if (1U << type & FOR_TWO_AXES)
        read_axes(&fields, &parameters);
    else if (type == JOINT_FIXED)
        read_anchor_and_axis(&fields, &parameters);
    else if (type == JOINT_DISTANCE)
        read_distance(&fields, &parameters);
    else if (type == JOINT_GEAR)
        read_gear(&fields, &parameters);
    else if (type == JOINT_PULLEY)
        read_pulley(&fields, &parameters);
    else
        read_frames(&fields, &parameters);
    if (!is_defold_type) {
        parameters.is_in_world_space = true;
        reject_unknown_fields(&fields);
    }
    return parameters;
}

static void resolve_bodies(lua_State *L, bool has_body_b, Object *objects[2]) {
    objects[0] = edit_body(L, BODY_A);
    objects[1] = has_body_b ? check_body(L, BODY_B) : nullptr;
    if (objects[1] == objects[0])
        raise_error(L, "body_a and body_b must be different bodies");
    if (objects[1])
        check_same_world(L, objects[0]->entity.world, &objects[1]->entity, "body_b");
}

static void set_world_space_frames(Parameters *parameters) {
    ConstraintDef *def = &parameters->def;
    for (int end = 0; end < 2; end++) {
        const Object *origin = def->objects[def->type == JOINT_GEAR && def->objects[1] ? end : 0];
        constraint_def_set_frame(def, end, parameters->has_anchor ? parameters->anchors[end] : origin->transform.p,
                                 parameters->axes[end]);
    }
}

static int create(lua_State *L, JointType type) {
    bool has_body_b = !lua_isnoneornil(L, BODY_B);
    check_body(L, BODY_A);
    if (!has_body_b && 1U << type & (FOR_SPRINGS | FOR_TWO_AXES))
        raise_error(L, "a %s needs a body_b (argument #2): use a static body to tie it to the world",
                    get_joint_type_name(type));
    Parameters parameters = read_parameters(L, type, has_body_b);
    int blank = push_blank_handle(L, ENTITY_CONSTRAINT);

    ConstraintDef *def = &parameters.def;
    resolve_bodies(L, has_body_b, def->objects);
    if (1U << type & FOR_TWO_AXES)
        constraint_def_set_axes(def, parameters.anchors[0], parameters.axes[0], parameters.axes[1]);
    else if (parameters.is_in_world_space)
        set_world_space_frames(&parameters);
    else if (!parameters.has_frame_b)
        def->frames[1] = transform_mul(def->objects[0]->transform, def->frames[0]);
    reserve_handles(L, BODY_A, 1);
    Error error;
    Constraint *constraint = constraint_create(def, &error);
    if (!constraint)
        raise_failure(L, &error);
    bind_handle(L, blank, BODY_A, &constraint->entity);
    return 1;
}

#define CREATOR(name, type)                                                                                            \
    static int name(lua_State *L) {                                                                                    \
        return create(L, type);                                                                                        \
    }

CREATOR(create_point_to_point, JOINT_POINT_TO_POINT)
CREATOR(create_hinge, JOINT_HINGE)
CREATOR(create_cone_twist, JOINT_CONE_TWIST)
CREATOR(create_generic_6dof, JOINT_GENERIC_6DOF)
CREATOR(create_generic_6dof_spring, JOINT_GENERIC_6DOF_SPRING)
CREATOR(create_slider, JOINT_SLIDER)
CREATOR(create_universal, JOINT_UNIVERSAL)
CREATOR(create_hinge2, JOINT_HINGE2)
CREATOR(create_fixed, JOINT_FIXED)
CREATOR(create_distance, JOINT_DISTANCE)
CREATOR(create_gear, JOINT_GEAR)
CREATOR(create_pulley, JOINT_PULLEY)

void open_constraint_creation(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"create_point_to_point", create_point_to_point},
                                         {"create_hinge", create_hinge},
                                         {"create_cone_twist", create_cone_twist},
                                         {"create_generic_6dof", create_generic_6dof},
                                         {"create_generic_6dof_spring", create_generic_6dof_spring},
                                         {"create_slider", create_slider},
                                         {"create_universal", create_universal},
                                         {"create_hinge2", create_hinge2},
                                         {"create_fixed", create_fixed},
                                         {"create_distance", create_distance},
                                         {"create_gear", create_gear},
                                         {"create_pulley", create_pulley},
                                         {nullptr, nullptr}};
    add_functions(L, NAMESPACE_CONSTRAINT, FUNCTIONS);
}
