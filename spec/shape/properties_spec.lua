local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local api, vmath = bullet3d.shape, bullet3d.vmath

-- A name, its default, another value, and a value that is rejected.
local PROPERTIES = {
    { "density", 1, 2.5, -1 },
    { "friction", 0.5, 0.75, 0 / 0 },
    { "restitution", 0, 1.5, "1" },
    { "rolling_resistance", 0, 0.25, 1e7 },
    { "friction_mixing", "mean", "multiply", "product" },
    { "restitution_mixing", "maximum", "average", 1 },
    { "friction_priority", 0, 65535, 65536 },
    { "restitution_priority", 0, 3, 1.5 },
    { "tangent_speed", 0, -2, math.huge },
    { "tangent_direction", vmath.vector3(1, 0, 0), vmath.vector3(0, 0, -1), { 0, 0, 0 } },
    { "custom_color", nil, vmath.vector4(1, 0.5, 0, 1), { 255, 0, 0 } },
    { "world_drawing", true, false, 0 },
    {
        "filter", { category_bits = 1, mask_bits = -1, group_index = 0 },
        { category_bits = compat.lshift(1, 63), mask_bits = compat.lshift(1, 40), group_index = -3 }, { mask = 1 },
    },
    { "one_way", nil, vmath.vector3(0, 1, 0), true },
    { "trigger", false, true, "true" },
    { "trigger_events", true, false, 1 },
    { "contact_events", false, true, 1 },
    { "hit_events", false, true, 1 },
    { "contact_filter_callbacks", false, true, 1 },
    { "pre_solve_callbacks", false, true, 1 },
    { "callback_target", nil, { "target" }, print },
    { "user_data", nil, false },
    { "owner_user_data", nil, "mine" },
}

