-- A cloth drapes itself over a ball, and a lamp swings on a rope until the rope is unpinned.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create()
world:create_object { type = "static", shape = { type = "plane" } }
world:create_object { type = "static", position = { 0, 1, 0 }, shape = { type = "sphere", radius = 0.5 } }

local side, vertices, indices = 15, {}, {}
for row = 0, side - 1 do
    for column = 0, side - 1 do
        local node = #vertices + 1
        vertices[node] = { 2 * column / (side - 1) - 1, 0, 2 * row / (side - 1) - 1 }
        if row > 0 and column > 0 then
            indices[#indices + 1] = { node, node - side, node - 1 }
            indices[#indices + 1] = { node - 1, node - side, node - side - 1 }
        end
    end
end
local cloth = world:create_soft_body {
    geometry = { type = "mesh", vertices = vertices, indices = indices }, position = { 0, 1.7, 0 }, damping = 0.5,
}

local points = {}
for i = 0, 20 do
    points[i + 1] = { i / 10, 0, 0 }
end
local rope = world:create_soft_body {
    geometry = { type = "polyline", vertices = points }, position = { 5, 4, 0 }, pinned = { 1 },
}
local lamp = world:create_object {
    position = { 7.2, 4, 0 }, mass = 5, linear_damping = 0.8, angular_damping = 0.8,
    shape = { type = "sphere", radius = 0.2 },
}
rope:attach(#points, lamp)

world:step(8)
local positions, middle = cloth:get_positions(), math.ceil(#vertices / 2)
print(("the cloth's middle is %.1f m up, and its corner %.1f m"):format(positions[3 * middle - 1], positions[2]))
print(("the lamp hangs %.1f m up"):format(lamp:get_position().y))

rope:unpin(1)
world:step(3)
print(("let go, it lies %.1f m up"):format(lamp:get_position().y))
