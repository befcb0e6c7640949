-- A planar level: the player runs up a hill, jumps through a one-way ledge to a coin, and drops back through it.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create { planar = true }
local ground = world:create_object { id = "ground", type = "static", shapes = {} }
ground:add_chain { vertices = { { 20, 1 }, { 5, 1 }, { 2, 0 }, { -5, 0 } } } -- ground runs from right to left
world:create_object {
    id = "ledge", type = "static", position = { 8, 2.9 },
    shape = { type = "rectangle", dimensions = { 3, 0.2 }, one_way = { 0, 1 } },
}
local coin = world:create_object {
    type = "trigger", position = { 8, 4 }, shape = { type = "circle", radius = 0.2 },
}

local player = world:create_mover { total_height = 1.2 }
local velocity, dt, previous_ground = bullet3d.vmath.vector3(), 1 / 60, nil

-- Holds the controls for a time. `action` is "jump" or "drop", and is pressed in the first frame.
local function simulate_input(seconds, speed, action)
    for frame = 1, seconds * 60 do
        local pressed = frame == 1 and previous_ground and action
        velocity.x, velocity.y = speed, pressed == "jump" and 10 or velocity.y - 20 * dt
        local result = player:move(velocity * dt, { drop_through = pressed == "drop" })
        velocity = player:clip_velocity(velocity)

        local ground_object = result.ground_shape and result.ground_shape:get_collision_object()
        if ground_object and ground_object ~= previous_ground then
            print(("lands on the %s at (%.1f, %.1f)"):format(ground_object:get_id(), result.position.x,
                result.position.y))
        end
        previous_ground = ground_object

        world:step(dt)
        for _, event in ipairs(world:get_events()) do
            if event.type == "trigger_begin" then
                print "takes the coin"
                coin:destroy()
            end
        end
    end
end

simulate_input(2, 4)
simulate_input(1, 0, "jump")
simulate_input(1, 0, "drop")
