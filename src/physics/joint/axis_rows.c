/* The rows of a constraint's free axes: limits, motors, springs and drives. */
#include "base/limits.h"
#include "physics/joint/cone_twist.h"
#include "physics/joint/coupling.h"
#include "physics/joint/row_algebra.h"

/* A motor is driving while its axis moves at more than this fraction of the target velocity. */
constexpr double DRIVING_FRACTION = 0.1;

/* In radians: an angular limit this near has a row even if nothing moves towards it. A linear limit always has one. */
constexpr double LIMIT_MARGIN = 0.2;

/* In radians or metres a second: a slower approach to a limit does not bounce. */
constexpr double BOUNCE_THRESHOLD = 0.2;

/* What the rows of one free axis have in common. */
typedef struct FreeAxis {
    int index;
    JointRow row; /* its speeds are those at which the axis itself stands still */
    double bound;
    AxisState last_state;
    AxisState *state;
} FreeAxis;

/* What a limit allows on one side of an axis. Speeds are towards the limit. */
typedef struct Limit {
    double max_speed; /* HUGE_VAL where it needs no row */
    double max_push_speed;
} Limit;

uint32_t constraint_get_row_capacity(const Constraint *constraint) {
    switch (constraint->type) {
    case JOINT_POINT_TO_POINT:
    case JOINT_DISTANCE:
        return 3;
    case JOINT_HINGE:
        return 5 + 4;
    case JOINT_CONE_TWIST:
        return 3 + 3 * 3;
    case JOINT_SLIDER:
        return 4 + 2 * 3 + 1;
    case JOINT_FIXED:
        return 6;
    case JOINT_GEAR:
    case JOINT_PULLEY:
        return 1;
    default:
        return MAX_JOINT_ROWS;
    }
}

static void begin_axis(JointRows *joint, int index, double position, FreeAxis *axis) {
    axis->index = index;
    axis->state = &joint->constraint->axis_states[index];
    axis->last_state = *axis->state;
    *axis->state = (AxisState){.position = position};
}

/* False where the equality rows and the motion factors leave the bodies no way to move along `jacobian`. */
static bool set_axis_jacobian(JointRows *joint, const Jacobian *jacobian, FreeAxis *axis) {
    JointRow *row = &axis->row;
    row->jacobian = *jacobian;
    row->target_speed = row->push_speed = row->compliance = 0;
    row->axis = (uint8_t)axis->index;
    axis->bound = get_breaking_bound(joint, jacobian);
    double initial = joint->constraint->type == JOINT_PULLEY ? compute_pulley_inverse_mass(joint, row)
                                                             : compute_inverse_effective_mass(joint, row);
    double inverse_mass = initial;
    for (uint32_t i = 0; i < joint->equality_count && initial > 0; i++)
        inverse_mass -= orthogonalize_row(joint, row, axis->bound, &joint->rows[i]);
    if (inverse_mass <= initial * MIN_INDEPENDENT_FRACTION)
        return false;
    row->mass = 1 / inverse_mass;
    return true;
}

static JointRow *add_axis_row(JointRows *joint, const FreeAxis *axis, AxisRow kind, double speed, double lower,
                              double upper) {
    JointRow *row = &joint->rows[joint->count++];
    *row = axis->row;
    row->kind = kind;
    row->target_speed += speed;
    row->lower = lower;
    row->upper = upper;
    row->impulse = clamp(joint->constraint->warm_start_fraction * axis->last_state.impulses[kind], lower, upper);
    return row;
}

/* The force is that of the present stretch, which conserves energy. A spring that is too stiff for the time step takes
 * more and more of it from the stretch at the end of the substep, which is stable. */
