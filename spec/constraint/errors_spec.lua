local bullet3d = require "bullet3d"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local constraint = bullet3d.constraint
local assert_raises = support.assert_raises

describe("bad input to constraints", function()
    local world, a, b
    before_each(function()
        world = bullet3d.world.create()
        a, b = fixtures.create_sphere(world, fixtures.ZERO), fixtures.create_sphere(world, { 2, 0, 0 })
    end)
    after_each(function()
        world:destroy()
    end)

    it("is rejected by the creators, which create no constraint", function()
        local other = bullet3d.world.create()
        local trigger = fixtures.create_sphere(world, fixtures.ZERO, { type = "trigger" })
        for _, name in ipairs(fixtures.TYPES) do
            local create = constraint["create_" .. name]
            assert_raises({ "create_" .. name, "params" }, create, a, b)
            assert_raises("Missing required field", create, a, b, {})
            assert_raises("different", fixtures.create_joint, name, a, a)
            assert_raises("does not belong to", fixtures.create_joint, name, a,
                fixtures.create_sphere(other, fixtures.ZERO))
            assert_raises("Expected a Bullet rigid body", fixtures.create_joint, name, trigger, b)
            assert_raises("Expected a Bullet rigid body", fixtures.create_joint, name, a, trigger)
            assert_raises({ "collide_connected", "boolean" }, fixtures.create_joint, name, a, b, nil, {
                collide_connected = 1,
            })
        end
        for _, name in ipairs { "generic_6dof_spring", "universal", "hinge2" } do
            assert_raises("body_b", fixtures.create_joint, name, a, nil)
        end
        for _, name in ipairs { "generic_6dof", "generic_6dof_spring" } do
            assert_raises("use_linear_reference_frame_a", fixtures.create_joint, name, a, b, nil, {
                use_linear_reference_frame_a = true,
            })
        end
        assert_raises({ "Missing required field", "pivot_b" }, constraint.create_point_to_point, a, b, {
            pivot_a = fixtures.ZERO,
        })
        assert_raises("non-zero quaternion", fixtures.create_joint, "hinge", a, b, nil, {
            frame_b_rotation = { 0, 0, 0, 0 },
        })
        assert_raises("not numbers", fixtures.create_joint, "slider", a, b, nil, { frame_a_position = { 0 / 0, 0, 0 } })
        assert_raises("axis1", fixtures.create_joint, "universal", a, b, nil, { axis1 = fixtures.ZERO })
        assert_raises({ "axis2", "perpendicular" }, fixtures.create_joint, "hinge2", a, b, nil, {
            axis2 = { 0, 1, 0.001 },
        })
        assert.same({}, a:get_constraints())
    end)

    it("includes a body that is destroyed while the parameters are read", function()
        local params = fixtures.make_params(a, b, fixtures.ZERO)
        assert_raises("Invalid bullet3d collision object handle", constraint.create_hinge, a, b, setmetatable({}, {
            __index = function(_, key)
                if b:is_valid() then
                    b:destroy()
                end
                return params[key]
            end,
        }))
    end)

    it("includes a function of another type, and the error names the accepted types", function()
        local joint = fixtures.create_joint("point_to_point", a, b)
        assert_raises("must be a hinge constraint, got a point_to_point", joint.get_hinge_angle, joint)
        assert_raises("hinge or cone_twist", joint.set_angular_only, joint, true)
        assert_raises("generic_6dof, generic_6dof_spring, universal or hinge2", joint.get_limit, joint, 1)
        assert_raises("point_to_point", joint.get_frame_a, joint)
        for _, name in ipairs { "cone_twist", "universal", "hinge2" } do
            assert_raises("got a " .. name, constraint.set_frame_a, fixtures.create_joint(name, a, b), fixtures.ZERO,
                fixtures.IDENTITY)
        end
        assert_raises("got a generic_6dof", constraint.enable_spring, fixtures.create_joint("generic_6dof", a, b), 1,
            true)
        assert_raises("body_b", constraint.set_hinge_axis, fixtures.create_joint("hinge", a, b), { 0, 1, 0 })
        assert.is_false(constraint.is_valid(a) or constraint.is_valid(nil))
    end)

    it("changes nothing in a setter", function()
        local hinge, cone, slider = fixtures.create_joint("hinge", a, b), fixtures.create_joint("cone_twist", a, b),
            fixtures.create_joint("slider", a, b)
        local spring = fixtures.create_joint("generic_6dof_spring", a, b)
        assert_raises("max_impulse", hinge.set_hinge_motor, hinge, true, 1, -1)
        assert_raises("enabled", hinge.set_hinge_motor, hinge, 1, 1, 1)
        assert_raises("must be finite", hinge.set_hinge_limits, hinge, 0, 1e100)
        assert_raises("relaxation", hinge.set_hinge_limits, hinge, 0, 1, 0.3, 2)
        assert_raises("time_step", hinge.set_hinge_motor_target, hinge, 1, 0)
        assert_raises("impulse", hinge.set_breaking_impulse, hinge, -1)
        assert_raises("impulse", hinge.set_breaking_impulse, hinge, 0 / 0)
        assert.same({ false, 0, 0 }, { hinge:get_hinge_motor() })
        assert.same({ 1, -1 }, { hinge:get_hinge_limits() })
        assert_raises("twist_span", cone.set_cone_twist_limits, cone, 1, 1, -1)
        assert.equal(1e18, (cone:get_cone_twist_limits()))
        assert_raises("upper_angular", slider.set_slider_limits, slider, 0, 1, 0)
        assert_raises("linear", slider.get_slider_motor, slider, "sideways")
        assert.same({ 1, -1, 0, 0 }, { slider:get_slider_limits() })
        assert_raises("must be an integer between", spring.get_limit, spring, 7)
        assert_raises("must be an integer between", spring.get_6dof_angle, spring, 4)
        assert_raises("must be an integer between", spring.set_limit, spring, 1.5, 0, 0)
        assert_raises("bounce", spring.set_6dof_motor, spring, 1, true, 1, 1, 0.5)
        assert_raises("damping", spring.set_spring_damping, spring, 1, 2)
        assert_raises("stiffness", spring.set_spring_stiffness, spring, 1, -2)
        assert.same({ false, 0, 0, 0 }, { spring:get_6dof_motor(1) })
    end)

    it("includes any change from inside a step", function()
        local joint = fixtures.create_joint("hinge", a, nil)
        local messages = {}
        world:create_object { type = "static", shape = { type = "box", pre_solve_callbacks = true, callback_target = {
            on_pre_solve = function()
                messages = { select(2, pcall(joint.destroy, joint)),
                    select(2, pcall(fixtures.create_joint, "hinge", a, b)),
                    (select(2, pcall(joint.set_hinge_motor, joint, true, 1, 1))) }
            end,
        } } }
        support.step_world(world)
        assert.equal(3, #messages)
        for _, message in ipairs(messages) do
            assert.matches("stepping", message)
        end
    end)
end)
