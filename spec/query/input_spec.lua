local bullet3d = require "bullet3d"
local support = require "spec.support"
local collector = require "spec.support.collector"
local oracle = require "spec.query.oracle"

local assert_raises = support.assert_raises
local ZERO, RIGHT, SPHERE = { 0, 0, 0 }, { 1, 0, 0 }, { type = "sphere", radius = 1 }

local world, shape
before_each(function()
    world = bullet3d.world.create()
    shape = world:create_object { shape = { type = "box" } }:get_shape(1)
end)
after_each(function()
    if world:is_valid() then world:destroy() end
end)

describe("a query rejects", function()
    it("a vector that is NaN, infinite or huge, in any argument", function()
        local calls = {
            function(v) world:cast_ray(v, RIGHT) end,
            function(v) world:cast_ray(ZERO, v) end,
            function(v) world:cast_ray_closest(v, RIGHT) end,
            function(v) world:cast_ray_closest(ZERO, v) end,
            function(v) world:cast_ray_async(ZERO, v, print) end,
            function(v) world:cast_shape(SPHERE, v) end,
            function(v) world:cast_shape_closest({ type = "sphere", radius = 1, position = v }, RIGHT) end,
            function(v) world:overlap_point(v) end,
            function(v) world:overlap_aabb { lower = ZERO, upper = v } end,
            function(v) world:overlap_shape { type = "box", dimensions = v } end,
            function(v) shape:cast_ray(v, RIGHT) end,
            function(v) shape:contains_point(v) end,
            function(v) shape:get_closest_point(v) end,
        }
        for _, call in ipairs(calls) do
            assert_raises("not numbers", call, { 1, 0 / 0, 1 })
            assert_raises("must be finite", call, { 1, math.huge, 1 })
            assert_raises("must be finite", call, { 1, 1e100, 1 })
            assert_raises("1e+20", call, { 1, 1e20, 1 })
        end
    end)

    it("a translation of zero", function()
        for _, name in ipairs { "cast_ray", "cast_ray_closest" } do
            assert_raises({ name, "translation", "must not be zero" }, world[name], world, ZERO, ZERO)
        end
        assert_raises("must not be zero", world.cast_shape, world, SPHERE, { 1e-200, 0, 0 })
        assert_raises("must not be zero", shape.cast_ray, shape, ZERO, ZERO)
    end)

    it("an inverted AABB", function()
        assert_raises("lower above upper", world.overlap_aabb, world, { lower = RIGHT, upper = ZERO })
    end)

    it("a shape that is not convex, and says why", function()
        local mesh = oracle.make_grid_mesh(1, 1)
        for _, query in ipairs {
            mesh, { type = "plane" }, { type = bullet3d.shape.SHAPE_TYPE_MESH },
            { geometry = bullet3d.geometry.create(mesh) }, { geometry = bullet3d.geometry.create { type = "plane" } },
        } do
            assert_raises({ "Unsupported shape type", "convex" }, world.overlap_shape, world, query)
            assert_raises({ "Unsupported shape type", "convex" }, world.cast_shape, world, query, RIGHT)
        end
        assert_raises("planar", world.overlap_shape, world, { type = "circle", radius = 1 })
    end)

    it("a shape with a missing or bad field", function()
        for fragment, query in pairs {
            diameter = { type = "sphere" },
            ["greater than zero"] = { type = "sphere", diameter = 0 },
            ["at least four points"] = { type = "hull", vertices = { ZERO, RIGHT } },
            ["non-zero quaternion"] = { type = "sphere", radius = 1, target_rotation = { 0, 0, 0, 0 } },
        } do
            assert_raises(fragment, world.overlap_shape, world, query)
        end
    end)

    it("a bad filter or max_results", function()
        local dead = world:create_object { shape = SPHERE }
        dead:destroy()
        for fragment, filter in pairs {
            mask_bits = { mask_bits = 1.5 }, include_triggers = { include_triggers = 1 },
            report_initial_overlaps = { report_initial_overlaps = "false" },
            ["Invalid bullet3d collision object handle"] = { ignore = dead }, ["ignore[1]"] = { ignore = { shape } },
        } do
            assert_raises(fragment, world.overlap_point, world, ZERO, filter)
        end
        for _, max_results in ipairs { -1, 1.5, 2 ^ 31 } do
            assert_raises("must be an integer between", world.overlap_point, world, ZERO, nil, max_results)
        end
    end)

    it("an abbreviated filter field, even where other unknown fields are ignored", function()
        for name, expected in pairs { mask = "mask_bits", category = "category_bits", group = "group_index" } do
            local fragments = { "'" .. name .. "'", "did you mean '" .. expected .. "'" }
            assert_raises(fragments, world.cast_ray_closest, world, ZERO, RIGHT, { [name] = 1 })
            assert_raises(fragments, world.overlap_shape, world, SPHERE, { [name] = 1 })
            assert_raises(fragments, world.cast_rays, world, {}, { [name] = 1 })
        end
    end)

    it("unknown fields only where Defold does not have the function", function()
        local query, filter = { type = "sphere", radius = 1, postion = RIGHT }, { ignored = {} }
        assert.equal(1, #world:overlap_shape(query, filter))
        assert_raises("position", world.overlap_shapes, world, query)
        assert_raises("ignore", world.overlap_shapes, world, SPHERE, filter)
    end)
end)

describe("a query shape", function()
    it("means the same in a plain table and behind a metatable", function()
        local vmath, target = bullet3d.vmath, { 4, 0.3, 0.2 }
        local geometry = support.close_after_test(bullet3d.geometry.create { type = "cone" })
        for _, query in ipairs {
            { type = "sphere", radius = 0.3 }, { type = "sphere", diameter = 0.3 },
            { type = bullet3d.shape.SHAPE_TYPE_CAPSULE, radius = 0.3, height = 0.7 },
            { type = "cylinder", radius = 0.3, height = 0.7 }, { type = "cone", diameter = 0.6, height = 0.7 },
            { type = "box", half_extents = { 0.2, 0.3, 0.4 } }, { type = "box", dimensions = vmath.vector3(1, 2, 3) },
            { type = "box", dimensions = { 1, 2, 3 }, center = { 0.5, 0, 0 } }, { geometry = geometry },
        } do
            query.position, query.rotation = { -4, -0.3, 0 }, vmath.quat(1, 2, 3, 4)
            local expected = assert(world:cast_shape_closest(setmetatable({}, { __index = query }), target))
            world:overlap_shape { type = "sphere", radius = 9 }
            assert.same(expected, world:cast_shape_closest(query, target))
        end
    end)

    it("has the size of each call, whatever the previous call had", function()
        for _, radius in ipairs { 0.5, 1, 1, 0.25 } do
            local hit =
                world:cast_shape_closest({ type = "sphere", radius = radius, position = { -3, 0, 0 } }, { 4, 0, 0 })
            support.assert_near((2.5 - radius) / 4, hit.fraction, 1e-9)
            assert_raises("both", world.overlap_shape, world, { type = "sphere", radius = radius, diameter = 1 })
        end
    end)
end)

describe("scripts that run during a query", function()
    it("see each field read once", function()
        local function make_read_once_table(fields)
            local was_read = {}
            return setmetatable({}, {
                __index = function(_, key)
                    assert(not was_read[key], key .. " was read twice")
                    was_read[key] = true
                    return fields[key]
                end,
            })
        end
        local query = make_read_once_table { type = "sphere", diameter = 1, position = { -3, 0, 0 } }
        support.assert_near(0.5,
            world:cast_shape_closest(query, { 4, 0, 0 }, make_read_once_table { mask_bits = 1 }).fraction)
    end)

    it("may destroy the world or the geometry while arguments are read", function()
        local geometry = bullet3d.geometry.create(SPHERE)
        local function make_hook_table(action) return setmetatable({}, { __index = function() pcall(action) end }) end
        assert_raises("geometry", world.overlap_shape, world, { geometry = geometry },
            make_hook_table(function() geometry:release() end))
        assert_raises("Invalid bullet3d world handle", world.cast_ray, world, ZERO, RIGHT,
            make_hook_table(function() world:destroy() end))
    end)

    for name, run_query in pairs {
        cast_ray = function(scene) return scene:cast_ray({ -1, 0, 0 }, { 400, 0, 0 }) end,
        overlap_shapes = function(scene) return scene:overlap_shapes { type = "sphere", radius = 400 } end,
        cast_rays = function(scene, rays) return scene:cast_rays(rays).shape end,
        cast_shapes = function(scene, rays) return scene:cast_shapes({ type = "sphere", radius = 0.1 }, rays).shape end,
    } do
        it("may query again and destroy all while " .. name .. " pushes its results", function()
            local scene, rays, entries = bullet3d.world.create(), {}, {}
            for i = 1, 300 do
                entries[i] = { type = "sphere", position = { i, 0, 0 } }
                table.move({ i, 2, 0, 0, -4, 0 }, 1, 6, #rays + 1, rays)
            end
            local object = scene:create_object { type = "static", shapes = entries }
            local function schedule_finalizer(countdown)
                collector.create_finalizer(function()
                    if countdown > 0 then
                        return schedule_finalizer(countdown - 1)
                    end
                    run_query(scene, rays)
                    object:destroy()
                    scene:destroy()
                end)
            end
            collectgarbage()
            schedule_finalizer(1)
            local succeeded, results = true, nil
            while succeeded and scene:is_valid() do
                succeeded, results = pcall(run_query, scene, rays)
            end
            assert(succeeded and #results == 300 or results:find("Invalid bullet3d world handle"))
        end)
    end
end)
