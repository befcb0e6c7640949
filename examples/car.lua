-- A car with default suspension, engine and brakes accelerates, corners, stops and parks.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create()
world:create_object { id = "road", type = "static", friction = 1, shape = { type = "plane" } }

local chassis = world:create_object {
    position = { 0, 0.8, 0 }, mass = 1200, shape = { type = "box", dimensions = { 1.8, 0.6, 4 } },
}
local car = world:create_vehicle {
    chassis = chassis,
    wheels = {
        { position = { -0.8, -0.2, -1.3 }, max_steer_angle = 0.5 },
        { position = { 0.8, -0.2, -1.3 }, max_steer_angle = 0.5 },
        { position = { -0.8, -0.2, 1.3 }, driven = true },
        { position = { 0.8, -0.2, 1.3 }, driven = true },
    },
}

local function drive(label, seconds, input)
    car:set_input(input)
    world:step(seconds)
    local position = chassis:get_position()
    print(("%s: %.0f m/s in gear %d, at x = %.0f, z = %.0f"):format(label, math.abs(car:get_speed()), car:get_gear(),
        position.x, position.z))
end

drive("accelerating", 4, { throttle = 1 })
drive("turning right", 2, { throttle = 0.3, steer = 0.2 })
drive("braking", 3, { brake = 1 })

local grounded_count, wheel = 0, {}
for index = 1, car:get_wheel_count() do
    car:get_wheel(index, wheel) -- a renderer draws the wheel at wheel.position, with wheel.rotation
    grounded_count = grounded_count + (wheel.grounded and 1 or 0)
end
print(("%d of 4 wheels are on the %s"):format(grounded_count, wheel.ground_shape:get_collision_object():get_id()))

car:set_input { handbrake = 1 }
world:step(4)
print("parked, it is " .. (chassis:is_awake() and "awake" or "asleep"))
