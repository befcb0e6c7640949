-- Fixed, distance, gear and pulley constraints, against closed forms.
local bullet3d = require "bullet3d"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local constraint, vmath = bullet3d.constraint, bullet3d.vmath
local assert_near, assert_raises, simulate = support.assert_near, support.assert_raises, support.simulate
local create_sphere, ZERO, GRAVITY = fixtures.create_sphere, fixtures.ZERO, fixtures.GRAVITY

local function get_anchor_distance(joint)
    local a, b = joint:get_anchors()
    return vmath.length(a - b)
end

fixtures.describe_at_each_scale(describe, "a fixed constraint", function(create_world)
    it("holds a rotated cantilever, and reports the reaction force and torque", function()
        for _, has_body_b in ipairs { false, true } do
            local world, rotation = create_world(GRAVITY), vmath.quat_rotation_y(0.7)
            local body = create_sphere(world, { 2, 0, 0 }, { mass = 3, rotation = rotation })
            local base = has_body_b and fixtures.create_static_body(world) or nil
            local weld = constraint.create_fixed(body, base, { anchor = ZERO })
            simulate(world, 1)
            assert_near({ 2, 0, 0 }, body:get_position(), 1e-4)
            assert_near(rotation, body:get_rotation(), 1e-4)
            assert_near({ 0, 30, 0 }, weld:get_force(), 1e-2)
            assert_near({ 0, 0, 60 }, weld:get_torque(), 1e-2)
        end
    end)

    it("makes two bodies move as one", function()
        local world = create_world()
        local a, b = create_sphere(world, { -1, 0, 0 }), create_sphere(world, { 1, 0, 0 })
        assert.equal("fixed", constraint.create_fixed(a, b):get_type_name())
        b:apply_central_impulse { 0, 2.2, 0 }
        simulate(world, 2)
        assert_near({ 0, 0, 1 }, a:get_angular_velocity(), 0.01) -- the total moment of inertia is 2.2
        assert_near(2, vmath.length(a:get_position() - b:get_position()), 1e-3)
    end)
end)

fixtures.describe_at_each_scale(describe, "a distance constraint", function(create_world)
    local function hang(world, position, params, mass)
        local body = create_sphere(world, position, { mass = mass })
        params.anchor_a, params.anchor_b = position, ZERO
        return body, constraint.create_distance(body, nil, params)
    end

    it("is a pendulum with the period 2 pi sqrt(length / gravity)", function()
        local world = create_world(GRAVITY)
        local body = hang(world, { 0.1, -math.sqrt(4 - 0.01), 0 }, {})
        local period = fixtures.measure_period(world, 10, function() return body:get_position().x end)
        assert_near(2 * math.pi * math.sqrt(0.2), period, 0.005)
    end)

    it("keeps its length and its energy in a wide swing, as a rod and as a rope", function()
        for _, params in ipairs { {}, { min_length = 0 } } do
            local world = create_world(GRAVITY)
            local body, joint = hang(world, { 1.6, -1.2, 0 }, params)
            local shortest, longest = fixtures.measure_range(world, 7, function() return get_anchor_distance(joint) end)
            assert_near({ 2, 2 }, { shortest, longest }, 1e-3)
            local _, highest = fixtures.measure_range(world, 3, function() return body:get_position().y end)
            assert_near(-1.2, highest, 0.02)
        end
    end)

    it("is slack between its bounds, also through the other anchor", function()
        local world = create_world(GRAVITY)
        local body, rope = hang(world, { 0, 1, 0 }, { min_length = 0, max_length = 3 }, 2)
        simulate(world, 0.75)
        assert_near({ 0, -7.5, 0 }, body:get_linear_velocity(), 1e-4)
        simulate(world, 1)
        assert_near({ 0, -3, 0 }, body:get_position(), 1e-3)
        assert_near({ 0, 20, 0 }, rope:get_force(), 1e-2)
        local supported = hang(world, { 0, 2, 0 }, { min_length = 1.5 })
        simulate(world, 1)
        assert_near({ 0, 1.5, 0 }, supported:get_position(), 1e-3)
    end)

    it("is a ball-and-socket joint at length 0", function()
        local world = create_world(GRAVITY)
        local body = create_sphere(world, { 1, 0, 0 })
        local joint = constraint.create_distance(body, nil, { anchor_a = ZERO, anchor_b = ZERO })
        local _, longest = fixtures.measure_range(world, 2, function() return get_anchor_distance(joint) end)
        assert_near(0, longest, 1e-3)
    end)

    it("oscillates at its frequency for any masses, and sags by gravity / omega^2", function()
        for _, mass in ipairs { 0.1, 500 } do
            local world = create_world()
            local a, b = create_sphere(world, ZERO, { mass = mass }), create_sphere(world, { 0, 0, 3 })
            local spring = constraint.create_distance(a, b, { anchor_a = ZERO, anchor_b = { 0, 0, 3 }, frequency = 2 })
            b:set_linear_velocity { 0, 0, 1 }
            assert_near(0.5, fixtures.measure_period(world, 4, function() return get_anchor_distance(spring) - 3 end),
                0.002)
            world = create_world(GRAVITY)
            local body = hang(world, { 0, -1, 0 }, { frequency = 1, damping_ratio = 1 }, mass)
            simulate(world, 3)
            assert_near(-1 - 10 / (2 * math.pi) ^ 2, body:get_position().y, 1e-3)
        end
    end)
end)

