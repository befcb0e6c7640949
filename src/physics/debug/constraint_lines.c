/* The `constraints` layer: the frames and limits of each active constraint. */
#include "base/limits.h"
#include "physics/debug/line_builder.h"
#include "physics/joint/constraint.h"

/* In meters. */
constexpr double FRAME_AXIS_LENGTHS[] = {0.25, 0.15};
constexpr double LIMIT_RADIUS = 0.4;
constexpr double LIMIT_MARKER_HALF_SIZE = 0.08;

/* The length of the line that shows the current angle, relative to LIMIT_RADIUS. */
constexpr double INDICATOR_RATIO = 1.25;

/* The origin and the unit axes of a constraint frame, in world coordinates. */
typedef struct Frame {
    Vec3 origin;
    Vec3 axes[3];
} Frame;

static Frame get_frame(const Constraint *constraint, int end) {
    Transform frame = constraint_get_world_frame(constraint, end);
    return (Frame){frame.p,
                   {quat_rotate(frame.q, vec3(1, 0, 0)), quat_rotate(frame.q, vec3(0, 1, 0)),
                    quat_rotate(frame.q, vec3(0, 0, 1))}};
}

/* False for a locked axis and for a free one. */
static bool has_range(const AxisSettings *axis) {
    return axis->lower < axis->upper;
}

/* A segment along `direction` between the limits, each multiplied by `sign`. */
static void add_linear_limit(LineBuilder *builder, const AxisSettings *axis, double sign, Vec3 origin, Vec3 direction) {
    if (!has_range(axis))
        return;
    Vec3 lower = vec3_add_scaled(origin, direction, sign * axis->lower);
    Vec3 upper = vec3_add_scaled(origin, direction, sign * axis->upper);
    set_line_color(builder, DEBUG_COLOR_limit);
    add_line(builder, lower, upper);
    add_cross(builder, lower, direction, LIMIT_MARKER_HALF_SIZE * builder->meter);
    add_cross(builder, upper, direction, LIMIT_MARKER_HALF_SIZE * builder->meter);
}

static void add_indicator(LineBuilder *builder, Vec3 origin, Vec3 direction) {
    set_line_color(builder, DEBUG_COLOR_constraint);
    add_line(builder, origin, vec3_add_scaled(origin, direction, INDICATOR_RATIO * LIMIT_RADIUS * builder->meter));
}

/* A circular sector between the limits, measured about `normal` from the direction `zero`, and an indicator along
 * `current`. The three are unit vectors. */
static void add_angular_limit(LineBuilder *builder, const AxisSettings *axis, Vec3 origin, Vec3 normal, Vec3 zero,
                              Vec3 current) {
    if (!has_range(axis) || axis->upper - axis->lower > 2 * PI)
        return;
    Vec3 u = vec3_scale(zero, LIMIT_RADIUS * builder->meter);
    Ellipse circle = {origin, u, vec3_cross(normal, u)};
    set_line_color(builder, DEBUG_COLOR_limit);
    add_line(builder, origin, get_ellipse_point(circle, axis->lower));
    add_arc(builder, circle, axis->lower, axis->upper);
    add_line(builder, origin, get_ellipse_point(circle, axis->upper));
    add_indicator(builder, origin, current);
}

/* The limits of a joint whose rotation is measured in Euler angles: `moving` is `reference` rotated about its Z axis,
 * then about the line of nodes, then about its own X axis. A sign is that of the joint's coordinates when `moving` is
 * displaced positively. */
static void add_axis_limits(LineBuilder *builder, const AxisSettings *axes, Frame reference, Frame moving,
                            double linear_sign, double angular_sign) {
    for (int i = 0; i < 3; i++)
        add_linear_limit(builder, &axes[LINEAR_X + i], linear_sign, reference.origin, reference.axes[i]);
    Vec3 x = moving.axes[0], z = reference.axes[2], origin = moving.origin;
    Vec3 nodes = vec3_normalize_or(vec3_cross(z, x), reference.axes[1]), heading = vec3_cross(nodes, z);
    add_angular_limit(builder, &axes[ANGULAR_X], origin, vec3_scale(x, angular_sign), nodes, moving.axes[1]);
    add_angular_limit(builder, &axes[ANGULAR_Y], origin, vec3_scale(nodes, angular_sign), heading, x);
    add_angular_limit(builder, &axes[ANGULAR_Z], origin, vec3_scale(z, angular_sign), reference.axes[0], heading);
}

/* The X axis of `frame` after the swing at `angle` on the ellipse of rotation vectors `swings`, times `radius`. */
static Vec3 get_cone_point(Frame frame, Ellipse swings, double angle, double radius) {
    Vec3 direction = quat_rotate(quat_from_rotation_vector(get_ellipse_point(swings, angle)), frame.axes[0]);
    return vec3_add_scaled(frame.origin, direction, radius);
}

