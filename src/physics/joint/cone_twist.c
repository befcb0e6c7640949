#include "physics/joint/cone_twist.h"

#include "base/math.h"

constexpr double MIN_ELLIPSE_SPAN = 0.05;
constexpr double LIMIT_TOLERANCE = 1e-3;

typedef struct SwingTwist {
    double twist, swing;
    Vec3 axis; /* of the swing: a unit vector in the YZ plane */
    SinCos swing_ratios;
} SwingTwist;

static SwingTwist decompose_rotation(Quat q) {
    double half_cosine = sqrt(q.x * q.x + q.w * q.w), half_sine = sqrt(q.y * q.y + q.z * q.z);
    Vec3 axis = half_cosine > 1e-12 ? vec3(0, q.y * q.w - q.z * q.x, q.z * q.w + q.y * q.x) : quat_vector(q);
    return (SwingTwist){half_cosine > 1e-12 ? 2 * compute_atan2(q.w < 0 ? -q.x : q.x, fabs(q.w)) : 0,
                        2 * compute_atan2(half_sine, half_cosine),
                        vec3_normalize_or(axis, vec3(0, 1, 0)),
                        {2 * half_sine * half_cosine, 1 - 2 * half_sine * half_sine}};
}

static Vec3 get_swing(const JointPose *pose) {
    return vec3(0, pose->positions[ANGULAR_Y], pose->positions[ANGULAR_Z]);
}

void cone_twist_measure(const ConstraintSettings *settings, JointPose *pose) {
    SwingTwist angles = decompose_rotation(quat_mul(quat_inverse(pose->frames[1].q), pose->frames[0].q));
    Mat3 b = mat3_from_quat(pose->frames[1].q);
    Vec3 axis = mat3_apply(b, angles.axis), tangent = vec3_cross(b.x, axis);
    double sine = angles.swing_ratios.sine, cosine = angles.swing_ratios.cosine;
    pose->positions[ANGULAR_X] = angles.twist;
    pose->positions[ANGULAR_Y] = angles.swing * angles.axis.y;
    pose->positions[ANGULAR_Z] = angles.swing * angles.axis.z;

    /* The gradient of the swing is `axis` along itself, and `azimuth` across. */
    double ratio = angles.swing < 0.02 ? 1 : angles.swing / max_double(sine, 0.01);
    Vec3 azimuth = vec3_scale(vec3_add_scaled(vec3_scale(b.x, sine), tangent, cosine), ratio);
    pose->directions[ANGULAR_X] =
        vec3_scale(vec3_add_scaled(vec3_scale(b.x, 1 + cosine), tangent, -sine), 1 / max_double(1 + cosine, 0.01));
    pose->directions[ANGULAR_Y] = vec3_add_scaled(vec3_scale(axis, angles.axis.y), azimuth, -angles.axis.z);
    pose->directions[ANGULAR_Z] = vec3_add_scaled(vec3_scale(axis, angles.axis.z), azimuth, angles.axis.y);
    if (!settings->cone_motor)
        pose->axes = cone_twist_is_elliptic(settings) ? 1U << ANGULAR_X : 7U << ANGULAR_X;
}

static Vec3 get_spans(const ConstraintSettings *settings) {
    const AxisSettings *axes = settings->axes;
    return vec3_scale(vec3(axes[ANGULAR_X].upper, axes[ANGULAR_Y].upper, axes[ANGULAR_Z].upper), settings->softness);
}

bool cone_twist_is_elliptic(const ConstraintSettings *settings) {
    Vec3 spans = get_spans(settings);
    return min_double(spans.y, spans.z) >= MIN_ELLIPSE_SPAN;
}

/* 1 for a swing on the ellipse. */
static double get_ellipse_norm(Vec3 spans, Vec3 swing) {
    return vec3_length(vec3(0, swing.y / spans.y, swing.z / spans.z));
}

double cone_twist_get_swing_gap(const ConstraintSettings *settings, const JointPose *pose, Vec3 *direction) {
    Vec3 spans = get_spans(settings), swing = get_swing(pose);
    Vec3 axis = vec3_normalize_or(swing, spans.y < spans.z ? vec3(0, 1, 0) : vec3(0, 0, 1)), normal = axis;
    double limit = spans.y;
    if (spans.y != spans.z) {
        normal = vec3_normalize_or(vec3(0, axis.y * spans.z / spans.y, axis.z * spans.y / spans.z), axis);
        limit = 1 / get_ellipse_norm(spans, axis);
    }
    *direction =
        vec3_add_scaled(vec3_scale(pose->directions[ANGULAR_Y], normal.y), pose->directions[ANGULAR_Z], normal.z);
    return limit >= PI ? HUGE_VAL : (limit - vec3_dot(swing, axis)) * vec3_dot(axis, normal);
}

static bool is_at_limit(double span, double angle) {
    return fabs(angle) > max_double(span - LIMIT_TOLERANCE, LIMIT_TOLERANCE);
}

bool cone_twist_is_past_limit(const ConstraintSettings *settings, const JointPose *pose) {
    Vec3 spans = get_spans(settings), swing = get_swing(pose), direction;
    if (cone_twist_is_elliptic(settings))
        return cone_twist_get_swing_gap(settings, pose, &direction) < LIMIT_TOLERANCE;
    return is_at_limit(spans.y, swing.y) || is_at_limit(spans.z, swing.z);
}

Vec3 cone_twist_get_target_rotation(const ConstraintSettings *settings, const JointPose *pose, Quat target) {
    Vec3 spans = get_spans(settings);
    SwingTwist angles = decompose_rotation(target);
    Vec3 swing = vec3_scale(angles.axis, angles.swing);
    swing = cone_twist_is_elliptic(settings) ? vec3_scale(swing, 1 / max_double(get_ellipse_norm(spans, swing), 1))
                                             : vec3_max(vec3_min(swing, spans), vec3_neg(spans));
    Quat clamped = quat_mul(quat_from_rotation_vector(swing),
                            quat_from_rotation_vector(vec3(clamp(angles.twist, -spans.x, spans.x), 0, 0)));
    return quat_to_rotation_vector(quat_mul(quat_mul(pose->frames[1].q, clamped), quat_inverse(pose->frames[0].q)));
}
