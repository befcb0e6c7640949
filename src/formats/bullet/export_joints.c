/* Constraints as Bullet's constraint classes. */
#include "formats/bullet/exporter.h"
#include "physics/joint/constraint.h"

/* A universal or fixed joint is a btGeneric6DofConstraint in the file, and a hinge2 a btGeneric6DofSpring2Constraint.
 */
static bool find_joint_class(JointType type, NativeJointClass *joint_class) {
    static const struct {
        JointType type;
        NativeJointClass joint_class;
    } CLASSES[] = {
        {JOINT_POINT_TO_POINT, NATIVE_POINT_TO_POINT},
        {JOINT_HINGE, NATIVE_HINGE},
        {JOINT_CONE_TWIST, NATIVE_CONE_TWIST},
        {JOINT_SLIDER, NATIVE_SLIDER},
        {JOINT_GENERIC_6DOF, NATIVE_GENERIC_6DOF},
        {JOINT_GENERIC_6DOF_SPRING, NATIVE_GENERIC_6DOF_SPRING},
        {JOINT_UNIVERSAL, NATIVE_GENERIC_6DOF},
        {JOINT_HINGE2, NATIVE_GENERIC_6DOF_SPRING_2},
        {JOINT_FIXED, NATIVE_GENERIC_6DOF},
    };
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        if (CLASSES[i].type == type) {
            *joint_class = CLASSES[i].joint_class;
            return true;
        }
    }
    return false;
}

/* The importer derives the world frame of a one-body constraint from the body's current transform, which loses the
 * joint's position. So the world is a static body without shapes, stored under entity index 0. */
static uint32_t get_body_number(Exporter *exporter, const Object *object) {
    uint32_t *number = &exporter->body_numbers[object ? object->entity.id.index : 0];
    if (!object && *number == 0) {
        NativeBodyDef anchor = {.shape = exporter_own_shape(exporter, native_create_compound()),
                                .transform = transform_identity()};
        exporter->out_of_memory |= !array_push(&exporter->bodies, anchor);
        *number = exporter->bodies.count;
    }
    return *number;
}

static void export_axes(Exporter *exporter, const Constraint *constraint, NativeJointDef *joint) {
    const ConstraintSettings *settings = &constraint->settings;
    bool has_motor = settings->cone_motor, has_bounce = false;
    for (int i = 0; i < JOINT_AXIS_COUNT; i++) {
        const AxisSettings *axis = &settings->axes[i];
        joint->axes[i] = (NativeJointAxis){.lower = axis->lower,
                                           .upper = axis->upper,
                                           .bounce = axis->bounce,
                                           .target_velocity = axis->target_velocity,
                                           .max_motor_force = axis->max_force,
                                           .stiffness = axis->stiffness,
                                           .damping = axis->damping,
                                           .equilibrium = axis->equilibrium,
                                           .has_motor = axis->motor,
                                           .has_spring = axis->spring};
        has_motor |= axis->motor;
        has_bounce |= axis->bounce > 0;
    }
    const Object *object = constraint_get_object(constraint, 0);
    if (settings->drive.frequency > 0)
        exporter_add_omission(exporter, object, "the drive of a constraint is not exported");
    if (joint->joint_class == NATIVE_HINGE || joint->joint_class == NATIVE_GENERIC_6DOF_SPRING_2)
        return;
    if (has_motor)
        exporter_add_omission(exporter, object, "the motor of a constraint is not exported");
    if (has_bounce)
        exporter_add_omission(exporter, object, "the limit bounce of a constraint is not exported");
    if (settings->angular_only)
        exporter_add_omission(exporter, object, "angular_only of a cone-twist constraint is not exported");
}

static void export_joint(Exporter *exporter, const Constraint *constraint) {
    const ConstraintSettings *settings = &constraint->settings;
    NativeJointDef joint = {
        .softness = settings->softness,
        .bias = settings->correction,
        .breaking_impulse = settings->breaking_impulse,
        .uses_frame_a = constraint->use_frame_a != constraint->swapped,
        .is_angular_only = settings->angular_only,
        .is_enabled = constraint->enabled,
        .collides_connected = !constraint->blocks_contact || !constraint->enabled,
    };
    if (!find_joint_class(constraint->type, &joint.joint_class)) {
        exporter_add_omission(exporter, constraint_get_object(constraint, 0), "Bullet has no class for a constraint");
        return;
    }
    for (int end = 0; end < 2; end++) {
        const Object *object = constraint_get_object(constraint, end);
        uint32_t number = get_body_number(exporter, object);
        if (number == 0) {
            exporter_add_omission(exporter, object, "its constraint is not exported");
            return;
        }
        int native_end = end ^ constraint->swapped;
        joint.body_indices[native_end] = number - 1;
        joint.frames[native_end] =
            object ? transform_relative(object->mass.frame, constraint->frames[end]) : constraint->frames[end];
    }
    export_axes(exporter, constraint, &joint);
    exporter->out_of_memory |= !array_push(&exporter->joints, joint);
}

void export_joints(Exporter *exporter) {
    const World *world = exporter->world;
    for (uint32_t i = 1; i < world->entities.records.count && !exporter->out_of_memory; i++) {
        const Entity *entity = world_get_entity(world, i);
        if (entity && entity_get_kind(entity) == ENTITY_CONSTRAINT)
            export_joint(exporter, (const Constraint *)entity);
    }
}
