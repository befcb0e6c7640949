local bullet3d = require "bullet3d"
local meshes = require "spec.decomposition.meshes"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near, create = support.assert_near, bullet3d.geometry.create
local L_CELLS = { { 0, 0, 0 }, { 1, 0, 0 }, { 2, 0, 0 }, { 0, 1, 0 }, { 0, 2, 0 } }

local function sum_volumes(hulls)
    local volume = 0
    for _, hull in ipairs(hulls) do
        volume = volume + hull:get_volume()
    end
    return volume
end

local function transform_mesh(mesh, rotation, scale, offset)
    local vertices = mesh.vertices
    for i = 1, #vertices, 3 do
        local point = vector.rotate(rotation, { vertices[i], vertices[i + 1], vertices[i + 2] })
        point = vector.add(offset, point, scale)
        vertices[i], vertices[i + 1], vertices[i + 2] = point[1], point[2], point[3]
    end
    return mesh
end

-- Returns a function that tells whether a point is within `margin` of one of `hulls`.
local function make_coverage_test(hulls, margin)
    local world = support.close_after_test(bullet3d.world.create())
    world:create_object { type = "static", shapes = hulls }
    return function(point)
        return #world:overlap_shape { type = "sphere", radius = margin, position = point } > 0
    end
end

local function assert_covers_triangles(mesh, hulls)
    local is_covered, random = make_coverage_test(hulls, 1e-5), support.random(1)
    for i = 1, #mesh.indices, 3 do
        local point, u = { 0, 0, 0 }, random:number()
        local v = random:number(0, 1 - u)
        for corner, weight in ipairs { u, v, 1 - u - v } do
            local base = 3 * mesh.indices[i + corner - 1]
            point = vector.add(point, { mesh.vertices[base - 2], mesh.vertices[base - 1], mesh.vertices[base] }, weight)
        end
        assert(is_covered(point), "no hull contains " .. table.concat(point, ", "))
    end
end

