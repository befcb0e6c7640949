local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local api, vmath = bullet3d.collision_object, bullet3d.vmath
local v3 = vmath.vector3

-- Flags, internal type, first activation state, and the tests that are true.
local TYPES = {
    dynamic = { 0, 2, 1, "has_contact_response is_rigid_body" },
    kinematic = { 2, 2, 1, "has_contact_response is_kinematic is_rigid_body is_static_or_kinematic" },
    static = { 1, 2, 2, "has_contact_response is_rigid_body is_static is_static_or_kinematic" },
    trigger = { 5, 4, 1, "is_ghost_object is_static is_static_or_kinematic" },
}
local TESTS = {
    "has_contact_response", "is_ghost_object", "is_kinematic", "is_rigid_body", "is_static", "is_static_or_kinematic",
}

for _, scale in ipairs { 1, 0.1 } do
    describe("collision_object at scale " .. scale, function()
        local world, body
        before_each(function()
            world = bullet3d.world.create { scale = scale }
            body = scenes.create_box(world)
        end)
        after_each(function() world:destroy() end)

        for name, expected in pairs(TYPES) do
            it("describes a " .. name .. " object with Bullet's flags", function()
                local object, passed = scenes.create_box(world, { type = name }), {}
                for _, test in ipairs(TESTS) do
                    passed[#passed + 1] = api[test](object) and test or nil
                end
                assert.same(expected, {
                    api.get_collision_flags(object), api.get_internal_type(object), api.get_activation_state(object),
                    table.concat(passed, " "),
                })
                assert.is_true(api.has_collision_flag(object, 0) and api.has_collision_flag(object, expected[1]))
                assert.is_false(api.has_collision_flag(object, expected[1] + api.CF_CHARACTER_OBJECT))
                api.set_type(body, name)
                assert.same({ name, expected[1] }, { api.get_type(body), api.get_collision_flags(body) })
            end)

            it("teleports and wakes a " .. name .. " object", function()
                local object, turn = scenes.create_box(world, { type = name }), vmath.quat_rotation_y(1)
                api.set_awake(object, false)
                api.set_world_transform(object, v3(1, 2, 3), turn)
                assert.is_true(api.is_awake(object))
                api.set_position(object, v3(4, 5, 6))
                assert_near(turn, api.get_rotation(object))
                api.set_rotation(object, vmath.quat(2, 0, 0, 0))
                assert.same({ v3(4, 5, 6), vmath.quat(1, 0, 0, 0) }, { api.get_world_transform(object) })
            end)

            it("wakes a " .. name .. " object without force only if it is dynamic", function()
                local object = scenes.create_box(world, { type = name })
                for _, wake in ipairs { api.activate, function(sleeper) api.set_awake(sleeper, true) end } do
                    api.set_awake(object, false)
                    wake(object)
                    assert.equal(name == "dynamic", api.is_active(object))
                end
                api.set_deactivation_time(object, 1)
                api.activate(object, true)
                assert.equal(api.ACTIVE_TAG, api.get_activation_state(object))
                assert.equal(0, api.get_deactivation_time(object))
            end)
        end

        it("keeps velocities through a teleport", function()
            body:set_linear_velocity { 1, 2, 3 }
            api.set_position(body, v3(50))
            assert_near({ 1, 2, 3 }, body:get_linear_velocity())
        end)

        it("writes into the output values that it is given", function()
            local position, rotation = v3(9), vmath.quat(9, 9, 9, 9)
            local filled = { api.get_world_transform(body, position, rotation) }
            assert.is_true(rawequal(position, filled[1]) and rawequal(rotation, filled[2]))
            assert.same({ v3(0, 0.5, 0), vmath.quat() }, filled)
            assert.is_true(rawequal(position, api.get_position(body, position)))
            assert.is_true(rawequal(rotation, select(2, api.get_world_transform(body, nil, rotation))))
            assert_raises("must be a vmath.vector3 to fill, got a vmath.quat", api.get_position, body, rotation)
        end)

        it("changes a disabling activation state only by force", function()
            for _, state in ipairs { api.DISABLE_DEACTIVATION, api.DISABLE_SIMULATION } do
                api.force_activation_state(body, state)
                api.set_activation_state(body, api.ISLAND_SLEEPING)
                api.activate(body, true)
                assert.equal(state, api.get_activation_state(body))
                assert.equal(state == api.DISABLE_DEACTIVATION, api.is_active(body))
            end
            support.step_world(world, 10)
            assert_near({ 0, 0.5, 0 }, api.get_position(body))
            api.force_activation_state(body, api.ACTIVE_TAG)
            api.set_activation_state(body, 77)
            assert.equal(77, api.get_activation_state(body))
            assert_raises("must be a boolean", api.activate, body, 1)
            assert_raises("must be a boolean", api.set_awake, body, "false")
        end)

        it("stores its scalar settings without waking", function()
            local defaults = {
                friction = 0.5, restitution = 0, deactivation_time = 0, contact_processing_threshold = 1e18 / scale,
                ccd_swept_sphere_radius = 0, ccd_motion_threshold = 0,
            }
            api.set_awake(body, false)
            for name, default in pairs(defaults) do
                local get, set = api["get_" .. name], api["set_" .. name]
                assert.equal(default, get(body))
                set(body, 1.25)
                assert_raises("must be finite", set, body, 1e100)
                assert.equal(1.25, get(body))
                if name:find("^ccd") then
                    assert_raises("must be at least 0", set, body, -1)
                else
                    set(body, -1)
                    assert.equal(-1, get(body))
                end
            end
            assert.is_false(api.is_awake(body))
        end)

        it("sets the friction and restitution of every shape, and reads the first", function()
            local second = api.add_shape(body, { type = "sphere", friction = 2 })
            assert.equal(0.5, api.get_friction(body))
            api.set_friction(body, 0.25)
            api.set_restitution(body, 0.75)
            assert.same({ 0.25, 0.75 }, { second:get_friction(), second:get_restitution() })
        end)

        it("gives filter bits with which a query sees what the object collides with", function()
            body:get_shape(1):set_filter { category_bits = 2, mask_bits = 4 }
            local friend = scenes.create_sphere(world, { filter = { category_bits = 4, mask_bits = 2 } })
            scenes.create_sphere(world, { filter = { category_bits = 8 } })
            local filter = {
                category_bits = api.get_collision_filter_group(body), mask_bits = api.get_collision_filter_mask(body),
            }
            assert.same({ category_bits = 2, mask_bits = 4 }, filter)
            assert.same({ friend }, world:overlap_point({ 0, 0.5, 0 }, filter))
            api.set_enabled(body, false)
            assert_raises("not in a world", api.get_collision_filter_group, body)
        end)

        it("takes a disabled object out of the world, valid and at rest", function()
            body:set_linear_velocity { 1, 0, 0 }
            api.set_enabled(body, false)
            support.step_world(world, 5)
            assert.is_true(api.is_valid(body) and not api.is_enabled(body) and api.get_world(body) == world)
            assert.same({}, world:overlap_point { 0, 0.5, 0 })
            api.set_enabled(body, true)
            assert.same({ body }, world:overlap_point { 0, 0.5, 0 })
            assert_near({ 0, 0, 0 }, body:get_linear_velocity())
        end)

        it("keeps a mesh static unless it has a collider", function()
            local ground = world:create_object { type = "static", shape = scenes.make_quad_mesh(1) }
            assert_raises("collider", api.set_type, ground, "dynamic")
            assert.equal("static", api.get_type(ground))
        end)

        it("reports contacts that carry the object's weight", function()
            assert.same({}, api.get_contacts(body))
            local floor, total = scenes.create_floor(world), 0
            support.simulate(world, 0.5)
            for _, contact in ipairs(api.get_contacts(body)) do
                assert.same({ body:get_shape(1), floor:get_shape(1), floor },
                    { contact.shape, contact.other_shape, contact.other_object })
                assert_near({ 0, -1, 0 }, contact.normal, 1e-3)
                assert_near({ 0, 0 }, { contact.point.y, contact.distance }, 1e-2)
                total = total + contact.impulse
            end
            assert_near(10 / 60, total, 1e-3)
        end)

        it("holds user data until it is destroyed, and then stays invalid", function()
            api.set_user_data(body, false)
            assert.is_false(api.get_user_data(body))
            assert.matches("^Bullet3D%.bullet3d_collision_object = %S+ dynamic box 1 x 1 x 1 at %(0, 0.5, 0%)$",
                tostring(body))
            api.destroy(body)
            local successor = scenes.create_box(world)
            assert.is_true(successor ~= body and not api.is_valid(body) and api.get_user_data(successor) == nil)
            assert.matches("^Bullet3D%.bullet3d_collision_object = %S+ %(destroyed%)$", tostring(body))
            for name, call in pairs(api) do
                if name == "destroy" or name:find("^get_") or name:find("^is_") and name ~= "is_valid" then
                    assert_raises("Invalid bullet3d collision object handle", call, body)
                end
            end
        end)
    end)
end
