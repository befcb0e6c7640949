// Jolt, set up as its own samples do: a broadphase layer for what moves and one for what does not.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorder.h>
#include <Jolt/RegisterTypes.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "driver.hpp"

namespace {

using namespace JPH;
using bench::Footing;
using bench::Geometry;
using bench::Hit;
using bench::Scene;
using bench::TIME_STEP;

enum Layer : uint8 { STILL, MOVING, LAYER_COUNT };

Vec3 vector(const float *v) {
    return {v[0], v[1], v[2]};
}

Quat rotation(const float *q) {
    return Quat(q[0], q[1], q[2], q[3]).Normalized();
}

Hit make_hit(float fraction, Vec3 p, Vec3 n) {
    return {fraction, {p.GetX(), p.GetY(), p.GetZ()}, {n.GetX(), n.GetY(), n.GetZ()}};
}

// Counts the bodies touched, and leaves each at its first contact.
struct OverlapCounter : CollideShapeCollector {
    int count = 0;
    bool counted = false;

    void AddHit(const CollideShapeResult &) override {
        count += !counted;
        counted = true;
        ForceEarlyOut();
    }

    void OnBodyEnd() override {
        counted = false;
        ResetEarlyOutFraction();
    }
};

struct EventLog : ContactListener {
    std::vector<std::pair<BodyID, BodyID>> events;
    Mutex mutex;

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &, ContactSettings &) override {
        std::lock_guard lock(mutex);
        events.emplace_back(a.GetID(), b.GetID());
    }

    void OnContactRemoved(const SubShapeIDPair &pair) override {
        std::lock_guard lock(mutex);
        events.emplace_back(pair.GetBody1ID(), pair.GetBody2ID());
    }
};

// A reused buffer, which is faster than the std::stringstream of Jolt's own StateRecorderImpl.
struct BufferRecorder : StateRecorder {
    std::vector<char> bytes;
    size_t position = 0;

    void WriteBytes(const void *data, size_t size) override {
        if (position + size > bytes.size())
            bytes.resize(2 * (position + size));
        std::memcpy(&bytes[position], data, size);
        position += size;
    }

    void ReadBytes(void *data, size_t size) override {
        std::memcpy(data, &bytes[position], size);
        position += size;
    }

    bool IsEOF() const override {
        return false;
    }

    bool IsFailed() const override {
        return false;
    }
};

struct MovingBodyFilter : StateRecorderFilter {
    bool ShouldSaveBody(const Body &body) const override {
        return !body.IsStatic();
    }
};

std::unique_ptr<JobSystem> create_job_system() {
    if (bench::get_worker_count() == 1)
        return std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
    return std::make_unique<JobSystemThreadPool>(cMaxPhysicsJobs, cMaxPhysicsBarriers, bench::get_worker_count() - 1);
}

