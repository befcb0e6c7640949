local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local framing = require "bullet3d.draw.framing"
local scenes = require "spec.draw.scenes"
local style = require "bullet3d.draw.style"
local support = require "spec.support"

local assert_near, vmath = support.assert_near, bullet3d.vmath

local TETRAHEDRON = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }
local SQUARE = { 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1 }

local function get_point(lines, index)
    return { compat.unpack(lines.points, 3 * index - 2, 3 * index) }
end

describe("world.get_debug_lines", function()
    for _, case in ipairs {
        { { type = "box", dimensions = { 1, 2, 3 }, center = { 1, 0, 0 } }, 12 },
        { { type = "sphere" } },
        { { type = "capsule" } },
        { { type = "cylinder" } },
        { { type = "cone" } },
        { { type = "hull", vertices = TETRAHEDRON }, 6 },
        { { type = "tet_mesh", vertices = TETRAHEDRON, indices = { 1, 2, 3, 4 } }, 6 },
        { { type = "mesh", vertices = SQUARE, indices = { 1, 3, 2, 2, 3, 4 } }, 5 },
        { { type = "heightfield", heights = { 0, 1, 0, 2, 0, 1 }, columns = 3, rows = 2 }, 9 },
        { { type = "circle" }, planar = true },
        { { type = "capsule" }, planar = true },
        { { type = "rectangle" }, 4, planar = true },
        { { type = "polygon", vertices = { { 0, 0 }, { 1, 0 }, { 0, 1 } } }, 3, planar = true },
        { { type = "segment", point1 = { 0, 0 }, point2 = { 1, 2 } }, 1, planar = true },
        { { type = "polyline", vertices = { { 0, 0 }, { 1, 0 }, { 0, 1 } }, closed = true }, 3, planar = true },
    } do
        it(("outlines a %s%s, scaled and transformed"):format(case.planar and "planar " or "", case[1].type), function()
            local world = bullet3d.world.create { planar = case.planar }
            local shape = world:create_object {
                type = "static", shapes = { case[1] }, position = { 5, 6, 0 }, scale = 2,
                rotation = vmath.quat_rotation_z(math.pi / 2),
            }:get_shape(1)
            local lines = world:get_debug_lines()
            assert.same({ 6 * lines.count, 3 * lines.count }, { #lines.points, #lines.colors })
            assert.equal(case[2] or lines.count, lines.count)
            for i = 1, 2 * lines.count do
                assert_near(get_point(lines, i), (shape:get_closest_point(get_point(lines, i))), 1e-4)
            end
            local drawn, exact = framing.compute_aabb(lines.points), shape:get_aabb()
            assert_near(exact.lower, drawn.lower)
            assert_near(exact.upper, drawn.upper)
        end)
    end

    it("draws a plane as a grid, followed by its normal", function()
        local world = bullet3d.world.create()
        world:create_object { type = "static", shape = { type = "plane", normal = { 0, 0, 1 }, distance = 2 } }
        local lines = world:get_debug_lines()
        for i = 1, 2 * lines.count - 1 do
            assert_near(2, get_point(lines, i)[3])
        end
        assert_near({ 0, 0, 3 }, get_point(lines, 2 * lines.count))
    end)

    it("follows chains and soft bodies", function()
        local planar_world = bullet3d.world.create { planar = true }
        planar_world:create_object { type = "static", shapes = {} }:add_chain { vertices = { { 1, 2 }, { 3, 4 } } }
        assert_near({ 1, 2, 0, 3, 4, 0 }, planar_world:get_debug_lines().points)
        local world = bullet3d.world.create()
        local rope = world:create_soft_body { geometry = { type = "polyline", vertices = { 0, 0, 0, 1, 0, 0 } } }
        support.step_world(world, 10)
        assert_near(rope:get_positions(), world:get_debug_lines().points)
        assert.same({ rope }, world:get_soft_bodies())
        assert.same({ true, false }, { planar_world:is_planar(), world:is_planar() })
    end)

    it("colors each shape by its state, unless it has a custom color", function()
        local world = scenes.create_spatial_world()
        local colors, actual, expected = world:get_debug_lines().colors, {}, { [0xff4040] = true }
        for i = 1, #colors, 3 do
            actual[style.pack_color(compat.unpack(colors, i, i + 2))] = true
        end
        for _, state in ipairs(style.STATES) do
            expected[style.COLORS[state]] = true
        end
        assert.same(expected, actual)
    end)

    it("omits hidden shapes and disabled objects, and truncates the arrays of `out`", function()
        local world = bullet3d.world.create()
        local object = world:create_object { shapes = { { type = "box" }, { type = "box" } } }
        local out = world:get_debug_lines()
        local points = out.points
        object:get_shape(1):set_world_drawing(false)
        assert.equal(out, world:get_debug_lines(out))
        assert.same({ 12, 72, true }, { out.count, #points, out.points == points })
        object:set_enabled(false)
        assert.same({ count = 0, points = {}, colors = {} }, world:get_debug_lines(out))
        support.assert_raises({ "get_debug_lines", "out", "a table" }, world.get_debug_lines, world, 5)
    end)
end)
