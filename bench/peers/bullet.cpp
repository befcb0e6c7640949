// Stock single-precision Bullet, set up as its own examples do: default dispatcher, solver and broadphase.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "driver.hpp"

namespace {

using namespace bench;

btVector3 vector(const float *v) {
    return {v[0], v[1], v[2]};
}

btTransform transform(const float *position, const float *q) {
    return btTransform(btQuaternion(q[0], q[1], q[2], q[3]), vector(position));
}

btTransform placed_at(const btVector3 &position) {
    return btTransform(btMatrix3x3::getIdentity(), position);
}

template <class Callback> std::optional<Hit> hit_of(const Callback &callback) {
    if (!callback.hasHit())
        return std::nullopt;
    const btVector3 &p = callback.m_hitPointWorld, &n = callback.m_hitNormalWorld;
    return Hit{callback.m_closestHitFraction, {p.x(), p.y(), p.z()}, {n.x(), n.y(), n.z()}};
}

// Counts the objects touched. All of one object's points come together.
struct OverlapCounter : btCollisionWorld::ContactResultCallback {
    const btCollisionObject *probe = nullptr, *last = nullptr;
    int count = 0;

    btScalar addSingleResult(btManifoldPoint &point, const btCollisionObjectWrapper *a, int, int,
                             const btCollisionObjectWrapper *b, int, int) override {
        const btCollisionObject *other = (a->getCollisionObject() == probe ? b : a)->getCollisionObject();
        if (point.getDistance() <= 0 && other != last) {
            last = other;
            count++;
        }
        return 0;
    }
};

class Bullet {
public:
    explicit Bullet(const Scene &source) : scene(source), bodies(source.bodies.size()) {
        world.setGravity({0, -GRAVITY, 0});
        probe.setCollisionShape(&sphere);
        for (const Geometry &geometry : scene.geometries)
            shapes.emplace_back(create_shape(geometry));
    }

    void add(int index) {
        const Body &body = scene.bodies[index];
        btCollisionShape *shape = shapes[body.geometry].get();
        btRigidBody::btRigidBodyConstructionInfo info(body.mass, nullptr, shape);
        if (body.mass > 0)
            shape->calculateLocalInertia(body.mass, info.m_localInertia);
        info.m_startWorldTransform = transform(body.position.data(), body.rotation.data());
        if (shape->getShapeType() == TERRAIN_SHAPE_PROXYTYPE)
            info.m_startWorldTransform.getOrigin() += heightfield_center;
        info.m_friction = btSqrt(FRICTION); // Bullet multiplies the two bodies' values.
        bodies[index] = std::make_unique<btRigidBody>(info);
        bodies[index]->setUserIndex(index);
        bodies[index]->setLinearVelocity(vector(body.velocity.data()));
        if (body.mass > 0 && !scene.may_sleep())
            bodies[index]->setActivationState(DISABLE_DEACTIVATION);
        world.addRigidBody(bodies[index].get());
    }

    void remove(int index) {
        world.removeRigidBody(bodies[index].get());
        bodies[index].reset();
    }

    void join(const Joint &joint) {
        btRigidBody &a = *bodies[joint.a], &b = *bodies[joint.b];
        btTransform frame = placed_at(vector(joint.pivot.data()));
        btTransform in_a = a.getWorldTransform().inverseTimes(frame), in_b = b.getWorldTransform().inverseTimes(frame);
        if (joint.type == "hinge") {
            auto hinge = std::make_unique<btHingeConstraint>(a, b, in_a, in_b);
            hinge->setLimit(0, joint.limit);
            constraints.push_back(std::move(hinge));
        } else {
            auto cone = std::make_unique<btConeTwistConstraint>(a, b, in_a, in_b);
            cone->setLimit(joint.limit, joint.limit, joint.limit);
            constraints.push_back(std::move(cone));
        }
        world.addConstraint(constraints.back().get(), true);
    }

    void optimize() {
        broadphase.optimize();
    }

