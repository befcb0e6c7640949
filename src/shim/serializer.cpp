#include "shim/serializer.h"

#include <BulletDynamics/ConstraintSolver/btConeTwistConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpring2Constraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpringConstraint.h>
#include <BulletDynamics/ConstraintSolver/btHingeConstraint.h>
#include <BulletDynamics/ConstraintSolver/btPoint2PointConstraint.h>
#include <BulletDynamics/ConstraintSolver/btSliderConstraint.h>
#include <BulletDynamics/Dynamics/btDynamicsWorld.h>
#include <LinearMath/btSerializer.h>

#include <cstring>
#include <stdexcept>
#include <vector>

#include "shim/allocation.hpp"
#include "shim/vector_conversion.hpp"

namespace {

constexpr int AXIS_COUNT = 6, LINEAR_X = 0, ANGULAR_X = 3, ANGULAR_Y = 4, ANGULAR_Z = 5;

// Upper bounds of what btDefaultSerializer allocates for its type tables, and in its hash maps for each chunk.
constexpr size_t SERIALIZER_BYTES = 1 << 18, BYTES_PER_CHUNK = 512;

// Zeroes each chunk, so that no padding byte is uninitialized, and throws where Bullet would crash or overflow.
class Serializer final : public btDefaultSerializer {
public:
    ~Serializer() override {
        for (int i = 0; i < m_chunkPtrs.size(); i++)
            btAlignedFree(m_chunkPtrs[i]);
    }

    btChunk *allocate(size_t size, int count) override {
        const size_t payload = size * static_cast<size_t>(count);
        if (payload + sizeof(btChunk) + static_cast<size_t>(m_currentSize) > INT32_MAX - BT_HEADER_LENGTH)
            throw std::length_error("file size");
        const auto chunk_count = static_cast<size_t>(m_chunkPtrs.size());
        const bool grows_tables = m_chunkPtrs.size() == m_chunkPtrs.capacity();
        if (!can_allocate(payload + BYTES_PER_CHUNK * (grows_tables ? chunk_count + 1 : 1)))
            throw std::bad_alloc();
        btChunk *chunk = btDefaultSerializer::allocate(size, count);
        std::memset(chunk->m_oldPtr, 0, payload);
        return chunk;
    }

    void finishSerialization() override {
        if (!can_allocate(static_cast<size_t>(m_currentSize) + SERIALIZER_BYTES))
            throw std::bad_alloc();
        btDefaultSerializer::finishSerialization();
    }

    template <typename Class> void write_chunk(Class &instance, int code) {
        btChunk *chunk = allocate(static_cast<size_t>(instance.calculateSerializeBufferSize()), 1);
        finalizeChunk(chunk, instance.serialize(chunk->m_oldPtr, this), code, &instance);
    }

    void write_shape_once(btCollisionShape *shape) {
        if (!findPointer(shape))
            shape->serializeSingleShape(this);
    }
};

template <typename Class, typename... Arguments> Instance<Class> create_or_throw(Arguments &&...arguments) {
    Instance<Class> instance(create_instance<Class>(std::forward<Arguments>(arguments)...));
    if (!instance)
        throw std::bad_alloc();
    return instance;
}

// The file takes a body's collision filter from its broad-phase proxy.
class Body final : public btRigidBody {
public:
    explicit Body(const NativeBodyDef &def) : btRigidBody(def.mass, nullptr, to_bullet(def.shape)) {
        m_proxy.m_collisionFilterGroup = static_cast<int>(def.filter_group);
        m_proxy.m_collisionFilterMask = static_cast<int>(def.filter_mask);
        m_proxy.m_uniqueId = 0;
        setBroadphaseHandle(&m_proxy);
        if (def.is_kinematic)
            setCollisionFlags(CF_KINEMATIC_OBJECT);
        setInvInertiaDiagLocal(to_bullet(def.inverse_inertia));
        setLinearVelocity(to_bullet(def.linear_velocity));
        setAngularVelocity(to_bullet(def.angular_velocity));
        setCenterOfMassTransform(to_bullet(def.transform));
        setLinearFactor(to_bullet(def.linear_factor));
        setAngularFactor(to_bullet(def.angular_factor));
        setGravity(to_bullet(def.gravity));
        setDamping(def.linear_damping, def.angular_damping);
        setSleepingThresholds(def.linear_sleeping_threshold, def.angular_sleeping_threshold);
        setFriction(def.friction);
        setRestitution(def.restitution);
        setRollingFriction(def.rolling_friction);
        setCcdMotionThreshold(def.ccd_motion_threshold);
        setCcdSweptSphereRadius(def.ccd_swept_sphere_radius);
        forceActivationState(def.activation_state);
    }

private:
    btBroadphaseProxy m_proxy;
};

struct JointEnds {
    btRigidBody &body_a, &body_b;
    btTransform frame_a, frame_b;

