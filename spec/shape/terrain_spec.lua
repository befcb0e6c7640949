local bullet3d = require "bullet3d"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local vector = require "spec.support.vector"

local assert_near, assert_raises = support.assert_near, support.assert_raises

local world
before_each(function() world = support.close_after_test(bullet3d.world.create()) end)

-- `value` is a constant, or a function of the index.
local function make_array(count, value)
    local array = {}
    for i = 1, count do
        array[i] = value
        if type(value) == "function" then
            array[i] = value(i)
        end
    end
    return array
end

local function make_heightfield(columns, rows, fields)
    local definition = fields or {}
    definition.type, definition.columns, definition.rows = "heightfield", columns, rows
    definition.heights = definition.heights or make_array(columns * rows, 0)
    return definition
end

local function create_terrain(...)
    return world:create_object { type = "static", shape = make_heightfield(...) }:get_shape(1)
end

local function get_ground_height(x, z)
    local hit = world:cast_ray_closest({ x, 100, z }, { 0, -200, 0 })
    return hit and 100 - 200 * hit.fraction
end

local function create_box(x, z)
    return world:create_object { position = { x, 0.5, z }, shape = { type = "box" } }
end

local function get_awake_flags(bodies)
    return make_array(#bodies, function(i) return bodies[i]:is_awake() end)
end

describe("shape.set_heights", function()
    for seed, size in ipairs { { 2, 2 }, { 17, 17 }, { 18, 35 }, { 70, 3 }, { 66, 66 } } do
        local columns, rows = size[1], size[2]
        it(("equals a new heightfield of %d x %d samples after random edits"):format(columns, rows), function()
            local random, expected = support.random(seed), make_array(columns * rows, 0)
            local shape = create_terrain(columns, rows, { spacing = { 0.5, 2 } })
            for _ = 1, 30 do
                local column, row = random:integer(columns), random:integer(rows)
                local width, depth = random:integer(columns - column + 1), random:integer(rows - row + 1)
                local heights = make_array(width * depth, function() return random:number(-3, 3) end)
                shape:set_heights(column, row, width, heights)
                for z = 0, depth - 1 do
                    table.move(heights, z * width + 1, (z + 1) * width, (row + z - 1) * columns + column, expected)
                end
                assert_near(heights[1], get_ground_height((column - 1) * 0.5, (row - 1) * 2), 1e-9)
            end
            assert_near(expected, shape:get_shape().heights, 0)
            local reference = create_terrain(columns, rows, { spacing = { 0.5, 2 }, heights = expected })
            assert.same(reference:get_aabb(), shape:get_aabb())
            for _ = 1, 200 do
                local origin = { random:number(0, columns / 2), random:number(-4, 4), random:number(0, 2 * rows) }
                local translation = random:vector(-60, 60)
                local expected_hit, hit = reference:cast_ray(origin, translation), shape:cast_ray(origin, translation)
                assert(expected_hit == hit or expected_hit.fraction == hit.fraction)
            end
        end)
    end

    it("shrinks the bounds when a peak is removed", function()
        local shape = create_terrain(40, 40)
        shape:set_heights(17, 33, 1, { 9 })
        assert_near(9, shape:get_aabb().upper.y, 0)
        shape:set_heights(17, 33, 1, { -2 })
        assert_near({ -2, 0 }, { shape:get_aabb().lower.y, shape:get_aabb().upper.y }, 0)
    end)

    it("leaves the geometry and its other users unchanged", function()
        local count = bullet3d.geometry.count()
        local geometry = bullet3d.geometry.create(make_heightfield(20, 20, { materials = { "grass" }, holes = { 1 } }))
        local edited = world:create_object { type = "static", shape = geometry }
        local other = world:create_object { type = "static", shape = geometry, position = { 30, 0, 0 } }
        edited:get_shape(1):set_heights(6, 6, 1, { 2 })
        edited:get_shape(1):set_heights(7, 6, 1, { 3 })
        assert_near({ 2, 3, 0 }, { get_ground_height(5, 5), get_ground_height(6, 5), get_ground_height(35, 5) }, 1e-9)
        assert.same(make_array(400, 0), geometry:get_definition().heights)
        other:destroy()
        geometry:release()
        local definition = edited:get_shape(1):get_shape()
        assert.same({ { "grass" }, { 1 } }, { definition.materials, definition.holes })
        edited:destroy()
        assert.is_true(bullet3d.geometry.count() <= count)
    end)

    it("takes scaled heights, on a rotated slot of a large compound", function()
        local entries = make_array(12, function(i) return { type = "sphere", position = { -3 * i, 0, 0 } } end)
        entries[13] = make_heightfield(9, 9, { position = { 0, 1, 0 } })
        local object = world:create_object {
            type = "static", shapes = entries, scale = 2, rotation = vector.quat_from_axis_angle({ 0, 1, 0 }, math.pi),
        }
        object:get_shape(13):set_heights(3, 4, 1, { 30 })
        assert.equal(30, object:get_shape(13):get_shape().heights[3 * 9 + 3])
        assert_near(32, get_ground_height(-4, -6), 1e-9)
    end)

    for _, object_type in ipairs { "static", "kinematic" } do
        it("wakes only the bodies on the edited cells of a " .. object_type .. " heightfield", function()
            local shape = world:create_object { type = object_type, shape = make_heightfield(65, 65) }:get_shape(1)
            local bodies = { create_box(10, 10), create_box(15, 10), create_box(30, 30), create_box(50, 50) }
            support.simulate(world, 4)
            assert.same({ false, false, false, false }, get_awake_flags(bodies))
            shape:set_heights(9, 9, 5, make_array(25, -1))
            shape:set_heights(49, 49, 5, make_array(25, 0.2))
            support.simulate(world, 2, function()
                assert.is_false(bodies[2]:is_awake() or bodies[3]:is_awake())
            end)
            assert_near({ -0.5, 0.5, 0.5, 0.7 }, make_array(4, function(i) return bodies[i]:get_position().y end),
                0.005)
        end)
    end

    it("wakes a sleeping body that the ground rises to, and reports the ground to a trigger", function()
        local shape = create_terrain(33, 33)
        local body = world:create_object { position = { 8, 3, 8 }, shape = { type = "box" } }
        local trigger = world:create_object { type = "trigger", position = { 20, 3, 20 }, shape = { type = "box" } }
        body:set_awake(false)
        support.step_world(world, 2)
        shape:set_heights(7, 7, 5, make_array(25, 2.6))
        shape:set_heights(19, 19, 5, make_array(25, 3))
        support.step_world(world)
        assert.is_true(body:is_awake())
        assert.same({ shape:get_collision_object() }, world:overlap_shape({ type = "sphere", radius = 0.1,
            position = { 20, 3, 20 } }, { ignore = trigger }))
        assert.equal("trigger_begin", world:get_events()[1].type)
        support.simulate(world, 2)
        assert_near(3.1, body:get_position().y, 0.005)
    end)

    it("is seen at once by a large body that was moving just above the old ground", function()
        local heights = make_array(41 * 41, function(i) return i == 1 and 30 or 0 end)
        local shape = create_terrain(41, 41, { heights = heights })
        local body = world:create_object {
            position = { 20, 6, 20 }, shape = { type = "box", dimensions = { 8, 8, 8 } }, linear_velocity =
                { 0, -1, 0 },
        }
        body:set_gravity { 0, 0, 0 }
        support.step_world(world, 6)
        shape:set_heights(11, 11, 21, make_array(21 * 21, 1.4))
        support.simulate(world, 2, function() assert.is_true(body:get_position().y > 5.39) end)
    end)

    it("is undone by restore_state, and replays bit-identically", function()
        local shape, body = create_terrain(40, 40), create_box(16, 16)
        support.simulate(world, 4)
        local function dig_and_simulate()
            shape:set_heights(14, 14, 7, make_array(49, function(i) return -1 - i / 100 end))
            support.simulate(world, 1)
            return world:get_state_hash()
        end
        local state = world:save_state()
        local hash = dig_and_simulate()
        assert.is_true(body:get_position().y < 0)
        world:restore_state(state)
        assert.is_false(body:is_awake())
        assert_near(0, get_ground_height(14, 14), 1e-9)
        assert.equal(hash, dig_and_simulate())
    end)

    it("is serialized, with the holes and materials", function()
        local shape =
            create_terrain(20, 3, { holes = { 2 }, materials = { "sand" }, cell_materials = make_array(38, 1) })
        shape:set_heights(16, 2, 3, { 1, 2, 3 })
        local copy = support.close_after_test(assert(bullet3d.world.deserialize(world:serialize())))
        assert.same(shape:get_shape(), copy:get_collision_objects()[1]:get_shape(1):get_shape())
        assert.is_nil(copy:cast_ray_closest({ 1.5, 1, 0.5 }, { 0, -2, 0 }))
    end)

    it("lowers a sleeping cloth with the ground", function()
        local shape = create_terrain(12, 12)
        local cloth = world:create_soft_body {
            geometry = support.close_after_test(bullet3d.geometry.create(scenes.make_quad_mesh(1))),
            position = { 5, 0.1, 5 },
        }
        support.simulate(world, 5)
        assert.is_false(cloth:is_awake())
        shape:set_heights(3, 3, 7, make_array(49, -1))
        support.simulate(world, 2)
        assert.is_true(cloth:get_positions()[2] < -0.9)
    end)

    it("rejects bad input and changes nothing", function()
        local shape = create_terrain(4, 3)
        local geometry = support.close_after_test(shape:get_geometry())
        for fragment, arguments in pairs {
            first_column = { 0, 1, 1, { 1 } }, first_row = { 1, 1.5, 1, { 1 } }, column_count = { 1, 1, 0, { 1 } },
            ["columns 3 to 5"] = { 3, 1, 3, { 1, 1, 1 } }, ["rows 3 to 4"] = { 1, 3, 1, { 1, 1 } },
            ["multiple of column_count = 2"] = { 1, 1, 2, { 1, 1, 1 } }, ["got 0"] = { 1, 1, 2, {} },
            ["heights[2]"] = { 1, 1, 2, { 1, 0 / 0 } }, ["heights[1]"] = { 1, 1, 1, { 1e10 } },
        } do
            assert_raises(fragment, shape.set_heights, shape, arguments[1], arguments[2], arguments[3], arguments[4])
        end
        assert.is_true(geometry == support.close_after_test(shape:get_geometry()))
        assert_raises("must be a heightfield, got a box", shape.set_heights, create_box(9, 9):get_shape(1), 1, 1, 1,
            { 1 })
    end)
end)

describe("the holes of a heightfield", function()
    -- Cells 14 to 17 along both axes, which is a square from 14 to 18 that crosses a tile border.
    local function create_terrain_with_pit()
        return create_terrain(33, 33, {
            holes = make_array(16, function(i) return (14 + math.floor((i - 1) / 4)) * 32 + 14 + (i - 1) % 4 + 1 end),
        })
    end

    it("are missed by rays, shape casts and overlaps, up to their borders", function()
        local shape = create_terrain_with_pit()
        shape:set_heights(1, 1, 1, { 1 })
        for _, position in ipairs { { 14.01, 16 }, { 17.99, 17.99 }, { 16, 16 }, { 15.5, 14.01 } } do
            assert.is_nil(get_ground_height(position[1], position[2]))
        end
        for _, position in ipairs { { 13.99, 16 }, { 14, 16 }, { 18, 18 }, { 15.5, 18.01 } } do
            assert_near(0, get_ground_height(position[1], position[2]), 1e-9)
        end
        assert.same({}, world:overlap_shape { type = "sphere", radius = 1.99, position = { 16, 0, 16 } })
        assert.equal(1, #world:overlap_shape { type = "sphere", radius = 2.01, position = { 16, 0, 16 } })
        local sphere = { type = "sphere", radius = 1.5, position = { 16, 5, 16 } }
        assert.is_nil(world:cast_shape_closest(sphere, { 0, -10, 0 }))
        sphere.radius = 2.5 -- it touches the border 2 away when its centre is 1.5 above it
        assert_near(0.35, world:cast_shape_closest(sphere, { 0, -10, 0 }).fraction, 1e-6)
    end)

    it("let small bodies fall through, and hold a body that spans them", function()
        create_terrain_with_pit()
        local falling = {
            create_box(16, 16),
            world:create_object { position = { 12, 0.4, 15 }, linear_velocity = { 2, 0, 0 },
                shape = { type = "sphere", radius = 0.4 } },
        }
        local plank = world:create_object {
            position = { 16, 0.1, 17.5 }, shape = { type = "box", dimensions = { 6, 0.2, 0.5 } },
        }
        support.simulate(world, 4)
        assert.is_true(falling[1]:get_position().y < -10 and falling[2]:get_position().y < -10)
        assert_near({ 16, 0.1, 17.5 }, plank:get_position(), 0.005)
    end)

    it("are left out of the surface mesh, with the samples that only they use", function()
        local mesh = support.close_after_test(create_terrain_with_pit():get_geometry()):get_surface_mesh()
        assert.same({ 3 * (33 * 33 - 9), 6 * (32 * 32 - 16) }, { #mesh.vertices, #mesh.indices })
    end)

    it("may cover every cell", function()
        local shape = create_terrain(3, 2, { holes = { 2, 1, 2 } })
        assert.is_nil(get_ground_height(1, 0.5))
        assert.same({}, support.close_after_test(shape:get_geometry()):get_surface_mesh().indices)
        assert.equal(0, world:get_debug_lines().count)
        assert.equal("Compound", shape:get_native_name())
        local body = world:create_object { position = { 1, 0.3, 0.5 }, shape = { type = "sphere", radius = 0.3 } }
        support.simulate(world, 1)
        assert.is_true(body:get_position().y < -4)
    end)

    it("must be cell indices", function()
        assert_raises({ "holes[2]", "between 1 and 6" }, create_terrain, 4, 3, { holes = { 1, 7 } })
        assert_raises("holes[1]", create_terrain, 4, 3, { holes = { 0 } })
    end)
end)

describe("the materials of a heightfield", function()
    it("are named for each cell, x fastest, and survive edits and get_shape", function()
        local shape = create_terrain(4, 3, { materials = { "grass", "sand" }, cell_materials = { 1, 2, 0, 2, 2, 1 } })
        shape:set_heights(2, 2, 1, { 1 })
        shape:set_shape(shape:get_shape())
        for _, offset in ipairs { 0.2, 0.8 } do
            assert.same({ "grass", "sand", "none", "sand", "sand", "grass" }, make_array(6, function(i)
                local hit = shape:cast_ray({ (i - 1) % 3 + offset, 5, math.floor((i - 1) / 3) + offset }, { 0, -9, 0 })
                return shape:get_material_name(hit.triangle_index) or "none"
            end))
        end
    end)

    it("need a valid index for each cell", function()
        assert_raises("each of the 6 cells", create_terrain, 4, 3, { materials = { "grass" }, cell_materials = { 1 } })
        assert_raises("cell_materials[1]", create_terrain, 2, 2, { materials = { "grass" }, cell_materials = { 2 } })
        assert_raises("materials", create_terrain, 2, 2, { cell_materials = { 1 } })
    end)
end)
