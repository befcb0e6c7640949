local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local support = require "spec.support"

local assert_near, assert_raises = support.assert_near, support.assert_raises
local SQUARE = { { 0, 0 }, { 4, 0 }, { 4, 4 }, { 0, 4 } }

local world, ground
before_each(function()
    world = bullet3d.world.create { planar = true }
    ground = world:create_object { type = "static", shapes = {} }
end)
after_each(function()
    if world:is_valid() then world:destroy() end
end)

-- Level ground at y = 0 in pieces of 1. It runs from right to left, so that its solid side is up.
local function add_floor(extra)
    local definition = extra or {}
    definition.vertices = {}
    for x = 50, -10, -1 do
        definition.vertices[#definition.vertices + 1] = { x, 0 }
    end
    return ground:add_chain(definition)
end

local function get_segment_points(segment)
    local data, numbers = segment:get_shape(), {}
    for _, name in ipairs { "ghost1", "point1", "point2", "ghost2" } do
        table.move({ data[name].x, data[name].y }, 1, 2, #numbers + 1, numbers)
    end
    return numbers
end

describe("a chain", function()
    it("has a segment between each two vertices, and ghost vertices that extend its ends", function()
        local plain = ground:add_shape { type = "circle" }
        local chain = bullet3d.collision_object.add_chain(ground, { vertices = SQUARE })
        local segments = bullet3d.chain.get_segments(chain)
        assert.same({ plain, compat.unpack(segments) }, ground:get_shapes())
        assert.same({ -4, 0, 0, 0, 4, 0, 4, 4 }, get_segment_points(segments[1]))
        assert.same({ 4, 0, 4, 4, 0, 4, -4, 4 }, get_segment_points(segments[3]))
        assert.same({ 3, chain, true, bullet3d.shape.SHAPE_TYPE_CHAIN_SEGMENT },
            { #segments, segments[2]:get_chain(), segments[2]:is_chain_segment(), segments[2]:get_type() })
        assert.same({ false }, { plain:is_chain_segment(), plain:get_chain() })
    end)

    it("closes as a loop, whether or not its first vertex is repeated", function()
        for _, vertices in ipairs { SQUARE, { 0, 0, 4, 0, 4, 4, 0, 4, 0, 0 } } do
            local segments = ground:add_chain { vertices = vertices, loop = true }:get_segments()
            assert.equal(4, #segments)
            assert.same({ 4, 4, 0, 4, 0, 0, 4, 0 }, get_segment_points(segments[4]))
        end
    end)

    it("is solid only on the right of travel, for rays and sweeps", function()
        ground:add_chain { vertices = SQUARE, loop = true }
        local hits = world:cast_ray({ -1, 2 }, { 10, 0 })
        assert.equal(1, #hits)
        assert_near({ -1, 0, 0 }, hits[1].normal)
        assert.same({}, world:cast_ray({ 2, 2 }, { 0, 10 }))
        local disc = { type = "circle", radius = 0.5, position = { 2, 6.5 } }
        hits = world:cast_shape(disc, { 0, -10 })
        assert_near({ 1, 0.2 }, { #hits, hits[1].fraction })
    end)

    it("lets a body up from behind, and then holds it", function()
        add_floor()
        local ball =
            world:create_object { shape = { type = "circle" }, position = { 0.3, -2 }, linear_velocity = { 0, 9 } }
        support.simulate(world, 3)
        assert_near({ 0.3, 0.5, 0 }, ball:get_position(), 2e-3)
    end)

    for _, kind in ipairs { "circle", "rectangle" } do
        it("is smooth at its internal vertices under a sliding " .. kind, function()
            add_floor { friction = 0 }
            local body =
                world:create_object { shape = { type = kind }, position = { 0, 0.5 }, linear_velocity = { 5, 0 } }
            support.simulate(world, 8, function() assert_near(0.5, body:get_position().y, 2e-3) end)
            assert_near({ 5, 0, 0 }, body:get_linear_velocity(), 1e-3)
        end)
    end

    it("gives its segments the shape properties in its definition", function()
        local data = {}
        local chain = ground:add_chain { vertices = SQUARE, friction = 0.9, user_data = data }
        for _, segment in ipairs(chain:get_segments()) do
            assert.is_true(segment:get_friction() == 0.9 and segment:get_user_data() == data)
        end
    end)

    it("carries a mover, which can jump up through it", function()
        add_floor()
        local mover = world:create_mover { position = { 0, -3 } }
        assert_near({ 0, 1, 0 }, mover:move { 0, 4 }.position)
        assert_near({ 0, 0, 0 }, mover:move { 0, -4 }.position)
        for _ = 1, 200 do
            local result = mover:move({ 0.13, -0.01 }, { drop_through = true })
            assert_near({ 0.13, 0, 0 }, result.translation, 1e-6)
            assert.is_true(result.ground_shape:is_chain_segment())
        end
    end)

    it("has segments that can be edited", function()
        local segment = ground:add_chain { vertices = { 1, 0, -1, 0 } }:get_segments()[1]
        local data = segment:get_shape()
        data.point1.y, data.point2.y = 2, 2
        segment:set_shape(data)
        assert_near({ 0, 2, 0 }, world:cast_ray_closest({ 0, 5 }, { 0, -9 }).point)
    end)

    it("alone destroys its segments, which wakes what lay on them", function()
        local chain = add_floor()
        local last, segment = ground:add_shape { type = "circle", position = { 0, 50 } }, chain:get_segments()[1]
        assert_raises("chain", segment.destroy, segment)
        assert_raises("chain", segment.detach, segment)
        local box = world:create_object { shape = { type = "rectangle" }, position = { 0, 0.5 } }
        support.simulate(world, 3)
        chain:destroy()
        assert.same({ false, false, { last }, 1 },
            { chain:is_valid(), segment:is_valid(), ground:get_shapes(), last:get_index() })
        support.simulate(world, 1)
        assert.is_true(box:get_position().y < -4)
        assert_raises("Invalid bullet3d chain handle", chain.get_segments, chain)
    end)

    it("is destroyed with its object or its world", function()
        local first = add_floor()
        local second = world:create_object { type = "kinematic", shapes = {} }:add_chain { vertices = SQUARE }
        ground:destroy()
        assert.same({ false, true }, { first:is_valid(), second:is_valid() })
        world:destroy()
        assert.is_false(second:is_valid())
        assert.matches("chain", tostring(second))
    end)

    it("is rejected, with nothing added, where its definition is invalid", function()
        for fragment, definition in pairs {
            ["at least 2"] = { vertices = { 0, 0 } },
            ["at least 3"] = { vertices = { 0, 0, 1, 0 }, loop = true },
            ["vertex 3 repeats vertex 2"] = { vertices = { 0, 0, 1, 0, 1, 0, 2, 0 } },
            ["vertex 2"] = { vertices = { { 0, 0, 0 }, { 1, 0, 1 } } },
            loop = { vertices = SQUARE, looop = true },
        } do
            assert_raises(fragment, ground.add_chain, ground, definition)
        end
        assert.equal(0, ground:get_shape_count())
        local single = world:create_object { shape = { type = "circle" } }
        assert_raises("compound", single.add_chain, single, { vertices = SQUARE })
        local spatial = support.close_after_test(bullet3d.world.create())
        assert_raises("planar", ground.add_chain, spatial:create_object { type = "static", shapes = {} },
            { vertices = SQUARE })
    end)
end)
