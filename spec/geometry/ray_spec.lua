local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local fixtures = require "spec.geometry.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local add, scale, dot, rotate = vector.add, vector.scale, vector.dot, vector.rotate
local abs, max, sqrt = math.abs, math.max, math.sqrt

local function get_length(x, y, z)
    return sqrt(x * x + y * y + (z or 0) ^ 2)
end

local HALF = { 0.5, 0.8, 0.3 }

local function get_box_distance(p)
    return max(abs(p[1]) - HALF[1], abs(p[2]) - HALF[2], abs(p[3]) - HALF[3])
end

local function get_capsule_distance(p)
    return get_length(p[1], max(abs(p[2]) - 0.5, 0), p[3]) - 0.5
end

local SIDE_COUNT = 48

local function make_prism(size)
    local points, radius = {}, 0.7 * size / math.cos(math.pi / SIDE_COUNT)
    for i = 1, 2 * SIDE_COUNT do
        local angle = 2 * math.pi * (i + 0.5) / SIDE_COUNT
        points[i] = { radius * math.cos(angle), i <= SIDE_COUNT and -0.4 * size or 0.4 * size,
            radius * math.sin(angle) }
    end
    return points
end

local function get_prism_distance(p)
    local angle = math.floor(compat.atan2(p[3], p[1]) * SIDE_COUNT / (2 * math.pi) + 0.5) * 2 * math.pi / SIDE_COUNT
    return max(p[1] * math.cos(angle) + p[3] * math.sin(angle) - 0.7, abs(p[2]) - 0.4)
end

-- For each solid: its definition at a size, and a convex function of a point that is negative inside it at size 1.
local SOLIDS = {
    sphere = {
        function(s) return { type = "sphere", radius = 0.7 * s } end,
        function(p) return get_length(p[1], p[2], p[3]) - 0.7 end,
    },
    box = { function(s) return { type = "box", half_extents = scale(HALF, s) } end, get_box_distance },
    capsule = { function(s) return { type = "capsule", diameter = s, height = s } end, get_capsule_distance },
    cylinder = {
        function(s) return { type = "cylinder", diameter = s, height = s } end,
        function(p) return max(get_length(p[1], p[3]) - 0.5, abs(p[2]) - 0.5) end,
    },
    cone = {
        function(s) return { type = "cone", radius = 0.75 * s, height = s } end,
        function(p) return max(0.8 * get_length(p[1], p[3]) + 0.6 * (p[2] - 0.5), -p[2] - 0.5) end,
    },
    hull = { function(s) return { type = "hull", vertices = fixtures.make_box_vertices(scale(HALF, s)) } end,
        get_box_distance },
    ["hull of many faces"] = { function(s) return { type = "hull", vertices = make_prism(s) } end, get_prism_distance },
}

local PLANAR_SOLIDS = {
    circle = { function(s) return { type = "circle", radius = 0.7 * s } end, SOLIDS.sphere[2] },
    rectangle = { function(s) return { type = "rectangle", half_extents = { 0.5 * s, 0.8 * s } } end,
        get_box_distance },
    ["flat capsule"] = SOLIDS.capsule,
    polygon = {
        function(s) return { type = "polygon", vertices = { { s, 0 }, { 0, -s }, { -s, 0 }, { 0, s } } } end,
        function(p) return (abs(p[1]) + abs(p[2]) - 1) / sqrt(2) end,
    },
}

-- Searches a convex function along a ray: its minimum, and the fraction at which it first falls to 0.
local function find_entry(get_distance, origin, translation)
    local function evaluate(t) return get_distance(add(origin, translation, t)) end
    local low, high = 0, 1
    for _ = 1, 45 do
        local a, b = (2 * low + high) / 3, (low + 2 * high) / 3
        if evaluate(a) < evaluate(b) then high = b else low = a end
    end
    local min_distance, outside, inside = evaluate(low), 0, low
    for _ = 1, 45 do
        local middle = (outside + inside) / 2
        if evaluate(middle) > 0 then outside = middle else inside = middle end
    end
    return min_distance, inside
end