static void add_spring_row(JointRows *joint, const FreeAxis *axis, SpringDamper spring, double stretch, double bound) {
    double dt = joint->dt, mass = axis->row.mass;
    double compliance = 1 / (spring.damping * dt + max_double(spring.stiffness * dt * dt - mass, mass * 1e-7));
    JointRow *row = add_axis_row(joint, axis, ROW_SPRING, -spring.stiffness * stretch * dt * compliance, -bound, bound);
    row->compliance = compliance;
    row->mass = 1 / (1 / mass + compliance);
}

/* A generic spring's `damping` is one minus the damping ratio. */
static void add_spring(JointRows *joint, const FreeAxis *axis, const AxisSettings *settings, double stretch) {
    double damping = joint->constraint->type == JOINT_HINGE2
                         ? settings->damping
                         : 2 * (1 - settings->damping) * sqrt(settings->stiffness * axis->row.mass);
    add_spring_row(joint, axis, (SpringDamper){settings->stiffness, damping}, stretch, MAX_FORCE);
}

static double get_max_drive_impulse(const JointRows *joint) {
    return min_double(joint->constraint->settings.drive.max_force * joint->dt, MAX_FORCE);
}

/* One row about each unlocked axis of frame A. The rows share the torque limit in proportion to their predicted
 * impulses, so that it bounds the magnitude of the torque. */
static void add_cone_drive(JointRows *joint) {
    const Constraint *constraint = joint->constraint;
    const Drive *drive = &constraint->settings.drive;
    Quat frame_b = constraint->frames[1].q;
    Vec3 rotation =
        cone_twist_get_target_rotation(&constraint->settings, &joint->pose,
                                       quat_mul(quat_mul(quat_inverse(frame_b), drive->target_rotation), frame_b));
    const Object *b = constraint_get_object(constraint, 1);
    Vec3 velocity =
        vec3_sub(constraint_get_object(constraint, 0)->angular_velocity, b ? b->angular_velocity : vec3_zero());
    FreeAxis axes[3];
    SpringDamper springs[3];
    double stretches[3], squared_impulses[3], total = 0;
    int count = 0;
    for (int i = 0; i < 3; i++) {
        Vec3 direction = quat_rotate(joint->pose.frames[0].q, vec3(i == 0, i == 1, i == 2));
        Jacobian jacobian = make_angular_jacobian(direction);
        axes[count].index = ANGULAR_X + i;
        axes[count].last_state = constraint->axis_states[ANGULAR_X + i];
        if (joint_locks_axis(joint, ANGULAR_X + i) || !set_axis_jacobian(joint, &jacobian, &axes[count]))
            continue;
        springs[count] = make_spring_damper(drive->frequency, drive->damping_ratio, axes[count].row.mass, joint->dt);
        stretches[count] = -vec3_dot(rotation, direction);
        double impulse = joint->dt * (springs[count].stiffness * stretches[count] +
                                      springs[count].damping * vec3_dot(velocity, direction));
        total += squared_impulses[count++] = impulse * impulse;
    }
    double bound = get_max_drive_impulse(joint), budget = bound * bound;
    for (int i = 0; i < count; i++)
        add_spring_row(joint, &axes[i], springs[i], stretches[i],
                       sqrt(total > budget ? squared_impulses[i] / total * budget
                                           : squared_impulses[i] + (budget - total) / count));
}

/* The substep ends on a limit that is `gap` away, never beyond it. Position correction resolves a violation. */
static Limit make_limit(const JointRows *joint, double gap, double approach, double margin) {
    double dt = joint->dt;
    if (gap < 0)
        return (Limit){0, gap * joint->constraint->settings.correction / dt};
    if (gap >= margin + 2 * max_double(approach, 0) * dt)
        return (Limit){HUGE_VAL, HUGE_VAL};
    return (Limit){gap / dt, max_double(gap / dt - max_double(approach, 0), 0)};
}

/* A bounce takes two substeps: one lands on the limit, and the next leaves it. Only motion that has really taken place
 * counts, so a body that rests on a limit stays there. */
