/* Bullet's expanding polytope algorithm (EPA), on the Bullet shapes of two cores. It is implemented in
 * shim/penetration.c, so that this layer includes no Bullet header. */
#ifndef COLLISION_DISTANCE_PENETRATION_H
#define COLLISION_DISTANCE_PENETRATION_H

#include "collision/convex/convex.h"

/* Writes the approximate direction from `a` to `b` in which their cores overlap least. `scale` must bring their
 * Minkowski difference to about unit size, and `padding` is then added to it on each axis. False if the padded
 * difference does not contain the origin. Neither core may be planar or a plane. Thread-safe. */
bool compute_penetration_direction(const Convex *a, const Convex *b, double scale, double padding, Vec3 *direction);

#endif
