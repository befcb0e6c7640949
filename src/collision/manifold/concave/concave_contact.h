/* Contact points between a concave shape and any other. */
#ifndef COLLISION_MANIFOLD_CONCAVE_CONCAVE_CONTACT_H
#define COLLISION_MANIFOLD_CONCAVE_CONCAVE_CONTACT_H

#include "collision/convex/primitives.h"
#include "collision/manifold/manifold.h"

/* The manifold in the working frame of `concave`, which is shape a. Returns the point count. */
int concave_collide(const ConcaveView *concave, const Shape *other, double margin, ConcaveCache *cache,
                    Separation points[MAX_MANIFOLD_POINTS], double *clearance);

#endif
