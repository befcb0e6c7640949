local bullet3d = require "bullet3d"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate

local AXIS_NAMES = { "x", "y", "z" }

fixtures.describe_at_each_scale(describe, "a constraint with six axes", function(create_world, scale)
    local world, static_body, sphere
    before_each(function()
        world = create_world()
        static_body, sphere = fixtures.create_static_body(world), fixtures.create_sphere(world, fixtures.ZERO)
    end)
    after_each(function()
        world:destroy()
    end)

    local function get_coordinate(joint, axis)
        return axis <= 3 and joint:get_6dof_position(axis) or joint:get_6dof_angle(axis - 3)
    end

    it("starts with Defold's limits and motors", function()
        local free, locked = { 1, -1 }, { 0, 0 }
        local function make_range(half_width) return { -half_width, half_width } end
        for name, limits in pairs {
            generic_6dof = { locked, locked, locked, free, free, free },
            generic_6dof_spring = { locked, locked, locked, free, free, free },
            universal = { locked, locked, locked, locked, make_range(math.pi / 2 - 0.01), make_range(math.pi - 0.01) },
            hinge2 = { locked, locked, make_range(1), free, locked, make_range(math.pi / 4) },
        } do
            local joint = fixtures.create_joint(name, static_body, sphere)
            for axis = 1, 6 do
                assert_near(limits[axis], { joint:get_limit(axis) })
                assert.equal(limits[axis] ~= free, joint:is_limited(axis))
                assert.is_false((joint:get_6dof_motor(axis)))
                assert_near({ 0, axis <= 3 and 0 or 6 / scale ^ 2, 0 }, { select(2, joint:get_6dof_motor(axis)) })
            end
        end
    end)

    it("reports coordinates without a step, relative to the world for a single body", function()
        local two_body_joint, single_body_joint = fixtures.create_joint("generic_6dof", static_body, sphere),
            fixtures.create_joint("generic_6dof", sphere, nil)
        sphere:set_position { 1, 2, 3 }
        for axis, axis_name in ipairs(AXIS_NAMES) do
            sphere:set_rotation(vmath["quat_rotation_" .. axis_name](0.5))
            for _, joint in ipairs { two_body_joint, single_body_joint } do
                assert_near(axis, joint:get_6dof_position(axis))
                assert_near(-0.5, joint:get_6dof_angle(axis))
                assert_near(1, joint:get_6dof_axis(axis)[axis_name])
            end
        end
    end)

    for _, name in ipairs { "generic_6dof", "generic_6dof_spring", "universal", "hinge2" } do
        for axis = 1, 6 do
            it(("as a %s drives axis %d to each limit and no further"):format(name, axis), function()
                local joint = fixtures.create_joint(name, static_body, sphere)
                for other = 1, 6 do
                    joint:set_limit(other, 0, 0)
                end
                joint:set_limit(axis, -0.4, 0.7)
                local sign = axis <= 3 and -1 or 1
                joint:set_6dof_motor(axis, true, sign, 1000)
                assert.same({ true, sign, 1000, 0 }, { joint:get_6dof_motor(axis) })
                simulate(world, 0.5)
                assert_near(0.5, get_coordinate(joint, axis), 1e-4)
                assert_near(0.7, select(2,
                    fixtures.measure_range(world, 1, function() return get_coordinate(joint, axis) end)), 1e-4)
                joint:set_6dof_motor(axis, true, -20 * sign, 1e6)
                simulate(world, 0.5)
                for other = 1, 6 do
                    assert_near(other == axis and -0.4 or 0, get_coordinate(joint, other), 1e-4)
                end
            end)
        end
    end

    it("holds an axis at the value that locks it", function()
        local joint = fixtures.create_joint("generic_6dof", static_body, sphere)
        joint:set_limit(2, 1.5, 1.5)
        joint:set_limit(6, 3, 3)
        simulate(world, 2)
        assert_near({ 0, 1.5, 0 }, sphere:get_position())
        assert_near(vmath.quat_rotation_z(-3), sphere:get_rotation())
    end)

    it("is unlimited when the range exceeds 2 pi", function()
        local joint = fixtures.create_joint("generic_6dof", static_body, sphere)
        joint:set_limit(4, -4, 4)
        assert.is_false(joint:is_limited(4))
    end)

    it("clamps each motor to its maximum force", function()
        local joint = fixtures.create_joint("generic_6dof", static_body, sphere)
        joint:set_limit(1, 1, -1)
        joint:set_6dof_motor(1, true, -100, 3)
        joint:set_6dof_motor(4, true, -100, 0.2)
        simulate(world, 1)
        assert_near({ 3, 0, 0 }, sphere:get_linear_velocity())
        assert_near({ 2, 0, 0 }, sphere:get_angular_velocity())
    end)

    it("bounces off a limit", function()
        local joint = fixtures.create_joint("generic_6dof", static_body, sphere)
        joint:set_limit(4, -0.52, 2)
        joint:set_6dof_motor(4, false, 0, 0, 0.5)
        sphere:set_angular_velocity { 3, 0, 0 }
        simulate(world, 0.5)
        assert_near(-1.5, sphere:get_angular_velocity().x)
    end)

    for _, name in ipairs { "generic_6dof_spring", "hinge2" } do
        describe("as a " .. name .. " has a spring that", function()
            local joint
            local undamped, damped = name == "hinge2" and 0 or 1, name == "hinge2" and 10 or 0
            local function configure_spring(axis, stiffness, damping)
                joint:set_limit(axis, 1, -1)
                joint:enable_spring(axis, true)
                joint:set_spring_stiffness(axis, stiffness)
                joint:set_spring_damping(axis, damping)
            end
            before_each(function()
                joint = fixtures.create_joint(name, static_body, sphere, nil, { axis2 = { 1, 0, 0 } })
                joint:set_limit(3, 0, 0)
            end)

            it("oscillates with the period given by its stiffness, and conserves energy when undamped", function()
                configure_spring(1, 25, undamped)
                configure_spring(4, 0.4, undamped)
                sphere:set_linear_velocity { 1, 0, 0 }
                sphere:set_angular_velocity { 1, 0, 0 }
                assert_near(2 * math.pi / 5,
                    fixtures.measure_period(world, 10, function() return get_coordinate(joint, 1) end), 0.002)
                assert_near(2 * math.pi / 2,
                    fixtures.measure_period(world, 10, function() return get_coordinate(joint, 4) end), 0.002)
                assert_near({ -0.2, 0.2 },
                    { fixtures.measure_range(world, 2, function() return get_coordinate(joint, 1) end) }, 0.002)
            end)

            it("settles at the static deflection for any stiffness", function()
                world:set_gravity(fixtures.GRAVITY)
                for _, stiffness in ipairs { 40, 4000, 1e7 } do
                    configure_spring(2, stiffness, damped)
                    simulate(world, 15)
                    assert_near(-10 / stiffness, sphere:get_position().y, 0.2 / stiffness + 1e-6)
                end
            end)

            it("rests at its equilibrium point", function()
                configure_spring(1, 20, damped)
                configure_spring(2, 20, damped)
                joint:set_spring_equilibrium_point(1, 0.5)
                sphere:set_position { 0, 0.3, 0 }
                joint:set_spring_equilibrium_point(2)
                simulate(world, 10)
                assert_near({ 0.5, 0.3, 0 }, sphere:get_position(), 0.005)
                sphere:set_position { -1, -2, 0 }
                joint:set_spring_equilibrium_point(nil, 9)
                simulate(world, 5)
                assert_near({ -1, -2, 0 }, sphere:get_position(), 0.005)
            end)

            it("can be disabled", function()
                configure_spring(1, 20, undamped)
                joint:enable_spring(1, false)
                sphere:set_linear_velocity { 1, 0, 0 }
                simulate(world, 1)
                assert_near(1, sphere:get_position().x)
            end)
        end)
    end

    it("as a hinge2 starts with a suspension frequency of 1 Hz for a unit mass", function()
        fixtures.create_joint("hinge2", static_body, sphere)
        sphere:set_linear_velocity { 0, 0, 1 }
        assert_near(1, fixtures.measure_period(world, 5, function() return sphere:get_position().z end), 0.002)
    end)

    for _, name in ipairs { "universal", "hinge2" } do
        it("as a " .. name .. " has anchors, axes and angles that follow the bodies", function()
            local base = fixtures.create_sphere(world, { 5, 0, 0 })
            local joint = fixtures.create_joint(name, base, sphere, { 1, 0, 0 }, {
                axis1 = { 0, 3, 0 }, axis2 = { 2, 0, 0 },
            })
            local steer_rotation, spin_rotation = vmath.quat_rotation_y(0.5), vmath.quat_rotation_x(0.25)
            sphere:set_rotation(steer_rotation * spin_rotation)
            assert_near({ -0.5, -0.25 }, { joint:get_angles() })
            local axis1, axis2 = joint:get_axes()
            assert_near({ 0, 1, 0 }, axis1)
            assert_near({ math.cos(0.5), 0, -math.sin(0.5) }, axis2)
            base:set_rotation(vmath.quat_rotation_z(math.pi / 2))
            assert_near({ -1, 0, 0 }, (joint:get_axes()))
            local anchor_a, anchor_b = joint:get_anchors()
            assert_near({ 5, -4, 0 }, anchor_a)
            assert_near(axis2, anchor_b)
        end)
    end

    it("as a universal transmits rotation between shafts", function()
        local other = fixtures.create_sphere(world, { 2, 0, 0 })
        static_body:destroy()
        fixtures.create_joint("universal", sphere, other, { 1, 0, 0 })
        sphere:set_angular_velocity { 4, 0, 0 }
        simulate(world, 1)
        assert_near({ 2, 0, 0 }, other:get_angular_velocity())
    end)
end)

