-- A ball knocks down a pyramid of crates, and one crate grows. Saves a replay as demo.html, or at the path given.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"
local draw = require "bullet3d.draw"

local world = bullet3d.world.create()
world:create_object { id = "the ground", type = "static", shape = { type = "plane" } }

local box = bullet3d.geometry.create { type = "box", dimensions = { 1, 1, 1 } }
local crates = {}
for row = 0, 4 do
    for column = 0, 4 - row do
        crates[#crates + 1] = world:create_object {
            id = "crate " .. #crates + 1, position = { 1.05 * (column + row / 2 - 2), row + 0.5, 0 }, shapes = { box },
        }
    end
end
local top = crates[#crates]
print(("%d crates share one geometry, and the top one is %.1f m up"):format(#crates, top:get_position().y))

world:create_object {
    id = "the ball", position = { 0.2, 2, 7 }, linear_velocity = { 0, 3.5, -10 }, mass = 12, linear_damping = 0.2,
    shape = { type = "sphere", radius = 1, rolling_resistance = 0.3, hit_events = true },
}

local recorder = draw.recorder(world, { title = "bullet3d demo" })
local function simulate(seconds)
    for _ = 1, seconds * 60 do
        world:step(1 / 60)
        recorder:capture()
        for _, event in ipairs(world:get_events()) do
            local a, b = event.shape_a:get_collision_object(), event.shape_b:get_collision_object()
            print(("%s and %s meet at %.1f m/s"):format(a:get_id(), b:get_id(), event.approach_speed))
        end
    end
end

simulate(4)
print(("the top crate is now %.1f m up"):format(top:get_position().y))

top:get_shape(1):set_shape { type = "box", dimensions = { 2, 2, 2 } }
print(("it grows to a mass of %g, while the others keep theirs of %g"):format(top:get_mass(), crates[1]:get_mass()))
simulate(4)

local path = arg[1] or "demo.html"
assert(recorder:save(path))
print(("saved a replay: open %s in a browser"):format(path))