static void apply_bounce(const JointRows *joint, const FreeAxis *axis, double bounce, double speed, double unit,
                         Limit *lower, Limit *upper) {
    const AxisState *last = &axis->last_state;
    if (last->rebound_speed > 0 && last->impulses[ROW_LOWER_LIMIT] > 0)
        lower->max_speed = max_double(min_double(lower->max_speed, -last->rebound_speed), -upper->max_speed);
    else if (last->rebound_speed < 0 && last->impulses[ROW_UPPER_LIMIT] < 0)
        upper->max_speed = max_double(min_double(upper->max_speed, last->rebound_speed), -lower->max_speed);
    double last_speed = joint->constraint->has_history ? (axis->state->position - last->position) / joint->dt : speed;
    double approach = speed > 0 ? min_double(speed, last_speed) : min_double(-speed, -last_speed);
    if ((-speed > lower->max_speed || speed > upper->max_speed) && approach > BOUNCE_THRESHOLD * unit)
        axis->state->rebound_speed = -copysign(approach * bounce, speed);
}

static void add_limits(JointRows *joint, const FreeAxis *axis, Limit lower, Limit upper) {
    double bound = axis->bound + fabs(axis->last_state.impulses[ROW_SPRING]);
    if (lower.max_speed < HUGE_VAL)
        add_axis_row(joint, axis, ROW_LOWER_LIMIT, -lower.max_speed, 0, bound)->push_speed -= lower.max_push_speed;
    if (upper.max_speed < HUGE_VAL)
        add_axis_row(joint, axis, ROW_UPPER_LIMIT, upper.max_speed, -bound, 0)->push_speed += upper.max_push_speed;
}

/* Bullet's motors on these axes run against the position that they move. */
static bool is_motor_reversed(JointType type, int axis) {
    return type == JOINT_SLIDER ? axis == ANGULAR_X : axis < ANGULAR_X;
}

static void add_motor(JointRows *joint, const FreeAxis *axis, const AxisSettings *settings, Limit lower, Limit upper) {
    JointType type = joint->constraint->type;
    double speed =
        clamp(settings->target_velocity, -MAX_SPEED, MAX_SPEED) * (is_motor_reversed(type, axis->index) ? -1 : 1);
    double bound = min_double(type == JOINT_HINGE ? settings->max_force : settings->max_force * joint->dt, axis->bound);
    if (speed != 0 && (axis->state->position - axis->last_state.position) / speed > DRIVING_FRACTION * joint->dt)
        joint->is_driving = true;
    add_axis_row(joint, axis, ROW_MOTOR, clamp(speed, -lower.max_speed, upper.max_speed), -bound, bound);
}