fixtures.describe_at_each_scale(describe, "a slider", function(create_world, scale)
    local world, sphere
    before_each(function()
        world = create_world()
        sphere = fixtures.create_sphere(world, fixtures.ZERO)
    end)
    after_each(function()
        world:destroy()
    end)

    it("starts with translation along X as its only free axis", function()
        local slider = fixtures.create_joint("slider", sphere, nil, { 0, 1, 0 })
        assert_near({ 1 / scale, -1 / scale, 0, 0 }, { slider:get_slider_limits() })
        assert.same({ false, 0, 0 }, { slider:get_slider_motor "linear" })
        assert.same({ false, 0, 0 }, { slider:get_slider_motor "angular" })
        assert.is_true(slider:get_use_linear_reference_frame_a())
        sphere:set_linear_velocity { 30, 2, 3 }
        sphere:set_angular_velocity { 1, 2, 3 }
        simulate(world, 1)
        assert_near({ 30, 0, 0 }, sphere:get_position(), 1e-4)
        assert_near(fixtures.IDENTITY, sphere:get_rotation())
    end)

    for _, is_single_body in ipairs { false, true } do
        for _, use_frame_a in ipairs { true, false } do
            it(("drives to a limit (single body: %s, frame A: %s)"):format(is_single_body, use_frame_a), function()
                local body_a = is_single_body and sphere or fixtures.create_static_body(world)
                local slider = fixtures.create_joint("slider", body_a, not is_single_body and sphere or nil, nil,
                    { use_linear_reference_frame_a = use_frame_a })
                assert.equal(use_frame_a, slider:get_use_linear_reference_frame_a())
                slider:set_slider_limits(-1, 3, 0, 0)
                slider:set_slider_motor("linear", true, 2, 1000)
                assert.same({ true, 2, 1000 }, { slider:get_slider_motor "linear" })
                simulate(world, 1)
                assert_near(2, slider:get_slider_position())
                assert_near(is_single_body ~= use_frame_a and 2 or -2, sphere:get_position().x)
                simulate(world, 1)
                assert_near(3, slider:get_slider_position())
            end)
        end
    end

    it("stops a fall at its limit", function()
        local slider = fixtures.create_joint("slider", fixtures.create_static_body(world), sphere)
        slider:set_slider_limits(-2, 1, 0, 0)
        world:set_gravity { -50, -10, 0 }
        assert_near(-2, (fixtures.measure_range(world, 2, function() return slider:get_slider_position() end)))
    end)

    it("rotates within its angular limits", function()
        local slider = fixtures.create_joint("slider", fixtures.create_static_body(world), sphere)
        slider:set_slider_limits(0, 0, -0.8, 0.2)
        assert.same({ 0, 0, -0.8, 0.2 }, { slider:get_slider_limits() })
        slider:set_slider_motor("angular", true, 1, 100)
        simulate(world, 0.5)
        assert_near({ -1, 0, 0 }, sphere:get_angular_velocity())
        simulate(world, 1)
        assert_near(vmath.quat_rotation_x(-0.8), sphere:get_rotation())
    end)
end)
