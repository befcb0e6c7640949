-- The deepest contact of a pair equals its signed distance, which a separate algorithm computes.
local bullet3d = require "bullet3d"
local fixtures = require "spec.contacts.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local vmath = bullet3d.vmath

-- Its vertices come in opposite pairs, so that it contains its origin.
local function make_hull(random, vertex_count, size)
    local vertices = {}
    for i = 1, vertex_count, 2 do
        vertices[i] = vector.scale(random:direction(), size)
        vertices[i + 1] = vector.scale(vertices[i], -random:number(0.7, 1))
    end
    return { type = "hull", vertices = vertices }
end

-- Each returns a definition of about `size`, and may return a scale.
local MAKERS = {
    { "sphere", function(_, size) return { type = "sphere", radius = size } end },
    { "box", function(random, size) return { type = "box", half_extents = random:vector(0.2 * size, size) } end },
    { "capsule", function(random, size) return { type = "capsule", radius = random:number(0.2, 0.6) * size,
        height = size } end },
    { "hull", function(random, size) return make_hull(random, random:pick { 6, 16, 150 }, size) end },
    { "scaled hull", function(random, size) return make_hull(random, 20, size), random:vector(0.4, 1.5) end },
    { "cylinder", function(random, size) return { type = "cylinder", radius = random:number(0.3, 1) * size,
        height = size } end },
}

local function create_body(world, random, maker, size)
    local shape, scale = maker[2](random, size)
    return world:create_object { shape = shape, scale = scale, rotation = random:rotation() }
end

local function get_distance(a, b)
    return (a:get_shape(1):get_distance(b:get_shape(1)))
end

-- Moves `b` from `start` along the unit vector `direction` until it is within `tolerance` of `a`, and `depth` further.
local function move_into_contact(a, b, start, direction, tolerance, depth)
    local travel = 0
    for _ = 1, 200 do
        b:set_position(vector.add(start, direction, travel))
        local distance = get_distance(a, b)
        if distance < tolerance then
            break
        end
        travel = travel + distance
    end
    b:set_position(vector.add(start, direction, travel + depth))
end

local function assert_manifold(world, a, b, tolerance)
    local expected, deepest = get_distance(a, b), math.huge
    for _, contact in ipairs(world:contact_pair_test(a, b)) do
        deepest = math.min(deepest, contact.distance)
        support.assert_near(1, vmath.length(contact.normal_on_b), 1e-6)
        support.assert_near(contact.position_a, a:get_shape(1):get_closest_point(contact.position_a), 20 * tolerance)
        support.assert_near(contact.position_b, b:get_shape(1):get_closest_point(contact.position_b), 20 * tolerance)
    end
    support.assert_near(expected, deepest, tolerance)
end

describe("the deepest contact point has the signed distance", function()
    for i, first in ipairs(MAKERS) do
        for j = 1, i do
            it(("between a %s and a %s"):format(first[1], MAKERS[j][1]), function()
                local world, random = bullet3d.world.create(), support.random(10 * i + j)
                for _ = 1, 40 do
                    local size = 10 ^ random:number(-1, 1)
                    local a, b = create_body(world, random, first, size),
                    create_body(world, random, MAKERS[j], size * random:number(0.5, 2))
                    local direction = random:direction()
                    move_into_contact(a, b, vector.scale(direction, -6 * size), direction, 1e-4 * size,
                        random:number(1e-3, 0.01) * size)
                    if get_distance(a, b) < 0 then
                        assert_manifold(world, a, b, 1e-3 * size)
                    end
                    a:destroy()
                    b:destroy()
                end
            end)
        end

        for _, kind in ipairs { "mesh", "heightfield" } do
            it(("between a %s and an uneven %s"):format(first[1], kind), function()
                local world, random = bullet3d.world.create(), support.random(i)
                for _, amplitude in ipairs { 0.02, 0.15, 0.6 } do
                    local ground = fixtures.create_static(world, fixtures["make_" .. kind](8, function(x, z)
                        return amplitude * math.sin(12.9 * x + 7.3 * z * z)
                    end))
                    for _ = 1, amplitude > 0.5 and 150 or 30 do
                        local body = create_body(world, random, first, random:number(0.3, 1.2))
                        move_into_contact(ground, body, { random:number(3, 5), 3, random:number(3, 5) }, { 0, -1, 0 },
                            1e-4, random:number(2e-4, 2e-3))
                        assert_manifold(world, ground, body, 1e-3)
                        body:destroy()
                    end
                    ground:destroy()
                end
            end)
        end
    end
end)
