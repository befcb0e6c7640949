/* Writes a .bullet file with btDefaultSerializer. */
#ifndef SHIM_SERIALIZER_H
#define SHIM_SERIALIZER_H

#include "shim/shape.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The fields of a btRigidBody. */
typedef struct NativeBodyDef {
    const char *name; /* nullptr for none */
    NativeShape *shape;
    Transform transform; /* of the centre of mass and the principal axes */
    double mass;         /* 0 for a static or kinematic body */
    Vec3 inverse_inertia;
    Vec3 linear_velocity, angular_velocity, linear_factor, angular_factor, gravity;
    double linear_damping, angular_damping, linear_sleeping_threshold, angular_sleeping_threshold;
    double friction, restitution, rolling_friction;
    double ccd_motion_threshold, ccd_swept_sphere_radius;
    int32_t activation_state;
    uint32_t filter_group, filter_mask;
    bool is_kinematic;
} NativeBodyDef;

typedef enum NativeJointClass : uint8_t {
    NATIVE_POINT_TO_POINT,
    NATIVE_HINGE,
    NATIVE_CONE_TWIST,
    NATIVE_SLIDER,
    NATIVE_GENERIC_6DOF,
    NATIVE_GENERIC_6DOF_SPRING,
    NATIVE_GENERIC_6DOF_SPRING_2
} NativeJointClass;

typedef struct NativeJointAxis {
    double lower, upper, bounce;
    double target_velocity, max_motor_force; /* on a hinge, the maximum impulse */
    double stiffness, damping, equilibrium;
    bool has_motor, has_spring;
} NativeJointAxis;

typedef struct NativeJointDef {
    NativeJointClass joint_class;
    uint32_t body_indices[2];
    Transform frames[2];     /* relative to NativeBodyDef.transform */
    NativeJointAxis axes[6]; /* linear X, Y and Z, then angular. The spans of a cone-twist are the angular `upper` */
    double softness, bias, breaking_impulse;
    bool uses_frame_a, is_angular_only, is_enabled, collides_connected;
} NativeJointDef;

typedef struct NativeScene {
    Vec3 gravity;
    double time_step;
    uint32_t solver_iterations;
    const NativeBodyDef *bodies;
    const NativeJointDef *joints;
    uint32_t body_count, joint_count;
} NativeScene;

typedef enum NativeStatus : uint8_t { NATIVE_OK, NATIVE_OUT_OF_MEMORY, NATIVE_FILE_TOO_LARGE } NativeStatus;

/* On NATIVE_OK, `*bytes` is the file, in memory from malloc. The format limits a file to INT32_MAX bytes. */
[[nodiscard]] NativeStatus native_serialize_scene(const NativeScene *scene, char **bytes, size_t *byte_count);

#ifdef __cplusplus
}
#endif

#endif
