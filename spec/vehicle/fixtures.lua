-- Grounds and a car, shared by the vehicle specs.
local bullet3d = require "bullet3d"
local support = require "spec.support"
local vmath = bullet3d.vmath

local fixtures = { WHEELBASE = 2.6, RADIUS = 0.35 }

-- The sag is gravity / omega^2. The wheels are mounted 0.2 below the chassis's origin.
fixtures.SAG = 10 / (2 * math.pi * 1.5) ^ 2
fixtures.RIDE_HEIGHT = 0.2 + 0.3 - fixtures.SAG + fixtures.RADIUS

local SIDE, SPACING = 129, 4
local HALF_SIZE = (SIDE - 1) * SPACING / 2

-- Each is flat at y = 0.
local GROUNDS = {
    plane = function() return { type = "plane" } end,
    mesh = function()
        local vertices, indices = {}, {}
        for i = 0, SIDE - 1 do
            local z = i * SPACING - HALF_SIZE
            vertices[2 * i + 1], vertices[2 * i + 2] = { -HALF_SIZE, 0, z }, { HALF_SIZE, 0, z }
            if i > 0 then
                indices[2 * i - 1], indices[2 * i] = { 2 * i - 1, 2 * i + 1, 2 * i }, { 2 * i, 2 * i + 1, 2 * i + 2 }
            end
        end
        return { type = "mesh", vertices = vertices, indices = indices }
    end,
    heightfield = function()
        local heights = {}
        for i = 1, SIDE * SIDE do
            heights[i] = 0
        end
        return { type = "heightfield", columns = SIDE, rows = SIDE, spacing = SPACING, heights = heights,
            position = { -HALF_SIZE, 0, -HALF_SIZE } }
    end,
}
fixtures.GROUND_KINDS = { "plane", "mesh", "heightfield" }

-- `options` has `ground` (a kind), `friction` and `rotation`. Returns the world and the ground.
function fixtures.create_world(options)
    options = options or {}
    local world = support.close_after_test(bullet3d.world.create { worker_count = options.worker_count })
    return world, world:create_object {
        type = "static", friction = options.friction or 1, rotation = options.rotation,
        shapes = { GROUNDS[options.ground or "plane"]() },
    }
end

-- A car at its ride height above `options.position`, facing -Z. `options.drive` is "front", "rear" or "all", and
-- `options.wheel` has further fields for each wheel. Returns the vehicle and its chassis.
function fixtures.create_car(world, options)
    options = options or {}
    local rotation = options.rotation or vmath.quat()
    local chassis = world:create_object {
        position = (options.position or vmath.vector3())
            + vmath.rotate(rotation, vmath.vector3(0, fixtures.RIDE_HEIGHT, 0)),
        rotation = rotation, mass = options.mass or 1200, shape = { type = "box", dimensions = { 1.8, 0.6, 4 } },
    }
    local wheels, drive = {}, options.drive or "rear"
    for i = 1, 4 do
        local is_front = i <= 2
        wheels[i] = {
            position = { i % 2 == 1 and -0.8 or 0.8, -0.2, (is_front and -0.5 or 0.5) * fixtures.WHEELBASE },
            max_steer_angle = is_front and 0.5 or nil, driven = drive == "all" or (drive == "front") == is_front,
        }
        for key, value in pairs(options.wheel or {}) do
            wheels[i][key] = value
        end
    end
    return world:create_vehicle {
        chassis = chassis, wheels = wheels, engine = options.engine, anti_roll = options.anti_roll,
        filter = options.filter,
    }, chassis
end

-- Applies `input` for `seconds`, and calls `on_step` after each step.
function fixtures.drive(vehicle, input, seconds, on_step)
    local world = vehicle:get_object():get_world()
    vehicle:set_input(input)
    for _ = 1, math.floor(seconds * 60 + 0.5) do
        world:step(1 / 60)
        if on_step then
            on_step()
        end
    end
end

-- Gives a car that faces -Z this speed, with its wheels rolling.
function fixtures.set_speed(vehicle, speed)
    vehicle:set_input {}
    for _ = 1, 40 do
        vehicle:get_object():set_linear_velocity { 0, 0, -speed }
        vehicle:get_object():get_world():step(1 / 60)
    end
end

function fixtures.get_up(chassis)
    return vmath.rotate(chassis:get_rotation(), vmath.vector3(0, 1, 0))
end

return fixtures
