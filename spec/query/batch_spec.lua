local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local support = require "spec.support"
local oracle = require "spec.query.oracle"

local unpack = compat.unpack
local assert_near, assert_raises = support.assert_near, support.assert_raises
local MISS = { shape = false, fraction = 1, normal = { 0, 0, 0 } }

local world
before_each(function() world = bullet3d.world.create() end)
after_each(function()
    if world:is_valid() then world:destroy() end
end)

-- Returns the minimum over three calls, because LuaJIT allocates a trace in whichever call makes it hot.
local function count_allocated_bytes(action)
    local minimum = math.huge
    collectgarbage("stop")
    for _ = 1, 3 do
        local before = collectgarbage("count")
        action()
        minimum = math.min(minimum, collectgarbage("count") - before)
    end
    collectgarbage("restart")
    return minimum * 1024
end

-- Adds 60 random solids, and returns the numbers of `count` random casts among them.
local function populate_world(random, count)
    local rays = {}
    for _ = 1, 60 do
        local shape = oracle.solids[random:pick(oracle.spatial_kinds)](random, 2).definition
        shape.filter = { category_bits = random:integer(2) }
        world:create_object { shape = shape, position = random:vector(-5, 5), rotation = random:rotation() }
    end
    for i = 1, 6 * count do
        rays[i] = random:number(-6, 6)
    end
    return rays
end

