// Bullet's btSoftBody, which has no volume constraints. The quality is its number of substeps.
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>

#include <memory>

#include "scene.hpp"

namespace {

using soft_bench::Scene;

constexpr int ITERATIONS_PER_SUBSTEP = 4;
constexpr float BENDING_STIFFNESS = 0.01F;

class BulletPeer {
public:
    BulletPeer(const Scene &scene, int quality) : substep_count(quality), sphere(scene.sphere_radius) {
        world.setGravity({0, -soft_bench::GRAVITY, 0});
        world.getWorldInfo().m_gravity = world.getGravity();
        add_obstacle(floor, scene.floor_height - 1);
        if (scene.sphere_radius > 0)
            add_obstacle(sphere, 0);
        std::vector<btVector3> positions;
        std::vector<btScalar> masses;
        for (const auto &[x, y, z, inverse_mass] : scene.nodes) {
            positions.emplace_back(x, y, z);
            masses.push_back(inverse_mass > 0 ? 1 / inverse_mass : 0);
        }
        body = std::make_unique<btSoftBody>(&world.getWorldInfo(), int(masses.size()), positions.data(), masses.data());
        btSoftBody::Material *bending = body->appendMaterial();
        bending->m_kLST = BENDING_STIFFNESS;
        for (const auto &[a, b] : scene.edges)
            body->appendLink(int(a), int(b));
        for (const auto &[a, b] : scene.bending_edges)
            body->appendLink(int(a), int(b), bending);
        body->randomizeConstraints();
        body->m_cfg.piterations = ITERATIONS_PER_SUBSTEP;
        body->m_cfg.kDF = soft_bench::FRICTION;
        body->getCollisionShape()->setMargin(soft_bench::NODE_RADIUS);
        body->setActivationState(DISABLE_DEACTIVATION);
        world.addSoftBody(body.get());
    }

    void step() {
        for (int i = 0; i < substep_count; i++)
            world.stepSimulation(soft_bench::TIME_STEP / btScalar(substep_count), 0);
    }

    [[nodiscard]] btVector3 get_position(unsigned node) const {
        return body->m_nodes[int(node)].m_x;
    }

private:
    void add_obstacle(btCollisionShape &shape, float height) {
        btRigidBody::btRigidBodyConstructionInfo info(0, nullptr, &shape);
        info.m_startWorldTransform.setOrigin({0, height, 0});
        info.m_friction = 1;
        world.addRigidBody(obstacles.emplace_back(std::make_unique<btRigidBody>(info)).get());
    }

    int substep_count;
    btBoxShape floor{{10, 1, 10}};
    btSphereShape sphere;
    std::vector<std::unique_ptr<btRigidBody>> obstacles;
    std::unique_ptr<btSoftBody> body;
    btSoftBodyRigidBodyCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btSoftRigidDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

} // namespace

int main(int argument_count, char **arguments) {
    return soft_bench::run_peer<BulletPeer>(argument_count, arguments);
}
