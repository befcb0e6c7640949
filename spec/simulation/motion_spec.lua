local bullet3d = require "bullet3d"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local assert_near, simulate, vmath = support.assert_near, support.simulate, bullet3d.vmath

describe("a body with shapes offset from its origin", function()
    local OFFSET_SHAPES = { { type = "box", position = { 3, 0, 0 } }, { type = "box", position = { 4, 0, 1 } } }

    it("stays at rest", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local body = scenes.create_box(world, { shapes = OFFSET_SHAPES })
        simulate(world, 3)
        assert_near({ 0, 0.5, 0 }, body:get_position(), 1e-3)
    end)

    it("does not rotate from a central impulse, and rotates about its center of mass", function()
        local world = scenes.create_zero_gravity_world()
        local body = scenes.create_box(world, { shapes = OFFSET_SHAPES })
        body:apply_central_impulse { 0, 2, 0 }
        simulate(world, 1)
        assert_near({ 0, 1.5, 0 }, body:get_position())
        body:set_linear_velocity { 0, 0, 0 }
        body:set_angular_velocity { 0, 2, 0 }
        simulate(world, 1)
        assert_near({ 3.5, 1.5, 0.5 }, body:get_center_of_mass_position())
    end)
end)

describe("free motion", function()
    it("integrates an angular velocity of 200 rad/s without clamping", function()
        local world = scenes.create_zero_gravity_world()
        local box = scenes.create_box(world, { angular_velocity = { 0, 200, 0 } })
        support.step_world(world)
        assert_near(vmath.quat_rotation_y(200 / 60), box:get_rotation())
    end)

    it("conserves a tumbling body's angular momentum", function()
        local world = bullet3d.world.create { gravity = { 0, 0, 0 }, time_step = 1 / 600 }
        local body = world:create_object {
            shape = { type = "box", dimensions = { 1, 2, 3 } }, angular_velocity = { 1, 2, 0.5 },
        }
        local function get_angular_momentum()
            local rotation = body:get_rotation()
            local local_velocity = vmath.rotate(vmath.conj(rotation), body:get_angular_velocity())
            return vmath.rotate(rotation, vmath.mul_per_elem(body:get_local_inertia(), local_velocity))
        end
        local before = get_angular_momentum()
        world:step(2)
        assert_near(before, get_angular_momentum(), 0.1)
    end)

    it("loses the fraction `damping` of its speed each second", function()
        local world = scenes.create_zero_gravity_world()
        local box = scenes.create_box(world, {
            linear_velocity = { 8, 0, 0 }, angular_velocity = { 0, 8, 0 }, linear_damping = 0.25, angular_damping = 0.5,
        })
        simulate(world, 1)
        assert_near(6, box:get_linear_velocity().x)
        assert_near(4, box:get_angular_velocity().y)
    end)

    it("simulates all the elapsed time, and delivers force * dt with the next substep", function()
        local world = scenes.create_zero_gravity_world()
        local box = scenes.create_box(world, { linear_velocity = { 1, 0, 0 } })
        for _ = 1, 30 do
            world:step(1 / 30)
        end
        assert_near(1, box:get_position().x)
        box:apply_central_force { 0, 60, 0 }
        assert.equal(0, (world:step(1 / 120)))
        assert.equal(1, (world:step(1 / 120)))
        assert_near(60 / 120, box:get_linear_velocity().y)
    end)

    it("gains no speed from starting in an overlap", function()
        for _, overlap in ipairs { 0.001, 0.03, 0.4 } do
            local world = scenes.create_zero_gravity_world()
            local a, b = scenes.create_box(world), scenes.create_box(world, { position = { 1 - overlap, 0.5, 0 } })
            simulate(world, 1.5)
            assert_near({ 0, 0, 0 }, a:get_linear_velocity())
            assert_near(1, b:get_position().x - a:get_position().x, 1e-3)
        end
    end)
end)

describe("a kinematic body", function()
    local function create_platform(world, fields)
        fields.type = "kinematic"
        return scenes.create_floor(world, fields)
    end

    it("moves by its velocity and carries a resting body at any speed", function()
        for _, velocity in ipairs { { 1, 0, 0 }, { 0, 1, 0 }, { 0, -1, 0 }, { 0.01, 0, 0 } } do
            local world = bullet3d.world.create()
            local platform, box = create_platform(world, { linear_velocity = velocity }), scenes.create_box(world)
            simulate(world, 5)
            assert_near({ 5 * velocity[1], 5 * velocity[2] - 0.5, 0 }, platform:get_position())
            assert_near(velocity, box:get_linear_velocity(), 1e-3)
            assert_near(1, box:get_position().y - platform:get_position().y, 1e-3)
        end
    end)

    it("rotates a resting body", function()
        local world = bullet3d.world.create()
        create_platform(world, { angular_velocity = { 0, 0.5, 0 } })
        local box = scenes.create_box(world, { position = { 2, 0.5, 0 } })
        simulate(world, 3)
        assert_near({ 0, 0.5, 0 }, box:get_angular_velocity(), 0.01)
        assert_near(1, vmath.length(box:get_linear_velocity()), 0.03)
    end)

    it("wakes a body resting on it when it starts, and a sleeping body that it hits", function()
        local world = bullet3d.world.create()
        local platform, box = create_platform(world, {}), scenes.create_box(world)
        local pusher = scenes.create_box(world, { type = "kinematic", position = { -3, 0.5, 0 } })
        simulate(world, 3)
        assert.is_false(box:is_awake())
        pusher:set_linear_velocity { 1, 0, 0 }
        simulate(world, 3)
        assert_near(1, box:get_position().x, 0.01)
        pusher:destroy()
        simulate(world, 4)
        assert.is_false(box:is_awake())
        platform:set_linear_velocity { 0, -1, 0 }
        simulate(world, 1)
        assert_near(-0.5, box:get_position().y, 0.01)
    end)

    it("gets no velocity from a teleport", function()
        local world = bullet3d.world.create()
        local platform, box = create_platform(world, {}), scenes.create_box(world)
        simulate(world, 0.5)
        platform:set_position { 50, -0.5, 0 }
        simulate(world, 0.5)
        assert_near({ 0, 0, 0 }, platform:get_linear_velocity())
        assert_near({ 0, 0.5, 0 }, box:get_position(), 1e-3)
    end)
end)
