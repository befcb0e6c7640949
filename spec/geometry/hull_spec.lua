local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local fixtures = require "spec.geometry.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local function create_hull(vertices)
    return bullet3d.geometry.create { type = "hull", vertices = vertices }
end

local function round_to_float(number)
    return (compat.string_unpack("f", compat.string_pack("f", number)))
end

-- Every point of a lattice that fills the cube from -1 to 1, twice.
local function make_lattice()
    local points = {}
    for i = 0, 2 * 125 - 1 do
        points[i + 1] = { i % 5 / 2 - 1, math.floor(i / 5) % 5 / 2 - 1, math.floor(i / 25) % 5 / 2 - 1 }
    end
    return points
end

describe("a hull", function()
    it("keeps the eight vertices of a cube among duplicate, coplanar and interior points, at any size", function()
        local random = support.random(1)
        for trial = 1, 60 do
            local size, rotation = 10 ^ random:number(-4, 6), random:rotation()
            local rounded = trial % 2 == 0
            local cube = create_hull(fixtures.map(make_lattice(), function(point)
                point = vector.scale(vector.rotate(rotation, point), size)
                return rounded and fixtures.map(point, round_to_float) or point
            end))
            local mesh = cube:get_surface_mesh()
            assert.same({ 8, 12 }, { #mesh.vertices / 3, #mesh.indices / 3 })
            support.assert_near(8, cube:get_volume() / size ^ 3, rounded and 1e-5 or 1e-12)
        end
    end)

    it("reads back complete and in order", function()
        local world = bullet3d.world.create()
        local points = make_lattice()
        local actual = world:create_object { shape = create_hull(points) }:get_shape(1):get_shape().vertices
        assert.equal(#points, #actual)
        for i, point in ipairs(points) do
            support.assert_near(point, actual[i], 0)
        end
    end)

    it("contains every point, is closed, and has only input points as vertices", function()
        local random = support.random(2)
        for trial = 1, 30 do
            local points, is_input, rotation = {}, {}, random:rotation()
            for i = 1, 100 do
                local point = trial % 2 == 0 and random:direction() or random:vector()
                points[i] = vector.rotate(rotation, { point[1], point[2] * 10.0 ^ -(trial % 5), point[3] })
                is_input[("%a %a %a"):format(compat.unpack(points[i]))] = true
            end
            local mesh, max_height = create_hull(points):get_surface_mesh(), 0
            assert.equal(2 * #mesh.vertices / 3 - 4, #mesh.indices / 3)
            for _, triangle in ipairs(fixtures.get_triangles(mesh)) do
                local a, b, c = compat.unpack(triangle)
                assert.is_true(is_input[("%a %a %a"):format(compat.unpack(a))])
                local normal = vector.normalize(vector.cross(vector.add(b, a, -1), vector.add(c, a, -1)))
                for _, point in ipairs(points) do
                    max_height = math.max(max_height, vector.dot(normal, vector.add(point, a, -1)))
                end
            end
            support.assert_near(0, max_height, 2e-6)
        end
    end)

    it("of a finely divided prism has the prism's volume", function()
        local points, side_count = {}, 500
        for i = 1, 2 * side_count do
            points[i] = { math.cos(2 * math.pi * i / side_count), i <= side_count and 0 or 3,
                math.sin(2 * math.pi * i / side_count) }
        end
        support.assert_near(3 * side_count / 2 * math.sin(2 * math.pi / side_count), create_hull(points):get_volume(),
            1e-9)
    end)

    it("takes 100,000 points", function()
        local random, points = support.random(3), {}
        for i = 1, 300000 do
            points[i] = random:number(-1, 1)
        end
        for _, vertex in ipairs(fixtures.make_box_vertices { 1, 1, 1 }) do
            table.move(vertex, 1, 3, #points + 1, points)
        end
        support.assert_near(8, create_hull(points):get_volume(), 1e-12)
    end)

    it("can be made of a mesh or of a rotated box", function()
        local vertices = fixtures.make_box_vertices { 1, 2, 3 }
        local one_triangle = bullet3d.geometry.create { type = "mesh", vertices = vertices, indices = { 1, 2, 3 } }
        support.assert_near(48, bullet3d.geometry.hull_of(one_triangle):get_volume(), 1e-12)

        local box = bullet3d.geometry.create {
            type = "box", half_extents = { 1, 2, 3 }, center = { 5, 0, 0 },
            orientation = vector.quat_from_axis_angle({ 1, 2, 3 }, 1),
        }
        local box_hull = bullet3d.geometry.hull_of(box)
        support.assert_near(48, box_hull:get_volume(), 1e-12)
        support.assert_near(box:get_aabb().upper, box_hull:get_aabb().upper)
    end)
end)
