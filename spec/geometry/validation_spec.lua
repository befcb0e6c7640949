local bullet3d = require "bullet3d"
local support = require "spec.support"
local vector = require "spec.support.vector"

local create = bullet3d.geometry.create

local function make_polygon(vertices)
    return { type = "polygon", vertices = vertices }
end

local function make_polyline(vertices, closed, frame_axes)
    return { type = "polyline", vertices = vertices, closed = closed, frame_axes = frame_axes }
end

local function make_star()
    local points = {}
    for i = 1, 5 do
        points[i] = { math.cos(i * 4 * math.pi / 5), math.sin(i * 4 * math.pi / 5) }
    end
    return points
end

describe("geometry.create rejects", function()
    local a, b, c = { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }
    for name, case in pairs {
        ["a radius of 0"] = { { type = "sphere", radius = 0 }, "greater than zero" },
        ["a negative side"] = { { type = "box", dimensions = { 1, -1, 1 } }, "greater than zero" },
        ["an infinite height"] = { { type = "cone", radius = 1, height = math.huge }, "must be finite" },
        ["a hull of three points"] = { { type = "hull", vertices = { a, b, c } }, "at least four points" },
        ["an infinite vertex"] = { { type = "hull", vertices = { a, b, c, { 0, 0, math.huge } } }, "must be finite" },
        ["a mesh without triangles"] = { { type = "mesh", vertices = { a, b, c }, indices = {} }, "indices" },
        ["an index past the end"] = { { type = "mesh", vertices = { a, b, c }, indices = { 1, 2, 4 } }, "indices[3]" },
        ["a plane without a direction"] = { { type = "plane", normal = a }, "normal" },
        ["a heightfield of one row"] = { { type = "heightfield", heights = { 1, 2 }, columns = 2, rows = 1 }, "rows" },
        ["a segment of no length"] = { { type = "segment", point1 = b, point2 = b }, "greater than zero" },
        ["a concave polygon"] = { make_polygon { { 0, 0 }, { 4, 0 }, { 4, 4 }, { 2, 1 }, { 0, 4 } }, "vertex 4" },
        ["a clockwise concave one"] = { make_polygon { { 0, 4 }, { 2, 1 }, { 4, 4 }, { 4, 0 }, { 0, 0 } }, "vertex 2" },
        ["a bow tie"] = { make_polygon { { 0, 0 }, { 2, 2 }, { 2, 0 }, { 0, 2 } }, { "crosses itself", "vertex" } },
        ["a star"] = { make_polygon(make_star()), { "crosses itself", "vertex" } },
        ["a polygon on a line"] = { make_polygon { { 0, 0 }, { 1, 1 }, { 2, 2 } }, "one line" },
        ["a polyline with an edge of no length"] = { make_polyline { a, b, b, c }, "vertices 2 and 3" },
        ["a polyline that reverses"] = { make_polyline { a, b, { 0.5, 0, 0 } }, "vertex 2" },
        ["a loop of two points"] = { make_polyline({ a, b }, true), "at least three" },
        ["a frame axis along its edge"] = { make_polyline({ a, b }, false, { b }), "perpendicular" },
    } do
        it(name, function()
            collectgarbage()
            local before = bullet3d.geometry.count()
            support.assert_raises(case[2], create, case[1])
            assert.is_true(bullet3d.geometry.count() <= before)
        end)
    end
end)

describe("geometry.create accepts", function()
    it("a polygon with repeated vertices, vertices along its sides and its first vertex again at the end", function()
        local square = make_polygon { { 0, 0 }, { 1, 0 }, { 2, 0 }, { 2, 0 }, { 2, 2 }, { 0, 2 }, { 0, 0 } }
        support.assert_near(4, create(square):get_volume(), 1e-12)
    end)

    it("a mesh whose triangles have no area", function()
        local world = bullet3d.world.create()
        local mesh = create { type = "mesh", vertices = { 0, 0, 0, 1, 0, 0, 2, 0, 0 }, indices = { 1, 2, 3, 1, 1, 2 } }
        world:create_object { type = "static", shape = mesh }
        assert.is_nil(world:cast_ray_closest({ 1, 1, 0 }, { 0, -2, 0 }))
    end)
end)

describe("a non-uniform scale is rejected", function()
    local world
    before_each(function() world = bullet3d.world.create() end)
    after_each(function() world:destroy() end)

    it("where it would deform a round shape", function()
        for kind, scale in pairs { sphere = { 1, 3, 1 }, capsule = { 1, 3, 1 }, cylinder = { 1, 1, 2 } } do
            support.assert_raises({ kind, "non-uniform" }, world.create_object, world,
                { shape = { type = kind }, scale = scale })
        end
    end)

    it("where it would shear a box", function()
        local box = { type = "box", rotation = vector.quat_from_axis_angle({ 0, 0, 1 }, 0.5) }
        support.assert_raises("shear", world.create_object, world, { shapes = { box }, scale = { 2, 1, 1 } })
        support.assert_near(4, world:create_object { shapes = { box }, scale = { 2, 2, 1 } }:get_mass(), 1e-12)
    end)

    it("but not for a tilted plane, which stays a plane", function()
        -- x + y = sqrt(2) becomes x / 2 + y = sqrt(2).
        local plane = { type = "plane", distance = 1,
            rotation = vector.quat_from_axis_angle({ 0, 0, 1 }, -math.pi / 4) }
        world:create_object { type = "static", shapes = { plane }, scale = { 2, 1, 1 } }
        local hit = world:cast_ray_closest({ 2, 10, 0 }, { 0, -20, 0 })
        support.assert_near({ 2, math.sqrt(2) - 1, 0 }, hit.point)
        support.assert_near(vector.normalize { 1, 2, 0 }, hit.normal)
    end)
end)