local function compute_gradient(get_distance, point)
    return vector.normalize(fixtures.map({ { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, function(axis)
        return get_distance(add(point, axis, 1e-7)) - get_distance(add(point, axis, -1e-7))
    end))
end

-- Casts one random ray at a solid with a random transform. True for a hit.
local function check_ray(world, solid, random, planar)
    local function project(v) return { v[1], v[2], planar and 0 or v[3] } end
    local size, position = 10 ^ random:number(-2, 3), project(random:vector(-1e5, 1e5))
    local rotation = planar and vector.quat_from_axis_angle({ 0, 0, 1 }, random:number(-4, 4)) or random:rotation()
    local origin = scale(vector.normalize(project(random:direction())), random:number(1.2, 10))
    local translation = scale(add(project(random:vector()), origin, -1), random:number(0.8, 2))
    local min_distance, fraction = find_entry(solid[2], origin, translation)

    local object = world:create_object {
        type = "static", shape = solid[1](size), position = position, rotation = rotation,
    }
    local length_factor = random:pick { 1, 1e6 }
    local hit = world:cast_ray_closest(add(position, rotate(rotation, origin), size),
        scale(rotate(rotation, translation), size * (min_distance < 0 and length_factor or 1)))
    object:destroy()
    if min_distance > 1e-4 then
        assert.is_nil(hit)
    elseif min_distance < -1e-4 then
        support.assert_near(fraction, hit.fraction * length_factor, 1e-7, "fraction")
        support.assert_near(rotate(rotation, compute_gradient(solid[2], add(origin, translation, fraction))),
            hit.normal, 1e-4)
    end
    return hit ~= nil
end

describe("a ray at a solid of any size, far from the origin,", function()
    for planar, solids in pairs { [false] = SOLIDS, [true] = PLANAR_SOLIDS } do
        for name, solid in pairs(solids) do
            it("is exact for a " .. name, function()
                local world = bullet3d.world.create { planar = planar }
                local random, hit_count = support.random(#name), 0
                for _ = 1, 300 do
                    hit_count = hit_count + (check_ray(world, solid, random, planar) and 1 or 0)
                end
                assert.is_true(hit_count > 30 and hit_count < 290)
            end)
        end
    end
end)

describe("a ray", function()
    local world
    before_each(function() world = bullet3d.world.create() end)
    after_each(function() world:destroy() end)

    local function create_static(shape, definition)
        definition = definition or {}
        definition.type, definition.shape = "static", shape
        return world:create_object(definition)
    end

    it("hits the near side of a capsule", function()
        create_static(SOLIDS.capsule[1](1))
        support.assert_near(0.4470, world:cast_ray_closest({ -3, -4, 1 }, { 6, 7, -2 }).fraction, 1e-4)
    end)

    it("does not hit a solid that it starts in or on", function()
        local tops = { sphere = 0.7, box = 0.8, capsule = 1, cylinder = 0.5, cone = 0.5, hull = 0.8 }
        for name, top in pairs(tops) do
            local object = create_static(SOLIDS[name][1](1))
            assert.is_nil(world:cast_ray_closest({ 0, 0.1, 0 }, { 1, -5, 2 }), name)
            assert.is_nil(world:cast_ray_closest({ 0, top, 0 }, { 0, -5, 0 }), name)
            local hit = world:cast_ray_closest({ 0, top + 0.005, 0 }, { 0, -5, 0 })
            support.assert_near(0.001, hit.fraction, 1e-12, name)
            support.assert_near({ 0, 1, 0 }, hit.normal, 1e-6, name)
            object:destroy()
        end
    end)

    it("finds a small solid from very far away", function()
        for name, solid in pairs(SOLIDS) do
            local object = create_static(solid[1](0.01))
            local _, fraction = find_entry(solid[2], { -1, 0.1, 0.1 }, { 1, 0, 0 })
            local hit = world:cast_ray_closest({ -1e6, 0.001, 0.001 }, { 2e6, 0, 0 })
            support.assert_near(0.01 * (fraction - 1), hit.fraction * 2e6 - 1e6, 1e-7, name)
            assert.is_nil(world:cast_ray_closest({ -1e6, 0.011, 0 }, { 2e6, 0, 0 }), name)
            object:destroy()
        end
    end)

    it("hits a cone along lines parallel to its side", function()
        create_static { type = "cone", radius = 1, height = 1 }
        support.assert_near({ 0.25, 0.25, 0 }, world:cast_ray_closest({ 1.5, 1.5, 0 }, { -4, -4, 0 }).point)
        assert.is_nil(world:cast_ray_closest({ 2, 3, 0 }, { -4, -4, 0 }))
    end)

    it("gets the normal of a non-uniformly scaled shape", function()
        create_static({ type = "cone", radius = 1, height = 1 }, { scale = { 3, 4, 3 } })
        local hit = world:cast_ray_closest({ 5, 0, 0 }, { -10, 0, 0 })
        support.assert_near({ 1.5, 0, 0 }, hit.point)
        support.assert_near({ 0.8, 0.6, 0 }, hit.normal)
    end)

    it("hits a flat hull from both sides", function()
        create_static { type = "hull", vertices = fixtures.make_box_vertices { 1, 0, 1 } }
        for _, side in ipairs { -1, 1 } do
            support.assert_near({ 0, side, 0 }, world:cast_ray_closest({ 0.9, side, 0 }, { 0, -2 * side, 0 }).normal)
            assert.is_nil(world:cast_ray_closest({ 1.1, side, 0 }, { 0, -2 * side, 0 }))
        end
    end)

    it("hits a plane only from above", function()
        create_static { type = "plane", normal = { 0, 3, 4 }, distance = 2 }
        support.assert_near(0.5, world:cast_ray_closest({ 7, 0, 5 }, { 0, 0, -5 }).fraction, 1e-12)
        assert.is_nil(world:cast_ray_closest({ 7, 0, 0 }, { 0, 0, 5 }))
    end)

    it("hits a closed mesh from inside, and gives the triangle index", function()
        create_static { type = "mesh", vertices = fixtures.make_box_vertices { 1, 1, 1 },
            indices = fixtures.make_box_indices() }
        local hit = world:cast_ray_closest({ 0, 0.5, -0.5 }, { 4, 0, 0 })
        assert.same({ 0.25, 3 }, { hit.fraction, hit.triangle_index })
        support.assert_near({ -1, 0, 0 }, hit.normal)
    end)

    for _, kind in ipairs { "mesh", "heightfield" } do
        it("agrees with a brute-force test of every triangle of a " .. kind, function()
            local random = support.random(8)
            local geometry = bullet3d.geometry.create((fixtures.make_terrain(random, kind, 14, 11, 2)))
            local triangles, hit_count = fixtures.get_triangles(geometry:get_surface_mesh()), 0
            create_static(geometry)
            for _ = 1, 150 do
                local origin = { random:number(-1, 10), random:number(-2, 4), random:number(-1, 8) }
                local translation, nearest, index = random:vector(-9, 9), 1, nil
                for i, triangle in ipairs(triangles) do
                    local a, b, c = compat.unpack(fixtures.map(triangle, function(p) return add(p, origin, -1) end))
                    local u, v = dot(translation, vector.cross(b, c)), dot(translation, vector.cross(c, a))
                    local w = dot(translation, vector.cross(a, b))
                    local fraction = dot(a, vector.cross(b, c)) / (u + v + w)
                    if u * v > 0 and v * w > 0 and fraction > 0 and fraction < nearest then
                        nearest, index = fraction, i
                    end
                end
                local hit = world:cast_ray_closest(origin, translation) or { fraction = 1 }
                assert.equal(index, hit.triangle_index)
                support.assert_near(nearest, hit.fraction, 1e-12)
                hit_count = hit_count + (index and 1 or 0)
            end
            assert.is_true(hit_count > 20)
        end)

        it("never passes between the triangles of a " .. kind, function()
            local random = support.random(9)
            for trial = 1, 10 do
                local terrain, points = fixtures.make_terrain(random, kind, 12, 12, trial % 3 * 0.1)
                local position = trial <= 5 and { 0, 0, 0 } or random:vector(-1e5, 1e5)
                local rotation = trial % 2 == 0 and { 0, 0, 0, 1 } or random:rotation()
                local object = create_static(terrain, { position = position, rotation = rotation })
                for _ = 1, 500 do
                    local i = 12 * random:integer(10) + random:integer(2, 11)
                    local edge = add(points[i + random:pick { 1, 11, 12 }], points[i], -1)
                    local target = add(points[i], edge, random:pick { 0, 0.5, random:number(0, 0.9) })
                    local up = random:chance(0.3) and { 0, 1, 0 } or { random:number(-1, 1), 1, random:number(-1, 1) }
                    local hit = world:cast_ray_closest(add(position, rotate(rotation, add(target, up))),
                        scale(rotate(rotation, up), -2))
                    support.assert_near(0.5, hit and hit.fraction or 1, 1e-9)
                end
                object:destroy()
            end
        end)

        it("of length 1e10 is exact over a " .. kind, function()
            create_static((fixtures.make_terrain(support.random(1), kind, 33, 33, 0)))
            assert.is_nil(world:cast_ray_closest({ -5, 1, 3 }, { 1e10, 0, 1e10 }))
            support.assert_near({ 5, 0, 13 }, world:cast_ray_closest({ -5, 1, 3 }, { 1e10, -1e9, 1e10 }).point)
        end)
    end
end)

describe("a ray in a planar world", function()
    it("hits a segment from both sides", function()
        local world = bullet3d.world.create { planar = true }
        world:create_object { type = "static", shape = { type = "segment", point1 = { 0, 0 }, point2 = { 4, 3 } } }
        support.assert_near({ -0.6, 0.8, 0 }, world:cast_ray_closest({ 2, 5 }, { 0, -10 }).normal)
        support.assert_near({ 2, 1.5, 0 }, world:cast_ray_closest({ 2, -5 }, { 0, 10 }).point)
        assert.is_nil(world:cast_ray_closest({ 4.01, -5 }, { 0, 10 }))
    end)

    it("never passes through a vertex of a polyline", function()
        local world = bullet3d.world.create { planar = true }
        local random, loop = support.random(4), {}
        for i = 1, 200 do
            loop[i] = { 3 * math.cos(i * math.pi / 100), 3 * math.sin(i * math.pi / 100), 0 }
        end
        world:create_object { type = "static", shape = { type = "polyline", vertices = loop, closed = true } }
        for _, joint in ipairs(loop) do
            local origin = { random:number(-1, 1), random:number(-1, 1), 0 }
            support.assert_near(0.5, world:cast_ray_closest(origin, scale(add(joint, origin, -1), 2)).fraction, 1e-12)
        end
    end)
end)
