// A C++ host of stock Bullet, as the Lua module `bullet_host`. It includes no header of bullet3d: it receives
// btCollisionShape pointers as light userdata, and .bullet files as strings. Vectors and rotations are arrays.
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletFileLoader/btBulletFile.h>
#include <BulletWorldImporter/btBulletWorldImporter.h>
#include <btBulletDynamicsCommon.h>
#include <lua.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr const char *WORLD_TYPE = "bullet_host.world";

struct HostWorld {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    btBulletWorldImporter importer{&world};
    std::vector<std::unique_ptr<btRigidBody>> bodies;

    ~HostWorld() {
        for (const auto &body : bodies)
            world.removeRigidBody(body.get());
        importer.deleteAllData();
    }
};

double read_element(lua_State *L, int index, int element) {
    luaL_checktype(L, index, LUA_TTABLE);
    lua_rawgeti(L, index, element);
    const double value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return value;
}

btVector3 read_vector(lua_State *L, int index) {
    return {read_element(L, index, 1), read_element(L, index, 2), read_element(L, index, 3)};
}

// A position at `index` and a rotation after it.
btTransform read_transform(lua_State *L, int index) {
    const btVector3 axis = read_vector(L, index + 1);
    return btTransform({axis.x(), axis.y(), axis.z(), read_element(L, index + 1, 4)}, read_vector(L, index));
}

btCollisionShape *read_shape(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TLIGHTUSERDATA);
    return static_cast<btCollisionShape *>(lua_touserdata(L, index));
}

btConvexShape *read_convex_shape(lua_State *L, int index) {
    luaL_argcheck(L, read_shape(L, index)->isConvex(), index, "expected a convex shape");
    return static_cast<btConvexShape *>(read_shape(L, index));
}

HostWorld &read_world(lua_State *L) {
    return **static_cast<HostWorld **>(luaL_checkudata(L, 1, WORLD_TYPE));
}

