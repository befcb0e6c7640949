/* Velocities, forces and impulses. Each setter wakes a dynamic object, and a velocity wakes a kinematic one too. Forces
 * and impulses are multiplied by the motion factors, and results are clamped to the limits of base/limits.h. An offset
 * is from the centre of mass, in world axes. */
#ifndef PHYSICS_BODY_MOTION_H
#define PHYSICS_BODY_MOTION_H

#include "physics/state/object.h"

void object_set_linear_velocity(Object *object, Vec3 velocity);
void object_set_angular_velocity(Object *object, Vec3 velocity);
void object_set_linear_factor(Object *object, Vec3 factor);
void object_set_angular_factor(Object *object, Vec3 factor);
void object_set_gravity(Object *object, Vec3 gravity);

/* Adjusts linear_velocity after the centre of mass has moved within the object from `old_center`, so that each point
 * keeps its velocity. */
void object_follow_center(Object *object, Vec3 old_center);

void object_apply_force(Object *object, Vec3 force, Vec3 offset);
void object_apply_torque(Object *object, Vec3 torque);
void object_clear_forces(Object *object);
void object_apply_impulse(Object *object, Vec3 impulse, Vec3 offset);
void object_apply_torque_impulse(Object *object, Vec3 impulse);

/* The transform between those before and after the last substep, at the fraction remainder / time_step. */
Transform object_get_interpolated_transform(const Object *object);

/* The speed along the unit vector `direction` that a unit impulse along it, at `offset`, gives that point. */
double object_compute_inverse_effective_mass(const Object *object, Vec3 direction, Vec3 offset);

/* The unit vector against the object's gravity, or where that is zero against the world's, or else +Y. */
Vec3 object_get_up_direction(const Object *object);

/* Projects `velocity` in a planar world, and clamps it to MAX_SPEED. */
Vec3 clamp_linear_velocity(const World *world, Vec3 velocity);
Vec3 clamp_angular_velocity(const World *world, Vec3 velocity);

#endif
