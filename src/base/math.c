#include "base/math.h"

#include <stdint.h>

#include "base/vec3.h"

/* Each constant is split so that the product of the high part and an integer below 2^20 is exact. */
constexpr double HALF_PI_HIGH = 0x1.921fb544p0;
constexpr double HALF_PI_LOW = 0x1.0b4611a626331p-34;
constexpr double LN2_HIGH = 0x1.62e42feep-1;
constexpr double LN2_LOW = 0x1.a39ef35793c76p-33;

/* `x` must be within the range of int32_t. */
static int32_t round_to_integer(double x) {
    return (int32_t)(x + copysign(0.5, x));
}

/* The Taylor series 1 - s / (n (n + 1)) + s^2 / (n (n + 1) (n + 2) (n + 3)) - ..., for s = `square`. With n = `first`
 * equal to 1 it is the cosine, and with 2 the sine over its argument. */
[[gnu::always_inline]] static inline double sum_alternating_series(double square, int first) {
    double sum = 1;
#pragma GCC unroll 8
    for (int n = first + 14; n >= first; n -= 2)
        sum = 1 - sum * (square * (1.0 / (n * (n + 1))));
    return sum;
}

SinCos compute_sin_cos(double angle) {
    if (!(fabs(angle) <= 1e6))
        angle = remainder(angle, 2 * PI);
    if (isnan(angle))
        return (SinCos){angle, angle};
    int32_t quadrant = round_to_integer(angle * (2 / PI));
    double reduced = angle - quadrant * HALF_PI_HIGH - quadrant * HALF_PI_LOW, square = reduced * reduced;
    double sine = reduced * sum_alternating_series(square, 2), cosine = sum_alternating_series(square, 1);
    SinCos result = quadrant & 1 ? (SinCos){cosine, -sine} : (SinCos){sine, cosine};
    return quadrant & 2 ? (SinCos){-result.sine, -result.cosine} : result;
}

/* atan(t) = atan(k / 8) + atan(u), where |u| is at most 1 / 16 and its Taylor series converges quickly. */
double compute_atan2(double y, double x) {
    static constexpr double EIGHTHS[] = {0.0,
                                         0.12435499454676144,
                                         0.24497866312686414,
                                         0.35877067027057225,
                                         0.4636476090008061,
                                         0.5585993153435624,
                                         0.6435011087932844,
                                         0.7188299996216245,
                                         0.7853981633974483};
    bool steep = fabs(y) > fabs(x);
    double tangent = steep ? fabs(x / y) : fabs(y / x);
    if (isnan(tangent))
        return 0;
    int index = (int)(8 * tangent + 0.5); // NOLINT(bugprone-incorrect-roundings): tangent is not negative
    double u = (tangent - index * 0.125) / (1 + tangent * (index * 0.125)), s = u * u, s2 = s * s;
    double series =
        (1 - s * (1.0 / 3)) + s2 * ((1.0 / 5 - s * (1.0 / 7)) + s2 * (1.0 / 9 - s * (1.0 / 11) + s2 * (1.0 / 13)));
    double angle = EIGHTHS[index] + u * series;
    angle = steep ? PI / 2 - angle : angle;
    return copysign(x < 0 ? PI - angle : angle, y);
}

double compute_exp(double x) {
    x = clamp(x, -800, 800);
    int32_t exponent = round_to_integer(x * (1 / (LN2_HIGH + LN2_LOW)));
    double reduced = x - exponent * LN2_HIGH - exponent * LN2_LOW, sum = 1;
#pragma GCC unroll 13
    for (int n = 13; n > 0; n--)
        sum = 1 + sum * (reduced * (1.0 / n));
    return exponent ? ldexp(sum, exponent) : sum;
}

/* log(m) = 2 atanh((m - 1) / (m + 1)), for the mantissa m in [sqrt(1/2), sqrt(2)). */
double compute_log(double x) {
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa * mantissa < 0.5) {
        mantissa *= 2;
        exponent--;
    }
    double u = (mantissa - 1) / (mantissa + 1), sum = 0;
#pragma GCC unroll 11
    for (int n = 21; n > 0; n -= 2)
        sum = 1.0 / n + sum * (u * u);
    return exponent * LN2_HIGH + (2 * u * sum + exponent * LN2_LOW);
}

double compute_pow(double base, double exponent) {
    return base > 0 ? compute_exp(exponent * compute_log(base)) : 0;
}