void push_numbers(lua_State *L, const btScalar *numbers, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

void set_field(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void set_field(lua_State *L, const char *name, const btVector3 &value) {
    push_numbers(L, value, 3);
    lua_setfield(L, -2, name);
}

void set_transform_fields(lua_State *L, const btTransform &transform) {
    set_field(L, "position", transform.getOrigin());
    push_numbers(L, transform.getRotation(), 4);
    lua_setfield(L, -2, "rotation");
}

// describe_shape(shape) -> { name, children = { { shape, position, rotation } } }
int describe_shape(lua_State *L) {
    btCollisionShape *shape = read_shape(L, 1);
    lua_newtable(L);
    lua_pushstring(L, shape->getName());
    lua_setfield(L, -2, "name");
    lua_newtable(L);
    auto *compound = dynamic_cast<btCompoundShape *>(shape);
    for (int i = 0; compound && i < compound->getNumChildShapes(); i++) {
        lua_newtable(L);
        lua_pushlightuserdata(L, compound->getChildShape(i));
        lua_setfield(L, -2, "shape");
        set_transform_fields(L, compound->getChildTransform(i));
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "children");
    return 1;
}

// get_aabb(shape, position, rotation) -> { lower, upper }
int get_aabb(lua_State *L) {
    btVector3 lower, upper;
    read_shape(L, 1)->getAabb(read_transform(L, 2), lower, upper);
    lua_newtable(L);
    set_field(L, "lower", lower);
    set_field(L, "upper", upper);
    return 1;
}

// get_support(shape, position, rotation, direction) -> point
int get_support(lua_State *L) {
    const btTransform transform = read_transform(L, 2);
    const btVector3 direction = read_vector(L, 4) * transform.getBasis();
    push_numbers(L, transform * read_convex_shape(L, 1)->localGetSupportingVertex(direction), 3);
    return 1;
}

// compute_distance(shape_a, position_a, rotation_a, shape_b, position_b, rotation_b) -> signed distance
int compute_distance(lua_State *L) {
    const btConvexShape *a = read_convex_shape(L, 1), *b = read_convex_shape(L, 4);
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA = read_transform(L, 2);
    input.m_transformB = read_transform(L, 5);
    btVoronoiSimplexSolver simplex;
    btGjkEpaPenetrationDepthSolver penetration;
    btPointCollector result;
    btGjkPairDetector(a, b, &simplex, &penetration).getClosestPoints(input, result, nullptr);
    lua_pushnumber(L, result.m_distance);
    return 1;
}

// read_bodies(bytes) -> the fields of each btRigidBodyDoubleData that the importer does not apply
int read_bodies(lua_State *L) {
    size_t size = 0;
    const char *source = luaL_checklstring(L, 1, &size);
    std::string bytes(source, size);
    bParse::btBulletFile file(bytes.data(), static_cast<int>(size));
    file.parse(0);
    lua_newtable(L);
    for (int i = 0; i < file.m_rigidBodies.size(); i++) {
        const auto *data = reinterpret_cast<const btRigidBodyDoubleData *>(file.m_rigidBodies[i]);
        lua_newtable(L);
        for (const auto &[name, vector] : {std::pair{"linear_velocity", &data->m_linearVelocity},
                                           std::pair{"angular_velocity", &data->m_angularVelocity},
                                           std::pair{"inverse_inertia", &data->m_invInertiaLocal}}) {
            push_numbers(L, vector->m_floats, 3);
            lua_setfield(L, -2, name);
        }
        set_field(L, "linear_damping", data->m_linearDamping);
        set_field(L, "collision_flags", data->m_collisionObjectData.m_collisionFlags);
        set_field(L, "filter_group", data->m_collisionObjectData.m_collisionFilterGroup);
        set_field(L, "filter_mask", data->m_collisionObjectData.m_collisionFilterMask);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

// world:add_body(shape, position, rotation, mass)
int add_body(lua_State *L) {
    HostWorld &host = read_world(L);
    btCollisionShape *shape = read_shape(L, 2);
    const btTransform transform = read_transform(L, 3);
    const double mass = luaL_optnumber(L, 5, 0);
    btVector3 inertia(0, 0, 0);
    if (mass > 0)
        shape->calculateLocalInertia(mass, inertia);
    btRigidBody &body = *host.bodies.emplace_back(std::make_unique<btRigidBody>(mass, nullptr, shape, inertia));
    body.setCenterOfMassTransform(transform);
    host.world.addRigidBody(&body);
    return 0;
}

// world:import(bytes) -> whether btBulletWorldImporter has loaded the file
int import_file(lua_State *L) {
    HostWorld &host = read_world(L);
    size_t size = 0;
    const char *source = luaL_checklstring(L, 2, &size);
    std::string bytes(source, size);
    lua_pushboolean(L, host.importer.loadFileFromMemory(bytes.data(), static_cast<int>(size)));
    return 1;
}

// world:cast_ray(origin, translation) -> { fraction, normal } or nil
int cast_ray(lua_State *L) {
    HostWorld &host = read_world(L);
    const btVector3 from = read_vector(L, 2), to = from + read_vector(L, 3);
    btCollisionWorld::ClosestRayResultCallback result(from, to);
    host.world.rayTest(from, to, result);
    if (!result.hasHit())
        return 0;
    lua_newtable(L);
    set_field(L, "fraction", result.m_closestHitFraction);
    set_field(L, "normal", result.m_hitNormalWorld.normalized());
    return 1;
}

// world:step(count, [damping]) steps by 1/60 s without sleeping. The importer drops damping, so it is given here.
int step_world(lua_State *L) {
    btDiscreteDynamicsWorld &world = read_world(L).world;
    const double damping = luaL_optnumber(L, 3, 0);
    for (int i = 0; i < world.getNumCollisionObjects(); i++) {
        btRigidBody *body = btRigidBody::upcast(world.getCollisionObjectArray()[i]);
        body->setDamping(damping, damping);
        if (!body->isStaticObject())
            body->setActivationState(DISABLE_DEACTIVATION);
    }
    for (lua_Integer count = luaL_checkinteger(L, 2); count > 0; count--)
        world.stepSimulation(1.0 / 60, 0);
    return 0;
}

// world:get_bodies() -> { { name, shape, position, rotation, mass, friction, restitution, gravity } }
int get_bodies(lua_State *L) {
    HostWorld &host = read_world(L);
    lua_newtable(L);
    for (int i = 0; i < host.world.getNumCollisionObjects(); i++) {
        btRigidBody *body = btRigidBody::upcast(host.world.getCollisionObjectArray()[i]);
        lua_newtable(L);
        lua_pushstring(L, host.importer.getNameForPointer(body));
        lua_setfield(L, -2, "name");
        lua_pushlightuserdata(L, body->getCollisionShape());
        lua_setfield(L, -2, "shape");
        set_transform_fields(L, body->getWorldTransform());
        set_field(L, "mass", body->getMass());
        set_field(L, "friction", body->getFriction());
        set_field(L, "restitution", body->getRestitution());
        set_field(L, "gravity", body->getGravity());
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

template <typename Joint> void set_six_axis_fields(lua_State *L, Joint *joint) {
    if (!joint)
        return;
    joint->calculateTransforms();
    set_field(L, "angles", {joint->getAngle(0), joint->getAngle(1), joint->getAngle(2)});
    set_field(
        L, "positions",
        {joint->getRelativePivotPosition(0), joint->getRelativePivotPosition(1), joint->getRelativePivotPosition(2)});
}

void set_joint_fields(lua_State *L, btTypedConstraint *joint) {
    const btTransform &a = joint->getRigidBodyA().getWorldTransform(), &b = joint->getRigidBodyB().getWorldTransform();
    if (auto *hinge = dynamic_cast<btHingeConstraint *>(joint))
        set_field(L, "angle", hinge->getHingeAngle());
    if (auto *slider = dynamic_cast<btSliderConstraint *>(joint)) {
        slider->calculateTransforms(a, b);
        slider->testLinLimits();
        set_field(L, "position", slider->getLinearPos());
    }
    if (auto *cone = dynamic_cast<btConeTwistConstraint *>(joint)) {
        const btMatrix3x3 &identity = btMatrix3x3::getIdentity();
        cone->calcAngleInfo2(a, b, identity, identity);
        set_field(L, "twist_angle", cone->getTwistAngle());
    }
    set_six_axis_fields(L, dynamic_cast<btGeneric6DofConstraint *>(joint));
    set_six_axis_fields(L, dynamic_cast<btGeneric6DofSpring2Constraint *>(joint));
}

// world:get_joints() -> for each constraint, its btTypedConstraintType, its settings and what its class measures
int get_joints(lua_State *L) {
    btDiscreteDynamicsWorld &world = read_world(L).world;
    lua_newtable(L);
    for (int i = 0; i < world.getNumConstraints(); i++) {
        btTypedConstraint *joint = world.getConstraint(i);
        lua_newtable(L);
        set_field(L, "type", joint->getConstraintType());
        set_field(L, "breaking_impulse", joint->getBreakingImpulseThreshold());
        lua_pushboolean(L, joint->isEnabled());
        lua_setfield(L, -2, "enabled");
        lua_pushboolean(L, joint->getRigidBodyA().checkCollideWith(&joint->getRigidBodyB()));
        lua_setfield(L, -2, "collide_connected");
        set_joint_fields(L, joint);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

// world:destroy() must be called while the borrowed shapes are valid.
int destroy_world(lua_State *L) {
    delete std::exchange(*static_cast<HostWorld **>(luaL_checkudata(L, 1, WORLD_TYPE)), nullptr);
    return 0;
}

void set_functions(lua_State *L, std::initializer_list<luaL_Reg> functions) {
    for (const luaL_Reg &function : functions) {
        lua_pushcfunction(L, function.func);
        lua_setfield(L, -2, function.name);
    }
}

int create_world(lua_State *L) {
    auto **handle = static_cast<HostWorld **>(lua_newuserdata(L, sizeof(HostWorld *)));
    *handle = new HostWorld;
    luaL_getmetatable(L, WORLD_TYPE);
    lua_setmetatable(L, -2);
    return 1;
}

} // namespace

extern "C" [[gnu::visibility("default")]] int luaopen_bullet_host(lua_State *L) {
    luaL_newmetatable(L, WORLD_TYPE);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    set_functions(L, {{"add_body", add_body},
                      {"import", import_file},
                      {"cast_ray", cast_ray},
                      {"step", step_world},
                      {"get_bodies", get_bodies},
                      {"get_joints", get_joints},
                      {"destroy", destroy_world}});
    lua_newtable(L);
    set_functions(L, {{"create_world", create_world},
                      {"describe_shape", describe_shape},
                      {"get_aabb", get_aabb},
                      {"get_support", get_support},
                      {"compute_distance", compute_distance},
                      {"read_bodies", read_bodies}});
    return 1;
}
