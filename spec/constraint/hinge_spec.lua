local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate

fixtures.describe_at_each_scale(describe, "a hinge", function(create_world)
    local world, door, hinge
    local function get_angle()
        return hinge:get_hinge_angle()
    end

    -- The door's inertia about the hinge is 0.1 + 2².
    before_each(function()
        world = create_world()
        door = fixtures.create_sphere(world, { 2, 0, 0 })
        hinge = fixtures.create_joint("hinge", door, nil)
    end)
    after_each(function()
        world:destroy()
    end)

    it("starts unlimited, with its motor disabled", function()
        assert.same({ 1, -1 }, { hinge:get_hinge_limits() })
        assert.same({ false, 0, 0 }, { hinge:get_hinge_motor() })
        assert.is_false(hinge:is_angular_only())
    end)

    it("rotates only about Z", function()
        door:set_linear_velocity { 1, 1, 1 }
        door:set_angular_velocity { 3, 3, 0 }
        support.step_world(world)
        assert_near({ 0, 0, 2 / 4.1 }, door:get_angular_velocity())
    end)

    it("reports the angle of A relative to B without a step, negated by use_reference_frame_a", function()
        local reversed = fixtures.create_joint("hinge", door, nil, nil, { use_reference_frame_a = true })
        door:set_rotation(vmath.quat_rotation_z(0.7))
        assert_near(0.7, get_angle())
        assert_near(-0.7, reversed:get_hinge_angle())
    end)

    it("stops at each limit without passing it, and rests there", function()
        hinge:set_hinge_limits(-0.5, 0.25)
        assert.same({ -0.5, 0.25 }, { hinge:get_hinge_limits() })
        for _, case in ipairs { { -40, -0.5 }, { 40, 0.25 } } do
            world:set_gravity { 0, case[1], 0 }
            local minimum, maximum = fixtures.measure_range(world, 3, get_angle)
            assert.is_true(minimum > -0.5 - 1e-4 and maximum < 0.25 + 1e-4)
            assert_near({ case[2], case[2] }, { fixtures.measure_range(world, 1, get_angle) }, 1e-4)
        end
    end)

    it("bounces off a limit by bias times relaxation", function()
        for _, case in ipairs { { 0.3 }, { 0, 0.3, 0 }, { 0.4, 0.8, 0.5 } } do
            local wheel = fixtures.create_sphere(world, { 0, 0, 5 })
            fixtures.create_joint("hinge", wheel, nil, { 0, 0, 5 }):set_hinge_limits(-2, 0.51, case[2], case[3])
            wheel:set_angular_velocity { 0, 0, 2 }
            simulate(world, 0.5)
            assert_near(-2 * case[1], wheel:get_angular_velocity().z)
            wheel:destroy()
        end
    end)

    it("is locked by equal limits", function()
        hinge:set_hinge_limits(0.3, 0.3)
        world:set_gravity(fixtures.GRAVITY)
        simulate(world, 2)
        assert_near(0.3, get_angle(), 1e-4)
    end)

    it("enforces a range that contains pi", function()
        hinge:set_hinge_limits(0, 4, 0.3, 0)
        hinge:set_hinge_motor(true, 3, 100)
        simulate(world, 3)
        assert_near(4 - 2 * math.pi, get_angle(), 1e-4)
    end)

    it("is unlimited when the range exceeds 2 pi", function()
        hinge:set_hinge_limits(-4, 4)
        assert_near({ 2 * math.pi - 4, 4 - 2 * math.pi }, { hinge:get_hinge_limits() })
        hinge:set_hinge_limits(-7, 7)
        hinge:set_hinge_motor(true, 3, 100)
        simulate(world, 4)
        assert_near(3, door:get_angular_velocity().z, 1e-4)
    end)

    it("has a motor that accelerates to its target speed as max_impulse allows", function()
        hinge:set_hinge_motor(true, 1, 0.041)
        assert.same({ true, 1, 0.041 }, { hinge:get_hinge_motor() })
        support.step_world(world, 50)
        assert_near(0.5, door:get_angular_velocity().z, 0.005)
        support.step_world(world, 60)
        assert_near(1, door:get_angular_velocity().z, 1e-4)
    end)

    it("has a motor that stops at a limit, however strong, and leaves it again", function()
        hinge:set_hinge_limits(-1, 1)
        hinge:set_hinge_motor(true, 5, 1e9)
        assert_near(1, select(2, fixtures.measure_range(world, 1, get_angle)), 1e-4)
        assert_near(1, get_angle(), 1e-4)
        hinge:set_hinge_motor(true, -0.5, 1e9)
        simulate(world, 1)
        assert_near(0.5, get_angle(), 1e-3)
    end)

    it("wakes a sleeping body with its motor, and keeps a slow one rotating", function()
        local wheel = fixtures.create_sphere(world, { 0, 0, 5 }, { can_sleep = true })
        local axle = fixtures.create_joint("hinge", wheel, nil, { 0, 0, 5 })
        simulate(world, 3)
        assert.is_false(wheel:is_awake())
        axle:set_hinge_motor(true, 0.02, 1)
        simulate(world, 10)
        assert_near(0.2, axle:get_hinge_angle(), 1e-4)
    end)

    it("sets a motor target angle, clamped to the limits, without enabling the motor", function()
        hinge:set_hinge_motor_target(1, 0.5)
        assert.same({ false, 2, 0 }, { hinge:get_hinge_motor() })
        hinge:set_hinge_limits(-0.6, 0.8)
        hinge:set_hinge_motor(true, 0, 100)
        hinge:set_hinge_motor_target(-1, 2)
        assert_near(-0.3, select(2, hinge:get_hinge_motor()))
        hinge:set_hinge_motor_target(0.5, 1)
        simulate(world, 1)
        assert_near(0.5, get_angle(), 1e-4)
    end)

    it("rotates two free bodies in opposite directions", function()
        local a = fixtures.create_sphere(world, { 0, 0, 5 })
        local b = fixtures.create_sphere(world, { 0, 0, 7 }, { mass = 3 })
        fixtures.create_joint("hinge", a, b, { 0, 0, 6 }):set_hinge_motor(true, 4, 10)
        simulate(world, 1)
        assert_near({ 3, -1 }, { a:get_angular_velocity().z, b:get_angular_velocity().z })
    end)

    it("constrains only the axis when it is angular only", function()
        hinge:set_angular_only(true)
        assert.is_true(hinge:is_angular_only())
        assert.is_true(fixtures.create_joint("hinge", door, nil, nil, { angular_only = true }):is_angular_only())
        door:set_linear_velocity { 1, 2, 3 }
        door:set_angular_velocity { 1, 2, 3 }
        simulate(world, 1)
        assert_near({ 1, 2, 3 }, door:get_linear_velocity())
        assert_near({ 0, 0, 3 }, door:get_angular_velocity())
    end)

    it("accepts a new axis at the body's current transform", function()
        local rotation = vmath.quat_rotation_x(math.pi / 2)
        door:set_rotation(rotation)
        hinge:set_hinge_axis { 0, 0, -5 }
        assert_near(0, get_angle())
        assert_near({ 0, 0, -1 }, vmath.rotate(select(2, hinge:get_frame_a()), vmath.vector3(0, 0, 1)))
        hinge:set_hinge_motor(true, 1, 100)
        simulate(world, 1)
        assert_near({ 0, 1, 0 }, door:get_angular_velocity(), 1e-4)
    end)
end)

