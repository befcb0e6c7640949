local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises

local QUARTER_TURN_Z = { 0, 0, math.sqrt(0.5), math.sqrt(0.5) }

local world
local function create_world() world = scenes.create_zero_gravity_world() end
local function destroy_world() world:destroy() end

describe("collision_object.get_definition", function()
    before_each(create_world)
    after_each(destroy_world)

    local GETTERS = {
        "get_type", "get_position", "get_rotation", "get_scale", "get_linear_velocity", "get_angular_velocity",
        "get_linear_factor", "get_angular_factor", "get_linear_damping", "get_angular_damping", "get_gravity",
        "get_mass", "get_local_inertia", "get_center_of_mass_position", "get_flags", "get_activation_state",
        "get_linear_sleeping_threshold", "get_angular_sleeping_threshold", "get_ccd_motion_threshold",
        "get_ccd_swept_sphere_radius", "get_contact_processing_threshold", "get_user_data", "is_enabled",
        "get_shape_count",
    }

    local function assert_is_copy(original)
        local copy = world:create_object(original:get_definition())
        for _, getter in ipairs(GETTERS) do
            local expected, actual = original[getter](original), copy[getter](copy)
            if type(expected) == "userdata" or type(expected) == "number" then
                assert_near(expected, actual, 1e-5, getter)
            else
                assert.equal(expected, actual, getter)
            end
        end
        for index, shape in ipairs(original:get_shapes()) do
            assert.same(shape:get_definition(), copy:get_shape(index):get_definition())
        end
        assert.is_nil(copy:get_id())
        return copy
    end

    for _, object_type in ipairs { "dynamic", "static", "kinematic" } do
        it("copies a " .. object_type .. " compound with every setting changed", function()
            local original = world:create_object {
                id = "original", type = object_type, position = { 1, 2, 3 }, rotation = QUARTER_TURN_Z, scale = 2,
                mass = 7, center_of_mass = { 0.25, 0, 0 }, user_data = {}, linear_damping = 0.25,
                shapes = {
                    { type = "box", position = { 1, 0, 0 }, friction = 0.75, user_data = "first" },
                    { type = "sphere", trigger = true, filter = { group_index = -2 } },
                },
            }
            original:set_linear_velocity { 1, 0, 2 }
            original:set_angular_velocity { 0, 3, 0 }
            original:set_linear_factor { 1, 0, 1 }
            original:set_angular_factor { 0, 1, 0 }
            original:set_angular_damping(0.5)
            original:set_flags(bullet3d.rigid_body.BT_DISABLE_WORLD_GRAVITY)
            original:set_gravity { 0, 4, 0 }
            original:set_sleeping_thresholds(0.125, 0.25)
            original:set_ccd_motion_threshold(3)
            original:set_ccd_swept_sphere_radius(0.5)
            original:set_contact_processing_threshold(8)
            original:force_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
            if object_type == "dynamic" then
                original:set_mass_properties(7, { 1, 2, 3 }, QUARTER_TURN_Z)
            end
            assert_is_copy(original)
            original:set_enabled(false)
            assert_is_copy(original)
        end)
    end

    it("keeps a single shape single, and a derived mass derived", function()
        local copy = assert_is_copy(world:create_object { shape = { type = "box", density = 3 } })
        assert_raises("non-compound", copy.add_shape, copy, { type = "box" })
        copy:get_shape(1):set_density(5)
        assert_near(5, copy:get_mass())
    end)

    it("rejects an inertia without a mass, and a rotation without an inertia", function()
        assert_raises("requires the field 'mass'", scenes.create_box, world, { inertia = { 1, 1, 1 } })
        assert_raises("requires the field 'inertia'", scenes.create_box, world, { inertia_rotation = QUARTER_TURN_Z })
    end)
end)

describe("collision_object.set_filter", function()
    before_each(create_world)
    after_each(destroy_world)

    it("replaces the filter of every shape, and drops what rested on them", function()
        world:set_gravity { 0, -10, 0 }
        local floor, box = scenes.create_floor(world), scenes.create_box(world)
        floor:add_shape { type = "box", position = { 9, 0, 0 }, filter = { group_index = 4 } }
        support.simulate(world, 3)
        assert.is_false(box:is_awake())
        assert_raises("mask_bits", floor.set_filter, floor, { mask = 0 })
        assert_raises("filter", floor.set_filter, floor)
        floor:set_filter { mask_bits = 0 }
        for _, shape in ipairs(floor:get_shapes()) do
            assert.same({ category_bits = 1, mask_bits = 0, group_index = 0 }, shape:get_filter())
        end
        support.simulate(world, 1)
        assert.is_true(box:get_position().y < -4)
    end)
end)