    template <typename Class, typename... Arguments> Instance<Class> create(Arguments... arguments) const {
        return create_or_throw<Class>(body_a, body_b, frame_a, frame_b, arguments...);
    }
};

Instance<btTypedConstraint> create_hinge(const JointEnds &ends, const NativeJointDef &def) {
    auto hinge = ends.create<btHingeConstraint>(def.uses_frame_a);
    const NativeJointAxis &axis = def.axes[ANGULAR_Z];
    constexpr double default_softness = 0.9;
    hinge->setLimit(axis.lower, axis.upper, default_softness, def.bias, def.bias > 0 ? axis.bounce / def.bias : 1);
    hinge->enableAngularMotor(axis.has_motor, axis.target_velocity, axis.max_motor_force);
    hinge->setAngularOnly(def.is_angular_only);
    return hinge;
}

Instance<btTypedConstraint> create_cone_twist(const JointEnds &ends, const NativeJointDef &def) {
    auto joint = ends.create<btConeTwistConstraint>();
    joint->setLimit(def.axes[ANGULAR_Z].upper, def.axes[ANGULAR_Y].upper, def.axes[ANGULAR_X].upper, def.softness,
                    def.bias);
    return joint;
}

Instance<btTypedConstraint> create_slider(const JointEnds &ends, const NativeJointDef &def) {
    auto slider = ends.create<btSliderConstraint>(def.uses_frame_a);
    slider->setLowerLinLimit(def.axes[LINEAR_X].lower);
    slider->setUpperLinLimit(def.axes[LINEAR_X].upper);
    slider->setLowerAngLimit(def.axes[ANGULAR_X].lower);
    slider->setUpperAngLimit(def.axes[ANGULAR_X].upper);
    return slider;
}

template <typename Class, typename Option>
Instance<btTypedConstraint> create_six_axis_joint(const JointEnds &ends, const NativeJointDef &def, Option option) {
    auto joint = ends.create<Class>(option);
    for (int i = 0; i < AXIS_COUNT; i++) {
        const NativeJointAxis &axis = def.axes[i];
        joint->setLimit(i, axis.lower, axis.upper);
        if constexpr (requires { joint->enableSpring(i, true); }) {
            joint->enableSpring(i, axis.has_spring);
            joint->setStiffness(i, axis.stiffness);
            joint->setDamping(i, axis.damping);
            joint->setEquilibriumPoint(i, axis.equilibrium);
        }
        if constexpr (requires { joint->enableMotor(i, true); }) {
            joint->setStiffness(i, axis.stiffness, false);
            joint->setBounce(i, axis.bounce);
            joint->enableMotor(i, axis.has_motor);
            joint->setTargetVelocity(i, axis.target_velocity);
            joint->setMaxMotorForce(i, axis.max_motor_force);
        }
    }
    return joint;
}

Instance<btTypedConstraint> create_joint(const JointEnds &ends, const NativeJointDef &def) {
    switch (def.joint_class) {
    case NATIVE_POINT_TO_POINT:
        return create_or_throw<btPoint2PointConstraint>(ends.body_a, ends.body_b, ends.frame_a.getOrigin(),
                                                        ends.frame_b.getOrigin());
    case NATIVE_HINGE:
        return create_hinge(ends, def);
    case NATIVE_CONE_TWIST:
        return create_cone_twist(ends, def);
    case NATIVE_SLIDER:
        return create_slider(ends, def);
    case NATIVE_GENERIC_6DOF:
        return create_six_axis_joint<btGeneric6DofConstraint>(ends, def, true);
    case NATIVE_GENERIC_6DOF_SPRING:
        return create_six_axis_joint<btGeneric6DofSpringConstraint>(ends, def, true);
    default:
        return create_six_axis_joint<btGeneric6DofSpring2Constraint>(ends, def, RO_XYZ);
    }
}

void write_world_settings(Serializer &serializer, const NativeScene &scene) {
    btChunk *chunk = serializer.allocate(sizeof(btDynamicsWorldDoubleData), 1);
    auto *data = static_cast<btDynamicsWorldDoubleData *>(chunk->m_oldPtr);
    to_bullet(scene.gravity).serializeDouble(data->m_gravity);

    const btContactSolverInfo defaults;
    btContactSolverInfoDoubleData &info = data->m_solverInfo;
    info.m_timeStep = scene.time_step;
    info.m_numIterations = static_cast<int>(scene.solver_iterations);
    info.m_tau = defaults.m_tau;
    info.m_damping = defaults.m_damping;
    info.m_friction = defaults.m_friction;
    info.m_restitution = defaults.m_restitution;
    info.m_maxErrorReduction = defaults.m_maxErrorReduction;
    info.m_sor = defaults.m_sor;
    info.m_erp = defaults.m_erp;
    info.m_erp2 = defaults.m_erp2;
    info.m_globalCfm = defaults.m_globalCfm;
    info.m_splitImpulsePenetrationThreshold = defaults.m_splitImpulsePenetrationThreshold;
    info.m_splitImpulseTurnErp = defaults.m_splitImpulseTurnErp;
    info.m_linearSlop = defaults.m_linearSlop;
    info.m_warmstartingFactor = defaults.m_warmstartingFactor;
    info.m_articulatedWarmstartingFactor = defaults.m_articulatedWarmstartingFactor;
    info.m_maxGyroscopicForce = defaults.m_maxGyroscopicForce;
    info.m_singleAxisRollingFrictionThreshold = defaults.m_singleAxisRollingFrictionThreshold;
    info.m_solverMode = defaults.m_solverMode;
    info.m_restingContactRestitutionThreshold = defaults.m_restingContactRestitutionThreshold;
    info.m_minimumSolverBatchSize = defaults.m_minimumSolverBatchSize;
    info.m_splitImpulse = defaults.m_splitImpulse;
    serializer.finalizeChunk(chunk, "btDynamicsWorldDoubleData", BT_DYNAMICSWORLD_CODE, data);
}

// The serializer identifies objects by address, so all of them stay allocated until it has finished.
void write_scene(Serializer &serializer, const NativeScene &scene) {
    std::vector<Instance<Body>> bodies;
    std::vector<Instance<btTypedConstraint>> joints;
    serializer.startSerialization();
    write_world_settings(serializer, scene);
    for (uint32_t i = 0; i < scene.body_count; i++) {
        btRigidBody &body = *bodies.emplace_back(create_or_throw<Body>(scene.bodies[i]));
        if (scene.bodies[i].name)
            serializer.registerNameForPointer(&body, scene.bodies[i].name);
        serializer.write_shape_once(body.getCollisionShape());
        serializer.write_chunk(body, BT_RIGIDBODY_CODE);
    }
    for (uint32_t i = 0; i < scene.joint_count; i++) {
        const NativeJointDef &def = scene.joints[i];
        const JointEnds ends{*bodies[def.body_indices[0]], *bodies[def.body_indices[1]], to_bullet(def.frames[0]),
                             to_bullet(def.frames[1])};
        btTypedConstraint &joint = *joints.emplace_back(create_joint(ends, def));
        joint.setEnabled(def.is_enabled);
        joint.setBreakingImpulseThreshold(btMin(def.breaking_impulse, SIMD_INFINITY));
        if (!def.collides_connected)
            ends.body_a.addConstraintRef(&joint);
        serializer.write_chunk(joint, BT_CONSTRAINT_CODE);
        ends.body_a.removeConstraintRef(&joint);
    }
    serializer.finishSerialization();
}

} // namespace

NativeStatus native_serialize_scene(const NativeScene *scene, char **bytes, size_t *byte_count) try {
    if (!can_allocate(SERIALIZER_BYTES))
        return NATIVE_OUT_OF_MEMORY;
    Serializer serializer;
    write_scene(serializer, *scene);
    *byte_count = static_cast<size_t>(serializer.getCurrentBufferSize());
    *bytes = static_cast<char *>(std::malloc(*byte_count));
    if (!*bytes)
        return NATIVE_OUT_OF_MEMORY;
    std::memcpy(*bytes, serializer.getBufferPointer(), *byte_count);
    return NATIVE_OK;
} catch (const std::length_error &) {
    return NATIVE_FILE_TOO_LARGE;
} catch (const std::bad_alloc &) {
    return NATIVE_OUT_OF_MEMORY;
}