// One thread makes the calls, so every call goes through Jolt's lock-free interfaces.
class Jolt {
public:
    explicit Jolt(const Scene &source)
        : scene(source), ids(source.bodies.size()), capacity(uint(source.bodies.size()) + 1024),
          memory(size_t(capacity) * 16384) {
        for (Layer layer : {STILL, MOVING}) {
            layers.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer));
            layer_pairs.EnableCollision(layer, MOVING);
        }
        layer_filter =
            std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(layers, LAYER_COUNT, layer_pairs, LAYER_COUNT);
        system.Init(capacity, 0, 16 * capacity, 8 * capacity, layers, *layer_filter, layer_pairs);
        system.SetGravity({0, -bench::GRAVITY, 0});
        if (scene.work.events)
            system.SetContactListener(&log);
        if (!scene.joints.empty())
            unjoined = new GroupFilterTable(uint(scene.bodies.size()));
        for (const Geometry &geometry : scene.geometries)
            shapes.push_back(create_shape(geometry).Get());
    }

    void add(int index) {
        const bench::Body &body = scene.bodies[index];
        bool dynamic = body.mass > 0;
        BodyCreationSettings settings(shapes[body.geometry], vector(body.position.data()),
                                      rotation(body.rotation.data()),
                                      dynamic ? EMotionType::Dynamic : EMotionType::Static, dynamic ? MOVING : STILL);
        settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        settings.mMassPropertiesOverride.mMass = body.mass;
        settings.mLinearVelocity = vector(body.velocity.data());
        settings.mFriction = bench::FRICTION;
        settings.mLinearDamping = settings.mAngularDamping = 0;
        settings.mAllowSleeping = scene.may_sleep();
        settings.mCollisionGroup = CollisionGroup(unjoined, 0, index);
        ids[index] = bodies().CreateAndAddBody(settings, dynamic ? EActivation::Activate : EActivation::DontActivate);
    }

    void remove(int index) {
        bodies().RemoveBody(ids[index]);
        bodies().DestroyBody(ids[index]);
    }

    void join(const bench::Joint &joint) {
        Vec3 pivot = vector(joint.pivot.data());
        HingeConstraintSettings hinge;
        hinge.mPoint1 = hinge.mPoint2 = pivot;
        hinge.mHingeAxis1 = hinge.mHingeAxis2 = -Vec3::sAxisZ(); // Bullet measures a hinge the other way round.
        hinge.mLimitsMin = 0;
        hinge.mLimitsMax = joint.limit;
        SwingTwistConstraintSettings cone;
        cone.mPosition1 = cone.mPosition2 = pivot;
        cone.mNormalHalfConeAngle = cone.mPlaneHalfConeAngle = cone.mTwistMaxAngle = joint.limit;
        cone.mTwistMinAngle = -joint.limit;
        TwoBodyConstraintSettings *settings = &cone;
        if (joint.type == "hinge")
            settings = &hinge;
        system.AddConstraint(bodies().CreateConstraint(settings, ids[joint.a], ids[joint.b]));
        unjoined->DisableCollision(joint.a, joint.b);
    }

    void optimize() {
        system.OptimizeBroadPhase();
    }

    void put_to_sleep(int index) {
        bodies().DeactivateBody(ids[index]);
    }

    // Returns the number of events.
    int step() {
        log.events.clear();
        if (system.Update(TIME_STEP, 1, &memory, jobs.get()) != EPhysicsUpdateError::None) {
            std::fputs("Jolt ran out of room for contacts\n", stderr);
            std::exit(1);
        }
        return int(log.events.size());
    }

    std::array<float, 7> pose(int index) {
        Vec3 p = bodies().GetPosition(ids[index]);
        Quat q = bodies().GetRotation(ids[index]);
        return {p.GetX(), p.GetY(), p.GetZ(), q.GetX(), q.GetY(), q.GetZ(), q.GetW()};
    }

    std::optional<Hit> cast_ray(const float *origin, const float *translation) const {
        RRayCast ray(vector(origin), vector(translation));
        RayCastResult hit;
        if (!system.GetNarrowPhaseQueryNoLock().CastRay(ray, hit))
            return std::nullopt;
        Vec3 point = ray.GetPointOnRay(hit.mFraction);
        const Body *body = system.GetBodyLockInterfaceNoLock().TryGetBody(hit.mBodyID);
        return make_hit(hit.mFraction, point, body->GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, point));
    }

    std::optional<Hit> cast_capsule(const float *origin, const float *translation) const {
        RShapeCast cast(capsule, Vec3::sOne(), Mat44::sTranslation(vector(origin)), vector(translation));
        ShapeCastSettings settings;
        settings.mUseShrunkenShapeAndConvexRadius = true;
        ClosestHitCollisionCollector<CastShapeCollector> nearest;
        system.GetNarrowPhaseQueryNoLock().CastShape(cast, settings, Vec3::sZero(), nearest);
        if (!nearest.HadHit())
            return std::nullopt;
        const ShapeCastResult &hit = nearest.mHit;
        return make_hit(hit.mFraction, hit.mContactPointOn2, -hit.mPenetrationAxis.Normalized());
    }

    int overlap(const bench::Vector &center) const {
        OverlapCounter counter;
        CollideShapeSettings settings;
        settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        system.GetNarrowPhaseQueryNoLock().CollideShape(
            sphere, Vec3::sOne(), Mat44::sTranslation(vector(center.data())), settings, Vec3::sZero(), counter);
        return counter.count;
    }

    void teleport(int index, const bench::Vector &position) {
        bodies().SetPosition(ids[index], vector(position.data()), EActivation::Activate);
    }

    void set_velocity(int index, const bench::Vector &linear, const bench::Vector &angular) {
        bodies().SetLinearAndAngularVelocity(ids[index], vector(linear.data()), vector(angular.data()));
    }

    std::array<float, 6> get_velocity(int index) {
        Vec3 v, w;
        bodies().GetLinearAndAngularVelocity(ids[index], v, w);
        return {v.GetX(), v.GetY(), v.GetZ(), w.GetX(), w.GetY(), w.GetZ()};
    }

    void save_state() {
        recorder.position = 0;
        system.SaveState(recorder, EStateRecorderState::All, &moving_bodies);
    }

    void restore_state() {
        recorder.position = 0;
        system.RestoreState(recorder);
    }

    void resize(int index) {
        bodies().SetShape(ids[index], new BoxShape(Vec3::sReplicate(bench::RESIZED_HALF_EXTENT)), true,
                          EActivation::Activate);
    }

    void create_mover(const float *feet) {
        CharacterVirtualSettings settings;
        settings.mShape = capsule;
        settings.mShapeOffset = {0, bench::CAPSULE_HALF, 0};
        settings.mMaxSlopeAngle = bench::MAX_SLOPE;
        mover = new CharacterVirtual(&settings, vector(feet), Quat::sIdentity(), &system);
    }

    Footing walk(float x, float z) {
        CharacterVirtual::ExtendedUpdateSettings settings;
        settings.mWalkStairsStepUp = {0, bench::STEP_HEIGHT, 0};
        float fall = (mover->IsSupported() ? 0 : mover->GetLinearVelocity().GetY()) - bench::GRAVITY * TIME_STEP;
        mover->SetLinearVelocity({x / TIME_STEP, fall, z / TIME_STEP});
        mover->ExtendedUpdate(TIME_STEP, system.GetGravity(), settings, {}, {}, {}, {}, memory);
        return {mover->IsSupported(), mover->GetPosition().GetY()};
    }

