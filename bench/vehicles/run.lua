-- Times 100 cars that drive on terrain, beside Jolt's VehicleConstraint, and prints a table in Markdown:
--   lua5.4 bench/vehicles/run.lua [JOLT_PROGRAM]
-- bench/vehicles/jolt.cpp builds the same scene.
local bullet3d = require "bullet3d"
local system = require "spec.support.system"

local SIDE, WARMUP_STEPS, STEP_COUNT, ROUND_COUNT, TARGET = 512, 120, 360, 3, 2

local function get_height(x, z)
    return 0.8 * math.sin(0.15 * x) * math.cos(0.12 * z) + 0.05 * math.sin(1.1 * x + 0.7 * z)
end

local function create_car(world, x, z)
    local wheels = {}
    for i = 1, 4 do
        wheels[i] = { position = { i % 2 == 1 and -0.8 or 0.8, -0.2, i <= 2 and -1.3 or 1.3 }, driven = true,
            max_steer_angle = i <= 2 and 0.5 or 0 }
    end
    return world:create_vehicle { wheels = wheels, chassis = world:create_object {
        position = { x, get_height(x, z) + 1.1, z }, mass = 1200,
        shape = { type = "box", dimensions = { 1.8, 0.6, 4 } },
    } }
end

-- Returns the seconds for a step, the final mean speed and the number of upright cars.
local function measure_ours()
    local world, heights, cars = bullet3d.world.create(), {}, {}
    for i = 0, SIDE * SIDE - 1 do
        heights[i + 1] = get_height(i % SIDE, math.floor(i / SIDE))
    end
    world:create_object { type = "static", friction = 1,
        shape = { type = "heightfield", columns = SIDE, rows = SIDE, spacing = 1, heights = heights } }
    for i = 0, 99 do
        cars[i + 1] = create_car(world, 100 + i % 10 * 30, 130 + math.floor(i / 10) * 30)
        cars[i + 1]:set_input { throttle = 0.4, steer = 0.15 }
    end
    world:step(WARMUP_STEPS / 60)
    local start = os.clock()
    for _ = 1, STEP_COUNT do
        world:step(1 / 60)
    end
    local seconds, speed, upright_count = (os.clock() - start) / STEP_COUNT, 0, 0
    for _, car in ipairs(cars) do
        local up = bullet3d.vmath.rotate(car:get_object():get_rotation(), bullet3d.vmath.vector3(0, 1, 0))
        speed, upright_count = speed + car:get_speed() / #cars, upright_count + (up.y > 0.8 and 1 or 0)
    end
    world:destroy()
    return seconds, speed, upright_count
end

local function measure_jolt(tester)
    local output = system.get_output_lines(system.quote(arg[1]) .. " " .. tester)[1]
    local seconds, speed, upright_count = output:match "(%S+) (%S+) (%S+)"
    return tonumber(seconds), tonumber(speed), tonumber(upright_count)
end

local our_seconds
local function print_row(name, measure, argument)
    local best, speed, upright_count = math.huge, nil, nil
    for _ = 1, ROUND_COUNT do
        local seconds
        seconds, speed, upright_count = measure(argument)
        best = math.min(best, seconds)
    end
    our_seconds = our_seconds or best
    print(("| %s | %.3f | %.1f | %.1f | %d |"):format(name, best * 1000, best / our_seconds, speed, upright_count))
end

print(("| 100 cars on terrain | ms a step | Relative time (target %d for cylinders) | Mean speed, m/s | Upright |")
    :format(TARGET))
print("| --- | --- | --- | --- | --- |")
print_row("bullet3d, cylinder casts", measure_ours)
if arg[1] and arg[1] ~= "" then
    print_row("Jolt, cylinder casts", measure_jolt, "cylinder")
    print_row("Jolt, ray casts", measure_jolt, "ray")
end
