-- Copy-on-write: three crates share one geometry, and resizing one leaves the others as they were.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create()
world:create_object { type = "static", shape = { type = "plane" } }

local box = bullet3d.geometry.create { type = "box", dimensions = { 1, 1, 1 } }
local crates = {}
for i = 1, 3 do
    crates[i] = world:create_object { position = { 3 * i, 2, 0 }, shapes = { box } }
end

local shape = crates[2]:get_shape(1)
local definition = shape:get_shape()
definition.dimensions = definition.dimensions * 2
shape:set_shape(definition)

world:step(3)
for i, crate in ipairs(crates) do
    local is_shared = crate:get_shape(1):get_geometry() == box
    print(("crate %d: mass %g, rests at height %.1f, %s geometry"):format(
        i, crate:get_mass(), crate:get_position().y, is_shared and "shared" or "its own"))
end
