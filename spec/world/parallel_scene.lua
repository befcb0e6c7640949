-- A scene that is large enough for every parallel stage. Run as a script, it prints its digest:
--
--   lua spec/world/parallel_scene.lua WORKER_COUNT STEP_COUNT
local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"

local parallel_scene = {}

local SHAPE_TYPES = { "box", "sphere", "capsule", "cylinder", "cone" }

local function add_terrain(world, random)
    local heights = {}
    for i = 1, 33 * 33 do
        heights[i] = random:number(0, 0.2)
    end
    world:create_object {
        type = "static", position = { -40, 0, 0 },
        shape = { type = "heightfield", heights = heights, columns = 33, rows = 33 },
    }
end

-- A dense pile on the floor, and fast bodies that fall on the terrain.
local function add_bodies(world, random)
    for i = 0, 599 do
        local x, z, y = i % 10, math.floor(i / 10) % 10, math.floor(i / 100)
        local is_fast = y >= 4
        world:create_object {
            id = "body " .. i, contact_events = i % 5 == 0, mass = i % 50 == 0 and 200 or 1,
            position = { is_fast and 2 * x - 50 or 0.98 * x, 0.5 + (is_fast and y - 2 or 0.98 * y), 0.98 * z },
            linear_velocity = { 0, is_fast and -60 or 0, 0 }, angular_velocity = random:vector(),
            shape = { type = y < 2 and "box" or random:pick(SHAPE_TYPES) },
        }
    end
    world:create_object { id = "trigger", type = "trigger", shape = { type = "box", dimensions = { 6, 6, 6 } } }
end

-- Each chain carries a heavy weight, so it takes a direct solve.
local function add_chains(world)
    for chain = 1, 24 do
        local previous
        for i = 1, 6 do
            local link = world:create_object {
                position = { 20 + 0.5 * i, 10, chain }, mass = i == 6 and 100 or 1,
                shape = { type = "sphere", radius = 0.2 },
            }
            bullet3d.constraint.create_point_to_point(link, previous, {
                pivot_a = { -0.25, 0, 0 }, pivot_b = previous and { 0.25, 0, 0 },
            })
            previous = link
        end
    end
end

function parallel_scene.create_world(worker_count)
    local world, random = bullet3d.world.create { worker_count = worker_count }, support.random(5)
    scenes.create_floor(world)
    add_terrain(world, random)
    add_bodies(world, random)
    add_chains(world)
    return world
end

local function describe_casts(world, lines)
    local random, casts = support.random(6), {}
    for _ = 1, 1000 do
        for _, number in ipairs { random:number(-50, 10), 12, random:number(0, 9), 0, -13, 0 } do
            casts[#casts + 1] = number
        end
    end
    for _, hits in ipairs { world:cast_rays(casts), world:cast_shapes({ type = "sphere", radius = 0.2 }, casts) } do
        for i = 1, #casts / 6 do
            lines[#lines + 1] = ("%.17g"):format(hits.fraction[i])
        end
    end
end

local function get_id(shape)
    return tostring(shape:get_collision_object():get_id())
end

-- Returns the state hash, the events in order and the hits of batched casts, as lines of text.
function parallel_scene.run(world, step_count, after_step)
    local lines = {}
    support.step_world(world, step_count, function(step)
        for _, event in ipairs(world:get_events()) do
            lines[#lines + 1] = ("%d %s %s %s"):format(step, event.type, get_id(event.shape_a or event.trigger_shape),
                get_id(event.shape_b or event.visitor_shape))
        end
        if after_step then
            after_step(step)
        end
    end)
    describe_casts(world, lines)
    return world:get_state_hash() .. "\n" .. table.concat(lines, "\n")
end

local worker_count, step_count = ...
if tonumber(worker_count) then
    print(parallel_scene.run(parallel_scene.create_world(tonumber(worker_count)), tonumber(step_count)))
end

return parallel_scene
