local compat = require "bullet3d.compat"
local support = require "spec.support"
local create_level = require "spec.mover.level_fixture"
local oracle = require "spec.query.oracle"

local assert_near = support.assert_near
local RADIUS = 0.3

-- How far above a slope the feet are when the capsule rests on it.
local function get_slope_offset(degrees)
    return RADIUS * (1 / math.cos(math.rad(degrees)) - 1)
end

local function assert_grounded(result, frame)
    assert(result.grounded, "left the ground in frame " .. frame)
end

for _, planar in ipairs { false, true } do
    describe(planar and "a planar mover" or "a 3D mover", function()
        local level
        before_each(function() level = create_level(planar) end)
        after_each(function() level:destroy() end)

        it("falls, lands with its feet on the floor and reports its ground", function()
            local floor, mover = level:create_floor(), level:create_mover(0, 2)
            local result = mover:move { 0.5, -1, 0 }
            assert_near({ 0.5, 1, 0 }, result.position)
            assert.same({ false, {} }, { result.grounded, result.hits, result.ground_shape, result.ground_normal })
            result = mover:move { 1, -4, 0 }
            assert_near({ 1.5, 0, 0 }, result.position, 1e-6)
            assert_near({ 1, -1, 0 }, result.translation)
            assert_near({ 0, 1, 0 }, result.ground_normal)
            assert_near({ 0, 0, 0 }, result.ground_velocity)
            assert.same({ true, floor:get_shape(1), 1 }, { result.grounded, result.ground_shape, #result.hits })
            assert_near(0.25, result.hits[1].fraction)
        end)

        it("is grounded without a downward translation", function()
            level:create_floor()
            local mover = level:create_mover(0, 0)
            assert.is_true(mover:move { 0, 0, 0 }.grounded)
            assert.is_true(mover:move { 1, 0, 0 }.grounded)
        end)

        it("stops at a wall, at any speed and wall thickness", function()
            level:create_floor()
            local wall = level:create_surface { { 5, -1 }, { 5, 9 } }
            for _, distance in ipairs { 5, 1000, 1e8 } do
                local mover = level:create_mover(0, 0)
                mover:move { 0, 0, 0 }
                local result = mover:move { distance, -0.1, 0 }
                assert_near({ 5 - RADIUS, 0, 0 }, result.position)
                assert.same({ 1, wall }, { #result.hits, result.hits[1].object })
                assert_near({ -1, 0, 0 }, result.hits[1].normal)
                assert_near({ 0, 0, 0 }, mover:clip_velocity { 3, -2, 0 })
                assert_near({ -3, 2, 0 }, mover:clip_velocity { -3, 2, 0 })
                mover:destroy()
            end
        end)

        it("falls freely along a wall that it presses on", function()
            level:create_block(RADIUS, -50, 2, 50)
            assert_near({ 0, -10 * (30 * 31 / 2) / 3600, 0 },
                level:run_frames(level:create_mover(0, 0), 5, 30).position, 1e-4)
        end)

        for _, speed in ipairs { 0.3, 2, 12 } do
            for _, step_height in ipairs { 0.05, 0.3, 0.5 } do
                it(("at speed %g climbs a step of %g and none higher"):format(speed, step_height), function()
                    level:create_floor()
                    level:create_block(1, 0, 40, step_height)
                    level:create_block(-40, 0, -1, step_height + 0.005)
                    local mover = level:create_mover(0, 0, { step_height = step_height })
                    local frames = math.ceil(120 / speed)
                    local result = level:run_frames(mover, speed, frames, { on_frame = assert_grounded })
                    assert_near({ speed * frames / 60, step_height, 0 }, result.position, 1e-4)
                    mover:set_position { 0, 0, 0 }
                    result = level:run_frames(mover, -speed, frames, { on_frame = assert_grounded })
                    assert_near(0, result.position.y, 1e-4)
                    assert.is_true(result.position.x > -1)
                end)
            end

            it(("at speed %g keeps its speed and stays grounded up and down stairs"):format(speed), function()
                local outline = { { -5, 0 } }
                for i = 1, 8 do
                    outline[2 * i], outline[2 * i + 1] = { 0.3 * i, 0.25 * (i - 1) }, { 0.3 * i, 0.25 * i }
                end
                outline[#outline + 1] = { 9, 2 }
                level:create_surface(outline)
                local mover, frames = level:create_mover(-1, 0), math.ceil(300 / speed)
                local function check_frame(result, frame)
                    assert_grounded(result, frame)
                    assert_near({ 0, 1, 0 }, result.ground_normal, 1e-5)
                end
                assert_near({ speed * frames / 60 - 1, 2, 0 },
                    level:run_frames(mover, speed, frames, { on_frame = check_frame }).position, 1e-4)
                assert_near({ -1, 0, 0 },
                    level:run_frames(mover, -speed, frames, { on_frame = check_frame }).position, 1e-4)
            end)

            it(("at speed %g crosses a slanted step, a pipe and a thin fence"):format(speed), function()
                level:create_floor()
                level:create_prism { { 1, 0 }, { 1.12, 0.28 }, { 2, 0.28 }, { 2, 0 } }
                level.world:create_object {
                    type = "static", position = { 3, 0.12, 0 },
                    shape = { type = planar and "circle" or "sphere", radius = 0.12 },
                }
                level:create_surface { { 4, 0 }, { 4, 0.2 } }
                local position = level:run_frames(level:create_mover(0, 0), speed, math.ceil(330 / speed)).position
                assert_near(0, position.y)
                assert.is_true(position.x > 5)
            end)
        end

        it("does not climb a wall by the edges or shallow ledges between its bricks", function()
            level:create_floor()
            for i = 0, 9 do
                level:create_block(1 + 0.002 * i, 0.2 * i, 3, 0.2 * i + 0.2)
                level:create_block(-3, 0.2 * i, -1, 0.2 * i + 0.2)
            end
            local mover = level:create_mover(0, 0)
            assert_near(0, level:run_frames(mover, 5, 60).position.y)
            assert_near({ -0.7, 0, 0 }, level:run_frames(mover, -5, 60).position)
        end)

        it("does not step up where it would have no headroom", function()
            level:create_floor()
            level:create_block(1, 0, 9, 0.25)
            level:create_block(-9, 1.9, 9, 3)
            local position = level:run_frames(level:create_mover(0, 0), 2, 60).position
            assert_near(0, position.y)
            assert.is_true(position.x < 1)
        end)

        it("passes through a gap of exactly its height", function()
            level:create_floor()
            level:create_block(1, 1.8, 3, 3)
            assert_near({ 4, 0, 0 }, level:run_frames(level:create_mover(0, 0), 4, 60).position, 1e-4)
        end)

        for _, degrees in ipairs { 10, 30, 45 } do
            local rate = math.tan(math.rad(degrees))

            it(("stands still on a slope of %d degrees"):format(degrees), function()
                level:create_ramp(0, degrees, 10)
                local result = level:run_frames(level:create_mover(5, 5 * rate + 1), 0, 200)
                assert_near({ 5, 5 * rate + get_slope_offset(degrees), 0 }, result.position)
                assert_near({ -math.sin(math.rad(degrees)), math.cos(math.rad(degrees)), 0 }, result.ground_normal)
            end)

            for _, step_height in ipairs { 0, 0.3 } do
                it(("walks over a hill of %d degrees with a step_height of %g"):format(degrees, step_height), function()
                    level:create_surface { { -9, 0 }, { 1, 0 }, { 3, 2 * rate }, { 5, 0 }, { 19, 0 } }
                    local mover = level:create_mover(0, 0, { step_height = step_height })
                    local result = level:run_frames(mover, 6, 20, { on_frame = assert_grounded })
                    assert_near({ 2, rate + get_slope_offset(degrees), 0 }, result.position, 1e-4)
                    assert_near({ 6, 0, 0 },
                        level:run_frames(mover, 6, 40, { on_frame = assert_grounded }).position, 1e-4)
                    assert_near({ 0, 0, 0 }, mover:move { -6, 0, 0 }.position, 1e-4)
                end)
            end
        end

        for _, case in ipairs { { 46, 45 }, { 60, 45 }, { 85, 45 }, { 35, 30 } } do
            local degrees, limit = case[1], case[2]
            it(("with a limit of %d degrees cannot climb %d, and slides down"):format(limit, degrees), function()
                level:create_floor()
                level:create_ramp(1, degrees, 10)
                local mover = level:create_mover(0, 0, { max_slope = math.rad(limit) })
                local foot = { 1 - RADIUS * math.tan(math.rad(degrees / 2)), 0, 0 }
                assert_near(foot, level:run_frames(mover, 8, 60, { on_frame = assert_grounded }).position, 1e-4)
                for _ = 1, 3 do
                    level:run_frames(mover, 8, 240, {
                        jump = 4, on_frame = function(result) assert(result.position.y < 0.81) end,
                    })
                    assert_near(foot, mover:get_position(), 1e-4)
                end
                mover:set_position { 1 + 2 / math.tan(math.rad(degrees)), 2 + get_slope_offset(degrees), 0 }
                assert.is_false(level:run_frames(mover, 0, 2).grounded)
                assert_near(foot, level:run_frames(mover, 0, 300).position, 1e-4)
            end)
        end

        it("climbs a steep slope that its max_slope allows", function()
            level:create_floor()
            level:create_ramp(1, 70, 10)
            local mover = level:create_mover(0, 0, { max_slope = math.rad(75) })
            assert_near(3, level:run_frames(mover, 3, 60, { on_frame = assert_grounded }).position.x)
        end)

        it("stands, and can jump, where two steep faces hold it", function()
            level:create_surface { { -1, 3 }, { 0, 0 }, { 1, 3 } }
            local mover = level:create_mover(0.2, 2)
            local result = level:run_frames(mover, 0, 120)
            assert.is_true(result.grounded)
            assert_near({ 0, RADIUS * (math.sqrt(10) - 1), 0 }, result.position, 1e-3)
            assert_near(0.1, mover:move { 0, 0.1, 0 }.translation.y)
        end)

        it("snaps down a drop of snap_distance and falls from a greater one", function()
            level:create_block(-1, -1, 1, 0)
            level:create_block(1, -1, 9, -0.3)
            level:create_block(-9, -1, -1, -0.35)
            local mover = level:create_mover(0, 0)
            assert_near({ 3, -0.3, 0 }, level:run_frames(mover, 3, 60, { on_frame = assert_grounded }).position)
            mover:set_position { 0, 0, 0 }
            local airborne = 0
            local result =
                level:run_frames(mover, -3, 60, {
                    on_frame = function(r) airborne = airborne + (r.grounded and 0 or 1) end,
                })
            assert_near({ -3, -0.35, 0 }, result.position)
            assert.is_true(airborne > 3)
        end)

        it("leaves a falling slope when snap_distance is 0", function()
            level:create_ramp(0, 30, 10)
            local mover = level:create_mover(8, 6, { snap_distance = 0 })
            mover:move { 0, -9, 0 }
            local result = mover:move { -0.2, 0, 0 }
            assert_near({ -0.2, 0, 0 }, result.translation)
            assert.is_false(result.grounded)
        end)

        it("jumps, and loses its upward speed at a ceiling", function()
            level:create_floor()
            local mover = level:create_mover(0, 0)
            mover:move { 0, -1, 0 }
            local result = mover:move { 0, 0.01, 0 }
            assert_near(0.01, result.position.y)
            assert.is_false(result.grounded)
            level:create_block(-5, 2.3, 5, 3)
            assert_near({ 1, 0.5, 0 }, mover:move { 1, 2, 0 }.position)
            assert_near({ 1, 0, 0 }, mover:clip_velocity { 1, 5, 0 })
        end)

        it("is not slowed or lifted by edges between tiles", function()
            local points = {}
            for i = 0, 40 do
                level:create_block(i / 2 - 10, -1, i / 2 - 9.5, 0)
                points[i + 1] = { i / 2 + 10.5, 0 }
            end
            level:create_surface(points)
            local mover = level:create_mover(-9, 0)
            mover:move { 0, 0, 0 }
            level:run_frames(mover, 4, 500, {
                speed_z = planar and 0 or 0.5,
                on_frame = function(result)
                    assert_near({ 4 / 60, 0, planar and 0 or 0.5 / 60 }, result.translation, 1e-7)
                    assert.same({ true, {} }, { result.grounded, result.hits })
                end,
            })
        end)

        it("rests in the wedge under a sloping ceiling", function()
            level:create_floor()
            level:create_prism { { 0, 3 }, { 6, 0 }, { 6, 3 } }
            local mover = level:create_mover(0, 0)
            level:run_frames(mover, 5, 60)
            level:run_frames(mover, 5, 30, {
                on_frame = function(result) assert_near({ 0, 0, 0 }, result.translation, 1e-9) end,
            })
            assert_near({ 2 * (1.5 - RADIUS * math.sqrt(1.25)), 0, 0 }, mover:get_position(), 1e-4)
        end)
    end)
end

describe("a mover among upright walls", function()
    local level
    before_each(function() level = create_level(false) end)
    after_each(function() level:destroy() end)

    -- A wall whose face passes through (x, z), with the outward normal (-cos angle, 0, sin angle).
    local function create_wall(x, z, angle, length)
        level.world:create_object {
            type = "static", position = { x, 0, z }, rotation = { 0, math.sin(angle / 2), 0, math.cos(angle / 2) },
            shape = { type = "box", dimensions = { 1, 6, length or 40 }, center = { 0.5, 0, 0 } },
        }
    end

    it("slides along one made of many shapes at full speed", function()
        level:create_floor()
        for z = -9, 9 do
            create_wall(1, z, 0, 1)
        end
        local mover = level:create_mover(0.7, 0)
        level:run_frames(mover, 3, 200, {
            speed_z = 2, on_frame = function(result) assert_near({ 0, 0, 2 / 60 }, result.translation, 1e-7) end,
        })
        assert_near({ 0, 0, 2 }, mover:clip_velocity { 3, -1, 2 })
    end)

    for _, opening in ipairs { 20, 60, 90, 150 } do
        it(("comes to rest in a corner of %d degrees"):format(opening), function()
            level:create_floor()
            create_wall(3, 0, math.rad(90 - opening / 2))
            create_wall(3, 0, -math.rad(90 - opening / 2))
            local mover = level:create_mover(0, 0)
            level:run_frames(mover, 5, 120, { speed_z = 0.4 })
            level:run_frames(mover, 5, 30, {
                speed_z = 0.4, on_frame = function(r) assert_near({ 0, 0, 0 }, r.translation, 1e-9) end,
            })
            assert_near({ 3 - RADIUS / math.sin(math.rad(opening / 2)), 0, 0 }, mover:get_position(), 5e-4)
        end)
    end

    it("slides along the foot of a steep slope", function()
        level:create_floor()
        level:create_ramp(1, 60, 5)
        local result = level:run_frames(level:create_mover(0, 0), 4, 120, { speed_z = 2, on_frame = assert_grounded })
        assert_near({ 1 - RADIUS * math.tan(math.pi / 6), 0, 4 }, result.position, 1e-4)
    end)
end)

describe("a mover on terrain", function()
    local level
    before_each(function() level = create_level(false) end)
    after_each(function() level:destroy() end)

    for _, offset in ipairs { 0, 100000 } do
        it(("keeps its speed over bumpy triangles %d from the origin"):format(offset), function()
            local random = support.random(1)
            local bumps = oracle.make_grid_mesh(60, 0.5, function() return random:number(0, 0.25) end)
            level.world:create_object { type = "static", position = { offset - 15, 0, -15 }, shape = bumps }
            local mover = level:create_mover(offset, 1)
            mover:move { 0, -2, 0 }
            for i = 1, 3000 do
                local heading = i / 50 + math.sin(i / 33)
                local x, z = math.cos(heading) / 12, math.sin(heading) / 12
                local result = mover:move { x, -0.003, z }
                assert_near({ x, z }, { result.translation.x, result.translation.z })
                assert(result.grounded and #result.hits == 0)
            end
        end)
    end

    -- A one-way shape near a mover makes it use the general method in place of the closed form for walkable triangles.
    for _, kind in ipairs { "mesh", "heightfield" } do
        it(("walks a rotated and scaled %s as the general method does"):format(kind), function()
            local random, heights, movers = support.random(6), {}, {}
            local shape = oracle.make_grid_mesh(30, 0.7, function()
                heights[#heights + 1] = random:number(0, 0.3)
                return heights[#heights]
            end)
            if kind == "heightfield" then
                shape = { type = kind, columns = 31, rows = 31, spacing = 0.7, heights = heights }
            end
            level.world:create_object {
                type = "static", position = { -10, 0, -10 }, rotation = { 0.03, 0.1, 0.02, 1 }, scale = { 1, 1.2, 1.1 },
                shape = shape,
            }
            level:create_block(-20, -20, 20, 20, { one_way = { 0, 1, 0 }, filter = { category_bits = 2 } })
            for i, mask in ipairs { 1, 3 } do
                movers[i] = level:create_mover(0, 5, { filter = { mask_bits = mask, group_index = -1 } })
                movers[i]:move { 0, -9, 0 }
            end
            for i = 1, 1000 do
                local speed = i % 7 * 0.03
                local translation = { speed * math.cos(i / 30), -0.01, speed * math.sin(i / 30) }
                local fast, general = movers[1]:move(translation), movers[2]:move(translation)
                assert_near(general.position, fast.position, 1e-4)
                assert(fast.grounded and general.grounded and #fast.hits == 0 and #general.hits == 0)
            end
        end)
    end

    for _, shape in ipairs {
        { type = "cone", radius = 4, height = 5 },
        { type = "hull", vertices = { -3, -2.5, -3, 3, -2.5, -3, 3, -2.5, 3, -3, -2.5, 3, 0, 2.5, 0 } },
    } do
        it(("cannot zigzag up a steep %s from any side"):format(shape.type), function()
            level:create_floor()
            level.world:create_object { type = "static", position = { 0, 2.5, 0 }, shape = shape }
            local mover, random = level:create_mover(0, 0), support.random(2)
            for side = 0, 31 do
                local position = { x = 6 * math.cos(side * math.pi / 16), y = 0, z = 6 * math.sin(side * math.pi / 16) }
                mover:set_position(position)
                for _ = 1, 200 do
                    local heading = compat.atan2(-position.z, -position.x) + random:number(-1, 1)
                    position = mover:move { 0.07 * math.cos(heading), -0.003, 0.07 * math.sin(heading) }.position
                    assert(position.y < 1e-4)
                end
            end
        end)
    end
end)
