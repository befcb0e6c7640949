local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local api, vmath = bullet3d.rigid_body, bullet3d.vmath
local v3 = vmath.vector3

for _, scale in ipairs { 1, 0.1 } do
    describe("rigid_body at scale " .. scale, function()
        -- A unit cube of mass 6, so with moments of 1, rotated by 90 degrees about Y. Its centre is at (10, 2, 0).
        local world, body
        before_each(function()
            world = bullet3d.world.create { scale = scale, gravity = { 0, 0, 0 } }
            body = world:create_object {
                position = { 10, 0, 0 }, rotation = vmath.quat_rotation_y(math.pi / 2), mass = 6,
                shapes = { { type = "box", position = { 0, 2, 0 } } },
            }
        end)
        after_each(function() world:destroy() end)

        it("rejects a trigger everywhere but in is_valid", function()
            local trigger = scenes.create_box(world, { type = "trigger" })
            assert.is_true(api.is_valid(body) and not api.is_valid(trigger) and not api.is_valid(world))
            assert.equal(world, api.get_world(body))
            for name, call in pairs(api) do
                if name:find("^get_") then
                    assert_raises("Expected a Bullet rigid body", call, trigger, v3(1))
                end
            end
            assert_raises("Expected a Bullet rigid body", api.apply_torque, trigger, v3(1))
            assert_raises("Expected a Bullet rigid body", api.set_linear_damping, trigger, 0)
        end)

        it("has mass, inertia, a centre and bounds", function()
            assert_near({ 6, 1 / 6 }, { api.get_mass(body), api.get_inverse_mass(body) })
            assert_near({ 1, 1, 1 }, api.get_local_inertia(body))
            assert_near({ 10, 2, 0 }, api.get_center_of_mass_position(body))
            assert_near({ 9.5, 1.5, -0.5 }, api.compute_aabb(body).lower)
            assert_near({ 10.5, 2.5, 0.5 }, api.compute_aabb(body).upper)
            api.set_mass(body, 12)
            assert_near({ 2, 2, 2 }, api.get_local_inertia(body))
        end)

        it("takes an inertia of its own until the next shape edit, with 0 for no response", function()
            api.set_mass_properties(body, 3, v3(2, 0, 4))
            assert_near({ 2, 0, 4 }, api.get_local_inertia(body))
            api.apply_torque_impulse(body, v3(4, 4, 4))
            assert_near({ 1, 0, 2 }, api.get_angular_velocity(body))
            body:get_shape(1):set_shape { type = "box", dimensions = { 2, 2, 2 } }
            assert_near({ 2, 2, 2 }, api.get_local_inertia(body))
        end)

        it("rejects a bad mass, and any mass for a body that is not dynamic", function()
            assert_raises("greater than zero", api.set_mass, body, 0)
            assert_raises("must be between", api.set_mass, body, 1e-45)
            assert_raises("inertia", api.set_mass_properties, body, 1, v3(1, -1, 1))
            assert_near(6, api.get_mass(body))
            for _, name in ipairs { "static", "kinematic" } do
                local fixed = scenes.create_box(world, { type = name, mass = 0 })
                assert_raises("dynamic", api.set_mass, fixed, 1)
                assert_raises("dynamic", api.set_mass_properties, fixed, 1, v3(1))
                assert.same({ 0, 0 }, { api.get_mass(fixed), api.get_inverse_mass(fixed) })
            end
        end)

        it("stores its vectors, and wakes for each", function()
            local defaults = {
                linear_velocity = 0, angular_velocity = 0, linear_factor = 1, angular_factor = 1, gravity = 0,
            }
            for name, default in pairs(defaults) do
                assert.equal(v3(default), api["get_" .. name](body))
                body:set_awake(false)
                api["set_" .. name](body, v3(1, -2, 3))
                assert_raises("not numbers", api["set_" .. name], body, v3(0 / 0))
                assert.equal(v3(1, -2, 3), api["get_" .. name](body))
                assert.is_true(body:is_awake())
            end
        end)

        it("gives the velocity of a point in each frame", function()
            api.set_linear_velocity(body, v3(1, 0, 0))
            api.set_angular_velocity(body, v3(0, 0, 2))
            assert_near({ 1, 2, 0 }, api.get_velocity_in_local_point(body, v3(1, 0, 0)))
            assert_near({ 1, 2, 0 }, api.get_linear_velocity_from_world_point(body, v3(11, 2, 0)))
            assert_near({ 1, 2, 0 }, api.get_linear_velocity_from_local_point(body, v3(0, 2, 1)))
        end)

        it("loses the damped fraction of its speed each second", function()
            api.set_damping(body, 0.25, 0.25)
            api.set_linear_damping(body, 0.5)
            assert.same({ 0.5, 0.25 }, { api.get_damping(body) })
            api.set_angular_damping(body, 0.75)
            assert_raises("between 0 and 1", api.set_damping, body, 0, 1.5)
            assert_raises("between 0 and 1", api.set_linear_damping, body, -0.1)
            assert.same({ 0.5, 0.75 }, { api.get_linear_damping(body), api.get_angular_damping(body) })
            api.set_linear_velocity(body, v3(8, 0, 0))
            api.set_angular_velocity(body, v3(0, 8, 0))
            support.simulate(world, 1)
            assert_near({ 4, 2 }, { api.get_linear_velocity(body).x, api.get_angular_velocity(body).y }, 1e-3)
        end)

        it("keeps its own gravity only with BT_DISABLE_WORLD_GRAVITY", function()
            assert.equal(api.BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY, api.get_flags(body))
            api.set_gravity(body, v3(1, 0, 0))
            world:set_gravity { 0, -1, 0 }
            assert_near({ 0, -1, 0 }, api.get_gravity(body))
            api.set_flags(body, api.BT_DISABLE_WORLD_GRAVITY + api.BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT)
            assert.is_true(api.has_flag(body, 1) and api.has_flag(body, 3) and not api.has_flag(body, 9))
            world:set_gravity { 0, -5, 0 }
            support.simulate(world, 1)
            assert_near({ 0, -1, 0 }, api.get_linear_velocity(body))
        end)

        it("has sleeping thresholds, of which 0 keeps it awake", function()
            assert_near(0.8 / scale, api.get_linear_sleeping_threshold(body))
            assert_near(1, api.get_angular_sleeping_threshold(body))
            local other = scenes.create_box(world)
            api.set_sleeping_thresholds(body, 0, 0.5)
            assert_raises("at least 0", api.set_sleeping_thresholds, body, 1, -1)
            assert_near({ 0, 0.5 }, { api.get_linear_sleeping_threshold(body),
                api.get_angular_sleeping_threshold(body) })
            support.simulate(world, 3)
            assert.is_true(body:is_awake() and not other:is_awake())
        end)

        local forces = {
            apply_central_force = { { v3(0, 6, 0) }, { 0, 6, 0 }, { 0, 0, 0 } },
            apply_force = { { v3(0, 6, 0), v3(11, 2, 0) }, { 0, 6, 0 }, { 0, 0, 6 } },
            apply_force_at_relative_position = { { v3(0, 6, 0), v3(1, 0, 0) }, { 0, 6, 0 }, { 0, 0, 6 } },
            apply_torque = { { v3(0, 0, 6) }, { 0, 0, 0 }, { 0, 0, 6 } },
        }
        for name, row in pairs(forces) do
            it(name .. " adds to accumulators that one step clears", function()
                api[name](body, compat.unpack(row[1]))
                api.clear_forces(body)
                api[name](body, compat.unpack(row[1]))
                assert_raises("must be a vector", api[name], body, compat.unpack(row[1], 2))
                assert_near(row[2], api.get_total_force(body))
                assert_near(row[3], api.get_total_torque(body))
                support.step_world(world, 2)
                assert_near(row[2], api.get_linear_velocity(body) * 6 * 60, 1e-4)
                assert_near(row[3], api.get_angular_velocity(body) * 60, 1e-4)
                assert_near({ 0, 0, 0 }, api.get_total_force(body) + api.get_total_torque(body))
            end)
        end

        local impulses = {
            apply_central_impulse = { { v3(0, 6, 0) }, { 0, 1, 0 }, { 0, 0, 0 } },
            apply_impulse = { { v3(0, 6, 0), v3(1, 0, 0) }, { 0, 1, 0 }, { 0, 0, 6 } },
            apply_linear_impulse = { { v3(0, 6, 0), v3(11, 2, 0) }, { 0, 1, 0 }, { 0, 0, 6 } },
            apply_torque_impulse = { { v3(0, 0, 6) }, { 0, 0, 0 }, { 0, 0, 6 } },
        }
        for name, row in pairs(impulses) do
            it(name .. " wakes it and changes its velocities at once", function()
                body:set_awake(false)
                api[name](body, compat.unpack(row[1]))
                assert.is_true(body:is_awake())
                assert_near(row[2], api.get_linear_velocity(body))
                assert_near(row[3], api.get_angular_velocity(body))
            end)
        end

        it("multiplies impulses by its factors", function()
            api.set_linear_factor(body, v3(1, 0, 0.5))
            api.set_angular_factor(body, v3(0, 1, 0))
            api.apply_central_impulse(body, v3(6))
            api.apply_torque_impulse(body, v3(1))
            assert_near({ 1, 0, 0.5 }, api.get_linear_velocity(body))
            assert_near({ 0, 1, 0 }, api.get_angular_velocity(body))
        end)
    end)
end
