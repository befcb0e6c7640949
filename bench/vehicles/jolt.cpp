// The scene of bench/vehicles/run.lua on Jolt's VehicleConstraint, on one thread. The argument selects the wheels'
// collision tester. Prints the seconds for a step, the final mean speed and the number of upright cars.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/VehicleConstraint.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>
#include <Jolt/RegisterTypes.h>

#include <cmath>
#include <cstdio>
#include <ctime>
#include <string_view>
#include <vector>

namespace {

using namespace JPH;

constexpr int SIDE = 512, WARMUP_STEPS = 120, STEP_COUNT = 360, CAR_COUNT = 100;

enum Layer : uint8 { STATIC, MOVING, LAYER_COUNT };

float get_height(float x, float z) {
    return 0.8F * std::sin(0.15F * x) * std::cos(0.12F * z) + 0.05F * std::sin(1.1F * x + 0.7F * z);
}

void add_terrain(PhysicsSystem &system) {
    std::vector<float> heights;
    for (int z = 0; z < SIDE; z++)
        for (int x = 0; x < SIDE; x++)
            heights.push_back(get_height(float(x), float(z)));
    BodyCreationSettings settings(
        HeightFieldShapeSettings(heights.data(), Vec3::sZero(), Vec3::sOne(), SIDE).Create().Get(), RVec3::sZero(),
        Quat::sIdentity(), EMotionType::Static, STATIC);
    settings.mFriction = 1;
    system.GetBodyInterfaceNoLock().CreateAndAddBody(settings, EActivation::DontActivate);
}

VehicleConstraintSettings make_vehicle_settings() {
    VehicleConstraintSettings settings;
    settings.mForward = -Vec3::sAxisZ();
    for (int i = 0; i < 4; i++) {
        auto *wheel = new WheelSettingsWV;
        wheel->mPosition = {i % 2 == 0 ? -0.8F : 0.8F, -0.2F, i < 2 ? -1.3F : 1.3F};
        wheel->mWheelForward = settings.mForward;
        wheel->mRadius = 0.35F;
        wheel->mWidth = 0.25F;
        wheel->mSuspensionMinLength = 0;
        wheel->mSuspensionMaxLength = 0.3F;
        wheel->mMaxSteerAngle = i < 2 ? 0.5F : 0;
        settings.mWheels.emplace_back(wheel);
    }
    auto *controller = new WheeledVehicleControllerSettings;
    for (int axle = 0; axle < 2; axle++) {
        VehicleDifferentialSettings &differential = controller->mDifferentials.emplace_back();
        VehicleAntiRollBar &bar = settings.mAntiRollBars.emplace_back();
        differential.mLeftWheel = bar.mLeftWheel = 2 * axle;
        differential.mRightWheel = bar.mRightWheel = 2 * axle + 1;
        differential.mEngineTorqueRatio = 0.5F;
    }
    controller->mEngine.mMaxTorque = 300; // gives about the same speed
    settings.mController = controller;
    return settings;
}

Body *add_car(PhysicsSystem &system, float x, float z, const VehicleCollisionTester *tester) {
    BodyCreationSettings settings(new BoxShape({0.9F, 0.3F, 2}), RVec3(x, get_height(x, z) + 1.1F, z),
                                  Quat::sIdentity(), EMotionType::Dynamic, MOVING);
    settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    settings.mMassPropertiesOverride.mMass = 1200;
    settings.mLinearDamping = settings.mAngularDamping = 0;
    Body *chassis = system.GetBodyInterfaceNoLock().CreateBody(settings);
    system.GetBodyInterfaceNoLock().AddBody(chassis->GetID(), EActivation::Activate);
    auto *vehicle = new VehicleConstraint(*chassis, make_vehicle_settings());
    vehicle->SetVehicleCollisionTester(tester);
    static_cast<WheeledVehicleController *>(vehicle->GetController())->SetDriverInput(0.4F, 0.15F, 0, 0);
    system.AddConstraint(vehicle);
    system.AddStepListener(vehicle);
    return chassis;
}

} // namespace

int main(int argc, char **argv) {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    BroadPhaseLayerInterfaceTable layers(LAYER_COUNT, LAYER_COUNT);
    ObjectLayerPairFilterTable layer_pairs(LAYER_COUNT);
    for (Layer layer : {STATIC, MOVING}) {
        layers.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer));
        layer_pairs.EnableCollision(layer, MOVING);
    }
    ObjectVsBroadPhaseLayerFilterTable layer_filter(layers, LAYER_COUNT, layer_pairs, LAYER_COUNT);
    PhysicsSystem system;
    system.Init(1024, 0, 4096, 4096, layers, layer_filter, layer_pairs);
    system.SetGravity({0, -10, 0});
    add_terrain(system);
    RefConst<VehicleCollisionTester> tester = new VehicleCollisionTesterCastCylinder(MOVING);
    if (argc > 1 && std::string_view(argv[1]) == "ray")
        tester = new VehicleCollisionTesterRay(MOVING);
    std::vector<Body *> cars;
    for (int row = 0; row < 10; row++)
        for (int column = 0; column < 10; column++)
            cars.push_back(add_car(system, float(100 + column * 30), float(130 + row * 30), tester));
    system.OptimizeBroadPhase();

    TempAllocatorImpl memory(size_t(1) << 25);
    JobSystemSingleThreaded jobs(cMaxPhysicsJobs);
    std::clock_t start = 0;
    for (int step = 0; step < WARMUP_STEPS + STEP_COUNT; step++) {
        start = step == WARMUP_STEPS ? std::clock() : start;
        system.Update(1.0F / 60, 1, &memory, &jobs);
    }
    double seconds = double(std::clock() - start) / CLOCKS_PER_SEC / STEP_COUNT, speed = 0;
    int upright_count = 0;
    for (const Body *car : cars) {
        speed += double(car->GetLinearVelocity().Dot(car->GetRotation() * -Vec3::sAxisZ())) / CAR_COUNT;
        upright_count += (car->GetRotation() * Vec3::sAxisY()).GetY() > 0.8F;
    }
    std::printf("%g %g %d\n", seconds, speed, upright_count);
    return 0;
}
