/* Finds the pairs of slots that the motion of a sweep may bring together. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_SWEEP_CANDIDATES_H
#define PHYSICS_SOLVER_CONTINUOUS_SWEEP_CANDIDATES_H

#include "physics/solver/continuous/swept_body.h"

typedef enum CandidateType : uint8_t { CANDIDATES_SOLID, CANDIDATES_SENSOR } CandidateType;

/* Fills the worker's `items` with the entity indices of an own slot and another, sorted by their serials. They cover
 * `fraction` of the remaining motion. */
void find_sweep_candidates(const BodySweep *sweep, CandidateType type, double fraction);

/* How far `other` moves from the sweep's time on: at its centre if it is dynamic, and else at the swept body. */
Vec3 sweep_get_drift(const BodySweep *sweep, const Object *other);

/* The remaining motion of the swept body, less `drift`. */
Sweep sweep_get_relative_motion(const BodySweep *sweep, Vec3 drift);

/* Whether shape_sweep accepts `shape` as the moving one. */
static inline bool shape_can_be_swept(const Shape *shape) {
    return get_kind_traits(shape_get_kind(shape))->convex || shape->geometry->part_count > 0;
}

#endif