describe("geometry.decompose", function()
    for _, case in ipairs { { "aligned", 1, 0 }, { "rotated", 1, 1 }, { "small", 1e-3, 2 }, { "large", 1e3, 3 } } do
        it("splits an L and a table into their boxes exactly, " .. case[1], function()
            local scale, rotation = case[2], vector.quat_from_axis_angle({ 1, 2, 3 }, case[3])
            for _, shape in ipairs { { meshes.create_polycube(L_CELLS), 2, 5 }, { meshes.create_table(), 5, 36 } } do
                local hulls = create(transform_mesh(shape[1], rotation, scale, { 50 * scale, 0, 0 })):decompose()
                assert.equal(shape[2], #hulls)
                assert_near(shape[3], sum_volumes(hulls) / scale ^ 3, 1e-4)
                assert.is_true(hulls[1]:get_volume() >= hulls[#hulls]:get_volume())
                assert.equal(bullet3d.shape.SHAPE_TYPE_HULL, hulls[1]:get_type())
            end
        end)
    end

    -- The hull of a sector of angle a adds at most a prism of height 2r over a circular segment of the major circle.
    for _, count in ipairs { 6, 12 } do
        it(("covers a ring with %d hulls about as tightly as equal sectors"):format(count), function()
            local mesh = meshes.create_ring(1, 0.2, 48, 12)
            local ring, angle = create(mesh), 2 * math.pi / count
            local hulls = ring:decompose { max_hulls = count, tolerance = 0 }
            assert.equal(count, #hulls)
            assert.is_true(sum_volumes(hulls) - ring:get_volume() < count * 0.4 * (angle - math.sin(angle)) / 2)
            assert_covers_triangles(mesh, hulls)
        end)
    end

    it("keeps the hulls of a ring within the tolerance, and uses fewer for a larger one", function()
        local ring, last_count = create(meshes.create_ring(1, 0.2, 48, 12)), math.huge
        for _, tolerance in ipairs { 0.01, 0.04, 0.5 } do
            local hulls = ring:decompose { max_hulls = 32, tolerance = tolerance }
            local is_covered, radius = make_coverage_test(hulls, 1e-6), 0.8 - 1.1 * tolerance * math.sqrt(11.68)
            for step = 1, radius > 0 and 200 or 0 do
                local angle = 2 * math.pi * step / 200
                assert.is_false(is_covered { radius * math.cos(angle), 0, radius * math.sin(angle) })
            end
            assert.is_true(#hulls < last_count)
            last_count = #hulls
        end
        assert.equal(1, last_count)
    end)

    it("covers the interior of a solid that it cuts in all directions", function()
        local cells, random = {}, support.random(4)
        for i = 0, 124 do
            local cell = { i % 5, math.floor(i / 5) % 5, math.floor(i / 25) }
            local is_boundary = cell[1] % 4 == 0 or cell[2] % 4 == 0 or cell[3] % 4 == 0
            cells[#cells + 1] = (not is_boundary or random:chance(0.5)) and cell or nil
        end
        local mesh = meshes.create_polycube(cells)
        local hulls = create(mesh):decompose { max_hulls = 30, tolerance = 0 }
        local is_covered = make_coverage_test(hulls, 1e-5)
        for _, cell in ipairs(cells) do
            for _ = 1, 12 do
                assert.is_true(is_covered(vector.add(cell, random:vector(0, 1))))
            end
        end
        assert.is_true(#hulls <= 30)
    end)

    it("gives the same result for either winding and for mixed winding", function()
        for _, stride in ipairs { 3, 9 } do
            local mesh = meshes.create_table()
            for i = 1, #mesh.indices, stride do
                mesh.indices[i], mesh.indices[i + 1] = mesh.indices[i + 1], mesh.indices[i]
            end
            local hulls = create(mesh):decompose()
            assert_near({ 5, 36 }, { #hulls, sum_volumes(hulls) }, 1e-9)
        end
    end)

    it("keeps an open box open, and a flat L concave", function()
        local box = meshes.create_polycube { { 0, 0, 0 } }
        table.move(box.indices, 31, 42, 25) -- removes the top
        for i = 31, 36 do
            box.indices[i] = nil
        end
        local flat = {
            type = "mesh", vertices = { 0, 0, 0, 3, 0, 0, 3, 1, 0, 1, 1, 0, 1, 3, 0, 0, 3, 0 },
            indices = { 1, 2, 3, 1, 3, 4, 1, 4, 5, 1, 5, 6 },
        }
        for _, case in ipairs { { box, { 0.5, 0.5, 0.5 } }, { flat, { 1.5, 1.5, 0 } } } do
            local hulls = create(case[1]):decompose()
            assert_covers_triangles(case[1], hulls)
            assert.is_false(make_coverage_test(hulls, 0.3)(case[2]))
        end
    end)

    it("takes non-manifold, intersecting and degenerate triangles", function()
        local random, soup = support.random(7), { type = "mesh", vertices = {}, indices = {} }
        for i = 1, 90 do
            soup.vertices[i], soup.indices[i] = random:number(), random:integer(30)
        end
        local line = { type = "mesh", vertices = { 0, 0, 0, 1, 1, 1, 3, 3, 3 }, indices = { 1, 2, 3 } }
        local point = { type = "mesh", vertices = { 1, 1, 1, 1, 1, 1, 1, 1, 1 }, indices = { 1, 2, 3 } }
        for _, mesh in ipairs { meshes.create_polycube { { 0, 0, 0 }, { 1, 1, 0 }, { 2, 2, 1 } }, line, point } do
            assert_covers_triangles(mesh, create(mesh):decompose())
        end
        for i = 1, 90, 3 do
            soup.indices[i + 1], soup.indices[i + 2] = soup.indices[i] % 30 + 1, (soup.indices[i] + 6) % 30 + 1
        end
        assert_covers_triangles(soup, create(soup):decompose { max_hulls = 6 })
    end)

    it("is deterministic", function()
        local function list_vertices()
            local list = {}
            for i, hull in ipairs(create(meshes.create_mug(0.08, 12)):decompose { max_hulls = 8 }) do
                list[i] = hull:get_mesh().vertices
            end
            return list
        end
        assert.same(list_vertices(), list_vertices())
    end)

    it("gives the convex hull for max_hulls = 1, a tet mesh's solid, and a convex kind itself", function()
        local mesh, sphere = create(meshes.create_polycube(L_CELLS)), create { type = "sphere" }
        local hulls = mesh:decompose { max_hulls = 1 }
        assert_near({ 1, 7 }, { #hulls, hulls[1]:get_volume() }, 1e-12)
        local tetrahedra = create {
            type = "tet_mesh", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, -1, -1, -1 },
            indices = { 1, 2, 3, 4, 1, 2, 3, 5 },
        }
        local volume = sum_volumes(tetrahedra:decompose())
        assert.is_true(volume > 2 / 6 - 1e-9 and volume < tetrahedra:hull_of():get_volume())
        assert.is_true(sphere:decompose()[1] == sphere)
    end)

    it("rejects bad input, and leaks no geometry", function()
        collectgarbage()
        local count, mesh, plane = bullet3d.geometry.count(), create(meshes.create_table()), create { type = "plane" }
        for fragment, options in pairs {
            max_hulls = { max_hulls = 0 }, ["256"] = { max_hulls = 257 }, tolerance = { tolerance = -1 },
            max_hull = { max_hull = 2 }, options = 3,
        } do
            support.assert_raises(fragment, mesh.decompose, mesh, options)
        end
        support.assert_raises("got a plane", plane.decompose, plane)
        for _, geometry in ipairs(mesh:decompose()) do
            geometry:release()
        end
        mesh:release()
        plane:release()
        assert.equal(count, bullet3d.geometry.count())
    end)
end)

describe("a dynamic body of decomposed hulls", function()
    local function create_world()
        local world = support.close_after_test(bullet3d.world.create())
        world:create_object { type = "static", shape = { type = "plane" } }
        return world
    end

    for _, case in ipairs { { 0.03, 16 }, { 0.05, 31 }, { 0.1, 24 } } do
        it(("holds a ball, as a mug with a wall of %g"):format(case[1]), function()
            local world = create_world()
            world:create_object { mass = 5, shapes = create(meshes.create_mug(case[1], case[2])):decompose() }
            local ball = world:create_object { position = { 0, 1.5, 0 }, shape = { type = "sphere", radius = 0.3 } }
            support.simulate(world, 2)
            local position = ball:get_position()
            assert_near(case[1] + 0.3, position.y, 0.02 * math.sqrt(4.2))
            assert.is_true(position.x ^ 2 + position.z ^ 2 < 0.2 ^ 2)
        end)
    end

    it("drops over a post, as a ring", function()
        local world = create_world()
        world:create_object { type = "static", shape = { type = "cylinder", radius = 0.6, height = 4 } }
        local ring = world:create_object {
            position = { 0, 2.5, 0 }, shapes = create(meshes.create_ring(1, 0.2, 32, 8)):decompose(),
        }
        support.simulate(world, 2)
        assert_near({ 0, 0.2, 0 }, ring:get_position(), 0.02)
    end)
end)
