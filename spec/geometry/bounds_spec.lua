local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local fixtures = require "spec.geometry.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local create = bullet3d.geometry.create

local function assert_aabb(lower, upper, box, tolerance)
    support.assert_near(lower, box.lower, tolerance, "lower")
    support.assert_near(upper, box.upper, tolerance, "upper")
end

local function compute_bounds(points)
    local lower, upper = { math.huge, math.huge, math.huge }, { -math.huge, -math.huge, -math.huge }
    for _, point in ipairs(points) do
        for k = 1, 3 do
            lower[k], upper[k] = math.min(lower[k], point[k]), math.max(upper[k], point[k])
        end
    end
    return lower, upper
end

local function append_circle(radius, height, points)
    for i = 1, 2000 do
        points[#points + 1] = { radius * math.cos(i * math.pi / 1000), height, radius * math.sin(i * math.pi / 1000) }
    end
    return points
end

describe("a geometry's bounds", function()
    local cases = {
        { { type = "sphere", radius = 1, center = { 3, 4, 0 } }, { 2, 3, -1 }, { 4, 5, 1 }, 6 },
        { { type = "box", half_extents = { 1, 2, 2 } }, { -1, -2, -2 }, { 1, 2, 2 }, 3 },
        {
            { type = "box", half_extents = { 1, 2, 2 },
                orientation = vector.quat_from_axis_angle({ 0, 0, 1 }, math.pi / 2) },
            { -2, -1, -2 }, { 2, 1, 2 }, 3,
        },
        { { type = "capsule", radius = 1, height = 4 }, { -1, -3, -1 }, { 1, 3, 1 }, 3 },
        { { type = "cylinder", radius = 3, height = 8 }, { -3, -4, -3 }, { 3, 4, 3 }, 5 },
        { { type = "cone", radius = 3, height = 8 }, { -3, -4, -3 }, { 3, 4, 3 }, 5 },
        { { type = "hull", vertices = fixtures.make_box_vertices({ 1, 1, 1 }, { 1, 2, 5 }) }, { 0, 1, 4 }, { 2, 3, 6 },
            7 },
        {
            { type = "heightfield", heights = { 2, 10, 3, 4, 5, 6 }, columns = 3, rows = 2, spacing = 2 },
            { 0, 2, 0 }, { 4, 10, 2 }, math.sqrt(104),
        },
        { { type = "circle", radius = 2 }, { -2, -2, 0 }, { 2, 2, 0 }, 2 },
        { { type = "segment", point1 = { -1, 2 }, point2 = { 3, -4 } }, { -1, -4, 0 }, { 3, 2, 0 }, 5 },
    }
    for i, case in ipairs(cases) do
        it(("are exact for a %s (%d)"):format(case[1].type, i), function()
            local geometry = create(case[1])
            assert_aabb(case[2], case[3], geometry:get_aabb())
            support.assert_near(case[4], geometry:get_bounding_radius(), 1e-12)
        end)
    end

    it("are those of its surface mesh, which winds outward", function()
        for i = 1, 7 do
            local geometry = create(cases[i][1])
            local mesh, points = geometry:get_surface_mesh(), {}
            for _, triangle in ipairs(fixtures.get_triangles(mesh)) do
                table.move(triangle, 1, 3, #points + 1, points)
            end
            local lower, upper = compute_bounds(points)
            assert_aabb(lower, upper, geometry:get_aabb())
            support.assert_near(0.99, fixtures.compute_signed_volume(mesh) / geometry:get_volume(), 0.01 + 1e-9)
        end
    end)
end)

describe("a rotated and scaled shape's bounds", function()
    local random = support.random(5)
    local cloud = {}
    for i = 1, 300 do
        cloud[i] = random:vector()
    end
    local half = { 1, 2, 3 }
    local box_vertices = fixtures.make_box_vertices(half)

    for _, case in ipairs {
        { { type = "box", half_extents = half }, box_vertices },
        { { type = "cylinder", radius = 1, height = 3 }, append_circle(1, 1.5, append_circle(1, -1.5, {})) },
        { { type = "cone", radius = 1, height = 3 }, append_circle(1, -1.5, { { 0, 1.5, 0 } }) },
        { { type = "hull", vertices = cloud }, cloud },
        { fixtures.make_terrain(random, "mesh", 23, 14, 2) },
        { fixtures.make_terrain(random, "heightfield", 23, 14, 2) },
        { { type = "tet_mesh", vertices = box_vertices, indices = fixtures.make_box_tetrahedra() }, box_vertices },
    } do
        it("are those of the points of a " .. case[1].type, function()
            local world = bullet3d.world.create()
            local pose_random = support.random(6)
            for i = 1, 20 do
                local rotation = i <= 4 and vector.quat_from_axis_angle({ i % 2, 1 - i % 2, 0 }, i * math.pi / 6)
                    or pose_random:rotation()
                local position = pose_random:vector()
                local object = world:create_object {
                    type = "static", shape = case[1], position = position, rotation = rotation, scale = { 2, 0.5, 2 },
                }
                local lower, upper = compute_bounds(fixtures.map(case[2], function(point)
                    return vector.add(position, vector.rotate(rotation, { 2 * point[1], 0.5 * point[2], 2 * point[3] }))
                end))
                assert_aabb(lower, upper, object:get_shape(1):get_aabb())
            end
        end)
    end

    it("extend one radius beyond the ends of a capsule", function()
        local world = bullet3d.world.create()
        local object = world:create_object {
            shape = { type = "capsule", radius = 1, height = 5 }, scale = { 2, 2, 2 },
            rotation = vector.quat_from_axis_angle({ 0, 0, 1 }, compat.atan2(3, 4)),
        }
        assert_aabb({ -5, -6, -2 }, { 5, 6, 2 }, object:get_shape(1):get_aabb())
    end)
end)
