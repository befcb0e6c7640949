/* Transcendental functions that give the same bits on every CPU and C library. They use only IEEE 754 arithmetic, and
 * are accurate to a few units in the last place. The step calls these instead of libm. */
#ifndef BASE_MATH_H
#define BASE_MATH_H

typedef struct SinCos {
    double sine, cosine;
} SinCos;

/* For |angle| above 1e6, the phase error is about |angle| * 1e-16. */
SinCos compute_sin_cos(double angle);

/* In [-pi, pi]. 0 where both arguments are 0. */
double compute_atan2(double y, double x);

double compute_exp(double x);

/* `x` must be positive and finite. */
double compute_log(double x);

/* `base` must be at least 0, and `exponent` positive. */
double compute_pow(double base, double exponent);

#endif
