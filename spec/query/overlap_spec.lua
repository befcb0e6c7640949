local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local support = require "spec.support"
local oracle = require "spec.query.oracle"

local assert_near, assert_raises = support.assert_near, support.assert_raises

local world
before_each(function() world = bullet3d.world.create() end)
after_each(function() world:destroy() end)

local function create_static(shape, position)
    return world:create_object { type = "static", shape = shape, position = position }
end

local function make_sphere(radius, position)
    return { type = "sphere", radius = radius, position = position }
end

describe("overlaps", function()
    it("hold each object once and each shape once, oldest first", function()
        local objects, shapes = {}, {}
        for i = 1, 300 do
            objects[i] =
                world:create_object { position = { i % 7 / 10, 0, 0 }, shapes = { make_sphere(1), make_sphere(2) } }
            table.move(objects[i]:get_shapes(), 1, 2, #shapes + 1, shapes)
        end
        local box = { lower = { 0, 0, 0 }, upper = { 0, 0, 0 } }
        assert.same(objects, world:overlap_aabb(box))
        assert.same(objects, world:overlap_point { 0, 0, 0 })
        assert.same(objects, world:overlap_shape(make_sphere(1)))
        assert.same(shapes, world:overlap_shapes(make_sphere(1)))
        assert.same({ objects[1], objects[2] }, world:overlap_aabb(box, nil, 2))
        assert.same({ objects[1], objects[2] }, world:overlap_point({ 0, 0, 0 }, nil, 2))
        assert.same({ objects[1], objects[2] }, world:overlap_shape(make_sphere(1), nil, 2))
    end)

    it("name only the slots that are touched", function()
        local object = world:create_object { shapes = { make_sphere(1, { -3, 0, 0 }), make_sphere(1, { 3, 0, 0 }) } }
        assert.same({ object:get_shape(2) }, world:overlap_shapes(make_sphere(1, { 1.5, 0, 0 })))
        assert.same({}, world:overlap_shapes(make_sphere(1)))
    end)

    it("of AABBs use exact bounds", function()
        local object = create_static(make_sphere(1))
        assert.same({ object }, world:overlap_aabb { lower = { 0.9, 0.9, 0.9 }, upper = { 2, 2, 2 } })
        assert.same({}, world:overlap_aabb { lower = { 1.001, 0, 0 }, upper = { 2, 2, 2 } })
    end)

    it("are exact at the vertex of a box", function()
        local box = create_static { type = "box" }
        assert.same({ box }, world:overlap_point { 0.495, 0.495, 0.495 })
        assert.same({ box }, world:overlap_shape(make_sphere(1e-4, { 0.495, 0.495, 0.495 })))
        assert.same({ box }, world:overlap_point { 0.5, 0.5, 0.5 })
        assert.same({}, world:overlap_point { 0.501, 0, 0 })
    end)

    it("omit what only has overlapping bounds", function()
        world:create_object { type = "trigger", shape = make_sphere(1) }
        assert.same({}, world:overlap_shape(make_sphere(1, { 1.8, 1.8, 1.8 })))
    end)

    it("treat a mesh as hollow and a plane as solid", function()
        local surface = bullet3d.geometry.create { type = "box", dimensions = { 4, 4, 4 } }:get_surface_mesh()
        local mesh = create_static { type = "mesh", vertices = surface.vertices, indices = surface.indices }
        assert.same({}, world:overlap_shape(make_sphere(0.5)))
        assert.same({ mesh }, world:overlap_shape(make_sphere(0.5, { 1.6, 0, 0 })))
        local plane = create_static { type = "plane" }
        assert.same({ plane }, world:overlap_point { 500, -500, 0 })
    end)
end)

describe("the filter", function()
    local subject
    local function collect_objects(list, key)
        local objects = {}
        for _, item in ipairs(list) do
            local object = key and item[key] or item
            objects[#objects + 1] = object ~= subject and object ~= objects[#objects] and object or nil
        end
        return objects
    end
    local QUERIES = {
        overlap_aabb = function(filter)
            return collect_objects(world:overlap_aabb({ lower = { 0, 0, 0 }, upper = { 1, 1, 1 } }, filter))
        end,
        overlap_point = function(filter) return collect_objects(world:overlap_point({ 0, 0, 0 }, filter)) end,
        overlap_shape = function(filter) return collect_objects(world:overlap_shape(make_sphere(1), filter)) end,
        cast_ray = function(filter)
            return collect_objects(world:cast_ray({ 0, 5, 0 }, { 0, -9, 0 }, filter), "object")
        end,
        cast_shape = function(filter)
            return collect_objects(world:cast_shape(make_sphere(1, { 0, 5, 0 }), { 0, -9, 0 }, filter), "object")
        end,
        contact_test = function(filter) return collect_objects(world:contact_test(subject, filter), "object_b") end,
    }
    local function create_filtered_box(filter, trigger)
        return create_static { type = "box", filter = filter, trigger = trigger }
    end
    before_each(function() subject = create_static({ type = "box", filter = { mask_bits = 0 } }, { 0, 0.9, 0 }) end)

    for name, query in pairs(QUERIES) do
        it("of " .. name .. " needs both bit tests, over 64 bits", function()
            local low, high = create_filtered_box { category_bits = 2, mask_bits = 4 },
                create_filtered_box { category_bits = compat.lshift(1, 63) }
            create_filtered_box { mask_bits = 0 }
            assert.same({ low, high }, query())
            assert.same({ low }, query { mask_bits = 2 })
            assert.same({ high }, query { mask_bits = compat.lshift(1, 63) })
            assert.same({ high }, query { category_bits = 8 })
            assert.same({}, query { category_bits = 0 })
        end)

        it("of " .. name .. " lets an equal group decide", function()
            local included, excluded =
                create_filtered_box { group_index = 3, mask_bits = 0 }, create_filtered_box { group_index = -3 }
            assert.same({ included, excluded }, query { group_index = 3 })
            assert.same({}, query { group_index = -3 })
        end)

        it("of " .. name .. " can exclude triggers and ignored objects", function()
            local all = { create_filtered_box(), create_filtered_box(nil, true),
                world:create_object { type = "trigger", shape = { type = "box" } } }
            assert.same(all, query {})
            assert.same({ all[1] }, query { include_triggers = false })
            assert.same({ all[1], all[3] }, query { ignore = all[2] })
            assert.same(all, query { ignore = {} })
            local ignored = { all[3], all[1] }
            for i = 1, 20 do
                table.insert(ignored, 1, create_filtered_box())
                assert.same({ all[2] }, query { ignore = ignored }, i)
            end
        end)
    end

    it("skips ignored objects of another world", function()
        local other = support.close_after_test(bullet3d.world.create())
        local foreign_objects = {}
        for i = 1, 3 do
            foreign_objects[i] = other:create_object { shape = { type = "box" } }
        end
        assert.same({ create_filtered_box() }, world:overlap_point({ 0, 0, 0 }, { ignore = foreign_objects }))
    end)
end)

describe("contact tests", function()
    it("give each point from the side of the first object", function()
        local floor = create_static { type = "box", dimensions = { 9, 1, 9 } }
        local box =
            world:create_object { position = { 0, 0.9, 0 },
                shapes = { make_sphere(0.1, { 0, 3, 0 }), { type = "box" } } }
        local contacts = world:contact_test(box)
        assert.equal(4, #contacts)
        for _, contact in ipairs(contacts) do
            assert.same({ box, floor, box:get_shape(2), floor:get_shape(1) },
                { contact.object_a, contact.object_b, contact.shape_a, contact.shape_b })
            assert_near({ 0.4, 0.5, -0.1 }, { contact.position_a.y, contact.position_b.y, contact.distance })
            assert_near({ 0, 1, 0 }, contact.normal_on_b)
        end
        assert.same(contacts, world:contact_pair_test(box, floor))
        assert.same({ contacts[1], contacts[2] }, world:contact_test(box, nil, 2))
        local reversed = world:contact_pair_test(floor, box, 1)
        assert.same({ 1, floor, box:get_shape(2) }, { #reversed, reversed[1].object_a, reversed[1].shape_b })
        assert_near({ 0, -1, 0 }, reversed[1].normal_on_b)
    end)

    it("report no point between separated shapes", function()
        local cylinder = create_static { type = "cylinder", radius = 0.5, height = 1 }
        local sphere = create_static(make_sphere(0.5), { 0.95, 0, 0.95 })
        assert.same({}, world:contact_test(sphere))
        assert.same({}, world:contact_pair_test(cylinder, sphere))
    end)

    it("find what a body has come to rest on, a mesh too", function()
        local floor = create_static(oracle.make_grid_mesh(4, 1))
        local body = world:create_object { position = { 2.2, 1, 2.3 }, shape = make_sphere(0.5) }
        support.simulate(world, 3)
        local contact = world:contact_test(body)[1]
        assert.equal(floor, contact.object_b)
        assert_near(0, contact.distance, 0.002)
    end)

    it("of a pair ignore filters", function()
        local a = create_static { type = "sphere", filter = { mask_bits = 0 } }
        local b = world:create_object { type = "trigger", position = { 0.75, 0, 0 }, shape = { type = "sphere" } }
        assert_near(-0.25, world:contact_pair_test(a, b)[1].distance)
    end)

    it("reject objects that are not in the world, and one object twice", function()
        local other = support.close_after_test(bullet3d.world.create())
        local enabled, disabled, foreign = create_static(make_sphere(1)), create_static(make_sphere(1)),
            other:create_object { shape = make_sphere(1) }
        disabled:set_enabled(false)
        for _, object in ipairs { disabled, foreign } do
            assert_raises("does not belong to", world.contact_test, world, object)
            assert_raises("does not belong to", world.contact_pair_test, world, enabled, object)
        end
        assert_raises("different objects", world.contact_pair_test, world, enabled, enabled)
    end)
end)

describe("one shape", function()
    it("is queried alone, even while it is disabled", function()
        create_static({ type = "box" }, { 0, 2, 0 })
        local object = create_static(make_sphere(1))
        local shape = object:get_shape(1)
        object:set_enabled(false)
        assert_near({ 0, 1, 0 }, shape:cast_ray({ 0, 5, 0 }, { 0, -9, 0 }).point)
        assert.is_nil(shape:cast_ray({ 2, 5, 0 }, { 0, -9, 0 }))
        assert.is_true(shape:contains_point { 0.5, 0.5, 0.5 })
        local out = bullet3d.vmath.vector3()
        assert.is_true(rawequal(out, shape:get_closest_point({ 3, 4, 0 }, out)))
        assert_near({ 0.6, 0.8, 0 }, out)
    end)

    it("is at a negative distance from what it penetrates", function()
        local a, b =
            create_static(make_sphere(1)):get_shape(1), create_static({ type = "box" }, { 1.25, 0, 0 }):get_shape(1)
        local distance, on_a, on_b = a:get_distance(b)
        assert_near(-0.25, distance)
        assert_near({ 1, 0, 0 }, on_a)
        assert_near({ 0.75, 0, 0 }, on_b)
    end)

    it("has a distance from a mesh and a plane", function()
        local mesh, plane = create_static(oracle.make_grid_mesh(3, 1), { 0, 2, 0 }):get_shape(1),
            create_static { type = "plane" }:get_shape(1)
        assert_near(2, (mesh:get_distance(plane)))
        assert_near(4, (create_static(make_sphere(1), { 6, 6, 1 }):get_shape(1):get_distance(mesh)))
        assert_near({ 3, 2, 1 }, mesh:get_closest_point { 6, 6, 1 })
    end)

    it("names the material of a hit triangle", function()
        local definition = oracle.make_grid_mesh(1, 1)
        definition.materials, definition.triangle_materials = { "grass", "stone" }, { 2, 1 }
        local shape = create_static(definition):get_shape(1)
        create_static({ type = "box" }, { 5, 0, 5 })
        local function get_material_at(coordinate)
            local hit = world:cast_ray_closest({ coordinate, 1, coordinate }, { 0, -2, 0 })
            return hit.shape:get_material_name(hit.triangle_index)
        end
        assert.same({ "stone", "grass" }, { get_material_at(0.1), get_material_at(0.9), get_material_at(5) })
        assert.is_nil(create_static(oracle.make_grid_mesh(1, 1)):get_shape(1):get_material_name(1))
        assert_raises("must be an integer between 1 and 2", shape.get_material_name, shape, 3)
    end)
end)