describe("a shape's", function()
    local world, shape
    before_each(function()
        world = bullet3d.world.create()
        shape = scenes.create_box(world):get_shape(1)
    end)
    after_each(function() world:destroy() end)

    for _, row in ipairs(PROPERTIES) do
        local name, default, other, rejected = compat.unpack(row, 1, 4)
        local get, set = api[name == "trigger" and "is_trigger" or "get_" .. name], api["set_" .. name]

        it(name .. " has a default, a setter, a field, and an entry in the definition", function()
            assert.same(default, get(shape))
            set(shape, other)
            if rejected then
                assert_raises({ "set_" .. name, name }, set, shape, rejected)
                assert_raises("shape." .. name, world.create_object, world,
                    { shape = { type = "box", [name] = rejected } })
            end
            assert.same(other, get(shape))
            local copy = scenes.create_sphere(world):get_shape(1)
            copy:set_definition(shape:get_definition())
            assert.same(other, get(copy))
            assert.same(other, get(shape:get_collision_object():add_shape { type = "box", [name] = other }))
            copy:set_definition { type = "box" }
            assert.same(default, get(copy))
        end)
    end

    it("properties default to its object's, except user_data", function()
        local target = {}
        local object = world:create_object {
            friction = 0.9, one_way = { 0, 2, 0 }, callback_target = target, user_data = "object",
            shapes = { { type = "box" }, { type = "box", friction = 0.1, one_way = false, callback_target = false } },
        }
        local first, second = compat.unpack(object:get_shapes())
        assert.same({ 0.9, vmath.vector3(0, 1, 0), target }, {
            first:get_friction(), first:get_one_way(), first:get_callback_target(), first:get_user_data(),
        })
        assert.same({ 0.1 }, { second:get_friction(), second:get_one_way(), second:get_callback_target() })
        assert.equal("object", object:get_user_data())
    end)

    it("surface material is replaced whole, and leaves the other properties alone", function()
        shape:set_restitution(1)
        shape:set_density(3)
        shape:set_surface_material { friction = 0.125, tangent_speed = 2 }
        assert.same({
            friction = 0.125, restitution = 0, rolling_resistance = 0, friction_mixing = "mean",
            restitution_mixing = "maximum", friction_priority = 0, restitution_priority = 0, tangent_speed = 2,
            tangent_direction = vmath.vector3(1, 0, 0),
        }, shape:get_surface_material())
        assert_near(3, shape:get_collision_object():get_mass())
        assert_raises("did you mean 'restitution'", shape.set_surface_material, shape, { friction = 1, bounciness = 1 })
        assert.equal(0.125, shape:get_friction())
    end)

    it("own field wins over the surface material beside it", function()
        shape:set_definition { type = "box", friction = 0.25, surface_material = { friction = 1, restitution = 0.5 } }
        assert.same({ 0.25, 0.5 }, { shape:get_friction(), shape:get_restitution() })
    end)

    it("density is rejected where it is too small to divide by, but may be zero", function()
        assert_raises("must be 0 or at least 1e-30", shape.set_density, shape, 1e-320)
        shape:set_density(0)
        assert.equal(0, shape:get_mass_properties().mass)
    end)

    it("coefficients are clamped to zero", function()
        shape:set_friction(-1)
        assert.equal(0, shape:get_friction())
    end)

    it("mover data and color take their several spellings", function()
        shape:set_mover_data { push_limit = 2, clip_velocity = false }
        assert.same({ push_limit = 2, clip_velocity = false }, shape:get_mover_data())
        for _, color in ipairs { { 0, 1, 0 }, { r = 0, g = 1, b = 0 }, vmath.vector3(0, 1, 0) } do
            shape:set_custom_color(color)
            assert.equal(vmath.vector4(0, 1, 0, 1), shape:get_custom_color())
        end
        shape:set_custom_color(nil)
        assert.is_nil(shape:get_custom_color())
    end)

    it("definition holds its unscaled geometry and transform", function()
        local source = world:create_object {
            scale = 2, shapes = { scenes.make_quad_mesh(1, { collider = "mesh", position = { 1, 2, 3 } }) },
        }:get_shape(1)
        shape:set_definition(source:get_definition())
        assert.is_true(shape:get_geometry() == source:get_geometry())
        assert_near({ 1, 2, 3 }, (shape:get_local_transform()))
        assert.equal("mesh", shape:get_definition().collider)
    end)

    it("deferred mass counts once it is applied", function()
        local object = shape:get_collision_object()
        object:add_shape { type = "box", start_mass_update = false }
        assert_near(1, object:get_mass())
        bullet3d.rigid_body.apply_mass_from_shapes(object)
        assert_near(2, object:get_mass())
    end)

    it("owner alone destroys it, detaches it and writes the owner's data", function()
        assert.is_false(shape:is_owned())
        local key = shape:set_owner()
        assert.is_true(shape:is_owned() and key ~= 0)
        assert_raises("already has an owner", shape.set_owner, shape)
        shape:set_owner_user_data("mine", key)
        assert_raises("owner_key", shape.set_owner_user_data, shape, "theirs", key + 1)
        assert_raises("owner_key", shape.set_definition, shape, { type = "box", owner_user_data = "theirs" })
        assert_raises("owner_key", shape.destroy, shape)
        assert_raises("owner_key", shape.detach, shape)
        shape:set_definition { type = "sphere" }
        assert.equal("mine", shape:get_owner_user_data())
        shape:destroy(key)
        assert.is_false(shape:is_valid())
    end)

    it("Lua values live as long as it does, and no longer", function()
        local weak = setmetatable({}, { __mode = "v" })
        do
            local data, target = {}, {}
            weak.data, weak.target = data, target
            scenes.create_box(world, { id = "a",
                shapes = { { type = "box", user_data = data, callback_target = target } } })
        end
        collectgarbage()
        assert.is_table(weak.data)
        local dead = world:get_object("a"):get_shape(1)
        assert.equal(weak.target, dead:get_callback_target())
        dead:destroy()
        collectgarbage()
        assert.is_nil(weak.data)
    end)
end)
