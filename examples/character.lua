-- A character climbs stairs, crouches under a beam on the landing, and stands up as soon as there is room.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create()
world:create_object { type = "static", shape = { type = "plane" } }

local function create_block(id, left, right, bottom, top)
    world:create_object {
        id = id, type = "static", position = { (left + right) / 2, (bottom + top) / 2, 0 },
        shape = { type = "box", dimensions = { right - left, top - bottom, 4 } },
    }
end
for i = 1, 5 do
    create_block("step " .. i, 1 + 0.4 * i, 20, 0.2 * (i - 1), 0.2 * i)
end
create_block("beam", 5, 7, 2.2, 3)

local player = world:create_mover { total_height = 1.8 }
local velocity, dt, is_crouching = bullet3d.vmath.vector3(), 1 / 60, false

local function print_position(action)
    local position = player:get_position()
    print(("%s at x = %.1f, height %.1f"):format(action, position.x, position.y))
end

for _ = 1, 300 do
    velocity.x, velocity.y = 2, velocity.y - 10 * dt
    local result = player:move(velocity * dt)
    velocity = player:clip_velocity(velocity)

    if is_crouching and player:set_size { total_height = 1.8 } then
        is_crouching = false
        print_position "stands up"
    end
    for _, hit in ipairs(result.hits) do
        if hit.object:get_id() == "beam" and not is_crouching then
            is_crouching = player:set_size { total_height = 1.1 }
            print_position "crouches"
        end
    end
    world:step(dt)
end
print_position "stops"
