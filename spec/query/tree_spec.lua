-- The acceleration structures, tested through queries: none may lose a hit, or affect the bits of one.
local bullet3d = require "bullet3d"
local support = require "spec.support"
local vector = require "spec.support.vector"
local oracle = require "spec.query.oracle"

local function create_world()
    return support.close_after_test(bullet3d.world.create())
end

describe("query results", function()
    local OBJECT_COUNT = 400

    local function flush_edits(world)
        world:overlap_point { 0, 0, 0 }
    end

    -- Each brings `objects`, which were created far away, to `positions` by another sequence of tree operations.
    local HISTORIES = {
        ["teleports one at a time"] = function(world, objects, positions)
            for i = OBJECT_COUNT, 1, -1 do
                objects[i]:set_position(positions[i])
                flush_edits(world)
            end
        end,
        ["a shuffle and a refit"] = function(world, objects, positions)
            for _, offset in ipairs { 137, 0.01, 0 } do
                for i, object in ipairs(objects) do
                    local position = positions[(i - 1 + math.floor(offset)) % OBJECT_COUNT + 1]
                    object:set_position(vector.add(position, { offset % 1, 0, 0 }))
                end
                flush_edits(world)
            end
        end,
        ["removal and reinsertion in groups"] = function(world, objects, positions)
            for i, object in ipairs(objects) do
                object:set_enabled(false)
                object:set_position(positions[i])
            end
            for i = 1, OBJECT_COUNT do
                objects[i * 163 % OBJECT_COUNT + 1]:set_enabled(true)
                if i % 37 == 0 then flush_edits(world) end
            end
        end,
    }

    local function run_queries(history)
        local world, random, objects, positions, results = create_world(), support.random(4), {}, {}, {}
        for i = 1, OBJECT_COUNT do
            positions[i] = random:vector(-6, 6)
            objects[i] = world:create_object {
                id = tostring(i), type = i % 3 == 0 and "kinematic" or "static", rotation = random:rotation(),
                position = history and { 100 + i, 0, 0 } or positions[i],
                shape = oracle.solids[random:pick(oracle.spatial_kinds)](random, 1.5).definition,
            }
        end
        flush_edits(world)
        if history then history(world, objects, positions) end
        local function record_hit(hit)
            results[#results + 1] =
                hit and ("%s %.17g %s"):format(hit.object:get_id(), hit.fraction, hit.normal) or "miss"
        end
        for i = 1, 150 do
            local query, translation = oracle.solids[random:pick(oracle.spatial_kinds)](random, 1).definition,
                random:vector(-8, 8)
            query.position, query.target_rotation = random:vector(-7, 7), i % 3 == 0 and random:rotation() or nil
            record_hit(world:cast_ray_closest(query.position, translation))
            record_hit(world:cast_shape_closest(query, translation))
            record_hit(world:cast_shape(query, translation, nil, 2)[2])
            for _, object in ipairs(world:overlap_shape(query)) do
                results[#results + 1] = object:get_id()
            end
        end
        return results
    end

    for name, history in pairs(HISTORIES) do
        it("are bit-identical after " .. name, function()
            assert.same(run_queries(), run_queries(history))
        end)
    end
end)

describe("a ray hits the triangles that brute force finds", function()
    local function check_rays(definition, random, offset)
        local world = create_world()
        local shape = world:create_object { type = "static", shape = definition }:get_shape(1)
        local mesh, triangles = support.close_after_test(shape:get_geometry()):get_surface_mesh(), {}
        for i, index in ipairs(mesh.indices) do
            local triangle_index = math.ceil(i / 3)
            triangles[triangle_index] = triangles[triangle_index] or {}
            table.insert(triangles[triangle_index], table.move(mesh.vertices, 3 * index - 2, 3 * index, 1, {}))
        end
        for _ = 1, 12 do
            local target = random:pick(triangles)
            local center = vector.scale(vector.add(vector.add(target[1], target[2]), target[3]), 1 / 3)
            local direction =
                random:pick { random:direction(), vector.normalize { random:number(), 0.02, random:number() } }
            local origin, translation, expected =
                vector.add(center, direction, offset), vector.scale(direction, -2 * offset), {}
            for _, triangle in ipairs(triangles) do
                expected[#expected + 1] =
                    oracle.intersect_triangle(origin, translation, triangle[1], triangle[2], triangle[3])
            end
            table.sort(expected)
            local fractions = {}
            for i, hit in ipairs(world:cast_ray(origin, translation)) do
                fractions[i] = hit.fraction
            end
            assert.is_true(#expected > 0)
            support.assert_near(expected, fractions, 1e-7)
            assert.equal(fractions[1], world:cast_ray_closest(origin, translation).fraction)
        end
    end

    it("in a soup whose triangles span six orders of magnitude", function()
        local random, definition = support.random(1), { type = "mesh", vertices = {}, indices = {} }
        for i = 1, 3 * 600, 3 do
            local center, size = random:vector(-20, 20), 10 ^ random:number(-4, 2)
            for j = i, i + 2 do
                definition.vertices[j], definition.indices[j] = vector.add(center, random:vector(), size), j
            end
        end
        check_rays(definition, random, 50)
    end)

    it("in a mesh whose vertices are a million from its origin", function()
        local random = support.random(2)
        local definition = oracle.make_grid_mesh(20, 0.1, function() return random:number(0, 0.1) end)
        for i, vertex in ipairs(definition.vertices) do
            definition.vertices[i] = vector.add(vertex, { 1e6, -1e6, 1e6 })
        end
        check_rays(definition, random, 3)
    end)

    -- The sizes lie on both sides of the borders of blocks (4 cells), tiles (16) and branches (64 and 256).
    for number, size in ipairs { { 2, 2 }, { 5, 6 }, { 17, 18 }, { 66, 7 }, { 3, 258 } } do
        it(("in a heightfield of %d x %d samples"):format(size[1], size[2]), function()
            local random, heights = support.random(number), {}
            for i = 1, size[1] * size[2] do
                heights[i] = 1000 * (number % 2) + random:number(-1, 1)
            end
            check_rays({ type = "heightfield", columns = size[1], rows = size[2], spacing = { 0.7, 1.3 },
                heights = heights },
                random, 100)
        end)
    end
end)

describe("a ray on a heightfield", function()
    for _, spacing in ipairs { 0.1, 1 } do
        it("matches the equal mesh through samples and along borders, at a spacing of " .. spacing, function()
            local world, random, heights = create_world(), support.random(6), {}
            for i = 1, 90 * 20 do
                heights[i] = random:integer(0, 3) * spacing
            end
            local field = world:create_object {
                type = "static",
                shape = { type = "heightfield", columns = 90, rows = 20, spacing = spacing, heights = heights },
            }:get_shape(1)
            local mesh = support.close_after_test(field:get_geometry()):get_surface_mesh()
            mesh.type = "mesh"
            local reference, hit_count = world:create_object { type = "static", shape = mesh }:get_shape(1), 0
            for _ = 1, 3000 do
                local column, row = random:integer(0, 89), random:integer(0, 19)
                local sample = { column * spacing, heights[row * 90 + column + 1], row * spacing }
                local step = { random:pick { 0, 1, -1, 2, -40 }, random:pick { 0, 1, -1, -0.01 },
                    random:pick { 0, 1, -1, 3 } }
                if vector.length(step) > 0 then
                    local length = spacing * random:pick { 0.5, 4, 100, 1e7, 1e10 }
                    local origin = vector.add(sample, step, -math.min(length, 1e7))
                    local translation = vector.scale(step, math.min(length, 2e10) * random:pick { 1, 2 })
                    local expected, hit = reference:cast_ray(origin, translation), field:cast_ray(origin, translation)
                    assert(expected == hit
                        or expected.fraction == hit.fraction and expected.triangle_index == hit.triangle_index)
                    if hit then
                        local point, cell =
                            vector.add(origin, translation, hit.fraction), math.ceil(hit.triangle_index / 2) - 1
                        local distance = math.max(math.abs(point[1] / spacing - cell % 89 - 0.5),
                            math.abs(point[3] / spacing - math.floor(cell / 89) - 0.5))
                        assert(distance < 0.501, "the hit is outside the cell of its triangle")
                        hit_count = hit_count + 1
                    end
                end
            end
            assert.is_true(hit_count > 2000)
        end)
    end
end)
