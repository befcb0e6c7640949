local bullet3d = require "bullet3d"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local constraint, vmath = bullet3d.constraint, bullet3d.vmath
local assert_near, assert_raises, simulate = support.assert_near, support.assert_raises, support.simulate

fixtures.describe_at_each_scale(describe, "a constraint", function(create_world, scale)
    for type_index, name in ipairs(fixtures.TYPES) do
        describe("of type " .. name, function()
            local world, static_body, sphere, joint
            before_each(function()
                world = create_world(fixtures.GRAVITY)
                static_body, sphere = fixtures.create_static_body(world), fixtures.create_sphere(world, { 0, -2, 0 })
                joint = fixtures.create_joint(name, static_body, sphere)
            end)
            after_each(function()
                world:destroy()
            end)

            it("reports its type, bodies, world and defaults", function()
                assert.equal(type_index, constraint["CONSTRAINT_TYPE_" .. name:upper()])
                assert.equal(type_index, constraint.get_type(joint))
                assert.equal(name, joint:get_type_name())
                assert.is_true(rawequal(static_body, joint:get_body_a()) and rawequal(sphere, joint:get_body_b()))
                assert.is_true(rawequal(world, joint:get_world()))
                assert.is_true(joint:is_valid() and joint:is_active() and joint:is_enabled())
                assert.is_false(joint:get_collide_connected())
                assert.equal(math.huge, joint:get_breaking_impulse())
                assert.equal(1, tostring(joint):find(("Bullet3D.bullet3d_constraint(%s) = "):format(name), 1, true))
            end)

            it("supports a body's weight from the first step, and reports the impulse", function()
                local minimum_height = fixtures.measure_range(world, 1, function() return sphere:get_position().y end)
                assert_near(-2, minimum_height, 1e-5)
                assert_near(10 / 60, joint:get_applied_impulse())
            end)

            it("stays active when its handle is collected", function()
                joint = nil
                collectgarbage()
                simulate(world, 1)
                assert_near(-2, sphere:get_position().y)
                assert.equal(name, sphere:get_constraints()[1]:get_type_name())
            end)

            it("keeps its anchor when a shape edit moves the center of mass", function()
                sphere:add_shape { type = "box", dimensions = { 1, 2, 0.5 }, position = { 0, -3, 0 } }
                simulate(world, 1)
                assert_near({ 0, -2, 0 }, sphere:get_position(), 1e-4)
                assert_near(sphere:get_mass() * 10 / 60, joint:get_applied_impulse(), 1e-4)
            end)

            it("applies no impulse while it is disabled", function()
                joint:set_enabled(false)
                assert.is_false(joint:is_enabled() or joint:is_active())
                simulate(world, 0.1)
                assert_near(-1, sphere:get_linear_velocity().y)
                assert.equal(0, joint:get_applied_impulse())
                joint:set_enabled(true)
                simulate(world, 2)
                assert_near(-2, sphere:get_position().y, 1e-4)
            end)

            it("is suspended while a body is disabled", function()
                static_body:set_enabled(false)
                assert.is_false(joint:is_active())
                assert.is_true(joint:is_enabled())
                simulate(world, 0.1)
                assert_near(-1, sphere:get_linear_velocity().y)
                static_body:set_enabled(true)
                assert.is_true(joint:is_active())
                simulate(world, 2)
                assert_near(-2, sphere:get_position().y, 1e-4)
            end)

            it("is destroyed with either body", function()
                local other = fixtures.create_sphere(world, { 0, -4, 0 })
                local lower = fixtures.create_joint(name, sphere, other, { 0, -3, 0 })
                simulate(world, 0.1)
                sphere:destroy()
                assert.is_false(joint:is_valid() or lower:is_valid())
                assert.same({}, static_body:get_constraints())
                assert_raises("Invalid bullet3d constraint handle", joint.get_type, joint)
                simulate(world, 0.1)
                assert_near(-1, other:get_linear_velocity().y, 1e-3)
            end)

            it("is destroyed with its world", function()
                local other_world = create_world()
                local other = fixtures.create_joint(name, fixtures.create_static_body(other_world),
                    fixtures.create_sphere(other_world, { 0, -2, 0 }))
                other_world:destroy()
                assert.is_false(other:is_valid())
                assert.is_string(tostring(other))
                assert_raises("Invalid bullet3d constraint handle", other.destroy, other)
            end)
        end)
    end

    it("gives a pendulum the period 2 pi sqrt(length / g)", function()
        for _, name in ipairs { "point_to_point", "hinge", "cone_twist", "generic_6dof" } do
            local world = create_world(fixtures.GRAVITY)
            local pendulum = fixtures.create_sphere(world, { 0.2, -math.sqrt(4 - 0.04), 0 }, { radius = 0.02 })
            fixtures.create_joint(name, pendulum, nil)
            assert_near(2 * math.pi * math.sqrt(2 / 10),
                fixtures.measure_period(world, 12, function() return pendulum:get_position().x end),
                0.01, name)
        end
    end)

    it("keeps the length of a pendulum with a small moment of inertia", function()
        local world = create_world(fixtures.GRAVITY)
        local pendulum = fixtures.create_sphere(world, { 3, 0, 4 }, { radius = 0.01 })
        fixtures.create_joint("point_to_point", pendulum, nil)
        local minimum, maximum = fixtures.measure_range(world, 5,
            function() return vmath.length(pendulum:get_position()) end)
        assert_near({ 5, 5 }, { minimum, maximum }, 0.02)
    end)

    it("lets a sleeping body fall when it is destroyed", function()
        local world = create_world(fixtures.GRAVITY)
        local sphere = fixtures.create_sphere(world, { 0, -2, 0 }, { can_sleep = true })
        local joint = fixtures.create_joint("point_to_point", sphere, nil)
        assert.is_nil(joint:get_body_b())
        simulate(world, 3)
        assert.is_false(sphere:is_awake())
        assert.is_true(joint:is_active())
        joint:destroy()
        simulate(world, 0.5)
        assert_near(-5, sphere:get_linear_velocity().y)
        assert_raises("Invalid bullet3d constraint handle", joint.destroy, joint)
    end)

    it("disables collision between its bodies unless collide_connected is set", function()
        for _, collide in ipairs { false, true } do
            local world = create_world(fixtures.GRAVITY)
            local sphere = fixtures.create_sphere(world, { 0, 2, 0 })
            local joint = fixtures.create_joint("generic_6dof", fixtures.create_static_body(world), sphere, nil, {
                collide_connected = collide,
            })
            joint:set_limit(2, 1, -1)
            assert.equal(collide, joint:get_collide_connected())
            simulate(world, 1)
            assert_near(collide and 1 or 2 - 5 * 61 / 60, sphere:get_position().y, 0.02)
        end
    end)

    it("follows a kinematic body, and wakes the attached body", function()
        local world = create_world(fixtures.GRAVITY)
        local kinematic_body = fixtures.create_sphere(world, fixtures.ZERO, { type = "kinematic", can_sleep = true })
        local load = fixtures.create_sphere(world, { 0, -2, 0 }, { can_sleep = true })
        fixtures.create_joint("point_to_point", kinematic_body, load)
        simulate(world, 3)
        kinematic_body:set_linear_velocity { 0, 1, 0 }
        simulate(world, 3)
        assert_near(1, load:get_position().y, 1e-3)
    end)

    it("has pivots that can be read and moved", function()
        local world = create_world()
        local sphere = fixtures.create_sphere(world, { 1, 2, 3 }, { rotation = vmath.quat_rotation_z(math.pi / 2) })
        local joint = constraint.create_point_to_point(sphere, nil, { pivot_a = { 1, 0, 0 } })
        local a, b = vmath.vector3(), vmath.vector3()
        assert.is_true(rawequal(a, (joint:get_pivots(a, b))))
        assert_near({ 1, 0, 0 }, a)
        assert_near({ 1, 3, 3 }, b)
        joint:set_pivots(fixtures.ZERO, { 5, 0, 0 })
        simulate(world, 2)
        assert_near({ 5, 0, 0 }, sphere:get_position())
        assert_near({ 7, 8, 9 }, select(2, constraint.create_point_to_point(sphere, nil,
            { pivot_a = fixtures.ZERO, pivot_b = { 7, 8, 9 } }):get_pivots()))
    end)

    it("without a body_b starts with frame B where frame A is", function()
        for _, name in ipairs { "hinge", "cone_twist", "generic_6dof", "slider" } do
            local world = create_world()
            local body_rotation, frame_rotation = vmath.quat_rotation_z(math.pi / 2), vmath.quat_rotation_x(0.3)
            local sphere = fixtures.create_sphere(world, { 1, 2, 3 }, { rotation = body_rotation })
            local joint = constraint["create_" .. name](sphere, nil,
                { frame_a_position = { 1, 0, 0 }, frame_a_rotation = frame_rotation, frame_b_position = "not read" })
            assert_near({ 1, 0, 0 }, (joint:get_frame_a()))
            assert_near(frame_rotation, select(2, joint:get_frame_a()))
            assert_near({ 1, 3, 3 }, (joint:get_frame_b()))
            assert_near(body_rotation * frame_rotation, select(2, joint:get_frame_b()))
            simulate(world, 1)
            assert_near({ 1, 2, 3 }, sphere:get_position())
            assert_near(body_rotation, sphere:get_rotation())
        end
    end)

    it("follows frames that are set", function()
        for _, name in ipairs { "hinge", "generic_6dof", "slider" } do
            local world = create_world()
            local sphere = fixtures.create_sphere(world, fixtures.ZERO)
            local joint = fixtures.create_joint(name, sphere, nil)
            joint:set_frame_b({ 0, 0, 3 }, fixtures.IDENTITY)
            joint:set_frame_a({ 0, 0, 1 }, { 0, 0, 0, 2 })
            assert_near(fixtures.IDENTITY, select(2, joint:get_frame_a()))
            simulate(world, 2)
            assert_near({ 0, 0, 2 }, sphere:get_position(), 1e-5, name)
        end
    end)

    it("is listed by both bodies, oldest first", function()
        local world = create_world()
        local a, b = fixtures.create_sphere(world, fixtures.ZERO), fixtures.create_sphere(world, { 2, 0, 0 })
        local first, second, third = fixtures.create_joint("hinge", a, b), fixtures.create_joint("slider", a, nil),
            fixtures.create_joint("universal", b, a)
        local list = bullet3d.rigid_body.get_constraints(a)
        assert.is_true(#list == 3 and list[1] == first and list[2] == second and list[3] == third)
        first:destroy()
        list = b:get_constraints()
        assert.is_true(#list == 1 and list[1] == third)
    end)

    describe("that can break", function()
        local function get_break_events(world)
            local events = {}
            for _, event in ipairs(world:get_events()) do
                events[#events + 1] = event.type == "constraint_broken" and event or nil
            end
            return events
        end

        it("reports the magnitude of an impulse in any direction", function()
            local world = create_world { 3, -4, 12 }
            local joint = fixtures.create_joint("point_to_point",
                fixtures.create_sphere(world, fixtures.ZERO, { mass = 6 }), nil)
            simulate(world, 0.5)
            assert_near(6 * 13 / 60, joint:get_applied_impulse())
        end)

        for _, name in ipairs(fixtures.TYPES) do
            it("holds just below its threshold and breaks just above, as a " .. name, function()
                local world = create_world(fixtures.GRAVITY)
                local sphere = fixtures.create_sphere(world, { 0, -2, 0 }, { mass = 6 })
                local joint = fixtures.create_joint(name, fixtures.create_static_body(world), sphere)
                joint:set_breaking_impulse(1.01)
                assert.equal(1.01, joint:get_breaking_impulse())
                simulate(world, 1)
                assert_near(-2, sphere:get_position().y)
                joint:set_breaking_impulse(0.99)
                support.step_world(world)
                local events = get_break_events(world)
                assert.equal(1, #events)
                assert.is_true(rawequal(joint, events[1].constraint))
                assert_near(0.995, events[1].impulse, 0.0051)
                assert.is_false(joint:is_valid())
                support.step_world(world)
                assert.same({}, get_break_events(world))
            end)
        end

        it("absorbs at most its breaking impulse from an impact", function()
            local world = create_world()
            local sphere = fixtures.create_sphere(world, fixtures.ZERO)
            fixtures.create_joint("point_to_point", sphere, nil):set_breaking_impulse(2)
            sphere:set_linear_velocity { 30, 0, 0 }
            support.step_world(world)
            assert_near({ 28, 0, 0 }, sphere:get_linear_velocity())
        end)

        it("breaks under an angular impulse, measured at a moment arm of one meter", function()
            local world = create_world()
            local sphere = fixtures.create_sphere(world, fixtures.ZERO)
            local joint = fixtures.create_joint("hinge", sphere, nil)
            joint:set_breaking_impulse(2 * scale)
            sphere:apply_torque_impulse { 1.5, 0, 0 }
            support.step_world(world)
            assert_near(1.5 * scale, joint:get_applied_impulse())
            sphere:apply_torque_impulse { 2.5, 0, 0 }
            support.step_world(world)
            assert.is_false(joint:is_valid())
        end)

        it("enables collision between its bodies when it breaks", function()
            local world = create_world(fixtures.GRAVITY)
            local floor = world:create_object { type = "static", shape = { type = "plane" } }
            local sphere = fixtures.create_sphere(world, { 0, 0.6, 0 })
            fixtures.create_joint("point_to_point", floor, sphere, { 0, 0.6, 0 }):set_breaking_impulse(0.01)
            simulate(world, 2)
            assert_near(0.5, sphere:get_position().y, 0.01)
        end)

        it("can be made unbreakable again", function()
            local world = create_world(fixtures.GRAVITY)
            local joint = fixtures.create_joint("point_to_point", fixtures.create_sphere(world, fixtures.ZERO), nil)
            joint:set_breaking_impulse(0)
            joint:set_breaking_impulse(math.huge)
            simulate(world, 0.1)
            assert.is_true(joint:is_valid())
        end)
    end)
end)
