// Jolt's XPBD soft body on one thread. The quality is its number of iterations, each of which is a small step.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <memory>

#include "scene.hpp"

namespace {

using namespace JPH;
using soft_bench::Scene;

constexpr float BENDING_COMPLIANCE = 1;

// A rope gets long-range attachments to its first node.
Ref<SoftBodySharedSettings> create_settings(const Scene &scene) {
    Ref<SoftBodySharedSettings> settings = new SoftBodySharedSettings;
    for (const auto &[x, y, z, inverse_mass] : scene.nodes)
        settings->mVertices.emplace_back(Float3(x, y, z), Float3(0, 0, 0), inverse_mass);
    for (const auto &[a, b] : scene.edges)
        settings->mEdgeConstraints.emplace_back(a, b);
    for (const auto &[a, b] : scene.bending_edges)
        settings->mEdgeConstraints.emplace_back(a, b, BENDING_COMPLIANCE);
    for (const auto &[a, b, c] : scene.triangles)
        settings->AddFace({a, b, c});
    for (const auto &[a, b, c, d] : scene.tetrahedra)
        settings->mVolumeConstraints.emplace_back(a, b, c, d);
    for (uint32 node = 1; node < scene.nodes.size() && scene.nodes[0][3] == 0; node++)
        settings->mLRAConstraints.emplace_back(0, node, 0.0F);
    settings->CalculateEdgeLengths();
    settings->CalculateLRALengths();
    settings->CalculateVolumeConstraintVolumes();
    settings->Optimize();
    return settings;
}

class JoltPeer {
public:
    JoltPeer(const Scene &scene, int quality) {
        layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
        layer_pairs.EnableCollision(0, 0);
        layer_filter = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(layers, 1, layer_pairs, 1);
        system.Init(16, 0, 64, 64, layers, *layer_filter, layer_pairs);
        system.SetGravity({0, -soft_bench::GRAVITY, 0});
        add_obstacle(new BoxShape({10, 1, 10}), scene.floor_height - 1);
        if (scene.sphere_radius > 0)
            add_obstacle(new SphereShape(scene.sphere_radius), 0);
        SoftBodyCreationSettings settings(create_settings(scene), RVec3::sZero(), Quat::sIdentity(), 0);
        settings.mNumIterations = quality;
        settings.mLinearDamping = 0;
        settings.mFriction = soft_bench::FRICTION;
        settings.mVertexRadius = soft_bench::NODE_RADIUS;
        settings.mAllowSleeping = false;
        body = system.GetBodyInterfaceNoLock().CreateSoftBody(settings);
        system.GetBodyInterfaceNoLock().AddBody(body->GetID(), EActivation::Activate);
    }

    void step() {
        system.Update(soft_bench::TIME_STEP, 1, &memory, &jobs);
    }

    [[nodiscard]] std::array<float, 3> get_position(unsigned node) const {
        const auto *motion = static_cast<const SoftBodyMotionProperties *>(body->GetMotionProperties());
        Vec3 position = body->GetCenterOfMassTransform() * motion->GetVertex(node).mPosition;
        return {position.GetX(), position.GetY(), position.GetZ()};
    }

private:
    void add_obstacle(const Shape *shape, float height) {
        BodyCreationSettings settings(shape, {0, height, 0}, Quat::sIdentity(), EMotionType::Static, 0);
        settings.mFriction = soft_bench::FRICTION;
        system.GetBodyInterfaceNoLock().CreateAndAddBody(settings, EActivation::DontActivate);
    }

    BroadPhaseLayerInterfaceTable layers{1, 1};
    ObjectLayerPairFilterTable layer_pairs{1};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> layer_filter;
    TempAllocatorImpl memory{1 << 24};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem system;
    Body *body;
};

} // namespace

int main(int argument_count, char **arguments) {
    RegisterDefaultAllocator();
    Factory factory;
    Factory::sInstance = &factory;
    RegisterTypes();
    return soft_bench::run_peer<JoltPeer>(argument_count, arguments);
}