fixtures.describe_at_each_scale(describe, "a cone-twist", function(create_world)
    local world, arm, cone
    local function get_swing_angle()
        return math.acos(math.min(1, vmath.rotate(arm:get_rotation(), vmath.vector3(1, 0, 0)).x))
    end

    before_each(function()
        world = create_world()
        arm = fixtures.create_sphere(world, { 2, 0, 0 })
        cone = fixtures.create_joint("cone_twist", arm, nil)
    end)
    after_each(function()
        world:destroy()
    end)

    it("starts without limits", function()
        assert.same({ 1e18, 1e18, 1e18 }, { cone:get_cone_twist_limits() })
        arm:set_rotation(vmath.quat_rotation_z(3))
        assert.is_false(cone:is_past_swing_limit())
    end)

    it("measures twist and swing without a step", function()
        cone:set_cone_twist_limits(0.5, 0.25, 1)
        assert.same({ 0.5, 0.25, 1 }, { cone:get_cone_twist_limits() })
        arm:set_rotation(vmath.quat_rotation_z(0.4) * vmath.quat_rotation_x(-0.7))
        assert_near(0.7, cone:get_twist_angle())
        assert.is_false(cone:is_past_swing_limit())
        arm:set_rotation(vmath.quat_rotation_y(0.4))
        assert.is_true(cone:is_past_swing_limit())
    end)

    for _, case in ipairs {
        { "span 1 about Z", { 0.5, 0.25, 1 }, { 0, -10, 0 }, 0.5 },
        { "span 2 about Y", { 0.25, 0.5, 1 }, { 0, 0, 10 }, 0.5 },
        { "the boundary of a circular cone", { 0.6, 0.6, 1 }, { 0, 7, 7 }, 0.6 },
        { "the span multiplied by softness", { 1, 1, 1, 0.4 }, { 0, -10, 0 }, 0.4 },
        { "one span while the other is zero", { 0.5, 0, 1 }, { 0, -10, -10 }, 0.5 },
        { "zero swing", { 0, 0, 0 }, { 0, -10, -10 }, 0 },
    } do
        it("stops at " .. case[1], function()
            cone:set_cone_twist_limits(compat.unpack(case[2]))
            world:set_gravity(case[3])
            assert_near(case[4], select(2, fixtures.measure_range(world, 3, get_swing_angle)), 2e-3)
            assert_near(case[4], get_swing_angle(), 2e-3)
            assert.equal(case[4] > 0, cone:is_past_swing_limit())
        end)
    end

    it("slides along an elliptical limit without leaving it or gaining speed", function()
        cone:set_cone_twist_limits(0.9, 0.3, 0.2)
        arm:set_linear_velocity { 0, 2, 2 }
        local _, maximum = fixtures.measure_range(world, 5, function()
            local axis = vmath.rotate(arm:get_rotation(), vmath.vector3(1, 0, 0))
            local radial_length = math.max(math.sqrt(axis.y ^ 2 + axis.z ^ 2), 1e-9)
            assert.is_true(vmath.length(arm:get_linear_velocity()) < math.sqrt(8))
            return get_swing_angle() / radial_length * math.sqrt((axis.y / 0.9) ^ 2 + (axis.z / 0.3) ^ 2)
        end)
        assert_near(1, maximum, 0.02)
    end)

    it("stops a twist at its span", function()
        cone:set_cone_twist_limits(1, 1, 0.4)
        arm:set_angular_velocity { -9, 0, 0 }
        assert_near(0.4, select(2, fixtures.measure_range(world, 1, function() return cone:get_twist_angle() end)),
            1e-4)
    end)

    it("has a motor that holds the frames together against gravity", function()
        world:set_gravity(fixtures.GRAVITY)
        cone:enable_cone_twist_motor(true)
        simulate(world, 1)
        assert_near({ 2, 0, 0 }, arm:get_position(), 1e-4)
        cone:enable_cone_twist_motor(false)
        simulate(world, 0.5)
        assert.is_true(arm:get_position().y < -1)
    end)

    it("has a motor that reaches a rotation of the body, or of the frame", function()
        local frame, target = vmath.quat_rotation_y(1), vmath.quat_rotation_z(-2.5) * vmath.quat_rotation_x(0.4)
        local head = fixtures.create_sphere(world, { 0, 0, 9 })
        local neck = fixtures.create_joint("cone_twist", head, nil, { 0, 0, 9 }, { frame_a_rotation = frame })
        neck:enable_cone_twist_motor(true)
        neck:set_cone_twist_motor_target(target)
        simulate(world, 2)
        assert_near(target, head:get_rotation())
        neck:set_cone_twist_motor_target(target, true)
        simulate(world, 2)
        assert_near(frame * target * vmath.conj(frame), head:get_rotation())
    end)

    it("has a motor that stops at the limits", function()
        cone:set_cone_twist_motor_target(vmath.quat_rotation_z(1.5) * vmath.quat_rotation_x(1))
        cone:set_cone_twist_limits(0.5, 0.25, 0.2)
        cone:enable_cone_twist_motor(true)
        simulate(world, 2)
        assert_near(vmath.quat_rotation_z(0.5) * vmath.quat_rotation_x(0.2), arm:get_rotation(), 1e-4)
    end)

    it("constrains only the angles when it is angular only", function()
        cone:set_angular_only(true)
        cone:set_cone_twist_limits(0.3, 0.3, 0)
        arm:set_linear_velocity { 1, 2, 3 }
        arm:set_angular_velocity { 0, 0, 1 }
        simulate(world, 1)
        assert_near({ 3, 2, 3 }, arm:get_position())
        assert_near(0.3, get_swing_angle(), 1e-4)
    end)
end)
