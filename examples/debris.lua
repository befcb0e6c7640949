-- A wall is one static object with a shape for each brick. Bricks near a hard hit come loose as bodies of their own.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create()
world:create_object { type = "static", shape = { type = "plane" } }

local brick = bullet3d.geometry.create { type = "box", dimensions = { 0.5, 0.25, 0.25 } }
local bricks = {}
for row = 0, 9 do
    for column = -4, 4 do
        bricks[#bricks + 1] = { geometry = brick, position = { 0.5 * column, 0.125 + 0.25 * row, 0 } }
    end
end
local wall = world:create_object { type = "static", shapes = bricks, density = 1800, hit_events = true }
print(("the wall has %d bricks"):format(wall:get_shape_count()))

world:create_object {
    position = { 0, 2, 4 }, linear_velocity = { 0, 1, -20 }, mass = 50, shape = { type = "sphere", radius = 0.2 },
}

local debris = {}
local function detach_bricks(point)
    for _, shape in ipairs(world:overlap_shapes { type = "sphere", radius = 0.6, position = point }) do
        if shape:get_collision_object() == wall then
            debris[#debris + 1] = shape:detach { linear_velocity = { 0, 1, -4 } }
        end
    end
end

for _ = 1, 240 do
    world:step(1 / 60)
    for _, event in ipairs(world:get_events()) do
        if event.type == "hit" and event.approach_speed > 15 then
            print(("a hit at %.0f m/s"):format(event.approach_speed))
            detach_bricks(event.point)
        end
    end
end

local behind_count = 0
for _, piece in ipairs(debris) do
    behind_count = behind_count + (piece:get_position().z < -0.25 and 1 or 0)
end
print(("%d bricks stand, %d came loose and %d lie behind the wall"):format(wall:get_shape_count(), #debris,
    behind_count))
