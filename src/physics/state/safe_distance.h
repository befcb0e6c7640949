/* How far a body can move in a substep without continuous collision detection. */
#ifndef PHYSICS_STATE_SAFE_DISTANCE_H
#define PHYSICS_STATE_SAFE_DISTANCE_H

#include "physics/state/world.h"

/* A penetration of up to this fraction of a shape's inner radius is resolved towards the side that it came from. */
constexpr double SAFE_FRACTION = 0.5;

/* A thin body relies on speculative contacts instead. */
static inline double object_get_safe_distance(const Object *object) {
    double distance = max_double(SAFE_FRACTION * object->inner_radius,
                                 min_double(object->entity.world->contact_margin, object->bounding_radius) / 2);
    return object->tuning.ccd_motion_threshold > 0 ? min_double(distance, object->tuning.ccd_motion_threshold)
                                                   : distance;
}

/* Whether a point of the object moves by more than its safe distance. */
static inline bool is_fast_motion(const Object *object, Vec3 translation, Vec3 rotation) {
    double distance = object_get_safe_distance(object), radius = object->rotational_radius;
    double linear = vec3_length_squared(translation), angular = vec3_length_squared(rotation) * radius * radius;
    return 2 * (linear + angular) > distance * distance && sqrt(linear) + sqrt(angular) > distance;
}

#endif
