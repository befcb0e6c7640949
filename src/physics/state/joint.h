/* The state of constraints, and the lists that link them to their objects. physics/joint edits and measures them. */
#ifndef PHYSICS_STATE_JOINT_H
#define PHYSICS_STATE_JOINT_H

#include "base/list.h"
#include "physics/state/world.h"

/* The first eight have the values of Defold's constants. */
typedef enum JointType {
    JOINT_POINT_TO_POINT = 1,
    JOINT_HINGE,
    JOINT_CONE_TWIST,
    JOINT_GENERIC_6DOF,
    JOINT_GENERIC_6DOF_SPRING,
    JOINT_SLIDER,
    JOINT_UNIVERSAL,
    JOINT_HINGE2,
    JOINT_FIXED,
    JOINT_DISTANCE,
    JOINT_GEAR,
    JOINT_PULLEY,
    JOINT_TYPE_END
} JointType;

enum { LINEAR_X, LINEAR_Y, LINEAR_Z, ANGULAR_X, ANGULAR_Y, ANGULAR_Z, JOINT_AXIS_COUNT };

/* What a script sets on one degree of freedom. */
typedef struct AxisSettings {
    double lower, upper; /* equal values lock the axis, and reversed ones free it */
    double bounce;       /* the restitution of its limits */
    bool motor, spring;
    double target_velocity;
    double max_force; /* on a hinge, the impulse of one substep */
    double stiffness, damping, equilibrium;
} AxisSettings;

/* A spring-damper towards a target, whose stiffness follows the effective mass. Also a distance constraint's spring. */
typedef struct Drive {
    double frequency; /* in hertz; 0 without a drive */
    double damping_ratio, max_force;
    double target;
    Quat target_rotation; /* of a cone-twist's body A, from the pose in which the frames align, in body B's axes */
} Drive;

/* The spans of a cone-twist are the limits of its angular axes. */
typedef struct ConstraintSettings {
    double softness;   /* cone-twist: the fraction of each span that is used */
    double correction; /* the fraction of the distance to a violated limit, or to cone_target, that a substep removes */
    double breaking_impulse;
    bool angular_only;
    bool cone_motor;
    AxisSettings axes[JOINT_AXIS_COUNT];
    Quat cone_target; /* of frame A relative to frame B */
    Drive drive;
    double ratio;           /* of a gear or pulley */
    Vec3 ground_anchors[2]; /* of a pulley, in the world frame */
} ConstraintSettings;

typedef enum AxisRow : uint8_t { ROW_SPRING, ROW_MOTOR, ROW_LOWER_LIMIT, ROW_UPPER_LIMIT, AXIS_ROW_COUNT } AxisRow;

/* The results of the last substep on one free axis. */
typedef struct AxisState {
    double impulses[AXIS_ROW_COUNT];
    double position;
    double rebound_speed; /* at which to leave the limit that it was about to reach */
} AxisState;

/* End 0 is the script's body A, and end 1 its body B. The solver's bodies A and B are the same unless `swapped`. */
typedef struct Constraint {
    Entity entity;
    uint32_t objects[2]; /* entity indices; the second is 0 for the world */
    ListLink links[2];   /* in the objects' lists, newest first; an edge is 2 * entity index + end */
    JointType type;
    bool enabled;
    bool blocks_contact; /* while enabled */
    bool swapped;        /* the solver's A is the world and its B the object, as in Bullet */
    bool use_frame_a;    /* the hinge's and the slider's choice of reference frame */
    bool has_history;    /* a substep has filled `axis_states` */

    /* What the last substep applied to the solver's body A. The angular impulse is about the pivot. */
    Vec3 linear_impulse, angular_impulse;
    double warm_start_fraction; /* of the last impulses: less than 1 after an impact */
    double tension_moments[2];  /* by end: |linear_impulse| times the distance from the pivot to the centre of mass */

    Transform frames[2]; /* in the objects' frames; without an object, in the world frame */
    ConstraintSettings settings;
    AxisState axis_states[JOINT_AXIS_COUNT];
    Quat gear_rotations[2]; /* of the frames in the world, at the start of the last substep */
} Constraint;

static inline Constraint *world_get_constraint(const World *world, uint32_t index) {
    return (Constraint *)world_get_entity(world, index);
}

/* nullptr for the world. */
static inline Object *constraint_get_object(const Constraint *constraint, int end) {
    return world_get_object(constraint->entity.world, constraint->objects[end]);
}

/* An object's list starts at Object.first_joint_edge, and ends with 0. */
static inline uint32_t get_next_joint_edge(const World *world, uint32_t edge) {
    return world_get_constraint(world, edge / 2)->links[edge % 2].next;
}

/* The object at the other end, or nullptr for the world. */
static inline Object *follow_joint_edge(const World *world, uint32_t edge) {
    return constraint_get_object(world_get_constraint(world, edge / 2), edge % 2 == 0);
}

/* Whether it and its objects are enabled. */
static inline bool constraint_is_active(const Constraint *constraint) {
    const Object *b = constraint_get_object(constraint, 1);
    return constraint->enabled && constraint_get_object(constraint, 0)->enabled && (!b || b->enabled);
}

/* Both add a registered constraint to the lists of its objects. The second also wakes them and updates their pair. */
void constraint_insert_edges(Constraint *constraint);
void constraint_link(Constraint *constraint);
void constraint_destroy(Constraint *constraint);
void constraint_set_enabled(Constraint *constraint, bool enabled);

/* Wakes both objects. Call it after writing to `settings`. */
void constraint_wake(const Constraint *constraint);

/* Discards the last substep's impulses, which do not suit other masses or frames. */
void constraint_reset_warm_start(Constraint *constraint);

void object_destroy_joints(const Object *object);
void object_reset_joint_warm_starts(const Object *object);

/* Wakes the dynamic objects that enabled constraints join to this one. */
void object_wake_jointed_bodies(const Object *object);

/* Whether an enabled constraint keeps the two objects from colliding. */
bool joints_block_contact(const Object *a, const Object *b);

#endif
