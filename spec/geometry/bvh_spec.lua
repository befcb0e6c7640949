-- The BVH, tested through world queries.
local bullet3d = require "bullet3d"
local support = require "spec.support"
local vector = require "spec.support.vector"

local OBJECT_COUNT = 3000

local LAYOUTS = {
    ["a sorted row"] = function(i) return { 2 * i, 0, 0 } end,
    ["rows of a grid"] = function(i) return { 2 * (i % 50), 0, 2 * math.floor(i / 50) } end,
    ["one position"] = function() return { 1, 2, 3 } end,
    ["exponential spacing"] = function(i) return { 1.006 ^ i, 0, 0 } end,
    ["a cloud"] = function(_, random) return random:vector(-15, 15) end,
}

local function check_region(world, positions, center)
    local expected = 0
    local function is_near(p)
        return math.max(math.abs(p[1] - center[1]), math.abs(p[2] - center[2]), math.abs(p[3] - center[3])) <= 3.5
    end
    for _, position in pairs(positions) do
        expected = expected + (is_near(position) and 1 or 0)
    end
    local half = { 3, 3, 3 }
    local overlaps = world:overlap_aabb { lower = vector.add(center, half, -1), upper = vector.add(center, half) }
    assert.equal(expected, #overlaps)
    local false_positive_count = 0
    for _, object in ipairs(overlaps) do
        false_positive_count = false_positive_count + (is_near(positions[object]) and 0 or 1)
    end
    assert.equal(0, false_positive_count)
end

local function check_ray_down(world, positions, point)
    local top
    for _, p in pairs(positions) do
        if math.abs(p[1] - point[1]) <= 0.5 and math.abs(p[3] - point[3]) <= 0.5 then
            top = math.max(top or p[2], p[2])
        end
    end
    local hit = world:cast_ray_closest({ point[1], 100, point[3] }, { 0, -200, 0 })
    support.assert_near(top and (99.5 - top) / 200 or 1, hit and hit.fraction or 1, 1e-12)
end

describe("queries agree with brute force", function()
    for name, layout in pairs(LAYOUTS) do
        it("as boxes are added in " .. name .. ", moved and destroyed", function()
            local world = bullet3d.world.create()
            local cube = bullet3d.geometry.create { type = "box", dimensions = { 1, 1, 1 } }
            local random, objects, positions = support.random(7), {}, {}
            local function check_queries()
                local center = vector.add(positions[random:pick(objects)], random:vector(-0.6, 0.6))
                check_region(world, positions, center)
                check_ray_down(world, positions, center)
            end
            for i = 1, OBJECT_COUNT do
                local position = layout(i, random)
                objects[i] = world:create_object { type = "static", shape = cube, position = position }
                positions[objects[i]] = position
            end
            for iteration = 1, 3 * OBJECT_COUNT - 3 do
                if iteration % 200 == 1 then
                    check_queries()
                end
                local i = random:integer(#objects)
                if iteration % 3 == 0 then
                    objects[i]:destroy()
                    positions[table.remove(objects, i)] = nil
                else
                    local from = positions[iteration % 3 == 1 and objects[i] or random:pick(objects)]
                    positions[objects[i]] = vector.add(from, random:vector())
                    objects[i]:set_position(positions[objects[i]])
                end
            end
            check_queries()
        end)
    end
end)