static void add_axis(JointRows *joint, int index) {
    const Constraint *constraint = joint->constraint;
    const AxisSettings *settings = &constraint->settings.axes[index];
    bool is_angular = index >= ANGULAR_X;
    double minimum = settings->lower * constraint->settings.softness,
           maximum = settings->upper * constraint->settings.softness;
    bool is_limited = minimum < maximum && !(is_angular && maximum - minimum > 2 * PI - 1e-6);
    double position = joint->pose.positions[index],
           unit = is_angular ? 1 : 1 / constraint->entity.world->settings.scale;
    if (is_angular && is_limited)
        position = unwrap_angle(settings, position);

    FreeAxis axis;
    begin_axis(joint, index, position, &axis);
    Jacobian jacobian =
        constraint->type == JOINT_PULLEY ? make_pulley_jacobian(joint) : make_axis_jacobian(joint, index);
    Limit lower = {HUGE_VAL, HUGE_VAL}, upper = lower;
    if (is_limited) {
        double speed = joint_get_speed(joint, &jacobian),
               motor_speed = settings->motor ? fabs(settings->target_velocity) : 0;
        double margin = is_angular ? LIMIT_MARGIN : HUGE_VAL;
        if (minimum > 0 || !joint_has_length(constraint->type))
            lower = make_limit(joint, position - minimum, motor_speed - speed, margin);
        upper = make_limit(joint, maximum - position, motor_speed + speed, margin);
        if (settings->bounce > 0)
            apply_bounce(joint, &axis, settings->bounce, speed, unit, &lower, &upper);
    }
    const Drive *drive = &constraint->settings.drive;
    bool is_driven = drive->frequency > 0 && index == (constraint->type == JOINT_HINGE ? ANGULAR_Z : LINEAR_X);
    bool needs_rows =
        is_driven || settings->spring || settings->motor || lower.max_speed < HUGE_VAL || upper.max_speed < HUGE_VAL;
    if (!needs_rows || !set_axis_jacobian(joint, &jacobian, &axis))
        return;
    if (is_driven || settings->spring) {
        double stretch = position - (is_driven ? drive->target : settings->equilibrium);
        stretch = is_angular && !is_limited ? wrap_angle(stretch) : stretch;
        if (is_driven)
            add_spring_row(joint, &axis,
                           make_spring_damper(drive->frequency, drive->damping_ratio, axis.row.mass, joint->dt),
                           stretch, get_max_drive_impulse(joint));
        else
            add_spring(joint, &axis, settings, stretch);
    }
    if (settings->motor)
        add_motor(joint, &axis, settings, lower, upper);
    add_limits(joint, &axis, lower, upper);
}

static void add_swing_limit(JointRows *joint) {
    Vec3 direction;
    double gap = cone_twist_get_swing_gap(&joint->constraint->settings, &joint->pose, &direction);
    FreeAxis axis;
    begin_axis(joint, ANGULAR_Y, 0, &axis);
    Jacobian jacobian = make_angular_jacobian(direction);
    Limit limit = make_limit(joint, gap, joint_get_speed(joint, &jacobian), LIMIT_MARGIN);
    if (limit.max_speed < HUGE_VAL && set_axis_jacobian(joint, &jacobian, &axis))
        add_limits(joint, &axis, (Limit){HUGE_VAL, HUGE_VAL}, limit);
}

/* The rows differ from those of the last substep, so its total impulse is projected onto them. */
static void warm_start_equality_rows(JointRows *joint) {
    Jacobian last = make_linear_jacobian(joint, joint->constraint->linear_impulse);
    last.angular[0] = vec3_add(last.angular[0], joint->constraint->angular_impulse);
    last.angular[1] = vec3_sub(last.angular[1], joint->constraint->angular_impulse);
    if (joint->constraint->type == JOINT_GEAR) {
        Jacobian gear = make_gear_jacobian(joint);
        last.angular[1] = vec3_scale(gear.angular[1], vec3_dot(last.angular[0], gear.angular[0]));
    }
    for (uint32_t i = 0; i < joint->equality_count; i++) {
        JointRow *row = &joint->rows[i];
        row->impulse = clamp(joint->constraint->warm_start_fraction * get_coupling(joint, &last, row) * row->mass,
                             row->lower, row->upper);
    }
}

void build_joint_rows(JointRows *joint) {
    Constraint *constraint = joint->constraint;
    joint->is_driving = false;
    if (constraint->type == JOINT_GEAR)
        gear_update_phase_error(constraint, joint->dt);
    build_equality_rows(joint);
    if (constraint->type == JOINT_CONE_TWIST && constraint->settings.drive.frequency > 0 &&
        !constraint->settings.cone_motor)
        add_cone_drive(joint);
    for (int axis = 0; axis < JOINT_AXIS_COUNT; axis++)
        if (joint->pose.axes >> axis & 1 && !joint_locks_axis(joint, axis))
            add_axis(joint, axis);
    if (constraint->type == JOINT_CONE_TWIST && !constraint->settings.cone_motor &&
        cone_twist_is_elliptic(&constraint->settings))
        add_swing_limit(joint);
    warm_start_equality_rows(joint);
    constraint->has_history = true;
}
