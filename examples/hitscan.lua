-- Loads a level from a file and fires rays through it. Each hit names the material of its triangle.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local level = assert(bullet3d.geometry.load((arg[0]:gsub("[^/]*$", "data/room.obj", 1))))
local world = bullet3d.world.create()
world:create_object { type = "static", shape = level }

local eye, range = { 1, 1.6, 0 }, 100
local function print_ray_hit(name, x, y, z)
    local hit = world:cast_ray_closest(eye, bullet3d.vmath.vector3(x, y, z) * range)
    if hit then
        print(("%s: %s at %.1f m"):format(name, hit.shape:get_material_name(hit.triangle_index), hit.fraction * range))
    else
        print(name .. ": nothing")
    end
end

print_ray_hit("ahead", 0, 0, -1)
print_ray_hit("right", 1, 0, 0)
print_ray_hit("down", 0, -1, 0)
print_ray_hit("up", 0, 1, 0)
