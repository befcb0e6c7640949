/* btGjkEpaSolver2 on two convex Bullet shapes, each under an affine transform. */
#ifndef SHIM_EPA_H
#define SHIM_EPA_H

#include "shim/shape.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A point x of the shape lies at basis * x + origin. */
typedef struct EpaOperand {
    const NativeShape *shape; /* a convex shape, or nullptr for a btTriangleShape of `triangle` */
    Vec3 triangle[3];
    Mat3 basis;
    Vec3 origin;
} EpaOperand;

/* See compute_penetration_direction. It only reads the shapes, and allocates nothing. */
bool native_run_epa(const EpaOperand operands[2], double scale, double padding, Vec3 *direction);

#ifdef __cplusplus
}
#endif

#endif
