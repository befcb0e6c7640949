-- Small pieces of scenery for specs that simulate.
local bullet3d = require "bullet3d"

local scenes = {}

local function merged(base, extra)
    for key, value in pairs(extra or {}) do
        base[key] = value
    end
    return base
end

-- A static box whose top is the square of side 200 at y = 0.
function scenes.create_floor(world, fields)
    return world:create_object(merged({
        type = "static", position = { 0, -0.5, 0 }, shapes = { { type = "box", dimensions = { 200, 1, 200 } } },
    }, fields))
end

-- A unit cube, of mass 1, that stands on y = 0.
function scenes.create_box(world, fields)
    return world:create_object(merged({ position = { 0, 0.5, 0 }, shapes = { { type = "box" } } }, fields))
end

-- A ball of radius 0.5 that lies on y = 0.
function scenes.create_sphere(world, fields)
    return world:create_object(merged({ position = { 0, 0.5, 0 }, shapes = { { type = "sphere" } } }, fields))
end

-- The definition of a square of two triangles in y = 0.
function scenes.make_quad_mesh(side, fields)
    local h = side / 2
    return merged({
        type = "mesh", vertices = { -h, 0, -h, h, 0, -h, h, 0, h, -h, 0, h }, indices = { 1, 3, 2, 1, 4, 3 },
    }, fields)
end

function scenes.create_zero_gravity_world()
    return bullet3d.world.create { gravity = { 0, 0, 0 } }
end

-- Steps, and returns all events in order, each with the number of its `step`, and the count of each type.
function scenes.record_events(world, steps)
    local events, counts = {}, setmetatable({}, { __index = function() return 0 end })
    for step = 1, steps do
        world:step(1 / 60)
        for _, event in ipairs(world:get_events()) do
            event.step = step
            events[#events + 1] = event
            counts[event.type] = counts[event.type] + 1
        end
    end
    return events, counts
end

return scenes