private:
    BodyInterface &bodies() {
        return system.GetBodyInterfaceNoLock();
    }

    ShapeSettings::ShapeResult create_shape(const Geometry &geometry) const {
        const float *n = geometry.numbers.data();
        if (geometry.type == "sphere")
            return SphereShapeSettings(n[0]).Create();
        if (geometry.type == "box")
            return BoxShapeSettings(vector(n)).Create();
        if (geometry.type == "capsule")
            return CapsuleShapeSettings(n[1] / 2, n[0]).Create();
        if (geometry.type == "cylinder")
            return CylinderShapeSettings(n[1] / 2, n[0]).Create();
        if (geometry.type == "heightfield")
            return HeightFieldShapeSettings(n, Vec3::sZero(), Vec3::sOne(), geometry.indices[0]).Create();
        if (geometry.type == "hull")
            return create_hull(geometry);
        return geometry.type == "mesh" ? create_mesh(geometry) : create_compound(geometry);
    }

    static ShapeSettings::ShapeResult create_hull(const Geometry &geometry) {
        Array<Vec3> points;
        for (size_t i = 0; i < geometry.numbers.size(); i += 3)
            points.push_back(vector(&geometry.numbers[i]));
        return ConvexHullShapeSettings(points).Create();
    }

    static ShapeSettings::ShapeResult create_mesh(const Geometry &geometry) {
        VertexList vertices;
        IndexedTriangleList triangles;
        for (size_t i = 0; i < geometry.numbers.size(); i += 3)
            vertices.emplace_back(geometry.numbers[i], geometry.numbers[i + 1], geometry.numbers[i + 2]);
        for (size_t i = 0; i < geometry.indices.size(); i += 3)
            triangles.emplace_back(geometry.indices[i], geometry.indices[i + 1], geometry.indices[i + 2], 0);
        return MeshShapeSettings(vertices, triangles).Create();
    }

    ShapeSettings::ShapeResult create_compound(const Geometry &geometry) const {
        StaticCompoundShapeSettings compound;
        const float *n = geometry.numbers.data();
        for (size_t i = 0; i < geometry.indices.size(); i++, n += 7)
            compound.AddShape(vector(n), rotation(n + 3), shapes[geometry.indices[i]]);
        return compound.Create();
    }

    const Scene &scene;
    std::vector<BodyID> ids;
    uint capacity;
    TempAllocatorImpl memory;
    std::unique_ptr<JobSystem> jobs = create_job_system();
    BroadPhaseLayerInterfaceTable layers{LAYER_COUNT, LAYER_COUNT};
    ObjectLayerPairFilterTable layer_pairs{LAYER_COUNT};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> layer_filter;
    PhysicsSystem system;
    EventLog log;
    BufferRecorder recorder;
    MovingBodyFilter moving_bodies;
    Ref<GroupFilterTable> unjoined;
    std::vector<RefConst<Shape>> shapes;
    RefConst<Shape> capsule = new CapsuleShape(bench::CAPSULE_HEIGHT / 2, bench::CAPSULE_RADIUS);
    RefConst<Shape> sphere = new SphereShape(bench::OVERLAP_RADIUS);
    Ref<CharacterVirtual> mover;
};

} // namespace

int main(int argc, char **argv) {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    return bench::run<Jolt>(argc, argv);
}