fixtures.describe_at_each_scale(describe, "a gear constraint", function(create_world)
    local function create_gears(world, ratio)
        local a, b = create_sphere(world, ZERO), create_sphere(world, { 3, 0, 0 })
        local hinge_a = constraint.create_hinge(a, nil, { axis = { 0, 0, 1 } })
        local hinge_b = constraint.create_hinge(b, nil, { axis = { 1, 1, 0 } })
        return a, hinge_a, hinge_b,
            constraint.create_gear(a, b, { axis_a = { 0, 0, 1 }, axis_b = { 1, 1, 0 }, ratio = ratio })
    end

    it("reflects the inertia of B by the square of the ratio", function()
        local world = create_world()
        local a, _, _, gear = create_gears(world, 2)
        for _ = 1, 60 do
            a:apply_torque { 0, 0, 1 }
            world:step(1 / 60)
        end
        assert_near({ 0, 0, 2 }, a:get_angular_velocity(), 1e-3)
        assert_near({ 0, 0, -0.8 }, gear:get_torque(), 1e-3)
    end)

    it("does not drift under a reversing motor and a load", function()
        for _, ratio in ipairs { 3, -2 } do
            local world = create_world()
            local _, hinge_a, hinge_b = create_gears(world, ratio)
            hinge_b:set_hinge_motor(true, 0, 0.05)
            for second = 1, 20 do
                hinge_a:set_hinge_motor(true, second % 3 == 0 and -11 or 17, 1)
                simulate(world, 1)
            end
            assert_near(0, math.sin((hinge_b:get_hinge_angle() + ratio * hinge_a:get_hinge_angle()) / 2), 1e-3)
        end
    end)
end)

fixtures.describe_at_each_scale(describe, "a pulley", function(create_world)
    local function create_atwood_machine(world, mass_a, mass_b, ratio)
        local a = create_sphere(world, { -2, -10, 0 }, { mass = mass_a })
        local b = create_sphere(world, { 2, -10, 0 }, { mass = mass_b })
        return a, b, constraint.create_pulley(a, b, {
            anchor_a = { -2, -9.5, 0 }, anchor_b = { 2, -9.5, 0 }, ground_a = { -2, 0, 0 }, ground_b = { 2, 0, 0 },
            ratio = ratio,
        })
    end

    it("has the acceleration and the tension of an Atwood machine", function()
        for _, case in ipairs { { 3, 1, 1 }, { 1, 2, 2 }, { 2, 9, 3 }, { 1, 400, 1 } } do
            local world, mass_a, mass_b, ratio = create_world(GRAVITY), case[1], case[2], case[3]
            local a, b, pulley = create_atwood_machine(world, mass_a, mass_b, ratio)
            simulate(world, 1)
            local tension = 10 * (1 + ratio) / (1 / mass_a + ratio ^ 2 / mass_b)
            assert_near({ 0, tension / mass_a - 10, 0 }, a:get_linear_velocity(), 2e-3)
            assert_near({ 0, ratio * tension / mass_b - 10, 0 }, b:get_linear_velocity(), 2e-3)
            assert_near({ 0, tension, 0 }, pulley:get_force(), 1e-2)
        end
    end)

    it("does not push", function()
        local world = create_world()
        local a, b = create_atwood_machine(world, 1, 1)
        a:set_linear_velocity { 0, 2, 0 }
        simulate(world, 1)
        assert_near({ 0, 2, 0 }, a:get_linear_velocity(), 1e-6)
        assert_near(ZERO, b:get_linear_velocity(), 1e-6)
    end)
end)

describe("the creators of fixed, distance, gear and pulley constraints", function()
    it("reject bad parameters, and create no constraint", function()
        local world = bullet3d.world.create()
        local a, b, x = create_sphere(world, ZERO), create_sphere(world, { 2, 0, 0 }), { 1, 0, 0 }
        assert_raises({ "ancor", "anchor" }, constraint.create_fixed, a, b, { ancor = x })
        assert_raises("anchor_b", constraint.create_distance, a, b, { anchor_a = x })
        assert_raises({ "max_length", "min_length" }, constraint.create_distance, a, b,
            { anchor_a = x, anchor_b = ZERO, min_length = 2, max_length = 1 })
        assert_raises("frequency", constraint.create_distance, a, b, { anchor_a = x, anchor_b = x, damping_ratio = 1 })
        assert_raises("ratio", constraint.create_gear, a, b, { axis_a = x, axis_b = x, ratio = 0 })
        assert_raises("ratio", constraint.create_pulley, a, b,
            { anchor_a = x, anchor_b = x, ground_a = x, ground_b = x, ratio = -1 })
        assert_raises("axis", constraint.create_hinge, a, b, { anchor = x })
        assert.same({}, a:get_constraints())
    end)
end)
