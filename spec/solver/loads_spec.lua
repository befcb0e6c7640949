-- Stacks, chains and beams hold their shape under default settings.
local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"

local vmath, constraint = bullet3d.vmath, bullet3d.constraint
local vector3 = vmath.vector3

local function create_world_with_floor()
    local world = bullet3d.world.create()
    scenes.create_floor(world)
    return world
end

describe("a heavy body on a light one", function()
    local SUPPORTS = {
        box = function(size) return { type = "box", dimensions = { size, size, size } } end,
        cylinder = function(size) return { type = "cylinder", radius = size / 2, height = size } end,
    }
    for name, define_shape in pairs(SUPPORTS) do
        for _, case in ipairs { { 0.3, 100 }, { 1, 1000 }, { 4, 10000 } } do
            local size, ratio = case[1], case[2]
            it(("rests on a %s of size %g at a mass ratio of %d"):format(name, size, ratio), function()
                local world = create_world_with_floor()
                world:create_object { position = { 0, size / 2, 0 }, mass = 1, shape = define_shape(size) }
                local load = world:create_object {
                    position = { 0, 1.5 * size + 0.05, 0 }, mass = ratio, shape = SUPPORTS.box(size),
                }
                support.simulate(world, 3)
                support.assert_near({ 0, 1.5 * size, 0 }, load:get_position(), 0.01)
                assert.is_false(load:is_awake())
            end)
        end
    end
end)

describe("a structure of boxes", function()
    for _, height in ipairs { 5, 20, 40 } do
        it(("stands as a stack of %d"):format(height), function()
            local world, top = create_world_with_floor(), nil
            for i = 1, height do
                top = scenes.create_box(world, { position = { 0, i - 0.5, 0 } })
            end
            support.simulate(world, 5)
            support.assert_near({ 0, height - 0.5, 0 }, top:get_position(), 0.02)
        end)
    end

    for _, speed in ipairs { 6, 15, 40 } do
        it(("does not rebound when it lands at %d m/s"):format(speed), function()
            local world, top = create_world_with_floor(), nil
            for i = 1, 5 do
                top = scenes.create_box(world, { position = { 0, i - 0.5, 0 }, linear_velocity = { 0, -speed, 0 } })
            end
            support.simulate(world, 2, function() assert.is_true(top:get_position().y < 4.55) end)
            support.assert_near(4.5, top:get_position().y, 0.01)
        end)
    end

    for _, row_count in ipairs { 4, 10, 25 } do
        it(("falls asleep as a pyramid of %d rows"):format(row_count), function()
            local world, top = create_world_with_floor(), nil
            for row = 1, row_count do
                for column = 0, row_count - row do
                    top = scenes.create_box(world, { position = { column - (row_count - row) / 2, row - 0.5, 0 } })
                end
            end
            support.simulate(world, 8)
            support.assert_near({ 0, row_count - 0.5, 0 }, top:get_position(), 0.03)
            assert.equal(0, world:get_statistics().awake_count)
        end)
    end
end)

describe("a chain that swings a heavy weight", function()
    local DIRECTIONS = { vector3(1, 0, 0), vector3(0, 0, -1), vmath.normalize(vector3(1, -1, 1)) }
    for index, case in ipairs { { 5, 1000 }, { 20, 100 }, { 60, 30 } } do
        local link_count, weight, half_link = case[1], case[2], DIRECTIONS[index] * 0.1
        it(("stretches by under 2%% with %d links and %d times a link's mass"):format(link_count, weight), function()
            local world, last = bullet3d.world.create(), nil
            for i = 1, link_count do
                local link = world:create_object {
                    position = half_link * (2 * i - 1), mass = i == link_count and weight or 1,
                    shape = { type = "sphere", radius = 0.08 },
                }
                constraint.create_point_to_point(link, last, { pivot_a = -half_link, pivot_b = last and half_link })
                last = link
            end
            local max_distance = 0
            support.simulate(world, 4, function()
                max_distance = math.max(max_distance, vmath.length(last:get_position()))
            end)
            local length = 0.2 * link_count - 0.1
            support.assert_near(length, max_distance, 0.02 * length)
        end)
    end
end)

describe("a cantilever of welded segments", function()
    for _, case in ipairs { { 4, vector3(1, 0, 0) }, { 10, vector3(0, 0, 1) }, { 24, vector3(-1, 0, 0) } } do
        local segment_count, half_segment = case[1], case[2] * 0.25
        it(("keeps its height with %d segments"):format(segment_count), function()
            local world, tip = bullet3d.world.create(), nil
            for i = 1, segment_count do
                local segment = world:create_object {
                    position = half_segment * (2 * i - 1), shape = { type = "box", dimensions = { 0.4, 0.2, 0.4 } },
                }
                local joint = constraint.create_generic_6dof(segment, tip, {
                    frame_a_position = -half_segment, frame_a_rotation = vmath.quat(),
                    frame_b_position = tip and half_segment, frame_b_rotation = tip and vmath.quat(),
                })
                for axis = 4, 6 do
                    joint:set_limit(axis, 0, 0)
                end
                tip = segment
            end
            support.simulate(world, 3)
            support.assert_near(0, tip:get_position().y, 0.02 * 0.5 * segment_count)
        end)
    end
end)
