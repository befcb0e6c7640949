-- Soft bodies with rigid bodies, joints and sleep.
local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local support = require "spec.support"
local constraint, vmath = bullet3d.constraint, bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate
local get_node, get_range = fixtures.get_node, fixtures.get_range

describe("a soft body", function()
    local world
    before_each(function()
        world = bullet3d.world.create()
    end)
    after_each(function()
        world:destroy()
    end)

    local function create_sphere(position, mass, radius)
        return world:create_object { position = position, mass = mass, shape = { type = "sphere", radius = radius } }
    end

    local function create_box(position, mass, dimensions)
        return world:create_object {
            position = position, mass = mass, shape = { type = "box", dimensions = dimensions } }
    end

    local function create_floor()
        return world:create_object { type = "static", shape = { type = "plane" } }
    end

    describe("that is attached to a rigid body", function()
        for _, mass in ipairs { 1e-4, 1, 1e5 } do
            for _, offset in ipairs { 0, 0.1, 2 } do
                it(("gains no energy from a mass of %g at an offset of %g"):format(mass, offset), function()
                    local rope = world:create_soft_body { geometry = fixtures.make_rope(20, 2, 0, 0), pinned = { 1 } }
                    local cloth = world:create_soft_body {
                        geometry = fixtures.make_cloth(4, 2), position = { 1, 0, 5 }, pinned = { 11 } }
                    local loads = { create_sphere({ 2 + offset, 0, 0 }, mass, 0.05),
                        create_sphere({ 2 + offset, 0, 5 }, mass, 0.05) }
                    rope:attach(21, loads[1])
                    cloth:attach(15, loads[2])
                    simulate(world, 3, function()
                        for i, load in ipairs(loads) do
                            local position = load:get_position() - vmath.vector3(0, 0, 5 * i - 5)
                            assert.is_true(vmath.length(position) < 2.05 + offset)
                            -- A light load is thrown by the end of the soft body, as by a whip.
                            local speed = vmath.length(load:get_linear_velocity())
                            assert.is_true(mass * (speed ^ 2 / 2 + 10 * position.y) < 0.5 * mass + 40)
                        end
                    end)
                end)
            end
        end

        for _, segments in ipairs { 5, 100 } do
            it(("loses under 1%% of its amplitude in each period of a pendulum on %d segments"):format(segments),
                function()
                local x, y = 2 * math.sin(0.3), -2 * math.cos(0.3)
                local rope = world:create_soft_body {
                    geometry = fixtures.make_rope(segments, x, y, 0), pinned = { 1 }, mass = 0.1, bending = 0 }
                local load = create_sphere({ x, y, 0 }, 50, 0.05)
                rope:attach(segments + 1, load)
                simulate(world, 4 * 2 * math.pi * math.sqrt(0.2) * (1 + 0.3 ^ 2 / 16))
                assert_near({ x, y, 0 }, load:get_position(), 4 * 0.01 * x)
            end)
        end

        it("does not spin under a load of a hundred times its mass", function()
            local cube = world:create_soft_body { geometry = fixtures.make_cube(2), pinned = { 17 }, damping = 0.9 }
            cube:attach(11, create_sphere({ 0, -0.5, 0 }, 100, 0.1))
            simulate(world, 1.5)
            assert_near({ -0.5, 0, -0.5 }, get_node(cube, 4), 0.03)
        end)

        it("accelerates an Atwood machine by the difference of its masses", function()
            world:create_object { type = "static", friction = 0, rotation = vmath.quat_rotation_x(math.pi / 2),
                shape = { type = "capsule", radius = 0.29, height = 2 } }
            local points = {}
            for i = -20, 40 do
                local arc = math.max(0, math.min(i, 20))
                local angle = math.pi * arc / 20
                points[#points + 1] = { -0.3 * math.cos(angle), 0.3 * math.sin(angle) - math.abs(i - arc) * 0.1, 0 }
            end
            local rope = world:create_soft_body {
                geometry = { type = "polyline", vertices = points }, mass = 0.5, bending = 0 }
            local heavy, light = create_sphere(points[1], 30, 0.1), create_sphere(points[61], 20, 0.1)
            rope:attach(1, heavy)
            rope:attach(61, light)
            simulate(world, 0.75)
            assert_near(10 * 10 / 50.5 * 0.75 ^ 2, light:get_position().y - heavy:get_position().y, 0.05)
        end)

        -- A horizontal arm of 2 kg and length 1 on a hinge at the origin, with 10 kg on a rope from its end.
        local function create_crane()
            local arm = create_box({ 0.5, 0, 0 }, 2, { 1, 0.1, 0.1 })
            local hinge = constraint.create_hinge(arm, nil, {
                frame_a_position = { -0.5, 0, 0 }, frame_a_rotation = { 0, 0, 0, 1 } })
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(10, 0, -1, 0), position = { 1, -0.05, 0 }, mass = 0.01 }
            local load = create_sphere({ 1, -1.15, 0 }, 10, 0.1)
            load:set_linear_damping(0.9)
            rope:attach(1, arm)
            rope:attach(11, load)
            return arm, hinge, load
        end

        it("is held by the limit of a joint, which reports the load", function()
            local arm, hinge, load = create_crane()
            hinge:set_hinge_limits(0, 0)
            simulate(world, 1.5)
            assert_near({ 0.5, 0, 0 }, arm:get_position(), 2e-3)
            assert_near({ 0, 0, 0 }, load:get_linear_velocity(), 0.01)
            assert_near({ 0, 120.1, 0 }, hinge:get_force(), 1)
        end)

        for torque, is_strong in pairs { [130] = true, [90] = false } do
            it(("needs 110 N m from a motor that has %d"):format(torque), function()
                local arm, hinge = create_crane()
                hinge:set_hinge_motor(true, 0, torque / 60)
                simulate(world, 1)
                assert.equal(is_strong, arm:get_position().y > -0.01)
            end)
        end

        for mass, slides in pairs { [4] = false, [6] = true } do
            it(("pulls with %d kg against the friction of 10 kg"):format(mass), function()
                world:set_gravity { 0, 0, 0 }
                create_floor()
                local block = create_box({ 0, 0.1, 0 }, 10, { 1, 0.2, 1 })
                local weight = create_sphere({ 2.55, 0.1, 0 }, mass, 0.05)
                block:set_gravity { 0, -10, 0 }
                weight:set_gravity { 10, 0, 0 }
                local rope = world:create_soft_body {
                    geometry = fixtures.make_rope(8, 2, 0, 0), position = { 0.5, 0.1, 0 }, mass = 0.01 }
                rope:attach(1, block)
                rope:attach(9, weight)
                simulate(world, 1)
                assert_near(slides and (60 - 50) / 16 or 0, block:get_linear_velocity().x, 0.02)
            end)
        end

        for _, mass in ipairs { 1e-4, 0.002, 50 } do
            it(("lands with a pole of mass %g along its edge, and comes to rest"):format(mass), function()
                create_floor()
                local cloth = world:create_soft_body { geometry = fixtures.make_cloth(8, 1), position = { 0, 1, 0 } }
                local pole = create_box({ 0, 1, -0.54 }, mass, { 1.2, 0.04, 0.04 })
                for node = 1, 9 do
                    cloth:attach(node, pole)
                end
                simulate(world, 2, function()
                    assert.is_true(vmath.length(pole:get_linear_velocity()) < 10)
                end)
                assert.is_true(pole:get_position().y < 0.04)
                assert_near(0, fixtures.measure_max_speed(world, cloth), 0.02)
            end)
        end
    end)

    it("supports a stack at rest", function()
        create_floor()
        world:create_soft_body { geometry = fixtures.make_cube(2), position = { 0, 0.51, 0 }, mass = 20 }
        local lower, upper = create_box({ 0, 1.22, 0 }, 5, { 0.8, 0.4, 0.8 }),
            create_box({ 0, 1.62, 0 }, 5, { 0.4, 0.4, 0.4 })
        simulate(world, 1.5)
        assert_near({ 0, 1.62, 0 }, upper:get_position(), 0.005)
        assert_near({ 0, 0, 0 }, lower:get_linear_velocity(), 0.005)
        assert_near({ 0, 0, 0 }, upper:get_linear_velocity(), 0.005)
    end)

    it("does not change the path of a rigid body that passes near it", function()
        local near, far = create_sphere({ 0.73, 1, 0 }, 1, 0.2), create_sphere({ 50, 1, 0 }, 1, 0.2)
        world:create_soft_body { geometry = fixtures.make_cloth(4, 1), pinned = fixtures.get_corner_nodes(4) }
        simulate(world, 1)
        assert.equal(far:get_position().y, near:get_position().y)
    end)

    describe("that is at rest", function()
        local floor, box, cloth
        before_each(function()
            floor, box = create_floor(), create_box({ 0, 0.25, 0 }, 5, { 1, 0.5, 1 })
            cloth = world:create_soft_body { geometry = fixtures.make_cloth(3, 0.6), position = { 0, 0.52, 0 } }
            simulate(world, 1)
            assert.is_true(cloth:is_awake() and box:is_awake())
            simulate(world, 2)
            assert.is_false(cloth:is_awake() or box:is_awake())
        end)

        it("sleeps without moving", function()
            local positions = cloth:get_positions()
            simulate(world, 1)
            assert.same(positions, cloth:get_positions())
            assert_near({ 0, 0, 0 }, fixtures.get_point(cloth:get_velocities(), 1), 0)
        end)

        for name, disturb in pairs {
            ["a force"] = function() cloth:apply_force { 0, 1, 0 } end,
            ["wind"] = function() cloth:set_wind { 1, 0, 0 } end,
            ["new velocities"] = function() fixtures.set_velocity(cloth, 1, 0, 0) end,
            ["a pin"] = function() cloth:pin(1) end,
            ["a change of gravity"] = function() world:set_gravity { 0, 10, 0 } end,
            ["an impulse on its support"] = function() box:apply_central_impulse { 5, 0, 0 } end,
            ["a teleport of its support"] = function() box:set_position { 5, 0.25, 0 } end,
            ["the removal of its support"] = function() box:destroy() end,
            ["the removal of the floor"] = function() floor:destroy() end,
            ["a filter on its support"] = function() box:get_shape(1):set_filter { mask_bits = 0 } end,
            ["a new static object"] = function()
                world:create_object { type = "static",
                    position = { 0, 0.5, 0 }, shape = { type = "sphere", radius = 0.1 } }
            end,
            ["another soft body"] = function()
                world:create_soft_body { geometry = fixtures.make_rope(2, 0.2, 0, 0), position = { 0, 0.535, 0 } }
            end,
        } do
            it("is woken by " .. name, function()
                disturb()
                simulate(world, 0.05)
                assert.is_true(cloth:is_awake())
            end)
        end

        it("stays asleep while a distant body moves", function()
            create_sphere({ 3, 3, 0 }, 1, 0.2)
            simulate(world, 1)
            assert.is_false(cloth:is_awake())
        end)
    end)

    it("stops a fast body while it sleeps, and keeps its load awake while it moves", function()
        world:set_gravity { 0, 0, 0 }
        local net = world:create_soft_body { geometry = fixtures.make_cloth(4, 1), mass = 10 }
        simulate(world, 2.5)
        assert.is_false(net:is_awake())
        local ball = create_sphere({ 0.1, 3, 0.05 }, 0.01, 0.02)
        ball:set_linear_velocity { 0, -100, 0 }
        simulate(world, 0.1)
        assert.is_true(net:is_awake() and ball:get_position().y > get_range(net, 2))
    end)

    it("drops the soft and rigid bodies that sleep on it when it is destroyed", function()
        create_floor()
        local cube = world:create_soft_body { geometry = fixtures.make_cube(1), position = { 0, 0.51, 0 }, mass = 10 }
        local box = create_box({ 0.2, 1.12, 0.2 }, 1, { 0.2, 0.2, 0.2 })
        local rope = world:create_soft_body {
            geometry = fixtures.make_rope(3, 0.4, 0, 0), position = { -0.3, 1.03, -0.3 } }
        simulate(world, 3.5)
        assert.is_false(cube:is_awake() or box:is_awake() or rope:is_awake())
        cube:destroy()
        simulate(world, 1)
        assert_near({ 0.1, 0.01 }, { box:get_position().y, get_node(rope, 1).y }, 0.005)
    end)
end)