    void put_to_sleep(int index) {
        bodies[index]->setActivationState(ISLAND_SLEEPING);
    }

    // Returns the number of events.
    int step() {
        world.stepSimulation(TIME_STEP, 0);
        return scene.work.events ? collect_events() : 0;
    }

    std::array<float, 7> pose(int index) const {
        btVector3 p = bodies[index]->getCenterOfMassPosition();
        btQuaternion q = bodies[index]->getOrientation();
        return {p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w()};
    }

    std::optional<Hit> cast_ray(const float *origin, const float *translation) const {
        btVector3 from = vector(origin), to = from + vector(translation);
        btCollisionWorld::ClosestRayResultCallback callback(from, to);
        world.rayTest(from, to, callback);
        return hit_of(callback);
    }

    std::optional<Hit> cast_capsule(const float *origin, const float *translation) const {
        btVector3 from = vector(origin), to = from + vector(translation);
        btCollisionWorld::ClosestConvexResultCallback callback(from, to);
        world.convexSweepTest(&capsule, placed_at(from), placed_at(to), callback);
        return hit_of(callback);
    }

    int overlap(const Vector &center) {
        OverlapCounter counter;
        counter.probe = &probe;
        probe.setWorldTransform(placed_at(vector(center.data())));
        world.contactTest(&probe, counter);
        return counter.count;
    }

    void teleport(int index, const Vector &position) {
        btRigidBody &body = *bodies[index];
        body.setCenterOfMassTransform(btTransform(body.getWorldTransform().getBasis(), vector(position.data())));
        body.activate();
        world.updateSingleAabb(&body);
    }

    void set_velocity(int index, const Vector &linear, const Vector &angular) {
        bodies[index]->setLinearVelocity(vector(linear.data()));
        bodies[index]->setAngularVelocity(vector(angular.data()));
        bodies[index]->activate();
    }

    std::array<float, 6> get_velocity(int index) const {
        const btVector3 &v = bodies[index]->getLinearVelocity(), &w = bodies[index]->getAngularVelocity();
        return {v.x(), v.y(), v.z(), w.x(), w.y(), w.z()};
    }

    // Without cleaning its pairs, the body would go on resting on its old contact points.
    void resize(int index) {
        btRigidBody &body = *bodies[index];
        shapes.push_back(std::make_unique<btBoxShape>(btVector3(1, 1, 1) * RESIZED_HALF_EXTENT));
        btVector3 inertia;
        shapes.back()->calculateLocalInertia(body.getMass(), inertia);
        body.setCollisionShape(shapes.back().get());
        body.setMassProps(body.getMass(), inertia);
        body.updateInertiaTensor();
        body.activate();
        broadphase.getOverlappingPairCache()->cleanProxyFromPairs(body.getBroadphaseHandle(), &dispatcher);
        world.updateSingleAabb(&body);
    }

    void create_mover(const float *feet) {
        broadphase.getOverlappingPairCache()->setInternalGhostPairCallback(&ghost_pairs);
        ghost.setCollisionShape(&capsule);
        ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
        mover = std::make_unique<btKinematicCharacterController>(&ghost, &capsule, STEP_HEIGHT, btVector3(0, 1, 0));
        mover->setGravity({0, -GRAVITY, 0});
        mover->setMaxSlope(MAX_SLOPE);
        // The controller turns its ghost as it is told which way is up, so the pose comes after.
        ghost.setWorldTransform(placed_at(vector(feet) + btVector3(0, CAPSULE_HALF, 0)));
        world.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::StaticFilter);
    }

