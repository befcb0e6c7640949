/* The data that the stages of continuous collision share. Time runs from 0 to 1 over the substep. */
#ifndef PHYSICS_SOLVER_CONTINUOUS_SWEPT_BODY_H
#define PHYSICS_SOLVER_CONTINUOUS_SWEPT_BODY_H

#include "collision/distance/distance.h"
#include "physics/state/workspace.h"

/* After this many impacts in a substep a body stays where it is. */
constexpr uint32_t MAX_IMPACT_COUNT = 64;

typedef enum SweepEventType : uint8_t { SWEEP_TRIGGER_END, SWEEP_TRIGGER_BEGIN, SWEEP_IMPACT } SweepEventType;

typedef struct SweepEvent {
    struct SweepEvent *next; /* the one before it in time */
    SweepEventType type;
    double time;
    const Slot *own, *other;
    Vec3 point, normal;             /* of an impact: on `other`, and out of it */
    double approach_speed, impulse; /* likewise */
} SweepEvent;

typedef struct Pose {
    Transform transform;
    Vec3 center; /* of mass */
} Pose;

/* The result of a body's sweep. Other sweeps read the body, so it is applied after all of them. */
typedef struct SweptBody {
    Object *object;
    Pose pose; /* at the end of the substep */
    Vec3 linear_velocity, angular_velocity;
    SweepEvent *events;   /* in a worker's arena */
    uint8_t round;        /* the last in which it was listed to be swept again */
    bool is_redirected;   /* its Motion does not lead to `pose` */
    bool needs_callbacks; /* a worker could not finish it */
} SweptBody;

/* Two slots that have met in this substep. */
typedef struct Touch {
    const Slot *own, *other;
    Separation plane;
} Touch;

/* A sweep in progress. */
typedef struct BodySweep {
    World *world;
    WorkerScratch *scratch;
    SweptBody *result;
    const Object *object;
    bool can_call_back; /* it runs on the script's thread */
    bool is_waiting;    /* its motion no longer follows its velocity, so it takes no impulses */
    bool is_carried;    /* it only follows what it has hit, so only motionless shapes stop it */

    double time;
    Pose pose;
    Vec3 translation, rotation; /* from `time` to the end of the substep */

    uint32_t touch_count;
    Touch touches[MAX_IMPACT_COUNT];
} BodySweep;

static inline Pose advance_pose(const Object *object, Pose pose, Vec3 translation, Vec3 rotation) {
    pose.center = vec3_add(pose.center, translation);
    if (!vec3_is_zero(rotation))
        pose.transform.q = quat_normalize(quat_mul(quat_from_rotation_vector(rotation), pose.transform.q));
    pose.transform.p = vec3_sub(pose.center, quat_rotate(pose.transform.q, object->mass.frame.p));
    return pose;
}

/* nullptr for an object that is not awake. */
static inline Motion *object_get_motion(const Object *object) {
    uint32_t index = object_get_body_index(object);
    return index ? &object->entity.world->workspace->motions[index] : nullptr;
}

static inline Vec3 motion_get_translation(const Motion *motion) {
    return vec3_add(motion->translation, motion->push_translation);
}

static inline Vec3 motion_get_rotation(const Motion *motion) {
    return vec3_add(motion->rotation, motion->push_rotation);
}

/* Makes `motion` take the object to `pose`. */
static inline void motion_replace(Motion *motion, const Object *object, Pose pose) {
    motion->translation = vec3_sub(pose.center, object->center);
    motion->rotation = quat_to_rotation_vector(quat_mul(pose.transform.q, quat_inverse(object->transform.q)));
    motion->push_translation = motion->push_rotation = vec3_zero();
}

/* Where its Motion takes the object by `time`. */
static inline Pose object_get_pose_at(const Object *object, double time) {
    const Motion *motion = object_get_motion(object);
    Pose pose = {object->transform, object->center};
    return motion && time > 0 ? advance_pose(object, pose, vec3_scale(motion_get_translation(motion), time),
                                             vec3_scale(motion_get_rotation(motion), time))
                              : pose;
}

static inline Shape slot_get_shape_at(const Slot *slot, Transform object_transform) {
    Shape shape = slot->shape;
    shape.transform = slot->at_origin ? object_transform : transform_mul(object_transform, shape.transform);
    return shape;
}

/* In world axes, with the angular factor, for the orientation `q`. */
static inline Mat3 object_get_inverse_inertia_at(const Object *object, Quat q) {
    Vec3 factor = vec3_abs(object->angular_factor);
    Mat3 roots = mat3_diagonal(vec3(sqrt(factor.x), sqrt(factor.y), sqrt(factor.z)));
    return mat3_rotate_tensor(mat3_diagonal(object->mass.inverse_inertia),
                              mat3_mul(roots, mat3_from_quat(quat_mul(q, object->mass.frame.q))));
}

static inline Vec3 object_get_inverse_masses(const Object *object) {
    return vec3_scale(vec3_abs(object->linear_factor), object->mass.inverse);
}

/* Adds a copy of `event` to the result. */
static inline void sweep_add_event(const BodySweep *sweep, SweepEvent event) {
    SweepEvent *copy = arena_allocate(&sweep->scratch->arena, SweepEvent, 1);
    if (!copy) {
        sweep->scratch->out_of_memory = true;
        return;
    }
    event.next = sweep->result->events;
    *copy = event;
    sweep->result->events = copy;
}

#endif