describe("mass edits", function()
    before_each(create_world)
    after_each(destroy_world)

    it("set_center_of_mass moves the centre, and neither the object nor the velocities of its points", function()
        local body = scenes.create_box(world, { position = { 0, 0, 0 }, scale = 2, mass = 6 })
        body:set_angular_velocity { 0, 0, 1 }
        body:set_center_of_mass { 0.5, 0, 0 }
        assert_near({ 0, 0, 0 }, body:get_position())
        assert_near({ 1, 0, 0 }, body:get_center_of_mass_position())
        assert_near({ 4, 10, 10 }, body:get_local_inertia()) -- the parallel axis theorem
        assert_near({ -3, 2, 0 }, body:get_linear_velocity_from_world_point { 2, 3, 0 })
        body:set_center_of_mass(nil)
        assert_near({ 0, 0, 0 }, body:get_center_of_mass_position())
        assert_near({ 4, 4, 4 }, body:get_local_inertia())
        assert_near({ 0, 0, 0 }, body:get_linear_velocity())
    end)

    it("set_mass_properties rotates the principal axes", function()
        local body = scenes.create_box(world)
        body:set_mass_properties(1, { 1, 2, 4 }, { 0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8) })
        body:apply_torque_impulse { 1, 1, 0 } -- along the first principal axis
        assert_near({ 1, 1, 0 }, body:get_angular_velocity())
        assert_near({ 1.5, 1.5, 4 }, body:get_local_inertia())
    end)

    for _, other_type in ipairs { "static", "kinematic", "trigger" } do
        it("an explicit inertia lasts through the type " .. other_type .. ", but not through a shape edit", function()
            local body = scenes.create_box(world)
            body:set_mass_properties(6, { 5, 8, 0 })
            body:set_type(other_type)
            body:set_type("dynamic")
            body:set_center_of_mass { 0, 0, 0 }
            assert_near({ 5, 8, 0 }, body:get_local_inertia())
            body:set_type(other_type)
            body:get_shape(1):set_density(2)
            body:set_type("dynamic")
            assert_near({ 1, 1, 1 }, body:get_local_inertia())
        end)
    end

    local CASES = {
        ["a small compound"] = { count = 4 },
        ["a large compound"] = { count = 30 },
        ["shapes without density"] = { count = 12, density = 0 },
        ["a fixed centre of mass"] = { count = 5, center_of_mass = { 1, 1, 0 } },
    }
    for name, case in pairs(CASES) do
        it("detach conserves a fixed mass and the momentum, with " .. name, function()
            local entries = {}
            for i = 1, case.count do
                entries[i] = { type = "sphere", radius = 0.2 + i / 50, position = { i, i % 3, 0 } }
            end
            local bodies = { world:create_object {
                mass = 100, shapes = entries, density = case.density, center_of_mass = case.center_of_mass,
                linear_velocity = { 1, 2, 3 }, angular_velocity = { 0.5, 0, 1 },
            } }
            for i = 1, case.count - 1 do
                bodies[i + 1] = bodies[1]:get_shape(i % bodies[1]:get_shape_count() + 1):detach()
                local mass, momentum = 0, bullet3d.vmath.vector3()
                for _, body in ipairs(bodies) do
                    mass, momentum = mass + body:get_mass(), momentum + body:get_linear_velocity() * body:get_mass()
                end
                assert_near(100, mass, 1e-9)
                assert_near({ 100, 200, 300 }, momentum, 1e-3)
            end
        end)
    end

    it("a large compound without density has the mass properties of its volume after any edits", function()
        local body = world:create_object { shapes = {} }
        for i = 1, 20 do
            body:add_shape { type = "box", density = 0, position = { i, 0, 0 } }
        end
        body:add_shape { type = "box", density = 1000, position = { 0, 9, 0 } }:destroy()
        for _ = 1, 8 do
            body:get_shape(1):destroy()
        end
        assert_near(1, body:get_mass())
        assert_near({ 14.5, 0, 0 }, body:get_center_of_mass_position())
        assert_near({ 2 / 12, 145 / 12, 145 / 12 }, body:get_local_inertia()) -- a box of 12 x 1 x 1
    end)
end)

describe("the shapes of a compound", function()
    before_each(create_world)
    after_each(destroy_world)

    it("keep consecutive indices through random additions and removals", function()
        local random, body, expected = support.random(3), world:create_object { type = "static", shapes = {} }, {}
        for round = 1, 1500 do
            if #expected == 0 or random:chance(round % 500 < 250 and 0.8 or 0.15) then
                expected[#expected + 1] = body:add_shape { type = "sphere", position = { round, 0, 0 } }
            else
                table.remove(expected, random:integer(#expected)):destroy()
            end
            assert.equal(#expected, body:get_shape_count())
            if #expected > 0 then
                local index = random:integer(#expected)
                local origin = expected[index]:get_world_transform() + bullet3d.vmath.vector3(0, 5, 0)
                assert(expected[index] == body:get_shape(index) and expected[index]:get_index() == index)
                assert(world:cast_ray_closest(origin, { 0, -9, 0 }).shape_index == index)
            end
        end
    end)
end)
