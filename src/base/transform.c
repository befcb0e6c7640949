#include "base/transform.h"

#include "base/math.h"

Quat quat_from_rotation_vector(Vec3 rotation) {
    double squared = vec3_length_squared(rotation), sine_ratio, cosine;
    if (squared < 0.01) {
        /* Taylor series of sin(a / 2) / a and cos(a / 2), exact to rounding in this range. */
        double h = squared / 4;
        sine_ratio = 0.5 * (1 - h * (1.0 / 6 - h * (1.0 / 120 - h * (1.0 / 5040 - h * (1.0 / 362880)))));
        cosine = 1 - h * (1.0 / 2 - h * (1.0 / 24 - h * (1.0 / 720 - h * (1.0 / 40320))));
    } else {
        double angle = sqrt(squared);
        SinCos half = compute_sin_cos(angle / 2);
        sine_ratio = half.sine / angle;
        cosine = half.cosine;
    }
    return quat(rotation.x * sine_ratio, rotation.y * sine_ratio, rotation.z * sine_ratio, cosine);
}

Vec3 quat_to_rotation_vector(Quat q) {
    double sine = vec3_length(quat_vector(q));
    if (sine == 0)
        return vec3_zero();
    return vec3_scale(quat_vector(q), copysign(2 * compute_atan2(sine, fabs(q.w)) / sine, q.w));
}

Quat quat_from_mat3(Mat3 m) {
    double trace = m.x.x + m.y.y + m.z.z;
    if (trace > 0)
        return quat_normalize(quat(m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x, 1 + trace));
    if (m.x.x >= m.y.y && m.x.x >= m.z.z)
        return quat_normalize(quat(1 + 2 * m.x.x - trace, m.x.y + m.y.x, m.z.x + m.x.z, m.y.z - m.z.y));
    if (m.y.y >= m.z.z)
        return quat_normalize(quat(m.x.y + m.y.x, 1 + 2 * m.y.y - trace, m.y.z + m.z.y, m.z.x - m.x.z));
    return quat_normalize(quat(m.z.x + m.x.z, m.y.z + m.z.y, 1 + 2 * m.z.z - trace, m.x.y - m.y.x));
}

/* Jacobi's method. Element k of `off` joins the two axes other than k, and a rotation about k zeroes it. */
Vec3 mat3_principal_axes(Mat3 tensor, Quat *axes) {
    double diagonal[3] = {tensor.x.x, tensor.y.y, tensor.z.z}, off[3] = {tensor.y.z, tensor.z.x, tensor.x.y};
    double negligible = 1e-13 * (fabs(diagonal[0]) + fabs(diagonal[1]) + fabs(diagonal[2]));
    Quat q = quat_identity();
    for (int round = 0; round < 32; round++) {
        int k = fabs(off[0]) > fabs(off[1]) ? 0 : 1;
        k = fabs(off[k]) > fabs(off[2]) ? k : 2;
        if (!(fabs(off[k]) > negligible))
            break;
        int i = (k + 1) % 3, j = (k + 2) % 3;
        double ratio = (diagonal[i] - diagonal[j]) / (2 * off[k]);
        double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
        double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine, off_i = off[i];
        diagonal[i] += tangent * off[k];
        diagonal[j] -= tangent * off[k];
        off[i] = cosine * off_i - sine * off[j];
        off[j] = cosine * off[j] + sine * off_i;
        off[k] = 0;
        q = quat_mul(q, quat(k == 0 ? sine : 0, k == 1 ? sine : 0, k == 2 ? sine : 0, 1 + cosine));
    }
    *axes = quat_normalize(q);
    return vec3(diagonal[0], diagonal[1], diagonal[2]);
}