describe("cast_rays", function()
    for _, count in ipairs { 300, 2000 } do
        it(("matches cast_ray_closest for %d rays"):format(count), function()
            local rays, filter, hit_count = populate_world(support.random(1), count), { mask_bits = 2 }, 0
            local out = world:cast_rays(rays, filter)
            assert.same({ count, count, 3 * count }, { #out.shape, #out.fraction, #out.normal })
            for i = 1, count do
                local origin = { unpack(rays, 6 * i - 5, 6 * i - 3) }
                local hit = world:cast_ray_closest(origin, { unpack(rays, 6 * i - 2, 6 * i) }, filter) or MISS
                assert.same({ hit.shape, hit.fraction }, { out.shape[i], out.fraction[i] })
                assert_near(hit.normal, { unpack(out.normal, 3 * i - 2, 3 * i) })
                hit_count = hit_count + (hit.shape and 1 or 0)
            end
            assert.is_true(hit_count > 10 and hit_count < count - 10)
        end)
    end

    it("allocates nothing when `out` is reused", function()
        local rays, out = populate_world(support.random(2), 1000), {}
        local function cast() assert(world:cast_rays(rays, nil, out) == out) end
        count_allocated_bytes(cast)
        assert.equal(0, count_allocated_bytes(cast))
    end)

    it("shortens `out` for a shorter batch", function()
        local out = world:cast_rays(populate_world(support.random(3), 10))
        world:cast_rays({ 50, 0, 0, 1, 0, 0 }, nil, out)
        assert.same({ shape = { false }, fraction = { 1 }, normal = { 0, 0, 0 } }, out)
        assert.same({ shape = {}, fraction = {}, normal = {} }, world:cast_rays({}, nil, out))
    end)

    it("names a bad ray and leaves `out` unchanged", function()
        local out = {}
        for fragment, second_ray in pairs {
            ["six numbers"] = { 1 }, ["ray 2"] = { 0, 0, 0, 0, 0, 0 }, ["rays[8]"] = { 0, "1", 0, 1, 0, 0 },
            ["rays[9]"] = { 0, 0, 0 / 0, 1, 0, 0 }, ["rays[10]"] = { 0, 0, 0, 1e100, 0, 0 },
        } do
            assert_raises(fragment, world.cast_rays, world, { 0, 0, 0, 1, 0, 0, unpack(second_ray) }, nil, out)
        end
        assert_raises("mask_bits", world.cast_rays, world, {}, { mask_bit = 1 }, out)
        assert.same({}, out)
        assert_raises("out.normal", world.cast_rays, world, {}, nil, { normal = 1 })
    end)
end)

describe("cast_shapes", function()
    local function assert_matches_single_casts(query, casts, filter)
        local out, hit_count = world:cast_shapes(query, casts, filter), 0
        assert.same({ #casts / 6, #casts / 6, #casts / 2 }, { #out.shape, #out.fraction, #out.normal })
        for i = 1, #casts / 6 do
            query.position = { unpack(casts, 6 * i - 5, 6 * i - 3) }
            local hit = world:cast_shape_closest(query, { unpack(casts, 6 * i - 2, 6 * i) }, filter) or MISS
            assert(hit.shape == out.shape[i] and hit.fraction == out.fraction[i], "cast " .. i .. " differs")
            assert_near(hit.normal, { unpack(out.normal, 3 * i - 2, 3 * i) })
            hit_count = hit_count + (hit.shape and 1 or 0)
        end
        assert.is_true(hit_count > 10 and hit_count < #casts / 6 - 10)
    end

    it("stops a sphere at its radius above a plane", function()
        local floor = world:create_object { type = "static", shape = { type = "plane" } }
        local out = world:cast_shapes({ type = "sphere", radius = 0.5 }, { 0, 3, 0, 0, -10, 0, 7, 3, 0, 0, -2, 0 })
        assert.same({ floor:get_shape(1), false }, out.shape)
        assert_near({ 0.25, 1 }, out.fraction, 1e-12)
        assert_near({ 0, 1, 0, 0, 0, 0 }, out.normal, 1e-12)
    end)

    for number, kind in ipairs(oracle.spatial_kinds) do
        it("matches cast_shape_closest for a rotated " .. kind, function()
            local random = support.random(number)
            local query = oracle.solids[kind](random, 1).definition
            query.rotation = random:rotation()
            assert_matches_single_casts(query, populate_world(random, 100 * number), { mask_bits = 2 })
        end)
    end

    it("takes a geometry with a centre, a target rotation and initial overlaps", function()
        local random = support.random(9)
        local geometry = support.close_after_test(bullet3d.geometry.create { type = "box", center = { 0.5, 0, 0.2 } })
        local query = { geometry = geometry, position = { 50, 0, 0 }, target_rotation = random:rotation() }
        assert_matches_single_casts(query, populate_world(random, 100), { report_initial_overlaps = true })
    end)

    it("ignores z in a planar world", function()
        local planar = support.close_after_test(bullet3d.world.create { planar = true })
        planar:create_object { type = "static", position = { 4, 0 }, shape = { type = "circle", radius = 1 } }
        local out = planar:cast_shapes({ type = "circle", radius = 1 }, { 0, 0, 7, 8, 0, -3 })
        assert_near({ 0.25, -1, 0, 0 }, { out.fraction[1], unpack(out.normal) }, 1e-9)
    end)

    it("allocates nothing when `out` is reused", function()
        local casts, query, out = populate_world(support.random(2), 600), { type = "sphere", radius = 0.2 }, {}
        local function cast() assert(world:cast_shapes(query, casts, nil, out) == out) end
        count_allocated_bytes(cast)
        assert.equal(0, count_allocated_bytes(cast))
    end)

    it("names a bad argument and leaves `out` unchanged", function()
        local out, sphere, cast = {}, { type = "sphere", radius = 1 }, { 0, 0, 0, 1, 0, 0 }
        assert_raises("six numbers for each cast", world.cast_shapes, world, sphere, { 1 }, nil, out)
        assert_raises("cast 1", world.cast_shapes, world, sphere, { 0, 0, 0, 0, 0, 0 }, nil, out)
        assert_raises("casts[2]", world.cast_shapes, world, sphere, { 0, 0 / 0, 0, 1, 0, 0 }, nil, out)
        assert_raises("Unsupported shape type", world.cast_shapes, world, { type = "plane" }, cast, nil, out)
        assert_raises("rotation", world.cast_shapes, world, { type = "sphere", radius = 1, rotaton = 1 }, cast, nil,
            out)
        assert_raises("mask_bits", world.cast_shapes, world, sphere, cast, { mask_bit = 1 }, out)
        assert.same({}, out)
    end)
end)

describe("get_transforms", function()
    it("gives seven doubles for each object, and reuses `out`", function()
        local a = world:create_object { shape = { type = "box" }, position = { 1e5 + 1e-4, 2, 3 } }
        local b =
            world:create_object { shapes = { { type = "box", position = { 1, 0, 0 } } }, rotation = { 0, 1, 0, 0 } }
        local objects = { b, a }
        local out = world:get_transforms(objects)
        assert.same({ 0, 0, 0, 0, 1, 0, 0, 1e5 + 1e-4, 2, 3, 0, 0, 0, 1 }, out)
        assert.equal(0, count_allocated_bytes(function() world:get_transforms(objects, out) end))
        assert.equal(out, world:get_transforms({ b }, out))
        assert.equal(7, #out)
    end)

    it("names a dead or foreign object and leaves `out` unchanged", function()
        local other = support.close_after_test(bullet3d.world.create())
        local function create_box(owner) return owner:create_object { shape = { type = "box" } } end
        local dead, out = create_box(world), {}
        dead:destroy()
        assert_raises("objects[2]", world.get_transforms, world, { create_box(world), dead }, out)
        assert_raises("does not belong to", world.get_transforms, world, { create_box(world), create_box(other) }, out)
        assert.same({}, out)
    end)
end)

describe("an asynchronous cast", function()
    local function create_box(x)
        return world:create_object { type = "kinematic", shape = { type = "box" }, position = { x, 0, 0 } }
    end
    local function cast_ray_async(callback, ...)
        return world:cast_ray_async({ 0, 0, 0 }, { 10, 0, 0 }, callback, ...)
    end

    it("is delivered once, after the next step, from the stepped state", function()
        create_box(2):set_linear_velocity { 60, 0, 0 }
        create_box(6)
        local calls = {}
        local function record_call(...) calls[#calls + 1] = { ... } end
        assert.equal(0, select("#", cast_ray_async(record_call, nil, 1)))
        world:cast_shape_async({ type = "sphere", radius = 0.5 }, { 10, 0, 0 }, record_call)
        assert.same({}, calls)
        support.step_world(world)
        assert.same({ world, 1, world, 2 }, { calls[1][1], #calls[1][2], calls[2][1], #calls[2][2] })
        assert_near({ 0.25, 0.2 }, { calls[1][2][1].fraction, calls[2][2][1].fraction })
        support.step_world(world)
        assert.equal(2, #calls)
    end)

    it("copies its arguments", function()
        local ignored, target, received_hits = create_box(2), create_box(5), nil
        local count = bullet3d.geometry.count()
        local geometry, filter = bullet3d.geometry.create { type = "sphere" }, { ignore = { ignored, create_box(7) } }
        local query = { geometry = geometry, position = { 0, 0, 0 } }
        world:cast_shape_async(query, { 10, 0, 0 }, function(_, hits) received_hits = hits end, filter)
        geometry:release()
        filter.ignore[2]:destroy()
        query.position[2], filter.ignore[1] = 50, target
        collectgarbage()
        support.step_world(world)
        assert.same({ 1, target }, { #received_hits, received_hits[1].object })
        assert.is_true(bullet3d.geometry.count() <= count)
    end)

    it("is computed before any callback runs, and omits shapes destroyed since", function()
        local moved, destroyed, received_hits = create_box(2), create_box(4), nil
        cast_ray_async(function()
            moved:set_position { 0, 50, 0 }
            destroyed:destroy()
        end)
        cast_ray_async(function(_, hits) received_hits = hits end)
        support.step_world(world)
        assert.same({ 1, moved }, { #received_hits, received_hits[1].object })
    end)

    it("waits for the following step when a callback requests it", function()
        local count = 0
        local function cast_again()
            count = count + 1
            cast_ray_async(cast_again)
        end
        cast_ray_async(cast_again)
        support.step_world(world, 3)
        assert.equal(3, count)
    end)

    it("is dropped with its world", function()
        local called = false
        cast_ray_async(function() world:destroy() end)
        cast_ray_async(function() called = true end)
        support.step_world(world)
        assert.is_false(called)
    end)

    it("logs a callback's error and continues", function()
        local script = [[
            local world = require("bullet3d").world.create()
            world:cast_ray_async({ 0, 0, 0 }, { 1, 0, 0 }, function() error("first failed") end)
            world:cast_ray_async({ 0, 0, 0 }, { 1, 0, 0 }, function() io.stderr:write("second ran") end)
            world:step(1 / 60)
        ]]
        local directory = require("spec.models.helpers").create_temporary_directory()
        assert.matches("first failed.*second ran", directory:run_lua(script))
    end)

    it("checks its arguments at once", function()
        assert_raises("callback", cast_ray_async, "not a function")
        assert_raises("must not be zero", world.cast_ray_async, world, { 0, 0, 0 }, { 0, 0, 0 }, print)
        assert_raises("Unsupported shape type", world.cast_shape_async, world, { type = "plane" }, { 1, 0, 0 }, print)
        assert_raises("max_results", cast_ray_async, print, nil, -1)
    end)
end)

describe("a hit table given as out", function()
    it("is filled as a new one would be, without allocating, and unchanged by a miss", function()
        local scene = support.close_after_test(bullet3d.world.create())
        local mesh = scene:create_object { type = "static", shape = require("spec.support.scenes").make_quad_mesh(2) }
        scene:create_object { position = { 5, 0, 0 }, shape = { type = "box" } }
        local out, down, sphere = {}, { 0, -4, 0 }, { type = "sphere", radius = 0.5, position = { 5, 2, 0 } }
        assert.equal(out, scene:cast_ray_closest({ 0.5, 2, 0 }, down, nil, out))
        assert.same({ mesh, 0.5, 1 }, { out.object, out.fraction, out.triangle_index })

        local point = out.point
        assert.equal(out, scene:cast_shape_closest(sphere, down, nil, out))
        assert.same(scene:cast_shape_closest(sphere, down), out)
        assert.is_true(rawequal(point, out.point))
        assert.is_nil(scene:cast_ray_closest({ 9, 2, 0 }, down, nil, out))
        support.assert_near(0.25, out.fraction)

        collectgarbage("stop")
        local before = collectgarbage("count")
        scene:cast_ray_closest(sphere.position, down, nil, out)
        local after = collectgarbage("count")
        collectgarbage("restart")
        assert.equal(before, after)
    end)

    it("has the fields of each kind of hit, whatever it held before and whatever its metatable", function()
        world:create_object { type = "static", shape = require("spec.support.scenes").make_quad_mesh(2) }
        world:create_object { position = { 5, 0, 0 }, shape = { type = "box" } }
        local filter, down = { report_initial_overlaps = true }, { 0, -4, 0 }
        local function fail() error("a metamethod of out was called") end
        for _, out in ipairs { { point = 1 }, setmetatable({}, { __index = fail, __newindex = fail }) } do
            for _, origin in ipairs { { 0.5, 2, 0 }, { 5, 0, 0 }, { 5, 2, 0 }, { 0.5, 2, 0 } } do
                local normal, fields = rawget(out, "normal"), {}
                for key, value in next, world:cast_ray_closest(origin, down, filter, out) do
                    fields[key] = value
                end
                assert.same(world:cast_ray_closest(origin, down, filter), fields)
                assert.is_true(normal == nil or rawequal(normal, fields.normal))
            end
        end
    end)
end)
