local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises, simulate = support.assert_near, support.assert_raises, support.simulate
local vmath = bullet3d.vmath

local IDENTITY = { 0, 0, 0, 1 }
local FLOORS = {
    box = scenes.create_floor,
    plane = function(world) return world:create_object { type = "static", shape = { type = "plane" } } end,
    mesh = function(world) return world:create_object { type = "static", shape = scenes.make_quad_mesh(20) } end,
}

local function count_geometries()
    collectgarbage()
    collectgarbage()
    return bullet3d.geometry.count()
end

local function get_size(object)
    local bounds = object:compute_aabb()
    return bounds.upper - bounds.lower
end

describe("editing shapes", function()
    local world
    before_each(function() world = bullet3d.world.create() end)
    after_each(function() world:destroy() end)

    local function get_height_at(x, z)
        local hit = world:cast_ray_closest({ x, 20, z or 0 }, { 0, -40, 0 })
        return hit and hit.point.y
    end

    it("changes one of 1,000 objects on one geometry, and that one alone", function()
        local before = count_geometries()
        local cube, bodies = bullet3d.geometry.create { type = "box" }, {}
        for i = 1, 1000 do
            bodies[i] = world:create_object { position = { 3 * i, 0, 0 }, shapes = { cube } }
        end
        assert.equal(before + 1, bullet3d.geometry.count())
        bodies[500]:get_shape(1):set_shape { type = "box", dimensions = { 2, 2, 2 } }
        assert.equal(before + 2, bullet3d.geometry.count())
        for i, body in ipairs(bodies) do
            assert_near(i == 500 and 1 or 0.5, get_height_at(3 * i))
            assert.equal(i ~= 500, body:get_shape(1):get_geometry() == cube)
        end
        assert_near({ 1, 1, 1 }, cube:get_definition().dimensions)
    end)

    it("holds one geometry at a time for a collider that is rebuilt every frame", function()
        local shape = scenes.create_box(world):get_shape(1)
        local count = count_geometries()
        collectgarbage("stop")
        finally(function() collectgarbage("restart") end)
        support.step_world(world, 100, function(frame)
            shape:set_geometry { type = "hull", vertices = { 0, 0, 0, frame, 0, 0, 0, 1, 0, 0, 0, 1 } }
            shape:set_shape(shape:get_shape())
            assert_raises("unknown field", shape.set_geometry, shape, { type = "box", sides = 1 })
            assert.equal(count, bullet3d.geometry.count())
        end)
    end)

    for name, floor in pairs(FLOORS) do
        it("lets a sleeping box settle on a " .. name .. " when it shrinks or its child moves", function()
            floor(world)
            local body = scenes.create_box(world)
            simulate(world, 3)
            assert.is_false(body:is_awake())
            body:get_shape(1):set_shape { type = "box", dimensions = { 0.5, 0.5, 0.5 } }
            simulate(world, 3)
            assert_near(0.25, body:get_position().y, 2e-3)
            body:get_shape(1):set_local_transform({ 0, 1, 0 }, IDENTITY)
            simulate(world, 3)
            assert_near(-0.75, body:get_position().y, 2e-3)
        end)
    end

    it("changes the kind of a shape that is touching", function()
        scenes.create_floor(world)
        local body = scenes.create_box(world)
        simulate(world, 0.5)
        body:get_shape(1):set_geometry { type = "sphere", radius = 0.25 }
        simulate(world, 1)
        assert_near(0.25, body:get_position().y, 2e-3)
    end)

    it("shows a grown child and a teleported body to the next ray", function()
        local body = scenes.create_box(world)
        assert.is_nil(get_height_at(4))
        body:get_shape(1):set_shape { type = "box", dimensions = { 10, 2, 1 } }
        assert_near(1.5, get_height_at(4))
        body:set_position { 100, 0, 0 }
        assert.is_nil(get_height_at(4))
        assert_near(1, get_height_at(104))
    end)

    it("keeps the order when a child is removed, with handles that follow and bounds that shrink", function()
        local cube, entries = bullet3d.geometry.create { type = "box" }, {}
        for i = 1, 4 do
            entries[i] = { geometry = cube, position = { 2 * i, 0, 0 } }
        end
        local object = world:create_object { shapes = entries }
        local a, b, c, d = compat.unpack(object:get_shapes())
        a:destroy()
        assert.same({ b, c, d }, object:get_shapes())
        assert.same({ 1, 2, 3 }, { b:get_index(), c:get_index(), d:get_index() })
        assert_near(3.5, object:compute_aabb().lower.x)
        assert_near(3, object:get_mass())
    end)

    it("leaves an object without shapes its last mass, and nothing to collide with", function()
        scenes.create_floor(world)
        local body = scenes.create_box(world, { density = 5 })
        body:get_shape(1):destroy()
        simulate(world, 1)
        assert_near(5, body:get_mass())
        assert.same({}, body:get_shapes())
        assert.is_true(body:get_position().y < -4)
    end)

    it("drops a resting body whose mask is zeroed", function()
        scenes.create_floor(world)
        local body = scenes.create_box(world)
        simulate(world, 3)
        body:get_shape(1):set_filter { mask_bits = 0 }
        simulate(world, 1)
        assert.is_true(body:get_position().y < -4)
    end)

    it("drops a static body that is made dynamic, under its own gravity", function()
        local body = scenes.create_box(world, { type = "static" })
        body:set_gravity { 0, -2, 0 }
        body:set_type("dynamic")
        simulate(world, 1)
        assert_near({ 0, -2, 0 }, body:get_linear_velocity())
    end)

    it("wakes a sleeping body whose support shrinks", function()
        local floor, body = scenes.create_floor(world), scenes.create_box(world)
        simulate(world, 3)
        floor:get_shape(1):set_shape { type = "box", dimensions = { 200, 0.2, 200 } }
        simulate(world, 2)
        assert_near(0.1, body:get_position().y, 2e-3)
    end)

    it("scales a geometry that is used twice only once, and for no other user", function()
        local cube = bullet3d.geometry.create { type = "box" }
        local twice, other = world:create_object { shapes = { cube, cube } }, world:create_object { shape = cube }
        twice:set_scale(2)
        assert_near({ 2, 2, 2 }, get_size(twice))
        assert_near({ 2, 2, 2 }, twice:get_scale())
        assert_near({ 1, 1, 1 }, get_size(other))
    end)

    it("rejects a scale of zero", function()
        local body = scenes.create_box(world)
        assert_raises("greater than zero", body.set_scale, body, 0)
        assert_raises("greater than zero", body.set_scale, body, { 1, 0, 1 })
        assert_near({ 1, 1, 1 }, get_size(body))
    end)

    it("scales a rotated child along the object's axes", function()
        local turned = { type = "box", rotation = vmath.quat_rotation_z(math.pi / 2) }
        local object = world:create_object { shapes = { turned } }
        object:set_scale { 3, 1, 1 }
        assert_near({ 3, 1, 1 }, get_size(object))
    end)

    it("rejects a non-uniform scale that a slot cannot take, naming the slot", function()
        for _, entry in ipairs { { type = "sphere" }, { type = "box", rotation = vmath.quat_rotation_z(0.5) } } do
            local object = world:create_object { shapes = { { type = "box" }, entry } }
            assert_raises({ "set_scale", "shape 2" }, object.set_scale, object, { 1, 3, 1 })
            assert_near({ 1, 1, 1 }, object:get_scale())
            assert_near({ 1, 1, 1 }, object:get_shape(1):get_shape().dimensions)
        end
    end)

    it("scales a shared mesh for one instance", function()
        local sheet = bullet3d.geometry.create(scenes.make_quad_mesh(2))
        world:create_object { type = "static", shape = sheet }:set_scale(5)
        world:create_object { type = "static", shape = sheet, position = { 100, 0, 0 } }
        assert_near(0, get_height_at(4))
        assert_near(0, get_height_at(100.5))
        assert.is_nil(get_height_at(104))
    end)

    it("rests a box scaled by 0.02 on a mesh", function()
        FLOORS.mesh(world)
        local speck = scenes.create_box(world, { scale = 0.02, position = { 1, 1, 3 } })
        simulate(world, 3)
        assert_near(0.01, speck:get_position().y, 1e-3)
    end)
end)
