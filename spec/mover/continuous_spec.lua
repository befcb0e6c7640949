-- Kinematic objects that push a mover, crushing, and triggers along its path.
local bullet3d = require "bullet3d"
local support = require "spec.support"
local create_level = require "spec.mover.level_fixture"
local vector = require "spec.support.vector"

local assert_near = support.assert_near
local RADIUS = 0.3

local function make_kinematic(x, y)
    return { type = "kinematic", linear_velocity = { x, y or 0, 0 } }
end

for _, planar in ipairs { false, true } do
    describe(planar and "a planar mover" or "a 3D mover", function()
        local level, world
        before_each(function()
            level = create_level(planar)
            world = level.world
        end)
        after_each(function() level:destroy() end)

        for _, speed in ipairs { 3, 25, -90, 1000 } do
            it(("stays ahead of a thin wall at %g m/s, with or without moves"):format(speed), function()
                level:create_block(-2000, -1, 2000, 0)
                local side = speed > 0 and 1 or -1
                local wall = level:create_block(-side - 0.01, 0, -side + 0.01, 3, make_kinematic(speed))
                local mover = level:create_mover(0, 0)
                local function assert_ahead()
                    assert_near({ wall:get_position().x + side * (RADIUS + 0.01), 0, 0 }, mover:get_position(), 1e-3)
                end
                assert.is_false(level:run_frames(mover, 0, 30).crushed)
                assert_ahead()
                world:step(0.5)
                assert_ahead()
            end)
        end

        it("stays ahead of a fast surface of no thickness, as does a mover behind it", function()
            level:create_floor()
            local overrides = make_kinematic(40)
            overrides.collider = "mesh"
            local wall = level:create_surface({ { -1, 0 }, { -1, 3 } }, overrides)
            local movers = { level:create_mover(0, 0), level:create_mover(0.7, 0) }
            support.step_world(world, 30)
            for _, mover in ipairs(movers) do
                assert_near(wall:get_position().x - 1 + RADIUS, mover:get_position().x, 1e-3)
            end
        end)

        it("is pushed up a ramp and over a step by a fast wall", function()
            level:create_floor()
            level:create_block(2, 0, 3, 0.3)
            level:create_ramp(6, 30, 40)
            local wall, mover = level:create_block(-1.1, 0, -1, 40, make_kinematic(60)), level:create_mover(0, 0)
            level:run_frames(mover, 0, 30, { on_frame = function()
                assert(mover:get_position().x > wall:get_position().x + 0.05 + RADIUS - 1e-3)
            end })
            assert.is_true(mover:get_position().y > (mover:get_position().x - 6) * math.tan(math.pi / 6))
        end)

        it("is picked up by a thin platform that rises fast", function()
            local platform = level:create_block(-3, -5.02, 3, -5, make_kinematic(0, 200))
            local mover = level:create_mover(0, 0)
            support.step_world(world, 10)
            assert_near({ 0, platform:get_position().y + 0.01, 0 }, mover:get_position(), 1e-3)
            assert.is_true(mover:move { 0, -0.01, 0 }.grounded)
        end)

        it("is not moved by a fast wall that misses it, is filtered out or is a trigger", function()
            local mover = level:create_mover(0, 0)
            level:create_block(-2, 1.81, -1, 3, make_kinematic(50))
            level:create_block(-2, 0, -1, 3, make_kinematic(50)):get_shape(1):set_filter { mask_bits = 0 }
            level:create_block(-2, 0, -1, 3, make_kinematic(50)):get_shape(1):set_trigger(true)
            support.step_world(world, 10)
            assert_near({ 0, 0, 0 }, mover:get_position(), 0)
        end)

        for name, create_wall in pairs {
            block = function() level:create_block(0.5, 0, 0.52, 2.5) end,
            surface = function() level:create_surface { { 0.5, 0 }, { 0.5, 2.5 } } end,
        } do
            it("is crushed against a " .. name .. ", stays in the room, and recovers", function()
                level:create_floor()
                level:create_block(-9, 2.5, 9, 2.52)
                create_wall()
                local door, mover = level:create_block(-3, 0, -0.5, 2.5, make_kinematic(1)), level:create_mover(0, 0)
                assert.is_false(level:run_frames(mover, 0, 20).crushed)
                local result = level:run_frames(mover, 0, 35)
                assert.is_true(result.crushed)
                assert_near({ 0.5 - RADIUS, 0, 0 }, result.position, 1e-3)
                door:set_linear_velocity { -1, 0, 0 }
                result = level:run_frames(mover, 0, 40)
                assert.is_false(result.crushed)
                assert_near({ 0.5 - RADIUS, 0, 0 }, result.position, 1e-3)
            end)
        end

        it("is crushed by a press, and by a lift under a ceiling, without crossing either", function()
            level:create_block(-9, -0.02, 9, 0)
            level:create_block(-4, 2, 4, 9, make_kinematic(0, -1))
            level:create_block(20, 2, 29, 2.02)
            level:create_block(20, -9, 29, 0, make_kinematic(0, 1))
            local pressed, lifted = level:create_mover(0, 0), level:create_mover(25, 0)
            lifted:move { 0, 0, 0 }
            local results = { level:run_frames(pressed, 0, 60), lifted:move { 0, -0.01, 0 } }
            assert.same({ true, true }, { results[1].crushed, results[2].crushed })
            assert_near({ 0, 0, 0 }, results[1].position, 1e-3)
            assert_near({ 25, 0.2, 0 }, results[2].position, 1e-3)
        end)

        it("slips out from under the edge of a press", function()
            level:create_floor()
            level:create_block(-4, 2, 0.1, 9, make_kinematic(0, -1))
            local mover = level:create_mover(0, 0)
            local result = level:run_frames(mover, 0, 90, { on_frame = function(r) assert(not r.crushed) end })
            assert_near({ 0.1 + RADIUS, 0, 0 }, result.position, 0.01)
        end)

        it("is crushed, not put on the roof, when created in a room that is too low", function()
            level:create_floor()
            level:create_block(-9, 1.5, 9, 1.6)
            local result = level:create_mover(0, 0):move { 0, -0.01, 0 }
            assert.is_true(result.crushed)
            assert_near(0, result.position.y, 1e-3)
        end)

        local function get_trigger_events()
            world:step(1 / 60)
            local events = {}
            for i, event in ipairs(world:get_events()) do
                local id = event.trigger_shape:get_collision_object():get_id()
                events[i] = event.type:gsub("trigger_", "") .. " " .. id
            end
            return events
        end

        it("reports the triggers that one move crosses, in path order", function()
            level:create_floor { trigger_events = false }
            level:create_block(8, 0, 8.01, 3, { type = "trigger", id = "last" })
            level:create_block(3, 0, 3.01, 3, { type = "trigger", id = "inner" })
            level:create_block(1, 0, 5, 3, { type = "trigger", id = "outer" })
            level:create_block(6, 0, 7, 3, { type = "trigger", id = "muted", trigger_events = false })
            level:create_block(6, 0, 7, 3, { type = "trigger", id = "filtered", filter = { mask_bits = 2 } })
            level:create_block(6, 1.81, 7, 3, { type = "trigger", id = "above" })
            local mover = level:create_mover(0, 0)
            mover:move { 10, 0, 0 }
            assert.same({ "begin outer", "begin inner", "end inner", "end outer", "begin last", "end last" },
                get_trigger_events())
            assert.same({}, get_trigger_events())
            mover:set_position { 0, 0, 0 }
            assert.same({}, get_trigger_events())
        end)

        it("reports each trigger once where moves start or end inside it", function()
            level:create_block(-1, -5.01, 1, -5, { type = "trigger", id = "plate" })
            local mover = level:create_mover(0, 0)
            mover:move { 0, -6, 0 }
            assert.same({ "begin plate" }, get_trigger_events())
            mover:move { 0, -6, 0 }
            assert.same({ "end plate" }, get_trigger_events())
            mover:move { 0, 6, 0 }
            mover:move { 0, 6, 0 }
            assert.same({ "begin plate", "end plate" }, get_trigger_events())
        end)

        it("reports a trigger that a fast wall pushes it through", function()
            level:create_block(4, 0, 4.01, 3, { type = "trigger", id = "line" })
            local overrides = make_kinematic(600)
            overrides.trigger_events = false
            level:create_block(-2, 0, -1, 3, overrides)
            level:create_mover(0, 0)
            assert.same({ "begin line", "end line" }, get_trigger_events())
        end)
    end)