    Footing walk(float x, float z) {
        mover->setWalkDirection({x, 0, z});
        mover->updateAction(&world, TIME_STEP);
        return {mover->onGround(), ghost.getWorldTransform().getOrigin().y() - CAPSULE_HALF};
    }

private:
    btCollisionShape *create_shape(const Geometry &geometry) {
        const float *n = geometry.numbers.data();
        if (geometry.type == "sphere")
            return new btSphereShape(n[0]);
        if (geometry.type == "box")
            return new btBoxShape(vector(n));
        if (geometry.type == "capsule")
            return new btCapsuleShape(n[0], n[1]);
        if (geometry.type == "cylinder")
            return new btCylinderShape({n[0], n[1] / 2, n[0]});
        if (geometry.type == "hull")
            return create_hull(geometry);
        if (geometry.type == "mesh")
            return create_mesh(geometry);
        return geometry.type == "heightfield" ? create_heightfield(geometry) : create_compound(geometry);
    }

    // A hull's margin lies outside it. Dynamics need that; queries would only answer wrongly by it.
    btCollisionShape *create_hull(const Geometry &geometry) const {
        auto *hull = new btConvexHullShape(geometry.numbers.data(), int(geometry.numbers.size() / 3), sizeof(Vector));
        if (scene.work.kind != "steps")
            hull->setMargin(0.001F);
        hull->recalcLocalAabb();
        return hull;
    }

    btCollisionShape *create_mesh(const Geometry &geometry) {
        meshes.push_back(std::make_unique<btTriangleIndexVertexArray>(
            int(geometry.indices.size() / 3), const_cast<int *>(geometry.indices.data()), int(3 * sizeof(int)),
            int(geometry.numbers.size() / 3), const_cast<float *>(geometry.numbers.data()), int(sizeof(Vector))));
        // A quantized tree holds fewer than 2^21 triangles.
        return new btBvhTriangleMeshShape(meshes.back().get(), geometry.indices.size() / 3 < (1U << 21));
    }

    btCollisionShape *create_heightfield(const Geometry &geometry) {
        auto [low, high] = std::minmax_element(geometry.numbers.begin(), geometry.numbers.end());
        int samples = geometry.indices[0];
        auto *field = new btHeightfieldTerrainShape(samples, samples, geometry.numbers.data(), *low, *high, 1, false);
        field->buildAccelerator();
        heightfield_center = btVector3(float(samples - 1), *low + *high, float(samples - 1)) / 2;
        return field;
    }

    btCollisionShape *create_compound(const Geometry &geometry) const {
        auto *compound = new btCompoundShape;
        const float *n = geometry.numbers.data();
        for (size_t i = 0; i < geometry.indices.size(); i++, n += 7)
            compound->addChildShape(transform(n, n + 3), shapes[geometry.indices[i]].get());
        compound->getDynamicAabbTree()->optimizeTopDown();
        return compound;
    }

    // Bullet has no events. Its users compare the touching pairs of one step with those of the last.
    int collect_events() {
        touched.swap(touching);
        touching.clear();
        for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
            const btPersistentManifold *manifold = dispatcher.getManifoldByIndexInternal(i);
            if (manifold->getNumContacts() > 0)
                touching.emplace_back(manifold->getBody0()->getUserIndex(), manifold->getBody1()->getUserIndex());
        }
        std::sort(touching.begin(), touching.end());
        events.clear();
        std::set_symmetric_difference(touching.begin(), touching.end(), touched.begin(), touched.end(),
                                      std::back_inserter(events));
        return int(events.size());
    }

    const Scene &scene;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    std::vector<std::unique_ptr<btTriangleIndexVertexArray>> meshes;
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::vector<std::unique_ptr<btTypedConstraint>> constraints;
    std::vector<std::pair<int, int>> touching, touched, events;
    btVector3 heightfield_center{0, 0, 0};
    btCapsuleShape capsule{CAPSULE_RADIUS, CAPSULE_HEIGHT};
    btSphereShape sphere{OVERLAP_RADIUS};
    btCollisionObject probe;
    btGhostPairCallback ghost_pairs;
    btPairCachingGhostObject ghost;
    std::unique_ptr<btKinematicCharacterController> mover;
};

} // namespace

int main(int argc, char **argv) {
    return bench::run<Bullet>(argc, argv);
}
