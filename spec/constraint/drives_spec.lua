-- `anchor` and `axis`, drives, and reaction forces.
local bullet3d = require "bullet3d"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local constraint, vmath = bullet3d.constraint, bullet3d.vmath
local assert_near, assert_raises, simulate = support.assert_near, support.assert_raises, support.simulate
local create_sphere, ZERO, GRAVITY = fixtures.create_sphere, fixtures.ZERO, fixtures.GRAVITY

local AXES = { vmath.vector3(1, 0, 0), vmath.vector3(0, -1, 0), vmath.vector3(2, 1, -2) / 3 }
local INITIAL_ROTATION = vmath.quat_rotation_x(0.4) * vmath.quat_rotation_y(2)

fixtures.describe_at_each_scale(describe, "a constraint with an anchor and an axis", function(create_world)
    it("starts at 0, and its drive moves the body about or along the axis", function()
        for _, axis in ipairs(AXES) do
            local world, anchor = create_world(), vmath.vector3(1, 2, 3)
            local rotation = vmath.quat_axis_angle(axis, 0.8)
            for name, target in pairs { hinge = 0.8, cone_twist = rotation, slider = 0.8 } do
                local body = create_sphere(world, { 1, 2, 4 }, { rotation = INITIAL_ROTATION })
                local joint = constraint["create_" .. name](body, nil, { anchor = anchor, axis = axis })
                simulate(world, 0.1)
                assert_near({ 1, 2, 4 }, body:get_position(), 1e-5)
                joint:set_drive { target = target }
                simulate(world, 3)
                local offset = vmath.vector3(0, 0, 1)
                assert_near(anchor + (name == "slider" and offset - axis * 0.8 or vmath.rotate(rotation, offset)),
                    body:get_position(), 2e-3)
                body:destroy()
            end
        end
    end)

    it("has its pivots at the anchor", function()
        local world = create_world()
        local a = create_sphere(world, { 1, 0, 0 }, { rotation = vmath.quat_rotation_z(math.pi / 2) })
        local b = create_sphere(world, { 4, 0, 0 })
        local pivot_a, pivot_b = constraint.create_point_to_point(a, b, { anchor = { 2, 0, 0 } }):get_pivots()
        assert_near({ 0, -1, 0 }, pivot_a, 1e-6)
        assert_near({ -2, 0, 0 }, pivot_b, 1e-6)
    end)
end)

fixtures.describe_at_each_scale(describe, "a drive", function(create_world)
    it("oscillates at its frequency without damping", function()
        local world = create_world()
        local body = create_sphere(world, { 1, 0, 0 }, { mass = 7 })
        local hinge = constraint.create_hinge(body, nil, { anchor = ZERO, axis = { 0, 1, 0 } })
        hinge:set_drive { target = 0.2, frequency = 1.25, damping_ratio = 0 }
        assert_near(0.8, fixtures.measure_period(world, 5, function() return hinge:get_hinge_angle() - 0.2 end), 0.002)
    end)

    it("does not overshoot at critical damping, and stops at a limit", function()
        local world = create_world()
        local slider = constraint.create_slider(create_sphere(world, ZERO), nil, { axis = { 0, 0, 1 } })
        slider:set_drive { target = 2 }
        local _, highest = fixtures.measure_range(world, 2, function() return slider:get_slider_position() end)
        assert_near(2, highest, 1e-4)
        slider:set_slider_limits(-1, 3, 0, 0)
        slider:set_drive { target = -5 }
        simulate(world, 1)
        assert_near(-1, slider:get_slider_position(), 1e-3)
    end)

    it("holds a load below max_force, and yields to a greater one with the excess acceleration", function()
        for max_force, speed in pairs { [21] = 0, [15] = -2.5 } do
            local world = create_world(GRAVITY)
            local body = create_sphere(world, ZERO, { mass = 2 })
            local slider = constraint.create_slider(body, nil, { axis = { 0, 1, 0 } })
            slider:set_drive { target = 0, frequency = 30, max_force = max_force }
            simulate(world, 1)
            assert_near(speed, body:get_linear_velocity().y, 0.01)
            assert_near({ 0, math.min(max_force, 20), 0 }, slider:get_force(), 0.01)
        end
    end)

    it("limits the magnitude of a cone-twist's torque, in any direction", function()
        for _, axis in ipairs(AXES) do
            for _, load in ipairs { 0.9, 1.2 } do
                local world = create_world()
                local body = create_sphere(world, ZERO)
                local cone = constraint.create_cone_twist(body, nil, { axis = { 0, 0, 1 } })
                cone:set_drive { target = fixtures.IDENTITY, max_force = 1 }
                for _ = 1, 60 do
                    body:apply_torque(axis * load)
                    world:step(1 / 60)
                end
                assert_near(axis * -math.min(load, 1), cone:get_torque(), 0.01)
                assert.equal(load > 1, vmath.length(body:get_angular_velocity()) > 1)
            end
        end
    end)

    it("reads back, wakes its body, and is removed by nil", function()
        local world = create_world(GRAVITY)
        local body = create_sphere(world, ZERO, { can_sleep = true })
        local slider = constraint.create_slider(body, nil, { axis = { 0, 1, 0 } })
        assert.is_nil(slider:get_drive())
        slider:set_drive { target = 0 }
        assert.same({ target = 0, frequency = 5, damping_ratio = 1, max_force = math.huge }, slider:get_drive())
        simulate(world, 4)
        assert.is_false(body:is_awake())
        slider:set_drive(nil)
        simulate(world, 1)
        assert_near(-10, body:get_linear_velocity().y, 1e-3)
        assert.is_nil(slider:get_drive())
        assert_raises("target", slider.set_drive, slider, {})
        assert_raises("frequency", slider.set_drive, slider, { target = 0, frequency = 0 })
        assert_raises("hinge, cone_twist or slider", constraint.set_drive, constraint.create_fixed(body), nil)
    end)
end)

fixtures.describe_at_each_scale(describe, "the reaction force", function(create_world)
    it("acts on body A, and is 0 while the constraint is disabled", function()
        local world = create_world(GRAVITY)
        local upper, lower = create_sphere(world, { 0, -1, 0 }), create_sphere(world, { 0, -3, 0 }, { mass = 2 })
        local top = constraint.create_point_to_point(upper, nil, { anchor = ZERO })
        local link = constraint.create_point_to_point(upper, lower, { anchor = { 0, -2, 0 } })
        simulate(world, 1)
        assert_near({ 0, 30, 0 }, top:get_force(), 0.01)
        assert_near({ 0, -20, 0 }, link:get_force(), 0.01)
        assert_near(ZERO, link:get_torque(), 1e-4)
        link:set_enabled(false)
        assert_near(ZERO, link:get_force(), 0)
    end)
end)
