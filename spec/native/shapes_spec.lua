local bullet3d = require "bullet3d"
local bullet_host = require "bullet_host"
local fixtures = require "spec.native.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near = support.assert_near
local ORIGIN, IDENTITY = { 0, 0, 0 }, { 0, 0, 0, 1 }

local function get_children(object)
    local shapes = {}
    for i, child in ipairs(bullet_host.describe_shape(object:get_native_shape()).children) do
        shapes[i] = child.shape
    end
    return shapes
end

-- Adds the native shape of `object` to a new Bullet world, and compares raycasts.
local function compare_raycasts(object, position, rotation, up)
    local host = bullet_host.create_world()
    host:add_body(object:get_native_shape(), position, rotation)
    local succeeded, message = pcall(fixtures.assert_equal_raycasts, object:get_world(), host, position, up)
    host:destroy()
    assert(succeeded, message)
end

describe("a native shape in a btDiscreteDynamicsWorld", function()
    for _, kinds in ipairs { fixtures.CONVEX_KINDS, fixtures.OTHER_KINDS, fixtures.PLANAR_KINDS } do
        local planar = kinds == fixtures.PLANAR_KINDS
        for index, kind in ipairs(kinds) do
            it(("gives our raycasts on a %s (%d), unscaled and scaled"):format(kind.definition.type, index), function()
                local position = { 3, -2, planar and 0 or 1 }
                local rotation = vector.quat_from_axis_angle(planar and { 0, 0, 1 } or { 1, 2, 3 }, 0.4)
                local object = fixtures.create_world { planar = planar }:create_object {
                    type = "static", position = position, rotation = rotation, shape = kind.definition,
                }
                local up = kind.definition.type == "plane" and { 0, 2, 0 } or nil
                assert.equal(kind.name, object:get_shape(1):get_native_name())
                assert.equal(kind.name, bullet_host.describe_shape(object:get_shape(1):get_native()).name)
                compare_raycasts(object, position, rotation, up)
                object:set_scale(kind.scale)
                compare_raycasts(object, position, rotation, up)
            end)
        end
    end

    it("gives our raycasts on a compound after each kind of edit", function()
        local shapes, random = {}, support.random(3)
        for i, kind in ipairs(fixtures.CONVEX_KINDS) do
            shapes[i] = {
                geometry = bullet3d.geometry.create(kind.definition),
                position = random:vector(-2, 2), rotation = random:rotation(),
            }
        end
        local object = fixtures.create_world():create_object { type = "static", shapes = shapes }
        for _, edit in ipairs {
            function() end,
            function() object:get_shape(2):set_shape { type = "box", dimensions = { 3, 0.2, 3 } } end,
            function() object:get_shape(3):set_local_transform({ 0, 2, 0 }, random:rotation()) end,
            function() object:get_shape(1):set_geometry(fixtures.CUBE_MESH) end,
            function() object:set_scale(0.8) end,
            function() object:get_shape(2):destroy() end,
            function() object:add_shape { type = "cone", position = { 0, -1, 0 } } end,
            function() object:set_scale(1) end,
        } do
            edit()
            compare_raycasts(object, ORIGIN, IDENTITY)
            local children = get_children(object)
            assert.equal(object:get_shape_count(), #children)
            for i, shape in ipairs(object:get_shapes()) do
                assert.equal(shape:get_native(), children[i])
            end
        end
    end)

    it("rests on a floor at its exact height", function()
        local world = fixtures.create_world()
        local floor = world:create_object { type = "static", shape = { type = "box", dimensions = { 20, 2, 20 } } }
        local host = fixtures.create_bullet_world()
        host:add_body(floor:get_native_shape(), { 0, -1, 0 }, IDENTITY)
        for i, kind in ipairs { "sphere", "box", "cylinder" } do
            local object = world:create_object { shape = { type = kind, height = kind == "cylinder" and 1 or nil } }
            host:add_body(object:get_native_shape(), { 2 * i, 0.7, 0 }, IDENTITY, 1)
        end
        host:step(120)
        for i = 2, 4 do
            assert_near(0.5, host:get_bodies()[i].position[2], 0.005)
        end
    end)
end)

describe("native shape sharing", function()
    it("gives one pointer for slots on one geometry, in any world, until one is written", function()
        local geometry = bullet3d.geometry.create { type = "box" }
        local compound = fixtures.create_world():create_object { shapes = { geometry, geometry, geometry } }
        local single = fixtures.create_world():create_object { shape = geometry }
        local shared, parent = single:get_shape(1):get_native(), compound:get_native_shape()
        assert.equal("userdata", type(shared))
        assert.equal(shared, single:get_native_shape())
        assert.same({ shared, shared, shared }, get_children(compound))

        compound:get_shape(2):set_shape { type = "box", dimensions = { 2, 4, 6 } }
        local written = compound:get_shape(2):get_native()
        assert.not_equal(shared, written)
        assert.same({ shared, written, shared }, get_children(compound))
        assert.equal(parent, compound:get_native_shape())
        assert_near({ 0.5, 0.5, 0.5 }, bullet_host.get_aabb(shared, ORIGIN, IDENTITY).upper, 0)
        assert_near({ 1, 2, 3 }, bullet_host.get_aabb(parent, ORIGIN, IDENTITY).upper, 0)
    end)

    it("gives a scaled slot a stable shape of its own, and leaves the shared one unscaled", function()
        local world, geometry = fixtures.create_world(), bullet3d.geometry.create(fixtures.CUBE_MESH)
        local unscaled = world:create_object { type = "static", shape = geometry }:get_shape(1)
        local scaled = world:create_object { type = "static", shape = geometry, scale = 4 }:get_shape(1)
        assert.equal(scaled:get_native(), scaled:get_native())
        assert.equal("SCALEDBVHTRIANGLEMESH", scaled:get_native_name())
        assert_near({ 2, 2, 2 }, bullet_host.get_aabb(scaled:get_native(), ORIGIN, IDENTITY).upper, 1e-12)
        assert_near({ 0.5, 0.5, 0.5 }, bullet_host.get_aabb(unscaled:get_native(), ORIGIN, IDENTITY).upper, 1e-12)
    end)

    it("gives an empty compound for an object without shapes", function()
        local object = fixtures.create_world():create_object { shapes = { { type = "box" } } }
        object:get_native_shape()
        object:get_shape(1):destroy()
        assert.same({ name = "Compound", children = {} }, bullet_host.describe_shape(object:get_native_shape()))
    end)

    it("releases its geometry with the object, and rejects dead handles", function()
        collectgarbage()
        local count, world = bullet3d.geometry.count(), fixtures.create_world()
        local object = world:create_object { scale = 2, shapes = { { type = "box" }, { type = "cone" } } }
        local shape = object:get_shape(1)
        object:get_native_shape()
        shape:set_shape { type = "box", dimensions = { 1, 1, 1 } }
        object:destroy()
        assert.equal(count, bullet3d.geometry.count())
        support.assert_raises("Invalid", shape.get_native, shape)
        support.assert_raises("Invalid", shape.get_native_name, shape)
        support.assert_raises("Invalid", object.get_native_shape, object)
    end)

    it("follows a restore, and is no part of the state", function()
        local world = fixtures.create_world()
        local object = world:create_object { scale = 2, shapes = { { type = "box" }, { type = "cone" } } }
        local state, hash = world:save_state(), world:get_state_hash()
        object:get_native_shape()
        assert.equal(hash, world:get_state_hash())
        object:get_shape(1):set_shape { type = "box", dimensions = { 8, 8, 8 } }
        object:get_shape(2):destroy()
        assert_near({ 4, 4, 4 }, bullet_host.get_aabb(object:get_native_shape(), ORIGIN, IDENTITY).upper, 0)
        world:restore_state(state)
        assert.equal(2, #get_children(object))
        assert_near({ 1, 1, 1 }, bullet_host.get_aabb(get_children(object)[1], ORIGIN, IDENTITY).upper, 0)
    end)

    it("does not change the simulation", function()
        local function simulate(requests_shapes)
            local world, objects = fixtures.create_world(), {}
            for i, kind in ipairs(fixtures.CONVEX_KINDS) do
                objects[i] = world:create_object { position = { 0.1 * i, 0.05 * i, 0 }, shape = kind.definition }
                assert(not requests_shapes or objects[i]:get_native_shape())
            end
            support.step_world(world, 20)
            return world:get_transforms(objects)
        end
        assert.same(simulate(false), simulate(true))
    end)
end)