end

describe("a mover", function()
    it("stays ahead of a fast rotating blade", function()
        local world = support.close_after_test(bullet3d.world.create())
        world:create_object { type = "static", shape = { type = "plane" } }
        local blade = world:create_object {
            type = "kinematic", angular_velocity = { 0, 20, 0 },
            shape = { type = "box", dimensions = { 100, 3, 0.02 }, center = { 50, 1.5, 0 } },
        }
        local mover = world:create_mover { position = { 3, 0, -1 } }
        support.step_world(world, 30, function()
            local position = support.get_components(mover:get_position())
            local rotation = support.get_components(blade:get_rotation())
            assert_near(-RADIUS - 0.01, vector.inverse_rotate(rotation, position)[3], 1e-3)
        end)
    end)

    -- The room is 8 x 3 x 8, with walls of no thickness. Pistons of random size and speed cross it.
    for seed = 1, 4 do
        it("never leaves a closed room among kinematic objects, seed " .. seed, function()
            local world, random = support.close_after_test(bullet3d.world.create()), support.random(seed)
            local room = bullet3d.geometry.create { type = "box", dimensions = { 8, 3, 8 }, center = { 0, 1.5, 0 } }
            local mesh = room:get_surface_mesh()
            mesh.type = "mesh"
            world:create_object { type = "static", shape = mesh }
            local mover, pistons, crushed_count = world:create_mover(), {}, 0
            for frame = 0, 599 do
                if frame % 10 == 0 then
                    local index, direction = frame / 10 % 3 + 1, random:direction()
                    local target = vector.add(support.get_components(mover:get_position()), { 0, 1, 0 })
                    if pistons[index] then
                        pistons[index]:destroy()
                    end
                    pistons[index] = world:create_object {
                        type = "kinematic", position = vector.add(target, direction, 5), rotation = random:rotation(),
                        linear_velocity = vector.scale(direction, -random:pick { 12, 20, 200 }),
                        shape = { type = "box", dimensions = random:vector(0.05, 6) },
                    }
                end
                world:step(1 / 60)
                local result = mover:move(random:vector(-0.3, 0.25))
                local position = result.position
                crushed_count = crushed_count + (result.crushed and 1 or 0)
                assert(math.abs(position.x) < 4 - RADIUS + 1e-3 and math.abs(position.z) < 4 - RADIUS + 1e-3
                    and position.y > -1e-3 and position.y < 1.2 + 1e-3, "frame " .. frame .. ": " .. tostring(position))
            end
            assert.is_true(crushed_count > 0)
        end)
    end
end)
