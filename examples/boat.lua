-- Buoyancy: a capsized boat rights itself, drifts with a river's current, and then crosses it under power.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"
local vmath = bullet3d.vmath

local world = bullet3d.world.create()
world:create_object {
    type = "trigger", position = { 0, -5, 0 },
    shape = { type = "box", dimensions = { 400, 10, 400 }, fluid = { density = 1000, velocity = { 1.5, 0, 0 } } },
}

-- The hull is a solid of low density, which stands for the air inside it. The keel is lead.
local boat = world:create_object {
    rotation = vmath.quat_rotation_z(2.8),
    shapes = {
        { type = "capsule", radius = 1, height = 4, density = 100, rotation = vmath.quat_rotation_x(math.pi / 2) },
        { type = "box", dimensions = { 0.2, 0.5, 2 }, position = { 0, -1.5, 0 }, density = 11000 },
    },
}

local function print_status(label)
    local up, velocity = vmath.rotate(boat:get_rotation(), vmath.vector3(0, 1, 0)), boat:get_linear_velocity()
    print(("%s: heel %.0f degrees, %.1f m/s downstream, %.1f m/s across"):format(
        label, math.deg(math.acos(math.min(up.y, 1))), velocity.x, math.abs(velocity.z)))
end

print_status("capsized")
world:step(30)
print_status("adrift")
for _ = 1, 600 do
    boat:apply_central_force { 0, 0, 4 * boat:get_mass() }
    world:step(1 / 60)
end
print_status("under power")
