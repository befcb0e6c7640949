local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate
local measure_period = require("spec.constraint.joint_fixtures").measure_period
local get_node, get_range = fixtures.get_node, fixtures.get_range

describe("a soft body", function()
    local world
    before_each(function()
        world = bullet3d.world.create()
    end)
    after_each(function()
        world:destroy()
    end)

    local function create_box(position, mass, object_type)
        return world:create_object {
            type = object_type, position = position, mass = mass,
            shape = { type = "box", dimensions = { 0.4, 0.4, 0.4 } } }
    end

    it("falls freely, keeping its shape", function()
        for _, geometry in ipairs { fixtures.make_rope(5, 1, 0, 0), fixtures.make_cloth(3, 1),
            fixtures.make_cube(2) } do
            local body = world:create_soft_body { geometry = geometry }
            local before = body:get_positions()
            simulate(world, 1)
            for i = 1, #before / 3 do
                assert_near(fixtures.get_point(before, i) + vmath.vector3(0, -5, 0), get_node(body, i), 0.006)
            end
        end
    end)

    it("loses the fraction `damping` of its speed each second", function()
        world:set_gravity { 0, 0, 0 }
        local body = world:create_soft_body { geometry = fixtures.make_cloth(2, 1), mass = 2, damping = 0.75 }
        body:apply_force { 120, 0, 0 }
        simulate(world, 1)
        assert_near(0.25, fixtures.measure_max_speed(world, body), 1e-4)
    end)

    it("gains a force times the duration of the next step, whatever its number of substeps", function()
        world:set_gravity { 0, 0, 0 }
        for _, duration in ipairs { 0.5, 0.004, 0.03 } do
            local body = world:create_soft_body { geometry = fixtures.make_cube(1), mass = 4 }
            body:apply_force { 0, 8, 0 }
            world:step(0)
            world:step(duration)
            simulate(world, 0.1)
            assert_near({ 0, 2 * duration, 0 }, fixtures.get_point(body:get_velocities(), 1), 1e-4)
            body:destroy()
        end
    end)

    it("accepts a force on one node, with the index as first or last argument", function()
        world:set_gravity { 0, 0, 0 }
        local rope = world:create_soft_body { geometry = fixtures.make_rope(4, 2, 0, 0) }
        rope:apply_force(5, { 60, 0, 0 })
        rope:apply_force({ 60, 0, 0 }, 5)
        simulate(world, 1)
        assert_near(1, fixtures.measure_max_speed(world, rope), 1e-3)
    end)

    it("hangs at its length from a pin, and falls when it is unpinned", function()
        local rope = world:create_soft_body {
            geometry = fixtures.make_rope(100, 3, 0, 0), pinned = { 1 }, damping = 0.9,
        }
        simulate(world, 8)
        assert_near({ 0, 0, 0 }, get_node(rope, 1), 0)
        assert_near({ 0, -3, 0 }, get_node(rope, 101), 0.01)
        rope:pin(101)
        rope:unpin(1)
        simulate(world, 8)
        assert_near(-3, get_node(rope, 101).y, 0.01)
        rope:unpin(101)
        simulate(world, 2)
        assert.is_true(select(2, get_range(rope, 2)) < -6)
    end)

    it("hangs between two pins as a catenary", function()
        local vertices = {}
        for i = 0, 40 do
            vertices[i + 1] = { i / 20 - 1, (math.abs(i / 20 - 1) - 1) * math.sqrt(0.3811), 0 }
        end
        local chain = world:create_soft_body {
            geometry = { type = "polyline", vertices = vertices }, pinned = { 1, 41 }, bending = 0, damping = 0.9 }
        simulate(world, 6)
        -- A length of 2 sinh 1 over a span of 2 hangs as cosh x.
        assert_near(1 - (math.exp(1) + math.exp(-1)) / 2, get_node(chain, 21).y, 0.01)
    end)

    it("stretches more the less stiff it is", function()
        local lengths = {}
        for i, stiffness in ipairs { 1, 0.5, 0.1 } do
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(10, 0, -1, 0), pinned = { 1 }, stiffness = stiffness, damping = 0.9,
                position = { i, 0, 0 } }
            simulate(world, 5)
            lengths[i] = -get_node(rope, 11).y
        end
        assert_near(1, lengths[1], 1e-4)
        assert.is_true(lengths[2] > 1.01 and lengths[3] > lengths[2] + 0.1)
    end)

    it("as a rod resists bending as a beam does", function()
        local function measure_deflection(bending)
            local rod = world:create_soft_body {
                geometry = fixtures.make_rope(6, 1.2, 0, 0), pinned = { 1, 2 }, bending = bending, damping = 0.99,
                filter = fixtures.SAME_GROUP }
            simulate(world, 5)
            return -get_node(rod, 7).y
        end
        -- A cantilever deflects by its length times (length / bending)³ / 8. This one is clamped between its pinned
        -- nodes.
        assert_near(1.1 * 1.1 ^ 3 / 8 / 1.5 ^ 3, measure_deflection(1.5), 0.015)
        assert.is_true(measure_deflection(0.5) < 0.85 and measure_deflection(nil) < measure_deflection(0) - 0.005)
        assert_near(1, measure_deflection(0), 0.01)
    end)

    it("as a closed rod stays a ring", function()
        local vertices = {}
        for i = 1, 12 do
            vertices[i] = { math.cos(i * math.pi / 6), math.sin(i * math.pi / 6), 0 }
        end
        local ring = world:create_soft_body {
            geometry = { type = "polyline", vertices = vertices, closed = true }, pinned = { 3 }, bending = 4 }
        simulate(world, 3)
        assert_near(2, vmath.length(get_node(ring, 12) - get_node(ring, 6)), 0.05)
        assert_near(2 * math.sin(math.pi / 12), vmath.length(get_node(ring, 12) - get_node(ring, 1)), 1e-3)
    end)

    it("as a shell welds coincident vertices", function()
        local cloth = world:create_soft_body { pinned = { 1 }, geometry = {
            type = "mesh", indices = { 1, 2, 3, 4, 5, 6 },
            vertices = { { 0, 0, 0 }, { 0, 0, 1 }, { 1, 0, 0 }, { 1, 0, 0 }, { 0, 0, 1 }, { 1, 0, 1 } },
        } }
        simulate(world, 2)
        assert_near(get_node(cloth, 3), get_node(cloth, 4), 0)
        assert.is_true(vmath.length(get_node(cloth, 6)) < 1.42)
    end)

    for _, stiffness in ipairs { 1, 0.05 } do
        it(("as a volume of stiffness %g lands, keeps its volume and comes to rest"):format(stiffness), function()
            world:create_object { type = "static", shape = { type = "plane" } }
            local cube = world:create_soft_body {
                geometry = fixtures.make_cube(3), position = { 0, 2, 0 }, rotation = vmath.quat_rotation_z(0.3),
                stiffness = stiffness }
            simulate(world, 12, function()
                assert_near(1, fixtures.compute_volume(cube), 0.05)
            end)
            local bottom, top = get_range(cube, 2)
            assert_near(0.01, bottom, 1e-3)
            assert_near(1, top, 0.03)
            assert_near(1, fixtures.compute_volume(cube), 0.005)
            assert_near(0, fixtures.measure_max_speed(world, cube), 0.01)
        end)
    end

    for _, mass in ipairs { 0.01, 1, 500 } do
        it(("as a rope carries a box of mass %g"):format(mass), function()
            local load = create_box({ 0, -2, 0 }, mass)
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(20, 0, -2, 0), pinned = { 1 }, mass = 1,
            }
            rope:attach(21, load)
            simulate(world, 5)
            assert_near({ 0, -2, 0 }, load:get_position(), 0.01)
            assert_near({ 0, 0, 0 }, load:get_linear_velocity(), 0.02)
            assert_near(load:get_position(), get_node(rope, 21))
            rope:unpin(21)
            load:set_position { 5, 0, 0 }
            simulate(world, 0.5)
            assert_near(-5, load:get_linear_velocity().y, 0.02)
        end)
    end

    it("swings a load with the period of a pendulum", function()
        local load = create_box({ 0, -2, 0 }, 50)
        load:set_linear_velocity { 0.5, 0, 0 }
        local rope = world:create_soft_body { geometry = fixtures.make_rope(10, 0, -2, 0), pinned = { 1 }, mass = 0.1 }
        rope:attach(11, load)
        assert_near(2 * math.pi * math.sqrt(0.2),
            measure_period(world, 12, function() return load:get_position().x end), 0.02)
    end)

    it("shares a load with other ropes", function()
        local load = create_box({ 0, -1.2, 0 }, 20)
        for i = 0, 3 do
            world:create_soft_body {
                geometry = fixtures.make_rope(5, 0, -1, 0),
                position = { i % 2 * 0.4 - 0.2, 0, math.floor(i / 2) * 0.4 - 0.2 },
                pinned = { 1 } }:attach(6, load)
        end
        simulate(world, 5)
        assert_near({ 0, -1.2, 0 }, load:get_position(), 0.01)
        assert_near({ 0, 0, 0, 1 }, load:get_rotation(), 0.01)
    end)

    it("carries a heavy load from a light object that a constraint holds", function()
        local hook, load = create_box({ 0, 0.2, 0 }, 1), create_box({ 0, -2.2, 0 }, 50)
        bullet3d.constraint.create_point_to_point(hook, nil, { pivot_a = { 0, 0.2, 0 } })
        local rope = world:create_soft_body { geometry = fixtures.make_rope(10, 0, -2, 0) }
        rope:attach(1, hook)
        rope:attach(11, load)
        simulate(world, 3)
        assert_near({ 0, -2.2, 0 }, load:get_position(), 0.01)
        assert_near({ 0, 0, 0 }, load:get_linear_velocity(), 0.01)
    end)

    it("follows a kinematic object that it is attached to", function()
        local hook = create_box({ 0, 0.2, 0 }, nil, "kinematic")
        local rope = world:create_soft_body { geometry = fixtures.make_rope(10, 0, -1, 0) }
        rope:attach(1, hook)
        hook:set_linear_velocity { 0, 2, 0 }
        simulate(world, 1)
        assert_near({ 0, 2, 0 }, get_node(rope, 1))
        assert_near({ 0, 1, 0 }, get_node(rope, 11), 0.01)
    end)

    it("tows one object behind another, conserving momentum", function()
        world:set_gravity { 0, 0, 0 }
        local leader, follower = create_box({ 2.2, 0, 0 }, 300), create_box({ -0.2, 0, 0 }, 99)
        local rope = world:create_soft_body { geometry = fixtures.make_rope(10, 2, 0, 0), mass = 1 }
        rope:attach(1, follower)
        rope:attach(11, leader)
        leader:set_linear_velocity { 4, 0, 0 }
        simulate(world, 0.5)
        assert_near(1200, 300 * leader:get_linear_velocity().x + 100 * follower:get_linear_velocity().x, 3)
        assert.is_true(leader:get_position().x - follower:get_position().x < 2.45)
    end)

    it("is detached from an object that is disabled or destroyed", function()
        local hook = create_box({ 0, 0.3, 0 }, nil, "static")
        local rope = world:create_soft_body { geometry = fixtures.make_rope(4, 0, -1, 0) }
        rope:attach(1, hook)
        hook:set_enabled(false)
        simulate(world, 0.2)
        assert_near(-0.2, get_node(rope, 1).y, 0.005)
        hook:set_enabled(true)
        simulate(world, 2)
        assert_near(0, get_node(rope, 1).y)
        hook:destroy()
        simulate(world, 1)
        assert.is_true(rope:is_valid() and get_node(rope, 1).y < -4)
    end)

    it("drops its load when it is destroyed", function()
        local load = create_box({ 0, -1.2, 0 }, 1)
        local rope = world:create_soft_body { geometry = fixtures.make_rope(4, 0, -1, 0), pinned = { 1 } }
        rope:attach(5, load)
        simulate(world, 4)
        rope:destroy()
        simulate(world, 1)
        assert_near(-10, load:get_linear_velocity().y, 0.02)
    end)

    for name, definition in pairs {
        ["a fine cloth"] = { geometry = fixtures.make_cloth(32, 2), bending = 0 },
        ["a stiff sheet"] = { geometry = fixtures.make_cloth(16, 2), bending = 1 },
        ["a curtain"] = { geometry = fixtures.make_cloth(16, 2), pinned = { 1, 17 } },
    } do
        it("comes to rest over a sphere as " .. name, function()
            world:create_object { type = "static", shape = { type = "plane" } }
            world:create_object { type = "static", shape = { type = "sphere" } }
            definition.position, definition.damping = { 0, 1.2, 0 }, 0.9
            local body = world:create_soft_body(definition)
            simulate(world, 7, function()
                assert.is_true(select(2, get_range(body, 2)) < 1.5)
            end)
            assert_near(0, fixtures.measure_max_speed(world, body), 0.01)
        end)
    end

    it("stays finite under extreme loads", function()
        world:create_object { type = "static", shape = { type = "plane", distance = -2 } }
        for _, geometry in ipairs { fixtures.make_rope(5, 1, 0, 0), fixtures.make_cloth(2, 1),
            fixtures.make_cube(1) } do
            for _, mass in ipairs { 1e-30, 1e30 } do
                local body = world:create_soft_body { geometry = geometry, mass = mass, pinned = { 1 } }
                body:attach(2, create_box({ 0, 1, 0 }, 1))
                support.step_world(world, 10, function()
                    body:apply_force(3, { 1e30, -1e30, 0 })
                end)
                for _, number in ipairs(body:get_positions()) do
                    assert.is_true(math.abs(number) <= 2e9)
                end
            end
        end
    end)
end)
