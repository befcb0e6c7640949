#include "physics/joint/constraint.h"

#include "base/limits.h"

constexpr double UNLIMITED_SPAN = 1e18;

/* Bullet's default limits of a universal stay this far inside a quarter turn and a half turn. */
constexpr double UNIVERSAL_CLEARANCE = 0.01;

static void set_range(AxisSettings *axis, double half_span) {
    axis->lower = -half_span;
    axis->upper = half_span;
}

static void set_six_axis_defaults(AxisSettings *axes, JointType type, double scale) {
    for (int i = 0; i < 3; i++) {
        set_range(&axes[LINEAR_X + i], 0);
        axes[ANGULAR_X + i].max_force = 6 / (scale * scale);
        axes[LINEAR_X + i].damping = axes[ANGULAR_X + i].damping = type == JOINT_HINGE2 ? 0 : 1;
    }
    if (type == JOINT_UNIVERSAL) {
        set_range(&axes[ANGULAR_X], 0);
        set_range(&axes[ANGULAR_Y], PI / 2 - UNIVERSAL_CLEARANCE);
        set_range(&axes[ANGULAR_Z], PI - UNIVERSAL_CLEARANCE);
    } else if (type == JOINT_HINGE2) {
        axes[LINEAR_Z] =
            (AxisSettings){.lower = -1, .upper = 1, .spring = true, .stiffness = 4 * PI * PI, .damping = 0.01};
        set_range(&axes[ANGULAR_Y], 0);
        set_range(&axes[ANGULAR_Z], PI / 4);
    }
}

static ConstraintSettings make_default_settings(JointType type, double scale) {
    ConstraintSettings settings = {.softness = 1,
                                   .correction = LIMIT_CORRECTION,
                                   .cone_target.w = 1,
                                   .drive.target_rotation.w = 1,
                                   .ratio = 1,
                                   .breaking_impulse = HUGE_VAL};
    AxisSettings *axes = settings.axes;
    for (int i = 0; i < JOINT_AXIS_COUNT; i++)
        set_range(&axes[i], -1);
    if (joint_has_six_axes(type)) {
        set_six_axis_defaults(axes, type, scale);
    } else if (type == JOINT_SLIDER) {
        set_range(&axes[LINEAR_X], -1 / scale);
        set_range(&axes[LINEAR_Y], 0);
        set_range(&axes[LINEAR_Z], 0);
        set_range(&axes[ANGULAR_X], 0);
    } else if (type == JOINT_FIXED) {
        for (int i = 0; i < JOINT_AXIS_COUNT; i++)
            set_range(&axes[i], 0);
    } else if (type == JOINT_CONE_TWIST) {
        settings.correction = DEFAULT_BIAS;
        for (int i = ANGULAR_X; i <= ANGULAR_Z; i++)
            set_range(&axes[i], UNLIMITED_SPAN);
    }
    return settings;
}

void constraint_def_set_frame(ConstraintDef *def, int end, Vec3 anchor, Vec3 axis) {
    bool is_z = def->type == JOINT_HINGE || def->type == JOINT_GEAR;
    Vec3 y = vec3_normalize_or(vec3_reject(vec3(0, 1, 0), axis), vec3(1, 0, 0));
    y = fabs(axis.y) < 0.999 ? y : vec3_normalize_or(vec3_cross(vec3(0, 0, 1), axis), y);
    Mat3 basis = is_z ? mat3(vec3_cross(y, axis), y, axis) : mat3(axis, y, vec3_cross(axis, y));
    Transform frame = transform(anchor, quat_from_mat3(basis));
    def->frames[end] = def->objects[end] ? transform_relative(def->objects[end]->transform, frame) : frame;
}

void constraint_def_set_axes(ConstraintDef *def, Vec3 anchor, Vec3 axis1, Vec3 axis2) {
    Vec3 second = vec3_normalize_or(vec3_reject(axis2, axis1), vec3_perpendicular(axis1));
    Mat3 basis = def->type == JOINT_UNIVERSAL ? mat3(vec3_cross(second, axis1), second, axis1)
                                              : mat3(second, vec3_cross(axis1, second), axis1);
    for (int end = 0; end < 2; end++)
        def->frames[end] = transform_relative(def->objects[end]->transform, transform(anchor, quat_from_mat3(basis)));
}

/* A default bound is the present length, within the other bound. A spring and a pulley can shorten freely. */
static void set_length_limits(Constraint *constraint, const ConstraintDef *def) {
    AxisSettings *axis = &constraint->settings.axes[LINEAR_X];
    double length = constraint_get_pose(constraint).positions[LINEAR_X];
    bool has_spring = def->spring.frequency > 0;
    if (def->type == JOINT_PULLEY) {
        *axis = (AxisSettings){.lower = -1, .upper = length};
        return;
    }
    axis->upper = def->max_length >= 0 ? min_double(def->max_length, UNLIMITED_SPAN)
                  : has_spring         ? UNLIMITED_SPAN
                                       : max_double(length, def->min_length);
    axis->lower = def->min_length >= 0 ? def->min_length : has_spring ? 0 : min_double(length, axis->upper);
    if (has_spring)
        constraint->settings.drive =
            (Drive){def->spring.frequency, def->spring.damping_ratio, HUGE_VAL, length, quat_identity()};
}

