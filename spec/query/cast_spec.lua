local bullet3d = require "bullet3d"
local support = require "spec.support"
local oracle = require "spec.query.oracle"

local assert_near = support.assert_near
local DOWN = { 0, -10, 0 }

local world
before_each(function() world = bullet3d.world.create() end)
after_each(function() world:destroy() end)

local function create_static(shape, position)
    return world:create_object { type = "static", shape = shape, position = position }
end

local function make_sphere(position, radius)
    return { type = "sphere", radius = radius or 0.5, position = position }
end

local function collect_field(hits, name)
    local values = {}
    for i, hit in ipairs(hits) do
        values[i] = hit[name]
    end
    return values
end

describe("a ray", function()
    it("gives Defold's hit table, with the slot", function()
        local object = world:create_object {
            type = "static", shapes = { { type = "box", position = { 5, 0, 0 } }, { type = "box" } },
        }
        assert.same({
            object = object, shape = object:get_shape(2), shape_index = 2, fraction = 0.25,
            point = bullet3d.vmath.vector3(0, 0.5, 0), normal = bullet3d.vmath.vector3(0, 1, 0),
            initial_overlap = false, inside = false,
        }, bullet3d.world.cast_ray_closest(world, { 0, 3, 0 }, DOWN))
    end)

    it("gives nil or an empty array where it misses", function()
        create_static { type = "box" }
        assert.equal(1, select("#", world:cast_ray_closest({ 2, 3, 0 }, DOWN)))
        assert.is_nil(world:cast_ray_closest({ 0, 3, 0 }, { 0, -2.49, 0 }))
        assert.same({}, world:cast_ray({ 2, 3, 0 }, DOWN))
    end)

    it("hits what it ends on", function()
        create_static { type = "box" }
        assert.equal(1, world:cast_ray_closest({ 0, 2.5, 0 }, { 0, -2, 0 }).fraction)
    end)

    it("enters a capsule at its near side", function()
        create_static { type = "capsule", diameter = 1, height = 1 }
        assert_near(0.4470, world:cast_ray_closest({ -3, -4, 1 }, { 6, 7, -2 }).fraction, 1e-4)
    end)

    it("hits the sharp edge of a cylinder and the sharp vertex of a hull", function()
        create_static { type = "cylinder", diameter = 1, height = 1 }
        assert_near({ 0.4999, 0.5, 0 }, world:cast_ray_closest({ 0.4999, 3, 0 }, DOWN).point)
        assert.is_nil(world:cast_ray_closest({ 0.5001, 3, 0 }, DOWN))
        create_static({ geometry = bullet3d.geometry.create { type = "box" }:hull_of() }, { 5, 0, 0 })
        assert_near({ 5.4999, 0.5, 0.4999 }, world:cast_ray_closest({ 5.4999, 3, 0.4999 }, DOWN).point)
        assert.is_nil(world:cast_ray_closest({ 5.5001, 3, 0 }, DOWN))
    end)

    it("names both the slot and the triangle of a mesh in a compound", function()
        local object = world:create_object { type = "static",
            shapes = { make_sphere { 9, 9, 9 }, oracle.make_grid_mesh(2, 1) } }
        local hit = world:cast_ray_closest({ 1.9, 1, 1.9 }, DOWN)
        assert.same({ object:get_shape(2), 2, 8 }, { hit.shape, hit.shape_index, hit.triangle_index })
    end)

    it("hits a mesh from behind with a normal that faces it", function()
        create_static(oracle.make_grid_mesh(2, 1))
        assert_near({ 0, -1, 0 }, world:cast_ray_closest({ 0.3, -1, 0.3 }, { 0, 2, 0 }).normal)
    end)

    it("gives one hit through a vertex that six triangles share", function()
        create_static(oracle.make_grid_mesh(2, 1))
        assert.same({ 0.1 }, collect_field(world:cast_ray({ 1, 1, 1 }, DOWN), "fraction"))
    end)

    it("does not hit a solid that it starts in or on", function()
        create_static { type = "box" }
        assert.same({}, world:cast_ray({ 0, 0, 0 }, DOWN))
        assert.same({}, world:cast_ray({ 0, 0.5, 0 }, DOWN))
        assert.equal(1, #world:cast_ray({ 0, 0.505, 0 }, DOWN))
    end)

    it("crosses a heightfield from any distance", function()
        local heights = {}
        for i = 1, 33 * 33 do heights[i] = 2 end
        create_static { type = "heightfield", heights = heights, columns = 33, rows = 33 }
        assert_near({ 11, 2, 11 }, world:cast_ray_closest({ 1, 12, 1 }, { 1e10, -1e10, 1e10 }).point, 1e-3)
        assert.is_nil(world:cast_ray_closest({ 1, 12, 1 }, { 1e10, 0, 1e10 }))
    end)
end)

describe("the hits of a cast", function()
    local casts = {
        ray = function(...) return world:cast_ray({ 0, 0, 0 }, { 1000, 0, 0 }, ...) end,
        shape = function(...) return world:cast_shape(make_sphere(nil, 0.1), { 1000, 0, 0 }, ...) end,
    }
    for name, cast in pairs(casts) do
        it("of a " .. name .. " are sorted, and max_results keeps the nearest", function()
            local objects = {}
            for i = 0, 399 do
                local index = i * 163 % 400 + 1
                objects[index] = create_static({ type = "box" }, { 2 * index, 0, 0 })
            end
            assert.same(objects, collect_field(cast(), "object"))
            assert.same(objects, collect_field(cast(nil, 0), "object"))
            for _, max_results in ipairs { 1, 2, 7, 150, 400, 2147483647 } do
                assert.same(table.move(objects, 1, math.min(max_results, 400), 1, {}),
                    collect_field(cast(nil, max_results), "object"))
            end
        end)

        it("of a " .. name .. " that tie are in order of creation and shape index", function()
            local expected = {}
            for i = 1, 12 do
                local object = world:create_object {
                    type = i % 2 == 0 and "static" or "dynamic", position = { 5, 0, 0 },
                    shapes = { { type = "box" }, { type = "box" } },
                }
                table.move(object:get_shapes(), 1, 2, #expected + 1, expected)
            end
            for _, max_results in ipairs { 1, 3, 24 } do
                assert.same(table.move(expected, 1, max_results, 1, {}), collect_field(cast(nil, max_results), "shape"))
            end
        end)

        it("of a " .. name .. " begin with one initial overlap for each object, on request", function()
            local wall = create_static({ type = "box" }, { 2, 0, 0 })
            local enclosing = world:create_object {
                type = "static", shapes = { { type = "box" }, make_sphere(), { type = "box", position = { 4, 0, 0 } } },
            }
            assert.same({ wall, enclosing }, collect_field(cast(), "object"))
            local hits = cast { report_initial_overlaps = true }
            assert.same({ enclosing, wall, enclosing }, collect_field(hits, "object"))
            local zero = bullet3d.vmath.vector3()
            assert.same({
                object = enclosing, shape = enclosing:get_shape(1), fraction = 0, point = zero, normal = zero,
                initial_overlap = true, inside = name == "ray",
            }, hits[1])
            assert.same({ hits[1] }, cast({ report_initial_overlaps = true }, 1))
            assert.same({ hits[1], hits[2] }, cast({ report_initial_overlaps = true }, 2))
        end)
    end
end)

describe("a shape cast", function()
    it("stops on the sharp edge of a rotated box", function()
        create_static({ type = "box", dimensions = { 10, 1, 10 } }, { 0, -0.5, 0 })
        local query = {
            type = "box", dimensions = { 1, 1, 1 }, position = { 0, 3, 0 },
            rotation = oracle.make_z_rotation(math.pi / 4),
        }
        assert_near(math.sqrt(0.5), 3 - 10 * world:cast_shape_closest(query, DOWN).fraction, 1e-9)
    end)

    it("hits what it rotates into", function()
        create_static(oracle.make_grid_mesh(10, 1), { -5, -1, -5 })
        local angle = math.rad(171)
        local rod = { type = "box", dimensions = { 4, 0.1, 0.1 }, target_rotation = oracle.make_z_rotation(angle) }
        -- The lowest vertex is at 2 sin a + 0.05 cos a.
        local contact_angle = math.asin(1 / math.sqrt(4 + 0.05 ^ 2)) - math.atan(0.05 / 2)
        assert_near(contact_angle / angle, world:cast_shape_closest(rod, { 0.01, 0, 0 }).fraction, 1e-4)
        rod.target_rotation = nil
        assert.is_nil(world:cast_shape_closest(rod, { 0.01, 0, 0 }))
    end)

    it("rotates about its position, not about a baked centre", function()
        create_static({ type = "plane" }, { 0, -2, 0 })
        local query =
            { type = "sphere", radius = 0.5, center = { 3, 0, 0 }, target_rotation = oracle.make_z_rotation(-1) }
        assert_near(math.asin(0.5), world:cast_shape_closest(query, { 0, 0, 0.01 }).fraction, 1e-4)
    end)

    for name, floor in pairs { box = { type = "box", dimensions = { 20, 2, 20 }, center = { 5, -1, 5 } },
        plane = { type = "plane" }, mesh = oracle.make_grid_mesh(10, 1) } do
        it("that rests on a " .. name .. " is stopped at once when it moves in", function()
            local object = create_static(floor)
            for _, height in ipairs { 0.5, 0.5 - 1e-6 } do
                local hit = world:cast_shape_closest(make_sphere { 5.3, height, 5.4 }, { 1, -1, 0 })
                assert.is_true(hit.object == object and hit.fraction > 0 and hit.fraction < 1e-9)
                assert_near({ 0, 1, 0 }, hit.normal)
                assert.is_nil(world:cast_shape_closest(make_sphere { 5.3, height, 5.4 }, { 1, 1, 0 }))
            end
        end)

        it("that starts deep in a " .. name .. " reports it only as an initial overlap", function()
            create_static(floor)
            for _, translation in ipairs { { 0, -1, 0 }, { 3, 0, 0 }, { 0, 1, 0 }, { 3, -0.1, 0 } } do
                local query = make_sphere { 5.3, 0.3, 5.4 }
                assert.same({}, world:cast_shape(query, translation))
                local hits = world:cast_shape(query, translation, { report_initial_overlaps = true })
                assert.same({ true }, collect_field(hits, "initial_overlap"))
                assert_near(query.position, hits[1].point)
                local rotating = { type = "box", dimensions = { 1, 1, 1 }, position = query.position }
                rotating.target_rotation = oracle.make_z_rotation(0.1)
                assert.same({}, world:cast_shape(rotating, translation))
            end
        end)
    end

    it("that starts deep in a mesh's floor still hits its wall", function()
        create_static {
            type = "mesh", indices = { 1, 2, 3, 4, 5, 6 },
            vertices = { -9, 0, -9, -9, 0, 9, 9, 0, 0, 3, -9, -9, 3, -9, 9, 3, 9, 0 },
        }
        assert_near(0.5, world:cast_shape_closest(make_sphere { 0, 0.3, 0 }, { 5, -0.1, 0 }).fraction, 1e-9)
    end)

    it("may be a geometry, or what get_shape gave", function()
        create_static { type = "plane" }
        for _, kind in ipairs(oracle.spatial_kinds) do
            local solid = oracle.solids[kind](support.random(1), 1)
            local object = create_static(solid.definition, { 9, 9, 9 })
            local definition = object:get_shape(1):get_shape()
            definition.position = { 0, 3, 0 }
            local expected = (3 - solid.get_support_distance { 0, -1, 0 }) / 10
            assert_near(expected, world:cast_shape_closest(definition, DOWN).fraction, 1e-7)
            local geometry = support.close_after_test(object:get_shape(1):get_geometry())
            assert_near(expected,
                world:cast_shape_closest({ geometry = geometry, position = { 0, 3, 0 } }, DOWN).fraction,
                1e-9)
        end
    end)
end)

describe("a query", function()
    it("sees each edit at once", function()
        local object = world:create_object { shapes = { { type = "box" } } }
        local function get_top_height() return world:cast_ray_closest({ 0, 9, 0 }, DOWN).point.y end
        object:get_shape(1):set_shape { type = "box", dimensions = { 1, 4, 1 } }
        assert_near(2, get_top_height())
        object:set_position { 0, 1, 0 }
        assert_near(3, get_top_height())
        object:get_shape(1):set_local_transform({ 0, 2, 0 }, { 0, 0, 0, 1 })
        assert_near(5, get_top_height())
        local added = object:add_shape(make_sphere { 0, 6, 0 })
        assert_near(7.5, get_top_height())
        added:destroy()
        assert_near(5, get_top_height())
        object:set_enabled(false)
        assert.is_nil(world:cast_ray_closest({ 0, 9, 0 }, DOWN))
    end)

    it("never changes the simulation", function()
        local function simulate_pile(with_queries)
            local scene = support.close_after_test(bullet3d.world.create())
            local random, objects = support.random(3), {}
            scene:create_object { type = "static", shape = { type = "plane" } }
            for i = 1, 30 do
                local shape = oracle.solids[random:pick(oracle.spatial_kinds)](random, 1).definition
                objects[i] = scene:create_object { shape = shape,
                    position = { random:number(), i / 2, random:number() } }
            end
            support.step_world(scene, 120, function(step)
                if with_queries then
                    scene:cast_ray({ 0.5, 20, 0.5 }, { 0, -30, 0 })
                    scene:cast_shape(make_sphere { 0, 20, 0 }, { 0, -30, 0 })
                    scene:overlap_shape(make_sphere({ 0, 1, 0 }, 2))
                    scene:contact_test(objects[step % 30 + 1])
                end
            end)
            return scene:get_transforms(objects)
        end
        assert.same(simulate_pile(false), simulate_pile(true))
    end)
end)