/* The swing cone, fixed in frame B, that contains the X axis of frame A, and the twist sector about that axis. */
static void add_cone_twist_limits(LineBuilder *builder, const ConstraintSettings *settings, Frame a, Frame b) {
    double y_span = min_double(settings->axes[ANGULAR_Y].upper * settings->softness, PI);
    double z_span = min_double(settings->axes[ANGULAR_Z].upper * settings->softness, PI);
    if (y_span < PI || z_span < PI) {
        Ellipse swings = {vec3_zero(), vec3_scale(b.axes[1], y_span), vec3_scale(b.axes[2], z_span)};
        double radius = LIMIT_RADIUS * builder->meter, sector_angle = 2 * PI / DEBUG_SECTOR_COUNT;
        set_line_color(builder, DEBUG_COLOR_limit);
        for (int i = 0; i < DEBUG_SECTOR_COUNT; i++) {
            Vec3 point = get_cone_point(b, swings, i * sector_angle, radius);
            add_line(builder, point, get_cone_point(b, swings, (i + 1) * sector_angle, radius));
            if (i % (DEBUG_SECTOR_COUNT / 4) == 0)
                add_line(builder, b.origin, point);
        }
        add_indicator(builder, b.origin, a.axes[0]);
    }
    /* The swing takes B's Y axis to its reflection in the plane whose normal bisects the two X axes. */
    Vec3 bisector = vec3_normalize_or(vec3_add(a.axes[0], b.axes[0]), b.axes[2]);
    Vec3 zero_twist = vec3_add_scaled(b.axes[1], bisector, -2 * vec3_dot(b.axes[1], bisector));
    double twist_span = settings->axes[ANGULAR_X].upper * settings->softness;
    AxisSettings twist = {.lower = -twist_span, .upper = twist_span};
    add_angular_limit(builder, &twist, a.origin, a.axes[0], zero_twist, a.axes[1]);
}

/* The signs are those of docs/constraints.md. Without a body B, the world's frame is the reference. */
static void add_limits(LineBuilder *builder, const Constraint *constraint) {
    const AxisSettings *axes = constraint->settings.axes;
    const Object *body_b = constraint_get_object(constraint, 1);
    Frame a = get_frame(constraint, 0), b = get_frame(constraint, 1);
    switch (constraint->type) {
    case JOINT_HINGE:
        if (body_b && body_b->type == OBJECT_DYNAMIC)
            add_axis_limits(builder, axes, a, b, 1, constraint->use_frame_a ? 1 : -1);
        else
            add_axis_limits(builder, axes, b, a, 1, constraint->use_frame_a ? -1 : 1);
        break;
    case JOINT_CONE_TWIST:
        add_cone_twist_limits(builder, &constraint->settings, a, b);
        break;
    case JOINT_SLIDER:
        if (body_b)
            add_axis_limits(builder, axes, a, b, constraint->use_frame_a ? 1 : -1, 1);
        else
            add_axis_limits(builder, axes, b, a, constraint->use_frame_a ? -1 : 1, 1);
        break;
    case JOINT_GENERIC_6DOF:
    case JOINT_GENERIC_6DOF_SPRING:
    case JOINT_UNIVERSAL:
    case JOINT_HINGE2:
        add_axis_limits(builder, axes, body_b ? a : b, body_b ? b : a, 1, -1);
        break;
    case JOINT_DISTANCE:
        if (axes[LINEAR_X].upper < MAX_COORDINATE)
            add_linear_limit(builder, &axes[LINEAR_X], 1, b.origin,
                             constraint_get_pose(constraint).directions[LINEAR_X]);
        break;
    default:
        break;
    }
}

static void add_constraint(LineBuilder *builder, const Constraint *constraint) {
    Transform frames[] = {constraint_get_world_frame(constraint, 0), constraint_get_world_frame(constraint, 1)};
    set_line_color(builder, DEBUG_COLOR_constraint);
    if (constraint->type == JOINT_PULLEY) {
        const Vec3 *ground = constraint->settings.ground_anchors;
        add_line(builder, frames[0].p, ground[0]);
        add_line(builder, ground[0], ground[1]);
        add_line(builder, ground[1], frames[1].p);
    } else {
        add_line(builder, frames[0].p, frames[1].p);
    }
    for (int end = 0; end < 2; end++) {
        const Object *body = constraint_get_object(constraint, end);
        if (body && body->type == OBJECT_DYNAMIC)
            add_line(builder, body->center, frames[end].p);
    }
    add_limits(builder, constraint);
    for (int end = 0; end < 2; end++)
        add_frame_axes(builder, frames[end], FRAME_AXIS_LENGTHS[end] * builder->meter);
}

void add_constraint_lines(LineBuilder *builder, const World *world) {
    for (uint32_t index = 1; index < world->entities.records.count; index++) {
        const Entity *entity = world_get_entity(world, index);
        if (entity && entity_get_kind(entity) == ENTITY_CONSTRAINT && constraint_is_active((const Constraint *)entity))
            add_constraint(builder, (const Constraint *)entity);
    }
}