Constraint *constraint_create(const ConstraintDef *def, Error *error) {
    World *world = def->objects[0]->entity.world;
    Constraint *constraint =
        entity_reserve(world, 1) ? entity_allocate(world, ENTITY_CONSTRAINT, sizeof *constraint) : nullptr;
    if (!constraint) {
        fail_memory(error);
        return nullptr;
    }
    *constraint = (Constraint){
        .objects = {def->objects[0]->entity.id.index, def->objects[1] ? def->objects[1]->entity.id.index : 0},
        .type = def->type,
        .enabled = true,
        .blocks_contact = !def->collide_connected,
        .swapped = !def->objects[1] && (def->type == JOINT_GENERIC_6DOF || def->type == JOINT_SLIDER),
        .use_frame_a = def->use_frame_a,
        .frames = {def->frames[0], def->frames[1]},
        .settings = make_default_settings(def->type, world->settings.scale),
        .gear_rotations = {quat_identity(), quat_identity()},
    };
    constraint->settings.angular_only = def->angular_only;
    entity_register(world, &constraint->entity, ENTITY_CONSTRAINT);
    if (def->type == JOINT_GEAR || def->type == JOINT_PULLEY)
        constraint->settings.ratio = def->ratio;
    for (int end = 0; end < 2; end++)
        constraint->settings.ground_anchors[end] = def->ground_anchors[end];
    if (joint_has_length(def->type))
        set_length_limits(constraint, def);
    constraint_link(constraint);
    return constraint;
}

void constraint_set_frame(Constraint *constraint, int end, Transform frame) {
    constraint->frames[end] = frame;
    constraint_wake(constraint);
}

void constraint_set_drive(Constraint *constraint, const Drive *drive) {
    constraint->settings.drive = *drive;
    constraint_wake(constraint);
}

/* A freed axis reads back as the wrapped pair, as in Defold, unless that pair would be a range. */
static void wrap_range(AxisSettings *axis) {
    double span = axis->upper - axis->lower;
    if (span < 0 || span > 2 * PI + 1e-6) {
        axis->lower = wrap_angle(axis->lower);
        axis->upper = wrap_angle(axis->upper);
        if (axis_is_limited(axis))
            set_range(axis, -1);
    } else if (fabs(axis->lower + span / 2) > PI) {
        axis->lower = wrap_angle(axis->lower + span / 2) - span / 2;
        axis->upper = axis->lower + span;
    }
}

void constraint_set_limit(Constraint *constraint, int axis, double lower, double upper) {
    AxisSettings *settings = &constraint->settings.axes[axis];
    settings->lower = lower;
    settings->upper = upper;
    if (axis >= ANGULAR_X)
        wrap_range(settings);
    constraint_wake(constraint);
}

double constraint_get_applied_impulse(const Constraint *constraint) {
    if (!constraint_is_active(constraint))
        return 0;
    double scale = constraint->entity.world->settings.scale;
    return max_double(vec3_length(constraint->linear_impulse), vec3_length(constraint->angular_impulse) * scale);
}

static Vec3 convert_impulse(const Constraint *constraint, Vec3 impulse) {
    double factor = (constraint->swapped ? -1 : 1) / constraint->entity.world->settings.time_step;
    return constraint_is_active(constraint) ? vec3_scale(impulse, factor) : vec3_zero();
}

Vec3 constraint_get_force(const Constraint *constraint) {
    return convert_impulse(constraint, constraint->linear_impulse);
}

Vec3 constraint_get_torque(const Constraint *constraint) {
    return convert_impulse(constraint, constraint->angular_impulse);
}

void hinge_set_axis(Constraint *hinge, Vec3 axis) {
    Vec3 x = vec3_perpendicular(axis);
    hinge->frames[0].q = quat_from_mat3(mat3(x, vec3_cross(axis, x), axis));
    constraint_reset_warm_start(hinge);
    constraint_set_frame(hinge, 1, constraint_get_world_frame(hinge, 0));
}

void hinge_set_motor_target(Constraint *hinge, double angle, double time) {
    AxisSettings *axis = &hinge->settings.axes[ANGULAR_Z];
    double current = constraint_get_pose(hinge).positions[ANGULAR_Z];
    double rotation = wrap_angle(angle - current);
    if (axis_is_limited(axis)) {
        double target = angle >= axis->lower && angle <= axis->upper ? angle : unwrap_angle(axis, angle);
        rotation = clamp(target, axis->lower, axis->upper) - unwrap_angle(axis, current);
    }
    axis->target_velocity = clamp(rotation / time, -MAX_SPEED, MAX_SPEED);
    constraint_wake(hinge);
}

Vec3 constraint_get_world_axis(const Constraint *constraint, int end) {
    Mat3 basis = mat3_from_quat(constraint_get_world_frame(constraint, end).q);
    return end == 0 ? basis.z : constraint->type == JOINT_UNIVERSAL ? basis.y : basis.x;
}
